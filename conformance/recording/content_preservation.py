"""Checks that a provider's output reached the client, shared by replay and `wireproof check`."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from conformance.harness.assertions import (
    expect,
    expect_completed,
    expect_equal,
    expect_no_success,
    format_value,
)
from conformance.harness.turn import Turn
from conformance.model.answer import Answer
from conformance.model.conversation import Call
from conformance.model.json_data import as_object

_THINK_TAG_PATTERN = re.compile(r"</?think>")
_WHITESPACE_PATTERN = re.compile(r"\s*")


def is_valid_answer(answer: Answer) -> bool:
    """Return whether a gateway has no reason to fail the turn on `answer`."""
    if answer.status == "incomplete":
        return answer.reason == "length" and not answer.calls and bool(answer.text.strip())
    has_output = bool(answer.text.strip() or answer.calls)
    are_calls_complete = all(
        call.name
        and call.is_complete
        and (call.kind == "custom" or isinstance(_get_arguments(call), dict))
        for call in answer.calls
    )
    is_regular = not answer.refusal and not answer.error
    return answer.status == "completed" and has_output and are_calls_complete and is_regular


def expect_same_answer(answer: Answer, turn: Turn) -> None:
    """Assert that `turn` has the status, text and tool calls of `answer`."""
    if answer.status != "completed":
        expect_no_success(turn)
    is_failure = turn.status == "failed" or (answer.error and turn.status != "completed")
    if answer.status in ("failed", "cut") or (is_failure and not is_valid_answer(answer)):
        return
    if answer.status == "completed" and not answer.refusal:
        expect_completed(turn)
        _expect_same_calls(answer.calls, turn.executable_calls)
    elif answer.reason == "length":
        expect(turn.reason == "length", "a turn stopped by the token limit", turn.outcome)
    _expect_text(answer, turn)


def expect_same_reasoning(answer: Answer, turn: Turn) -> None:
    """Assert that `turn` has the reasoning text of `answer`."""
    _expect_concatenation(
        "the reasoning",
        turn.reasoning,
        (reasoning_block.text for reasoning_block in answer.reasoning_blocks),
    )


def expect_same_usage(answer: Answer, turn: Turn) -> None:
    """Assert that `turn` has the token counts of `answer`."""
    # A zero detail count is not compared: the gateway may read a field that the suite does not.
    details = [name for name in ("cached", "reasoning") if getattr(answer.usage, name)]
    count_names = ["input", "output", *details]
    expected = {name: getattr(answer.usage, name) for name in count_names}
    actual = turn.usage and {name: getattr(turn.usage, name) for name in count_names}
    expect_equal("the token counts", actual, expected)


def _expect_text(answer: Answer, turn: Turn) -> None:
    if _THINK_TAG_PATTERN.search(answer.text) and not _THINK_TAG_PATTERN.search(turn.text):
        # A gateway may move the text between the tags to the reasoning.
        segments = _THINK_TAG_PATTERN.split(answer.reasoning + answer.text)
        _expect_concatenation("the reasoning and text", turn.reasoning + turn.text, segments)
    elif answer.refusal:
        _expect_concatenation(
            "the refusal", turn.text + turn.refusal, [answer.text, answer.refusal]
        )
    else:
        _expect_concatenation("the text", turn.text, (message.text for message in answer.messages))


def _expect_concatenation(subject: str, actual: str, segments: Iterable[str]) -> None:
    """Assert that `actual` is `segments` joined. Extra whitespace between them is allowed."""
    segments = list(segments)
    expected = "".join(segments).strip()
    if actual.strip() == expected:
        return
    offset = 0
    for segment in filter(None, (segment.strip() for segment in segments)):
        offset = _skip_whitespace(actual, offset)
        if not actual.startswith(segment, offset):
            break
        offset += len(segment)
    else:
        if not actual[offset:].strip() and len(actual.strip()) > len(expected):
            return
    start = max(0, _find_first_difference(actual.strip(), expected) - 40)
    description = f"{subject}, from character {start}," if start else subject
    expect(
        False,
        f"{description} {format_value(expected[start:])}",
        format_value(actual.strip()[start:]),
    )


def _skip_whitespace(text: str, start: int) -> int:
    whitespace = _WHITESPACE_PATTERN.match(text, start)
    return whitespace.end() if whitespace else start


def _find_first_difference(actual: str, expected: str) -> int:
    mismatch_indexes = (
        index
        for index, (actual_character, expected_character) in enumerate(
            zip(actual, expected, strict=False)
        )
        if actual_character != expected_character
    )
    return next(mismatch_indexes, min(len(actual), len(expected)))


def _get_arguments(call: Call) -> Any:
    return call.arguments if call.kind == "custom" else call.arguments or {}


def _expect_same_calls(expected: Sequence[Call], actual: Sequence[Call]) -> None:
    """Compare in any order, because interleaved calls can complete out of order."""
    missing_calls = list(expected)
    for call in actual:
        if matching_call := next(
            (
                expected_call
                for expected_call in missing_calls
                if _is_same_call(call, expected_call)
            ),
            None,
        ):
            missing_calls.remove(matching_call)
    if missing_calls or len(actual) != len(expected):
        expected_calls, actual_calls = (
            [(call.name, _get_arguments(call)) for call in calls] for calls in (expected, actual)
        )
        expect_equal("the calls", actual_calls, expected_calls)


def _is_same_call(call: Call, expected_call: Call) -> bool:
    """Compare two calls, allowing a name prefix and free text wrapped in an object."""
    arguments = _get_arguments(call)
    is_wrapped = isinstance(arguments, str) and list(
        as_object(expected_call.arguments).values()
    ) == [arguments]
    is_named = bool(call.name) and expected_call.name.endswith(call.name)
    return is_named and (is_wrapped or arguments == _get_arguments(expected_call))
