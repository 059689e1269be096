"""Kiro: recovery from connection resets and throttling, and fallback to the legacy host."""

import asyncio
import time
from dataclasses import dataclass, replace
from itertools import pairwise

from conformance.contracts.wires.kiro import KIRO_WIRES
from conformance.harness.assertions import (
    expect,
    expect_completed,
    expect_equal,
    expect_failed,
    expect_requests,
)
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import (
    DuplicateRequests,
    InjectedFault,
    SetHeader,
    replace_reply,
)
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import QUESTION, TOOLS
from conformance.model.http_stream import HttpStream
from conformance.model.legs import Leg
from conformance.model.script import (
    Canned,
    DuplexStep,
    Ending,
    Fault,
    Refusal,
    Reply,
    Response,
    Text,
)
from conformance.wires.base import Setup
from conformance.wires.kiro.reply import build_service_error, build_text_event
from conformance.wires.upstream_request import UpstreamRequest

CANONICAL_URL = "https://runtime.us-east-1.kiro.dev/"
# Makes every reply a non-retryable rejection.
NO_RETRY_FAULT = replace_reply(Refusal(Fault.INVALID))
_CANONICAL_SETUP = Setup("canonical", url=CANONICAL_URL)
_HOSTS = ["runtime.us-east-1.kiro.dev", "q.us-east-1.amazonaws.com"]
RESET_RESPONSE = Canned(0, steps=[Ending.RESET])
_UNAVAILABLE_ERROR = build_service_error(503, "ServiceUnavailableException")
# Tolerance for clock and timer imprecision.
TOLERANCE_SECONDS = 0.05


def build_throttle(retry_after_seconds: int) -> Refusal:
    """Build a 429 whose `Retry-After` is `retry_after_seconds`."""
    return Refusal(Fault.RATE_LIMITED, headers={"retry-after": str(retry_after_seconds)})


@dataclass(frozen=True)
class _ZeroRetryAfter(InjectedFault):
    def intercept_provider_response(self, canned: Canned) -> Canned:
        return replace(canned, headers={**canned.headers, "retry-after": "0"})


@contract(
    "kiro-recovery.reset",
    level=PROFILE,
    why="Idle connections are often dropped, and no response has started.",
    requirements=["KIRO-6"],
    catches=NO_RETRY_FAULT,
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    own_route=True,
)
@each(is_persistent={"once": False, "lasting": True})
async def check_reset(gateway: Gateway, is_persistent: bool) -> None:
    """A connection reset before the response headers is retried, up to three attempts in total."""
    turn = await gateway.ask(
        QUESTION, upstream=RESET_RESPONSE if is_persistent else [RESET_RESPONSE, DEFAULT_REPLY]
    )

    expect_requests(turn, 3 if is_persistent else 2)
    (expect_failed if is_persistent else expect_completed)(turn)


@contract(
    "kiro-recovery.no-replay",
    level=PROFILE,
    why="The request has been billed, or a retry would be rejected in the same way.",
    requirements=["KIRO-5", "KIRO-6", "KIRO-7"],
    catches=DuplicateRequests(),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    own_route=True,
)
@each(
    failure={
        "reset-after-held-text": Reply(build_text_event("Let me see."), Ending.RESET),
        "quota-429": Refusal(Fault.QUOTA_SPENT),
        "quota-400": build_service_error(
            400, "ServiceQuotaExceededException", "MONTHLY_REQUEST_COUNT"
        ),
        "400": Refusal(Fault.INVALID),
        "404": Refusal(Fault.NOT_FOUND),
        "500": Refusal(Fault.SERVER_ERROR),
        "503": _UNAVAILABLE_ERROR,
    }
)
async def check_no_replay(gateway: Gateway, failure: Response) -> None:
    """Quota errors, service errors and resets after output are not retried.

    The provider has one account and a custom URL.
    """
    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=failure)

    expect_requests(turn, 1)
    expect_failed(turn)


@contract(
    "kiro-recovery.throttle",
    level=PROFILE,
    why="Kiro throttles in short bursts, which unbounded retries would prolong.",
    requirements=["KIRO-7"],
    catches=NO_RETRY_FAULT,
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    own_route=True,
)
@each(is_persistent={"twice": False, "lasting": True})
async def check_throttle(gateway: Gateway, is_persistent: bool) -> None:
    """A transient 429 is retried, up to three attempts in total."""
    final_response = build_throttle(0) if is_persistent else DEFAULT_REPLY

    turn = await gateway.ask(
        QUESTION, upstream=[build_throttle(0), build_throttle(0), final_response]
    )

    expect_requests(turn, 3)
    expect_equal("the status", turn.response.status, 429 if is_persistent else 200)


