"""The grammar of a Chat Completions stream.

A chunk without `choices` is allowed first, last or with an empty `id`, because OpenAI or Azure
sends such chunks.
"""

from collections.abc import Iterator, Sequence

from conformance.clients.base import Grammar, build_violation
from conformance.codecs import sse
from conformance.model.answer import Violation
from conformance.model.json_data import Json, as_object, as_objects, as_string, get_path

_FINISH_REASONS = ("stop", "length", "tool_calls", "content_filter", "function_call")


def find_violations(events: Sequence[sse.Event]) -> list[Violation]:
    """Return the grammar violations in `events`."""
    chunks = [event for event in events if event.body.get("choices")]
    return [
        *_check_framing(events),
        *_check_opening(chunks),
        *_check_terminal(events, chunks),
        *_check_calls(chunks),
        *_check_usage(events),
    ]


def _get_delta(chunk: sse.Event) -> Json:
    return as_object(get_path(chunk.body, "choices", 0, "delta"))


def _get_finish_reason(chunk: sse.Event) -> str:
    return as_string(get_path(chunk.body, "choices", 0, "finish_reason"))


def _check_framing(events: Sequence[sse.Event]) -> Iterator[Violation]:
    for event in events:
        if event.data == "[DONE]" or "error" in event.body:
            continue
        if not isinstance(event.body.get("choices"), list):
            yield build_violation(
                Grammar.FRAMING, "an event that is not a chunk with a choices list", event
            )
        elif event.body["choices"] and event.body.get("object") != "chat.completion.chunk":
            yield build_violation(
                Grammar.SHAPE, "a chunk whose object is not chat.completion.chunk", event
            )
        elif any(choice.get("index") != 0 for choice in as_objects(event.body["choices"])):
            yield build_violation(
                Grammar.INDEXES, "the only choice has an index other than 0", event
            )
        elif not isinstance(_get_delta(event).get("content") or "", str):
            yield build_violation(Grammar.SHAPE, "delta.content is not a string", event)


def _check_opening(chunks: Sequence[sse.Event]) -> Iterator[Violation]:
    if chunks and not any(_get_delta(chunk).get("role") == "assistant" for chunk in chunks):
        yield build_violation(Grammar.OPENING, "no delta has the assistant role", chunks[0])
    for chunk in chunks:
        if not chunk.body.get("id") or chunk.body["id"] != chunks[0].body.get("id"):
            yield build_violation(Grammar.IDENTITY, "the chunks do not share one id", chunk)


def _check_terminal(
    events: Sequence[sse.Event], chunks: Sequence[sse.Event]
) -> Iterator[Violation]:
    if any("error" in event.body for event in events):
        return
    if [event.data for event in events].count("[DONE]") != 1 or events[-1].data != "[DONE]":
        yield build_violation(Grammar.TERMINAL, "the stream does not end with one [DONE]")
    finish_index = next(
        (index for index, chunk in enumerate(chunks) if _get_finish_reason(chunk)), None
    )
    if finish_index is None:
        yield build_violation(Grammar.TERMINAL, "no finish reason", chunks[-1] if chunks else None)
        return
    if (finish_reason := _get_finish_reason(chunks[finish_index])) not in _FINISH_REASONS:
        yield build_violation(
            Grammar.TERMINAL, f"the unknown finish reason {finish_reason!r}", chunks[finish_index]
        )
    for chunk in chunks[finish_index + 1 :]:
        if (
            _get_finish_reason(chunk)
            or _get_delta(chunk).get("content")
            or _get_delta(chunk).get("tool_calls")
        ):
            yield build_violation(
                Grammar.TERMINAL, "output, or a finish reason, after the finish", chunk
            )


def _check_calls(chunks: Sequence[sse.Event]) -> Iterator[Violation]:
    call_ids: dict[int, str] = {}
    for chunk in chunks:
        for fragment in as_objects(_get_delta(chunk).get("tool_calls")):
            index, call_id = fragment.get("index"), as_string(fragment.get("id"))
            name = get_path(fragment, "function", "name")
            if not isinstance(index, int) or not 0 <= index <= len(call_ids):
                yield build_violation(
                    Grammar.INDEXES, f"tool call index {index} after {len(call_ids)}", chunk
                )
            elif index not in call_ids:
                if not call_id or not name:
                    yield build_violation(
                        Grammar.LIFECYCLE, "a call opens without id and name", chunk
                    )
                elif call_id in call_ids.values():
                    yield build_violation(Grammar.IDENTITY, "two calls share an id", chunk)
                call_ids[index] = call_id
            elif call_id or name:
                # SDKs join every string field, so a repeat doubles the id or the name.
                yield build_violation(Grammar.LIFECYCLE, "a call's id or name is sent twice", chunk)


def _check_usage(events: Sequence[sse.Event]) -> Iterator[Violation]:
    for event in events:
        for name in ("prompt_tokens", "completion_tokens", "total_tokens"):
            if event.body.get("usage") and not isinstance(get_path(event.body, "usage", name), int):
                yield build_violation(Grammar.USAGE, f"usage without an integer at {name}", event)
