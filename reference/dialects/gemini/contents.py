"""Parsing of Gemini's `contents`."""

from collections import defaultdict, deque
from itertools import groupby

from msgspec import Struct

from reference.dialects import require_field
from reference.model.errors import build_invalid_request_error, build_unsupported_error
from reference.model.json_codec import encode_text
from reference.model.request import (
    Assistant,
    Content,
    File,
    Image,
    Json,
    Message,
    Origin,
    Reasoning,
    State,
    System,
    Text,
    ToolCall,
    ToolResult,
    ToolResults,
    User,
)
from reference.model.thought_signature import NATIVE_ISSUER, decode_signature
from reference.model.tools import ToolRegistry

_FILES_API_PREFIXES = ("https://generativelanguage.googleapis.com/", "files/")
_RESULT_KEYS = ("output", "result", "content", "error")
_IMAGE_DETAILS = {"MEDIA_RESOLUTION_LOW": "low", "MEDIA_RESOLUTION_HIGH": "high"}
_STANDARD_ALPHABET = str.maketrans("-_", "+/")


class ProtoMessage(Struct, rename="camel", forbid_unknown_fields=True, gc=False):
    """The base of the request's objects. A field with no translation is rejected by name."""


class _Blob(ProtoMessage):
    mime_type: str
    data: str
    display_name: str | None = None


class _FileData(ProtoMessage):
    file_uri: str
    mime_type: str = ""
    display_name: str | None = None


class _FunctionCall(ProtoMessage):
    name: str
    args: Json = {}
    id: str = ""


class _FunctionResponse(ProtoMessage):
    name: str
    response: Json = {}
    id: str = ""
    parts: list[Part] = []


class _CodeExecutionResult(ProtoMessage):
    outcome: str = ""
    output: str = ""


class _MediaResolution(ProtoMessage):
    level: str = ""


class Part(ProtoMessage):
    """One part of a turn."""

    text: str | None = None
    thought: bool = False
    thought_signature: str = ""
    inline_data: _Blob | None = None
    file_data: _FileData | None = None
    function_call: _FunctionCall | None = None
    function_response: _FunctionResponse | None = None
    code_execution_result: _CodeExecutionResult | None = None
    media_resolution: _MediaResolution | None = None
    part_metadata: Json | None = None  # the client's own annotations, which no model receives


class Turn(ProtoMessage):
    """One entry of `contents`."""

    parts: list[Part] = []
    role: str = "user"


