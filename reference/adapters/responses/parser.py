"""Parser from a Responses response to neutral events, for a client of another dialect."""

from collections.abc import Iterator

from msgspec import Struct

from reference.adapters.annotations import Annotation, read_annotations
from reference.adapters.logprobs import read_logprobs
from reference.adapters.responses.hosted_tools import read_hosted_item
from reference.adapters.responses.reader import ITEM_ADDED, ITEM_DONE, Reader
from reference.model.commands import Output
from reference.model.events import (
    CallDelta,
    CallEnd,
    CallStart,
    ItemBoundary,
    ProviderState,
    ReasoningDelta,
    RefusalDelta,
    TextDelta,
)
from reference.model.json_codec import FrameDecoder, decode_provider_json
from reference.model.limits import Budget

_ARGUMENTS_DELTA = "response.function_call_arguments.delta"
_DELTAS: dict[str, type[TextDelta | RefusalDelta | ReasoningDelta]] = {
    "response.output_text.delta": TextDelta,
    "response.refusal.delta": RefusalDelta,
    "response.reasoning_summary_text.delta": ReasoningDelta,
    "response.reasoning_text.delta": ReasoningDelta,
    "response.reasoning.delta": ReasoningDelta,
}


class _Delta(Struct, gc=False):
    delta: str = ""
    output_index: int | None = None
    summary_index: int | None = None


class _Part(Struct, gc=False):
    text: str | None = None
    refusal: str | None = None
    annotations: list[Annotation] | None = None
    logprobs: object = None


class _OutputItem(Struct, gc=False):
    """An output item of a type that other dialects can represent."""

    call_id: str | None = None
    name: str | None = None
    arguments: str | None = None
    content: list[_Part] | None = None
    summary: list[_Part] | None = None
    encrypted_content: str | None = None


class _ItemHeader(Struct, gc=False):
    type: str = ""


class _ItemHeaderEvent(Struct, gc=False):
    item: _ItemHeader
    output_index: int | None = None


class _OutputItemEvent(Struct, gc=False):
    item: _OutputItem


class ResponsesParser(Reader):
    """A parser that takes any content missing from an item's deltas from its done event."""

    relays_text = False

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self._deltas = FrameDecoder(_Delta)
        self._streamed_lengths: dict[int | None, int] = {}  # characters so far, by item
        self._open_call_indices: set[int | None] = set()  # the index of each open call
        self._summary_index = 0

    def emit_event(self, event_type: str, data: bytes) -> Iterator[Output]:
        if event_type in _DELTAS or event_type == _ARGUMENTS_DELTA:
            event = self._deltas.decode(data)
            index = event.output_index
            if event_type == _ARGUMENTS_DELTA and index not in self._open_call_indices:
                return
            if index not in self._streamed_lengths:
                self._budget.reserve_bytes(64)
            self._streamed_lengths[index] = self._streamed_lengths.get(index, 0) + len(event.delta)
            if event_type == _ARGUMENTS_DELTA:
                yield CallDelta(index, event.delta)
                return
            if event.summary_index and event.summary_index != self._summary_index:
                self._summary_index = event.summary_index
                yield ReasoningDelta("\n\n")
            yield _DELTAS[event_type](event.delta)
        elif event_type in (ITEM_ADDED, ITEM_DONE):
            yield from self._read_item(data, is_done=event_type == ITEM_DONE)

    def _read_item(self, data: bytes, *, is_done: bool) -> Iterator[Output]:
        header = decode_provider_json(data, _ItemHeaderEvent)
        index, item_type = header.output_index, header.item.type
        if item_type not in ("function_call", "message", "reasoning"):
            if is_done:
                yield from read_hosted_item(item_type, data)
            return
        item = decode_provider_json(data, _OutputItemEvent).item
        # A call may get its name only when it is done.
        if (
            item_type == "function_call"
            and index not in self._open_call_indices
            and (item.name or is_done)
        ):
            self._open_call_indices.add(index)
            yield CallStart(index, item.name or "", item.call_id or "")
        if not is_done:
            return
        streamed_length = self._pop_streamed_length(index)
        if item_type == "function_call":
            self._open_call_indices.remove(index)
            yield CallDelta(index, (item.arguments or "")[streamed_length:])
            yield CallEnd(index)
        elif item_type == "message":
            if not streamed_length:
                yield RefusalDelta("".join(part.refusal or "" for part in item.content or ()))
            yield TextDelta(
                "".join(part.text or "" for part in item.content or ())[streamed_length:]
            )
            offset = 0
            for part in item.content or ():
                yield from read_annotations(part.annotations or (), offset)
                offset += len(part.text or "")
                if part.logprobs:
                    yield from read_logprobs(part.logprobs)
            yield ItemBoundary()
        else:
            self._summary_index = 0
            if not streamed_length:
                parts = item.content or item.summary or ()
                yield ReasoningDelta("\n\n".join(part.text or "" for part in parts))
            if item.encrypted_content:
                yield ProviderState(item.encrypted_content)

    def _pop_streamed_length(self, index: int | None) -> int:
        """Pop the streamed length of item `index`. Items without an index cannot overlap."""
        keys = list(self._streamed_lengths) if index is None else (index, None)
        return sum(self._streamed_lengths.pop(key, 0) for key in keys)
