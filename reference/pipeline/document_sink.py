"""The sink of an operation that has no stream."""

from reference.model.errors import ProxyError
from reference.model.events import Event, Finish


class DocumentSink:
    """A `Sink` whose response body is `document`."""

    document = b""

    def push_event(self, event: Event) -> None:
        raise TypeError(f"a document has no events, but received {type(event).__name__}")

    def take_output(self) -> bytes:
        return b""

    def render_heartbeat(self) -> bytes:
        return b""

    def render_finish(self, finish: Finish) -> bytes:
        return self.document

    def render_failure(self, error: ProxyError) -> bytes:
        return b""
