"""Translation of a neutral request to a Chat Completions body."""

import re

from reference.adapters.chat.state import read_state
from reference.adapters.chat.vendors import ChatSettings, Vendor
from reference.model.capabilities import get_capabilities
from reference.model.content import (
    IMAGE_MARKER,
    build_unsupported_file_error,
    join_text,
)
from reference.model.effort import select_effort
from reference.model.errors import build_unsupported_error
from reference.model.json_codec import encode_text, omit_none_values
from reference.model.names import shorten_label
from reference.model.request import (
    Assistant,
    Content,
    File,
    Image,
    Json,
    OutputFormat,
    Reasoning,
    Request,
    System,
    Text,
    Tool,
    ToolCall,
    ToolResults,
    User,
    WebSearch,
)
from reference.model.sampling import require_neutral_values
from reference.model.schemas import map_schema
from reference.model.settings import contains_model
from reference.model.tools import get_call_arguments, parse_arguments

_IDENTITY_PATTERN = re.compile(
    r"You are (Codex, [^.\n]{0,60}based on GPT-\d|GPT-\d(\.\d+)? running in)([^.\n]|\.\d){0,120}\."
)
NEUTRAL_IDENTITY = "You are a coding agent."
NO_REASONING = "(none)"


def build_body(request: Request, settings: ChatSettings, vendor: Vendor, host: str) -> Json:
    """Return the body for `request`. Raises a 400 for a field that `vendor` does not support."""
    options = build_options(request, settings, vendor)
    messages = build_messages(request, settings, vendor, host)
    body: Json = {**request.extra, "model": request.model, "stream": True, "messages": messages}
    if vendor.usage_on_request:
        body["stream_options"] = {"include_usage": True}
    return body | options


def build_options(request: Request, settings: ChatSettings, vendor: Vendor) -> Json:
    """Return the fields other than `messages`. Raises a 400 for one that `vendor` rejects."""
    for field in vendor.unsupported_fields:
        if getattr(request, field) is not None:
            raise build_unsupported_error(field, "this provider rejects it")
    options = _build_sampling_options(request, settings, vendor)
    options |= _build_tool_options(request, vendor)
    options |= _build_effort_options(request, settings)
    if request.web_search is not None:
        options["web_search_options"] = _build_search_options(request.web_search)
        if request.web_search.is_forced:
            options["tool_choice"] = None  # a search model always searches
    if request.format is not None:
        options["response_format"] = _build_format(request.format, vendor)
    return omit_none_values(options)


def _build_sampling_options(request: Request, settings: ChatSettings, vendor: Vendor) -> Json:
    model = request.model
    limit_field = vendor.limit_field
    # OpenAI's models have this restriction behind any gateway.
    if get_capabilities("openai", model).requires_max_completion_tokens:
        limit_field = "max_completion_tokens"
    options: Json = {
        limit_field: request.max_output_tokens or settings.get_output_limit(model),
        vendor.seed_field: request.seed,
        "top_k": request.top_k,
        "stop": request.stop,
        "presence_penalty": request.presence_penalty,
        "frequency_penalty": request.frequency_penalty,
        "logit_bias": request.logit_bias,
        "logprobs": request.top_logprobs is not None or None,
        "top_logprobs": request.top_logprobs or None,
    }
    if request.capabilities.sampling == "fixed":
        require_neutral_values(
            request, "temperature", "top_p", reason="this model accepts only the default value"
        )
    else:
        options |= {"temperature": request.temperature, "top_p": request.top_p}
    for hint in vendor.hints:
        options[hint] = shorten_label(getattr(request, hint.removeprefix("prompt_"))) or None
    return options


def _build_effort_options(request: Request, settings: ChatSettings) -> Json:
    capabilities = request.capabilities
    if request.tool_choice.is_forced and capabilities.forced_tools == "without_thinking":
        return {"thinking": {"type": "disabled"}}
    effort = select_effort(settings, request)
    if effort == "none" and capabilities.thinking_off == "disabled":
        return {"thinking": {"type": "disabled"}}
    if effort == "none" and capabilities.thinking_off == "unsupported":
        effort = "low"
    if settings.reasoning_wire_format is None:
        return {"reasoning_effort": effort}
    if request.effort == "none" and not contains_model(settings.no_reasoning_models, request.model):
        return {"reasoning": {"enabled": False}}
    return {"reasoning": effort and {"enabled": True, "effort": effort}}


def _build_format(output_format: OutputFormat, vendor: Vendor) -> Json:
    if output_format.schema is None:
        return {"type": "json_object"}
    if not vendor.json_schema:
        raise build_unsupported_error("json_schema", "this provider accepts only `json_object`")
    spec = {
        "name": output_format.name,
        "description": output_format.description,
        "schema": output_format.schema,
    }
    return {
        "type": "json_schema",
        "json_schema": omit_none_values(spec | {"strict": output_format.strict}),
    }


def _build_tool_options(request: Request, vendor: Vendor) -> Json:
    if not request.tools:
        return {}
    choice = request.tool_choice
    named_choice = {"type": "function", "function": {"name": choice.name}}
    return {
        "tools": [_build_tool(tool, vendor) for tool in request.tools],
        "tool_choice": named_choice if choice.mode == "named" else choice.mode,
        "parallel_tool_calls": request.parallel_tool_calls,
    }


def _build_tool(tool: Tool, vendor: Vendor) -> Json:
    schema = (
        map_schema(tool.parameters, simplify_schema) if vendor.plain_schemas else tool.parameters
    )
    function: Json = {"name": tool.name, "description": tool.description, "parameters": schema}
    if tool.strict is not None:
        function["strict"] = tool.strict
    return {"type": "function", "function": function}


