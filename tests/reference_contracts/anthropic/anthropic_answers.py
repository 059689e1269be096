"""Anthropic: parsing of responses from compatible services."""

from conformance.codecs import sse
from conformance.contracts.wires.anthropic import (
    ANTHROPIC_WIRES,
    TOOL_STOP,
    build_call_block,
    build_text_block,
)
from conformance.harness.assertions import (
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
    expect_failed,
)
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, replace_reply
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import (
    QUESTION,
    TOOLS,
    build_clock_call,
    build_results,
    build_weather_call,
    expect_usage,
)
from conformance.model.answer import Usage
from conformance.model.json_data import Json, get_path
from conformance.model.legs import Leg
from conformance.model.script import DEFAULT_USAGE, Canned, Frame, Reply, Text, build_json_response
from conformance.model.signing import sign_text
from conformance.wires.anthropic.reply import build_block_events, build_event
from tests.reference_contracts.anthropic.anthropic import LENIENT_SETUP

_START_EVENT, _STOP_EVENT = build_event("message_start", message={}), build_event("message_stop")
_THINKING_BLOCK = {"type": "thinking", "thinking": ""}


def _build_stream(*frames: Frame) -> Canned:
    """Build an SSE response that contains exactly `frames`."""
    steps = [sse.encode_event(frame.payload, frame.name) for frame in frames]
    return Canned(200, {"content-type": sse.CONTENT_TYPE}, steps)


def _build_message_delta(reason: str, **fields: Json) -> Frame:
    return build_event("message_delta", delta={"stop_reason": reason}, **fields)


@contract(
    "anthropic.new-kinds",
    level=PROFILE,
    why="Anthropic adds event and block types without notice, and reuses field names in them.",
    catches=replace_reply(DEFAULT_REPLY),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
    setup=LENIENT_SETUP,
)
async def check_unknown_types(gateway: Gateway) -> None:
    """An event or block of an unknown type is ignored, even if it has known fields."""
    call, unknown_delta = (
        build_weather_call(),
        {"type": "aside_delta", "text": "Stray.", "partial_json": "]"},
    )
    fields = {
        "index": 0,
        "delta": unknown_delta | {"stop_reason": "refusal"},
        "content_block": {"type": "text", "text": "Stray."},
        "usage": {"cache_read_input_tokens": 9},
    }
    event_types = (
        "aside",
        "content_block_note",
        "content_block_step",
        "hint",
        "message_note",
        "tick",
    )
    start, first_delta, *remaining_frames = build_call_block(0, call)
    unknown_events = [build_event(type_name, **fields) for type_name in event_types]
    for index, type_name in enumerate(("aside", "summary", "tip", "widget"), 1):
        block = {
            "type": type_name,
            "text": "Stray.",
            "data": sign_text(),
            "input": {"city": "Bergen"},
        }
        remaining_frames += build_block_events(
            index, block, unknown_delta, unknown_delta | {"type": "widget_delta"}
        )

    turn = await gateway.ask(
        QUESTION,
        tools=TOOLS,
        effort="low",
        upstream=Reply(start, first_delta, *unknown_events, *remaining_frames, TOOL_STOP),
    )

    expect_calls(turn, [call])
    expect_equal("the number of items", len(turn.replay_items), 1)
    expect_usage(turn, DEFAULT_USAGE)


