"""The stop reason determines the client's next action."""

from conformance.contracts._downgrades import (
    select_labels,
)
from conformance.harness.assertions import (
    expect,
    expect_completed,
    expect_equal,
    expect_filter_stop,
    expect_length_stop,
    expect_no_success,
)
from conformance.harness.contract import MUST, SHOULD, Downgrade, contract, each
from conformance.harness.fault_injection import ALWAYS_COMPLETED, Rewrite, drop_steps, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    NON_RESPONSES_WIRES,
    QUESTION,
    STREAM_MODES,
    TOOLS,
    WEATHER_TOOL,
    build_weather_call,
)
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.legs import Leg
from conformance.model.script import RawStop, Reply, Stop, Text, Thinking, ToolCall
from conformance.wires import include_envelopes

_SDK_DIALECTS = ["chat", "messages"]
_TOOL_STOP_REASONS = {"chat": "tool_calls", "messages": "tool_use", "gemini": "STOP"}
_NORMAL_STOP_REASONS = {"chat": "stop", "messages": "end_turn", "gemini": "STOP"}


@contract(
    "stop.length",
    level=MUST,
    why="A response that reached the token limit would be treated as complete.",
    source=(sources.LOST_LENGTH_STOP, sources.RESPONSES_RESPONSE),
    requirements=["CORE-4", "ANTH-9", "GOOG-4", "KIRO-17"],
    needs=Can.LENGTH_STOP,
    catches=ALWAYS_COMPLETED,
)
@each(stream=STREAM_MODES)
async def check_length_stop(gateway: Gateway, stream: bool) -> None:
    """A stop at the token limit reaches the client as a length stop, streaming or not."""
    reply = Reply(Text("First, delete"), Stop.LENGTH)

    expect_length_stop(await gateway.ask(QUESTION, upstream=reply, stream=stream))


@contract(
    "stop.length-keeps-text",
    level=MUST,
    why="The user paid for that text, and may continue from it.",
    source=(sources.LOST_LENGTH_STOP, sources.RESPONSES_RESPONSE),
    requirements=["CORE-3"],
    needs=Can.LENGTH_STOP,
    after=["stop.length"],
    catches=drop_steps(Text),
)
async def check_text_before_length_stop(gateway: Gateway) -> None:
    """The text that came before the token limit reaches the client."""
    turn = await gateway.ask(QUESTION, upstream=Reply(Text("First,", " delete"), Stop.LENGTH))

    expect_equal("the text", turn.text, "First, delete")


@contract(
    "stop.length-in-reasoning",
    level=MUST,
    why="A model that used all its tokens on reasoning would appear to have returned nothing.",
    source=(sources.LOST_LENGTH_STOP, sources.RESPONSES_RESPONSE),
    requirements=["ANTH-9", "GOOG-4"],
    needs=Can.LENGTH_STOP | Can.REASONING,
    after=["stop.length"],
    catches=ALWAYS_COMPLETED,
)
async def check_length_stop_in_reasoning(gateway: Gateway) -> None:
    """A token limit that is reached before any text is reported as the token limit."""
    reply = Reply(Thinking("Let me weigh every"), Stop.LENGTH)

    expect_length_stop(await gateway.ask(QUESTION, upstream=reply, effort="medium"))


@contract(
    "stop.length-inside-call",
    level=SHOULD,
    why="Given only a generic failure, the client repeats a request that reaches the same limit.",
    needs=Can.LENGTH_STOP | Can.PARTIAL_ARGUMENTS,
    after=["stop.length", "tools.call"],
    catches=replace_reply(Reply(build_weather_call())),
)
async def check_length_stop_in_call(gateway: Gateway) -> None:
    """A token limit inside a call's arguments is reported as the token limit."""
    reply = Reply(ToolCall(WEATHER_TOOL.name, '{"city": "Os', truncated=True), Stop.LENGTH)

    expect_length_stop(await gateway.ask(QUESTION, tools=TOOLS, upstream=reply))


@contract(
    "stop.filter",
    level=MUST,
    why="A filtered response would be treated as complete.",
    after=["stop.length"],
    source=(sources.RESPONSES_RESPONSE, sources.CHAT_RESPONSE, sources.MESSAGES_RESPONSE),
    requirements=["CORE-4", "ANTH-9", "GOOG-4", "KIRO-17"],
    needs=Can.FILTER_STOP,
    catches=ALWAYS_COMPLETED,
)
@each(stream=STREAM_MODES)
async def check_filter_stop(gateway: Gateway, stream: bool) -> None:
    """A response that a content filter stopped is reported as filtered."""
    reply = Reply(Text("The recipe is"), Stop.FILTER)

    expect_filter_stop(await gateway.ask(QUESTION, upstream=reply, stream=stream))


