"""The adapter for Ollama's native `/api/chat`: local, on Ollama Cloud, or on another host."""

from collections.abc import Mapping
from functools import partial

from msgspec import structs

from reference.adapters.base import Adapter, Model
from reference.adapters.ollama import discovery
from reference.adapters.ollama.context import ContextSizer, estimate_token_count
from reference.adapters.ollama.endpoint import Host, resolve_endpoint
from reference.adapters.ollama.parser import OllamaParser
from reference.adapters.ollama.request import build_body
from reference.adapters.retries import retry_on_429
from reference.model.commands import Exchange, Failure, Flow, HttpRequest, Retry
from reference.model.content import replace_images_with_markers
from reference.model.errors import (
    CONTEXT_OVERFLOW,
    QUOTA_EXHAUSTED,
    ProxyError,
    build_unsupported_error,
    classify_http_error,
)
from reference.model.events import Finish
from reference.model.json_codec import encode
from reference.model.limits import Budget
from reference.model.request import Request
from reference.model.settings import Settings


def _classify_error(status: int, headers: Mapping[str, str], body: bytes) -> ProxyError:
    """Classify an error. Only the message distinguishes an exhausted quota from a rate limit."""
    error = classify_http_error(status, headers, body)
    if status == 429 and "usage limit" in error.message:
        return ProxyError(error.message, 429, code=QUOTA_EXHAUSTED)
    return error


class OllamaAdapter(Adapter[Settings]):
    """The adapter for Ollama's native wire."""

    default_base_url = "http://localhost:11434"
    issuer = "ollama"
    has_logprobs = True
    unsupported_fields = ("logit_bias",)

    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name, settings)
        self._endpoint = resolve_endpoint(settings)
        headers = {"content-type": "application/json"}
        if self._endpoint.key:
            headers["authorization"] = f"Bearer {self._endpoint.key}"
        self._headers = self.build_headers(headers)
        self._text_only_models: set[str] = set()
        fetch_model = partial(discovery.fetch_model, self._endpoint.root, self._headers)
        self._context_sizer = ContextSizer(settings, fetch_model)

    def run_turn(self, request: Request, budget: Budget) -> Flow[Finish]:
        is_cloud = self._endpoint.host is Host.CLOUD
        if request.format and is_cloud:
            raise build_unsupported_error(
                "structured output", "Ollama Cloud would ignore the format"
            )
        if request.model in self._text_only_models:
            replace_images_with_markers(request)
        body = build_body(request, self.settings)
        options = body["options"]
        select_size = partial(self._context_sizer.select_size, request.model)
        if not is_cloud:  # Ollama Cloud always allocates the model's full length
            options["num_ctx"] = yield from select_size(estimate_token_count(body))
        http_request = HttpRequest(f"{self._endpoint.root}/api/chat", self._headers, encode(body))

        def retry_without_thinking(failure: Failure) -> Retry | None:
            """Drop `think` if it was rejected: clients send an effort to every model."""
            if "does not support thinking" in failure.error.message and body.pop("think", None):
                return Retry(structs.replace(failure.request, body=encode(body)))
            return None

        def grow_context(failure: Failure) -> Flow[HttpRequest]:
            context_size = yield from select_size(options["num_ctx"] + 1)
            if context_size <= options["num_ctx"]:
                raise failure.error
            options["num_ctx"] = context_size
            return structs.replace(failure.request, body=encode(body))

        def retry_with_larger_context(failure: Failure) -> Retry | None:
            """Use the next context size if the token estimate was too low."""
            is_overflow = failure.error.code == CONTEXT_OVERFLOW and not failure.was_accepted
            can_grow = is_overflow and not is_cloud and _may_overflow(failure, options["num_ctx"])
            return Retry(grow_context(failure)) if can_grow else None

        rules = [*retry_on_429(self.settings), retry_without_thinking, retry_with_larger_context]
        finish: Finish = yield Exchange(
            http_request, partial(OllamaParser, budget), rules, _classify_error
        )
        return finish

    def list_models(self) -> Flow[list[Model]]:
        is_cloud = self._endpoint.host is Host.CLOUD
        list_models = discovery.list_cloud_models if is_cloud else discovery.list_installed_models
        models = yield from list_models(self._endpoint.root, self._headers)
        self._text_only_models = {model.id for model in models if model.vision is False}
        return models


def _may_overflow(failure: Failure, context_size: int) -> bool:
    """Return whether the request in `failure` can exceed `context_size`, at one token per byte."""
    return len(failure.request.body) > context_size
