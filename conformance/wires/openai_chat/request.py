"""Parsing of Chat Completions requests."""

from collections.abc import Iterator
from typing import Any

from conformance.clients.search import parse_search_tool
from conformance.model.conversation import (
    AllowedTools,
    Call,
    Item,
    Message,
    Named,
    Part,
    Prompt,
    ReasoningBlock,
    Result,
    Tool,
    ToolChoice,
    parse_arguments,
    parse_media_url,
)
from conformance.model.json_data import Json, as_list, as_object, as_objects, as_string, get_path


def parse_prompt(body: Json) -> Prompt:
    """Parse the request `body`."""
    stop = body.get("stop")
    return Prompt(
        items=[
            item for message in as_objects(body.get("messages")) for item in _parse_items(message)
        ],
        tools=[
            _parse_tool(as_object(tool.get("function"))) for tool in as_objects(body.get("tools"))
        ],
        tool_choice=_parse_tool_choice(body.get("tool_choice")),
        web_search=parse_search_tool(body),
        parallel_calls=body.get("parallel_tool_calls"),
        temperature=body.get("temperature"),
        top_p=body.get("top_p"),
        max_tokens=body.get("max_completion_tokens") or body.get("max_tokens"),
        stop=[stop] if isinstance(stop, str) else as_list(stop),
        effort=body.get("reasoning_effort") or get_path(body, "reasoning", "effort"),
        schema=get_path(body, "response_format", "json_schema", "schema"),
        json_mode=get_path(body, "response_format", "type") == "json_object",
        stream=body.get("stream") is True,
        model=body.get("model"),
    )


def _parse_items(message: Json) -> Iterator[Item]:
    role, parts = message.get("role"), _parse_parts(message.get("content"))
    if role == "tool":
        yield Result(parts, as_string(message.get("tool_call_id")))
        return
    if reasoning := as_string(message.get("reasoning_content") or message.get("reasoning")):
        yield ReasoningBlock(reasoning)
    if any(parts) and role in ("system", "developer", "user", "assistant"):
        yield Message(parts, role)
    for call in as_objects(message.get("tool_calls")):
        yield _parse_call(call)


def _parse_call(call: Json) -> Call:
    call_id = as_string(call.get("id"))
    if call.get("type") == "custom":
        name, text = (as_string(get_path(call, "custom", key)) for key in ("name", "input"))
        return Call(name, text, call_id, kind="custom")
    arguments = parse_arguments(as_string(get_path(call, "function", "arguments")))
    return Call(as_string(get_path(call, "function", "name")), arguments, call_id)


def _parse_parts(content: Any) -> tuple[Part, ...]:
    if isinstance(content, str):
        return (content,)
    return tuple(_parse_part(part) for part in as_objects(content))


def _parse_part(part: Json) -> Part:
    url = (
        get_path(part, "image_url", "url")
        or part.get("image_url")
        or get_path(part, "file", "file_data")
    )
    return parse_media_url(url) if isinstance(url, str) else as_string(part.get("text"))


def _parse_tool(function: Json) -> Tool:
    name, description = as_string(function.get("name")), as_string(function.get("description"))
    return Tool(name, description, as_object(function.get("parameters")), function.get("strict"))


def _parse_tool_choice(choice: Any) -> ToolChoice | None:
    if choice in ("auto", "none", "required"):
        mode: ToolChoice = choice
        return mode
    if tools := as_objects(get_path(choice, "allowed_tools", "tools")):
        return AllowedTools(tuple(as_string(get_path(tool, "function", "name")) for tool in tools))
    name = as_string(get_path(choice, "function", "name"))
    return Named(name) if name else None