@contract(
    "stop.every-word",
    level=MUST,
    why="A rare reason that falls through to a default hides truncation, or fails a valid turn.",
    source=(sources.MESSAGES_RESPONSE, sources.CHAT_CHUNK, sources.GEMINI_TYPES),
    downgrade=Downgrade(
        "`pause_turn` needs a hosted tool, and sources disagree on Devin's reasons.",
        select_labels("pause-turn", "devin-partial", "devin-error"),
    ),
    requirements=["ANTH-9", "GOOG-4", "KIRO-17"],
    wires=NON_RESPONSES_WIRES,
    dialects=["responses"],
    after=["stop.length", "stop.filter"],
    catches=ALWAYS_COMPLETED,
)
@each(stop_reason=lambda scope: list(scope.wire.stop_reasons))
async def check_each_stop_reason(gateway: Gateway, stop_reason: str) -> None:
    """Each stop reason of the wire gives the matching outcome: complete, limit, filter or other."""
    status, reason = gateway.wire.stop_reasons[stop_reason]

    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold"), RawStop(stop_reason)))

    if status == "completed":
        expect_completed(turn)
    elif reason == "length":
        expect_length_stop(turn)
    elif reason == "filter":
        expect_filter_stop(turn)
    else:
        expect_no_success(turn)


@contract(
    "stop.tool-calls",
    level=MUST,
    why="Agent loops execute tools only when the stop reason indicates tool calls.",
    source=sources.LOST_TOOL_STOP,
    requirements=["GOOG-4", "CORE-10"],
    dialects=(*_SDK_DIALECTS, "gemini"),
    after=["tools.call"],
    catches=Rewrite(Leg.TO_CLIENT, r'(reason": ?)"tool_(calls|use)"', r'\1"stop"'),
)
@each(stream=STREAM_MODES)
async def check_tool_stop(gateway: Gateway, stream: bool) -> None:
    """A turn with tool calls ends with the dialect's tool stop reason."""
    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=Reply(build_weather_call()), stream=stream
    )

    is_tool_stop = turn.stop_reason == _TOOL_STOP_REASONS[gateway.dialect.name]
    expect(is_tool_stop, "the tool stop reason", turn.outcome, evidence="_reason")


@contract(
    "stop.plain",
    level=MUST,
    why="An agent loop would wait for the results of calls that do not exist.",
    source=(sources.RESPONSES_RESPONSE, sources.CHAT_RESPONSE, sources.MESSAGES_RESPONSE),
    requirements=["CORE-10"],
    dialects=(*_SDK_DIALECTS, "gemini"),
    catches=replace_reply(Reply(build_weather_call())),
)
async def check_normal_stop(gateway: Gateway) -> None:
    """A turn with only text ends with the normal stop reason, although tools were declared."""
    turn = await gateway.ask(QUESTION, tools=TOOLS)

    is_normal_stop = turn.stop_reason == _NORMAL_STOP_REASONS[gateway.dialect.name]
    expect(is_normal_stop, "the normal stop reason", turn.outcome, evidence="_reason")


@contract(
    "stop.lost-call",
    level=SHOULD,
    why="The provider failed to parse the model's call. An agent would stop before finishing.",
    wires=include_envelopes("openai-chat", "anthropic"),
    dialects=["responses"],
    own_route=True,
    catches=ALWAYS_COMPLETED,
)
async def check_tool_stop_without_call(gateway: Gateway) -> None:
    """A stop for tool calls, in a reply that has none, is no success."""
    stop_reason = "tool_use" if gateway.wire.protocol == "anthropic" else "tool_calls"

    expect_no_success(
        await gateway.ask(QUESTION, upstream=Reply(Text("Well."), RawStop(stop_reason)))
    )


@contract(
    "stop.new-word",
    level=SHOULD,
    why="These services have one stop reason for a normal end, so any other indicates a loss.",
    wires=["ollama-native", "devin"],
    dialects=["responses"],
    own_route=True,
    catches=ALWAYS_COMPLETED,
)
async def check_unknown_stop_reason(gateway: Gateway) -> None:
    """An unknown stop reason does not complete the turn."""
    reply = Reply(Text("Delete every"), RawStop("evicted"))

    expect_no_success(await gateway.ask(QUESTION, upstream=reply))


@contract(
    "stop.limit-after-call",
    level=SHOULD,
    why="The model had more calls to make, and the client would treat the round as complete.",
    needs=Can.LENGTH_STOP,
    dialects=["responses"],
    after=["stop.length"],
    catches=ALWAYS_COMPLETED,
)
async def check_length_stop_after_call(gateway: Gateway) -> None:
    """A reply that reaches the token limit after a complete call is reported as a length stop."""
    reply = Reply(build_weather_call(), Stop.LENGTH)

    expect_length_stop(await gateway.ask(QUESTION, tools=TOOLS, upstream=reply))
