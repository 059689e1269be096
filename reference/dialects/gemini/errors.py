"""Google's error format, `google.rpc.Status`."""

import math

from reference.dialects import has_error_message
from reference.model.errors import QUOTA_EXHAUSTED, ProxyError
from reference.model.request import Json

_TYPE_PREFIX = "type.googleapis.com/google.rpc."
_STATUS_NAMES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    409: "ABORTED",
    429: "RESOURCE_EXHAUSTED",
    499: "CANCELLED",
    501: "UNIMPLEMENTED",
    502: "UNAVAILABLE",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}


def build_error_document(error: ProxyError) -> Json:
    """Return Google's error body for `error`. Gemini CLI schedules retries from its `details`."""
    reason = "QUOTA_EXHAUSTED" if error.code == QUOTA_EXHAUSTED else error.code.upper()
    details: list[Json] = [
        {"@type": f"{_TYPE_PREFIX}ErrorInfo", "reason": reason, "domain": "wireproof"}
    ]
    if error.retry_after_seconds is not None:
        delay = f"{math.ceil(error.retry_after_seconds)}s"
        details.append({"@type": f"{_TYPE_PREFIX}RetryInfo", "retryDelay": delay})
    default_name = "INTERNAL" if error.status >= 500 else "INVALID_ARGUMENT"
    status = {"status": _STATUS_NAMES.get(error.status, default_name), "details": details}
    return {"error": {"code": error.status, "message": error.message, **status}}


def is_google_error(document: Json, error: ProxyError) -> bool:
    """Return whether Google's SDKs can read the upstream `document`, which caused `error`."""
    return has_error_message(document) and type(document["error"].get("code")) is int
