"""The HTTP client that sends requests to the gateway and buffers its responses."""

from collections.abc import Callable
from contextlib import aclosing

import httpx

from conformance.clients.pool import Pool
from conformance.model.http import Request, Response, fold_headers

MAX_RESPONSE_BYTES = 32 << 20


class ResponseBuffer:
    """A partially received response, which remains readable after the client disconnects."""

    def __init__(self, on_data: Callable[[], None] = lambda: None) -> None:
        self.status = 0
        self.headers: dict[str, str] = {}
        self.body = bytearray()
        self.transport_error: str | None = None
        self.on_data = on_data

    def build_response(self) -> Response:
        """Return the data received so far as a `Response`."""
        return Response(self.status, self.headers, bytes(self.body), self.transport_error)


class Transport:
    """An HTTP/1.1 client for one origin."""

    def __init__(self, origin: str) -> None:
        self._origin = httpx.URL(origin)
        self._pool = Pool()

    async def send(self, request: Request, response_buffer: ResponseBuffer) -> None:
        """Send `request`, and store the response or transport error in `response_buffer`."""
        httpx_request = httpx.Request(
            request.method,
            self._origin,
            headers=request.headers,
            content=request.body,
            extensions={"target": request.target.encode()},
        )
        try:
            async with aclosing(await self._pool.handle_async_request(httpx_request)) as response:
                await _receive_response(response, response_buffer)
        except (httpx.TransportError, httpx.DecodingError) as error:
            response_buffer.transport_error = str(error)

    async def aclose(self) -> None:
        """Close all idle connections."""
        await self._pool.aclose()


async def _receive_response(response: httpx.Response, response_buffer: ResponseBuffer) -> None:
    response_buffer.status = response.status_code
    response_buffer.headers = fold_headers(response.headers.raw)
    if response.status_code == httpx.codes.SWITCHING_PROTOCOLS:
        return
    async for data in response.aiter_bytes():
        response_buffer.body += data
        if len(response_buffer.body) > MAX_RESPONSE_BYTES:
            response_buffer.transport_error = (
                f"the response exceeded {MAX_RESPONSE_BYTES >> 20} MiB"
            )
            del response_buffer.body[1 << 20 :]
            return
        response_buffer.on_data()
