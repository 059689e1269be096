"""Translation of a neutral request to a Messages body."""

import base64
from collections.abc import Iterable

from reference.adapters.anthropic.schema import convert_to_subset
from reference.adapters.anthropic.search import build_search_tool
from reference.adapters.anthropic.thinking import build_generation_options
from reference.model.content import build_unsupported_file_error
from reference.model.errors import build_invalid_request_error
from reference.model.request import (
    Assistant,
    Content,
    File,
    Image,
    Json,
    Media,
    PastSearch,
    Reasoning,
    Request,
    Text,
    Tool,
    ToolCall,
    ToolResult,
    ToolResults,
)
from reference.model.schemas import flatten_root
from reference.model.settings import Settings
from reference.model.tools import get_call_arguments

MAX_CACHE_MARKERS = 4
JSON_MODE_PROMPT = "Reply with one JSON object and nothing else."
_TOOL_CHOICE_TYPES = {"auto": "auto", "none": "none", "required": "any", "named": "tool"}


def build_body(request: Request, settings: Settings) -> Json:
    """Return the body for `request`. Raises a 400 for a feature that the model lacks."""
    body: Json = {**request.extra, "model": request.model, "stream": True}
    body |= build_generation_options(request, settings)
    system = _build_blocks(request.system)
    if request.format is not None:
        if (schema := request.format.described_schema) is None:
            system.append({"type": "text", "text": JSON_MODE_PROMPT})
        else:
            output_format = {
                "type": "json_schema",
                "schema": convert_to_subset(schema),
            }
            body.setdefault("output_config", {})["format"] = output_format
    if system:
        body["system"] = system
    body["messages"] = build_messages(request)
    if request.tools or request.web_search:
        body["tools"] = [_build_tool(tool) for tool in request.tools]
        if request.web_search:
            body["tools"].append(build_search_tool(request.web_search))
        body["tool_choice"] = _build_tool_choice(request)
    if request.stop:
        body["stop_sequences"] = request.stop
    if request.user:
        body["metadata"] = {"user_id": request.user}
    limit_cache_markers(body, auto_cache=request.cache_key is not None)
    return body


def _build_tool(tool: Tool) -> Json:
    spec: Json = {"name": tool.name, "description": tool.description}
    spec["input_schema"] = flatten_root(tool.parameters)
    if tool.strict:
        spec |= {"strict": True, "input_schema": convert_to_subset(spec["input_schema"])}
    return _add_cache_marker(spec, tool.cache)


def _build_tool_choice(request: Request) -> Json:
    mode = request.tool_choice.mode
    choice: Json = {"type": _TOOL_CHOICE_TYPES[mode]}
    if mode == "named":
        choice["name"] = request.tool_choice.name
    if request.parallel_tool_calls is False and mode != "none":
        choice["disable_parallel_tool_use"] = True
    return choice


def build_messages(request: Request) -> list[Json]:
    """Build `messages`. A later system message becomes user text in place, for prompt caching."""
    turns: list[Json] = []
    for message in request.messages:
        if isinstance(message, ToolResults):
            role, blocks = "user", [_build_result(result) for result in message.results]
        elif isinstance(message, Assistant):
            role, blocks = "assistant", build_assistant_blocks(message)
        else:
            role, blocks = "user", _build_blocks(message.parts)
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    if not turns or turns[0]["role"] != "user":
        turns.insert(0, _build_user_message("(The conversation starts here.)"))
    if turns[-1]["role"] == "assistant":
        last_block = turns[-1]["content"][-1]
        if request.capabilities.supports_prefill and last_block["type"] == "text":
            last_block["text"] = last_block["text"].rstrip()
        else:
            turns.append(_build_user_message("Continue."))
    return turns


def _build_user_message(text: str) -> Json:
    return {"role": "user", "content": [{"type": "text", "text": text}]}


def build_assistant_blocks(message: Assistant) -> list[Json]:
    """Return the blocks of `message`, without unsigned reasoning, which Anthropic rejects."""
    blocks: list[Json] = []
    for part in message.parts:
        if type(part) is ToolCall:
            tool_use = {
                "type": "tool_use",
                "id": part.id,
                "name": part.name,
                "input": get_call_arguments(part),
            }
            blocks.append(_add_cache_marker(tool_use, part.cache))
        elif type(part) is PastSearch:
            blocks += map(dict, part.native_items)
        elif type(part) is Text:
            blocks += _build_blocks([part])
        elif type(part) is Reasoning and part.state is not None:
            blocks.append(
                {"type": "redacted_thinking", "data": part.state.data}
                if part.state.redacted
                else {"type": "thinking", "thinking": part.text, "signature": part.state.data}
            )
    return blocks


def _build_result(result: ToolResult) -> Json:
    block: Json = {"type": "tool_result", "tool_use_id": result.call_id}
    block["content"] = _build_blocks(result.parts) or (
        "The call failed." if result.is_error else ""
    )
    if result.is_error:
        block["is_error"] = True
    return _add_cache_marker(block, result.cache)


def _build_blocks(parts: Iterable[Content]) -> list[Json]:
    blocks = []
    for part in parts:
        if isinstance(part, Text):
            if part.text.isspace():
                continue
            block: Json = {"type": "text", "text": part.text}
        elif isinstance(part, Image):
            block = {"type": "image", "source": _build_source(part)}
        else:
            block = _build_document(part)
        blocks.append(_add_cache_marker(block, part.cache))
    return blocks


def _build_source(media: Media) -> Json:
    if media.url:
        return {"type": "url", "url": media.url}
    return {"type": "base64", "media_type": media.media_type, "data": media.data}


def _build_document(file: File) -> Json:
    if file.media_type.startswith("text/") and file.data:
        try:
            text = base64.b64decode(file.data).decode()
        except ValueError:
            raise build_invalid_request_error(
                "A text file must be UTF-8, in base64.", "file_data"
            ) from None
        source = {"type": "text", "media_type": "text/plain", "data": text}
    elif file.media_type in ("application/pdf", ""):
        source = _build_source(file)
    else:
        raise build_unsupported_file_error(file)
    return {"type": "document", "source": source} | ({"title": file.name} if file.name else {})


def _add_cache_marker(block: Json, cache: Json | None) -> Json:
    if cache:
        block["cache_control"] = cache
    return block


def _get_blocks(content: object) -> list[Json]:
    return content if isinstance(content, list) else []


def limit_cache_markers(body: Json, *, auto_cache: bool) -> None:
    """Keep the last four markers in `body`. With none and `auto_cache`, mark the prefix."""
    blocks = [*_get_blocks(body.get("tools")), *_get_blocks(body.get("system"))]
    static_prefix_end = blocks[-1:]
    for turn in body["messages"]:
        blocks += _get_blocks(turn["content"])
    marked_blocks = [block for block in blocks if "cache_control" in block]
    for block in marked_blocks[:-MAX_CACHE_MARKERS]:
        del block["cache_control"]
    if auto_cache and not marked_blocks:
        for block in (*static_prefix_end, blocks[-1]):
            block["cache_control"] = {"type": "ephemeral"}
