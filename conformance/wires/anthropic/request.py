"""Parsing of Messages requests."""

from collections.abc import Iterator
from typing import Any

from conformance.clients.messages.answer import parse_block
from conformance.clients.search import is_search_tool, parse_search_tool
from conformance.model.conversation import (
    Item,
    Media,
    Message,
    Named,
    Part,
    Prompt,
    RemoteImage,
    Result,
    Tool,
    ToolChoice,
)
from conformance.model.json_data import Json, as_list, as_object, as_objects, as_string, get_path

_TOOL_CHOICES: dict[str, ToolChoice] = {"auto": "auto", "none": "none", "any": "required"}


def get_blocks(content: Any) -> list[Json]:
    """Return the blocks of `content`, converting a string to one text block."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else as_objects(content)


def is_thinking_enabled(body: Json) -> bool:
    """Return whether the request `body` enables thinking."""
    return get_path(body, "thinking", "type") in ("enabled", "adaptive")


def parse_prompt(body: Json) -> Prompt:
    """Parse the request `body`."""
    items: list[Item] = [
        Message((_parse_part(block),), "system") for block in get_blocks(body.get("system"))
    ]
    for message in as_objects(body.get("messages")):
        items += _parse_items(message)
    choice = as_object(body.get("tool_choice"))
    return Prompt(
        items=items,
        tools=[
            _parse_tool(tool) for tool in as_objects(body.get("tools")) if not is_search_tool(tool)
        ],
        web_search=parse_search_tool(body),
        tool_choice=_parse_tool_choice(choice),
        parallel_calls=False if choice.get("disable_parallel_tool_use") else None,
        temperature=body.get("temperature"),
        top_p=body.get("top_p"),
        max_tokens=body.get("max_tokens"),
        stop=as_list(body.get("stop_sequences")),
        effort=get_path(body, "output_config", "effort")
        or ("on" if is_thinking_enabled(body) else None),
        schema=get_path(body, "output_config", "format", "schema")
        or get_path(body, "output_format", "schema"),
        stream=body.get("stream") is True,
        model=body.get("model"),
    )


def _parse_items(message: Json) -> Iterator[Item]:
    for block in get_blocks(message.get("content")):
        if message.get("role") == "assistant":
            yield from filter(None, [parse_block(block)])
        elif block.get("type") == "tool_result":
            parts = tuple(
                _parse_part(result_block) for result_block in get_blocks(block.get("content"))
            )
            yield Result(parts, as_string(block.get("tool_use_id")), block.get("is_error") is True)
        else:
            yield Message(
                (_parse_part(block),), "system" if message.get("role") == "system" else "user"
            )


def _parse_part(block: Json) -> Part:
    source = as_object(block.get("source"))
    if source.get("type") == "base64":
        return Media(as_string(source.get("media_type")), as_string(source.get("data")))
    if source.get("type") == "url":
        return RemoteImage(as_string(source.get("url")))
    return as_string(block.get("text"))


def _parse_tool(tool: Json) -> Tool:
    name, description = as_string(tool.get("name")), as_string(tool.get("description"))
    return Tool(name, description, as_object(tool.get("input_schema")), tool.get("strict"))


def _parse_tool_choice(choice: Json) -> ToolChoice | None:
    if choice.get("type") == "tool":
        return Named(as_string(choice.get("name")))
    return _TOOL_CHOICES.get(as_string(choice.get("type")))
