"""Cursor: transports, credentials, discovery, retries and model selection."""

from conformance.codecs import connect
from conformance.contracts.wires._cursor import (
    CURSOR_SCOPE,
    KEYLESS_SETUP,
    EditRun,
    get_run,
    intercept_first_run,
)
from conformance.harness.assertions import (
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
    expect_failed,
    expect_requests,
)
from conformance.harness.contract import PROFILE, contract, each
from conformance.harness.fault_injection import (
    DuplicateRequests,
    Rewrite,
    RewriteUrl,
    SetHeader,
    override_prompt,
    replace_reply,
)
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import (
    QUESTION,
    TOOLS,
    build_weather_call,
    fetch_models,
)
from conformance.harness.turn import Turn
from conformance.model.conversation import result
from conformance.model.legs import Leg
from conformance.model.script import Canned, Ending, Fault, Refusal, Reply
from conformance.wires.base import Setup
from conformance.wires.cursor import NEW_MODEL, RUN_SSE, WIRE

# This host does not resolve. It is reachable only with the suite's listener as the proxy.
_TUNNEL_URL = "https://cursor.wireproof.invalid"
HTTP1_SETUP = Setup("tls-pair", {"upstreamHttpVersion": "http1.1"}, _TUNNEL_URL)
_RETIRED_MODEL = "composer-1"
_DISCOVERY_SETTINGS = {"liveModels": True, "models": [WIRE.model, _RETIRED_MODEL]}


@contract(
    "cursor.http2-through-proxy",
    level=PROFILE,
    why="Where an outbound proxy is mandatory, Cursor traffic must use it too.",
    requirements=["CURSOR-1"],
    setup=Setup("tls-h2", url=_TUNNEL_URL),
    catches=RewriteUrl("/Run$", "/RunSSE"),
    **CURSOR_SCOPE,
)
async def check_http2_through_proxy(gateway: Gateway) -> None:
    """An https provider is reached through `HTTPS_PROXY`, with HTTP/2 inside the tunnel."""
    turn = await gateway.ask(QUESTION)

    request = turn.upstream_request.request
    expect_equal(
        "the HTTP version and path", (request.http_version, request.path[-4:]), ("2", "/Run")
    )
    expect_completed(turn)


@contract(
    "cursor.forwarded-token",
    level=PROFILE,
    why="It lets each client use its own Cursor account.",
    requirements=["CURSOR-1"],
    setup=KEYLESS_SETUP,
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", "Bearer {client_key}"),
    **CURSOR_SCOPE,
)
async def check_forwarded_token(gateway: Gateway) -> None:
    """Without `apiKey`, the client's Bearer token is forwarded."""
    headers = {"authorization": "Bearer token-of-the-client", "x-api-key": gateway.client_key}

    turn = await gateway.ask(QUESTION, headers=headers)

    expect_equal("the Bearer token", turn.upstream_request.key, "token-of-the-client")


@contract(
    "cursor.http1-pair",
    level=PROFILE,
    why="Many corporate proxies do not support bidirectional HTTP/2 streams.",
    requirements=["CURSOR-2"],
    catches=RewriteUrl("RunSSE", "Run"),
    **CURSOR_SCOPE,
)
@each(setup=[HTTP1_SETUP, Setup("tls-h1", {"upstreamHttpVersion": "h1"}, _TUNNEL_URL)])
async def check_http1_transport(gateway: Gateway, setup: Setup) -> None:
    """With `upstreamHttpVersion` set to HTTP/1.1, a run uses `RunSSE` and `BidiAppend`."""
    call = build_weather_call()
    first_turn = await gateway.ask(QUESTION, upstream=Reply(call), tools=TOOLS)
    expect_calls(first_turn, [call])

    second_turn = await gateway.follow_up(first_turn, result(first_turn.calls[0], "Minus nine."))

    request = second_turn.upstream_request.request
    expect_equal(
        "the HTTP version and path", (request.http_version, request.path), ("1.1", RUN_SSE)
    )
    expect_equal(
        "the results",
        [past_result.text for past_result in second_turn.sent.results],
        ["Minus nine."],
    )
    expect_completed(second_turn)


@contract(
    "cursor.discovery",
    level=PROFILE,
    why="The available models depend on the account.",
    requirements=["CURSOR-4", "CURSOR-2"],
    catches=Rewrite(Leg.TO_CLIENT, NEW_MODEL, "composer-0"),
    **CURSOR_SCOPE,
)
@each(
    setup=[
        Setup("listed", _DISCOVERY_SETTINGS),
        Setup("tls-listed", {**_DISCOVERY_SETTINGS, **HTTP1_SETUP.settings}, _TUNNEL_URL),
    ]
)
async def check_discovery(gateway: Gateway, setup: Setup) -> None:
    """`GetUsableModels` uses the HTTP version of runs, and extends or prunes the model list."""
    ids = await fetch_models(gateway)

    discovery_request = WIRE.model_list_requests.get(gateway.route.key)
    expect_equal(
        "the HTTP version of discovery",
        discovery_request and discovery_request.http_version,
        "1.1" if setup.url else "2",
    )
    prefix = f"{gateway.route.name}/"
    names = [name.removeprefix(prefix) for name in ids if name.startswith(prefix)]
    is_pruned = WIRE.model in names and _RETIRED_MODEL not in names
    expect(
        NEW_MODEL in names or is_pruned, f"{NEW_MODEL} added, or {_RETIRED_MODEL} removed", names
    )


