"""The executor of adapter commands. It owns every upstream socket, retry and delay."""

import asyncio
import logging
import time
import traceback
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, assert_never

from reference.adapters.base import Adapter
from reference.model.commands import (
    Await,
    Command,
    Cooldown,
    DuplexParser,
    Emit,
    Exchange,
    Failure,
    Fetch,
    Flow,
    Gather,
    HttpRequest,
    HttpResponse,
    Load,
    Once,
    Output,
    Parser,
    Perform,
    Retry,
    Save,
    Send,
    Spawn,
    Stream,
    Timer,
)
from reference.model.errors import (
    Fault,
    ProxyError,
    TransportError,
    UpstreamError,
    build_limit_error,
    build_truncation_error,
    clear_tracebacks,
    redact_secrets,
)
from reference.model.events import Artifact, Finish, TextDelta
from reference.pipeline.delivery import Delivery
from reference.pipeline.duplex import Duplex
from reference.pipeline.resources import Resources
from reference.storage.store import retry_while_locked
from reference.transport.http1 import select_proxy

MAX_ERROR_BODY_BYTES = 64 * 1024
ERROR_BODY_TIMEOUT_SECONDS = 5
_NON_EVENT_TYPES = frozenset({Finish, Artifact, Send, Timer, Perform})
logger = logging.getLogger(__name__)


def log_internal_error(error: BaseException) -> None:
    """Log the traceback of `error` without its message, which could contain a prompt or key."""
    trace = "".join(traceback.format_tb(error.__traceback__))
    logger.error("internal error: %s\n%s", type(error).__name__, trace)


