"""The grammar of a Responses stream.

These are allowed because OpenAI sends or has sent them:

- A stream may have no sequence numbers at all (before 2025-05), and may end with `[DONE]`.
- `encrypted_content` may differ between the added item, the done item and the final output.
- An item that the provider runs itself, such as `mcp_list_tools`, need not be closed.
- Items may overlap, and an item may have no deltas and no `status`.
- Events of other types are ignored, `response.queued` and heartbeats among them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from conformance.clients.base import Grammar, build_violation
from conformance.clients.responses.answer import TERMINAL_STATUSES, find_item_defect, parse_item
from conformance.codecs import sse
from conformance.model.answer import Violation
from conformance.model.conversation import Item, ReasoningBlock
from conformance.model.json_data import Json, as_int, as_object, as_objects, as_string, get_path


@dataclass(frozen=True)
class Channel:
    """A value streamed as deltas: its item type, its field, and the part list that contains it."""

    item_type: str
    field: str
    parts: str | None = None
    index: str | None = None
    part_added_event: str | None = None


_CHANNELS = {
    "response.output_text": Channel(
        "message", "text", "content", "content_index", "response.content_part.added"
    ),
    "response.refusal": Channel(
        "message", "refusal", "content", "content_index", "response.content_part.added"
    ),
    "response.reasoning_summary_text": Channel(
        "reasoning", "text", "summary", "summary_index", "response.reasoning_summary_part.added"
    ),
    "response.reasoning_text": Channel("reasoning", "text", "content", "content_index"),
    "response.function_call_arguments": Channel("function_call", "arguments"),
    "response.custom_tool_call_input": Channel("custom_tool_call", "input"),
}
_PART_ADDED_EVENTS = {channel.part_added_event for channel in _CHANNELS.values()}
_CLIENT_ITEM_TYPES = {channel.item_type for channel in _CHANNELS.values()}


@dataclass
class _Item:
    added_item: Json
    done_item: Json | None = None
    opened_parts: set[tuple[str, int]] = field(default_factory=set)
    closed_channels: set[Channel] = field(default_factory=set)
    deltas: dict[tuple[Channel, int], list[str]] = field(default_factory=lambda: defaultdict(list))


def find_violations(stream: Sequence[sse.Event]) -> list[Violation]:
    """Return the grammar violations in `stream`."""
    events = [event for event in stream if isinstance(event.type, str)]
    tracker = _ItemTracker()
    return [
        *_check_framing(stream),
        *_check_opening(events),
        *_check_terminal(events),
        *_check_sequence(events),
        *(violation for event in events for violation in tracker.check_event(event)),
    ]


def _check_framing(stream: Sequence[sse.Event]) -> Iterator[Violation]:
    for event in stream:
        if event.data == "[DONE]":
            continue
        if not isinstance(event.type, str):
            yield build_violation(
                Grammar.FRAMING, "an event that is not a JSON object with a type", event
            )
        elif event.name not in ("message", event.type):
            yield build_violation(
                Grammar.FRAMING, f"{event.type} with the event name {event.name}", event
            )


def _check_opening(events: Sequence[sse.Event]) -> Iterator[Violation]:
    created_events = [event for event in events if event.type == "response.created"]
    if not created_events:
        yield build_violation(Grammar.OPENING, "no response.created")
    elif events[0] is not created_events[0]:
        yield build_violation(
            Grammar.OPENING, f"{events[0].type} before response.created", events[0]
        )
    for event in created_events[1:]:
        yield build_violation(Grammar.OPENING, "a second response.created", event)
    responses = [event for event in events if "response" in event.body]
    for event in responses:
        if get_path(event.body, "response", "id") != get_path(responses[0].body, "response", "id"):
            yield build_violation(
                Grammar.IDENTITY, f"the response id changes in {event.type}", event
            )


def _check_terminal(events: Sequence[sse.Event]) -> Iterator[Violation]:
    terminal_index = next(
        (index for index, event in enumerate(events) if event.type in TERMINAL_STATUSES), None
    )
    if terminal_index is None:
        yield build_violation(Grammar.TERMINAL, "no terminal event", events[-1] if events else None)
        return
    terminal_event = events[terminal_index]
    response = as_object(terminal_event.body.get("response"))
    for event in events[terminal_index + 1 :]:
        yield build_violation(Grammar.TERMINAL, f"{event.type} after {terminal_event.type}", event)
    if response.get("status") != TERMINAL_STATUSES[terminal_event.type]:
        message = f"{terminal_event.type} whose status is {response.get('status')!r}"
        yield build_violation(Grammar.TERMINAL, message, terminal_event)
    if not as_string(response.get("id")):
        yield build_violation(
            Grammar.TERMINAL, f"{terminal_event.type} without a response id", terminal_event
        )
    if (usage := response.get("usage")) is not None:
        for path in _find_missing_counts(as_object(usage)):
            yield build_violation(
                Grammar.USAGE, f"usage without an integer at {path}", terminal_event
            )


def _find_missing_counts(usage: Json) -> Iterator[str]:
    paths: list[tuple[str, ...]] = [("input_tokens",), ("output_tokens",), ("total_tokens",)]
    for details, name in (("input", "cached_tokens"), ("output", "reasoning_tokens")):
        if usage.get(f"{details}_tokens_details") is not None:
            paths.append((f"{details}_tokens_details", name))
    return (".".join(path) for path in paths if not isinstance(get_path(usage, *path), int))


def _check_sequence(events: Sequence[sse.Event]) -> Iterator[Violation]:
    numbered_events = [event for event in events if "sequence_number" in event.body]
    for previous_event, event in pairwise(numbered_events):
        previous_number, sequence_number = (
            previous_event.body["sequence_number"],
            event.body["sequence_number"],
        )
        if as_int(sequence_number) <= as_int(previous_number):
            yield build_violation(
                Grammar.SEQUENCE,
                f"sequence number {sequence_number} after {previous_number}",
                event,
            )


class _ItemTracker:
    """Tracks each output item from added to done, and into the final output."""

    def __init__(self) -> None:
        self._items: list[_Item] = []
        self._done_items: list[Json] = []  # in order of arrival
        self._items_by_index: dict[int, _Item] = {}

    def check_event(self, event: sse.Event) -> Iterator[Violation]:
        event_prefix, _, action = event.type.rpartition(".")
        if event.type == "response.output_item.added":
            yield from self._check_added_event(event)
        elif event.type in TERMINAL_STATUSES:
            yield from self._check_final_output(event)
        elif (
            event_prefix in _CHANNELS
            or event_prefix == "response.output_item"
            or event.type in _PART_ADDED_EVENTS
        ):
            item = self._find_item(event)
            done_item = as_object(event.body.get("item"))
            if item is None and done_item.get("type") == "compaction":
                # It has no deltas, and Codex reads it only from the done event.
                self._items.append(_Item(done_item, done_item))
                return
            if item is None or item.done_item is not None:
                state = "was never added" if item is None else "is already done"
                yield build_violation(
                    Grammar.LIFECYCLE, f"{event.type} for an item that {state}", event
                )
                return
            yield from self._check_reference(event, item)
            if event_prefix in _CHANNELS:
                yield from self._check_delta(event, item, _CHANNELS[event_prefix], action)
            elif event_prefix == "response.output_item":
                yield from self._check_done_event(event, item)
            else:
                index = event.body.get("content_index", event.body.get("summary_index"))
                item.opened_parts.add((event.type, as_int(index)))

    def _find_item(self, event: sse.Event) -> _Item | None:
        """Find the item of `event`, by id if possible, so that a wrong index is one violation."""
        id_matches = [
            item for item in self._items if item.added_item.get("id") == _get_item_id(event)
        ]
        index_match = self._items_by_index.get(as_int(event.body.get("output_index")))
        return id_matches[0] if len(id_matches) == 1 else index_match

    def _check_added_event(self, event: sse.Event) -> Iterator[Violation]:
        added_item, index = as_object(event.body.get("item")), event.body.get("output_index")
        if index != len(self._items):
            message = f"item {len(self._items)} is added at output_index {index}"
            yield build_violation(Grammar.INDEXES, message, event)
        if not added_item.get("id") or any(
            added_item["id"] == item.added_item.get("id") for item in self._items
        ):
            yield build_violation(Grammar.IDENTITY, "an item without a unique id", event)
        self._items.append(item := _Item(added_item))
        self._items_by_index[as_int(index)] = item

    def _check_reference(self, event: sse.Event, item: _Item) -> Iterator[Violation]:
        if _get_item_id(event) != item.added_item.get("id"):
            yield build_violation(
                Grammar.IDENTITY, f"{event.type} has an id that differs from its item's", event
            )
        index = event.body.get("output_index")
        if not isinstance(index, int) or self._items_by_index.get(index) is not item:
            yield build_violation(Grammar.INDEXES, f"{event.type} has output_index {index}", event)

    def _check_delta(
        self, event: sse.Event, item: _Item, channel: Channel, action: str
    ) -> Iterator[Violation]:
        if item.added_item.get("type") != channel.item_type:
            message = f"{event.type} inside a {item.added_item.get('type')} item"
            yield build_violation(Grammar.LIFECYCLE, message, event)
            return
        index = as_int(event.body.get(channel.index or ""))
        if channel.part_added_event and (channel.part_added_event, index) not in item.opened_parts:
            yield build_violation(
                Grammar.PARTS, f"{event.type} before {channel.part_added_event}", event
            )
        if action == "delta":
            item.deltas[channel, index].append(as_string(event.body.get("delta")))
        elif action == "done" and (channel, index) in item.deltas:
            item.closed_channels.add(channel)
            yield from _check_joined_deltas(
                item.deltas[channel, index], event.body.get(channel.field), event
            )

    def _check_done_event(self, event: sse.Event, item: _Item) -> Iterator[Violation]:
        item.done_item = done_item = as_object(event.body.get("item"))
        self._done_items.append(item.done_item)
        if defect := find_item_defect(done_item):
            yield build_violation(Grammar.SHAPE, defect, event)
        for name in ("type", "call_id"):
            if item.added_item.get(name) and done_item.get(name) != item.added_item[name]:
                yield build_violation(
                    Grammar.IDENTITY, f"the item's {name} changes when it is done", event
                )
        for (channel, index), deltas in item.deltas.items():
            container = get_path(done_item, channel.parts, index) if channel.parts else done_item
            yield from _check_joined_deltas(deltas, get_path(container, channel.field), event)
        content = done_item.get("arguments") or get_path(done_item, "content", 0, "text")
        is_complete = (
            done_item.get("type") in ("message", "function_call")
            and done_item.get("status") != "incomplete"
        )
        if is_complete and content not in (None, "", "{}") and not item.closed_channels:
            missing_events = "its `.done` event" if item.deltas else "deltas"
            yield build_violation(
                Grammar.STREAMED, f"a {done_item['type']} item without {missing_events}", event
            )

    def _check_final_output(self, event: sse.Event) -> Iterator[Violation]:
        if event.type != "response.completed":
            return
        for item in self._items:
            if (
                item.done_item is None
                and as_string(item.added_item.get("type")) in _CLIENT_ITEM_TYPES
            ):
                message = f"a {item.added_item['type']} item is never done"
                yield build_violation(Grammar.LIFECYCLE, message, event)
        done_items = _parse_items([item.done_item for item in self._items if item.done_item])
        final_items = _parse_items(as_objects(get_path(event.body, "response", "output")))
        done_ids = [item.done_item.get("id") for item in self._items if item.done_item]
        for final_item in as_objects(get_path(event.body, "response", "output")):
            final_id = final_item.get("id")
            if done_items == final_items and parse_item(final_item) and final_id not in done_ids:
                message = f"the final output has the item id {final_id!r}, which no done item has"
                yield build_violation(Grammar.IDENTITY, message, event)
        # Codex orders items by arrival, and SDKs by `output_index`. The output may match either.
        if final_items not in (done_items, _parse_items(self._done_items)):
            yield build_violation(
                Grammar.FINAL, f"done items {done_items}, but final output {final_items}", event
            )


def _get_item_id(event: sse.Event) -> Any:
    return event.body.get("item_id") or get_path(event.body, "item", "id")


def _check_joined_deltas(
    deltas: list[str], final_value: Any, event: sse.Event
) -> Iterator[Violation]:
    joined_text = "".join(deltas)
    # Only empty deltas are equivalent to none, which a call without arguments may have.
    if joined_text != final_value and (joined_text, final_value) != ("", "{}"):
        yield build_violation(
            Grammar.DELTAS, f"deltas {joined_text!r}, but {event.type} has {final_value!r}", event
        )


def _parse_items(items: list[Json]) -> list[Item]:
    parsed_items = filter(None, map(parse_item, items))
    return [
        replace(item, signature=None) if isinstance(item, ReasoningBlock) else item
        for item in parsed_items
    ]
