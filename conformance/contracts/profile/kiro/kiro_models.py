"""Kiro: the model list of each account."""

import asyncio
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from conformance.contracts.profile.kiro.kiro_accounts import (
    PROFILE_ARN,
    build_two_account_setup,
    trace_accounts,
)
from conformance.contracts.profile.kiro.kiro_recovery import build_throttle
from conformance.contracts.wires.kiro import KIRO_WIRES
from conformance.harness.assertions import expect, expect_completed, expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, SetHeader, SetKey
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, expect_fields, fetch_models, get_client_model_name
from conformance.model.http import Request
from conformance.model.http_stream import HttpStream
from conformance.model.json_data import Json
from conformance.model.legs import Leg
from conformance.model.script import Canned, DuplexStep, Reply, Text, build_json_response
from conformance.wires.base import Setup, parse_json_body
from conformance.wires.kiro import get_operation
from conformance.wires.kiro.reply import build_event

_NEW_MODEL = "wireproof-discovered"
_MAX_POLLS, _POLL_INTERVAL_SECONDS = 60, 0.05
_LISTING_SETUP = Setup("accounts-list", {"liveModels": True, "modelRefreshSec": 0.05})
_CACHE_TTL_SECONDS = 0.2
_CACHE_SETTINGS = {
    "apiKey": "",
    "accounts": [{"accessToken": "{key}", "profileArn": PROFILE_ARN}],
    "liveModels": True,
    "modelRefreshSec": _CACHE_TTL_SECONDS,
}
_HALF_CONTEXT_REPLY = Reply(
    Text("Ok"), build_event("contextUsageEvent", contextUsagePercentage=50), usage=None
)


def _build_listing(limits: Mapping[str, int]) -> Canned:
    models = [
        {"modelId": model, "tokenLimits": {"maxInputTokens": max_tokens}}
        for model, max_tokens in limits.items()
    ]
    return build_json_response({"models": models})


def _serve_lists(gateway: Gateway, *lists: Canned | Callable[[Request], Canned]) -> list[Request]:
    def is_list_request(request: Request) -> bool:
        is_list = get_operation(request) == "ListAvailableModels"
        return is_list and request.contains_text(gateway.route.key)

    return gateway.serve_auxiliary(is_list_request, *lists)


async def _wait_until_listed(gateway: Gateway) -> dict[str, Json]:
    """Poll `/models` until it has the discovered model, and return the route's entries."""
    for _ in range(_MAX_POLLS):
        await asyncio.sleep(_POLL_INTERVAL_SECONDS)
        entries = (await fetch_models(gateway)).items()
        route_entries = {
            name.partition("/")[2]: entry
            for name, entry in entries
            if f"{gateway.route.name}/" in name
        }
        if _NEW_MODEL in route_entries:
            return route_entries
    expect(False, f"{_NEW_MODEL} in the model list", sorted(route_entries))
    return route_entries


