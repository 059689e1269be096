"""Parsing of a stream of Kiro events."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from conformance.codecs import eventstream
from conformance.model.answer import Answer, Error, Outcome, Usage, parse_error
from conformance.model.conversation import Call, Item, ReasoningBlock, assistant, parse_arguments
from conformance.model.json_data import Json, as_int, as_object, as_string, parse_json
from conformance.wires.kiro.request import ANSWER_TOOL

STOP_REASONS: Mapping[str, Outcome] = {
    "END_TURN": ("completed", None),
    "STOP_SEQUENCE": ("completed", None),
    "MAX_TOKENS": ("incomplete", "length"),
    "MODEL_CONTEXT_WINDOW_EXCEEDED": ("failed", None),
    "CONTENT_FILTERED": ("incomplete", "filter"),
    "GUARDRAIL_INTERVENED": ("incomplete", "filter"),
    "MALFORMED_MODEL_OUTPUT": ("incomplete", None),
}
_FAILURE_EVENTS = ("error", "invalidStateEvent")
_OUTPUT_EVENTS = ("assistantResponseEvent", "reasoningContentEvent", "toolUseEvent")


def parse_response(body: bytes) -> Answer:
    """Parse the response `body`."""
    events: dict[str, list[Json]] = {}
    error: Error | None = None
    is_truncated = False
    try:
        for headers, payload in eventstream.parse_frames(body):
            event_type = headers.get(":event-type", "error")
            events.setdefault(event_type, []).append(as_object(parse_json(payload)))
            error = parse_error(parse_json(payload)) if event_type in _FAILURE_EVENTS else error
            if event_type in _OUTPUT_EVENTS and parse_json(payload) is None:
                error = Error(f"The payload of {event_type} is not valid JSON.")
    except ValueError:
        is_truncated = True
    metadata = {
        key: value for fields in events.get("metadataEvent", []) for key, value in fields.items()
    }
    stop_reason = as_string(metadata.get("stopReason")) or None
    status, reason = STOP_REASONS.get(stop_reason or "", ("completed", None))
    answer = Answer(
        list(_parse_items(events)), status, reason, stop_reason, _parse_usage(metadata), error
    )
    return replace(answer, status="failed" if error else "cut") if error or is_truncated else answer


def _join_field(events: Sequence[Json], field: str) -> str:
    return "".join(as_string(fields.get(field)) for fields in events)


def _parse_items(events: Mapping[str, list[Json]]) -> Iterator[Item]:
    reasoning_events = events.get("reasoningContentEvent", [])
    if reasoning_text := _join_field(reasoning_events, "text"):
        yield ReasoningBlock(reasoning_text, _join_field(reasoning_events, "signature") or None)
    calls = list(_parse_calls(events.get("toolUseEvent", [])))
    answer = _join_field(
        [as_object(call.arguments) for call in calls if call.name == ANSWER_TOOL], "answer"
    )
    if text := answer or _join_field(events.get("assistantResponseEvent", []), "content"):
        yield assistant(text)
    yield from (call for call in calls if call.name != ANSWER_TOOL)


def _parse_calls(events: Sequence[Json]) -> Iterator[Call]:
    events_by_id: dict[str, list[Json]] = {}
    for fields in events:
        events_by_id.setdefault(as_string(fields.get("toolUseId")), []).append(fields)
    for use_id, fragments in events_by_id.items():
        arguments = parse_arguments(_join_field(fragments, "input") or "{}")
        is_complete = fragments[-1].get("stop") is True
        yield Call(as_string(fragments[0].get("name")), arguments, use_id, is_complete=is_complete)


def _parse_usage(metadata: Json) -> Usage | None:
    if not (tokens := as_object(metadata.get("tokenUsage"))):
        return None
    uncached_tokens, cache_read_tokens, cache_write_tokens = (
        as_int(tokens.get(f"{category}InputTokens"))
        for category in ("uncached", "cacheRead", "cacheWrite")
    )
    return Usage(
        uncached_tokens + cache_read_tokens + cache_write_tokens,
        as_int(tokens.get("outputTokens")),
        cache_read_tokens,
        cache_write_tokens,
    )
