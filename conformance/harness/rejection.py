"""The distinction between a rejection of a request's content and any other error."""

import re
from http import HTTPStatus

from conformance.harness.turn import Turn

# Statuses that attribute the error to the content of the request.
_CONTENT_STATUSES = (
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.CONTENT_TOO_LARGE,
    HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
    HTTPStatus.UNPROCESSABLE_CONTENT,
    HTTPStatus.NOT_IMPLEMENTED,
)
# Client errors that do not depend on the content of the request.
_UNRELATED_STATUSES = (
    HTTPStatus.UNAUTHORIZED,
    HTTPStatus.PAYMENT_REQUIRED,
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.TOO_MANY_REQUESTS,
)
# Some gateways report authentication, quota and cooldown errors with status 400.
_UNRELATED_ERROR_PATTERN = re.compile(
    r"(invalid|incorrect|missing).api.key|api.key.(is.)?(not.valid|invalid)|authentication.error"
    r"|rate.?limit|cool.?down|no (healthy )?deployments|insufficient.quota",
    re.IGNORECASE,
)
_UNSUPPORTED_FEATURE_PATTERN = re.compile(
    r"unsupported|(not|n't|cannot) (\w+ )?(support|implemented)|no support", re.IGNORECASE
)
_INVALID_REQUEST_PATTERN = re.compile(
    r"invalid.(request|prompt|argument)|bad.?request", re.IGNORECASE
)
_EFFORT_FIELD_PATTERN = re.compile(r"effort|thinking", re.IGNORECASE)


def is_effort_rejection(turn: Turn) -> bool:
    """Return whether `turn` was rejected with an error that names its reasoning effort."""
    names_effort = turn.error is not None and _EFFORT_FIELD_PATTERN.search(turn.error.message)
    return bool(turn.prompt.effort and names_effort) and is_rejection(turn)


def is_misclassified_rejection(turn: Turn) -> bool:
    """Return whether `turn` has a server error whose message rejects the request's content."""
    message = turn.error.message if turn.error else ""
    return turn.response.status >= HTTPStatus.INTERNAL_SERVER_ERROR and bool(
        _UNSUPPORTED_FEATURE_PATTERN.search(message) or "cannot be represented" in message
    )


def is_rejection(turn: Turn) -> bool:
    """Return whether `turn` failed with a client error about the content of its request.

    A status such as 403 or 404 counts only if the error reports a lack of support, or names
    an extra field of the prompt. An error event in a status-200 stream also counts
    if its type is that of an invalid request.
    """
    if turn.status != "failed" or turn.error is None:
        return False
    status = turn.response.status
    error_text = f"{turn.error.type} {turn.error.code} {turn.error.message}"
    if status in _UNRELATED_STATUSES or _UNRELATED_ERROR_PATTERN.search(error_text):
        return False
    if status in _CONTENT_STATUSES:
        return True
    if status == HTTPStatus.OK and _INVALID_REQUEST_PATTERN.search(error_text):
        return True
    return status < HTTPStatus.INTERNAL_SERVER_ERROR and (
        any(name in error_text for name in turn.prompt.extra)
        or _UNSUPPORTED_FEATURE_PATTERN.search(error_text) is not None
    )
