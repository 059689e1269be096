"""Azure OpenAI: the Responses wire under another path, with the key in another header."""

from conformance.model.http import Request
from conformance.wires.openai_responses import OpenAIResponses
from conformance.wires.openai_responses.rules import AZURE_PROFILES


class AzureOpenAI(OpenAIResponses):
    """The Azure OpenAI wire."""

    name = "azure-openai"
    wrapped_wire = "openai-responses"
    token_count_suffix = None
    url = "{provider}/openai/v1"
    key_prefix = "az"
    rules = AZURE_PROFILES

    def has_vendor_marker(self, request: Request) -> bool:
        return request.host.endswith(".azure.com") or "api-key" in request.headers

    def get_api_key(self, request: Request) -> str | None:
        """Return the key in `request`. The v1 API also accepts it as a Bearer token."""
        return request.headers.get("api-key") or request.bearer_token


WIRE = AzureOpenAI()
