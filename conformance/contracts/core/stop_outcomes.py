"""The exact stop reason of turns whose output is mixed, absent or ended by a stop sequence."""

from conformance.harness.assertions import expect, expect_equal
from conformance.harness.contract import MUST, SHOULD, contract, each
from conformance.harness.fault_injection import ALWAYS_COMPLETED, Rewrite
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, STREAM_MODES, TOOLS, build_weather_call
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.legs import Leg
from conformance.model.script import Canned, Reply, Stop, Text, Thinking
from conformance.wires.upstream_request import UpstreamRequest


@contract(
    "stop.tool-calls-after-text",
    level=MUST,
    source="https://github.com/maximhq/bifrost/issues/3638",
    why="Models often announce a call in text. The agent loop would end without executing it.",
    dialects=["chat", "messages"],
    after=["stop.tool-calls", "tools.text-before-call"],
    catches=Rewrite(Leg.TO_CLIENT, r'(reason": ?)"tool_(calls|use)"', r'\1"stop"'),
)
@each(stream=STREAM_MODES)
async def check_tool_stop_after_text(gateway: Gateway, stream: bool) -> None:
    """A turn with text and then a tool call ends with the dialect's tool stop reason."""
    reply = Reply(Text("Let", " me", " check", "."), build_weather_call())

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply, stream=stream)

    is_tool_stop = turn.stop_reason in ("tool_calls", "tool_use")
    expect(is_tool_stop, "the tool stop reason", turn.outcome, evidence="_reason")


@contract(
    "stop.length-before-text",
    level=SHOULD,
    source="https://github.com/BerriAI/litellm/pull/37710",
    why="Given a server error, the client repeats a billed request that reaches the same limit.",
    needs=Can.LENGTH_STOP | Can.REASONING,
    after=["stop.length-in-reasoning"],
    catches=ALWAYS_COMPLETED,
    own_route=True,
)
@each(stream=STREAM_MODES)
async def check_length_stop_before_text(gateway: Gateway, stream: bool) -> None:
    """A token limit that is reached during reasoning is reported as the token limit."""
    reply = Reply(Thinking("Let", " me", " weigh"), Stop.LENGTH)

    turn = await gateway.ask(QUESTION, upstream=reply, effort="medium", stream=stream)

    is_length = turn.status == "incomplete" and turn.reason == "length"
    expect(is_length, "a stop at the token limit", turn.outcome, evidence=turn.last_event)


@contract(
    "stop.sequence-from-chat",
    level=SHOULD,
    source=("https://github.com/vllm-project/vllm/pull/45807", sources.MESSAGES_RESPONSE),
    why="A Messages client cannot otherwise distinguish its stop sequence from a natural end.",
    wires=["openai-chat"],
    dialects=["messages"],
    after=["parameters.stop-sequences"],
    catches=Rewrite(Leg.TO_CLIENT, r'(reason": ?)"stop_sequence"', r'\1"end_turn"'),
)
@each(stream=STREAM_MODES)
async def check_stop_sequence_from_chat(gateway: Gateway, stream: bool) -> None:
    """A stop sequence that vLLM names in `choices[].stop_reason` is reported as `stop_sequence`."""

    def render_reply(upstream_request: UpstreamRequest) -> Canned:
        response = gateway.wire.render_reply(upstream_request, Reply(Text("Cold")))
        finish_field = b'"finish_reason":"stop"'
        body = response.body.replace(finish_field, finish_field + b',"stop_reason":"END"')
        return Canned(response.status, response.headers, [body])

    turn = await gateway.ask(QUESTION, stop=["END"], upstream=render_reply, stream=stream)

    expect_equal("the stop reason", turn.stop_reason, "stop_sequence")
