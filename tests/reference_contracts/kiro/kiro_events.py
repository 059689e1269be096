"""Kiro: uncommon event forms, and reasoning in tags."""

from typing import Any

from conformance.codecs import eventstream
from conformance.contracts.wires.kiro import KIRO_WIRES
from conformance.harness.assertions import expect, expect_completed, expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import drop_steps, override_prompt, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, WEATHER_TOOL, build_weather_call
from conformance.model.conversation import Tool
from conformance.model.json_data import Json
from conformance.model.script import Ending, Frame, Reply, Step, Text, ToolCall, Until
from conformance.wires.kiro.reply import build_event, encode_event_frame
from tests.reference_contracts.kiro.kiro import DEFAULT_SETUP, SONNET_SETUP

_PATCH = Tool("apply_patch", "Applies a patch.")
_ARGUMENTS = {"city": "Oslo"}


def _build_tool_use(**fields: Any) -> Frame:
    return build_event("toolUseEvent", **fields)


_CALL_START = _build_tool_use(name=WEATHER_TOOL.name, toolUseId="tooluse_1")


@contract(
    "kiro-events.calls",
    level=PROFILE,
    why="Kiro's models encode calls differently, and a misparsed call is still executed.",
    catches=replace_reply(Reply(build_weather_call("Bergen"))),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=DEFAULT_SETUP,
)
@each(
    case={
        "no-arguments-or-reason": ([ToolCall(_PATCH.name), Ending.CLEAN_EOF], [{}]),
        "unstopped-snapshot": (
            [ToolCall(_PATCH.name), _CALL_START, _build_tool_use(input=_ARGUMENTS)],
            [{}, _ARGUMENTS],
        ),
        "fragments-and-snapshot": (
            [
                _CALL_START,
                _build_tool_use(input='{"city":"Oslo"}'),
                _build_tool_use(input={"city": "O"}, stop=True),
            ],
            [_ARGUMENTS],
        ),
    }
)
async def check_call_variants(gateway: Gateway, case: tuple[list[Step], list[Json]]) -> None:
    """`stop` or `TOOL_USE` closes a call.

    A fragment without an id belongs to the latest call, and string input overrides object input.
    """
    steps, arguments = case

    turn = await gateway.ask(QUESTION, tools=[_PATCH, WEATHER_TOOL], upstream=Reply(*steps))

    expect_completed(turn)
    expect_equal("the arguments", [call.arguments for call in turn.executable_calls], arguments)


@contract(
    "kiro-events.unread",
    level=PROFILE,
    why="A new event type should be harmless, but a frame without a type may have contained text.",
    catches=drop_steps(bytes),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=DEFAULT_SETUP,
)
@each(
    case={
        "unknown": (encode_event_frame("aromaEvent", b'{"stopReason":"MAX_TOKENS"}'), "completed"),
        "empty-notice": (encode_event_frame("meteringEvent", b""), "completed"),
        "untyped": (
            eventstream.encode_frame({":message-type": "event"}, b'{"content":"Not"}'),
            "failed",
        ),
    }
)
async def check_unknown_events(gateway: Gateway, case: tuple[bytes, str]) -> None:
    """An unknown event or an empty `meteringEvent` is ignored.

    A frame without a type fails the turn.
    """
    frame, status = case

    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold."), frame, Ending.CLEAN_EOF))

    expect(turn.status == status, f"a {status} turn", turn.outcome)


_BLOCK = "<think>Hm.</think>"


@contract(
    "kiro-events.thinking-tags",
    level=PROFILE,
    why="Reasoning would appear in the output, or output that mentions such tags would lose text.",
    catches=override_prompt(effort=None),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=SONNET_SETUP,
)
@each(
    case={
        "gap": ([Text(f"{_BLOCK}\n", "\n", "Cold.", "\nDry.")], "Hm.", "Cold.\nDry."),
        "cut-tags": ([Text("<rea", "soning>Hm.", "</rea", "soning>Cold.")], "Hm.", "Cold."),
        "streamed": ([Text("<think>1 <two"), Until("two"), Text("</think>Ok")], "1 <two", "Ok"),
        "unclosed": ([Text("<think>Hm.</th")], "Hm.</th", ""),
        "half-a-tag": ([Text("<th")], "", "<th"),
        "later": ([Text("Write", f"\n{_BLOCK}")], "", f"Write\n{_BLOCK}"),
        "64-blanks": ([Text(f"{' ' * 64}{_BLOCK}Ok")], "Hm.", "Ok"),
        "65-blanks": ([Text(f"{' ' * 65}{_BLOCK}Ok")], "", f"{' ' * 65}{_BLOCK}Ok"),
    }
)
async def check_thinking_tags(gateway: Gateway, case: tuple[list[Step], str, str]) -> None:
    """A tagged block after at most 64 whitespace characters streams as reasoning.

    All other text is output.
    """
    steps, reasoning, text = case

    turn = await gateway.ask(QUESTION, effort="high", upstream=Reply(*steps))

    expect_equal("the reasoning and the text", (turn.reasoning, turn.text), (reasoning, text))
    expect(
        not turn.timed_out_waits, "the reasoning as it streams", "none until the block had ended"
    )
