"""HTTP/1.1, on h11."""

from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus

import h11

from conformance.model.http import Request, fold_headers
from conformance.model.http_stream import HttpStream
from conformance.upstream.connection import Connection

_REASON_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class Http1:
    """The HTTP/1.1 handler of one connection."""

    def __init__(
        self,
        connection: Connection,
        on_request: Callable[[HttpStream], None],
        on_tunnel: Callable[[Connection, Request], None],
    ) -> None:
        self.connection = connection
        self.state_machine = h11.Connection(h11.SERVER, max_incomplete_event_size=1 << 20)
        self._on_request = on_request
        self._on_tunnel = on_tunnel
        self._stream: HttpStream | None = None

    def handle_data(self, data: bytes) -> None:
        self.state_machine.receive_data(data)
        self.process_events()

    def handle_disconnect(self) -> None:
        if self._stream:
            self._stream.mark_disconnected()

    def process_events(self) -> None:
        """Process all buffered events, and close the connection on a protocol error."""
        try:
            while self._process_event():
                pass
        except h11.RemoteProtocolError:
            self.connection.close()

    def _process_event(self) -> bool:
        state_machine = self.state_machine
        if state_machine.our_state is h11.MUST_CLOSE:
            self.connection.close()
            return False
        if state_machine.our_state is h11.DONE and state_machine.their_state is h11.DONE:
            self._stream = None
            state_machine.start_next_cycle()
        event = state_machine.next_event()
        if isinstance(event, h11.Request):
            return self._start_request(event)
        if self._stream and isinstance(event, h11.Data | h11.EndOfMessage):
            self._stream.feed(bytes(event.data) if isinstance(event, h11.Data) else b"")
            return True
        return False

    def _start_request(self, event: h11.Request) -> bool:
        head = Request(event.method.decode(), event.target.decode(), fold_headers(event.headers))
        if head.method == "CONNECT":
            self._on_tunnel(self.connection, head)
            return False
        if self.state_machine.they_are_waiting_for_100_continue:
            continue_response = h11.InformationalResponse(status_code=100, headers=[])
            self.connection.send(self.state_machine.send(continue_response))
        self._stream = _Http1Stream(head, self)
        self._on_request(self._stream)
        return True


class _Http1Stream(HttpStream):
    def __init__(self, head: Request, http: Http1) -> None:
        super().__init__(head)
        self._http = http
        self._connection = http.connection
        self._is_chunked = False

    def _send_event(self, event: h11.Event) -> bytes:
        data = b"" if self.disconnected.is_set() else self._http.state_machine.send(event) or b""
        self._connection.send(data)
        return data

    def _send_head(self, status: int, headers: Mapping[str, str]) -> None:
        phrase = _REASON_PHRASES.get(status, "")
        head = h11.Response(status_code=status, reason=phrase, headers=[*headers.items()])
        self._is_chunked = b"\r\nTransfer-Encoding: chunked\r\n" in self._send_event(head)

    async def _send_body(self, chunks: Sequence[bytes]) -> None:
        if self._is_chunked:
            # h11 keeps no state for chunks, and takes twenty times as long to frame one.
            frames = (b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in chunks if chunk)
            self._connection.send(b"".join(frames))
        else:
            for chunk in chunks:
                self._send_event(h11.Data(chunk))
        await self._connection.drain()

    def finish(self) -> None:
        self._send_event(h11.EndOfMessage())
        self._http.process_events()

    def close(self) -> None:
        self._connection.close()

    def reset(self) -> None:
        self._connection.reset()
