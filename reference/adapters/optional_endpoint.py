"""Requests to an endpoint that a compatible service may lack."""

from reference.model.commands import ErrorClassifier, Fetch, Flow, HttpResponse
from reference.model.errors import UpstreamError, classify_http_error

# Many services implement only a vendor's generation endpoint.
_MISSING_ENDPOINT_STATUSES = (404, 405, 501)


def fetch_optional_endpoint(
    fetch: Fetch, classify_error: ErrorClassifier = classify_http_error
) -> Flow[bytes | None]:
    """Return the response body for `fetch`, or None if the provider lacks the endpoint.

    Raises the `ProxyError` that `classify_error` returns for any other HTTP error.
    """
    response: HttpResponse = yield fetch
    if response.status in _MISSING_ENDPOINT_STATUSES:
        return None
    if response.status != 200:
        error = classify_error(response.status, response.headers, response.body)
        error.upstream = UpstreamError(response.status, {}, response.body)
        raise error
    return response.body
