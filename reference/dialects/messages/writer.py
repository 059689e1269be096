"""Rendering of a Messages stream or document."""

from reference.dialects.messages.request import NATIVE_ISSUER
from reference.dialects.messages.search import build_citations, build_search_blocks
from reference.model import envelope
from reference.model.answer import Item, ItemType, Writer, require_known_stop
from reference.model.errors import CONTEXT_OVERFLOW, QUOTA_EXHAUSTED, ProxyError
from reference.model.events import Finish, Stop, Usage
from reference.model.json_codec import encode
from reference.model.names import generate_id
from reference.model.request import Json

_STOP_REASONS = {Stop.END: "end_turn", Stop.LENGTH: "max_tokens", Stop.FILTER: "refusal"}
_ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    503: "overloaded_error",
    504: "timeout_error",
}
OVERFLOW_TEXT = "prompt is too long"  # Claude Code compacts when an error contains this text
PING = b'event: ping\ndata: {"type":"ping"}\n\n'


def build_error_document(error: ProxyError) -> Json:
    """Return the Anthropic error body for `error`."""
    fallback = "api_error" if error.status >= 500 else "invalid_request_error"
    error_type = (
        "billing_error"
        if error.code == QUOTA_EXHAUSTED
        else _ERROR_TYPES.get(error.status, fallback)
    )
    message = error.message
    if error.code == CONTEXT_OVERFLOW and OVERFLOW_TEXT not in message:
        message = f"{OVERFLOW_TEXT}: {message}"
    return {"type": "error", "error": {"type": error_type, "message": message, "code": error.code}}


