"""Connects an adapter to a dialect's relay, for a turn with the same protocol on both sides."""

import math
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from msgspec import Raw

from reference.adapters.base import Adapter
from reference.dialects import Dialect, Fields
from reference.model.answer import Item, ItemType, Sink, Writer
from reference.model.errors import ProxyError, UpstreamError, redact_secrets
from reference.model.events import START_TRANSLATION, Event, Finish, RelayedBatch, RelayedEvent
from reference.model.json_codec import decode_json, encode, encode_text
from reference.model.limits import Budget
from reference.model.request import Json, Origin, Request
from reference.model.tools import ToolRegistry
from reference.pipeline.bridge import Bridge
from reference.pipeline.constraints import StrictSchemas
from reference.pipeline.prepare import adapt_history, check_options, order_history
from reference.pipeline.reasoning_cache import ReasoningCache
from reference.storage.store import Store, retry_while_locked


class _VerbatimRegistry(ToolRegistry):
    """A registry that renames no tool, since the declarations are relayed."""

    def _allocate_name(self, origin: Origin) -> str:
        return origin.name


class Passthrough:
    """The `FieldParser` of a relayed request: it translates only the parts that need a change."""

    def __init__(
        self, dialect: Dialect, adapter: Adapter[Any], store: Store, model: str, fields: Fields
    ) -> None:
        self._dialect = dialect
        self._adapter = adapter
        self._store = store
        self._model = model
        self._fields = fields
        self._reasoning_cache: ReasoningCache | None = None
        self._is_restored = False

    def parse_fields(self, names: Iterable[str]) -> Request:
        request = self._parse_subset(names)[0]
        check_options(request, self._adapter)
        return request

    def adapt_history(self) -> Request | None:
        if self._history is not None:
            self._history.capabilities = self._adapter.get_capabilities(self._history.model)
            adapt_history(self._history, self._adapter)
        return self._history

    def get_restored_history(self) -> Request | None:
        return self._history if self._is_restored else None

    async def restore_reasoning(self) -> None:
        """Insert cached reasoning into the neutral history, if the dialect cannot carry it."""
        if not self._dialect.needs_reasoning_cache:
            return
        if await retry_while_locked(partial(self._store.has_cache_entries, self._adapter.name)):
            self._is_restored = self._history is not None
            if self._reasoning_cache is not None:
                await self._reasoning_cache.restore_reasoning()

    async def store_reasoning(self) -> None:
        """Write the reasoning of the response, if any was collected."""
        if self._reasoning_cache is not None:
            await self._reasoning_cache.store_reasoning()

    def create_bridge(self, budget: Budget, *, stream: bool) -> Bridge:
        """Return a bridge for the response. Its output is a stream if `stream` is true."""
        names = self._dialect.response_fields
        try:
            request, writer, tool_registry = self._parse_subset([*names, "tools"])
            strict_schemas = StrictSchemas(request.tools)
        except ProxyError:  # the provider has accepted tools that the proxy cannot translate
            request, writer, tool_registry = self._parse_subset(())
            strict_schemas = None
        return Bridge(
            writer,
            tool_registry,
            budget,
            stream=stream,
            issuer=self._adapter.issuer,
            used_ids=set(),
            on_finish=self._collect_reasoning,
            allows_parallel_calls=request.parallel_tool_calls is not False,
            strict_schemas=strict_schemas,
        )

    def _collect_reasoning(self, items: list[Item]) -> None:
        has_reasoning = any(item.type is ItemType.REASONING for item in items)
        if has_reasoning and self._dialect.needs_reasoning_cache and self._history is not None:
            assert self._reasoning_cache is not None
            self._reasoning_cache.collect_reasoning(items)

    @cached_property
    def _history(self) -> Request | None:
        with suppress(ProxyError):
            request = self._parse_subset(self._dialect.history_fields)[0]
            order_history(request, self._adapter.issuer)
            if self._dialect.needs_reasoning_cache:
                self._reasoning_cache = ReasoningCache(
                    self._store, self._adapter.name, self._adapter.issuer, request
                )
            return request
        return None

    def _parse_subset(self, names: Iterable[str]) -> tuple[Request, Writer, ToolRegistry]:
        fields = {name: Raw(b"[]") for name in self._dialect.history_fields[:1]}
        fields |= {name: self._fields[name] for name in ("model", *names) if name in self._fields}
        tool_registry = _VerbatimRegistry()
        request, writer = self._dialect.parse_request(encode(fields), fields, tool_registry)
        request.model, request.dialect = self._model, self._dialect.name
        request.tools = tool_registry.tools
        return request, writer, tool_registry


class GuardedRelay:
    """The `Sink` of a relayed turn. `relay` receives the frames, and a bridge the neutral events.

    The bridge validates calls and collects reasoning. Its output is discarded, unless the adapter
    emits `START_TRANSLATION` for a response that is not in the form that the client requested.
    """

    def __init__(
        self, relay: Sink, passthrough: Passthrough, budget: Budget, *, stream: bool
    ) -> None:
        self._output = relay
        self._create_bridge = partial(passthrough.create_bridge, budget)
        self._stream = stream
        self._bridge: Bridge | None = None
        self._has_unchecked_events = False
        self._terminal_events: list[RelayedEvent] = []

    def push_event(self, event: Event) -> None:
        if type(event) is RelayedBatch:
            self._output.push_event(event)
        elif event is START_TRANSLATION:
            self._output = self._bridge = self._create_bridge(stream=self._stream)
        elif type(event) is RelayedEvent:
            if event.is_terminal:
                self._terminal_events.append(event)
            else:
                self._output.push_event(event)
        else:
            if self._bridge is None:
                self._bridge = self._create_bridge(stream=False)
            self._has_unchecked_events = self._bridge is not self._output
            self._bridge.push_event(event)

    def take_output(self) -> bytes:
        if self._has_unchecked_events and self._bridge is not None:
            self._has_unchecked_events = False
            self._bridge.take_output()  # applies the budget
        return self._output.take_output()

    def render_heartbeat(self) -> bytes:
        return self._output.render_heartbeat()

    def render_finish(self, finish: Finish) -> bytes:
        if self._bridge is not None and self._bridge is not self._output:
            self._bridge.render_finish(finish)
        for event in self._terminal_events:
            self._output.push_event(event)
        return self._output.render_finish(finish)

    def render_failure(self, error: ProxyError) -> bytes:
        return self._output.render_failure(error)


def redact_upstream_error(
    error: ProxyError, dialect: Dialect, secrets: Collection[str]
) -> UpstreamError | None:
    """Return the provider's form of `error` without `secrets`, if it is valid in `dialect`."""
    upstream = error.upstream
    if upstream is None or not 400 <= upstream.status < 600:
        return None
    try:
        document = decode_json(upstream.body, Json)
    except ValueError, RecursionError:
        return None
    if not dialect.is_native_error(document, error):
        return None
    text = encode_text(document)  # without the escapes that could conceal a secret
    escaped_secrets = [encode_text(secret)[1:-1] for secret in secrets]
    redacted_text = redact_secrets(text, escaped_secrets)
    headers = dict(upstream.headers)
    if (delay_seconds := dialect.get_retry_after(error)) is not None:
        headers["retry-after"] = str(math.ceil(delay_seconds))
    body = upstream.body if redacted_text == text else redacted_text.encode()
    return UpstreamError(upstream.status, headers, body)
