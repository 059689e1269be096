"""Parser from Devin's Connect frames to neutral events."""

from collections.abc import Iterator

from reference.adapters.devin import devin_pb2 as pb
from reference.adapters.devin.failures import classify_status
from reference.framing.connect import ConnectDecoder, EndFrame, read_message
from reference.model.errors import ProxyError
from reference.model.events import (
    CallDelta,
    CallStart,
    Event,
    Finish,
    ProviderState,
    ReasoningDelta,
    Stop,
    TextDelta,
    Usage,
)
from reference.model.limits import Budget

_STOP_REASONS = {
    0: Stop.END,  # UNSPECIFIED
    1: Stop.LENGTH,  # INCOMPLETE
    2: Stop.END,  # STOP_PATTERN
    3: Stop.LENGTH,  # MAX_TOKENS
    9: Stop.LENGTH,  # PARTIAL
    10: Stop.END,  # FUNCTION_CALL
    11: Stop.FILTER,  # CONTENT_FILTER
}
_ERROR_STOP = 13


class DevinParser:
    """The parser of one GetChatMessage response."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._frames = ConnectDecoder(budget.limits.event_bytes)
        self._call_ids: set[str] = set()
        self._last_call_key = ""
        self._signature: list[str] = []
        self._signature_type = ""
        self._stop_reason = 0
        self._usage = pb.Usage()

    def feed(self, data: bytes) -> Iterator[Event | Finish]:
        for payload in self._frames.feed(data):
            if isinstance(payload, EndFrame):
                yield from self._handle_end(payload)
                return
            frame = read_message(pb.ChatResponse, payload)
            text = frame.text
            # Fast path: nearly every frame has only text, which one `ListFields` call detects.
            if len(frame.ListFields()) > bool(text) or self._signature:
                yield from self._handle_frame(frame)
            elif text:
                yield TextDelta(text)

    def close(self) -> Iterator[Event]:
        return iter(())

    def _handle_frame(self, frame: pb.ChatResponse) -> Iterator[Event]:
        if frame.thinking:
            yield from self._flush_signature()
            yield ReasoningDelta(frame.thinking)
        if frame.signature:
            self._budget.reserve_bytes(len(frame.signature))
            self._signature.append(frame.signature)
        self._signature_type = frame.signature_type or self._signature_type
        if frame.text or frame.calls:
            yield from self._flush_signature()
        if frame.text:
            yield TextDelta(frame.text)
        for call in frame.calls:
            yield from self._handle_call(call)
        self._stop_reason = frame.stop_reason or self._stop_reason
        # Each usage is a snapshot that may omit unchanged counts.
        self._usage.MergeFrom(frame.usage)

    def _flush_signature(self) -> Iterator[Event]:
        """Emit the buffered signature, which is complete once other content follows it."""
        if signature := "".join(self._signature):
            self._signature.clear()
            self._budget.release_bytes(len(signature))
            yield ProviderState(f"{self._signature_type}\n{signature}")

    def _handle_call(self, call: pb.Call) -> Iterator[Event]:
        if call.id not in self._call_ids and (call.id or call.name):
            self._last_call_key = call.id or f"#{len(self._call_ids)}"
            self._call_ids.add(self._last_call_key)
            yield CallStart(self._last_call_key, call.name, call.id)
        if call.arguments:
            yield CallDelta(call.id or self._last_call_key, call.arguments)

    def _handle_end(self, end: EndFrame) -> Iterator[Event | Finish]:
        if end.error is not None:
            raise classify_status(end.error)
        if self._stop_reason == _ERROR_STOP:
            raise ProxyError("Devin ended its response with an error.")
        yield from self._flush_signature()
        counts = self._usage
        cached_tokens = counts.cache_read + counts.cache_write
        # Reports disagree on whether the input includes the cache. It cannot, if it is smaller.
        input_tokens = (
            counts.input if counts.input >= cached_tokens else counts.input + cached_tokens
        )
        usage = Usage(input_tokens, counts.output, counts.cache_read, counts.cache_write)
        if self._stop_reason in _STOP_REASONS:
            yield Finish(_STOP_REASONS[self._stop_reason], usage)
        else:
            yield Finish(Stop.INCOMPLETE, usage, reason=f"devin_stop_{self._stop_reason}")