class MessagesWriter(Writer):
    """A writer for Messages. With `expects_thinking`, empty thinking blocks are written too."""

    def __init__(self, model: str, *, expects_thinking: bool, hide_reasoning: bool) -> None:
        super().__init__()
        self._expects_thinking = expects_thinking
        self._hide_reasoning = hide_reasoning
        self._common_fields = {
            "id": generate_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": model,
        }
        self._index = -1
        self._is_block_open = False

    def write_start(self) -> None:
        empty_fields: Json = {"content": [], "stop_reason": None, "stop_sequence": None}
        self._write_event(
            b"message_start",
            {"message": self._common_fields | empty_fields | {"usage": _build_usage(Usage(), [])}},
        )

    def open_item(self, item: Item) -> None:
        self._is_block_open = False
        if item.type is ItemType.CALL:
            self._start_block(_build_tool_use(item, {}))
        elif item.type in (ItemType.TEXT, ItemType.REFUSAL):
            self._start_block({"type": "text", "text": ""})

    def write_delta(self, item: Item, text: str) -> None:
        if item.type is ItemType.CALL:
            self._write_block_delta({"type": "input_json_delta", "partial_json": text})
        elif item.type is not ItemType.REASONING:
            self._write_block_delta({"type": "text_delta", "text": text})
        elif not self._hide_reasoning:
            self._start_thinking()
            self._write_block_delta({"type": "thinking_delta", "thinking": text})

    def close_item(self, item: Item) -> None:
        if item.type is ItemType.REASONING:
            block = self._build_reasoning_block(item)
            if block is None:
                return
            if block["type"] == "thinking":
                self._start_thinking()
                self._write_block_delta(
                    {"type": "signature_delta", "signature": block["signature"]}
                )
            else:
                self._start_block(block)
        elif item.search is not None:
            call, result = build_search_blocks(item.search)
            self._start_block(call | {"input": {}})
            arguments = encode(call["input"]).decode()
            self._write_block_delta({"type": "input_json_delta", "partial_json": arguments})
            self._write_event(b"content_block_stop", {"index": self._index})
            self._start_block(result)
        for citation in build_citations(item):
            self._write_block_delta({"type": "citations_delta", "citation": citation})
        self._write_event(b"content_block_stop", {"index": self._index})

    def write_heartbeat(self) -> None:
        self.chunks.append(PING)

    def write_finish(self, items: list[Item], finish: Finish) -> None:
        self._write_event(
            b"message_delta",
            {
                "delta": _build_stop_fields(items, finish),
                "usage": _build_usage(finish.usage, items),
            },
        )
        self.chunks.append(b'event: message_stop\ndata: {"type":"message_stop"}\n\n')

    def write_failure(self, error: ProxyError) -> None:
        self._write_event(b"error", {"error": build_error_document(error)["error"]})

    def render_document(self, items: list[Item], finish: Finish) -> bytes:
        content: list[Json] = []
        for item in items:
            if item.search is not None:
                content += build_search_blocks(item.search)
            elif block := self._build_block(item):
                content.append(block)
        document = {"content": content, "usage": _build_usage(finish.usage, items)}
        return encode(self._common_fields | document | _build_stop_fields(items, finish))

    def _build_block(self, item: Item) -> Json | None:
        if item.type is ItemType.REASONING:
            return self._build_reasoning_block(item)
        if item.type is ItemType.CALL:
            return _build_tool_use(item, item.arguments)
        block: Json = {"type": "text", "text": item.text}
        return block | {"citations": build_citations(item)} if item.citations else block

    def _build_reasoning_block(self, item: Item) -> Json | None:
        reasoning = item.reasoning
        visible_text = "" if self._hide_reasoning else reasoning.text
        state = reasoning.state
        if state is not None and state.issuer == NATIVE_ISSUER and visible_text == reasoning.text:
            signature = state.data
        elif visible_text or self._expects_thinking:
            signature = envelope.encode_reasoning(reasoning)
        else:
            return None  # `reference.pipeline.reasoning_cache` stores it instead
        if state is not None and state.redacted:
            return {"type": "redacted_thinking", "data": signature}
        return {"type": "thinking", "thinking": visible_text, "signature": signature}

    def _start_thinking(self) -> None:
        if not self._is_block_open:
            self._start_block({"type": "thinking", "thinking": "", "signature": ""})

    def _start_block(self, block: Json) -> None:
        self._index += 1
        self._is_block_open = True
        self._write_event(b"content_block_start", {"index": self._index, "content_block": block})

    def _write_block_delta(self, delta: Json) -> None:
        self._write_event(b"content_block_delta", {"index": self._index, "delta": delta})

    def _write_event(self, name: bytes, fields: Json) -> None:
        self.chunks.append(
            b'event: %b\ndata: {"type":"%b",%b\n\n' % (name, name, encode(fields)[1:])
        )


def _build_tool_use(item: Item, arguments: Json) -> Json:
    return {"type": "tool_use", "id": item.call_id, "name": item.tool.name, "input": arguments}


def _build_stop_fields(items: list[Item], finish: Finish) -> Json:
    require_known_stop(finish)
    reason = _STOP_REASONS[finish.stop]
    if finish.stop is Stop.END:
        item_types = {item.type for item in items}
        if ItemType.CALL in item_types:
            reason = "tool_use"
        elif ItemType.REFUSAL in item_types:
            reason = "refusal"
        elif finish.stop_sequence is not None:
            reason = "stop_sequence"
    return {"stop_reason": reason, "stop_sequence": finish.stop_sequence or None}


def _build_usage(usage: Usage, items: list[Item]) -> Json:
    """Return the usage object for `usage` and `items`. `input_tokens` excludes cached tokens."""
    details = {"output_tokens_details": {"thinking_tokens": usage.reasoning}}
    search_count = sum(item.search is not None and not item.search.error for item in items)
    tool_usage = {"web_search_requests": search_count, "web_fetch_requests": 0}
    return {
        "input_tokens": max(0, usage.input - usage.cached - usage.cache_write),
        "output_tokens": usage.output,
        "cache_read_input_tokens": usage.cached,
        "cache_creation_input_tokens": usage.cache_write,
        **({"server_tool_use": tool_usage} if search_count else {}),
        **(details if usage.reasoning else {}),
        **usage.extra,
    }
