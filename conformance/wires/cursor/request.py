"""Parsing of a run as a prompt.

The history is sent twice: as JSON roots and as structured turns. Cursor's models read the turns,
and all other models read the roots.
"""

import base64
from collections.abc import Iterator

from conformance.model.conversation import (
    Call,
    Content,
    Item,
    Media,
    Message,
    Part,
    Prompt,
    ReasoningBlock,
    Result,
    Tool,
)
from conformance.model.json_data import as_object, as_objects, as_string, get_path, parse_json
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.run import Run
from conformance.wires.cursor.values import decode_members, decode_value


def parse_prompt(run: Run) -> Prompt:
    """Parse `run`, using the history format that its model reads."""
    items: list[Item] = [*parse_roots(run)]
    if run.model == "default" or run.model.startswith("composer-"):
        turns = list(parse_turns(run))
        items = [*_find_extra_roots(parse_roots(run), turns), *turns]
    items += _parse_user_message(run, run.request.action.send_message.message)
    return Prompt(items=items, tools=[_parse_tool(tool) for tool in run.tools], model=run.model)


def parse_roots(run: Run) -> list[Message]:
    """Parse the JSON roots of `run`."""
    return [_parse_root(run.blobs.get(blob_id) or b"") for blob_id in run.request.state.roots]


def _parse_root(data: bytes) -> Message:
    root = parse_json(data)
    content, role = get_path(root, "content"), get_path(root, "role")
    parts = [as_string(part.get("text")) for part in as_objects(content)] or [as_string(content)]
    return Message(tuple(parts), role if role in ("system", "assistant") else "user")


def _find_extra_roots(roots: list[Message], turns: list[Item]) -> Iterator[Message]:
    """Yield the `roots` with text that is absent from `turns`, such as the system prompt."""
    texts = (item.text for item in turns if isinstance(item, Content | ReasoningBlock))
    turn_lines = {line.strip() for text in texts for line in text.splitlines()} | {"", "[image]"}
    for root in roots:
        lines = (line.strip() for line in root.text.splitlines())
        if root.role == "system" or not turn_lines.issuperset(lines):
            yield root


def parse_turns(run: Run) -> Iterator[Item]:
    """Parse the structured turns of `run`."""
    for turn in run.parse_turns():
        yield from _parse_user_message(run, run.parse_blob(pb.UserMessage, turn.user_message))
        for blob_id in turn.steps:
            step = run.parse_blob(pb.Step, blob_id)
            if step.HasField("text"):
                yield Message((step.text.text,), "assistant")
            elif step.HasField("thinking"):
                yield ReasoningBlock(step.thinking.text)
            elif step.call.HasField("mcp"):
                yield parse_call(step.call.mcp.args)
                yield from _parse_result(step.call.mcp)


def parse_call(args: pb.McpArgs) -> Call:
    """Parse `args` as a tool call."""
    return Call(args.tool_name or args.name, decode_members(args.arguments), args.call_id)


def _parse_result(call: pb.ToolCall.Mcp) -> Iterator[Result]:
    result = call.result
    if result.HasField("success"):
        parts = tuple(
            _build_media(part.image.media_type, part.image.data)
            if part.HasField("image")
            else part.text.text
            for part in result.success.parts
        )
        yield Result(parts, call.args.call_id, result.success.is_error)
    elif result.WhichOneof("result"):
        yield Result((result.error.text or result.rejected.text,), call.args.call_id, True)


def _parse_user_message(run: Run, message: pb.UserMessage) -> Iterator[Message]:
    parts: list[Part] = [message.text] if message.text else []
    for image in message.selection.images:
        data = image.data or image.blob.data or run.blobs.get(image.blob_id) or b""
        parts.append(_build_media(image.media_type, data))
    if parts:
        yield Message(tuple(parts), "user")


def _build_media(media_type: str, data: bytes) -> Media:
    return Media(media_type, base64.b64encode(data).decode())


def _parse_tool(tool: pb.Tool) -> Tool:
    schema = decode_value(tool.schema) if tool.schema else parse_json(tool.schema_json)
    return Tool(tool.tool_name or tool.name, tool.description, as_object(schema))
