"""Gemini, through AI Studio, Vertex AI or Cloud Code Assist."""

from collections.abc import Callable
from functools import partial

from reference.adapters.base import Adapter, Model
from reference.adapters.counting import fetch_token_count
from reference.adapters.google.code_assist import CodeAssist
from reference.adapters.google.errors import classify_error
from reference.adapters.google.grounding import PROTOCOL, find_unsupported_option
from reference.adapters.google.parser import GeminiParser
from reference.adapters.google.passthrough import adjust_request, repair_signatures
from reference.adapters.google.reader import GeminiReader
from reference.adapters.google.request import generate_body
from reference.adapters.google.services import STREAM_METHOD, AiStudio, Service, Vertex
from reference.adapters.google.settings import GoogleSettings
from reference.adapters.retries import limit_retries, retry_on_429
from reference.model.commands import Exchange, Failure, Flow, HttpRequest, Retry, RetryRule
from reference.model.events import Finish, TokenCount
from reference.model.limits import Budget
from reference.model.raw_request import RawRequest
from reference.model.request import Json, Request, WebSearch
from reference.model.thought_signature import NATIVE_ISSUER

_SERVICES: dict[str, type[Service]] = {
    "ai-studio": AiStudio,
    "vertex": Vertex,
    "cloud-code-assist": CodeAssist,
}


class GoogleAdapter(Adapter[GoogleSettings]):
    """The adapter for the Gemini wire."""

    settings_type = GoogleSettings
    issuer = NATIVE_ISSUER
    has_logprobs = True
    dialect = "gemini"
    search_protocol = PROTOCOL
    service = "google"
    unsupported_fields = ("logit_bias",)

    def __init__(self, name: str, settings: GoogleSettings) -> None:
        super().__init__(name, settings)
        self._service = _SERVICES[settings.google_mode](self)

    def check_search_options(self, request: Request, search: WebSearch) -> str | None:
        return find_unsupported_option(request, search, self.settings)

    def run_turn(self, request: Request, budget: Budget) -> Flow[Finish]:
        service = self._service

        def build_request(*, include_signatures: bool = True) -> Flow[HttpRequest]:
            return service.build_inference_request(
                request,
                generate_body(request, self.settings, include_signatures=include_signatures),
            )

        rules = self._build_retry_rules(partial(build_request, include_signatures=False))
        generates_images = request.capabilities.generates_images
        http_request = yield from build_request()
        finish: Finish = yield Exchange(
            http_request,
            lambda: GeminiParser(budget, generates_images=generates_images),
            rules,
            classify_error,
        )
        return finish

    def can_relay(self, request: RawRequest) -> bool:
        # Cloud Code Assist has its own envelope, and serves Claude with different rules.
        return not isinstance(self._service, CodeAssist)

    def relay_request(self, request: RawRequest, budget: Budget) -> Flow[Finish]:
        body, call_ids = adjust_request(request, self.settings)
        method = STREAM_METHOD if request.stream else "generateContent"
        build_request = partial(self._service.build_model_request, request.model, method)

        def build_unsigned_request() -> Flow[HttpRequest]:
            contents = repair_signatures(body["contents"], keeps_native=False)
            return build_request(body | {"contents": contents})

        reader = partial(
            GeminiReader,
            budget,
            call_ids,
            stream=request.stream,
            generates_images=request.capabilities.generates_images,
        )
        finish: Finish = yield Exchange(
            (yield from build_request(body)),
            reader,
            self._build_retry_rules(build_unsigned_request),
            classify_error,
            forwarded_headers=("retry-after",),
            is_non_streaming=not request.stream,
        )
        return finish

    def _build_retry_rules(
        self, build_unsigned_request: Callable[[], Flow[HttpRequest]]
    ) -> list[RetryRule]:
        def retry_without_signatures(failure: Failure) -> Retry | None:
            """Drop signatures: one from another model or account would fail every later turn."""
            is_signature_error = (
                failure.error.status == 400 and "signature" in failure.error.message.lower()
            )
            return Retry(build_unsigned_request()) if is_signature_error else None

        return [
            *retry_on_429(self.settings),
            *self._service.build_retry_rules(),
            limit_retries(1, retry_without_signatures),
        ]

    def count_tokens(self, request: Request) -> Flow[TokenCount | None]:
        body = generate_body(request, self.settings, include_signatures=True)
        return self._fetch_count(request.model, body)

    def relay_token_count(self, request: RawRequest) -> Flow[TokenCount | None]:
        return self._fetch_count(request.model, adjust_request(request, self.settings)[0])

    def _fetch_count(self, model: str, body: Json) -> Flow[TokenCount | None]:
        http_request = yield from self._service.build_count_request(model, body)
        if http_request is None:
            return None
        return (yield from fetch_token_count(http_request, classify_error))

    def list_models(self) -> Flow[list[Model]]:
        return self._service.list_models()
