"""The grammar of a Messages stream.

These are allowed because Anthropic sends them: pings and unknown events anywhere, blocks and deltas
of unknown types, and input deltas for server-side tools.
"""

from collections.abc import Iterator, Sequence

from conformance.clients.base import Grammar, build_violation
from conformance.clients.messages.answer import DELTAS, INCOMPLETE_REASONS
from conformance.codecs import sse
from conformance.model.answer import Violation
from conformance.model.json_data import Json, as_int, as_object, as_string, get_path

_STOP_REASONS = ("end_turn", "stop_sequence", "tool_use", "compaction", *INCOMPLETE_REASONS)
_BLOCK_FIELDS: dict[str, dict[str, type]] = {
    "text": {"text": str},
    "thinking": {"thinking": str},
    "redacted_thinking": {"data": str},
    "tool_use": {"id": str, "name": str, "input": dict},
}


def find_violations(stream: Sequence[sse.Event]) -> list[Violation]:
    """Return the grammar violations in `stream`."""
    prefixes = ("message_", "content_block_")
    events = [event for event in stream if as_string(event.type).startswith(prefixes)]
    has_error = any(event.name == "error" for event in stream)
    return [
        *_check_framing(stream),
        *(_check_opening(events) if events or not has_error else ()),
        *(() if has_error else _check_terminal(events)),
        *_check_blocks(events),
    ]


def _check_framing(stream: Sequence[sse.Event]) -> Iterator[Violation]:
    for event in stream:
        # The SDK dispatches events by name, and ignores unnamed ones.
        if event.data != "[DONE]" and event.name != event.type:
            yield build_violation(
                Grammar.FRAMING, f"{event.type} with the event name {event.name}", event
            )


def _check_opening(events: Sequence[sse.Event]) -> Iterator[Violation]:
    if not events or events[0].type != "message_start":
        yield build_violation(Grammar.OPENING, "the stream does not open with message_start")
        return
    message = as_object(events[0].body.get("message"))
    if message.get("role") != "assistant" or message.get("content") != []:
        yield build_violation(
            Grammar.SHAPE, "message_start is not an empty assistant message", events[0]
        )
    if not as_string(message.get("id")):
        yield build_violation(Grammar.IDENTITY, "a message with no id", events[0])
    if not isinstance(get_path(message, "usage", "input_tokens"), int):
        yield build_violation(Grammar.USAGE, "message_start has no usage.input_tokens", events[0])
    for event in events[1:]:
        if event.type == "message_start":
            yield build_violation(Grammar.OPENING, "a second message_start", event)


def _check_terminal(events: Sequence[sse.Event]) -> Iterator[Violation]:
    event_types = [event.type for event in events]
    if (
        event_types[-2:] != ["message_delta", "message_stop"]
        or event_types.count("message_stop") != 1
    ):
        last_event = events[-1] if events else None
        yield build_violation(
            Grammar.TERMINAL, "no message_delta and one message_stop at the end", last_event
        )
        return
    final_delta = events[-2]
    if (reason := get_path(final_delta.body, "delta", "stop_reason")) not in _STOP_REASONS:
        yield build_violation(Grammar.TERMINAL, f"the unknown stop reason {reason!r}", final_delta)
    if not isinstance(get_path(final_delta.body, "usage", "output_tokens"), int):
        yield build_violation(
            Grammar.USAGE, "message_delta has no usage.output_tokens", final_delta
        )


def _is_call_truncated(final_delta: sse.Event, open_types: dict[int, str]) -> bool:
    """Return whether `final_delta` truncates a call, whose block Anthropic then leaves open."""
    is_early_stop = get_path(final_delta.body, "delta", "stop_reason") in ("max_tokens", "refusal")
    return is_early_stop and set(open_types.values()) == {"tool_use"}


def _check_blocks(events: Sequence[sse.Event]) -> Iterator[Violation]:
    started_blocks: list[Json] = []
    open_types: dict[int, str] = {}
    for event in events:
        index, delta_type = (
            as_int(event.body.get("index")),
            as_string(get_path(event.body, "delta", "type")),
        )
        if event.type == "content_block_start":
            yield from _check_block_start(event, started_blocks)
            open_types[index] = as_string(started_blocks[-1].get("type"))
        elif (
            event.type == "message_delta"
            and open_types
            and not _is_call_truncated(event, open_types)
        ):
            yield build_violation(
                Grammar.LIFECYCLE, f"block {min(open_types)} is never stopped", event
            )
        elif event.type.startswith("content_block_") and index not in open_types:
            yield build_violation(
                Grammar.LIFECYCLE, f"{event.type} for a block that is not open", event
            )
        elif event.type == "content_block_stop":
            del open_types[index]
        elif delta_type in DELTAS and not open_types.get(index, "").endswith(DELTAS[delta_type][0]):
            yield build_violation(
                Grammar.LIFECYCLE, f"{delta_type} in a {open_types.get(index)} block", event
            )


def _check_block_start(event: sse.Event, started_blocks: list[Json]) -> Iterator[Violation]:
    block, index = as_object(event.body.get("content_block")), event.body.get("index")
    if index != len(started_blocks):
        yield build_violation(
            Grammar.INDEXES, f"block {len(started_blocks)} starts at index {index}", event
        )
    for field, field_type in _BLOCK_FIELDS.get(as_string(block.get("type")), {}).items():
        if not isinstance(block.get(field), field_type):
            yield build_violation(
                Grammar.SHAPE, f"a {block['type']} block without its {field}", event
            )
    if "id" in block and any(
        block["id"] == other_block.get("id") for other_block in started_blocks
    ):
        yield build_violation(Grammar.IDENTITY, "two blocks share an id", event)
    started_blocks.append(block)
