"""Parsing of a Responses response, streaming or not, into events that are safe to relay.

A client runs a call on its `output_item.done`, regardless of status, so that event is withheld for
an incomplete call. A client takes items only from that event, so a missing one is synthesised.
"""

from collections.abc import Iterator

from msgspec import Raw

from reference.adapters.relaying import attach_error_event
from reference.adapters.responses.arguments import (
    ARGUMENTS_DELTA,
    ArgumentNormalizer,
    is_empty_arguments,
    replace_empty_arguments,
)
from reference.adapters.responses.wire import (
    CALL_TYPES,
    EventHeader,
    Item,
    ItemEvent,
    Response,
    TerminalEvent,
)
from reference.framing.sse import JSON_DOCUMENT, Frame, SseOrJsonDecoder
from reference.model.commands import Output
from reference.model.errors import build_malformed_error, classify_provider_error
from reference.model.events import Finish, RelayedEvent
from reference.model.json_codec import FrameDecoder, decode_provider_json, encode
from reference.model.limits import Budget
from reference.model.request import Json

ITEM_ADDED, ITEM_DONE = "response.output_item.added", "response.output_item.done"
ARGUMENTS_DONE = "response.function_call_arguments.done"
STATUS_BY_TERMINAL_EVENT = {
    "response.completed": "completed",
    "response.done": "completed",
    "response.incomplete": "incomplete",
    "response.failed": "failed",
}
TEXT_DELTAS = frozenset(
    {
        "response.output_text.delta",
        "response.reasoning_summary_text.delta",
        "response.reasoning_text.delta",
    }
)
ITEM_OVERHEAD_BYTES = 256


