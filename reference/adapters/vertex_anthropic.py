"""Anthropic Messages on Vertex AI: `rawPredict` and `streamRawPredict`."""

import os
import re
from collections.abc import Callable

from msgspec import structs

from reference.adapters.anthropic import AnthropicSettings
from reference.adapters.anthropic.hosted import HostedAnthropicAdapter, is_streaming
from reference.adapters.counting import fetch_token_count
from reference.adapters.google.errors import classify_error
from reference.adapters.google.services import get_vertex_origin
from reference.adapters.google.tokens import TokenCache, fetch_default_grant
from reference.adapters.urls import encode_model_segment
from reference.model.commands import Exchange, Flow, HttpRequest, Parser
from reference.model.events import TokenCount
from reference.model.json_codec import encode
from reference.model.limits import Budget
from reference.model.request import Json

ANTHROPIC_VERSION = "vertex-2023-10-16"
_PROJECT_PATTERN = re.compile(r"[a-z0-9][a-z0-9.:-]*")
_LOCATION_PATTERN = re.compile(r"[a-z][a-z0-9-]*")


class VertexAnthropicSettings(AnthropicSettings, frozen=True, kw_only=True):
    """The settings of a `vertex-anthropic` provider. `api_key` is an OAuth access token."""

    project: str = ""
    location: str = ""


class VertexAnthropicAdapter(HostedAnthropicAdapter):
    """The Messages adapter, with Vertex AI's URL, credentials and errors."""

    settings_type = VertexAnthropicSettings
    default_base_url = ""

    def __init__(self, name: str, settings: VertexAnthropicSettings) -> None:
        super().__init__(name, settings)
        self._models_url = f"{_build_location_url(settings)}/publishers/anthropic/models"
        self._tokens = TokenCache(lambda: fetch_default_grant(settings.proxy), self.secrets)
        headers = {"content-type": "application/json"}
        if settings.api_key:
            headers["authorization"] = f"Bearer {settings.api_key}"
        self._headers = self.build_headers(headers)
        self._signer = None if "authorization" in self._headers else self._add_access_token

    def build_http_request(self, body: Json, client_headers: dict[str, str]) -> HttpRequest:
        fields = dict(body)
        model = encode_model_segment(fields.pop("model"), safe="@")
        method = "streamRawPredict" if is_streaming(body) else "rawPredict"
        return self._build_request(f"{model}:{method}", fields, client_headers)

    def build_exchange(
        self, request: HttpRequest, parser: Callable[[], Parser], budget: Budget
    ) -> Exchange:
        exchange = super().build_exchange(request, parser, budget)
        exchange.classify_error = classify_error
        if self._signer:
            exchange.rules = [*exchange.rules, self._tokens.build_401_rule()]
        return exchange

    def _fetch_count(self, body: Json, client_headers: dict[str, str]) -> Flow[TokenCount | None]:
        request = self._build_request("count-tokens:rawPredict", body, client_headers)
        return fetch_token_count(request, classify_error)

    def _build_request(self, path: str, body: Json, client_headers: dict[str, str]) -> HttpRequest:
        headers = self._headers
        if betas := client_headers.get("anthropic-beta"):
            headers = {"anthropic-beta": betas} | headers
        data = encode(body | {"anthropic_version": ANTHROPIC_VERSION})
        return HttpRequest(f"{self._models_url}/{path}", headers, data, signer=self._signer)

    def _add_access_token(self, request: HttpRequest) -> Flow[HttpRequest]:
        credentials = yield from self._tokens.get_headers()
        return structs.replace(request, headers={**request.headers, **credentials})


def _build_location_url(settings: VertexAnthropicSettings) -> str:
    """Return the URL that ends in `/locations/LOCATION`. Raises `ValueError`."""
    base_url = settings.base_url.rstrip("/")
    if "/projects/" in base_url:
        return base_url.partition("/publishers/")[0]
    project = (
        settings.project
        or os.getenv("ANTHROPIC_VERTEX_PROJECT_ID")
        or os.getenv("GOOGLE_CLOUD_PROJECT", "")
    )
    location = settings.location or os.getenv("CLOUD_ML_REGION") or "global"
    if not project:
        raise ValueError("`project` is required")
    if not (_PROJECT_PATTERN.fullmatch(project) and _LOCATION_PATTERN.fullmatch(location)):
        raise ValueError(f"`project` {project!r} or `location` {location!r} is not a valid name")
    origin = base_url.removesuffix("/v1") or get_vertex_origin(location)
    return f"{origin}/v1/projects/{project}/locations/{location}"