@contract(
    "kiro-accounts.model-list",
    level=PROFILE,
    why="Kiro adds models often, and a turn should not block on the list.",
    requirements=["KIRO-11"],
    catches=DropKey(Leg.TO_CLIENT, "context_window"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_LISTING_SETUP,
    own_route=True,
)
async def check_model_list(gateway: Gateway) -> None:
    """After a turn, `/models` has the account's and the built-in models, with input limits."""
    turn_finished = asyncio.Event()

    async def wait_for_turn(stream: HttpStream) -> None:
        await turn_finished.wait()

    listing = _build_listing({_NEW_MODEL: 123_000, "claude-haiku-4.5": 77_000})
    _serve_lists(gateway, replace(listing, steps=[DuplexStep(wait_for_turn), *listing.steps]))

    expect_completed(await gateway.ask(QUESTION))
    turn_finished.set()

    route_entries = await _wait_until_listed(gateway)
    expected = {_NEW_MODEL: 123_000, "claude-haiku-4.5": 77_000, "claude-sonnet-4.5": 200_000}
    context_windows = {
        model: route_entries.get(model, {}).get("context_window") for model in expected
    }
    expect_equal("the context windows", context_windows, expected)


@contract(
    "kiro-accounts.last-good-list",
    level=PROFILE,
    why="One invalid response would remove the account's models and their limits.",
    requirements=["KIRO-11", "KIRO-4"],
    catches=SetKey(Leg.TO_CLIENT, "total_tokens", 500_000),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_LISTING_SETUP,
    own_route=True,
)
@each(invalid_listing={"empty": _build_listing({}), "unknown": build_json_response({"things": 3})})
async def check_last_valid_list(gateway: Gateway, invalid_listing: Canned) -> None:
    """An empty or unrecognised model list does not replace the last valid list or its limits."""
    list_requests = _serve_lists(
        gateway, _build_listing({gateway.route.model: 50_000}), invalid_listing
    )

    for _ in range(_MAX_POLLS):
        turn = await gateway.ask(QUESTION, upstream=_HALF_CONTEXT_REPLY)
        if len(list_requests) > 2:  # the third request starts after the second is processed
            break
        await asyncio.sleep(_POLL_INTERVAL_SECONDS)

    expect(
        len(list_requests) > 2, "the list to be requested again", f"{len(list_requests)} requests"
    )
    expect_equal("the total tokens", turn.usage and turn.usage.total, 25_000)


@contract(
    "kiro-accounts.list-guides",
    level=PROFILE,
    why="Models differ between plans, and a list may omit models that the service accepts.",
    requirements=["KIRO-11"],
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", "Bearer {provider_key}-a"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=build_two_account_setup("lists", oauthAccountFailover={"enabled": True}, liveModels=True),
    own_route=True,
)
async def check_list_based_routing(gateway: Gateway) -> None:
    """A model is routed to the account that lists it. An unlisted model is still sent."""
    _serve_lists(
        gateway,
        lambda request: _build_listing(
            {_NEW_MODEL if (request.bearer_token or "")[-1] == "b" else "x": 9}
        ),
    )
    await trace_accounts(gateway)
    await trace_accounts(gateway, a=build_throttle(0))
    await _wait_until_listed(gateway)

    for model, account in {_NEW_MODEL: "b", "wireproof-unlisted": "a"}.items():
        name = get_client_model_name(gateway, model)
        expect_equal(f"the accounts used for {model}", await trace_accounts(gateway, name), account)


@contract(
    "kiro-accounts.list-is-kept",
    level=PROFILE,
    why=(
        "A list request after every turn doubles the account's requests, including during an "
        "outage."
    ),
    catches=DropKey(Leg.TO_PROVIDER, "profileArn"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=Setup("accounts-kept", _CACHE_SETTINGS),
    own_route=True,
    is_mostly_idle=True,
)
@each(case={"": (200, 25_000), "outage": (500, 500_000)})
async def check_list_cache(gateway: Gateway, case: tuple[int, int]) -> None:
    """The profile's model list is requested at most once per `modelRefreshSec`.

    It is used only if the status is 200.
    """
    status, total_tokens = case
    list_requests = _serve_lists(
        gateway, replace(_build_listing({gateway.route.model: 50_000}), status=status)
    )
    start_time = time.monotonic()

    for _ in range(_MAX_POLLS):
        await gateway.ask(QUESTION)
        await asyncio.sleep(_POLL_INTERVAL_SECONDS)
        if len(list_requests) > 1:
            break
    elapsed_seconds = time.monotonic() - start_time

    expect(
        len(list_requests) > 1, "the list to be requested again", f"{len(list_requests)} requests"
    )
    expect(
        elapsed_seconds >= _CACHE_TTL_SECONDS,
        f"no second request for {_CACHE_TTL_SECONDS} s",
        f"one in {elapsed_seconds} s",
    )
    query = dict(parse_qsl(urlsplit(list_requests[0].target).query))
    for fields in (query, parse_json_body(list_requests[0])):
        expect_fields(fields, {"origin": "AI_EDITOR", "profileArn": PROFILE_ARN})
    usage = (await gateway.ask(QUESTION, upstream=_HALF_CONTEXT_REPLY)).usage
    expect_equal("the total tokens", usage and usage.total, total_tokens)


@contract(
    "kiro-accounts.list-calls",
    level=PROFILE,
    why="Each list request counts against the account, and an operator may disable them.",
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", None),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    own_route=True,
)
@each(
    setup={
        "on": Setup("accounts-usual-list", {"liveModels": True}),
        "off": Setup("accounts-no-list", {"liveModels": False}),
    },
)
async def check_list_requests(gateway: Gateway, setup: Setup) -> None:
    """Several turns cause at most one list request, which has the account's token.

    With `liveModels: false` they cause none.
    """
    list_requests = _serve_lists(gateway, _build_listing({_NEW_MODEL: 9}))

    for _ in range(3):
        await gateway.ask(QUESTION)

    tokens = [request.bearer_token for request in list_requests]
    allowed_tokens = [gateway.route.key] if setup.settings["liveModels"] else []
    expect(tokens in ([], allowed_tokens), f"no list requests except with {allowed_tokens}", tokens)
