"""Relaying of a Chat Completions response, which `ChatParser` validates."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import json, structs

from reference.adapters.chat.parser import (
    STOP_REASONS,
    CallFragment,
    ChatParser,
    Choice,
    Chunk,
    Delta,
    Function,
)
from reference.adapters.relaying import RelayedCall, attach_error_event, reserve_call_id
from reference.framing.sse import JSON_DOCUMENT, Frame
from reference.model.commands import Output
from reference.model.errors import ProxyError
from reference.model.events import (
    START_TRANSLATION,
    CallStart,
    Finish,
    ReasoningDelta,
    RelayedBatch,
    RelayedEvent,
    Stop,
    TextDelta,
)
from reference.model.json_codec import decode_provider_json, encode
from reference.model.limits import Budget
from reference.model.request import Json
from reference.model.tools import serialize_arguments

_MAX_PENDING_CHARACTERS = 1 << 16
_IDENTITY_FIELDS = ("id", "object", "created", "model")
_STOP_NAMES = {Stop.END: "stop", Stop.LENGTH: "length", Stop.FILTER: "content_filter"}
_EMPTY_CHUNK = Chunk([Choice(0, Delta())])
_decode_chunk = json.Decoder(Chunk).decode


class ChatReader(ChatParser):
    """A parser that yields each chunk unchanged, unless OpenAI's SDKs would misread it.

    It also yields the neutral events, for validation and the reasoning cache. A client runs calls
    on the finish reason, so that chunk is withheld until the response is complete. `used_ids` are
    the call ids in the request.
    """

    def __init__(
        self,
        budget: Budget,
        host: str,
        used_ids: set[str],
        *,
        stream: bool,
        include_usage: bool,
        allows_parallel_calls: bool,
    ) -> None:
        super().__init__(budget, host)
        self._used_ids = set(used_ids)
        self._is_streaming = stream
        self._include_usage = include_usage
        self._allows_parallel_calls = allows_parallel_calls
        self._is_translating = False
        self._identity: Json = {}
        self._relayed_calls: dict[int, RelayedCall] = {}
        self._fragment_patches: list[Json | None] = []  # of the current chunk; None removes one
        self._pending_texts: list[str] = []
        self._pending_character_count = 0
        self._finish_chunk: Json | None = None
        self._usage_chunk: bytes | None = None

    def close(self) -> Iterator[Output]:
        yield from self._parse_frames(self._sse.close())
        if self._finish_reason:
            yield from self._parse_frames([(b"", b"[DONE]")])

    def _parse_frames(self, frames: list[Frame]) -> Iterator[Output]:
        for is_text, group in groupby(frames, self._collect_text):
            if is_text:
                yield RelayedBatch("", [data for _, data in group])
                if self._pending_character_count > _MAX_PENDING_CHARACTERS:
                    yield self._take_pending_text()
                continue
            for frame in group:
                try:
                    yield from self._relay_frame(frame)
                except ProxyError as error:
                    attach_error_event(error, frame[1])
                    raise

    def _collect_text(self, frame: Frame) -> bool:
        """Retain the text of `frame` and return true, if the parser would find nothing else."""
        name, data = frame
        if name or not self._identity or self._pending_call or 10 in data:
            return False
        try:
            chunk = _decode_chunk(data)
        except ValueError, RecursionError:
            return False
        delta = chunk.choices[0].delta if chunk.choices else None
        if delta is None or type(text := delta.content) is not str:
            return False
        delta.content = None
        if chunk != _EMPTY_CHUNK:
            return False
        self._pending_texts.append(text)
        self._pending_character_count += len(text) + 1
        return True

    def _take_pending_text(self) -> TextDelta:
        text = "".join(self._pending_texts)
        self._pending_texts.clear()
        self._pending_character_count = 0
        return TextDelta(text)

    def _relay_frame(self, frame: Frame) -> Iterator[Output]:
        name, data = frame
        if self._is_translating:
            yield from super()._parse_frames([frame])
            return
        self._fragment_patches.clear()
        outputs = list(super()._parse_frames([frame]))
        is_marker = data.strip() in (b"[DONE]", b"")
        chunk = {} if is_marker else decode_provider_json(data, Json)
        is_document = name == JSON_DOCUMENT
        if not self._identity and self._has_choices:
            object_name = "chat.completion" if is_document else "chat.completion.chunk"
            is_standard = chunk.get("id") and chunk.get("object") == object_name
            if is_document == self._is_streaming or not is_standard:
                self._is_translating = True
                yield START_TRANSLATION
                yield from outputs
                return
        finish = outputs.pop() if outputs and type(outputs[-1]) is Finish else None
        if outputs and self._pending_texts:
            yield self._take_pending_text()
        for output in outputs:
            if type(output) is CallStart and isinstance(output.key, int):
                output.id = self._relayed_calls[output.key].id
            yield output
        if chunk.get("choices"):
            yield from self._relay_chunk(chunk, data, outputs, is_document=is_document)
        elif chunk.get("usage"):
            self._usage_chunk = data
        elif chunk.get("choices") is not None and self._is_streaming:
            yield RelayedEvent("", data)
        if isinstance(finish, Finish):
            if not is_document:
                for chunk in self._build_final_chunks(finish):
                    yield RelayedEvent("", encode(chunk), is_terminal=True)
            yield finish

    def _relay_chunk(
        self, chunk: Json, data: bytes, outputs: list[Output], *, is_document: bool
    ) -> Iterator[Output]:
        choice = next((choice for choice in chunk["choices"] if not choice.get("index")), None)
        if choice is None:
            yield RelayedEvent("", data)
            return
        original_choice = encode(choice)
        choice["index"] = 0
        if not is_document and choice.get("delta") is None:
            message = choice.pop("message", None)
            choice["delta"] = message if message and outputs else {}
        delta = choice.get("message") or choice.get("delta") or {}
        if not self._identity:
            self._identity = {name: chunk.get(name) for name in _IDENTITY_FIELDS}
            choice["message" if is_document else "delta"] = delta
            delta["role"] = "assistant"
        if isinstance(delta.get("content"), list):
            delta["content"] = "".join(item.text for item in outputs if type(item) is TextDelta)
            if reasoning := "".join(item.text for item in outputs if type(item) is ReasoningDelta):
                delta["reasoning_content"] = reasoning
        if delta.get("tool_calls"):
            self._patch_fragments(delta, is_document=is_document)
        if is_document:
            choice["finish_reason"] = self._get_finish_reason()
        elif choice.get("finish_reason"):
            # The reason waits for the end of the response, but output that accompanies it does not.
            has_output = any(delta.values()) or len(chunk["choices"]) > 1
            final_choice = {"index": 0, "delta": {}} if has_output else choice
            self._finish_chunk = (self._identity if has_output else chunk) | {
                "choices": [final_choice]
            }
            if not has_output:
                return
            choice["finish_reason"] = None
        yield RelayedEvent("", data if encode(choice) == original_choice else encode(chunk))

    def _read_call(self, fragment: CallFragment, *, is_complete: bool) -> Iterator[Output]:
        if fragment.custom is not None and not self._is_translating:
            # Free-form input is not JSON, so the parser receives only the name.
            function = Function(fragment.custom.name)
            fragment = structs.replace(fragment, custom=None, function=function)
            is_custom = True
        else:
            is_custom = False
        self._last_call = None
        yield from super()._read_call(fragment, is_complete=is_complete)
        if not self._is_translating:
            self._fragment_patches.append(self._build_fragment_patch(fragment, is_custom=is_custom))

    def _build_fragment_patch(self, fragment: CallFragment, *, is_custom: bool) -> Json | None:
        """Return the standard fields for `fragment`: SDKs concatenate a repeated id or name."""
        call = self._last_call
        if call is None:
            return {}
        patch: Json = {"index": call.key, "id": None}
        relayed_call = self._relayed_calls.get(call.key)
        if relayed_call is None:
            relayed_call = RelayedCall(reserve_call_id(call.id, self._used_ids))
            self._relayed_calls[call.key] = relayed_call
            patch |= {"id": relayed_call.id, "type": "custom" if is_custom else "function"}
        if call.key and not self._allows_parallel_calls:
            return None
        if is_custom:
            relayed_call.has_arguments = True
            return patch
        arguments = serialize_arguments((fragment.function or Function()).arguments)
        patch["function"] = {
            "name": call.name.removeprefix(relayed_call.name) or None,
            "arguments": relayed_call.release_arguments(arguments),
        }
        relayed_call.name = call.name
        return patch

    def _patch_fragments(self, delta: Json, *, is_document: bool) -> None:
        fragments = []
        for fragment, patch in zip(delta["tool_calls"], self._fragment_patches, strict=False):
            if patch is None:
                continue
            if is_document:
                patch.pop("index", None)
                if "function" in patch and self._finish_reason not in STOP_REASONS:
                    patch["function"]["arguments"] = patch["function"]["arguments"] or "{}"
            _apply_patch(fragment, patch)
            fragments.append(fragment)
        delta["tool_calls"] = fragments

    def _get_finish_reason(self) -> str:
        stop = STOP_REASONS.get(self._finish_reason, Stop.END)
        if stop is Stop.END and self._calls:
            return "function_call" if self._finish_reason == "function_call" else "tool_calls"
        return _STOP_NAMES[stop]

    def _build_final_chunks(self, finish: Finish) -> Iterator[Json]:
        """Yield the end of the stream, with any chunk that the provider omitted."""
        reason = self._get_finish_reason()
        for index, call in self._relayed_calls.items():
            is_relayed = self._allows_parallel_calls or not index
            if reason == "tool_calls" and is_relayed and not call.has_arguments:
                delta = {"tool_calls": [{"index": index, "function": {"arguments": "{}"}}]}
                choice = {"index": 0, "delta": delta, "finish_reason": None}
                yield self._identity | {"choices": [choice]}
        chunk = self._finish_chunk or self._identity | {"choices": [{"index": 0, "delta": {}}]}
        chunk["choices"][0]["finish_reason"] = reason
        yield chunk
        if not self._include_usage:
            return
        if self._usage_chunk is not None:
            usage_chunk = decode_provider_json(self._usage_chunk, Json)
            yield usage_chunk | {"choices": []}
        elif self._counts is not None and not chunk.get("usage"):
            counts = finish.usage
            usage = {
                "prompt_tokens": counts.input,
                "completion_tokens": counts.output,
                "total_tokens": counts.input + counts.output,
                "prompt_tokens_details": {"cached_tokens": counts.cached},
                "completion_tokens_details": {"reasoning_tokens": counts.reasoning},
            }
            yield self._identity | {"choices": [], "usage": usage}


def _apply_patch(fields: Json, patch: Json) -> None:
    """Merge `patch` into `fields`. None removes a value, but not an empty or null one."""
    for name, value in patch.items():
        if isinstance(value, dict):
            fields[name] = fields.get(name) or {}
            _apply_patch(fields[name], value)
        elif value is not None:
            fields[name] = value
        elif fields.get(name):
            del fields[name]
