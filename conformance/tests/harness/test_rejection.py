"""Only a client error about the request is a rejection."""

import json

import pytest

from conformance.clients import DIALECTS
from conformance.harness.assertions import expect_refused
from conformance.harness.rejection import is_effort_rejection, is_rejection
from conformance.harness.turn import parse_turn
from conformance.model.conversation import Prompt
from conformance.model.errors import ContractViolation
from conformance.model.http import Response


def build_failed_turn(status, message, effort=None):
    body = json.dumps({"error": {"message": message}})
    body = f"data: {body}\n\n" if status == 200 else body
    prompt = Prompt([], extra={"previous_response_id": "resp_1"}, stream=True, effort=effort)
    return parse_turn(DIALECTS["chat"], prompt, Response(status, {}, body.encode()), [])


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "Cannot send a PDF to this provider."),
        (422, "Extra inputs are not permitted."),
        (404, "Unknown previous_response_id."),
        (403, "This model does not support images."),
        (200, "Unsupported parameter: seed."),
    ],
)
def test_client_error_about_request_is_rejection(status, message):
    assert is_rejection(build_failed_turn(status, message))


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (401, "Unsupported token."),
        (404, "Not found."),
        (429, "Try again in 5 seconds."),
        (400, "No deployments available for the selected model."),
        (400, "API key not valid."),
        (500, "Internal error. Please contact support."),
        (200, "Internal error. Please contact support."),
    ],
)
def test_unrelated_error_is_not_rejection(status, message):
    turn = build_failed_turn(status, message)

    assert not is_rejection(turn)
    with pytest.raises(ContractViolation, match="a client error about the request"):
        expect_refused(turn)


@pytest.mark.parametrize(
    ("status", "message", "effort", "expected"),
    [
        (400, "Invalid reasoning.effort.", "low", True),
        (400, "Invalid reasoning.effort.", None, False),
        (400, "Invalid tool schema.", "low", False),
        (500, "Invalid reasoning.effort.", "low", False),
    ],
)
def test_effort_rejection_requires_effort_in_request_and_error(status, message, effort, expected):
    assert is_effort_rejection(build_failed_turn(status, message, effort)) is expected