class Reader:
    """A validating parser. A subclass overrides `emit_event` to transform events."""

    # Whether text deltas, which are nearly all of a stream, bypass `emit_event`.
    relays_text = True

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._sse = SseOrJsonDecoder(budget.limits.event_bytes)
        self._header_decoder = FrameDecoder(EventHeader)
        self._open_items: dict[int | None, Item] = {}
        self._done_keys: set[int | str | None] = set()  # the index and the ids of each done item
        self._done_count = 0
        self._has_withheld_call = self._has_empty_arguments = False
        self._normalizer = ArgumentNormalizer()

    def feed(self, data: bytes) -> Iterator[Output]:
        return self._parse_frames(self._sse.feed(data))

    def close(self) -> Iterator[Output]:
        return self._parse_frames(self._sse.close())

    def emit_event(self, event_type: str, data: bytes) -> Iterator[Output]:
        """Yield the output for the validated event `data` of `event_type`."""
        yield RelayedEvent(event_type, data)

    def _parse_frames(self, frames: list[Frame]) -> Iterator[Output]:
        decode = self._header_decoder.decode
        fast_path_types = TEXT_DELTAS if self.relays_text else ()
        for name, data in frames:
            if name == JSON_DOCUMENT:
                yield from self._read_document(data)
            elif data.strip() not in (b"[DONE]", b""):
                if not data.isascii():
                    _check_utf8(data)
                event_type = decode(data).type
                if event_type in fast_path_types:
                    yield RelayedEvent(event_type, data)
                elif event_type:
                    yield from self._read_event(event_type, data)
                else:
                    yield from self._read_untyped_event(name.decode(errors="replace"), data)

    def _read_untyped_event(self, name: str, data: bytes) -> Iterator[Output]:
        fields = decode_provider_json(data, Json)
        if event_type := "error" if fields.get("error") else name:
            yield from self._read_event(event_type, encode(fields | {"type": event_type}))

    def _read_event(self, event_type: str, data: bytes) -> Iterator[Output]:
        if event_type in STATUS_BY_TERMINAL_EVENT:
            yield from self._read_terminal_event(event_type, data)
        elif event_type == "error":
            error = classify_provider_error(decode_provider_json(data, Json))
            attach_error_event(error, data)
            raise error
        elif event_type == ARGUMENTS_DELTA:
            yield from self.emit_event(event_type, self._normalizer.normalize_delta(data))
        elif event_type not in (ITEM_ADDED, ITEM_DONE, ARGUMENTS_DONE) or self._admit_event(
            event_type, data
        ):
            if self._has_empty_arguments and event_type in (ITEM_DONE, ARGUMENTS_DONE):
                data = replace_empty_arguments(data)
            yield from self.emit_event(event_type, data)

    def _admit_event(self, event_type: str, data: bytes) -> bool:
        event = decode_provider_json(data, ItemEvent)
        if event_type != ITEM_ADDED:
            arguments = event.item.arguments if event.item else event.arguments
            self._has_empty_arguments |= is_empty_arguments(arguments)
        if event_type == ARGUMENTS_DONE:
            return not Item("function_call", arguments=event.arguments).is_incomplete_call
        item, index = event.item, event.output_index
        if item is None:
            raise build_malformed_error(f"{event_type} has no item")
        self._budget.reserve_bytes(
            ITEM_OVERHEAD_BYTES + len(item.id or "") + len(item.call_id or "")
        )
        if event_type == ITEM_ADDED:
            self._open_items[index] = Item(item.type)
            return True
        self._open_items.pop(index, None)
        self._done_count += 1
        self._done_keys |= {index, item.id, item.call_id} - {None}
        is_incomplete = item.is_incomplete_call
        self._has_withheld_call |= is_incomplete
        return not is_incomplete

    def _read_document(self, data: bytes) -> Iterator[Output]:
        response = decode_provider_json(data, Response)
        if response.error:
            raise classify_provider_error(response.error)
        if response.output is None:
            raise build_malformed_error("the body has no output")
        fields = decode_provider_json(data, dict[str, Raw])
        initial_response: Json = fields | {"status": "in_progress", "output": [], "usage": None}
        yield from self._synthesize_event("response.created", response=initial_response)
        yield from self._synthesize_event("response.completed", response=fields)

    def _synthesize_event(self, event_type: str, **fields: object) -> Iterator[Output]:
        return self._read_event(event_type, encode({"type": event_type, **fields}))

    def _read_terminal_event(self, event_type: str, data: bytes) -> Iterator[Output]:
        """Handle a terminal event. If its type and status differ, the worse outcome applies."""
        response = decode_provider_json(data, TerminalEvent).response
        status = STATUS_BY_TERMINAL_EVENT[event_type]
        if status == "completed" and response.status not in (None, status):
            status = "incomplete" if response.status == "incomplete" else "failed"
        if status == "failed" or response.error:
            error = classify_provider_error(response.error or f"The response is {response.status}.")
            error.usage = response.neutral_usage
            if event_type == "response.failed" and response.error:
                yield from self.emit_event(event_type, data)
            raise error
        yield from self._synthesize_missing_items(response.output or [])
        has_incomplete_call = self._has_withheld_call or any(
            item.type in CALL_TYPES for item in self._open_items.values()
        )
        if has_incomplete_call and status == "completed":
            raise build_malformed_error(
                "a tool call is unfinished, or its arguments are not a JSON object"
            )
        if has_incomplete_call or (event_type, response.status) != (f"response.{status}", status):
            data = _correct_terminal_event(data, status)
        if self._has_empty_arguments:
            data = replace_empty_arguments(data)
        yield from self.emit_event(f"response.{status}", data)
        yield (
            Finish(usage=response.neutral_usage)
            if status == "completed"
            else response.build_incomplete_finish()
        )

    def _synthesize_missing_items(self, output: list[Raw]) -> Iterator[Output]:
        for index, raw_item in enumerate(output):
            if self._done_count >= len(output):
                return
            item = decode_provider_json(raw_item, Item)
            if not self._done_keys.isdisjoint((index, item.id, item.call_id)):
                continue
            if index not in self._open_items:
                yield from self._synthesize_item_start(index, decode_provider_json(raw_item, Json))
            yield from self._synthesize_event(ITEM_DONE, output_index=index, item=raw_item)

    def _synthesize_item_start(self, index: int, item: Json) -> Iterator[Output]:
        """Synthesise the start and delta events of `item`, for clients that render only deltas."""
        parts = item.get("content") if item.get("type") == "message" else None
        if not isinstance(parts, list):
            yield from self._synthesize_event(ITEM_ADDED, output_index=index, item=item)
            return
        yield from self._synthesize_event(
            ITEM_ADDED, output_index=index, item=item | {"content": []}
        )
        for content_index, part in enumerate(parts):
            if isinstance(part, dict):
                location = {
                    "item_id": item.get("id"),
                    "output_index": index,
                    "content_index": content_index,
                }
                has_text = part.get("type") == "output_text"
                empty_part = part | {"text": ""} if has_text else part
                yield from self._synthesize_event(
                    "response.content_part.added", **location, part=empty_part
                )
                if has_text:
                    delta: Json = {"delta": part.get("text"), "logprobs": []}
                    yield from self._synthesize_event(
                        "response.output_text.delta", **location, **delta
                    )
                    yield from self._synthesize_event(
                        "response.output_text.done", **location, text=part.get("text"), logprobs=[]
                    )
                yield from self._synthesize_event(
                    "response.content_part.done", **location, part=part
                )


def _check_utf8(data: bytes) -> None:
    """Reject `data` unless it is UTF-8: the JSON decoder does not validate skipped strings."""
    try:
        data.decode()
    except UnicodeError:
        raise build_malformed_error("the body is not UTF-8") from None


def _correct_terminal_event(data: bytes, status: str) -> bytes:
    """Return the terminal event `data` with `status`, and without withheld calls."""
    event = decode_provider_json(data, Json)
    output = decode_provider_json(data, TerminalEvent).response.output or []
    complete_items = [
        raw_item
        for raw_item in output
        if not decode_provider_json(raw_item, Item).is_incomplete_call
    ]
    event["response"] |= {"status": status, "output": complete_items}
    return encode(event | {"type": f"response.{status}"})
