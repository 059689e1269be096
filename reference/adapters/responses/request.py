"""Translation of a neutral request to a Responses body, for a client of another dialect."""

from collections.abc import Iterator

from reference.adapters.responses.endpoint import Endpoint, ResponsesSettings
from reference.adapters.responses.hosted_tools import SOURCES_INCLUDE, build_search_tool
from reference.model.content import build_unsupported_file_error, join_text, prefix_error_parts
from reference.model.effort import select_effort
from reference.model.json_codec import omit_none_values
from reference.model.names import shorten_label
from reference.model.request import (
    Assistant,
    Content,
    File,
    Json,
    Message,
    OutputFormat,
    PastSearch,
    Reasoning,
    Request,
    System,
    Text,
    Tool,
    ToolCall,
    ToolResult,
    ToolResults,
    WebSearch,
)
from reference.model.settings import contains_model

MIN_OUTPUT_TOKENS = 16


def build_body(request: Request, settings: ResponsesSettings, endpoint: Endpoint) -> Json:
    """Return the body for `request`."""
    model = request.model
    supports_reasoning = not (
        request.capabilities.efforts == () or contains_model(settings.no_reasoning_models, model)
    )
    effort = select_effort(settings, request)
    summary = None if request.hide_reasoning or effort == "none" else "auto"
    limit = request.max_output_tokens or settings.get_output_limit(model)
    text = {
        "format": request.format and _build_format(request.format),
        "verbosity": request.verbosity,
    }
    body: Json = {
        "model": model,
        "instructions": join_text(request.system, "\n\n") or None,
        "input": [item for message in request.messages for item in _build_items(message, endpoint)],
        "stream": True,
        "store": False,
        "include": ["reasoning.encrypted_content"] if supports_reasoning else None,
        "reasoning": omit_none_values({"effort": effort, "summary": summary}) if effort else None,
        "text": omit_none_values(text) or None,
        "max_output_tokens": limit and max(limit, MIN_OUTPUT_TOKENS),
        "temperature": request.temperature,
        "top_p": request.top_p,
        "presence_penalty": request.presence_penalty,
        "frequency_penalty": request.frequency_penalty,
        "service_tier": request.service_tier,
        "prompt_cache_key": shorten_label(request.cache_key),
        "prompt_cache_retention": None if endpoint.is_codex_backend else request.cache_retention,
        "user": shorten_label(request.user),
    }
    body |= _build_tool_options(request)
    if request.top_logprobs is not None:
        body["include"] = [*(body["include"] or ()), "message.output_text.logprobs"]
        body["top_logprobs"] = request.top_logprobs or None
    if request.web_search is not None:
        _add_search_tool(body, request.web_search)
    return omit_none_values(body)


def _add_search_tool(body: Json, search: WebSearch) -> None:
    body["tools"] = [*body.get("tools", ()), build_search_tool(search)]
    body["include"] = [*(body["include"] or ()), SOURCES_INCLUDE]
    body["max_tool_calls"] = search.max_uses
    if search.is_forced:
        # `tool_choice` can name only the preview version of the tool.
        choice = {"type": "allowed_tools", "mode": "required", "tools": [{"type": "web_search"}]}
        body["tool_choice"] = choice if len(body["tools"]) > 1 else "required"


def _build_format(output_format: OutputFormat) -> Json:
    if output_format.schema is None:
        return {"type": "json_object"}
    spec = {
        "name": output_format.name,
        "description": output_format.description,
        "schema": output_format.schema,
    }
    return omit_none_values({"type": "json_schema", **spec, "strict": bool(output_format.strict)})


def _build_tool_options(request: Request) -> Json:
    if not request.tools:
        return {}
    choice = request.tool_choice
    named_choice = {"type": "function", "name": choice.name}
    return {
        "tools": [_build_tool(tool) for tool in request.tools],
        "tool_choice": named_choice if choice.mode == "named" else choice.mode,
        "parallel_tool_calls": request.parallel_tool_calls,
    }


def _build_tool(tool: Tool) -> Json:
    """Declare `tool`. `strict` is explicit because it defaults to true only on this wire."""
    spec = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", **spec, "strict": bool(tool.strict)}


def _build_items(message: Message, endpoint: Endpoint) -> Iterator[Json]:
    if isinstance(message, ToolResults):
        yield from map(_build_output_item, message.results)
    elif isinstance(message, Assistant):
        parts = message.parts
        if endpoint.needs_adjacent_outputs:
            parts = sorted(parts, key=lambda part: type(part) is ToolCall)
        for part in parts:
            if type(part) is PastSearch:
                yield from part.native_items
            elif item := _build_assistant_item(part, endpoint):
                yield item
    else:
        role = "developer" if isinstance(message, System) else "user"
        yield {
            "type": "message",
            "role": role,
            "content": [_build_part(message_part) for message_part in message.parts],
        }


def _build_assistant_item(part: Text | Reasoning | ToolCall, endpoint: Endpoint) -> Json | None:
    """Build the item for `part`, without an id: with `store` false, ids cannot be resolved."""
    if isinstance(part, Text):
        content = [{"type": "output_text", "text": part.text, "annotations": []}]
        return {"type": "message", "role": "assistant", "content": content}
    if isinstance(part, ToolCall):
        call = {"call_id": part.id, "name": part.name, "arguments": part.arguments or "{}"}
        return {"type": "function_call", **call}
    if part.state is not None:
        summary = [{"type": "summary_text", "text": part.text}] if part.text else []
        return {"type": "reasoning", "summary": summary, "encrypted_content": part.state.data}
    if endpoint.is_deepseek:
        content = [{"type": "reasoning_text", "text": part.text}]
        return {"type": "reasoning", "summary": [], "content": content}
    return None


def _build_output_item(result: ToolResult) -> Json:
    parts = prefix_error_parts(result)
    is_text_only = all(type(part) is Text for part in parts)
    output = join_text(parts) if is_text_only else [_build_part(part) for part in parts]
    return {"type": "function_call_output", "call_id": result.call_id, "output": output}


def _build_part(part: Content) -> Json:
    if isinstance(part, Text):
        return {"type": "input_text", "text": part.text}
    if not isinstance(part, File):
        return {
            "type": "input_image",
            "image_url": part.source_url,
            "detail": part.detail or "auto",
        }
    if part.media_type.startswith(("audio/", "video/")):
        raise build_unsupported_file_error(part)
    if part.url:
        return {"type": "input_file", "file_url": part.url}
    return {
        "type": "input_file",
        "filename": part.name or "document.pdf",
        "file_data": part.source_url,
    }
