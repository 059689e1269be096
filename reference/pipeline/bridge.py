"""The bridge, which orders and validates neutral events and renders them in any dialect.

Items reach the client one at a time, in the order in which they started, so items after an
unfinished call are buffered. A client runs a call as soon as it is closed, so the bridge closes
only calls whose arguments are a complete JSON object and satisfy a `strict` schema.
"""

from collections.abc import Callable, Hashable
from itertools import takewhile

from reference.model.answer import Item, ItemType, Writer
from reference.model.errors import ProxyError, build_limit_error, build_malformed_error
from reference.model.events import (
    CallDelta,
    CallEnd,
    CallStart,
    Citation,
    Event,
    Finish,
    HostedOutput,
    ItemBoundary,
    ProviderState,
    ReasoningDelta,
    RefusalDelta,
    SearchCall,
    Stop,
    TextDelta,
    TokenLogprob,
)
from reference.model.limits import Budget
from reference.model.names import escape_id, generate_id
from reference.model.request import Phase, State
from reference.model.tools import ToolRegistry, parse_arguments
from reference.pipeline.constraints import OutputLimit, OutputLimitError, StrictSchemas

ITEM_OVERHEAD_BYTES = 512  # so that empty items also count against the budget


class Bridge:
    """The `Sink` of a translated turn."""

    def __init__(
        self,
        writer: Writer,
        tool_registry: ToolRegistry,
        budget: Budget,
        *,
        stream: bool,
        issuer: str,
        used_ids: set[str],
        on_finish: Callable[[list[Item]], None] | None = None,
        allows_parallel_calls: bool = True,
        strict_schemas: StrictSchemas | None = None,
        output_limit: OutputLimit | None = None,
    ) -> None:
        self._writer = writer
        self._tool_registry = tool_registry
        self._budget = budget
        self._stream = stream
        self._issuer = issuer
        self._used_ids = used_ids
        self._on_finish = on_finish
        self._allows_parallel_calls = allows_parallel_calls
        self._strict_schemas = strict_schemas or StrictSchemas(())
        self._output_limit = output_limit
        self._dropped_call_keys: set[Hashable] = set()
        self._items: list[Item] = []
        self._calls: dict[Hashable, Item] = {}
        self._current_item: Item | None = None  # the text or reasoning that a delta extends
        self._last_content_index = -1  # of the last item that is not only provider state
        self._last_text_index = -1
        self._source_urls: set[str] = set()  # of the search items
        self._head_index = 0  # index of the first item that is not closed
        self._is_head_open = False
        self._is_started = False
        self._unbudgeted_bytes = 0

    def push_event(self, event: Event) -> None:
        if type(event) is TextDelta:
            self._append_text(ItemType.TEXT, event.text, event.phase)
        elif type(event) is ReasoningDelta:
            self._append_text(ItemType.REASONING, event.text, None)
        elif type(event) is CallDelta:
            if event.key not in self._dropped_call_keys:
                self._append_arguments(self._get_call(event.key), event.arguments)
        elif type(event) is CallStart:
            self._start_call(event)
        elif type(event) is CallEnd:
            if event.key not in self._dropped_call_keys:
                self._get_call(event.key).has_ended = True
        elif type(event) is ProviderState:
            self._attach_state(State(event.issuer or self._issuer, event.data, event.redacted))
        elif type(event) is RefusalDelta:
            self._append_text(ItemType.REFUSAL, event.text, None)
        elif type(event) is ItemBoundary:
            self._current_item = None
        elif type(event) is SearchCall:
            self._add_search(event)
        elif type(event) is HostedOutput:
            self._add_hosted_output(event.text)
        elif type(event) is Citation:
            self._attach_citation(event)
        elif type(event) is TokenLogprob:
            self._attach_logprob(event)
        else:
            raise TypeError(f"unsupported event type {type(event).__name__}")
        if self._output_limit is not None and self._output_limit.is_exceeded:
            raise OutputLimitError

    def take_output(self) -> bytes:
        self._update_budget()
        self._flush_items()
        return self._drain_output()

    def render_heartbeat(self) -> bytes:
        self._start_stream()
        self._writer.write_heartbeat()
        return self._drain_output()

    def render_finish(self, finish: Finish) -> bytes:
        self._update_budget()
        self._flush_items()
        pending_items = self._items[self._head_index :]
        for index, item in enumerate(pending_items, self._head_index):
            if item.type is ItemType.CALL:
                self._finalize_call(item, finish.stop)
            else:
                self._finalize_item(item, index, is_turn_complete=finish.stop is Stop.END)
        # A truncated call stays open, so no item can follow it.
        delivered_items = list(
            takewhile(lambda item: item.is_complete or item.type is not ItemType.CALL, self._items)
        )
        if self._on_finish is not None:
            self._on_finish(delivered_items)
        if not self._stream:
            return self._writer.render_document(delivered_items, finish)
        self._start_stream()
        for item in delivered_items[self._head_index :]:
            self._close_item(item)
        self._writer.write_finish(delivered_items, finish)
        return self._drain_output()

    def render_failure(self, error: ProxyError) -> bytes:
        if not self._stream or not (self._is_started or self._items):
            return b""
        self._start_stream()
        # Flush everything streamable, so that the output is independent of read boundaries.
        self._flush_items()
        if (
            self._head_index < len(self._items)
            and self._items[self._head_index].type is not ItemType.CALL
        ):
            self._writer.close_item(self._items[self._head_index])
        self._writer.write_failure(error)
        return self._drain_output()

    def _add_item(self, item: Item, *, is_content: bool = True) -> Item:
        if is_content:
            self._last_content_index = len(self._items)
        self._items.append(item)
        self._budget.reserve_bytes(ITEM_OVERHEAD_BYTES)
        return item

    def _append_text(self, item_type: ItemType, text: str, phase: Phase | None) -> None:
        if self._output_limit is not None:
            text = self._output_limit.truncate_delta(text)
        if not text:
            return
        item = self._current_item
        if item is None or item.type is not item_type or item.phase != phase:
            if item_type is ItemType.TEXT:
                self._last_text_index = len(self._items)
            item = self._current_item = self._add_item(Item(item_type, phase))
        item.pending_deltas.append(text)
        self._unbudgeted_bytes += len(text)

    def _attach_state(self, state: State) -> None:
        self._unbudgeted_bytes += len(state.data)
        item = self._current_item
        if item is not None and item.type is ItemType.REASONING:
            self._current_item = None
            if not state.redacted:
                item.state = state
                return
        # State without reasoning does not split a message: it is placed after the message.
        self._add_item(Item(ItemType.REASONING, state=state), is_content=False)

    def _add_search(self, search: SearchCall) -> None:
        self._current_item = None
        self._source_urls.update(source.url for source in search.sources)
        self._unbudgeted_bytes += len(repr(search))
        # Some providers report a search after the message, which remains the final answer.
        self._add_item(Item(ItemType.SEARCH, search=search), is_content=False)

    def _add_hosted_output(self, text: str) -> None:
        self._current_item = None
        self._unbudgeted_bytes += len(text)
        self._add_item(Item(ItemType.REASONING, pending_deltas=[text], is_hosted_output=True))

    def _attach_citation(self, citation: Citation) -> None:
        if self._last_text_index < (self._head_index if self._stream else 0):
            # No message is open, so only a search item can deliver the source.
            if citation.source.url not in self._source_urls:
                self._add_search(SearchCall(sources=[citation.source]))
            return
        item = self._items[self._last_text_index]
        self._budget.reserve_bytes(ITEM_OVERHEAD_BYTES + len(repr(citation)))
        text = item.text
        if citation.span_text and (start := text.find(citation.span_text)) >= 0:
            citation.start, citation.end = start, start + len(citation.span_text)
        start, end, _ = slice(citation.start, citation.end).indices(len(text))
        citation.start, citation.end = min(start, end), end
        item.citations += (citation,)

    def _attach_logprob(self, logprob: TokenLogprob) -> None:
        item = self._current_item
        if item is not None and item.type is ItemType.TEXT:
            self._unbudgeted_bytes += len(repr(logprob))
            item.logprobs = item.logprobs or []
            item.logprobs.append(logprob)

    def _start_call(self, event: CallStart) -> None:
        if self._calls and not self._allows_parallel_calls:
            # The call never enters the client's history, so no result for it is expected.
            self._dropped_call_keys.add(event.key)
            self._unbudgeted_bytes += ITEM_OVERHEAD_BYTES + len(str(event.key))
            self._current_item = None
            return
        if not event.name:
            raise build_malformed_error("a tool call has no name")
        call_id = event.id if event.id and event.id not in self._used_ids else generate_id("call")
        self._used_ids.add(call_id)
        self._unbudgeted_bytes += len(call_id) + len(event.name)
        self._current_item = None
        tool = self._tool_registry.get_origin(event.name)
        self._calls[event.key] = self._add_item(
            Item(ItemType.CALL, tool=tool, call_id=escape_id(call_id))
        )

    def _get_call(self, key: Hashable) -> Item:
        item = self._calls.get(key)
        if item is None:
            raise build_malformed_error("arguments arrived for a tool call that was not started")
        return item

    def _append_arguments(self, item: Item, arguments: str) -> None:
        if self._output_limit is not None:
            arguments = self._output_limit.truncate_delta(arguments)
        if not arguments:
            return
        if item.has_ended:
            raise build_malformed_error("arguments arrived after the end of their tool call")
        byte_count = len(arguments) if arguments.isascii() else len(arguments.encode())
        item.size_bytes += byte_count
        if item.size_bytes > self._budget.limits.argument_bytes:
            raise build_limit_error("the arguments of one call", self._budget.limits.argument_bytes)
        item.first_character = item.first_character or arguments.lstrip()[:1]
        item.pending_deltas.append(arguments)
        self._unbudgeted_bytes += byte_count

    def _update_budget(self) -> None:
        byte_count, self._unbudgeted_bytes = self._unbudgeted_bytes, 0
        self._budget.reserve_bytes(byte_count)

    def _start_stream(self) -> None:
        if not self._is_started:
            self._is_started = True
            self._writer.write_start()

    def _drain_output(self) -> bytes:
        chunks = self._writer.chunks
        data = b"".join(chunks)
        chunks.clear()
        return data

    def _flush_items(self) -> None:
        """Stream the head item, and close it if another item follows it."""
        while self._head_index < len(self._items):
            item = self._items[self._head_index]
            self._stream_item(item)
            if self._head_index >= self._last_content_index:
                return
            if item.type is not ItemType.CALL:
                self._finalize_item(item, self._head_index, is_turn_complete=False)
            elif not item.has_ended or self._complete_call(item) is not None:
                item.has_ended = (
                    False  # the stop reason determines whether it is truncated or invalid
                )
                return
            self._close_item(item)

    def _stream_item(self, item: Item) -> None:
        if self._stream and not self._is_head_open:
            self._start_stream()
            self._is_head_open = True
            self._writer.open_item(item)
        # Other arguments may be one of `EMPTY_ARGUMENTS`, which the client must receive as `{}`.
        if item.pending_deltas and (item.type is not ItemType.CALL or item.first_character == "{"):
            text = "".join(item.pending_deltas)
            item.pending_deltas.clear()
            item.streamed_deltas.append(text)
            if self._stream:
                self._writer.write_delta(item, text)

    def _close_item(self, item: Item) -> None:
        if self._stream:
            self._stream_item(item)
            self._writer.close_item(item)
        self._head_index += 1
        self._is_head_open = False

    def _finalize_item(self, item: Item, index: int, *, is_turn_complete: bool) -> None:
        has_successor = index < self._last_content_index
        item.is_complete = has_successor or is_turn_complete
        if item.is_complete and item.type is not ItemType.REASONING and item.phase is None:
            item.phase = "commentary" if has_successor or self._calls else "final_answer"

    def _finalize_call(self, item: Item, stop: Stop) -> None:
        if stop is Stop.END:
            if violation := self._complete_call(item):
                raise build_malformed_error(f"the arguments of `{item.tool.name}` {violation}")
        elif stop is Stop.LENGTH and item.first_character:
            self._complete_call(item)  # absent arguments may mean that the limit came first

    def _complete_call(self, item: Item) -> str | None:
        """Mark the call `item` as complete, or return why its arguments are invalid."""
        arguments = parse_arguments(item.text)
        if arguments is None:
            return "are not a JSON object"
        if violation := self._strict_schemas.find_violation(item.tool, arguments):
            return f"violate its `strict` schema: {violation}"
        if item.first_character != "{":
            item.pending_deltas, item.first_character = ["{}"], "{"
        item.arguments = arguments
        item.is_complete = True
        return None