@contract(
    "cursor.retry-before-the-run",
    level=PROFILE,
    why="Before the run request is written, a retry cannot duplicate any work.",
    requirements=["CURSOR-5"],
    setup=HTTP1_SETUP,
    catches=replace_reply(Refusal(Fault.SERVER_ERROR)),
    own_route=True,
    is_mostly_idle=True,
    **CURSOR_SCOPE,
)
async def check_retry_before_run_request(gateway: Gateway) -> None:
    """A connection that is reset before the run request is written is retried."""
    with intercept_first_run(gateway, Canned(0, steps=[Ending.RESET])) as dropped_requests:
        turn = await gateway.ask(QUESTION)

    expect(dropped_requests, "a first attempt, which the provider resets", "none")
    expect_completed(turn)


@contract(
    "cursor.no-retry-after-the-run",
    level=PROFILE,
    why="The service may have started the run, and bills each one.",
    requirements=["CURSOR-5"],
    catches=DuplicateRequests(),
    own_route=True,
    **CURSOR_SCOPE,
)
@each(failure={"reset": Reply(Ending.RESET), "overloaded": Refusal(Fault.OVERLOADED)})
async def check_no_retry_after_run_request(gateway: Gateway, failure: Reply | Refusal) -> None:
    """Once the run request is written, a failure is not retried, even before output."""
    turn = await gateway.ask(QUESTION, upstream=[failure, DEFAULT_REPLY])

    expect_requests(turn, 1)
    expect_failed(turn)


@contract(
    "cursor.outside-retry-on-429",
    level=PROFILE,
    why="Only the adapter of a bidirectional run can determine whether a retry is safe.",
    requirements=["RETRY-2"],
    setup=Setup("retrying", {"retryOn429": {"attempts": 2, "intervalMs": 100}}),
    catches=DuplicateRequests(),
    own_route=True,
    **CURSOR_SCOPE,
)
@each(error_source=["status", "end-frame"])
async def check_rate_limit_passthrough(gateway: Gateway, error_source: str) -> None:
    """`retryOn429` does not apply: a rate limit is returned to the client."""
    if error_source == "status":
        with intercept_first_run(
            gateway, connect.build_unary_error(429, "resource_exhausted", "Slow down.")
        ):
            turn = await gateway.attempt(QUESTION)
    else:
        turn = await gateway.ask(QUESTION, upstream=[Refusal(Fault.RATE_LIMITED), DEFAULT_REPLY])

    expect_failed(turn)


def _get_model_selection(turn: Turn) -> tuple[str, dict[str, str]]:
    run = get_run(turn)
    return run.model, {entry.id: entry.value for entry in run.request.requested_model.parameters}


@contract(
    "cursor.router",
    level=PROFILE,
    why="The service exposes the router as one model, with the goal as a parameter.",
    requirements=["CURSOR-9"],
    catches=EditRun(lambda run: run.requested_model.parameters.clear()),
    **CURSOR_SCOPE,
)
@each(
    setup=[
        Setup(model, model=model)
        for model in ("auto", "auto-cost", "auto-balance", "auto-intelligence")
    ]
)
async def check_router(gateway: Gateway, setup: Setup) -> None:
    """`auto` is sent as `default`, and `auto-GOAL` adds the parameter `optimization`."""
    goal = setup.name.partition("-")[2]

    turn = await gateway.ask(QUESTION)

    expect_equal(
        "the model", _get_model_selection(turn), ("default", {"optimization": goal} if goal else {})
    )


@contract(
    "cursor.grok",
    level=PROFILE,
    why="The service has no model with the unsuffixed name, and no effort field.",
    requirements=["CURSOR-10"],
    catches=override_prompt(effort="medium"),
    **CURSOR_SCOPE,
)
@each(
    setup=[Setup(model, model=model) for model in ("grok-4.5", "grok-4.5-fast")],
    effort=["low", "medium", "high"],
)
async def check_grok_variant(gateway: Gateway, setup: Setup, effort: str) -> None:
    """For `grok-4.5`, effort is a suffix of the model id.

    For `grok-4.5-fast`, `effort` and `fast` are parameters.
    """
    fast_selection = ("grok-4.5", {"effort": effort, "fast": "true"})
    default_selection: tuple[str, dict[str, str]] = (f"cursor-grok-4.5-{effort}", {})

    turn = await gateway.ask(QUESTION, effort=effort)

    expect_equal(
        "the model",
        _get_model_selection(turn),
        fast_selection if setup.name.endswith("fast") else default_selection,
    )
