"""Interceptors that corrupt the reference's input from the provider or the client."""

from dataclasses import dataclass, replace

from conformance.model.json_data import as_object, encode_json, parse_json
from conformance.upstream.interceptor import Interceptor
from fuzz.inputs import apply_byte_edits, apply_json_edits


@dataclass
class ResponseTransformer(Interceptor):
    """Applies `transform` to each provider response."""

    transform: object

    def intercept_provider_response(self, response):
        return self.transform(response)


@dataclass
class RequestEditor(Interceptor):
    """Applies the JSON `edits` and then the byte `splices` to each client request."""

    edits: list
    splices: list

    def intercept_client_request(self, request):
        body = encode_json(apply_json_edits(as_object(parse_json(request.body)), self.edits))
        return replace(request, body=apply_byte_edits(body, self.splices))
