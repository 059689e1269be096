"""Translation of a message history to Gemini's `contents`."""

from collections.abc import Iterator, Sequence
from typing import assert_never

from reference.model.capabilities import Capabilities
from reference.model.content import guess_media_type, join_text_with_markers
from reference.model.request import (
    Assistant,
    Content,
    File,
    Image,
    Json,
    Media,
    Message,
    PastSearch,
    Reasoning,
    System,
    Text,
    ToolCall,
    ToolResult,
    ToolResults,
    User,
)
from reference.model.tools import get_call_arguments

# Google's documented value for a call that Gemini did not make or whose signature is lost.
PLACEHOLDER_SIGNATURE = "skip_thought_signature_validator"
# A history must start and end with the user.
_OPENING_MESSAGE = {"role": "user", "parts": [{"text": "(The conversation begins.)"}]}
_CONTINUE_MESSAGE = {"role": "user", "parts": [{"text": "(Continue.)"}]}


class ContentsBuilder:
    """The builder of `contents` for one model and service."""

    def __init__(
        self, capabilities: Capabilities, *, on_vertex: bool, include_signatures: bool
    ) -> None:
        self._is_claude = capabilities.is_claude
        self._include_signatures = include_signatures
        # Vertex AI pairs calls and results by order, and takes a result's media inside it.
        self._has_ids = not on_vertex
        self._nests_media = (
            on_vertex and capabilities.thinking != "budget" and capabilities.efforts != ()
        )

    def build_contents(self, messages: Sequence[Message]) -> list[Json]:
        """Return the `contents` for `messages`."""
        contents = [content for content in map(self._build_content, messages) if content["parts"]]
        if not contents or contents[0]["role"] == "model":
            contents.insert(0, _OPENING_MESSAGE)
        if contents[-1]["role"] == "model":
            contents.append(_CONTINUE_MESSAGE)
        return contents

    def _build_content(self, message: Message) -> Json:
        match message:
            case User() | System():
                return {
                    "role": "user",
                    "parts": [_build_part(part) for part in _label_files(message.parts)],
                }
            case Assistant():
                return {"role": "model", "parts": self._build_model_parts(message)}
            case ToolResults():
                return {"role": "user", "parts": self._build_result_parts(message.results)}
            case _:
                assert_never(message)

    def _build_model_parts(self, message: Assistant) -> list[Json]:
        """Build the parts of `message`. Gemini signs the next call, Claude the reasoning."""
        parts: list[Json] = []
        signature = None if self._is_claude else PLACEHOLDER_SIGNATURE
        for part in message.parts:
            if type(part) is Text:
                parts.append({"text": part.text})
            elif type(part) is PastSearch and self._include_signatures:
                parts += part.native_items
            elif type(part) is ToolCall:
                parts.append(self._build_call_part(part, signature))
                signature = None
            elif type(part) is Reasoning and part.state and self._include_signatures:
                if not self._is_claude:
                    signature = part.state.data
                elif part.text:
                    reasoning_fields = {"text": part.text, "thoughtSignature": part.state.data}
                    parts.append({"thought": True, **reasoning_fields})
        return parts

    def _build_call_part(self, call: ToolCall, signature: str | None) -> Json:
        function = {"name": call.name, "args": get_call_arguments(call)}
        if self._has_ids:
            function["id"] = call.id
        part: Json = {"functionCall": function}
        if signature:
            part["thoughtSignature"] = signature
        return part

    def _build_result_parts(self, results: Sequence[ToolResult]) -> list[Json]:
        responses, sibling_parts = [], []
        for result in results:
            text = join_text_with_markers([part for part in result.parts if type(part) is not File])
            outcome = {"error" if result.is_error else "result": text}
            response: Json = {"name": result.name, "response": outcome}
            if self._has_ids:
                response["id"] = result.call_id
            media = [_build_part(part) for part in result.parts if type(part) is not Text]
            if media and self._nests_media:
                response["parts"] = media
            else:
                sibling_parts += media
            responses.append({"functionResponse": response})
        return responses + sibling_parts


def _label_files(parts: Sequence[Content]) -> Iterator[Content]:
    """Yield `parts`, with the name of each file before it: the Gemini API has no field for one."""
    for part in parts:
        if type(part) is File and part.name:
            yield Text(f"File: {part.name}")
        yield part


def _build_part(part: Content) -> Json:
    if isinstance(part, Text):
        return {"text": part.text}
    if part.url:
        return {"fileData": {"fileUri": part.url, "mimeType": _guess_remote_media_type(part)}}
    return {"inlineData": {"mimeType": part.media_type, "data": part.data}}


def _guess_remote_media_type(media: Media) -> str:
    """Guess the media type of `media`, which Google requires for a URL that it fetches."""
    default_type = "image/jpeg" if type(media) is Image else "application/pdf"
    return media.media_type or guess_media_type(media.url.partition("?")[0]) or default_type
