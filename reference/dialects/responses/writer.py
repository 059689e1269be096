"""Rendering of a Responses stream or document."""

import math
import time

from msgspec import Raw

from reference.dialects import Fields
from reference.dialects.logprobs import build_logprobs
from reference.dialects.responses.client_tools import CLIENT_TOOLS, build_call_fields
from reference.dialects.responses.search import build_search_fields
from reference.dialects.search import build_url_citation
from reference.framing.sse import encode_sse_event
from reference.model import envelope
from reference.model.answer import Item, ItemType, Writer
from reference.model.errors import (
    CONTEXT_OVERFLOW,
    QUOTA_EXHAUSTED,
    ProxyError,
)
from reference.model.events import Citation, Finish, Stop, Usage
from reference.model.json_codec import encode, omit_none_values
from reference.model.names import generate_id
from reference.model.request import Json
from reference.model.search import PROXY_MARKER
from reference.model.tools import unwrap_input

# An SSE comment would not reset Codex's idle timer. This has no sequence number, so it is also
# valid in a relayed stream.
HEARTBEAT = encode_sse_event(b"response.heartbeat", b'{"type":"response.heartbeat"}')
DEFAULT_RETRY_DELAY_SECONDS = 1
_EVENT_PREFIX = b'event: response.%b\ndata: {"type":"response.%b",'
_ECHOED_FIELDS: Json = {
    "model": "",
    "instructions": None,
    "tools": [],
    "tool_choice": "auto",
    "parallel_tool_calls": True,
    "max_output_tokens": None,
    "temperature": 1,
    "top_p": 1,
    "reasoning": None,
    "text": {"format": {"type": "text"}},
    "metadata": {},
    "presence_penalty": 0,
    "frequency_penalty": 0,
    "max_tool_calls": None,
    "safety_identifier": None,
    "prompt_cache_key": None,
    "previous_response_id": None,
    "store": True,
}
_CONSTANT_FIELDS: Json = {
    "object": "response",
    "background": False,
    "truncation": "disabled",
    "top_logprobs": 0,
    "service_tier": "default",
}
_ID_PREFIXES = {
    "function": "fc",
    "custom": "ctc",
    "search": "tsc",
    "shell": "sh",
    "local_shell": "lsh",
    "apply_patch": "apc",
}


def get_retry_after(error: ProxyError) -> float | None:
    """Return `Retry-After` for `error`, in seconds.

    Without it, Codex does not retry a 429, and skips its stream retries after a 503 overload.
    """
    if (
        error.retry_after_seconds is None
        and error.status in (429, 503)
        and error.code != QUOTA_EXHAUSTED
    ):
        return DEFAULT_RETRY_DELAY_SECONDS
    return error.retry_after_seconds


def build_stream_error(error: ProxyError) -> Json:
    """Return the in-stream form of `error`. Codex decides whether to retry by its code alone."""
    code, message = error.code, error.message
    if code == "rate_limit_exceeded" and error.retry_after_seconds is not None:
        message += f" Please try again in {math.ceil(error.retry_after_seconds)}s."
    elif code in ("server_is_overloaded", "upstream_server_error"):
        code = "server_error"
    elif error.status in (400, 404, 413) and code != CONTEXT_OVERFLOW:
        code = "invalid_prompt"
    return {"code": code, "message": message, "type": error.type}


def build_usage(usage: Usage) -> Json:
    """Return the Responses form of `usage`."""
    details = {"cached_tokens": usage.cached, "cache_write_tokens": usage.cache_write}
    return {
        "input_tokens": usage.input,
        "input_tokens_details": details,
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": usage.reasoning},
        "total_tokens": usage.input + usage.output,
        **usage.extra,
    }


def _build_text_part(text: str, citations: tuple[Citation, ...] = ()) -> Json:
    annotations = [{"type": "url_citation", **build_url_citation(entry)} for entry in citations]
    return {"type": "output_text", "text": text, "annotations": annotations, "logprobs": []}


