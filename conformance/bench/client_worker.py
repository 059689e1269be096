"""A client worker: a series of similar requests, and the provider's response to each."""

import asyncio
import time
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from conformance.bench import payloads
from conformance.bench.loads import Load
from conformance.clients.base import Dialect
from conformance.harness.turn import Turn, parse_turn
from conformance.model.capabilities import Can
from conformance.model.conversation import Prompt, user
from conformance.model.http import Request, Response
from conformance.model.http_stream import HttpStream
from conformance.model.json_data import encode_json
from conformance.model.script import (
    Canned,
    DuplexStep,
    Ending,
    Fault,
    Noise,
    Refusal,
    Reply,
    Step,
    StreamError,
    Text,
    Thinking,
    ToolCall,
)
from conformance.upstream.provider import Registration
from conformance.wires.base import Wire
from conformance.wires.upstream_request import UpstreamRequest

InjectedFault = Refusal | StreamError | Ending | Noise
# With `Ending.SILENCE`, the client cancels the request.
FAULTS: Sequence[InjectedFault] = (
    Refusal(Fault.INVALID),
    StreamError("The model crashed."),
    Noise.MALFORMED_FRAME,
    Ending.EARLY_CLOSE,
    Ending.RESET,
    Ending.SILENCE,
)
_MARKER_PLACEHOLDER = "@REFERENCE@"
_LINES_PER_FRAGMENT = 2
# A worker with a fault pads one request in this many, to expose memory retained after a failure.
_LARGE_REQUEST_INTERVAL = 50
_PADDING_LINE = "Padding for a large request. "


@dataclass
class RequestTrace:
    """One request on both sides. `reads` has the body length and the time after each read."""

    start_time: float = field(default_factory=time.perf_counter)
    upstream: list[UpstreamRequest | Request] = field(default_factory=list)
    write_times: list[float] = field(default_factory=list)
    reads: list[tuple[int, float]] = field(default_factory=list)
    response: Response = field(default_factory=lambda: Response(0))
    is_timed_out: bool = False

    def get_arrival_times(self, markers: Sequence[str]) -> Iterator[float]:
        """Yield the time at which the client received each of `markers`, until one is not found."""
        end = 0
        for marker in markers:
            if (start := self.response.body.find(marker.encode(), end)) < 0:
                return
            end = start + len(marker)
            yield self.reads[bisect_left(self.reads, (end, 0))][1]


@lru_cache(maxsize=2)
def _build_prompt(load: Load) -> Prompt:
    task = user(
        f"Why do the tests fail? {_MARKER_PLACEHOLDER}",
        *map(payloads.generate_image, range(load.image_count)),
    )
    final_messages = [user("What do you make of it?")] if load.history_call_count else []
    return Prompt(
        [task, *payloads.build_tool_history(load.history_call_count), *final_messages],
        instructions=payloads.INSTRUCTIONS if load.history_call_count else None,
        tools=payloads.TOOLS if load.history_call_count or load.argument_lines else (),
        effort="low" if load.reasoning_delta_count else None,
        stream=load.stream,
    )


