"""Rendering of a reply as Responses events or as one response object."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, groupby
from typing import Any, ClassVar

from conformance.codecs import sse
from conformance.model.answer import Usage
from conformance.model.json_data import Json
from conformance.model.script import (
    CitedText,
    Fault,
    Frame,
    Noise,
    Redacted,
    Reply,
    Stop,
    StreamError,
    Text,
    Thinking,
    ToolCall,
)
from conformance.model.search import Search
from conformance.wires.openai_errors import build_error_object
from conformance.wires.openai_responses.items import (
    CALL_STREAMS,
    build_added_item,
    build_call_item,
    build_message_item,
    build_reasoning_item,
    build_text_part,
    generate_id,
)
from conformance.wires.openai_responses.request import parse_tool_declarations
from conformance.wires.rendering import MALFORMED_FRAME_TEXT, Frames, JsonRenderer, corrupt_frame
from conformance.wires.search import build_responses_annotations, build_search_item
from conformance.wires.upstream_request import UpstreamRequest

_FAILURE = StreamError("The model failed to finish this response.", Fault.SERVER_ERROR)


def build_event(event_type: str, **fields: Any) -> Frame:
    """Build a raw event of `event_type` with `fields`, for wire-specific scripts.

    The renderer adds the sequence number and the missing fields of a `response`.
    """
    return Frame({"type": event_type, **fields}, event_type)


def build_item_events(item: Json, *content_events: Frame, index: int = 0) -> list[Frame]:
    """Build the added, `content_events` and done events of `item` at the output `index`."""
    item_reference = {"item_id": item["id"], "output_index": index}
    return [
        build_event("response.output_item.added", output_index=index, item=build_added_item(item)),
        *(replace(frame, payload=frame.payload | item_reference) for frame in content_events),
        build_event("response.output_item.done", output_index=index, item=item),
    ]


def build_message_events(item: Json, index: int = 0) -> list[Frame]:
    """Build the events of `item`, a one-part text or refusal message, at the output `index`."""
    (part,) = item["content"]
    event_prefix = f"response.{part['type']}"
    field = "refusal" if part["type"] == "refusal" else "text"
    content_events = [
        build_event("response.content_part.added", content_index=0, part=part | {field: ""}),
        build_event(f"{event_prefix}.delta", content_index=0, delta=part[field]),
        build_event(f"{event_prefix}.done", content_index=0, **{field: part[field]}),
        build_event("response.content_part.done", content_index=0, part=part),
    ]
    return build_item_events(item, *content_events, index=index)


def build_usage(usage: Usage) -> Json:
    """Serialize `usage` as a Responses usage object."""
    return {
        "input_tokens": usage.input,
        "input_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": 0},
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": usage.reasoning},
        "total_tokens": usage.input + usage.output,
    }


class ResponsesRenderer(JsonRenderer):
    """The renderer of the Responses wire."""

    content_type = sse.CONTENT_TYPE
    stop_reasons: ClassVar = {
        Stop.END: "completed",
        Stop.LENGTH: "incomplete:max_output_tokens",
        Stop.FILTER: "incomplete:content_filter",
    }
    tool_stop_reason = "completed"

    def __init__(self, upstream_request: UpstreamRequest, reply: Reply) -> None:
        super().__init__(upstream_request, reply)
        self._sequence_numbers = count()
        self._output: list[Json] = []
        # A message stays open across waits and noise, and a truncated call until the end.
        self._message_index: int | None = None
        self._truncated_indexes: list[int] = []
        self._base_response = {
            "id": generate_id("resp"),
            "object": "response",
            "created_at": 1_800_000_000,
            "status": "in_progress",
            "error": None,
            "incomplete_details": None,
            "model": upstream_request.prompt.model,
            "output": [],
            "parallel_tool_calls": upstream_request.prompt.parallel_calls is not False,
            "tool_choice": "auto",
            "tools": [],
            "usage": None,
        }

    def render_frame(self, step: Frame) -> bytes:
        payload = dict(step.payload)
        if payload.get("type") in ("response.output_item.added", "response.output_item.done"):
            index = payload["output_index"]
            self._output[index : index + 1] = [payload["item"]]
        if "response" in payload:
            payload["response"] = self._base_response | payload["response"]
        return self._encode_event(step.name, payload)

    def _encode_event(self, name: str | None, payload: Json) -> bytes:
        return sse.encode_event({**payload, "sequence_number": next(self._sequence_numbers)}, name)

    def _encode_item_event(self, index: int, event_type: str, **fields: Any) -> bytes:
        item_reference = {} if "item" in fields else {"item_id": self._output[index]["id"]}
        return self._encode_event(
            event_type, {"type": event_type, **item_reference, "output_index": index, **fields}
        )

    def _add_item(self, item: Json) -> tuple[int, bytes]:
        index = len(self._output)
        self._output.append(item)
        return index, self._encode_item_event(
            index, "response.output_item.added", item=build_added_item(item)
        )

    def _encode_item_done(self, index: int) -> bytes:
        return self._encode_item_event(index, "response.output_item.done", item=self._output[index])

    def render_start(self) -> Frames:
        event_types = ("response.created", "response.in_progress")
        return [
            self.render_frame(build_event(event_type, response={})) for event_type in event_types
        ]

    def render_text(self, step: Text) -> Frames:
        if self._message_index is None:
            self._message_index, added_frame = self._add_item(
                build_message_item(build_text_part(""))
            )
            yield added_frame
            yield self._encode_message_event("content_part.added", part=build_text_part(""))
        part = self._output[self._message_index]["content"][0]
        for delta in step.deltas:
            yield self._encode_message_event("output_text.delta", delta=delta, logprobs=[])
        if isinstance(step, CitedText):
            (annotation,) = build_responses_annotations([Text(part["text"]), step])
            yield self._encode_message_event(
                "output_text.annotation.added",
                annotation_index=len(part["annotations"]),
                annotation=annotation,
            )
            part["annotations"].append(annotation)
        part["text"] += step.text

    def render_search(self, step: Search) -> Frames:
        yield from self._close_message()
        index, added_frame = self._add_item(build_search_item(step))
        yield added_frame
        for state in ("in_progress", "searching", "completed"):
            yield self._encode_item_event(index, f"response.web_search_call.{state}")
        yield self._encode_item_done(index)

    def _encode_message_event(self, event_type: str, **fields: Any) -> bytes:
        assert self._message_index is not None
        return self._encode_item_event(
            self._message_index, f"response.{event_type}", content_index=0, **fields
        )

    def _close_message(self, status: str = "completed") -> Iterator[bytes]:
        if self._message_index is not None:
            item = self._output[self._message_index]
            item["status"], part = status, item["content"][0]
            yield self._encode_message_event("output_text.done", text=part["text"], logprobs=[])
            yield self._encode_message_event("content_part.done", part=part)
            yield self._encode_item_done(self._message_index)
        self._message_index = None

    def render_thinking(self, step: Thinking | Redacted) -> Frames:
        yield from self._close_message()
        index, added_frame = self._add_item(item := build_reasoning_item(step))
        yield added_frame
        if isinstance(step, Thinking):
            part = item["summary"][0]
            content_events: list[tuple[str, Json]] = [("part.added", {"part": part | {"text": ""}})]
            content_events += (("text.delta", {"delta": delta}) for delta in step.deltas)
            content_events += [("text.done", {"text": step.text}), ("part.done", {"part": part})]
            for event_type, fields in content_events:
                name = f"response.reasoning_summary_{event_type}"
                yield self._encode_item_event(index, name, summary_index=0, **fields)
        yield self._encode_item_done(index)

    def render_redacted(self, step: Redacted) -> Frames:
        return self.render_thinking(step)

    def _build_call_item(self, step: ToolCall) -> Json:
        tools = (
            tool
            for tool in parse_tool_declarations(self.upstream_request.body)
            if tool.full_name == step.name
        )
        return build_call_item(step, next(tools, None))

    def render_call(self, step: ToolCall) -> Frames:
        message_end_frames = b"".join(self._close_message())
        index, added_frame = self._add_item(item := self._build_call_item(step))
        yield message_end_frames + added_frame
        if item["type"] in CALL_STREAMS:
            field, event_prefix = CALL_STREAMS[item["type"]]
            for fragment in replace(step, arguments=item[field]).argument_fragments:
                yield self._encode_item_event(index, f"{event_prefix}.delta", delta=fragment)
        if step.truncated:
            self._truncated_indexes.append(index)
        else:
            yield from self._close_call(index)

    def _close_call(self, index: int) -> Iterator[bytes]:
        item = self._output[index]
        if item["type"] in CALL_STREAMS:
            field, event_prefix = CALL_STREAMS[item["type"]]
            yield self._encode_item_event(
                index, f"{event_prefix}.done", name=item["name"], **{field: item[field]}
            )
        yield self._encode_item_done(index)

    def render_noise(self, step: Noise) -> Frames:
        match step:
            case Noise.KEEP_ALIVE:
                return [self.render_frame(build_event("keepalive"))]
            case Noise.UNKNOWN_EVENT:
                return [self.render_frame(build_event("response.aroma.delta", delta="citrus"))]
            case Noise.MALFORMED_FRAME:
                frame = self.render_frame(
                    build_event("response.output_text.delta", delta=MALFORMED_FRAME_TEXT)
                )
                return [corrupt_frame(frame)]

    def render_error(self, step: StreamError) -> Frames:
        return [
            self.render_frame(build_event("response.failed", response=_build_failure_fields(step)))
        ]

    def render_end(self, stop_reason: str) -> Frames:
        status = stop_reason.partition(":")[0]
        if status != "failed":
            yield from self._close_message(status)
            for index in self._truncated_indexes:
                yield from self._close_call(index)
        yield self.render_frame(
            build_event(
                f"response.{status}", response=self._build_final_fields(stop_reason, self._output)
            )
        )

    def _build_final_fields(self, stop_reason: str, output: list[Json]) -> Json:
        status, _, reason = stop_reason.partition(":")
        if status == "failed":
            return _build_failure_fields(_FAILURE)
        return {
            "status": status,
            "incomplete_details": {"reason": reason} if reason else None,
            "output": output,
            "usage": self.reply.usage and build_usage(self.reply.usage),
        }

    def render_document(self, stop_reason: str) -> Json:
        output = [build_search_item(step) for step in self.reply.searches]
        for is_text, steps in groupby(
            self.collect_output_steps(), lambda step: isinstance(step, Text)
        ):
            if is_text:
                texts = [step for step in steps if isinstance(step, Text)]
                text = "".join(step.text for step in texts)
                part = build_text_part(text, build_responses_annotations(texts))
                output.append(build_message_item(part))
                continue
            for step in steps:
                if isinstance(step, ToolCall):
                    output.append(self._build_call_item(step))
                elif not isinstance(step, Text):
                    output.append(build_reasoning_item(step))
        return self._base_response | self._build_final_fields(stop_reason, output)


def _build_failure_fields(step: StreamError) -> Json:
    error = build_error_object(step.fault, step.message)
    return {"status": "failed", "error": {"code": error["code"], "message": error["message"]}}
