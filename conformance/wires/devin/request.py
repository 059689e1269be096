"""Parsing of GetChatMessage requests."""

from collections.abc import Iterator

from conformance.codecs import connect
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
    parse_arguments,
    system,
)
from conformance.model.json_data import as_object, parse_json
from conformance.wires.devin import devin_pb2 as pb

# The service rejects a temperature of 0, so values up to this threshold represent 0.
_ZERO_TEMPERATURE_THRESHOLD = 0.001


def decode_chat_request(body: bytes) -> pb.ChatRequest | None:
    """Decode `body`. Return None unless it is exactly one frame with a valid message."""
    envelopes, remainder = connect.split_frames(body)
    if len(envelopes) != 1 or remainder or envelopes[0].is_end:
        return None
    return connect.parse_message(pb.ChatRequest, envelopes[0].payload)


def parse_prompt(request: pb.ChatRequest) -> Prompt:
    """Parse `request` as a prompt."""
    settings = request.configuration
    items: list[Item] = [system(request.prompt)] if request.prompt else []
    temperature = (
        settings.temperature if settings.temperature > _ZERO_TEMPERATURE_THRESHOLD else 0.0
    )
    return Prompt(
        items=items
        + [item for entry in request.chat_message_prompts for item in _parse_items(entry)],
        tools=[
            Tool(tool.name, tool.description, as_object(parse_json(tool.json_schema_string)))
            for tool in request.tools
        ],
        parallel_calls=False if request.disable_parallel_tool_calls else None,
        temperature=temperature if settings.HasField("temperature") else None,
        top_p=settings.top_p if settings.HasField("top_p") else None,
        max_tokens=settings.max_tokens or None,
        model=request.chat_model_uid,
    )


def _parse_items(entry: pb.ChatPrompt) -> Iterator[Item]:
    images = (Media(image.mime_type, image.base64_data) for image in entry.images)
    parts: tuple[Part, ...] = (entry.prompt, *images) if entry.prompt else tuple(images)
    if entry.source == pb.TOOL:
        yield Result(parts, entry.tool_call_id, entry.tool_result_is_error)
        return
    if entry.thinking or entry.signature:
        yield ReasoningBlock(entry.thinking, entry.signature or None)
    if parts:
        yield Message(parts, "assistant" if entry.source == pb.ASSISTANT else "user")
    for call in entry.tool_calls:
        yield Call(call.name, parse_arguments(call.arguments_json), call.id)
