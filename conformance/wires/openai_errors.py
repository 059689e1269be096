"""OpenAI's error envelope, which its Chat and Responses wires share."""

from conformance.model.json_data import Json
from conformance.model.script import DEFAULT_STATUS, Canned, Fault, Refusal, build_json_response

_TYPE_AND_CODE = {
    Fault.INVALID: ("invalid_request_error", "invalid_value"),
    Fault.CONTEXT_OVERFLOW: ("invalid_request_error", "context_length_exceeded"),
    Fault.UNAUTHENTICATED: ("invalid_request_error", "invalid_api_key"),
    Fault.FORBIDDEN: ("invalid_request_error", "permission_denied"),
    Fault.NOT_FOUND: ("invalid_request_error", "model_not_found"),
    Fault.RATE_LIMITED: ("requests", "rate_limit_exceeded"),
    Fault.QUOTA_SPENT: ("insufficient_quota", "insufficient_quota"),
    Fault.SERVER_ERROR: ("server_error", "server_error"),
    Fault.OVERLOADED: ("server_error", "service_unavailable"),
}
# Gateways detect these two errors by message as well as by code.
_STANDARD_MESSAGES = {
    Fault.CONTEXT_OVERFLOW: (
        "This model's maximum context length is 128000 tokens. "
        "However, your messages resulted in 131072 tokens."
    ),
    Fault.QUOTA_SPENT: "You exceeded your current quota, please check your plan and billing.",
}


def build_error_object(fault: Fault, message: str) -> Json:
    """Build the error object for `fault`, using `message` unless it has a standard message."""
    error_type, code = _TYPE_AND_CODE[fault]
    return {
        "message": _STANDARD_MESSAGES.get(fault, message),
        "type": error_type,
        "param": None,
        "code": code,
    }


def render_error_response(refusal: Refusal) -> Canned:
    """Render `refusal` as an OpenAI error response."""
    body = {"error": build_error_object(refusal.fault, refusal.message)}
    return build_json_response(body, DEFAULT_STATUS[refusal.fault], refusal.headers)
