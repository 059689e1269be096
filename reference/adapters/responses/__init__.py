"""OpenAI Responses: passed through for a Responses client, translated for any other."""

from collections.abc import Callable
from functools import partial
from urllib.parse import quote

from msgspec import Raw, Struct

from reference.adapters.base import Adapter, Model
from reference.adapters.counting import fetch_token_count
from reference.adapters.discovery import list_models
from reference.adapters.effort_fallback import drop_rejected_none_effort
from reference.adapters.optional_endpoint import fetch_optional_endpoint
from reference.adapters.responses.endpoint import RETURNED_HEADERS, Endpoint, ResponsesSettings
from reference.adapters.responses.hosted_tools import PROTOCOL
from reference.adapters.responses.parser import ResponsesParser
from reference.adapters.responses.passthrough import adjust_request
from reference.adapters.responses.reader import Reader
from reference.adapters.responses.recovery import drop_unreadable_reasoning
from reference.adapters.responses.request import build_body
from reference.adapters.responses.search import SearchReader
from reference.adapters.retries import retry_on_429
from reference.model.commands import Exchange, Fetch, Flow, HttpRequest, Parser, RetryRule
from reference.model.errors import ProxyError
from reference.model.events import Finish, TokenCount, Usage
from reference.model.json_codec import decode_provider_json, encode
from reference.model.limits import Budget
from reference.model.raw_request import RawRequest
from reference.model.request import Json, Request, WebSearch

_COUNTED_FIELDS = ("model", "instructions", "input", "tools", "tool_choice", "reasoning", "text")


class _CompactionUsage(Struct):
    input_tokens: int = 0
    output_tokens: int = 0


class _Compaction(Struct):
    output: list[Raw]
    usage: _CompactionUsage | None = None


class ResponsesAdapter(Adapter[ResponsesSettings]):
    """The adapter for the Responses wire."""

    settings_type = ResponsesSettings
    issuer = "openai-responses"
    has_logprobs = True
    service = "openai"
    search_protocol = PROTOCOL
    dialect = "responses"
    unsupported_fields = ("top_k", "stop", "seed", "logit_bias")

    def __init__(self, name: str, settings: ResponsesSettings) -> None:
        super().__init__(name, settings)
        self._endpoint = Endpoint(settings)
        self._headers = self.build_headers(
            {"content-type": "application/json", **self.build_auth_headers()}
        )

    def build_auth_headers(self) -> dict[str, str]:
        """Return the headers that carry the API key."""
        sends_key = self.settings.api_key and self.settings.auth_mode in ("key", "oauth")
        return {"authorization": f"Bearer {self.settings.api_key}"} if sends_key else {}

    def check_search_options(self, request: Request, search: WebSearch) -> str | None:
        return search.find_option("blocked_domains")

    def run_turn(self, request: Request, budget: Budget) -> Flow[Finish]:
        body = build_body(request, self.settings, self._endpoint)
        finish: Finish = yield self._build_exchange(
            body, request.headers, partial(ResponsesParser, budget), drop_rejected_none_effort
        )
        return finish

    def can_relay(self, request: RawRequest) -> bool:
        return True

    def relay_request(self, request: RawRequest, budget: Budget) -> Flow[Finish]:
        body, search_function_name = adjust_request(request, self.settings, self._endpoint)
        reader = (
            partial(SearchReader, budget, search_function_name)
            if search_function_name
            else partial(Reader, budget)
        )
        finish: Finish = yield self._build_exchange(body, request.headers, reader)
        return finish

    def delete_response(self, response_id: str, client_headers: dict[str, str]) -> Flow[None]:
        base_url, separator, query = self._endpoint.url.partition("?")
        url = f"{base_url}/{quote(response_id, safe='')}{separator}{query}"
        headers = self._endpoint.select_forwarded_headers(client_headers) | self._headers
        response = yield Fetch(HttpRequest(url, headers, method="DELETE"))
        # A provider without the response or the route has nothing to delete.
        if response.status >= 300 and response.status not in (404, 405, 501):
            raise ProxyError(f"The provider returned HTTP {response.status} for the deletion.")

    def count_tokens(self, request: Request) -> Flow[TokenCount | None]:
        body = build_body(request, self.settings, self._endpoint)
        counted_fields = {name: body[name] for name in _COUNTED_FIELDS if name in body}
        return self._fetch_count(counted_fields, request.headers)

    def relay_token_count(self, request: RawRequest) -> Flow[TokenCount | None]:
        body, _ = adjust_request(request, self.settings, self._endpoint)
        return self._fetch_count(body, request.headers)

    def _fetch_count(self, body: Json, client_headers: dict[str, str]) -> Flow[TokenCount | None]:
        if self._endpoint.is_codex_backend:
            return None
        request = self._build_operation_request("input_tokens", body, client_headers)
        return (yield from fetch_token_count(request))

    def relay_compaction(
        self, request: RawRequest, budget: Budget
    ) -> Flow[tuple[bytes, Usage] | None]:
        body, _ = adjust_request(request, self.settings, self._endpoint)
        body.pop("stream", None)
        document = yield from fetch_optional_endpoint(
            Fetch(
                self._build_operation_request("compact", body, request.headers),
                self.settings.header_timeout_sec + self.settings.stall_timeout_sec,
                budget.limits.turn_bytes,
            )
        )
        if document is None:
            return None
        usage = decode_provider_json(document, _Compaction).usage or _CompactionUsage()
        return document, Usage(usage.input_tokens, usage.output_tokens)

    def _build_operation_request(
        self, operation: str, body: Json, client_headers: dict[str, str]
    ) -> HttpRequest:
        headers = self._endpoint.select_forwarded_headers(client_headers) | self._headers
        path, separator, query = self._endpoint.url.partition("?")
        return HttpRequest(f"{path}/{operation}{separator}{query}", headers, encode(body))

    def list_models(self) -> Flow[list[Model]]:
        if self.settings.auth_mode == "forward":
            return super().list_models()
        return list_models(self._endpoint.models_url, self._headers)

    def _build_exchange(
        self,
        body: Json,
        client_headers: dict[str, str],
        parser: Callable[[], Parser],
        *extra_rules: RetryRule,
    ) -> Exchange:
        headers = self._endpoint.select_forwarded_headers(client_headers) | self._headers
        rules = [*retry_on_429(self.settings), drop_unreadable_reasoning, *extra_rules]
        request = HttpRequest(self._endpoint.url, headers, encode(body))
        return Exchange(request, parser, rules, forwarded_headers=RETURNED_HEADERS)
