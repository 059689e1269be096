"""Devin: GetChatMessage over Connect. Provisional: tested only against a mock."""

from typing import Annotated

from msgspec import Meta, field, structs

from reference.adapters.base import Adapter, Model
from reference.adapters.devin import devin_pb2 as pb
from reference.adapters.devin.account import DEFAULT_URL, find_account
from reference.adapters.devin.catalog import Catalog, CatalogCache, resolve_model_uid
from reference.adapters.devin.failures import classify_error
from reference.adapters.devin.request import build_chat_request
from reference.adapters.devin.stream import DevinParser
from reference.framing.connect import STREAM_HEADERS, encode_frame
from reference.model.commands import Exchange, Failure, Flow, HttpRequest, Retry
from reference.model.effort import resolve_effort
from reference.model.errors import CONTEXT_OVERFLOW, ProxyError
from reference.model.events import Finish
from reference.model.limits import Budget
from reference.model.request import Request
from reference.model.settings import Settings, get_for_model

_CHAT_METHOD = "exa.api_server_pb.ApiServerService/GetChatMessage"
_DEFAULT_OUTPUT_TOKENS, _DEFAULT_CONTEXT_WINDOW = 8192, 128 * 1024
_BYTES_PER_TOKEN = 4
_OVERFLOW_THRESHOLD = 0.95


class DevinSettings(Settings, frozen=True, kw_only=True):
    """The settings of a `devin` provider."""

    description_replacements: dict[Annotated[str, Meta(min_length=1)], str] = field(
        default_factory=dict
    )


class DevinAdapter(Adapter[DevinSettings]):
    """The adapter for Devin's Connect wire."""

    settings_type = DevinSettings
    default_base_url = DEFAULT_URL
    issuer = "devin"
    unsupported_fields = (
        "format",
        "stop",
        "seed",
        "presence_penalty",
        "frequency_penalty",
        "logit_bias",
    )
    model_list_ttl_seconds = 0  # `CatalogCache` caches them, also for turns

    def __init__(self, name: str, settings: DevinSettings) -> None:
        super().__init__(name, settings)
        self._catalogs = CatalogCache(self.build_headers)

    def run_turn(self, request: Request, budget: Budget) -> Flow[Finish]:
        settings, model = self.settings, request.model
        account = yield from find_account(settings, request.headers.get("authorization", ""))
        catalog: Catalog = (
            (yield from self._catalogs.get_catalog(account)) if settings.live_models else {}
        )
        uid = resolve_model_uid(model, resolve_effort(settings, model, request.effort), catalog)
        config = catalog.get(uid) or pb.ModelConfig()
        max_output_tokens = request.max_output_tokens or settings.get_output_limit(model)
        max_output_tokens = (
            max_output_tokens or config.info.max_output_tokens or _DEFAULT_OUTPUT_TOKENS
        )
        context_window = (
            get_for_model(settings.model_context_windows, model) or settings.context_window
        )
        message = build_chat_request(
            request, uid, max_output_tokens, settings.description_replacements
        )
        message.metadata.CopyFrom(account.build_metadata())
        # The service's variant of Basic authentication: the key twice, without base64.
        authorization = f"Basic {account.key}-{account.key}"
        headers = self.build_headers(STREAM_HEADERS | {"authorization": authorization})
        http_request = HttpRequest(
            account.build_url(_CHAT_METHOD), headers, encode_frame(message.SerializeToString())
        )

        def diagnose_failure(failure: Failure) -> Retry | None:
            return _diagnose_invalid_argument(
                failure, message, context_window or config.context_window or _DEFAULT_CONTEXT_WINDOW
            )

        finish: Finish = yield Exchange(
            http_request, lambda: DevinParser(budget), [diagnose_failure], classify_error
        )
        return finish

    def list_models(self) -> Flow[list[Model]]:
        catalog = yield from self._catalogs.get_catalog((yield from find_account(self.settings)))
        return [
            Model(uid, config.context_window or None, config.supports_images)
            for uid, config in catalog.items()
            if not config.disabled
        ]


def _diagnose_invalid_argument(
    failure: Failure, message: pb.ChatRequest, context_window: int
) -> Retry | None:
    """Diagnose `invalid_argument`, which Devin returns for both overflow and a stale signature."""
    if failure.error.code != "invalid_request_error":
        return None
    image_bytes = sum(len(image.base64) for prompt in message.prompts for image in prompt.images)
    if (
        len(failure.request.body) - image_bytes
    ) / _BYTES_PER_TOKEN >= context_window * _OVERFLOW_THRESHOLD:
        raise ProxyError(
            "The input exceeds the model's context window.", 400, code=CONTEXT_OVERFLOW
        )
    signed_prompts = [prompt for prompt in message.prompts if prompt.signature]
    for prompt in signed_prompts:
        prompt.signature = prompt.signature_type = ""
    if not signed_prompts:
        return None
    return Retry(structs.replace(failure.request, body=encode_frame(message.SerializeToString())))
