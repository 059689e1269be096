"""A standalone scripted provider, and the pytest fixture that starts it."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack, ExitStack
from typing import Self

import pytest

from conformance.harness.gateway import DEFAULT_REPLY
from conformance.model.http_stream import HttpStream
from conformance.model.suggestions import check_names
from conformance.targets.routes import RoutePlan
from conformance.upstream.provider import Provider, Registration, Script, Scripted
from conformance.upstream.server import Server
from conformance.wires import WIRE_NAMES, get_wire
from conformance.wires.upstream_request import UpstreamRequest


class ScriptedProvider:
    """A loopback provider for one wire. It runs in its own thread to support blocking clients."""

    url: str
    key: str
    model: str

    def __init__(self, wire: str, *replies: Scripted, port: int = 0) -> None:
        check_names("The wire", [wire], WIRE_NAMES)
        self._registration = Registration(get_wire(wire))
        self._auxiliary_provider = Provider([self._registration.wire])
        self._port = port
        self._resources = ExitStack()
        self.script(*replies)

    @property
    def requests(self) -> Sequence[UpstreamRequest]:
        """The requests received since the script was set."""
        return list(self._registration.script.requests)

    def script(self, *replies: Scripted) -> None:
        """Replace the script with `replies`, and clear `requests`. The last reply repeats."""
        self._registration.script = Script(replies or [DEFAULT_REPLY])

    def __enter__(self) -> Self:
        loop, server, server_stack = (
            asyncio.new_event_loop(),
            Server(self._handle_request),
            AsyncExitStack(),
        )
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        with ExitStack() as resources:
            resources.callback(loop.close)
            loop.run_until_complete(server_stack.enter_async_context(server.listen(self._port)))
            self._resources = resources.pop_all()
        thread.start()
        self._resources.callback(thread.join)
        self._resources.callback(loop.call_soon_threadsafe, loop.stop)
        self._resources.callback(
            lambda: asyncio.run_coroutine_threadsafe(server_stack.aclose(), loop).result()
        )
        route = RoutePlan(self._registration.wire).build_route(server.origin, home="")
        self.url, self.key, self.model = route.url, route.key, route.model
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()
        if self._registration.internal_error:
            raise self._registration.internal_error

    async def _handle_request(self, stream: HttpStream) -> None:
        registration = self._registration
        if not registration.wire.is_inference_request(stream.head):
            await self._auxiliary_provider.handle_request(stream)
            return
        try:
            await registration.send_reply(stream, await registration.wire.receive_request(stream))
        except Exception as error:
            registration.internal_error = error
            stream.reset()


@pytest.fixture
def scripted_provider() -> Iterator[Callable[..., ScriptedProvider]]:
    """Yield a factory with the signature of `ScriptedProvider`. Providers stop at teardown."""
    with ExitStack() as providers:
        yield lambda *args, **kwargs: providers.enter_context(ScriptedProvider(*args, **kwargs))
