"""Parsing of a stream of GetChatMessage frames."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from conformance.codecs import connect
from conformance.model.answer import Answer, Outcome, Usage, parse_error
from conformance.model.conversation import Call, Item, ReasoningBlock, assistant, parse_arguments
from conformance.wires.devin import devin_pb2 as pb

STOP_REASONS: Mapping[str, Outcome] = {
    "UNSPECIFIED": ("completed", None),
    "STOP_PATTERN": ("completed", None),
    "INCOMPLETE": ("incomplete", None),
    "MAX_TOKENS": ("incomplete", "length"),
    "PARTIAL": ("incomplete", None),
    "CONTENT_FILTER": ("incomplete", "filter"),
    "ERROR": ("failed", None),
}
_STOP_NAMES = {number: name for name, number in pb.StopReason.items()}


def parse_response(body: bytes) -> Answer:
    """Parse the response `body`."""
    envelopes, _ = connect.split_frames(body)
    end_frame = next((envelope for envelope in envelopes if envelope.is_end), None)
    payloads = [envelope.payload for envelope in envelopes if not envelope.is_end]
    decoded_frames = [connect.parse_message(pb.ChatResponse, payload) for payload in payloads]
    frames = [frame for frame in decoded_frames if frame is not None]
    stop_number = next((frame.stop_reason for frame in reversed(frames) if frame.stop_reason), 0)
    stop_reason = _STOP_NAMES.get(stop_number, str(stop_number))
    status, reason = STOP_REASONS.get(stop_reason, ("completed", None))
    answer = Answer(list(_parse_items(frames)), status, reason, stop_reason, _parse_usage(frames))
    if end_frame is None or len(frames) < len(decoded_frames):
        return replace(answer, status="cut", reason=None)
    return (
        replace(answer, status="failed", error=parse_error(end_frame.error))
        if end_frame.error
        else answer
    )


def _parse_items(frames: Sequence[pb.ChatResponse]) -> Iterator[Item]:
    if thinking := "".join(frame.delta_thinking for frame in frames):
        yield ReasoningBlock(thinking, "".join(frame.delta_signature for frame in frames) or None)
    if text := "".join(frame.delta_text for frame in frames):
        yield assistant(text)
    calls: dict[str, list[pb.ChatToolCall]] = {}
    for fragment in (fragment for frame in frames for fragment in frame.delta_tool_calls):
        calls.setdefault(fragment.id or next(reversed(calls), ""), []).append(fragment)
    for call_id, fragments in calls.items():
        arguments = "".join(fragment.arguments_json for fragment in fragments) or "{}"
        yield Call(fragments[0].name, parse_arguments(arguments), call_id)


def _parse_usage(frames: Sequence[pb.ChatResponse]) -> Usage | None:
    usage = next((frame.usage for frame in reversed(frames) if frame.HasField("usage")), None)
    if usage is None:
        return None
    cache_tokens = usage.cache_read_tokens, usage.cache_write_tokens
    return Usage(usage.input_tokens, usage.output_tokens, *cache_tokens)
