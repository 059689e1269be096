"""The state machine that determines when a Kiro turn is complete.

Kiro's models end a response after a progress note just as they do after an answer. So a request
with tools also declares a private tool for the answer, and text is buffered until its role is
known. A response that ends with neither an answer nor a client tool call is continued once.
"""

import re
from collections.abc import Generator, Iterator
from enum import Enum, auto

from reference.adapters.kiro.failures import Cause, KiroError
from reference.model.errors import ProxyError, build_malformed_error
from reference.model.events import Event, Finish, ItemBoundary, Stop, TextDelta
from reference.model.limits import Budget
from reference.model.request import Phase
from reference.model.tools import parse_arguments


class State(Enum):
    """The completion state of a turn."""

    STREAMING = auto()  # no tools: text is streamed, and is the answer
    WAITING = auto()  # text is buffered until an answer, a call or the end determines its role
    CONTINUING = auto()  # the same, in the continuation request
    ANSWERING = auto()  # the private tool was called: its answer supersedes the buffered text
    CALLING = auto()  # a client tool was called: text is commentary, and the turn stays open
    FINISHED = auto()


class Signal(Enum):
    """An input of the state machine."""

    ANSWER = auto()  # a call of the private tool begins
    CALL = auto()  # a call of a client tool begins
    END = auto()  # the response ends normally
    HALT = auto()  # the response ends with any other stop reason


TRANSITIONS = {
    State.STREAMING: {
        Signal.CALL: State.CALLING,
        Signal.END: State.FINISHED,
        Signal.HALT: State.FINISHED,
    },
    State.WAITING: {
        Signal.ANSWER: State.ANSWERING,
        Signal.CALL: State.CALLING,
        Signal.END: State.CONTINUING,
        Signal.HALT: State.FINISHED,
    },
    State.CONTINUING: {
        Signal.ANSWER: State.ANSWERING,
        Signal.CALL: State.CALLING,
        Signal.END: State.FINISHED,
        Signal.HALT: State.FINISHED,
    },
    State.ANSWERING: {
        Signal.CALL: State.CALLING,
        Signal.END: State.FINISHED,
        Signal.HALT: State.FINISHED,
    },
    State.CALLING: {
        Signal.ANSWER: State.CALLING,
        Signal.CALL: State.CALLING,
        Signal.END: State.FINISHED,
        Signal.HALT: State.FINISHED,
    },
}
_NORMAL_STOP_REASONS = ("", "END_TURN", "STOP_SEQUENCE")
_FINISH_BY_STOP_REASON = {
    "MAX_TOKENS": Finish(Stop.LENGTH),
    "CONTENT_FILTERED": Finish(Stop.FILTER, retryable=False),
    "GUARDRAIL_INTERVENED": Finish(Stop.FILTER, retryable=False),
    "TOOL_USE": Finish(
        Stop.INCOMPLETE,
        reason="kiro_tool_use_without_call",
        message="Kiro stopped for a tool call, but made none.",
        retryable=False,
    ),
}
_NO_ANSWER_FINISH = Finish(
    Stop.INCOMPLETE,
    reason="empty_kiro_fallback",
    message="Kiro gave no answer, even when reminded.",
    retryable=True,
)


