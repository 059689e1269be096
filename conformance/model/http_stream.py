"""One request and its response, on HTTP/1.1 or HTTP/2."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Mapping, Sequence
from dataclasses import replace

from conformance.model.http import Request, Response

MAX_REQUEST_BYTES = 256 << 20


class HttpStream(ABC):
    """The server side of one HTTP exchange.

    `head` is the request without its body. `disconnected` is set when the gateway closes or resets
    the stream. For the transcript, `received_body` contains the request body, and `sent_entries`
    contains the response chunks and the descriptions of control steps.
    """

    def __init__(self, head: Request) -> None:
        self.head = head
        self.disconnected = asyncio.Event()
        self.response_head: Response | None = None
        self.received_body = bytearray()
        self.sent_entries: list[bytes | str] = []
        self.scripted_frames: Sequence[bytes] | None = None
        self._chunk_queue: asyncio.Queue[bytes] = asyncio.Queue()
        self._is_body_complete = False
        self._complete_request: Request | None = None

    def feed(self, data: bytes) -> None:
        """Append `data` to the request body. Empty `data` marks the end of the body."""
        self.received_body += data
        if len(self.received_body) > MAX_REQUEST_BYTES:
            self.reset()
        else:
            self._chunk_queue.put_nowait(data)

    def mark_disconnected(self) -> None:
        """Record that the gateway disconnected, and end the request body."""
        self.disconnected.set()
        self._chunk_queue.put_nowait(b"")

    async def read(self) -> bytes:
        """Return the next chunk of the request body, or b"" at its end."""
        data = b"" if self._is_body_complete else await self._chunk_queue.get()
        self._is_body_complete = not data
        return data

    async def read_request(self) -> Request:
        """Read the remaining body and return the complete request."""
        if self._complete_request is None:
            chunks = []
            while chunk := await self.read():
                chunks.append(chunk)
            self._complete_request = replace(self.head, body=b"".join(chunks))
        return self._complete_request

    def start_response(self, status: int, headers: Mapping[str, str]) -> None:
        """Send `status` and `headers`, unless a duplex wire has already sent the response head."""
        if self.response_head is None:
            self.response_head = Response(status, dict(headers))
            self._send_head(status, headers)

    async def write(self, *chunks: bytes) -> None:
        """Send each of `chunks` as one HTTP chunk or DATA frame, in a single socket write."""
        if not self.disconnected.is_set():
            self.sent_entries += chunks
            await self._send_body(chunks)

    @abstractmethod
    def _send_head(self, status: int, headers: Mapping[str, str]) -> None: ...

    @abstractmethod
    async def _send_body(self, chunks: Sequence[bytes]) -> None: ...

    @abstractmethod
    def finish(self) -> None:
        """End the response normally."""

    @abstractmethod
    def close(self) -> None:
        """Close the connection without ending the response."""

    @abstractmethod
    def reset(self) -> None:
        """Reset the connection, or the stream on HTTP/2."""


Handler = Callable[[HttpStream], Coroutine[None, None, None]]
