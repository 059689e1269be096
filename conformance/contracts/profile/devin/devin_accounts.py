"""Devin: the account's model catalog."""

from conformance.contracts.wires.devin import DEVIN_WIRES
from conformance.harness.assertions import expect, expect_equal, expect_failed, expect_requests
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import Rewrite, override_prompt
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, fetch_models, get_client_model_name
from conformance.model.legs import Leg
from conformance.wires.base import Setup
from conformance.wires.devin import account

DISCOVERY_SETUP = Setup("discovers", {"liveModels": True}, model=account.FAMILY)


@contract(
    "devin-policy.discovery",
    level=PROFILE,
    why="Models differ between plans, and one outside the plan fails with an opaque error.",
    requirements=["DEVIN-2"],
    catches=Rewrite(Leg.TO_CLIENT, f"{account.FAMILY}-high", account.DISABLED_MODEL),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=DISCOVERY_SETUP,
    own_route=True,
)
async def check_discovery(gateway: Gateway) -> None:
    """`/models` lists the enabled models in the account's `GetCascadeModelConfigs`."""
    model_entries = await fetch_models(gateway)

    route_models = sorted(name for name in model_entries if name.startswith(gateway.route.name))
    for model, should_be_listed in {
        account.get_account_model(gateway.route.key): True,
        account.DISABLED_MODEL: False,
    }.items():
        expected = f"a list {'with' if should_be_listed else 'without'} {model}"
        expect(
            (get_client_model_name(gateway, model) in model_entries) == should_be_listed,
            expected,
            route_models,
        )


@contract(
    "devin-policy.outside-the-plan",
    level=PROFILE,
    why="The service's error does not state the cause.",
    requirements=["DEVIN-2"],
    catches=Rewrite(Leg.TO_GATEWAY, account.DISABLED_MODEL, account.MODEL),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=DISCOVERY_SETUP,
)
async def check_disabled_model(gateway: Gateway) -> None:
    """A model that the account's catalog disables is rejected before any chat request."""
    turn = await gateway.attempt(
        QUESTION, model=get_client_model_name(gateway, account.DISABLED_MODEL)
    )

    expect_requests(turn, 0)
    expect_failed(turn)


@contract(
    "devin-policy.effort",
    level=PROFILE,
    why="The wire has no effort field: each effort level is a separate model.",
    requirements=["DEVIN-2"],
    catches=override_prompt(effort="medium"),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=DISCOVERY_SETUP,
)
@each(effort={"low": "low", "high": "high", "unstated": None})
async def check_effort(gateway: Gateway, effort: str | None) -> None:
    """The model uid is the family name plus the effort, which defaults to `medium`."""
    turn = await gateway.ask(QUESTION, effort=effort)

    expect_equal("the uid", turn.sent.model, f"{account.FAMILY}-{effort or 'medium'}")