class ResponsesWriter(Writer):
    """A writer for Responses. It writes a refusal as text, since Codex drops a `refusal` part."""

    def __init__(self, fields: Fields, *, hide_reasoning: bool = False) -> None:
        super().__init__()
        self._hide_reasoning = hide_reasoning
        self._sequence_number = 0
        self._output: list[Json] = []
        self._final_response: Raw | None = None
        self._item_id = ""
        self._item_members = b""  # the open item's id and index, as JSON members
        self._delta_prefix = b""
        static_fields = {
            "id": generate_id("resp"),
            "created_at": int(time.time()),
            **_CONSTANT_FIELDS,
            **_ECHOED_FIELDS,
        }
        for name in _ECHOED_FIELDS.keys() & fields.keys():
            if len(fields[name]) != 4 or bytes(fields[name]) != b"null":
                static_fields[name] = fields[name]
        # Echoed fields are the client's own bytes, whose line breaks would end a `data:` line.
        self._static_json = encode(static_fields)[:-1].replace(b"\n", b"").replace(b"\r", b"")

    def write_start(self) -> None:
        response = self._render_response("in_progress")
        self._write_event(b"created", {"response": response})
        self._write_event(b"in_progress", {"response": response})

    def open_item(self, item: Item) -> None:
        self._item_id = _generate_item_id(item)
        self._delta_prefix = b""
        self._item_members = b'"item_id":"%b","output_index":%d,' % (
            self._item_id.encode(),
            len(self._output),
        )
        if item.tool.tool_type not in CLIENT_TOOLS:  # those are added when they are complete
            self._write_item_event(b"added", _build_initial_item(item, self._item_id))
        if item.type in (ItemType.TEXT, ItemType.REFUSAL):
            self._write_content_event(
                b"content_part.added", {"content_index": 0, "part": _build_text_part("")}
            )

    def write_delta(self, item: Item, text: str) -> None:
        if not self._delta_prefix and not self._begin_deltas(item):
            return
        self.chunks.append(
            b'%b%b,"sequence_number":%d}\n\n'
            % (self._delta_prefix, encode(text), self._sequence_number)
        )
        self._sequence_number += 1

    def _begin_deltas(self, item: Item) -> bool:
        """Precompute the prefix of the deltas of `item`. Return False if none are streamed."""
        if item.type is ItemType.CALL:
            if item.tool.tool_type != "function":
                return False
            name, members = b"function_call_arguments.delta", b""
        elif item.type is ItemType.REASONING:
            if self._hide_reasoning or item.is_hosted_output:
                return False
            part = {"type": "summary_text", "text": ""}
            self._write_content_event(
                b"reasoning_summary_part.added", {"summary_index": 0, "part": part}
            )
            name, members = b"reasoning_summary_text.delta", b'"summary_index":0,'
        else:
            name, members = b"output_text.delta", b'"content_index":0,"logprobs":[],'
        self._delta_prefix = (
            _EVENT_PREFIX % (name, name) + self._item_members + members + b'"delta":'
        )
        return True

    def close_item(self, item: Item) -> None:
        final_item = self._build_final_item(item, self._item_id)
        if item.tool.tool_type in CLIENT_TOOLS:
            # Clients require the `action` or `operation` in the first event too.
            self._write_item_event(b"added", final_item | {"status": "in_progress"})
        match final_item["type"]:
            case "message":
                part = final_item["content"][0]
                if part["logprobs"]:  # some clients read them only from deltas
                    delta = {"content_index": 0, "delta": "", "logprobs": part["logprobs"]}
                    self._write_content_event(b"output_text.delta", delta)
                for index, annotation in enumerate(part["annotations"]):
                    self._write_content_event(
                        b"output_text.annotation.added",
                        {"content_index": 0, "annotation_index": index, "annotation": annotation},
                    )
                text = {"content_index": 0, "text": part["text"], "logprobs": part["logprobs"]}
                self._write_content_event(b"output_text.done", text)
                self._write_content_event(b"content_part.done", {"content_index": 0, "part": part})
            case "reasoning" if final_item["summary"]:
                part = final_item["summary"][0]
                text = {"summary_index": 0, "text": part["text"]}
                self._write_content_event(b"reasoning_summary_text.done", text)
                self._write_content_event(
                    b"reasoning_summary_part.done", {"summary_index": 0, "part": part}
                )
            case "web_search_call" if final_item["status"] == "completed":
                for state in (b"in_progress", b"searching", b"completed"):
                    self._write_event(
                        b"web_search_call." + state,
                        {"item_id": self._item_id, "output_index": len(self._output)},
                    )
            case "function_call":
                call = {"name": final_item["name"], "arguments": final_item["arguments"]}
                self._write_content_event(b"function_call_arguments.done", call)
            case "custom_tool_call":
                self._write_content_event(
                    b"custom_tool_call_input.delta", {"delta": final_item["input"]}
                )
                self._write_content_event(
                    b"custom_tool_call_input.done", {"input": final_item["input"]}
                )
        self._write_item_event(b"done", final_item)
        self._output.append(final_item)

    def write_heartbeat(self) -> None:
        self.chunks.append(HEARTBEAT)

    def write_finish(self, items: list[Item], finish: Finish) -> None:
        name = b"completed" if finish.stop is Stop.END else b"incomplete"
        self._write_event(name, {"response": self._render_final_response(finish)})

    def write_failure(self, error: ProxyError) -> None:
        fields: Json = {
            "error": build_stream_error(error),
            "usage": error.usage and build_usage(error.usage),
        }
        if error.retryable is not None:
            fields["retryable"] = error.retryable
        self._write_event(b"failed", {"response": self._render_response("failed", **fields)})

    def render_document(self, items: list[Item], finish: Finish) -> bytes:
        self._output = [self._build_final_item(item, _generate_item_id(item)) for item in items]
        return bytes(self._render_final_response(finish))

    def _build_final_item(self, item: Item, item_id: str) -> Json:
        final_item = _build_initial_item(item, item_id)
        if item.is_hosted_output:
            outputs = [{"type": "logs", "logs": item.text}]
            return final_item | {"status": "completed", "outputs": outputs}
        if item.type is ItemType.REASONING:
            reasoning = item.reasoning
            if reasoning.text and not self._hide_reasoning:
                final_item["summary"] = [{"type": "summary_text", "text": reasoning.text}]
            if reasoning.state or self._hide_reasoning:
                final_item["encrypted_content"] = envelope.encode_reasoning(reasoning)
            return final_item
        if item.search is not None:
            return final_item | build_search_fields(item.search)
        final_item["status"] = "completed" if item.is_complete else "incomplete"
        if item.type is not ItemType.CALL:
            final_item["content"] = [part := _build_text_part(item.text, item.citations)]
            if item.logprobs:
                part["logprobs"] = build_logprobs(item)
        elif tool := CLIENT_TOOLS.get(item.tool.tool_type):
            final_item |= build_call_fields(tool, item.arguments)
        elif item.tool.tool_type == "custom":
            final_item["input"] = unwrap_input(item.arguments)
        else:
            final_item["arguments"] = (
                item.arguments if item.tool.tool_type == "search" else item.text
            )
        return final_item

    def _render_final_response(self, finish: Finish) -> Raw:
        fields: Json = {"usage": build_usage(finish.usage)}
        if finish.end_turn is not None:
            fields["end_turn"] = finish.end_turn
        if finish.stop is Stop.END:
            status, fields["completed_at"] = "completed", int(time.time())
        else:
            details = {
                "reason": finish.cause,
                "message": finish.message,
                "retryable": finish.retryable,
            }
            status, fields["incomplete_details"] = "incomplete", omit_none_values(details)
        self._final_response = self._render_response(status, **fields)
        return self._final_response

    def get_final_response(self) -> bytes | None:
        """Return the response object, once the turn has finished."""
        return None if self._final_response is None else bytes(self._final_response)

    def _render_response(self, status: str, **fields: object) -> Raw:
        empty_fields = {
            "error": None,
            "incomplete_details": None,
            "usage": None,
            "completed_at": None,
        }
        dynamic_json = encode({"status": status, "output": self._output, **empty_fields, **fields})
        return Raw(b"%b,%b" % (self._static_json, dynamic_json[1:]))

    def _write_item_event(self, event_suffix: bytes, item: Json) -> None:
        self._write_event(
            b"output_item." + event_suffix, {"output_index": len(self._output), "item": item}
        )

    def _write_content_event(self, name: bytes, fields: Json) -> None:
        self._write_event(name, fields, self._item_members)

    def _write_event(self, name: bytes, fields: Json, item_members: bytes = b"") -> None:
        prefix, members = _EVENT_PREFIX % (name, name), encode(fields)[1:]
        self.chunks.append(
            b'%b"sequence_number":%d,%b%b\n\n'
            % (prefix, self._sequence_number, item_members, members)
        )
        self._sequence_number += 1