def simplify_schema(node: Json) -> Json:
    """Simplify `node`: Kimi rejects tuples, `$ref` siblings and undefined required names."""
    if isinstance(reference := node.get("$ref"), str):
        definitions = {key: node[key] for key in ("$defs", "definitions") if key in node}
        if not reference.startswith("#"):
            return {key: value for key, value in node.items() if key != "$ref"}
        return node if definitions else {"$ref": reference}
    if isinstance(node.get("items"), list):
        node["items"] = {"anyOf": node["items"]} if node["items"] else {}
    if isinstance(node.get("required"), list) and isinstance(node.get("properties", {}), dict):
        node["required"] = [
            name for name in node["required"] if str(name) in node.get("properties", {})
        ]
    return node


def build_messages(
    request: Request, settings: ChatSettings, vendor: Vendor, host: str
) -> list[Json]:
    """Return the `messages` of `request` in the form that `vendor` accepts."""
    messages: list[Json] = []
    if system := join_text(request.system, "\n\n"):
        if not vendor.keeps_identity:
            system = _IDENTITY_PATTERN.sub(NEUTRAL_IDENTITY, system)
        messages.append({"role": "system", "content": system})
    has_single_system = vendor.strict_roles or settings.single_leading_system_message
    for message in request.messages:
        if type(message) is ToolResults:
            messages += _build_result_messages(message)
        elif type(message) is Assistant:
            if assistant_message := build_assistant_message(message, vendor, host):
                messages.append(assistant_message)
        elif type(message) is User:
            messages.append({"role": "user", "content": _build_content(message.parts)})
            if message.name and vendor.message_names:
                messages[-1]["name"] = message.name
        elif type(message) is System:
            role = "user" if has_single_system else "system"
            messages.append({"role": role, "content": join_text(message.parts, "\n\n")})
    if vendor.strict_roles and messages and messages[-1]["role"] == "assistant":
        messages[-1]["prefix"] = True
    return messages


def build_assistant_message(message: Assistant, vendor: Vendor, host: str) -> Json | None:
    """Return the entry for `message`, with the state that `host` issued, or None if it is empty."""
    entry: Json = {"role": "assistant", "content": join_text(message.parts) or None}
    calls: list[Json] = []
    reasoning_texts: list[str] = []
    next_call_fields: Json = {}
    for part in message.parts:
        if type(part) is ToolCall:
            function = {"name": part.name, "arguments": _serialize_arguments(part)}
            calls.append(
                {"id": part.id, "type": "function", "function": function, **next_call_fields}
            )
            next_call_fields = {}
        elif type(part) is Reasoning:
            reasoning_texts.append(part.text)
            if state := read_state(part.state, host):
                entry |= state.message
                next_call_fields = state.call
    if calls:
        entry["tool_calls"] = calls
    elif not entry["content"]:
        return None
    reasoning_text = "".join(reasoning_texts)
    if vendor.reasoning == "required" and (calls or reasoning_text):
        entry["reasoning_content"] = reasoning_text or NO_REASONING
    elif vendor.reasoning == "replayed" and calls and reasoning_text:
        entry["reasoning_content"] = reasoning_text
    return entry


def _serialize_arguments(call: ToolCall) -> str:
    """Return valid JSON for `call`: chat-template servers reject a history with invalid JSON."""
    return (
        call.arguments if parse_arguments(call.arguments) else encode_text(get_call_arguments(call))
    )


def _build_result_messages(tool_results: ToolResults) -> list[Json]:
    """Return the messages for `tool_results`. Media requires a user message after all results."""
    messages: list[Json] = []
    media: list[Content] = []
    for result in tool_results.results:
        texts = []
        for part in result.parts:
            if isinstance(part, Text):
                texts.append(part.text)
            else:
                texts.append(IMAGE_MARKER if type(part) is Image else "[file]")
                media.append(part)
        text = "\n".join(texts)
        content = f"Error: {text}" if result.is_error else text
        messages.append({"role": "tool", "tool_call_id": result.call_id, "content": content})
    if media:
        label = Text("Attachments from the tool results above, in order:")
        messages.append({"role": "user", "content": _build_content([label, *media])})
    return messages


def _build_content(parts: list[Content]) -> str | list[Json]:
    if all(type(part) is Text for part in parts):
        return join_text(parts)
    return [_build_part(part) for part in parts]


def _build_part(part: Content) -> Json:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    if isinstance(part, File):
        return _build_file_part(part)
    detail = "high" if part.detail == "original" else part.detail
    return {
        "type": "image_url",
        "image_url": omit_none_values({"url": part.source_url, "detail": detail}),
    }


def _build_file_part(file: File) -> Json:
    main_type, _, subtype = file.media_type.partition("/")
    if main_type == "video":
        return {"type": "video_url", "video_url": {"url": file.source_url}}
    if file.url:
        raise build_unsupported_file_error(file)
    if main_type == "audio":
        audio = {"data": file.data, "format": "mp3" if subtype == "mpeg" else subtype}
        return {"type": "input_audio", "input_audio": audio}
    return {"type": "file", "file": {"filename": file.name or "file", "file_data": file.source_url}}


def _build_search_options(search: WebSearch) -> Json:
    location = {"type": "approximate", "approximate": search.location} if search.location else None
    return omit_none_values({"search_context_size": search.context_size, "user_location": location})
