"""A dedicated host per case, so that the case can manipulate its connections."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from conformance.contracts.wires._cursor import (
    CURSOR_SCOPE,
    await_with_timeout,
    intercept_first_run,
)
from conformance.harness.assertions import expect
from conformance.harness.contract import PROFILE
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION
from conformance.harness.turn import Turn
from conformance.model.errors import ContractViolation
from conformance.model.http_stream import HttpStream
from conformance.model.script import Canned, DuplexStep, Ending, Reply, Step, Text
from conformance.upstream.http2 import Http2Stream
from conformance.upstream.tunnels import Tunnel, TunnelBehavior, TunnelScript
from conformance.wires.base import Setup

# This host does not resolve. It is reachable only with the suite's listener as the proxy.
HOST = "{route}.wireproof.invalid"
CLEARTEXT_SETUP = Setup("own-line", {"proxy": "{provider}"}, f"http://{HOST}")
DEDICATED_HOST_OPTIONS: dict[str, Any] = {
    "level": PROFILE,
    "own_route": True,
    "needs_launch": True,
    **CURSOR_SCOPE,
}
_DEFAULT_TUNNEL = Tunnel(TunnelBehavior.CLEARTEXT)


@dataclass
class _Breakpoint:
    """A step that exposes the run's stream to the case, and blocks until `release_event` is set."""

    stream_future: asyncio.Future[HttpStream] = field(default_factory=asyncio.Future)
    release_event: asyncio.Event = field(default_factory=asyncio.Event)

    async def __call__(self, stream: HttpStream) -> None:
        self.stream_future.set_result(stream)
        await self.release_event.wait()


@dataclass(frozen=True)
class PausedRun:
    """A run that is paused on an open HTTP/2 stream."""

    stream: Http2Stream
    turn: asyncio.Task[Turn]
    release_event: asyncio.Event

    async def resume_run(self) -> Turn:
        """Release the run and return its turn."""
        self.release_event.set()
        return await self.turn

    async def wait_for_ping(self) -> None:
        """Wait for a PING round trip, so that the gateway has processed all earlier frames."""
        expect(
            await await_with_timeout(self.stream.http.ping(), "a PING acknowledgement"),
            "an open connection",
            "a closed connection",
        )

    async def expect_disconnect(self) -> None:
        """Raise `ContractViolation` unless the gateway closes the connection."""
        await await_with_timeout(
            self.stream.http.connection.closed.wait(), "the connection to close"
        )


class DedicatedHost:
    """The connections and paused turns of one dedicated host."""

    def __init__(self, gateway: Gateway, script: TunnelScript) -> None:
        self.attempts = script.attempts
        self.turns: dict[asyncio.Task[Turn], _Breakpoint] = {}
        self._gateway = gateway

    async def pause_run(self, *steps: Step) -> PausedRun:
        """Start a turn, and pause once its run request is read. `steps` run after `resume_run`."""
        pause = _Breakpoint()
        return await self._start_paused_run(
            pause, Reply(DuplexStep(pause), *(steps or [Text("Cold.")]))
        )

    async def pause_run_before_status(self) -> PausedRun:
        """Start a turn, and pause before its first run receives a status. A retry succeeds."""
        pause = _Breakpoint()
        with intercept_first_run(
            self._gateway, Canned(0, steps=[DuplexStep(pause), Ending.SILENCE])
        ):
            return await self._start_paused_run(pause, Reply(Text("Cold.")))

    async def _start_paused_run(self, pause: _Breakpoint, reply: Reply) -> PausedRun:
        turn = asyncio.create_task(self._gateway.attempt(QUESTION, upstream=reply))
        self.turns[turn] = pause
        futures: list[asyncio.Future[Any]] = [turn, pause.stream_future]
        await asyncio.wait(futures, return_when=asyncio.FIRST_COMPLETED)
        if not pause.stream_future.done():
            raise ContractViolation("a run that stays open", turn.result().outcome)
        if not isinstance(stream := pause.stream_future.result(), Http2Stream):
            raise ContractViolation("a run on HTTP/2", f"HTTP/{stream.head.http_version}")
        return PausedRun(stream, turn, pause.release_event)


@asynccontextmanager
async def open_dedicated_host(gateway: Gateway, *tunnels: Tunnel) -> AsyncIterator[DedicatedHost]:
    """Yield a dedicated host for `gateway` that uses `tunnels`.

    All connections are closed on exit, so a repeated attempt starts from the same state.
    """
    scripts, host = gateway.environment.server.tunnels, urlsplit(gateway.route.url).hostname or ""
    scripts[host] = TunnelScript(tunnels or [_DEFAULT_TUNNEL])
    dedicated_host = DedicatedHost(gateway, scripts[host])
    try:
        yield dedicated_host
    finally:
        del scripts[host]
        for turn, pause in dedicated_host.turns.items():
            turn.cancel()
            pause.release_event.set()
        await asyncio.gather(*dedicated_host.turns, return_exceptions=True)
        for attempt in dedicated_host.attempts:
            attempt.connection.reset()
            await attempt.connection.closed.wait()
