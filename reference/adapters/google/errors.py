"""Classification of a Google error by its status and `details`."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec

from reference.model.errors import (
    QUOTA_EXHAUSTED,
    ProxyError,
    classify_http_error,
    classify_provider_error,
    parse_retry_after,
)


class _ErrorDetail(msgspec.Struct, rename="camel"):
    reason: str = ""
    retry_delay: str = ""


class _ErrorStatus(msgspec.Struct):
    details: list[_ErrorDetail] = []


class _ErrorBody(msgspec.Struct):
    error: _ErrorStatus


def classify_error(status: int, headers: Mapping[str, str], body: bytes) -> ProxyError:
    """Return the error for an HTTP response with `status`, `headers` and `body`."""
    error = classify_http_error(status, headers, body)
    with suppress(ValueError, RecursionError):
        return _refine_error(error, msgspec.json.decode(body, type=_ErrorBody).error)
    return error


def classify_stream_error(document: Any) -> ProxyError:
    """Return the error for the in-stream error object `document`."""
    error = classify_provider_error(document)
    with suppress(ValueError):
        return _refine_error(error, msgspec.convert(document, _ErrorStatus))
    return error


def _refine_error(error: ProxyError, status: _ErrorStatus) -> ProxyError:
    reasons = {detail.reason for detail in status.details}
    if "QUOTA_EXHAUSTED" in reasons:
        return ProxyError(error.message, 429, code=QUOTA_EXHAUSTED)
    # AI Studio rejects an invalid key with a 400.
    if "API_KEY_INVALID" in reasons:
        return ProxyError(error.message, 401)
    for detail in status.details:
        if detail.retry_delay and error.retry_after_seconds is None:
            error.retry_after_seconds = parse_retry_after(
                {"retry-after": detail.retry_delay.removesuffix("s")}
            )
    return error
