"""The endpoint, errors and token counting that both Bedrock adapters use."""

import os
import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from reference.adapters.base import Adapter
from reference.adapters.bedrock.settings import BedrockSettings
from reference.adapters.bedrock.signing import SigV4Signer
from reference.adapters.counting import TIMEOUT_SECONDS
from reference.adapters.urls import encode_model_segment
from reference.model.commands import Fetch, Flow, HttpRequest, HttpResponse
from reference.model.errors import ProxyError, classify_http_error
from reference.model.events import TokenCount
from reference.model.json_codec import decode_provider_json, encode
from reference.model.request import Json

_REGION_PATTERN = re.compile(r"[a-z]+(-[a-z]+)+-\d+")
_GEOGRAPHY_PREFIX_PATTERN = re.compile(r"^(us|us-gov|eu|apac|au|ca|jp|global)\.")
_EXCEPTION_STATUSES = {
    "validationException": 400,
    "throttlingException": 429,
    "serviceUnavailableException": 503,
    "modelTimeoutException": 504,
}
# CountTokens supports only some models and regions, and needs its own IAM permission.
_UNAVAILABLE_COUNT_STATUSES = (400, 403, 404)


class _TokenCount(Struct, rename="camel"):
    input_tokens: int


class Runtime:
    """The URL and credentials of one provider."""

    def __init__(self, adapter: Adapter[Any], settings: BedrockSettings) -> None:
        """Raise `ValueError` if `settings` need a region and none is found."""
        headers = {"content-type": "application/json"}
        self.signer = None
        if settings.api_key:
            headers["authorization"] = f"Bearer {settings.api_key}"
        else:
            self.signer = SigV4Signer(
                settings, _find_region(settings), adapter.secrets
            ).sign_request
        self._headers = adapter.build_headers(headers)
        self._origin = settings.base_url.rstrip("/") or _build_origin(_find_region(settings))

    def build_request(self, model: str, operation: str, body: Json) -> HttpRequest:
        """Return the request that sends `body` to `operation` of `model`."""
        # The HTTP client would decode `%3A` after signing, and invalidate the signature.
        url = f"{self._origin}/model/{encode_model_segment(model, safe=':')}/{operation}"
        return HttpRequest(url, self._headers, encode(body), signer=self.signer)

    def fetch_token_count(self, model: str, count_input: Json) -> Flow[TokenCount | None]:
        """Return the count of `count_input` for `model`, or None if it is unavailable."""
        # The operation accepts a foundation model, not an inference profile.
        model = _GEOGRAPHY_PREFIX_PATTERN.sub("", model)
        request = self.build_request(model, "count-tokens", {"input": count_input})
        response: HttpResponse = yield Fetch(request, TIMEOUT_SECONDS)
        if response.status in _UNAVAILABLE_COUNT_STATUSES:
            return None
        if response.status != 200:
            raise classify_http_error(response.status, response.headers, response.body)
        token_count = decode_provider_json(response.body, _TokenCount).input_tokens
        return TokenCount(token_count, encode({"input_tokens": token_count}))


def build_stream_error(headers: Mapping[str, str], payload: bytes) -> ProxyError:
    """Return the error for an exception or error frame with `headers` and `payload`."""
    name = headers.get(":exception-type") or headers.get(":error-code", "")
    status = _EXCEPTION_STATUSES.get(name[:1].lower() + name[1:], 502)
    return classify_http_error(status, {}, payload or headers.get(":error-message", name).encode())


def _find_region(settings: BedrockSettings) -> str:
    host_region = next(filter(_REGION_PATTERN.fullmatch, settings.host.split(".")), "")
    region = (
        settings.region
        or host_region
        or os.getenv("AWS_REGION")
        or os.getenv("AWS_DEFAULT_REGION", "")
    )
    if not _REGION_PATTERN.fullmatch(region):
        raise ValueError(f"`region` or AWS_REGION must be a name such as us-east-1, not {region!r}")
    return region


def _build_origin(region: str) -> str:
    domain = "amazonaws.com.cn" if region.startswith("cn-") else "amazonaws.com"
    return f"https://bedrock-runtime.{region}.{domain}"
