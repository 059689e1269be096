"""Classification of Cursor's errors. Their messages may quote the request, so none is forwarded."""

import base64
from contextlib import suppress

from google.protobuf.message import DecodeError

from reference.adapters.cursor.agent_pb2 import ErrorDetails
from reference.framing.connect import Status, build_public_error
from reference.model.errors import CONTEXT_OVERFLOW, QUOTA_EXHAUSTED, ProxyError

_OVERFLOW_THRESHOLD_TOKENS = 100_000
_CONVERSATION_TOO_LONG = 43
# By the error number in aiserver.v1.ErrorDetails: the status, code and message for the client.
_ERRORS_BY_NUMBER: dict[tuple[int, ...], tuple[int, str | None, str]] = {
    (1, 2, 3, 6, 11, 12, 18, 38, 42): (401, None, "the token is invalid or has expired"),
    (4, 65): (403, None, "the account may not make this request"),
    (7, 8, 14, 22, 28, 34, 41, 50, 51): (429, None, "the rate limit is reached"),
    (9, 10, 44, 45): (429, QUOTA_EXHAUSTED, "the account's quota is exhausted"),
    (20, _CONVERSATION_TOO_LONG): (
        400,
        CONTEXT_OVERFLOW,
        "the conversation exceeds the context window",
    ),
    (5, 61): (400, "model_not_found", "the service does not offer this model"),
    (60,): (400, "max_mode_required", "this model needs Max Mode"),
    (30,): (400, "client_refused", "the service does not accept this client"),
    (63,): (503, None, "the service is overloaded"),
}


def classify_run_error(error: Status, input_tokens: int) -> ProxyError:
    """Return the public error for `error`, in a run of about `input_tokens`."""
    error_number = _parse_error_number(error)
    is_unexplained = error_number is None and (error.message or "").lower() in ("", "error")
    if (
        error.code == "resource_exhausted"
        and is_unexplained
        and input_tokens > _OVERFLOW_THRESHOLD_TOKENS
    ):
        error_number = _CONVERSATION_TOO_LONG  # reported with the same code as a rate limit
    for error_numbers, (status, code, message) in _ERRORS_BY_NUMBER.items():
        if error_number in error_numbers:
            return ProxyError(f"Cursor failed the request: {message}.", status, code=code)
    return build_public_error(error)


def _parse_error_number(error: Status) -> int | None:
    for detail in error.details or ():
        if detail.type.endswith("aiserver.v1.ErrorDetails"):
            with suppress(ValueError, DecodeError):
                return ErrorDetails.FromString(base64.b64decode(detail.value + "==")).error
    return None
