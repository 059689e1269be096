"""Requests to an endpoint that a gateway need not implement."""

from conformance.harness.assertions import expect
from conformance.harness.gateway import Gateway, PermittedRejection
from conformance.model.json_data import Json, as_object, encode_json, parse_json

_UNSUPPORTED_STATUSES = (400, 404, 405, 422, 501)


async def request_optional_endpoint(gateway: Gateway, path: str, body: Json | None = None) -> Json:
    """Return the JSON response to a POST of `body` to `path`, or to a GET if `body` is None.

    Raises `PermittedRejection` if the gateway lacks the endpoint or rejects the request.
    """
    method, data = ("GET", b"") if body is None else ("POST", encode_json(body))
    response = await gateway.send_request(method, path, data)
    outcome = f"HTTP {response.status}: {response.body[:200]!r}"
    if response.status in _UNSUPPORTED_STATUSES:
        raise PermittedRejection(outcome)
    expect(response.status == 200, "HTTP 200", outcome)
    return as_object(parse_json(response.body))
