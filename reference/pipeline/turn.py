"""One request, from the client's bytes to the log line."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import msgspec
from starlette.types import Receive, Scope, Send

from reference.adapters.base import Adapter
from reference.config.loader import Config
from reference.dialects import Dialect
from reference.dialects.relay import RelayContext
from reference.model.answer import Sink, Storable
from reference.model.commands import Flow
from reference.model.errors import (
    MAX_MESSAGE_LENGTH,
    ProxyError,
    build_invalid_request_error,
    clear_tracebacks,
    redact_secrets,
)
from reference.model.events import Finish, Stop, Usage
from reference.model.json_codec import decode_client_json, encode
from reference.model.limits import Budget
from reference.model.raw_request import RawRequest
from reference.model.request import Request
from reference.model.tools import ToolRegistry
from reference.pipeline.admission import LARGE_REQUEST_BYTES, Reservation
from reference.pipeline.asgi import encode_headers, read_body, send_json
from reference.pipeline.delivery import Delivery
from reference.pipeline.driver import Driver, log_internal_error
from reference.pipeline.passthrough import GuardedRelay, Passthrough, redact_upstream_error
from reference.pipeline.prepare import check_options, order_history
from reference.pipeline.reasoning_cache import ReasoningCache
from reference.pipeline.resources import Resources
from reference.pipeline.stored_responses import Conversation, has_references, is_storage_allowed
from reference.pipeline.translation import start_translation
from reference.pipeline.web_search import plan_search

type FlowFactory = Callable[[], tuple[Flow[Finish], Sink]]
logger = logging.getLogger(__name__)


async def send_error(send: Send, dialect: Dialect, error: ProxyError) -> None:
    """Send `error` as an HTTP response in the format of `dialect`."""
    delay_seconds = dialect.get_retry_after(error)
    headers = [] if delay_seconds is None else [(b"retry-after", b"%d" % math.ceil(delay_seconds))]
    await send_json(send, error.status, encode(dialect.build_error(error)), headers)


def _render_error(dialect: Dialect, error: ProxyError) -> bytes:
    return error.upstream.body if error.upstream else encode(dialect.build_error(error))


class Turn:
    """The handler of one generation request in `dialect`."""

    supports_streaming: ClassVar[bool] = True
    stores_response: ClassVar[bool] = True
    allows_relay = True
    _adapter: Adapter[Any]

    def __init__(
        self, config: Config, resources: Resources, dialect: Dialect, scope: Scope
    ) -> None:
        self._scope = scope
        self._config = config
        self._resources = resources
        self._dialect = dialect
        self._model = ""
        self._secrets: set[str] = set()
        self._is_streaming = self._is_relayed = False
        self._reasoning_cache: ReasoningCache | Passthrough | None = None
        self._conversation: Conversation | None = None
        self._renderer: object = None  # the writer or relay, which has the response to store
        self._delivery: Delivery | None = None

    async def handle_request(self, headers: dict[str, str], receive: Receive, send: Send) -> None:
        """Read the request from `receive`, write the response to `send`, and log the outcome."""
        start_time = time.monotonic()
        with self._resources.admission.create_reservation(headers) as reservation:
            try:
                finish = await self.send_response(headers, receive, send, reservation)
                outcome = "completed" if finish.stop is Stop.END else f"incomplete:{finish.cause!r}"
                usage = finish.usage
            except Exception as exception:
                error = self._sanitise_error(exception)
                clear_tracebacks(exception)
                outcome, usage = (
                    f"failed:{error.status}:{error.code[:80]!r}",
                    error.usage or Usage(),
                )
                if self._delivery is not None and (
                    data := self._delivery.sink.render_failure(error)
                ):
                    await self._delivery.end_response(data)
                elif (upstream := error.upstream) is not None:
                    await send_json(
                        send, upstream.status, upstream.body, encode_headers(upstream.headers)
                    )
                else:
                    await send_error(send, self._dialect, error)
        logger.info(
            "%s model=%r outcome=%s input_tokens=%d output_tokens=%d ms=%.0f",
            self._dialect.name,
            self._model[:200],
            outcome.replace("'", ""),
            usage.input,
            usage.output,
            (time.monotonic() - start_time) * 1000,
        )

    async def send_response(
        self, headers: dict[str, str], receive: Receive, send: Send, reservation: Reservation
    ) -> Finish:
        """Read the body from `receive` within `reservation`, and write the response to `send`."""
        max_bytes = self._config.limits.request_bytes
        flow, sink = await self._prepare_flow(
            await read_body(receive, headers, max_bytes, reservation), headers, reservation
        )
        return await self._run_flow(flow, Delivery(sink, receive, send, stream=self._is_streaming))

    async def _prepare_flow(
        self, body: bytes, headers: dict[str, str], reservation: Reservation
    ) -> tuple[Flow[Finish], Sink]:
        while (create_flow := await self._run_parser(body, headers)) is None:
            assert self._conversation is not None
            body = await self._conversation.expand_body(reservation) or body
        if self._reasoning_cache is not None:
            await self._reasoning_cache.restore_reasoning()
        return create_flow()

    async def _run_parser(self, body: bytes, headers: dict[str, str]) -> FlowFactory | None:
        if len(body) <= LARGE_REQUEST_BYTES:
            return self._parse_request(body, headers)
        # The thread keeps the event loop responsive. The lock bounds the peak memory.
        async with self._resources.large_request_lock:
            return await asyncio.to_thread(self._parse_request, body, headers)

    async def _run_flow(self, flow: Flow[Finish], delivery: Delivery) -> Finish:
        self._delivery = delivery
        driver = Driver(self._resources, self._adapter, delivery)
        finish = await delivery.run_interruptible(driver.run_flow(flow))
        if finish.message:
            finish = msgspec.structs.replace(finish, message=self._redact_secrets(finish.message))
        data = delivery.sink.render_finish(finish)
        if self._reasoning_cache is not None:
            await self._reasoning_cache.store_reasoning()
        if (
            self.stores_response
            and self._conversation is not None
            and isinstance(self._renderer, Storable)
        ):
            await self._conversation.store_response(self._renderer)
        await delivery.end_response(data)
        return finish

    def _parse_request(self, body: bytes, headers: dict[str, str]) -> FlowFactory | None:
        """Parse and route `body`, or return None if its stored history must be expanded first.

        It may run in a thread, so it must not modify shared state.
        """
        fields = decode_client_json(body, dict[str, msgspec.Raw])
        fields = self._dialect.merge_url_fields(self._scope, fields)
        if "model" not in fields:
            raise build_invalid_request_error("`model` is required.", "model")
        self._model = decode_client_json(fields["model"], str, "model")
        adapter, model = self._config.resolve_model(self._model)
        self._adapter, self._secrets = adapter, adapter.secrets
        stream_field = fields.get("stream", b"null") if self.supports_streaming else b"null"
        stream = bytes(stream_field) != b"null" and decode_client_json(stream_field, bool, "stream")
        self._is_streaming = stream
        is_same_protocol = adapter.dialect == self._dialect.name
        is_passthrough = is_same_protocol and adapter.settings.passthrough and self.allows_relay
        if self._dialect.stores_responses and self._conversation is None:
            needs_history = has_references(body, fields)
            if needs_history or is_storage_allowed(fields):
                relay_provider = adapter.name if is_passthrough else None
                store, max_bytes = self._resources.responses, self._config.limits.request_bytes
                self._conversation = Conversation(store, fields, relay_provider, max_bytes)
            if needs_history:
                return None
        budget = Budget(self._config.limits)
        if is_passthrough:
            passthrough = Passthrough(self._dialect, adapter, self._resources.store, model, fields)
            raw_request = RawRequest(
                model=model,
                capabilities=adapter.get_capabilities(model),
                stream=stream,
                fields=fields,
                headers=headers,
                parser=passthrough,
            )
            if adapter.can_relay(raw_request):
                self._reasoning_cache, self._is_relayed = passthrough, True
                return partial(self.start_relay, raw_request, passthrough, budget)

        self._reasoning_cache, self._is_relayed = None, False
        tool_registry = ToolRegistry()
        if self._conversation is not None:
            # The expanded body omits the id, which the response echoes.
            fields["previous_response_id"] = msgspec.Raw(encode(self._conversation.previous_id))
        request, writer = self._dialect.parse_request(body, fields, tool_registry)
        self._renderer = writer
        request.model, request.dialect, request.stream = model, self._dialect.name, stream
        request.tools, request.headers = tool_registry.tools, headers
        check_options(request, adapter)
        sidecar = plan_search(request, adapter, self._config, self._resources)
        order_history(request, adapter.issuer)
        on_finish = None
        if not request.carries_state:
            self._reasoning_cache = ReasoningCache(
                self._resources.store, adapter.name, adapter.issuer, request
            )
            on_finish = self._reasoning_cache.collect_reasoning
        start_turn = partial(
            start_translation, adapter, request, writer, tool_registry, budget, on_finish, sidecar
        )
        return self.select_flow_factory(request, start_turn)

    def select_flow_factory(self, request: Request, start_turn: FlowFactory) -> FlowFactory:
        """Return the factory for the translated `request`. `start_turn` generates a response."""
        return start_turn

    def start_relay(
        self, request: RawRequest, passthrough: Passthrough, budget: Budget
    ) -> tuple[Flow[Finish], Sink]:
        """Return the flow and the sink of the relayed `request`."""
        render_error = partial(_render_error, self._dialect)
        context = RelayContext(self._model, request.stream, budget, self._secrets, render_error)
        relay = self._renderer = self._dialect.create_relay(context)
        sink = GuardedRelay(relay, passthrough, budget, stream=request.stream)
        return self._adapter.relay_request(request, budget), sink

    def _sanitise_error(self, error: Exception) -> ProxyError:
        if isinstance(error, RecursionError):
            return build_invalid_request_error("The request is nested too deeply.")
        if not isinstance(error, ProxyError):
            log_internal_error(error)
            return ProxyError("The proxy failed; see its log.", 500, code="internal_error")
        error.upstream = (
            redact_upstream_error(error, self._dialect, self._secrets) if self._is_relayed else None
        )
        error.message = self._redact_secrets(error.message)
        error.code = self._redact_secrets(error.code)
        error.param = error.param and self._redact_secrets(error.param)
        return error

    def _redact_secrets(self, text: str) -> str:
        return redact_secrets(text, self._secrets)[:MAX_MESSAGE_LENGTH]
