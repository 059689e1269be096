"""The grammar of a Gemini stream.

These are allowed because Google sends them: chunks without candidates, content or parts, empty
text, calls without ids or arguments, usage in any chunk, and a failure as bare JSON.
"""

import re
from collections.abc import Iterator, Sequence

from conformance.clients.base import Grammar, build_violation
from conformance.clients.gemini.answer import get_parts
from conformance.clients.gemini.framing import RAW_TEXT
from conformance.codecs import sse
from conformance.model.answer import Violation
from conformance.model.json_data import Json, as_object, as_objects, as_string, get_path

# The SDKs keep an unknown value of the enum, so only its form is checked.
_FINISH_REASON_PATTERN = re.compile(r"[A-Z][A-Z_]*")
_BASE64_PATTERN = re.compile(r"(?:[\w+/-]{4})*(?:[\w+/-]{2,3}={0,2})?", re.ASCII)
_PART_FIELDS = {"text": str, "thought": bool, "thoughtSignature": str, "functionCall": dict}
_TOKEN_COUNTS = (
    "promptTokenCount",
    "candidatesTokenCount",
    "thoughtsTokenCount",
    "cachedContentTokenCount",
    "totalTokenCount",
)


def find_violations(events: Sequence[sse.Event]) -> list[Violation]:
    """Return the grammar violations in `events`."""
    has_failed = any(
        event.body.get("error") or get_path(event.body, "promptFeedback", "blockReason")
        for event in events
    )
    return [
        *_check_framing(events),
        *(() if has_failed else _check_terminal(events)),
        *(violation for event in events for violation in _check_chunk(event)),
        *_check_ids(events),
    ]


def find_part_defect(part: Json) -> str | None:
    """Return why Google's SDKs cannot read `part`, or None."""
    for name, field_type in _PART_FIELDS.items():
        if not isinstance(part.get(name), field_type | None):
            return f"a part whose {name} has the wrong type"
    if not _BASE64_PATTERN.fullmatch(part.get("thoughtSignature") or ""):
        return "a thoughtSignature that is not base64"
    call = part.get("functionCall")
    # Vertex AI can stream a call's arguments on request, in parts that have no name.
    if call and not call.keys() & {"partialArgs", "willContinue"}:
        if not as_string(call.get("name")):
            return "a functionCall with no name"
        if not isinstance(call.get("args"), dict | None):
            return "a functionCall whose args is not an object"
    return None


def _get_candidate(event: sse.Event) -> Json:
    return as_object(get_path(event.body, "candidates", 0))


def _check_framing(events: Sequence[sse.Event]) -> Iterator[Violation]:
    for event in events:
        # The Python SDK parses every line as JSON, including a comment and `[DONE]`.
        if event.name == RAW_TEXT and not event.body.get("error"):
            yield build_violation(Grammar.FRAMING, "a line that is not a data field", event)
        elif not event.body and event.data.strip() != "{}":
            yield build_violation(Grammar.FRAMING, "an event that is not a JSON object", event)


def _check_terminal(events: Sequence[sse.Event]) -> Iterator[Violation]:
    finish_reason = None
    for event in events:
        candidate = _get_candidate(event)
        if finish_reason and (reason := candidate.get("finishReason")) not in (None, finish_reason):
            yield build_violation(Grammar.TERMINAL, f"{reason!r} after {finish_reason!r}", event)
        finish_reason = candidate.get("finishReason") or finish_reason
    last_event = events[-1] if events else None
    if not finish_reason:
        yield build_violation(Grammar.TERMINAL, "no chunk has a finishReason", last_event)
    elif not _FINISH_REASON_PATTERN.fullmatch(str(finish_reason)):
        message = f"the unknown finishReason {finish_reason!r}"
        yield build_violation(Grammar.TERMINAL, message, last_event)


def _check_chunk(event: sse.Event) -> Iterator[Violation]:
    if not isinstance(event.body.get("candidates"), list | None):
        yield build_violation(Grammar.SHAPE, "candidates is not a list", event)
    for candidate in as_objects(event.body.get("candidates")):
        parts = get_parts(candidate)
        if candidate.get("index") not in (None, 0):
            yield build_violation(Grammar.INDEXES, "the only candidate's index is not 0", event)
        # A chat session sends the content back with its role.
        if parts and get_path(candidate, "content", "role") not in (None, "model"):
            yield build_violation(Grammar.SHAPE, "content whose role is not model", event)
        for defect in filter(None, map(find_part_defect, parts)):
            yield build_violation(Grammar.SHAPE, defect, event)
    usage = as_object(event.body.get("usageMetadata"))
    for name in _TOKEN_COUNTS:
        if not isinstance(usage.get(name), int | None):
            yield build_violation(Grammar.USAGE, f"{name} is not an integer", event)


def _check_ids(events: Sequence[sse.Event]) -> Iterator[Violation]:
    response_ids: set[str] = set()
    call_ids: set[str] = set()
    for event in events:
        if (response_id := as_string(event.body.get("responseId"))) not in ("", *response_ids):
            if response_ids:
                yield build_violation(Grammar.IDENTITY, "the responseId changes", event)
            response_ids.add(response_id)
        for part in get_parts(_get_candidate(event)):
            if (call_id := as_string(get_path(part, "functionCall", "id"))) and call_id in call_ids:
                yield build_violation(Grammar.IDENTITY, "two calls share an id", event)
            call_ids.add(call_id)
