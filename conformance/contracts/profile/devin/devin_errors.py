"""Devin: authentication errors and rate limits."""

from conformance.codecs import connect
from conformance.contracts.wires.devin import DEVIN_WIRES
from conformance.harness.assertions import expect, expect_failed, expect_requests
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DuplicateRequests, SetKey
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import QUESTION
from conformance.model.legs import Leg
from conformance.model.script import Fault, Refusal, Response
from conformance.wires.base import Setup


@contract(
    "devin-policy.dead-key",
    level=PROFILE,
    why="A Devin key cannot be refreshed, so the user must replace it.",
    requirements=["DEVIN-5"],
    catches=SetKey(Leg.TO_CLIENT, "message", "Unauthenticated."),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    own_route=True,
)
@each(
    rejection={
        "end-frame": Refusal(Fault.UNAUTHENTICATED),
        "401": connect.build_unary_error(401, "unauthenticated", "The key is not valid."),
    }
)
async def check_expired_key(gateway: Gateway, rejection: Response) -> None:
    """An expired or revoked key is not retried, and the error message tells the user to log in."""
    turn = await gateway.ask(QUESTION, upstream=rejection)

    expect_requests(turn, 1)
    message = turn.error.message.lower().replace(" ", "") if turn.error else ""
    expect("login" in message or "signin" in message, "advice to log in again", turn.outcome)


@contract(
    "devin-policy.no-429-retry",
    level=PROFILE,
    why="Devin's rate limits last minutes or days, so the client should be informed immediately.",
    requirements=["RETRY-2"],
    catches=DuplicateRequests(),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=Setup("retry-on-429", {"retryOn429": {"attempts": 2, "intervalMs": 100}}),
    own_route=True,
)
@each(
    rejection={
        "end-frame": Refusal(Fault.RATE_LIMITED),
        "429": connect.build_unary_error(429, "resource_exhausted", "Slow down."),
    }
)
async def check_no_429_retry(gateway: Gateway, rejection: Response) -> None:
    """`retryOn429` does not apply to Devin: a rate limit is not retried."""
    turn = await gateway.ask(QUESTION, upstream=[rejection, DEFAULT_REPLY])

    expect_requests(turn, 1)
    expect_failed(turn)
