"""Devin: key selection and the model catalog."""

from conformance.codecs import connect
from conformance.contracts.profile._state import save_state_value
from conformance.contracts.profile.devin.devin_accounts import DISCOVERY_SETUP
from conformance.contracts.wires.devin import DEVIN_WIRES
from conformance.harness.assertions import (
    expect,
    expect_equal,
    expect_refused,
)
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import (
    DropKey,
    Rewrite,
    RewriteUrl,
    SetStatus,
    override_prompt,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    TOOLS,
    build_weather_call,
    expect_fields,
    expect_status,
    fetch_models,
    get_client_model_name,
)
from conformance.model.legs import Leg
from conformance.model.script import Reply, Thinking
from conformance.wires.base import Setup
from conformance.wires.devin import account

_FORWARD_SETUP = Setup("own-forward", {"authMode": "forward", "apiKey": ""})
_KEYLESS_SETUP = Setup("own-keyless", {"apiKey": ""})
CATALOG_SETUP = Setup("own-discovers", DISCOVERY_SETUP.settings)
_JWT = "eyJhbGciOiJub25lIn0.e30."


@contract(
    "devin-policy.forwarded-key",
    level=PROFILE,
    why="Each user of a shared gateway may have a separate Devin account.",
    requirements=["DEVIN-1"],
    catches=Rewrite(Leg.TO_PROVIDER, "of-the-client", "of-the-config"),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_FORWARD_SETUP,
)
async def check_forwarded_key(gateway: Gateway) -> None:
    """With `authMode: "forward"`, the key is the Bearer token of the client's request."""
    key = f"{gateway.wire.key_prefix}of-the-client"
    headers = {"authorization": f"Bearer {key}", "x-api-key": gateway.client_key}

    upstream_request = (await gateway.ask(QUESTION, headers=headers)).upstream_request

    expect_equal("the key", upstream_request.key, key)
    expect(
        not upstream_request.request.contains_text(gateway.client_key),
        "no gateway key",
        "the gateway's key",
    )


@contract(
    "devin-policy.bare-token",
    level=PROFILE,
    why="Devin's login page shows the token without the prefix that the service requires.",
    catches=Rewrite(Leg.TO_PROVIDER, "devin-session", "other-session"),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_FORWARD_SETUP,
)
async def check_unprefixed_token(gateway: Gateway) -> None:
    """A key that is a JWT is sent with the session token prefix."""
    headers = {"authorization": f"Bearer {_JWT}", "x-api-key": gateway.client_key}

    upstream_request = (await gateway.ask(QUESTION, headers=headers)).upstream_request

    expect_equal("the key", upstream_request.key, gateway.wire.key_prefix + _JWT)


@contract(
    "devin-policy.no-key",
    level=PROFILE,
    why="Another scheme contains another service's secret, and the user needs the cause.",
    catches=SetStatus(500),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_FORWARD_SETUP,
)
@each(scheme=["Basic", "Token"])
async def check_missing_bearer_token(gateway: Gateway, scheme: str) -> None:
    """With `authMode: "forward"`, a request without a Bearer token returns 401."""
    headers = {"authorization": f"{scheme} c2VjcmV0", "x-api-key": gateway.client_key}

    turn = await gateway.attempt(QUESTION, headers=headers)

    expect_refused(turn, "Bearer")
    expect_status(turn, 401)


@contract(
    "devin-policy.no-login",
    level=PROFILE,
    why="The operator needs the cause, and the client should not retry.",
    catches=SetStatus(500),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_KEYLESS_SETUP,
)
async def check_no_login(gateway: Gateway) -> None:
    """Without a key or a stored login, a turn returns 401 with a message that mentions `login`."""
    turn = await gateway.attempt(QUESTION)

    expect_refused(turn, "login")
    expect_status(turn, 401)


@contract(
    "devin-policy.stored-login",
    level=PROFILE,
    why="An enterprise key is valid only on its tenant's server, unless the operator sets another.",
    catches=RewriteUrl("^/tenant", ""),
    wires=DEVIN_WIRES,
    dialects=["chat"],
    own_route=True,
    needs_launch=True,
)
@each(
    setup=[
        Setup("own-login", {"apiKey": "", "baseUrl": ""}),
        _KEYLESS_SETUP,
        Setup("own-login-elsewhere", _KEYLESS_SETUP.settings, url="https://tenant.example"),
    ]
)
async def check_stored_login(gateway: Gateway, setup: Setup) -> None:
    """A stored login supplies the key, and also the server URL if `baseUrl` is empty."""
    route, origin = gateway.route, gateway.environment.server.origin
    # Storing a Chat client's signature makes the gateway create its state file.
    gateway.switch_wire(route.wire)
    await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(Thinking("Hm."), build_weather_call()))
    gateway.route = route
    save_state_value(gateway, "login", {"key": route.key, "url": f"{origin}/tenant"})

    upstream_request = (await gateway.ask(QUESTION)).upstream_request

    expect(upstream_request.key == route.key, "the login's key", "a missing or different key")
    is_tenant_path = upstream_request.request.path.startswith("/tenant/")
    expect_equal("that the login's server is used:", is_tenant_path, "baseUrl" in setup.settings)


