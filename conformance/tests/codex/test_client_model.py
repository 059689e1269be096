"""Each "Codex would ..." statement of a report is compared with the real Codex CLI."""

import json

import pytest

from conformance.clients import DIALECTS
from conformance.clients.base import parse_failure
from conformance.clients.responses import codex
from conformance.codecs import sse
from conformance.model.http import Response
from conformance.tests.codex.codex_cli import (
    build_call,
    build_completed_stream,
    build_done_event,
    build_failed_event,
    build_http_error,
    build_message,
    build_stream,
    build_terminal_event,
    encode_events,
    requires_codex,
    run_codex,
)

pytestmark = requires_codex

MESSAGE_EVENT, CALL_EVENT = build_done_event(build_message()), build_done_event(build_call())
COMPLETED_EVENT = build_terminal_event()
USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
OVERFLOW_ERROR = {"code": "context_length_exceeded", "message": "Rejected."}
RETRY_AFTER_HEADERS = {"retry-after": "0"}
ERROR_CODES = (
    *codex.FATAL_CODES,
    "slow_down",
    "server_error",
    "rate_limit_exceeded",
    "invalid_request_error",
    "invalid_api_key",
    "organization_usage_limit_exceeded",
    None,
    400,
)


def build_incomplete_event(reason):
    return build_terminal_event("incomplete", incomplete_details={"reason": reason})


RESPONSE_FORMS = {
    "text": build_stream(MESSAGE_EVENT, COMPLETED_EVENT),
    "no-items": build_stream(COMPLETED_EVENT),
    "text-only-in-terminal": build_completed_stream(output=[build_message()]),
    "message-without-role": build_completed_stream(build_message(role=None)),
    "message-with-user-role": build_completed_stream(build_message(role="user")),
    "null-text": build_completed_stream(build_message(None)),
    "unknown-phase": build_completed_stream(build_message(phase="draft")),
    "refusal-part": build_completed_stream(
        build_message(content=[{"type": "refusal", "refusal": "No."}])
    ),
    "end-turn-false": build_completed_stream(build_message(), end_turn=False),
    "completed-with-incomplete-status": build_completed_stream(
        build_message(), status="incomplete"
    ),
    "completed-without-id": build_stream(
        MESSAGE_EVENT, {"type": "response.completed", "response": {}}
    ),
    "usage": build_completed_stream(build_message(), usage=USAGE),
    "usage-without-total": build_completed_stream(
        build_message(), usage={"input_tokens": 1, "output_tokens": 1}
    ),
    "empty-input-details": build_completed_stream(
        build_message(), usage=USAGE | {"input_tokens_details": {}}
    ),
    "empty-output-details": build_completed_stream(
        build_message(), usage=USAGE | {"output_tokens_details": {}}
    ),
    "truncated": build_stream(MESSAGE_EVENT),
    "no-final-blank-line": build_stream(MESSAGE_EVENT, encode_events(COMPLETED_EVENT)[:-1]),
    "json-document": Response(
        200, {}, json.dumps({"status": "completed", "output": [build_message()]}).encode()
    ),
    "call": build_stream(CALL_EVENT, COMPLETED_EVENT),
    "incomplete-call": build_completed_stream(build_call(status="incomplete")),
    "call-without-id": build_completed_stream(build_call(call_id=None)),
    "call-with-object-arguments": build_completed_stream(build_call(arguments={})),
    "call-then-truncated": build_stream(CALL_EVENT),
    "call-then-fatal-error": build_stream(CALL_EVENT, build_failed_event("invalid_prompt")),
    "call-then-length": build_stream(CALL_EVENT, build_incomplete_event("max_output_tokens")),
    "transient-error-then-completed": build_stream(
        {"type": "error", "error": {"code": "server_error", "message": "Rejected."}},
        MESSAGE_EVENT,
        COMPLETED_EVENT,
    ),
    "type-only-in-event-line": build_stream(
        MESSAGE_EVENT, b"event: response.completed\n", {"response": {"id": "resp_1"}}
    ),
    "flat-error-event": build_stream({"type": "error", **OVERFLOW_ERROR}),
    "nested-error-event": build_stream({"type": "error", "error": OVERFLOW_ERROR}),
    "untyped-error-event": build_stream({"error": OVERFLOW_ERROR}),
    "flat-error-then-completed": build_stream(
        {"type": "error", **OVERFLOW_ERROR}, MESSAGE_EVENT, COMPLETED_EVENT
    ),
    "nested-error-then-completed": build_stream(
        {"type": "error", "error": OVERFLOW_ERROR}, MESSAGE_EVENT, COMPLETED_EVENT
    ),
    **{
        f"incomplete-{reason}": build_stream(MESSAGE_EVENT, build_incomplete_event(reason))
        for reason in ("max_output_tokens", "content_filter", "interrupted", "other")
    },
    **{f"failed-{code}": build_stream(build_failed_event(code)) for code in ERROR_CODES},
    **{
        f"http-{status}": build_http_error(status)
        for status in (400, 401, 402, 403, 404, 413, 422, 429, 500, 502, 503, 529)
    },
    "http-400-overflow": build_http_error(400, "context_length_exceeded"),
    "http-413-overflow": build_http_error(413, "context_length_exceeded"),
    "http-429-retry-after": build_http_error(429, headers=RETRY_AFTER_HEADERS),
    **{
        f"http-429-{code}": build_http_error(429, code, RETRY_AFTER_HEADERS)
        for code in codex.QUOTA_CODES
    },
    "http-429-quota-type": build_http_error(
        429, None, RETRY_AFTER_HEADERS, type="insufficient_quota"
    ),
    "http-503-overloaded": build_http_error(503, "server_is_overloaded"),
    "http-503-overloaded-retry-after": build_http_error(
        503, "server_is_overloaded", RETRY_AFTER_HEADERS
    ),
    "http-503-slow-down": build_http_error(503, "slow_down"),
    "http-503-server-error": build_http_error(503, "server_error"),
}


def describe_action(run):
    """Describe the behavior of Codex in `run`, in the terms of `codex.predict_action`."""
    prefix = "run exec_command, then " if (run.directory / "calls.txt").exists() else ""
    if len(run.requests) > 1:
        return f"{prefix}send another request"
    if "context window" in run.error_message:
        return f"{prefix}stop, and report that the context window is full"
    if run.exit_status:
        return f"{prefix}stop with an error, without a retry"
    if run.final_text:
        return "accept this as the complete answer and exit 0"
    return "exit 0 with no answer"


@pytest.mark.parametrize("form", RESPONSE_FORMS)
def test_prediction_matches_codex(tmp_path, form):
    response = RESPONSE_FORMS[form]
    if response.status == 200:
        answer = DIALECTS["responses"].parse_stream(sse.parse_events(response.body))
    else:
        answer = parse_failure(response)

    run = run_codex(tmp_path, response, build_completed_stream(build_message()))

    prediction = codex.predict_action(response, answer)
    for action in ("send the request again", "continue the turn"):
        prediction = prediction.replace(action, "send another request")
    assert prediction == describe_action(run), run.events
