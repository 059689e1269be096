"""Parsing of Gemini responses."""

from collections.abc import Sequence
from dataclasses import replace

from conformance.model.answer import Answer, Error, Outcome, Usage, parse_error
from conformance.model.conversation import Call, Item, ReasoningBlock, assistant, generate_call_id
from conformance.model.json_data import (
    Json,
    as_int,
    as_list,
    as_object,
    as_objects,
    as_string,
    get_path,
)
from conformance.model.search import Citation, Search, Source

# Ids are optional in this dialect. One with this prefix exists only in the suite, and is not sent.
LOCAL_ID_PREFIX = "local_"
_FILTER_REASONS = (
    "SAFETY",
    "RECITATION",
    "BLOCKLIST",
    "PROHIBITED_CONTENT",
    "SPII",
    "IMAGE_SAFETY",
)
STOP_REASONS: dict[str, Outcome] = {
    "STOP": ("completed", None),
    "MAX_TOKENS": ("incomplete", "length"),
    **dict.fromkeys(_FILTER_REASONS, ("incomplete", "filter")),
    "MALFORMED_FUNCTION_CALL": ("failed", None),
}


def parse_chunks(chunks: Sequence[Json], *, is_stream: bool) -> Answer:
    """Parse the `chunks` of a stream, or the single document of a non-streaming response."""
    candidates = [as_object(get_path(chunk, "candidates", 0)) for chunk in chunks]
    parts = [part for candidate in candidates for part in get_parts(candidate)]
    merged_parts = _merge_deltas(parts) if is_stream else parts
    answer = parse_outcome(chunks, has_calls=any("functionCall" in part for part in parts))
    items = [_parse_part(part, is_complete=answer.status == "completed") for part in merged_parts]
    searches, citations = _parse_grounding(candidates, parts, is_stream=is_stream)
    return replace(
        answer,
        items=[item for item in items if item],
        searches=searches,
        citations=citations,
        replay_items=[{"role": "model", "parts": merged_parts}] if merged_parts else [],
    )


def get_parts(candidate: Json) -> list[Json]:
    """Return the parts of `candidate`."""
    return as_objects(get_path(candidate, "content", "parts"))


def parse_outcome(chunks: Sequence[Json], *, has_calls: bool) -> Answer:
    """Return an answer with the status, usage and error of `chunks`, and no items."""
    answer = Answer()
    for chunk in chunks:
        if chunk.get("error"):
            error = parse_error(chunk)
            error = replace(error, type=error.type or get_path(chunk, "error", "status"))
            return replace(answer, status="failed", error=error)
        if "promptTokenCount" in (usage := as_object(chunk.get("usageMetadata"))):
            answer = replace(answer, usage=_parse_usage(usage))
        if stop_reason := as_string(get_path(chunk, "candidates", 0, "finishReason")):
            status, reason = _get_outcome(stop_reason, has_calls=has_calls)
            answer = replace(answer, status=status, reason=reason, stop_reason=stop_reason)
        elif block_reason := as_string(get_path(chunk, "promptFeedback", "blockReason")):
            stop_reason = f"blockReason:{block_reason}"
            return replace(
                answer, status="failed", stop_reason=stop_reason, error=Error(block_reason)
            )
    return answer


def _get_outcome(stop_reason: str, *, has_calls: bool) -> Outcome:
    # Recordings show that Vertex AI sends such a call complete, and accepts a response to it.
    if stop_reason == "UNEXPECTED_TOOL_CALL" and has_calls:
        return STOP_REASONS["STOP"]
    # Every other reason means that generation stopped early.
    return STOP_REASONS.get(stop_reason, ("incomplete", None))


def _parse_usage(usage: Json) -> Usage:
    reasoning_tokens = as_int(usage.get("thoughtsTokenCount"))
    return Usage(
        input=as_int(usage.get("promptTokenCount")) + as_int(usage.get("toolUsePromptTokenCount")),
        output=as_int(usage.get("candidatesTokenCount")) + reasoning_tokens,
        cached=as_int(usage.get("cachedContentTokenCount")),
        reasoning=reasoning_tokens,
        total=usage.get("totalTokenCount"),
    )


def _merge_deltas(parts: Sequence[Json]) -> list[Json]:
    """Join each unsigned text delta in `parts` to the preceding text, as Gemini CLI does."""
    groups: list[list[Json]] = []
    for part in parts:
        is_delta = isinstance(part.get("text"), str) and not part.get("thoughtSignature")
        first_part = groups[-1][0] if groups else {}
        is_same_type = bool(first_part.get("thought")) == bool(part.get("thought"))
        if is_delta and is_same_type and as_string(first_part.get("text")):
            groups[-1].append(part)
        elif not is_delta or part["text"]:
            groups.append([part])
    return [
        group[0] | {"text": "".join(part["text"] for part in group)} if group[1:] else group[0]
        for group in groups
    ]


def _parse_part(part: Json, *, is_complete: bool) -> Item | None:
    text, signature = as_string(part.get("text")), as_string(part.get("thoughtSignature")) or None
    if call := as_object(part.get("functionCall")):
        name = as_string(call.get("name"))
        call_id = as_string(call.get("id")) or f"{LOCAL_ID_PREFIX}{generate_call_id()}:{name}"
        return Call(name, call.get("args") or {}, call_id, signature, is_complete=is_complete)
    if part.get("thought"):
        return ReasoningBlock(text, signature)
    return assistant(text) if text else None


def _parse_grounding(
    candidates: Sequence[Json], parts: Sequence[Json], *, is_stream: bool
) -> tuple[list[Search], list[Citation]]:
    """Parse the sources of `candidates`. Offsets count UTF-8 bytes, in one part or the stream."""
    groundings = [as_object(candidate.get("groundingMetadata")) for candidate in candidates]
    chunks = [chunk for entry in groundings for chunk in as_objects(entry.get("groundingChunks"))]
    sources = [_parse_source(as_object(chunk.get("web"))) for chunk in chunks]
    queries = [query for entry in groundings for query in as_list(entry.get("webSearchQueries"))]
    texts = ["" if part.get("thought") else as_string(part.get("text")) for part in parts]
    texts = ["".join(texts)] if is_stream else texts

    def get_span(segment: Json) -> str:
        text = as_string(get_path(texts, 0 if is_stream else as_int(segment.get("partIndex"))))
        start, end = as_int(segment.get("startIndex")), as_int(segment.get("endIndex"))
        return text.encode(errors="replace")[start:end].decode(errors="replace")

    citations = [
        Citation(sources[index], get_span(as_object(support.get("segment"))))
        for entry in groundings
        for support in as_objects(entry.get("groundingSupports"))
        for index in as_list(support.get("groundingChunkIndices"))
        if isinstance(index, int) and 0 <= index < len(sources)
    ]
    citations += (
        Citation(_parse_source(page), get_span(page))
        for candidate in candidates
        for name in ("citationSources", "citations")
        for page in as_objects(get_path(candidate, "citationMetadata", name))
    )
    return [Search(as_string(query), tuple(sources)) for query in queries], citations


def _parse_source(page: Json) -> Source:
    return Source(as_string(page.get("uri")), as_string(page.get("title")))
