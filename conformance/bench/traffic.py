"""One load on one gateway: sends the requests, then verifies the results."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

import aiohttp
import psutil

from conformance.bench.client_worker import FAULTS, ClientWorker, RequestTrace
from conformance.bench.loads import Load, Method
from conformance.bench.replayer import DIRECT_PATH
from conformance.clients.base import Dialect
from conformance.clients.transport import MAX_RESPONSE_BYTES
from conformance.harness.environment import Environment
from conformance.model.http import Response
from conformance.model.script import Ending
from conformance.targets.routes import RoutePlan
from conformance.wires.base import Wire

Traces = list[tuple[ClientWorker, RequestTrace]]
# An overloaded gateway is slow but not incorrect, so its timeout is extended.
_TIMEOUT_MULTIPLIER = 6
_RAMP_DURATION_SECONDS = 0.5


class Traffic:
    """The workers of one load.

    It uses aiohttp, because the suite's client costs more per read than some gateways do.
    """

    def __init__(self, environment: Environment, load: Load, wire: Wire, dialect: Dialect) -> None:
        rendered_target = environment.rendered_target
        route = rendered_target.routes[RoutePlan(wire).name]
        model = rendered_target.render_model_name(route)
        endpoint = rendered_target.endpoints[route.name]
        faults = dict(enumerate(FAULTS)) if load.method is Method.SOAK else {}
        self.environment = environment
        self.load = load
        self.workers = [
            ClientWorker(load, wire, dialect, model, faults.get(index))
            for index in range(load.worker_count)
        ]
        self.verified_count = 0
        self.failures: Counter[str] = Counter()
        path = dialect.build_path(model, stream=load.stream)
        self._url = endpoint.get_base_url(dialect.name) + path
        # No conversation ids: some gateways admit only a few conversations at once.
        self._headers = {
            "content-type": "application/json",
            **dialect.build_headers(endpoint.client_key),
            **endpoint.headers,
        }
        self._session: aiohttp.ClientSession

    @property
    def processes(self) -> list[psutil.Process]:
        assert self.environment.process
        return self.environment.process.list_processes()

    @asynccontextmanager
    async def open_session(self) -> AsyncIterator[None]:
        """Open an HTTP session, which reuses connections until the context exits."""
        async with AsyncExitStack() as stack:
            for worker in self.workers:
                stack.enter_context(self.environment.provider.register_case(worker))
            self._session = await stack.enter_async_context(
                aiohttp.ClientSession(
                    connector=aiohttp.TCPConnector(limit=0),
                    timeout=aiohttp.ClientTimeout(
                        _TIMEOUT_MULTIPLIER * self.environment.target.timeout
                    ),
                    cookie_jar=aiohttp.DummyCookieJar(),
                    headers={"accept-encoding": "identity"},
                )
            )
            yield

    async def run_workers(
        self, should_continue: Callable[[int], bool] = lambda started_count: False
    ) -> Traces:
        """Send one request per worker, and more while `should_continue(started_count)` is true."""
        traces: Traces = []
        started_count = len(self.workers)

        async def run_worker(index: int, worker: ClientWorker) -> None:
            nonlocal started_count
            if self.load.delta_interval_seconds:
                await asyncio.sleep(_RAMP_DURATION_SECONDS * index / len(self.workers))
            traces.append((worker, await self.send_request(worker)))
            while should_continue(started_count):
                started_count += 1
                traces.append((worker, await self.send_request(worker)))

        await asyncio.gather(
            *(run_worker(*indexed_worker) for indexed_worker in enumerate(self.workers))
        )
        return traces

    async def send_request(self, worker: ClientWorker) -> RequestTrace:
        """Send the next request of `worker` to the gateway."""
        return await self._post_request(self._url, worker)

    async def send_direct_request(self, worker: ClientWorker) -> RequestTrace:
        """Send the next request of `worker` directly to the provider."""
        return await self._post_request(self.environment.server.origin + DIRECT_PATH, worker)

    async def _post_request(self, url: str, worker: ClientWorker) -> RequestTrace:
        payload = aiohttp.BytesPayload(worker.build_next_body())
        cancel_marker = worker.deltas[0].encode() if worker.fault is Ending.SILENCE else None
        status, body, error_name = 0, bytearray(), None
        trace = worker.trace = RequestTrace()
        try:
            async with self._session.post(
                url, data=payload, headers=self._headers, allow_redirects=False
            ) as response:
                status = response.status
                while chunk := await response.content.readany():
                    body += chunk
                    trace.reads.append((len(body), time.perf_counter()))
                    if len(body) > MAX_RESPONSE_BYTES or (cancel_marker and cancel_marker in body):
                        break
        except (aiohttp.ClientError, TimeoutError) as error:
            error_name = type(error).__name__
            trace.is_timed_out = isinstance(error, TimeoutError)
        trace.response = Response(status, body=bytes(body), transport_error=error_name)
        return trace

    def verify_traces(self, traces: Traces) -> None:
        """Count each of `traces` as verified or failed."""
        for worker, trace in traces:
            if violation := worker.find_violation(trace):
                self.failures[violation] += 1
            else:
                self.verified_count += 1
