"""The wire-independent part of rendering a reply's steps."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest
from typing import ClassVar, assert_never

from conformance.model.json_data import Json, encode_json
from conformance.model.script import (
    Canned,
    Control,
    DuplexStep,
    Ending,
    Frame,
    Interleaved,
    Noise,
    Pause,
    RawStop,
    Redacted,
    Refusal,
    Reply,
    Step,
    Stop,
    StreamError,
    Text,
    Thinking,
    ToolCall,
    Until,
)
from conformance.model.search import Search
from conformance.wires.base import Wire
from conformance.wires.upstream_request import UpstreamRequest

Frames = Iterable[bytes | Control]
MALFORMED_FRAME_TEXT = "lost words"


class Renderer(ABC):
    """Renders one reply as a stream. Each wire implements the frames of each step type."""

    content_type: str
    # The wire's stop reason for each `Stop`, and for `Stop.END` after tool calls.
    stop_reasons: ClassVar[Mapping[Stop, str]]
    tool_stop_reason: ClassVar[str]

    def __init__(self, upstream_request: UpstreamRequest, reply: Reply) -> None:
        self.upstream_request = upstream_request
        self.reply = reply

    def render_start(self) -> Frames:
        """Return the frames that precede the first step."""
        return ()

    @abstractmethod
    def render_text(self, step: Text) -> Frames:
        """Return the frames of the text `step`."""

    @abstractmethod
    def render_thinking(self, step: Thinking) -> Frames:
        """Return the frames of the reasoning `step`."""

    def render_redacted(self, step: Redacted) -> Frames:
        """Return the frames of the redacted reasoning `step`."""
        return ()

    def render_search(self, step: Search) -> Frames:
        """Return the frames of the search `step`."""
        return ()

    @abstractmethod
    def render_call(self, step: ToolCall) -> Frames:
        """Return the frames of the call `step`. The first opens it and allocates its index."""

    @abstractmethod
    def render_noise(self, step: Noise) -> Frames:
        """Return the frames of the noise `step`."""

    @abstractmethod
    def render_frame(self, step: Frame) -> bytes:
        """Encode the raw event `step` in the wire's framing."""

    @abstractmethod
    def render_error(self, step: StreamError) -> Frames:
        """Return the frames of the in-stream error `step`."""

    @abstractmethod
    def render_end(self, stop_reason: str) -> Frames:
        """Return the frames with `stop_reason`, the usage and the terminal record."""

    def render_stream(self) -> Canned:
        """Render the reply as a streaming response."""
        steps = [*self.render_start()]
        scripted_indexes: list[int] = []
        for step in self.reply.steps:
            start_index = len(steps)
            steps.extend(self._render_step(step))
            if _is_scripted_fault(step):
                scripted_indexes += range(start_index, len(steps))
        if self.reply.crlf:
            steps = [
                frame.replace(b"\n", b"\r\n") if isinstance(frame, bytes) else frame
                for frame in steps
            ]
        headers = {"content-type": self.content_type, **self.reply.headers}
        frames = [frame for index in scripted_indexes if isinstance(frame := steps[index], bytes)]
        return Canned(200, headers, steps, self.reply.split, frames)

    def get_stop_reason(self, step: Stop | RawStop) -> str:
        """Return the wire's stop reason for `step`."""
        if isinstance(step, RawStop):
            return step.reason
        return (
            self.tool_stop_reason
            if step is Stop.END and self.reply.calls
            else self.stop_reasons[step]
        )

    def resolve_tool_name(self, call: ToolCall) -> ToolCall:
        """Return `call` with the tool name that the gateway declared upstream."""
        tool = self.upstream_request.prompt.find_tool(call.name)
        return replace(call, name=tool.name) if tool else call

    def _render_step(self, step: Step) -> Frames:
        match step:
            case Text():
                return self.render_text(step)
            case Thinking():
                return self.render_thinking(step)
            case Redacted():
                return self.render_redacted(step)
            case ToolCall():
                return self.render_call(self.resolve_tool_name(step))
            case Search():
                return self.render_search(step)
            case Interleaved():
                return self._render_interleaved(step)
            case Noise():
                return self.render_noise(step)
            case Frame():
                return [self.render_frame(step)]
            case Stop() | RawStop():
                return self.render_end(self.get_stop_reason(step))
            case StreamError():
                return self.render_error(step)
            case Ending.MID_FRAME:
                return [*self._render_truncated_frame(), step]
            case bytes() | Until() | Pause() | DuplexStep() | Ending():
                return [step]
            case _:
                assert_never(step)

    def _render_interleaved(self, step: Interleaved) -> Iterator[bytes | Control]:
        for frames in zip_longest(
            *(self.render_call(self.resolve_tool_name(call)) for call in step.calls)
        ):
            yield from filter(None, frames)

    def _render_truncated_frame(self) -> Frames:
        marker = "and the rest of this frame never comes"
        for frame in self.render_text(Text(marker)):
            if isinstance(frame, bytes) and marker.encode() in frame:
                yield frame[: frame.index(marker.encode()) + len(marker) // 2]
                return
            yield frame


class JsonRenderer(Renderer):
    """A renderer for wires that also return non-streaming JSON responses."""

    @abstractmethod
    def render_document(self, stop_reason: str) -> Json:
        """Return the non-streaming response body, with `stop_reason`."""

    def collect_output_steps(self) -> list[Text | Thinking | Redacted | ToolCall]:
        """Return the reply's output steps, with interleaved calls flattened."""
        steps: list[Text | Thinking | Redacted | ToolCall] = []
        for step in self.reply.steps:
            if isinstance(step, Text | Thinking | Redacted):
                steps.append(step)
            elif isinstance(step, ToolCall | Interleaved):
                calls = step.calls if isinstance(step, Interleaved) else [step]
                steps.extend(map(self.resolve_tool_name, calls))
        return steps

    def render_response(self, wire: Wire) -> Canned:
        """Render a stream or a document, as requested.

        In a document, a stream error becomes an error response of `wire`, and a missing stop or a
        malformed frame becomes a truncated body.
        """
        steps = self.reply.steps
        if self.upstream_request.prompt.stream or any(
            isinstance(step, Frame | bytes) for step in steps
        ):
            return self.render_stream()
        for step in steps:
            if isinstance(step, StreamError):
                return wire.render_rejection(
                    self.upstream_request, Refusal(step.fault, step.message)
                )
        stop = next((step for step in steps if isinstance(step, Stop | RawStop)), None)
        body = encode_json(self.render_document(self.get_stop_reason(stop or Stop.END)))
        if stop is None or Noise.MALFORMED_FRAME in steps:
            body = body[: len(body) // 2]
        pauses = [step for step in steps if isinstance(step, Pause)]
        endings = [step for step in steps if isinstance(step, Ending)]
        headers = {"content-type": "application/json", **self.reply.headers}
        return Canned(200, headers, [*pauses, body, *endings], self.reply.split)


def _is_scripted_fault(step: Step) -> bool:
    """Return whether `step` differs from the normal output of a successful reply."""
    if isinstance(step, ToolCall):
        return step.truncated or isinstance(step.arguments, str)
    is_output_step = isinstance(step, Text | Thinking | Redacted | Interleaved | Search)
    return not is_output_step and step is not Stop.END


def corrupt_frame(frame: bytes) -> bytes:
    """Corrupt the JSON in `frame` by removing the quote after `MALFORMED_FRAME_TEXT`."""
    return frame.replace(f'{MALFORMED_FRAME_TEXT}"'.encode(), MALFORMED_FRAME_TEXT.encode())
