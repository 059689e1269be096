"""History as content-addressed blobs: once as JSON roots, and once as structured turns."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from uuid import uuid4

from reference.adapters.cursor import agent_pb2 as pb
from reference.adapters.cursor.calls import PROVIDER, get_wire_name
from reference.adapters.cursor.models import ModelSelection
from reference.adapters.cursor.values import encode_fields
from reference.model.content import (
    build_unsupported_file_error,
    filter_images,
    join_text,
    join_text_with_markers,
)
from reference.model.errors import build_invalid_request_error, build_unsupported_error
from reference.model.json_codec import encode
from reference.model.request import (
    Assistant,
    Content,
    File,
    Image,
    Message,
    Reasoning,
    Text,
    ToolCall,
    ToolResult,
    ToolResults,
)
from reference.model.tools import get_call_arguments

Blobs = dict[bytes, bytes]
Root = tuple[str, str]  # a role and its text
_AGENT_MODE = 1


class HistoryBuilder:
    """Writes messages into `state`, and their content into `blobs`."""

    def __init__(self, model: ModelSelection, state: pb.ConversationState, blobs: Blobs) -> None:
        self._model = model
        self._state = state
        self._blobs = blobs
        self._roots: list[Root] = []
        self._turns: list[pb.Turn.Agent] = []

    def add_system(self, text: str) -> None:
        """Append the system prompt `text`."""
        self._state.roots.append(self._store_blob(encode({"role": "system", "content": text})))

    def add_messages(self, messages: Sequence[Message], max_root_count: int | None) -> None:
        """Append `messages`, as at most `max_root_count` roots."""
        for index, message in enumerate(messages):
            if isinstance(message, Assistant):
                next_messages = messages[index + 1 : index + 2]
                results = [
                    result
                    for next_message in next_messages
                    if type(next_message) is ToolResults
                    for result in next_message.results
                ]
                self._add_assistant_message(message, results)
            elif not isinstance(message, ToolResults):
                self._roots.append(("user", join_text_with_markers(message.parts)))
                self._open_turn(message.parts)
        for role, text in _merge_oldest_roots(self._roots, max_root_count):
            root = {"role": role, "content": [{"type": "text", "text": text}]}
            self._state.roots.append(self._store_blob(encode(root)))
        for turn in self._turns:
            self._state.turns.append(self._store_blob(pb.Turn(agent=turn).SerializeToString()))

    def build_user_message(self, parts: Sequence[Content]) -> pb.UserMessage:
        """Return the user message for `parts`, and store its images as blobs."""
        for part in parts:
            if type(part) is File:
                raise build_unsupported_file_error(part)
        message = pb.UserMessage(text=join_text(parts), id=str(uuid4()), mode=_AGENT_MODE)
        message.attachments.SetInParent()
        for image in filter_images(parts):
            data = _decode_image(image)
            blob = pb.Blob(id=self._store_blob(data), data=data)
            message.attachments.images.add(id=str(uuid4()), media_type=image.media_type, blob=blob)
        return message

    def _open_turn(self, parts: Sequence[Content]) -> None:
        message = self._store_blob(self.build_user_message(parts).SerializeToString())
        self._turns.append(pb.Turn.Agent(user_message=message))

    def _add_assistant_message(self, message: Assistant, results: Iterable[ToolResult]) -> None:
        if not self._turns:
            self._open_turn([])
        model, steps, texts = self._model, [], []
        results_by_call_id = {result.call_id: result for result in results}
        for part in message.parts:
            if type(part) is Text:
                texts.append(part.text)
                steps.append(pb.Step(text=pb.Note(text=part.text)))
            elif type(part) is Reasoning and model.reads_turns:
                steps.append(pb.Step(thinking=pb.Note(text=part.text)))
            elif type(part) is ToolCall:
                result = results_by_call_id[part.id]
                if model.requires_results_as_roots:
                    texts.append(_describe_call(part, result))
                if model.reads_turns:
                    steps.append(_build_call_step(part, result))
                else:
                    steps.append(pb.Step(text=pb.Note(text=texts[-1])))
        if texts:
            self._roots.append(("assistant", "\n\n".join(texts)))
        self._turns[-1].steps.extend([self._store_blob(step.SerializeToString()) for step in steps])

    def _store_blob(self, data: bytes) -> bytes:
        blob_id = hashlib.sha256(data).digest()
        self._blobs[blob_id] = data
        return blob_id


def _merge_oldest_roots(roots: list[Root], max_root_count: int | None) -> list[Root]:
    """Limit `roots` to `max_root_count` by merging the oldest into one transcript."""
    if max_root_count is None or len(roots) <= max_root_count:
        return roots
    split_index = len(roots) - max_root_count + 1
    transcript = "\n\n".join(f"[{role}]\n{text}" for role, text in roots[:split_index])
    return [("user", f"The conversation so far:\n\n{transcript}"), *roots[split_index:]]


def _describe_call(call: ToolCall, result: ToolResult) -> str:
    heading = "[Tool Error]" if result.is_error else "[Tool Result]"
    description = f"{get_wire_name(call.name)} ({call.id}) was called with {call.arguments or '{}'}"
    return f"{heading}\n{description}, and returned:\n{join_text_with_markers(result.parts)}"


def _build_call_step(call: ToolCall, result: ToolResult) -> pb.Step:
    name = get_wire_name(call.name)
    arguments = encode_fields(get_call_arguments(call))
    mcp_call = pb.McpCall(
        name=name, tool_name=name, provider=PROVIDER, id=call.id, arguments=arguments
    )
    step = pb.Step(call=pb.ToolCall(mcp=pb.ToolCall.Mcp(call=mcp_call)))
    success = step.call.mcp.result.success
    success.is_error = result.is_error
    for part in result.parts or [Text("")]:
        if isinstance(part, Text):
            success.content.add().text.text = part.text
        elif isinstance(part, Image):
            image = pb.McpResult.Picture(data=_decode_image(part), media_type=part.media_type)
            success.content.add(image=image)
        else:
            raise build_unsupported_file_error(part)
    return step


def _decode_image(image: Image) -> bytes:
    if image.url:
        raise build_unsupported_error(
            "image URL", "Cursor accepts only inline images, and none is fetched"
        )
    try:
        return base64.b64decode(image.data + "=" * (-len(image.data) % 4), validate=True)
    except ValueError:
        raise build_invalid_request_error("An image's data is not valid base64.") from None
