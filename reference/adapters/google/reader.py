"""Relaying of a Gemini response, which `GeminiParser` validates."""

from collections.abc import Iterator

from reference.adapters.google.errors import classify_stream_error
from reference.adapters.google.parser import STOP_REASONS, Chunk, GeminiParser
from reference.adapters.relaying import attach_error_event, reserve_call_id
from reference.framing.sse import JSON_DOCUMENT, Frame
from reference.model.commands import Output
from reference.model.events import START_TRANSLATION, Finish, RelayedEvent, Stop
from reference.model.json_codec import decode_provider_json, encode
from reference.model.limits import Budget
from reference.model.request import Json


class GeminiReader(GeminiParser):
    """A parser that yields each chunk unchanged. `used_ids` are the call ids in the request.

    Every call in a chunk is complete, and the client receives Gemini's own finish reason, so no
    chunk is withheld.
    """

    def __init__(
        self, budget: Budget, used_ids: set[str], *, stream: bool, generates_images: bool
    ) -> None:
        super().__init__(budget, generates_images=generates_images)
        self._used_ids = set(used_ids)
        self._is_streaming = stream
        self._is_translating = False
        self._has_many_candidates = False  # other candidates may continue after one finishes

    def close(self) -> Iterator[Output]:
        yield from self._parse_frames(self._frames.close())
        if self._final_candidate and self._is_translating:
            yield from self._finish_response(self._final_candidate)
        elif self._final_candidate:
            yield self._build_relay_finish()

    def _parse_frames(self, frames: list[Frame]) -> Iterator[Output]:
        for name, data in frames:
            is_document = name is JSON_DOCUMENT
            is_array = is_document and data.lstrip().startswith(b"[")
            if not self._is_translating and (is_document == self._is_streaming or is_array):
                self._is_translating = True
                yield START_TRANSLATION
            if self._is_translating:
                yield from super()._parse_frames([(name, data)])
            else:
                yield from self._relay_chunk(self._decode(data), data)

    def _relay_chunk(self, chunk: Chunk, data: bytes) -> Iterator[Output]:
        if chunk.error:
            error = classify_stream_error(chunk.error)
            attach_error_event(error, data)
            raise error
        if chunk.usage_metadata and chunk.usage_metadata.prompt_token_count:
            self._usage = chunk.usage_metadata
        for candidate in chunk.candidates or ():
            self._has_many_candidates |= candidate.index > 0
            if candidate.finish_reason:
                self._final_candidate = candidate
        yield RelayedEvent("", self._replace_duplicate_ids(data) if _has_calls(chunk) else data)
        if not chunk.candidates and chunk.prompt_feedback and chunk.prompt_feedback.block_reason:
            yield Finish(Stop.FILTER, self._usage.convert_to_usage())
        elif (
            self._final_candidate
            and chunk.usage_metadata is self._usage
            and not self._has_many_candidates
        ):
            yield self._build_relay_finish()

    def _replace_duplicate_ids(self, data: bytes) -> bytes:
        document, has_changed = decode_provider_json(data, Json), False
        for part in document["candidates"][0]["content"]["parts"]:
            call = part.get("functionCall") or {}
            if call_id := call.get("id"):
                call["id"] = reserve_call_id(call_id, self._used_ids)
                has_changed |= call["id"] != call_id
        return encode(document) if has_changed else data

    def _build_relay_finish(self) -> Finish:
        assert self._final_candidate is not None
        reason = self._final_candidate.finish_reason or ""
        stop = STOP_REASONS.get(reason, Stop.INCOMPLETE)
        return Finish(stop, self._usage.convert_to_usage(), reason.lower())


def _has_calls(chunk: Chunk) -> bool:
    content = chunk.candidates[0].content if chunk.candidates else None
    return any(part.function_call for part in (content and content.parts) or ())
