"""Kiro: retry delays, the outbound proxy, timeouts and error codes."""

from dataclasses import replace

from conformance.contracts.profile.kiro.kiro_recovery import (
    NO_RETRY_FAULT,
    RESET_RESPONSE,
    TOLERANCE_SECONDS,
    build_throttle,
)
from conformance.contracts.wires.kiro import KIRO_WIRES
from conformance.harness.assertions import expect, expect_equal, expect_requests
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import Rewrite, RewriteUrl, SetStatus
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import QUESTION, TOOLS
from conformance.model.legs import Leg
from conformance.model.script import Canned, Ending, Fault, Refusal, Reply, Response
from conformance.wires.base import Setup
from conformance.wires.kiro.reply import build_text_event

# A gateway may parse Kiro's error bodies only for the provider named `kiro`.
_NAMED_ROUTE_SETUP = Setup("own-name", route_name="kiro")


@contract(
    "kiro-recovery.patience",
    level=PROFILE,
    why="A short delay avoids an error. A long one is the client's decision.",
    catches=NO_RETRY_FAULT,
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=Setup("own-patience"),
    own_route=True,
    is_mostly_idle=True,
)
@each(case={"3-s": ("2", 3), "longer": ("2.1", 2)})
async def check_retry_delay_budget(gateway: Gateway, case: tuple[str, int]) -> None:
    """A 429 without `Retry-After` is delayed by 1 s, and one turn's delays total at most 3 s."""
    retry_after, request_count = case
    rate_limit = Refusal(Fault.RATE_LIMITED)

    turn = await gateway.ask(
        QUESTION,
        upstream=[
            rate_limit,
            replace(rate_limit, headers={"retry-after": retry_after}),
            DEFAULT_REPLY,
        ],
    )

    expect_requests(turn, request_count)


@contract(
    "kiro-recovery.reset-pause",
    level=PROFILE,
    why="Immediate retries would all fail in the same short outage.",
    catches=NO_RETRY_FAULT,
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=Setup("own-patience"),
    is_mostly_idle=True,
)
async def check_reset_delay(gateway: Gateway) -> None:
    """After a connection reset, the retry is delayed by 0.15 s."""
    turn = await gateway.ask(QUESTION, upstream=[RESET_RESPONSE, DEFAULT_REPLY])

    expect_requests(turn, 2)
    interval_seconds = turn.upstream[1].received_at - turn.upstream[0].received_at
    expect(
        interval_seconds >= 0.15 - TOLERANCE_SECONDS,
        "no request for 0.15 s",
        f"one after {interval_seconds:.2f} s",
    )


@contract(
    "kiro-recovery.outbound-proxy",
    level=PROFILE,
    why="Where only the proxy has network access, a request that bypasses it fails or leaks data.",
    requirements=["KIRO-8"],
    catches=RewriteUrl("^http://[^/]*", ""),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=Setup("own-proxy", {"proxy": "{provider}"}),
)
async def check_outbound_proxy(gateway: Gateway) -> None:
    """The first request, a retry and the continuation all use the configured `proxy`."""
    replies: list[Response] = [
        build_throttle(0),
        Reply(build_text_event("Let me see.")),
        DEFAULT_REPLY,
    ]

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=replies)

    # Only a request to a proxy has an absolute URL as its target.
    targets = [upstream_request.request.target for upstream_request in turn.upstream]
    expect_equal("the targets", targets, [gateway.route.url] * 3)


@contract(
    "kiro-recovery.header-timeout",
    level=PROFILE,
    why="The client would wait indefinitely for a turn that has not started.",
    requirements=["KIRO-8"],
    catches=SetStatus(502),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=Setup("own-timeout", {"headerTimeoutSec": 1}),
    is_mostly_idle=True,
)
async def check_header_timeout(gateway: Gateway) -> None:
    """If no headers arrive within `headerTimeoutSec`, the status is 504 and nothing is retried."""
    turn = await gateway.ask(QUESTION, upstream=Canned(0, steps=[Ending.SILENCE]), stream=False)

    expect_equal("the status", turn.response.status, 504)
    expect_requests(turn, 1)


@contract(
    "kiro-recovery.fixed-text",
    level=PROFILE,
    why="A 5xx body exposes the service's internals, and is not useful to a client.",
    requirements=["KIRO-8"],
    catches=Rewrite(Leg.TO_CLIENT, '"message": ?"', '"message":"shard-17 '),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_NAMED_ROUTE_SETUP,
)
@each(fault=[Fault.SERVER_ERROR, Fault.OVERLOADED])
async def check_fixed_text(gateway: Gateway, fault: Fault) -> None:
    """A final 5xx reaches the client as a 5xx, without the service's message."""
    turn = await gateway.ask(QUESTION, upstream=Refusal(fault, "Lost shard-17."))

    expect(turn.response.status >= 500, "a 5xx", turn.outcome)
    expect(not turn.response.contains_text("shard-17"), "fixed text", turn.outcome)


@contract(
    "kiro-recovery.error-class",
    level=PROFILE,
    why="Clients decide from the error code whether to compact, log in, retry or stop.",
    requirements=["KIRO-8"],
    catches=Rewrite(Leg.TO_CLIENT, '"code": ?"', '"code":"other_'),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=_NAMED_ROUTE_SETUP,
)
@each(
    case={
        "overflow": (Refusal(Fault.CONTEXT_OVERFLOW), "context_length_exceeded"),
        "401": (Refusal(Fault.UNAUTHENTICATED), "invalid_api_key"),
        "403": (Refusal(Fault.FORBIDDEN), "permission_denied"),
        "throttle": (build_throttle(0), "rate_limit_exceeded"),
        "quota": (Refusal(Fault.QUOTA_SPENT), "insufficient_quota"),
        "no-profile": (Refusal(Fault.INVALID, "profileArn is required"), "kiro_profile_required"),
    }
)
async def check_error_class(gateway: Gateway, case: tuple[Refusal, str]) -> None:
    """Each Kiro rejection maps to its error code."""
    rejection, code = case

    turn = await gateway.ask(QUESTION, upstream=rejection)

    expect(turn.error and turn.error.code == code, f"the code {code}", turn.outcome)