@contract(
    "devin-policy.nearest-effort",
    level=PROFILE,
    why="A uid that the account lacks fails with an opaque error.",
    catches=override_prompt(effort="medium"),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=CATALOG_SETUP,
)
@each(
    case={
        "none": (account.FAMILY, "none", f"{account.FAMILY}-medium"),
        "above": (account.FAMILY, "max", f"{account.FAMILY}-high"),
        "in-the-name": (f"{account.FAMILY}-low", "high", f"{account.FAMILY}-low"),
    }
)
async def check_nearest_effort(gateway: Gateway, case: tuple[str, str, str]) -> None:
    """An effort that the plan lacks maps to the nearest one.

    A uid with an effort suffix is unchanged.
    """
    model, effort, uid = case

    turn = await gateway.ask(QUESTION, model=get_client_model_name(gateway, model), effort=effort)

    expect_equal("the uid", turn.sent.model, uid)


@contract(
    "devin-policy.catalog-is-kept",
    level=PROFILE,
    why="Two extra requests would delay every turn, and a catalog outage would fail it.",
    catches=override_prompt(effort=None),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=Setup(
        "own-kept", {"authMode": "forward", "apiKey": "", "liveModels": True}, model=account.FAMILY
    ),
)
@each(is_available={"": True, "outage": False})
async def check_catalog_cache(gateway: Gateway, is_available: bool) -> None:
    """An account's catalog is requested once for several turns, even if the request fails."""
    key = f"{gateway.wire.key_prefix}{gateway.registration.token[::-1]}"
    headers = {"authorization": f"Bearer {key}", "x-api-key": gateway.client_key}
    catalog_requests = gateway.serve_auxiliary(
        lambda request: (
            request.path == account.CATALOG_PATH and account.get_api_key(request) == key
        ),
        account.build_catalog_response
        if is_available
        else connect.build_unary_error(503, "unavailable", "Later."),
    )

    turns = [await gateway.ask(QUESTION, headers=headers, effort="max") for _ in range(2)]

    uid = f"{account.FAMILY}-{'high' if is_available else 'max'}"
    expect_equal("the uids", [turn.sent.model for turn in turns], [uid] * 2)
    expect_equal("the number of catalog requests", len(catalog_requests), 1)


@contract(
    "devin-policy.no-effort",
    level=PROFILE,
    why="A user who disables reasoning should be billed for as little as the plan allows.",
    catches=override_prompt(effort="high"),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=Setup(
        "own-efforts", {"liveModels": True, "reasoningEfforts": ["none"]}, model=account.FAMILY
    ),
)
async def check_no_effort(gateway: Gateway) -> None:
    """If `reasoningEfforts` has `none` and the plan does not, the plan's lowest effort is used."""
    turn = await gateway.ask(QUESTION, effort="none")

    expect_equal("the uid", turn.sent.model, f"{account.FAMILY}-low")


@contract(
    "devin-policy.missing-model",
    level=PROFILE,
    why="A misspelt name and a plan restriction need different fixes.",
    catches=SetStatus(500),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=CATALOG_SETUP,
)
@each(case={"disabled": (account.DISABLED_MODEL, "plan"), "unknown": ("x" * 300, "unknown")})
async def check_missing_model(gateway: Gateway, case: tuple[str, str]) -> None:
    """A missing model returns `model_not_found`.

    The message has the cause and up to 200 characters of the model's name.
    """
    model, cause = case

    turn = await gateway.attempt(QUESTION, model=get_client_model_name(gateway, model))

    expect_status(turn, 400, "model_not_found")
    expect_refused(turn, cause)
    expect_refused(turn, f"`{model[:200]}`")


@contract(
    "devin-policy.catalog-limits",
    level=PROFILE,
    why="Clients compact by the context window, and an excessive output limit may be rejected.",
    catches=DropKey(Leg.TO_CLIENT, "context_window"),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=CATALOG_SETUP,
)
async def check_catalog_limits(gateway: Gateway) -> None:
    """The catalog supplies a model's `context_window`, and its default output limit."""
    model = get_client_model_name(gateway, account.SMALL_MODEL)

    turns = [await gateway.ask(QUESTION, model=model, max_tokens=limit) for limit in (None, 50)]

    expect_equal(
        "the limits",
        [turn.sent.max_tokens for turn in turns],
        [account.SMALL_MAX_OUTPUT_TOKENS, 50],
    )
    model_entry = (await fetch_models(gateway)).get(model)
    expect_fields(model_entry, {"context_window": account.SMALL_CONTEXT_WINDOW})
