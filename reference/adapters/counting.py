"""Requests to a provider's token counting endpoint."""

from msgspec import Struct

from reference.adapters.optional_endpoint import fetch_optional_endpoint
from reference.model.commands import ErrorClassifier, Fetch, Flow, HttpRequest
from reference.model.errors import build_malformed_error, classify_http_error
from reference.model.events import TokenCount
from reference.model.json_codec import decode_provider_json

TIMEOUT_SECONDS = 60


class _TokenCounts(Struct, rename={"total_tokens": "totalTokens"}):
    input_tokens: int | None = None
    total_tokens: int | None = None  # Gemini


def fetch_token_count(
    request: HttpRequest, classify_error: ErrorClassifier = classify_http_error
) -> Flow[TokenCount | None]:
    """Return the count for `request`, or None if the provider lacks the endpoint.

    Raises the `ProxyError` that `classify_error` returns for any other HTTP error.
    """
    body = yield from fetch_optional_endpoint(Fetch(request, TIMEOUT_SECONDS), classify_error)
    if body is None:
        return None
    counts = decode_provider_json(body, _TokenCounts)
    input_tokens = counts.total_tokens if counts.input_tokens is None else counts.input_tokens
    if input_tokens is None:
        raise build_malformed_error("the body has no token count")
    return TokenCount(input_tokens, body)
