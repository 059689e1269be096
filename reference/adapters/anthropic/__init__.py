"""Anthropic's Messages API, and the services that follow it."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from msgspec import structs

from reference.adapters.anthropic.binding import drop_unbound_thinking
from reference.adapters.anthropic.parser import AnthropicParser
from reference.adapters.anthropic.passthrough import (
    ISSUER,
    adjust_generation_options,
    adjust_request,
)
from reference.adapters.anthropic.reader import MessagesReader
from reference.adapters.anthropic.request import build_body
from reference.adapters.anthropic.search import PROTOCOL, find_unsupported_option
from reference.adapters.base import Adapter, Model
from reference.adapters.counting import fetch_token_count
from reference.adapters.discovery import list_models
from reference.adapters.retries import retry_on_429
from reference.model.commands import Exchange, Flow, HttpRequest, Parser
from reference.model.events import Finish, TokenCount
from reference.model.json_codec import encode
from reference.model.limits import Budget
from reference.model.raw_request import RawRequest
from reference.model.request import Json, Request, WebSearch
from reference.model.settings import Settings

API_VERSION = "2023-06-01"
OAUTH_BETA = "oauth-2025-04-20"
_COUNTED_FIELDS = (
    "model",
    "system",
    "messages",
    "tools",
    "tool_choice",
    "thinking",
    "output_config",
)
# Prefixes of the response headers that Claude Code reads.
RESPONSE_HEADERS = ("anthropic-ratelimit-", "request-id", "retry-after", "x-should-retry")


class AnthropicSettings(Settings, frozen=True, kw_only=True):
    """The settings of an `anthropic` provider."""

    api_key_transport: Literal["x-api-key", "bearer"] = "x-api-key"


class AnthropicAdapter(Adapter[AnthropicSettings]):
    """The adapter for the Messages wire."""

    settings_type = AnthropicSettings
    default_base_url = "https://api.anthropic.com"
    issuer = ISSUER
    service = "anthropic"
    search_protocol = PROTOCOL
    dialect = "messages"
    unsupported_fields = ("seed", "presence_penalty", "frequency_penalty", "logit_bias")

    def __init__(self, name: str, settings: AnthropicSettings) -> None:
        super().__init__(name, settings)
        self._base_url = (
            settings.base_url.rstrip("/").removesuffix("/v1/messages").removesuffix("/v1")
        )
        headers = {"content-type": "application/json"}
        uses_oauth = settings.auth_mode == "oauth"
        if uses_oauth:
            headers["anthropic-beta"] = OAUTH_BETA
        if settings.api_key and (uses_oauth or settings.api_key_transport == "bearer"):
            headers["authorization"] = f"Bearer {settings.api_key}"
        elif settings.api_key:
            headers["x-api-key"] = settings.api_key
        self._headers = self.build_headers(headers)

    def check_search_options(self, request: Request, search: WebSearch) -> str | None:
        return find_unsupported_option(request, search)

    def run_turn(self, request: Request, budget: Budget) -> Flow[Finish]:
        http_request = self.build_http_request(build_body(request, self.settings), {})
        exchange = self.build_exchange(http_request, partial(AnthropicParser, budget), budget)
        exchange.rules = [*exchange.rules, drop_unbound_thinking]
        finish: Finish = yield exchange
        return finish

    def can_relay(self, request: RawRequest) -> bool:
        return True

    def relay_request(self, request: RawRequest, budget: Budget) -> Flow[Finish]:
        body, call_ids = adjust_request(request, self.settings)
        adjust_generation_options(body, request, self.settings)
        exchange = self.build_exchange(
            self.build_http_request(body, request.headers),
            partial(MessagesReader, budget, call_ids, stream=request.stream),
            budget,
        )
        exchange.forwarded_headers = RESPONSE_HEADERS
        exchange.is_non_streaming = not request.stream
        finish: Finish = yield exchange
        return finish

    def count_tokens(self, request: Request) -> Flow[TokenCount | None]:
        body = build_body(request, self.settings)
        return self._fetch_count({name: body[name] for name in _COUNTED_FIELDS if name in body}, {})

    def relay_token_count(self, request: RawRequest) -> Flow[TokenCount | None]:
        return self._fetch_count(adjust_request(request, self.settings)[0], request.headers)

    def _fetch_count(self, body: Json, client_headers: dict[str, str]) -> Flow[TokenCount | None]:
        request = self.build_http_request(body, client_headers)
        return fetch_token_count(structs.replace(request, url=f"{request.url}/count_tokens"))

    def build_http_request(self, body: Json, client_headers: dict[str, str]) -> HttpRequest:
        """Return the request for `body`, with the `anthropic-*` entries of `client_headers`.

        An envelope overrides it to set its own URL, authentication and body version.
        """
        relayed_headers = {
            name: value for name, value in client_headers.items() if name.startswith("anthropic-")
        }
        headers = {"anthropic-version": API_VERSION} | relayed_headers | self._headers
        if "anthropic-beta" in self._headers and (betas := relayed_headers.get("anthropic-beta")):
            headers["anthropic-beta"] += f",{betas}"
        return HttpRequest(f"{self._base_url}/v1/messages", headers, encode(body))

    def build_exchange(
        self, request: HttpRequest, parser: Callable[[], Parser], budget: Budget
    ) -> Exchange:
        """Return the exchange of `request`. An envelope overrides it to unframe for `parser`."""
        return Exchange(request, parser, retry_on_429(self.settings))

    def list_models(self) -> Flow[list[Model]]:
        return list_models(
            f"{self._base_url}/v1/models?limit=1000",
            {"anthropic-version": API_VERSION} | self._headers,
        )
