"""Output that arrives as a model generates it: one token in each network write."""

from dataclasses import replace

from conformance.harness.assertions import expect, expect_calls, expect_completed
from conformance.harness.contract import MUST, contract
from conformance.harness.exchange import Upstream
from conformance.harness.fault_injection import Rewrite
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, TOOLS, build_weather_call
from conformance.model.capabilities import Can
from conformance.model.legs import Leg
from conformance.model.script import Canned, Control, Pause, Reply, Text, Thinking
from conformance.wires.upstream_request import UpstreamRequest

# Leading spaces, sub-words, whitespace-only and repeated tokens, and falsy or null JSON literals.
_TOKENS = (
    *("Fro", "st", " at", " ", "1", "0", "0", "0", " m", ":", "\n\n", "if", " x", " is", " "),
    *("null", ":\n", "   ", " stay", "\t", "in", "."),
)
_DROPPED_WHITESPACE_REPORT = "https://github.com/diegosouzapw/OmniRoute/issues/9170"
# Long enough that a gateway reads each frame separately, instead of merging the deltas.
_WRITE_INTERVAL = Pause(0.02)


def _pace_frames(gateway: Gateway, reply: Reply) -> Upstream:
    """Return a script that sends `reply` with a pause after each frame."""

    def render_paced_reply(upstream_request: UpstreamRequest) -> Canned:
        response = gateway.wire.render_reply(upstream_request, reply)
        steps: list[bytes | Control] = []
        for step in response.steps:
            steps += (step, _WRITE_INTERVAL) if isinstance(step, bytes) else (step,)
        return replace(response, steps=steps)

    return render_paced_reply


@contract(
    "deltas.text",
    level=MUST,
    source=_DROPPED_WHITESPACE_REPORT,
    why="A dropped or trimmed delta joins words, and changes the indentation of code.",
    catches=Rewrite(Leg.TO_CLIENT, r"\\t", ""),
    is_mostly_idle=True,
)
async def check_text_tokens(gateway: Gateway) -> None:
    """Text that arrives token by token, with whitespace-only and repeated tokens, is unchanged."""
    turn = await gateway.ask(QUESTION, upstream=_pace_frames(gateway, Reply(Text(*_TOKENS))))

    expect_completed(turn, "".join(_TOKENS))


@contract(
    "deltas.reasoning",
    level=MUST,
    source=_DROPPED_WHITESPACE_REPORT,
    why="The client shows the changed reasoning, and replays text that the model did not generate.",
    needs=Can.REASONING,
    after=["deltas.text", "reasoning.arrives"],
    catches=Rewrite(Leg.TO_CLIENT, r"\\t", ""),
    is_mostly_idle=True,
)
async def check_reasoning_tokens(gateway: Gateway) -> None:
    """Reasoning that arrives token by token, with whitespace-only tokens, is unchanged."""
    reply, expected_text = Reply(Thinking(*_TOKENS), Text("Cold.")), "".join(_TOKENS)

    turn = await gateway.ask(QUESTION, upstream=_pace_frames(gateway, reply), effort="low")

    expect(
        expected_text in turn.reasoning, f"the reasoning {expected_text!r}", repr(turn.reasoning)
    )


@contract(
    "deltas.arguments",
    level=MUST,
    source=_DROPPED_WHITESPACE_REPORT,
    why="The tool would run with a path or a command that the model did not generate.",
    needs=Can.PARTIAL_ARGUMENTS,
    after=["deltas.text", "tools.call"],
    catches=Rewrite(Leg.TO_CLIENT, "a  b", "ab"),
    is_mostly_idle=True,
)
async def check_argument_tokens(gateway: Gateway) -> None:
    """Arguments that arrive one character at a time, spaces included, are unchanged."""
    call = build_weather_call("a  b 00")
    reply = Reply(replace(call, fragment_count=len(call.arguments_text)))

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=_pace_frames(gateway, reply))

    expect_calls(turn, [call])
