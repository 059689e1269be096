"""Devin: error mapping, retry delays and retries."""

import math

from conformance.contracts.wires.devin import DEVIN_WIRES
from conformance.harness.assertions import expect, expect_equal, expect_requests
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DuplicateRequests, Rewrite, SetHeader, SetStatus
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    RED_IMAGE,
    TOOLS,
    build_results,
    build_weather_call,
    expect_status,
    get_client_model_name,
)
from conformance.harness.turn import Turn
from conformance.model.conversation import user
from conformance.model.legs import Leg
from conformance.model.script import (
    Fault,
    Refusal,
    Reply,
    Response,
    Text,
    Thinking,
    build_json_response,
)
from conformance.wires.base import Setup
from conformance.wires.devin import account
from conformance.wires.devin.reply import build_error_stream
from tests.reference_contracts.devin.devin_accounts import CATALOG_SETUP

_DEFAULT_SETUP = Setup("own-limit")
_WINDOW_SETUP = Setup("own-window", {"contextWindow": 2000})
_LIMIT_MESSAGE = "Hit the rate limit, or out of credits. Resets in 5s"


@contract(
    "devin-policy.limit-in-words",
    level=PROFILE,
    why="Only the error message has the reset time, and the trace id that Devin's support needs.",
    catches=SetHeader(Leg.TO_CLIENT, "retry-after", None),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_DEFAULT_SETUP,
)
async def check_delay_in_message(gateway: Gateway) -> None:
    """The delay in a rate limit's message becomes `Retry-After`, and the trace id is retained."""
    message = "Reached the rate limit. Resets in: 1h 2m 3s (trace ID: 0123abcd)"

    turn = await gateway.ask(
        QUESTION, stream=False, upstream=build_error_stream("permission_denied", message)
    )

    expect_status(turn, 429)
    expect_equal("Retry-After", turn.response.headers.get("retry-after"), "3723")
    expect("(trace ID: 0123abcd)" in turn.outcome, "the trace id", turn.outcome)


@contract(
    "devin-policy.invalid-argument",
    level=PROFILE,
    why="Devin returns `invalid_argument` for both a context overflow and a stale signature.",
    catches=DuplicateRequests(),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_WINDOW_SETUP,
)
@each(is_full={"stale-signature": False, "full-context": True})
async def check_invalid_argument(gateway: Gateway, is_full: bool) -> None:
    """Near the context window, `invalid_argument` is an overflow.

    Otherwise the request is retried once without signatures.
    """
    reply = Reply(Thinking("Ask the tool."), build_weather_call())
    first_turn = await gateway.ask(QUESTION, tools=TOOLS, effort="medium", upstream=reply)
    output = "Frost. " * (1100 if is_full else 850)

    turn = await gateway.follow_up(
        first_turn, *build_results(first_turn, output), upstream=Refusal(Fault.INVALID)
    )

    signature_flags = [
        any(reasoning.signature for reasoning in upstream_request.prompt.reasoning_blocks)
        for upstream_request in turn.upstream
    ]
    expect_equal("requests with a signature", signature_flags, [True] if is_full else [True, False])
    code = "context_length_exceeded" if is_full else "invalid_request_error"
    status_and_code = turn.response.status, turn.error and turn.error.code
    expect(
        status_and_code[1] == code and status_and_code[0] in (200, 400),
        f"the code {code}",
        turn.outcome,
    )


@contract(
    "devin-policy.http-refusal",
    level=PROFILE,
    why="The service's front end rejects requests with plain HTTP, and the client needs the delay.",
    catches=SetHeader(Leg.TO_CLIENT, "retry-after", None),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_DEFAULT_SETUP,
)
async def check_http_rate_limit(gateway: Gateway) -> None:
    """An HTTP 429 reaches the client with the same status and `Retry-After`."""
    rejection = build_json_response({}, 429, {"retry-after": "7"})

    turn = await gateway.ask(QUESTION, stream=False, upstream=rejection)

    expect_status(turn, 429)
    expect_equal("Retry-After", turn.response.headers.get("retry-after"), "7")


