"""Parsing of Responses requests."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from conformance.clients.responses.answer import parse_item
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
    parse_media_url,
)
from conformance.model.json_data import Json, as_object, as_objects, as_string, dumps, get_path

ROLES = ("system", "developer", "user", "assistant")
_CUSTOM_TOOL_SCHEMA = {
    "type": "object",
    "properties": {"input": {"type": "string"}},
    "required": ["input"],
}


@dataclass(frozen=True)
class ToolDeclaration:
    """The declaration of a client-executed tool."""

    body: Json
    namespace: str | None = None

    @property
    def name(self) -> str:
        return as_string(self.body.get("name") or self.body.get("type"))

    @property
    def full_name(self) -> str:
        return f"{self.namespace}__{self.name}" if self.namespace else self.name

    @property
    def function_tool(self) -> Tool:
        """The equivalent function tool. A custom tool has one string parameter."""
        description = as_string(self.body.get("description"))
        if self.body.get("type") == "custom":
            grammar = as_string(get_path(self.body, "format", "definition"))
            return Tool(self.full_name, f"{description}\n{grammar}".strip(), _CUSTOM_TOOL_SCHEMA)
        schema = as_object(self.body.get("parameters"))
        return Tool(self.full_name, description, schema, self.body.get("strict") is not False)


def get_input_items(body: Json) -> list[Json]:
    """Return the input items of `body`, each with a `type`."""
    input_value = body.get("input")
    items = (
        [{"role": "user", "content": input_value}]
        if isinstance(input_value, str)
        else as_objects(input_value)
    )
    return [item if "type" in item else {"type": "message", **item} for item in items]


def parse_tool_declarations(body: Json) -> list[ToolDeclaration]:
    """Return the tools of `body`, including those added by input items and tool searches."""
    items = as_objects(body.get("input"))
    tool_items = (
        item for item in items if item.get("type") in ("additional_tools", "tool_search_output")
    )
    return [
        tool for container in (body, *tool_items) for tool in _parse_declarations(container, None)
    ]


def _parse_declarations(container: Json, namespace: str | None) -> Iterator[ToolDeclaration]:
    for tool in as_objects(container.get("tools")):
        if tool.get("type") == "namespace" and namespace is None:
            yield from _parse_declarations(tool, as_string(tool.get("name")))
        elif tool.get("type") in ("function", "custom") or tool.get("execution") == "client":
            yield ToolDeclaration(tool, namespace)


def parse_prompt(body: Json) -> Prompt:
    """Parse the request `body`."""
    instructions = as_string(body.get("instructions"))
    items: list[Item] = [Message((instructions,), "system")] if instructions else []
    return Prompt(
        items=items
        + [parsed_item for item in get_input_items(body) if (parsed_item := _parse_item(item))],
        tools=[tool.function_tool for tool in parse_tool_declarations(body)],
        tool_choice=_parse_tool_choice(body.get("tool_choice")),
        web_search=parse_search_tool(body),
        parallel_calls=body.get("parallel_tool_calls"),
        temperature=body.get("temperature"),
        top_p=body.get("top_p"),
        max_tokens=body.get("max_output_tokens"),
        effort=get_path(body, "reasoning", "effort"),
        schema=get_path(body, "text", "format", "schema"),
        json_mode=get_path(body, "text", "format", "type") == "json_object",
        stream=body.get("stream") is True,
        model=body.get("model"),
    )


def _parse_item(item: Json) -> Item | None:
    match item["type"]:
        case "message":
            parts, role = _parse_parts(item.get("content")), item.get("role")
            return Message(parts, role, item.get("phase")) if role in ROLES else None
        case "function_call_output" | "custom_tool_call_output":
            return Result(_parse_parts(item.get("output")), as_string(item.get("call_id")))
        case "tool_search_output":
            return Result((dumps(item.get("tools")),), as_string(item.get("call_id")))
    parsed_item = parse_item(item)
    if isinstance(parsed_item, ReasoningBlock):
        return replace(parsed_item, redacted=not parsed_item.text)
    if isinstance(parsed_item, Call) and parsed_item.namespace:
        return replace(parsed_item, name=ToolDeclaration(item, parsed_item.namespace).full_name)
    return parsed_item


def _parse_parts(content: Any) -> tuple[Part, ...]:
    if isinstance(content, str):
        return (content,)
    return tuple(_parse_part(part) for part in as_objects(content))


def _parse_part(part: Json) -> Part:
    url = part.get("image_url") or part.get("file_data")
    return (
        parse_media_url(url)
        if isinstance(url, str)
        else as_string(part.get("text") or part.get("refusal"))
    )


def _parse_tool_choice(choice: Any) -> ToolChoice | None:
    if choice in ("auto", "none", "required"):
        mode: ToolChoice = choice
        return mode
    if tools := as_objects(get_path(choice, "tools")):
        return AllowedTools(tuple(ToolDeclaration(tool).name for tool in tools))
    return Named(ToolDeclaration(choice).name) if isinstance(choice, dict) else None
