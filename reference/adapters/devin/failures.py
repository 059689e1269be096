"""Classification of Devin's errors. Only a trace id and a retry delay are forwarded."""

import re
from collections.abc import Mapping

from reference.adapters.devin.account import LOG_IN_AGAIN
from reference.framing.connect import Status, build_public_error, parse_error_body
from reference.model.errors import QUOTA_EXHAUSTED, ProxyError, parse_retry_after

_QUOTA_PATTERN = re.compile(
    r"quota.{0,40}(exhausted|exceeded)|(out of|insufficient|no) credits", re.I
)
_RATE_LIMIT_PATTERN = re.compile(r"rate limit|limit will reset|resets in", re.I)
_TRACE_ID_PATTERN = re.compile(r"\(trace ID: ([0-9a-f]{8,32})\)\s*\Z")
_DELAY_PATTERN = re.compile(r"resets? in:? ((?:\d{1,6} ?[hms][a-z]* ?){1,3})", re.I)
_SECONDS_PER_UNIT = {"h": 3600, "m": 60, "s": 1}


def classify_status(status: Status, http_status: int | None = None) -> ProxyError:
    """Return the public error for the Connect error `status`."""
    message = status.message or ""
    # The service reports its limits under codes that usually have another meaning.
    may_be_limit = status.code in ("permission_denied", "failed_precondition", "resource_exhausted")
    if may_be_limit and _QUOTA_PATTERN.search(message):
        error = ProxyError("The Devin account has exhausted its quota.", 429, code=QUOTA_EXHAUSTED)
    elif may_be_limit and _RATE_LIMIT_PATTERN.search(message):
        error = ProxyError("The Devin account has reached its rate limit.", 429)
    else:
        error = build_public_error(status, http_status)
    if error.status == 401:
        error = ProxyError(f"The Devin key has expired or was revoked. {LOG_IN_AGAIN}", 401)
    if error.status == 429 and (delay_match := _DELAY_PATTERN.search(message)):
        amounts = re.findall(r"(\d+) ?([hms])", delay_match[1].lower())
        error.retry_after_seconds = sum(
            int(amount) * _SECONDS_PER_UNIT[unit] for amount, unit in amounts
        )
    if trace_match := _TRACE_ID_PATTERN.search(message):
        error.message += f" (trace ID: {trace_match[1]})"
    return error


def classify_error(status: int, headers: Mapping[str, str], body: bytes) -> ProxyError:
    """Return the error for an HTTP response with `status`, `headers` and `body`."""
    error = classify_status(parse_error_body(body), status if status >= 400 else 502)
    error.retry_after_seconds = error.retry_after_seconds or parse_retry_after(headers)
    return error
