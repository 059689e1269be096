"""Error types, and the classification of provider errors.

Exception
├── ConfigError         the proxy cannot start
└── ProxyError          one request failed
    └── TransportError  ... because of the network
"""

import re
import time
from collections.abc import Iterable, Mapping
from email.utils import parsedate_to_datetime
from enum import Enum
from typing import Any

import msgspec

from reference.model.events import Usage

CONTEXT_OVERFLOW = "context_length_exceeded"
QUOTA_EXHAUSTED = "insufficient_quota"
MAX_MESSAGE_LENGTH = 4000

_TYPE_AND_CODE_BY_STATUS = {
    401: ("authentication_error", "invalid_api_key"),
    403: ("permission_error", "permission_denied"),
    404: ("invalid_request_error", "not_found"),
    429: ("rate_limit_error", "rate_limit_exceeded"),
    503: ("server_error", "server_is_overloaded"),
    504: ("server_error", "upstream_timeout"),
}
# An error inside a status-200 stream can be classified only by its name.
_STATUS_BY_NAME = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "authentication_error": 401,
    "invalid_api_key": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "overloaded_error": 503,
    "server_is_overloaded": 503,
}
# Clients handle 503 but not 529, and Codex resends a 422 although it can never succeed.
_STATUS_FOR_CLIENT = {422: 400, 529: 503}
_OVERFLOW_PATTERN = re.compile(
    r"context[ _](length|window|limit|size)|(prompt|input) (is )?too long|maximum prompt length"
    r"|input token count.{0,40}exceeds|exceeded model token limit|reduce the length of the mess",
    re.IGNORECASE,
)
_QUOTA_PATTERN = re.compile(
    r"insufficient[ _](quota|balance|credits)|credit balance is too low"
    r"|usage_limit_reached|usage_not_included",
    re.IGNORECASE,
)


class ConfigError(Exception):
    """An error that prevents the proxy from starting."""


class UpstreamError(msgspec.Struct, frozen=True):
    """An error as the provider sent it, before redaction."""

    status: int
    headers: Mapping[str, str]  # those that the exchange forwards
    body: bytes


class ProxyError(Exception):
    """A failed request. `status` applies if the response has not started.

    The turn redacts secrets from `message`.
    """

    def __init__(
        self,
        message: str,
        status: int = 502,
        *,
        code: str | None = None,
        param: str | None = None,
        retry_after_seconds: float | None = None,
        retryable: bool | None = None,
    ) -> None:
        super().__init__(message)
        error_type, default_code = _TYPE_AND_CODE_BY_STATUS.get(status) or (
            ("server_error", "upstream_server_error")
            if status >= 500
            else ("invalid_request_error", "invalid_request_error")
        )
        self.message = message
        self.status = status
        self.type = QUOTA_EXHAUSTED if code == QUOTA_EXHAUSTED else error_type
        self.code = code or default_code
        self.param = param
        self.retry_after_seconds = retry_after_seconds
        self.retryable = retryable
        self.usage: Usage | None = None
        self.upstream: UpstreamError | None = None


class Fault(Enum):
    """The category of a network failure."""

    CONNECT = "could not be reached"  # DNS, refused, TLS: nothing was written
    RESET = "dropped the connection"
    TIMEOUT = "did not respond before the timeout"


class TransportError(ProxyError):
    """A network failure between the proxy and a provider."""

    def __init__(self, fault: Fault, detail: str = "") -> None:
        message = f"The provider {fault.value}" + (f": {detail}" if detail else ".")
        super().__init__(message, 504 if fault is Fault.TIMEOUT else 502)
        self.fault = fault


def clear_tracebacks[E: BaseException](error: E) -> E:
    """Remove the tracebacks and causes of `error`, and return it.

    A frame that stores an error forms a reference cycle with its traceback, which would retain
    the request until the next full garbage collection.
    """
    current_error: BaseException | None = error
    while current_error is not None:
        context = current_error.__context__
        current_error.__traceback__ = current_error.__context__ = current_error.__cause__ = None
        current_error = context
    return error


def build_invalid_request_error(message: str, param: str | None = None) -> ProxyError:
    """Return a 400 error with `message` for the request field `param`."""
    return ProxyError(message, 400, param=param)


