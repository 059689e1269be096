"""Azure OpenAI's v1 API: the Responses wire, with the key in the `api-key` header."""

from urllib.parse import urlsplit

from msgspec import structs

from reference.adapters.responses import ResponsesAdapter
from reference.adapters.responses.endpoint import ResponsesSettings
from reference.model.commands import Flow
from reference.model.errors import ProxyError
from reference.model.events import Finish
from reference.model.limits import Budget
from reference.model.raw_request import RawRequest
from reference.model.request import Request


class AzureAdapter(ResponsesAdapter):
    """The Responses adapter, with Azure's URL and key header."""

    issuer = "azure-openai"

    def __init__(self, name: str, settings: ResponsesSettings) -> None:
        if settings.auth_mode == "forward":
            raise ValueError('Azure requires `apiKey`, so `authMode` cannot be "forward"')
        if not settings.api_key:
            raise ValueError("`apiKey` is required")
        url = urlsplit(settings.base_url)
        is_resource_url = settings.host.endswith(".azure.com") and not url.path.strip("/")
        if is_resource_url and not settings.responses_path:  # as the Azure portal shows it
            settings = structs.replace(settings, base_url=url._replace(path="/openai/v1").geturl())
        super().__init__(name, settings)

    def build_auth_headers(self) -> dict[str, str]:
        return {"api-key": self.settings.api_key}

    def run_turn(self, request: Request, budget: Budget) -> Flow[Finish]:
        self._check_url()
        return super().run_turn(request, budget)

    def relay_request(self, request: RawRequest, budget: Budget) -> Flow[Finish]:
        self._check_url()
        return super().relay_request(request, budget)

    def _check_url(self) -> None:
        """Reject a placeholder URL per request, so that a template entry does not abort startup."""
        if set(self.settings.base_url) & set("{}"):
            message = (
                f"The `baseUrl` of provider `{self.name}` has an unresolved placeholder. "
                "Replace it with your resource's name."
            )
            raise ProxyError(message, 400, code="invalid_provider_config")
