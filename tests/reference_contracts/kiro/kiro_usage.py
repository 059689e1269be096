"""Kiro: token counts, estimates and credits."""

import math

from conformance.contracts.profile.kiro.kiro_completion import get_final_response
from conformance.contracts.wires.kiro import KIRO_WIRES
from conformance.harness.assertions import expect_completed, expect_equal, expect_failed
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, SetKey, drop_steps
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    BLUE_IMAGE,
    QUESTION,
    RED_IMAGE,
    TOOLS,
    expect_fields,
    get_client_model_name,
)
from conformance.model.answer import Usage
from conformance.model.conversation import user
from conformance.model.json_data import encode_json, get_path
from conformance.model.legs import Leg
from conformance.model.script import Fault, Frame, Refusal, Reply, Response, Text, Thinking
from conformance.wires.base import Setup
from conformance.wires.kiro.reply import build_answer_call, build_event, build_text_event
from tests.reference_contracts.kiro.kiro import DEFAULT_SETUP


def _build_metering_event(amount: float, unit: str = "credit") -> Frame:
    return build_event("meteringEvent", usage=amount, unit=unit)


@contract(
    "kiro-usage.credits",
    level=PROFILE,
    why="Kiro bills in credits, which cannot be derived from tokens.",
    requirements=["KIRO-4"],
    catches=drop_steps(Frame),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=Setup("own-credits"),
)
@each(
    case={
        "last-value": (
            [Reply(_build_metering_event(0.25), Text("Cold."), _build_metering_event(0.5))],
            0.5,
        ),
        "two-sends": (
            [
                Reply(build_text_event("Hm."), _build_metering_event(0.5)),
                Reply(build_answer_call("Cold."), _build_metering_event(0.25)),
            ],
            0.75,
        ),
        "other-unit": ([Reply(Text("Cold."), _build_metering_event(9, "token"))], None),
        "unmetered": ([Reply(Text("Cold."))], None),
    }
)
async def check_credits(gateway: Gateway, case: tuple[list[Reply], float | None]) -> None:
    """`usage.providerCredits` sums the last `meteringEvent` of each request, if there is one."""
    replies, amount = case

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=replies)

    expect_equal(
        "the credits", get_path(get_final_response(turn), "usage", "providerCredits"), amount
    )


@contract(
    "kiro-usage.windows",
    level=PROFILE,
    why="Kiro reports only a percentage, so a wrong window makes a client compact early or late.",
    catches=SetKey(Leg.TO_CLIENT, "total_tokens", 1),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=DEFAULT_SETUP,
)
async def check_context_windows(gateway: Gateway) -> None:
    """Without counts, total tokens are `contextUsagePercentage` of the context window.

    The percentage is capped at 100.
    """
    context_windows = {
        **dict.fromkeys(["claude-opus-5", "claude-sonnet-5", "claude-sonnet-4.6"], 1_000_000),
        **{f"gpt-5.6-{name}": 1_000_000 for name in ("sol", "luna", "terra")},
        **{f"claude-opus-4.{minor}": 1_000_000 for minor in (6, 7, 8)},
        **dict.fromkeys(["claude-opus-4.5", "claude-haiku-4.5", "glm-5", "minimax-m2.5"], 200_000),
        "deepseek-3.2": 128_000,
        "qwen3-coder-next": 256_000,
    }
    reply = Reply(
        Text("Ok"), build_event("contextUsageEvent", contextUsagePercentage=101), usage=None
    )

    for model, context_window in context_windows.items():
        turn = await gateway.ask(
            QUESTION, model=get_client_model_name(gateway, model), upstream=reply
        )

        expect_equal(f"the total on {model}", turn.usage and turn.usage.total, context_window)


