"""When the client disconnects, the gateway closes the upstream request."""

import asyncio
from contextlib import suppress

from conformance.harness.assertions import expect, expect_equal
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract
from conformance.harness.fault_injection import DuplicateRequests, IgnoreDisconnect
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION
from conformance.model import sources
from conformance.model.script import Canned, Ending, Pause, Reply, Text
from conformance.upstream.provider import Script

_CLOSE_TIMEOUT_SECONDS = 4
_FIRST_TEXT = Text("Once", " upon a time, in a town by a fjord, there lived a weather watcher. ")
_IDLE_REPLY = Reply(_FIRST_TEXT, Ending.SILENCE)
_PENDING_HEADERS_REPLY = Canned(0, steps=[Ending.SILENCE])


async def _expect_upstream_closed(script: Script) -> None:
    http_stream = script.streams[0]
    with suppress(TimeoutError):
        await asyncio.wait_for(http_stream.disconnected.wait(), _CLOSE_TIMEOUT_SECONDS)
    actual = f"an open connection {_CLOSE_TIMEOUT_SECONDS} s later"
    expect(http_stream.disconnected.is_set(), "the provider's connection to close", actual)


@contract(
    "cancel.while-streaming",
    level=MUST,
    why="The provider would continue to generate, and bill, output that no client reads.",
    source=sources.UPSTREAM_LEFT_OPEN,
    requirements=["CORE-5"],
    after=["basics.live-text"],
    catches=IgnoreDisconnect(),
    is_mostly_idle=True,
)
async def check_cancel_while_streaming(gateway: Gateway) -> None:
    """When the client disconnects during text output, the upstream connection is closed."""
    reply = Reply(_FIRST_TEXT, *(Pause(0.1), Text("And then. ")) * 30, Ending.SILENCE)

    await _expect_upstream_closed(await gateway.abort_turn(QUESTION, upstream=reply, after="Once"))


@contract(
    "cancel.while-silent",
    level=MUST,
    why="A gateway that detects it only on its next write pays for minutes of hidden reasoning.",
    source=sources.UPSTREAM_LEFT_OPEN,
    requirements=["CORE-5"],
    after=["cancel.while-streaming"],
    catches=IgnoreDisconnect(),
    is_mostly_idle=True,
)
async def check_cancel_while_idle(gateway: Gateway) -> None:
    """When the client disconnects while the provider is idle, the upstream connection is closed."""
    await _expect_upstream_closed(
        await gateway.abort_turn(QUESTION, upstream=_IDLE_REPLY, after="Once")
    )


@contract(
    "cancel.before-headers",
    level=SHOULD,
    why="The provider processes, and bills, a long prompt before it sends the first byte.",
    requirements=["CORE-5"],
    dialects=RESPONSES,
    catches=IgnoreDisconnect(),
    is_mostly_idle=True,
)
async def check_cancel_before_headers(gateway: Gateway) -> None:
    """When the client disconnects before the provider sends headers, the request is closed."""
    await _expect_upstream_closed(
        await gateway.abort_turn(QUESTION, upstream=_PENDING_HEADERS_REPLY, after=None)
    )


@contract(
    "cancel.whole-answer",
    level=SHOULD,
    why="A client that times out and retries would be billed for both requests.",
    requirements=["CORE-5"],
    catches=IgnoreDisconnect(),
    is_mostly_idle=True,
)
async def check_cancel_non_streaming(gateway: Gateway) -> None:
    """When a non-streaming client disconnects, the upstream connection is closed."""
    script = await gateway.abort_turn(QUESTION, upstream=_IDLE_REPLY, after=None, stream=False)

    await _expect_upstream_closed(script)


@contract(
    "cancel.no-retry",
    level=MUST,
    why="The gateway would treat its own disconnect as a failure, and pay for a second response.",
    source=sources.HTTP_IDEMPOTENCY,
    requirements=["CORE-5"],
    dialects=RESPONSES,
    after=["cancel.while-silent"],
    catches=DuplicateRequests(),
    is_mostly_idle=True,
)
async def check_no_retry_after_cancel(gateway: Gateway) -> None:
    """The gateway sends no further upstream request after the client disconnects."""
    script = await gateway.abort_turn(QUESTION, upstream=_IDLE_REPLY, after="Once")

    await _expect_upstream_closed(script)
    # This delay covers the first backoff interval of common retry libraries.
    await asyncio.sleep(0.8)
    expect_equal("requests to the provider:", len(script.requests), 1)
