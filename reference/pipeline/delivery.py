"""The client side of one turn: writes, heartbeats, the stall timeout and disconnects.

No data is sent before the first output or heartbeat, so that an early failure can still be an
HTTP status. One timer serves the whole turn.
"""

import asyncio
from collections.abc import Awaitable, Mapping

from starlette.types import Receive, Send

from reference.model.answer import Sink
from reference.model.errors import ProxyError
from reference.pipeline.asgi import Headers, build_disconnect_error, encode_headers, send_json

HEARTBEAT_INTERVAL_SECONDS = 2.0
_STREAM_HEADERS = (
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
)


class Delivery:
    """Writes the output of `sink` to the client."""

    def __init__(self, sink: Sink, receive: Receive, send: Send, *, stream: bool) -> None:
        self.sink = sink
        self._receive = receive
        self._send = send
        self._is_streaming = stream
        self._loop = asyncio.get_running_loop()
        self._forwarded_headers: Headers = ()
        self._has_started = False
        self._is_writing = False
        self._last_write_time = self._last_upstream_time = self._loop.time()
        self._stall_timeout_seconds: float | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._heartbeat_task: asyncio.Task[None] | None = None
        self._task = asyncio.current_task()
        self._interruption: ProxyError | None = None

    async def run_interruptible[T](self, operation: Awaitable[T]) -> T:
        """Await `operation`. On a disconnect or stall, cancel it and raise `ProxyError`."""
        disconnect_task = self._loop.create_task(self._wait_for_disconnect())
        try:
            return await operation
        except asyncio.CancelledError:
            if self._interruption is None or self._task is None or self._task.uncancel():
                raise
            raise self._interruption from None
        finally:
            self._task = None
            disconnect_task.cancel()
            if self._timer is not None:
                self._timer.cancel()

    def forward_headers(self, headers: Mapping[str, str]) -> None:
        """Add the upstream `headers` to the response, if it has not started."""
        self._forwarded_headers = encode_headers(headers)

    def set_stall_timeout(self, timeout_seconds: float | None) -> None:
        """Start the stall timeout of `timeout_seconds`, or stop it if that is None."""
        self._stall_timeout_seconds = timeout_seconds
        if timeout_seconds is not None:
            self._last_upstream_time = self._loop.time()
            self._schedule_timer(min(timeout_seconds, HEARTBEAT_INTERVAL_SECONDS))

    async def end_response(self, data: bytes) -> None:
        """Send `data` as the end of the stream, or as the non-streaming body."""
        if self._is_streaming:
            await self.write(data, more_body=False)
        else:
            await send_json(self._send, 200, data, self._forwarded_headers)

    async def write(
        self, data: bytes, *, more_body: bool = True, is_heartbeat: bool = False
    ) -> None:
        """Stream `data` to the client. Empty `data` only resets the stall timeout."""
        if more_body and not data:
            self._last_upstream_time = self._loop.time()
            return
        heartbeat_task = self._heartbeat_task
        if heartbeat_task is not None and not is_heartbeat:
            self._heartbeat_task = None
            await heartbeat_task
        self._is_writing = True
        if not self._has_started:
            self._has_started = True
            headers = [*_STREAM_HEADERS, *self._forwarded_headers]
            await self._send({"type": "http.response.start", "status": 200, "headers": headers})
        await self._send({"type": "http.response.body", "body": data, "more_body": more_body})
        self._is_writing = False
        self._last_write_time = self._loop.time()
        if not is_heartbeat:
            self._last_upstream_time = self._last_write_time

    def _schedule_timer(self, delay_seconds: float) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = self._loop.call_later(delay_seconds, self._handle_timer)

    def _handle_timer(self) -> None:
        now = self._loop.time()
        delay_seconds = HEARTBEAT_INTERVAL_SECONDS
        if not self._is_writing:  # a slow client is not an upstream stall
            if self._stall_timeout_seconds is not None:
                delay_seconds = min(
                    delay_seconds, self._last_upstream_time + self._stall_timeout_seconds - now
                )
                if delay_seconds <= 0:
                    message = f"The provider sent nothing for {self._stall_timeout_seconds:g} s."
                    self._interrupt_turn(ProxyError(message, 504, code="upstream_stall_timeout"))
                    return
            heartbeat_delay_seconds = self._last_write_time + HEARTBEAT_INTERVAL_SECONDS - now
            if heartbeat_delay_seconds > 0.01:
                delay_seconds = min(delay_seconds, heartbeat_delay_seconds)
            elif self._is_streaming and (
                self._has_started or self._stall_timeout_seconds is not None
            ):
                self._is_writing = True
                self._heartbeat_task = self._loop.create_task(
                    self.write(self.sink.render_heartbeat(), is_heartbeat=True)
                )
        self._schedule_timer(max(delay_seconds, 0.01))

    async def _wait_for_disconnect(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass
        self._interrupt_turn(build_disconnect_error())

    def _interrupt_turn(self, error: ProxyError) -> None:
        if self._interruption is None and self._task is not None:
            self._interruption = error
            self._task.cancel()
