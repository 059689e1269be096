"""The suite and the reference connected in memory, with a virtual clock that skips delays."""

import asyncio
import json
import logging
import selectors
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

from starlette.routing import compile_path
from yarl import URL

from conformance.clients import DIALECTS
from conformance.harness.environment import Environment
from conformance.harness.gateway import open_gateway
from conformance.model.http import Request, fold_headers
from conformance.model.http_stream import HttpStream
from conformance.targets.rendered import RenderedTarget
from conformance.targets.routes import RoutePlan
from conformance.targets.target import load_target
from conformance.upstream.provider import Provider
from conformance.wires import get_wire, list_wires
from reference.config.loader import build_config
from reference.model.errors import Fault, TransportError
from reference.pipeline.resources import Resources
from reference.pipeline.turn import Turn
from reference.server import app

_HOME_DIRECTORY = tempfile.TemporaryDirectory(prefix="wireproof-fuzz-")


class _VirtualClock(selectors.DefaultSelector):
    now = 1000.0

    def select(self, timeout=None):
        assert timeout is not None, "deadlock: every task is waiting without a timeout"
        self.now += timeout
        return []


class _SocketlessLoop(asyncio.SelectorEventLoop):
    async def create_connection(self, *arguments, **options):
        raise ConnectionRefusedError("the in-memory event loop has no sockets")

    def run_in_executor(self, executor, function, *arguments):
        async def call_function():
            return function(*arguments)

        return self.create_task(call_function())


class _Pipe(HttpStream):
    """The scripted provider's end of an in-memory HTTP stream."""

    def __init__(self, head):
        super().__init__(head)
        self.response_queue = asyncio.Queue()

    def _send_head(self, status, headers):
        self.response_queue.put_nowait((status, dict(headers)))

    async def _send_body(self, chunks):
        for chunk in filter(None, chunks):
            self.response_queue.put_nowait(chunk)

    def finish(self):
        self.response_queue.put_nowait(b"")

    def close(self):
        self.response_queue.put_nowait(None)

    reset = close

    async def read_item(self):
        if (item := await self.response_queue.get()) is None:
            raise TransportError(Fault.RESET)
        return item


class _Stream:
    def __init__(self, pipe, status, headers):
        self.status, self.headers = status, headers
        self.read = pipe.read_item
        self._pipe = pipe

    async def write(self, data):
        self._pipe.feed(data)

    def close(self, *, finished):
        self._pipe.mark_disconnected()


class _InMemoryReference(Resources):
    """The suite's transport to the gateway, and the gateway's transport to the provider."""

    def __init__(self, config, provider):
        super().__init__(config)
        self._config = config
        self._provider = provider
        self._provider_tasks = []

    def get_transport(self, request):
        return self

    async def open(self, request, proxy):
        url = URL(request.url)
        headers = {"host": url.raw_authority, **request.headers}
        version = "2" if request.use_http2 else "1.1"
        pipe = _Pipe(Request(request.method, url.raw_path_qs, headers, http_version=version))
        pipe.feed(request.body)
        if version != "2":
            pipe.feed(b"")
        self._provider_tasks.append(asyncio.create_task(self._provider.handle_request(pipe)))
        return _Stream(pipe, *await pipe.read_item())

    async def send(self, request, reception):
        request_queue = asyncio.Queue()
        request_queue.put_nowait({"type": "http.request", "body": request.body})

        async def handle_message(message):
            if "status" in message:
                reception.status = message["status"]
                reception.headers = fold_headers(message["headers"])
            reception.body += message.get("body", b"")
            reception.on_data()

        dialect, scope = _route_request(request)
        await Turn(self._config, self, dialect, scope).handle_request(
            dict(request.headers), request_queue.get, dialect.wrap_send(scope, handle_message)
        )


def _route_request(request):
    """Return the reference's dialect for `request`, and its ASGI scope."""
    scope = {"path": request.path, "query_string": request.target.partition("?")[2].encode()}
    for path, dialect in app.DIALECTS.items():
        if match := compile_path(path)[0].match(request.path):
            return dialect, scope | {"path_params": match.groupdict()}
    raise LookupError(request.path)


class _SingleCaseProvider(Provider):
    """A provider that needs no routing token, since a mutation may have removed it."""

    def _find_registration(self, data):
        return next(iter(self._registrations.values()))


class _ErrorLogHandler(logging.Handler):
    """Collects error records, which the reference logs only for unexpected exceptions."""

    def __init__(self):
        super().__init__(logging.ERROR)
        self.traces = []

    def emit(self, record):
        self.traces.append(record.getMessage())


@contextmanager
def _assert_no_logged_errors():
    logger, handler = logging.getLogger("reference"), _ErrorLogHandler()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        assert not handler.traces, handler.traces[0]


@cache
def _render_target(wire, case):
    plans = [RoutePlan(get_wire(wire), case and case.setup)]
    rendered_target = RenderedTarget(
        load_target("reference"), plans, Path(_HOME_DIRECTORY.name), "http://127.0.0.1:1"
    )
    return rendered_target, json.loads(rendered_target.render_config()) | {
        "stateDir": _HOME_DIRECTORY.name
    }


def run_on_reference(wire, dialect, script, interceptor=None, case=None):
    """Run `script(gateway)` on a new reference configured for `case`, and return its result.

    An unexpected exception on either side fails the test.
    """
    rendered_target, document = _render_target(wire, case if case and case.setup else None)
    environment = Environment(rendered_target, _SingleCaseProvider(list_wires()), server=None)
    environment.transport = _InMemoryReference(
        build_config(document, rendered_target.home), environment.provider
    )
    (route,) = rendered_target.routes.values()
    clock = _VirtualClock()
    with (
        _assert_no_logged_errors(),
        patch("time.monotonic", lambda: clock.now),
        asyncio.Runner(loop_factory=lambda: _SocketlessLoop(clock)) as runner,
        open_gateway(environment, route, DIALECTS[dialect], interceptor) as gateway,
    ):
        try:
            return runner.run(script(gateway))
        finally:
            runner.run(environment.transport.aclose())
            if gateway.registration.internal_error:
                raise gateway.registration.internal_error
