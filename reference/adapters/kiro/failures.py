"""Classification of Kiro's errors. Their messages can quote the request, so none is forwarded."""

import re
from collections.abc import Mapping
from enum import Enum, auto

from msgspec import Struct, field

from reference.model.errors import CONTEXT_OVERFLOW, QUOTA_EXHAUSTED, ProxyError, parse_retry_after
from reference.model.json_codec import decode_provider_json


class Cause(Enum):
    """The category of a Kiro error."""

    THROTTLED = auto()
    QUOTA_EXHAUSTED = auto()
    SUSPENDED = auto()
    UNAUTHENTICATED = auto()
    FORBIDDEN = auto()
    CONTEXT_OVERFLOW = auto()
    NO_PROFILE = auto()
    UNKNOWN_MODEL = auto()
    WRONG_ENDPOINT = auto()
    INVALID = auto()
    OVERLOADED = auto()
    SERVER = auto()


# The status, code and message that the client receives.
_PUBLIC_ERRORS = {
    Cause.THROTTLED: (429, None, "The Kiro account has reached its rate limit."),
    Cause.QUOTA_EXHAUSTED: (
        429,
        QUOTA_EXHAUSTED,
        "The Kiro account has exhausted its monthly quota.",
    ),
    Cause.SUSPENDED: (403, None, "The Kiro account is suspended."),
    Cause.UNAUTHENTICATED: (401, None, "Kiro did not accept the token. Sign in to Kiro again."),
    Cause.FORBIDDEN: (403, None, "Kiro denied access. The token may have expired."),
    Cause.CONTEXT_OVERFLOW: (
        400,
        CONTEXT_OVERFLOW,
        "The input exceeds the model's context window.",
    ),
    Cause.NO_PROFILE: (400, "kiro_profile_required", "This Kiro account needs a `profileArn`."),
    Cause.UNKNOWN_MODEL: (400, "model_not_found", "Kiro does not offer this model."),
    Cause.WRONG_ENDPOINT: (404, None, "Kiro's endpoint does not support this operation."),
    Cause.INVALID: (400, None, "Kiro rejected the request as invalid."),
    Cause.OVERLOADED: (503, None, "Kiro is overloaded."),
    Cause.SERVER: (502, None, "Kiro returned a server error."),
}
_CAUSE_BY_STATUS = {
    401: Cause.UNAUTHENTICATED,
    403: Cause.FORBIDDEN,
    404: Cause.WRONG_ENDPOINT,
    405: Cause.WRONG_ENDPOINT,
    413: Cause.CONTEXT_OVERFLOW,
    429: Cause.THROTTLED,
    503: Cause.OVERLOADED,
}
# An in-stream exception has only a name, and no status.
_STATUS_BY_NAME = {
    "validation": 400,
    "unauthorized": 401,
    "accessdenied": 403,
    "throttling": 429,
    "servicequotaexceeded": 429,
    "serviceunavailable": 503,
}
_CAUSE_BY_REASON = {
    "MONTHLY_REQUEST_COUNT": (Cause.QUOTA_EXHAUSTED, (400, 429)),
    "OVERAGE_REQUEST_LIMIT_EXCEEDED": (Cause.QUOTA_EXHAUSTED, (400, 429)),
    "TEMPORARILY_SUSPENDED": (Cause.SUSPENDED, (403,)),
    "CONTENT_LENGTH_EXCEEDS_THRESHOLD": (Cause.CONTEXT_OVERFLOW, (400, 500)),
    "INVALID_MODEL_ID": (Cause.UNKNOWN_MODEL, (400,)),
}
_MESSAGE_PATTERNS = {
    Cause.CONTEXT_OVERFLOW: re.compile(r"input is too long", re.I),
    Cause.NO_PROFILE: re.compile(r"profileArn.{0,40}required", re.I),
    Cause.WRONG_ENDPOINT: re.compile(
        r"unknown ?operation|invalid ?signature|(unknown|unsupported) endpoint|endpoint not found",
        re.I,
    ),
}


class KiroError(ProxyError):
    """A `ProxyError` with the public status and message for `cause`."""

    def __init__(self, cause: Cause, retry_after_seconds: float | None = None) -> None:
        status, code, message = _PUBLIC_ERRORS[cause]
        super().__init__(message, status, code=code, retry_after_seconds=retry_after_seconds)
        self.cause = cause


class _ErrorBody(Struct):
    type: str | None = field(name="__type", default=None)
    reason: str | None = None
    message: str | None = None


def _parse_body(body: bytes) -> _ErrorBody:
    try:
        return decode_provider_json(body, _ErrorBody)
    except ProxyError:
        return _ErrorBody()


def _find_cause(status: int, body: _ErrorBody) -> Cause:
    cause, statuses = _CAUSE_BY_REASON.get(body.reason or "", (None, ()))
    if cause is not None and status in statuses:
        return cause
    if status in (400, 403):
        for cause, pattern in _MESSAGE_PATTERNS.items():
            if pattern.search(f"{body.type} {body.message}"):
                return cause
    return _CAUSE_BY_STATUS.get(status, Cause.INVALID if 400 <= status < 500 else Cause.SERVER)


def classify_error(status: int, headers: Mapping[str, str], body: bytes) -> KiroError:
    """Return the error for an HTTP response with `status`, `headers` and `body`."""
    return KiroError(_find_cause(status, _parse_body(body)), parse_retry_after(headers))


def classify_stream_error(name: str, payload: bytes) -> KiroError:
    """Return the error for the in-stream exception `name` with `payload`."""
    body = _parse_body(payload)
    names = f"{name} {body.type}".lower()
    status = next((status for keyword, status in _STATUS_BY_NAME.items() if keyword in names), 500)
    return KiroError(_find_cause(status, body))
