"""Parsing of `generateContent` requests."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from conformance.model.conversation import (
    AllowedTools,
    Call,
    Item,
    Media,
    Message,
    Named,
    Part,
    Prompt,
    ReasoningBlock,
    RemoteImage,
    Result,
    Tool,
    ToolChoice,
)
from conformance.model.http import Request
from conformance.model.json_data import (
    Json,
    as_list,
    as_object,
    as_objects,
    as_string,
    dumps,
    get_path,
)
from conformance.model.search import WebSearch
from conformance.wires.base import parse_json_body
from conformance.wires.pairing import pair_results
from conformance.wires.schemas import walk_subschemas
from conformance.wires.upstream_request import UpstreamRequest

STREAMING_SUFFIX, NON_STREAMING_SUFFIX = ":streamGenerateContent", ":generateContent"
_OPAQUE_FIELDS = {"args", "response", "parameters", "parametersJsonSchema", "labels"}
_OPAQUE_FIELDS |= {"responseSchema", "responseJsonSchema"}
_REPEATED_FIELDS = {"contents", "parts", "tools", "functionDeclarations"}
_MAX_FIELD_DEPTH = 12
_TOOL_CHOICES_BY_MODE: dict[str, ToolChoice] = {"AUTO": "auto", "VALIDATED": "auto", "NONE": "none"}


def is_code_assist(request: Request) -> bool:
    """Return whether `request` is for Cloud Code Assist."""
    return "/v1internal:" in request.path


def parse_request(request: Request) -> UpstreamRequest:
    """Parse `request`. The resulting body is normalized, without a Cloud Code Assist envelope."""
    document = parse_json_body(request)
    if is_code_assist(request):
        model, document = as_string(document.get("model")), as_object(document.get("request"))
    else:
        model = request.path.rpartition(":")[0].partition("/models/")[2]
    body = _normalize_fields(document, _MAX_FIELD_DEPTH)
    key = (
        request.headers.get("x-goog-api-key")
        or get_path(request.query, "key", 0)
        or request.bearer_token
    )
    return UpstreamRequest(
        request, body, _parse_prompt(body, model, request.path.endswith(STREAMING_SUFFIX)), key
    )


def to_camel_case(name: str) -> str:
    """Convert the snake-case `name` to camel case."""
    return re.sub("_([a-z])", lambda match: match[1].upper(), name) if "_" in name else name


def _normalize_fields(value: Any, depth: int) -> Any:
    """Normalize `value`: Google also accepts snake case, and an object for a one-element list."""
    if isinstance(value, list) and depth:
        return [_normalize_fields(member, depth - 1) for member in value]
    if not isinstance(value, dict) or not depth:
        return value
    fields = {}
    for raw_name, member in value.items():
        name = to_camel_case(raw_name)
        if name in _REPEATED_FIELDS and isinstance(member, dict):
            member = [member]
        if member is not None:
            fields[name] = (
                member if name in _OPAQUE_FIELDS else _normalize_fields(member, depth - 1)
            )
    return fields


def get_declarations(body: Json) -> list[Json]:
    """Return the function declarations in the request `body`."""
    tools = as_objects(body.get("tools"))
    return [function for tool in tools for function in as_objects(tool.get("functionDeclarations"))]


def get_signature(part: Json) -> str | None:
    """Return the signature of `part` as standard base64. Google accepts both alphabets."""
    text = as_string(part.get("thoughtSignature")).replace("-", "+").replace("_", "/")
    return text + "=" * (-len(text) % 4) or None


def _parse_prompt(body: Json, model: str, stream: bool) -> Prompt:
    config = as_object(body.get("generationConfig"))
    schema = config.get("responseJsonSchema") or _lowercase_types(config.get("responseSchema"))
    is_json = config.get("responseMimeType") == "application/json"
    system = as_objects(get_path(body, "systemInstruction", "parts"))
    items = [
        item for content in as_objects(body.get("contents")) for item in parse_content(content)
    ]
    return Prompt(
        items=[*(Message((_parse_part(part),), "system") for part in system), *pair_results(items)],
        tools=[_parse_tool(function) for function in get_declarations(body)],
        web_search=_parse_search_tool(body),
        tool_choice=_parse_tool_choice(
            as_object(get_path(body, "toolConfig", "functionCallingConfig"))
        ),
        temperature=config.get("temperature"),
        top_p=config.get("topP"),
        max_tokens=config.get("maxOutputTokens"),
        # The parser accepts a single value for a repeated field.
        stop=[stop] if isinstance(stop := config.get("stopSequences"), str) else as_list(stop),
        effort=_parse_effort(as_object(config.get("thinkingConfig"))),
        schema=schema if is_json else None,
        json_mode=is_json and not schema,
        stream=stream,
        model=model,
    )


def parse_content(content: Json) -> Iterator[Item]:
    """Parse `content`, one entry of `contents`."""
    for is_message_part, parts in groupby(as_objects(content.get("parts")), _is_message_part):
        if not is_message_part:
            yield from map(_parse_item_part, parts)
        elif any(message_parts := tuple(map(_parse_part, parts))):
            yield Message(message_parts, "assistant" if content.get("role") == "model" else "user")


def _is_message_part(part: Json) -> bool:
    return not ("functionCall" in part or "functionResponse" in part or part.get("thought"))


def _parse_item_part(part: Json) -> Item:
    if "functionCall" in part:
        call = as_object(part["functionCall"])
        name, call_id = as_string(call.get("name")), as_string(call.get("id"))
        return Call(name, call.get("args", {}), call_id, get_signature(part))
    if "functionResponse" in part:
        return _parse_result(as_object(part["functionResponse"]))
    return ReasoningBlock(as_string(part.get("text")), get_signature(part))


def _parse_result(result: Json) -> Result:
    """Parse `result`. Its response is an object, so gateways put text under an arbitrary key."""
    response = as_object(result.get("response"))
    values = list(response.values())
    is_wrapped = len(values) == 1 and isinstance(values[0], str)
    parts = (
        values[0] if is_wrapped else dumps(response),
        *map(_parse_part, as_objects(result.get("parts"))),
    )
    return Result(
        parts, as_string(result.get("id")), "error" in response, as_string(result.get("name"))
    )


def _parse_part(part: Json) -> Part:
    if inline_data := as_object(part.get("inlineData")):
        return Media(as_string(inline_data.get("mimeType")), as_string(inline_data.get("data")))
    url = as_string(get_path(part, "fileData", "fileUri"))
    return RemoteImage(url) if url else as_string(part.get("text"))


def _parse_tool(function: Json) -> Tool:
    schema = function.get("parametersJsonSchema") or _lowercase_types(function.get("parameters"))
    return Tool(
        as_string(function.get("name")), as_string(function.get("description")), as_object(schema)
    )


def _lowercase_types(schema: Any) -> Any:
    """Lowercase the types in `schema`, because Google's `Schema` accepts either case."""
    for node in walk_subschemas(schema):
        if isinstance(node.get("type"), str):
            node["type"] = node["type"].lower()
    return schema


def _parse_tool_choice(config: Json) -> ToolChoice | None:
    mode = as_string(config.get("mode")).upper()
    names = tuple(map(as_string, as_list(config.get("allowedFunctionNames"))))
    if mode == "ANY" and len(names) <= 1:
        return Named(names[0]) if names else "required"
    return AllowedTools(names) if names else _TOOL_CHOICES_BY_MODE.get(mode)


def _parse_effort(config: Json) -> str | None:
    if level := as_string(config.get("thinkingLevel")):
        return level.lower()
    if "thinkingBudget" in config:
        return "on" if config["thinkingBudget"] else "none"
    return None


def _parse_search_tool(body: Json) -> WebSearch | None:
    for tool in as_objects(body.get("tools")):
        if isinstance(options := tool.get("googleSearch", tool.get("google_search")), dict):
            return WebSearch(blocked_domains=tuple(as_list(options.get("excludeDomains"))))
    return None
