"""Azure OpenAI's Chat Completions by deployment. The model name is the deployment's name."""

from typing import Literal
from urllib.parse import parse_qsl, urlencode

from msgspec import structs

from reference.adapters.base import Model
from reference.adapters.chat import ChatAdapter
from reference.adapters.chat.vendors import ChatSettings
from reference.adapters.urls import encode_model_segment
from reference.model.commands import Flow, HttpRequest
from reference.model.request import Json

# The last dated version. Earlier ones reject `reasoning_effort` or `stream_options`.
DEFAULT_API_VERSION = "2025-04-01-preview"


class AzureChatSettings(ChatSettings, frozen=True, kw_only=True):
    """The settings of an `azure-chat` provider."""

    api_version: str = ""
    api_key_transport: Literal["api-key", "bearer"] = "api-key"  # "bearer" for an Entra token


class AzureChatAdapter(ChatAdapter):
    """The Chat Completions adapter, with Azure's URL and key header."""

    settings_type = AzureChatSettings

    def __init__(self, name: str, settings: AzureChatSettings) -> None:
        if not settings.api_key:
            raise ValueError("`apiKey` is required")
        super().__init__(name, structs.replace(settings, vendor=settings.vendor or "openai"))
        # The portal shows a URL that includes a deployment and `api-version`.
        url, _, query = settings.base_url.partition("?")
        url = url.partition("/openai/deployments")[0].rstrip("/")
        self._deployments_url = url.removesuffix("/openai/v1").removesuffix("/openai")
        self._deployments_url += "/openai/deployments"
        parameters = {"api-version": DEFAULT_API_VERSION} | dict(parse_qsl(query))
        if settings.api_version:
            parameters["api-version"] = settings.api_version
        self._query = urlencode(parameters)
        if settings.api_key_transport == "api-key":
            self._headers = self.build_headers(
                {"content-type": "application/json", "api-key": settings.api_key}
            )

    def build_http_request(self, body: Json, client_headers: dict[str, str]) -> HttpRequest:
        deployment = encode_model_segment(body["model"])
        url = f"{self._deployments_url}/{deployment}/chat/completions?{self._query}"
        return structs.replace(super().build_http_request(body, client_headers), url=url)

    def list_models(self) -> Flow[list[Model]]:
        """Return no models: Azure's inference API lists base models, not deployments."""
        yield from ()
        return []
