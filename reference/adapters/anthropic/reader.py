"""Relaying of a Messages response, which `AnthropicParser` validates."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct, json

from reference.adapters.anthropic.parser import AnthropicParser
from reference.adapters.relaying import RelayedCall, attach_error_event, reserve_call_id
from reference.framing.sse import JSON_DOCUMENT, Frame
from reference.model.commands import Output
from reference.model.errors import ProxyError, build_malformed_error
from reference.model.events import (
    START_TRANSLATION,
    CallDelta,
    CallEnd,
    CallStart,
    Finish,
    RelayedBatch,
    RelayedEvent,
    Stop,
)
from reference.model.json_codec import decode_provider_json, encode
from reference.model.limits import Budget
from reference.model.request import Json
from reference.model.tools import parse_arguments

_DELTA_EVENT_TYPE = "content_block_delta"
_TEXT_DELTA_TYPES = frozenset({"text_delta", "thinking_delta"})
_VALIDATED_PREFIXES = ("message_", "content_block_", "error")
_VALIDATED_OUTPUTS = (CallStart, CallDelta, CallEnd)


class _Delta(Struct, gc=False):
    type: str
    text: str = ""
    thinking: str = ""


class _DeltaEvent(Struct, gc=False):
    type: str
    delta: _Delta | None = None


class _EventHeader(Struct, gc=False):
    type: str = ""


_decode_delta_event = json.Decoder(_DeltaEvent).decode


class MessagesReader(AnthropicParser):
    """A parser that yields each frame unchanged, and the neutral events of tool calls.

    A client runs a call on its `content_block_stop`, so that event is withheld until a later event
    shows that the call is complete. `used_ids` are the call ids in the request.
    """

    def __init__(self, budget: Budget, used_ids: set[str], *, stream: bool) -> None:
        super().__init__(budget)
        self._used_ids = set(used_ids)
        self._is_streaming = stream
        self._is_translating = False
        self._calls: dict[int, RelayedCall] = {}
        self._call_stops: dict[int, bytes] = {}
        self._fragments: dict[int, list[str]] = {}
        self._final_events: list[RelayedEvent] = []

    def close(self) -> Iterator[Output]:
        yield from self._parse_frames(self._sse.close())
        if self._stop_reason:
            yield from self._parse_frames([(b"", b'{"type":"message_stop"}')])

    def _parse_frames(self, frames: list[Frame]) -> Iterator[Output]:
        for is_text, group in groupby(frames, self._is_text_delta):
            if is_text:
                self._has_output = True
                yield RelayedBatch(_DELTA_EVENT_TYPE, [data for _, data in group])
                continue
            for frame in group:
                try:
                    yield from self._relay_frame(frame)
                except ProxyError as error:
                    attach_error_event(error, frame[1])
                    raise

    def _is_text_delta(self, frame: Frame) -> bool:
        """Return whether `frame` is a text or thinking delta, which needs no other validation."""
        if self._is_translating or not self._has_started or 10 in frame[1]:
            return False
        try:
            event = _decode_delta_event(frame[1])
        except ValueError, RecursionError:
            return False
        return (
            event.type == _DELTA_EVENT_TYPE
            and event.delta is not None
            and event.delta.type in _TEXT_DELTA_TYPES
        )

    def _relay_frame(self, frame: Frame) -> Iterator[Output]:
        name, data = frame
        if self._is_translating or data in (b"", b"[DONE]"):
            yield from super()._parse_frames([frame])
            return
        event_type = decode_provider_json(data, _EventHeader).type or name.decode(errors="replace")
        is_document = name == JSON_DOCUMENT
        is_validated = not event_type or event_type.startswith(_VALIDATED_PREFIXES)
        lacks_start = is_validated and not self._has_started and event_type != "message_start"
        if is_document == self._is_streaming or (lacks_start and not is_document):
            self._is_translating = True
            yield START_TRANSLATION
            yield from super()._parse_frames([frame])
        elif is_document:
            yield from self._relay_document(data)
        elif not is_validated:
            yield RelayedEvent(event_type, data)
        elif event_type == "message_stop":
            yield from self._relay_stop(frame)
        else:
            is_duplicate_start = event_type == "message_start" and self._has_started
            outputs = list(super()._parse_frames([frame]))
            yield from (output for output in outputs if isinstance(output, _VALIDATED_OUTPUTS))
            if event_type == "message_delta":
                self._budget.reserve_bytes(len(data))
                self._final_events.append(RelayedEvent(event_type, data))
            elif event_type and not is_duplicate_start:
                yield from self._relay_block_event(event_type, data, outputs)

    def _relay_block_event(
        self, event_type: str, data: bytes, outputs: list[Output]
    ) -> Iterator[Output]:
        event = self._events.decode(data)
        index, call = event.index, self._calls.get(event.index)
        for output in outputs:
            if type(output) is CallDelta and output.key in self._fragments:
                self._fragments[index].append(output.arguments)
        if event_type == "content_block_start":
            yield from self._release_calls(Stop.END)
            block = event.content_block
            if block is not None and block.type == "tool_use":
                call_id = reserve_call_id(block.id, self._used_ids)
                self._calls[index] = RelayedCall(call_id, has_arguments=bool(block.input))
                self._fragments[index] = []
                if call_id != block.id:
                    data = _replace_member(data, "content_block", id=call_id)
        elif call is not None and event_type == "content_block_stop":
            self._call_stops[index] = data
            return
        elif call is not None and event.delta and (fragment := event.delta.partial_json):
            arguments = call.release_arguments(fragment)
            if arguments != fragment:
                data = _replace_member(data, "delta", partial_json=arguments)
        yield RelayedEvent(event_type, data)

    def _release_calls(self, stop: Stop) -> Iterator[RelayedEvent]:
        """Yield the withheld stop events of complete calls. `stop` is how the output continues."""
        for index, data in self._call_stops.items():
            arguments = "".join(self._fragments.pop(index))
            del self._calls[index]
            is_valid = parse_arguments(arguments) is not None
            if stop is Stop.END and not is_valid:
                raise build_malformed_error("the arguments of a tool call are not a JSON object")
            if stop is Stop.END or (stop is Stop.LENGTH and is_valid and arguments):
                yield RelayedEvent("content_block_stop", data)
        self._call_stops.clear()

    def _relay_stop(self, frame: Frame) -> Iterator[Output]:
        """Yield the end of the stream, with any event that the provider omitted."""
        open_indices = list(self._open_blocks)
        *outputs, finish = super()._parse_frames([frame])
        assert type(finish) is Finish
        yield from (output for output in outputs if isinstance(output, _VALIDATED_OUTPUTS))
        for index in open_indices:
            data = encode({"type": "content_block_stop", "index": index})
            if index in self._calls:
                self._call_stops[index] = data
            else:
                yield RelayedEvent("content_block_stop", data)
        events = [*self._release_calls(finish.stop), *self._final_events]
        if not self._stop_reason:
            delta = {"stop_reason": "tool_use" if self._has_calls else "end_turn"}
            usage = {"output_tokens": finish.usage.output}
            event = {"type": "message_delta", "delta": delta, "usage": usage}
            events.append(RelayedEvent("message_delta", encode(event)))
        events.append(RelayedEvent("message_stop", frame[1]))
        yield from (RelayedEvent(event.type, event.data, is_terminal=True) for event in events)
        yield finish

    def _relay_document(self, data: bytes) -> Iterator[Output]:
        *outputs, finish = super()._parse_frames([(JSON_DOCUMENT, data)])
        assert type(finish) is Finish
        yield from (output for output in outputs if isinstance(output, _VALIDATED_OUTPUTS))
        if self._has_calls:
            document = decode_provider_json(data, Json)
            if self._repair_calls(document["content"], finish.stop):
                data = encode(document)
        yield RelayedEvent("", data)
        yield finish

    def _repair_calls(self, blocks: list[Json], stop: Stop) -> bool:
        """Repair the calls in `blocks` for `stop`, and return whether any changed."""
        # Truncated arguments arrive as a smaller, valid object.
        has_changed = stop is not Stop.END and blocks[-1].get("type") == "tool_use"
        if has_changed:
            blocks.pop()
        for block in blocks:
            if block.get("type") == "tool_use":
                call_id = reserve_call_id(block.get("id"), self._used_ids)
                arguments = block.get("input") or {}
                has_changed |= (call_id, arguments) != (block.get("id"), block.get("input"))
                block |= {"id": call_id, "input": arguments}
        return has_changed


def _replace_member(data: bytes, name: str, **fields: str) -> bytes:
    """Return the event `data` with `fields` set in its member `name`."""
    event = decode_provider_json(data, Json)
    event[name] |= fields
    return encode(event)
