"""Auxiliary requests that must succeed."""

from reference.model.commands import ErrorClassifier, Fetch, Flow, HttpResponse
from reference.model.errors import classify_http_error
from reference.model.json_codec import decode_provider_json


def fetch_body(fetch: Fetch, classify_error: ErrorClassifier = classify_http_error) -> Flow[bytes]:
    """Return the body for `fetch`. Raises the result of `classify_error` unless it is a 200."""
    response: HttpResponse = yield fetch
    if response.status != 200:
        raise classify_error(response.status, response.headers, response.body)
    return response.body


def fetch_json[T](fetch: Fetch, schema: type[T]) -> Flow[T]:
    """Return the response body of `fetch`, decoded as `schema`. Raises `ProxyError`."""
    return decode_provider_json((yield from fetch_body(fetch)), schema)