class ClientWorker(Registration):
    """One client of a load. A unique marker in its text detects misrouted streams."""

    def __init__(
        self,
        load: Load,
        wire: Wire,
        dialect: Dialect,
        model: str,
        fault: InjectedFault | None = None,
    ) -> None:
        super().__init__(wire)
        self.load = load
        self.dialect = dialect
        self.fault = fault
        self.trace = RequestTrace()
        self._prompt = replace(_build_prompt(load), model=model)
        self._body_parts = encode_json(dialect.build_body(self._prompt)).split(
            _MARKER_PLACEHOLDER.encode()
        )
        self._request_count = 0
        self._cached_response: Canned | None = None
        delta_indexes = range(1, load.text_delta_count)
        remaining_deltas = (
            [f" w{index:03}" for index in delta_indexes]
            if load.delta_interval_seconds
            else payloads.generate_words(len(delta_indexes))
        )
        self.deltas = [f"worker{self.token[2:]}", *remaining_deltas][: load.text_delta_count]
        self._reasoning_deltas = payloads.generate_words(load.reasoning_delta_count)
        self._arguments = {"cmd": payloads.generate_source_code(load.argument_lines)}

    def build_next_body(self) -> bytes:
        """Return a unique request body, so that no response can come from a cache."""
        is_large = self.fault and self._request_count % _LARGE_REQUEST_INTERVAL == 0
        padding_count = self.load.padding_bytes // len(_PADDING_LINE) if is_large else 0
        self._request_count += 1
        marker = f"{_PADDING_LINE * padding_count}(ref {self.token} {self._request_count})"
        return marker.encode().join(self._body_parts)

    def get_response(self, request: UpstreamRequest | Request) -> Canned:
        """Record `request` and return the response, which is rendered once and then reused."""
        self.trace.upstream.append(request)
        if self._cached_response is None:
            upstream_request = self._parse_request(request)
            if isinstance(self.fault, Refusal):
                self._cached_response = self.wire.render_rejection(upstream_request, self.fault)
            else:
                self._cached_response = self.wire.render_reply(
                    upstream_request, Reply(*self._build_steps())
                )
        return self._cached_response

    def _parse_request(self, request: UpstreamRequest | Request) -> UpstreamRequest:
        return request if isinstance(request, UpstreamRequest) else self.wire.parse_request(request)

    def _build_steps(self) -> Iterator[Step]:
        if self._reasoning_deltas:
            yield Thinking(*self._reasoning_deltas)
        if self.load.delta_interval_seconds:
            for delta in self.deltas:
                yield from (DuplexStep(self._wait_for_next_delta), Text(delta))
        elif self.deltas:
            yield Text(*self.deltas)
        if line_count := self.load.argument_lines:
            # Cursor repeats all earlier argument text in each fragment.
            fragment_count = (
                line_count // _LINES_PER_FRAGMENT
                if Can.PARTIAL_ARGUMENTS in self.wire.capabilities
                else 2
            )
            yield ToolCall(payloads.TOOLS[0].name, self._arguments, fragment_count=fragment_count)
        if self.fault and not isinstance(self.fault, Refusal):
            yield self.fault

    async def _wait_for_next_delta(self, http_stream: HttpStream) -> None:
        write_times = self.trace.write_times
        if write_times:
            await asyncio.sleep(self.load.delta_interval_seconds)
        write_times.append(time.perf_counter())

    def find_violation(self, trace: RequestTrace) -> str | None:
        """Return why `trace` is invalid, or None. Equivalent failures have the same message."""
        turn = parse_turn(self.dialect, self._prompt, trace.response, ())
        if not trace.upstream:
            return f"the provider received no request: {_format_outcome(turn)}"
        upstream_request = self._parse_request(trace.upstream[-1])
        if violations := [
            *upstream_request.violations,
            *self.wire.validate_request(upstream_request, self.rules, live=True),
        ]:
            return f"the provider would reject the request: {violations[0].rule}"
        if trace.is_timed_out:
            return "the response did not end before the timeout"
        if self.fault:
            return "a fault was reported as a success" if turn.status == "completed" else None
        if turn.status != "completed":
            return _format_outcome(turn)
        upstream_prompt, load = upstream_request.prompt, self.load
        expected_arguments = [self._arguments] if load.argument_lines else []
        conditions = {
            "tool results were lost": upstream_prompt.all_text.count(payloads.RESULT_END)
            >= load.history_call_count,
            "tools were lost": all(
                upstream_prompt.find_tool(tool.name) for tool in self._prompt.functions
            ),
            "images were lost": len(upstream_prompt.media) >= load.image_count,
            "the text differs": turn.text == "".join(self.deltas),
            "the reasoning differs": turn.reasoning == "".join(self._reasoning_deltas),
            "the tool call differs": [call.arguments for call in turn.calls] == expected_arguments,
        }
        return next(
            (message for message, is_satisfied in conditions.items() if not is_satisfied), None
        )


def _format_outcome(turn: Turn) -> str:
    return turn.outcome.partition(", with the text")[0]