@contract(
    "kiro-recovery.cool-down",
    level=PROFILE,
    why="Requests that are retried simultaneously are all throttled again.",
    requirements=["KIRO-7"],
    catches=_ZeroRetryAfter(),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    own_route=True,
    is_mostly_idle=True,
)
async def check_cooldown(gateway: Gateway) -> None:
    """A 429 delays other requests too.

    After the delay, one probe request completes before the others start.
    """
    arrival_times: list[float] = []
    throttle_event = asyncio.Event()
    probe_seconds = 0.3

    async def delay_probe(stream: HttpStream) -> None:
        await asyncio.sleep(probe_seconds)

    def build_response(upstream_request: UpstreamRequest) -> Response:
        arrival_times.append(time.monotonic())
        throttle_event.set()
        if len(arrival_times) == 1:
            return build_throttle(1)
        return _delay_response(
            DuplexStep(delay_probe), gateway.wire.render_reply(upstream_request, DEFAULT_REPLY)
        )

    async def send_first_request() -> None:
        await gateway.attempt(QUESTION, upstream=build_response)
        # Unblock the other request if this one never reached the provider.
        throttle_event.set()

    async def send_second_request() -> None:
        await throttle_event.wait()
        await asyncio.sleep(0.6)  # let the gateway process the 429
        await gateway.attempt(QUESTION, upstream=build_response)

    await asyncio.gather(send_first_request(), send_second_request())

    intervals_seconds = [
        round(next_time - previous_time, 2) for previous_time, next_time in pairwise(arrival_times)
    ]
    expect_equal("requests to the provider:", len(arrival_times), 3)
    expect(
        intervals_seconds[0] >= 1 - TOLERANCE_SECONDS,
        "no request for 1 s",
        f"one after {intervals_seconds[0]} s",
    )
    expect(
        intervals_seconds[1] >= probe_seconds - TOLERANCE_SECONDS,
        "one probe",
        f"a second request after {intervals_seconds[1]} s",
    )


def _delay_response(delay: DuplexStep, response: Canned) -> Canned:
    """Return `response` with its headers and body delayed until `delay` ends."""

    async def send_headers(stream: HttpStream) -> None:
        stream.start_response(response.status, response.headers)

    return Canned(0, steps=[delay, DuplexStep(send_headers), *response.steps])


@contract(
    "kiro-recovery.older-host",
    level=PROFILE,
    why="Kiro's newer host is not available for every account and region at all times.",
    requirements=["KIRO-1", "KIRO-5"],
    catches=SetHeader(Leg.TO_PROVIDER, "host", _HOSTS[0]),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_CANONICAL_SETUP,
)
@each(
    failure={
        "404": Refusal(Fault.NOT_FOUND),
        "unknown-operation": build_service_error(400, "UnknownOperationException"),
        "signature": build_service_error(403, "InvalidSignatureException"),
        "502": build_service_error(502, "BadGatewayException"),
        "503": _UNAVAILABLE_ERROR,
        "504": build_service_error(504, "GatewayTimeoutException"),
    }
)
async def check_legacy_host_fallback(gateway: Gateway, failure: Response) -> None:
    """After an endpoint, signature or gateway error, the retry uses `q.{region}.amazonaws.com`."""
    turn = await gateway.ask(QUESTION, upstream=[failure, DEFAULT_REPLY])

    expect_equal(
        "the hosts", [upstream_request.request.host for upstream_request in turn.upstream], _HOSTS
    )
    expect_completed(turn)


@contract(
    "kiro-recovery.one-fallback",
    level=PROFILE,
    why="The legacy host resolves no other error, and each request may be billed.",
    requirements=["KIRO-5"],
    catches=DuplicateRequests(),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_CANONICAL_SETUP,
)
@each(
    case={
        "lasting-503": (_UNAVAILABLE_ERROR, 2),
        "500": (Refusal(Fault.SERVER_ERROR), 1),
        "403": (Refusal(Fault.FORBIDDEN), 1),
        "after-output": (Reply(Text("Cold"), Ending.RESET), 1),
    }
)
async def check_one_fallback(gateway: Gateway, case: tuple[Response, int]) -> None:
    """The legacy host is tried once, and never after output or for other errors."""
    failure, request_count = case

    turn = await gateway.ask(QUESTION, upstream=failure)

    expect_equal(
        "the hosts",
        [upstream_request.request.host for upstream_request in turn.upstream],
        _HOSTS[:request_count],
    )
    expect_failed(turn)
