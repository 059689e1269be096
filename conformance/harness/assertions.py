"""Assertions that raise `ContractViolation` with the expected and actual values."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from conformance.harness.rejection import is_rejection
from conformance.harness.turn import Turn
from conformance.model.errors import ContractViolation
from conformance.model.script import ToolCall

_MAX_VALUE_LENGTH = 600
_FILTER_ERROR_PATTERN = re.compile(
    "filter|policy|safety|refus|block|guardrail|prohibited|recitation|spii|invalid_prompt",
    re.IGNORECASE,
)


def format_value(value: object) -> str:
    """Return the `repr` of `value`, truncated for an error message."""
    text = repr(value)
    if len(text) <= _MAX_VALUE_LENGTH:
        return text
    return f"{text[:_MAX_VALUE_LENGTH]}... ({len(text)} characters)"


def expect(holds: object, expected: str, seen: object, *, evidence: str | None = None) -> None:
    """Raise `ContractViolation` unless `holds` is true.

    `expected` describes the required behavior. `seen` is the actual value, shown verbatim if it is
    a string and by `repr` otherwise. `evidence` is a substring of the offending event.
    """
    if not holds:
        description = (
            seen[:_MAX_VALUE_LENGTH] if isinstance(seen, str) and seen else format_value(seen)
        )
        raise ContractViolation(expected, description, evidence=evidence)


@contextmanager
def downgrade_if(is_defensible: object) -> Iterator[None]:
    """Report a violation inside the block as `should` if `is_defensible` is true."""
    try:
        yield
    except ContractViolation as violation:
        violation.is_defensible |= bool(is_defensible)
        raise


def expect_equal(label: str, actual: object, expected: object) -> None:
    """Assert that `actual` equals `expected`. `label` names the value in the message."""
    if actual != expected:
        raise ContractViolation(f"{label} {format_value(expected)}", format_value(actual))


def expect_in_order(location: str, text: str, *markers: str) -> None:
    """Assert that `text`, named by `location`, has each of `markers` exactly once, in order."""
    for marker in markers:
        if (occurrence_count := text.count(marker)) != 1:
            expected = f"{format_value(marker)} once in {location}"
            raise ContractViolation(
                expected, f"{occurrence_count} occurrences in {format_value(text)}"
            )
    for earlier_marker, later_marker in pairwise(markers):
        if text.index(earlier_marker) > text.index(later_marker):
            raise ContractViolation(
                f"{format_value(earlier_marker)} before {format_value(later_marker)} in {location}",
                format_value(text),
            )


def expect_completed(turn: Turn, text: str | None = None) -> None:
    """Assert that `turn` completed and, unless `text` is None, that its text equals `text`."""
    expect(turn.status == "completed", "a completed turn", turn.outcome, evidence=turn.last_event)
    if text is not None:
        expect_equal("the text", turn.text, text)


def expect_no_success(turn: Turn) -> None:
    """Assert that `turn` did not complete."""
    expected = "a failed or incomplete turn"
    expect(turn.status != "completed", expected, turn.outcome, evidence=turn.last_event)


def expect_length_stop(turn: Turn) -> None:
    """Assert that `turn` ended with the dialect's stop reason for the token limit."""
    is_length = turn.status == "incomplete" and turn.reason == "length"
    # An incomplete turn with another reason is not a false success.
    with downgrade_if(turn.status == "incomplete"):
        expect(is_length, "a stop at the token limit", turn.outcome, evidence=turn.last_event)


def expect_filter_stop(turn: Turn) -> None:
    """Assert that `turn` has the dialect's filter stop reason, or an error that names a filter."""
    is_filter_stop = turn.status == "incomplete" and turn.reason == "filter"
    is_filter_error = turn.status == "failed" and _FILTER_ERROR_PATTERN.search(turn.outcome)
    expected = "a content filter stop, or an error that names the filter"
    # A `refusal` field also shows the client that the output is not a normal response.
    with downgrade_if(turn.refusal):
        expect(is_filter_stop or is_filter_error, expected, turn.outcome, evidence=turn.last_event)


def expect_failed(turn: Turn) -> None:
    """Assert that `turn` failed."""
    expect(turn.status == "failed", "a failed turn", turn.outcome, evidence=turn.last_event)


def expect_refused(turn: Turn, message_part: str = "") -> None:
    """Assert that the gateway rejected `turn` itself, with `message_part` in the error message.

    Without `message_part`, only a client error about the request shows the cause of the rejection.
    """
    expect(not turn.upstream, "no request to the provider", f"{len(turn.upstream)} request(s)")
    expect_failed(turn)
    message = turn.error.message if turn.error else ""
    expect(
        message_part.lower() in message.lower(),
        f"an error that names {message_part!r}",
        turn.outcome,
    )
    expect(message_part or is_rejection(turn), "a client error about the request", turn.outcome)


def expect_calls(turn: Turn, calls: Sequence[ToolCall]) -> None:
    """Assert that `turn` completed and that the client would execute exactly `calls`."""
    expect_completed(turn)
    actual = [(call.name, call.arguments) for call in turn.executable_calls]
    expect_equal("the calls", actual, [(call.name, call.arguments) for call in calls])


def expect_requests(turn: Turn, request_count: int) -> None:
    """Assert that `turn` caused exactly `request_count` upstream requests."""
    expect_equal("requests to the provider:", len(turn.upstream), request_count)
