"""Reasoning is requested as the client specifies, and is never mixed with the output text."""

from conformance.harness.assertions import (
    downgrade_if,
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
    expect_in_order,
)
from conformance.harness.contract import MUST, RESPONSES, SHOULD, Downgrade, contract, each
from conformance.harness.fault_injection import (
    Rewrite,
    drop_steps,
    override_prompt,
    replace_reply,
    transform_items,
    transform_steps,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    OPENAI_DIALECTS,
    QUESTION,
    STREAM_MODES,
    TOOLS,
    build_weather_call,
)
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import Message, ReasoningBlock
from conformance.model.json_data import Json
from conformance.model.legs import Leg
from conformance.model.script import Reply, Text, Thinking

_REASONING_DELTAS = ("It is January,", " so\n\nprobably cold.")


def _build_reasoning_reply() -> Reply:
    return Reply(Thinking(*_REASONING_DELTAS), Text("Cold."))


@contract(
    "reasoning.not-in-answer",
    level=MUST,
    why="Reasoning would be displayed as the response, parsed as output, or committed as code.",
    source=sources.REASONING_AS_TEXT,
    requirements=["CHAT-7", "ANTH-9", "OLLAMA-4", "KIRO-3"],
    needs=Can.REASONING,
    catches=replace_reply(Reply(Text(*_REASONING_DELTAS, "Cold."))),
)
@each(stream=STREAM_MODES)
async def check_reasoning_not_in_text(gateway: Gateway, stream: bool) -> None:
    """The response text is the model's text, with none of its reasoning."""
    turn = await gateway.ask(
        QUESTION, upstream=_build_reasoning_reply(), effort="low", stream=stream
    )

    expect_completed(turn, "Cold.")


@contract(
    "reasoning.arrives",
    level=MUST,
    why="The client requested the reasoning, paid for it, and may have to replay it.",
    source=(sources.RESPONSES_REASONING_ITEM, sources.MESSAGES_THINKING_BLOCK),
    downgrade=Downgrade(
        "OpenAI's Chat API defines no field for reasoning.",
        lambda case: (case.dialect.name == "chat") != case.wire.is_passthrough("chat"),
    ),
    requirements=["CHAT-7", "ANTH-9", "OLLAMA-4", "KIRO-3", "CORE-4"],
    needs=Can.REASONING,
    after=["reasoning.not-in-answer"],
    catches=drop_steps(Thinking),
)
@each(stream=STREAM_MODES)
async def check_reasoning_delivery(gateway: Gateway, stream: bool) -> None:
    """The reasoning arrives once and complete, in the dialect's reasoning field."""
    turn = await gateway.ask(
        QUESTION, upstream=_build_reasoning_reply(), effort="low", stream=stream
    )

    expect_equal("the reasoning", turn.reasoning, "".join(_REASONING_DELTAS))


@contract(
    "reasoning.before-answer",
    level=MUST,
    why="Clients replay items in the order received, and providers require the reasoning first.",
    source=sources.MODIFIED_THINKING_BLOCKS,
    downgrade=Downgrade(
        "A provider that does not sign its reasoning accepts it in any position.",
        lambda case: Can.SIGNED_REASONING not in case.wire.capabilities,
    ),
    needs=Can.REASONING,
    dialects=["responses", "messages", "gemini"],
    after=["reasoning.arrives"],
    catches=transform_steps(lambda steps: [steps[1], steps[0]]),
)
async def check_reasoning_order(gateway: Gateway) -> None:
    """Reasoning that came before the text reaches the client before it."""
    turn = await gateway.ask(QUESTION, upstream=_build_reasoning_reply(), effort="low")

    output_items = [
        item for item in turn.items if isinstance(item, ReasoningBlock | Message) and item.text
    ]
    expect(
        output_items and isinstance(output_items[0], ReasoningBlock),
        "the reasoning first",
        output_items,
    )


@contract(
    "reasoning.before-call",
    level=MUST,
    why="With no text between them, either item can be lost at the transition.",
    source=(sources.RESPONSES_REASONING_ITEM, sources.MESSAGES_THINKING_BLOCK),
    needs=Can.REASONING,
    after=["reasoning.arrives", "tools.call"],
    catches=drop_steps(Thinking),
)
async def check_reasoning_before_call(gateway: Gateway) -> None:
    """Reasoning that is directly followed by a call arrives, and so does the call."""
    call = build_weather_call()
    reply = Reply(Thinking(*_REASONING_DELTAS), call)

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply, effort="low")

    expect_calls(turn, [call])
    expect_equal("the reasoning", turn.reasoning, "".join(_REASONING_DELTAS))