class Completion:
    """The state of one turn. `progress` is the visible text of the response being continued.

    A client without phases cannot distinguish that text from the answer, which often repeats it.
    For such a client it stays buffered through the continuation.
    """

    def __init__(self, budget: Budget, *, offers_answer_tool: bool, has_phases: bool) -> None:
        self.state = State.WAITING if offers_answer_tool else State.STREAMING
        self.progress = ""
        self._budget = budget
        self._has_phases = has_phases
        self._unsent_progress = ""
        self._text_buffer: list[str] = []
        self._answer_buffer: list[str] = []

    def handle_text(self, text: str) -> TextDelta | None:
        """Return the delta for `text`, or buffer it and return None."""
        if self.state is State.STREAMING:
            return TextDelta(text)
        if self.state is State.CALLING:
            return TextDelta(text, "commentary")
        self._append_fragment(self._text_buffer, text)
        return None

    def start_answer(self) -> None:
        """Handle the start of a call to the private tool."""
        self._apply_signal(Signal.ANSWER)

    def append_answer(self, arguments: str) -> None:
        """Buffer the `arguments` fragment of the private tool's call."""
        self._append_fragment(self._answer_buffer, arguments)

    def start_call(self) -> Iterator[Event]:
        """Handle the start of a client tool call, and flush buffered text as commentary."""
        self._apply_signal(Signal.CALL)
        yield from self._flush_text(self._drain_buffer(self._text_buffer), "commentary")

    def end_response(self, stop_reason: str) -> Generator[Event, None, Finish]:
        """Flush the text that `stop_reason` resolves, and return the response's `Finish`."""
        state = self.state
        has_call = state in (State.ANSWERING, State.CALLING)
        is_normal_stop = stop_reason in _NORMAL_STOP_REASONS or (
            has_call and stop_reason == "TOOL_USE"
        )
        self._apply_signal(Signal.END if is_normal_stop else Signal.HALT)
        buffered_text = self._drain_buffer(self._text_buffer)
        answer = (
            _parse_answer(self._drain_buffer(self._answer_buffer))
            if state is State.ANSWERING
            else None
        )
        # A complete answer is unaffected by a limit that was reached after it.
        if answer and (is_normal_stop or stop_reason == "MAX_TOKENS"):
            yield from _build_text_events(answer, "final_answer")
            return Finish(end_turn=True)
        if not is_normal_stop:
            yield from self._flush_text(buffered_text, "commentary")
            return _build_abnormal_finish(stop_reason)
        match state:
            case State.ANSWERING:
                raise ProxyError(
                    "Kiro's answer is blank or truncated.", code="invalid_kiro_completion"
                )
            case State.WAITING if self._has_phases:
                self.progress = buffered_text
                yield from _build_text_events(buffered_text, "commentary")
                return Finish()
            case State.WAITING:
                self._budget.reserve_bytes(len(buffered_text))
                self.progress = self._unsent_progress = buffered_text
                return Finish()
            case _:
                yield from self._flush_text(buffered_text, "final_answer")
                if state is State.CONTINUING and not buffered_text.strip():
                    return _NO_ANSWER_FINISH
                return Finish(end_turn=state is not State.CALLING)

    def _flush_text(self, buffered_text: str, phase: Phase) -> Iterator[Event]:
        progress, self._unsent_progress = self._unsent_progress, ""
        if progress and progress.strip() not in buffered_text:
            yield from _build_text_events(
                f"{progress}\n\n" if buffered_text else progress, "commentary"
            )
        yield from _build_text_events(buffered_text, phase)

    def _apply_signal(self, signal: Signal) -> None:
        if signal not in TRANSITIONS[self.state]:
            raise build_malformed_error(
                "the private answer tool was called twice, or without being offered"
            )
        self.state = TRANSITIONS[self.state][signal]

    def _append_fragment(self, fragments: list[str], fragment: str) -> None:
        if fragment:
            self._budget.reserve_bytes(len(fragment))
            fragments.append(fragment)

    def _drain_buffer(self, fragments: list[str]) -> str:
        text = "".join(fragments)
        fragments.clear()
        self._budget.release_bytes(len(text))
        return text


def _build_text_events(text: str, phase: Phase) -> list[Event]:
    return [TextDelta(text, phase), ItemBoundary()] if text.strip() else []


def _parse_answer(arguments: str) -> str | None:
    answer = (parse_arguments(arguments) or {}).get("answer")
    return answer if isinstance(answer, str) and answer.strip() else None


def _build_abnormal_finish(stop_reason: str) -> Finish:
    if stop_reason == "MODEL_CONTEXT_WINDOW_EXCEEDED":
        error = KiroError(Cause.CONTEXT_OVERFLOW)
        error.retryable = False
        raise error
    reason_suffix = (
        stop_reason.lower() if re.fullmatch("[A-Z_]{1,64}", stop_reason) else "unknown_stop"
    )
    return _FINISH_BY_STOP_REASON.get(
        stop_reason, Finish(Stop.INCOMPLETE, reason=f"kiro_{reason_suffix}", retryable=False)
    )
