"""The `retryOn429` setting: retries of a rate limit that precedes the stream."""

from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_requests
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DuplicateRequests, TransformReply, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION
from conformance.harness.turn import Turn
from conformance.model.conversation import ReasoningBlock, assistant
from conformance.model.script import Fault, Refusal, Reply, StreamError, Text, Until
from conformance.model.signing import sign_text
from conformance.wires.base import Setup

WIRES = ["openai-chat", "anthropic", "openai-responses"]
RATE_LIMIT = Refusal(Fault.RATE_LIMITED)
SUCCESS_REPLY = Reply(Text("Cold."))
RETRY_SETUP = Setup(
    "retry-429", {"retryOn429": {"attempts": 2, "intervalMs": 100, "maxIntervalMs": 400}}
)
# Timers may fire slightly early.
_TOLERANCE_SECONDS = 0.02


def _expect_retry_delay(turn: Turn, delay_seconds: float) -> None:
    expect_requests(turn, 2)
    elapsed_seconds = turn.upstream[1].received_at - turn.upstream[0].received_at
    expect(
        elapsed_seconds >= delay_seconds - _TOLERANCE_SECONDS,
        f"a delay of {delay_seconds} s",
        f"{elapsed_seconds:.3f} s",
    )


@contract(
    "rate-limits.waited-out",
    level=PROFILE,
    why=(
        "Codex does not retry a 429 without `Retry-After`. A modified request would miss the "
        "prompt cache."
    ),
    requirements=["RETRY-1"],
    catches=replace_reply(RATE_LIMIT),
    wires=WIRES,
    dialects=RESPONSES,
    setup=RETRY_SETUP,
    own_route=True,
    is_mostly_idle=True,
)
async def check_identical_retry(gateway: Gateway) -> None:
    """After a 429 and `intervalMs`, the request is retried once with the same body and key."""
    # Recovery from a rejected signature would remove this reasoning item.
    past_items = ReasoningBlock("", sign_text()), assistant("Mild.")
    history = past_items if gateway.wire.name == "openai-responses" else past_items[1:]

    turn = await gateway.ask(QUESTION, *history, "And now?", upstream=[RATE_LIMIT, SUCCESS_REPLY])

    expect_completed(turn, "Cold.")
    _expect_retry_delay(turn, 0.1)
    original_request, retry_request = (
        (upstream_request.key, upstream_request.request.body) for upstream_request in turn.upstream
    )
    expect_equal("the key and the body", retry_request, original_request)


@contract(
    "rate-limits.retry-after",
    level=PROFILE,
    why=(
        "An early retry is rejected again, and a provider may specify a delay beyond any client "
        "timeout."
    ),
    requirements=["RETRY-1"],
    catches=TransformReply(lambda reply: RATE_LIMIT if isinstance(reply, Refusal) else reply),
    wires=WIRES,
    dialects=RESPONSES,
    setup=RETRY_SETUP,
    own_route=True,
    is_mostly_idle=True,
)
async def check_retry_after(gateway: Gateway) -> None:
    """`Retry-After` overrides `intervalMs`, up to `maxIntervalMs`."""
    rate_limit = Refusal(Fault.RATE_LIMITED, headers={"retry-after": "50"})

    turn = await gateway.ask(QUESTION, upstream=[rate_limit, SUCCESS_REPLY])

    expect_completed(turn, "Cold.")
    _expect_retry_delay(turn, 0.4)


@contract(
    "rate-limits.attempts",
    level=PROFILE,
    why="The client must be informed of a persistent rate limit.",
    requirements=["RETRY-1"],
    catches=DuplicateRequests(),
    wires=WIRES,
    dialects=RESPONSES,
    own_route=True,
    is_mostly_idle=True,
)
@each(setup={"configured": RETRY_SETUP, "not-configured": None})
async def check_attempts(gateway: Gateway, setup: Setup | None) -> None:
    """A persistent 429 is retried `attempts` times (never without `retryOn429`), then returned."""
    turn = await gateway.ask(QUESTION, upstream=RATE_LIMIT)

    expect_requests(turn, 3 if setup else 1)
    expect_equal("the status", turn.response.status, 429)


@contract(
    "rate-limits.not-in-a-stream",
    level=PROFILE,
    why="The client would receive the start of the output twice.",
    requirements=["RETRY-1", "RETRY-3"],
    catches=DuplicateRequests(),
    wires=WIRES,
    dialects=RESPONSES,
    setup=RETRY_SETUP,
    own_route=True,
)
async def check_mid_stream_rate_limit(gateway: Gateway) -> None:
    """A rate limit is not retried once output has reached the client."""
    reply = Reply(
        Text("Frost lies. "), Until("Frost"), StreamError("Slow down.", Fault.RATE_LIMITED)
    )

    expect_requests(await gateway.ask(QUESTION, upstream=[reply, SUCCESS_REPLY]), 1)
