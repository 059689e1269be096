"""Conversion of a recording to a scripted response and to matching tool declarations."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from conformance.model.answer import Answer
from conformance.model.conversation import Call, Message, RawItem, ReasoningBlock, Tool
from conformance.model.json_data import Json
from conformance.model.script import (
    Canned,
    Ending,
    Pause,
    RawStop,
    Reply,
    Response,
    Step,
    Stop,
    StreamError,
    Text,
    Thinking,
    ToolCall,
)
from conformance.recording.cassette import Chunk, End, get_chunk_data
from conformance.recording.recordings import Recording
from conformance.wires.kiro.request import ANSWER_TOOL
from conformance.wires.upstream_request import UpstreamRequest

Steps = Sequence[bytes | Pause]
Splitter = Callable[[Recording], Steps]

# Other headers, such as Retry-After, would delay the gateway for an expired rate limit.
_REPLAYED_HEADERS = ("content-type", "connect-content-encoding", "x-amzn-errortype")
_RANDOM_SPLIT_COUNT, _PAUSED_SPLIT_COUNT = 24, 3
# Consecutive writes are often coalesced into one read. This pause forces a separate read.
_READ_PAUSE = Pause(0.002)
_STOP_REASONS = {"length": Stop.LENGTH, "filter": Stop.FILTER}


def split_as_recorded(recording: Recording) -> Steps:
    """Split the response body of `recording` at its recorded boundaries."""
    return get_chunk_data(recording.interaction.split_chunks(), "response")


def get_unsplit_body(recording: Recording) -> Steps:
    """Return the response body of `recording` as one chunk."""
    return [recording.interaction.response.body]


def split_randomly(recording: Recording) -> Steps:
    """Split the response body of `recording` randomly, seeded by the body for reproducibility."""
    body = recording.interaction.response.body
    rng, offsets = random.Random(body), range(1, len(body))
    split_offsets = rng.sample(offsets, min(_RANDOM_SPLIT_COUNT, len(offsets)))
    steps: list[bytes | Pause] = []
    for start, end in pairwise([0, *sorted(split_offsets), len(body)]):
        steps += [
            body[start:end],
            *([_READ_PAUSE] if end in split_offsets[:_PAUSED_SPLIT_COUNT] else []),
        ]
    return steps


def split_with_delays(recording: Recording) -> Steps:
    """Split the response body of `recording` at its recorded boundaries, with recorded delays."""
    chunks = [
        chunk for chunk in recording.interaction.split_chunks() if chunk.direction == "response"
    ]
    steps: list[bytes | Pause] = []
    for previous_chunk, chunk in pairwise([Chunk("response", 0, b""), *chunks]):
        steps += [Pause(chunk.seconds - previous_chunk.seconds), chunk.data]
    return steps


def is_truncated(recording: Recording) -> bool:
    """Return whether the connection of `recording` closed before the terminal record."""
    is_unterminated = recording.answer.status == "cut" or not recording.interaction.response.status
    return is_unterminated and recording.interaction.ending is not End.COMPLETE


def build_replay_response(
    upstream_request: UpstreamRequest, recording: Recording, splitter: Splitter = split_as_recorded
) -> Response:
    """Return the response of `recording`, split by `splitter`.

    If the recorded bytes are incompatible with `upstream_request`, render the answer again.
    """
    response = recording.interaction.response
    if response.status == 200 and not _is_compatible(recording, upstream_request):
        return Reply(*_build_steps(recording.answer), usage=recording.answer.usage)
    headers = {
        name: response.headers[name] for name in _REPLAYED_HEADERS if name in response.headers
    }
    return Canned(response.status, headers, [*splitter(recording), *_build_ending(recording)])


def _build_ending(recording: Recording) -> list[Ending]:
    if is_truncated(recording):
        return [Ending.EARLY_CLOSE]
    # After a tool call, a bidirectional provider waits until the client disconnects.
    is_waiting = recording.wire.is_duplex and recording.interaction.ending is End.ABANDONED
    return [Ending.SILENCE] if is_waiting and recording.answer.calls else []


def _is_compatible(recording: Recording, upstream_request: UpstreamRequest) -> bool:
    calls, recorded_request = recording.answer.calls, recording.upstream_request
    declared_tools = {
        call.name: upstream_request.prompt.find_tool(call.name)
        for call in calls
        if not call.namespace
    }
    is_renamed = any(tool and tool.name != name for name, tool in declared_tools.items())
    # On a bidirectional wire, a call is addressed to the program that declared the tool.
    user_agents = {
        candidate.request.headers.get("user-agent")
        for candidate in (upstream_request, recorded_request)
    }
    is_for_other_client = bool(calls) and recording.wire.is_duplex and len(user_agents) > 1
    return (
        _get_response_format(upstream_request) == _get_response_format(recorded_request)
        and not is_renamed
        and not is_for_other_client
    )


def _get_response_format(upstream_request: UpstreamRequest) -> tuple[bool, object]:
    """Return the stream flag and `alt`: Google streams a JSON array unless `alt` selects SSE."""
    return upstream_request.prompt.stream, upstream_request.request.query.get("alt")


def _build_steps(answer: Answer) -> Iterator[Step]:
    for item in answer.items:
        if isinstance(item, ReasoningBlock) and item.text:
            yield Thinking(item.text)
        elif isinstance(item, Message) and item.text:
            yield Text(item.text)
        elif isinstance(item, Call):
            arguments = {"input": item.arguments} if item.kind == "custom" else item.arguments
            yield ToolCall(item.name, arguments)
    if answer.refusal:
        yield Text(answer.refusal)
    if answer.status == "failed":
        yield StreamError(answer.error.message if answer.error else "The provider failed.")
    elif answer.status == "cut":
        yield Ending.EARLY_CLOSE
    elif answer.status == "incomplete":
        yield _STOP_REASONS.get(answer.reason or "") or RawStop(answer.stop_reason or "")


def build_tools(recording: Recording) -> list[Tool | RawItem]:
    """Declare the tools that `recording` calls, so that a gateway accepts those calls."""
    calls = {(call.namespace, call.name): call for call in recording.answer.calls}
    namespaces: dict[str, list[Json]] = {}
    tools: list[Tool | RawItem] = []
    for call in calls.values():
        if call.namespace:
            namespaces.setdefault(call.namespace, []).append(_build_declaration(call))
        elif call.kind == "function":
            tools.append(Tool(call.name, "A recorded tool.", _build_open_schema()))
        else:
            tools.append(RawItem(_build_declaration(call)))
    for name, members in namespaces.items():
        namespace = {"type": "namespace", "name": name, "description": "Recorded tools."}
        tools.append(RawItem({**namespace, "tools": members}))
    # A gateway declares Kiro's private tool only if the client declares a tool.
    uses_answer_tool = ANSWER_TOOL.encode() in recording.interaction.response.body
    return tools or ([Tool("wait", "Does nothing.")] if uses_answer_tool else [])


def _build_open_schema() -> Json:
    return {"type": "object", "properties": {}, "additionalProperties": True}


def _build_declaration(call: Call) -> Json:
    declaration: Json = {"type": call.kind, "description": "A recorded tool."}
    declaration |= {"execution": "client"} if call.kind == "tool_search" else {"name": call.name}
    return (
        declaration if call.kind == "custom" else declaration | {"parameters": _build_open_schema()}
    )
