"""The behavior of Codex CLI after a response, as tested on version 0.182.0.

`conformance/tests/codex/test_client_model.py` compares this model with the real program.
"""

from enum import StrEnum
from typing import Any

from conformance.codecs import sse
from conformance.model.answer import Answer
from conformance.model.http import Response
from conformance.model.json_data import Json, as_object, get_path

_OVERFLOW_CODE = "context_length_exceeded"
QUOTA_CODES = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
)
FATAL_CODES = (
    *QUOTA_CODES,
    _OVERFLOW_CODE,
    "usage_not_included",
    "invalid_prompt",
    "cyber_policy",
    "bio_policy",
    "misalignment_policy_violation",
    "server_is_overloaded",
)
_USAGE_DETAIL_FIELDS = {
    "input_tokens_details": "cached_tokens",
    "output_tokens_details": "reasoning_tokens",
}


class _Action(StrEnum):
    RETRY = "send the request again"
    CONTINUE = "continue the turn"
    ACCEPT = "accept this as the complete answer and exit 0"
    FAIL = "stop with an error, without a retry"
    REPORT_OVERFLOW = "stop, and report that the context window is full"


def would_retry(response: Response, answer: Answer) -> bool:
    """Return whether Codex retries after `response`, which was parsed as `answer`."""
    return _select_action(response, answer) is _Action.RETRY


def predict_action(response: Response, answer: Answer) -> str:
    """Describe the next action of Codex after `response`, which was parsed as `answer`."""
    action = _select_action(response, answer)
    if names := ", ".join(call.name for call in answer.calls):
        return f"run {names}, then {_Action.CONTINUE if action is _Action.ACCEPT else action}"
    return "exit 0 with no answer" if action is _Action.ACCEPT and not answer.text else action.value


def _select_action(response: Response, answer: Answer) -> _Action:
    code, error_type = (answer.error.code, answer.error.type) if answer.error else (None, None)
    match response.status:
        case 200:
            return _select_stream_action(response.body)
        case 400:
            return _Action.REPORT_OVERFLOW if code == _OVERFLOW_CODE else _Action.FAIL
        case 429:
            is_quota_error = code in QUOTA_CODES or error_type == "insufficient_quota"
            is_final = is_quota_error or "retry-after" not in response.headers
            return _Action.FAIL if is_final else _Action.RETRY
        case _:
            return _Action.RETRY


def _select_stream_action(body: bytes) -> _Action:
    """Select the action for the first terminal event in `body`.

    An `error` event is terminal only if its nested `error` object has a fatal code.
    """
    for event in sse.parse_events(body):
        response = as_object(event.body.get("response"))
        match event.body.get("type"):
            case "response.completed":
                if not _is_parsable(response):
                    return _Action.RETRY
                return _Action.CONTINUE if response.get("end_turn") is False else _Action.ACCEPT
            case "response.incomplete":
                reason = get_path(response, "incomplete_details", "reason")
                if reason == "interrupted":
                    return _Action.CONTINUE
                return _Action.RETRY if reason == "content_filter" else _Action.FAIL
            case "response.failed":
                return _select_error_action(get_path(response, "error", "code"))
            case "error" if (code := get_path(event.body, "error", "code")) in FATAL_CODES:
                return _select_error_action(code)
    return _Action.RETRY


def _select_error_action(code: Any) -> _Action:
    if code == _OVERFLOW_CODE:
        return _Action.REPORT_OVERFLOW
    return _Action.FAIL if code in FATAL_CODES else _Action.RETRY


def _is_parsable(response: Json) -> bool:
    """Return whether the completed `response` has an id, and all counts of any usage object."""
    usage = response.get("usage")
    counts = []
    if usage is not None:
        counts = [get_path(usage, f"{name}_tokens") for name in ("input", "output", "total")]
        counts += [
            get_path(usage, details_name, count_name)
            for details_name, count_name in _USAGE_DETAIL_FIELDS.items()
            if get_path(usage, details_name) is not None
        ]
    return isinstance(response.get("id"), str) and all(isinstance(count, int) for count in counts)