def build_unsupported_error(
    feature: str, reason: str = "this provider's wire cannot express it"
) -> ProxyError:
    """Return a 400 error that names the unsupported `feature` and the `reason`."""
    message = f"`{feature}` is not supported: {reason}."
    return ProxyError(message, 400, code="unsupported_parameter", param=feature)


def build_malformed_error(detail: object) -> ProxyError:
    """Return the error for a malformed upstream response, with `detail`."""
    return ProxyError(f"The provider's response is malformed: {detail}", code="upstream_malformed")


def build_truncation_error() -> ProxyError:
    """Return the error for a truncated upstream response."""
    return ProxyError("The provider's response ended before it was complete.", code="upstream_cut")


def build_limit_error(subject: str, max_bytes: int) -> ProxyError:
    """Return the error for `subject` exceeding `max_bytes` bytes."""
    message = f"The limit of {max_bytes} bytes on {subject} was exceeded."
    return ProxyError(message, code="translation_buffer_limit")


def parse_retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the retry delay in the response `headers`, in seconds."""
    value = headers.get("retry-after", "")
    try:
        if milliseconds := headers.get("retry-after-ms"):
            seconds = float(milliseconds) / 1000
        elif value[:1].isalpha():
            seconds = max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
        else:
            seconds = float(value)
    except ValueError, OverflowError:
        return None
    return seconds if 0 <= seconds < 1e9 else None


def classify_http_error(status: int, headers: Mapping[str, str], body: bytes) -> ProxyError:
    """Classify an HTTP error from its `status`, `headers` and `body`, which may have any format."""
    try:
        document = msgspec.json.decode(body)
    except ValueError, RecursionError:
        document = body.decode(errors="replace").strip()
    if status < 400:
        return ProxyError(f"The provider returned HTTP {status}; redirects are not followed.")
    error = classify_provider_error(document or f"The provider returned HTTP {status}.", status)
    error.retry_after_seconds = parse_retry_after(headers)
    return error


def classify_provider_error(document: Any, status: int | None = None) -> ProxyError:
    """Classify the error object or text `document`. `status` is None for in-stream errors."""
    if isinstance(document, list) and document:
        document = document[0]
    if isinstance(document, dict) and document.get("error"):
        document = document["error"]
    fields = document if isinstance(document, dict) else {"message": document}
    raw_message = fields.get("message") or fields.get("detail") or document
    message = (
        raw_message if isinstance(raw_message, str) else msgspec.json.encode(raw_message).decode()
    )
    names = [str(fields.get(key)) for key in ("code", "status_code", "type")]
    status = status or _infer_status(names)
    searchable_text = " ".join([*names, message[:MAX_MESSAGE_LENGTH]])
    if _is_in_flight_limit(fields):
        return ProxyError(message, 429)
    if status == 402 or _QUOTA_PATTERN.search(searchable_text):
        return ProxyError(message, 429, code=QUOTA_EXHAUSTED)
    if status not in (401, 403, 429) and _OVERFLOW_PATTERN.search(searchable_text):
        return ProxyError(message, 400, code=CONTEXT_OVERFLOW)
    status = _STATUS_FOR_CLIENT.get(status, status if status < 600 else 502)
    code, param = fields.get("code"), fields.get("param")
    is_code_preserved = status in (400, 404) and isinstance(code, str)
    return ProxyError(
        message,
        status,
        code=code if is_code_preserved else None,
        param=param if isinstance(param, str) else None,
    )


def _is_in_flight_limit(fields: dict[str, Any]) -> bool:
    """Return whether `fields` is OpenRouter's 402 that ends when concurrent requests finish."""
    metadata = fields.get("metadata")
    return (
        isinstance(metadata, dict) and metadata.get("limit_source") == "openrouter_in_flight_budget"
    )


def _infer_status(names: list[str]) -> int:
    for name in names:
        if re.fullmatch("[45][0-9][0-9]", name):
            return int(name)
        if name in _STATUS_BY_NAME:
            return _STATUS_BY_NAME[name]
    return 502


def redact_secrets(text: str, secrets: Iterable[str]) -> str:
    """Return `text` with each of `secrets` replaced by a placeholder."""
    for secret in sorted(secrets, key=len, reverse=True):
        # Local servers take placeholder keys such as "x", which would match in every message.
        if len(secret) >= 6:
            text = text.replace(secret, "[redacted]")
    return text
