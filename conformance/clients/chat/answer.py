"""Parsing of Chat Completions responses, with chunks accumulated as an SDK does."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from conformance.clients.chat.request import build_tool_call
from conformance.clients.search import parse_annotations
from conformance.codecs import sse
from conformance.model.answer import Answer, Error, Reason, Status, Usage, parse_error
from conformance.model.conversation import Call, Item, ReasoningBlock, assistant, parse_arguments
from conformance.model.json_data import (
    Json,
    as_int,
    as_object,
    as_objects,
    as_string,
    get_path,
    omit_none,
)

_INCOMPLETE_REASONS: dict[str, Reason] = {"length": "length", "content_filter": "filter"}


@dataclass
class _PartialCall:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    # SDK users replay the message unmodified, including fields such as `extra_content`.
    extra_fields: Json = field(default_factory=dict)

    @property
    def replay_item(self) -> Json:
        return self.extra_fields | build_tool_call(self.id, self.name, "".join(self.arguments))


class _ChunkAccumulator:
    def __init__(self) -> None:
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.details: list[str] = []
        self.refusal: list[str] = []
        self.annotations: list[Json] = []
        self.calls: dict[int, _PartialCall] = {}
        self.finish_reason: str | None = None
        self.usage: Json = {}
        self.error: Error | None = None

    def add_chunk(self, chunk: Json, message_field: str) -> None:
        choice = as_object(get_path(chunk, "choices", 0))
        message = as_object(choice.get(message_field))
        if error := chunk.get("error") or choice.get("error"):
            self.error = parse_error(error)
        self.usage = (
            as_object(chunk.get("usage") or get_path(chunk, "x_groq", "usage")) or self.usage
        )
        self.finish_reason = as_string(choice.get("finish_reason")) or self.finish_reason
        self.reasoning.append(
            as_string(message.get("reasoning_content") or message.get("reasoning"))
        )
        for detail in as_objects(message.get("reasoning_details")):
            self.details.append(as_string(detail.get("text") or detail.get("summary")))
        self.refusal.append(as_string(message.get("refusal")))
        self.annotations += as_objects(message.get("annotations"))
        self._add_content(message.get("content"))
        for fragment in as_objects(message.get("tool_calls")):
            self._add_call_fragment(fragment, is_indexed=message_field == "delta")

    def _add_content(self, content: Any) -> None:
        self.text.append(as_string(content))
        for part in as_objects(content):
            self.text.append(as_string(part.get("text")))
            self.reasoning += (
                as_string(thinking_part.get("text"))
                for thinking_part in as_objects(part.get("thinking"))
            )

    def _add_call_fragment(self, fragment: Json, *, is_indexed: bool) -> None:
        name = as_string(get_path(fragment, "function", "name"))
        index = fragment.get("index") if is_indexed else None
        if not isinstance(index, int):
            # Without an index, a name starts the next call.
            index = len(self.calls) - (0 if name else 1)
        call = self.calls.setdefault(index, _PartialCall())
        call.id = call.id or as_string(fragment.get("id"))
        call.name += name
        call.extra_fields |= {
            key: value for key, value in fragment.items() if key != "index" and value
        }
        call.arguments.append(as_string(get_path(fragment, "function", "arguments")))

    def build_answer(self, *, has_ended: bool) -> Answer:
        status = self._get_status(has_ended=has_ended)
        text = "".join(self.text)
        # The details may repeat the reasoning, in the same chunk or in a later one.
        reasoning = "".join(self.reasoning) or "".join(self.details)
        items: list[Item] = [ReasoningBlock(reasoning)] if reasoning else []
        items += [assistant(text)] if text else []
        for call in self.calls.values():
            arguments = parse_arguments("".join(call.arguments))
            items.append(Call(call.name, arguments, call.id, is_complete=status == "completed"))
        optional_fields = omit_none(
            reasoning_content=reasoning or None,
            tool_calls=[call.replay_item for call in self.calls.values()] or None,
        )
        return Answer(
            items=items,
            status=status,
            reason=_INCOMPLETE_REASONS.get(self.finish_reason or "")
            if status == "incomplete"
            else None,
            stop_reason=self.finish_reason,
            usage=_parse_usage(self.usage),
            error=self.error,
            refusal="".join(self.refusal),
            citations=parse_annotations(self.annotations, text),
            replay_items=[{"role": "assistant", "content": text or None, **optional_fields}],
        )

    def _get_status(self, *, has_ended: bool) -> Status:
        if self.error or self.finish_reason == "error":
            return "failed"
        if self.finish_reason in _INCOMPLETE_REASONS:
            return "incomplete"
        return "completed" if self.finish_reason or has_ended else "cut"


def parse_stream(events: Sequence[sse.Event]) -> Answer:
    """Parse the `events` of a streaming response."""
    accumulator = _ChunkAccumulator()
    for event in events:
        if event.data == "[DONE]":
            return accumulator.build_answer(has_ended=True)
        accumulator.add_chunk(event.body, "delta")
    return accumulator.build_answer(has_ended=False)


def parse_document(document: Json) -> Answer:
    """Parse the `document` of a non-streaming response."""
    accumulator = _ChunkAccumulator()
    accumulator.add_chunk(document, "message")
    return accumulator.build_answer(has_ended=bool(document.get("choices")))


def _parse_usage(usage: Json) -> Usage | None:
    if not usage:
        return None
    return Usage(
        input=as_int(usage.get("prompt_tokens")),
        output=as_int(usage.get("completion_tokens")),
        cached=as_int(get_path(usage, "prompt_tokens_details", "cached_tokens")),
        reasoning=as_int(get_path(usage, "completion_tokens_details", "reasoning_tokens")),
        total=usage.get("total_tokens"),
    )