@contract(
    "anthropic.loose-blocks",
    level=PROFILE,
    why="Compatible services put content in other fields and omit redundant ones.",
    catches=DropKey(Leg.FROM_PROVIDER, "reasoning"),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
    setup=LENIENT_SETUP,
)
async def check_block_variants(gateway: Gateway) -> None:
    """Each thinking block, of any known type, is one item.

    Deltas replace the initial `input`. An event needs either a name or a `type`, and `index`
    defaults to 0.
    """
    calls = [build_weather_call(), build_clock_call()]
    start, *other_frames = build_call_block(0, calls[0], input={"city": "Bergen"})
    minimal_frames = [
        Frame({"delta": frame.payload.get("delta")}, frame.name) for frame in other_frames
    ]
    tool_use = {"type": "tool_use", "id": calls[1].id, "name": calls[1].name}
    reply = Reply(
        start,
        *minimal_frames,
        *build_block_events(1, {"type": "thinking", "thinking": "One."}),
        *build_block_events(2, {"type": "reasoning", "reasoning": "Two."}),
        *build_block_events(3, _THINKING_BLOCK, {"type": "thinking_delta", "text": "Three."}),
        *build_block_events(4, _THINKING_BLOCK, {"type": "reasoning_delta", "text": "Four."}),
        *(Frame(frame.payload) for frame in build_text_block(5, "One ")),
        *build_text_block(6, "moment."),
        build_event(
            "content_block_start", index=7, content_block=tool_use | {"input": calls[1].arguments}
        ),
        TOOL_STOP,
    )

    turn = await gateway.ask(QUESTION, tools=TOOLS, effort="low", upstream=reply)

    expect_calls(turn, calls)
    expect_equal(
        "the call ids", [call.id for call in turn.executable_calls], [call.id for call in calls]
    )
    reasoning_texts = [reasoning.text for reasoning in turn.reasoning_blocks]
    expect_equal("the reasoning texts", reasoning_texts, ["One.", "Two.", "Three.", "Four."])
    expect_equal("the messages", [message.text for message in turn.messages], ["One moment."])


@contract(
    "anthropic.second-start",
    level=PROFILE,
    why="A relay that restarts after output would mix two responses.",
    catches=replace_reply(DEFAULT_REPLY),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
    setup=LENIENT_SETUP,
)
@each(
    output={
        "nothing": [],
        "text": build_block_events(0, {"type": "text", "text": "Cold"}),
        "thought": build_block_events(0, {"type": "thinking", "thinking": "Hm."}),
        "thought-delta": build_block_events(
            0, _THINKING_BLOCK, {"type": "thinking_delta", "thinking": "Hm."}
        ),
        "signature": build_block_events(0, _THINKING_BLOCK | {"signature": sign_text()}),
        "redacted": build_block_events(0, {"type": "redacted_thinking", "data": sign_text()}),
        "call": build_call_block(0, build_weather_call()),
    }
)
async def check_repeated_message_start(gateway: Gateway, output: list[Frame]) -> None:
    """A second `message_start` fails the turn if and only if output precedes it."""
    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=Reply(*output, _START_EVENT, Text("Cold."))
    )

    (expect_failed if output else expect_completed)(turn)


@contract(
    "anthropic.spare-answer",
    level=PROFILE,
    why="Clients sum token counts, and would bill tokens that the provider never reported.",
    catches=replace_reply(DEFAULT_REPLY),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
    setup=LENIENT_SETUP,
)
@each(
    case={
        "no-content": (_build_stream(_START_EVENT, _STOP_EVENT), Usage(0, 0)),
        "only-usage": (
            _build_stream(
                _START_EVENT, build_event("message_delta", usage={"output_tokens": 5}), _STOP_EVENT
            ),
            Usage(0, 5),
        ),
        "no-start": (_build_stream(*build_text_block(0, "Cold."), _STOP_EVENT), Usage(0, 0)),
        "whole": (build_json_response({"content": [], "usage": {"input_tokens": 7}}), Usage(7, 0)),
        "padding": (
            _build_stream(
                build_event("message_start", message={"usage": {"input_tokens": 7}}),
                _build_message_delta(
                    "end_turn",
                    usage={
                        "input_tokens": 0,
                        "output_tokens": 5,
                        "output_tokens_details": {"thinking_tokens": 3},
                    },
                ),
            ),
            Usage(7, 5, reasoning=3),
        ),
        "true-zero": (
            _build_stream(
                build_event("message_start", message={"usage": {"cache_read_input_tokens": 7}}),
                _build_message_delta(
                    "end_turn", usage={"input_tokens": 9, "cache_read_input_tokens": 0}
                ),
            ),
            Usage(9, 0),
        ),
    }
)
async def check_minimal_response_usage(gateway: Gateway, case: tuple[Canned, Usage]) -> None:
    """A response needs only `message_start` or content.

    A zero in the final usage overrides an earlier count only if `input_tokens` is nonzero.
    """
    response, usage = case

    turn = await gateway.ask(QUESTION, upstream=response)

    expect_completed(turn)
    expect_usage(turn, usage)