def _generate_item_id(item: Item) -> str:
    if item.type is ItemType.CALL:
        return generate_id(_ID_PREFIXES[item.tool.tool_type])
    if item.type is ItemType.SEARCH:
        return generate_id(f"ws_{PROXY_MARKER}")
    if item.is_hosted_output:
        return generate_id(f"ci_{PROXY_MARKER}")
    return generate_id("rs" if item.type is ItemType.REASONING else "msg")


def _build_initial_item(item: Item, item_id: str) -> Json:
    if item.is_hosted_output:
        return {
            "id": item_id,
            "type": "code_interpreter_call",
            "status": "in_progress",
            "container_id": "",
            "code": None,
            "outputs": None,
        }
    if item.type is ItemType.REASONING:
        return {"id": item_id, "type": "reasoning", "summary": []}
    fields: Json = {"id": item_id, "status": "in_progress"}
    if item.search is not None:
        return build_search_fields(item.search) | fields | {"type": "web_search_call"}
    if item.type is not ItemType.CALL:
        fields |= {"type": "message", "role": "assistant", "content": []}
        if item.phase:
            fields["phase"] = item.phase
        return fields
    fields["call_id"] = item.call_id
    if item.tool.tool_type in CLIENT_TOOLS:
        return fields
    if item.tool.tool_type == "search":
        return fields | {"type": "tool_search_call", "execution": "client", "arguments": {}}
    fields["name"] = item.tool.name
    if item.tool.namespace:
        fields["namespace"] = item.tool.namespace
    if item.tool.tool_type == "custom":
        return fields | {"type": "custom_tool_call", "input": ""}
    return fields | {"type": "function_call", "arguments": ""}
