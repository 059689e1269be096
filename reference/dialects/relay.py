"""The base of the sinks that pass a provider's events through, and the relaying of its errors."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from reference.model.errors import ProxyError, build_truncation_error
from reference.model.events import Event, Finish, RelayedBatch, RelayedEvent
from reference.model.limits import Budget


@dataclass(frozen=True)
class RelayContext:
    """The inputs of a relay. `render_error` returns the dialect's JSON body for an error."""

    model: str  # as the client named it
    stream: bool
    budget: Budget
    secrets: Collection[str]
    render_error: Callable[[ProxyError], bytes]


class FrameRelay:
    """A `Sink` for a protocol whose adapter validates the events. Subclasses set the framing."""

    heartbeat = b": keep-alive\n\n"
    end_marker = b""

    def __init__(self, context: RelayContext) -> None:
        self._context = context
        self._chunks: list[bytes] = []
        self._is_started = False

    def encode_prefix(self, event_type: str) -> bytes:
        """Return the stream bytes that precede the JSON of an event of `event_type`."""
        return b"data: "

    def push_event(self, event: Event) -> None:
        if type(event) is RelayedBatch:
            prefix = self.encode_prefix(event.type)
            self._chunks += prefix, (b"\n\n" + prefix).join(event.frames), b"\n\n"
            return
        assert type(event) is RelayedEvent
        if self._context.stream:
            data = b" ".join(event.data.splitlines())
            self._chunks += self.encode_prefix(event.type), data, b"\n\n"
        else:
            self._chunks.append(event.data)

    def take_output(self) -> bytes:
        if not (self._context.stream and self._chunks):
            return b""
        self._is_started = True
        data = b"".join(self._chunks)
        self._chunks.clear()
        return data

    def render_heartbeat(self) -> bytes:
        self._is_started = True
        return self.heartbeat

    def render_finish(self, finish: Finish) -> bytes:
        if self._context.stream:
            return self.take_output() + self.end_marker
        if not self._chunks:
            raise build_truncation_error()
        return self._chunks[-1]

    def render_failure(self, error: ProxyError) -> bytes:
        if not self._context.stream or not (self._is_started or self._chunks):
            return b""
        self.push_event(RelayedEvent("error", self._context.render_error(error)))
        return self.take_output()