class Driver:
    """Runs the flows of one adapter for one client, or in the background if `delivery` is None."""

    def __init__(
        self, resources: Resources, adapter: Adapter[Any], delivery: Delivery | None = None
    ) -> None:
        self._resources = resources
        self._adapter = adapter
        self._delivery = delivery
        self._has_emitted_event = False  # whether the current attempt has produced an event
        self._probed_cooldown: Cooldown | None = None

    async def run_flow[T](self, flow: Flow[T]) -> T:
        """Execute the commands of `flow` and return its result."""
        try:
            command = next(flow)
            while True:
                try:
                    result = await self._execute_command(command)
                except ProxyError as error:
                    command = flow.throw(clear_tracebacks(error))
                else:
                    command = flow.send(result)
        except StopIteration as stop:
            value: T = stop.value
            return value
        finally:
            flow.close()

    async def _execute_command(self, command: Command) -> Any:
        store, provider = self._resources.store, self._adapter.name
        match command:
            case Exchange():
                return await self._run_exchange(command)
            case Emit():
                return await self._apply_outputs(command.events)
            case Fetch():
                return await self._fetch_response(command)
            case Gather():
                return await self._gather_flows(command)
            case Once():
                return await asyncio.shield(self._get_shared_task(command.key, command.flow))
            case Spawn():
                self._get_shared_task(command.key, command.flow)
                return None
            case Await():
                return await command.start()
            case Load():
                values = await retry_while_locked(
                    partial(store.load_values, provider, [command.key])
                )
                return values.get(command.key)
            case Save():
                return await retry_while_locked(
                    partial(
                        store.save_value, provider, command.key, command.value, command.ttl_seconds
                    )
                )
            case _:
                assert_never(command)

    @property
    def _required_delivery(self) -> Delivery:
        assert self._delivery is not None, "a background flow has no client to stream to"
        return self._delivery

    async def _run_exchange(self, exchange: Exchange) -> Finish:
        """Send `exchange.request`, and retry it as `exchange.rules` specify."""
        request = exchange.request
        while True:
            self._has_emitted_event = False
            try:
                if request.cooldown is not None:
                    await self._wait_for_cooldown(request.cooldown)
                if request.signer is not None:
                    request = await self._sign_request(request)
                outcome = await self._run_attempt(exchange, request)
                if type(outcome) is Finish:
                    return outcome
                assert type(outcome) is Failure
                retry = self._select_retry(exchange, outcome)
            finally:
                self._end_probe()
            await asyncio.sleep(retry.delay_seconds)
            next_request = retry.request
            request = (
                next_request
                if isinstance(next_request, HttpRequest)
                else await self.run_flow(next_request)
            )

    async def _sign_request(self, request: HttpRequest) -> HttpRequest:
        if request.signer is None:
            return request
        try:
            async with asyncio.timeout(self._adapter.settings.header_timeout_sec):
                return await self.run_flow(request.signer(request))
        except TimeoutError:
            raise ProxyError(
                "The provider's credentials were not obtained within `headerTimeoutSec`.", 504
            ) from None

    def _select_retry(self, exchange: Exchange, failure: Failure) -> Retry:
        if not self._has_emitted_event:
            for rule in exchange.rules:
                if retry := rule(failure):
                    return retry
        raise failure.error

    async def _run_attempt(self, exchange: Exchange, request: HttpRequest) -> Finish | Failure:
        settings = self._adapter.settings
        generation_seconds = settings.stall_timeout_sec if exchange.is_non_streaming else 0
        try:
            async with asyncio.timeout(settings.header_timeout_sec + generation_seconds):
                stream = await self._open_stream(request)
        except TimeoutError:
            return Failure(TransportError(Fault.TIMEOUT), request, None, False)
        except TransportError as error:
            return Failure(clear_tracebacks(error), request, None, False)
        is_finished = False
        try:
            forwarded_headers = self._select_headers(stream, exchange.forwarded_headers)
            if not 200 <= stream.status < 300:
                response = HttpResponse(
                    stream.status, stream.headers, await _read_error_body(stream)
                )
                status_error = exchange.classify_error(
                    response.status, response.headers, response.body
                )
                status_error.upstream = UpstreamError(
                    stream.status, forwarded_headers, response.body
                )
                return Failure(status_error, request, response, False)
            if (
                self._probed_cooldown is not None
                and self._probed_cooldown.end_time <= time.monotonic()
            ):
                self._probed_cooldown.end_time = 0
            self._end_probe()
            self._required_delivery.forward_headers(forwarded_headers)
            self._required_delivery.set_stall_timeout(self._adapter.settings.stall_timeout_sec)
            # In a separate task, each delta resumes three coroutines instead of twelve.
            finish = await asyncio.create_task(self._read_response(stream, exchange.parser()))
            is_finished = True
            return finish
        except ProxyError as error:
            return Failure(clear_tracebacks(error), request, None, True)
        finally:
            self._required_delivery.set_stall_timeout(None)
            stream.close(finished=is_finished)

    def _select_headers(self, stream: Stream, prefixes: tuple[str, ...]) -> dict[str, str]:
        """Return the redacted headers of `stream` whose names start with one of `prefixes`."""
        if not prefixes:
            return {}
        return {
            name: redact_secrets(value, self._adapter.secrets)
            for name, value in stream.headers.items()
            if name.startswith(prefixes) and value.isascii() and value.isprintable()
        }

    async def _open_stream(self, request: HttpRequest) -> Stream:
        proxy = select_proxy(request.url, self._adapter.settings.proxy)
        return await self._resources.get_transport(request).open(request, proxy)

    async def _read_response(self, stream: Stream, parser: Parser) -> Finish:
        if isinstance(parser, DuplexParser):
            return await Duplex(stream, parser, self.run_flow, self._apply_outputs).run_exchange()
        while data := await stream.read():
            if (finish := await self._apply_outputs(parser.feed(data))) is not None:
                return finish
        if (finish := await self._apply_outputs(parser.close())) is None:
            raise build_truncation_error()
        return finish

    async def _apply_outputs(
        self, outputs: Iterable[Output], duplex: Duplex | None = None
    ) -> Finish | None:
        """Process `outputs`, and send the resulting events to the client in one write."""
        delivery = self._required_delivery
        push_event: Callable[[Any], None] = delivery.sink.push_event
        for output in outputs:
            if type(output) not in _NON_EVENT_TYPES:
                self._has_emitted_event = True
                push_event(output)
            elif type(output) is Finish:
                return output  # pending events are sent with the next write
            elif type(output) is Artifact:
                self._has_emitted_event = True
                url_path = await asyncio.to_thread(self._resources.artifacts.save_artifact, output)
                push_event(TextDelta(f"\n![image]({url_path})\n"))
            else:
                assert duplex is not None and isinstance(output, Send | Timer | Perform)
                await duplex.handle_output(output)
        await delivery.write(delivery.sink.take_output())
        return None

    async def _wait_for_cooldown(self, cooldown: Cooldown) -> None:
        probes = self._resources.cooldown_probes
        while cooldown.end_time:
            if (delay_seconds := cooldown.end_time - time.monotonic()) > 0:
                await asyncio.sleep(delay_seconds)
            elif cooldown in probes:
                await probes[cooldown].wait()
            else:
                probes[cooldown] = asyncio.Event()
                self._probed_cooldown = cooldown
                return

    def _end_probe(self) -> None:
        if self._probed_cooldown is not None:
            self._resources.cooldown_probes.pop(self._probed_cooldown).set()
            self._probed_cooldown = None

    async def _fetch_response(self, fetch: Fetch) -> HttpResponse:
        try:
            async with asyncio.timeout(fetch.timeout_seconds):
                stream = await self._open_stream(await self._sign_request(fetch.request))
                body = bytearray()
                try:
                    while data := await stream.read():
                        body += data
                        if len(body) > fetch.max_bytes:
                            raise build_limit_error(
                                "the response to an auxiliary request", fetch.max_bytes
                            )
                finally:
                    stream.close(finished=False)
        except TimeoutError:
            raise TransportError(Fault.TIMEOUT) from None
        return HttpResponse(stream.status, stream.headers, bytes(body))

    async def _gather_flows(self, gather: Gather) -> list[Any]:
        results: list[Any] = [None] * len(gather.flows)
        pending_flows = enumerate(gather.flows)

        async def run_worker() -> None:
            for index, flow in pending_flows:
                with suppress(ProxyError):
                    results[index] = await self.run_flow(flow)

        with suppress(TimeoutError):
            async with asyncio.timeout(gather.timeout_seconds), asyncio.TaskGroup() as group:
                for _ in range(min(gather.max_concurrency, len(results))):
                    group.create_task(run_worker())
        return results

    def _get_shared_task(self, key: Hashable, flow: Flow[Any]) -> asyncio.Task[Any]:
        shared_tasks, name = self._resources.shared_tasks, self._adapter.name

        def remove_task(task: asyncio.Task[Any]) -> None:
            del shared_tasks[name, key]
            error = None if task.cancelled() else task.exception()
            if isinstance(error, ProxyError):
                logger.warning(
                    "an auxiliary request to %r failed: %d %r", name, error.status, error.code
                )
            elif error is not None:
                log_internal_error(error)

        if (name, key) not in shared_tasks:
            background_driver = Driver(self._resources, self._adapter)
            shared_tasks[name, key] = asyncio.create_task(background_driver.run_flow(flow))
            shared_tasks[name, key].add_done_callback(remove_task)
        return shared_tasks[name, key]


async def _read_error_body(stream: Stream) -> bytes:
    """Read the body of `stream` up to a size limit and a timeout. The status is sufficient."""
    body = b""
    with suppress(TimeoutError, TransportError):
        async with asyncio.timeout(ERROR_BODY_TIMEOUT_SECONDS):
            while len(body) < MAX_ERROR_BODY_BYTES and (data := await stream.read()):
                body += data
    return body[:MAX_ERROR_BODY_BYTES]
