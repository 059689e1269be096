"""Rendering of a Chat Completions stream or document."""

import time

from reference.dialects import build_openai_error
from reference.dialects.logprobs import build_logprobs
from reference.dialects.search import build_url_citation
from reference.model.answer import Item, ItemType, Writer, require_known_stop
from reference.model.errors import ProxyError
from reference.model.events import Citation, Finish, Stop, Usage
from reference.model.json_codec import encode
from reference.model.names import generate_id
from reference.model.request import Json
from reference.model.tools import unwrap_input

_FIELDS = {
    ItemType.TEXT: "content",
    ItemType.REFUSAL: "refusal",
    ItemType.REASONING: "reasoning_content",
}
_FINISH_REASONS = {Stop.END: "stop", Stop.LENGTH: "length", Stop.FILTER: "content_filter"}


class ChatWriter(Writer):
    """A writer for Chat Completions. `include_usage` adds the usage chunk to a stream."""

    call_field = "tool_calls"  # also the finish reason

    def __init__(self, model: str, *, include_usage: bool, hide_reasoning: bool) -> None:
        super().__init__()
        self._include_usage = include_usage
        self._hidden_type = ItemType.REASONING if hide_reasoning else None
        self._common_fields = {
            "id": generate_id("chatcmpl"),
            "created": int(time.time()),
            "model": model,
        }
        self._prefix = (
            b"data: " + encode(self._common_fields | {"object": "chat.completion.chunk"})[:-1]
        )
        self._call_count = 0

    def write_start(self) -> None:
        self._write_chunk({"role": "assistant", "content": ""})

    def open_item(self, item: Item) -> None:
        if item.type is ItemType.CALL:
            self._call_count += 1
            if item.tool.tool_type == "function":
                function = {"name": item.tool.name, "arguments": ""}
                self._write_call_chunk(
                    {"id": item.call_id, "type": "function", "function": function}
                )

    def write_delta(self, item: Item, text: str) -> None:
        if item.type is not ItemType.CALL:
            if item.type is not self._hidden_type:
                self._write_chunk({_FIELDS[item.type]: text})
        elif item.tool.tool_type == "function":
            self._write_call_chunk({"function": {"arguments": text}})

    def close_item(self, item: Item) -> None:
        if item.type is ItemType.CALL and item.tool.tool_type == "custom":
            self._write_call_chunk(_build_complete_call(item))
        elif item.logprobs:
            choice = {
                "index": 0,
                "delta": {},
                "logprobs": _build_logprobs([item]),
                "finish_reason": None,
            }
            self.chunks.append(b'%b,"choices":[%b]}\n\n' % (self._prefix, encode(choice)))

    def write_heartbeat(self) -> None:
        self._write_chunk({})

    def write_finish(self, items: list[Item], finish: Finish) -> None:
        # One chunk has all annotations, because SDKs cannot merge a list without indices.
        if annotations := _build_annotations(items):
            self._write_chunk({"annotations": annotations})
        self._write_chunk({}, encode(self._get_finish_reason(items, finish)))
        if self._include_usage:
            usage = encode(_build_usage(finish.usage))
            self.chunks.append(b'%b,"choices":[],"usage":%b}\n\n' % (self._prefix, usage))
        self.chunks.append(b"data: [DONE]\n\n")

    def write_failure(self, error: ProxyError) -> None:
        self.chunks.append(b"data: %b\n\n" % encode(build_openai_error(error)))

    def render_document(self, items: list[Item], finish: Finish) -> bytes:
        message: Json = {"role": "assistant", "content": None, "refusal": None}
        for item_type, field in _FIELDS.items():
            text = "".join(item.text for item in items if item.type is item_type)
            if text and item_type is not self._hidden_type:
                message[field] = text
        if annotations := _build_annotations(items):
            message["annotations"] = annotations
        if calls := [_build_complete_call(item) for item in items if item.type is ItemType.CALL]:
            message[self.call_field] = self.format_calls(calls)
        choice: Json = {"index": 0, "message": message, "logprobs": _build_logprobs(items)}
        choice["finish_reason"] = self._get_finish_reason(items, finish)
        document = {
            "object": "chat.completion",
            "choices": [choice],
            "usage": _build_usage(finish.usage),
        }
        return encode(self._common_fields | document)

    def format_calls(self, calls: list[Json]) -> object:
        """Return the value of `call_field` for the complete or partial `calls`."""
        return calls

    def _get_finish_reason(self, items: list[Item], finish: Finish) -> str:
        require_known_stop(finish)
        if finish.stop is Stop.END and any(item.type is ItemType.CALL for item in items):
            return self.call_field
        return _FINISH_REASONS[finish.stop]

    def _write_call_chunk(self, fields: Json) -> None:
        calls = [{"index": self._call_count - 1, **fields}]
        self._write_chunk({self.call_field: self.format_calls(calls)})

    def _write_chunk(self, delta: Json, finish_reason: bytes = b"null") -> None:
        self.chunks.append(
            b'%b,"choices":[{"index":0,"delta":%b,"finish_reason":%b}]}\n\n'
            % (self._prefix, encode(delta), finish_reason)
        )


class LegacyFunctionWriter(ChatWriter):
    """A writer for a request with the deprecated `functions`, which receives at most one call."""

    call_field = "function_call"

    def format_calls(self, calls: list[Json]) -> object:
        return calls[0]["function"]


def _build_logprobs(items: list[Item]) -> Json | None:
    content = [entry for item in items if item.logprobs for entry in build_logprobs(item)]
    return {"content": content, "refusal": None} if content else None


def _build_annotations(items: list[Item]) -> list[Json]:
    """Return the citations in `items`, or else the search sources, which have no other field."""
    citations: list[Json] = []
    offset = 0
    for item in items:
        if item.type is ItemType.TEXT:
            citations += (build_url_citation(citation, offset) for citation in item.citations)
            offset += sum(map(len, item.streamed_deltas + item.pending_deltas))
    if not citations:
        sources = (source for item in items if item.search for source in item.search.sources)
        citations = [build_url_citation(Citation(source), offset) for source in sources]
    return [{"type": "url_citation", "url_citation": citation} for citation in citations]


def _build_complete_call(item: Item) -> Json:
    if item.tool.tool_type == "custom":
        custom = {"name": item.tool.name, "input": unwrap_input(item.arguments)}
        return {"id": item.call_id, "type": "custom", "custom": custom}
    function = {"name": item.tool.name, "arguments": item.text}
    return {"id": item.call_id, "type": "function", "function": function}


def _build_usage(usage: Usage) -> Json:
    details = {"cached_tokens": usage.cached, "cache_write_tokens": usage.cache_write}
    return {
        "prompt_tokens": usage.input,
        "completion_tokens": usage.output,
        "total_tokens": usage.input + usage.output,
        "prompt_tokens_details": details,
        "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
        **usage.extra,
    }
