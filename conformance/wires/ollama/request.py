"""Parsing of an `/api/chat` request into a neutral `Prompt`."""

from collections.abc import Iterator
from typing import Any

from conformance.model.conversation import (
    Call,
    Item,
    Media,
    Message,
    Part,
    Prompt,
    ReasoningBlock,
    Result,
    Tool,
)
from conformance.model.json_data import Json, as_list, as_object, as_objects, as_string, get_path
from conformance.wires.pairing import pair_results

# The wire has no field for an image's type: Ollama detects it from the first bytes.
_MEDIA_TYPES_BY_PREFIX = {
    "iVBOR": "image/png",
    "/9j/": "image/jpeg",
    "R0lGO": "image/gif",
    "UklGR": "image/webp",
}


def parse_prompt(body: Json) -> Prompt:
    """Parse `body`. Like Ollama, ignore unknown fields, such as a top-level `temperature`."""
    options, output_format = as_object(body.get("options")), body.get("format")
    messages = as_objects(body.get("messages"))
    return Prompt(
        items=pair_results(item for message in messages for item in parse_message(message)),
        tools=[
            _parse_tool(as_object(tool.get("function"))) for tool in as_objects(body.get("tools"))
        ],
        temperature=options.get("temperature"),
        top_p=options.get("top_p"),
        max_tokens=options.get("num_predict"),
        stop=as_list(options.get("stop")),
        effort=_parse_effort(body.get("think")),
        schema=as_object(output_format) or None,
        json_mode=output_format == "json",
        stream=body.get("stream") is not False,
        model=body.get("model"),
    )


def parse_message(message: Json) -> Iterator[Item]:
    """Yield the conversation items in `message`."""
    role = message.get("role")
    images = map(_parse_image, as_list(message.get("images")))
    parts: tuple[Part, ...] = (as_string(message.get("content")), *images)
    if role == "tool":
        name = as_string(message.get("tool_name"))
        yield Result(parts, as_string(message.get("tool_call_id")), name=name)
        return
    if thinking := as_string(message.get("thinking")):
        yield ReasoningBlock(thinking)
    if any(parts) and role in ("system", "developer", "user", "assistant"):
        yield Message(parts, role)
    for call in as_objects(message.get("tool_calls")):
        arguments = as_object(get_path(call, "function", "arguments"))
        yield Call(
            as_string(get_path(call, "function", "name")), arguments, as_string(call.get("id"))
        )


def _parse_image(image: Any) -> Media:
    data = as_string(image)
    media_types = (
        media_type
        for prefix, media_type in _MEDIA_TYPES_BY_PREFIX.items()
        if data.startswith(prefix)
    )
    return Media(next(media_types, "application/octet-stream"), data)


def _parse_tool(function: Json) -> Tool:
    name, description = as_string(function.get("name")), as_string(function.get("description"))
    return Tool(name, description, as_object(function.get("parameters")))


def _parse_effort(think: Any) -> str | None:
    if isinstance(think, bool):
        return "on" if think else "none"
    return as_string(think) or None