@contract(
    "devin-policy.status",
    level=PROFILE,
    why="Devin's message can quote the request, so only the error code can identify a rate limit.",
    catches=SetStatus(418),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_DEFAULT_SETUP,
)
@each(
    case={
        "399": (build_json_response({}, 399), 502),
        "400": (build_json_response({}, 400), 400),
        "dead-key": (Refusal(Fault.UNAUTHENTICATED), 401),
        "forbidden": (Refusal(Fault.FORBIDDEN), 403),
        "quota": (Refusal(Fault.QUOTA_SPENT), 429),
        "invalid": (build_error_stream("invalid_argument", _LIMIT_MESSAGE), 400),
        "unavailable": (build_error_stream("unavailable", _LIMIT_MESSAGE), 503),
    }
)
async def check_status(gateway: Gateway, case: tuple[Response, int]) -> None:
    """An error is not retried, maps to a status by its code, and receives no `Retry-After` from
    its message. Only an overload receives the default delay.
    """
    rejection, status = case

    turn = await gateway.ask(QUESTION, stream=False, upstream=rejection)

    expect_status(turn, status)
    expect_requests(turn, 1)
    expect_equal(
        "Retry-After", turn.response.headers.get("retry-after"), "1" if status == 503 else None
    )


@contract(
    "devin-policy.signatures-stay",
    level=PROFILE,
    why="Removing signatures loses the model's reasoning, and does not resolve these errors.",
    catches=DuplicateRequests(),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_DEFAULT_SETUP,
)
async def check_signature_retention(gateway: Gateway) -> None:
    """A request with a signature is not retried after any error except `invalid_argument`."""
    first_turn = await gateway.ask(
        QUESTION, effort="medium", upstream=Reply(Thinking("Hm."), Text("Ok"))
    )

    for fault in (Fault.UNAUTHENTICATED, Fault.SERVER_ERROR):
        expect_requests(await gateway.follow_up(first_turn, "And?", upstream=Refusal(fault)), 1)


_CONTEXT_WINDOWS = {
    _WINDOW_SETUP.name: 2000,
    CATALOG_SETUP.name: account.SMALL_CONTEXT_WINDOW,
    _DEFAULT_SETUP.name: 131_072,
}


@contract(
    "devin-policy.nearly-full",
    level=PROFILE,
    why="A false overflow discards history, and a missed one prevents the client from compacting.",
    catches=Rewrite(Leg.TO_CLIENT, "context_length_exceeded", "invalid_request_error"),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
)
@each(setup={"configured": _WINDOW_SETUP, "listed": CATALOG_SETUP, "usual": _DEFAULT_SETUP})
async def check_overflow_threshold(gateway: Gateway, setup: Setup) -> None:
    """`invalid_argument` is an overflow from 95% of the context window.

    The request size is estimated at four bytes per token, excluding images.
    """
    model = get_client_model_name(gateway, account.SMALL_MODEL)
    threshold_bytes = math.ceil(_CONTEXT_WINDOWS[setup.name] * 4 * 95 / 100)

    async def run_rejected_turn(length: int) -> Turn:
        message = user("x" * length, RED_IMAGE)
        return await gateway.ask(
            message, model=model, stream=False, upstream=Refusal(Fault.INVALID)
        )

    # Protobuf length prefixes grow with the text, so the overhead is measured with a long text.
    probe_bytes = min(threshold_bytes, 20_000)
    overhead_bytes = (
        len((await run_rejected_turn(probe_bytes)).upstream_request.request.body)
        - len(RED_IMAGE.data)
        - probe_bytes
    )

    expect_status(
        await run_rejected_turn(threshold_bytes - overhead_bytes - 1), 400, "invalid_request_error"
    )
    expect_status(
        await run_rejected_turn(threshold_bytes - overhead_bytes), 400, "context_length_exceeded"
    )