class ContentsReader:
    """Reads one history. Calls and responses without ids are paired by name, in order."""

    def __init__(self, tool_registry: ToolRegistry, media_resolution: str) -> None:
        self._tool_registry = tool_registry
        self._media_resolution = media_resolution
        self._call_count = 0
        self._call_ids: set[str] = set()
        self._pending_ids: defaultdict[str, deque[str]] = defaultdict(deque)

    def read_messages(self, turns: list[Turn]) -> list[Message]:
        """Return the messages for `turns`. Raises a 400 `ProxyError`."""
        messages: list[Message] = []
        # The SDKs' chat sessions store each chunk of a stream as a separate turn.
        for is_model, group in groupby(enumerate(turns), lambda entry: entry[1].role == "model"):
            if is_model:
                parts = [part for _, turn in group for part in turn.parts]
                messages.append(self._read_model_parts(parts))
            else:
                for index, turn in group:
                    messages += self._read_user_turn(turn, f"contents[{index}]")
        return messages

    def _read_user_turn(self, turn: Turn, path: str) -> list[Message]:
        if turn.role == "system":
            return [System(read_texts(turn, path))]
        if turn.role not in ("user", "function", "tool", ""):
            message = f"`{path}.role` is `{turn.role[:80]}`, but must be `user` or `model`."
            raise build_invalid_request_error(message, f"{path}.role")
        results: list[ToolResult] = []
        parts: list[Content] = []
        for index, part in enumerate(turn.parts):
            if part.function_response is None:
                parts.append(self._read_content(part, f"{path}.parts[{index}]"))
            else:
                results.append(self._read_result(part.function_response, f"{path}.parts[{index}]"))
        return [ToolResults(results), User(parts)]

    def _read_model_parts(self, parts: list[Part]) -> Assistant:
        self._pending_ids.clear()
        envelopes = [decode_signature(part.thought_signature) for part in parts]
        # An envelope contains the reasoning text, which many clients do not return.
        has_envelope = any(
            envelope and envelope.preceding + envelope.following for envelope in envelopes
        )
        output: list[Text | Reasoning | ToolCall] = []
        for part, envelope in zip(parts, envelopes, strict=True):
            if part.inline_data or part.file_data or part.function_response:
                raise build_unsupported_error(
                    "functionResponse" if part.function_response else "inlineData",
                    "a `model` turn is translated only with text and function calls",
                )
            if part.thought and part.text and not has_envelope:
                _append_text(output, Reasoning(part.text))
            if envelope is not None:
                output += envelope.preceding
            elif part.thought_signature:
                _append_text(output, Reasoning("", State(NATIVE_ISSUER, part.thought_signature)))
            if part.function_call is not None:
                output.append(self._read_call(part.function_call))
            elif part.code_execution_result is not None:
                _append_text(output, Text(part.code_execution_result.output))
            elif part.text and not part.thought:
                _append_text(output, Text(part.text))
            if envelope is not None:
                output += envelope.following
        return Assistant(output)

    def _read_call(self, call: _FunctionCall) -> ToolCall:
        self._call_count += 1
        call_id = call.id or f"call_gemini_{self._call_count}"  # stable, for prompt caches
        self._call_ids.add(call_id)
        self._pending_ids[call.name].append(call_id)
        name = self._tool_registry.get_upstream_name(Origin(call.name))
        return ToolCall(call_id, name, encode_text(call.args))

    def _read_result(self, response: _FunctionResponse, path: str) -> ToolResult:
        call_id, pending_ids = response.id, self._pending_ids[response.name]
        if call_id in pending_ids:
            pending_ids.remove(call_id)
        elif pending_ids and call_id not in self._call_ids:
            # Gemini CLI generates an id for the response to a call that had none.
            call_id = pending_ids.popleft()
        fields = response.response
        value = next((fields[key] for key in _RESULT_KEYS if fields.keys() == {key}), fields)
        parts: list[Content] = [Text(value if isinstance(value, str) else encode_text(fields))]
        parts += (
            self._read_content(part, f"{path}.functionResponse.parts[{index}]")
            for index, part in enumerate(response.parts)
        )
        return ToolResult(call_id or response.name, parts, is_error=bool(fields.get("error")))

    def _read_content(self, part: Part, path: str) -> Content:
        if blob := part.inline_data:
            location, name = (blob.mime_type, _normalize_base64(blob.data), ""), blob.display_name
        elif file := part.file_data:
            uri = file.file_uri
            if uri.startswith(_FILES_API_PREFIXES) or not uri.startswith(("http://", "https://")):
                raise build_unsupported_error("fileUri", "only Google can read a file it stores")
            location, name = (file.mime_type, "", uri), file.display_name
        else:
            return Text(require_field(part.text, f"{path}.text"))
        if not location[0].startswith("image/"):
            return File(*location, name=name)
        level = part.media_resolution.level if part.media_resolution else self._media_resolution
        return Image(*location, detail=_IMAGE_DETAILS.get(level))


def read_texts(turn: Turn, path: str) -> list[Text]:
    """Return the parts of `turn`. Raises a 400 that names `path` unless all of them are text."""
    return [
        Text(require_field(part.text, f"{path}.parts[{index}].text"))
        for index, part in enumerate(turn.parts)
    ]


def _append_text(parts: list[Text | Reasoning | ToolCall], part: Text | Reasoning) -> None:
    """Append `part` to `parts`, or merge it into a last part of which it is the next delta."""
    match parts[-1:], part:
        case [Text() as previous_text], Text():
            previous_text.text += part.text
        case [Reasoning(state=None) as previous_reasoning], Reasoning():
            previous_reasoning.text += part.text
            previous_reasoning.state = part.state
        case _:
            parts.append(part)


def _normalize_base64(data: str) -> str:
    """Return `data` in the standard alphabet, padded. The Python SDK sends the URL-safe one."""
    if "-" in data or "_" in data:
        data = data.translate(_STANDARD_ALPHABET)
    return data + "=" * (-len(data) % 4)