@contract(
    "reasoning.not-replayed-as-speech",
    level=SHOULD,
    why="A model that receives its reasoning as earlier output starts to emit reasoning as text.",
    needs=Can.REASONING,
    after=["reasoning.arrives"],
    catches=transform_items(lambda items: [*items, Message(_REASONING_DELTAS, "user")]),
)
async def check_reasoning_not_replayed_as_text(gateway: Gateway) -> None:
    """Replayed reasoning is sent as reasoning, or is omitted."""
    first_turn = await gateway.ask(QUESTION, upstream=_build_reasoning_reply(), effort="low")

    second_turn = await gateway.follow_up(first_turn, "And tomorrow?")

    text = second_turn.sent.all_text
    expect(_REASONING_DELTAS[0] not in text, "no reasoning in the visible history", text)


@contract(
    "reasoning.effort",
    level=MUST,
    why="The model would silently use another effort than the user set.",
    source=sources.REASONING_EFFORT,
    requirements=["CHAT-5", "ANTH-5"],
    needs=Can.EFFORT,
    catches=override_prompt(effort=None),
)
@each(effort=["low", "high"])
async def check_effort(gateway: Gateway, effort: str) -> None:
    """An effort enables reasoning, at that level where both protocols have levels."""
    upstream_effort = (await gateway.ask(QUESTION, effort=effort, may_reject=True)).sent.effort

    # A Messages client sends a budget, and the gateway defines its mapping to levels.
    is_enabled = gateway.dialect.name == "messages" and upstream_effort not in (None, "none")
    is_forwarded = is_enabled or upstream_effort in (effort, "on")
    with downgrade_if(gateway.dialect.name == "messages" and gateway.wire.protocol != "anthropic"):
        expect(is_forwarded, f"the effort {effort!r}", upstream_effort)


@contract(
    "reasoning.off",
    level=SHOULD,
    why="The user would wait, and pay, for reasoning that they disabled.",
    needs=Can.EFFORT,
    dialects=(*OPENAI_DIALECTS, "gemini"),
    after=["reasoning.effort"],
    catches=override_prompt(effort="high"),
)
async def check_effort_none(gateway: Gateway) -> None:
    """The effort `none` requests no reasoning, or the minimum that the model allows."""
    upstream_effort = (await gateway.ask(QUESTION, effort="none", may_reject=True)).sent.effort

    expect(upstream_effort in (None, "none", "minimal", "low"), "no reasoning", upstream_effort)


@contract(
    "reasoning.with-sampling",
    level=SHOULD,
    why="Anthropic rejects a temperature with thinking enabled, and clients send both.",
    source=sources.THINKING_WITH_TEMPERATURE,
    requirements=["ANTH-4"],
    needs=Can.EFFORT | Can.SAMPLING,
    dialects=(*OPENAI_DIALECTS, "gemini"),
    after=["reasoning.effort"],
    expected_violations=["AN9"],
    catches=Rewrite(Leg.TO_PROVIDER, '"thinking":', r'"temperature":0.7,\g<0>'),
)
@each(sampling={"": {"temperature": 0.7, "top_p": 0.5}, "neutral": {"temperature": 1, "top_p": 1}})
async def check_effort_with_sampling(gateway: Gateway, sampling: Json) -> None:
    """An effort together with a temperature and `top_p` gives a request that is accepted."""
    turn = await gateway.ask(QUESTION, effort="low", may_reject=True, **sampling)

    expect_completed(turn)


@contract(
    "reasoning.with-small-limit",
    level=SHOULD,
    why="Anthropic rejects a thinking budget that is not below the token limit.",
    source=sources.MESSAGES_THINKING_BUDGET,
    requirements=["ANTH-4"],
    needs=Can.EFFORT | Can.TOKEN_LIMIT,
    dialects=RESPONSES,
    after=["reasoning.effort", "anthropic.budget-fits"],
    expected_violations=["AN8"],
    catches=Rewrite(
        Leg.TO_PROVIDER,
        '"max_tokens":',
        r'"thinking":{"type":"enabled","budget_tokens":4096},\g<0>',
    ),
)
async def check_effort_with_small_limit(gateway: Gateway) -> None:
    """A high effort together with a limit of 1,000 tokens gives a request that is accepted."""
    expect_completed(await gateway.ask(QUESTION, effort="high", max_tokens=1000, may_reject=True))


@contract(
    "reasoning.resumed",
    level=SHOULD,
    why="A gateway that assumes reasoning has ended emits later reasoning as text, or drops it.",
    needs=Can.REASONING,
    after=["reasoning.arrives"],
    catches=transform_steps(lambda steps: [*steps[:2], *steps[3:]]),
)
async def check_resumed_reasoning(gateway: Gateway) -> None:
    """Reasoning that resumes after some text is still reasoning, and both arrive complete."""
    reply = Reply(Thinking("January."), Text("Cold,"), Thinking("And dark."), Text(" and dim."))

    turn = await gateway.ask(QUESTION, upstream=reply, effort="low")

    expect_completed(turn, "Cold, and dim.")
    expect_in_order("the reasoning", turn.reasoning, "January.", "And dark.")