@contract(
    "kiro-usage.configured-window",
    level=PROFILE,
    why="An operator must be able to override the gateway's built-in context windows.",
    catches=drop_steps(Frame),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=Setup("own-windows", {"contextWindow": 5000, "modelContextWindows": {"glm-5": 7000}}),
)
@each(case={"of-the-model": ("glm-5", 3501), "of-the-provider": ("deepseek-3.2", 2501)})
async def check_configured_window(gateway: Gateway, case: tuple[str, int]) -> None:
    """The percentage applies to `modelContextWindows`, or else `contextWindow`, rounded up."""
    model, total_tokens = case
    reply = Reply(
        Text("Ok"), build_event("contextUsageEvent", contextUsagePercentage=50.001), usage=None
    )

    turn = await gateway.ask(QUESTION, model=get_client_model_name(gateway, model), upstream=reply)

    expect_equal("the total tokens", turn.usage and turn.usage.total, total_tokens)


@contract(
    "kiro-usage.estimate-rule",
    level=PROFILE,
    why=(
        "One image counted as text would fill the window, and an estimate must not appear to be "
        "measured."
    ),
    catches=DropKey(Leg.TO_CLIENT, "estimated"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=DEFAULT_SETUP,
)
@each(character_count=[40, 41])
async def check_estimate_rule(gateway: Gateway, character_count: int) -> None:
    """An estimate is one token per four characters plus 1,000 per image, with `estimated: true`."""
    reply = Reply(Thinking("Hm"), Text("x" * (character_count - 2)), usage=None)

    turn = await gateway.ask(user(QUESTION, RED_IMAGE, BLUE_IMAGE), upstream=reply)

    length = len(encode_json(turn.upstream_request.body["conversationState"])) - len(
        RED_IMAGE.data + BLUE_IMAGE.data
    )
    counts = {"input_tokens": length // 4 + 2000, "output_tokens": math.ceil(character_count / 4)}
    expect_fields(get_final_response(turn).get("usage"), counts | {"estimated": True})


def _build_usage_reply(**counts: int) -> Reply:
    return Reply(Text("Cold."), build_event("metadataEvent", tokenUsage=counts), usage=None)


@contract(
    "kiro-usage.counts",
    level=PROFILE,
    why="Kiro omits counts of 0, and a client cannot parse or sum an out-of-range count.",
    catches=drop_steps(Frame),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=DEFAULT_SETUP,
)
@each(
    case={
        "none": (_build_usage_reply(), Usage(0, 0, total=0)),
        "cached": (
            _build_usage_reply(
                uncachedInputTokens=7, cacheReadInputTokens=3, cacheWriteInputTokens=6
            ),
            Usage(16, 0, 3, total=16),
        ),
        "largest": (_build_usage_reply(outputTokens=2**53), Usage(0, 2**53, total=2**53)),
        "too-large": (_build_usage_reply(outputTokens=2**53 + 1), None),
        "negative": (_build_usage_reply(outputTokens=-1), None),
    }
)
async def check_counts(gateway: Gateway, case: tuple[Reply, Usage | None]) -> None:
    """A missing count is 0, and input is the sum of three counts.

    A count outside 0 to 2^53 fails the turn.
    """
    reply, usage = case

    turn = await gateway.ask(QUESTION, upstream=reply)

    expect_equal("the usage", turn.usage, usage)
    (expect_completed if usage else expect_failed)(turn)


@contract(
    "kiro-usage.failed-continuation",
    level=PROFILE,
    why="The first response was billed regardless of the continuation.",
    catches=DropKey(Leg.TO_CLIENT, "usage"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=DEFAULT_SETUP,
)
async def check_failed_continuation(gateway: Gateway) -> None:
    """A rejected continuation fails with its error code and the first response's usage."""
    replies: list[Response] = [
        Reply(build_text_event("Hm."), usage=Usage(90, 4)),
        Refusal(Fault.CONTEXT_OVERFLOW),
    ]

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=replies)

    fields = {"error.code": "context_length_exceeded", "usage.total_tokens": 94}
    expect_fields(get_final_response(turn), fields)