@contract(
    "anthropic.loose-error",
    level=PROFILE,
    why="Compatible services report failures in these forms, and the user needs the cause.",
    catches=replace_reply(DEFAULT_REPLY),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
    setup=LENIENT_SETUP,
)
@each(
    error={
        "flat": build_event("error", message="The kettle broke."),
        "untyped": Frame({"error": {"message": "The kettle broke."}}),
    }
)
async def check_error_variants(gateway: Gateway, error: Frame) -> None:
    """An event with the type `error`, or an `error` field, fails the turn with its message."""
    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold"), error))

    expect_failed(turn)
    expect("The kettle broke." in turn.outcome, "the provider's message", turn.outcome)


@contract(
    "anthropic.whole-at-the-limit",
    level=PROFILE,
    why=(
        "Anthropic closes a truncated `input`, so it looks complete. Only the last block can be "
        "truncated."
    ),
    catches=replace_reply(DEFAULT_REPLY),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
    setup=LENIENT_SETUP,
)
async def check_non_streaming_max_tokens(gateway: Gateway) -> None:
    """At `max_tokens`, a non-streaming message retains its signature and all but its last call."""
    calls, reasoning_text = (
        [build_weather_call(), build_clock_call(), build_weather_call("Ber")],
        "It is winter.",
    )
    tool_uses = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
        for call in calls
    ]
    signed_block = {
        "type": "thinking",
        "thinking": reasoning_text,
        "signature": sign_text(reasoning_text),
    }
    message = build_json_response(
        {"content": [signed_block, *tool_uses], "stop_reason": "max_tokens"}
    )

    first_turn = await gateway.ask(QUESTION, tools=TOOLS, effort="low", upstream=message)

    arguments = [call.arguments for call in first_turn.executable_calls]
    expect_equal("the arguments", arguments, [call.arguments for call in calls[:2]])
    second_turn = await gateway.follow_up(first_turn, *build_results(first_turn, "Frost.", "Noon."))
    expect_equal(
        "the thinking",
        get_path(second_turn.upstream_request.body, "messages", 1, "content", 0),
        signed_block,
    )


@contract(
    "anthropic.matched-sequence",
    level=PROFILE,
    why="A client that sets several stop sequences acts on the one that matched.",
    catches=DropKey(Leg.FROM_PROVIDER, "stop_reason"),
    wires=ANTHROPIC_WIRES,
    dialects=["messages"],
    setup=LENIENT_SETUP,
)
@each(reason=["stop_sequence", "end_turn", "wound_down"])
async def check_matched_sequence(gateway: Gateway, reason: str) -> None:
    """`stop_sequence` reaches the client with the matched sequence.

    An unknown stop reason becomes `end_turn`.
    """
    stop_sequence = "END" if reason == "stop_sequence" else None
    ending = build_event(
        "message_delta", delta={"stop_reason": reason, "stop_sequence": stop_sequence}
    )
    response = _build_stream(_START_EVENT, *build_text_block(0, "Cold."), ending, _STOP_EVENT)

    turn = await gateway.ask(QUESTION, stop=["END"], stream=False, upstream=response)

    stop = turn.document.get("stop_reason"), turn.document.get("stop_sequence")
    expect_equal(
        "`stop_reason` and `stop_sequence`",
        stop,
        (reason if stop_sequence else "end_turn", stop_sequence),
    )
