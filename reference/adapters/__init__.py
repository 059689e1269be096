"""The adapters, by name. Each is imported only when a provider uses it."""

from importlib import import_module
from typing import Any

from reference.adapters.base import Adapter

ADAPTERS = {
    "openai-chat": "chat:ChatAdapter",
    "anthropic": "anthropic:AnthropicAdapter",
    "ollama-native": "ollama:OllamaAdapter",
    "openai-responses": "responses:ResponsesAdapter",
    "azure-openai": "azure:AzureAdapter",
    "azure-chat": "azure_chat:AzureChatAdapter",
    "vertex-anthropic": "vertex_anthropic:VertexAnthropicAdapter",
    "bedrock-anthropic": "bedrock.invoke:BedrockAnthropicAdapter",
    "bedrock-converse": "bedrock.converse:BedrockConverseAdapter",
    "google": "google:GoogleAdapter",
    "kiro": "kiro:KiroAdapter",
    "cursor": "cursor:CursorAdapter",
    "devin": "devin:DevinAdapter",
}
ALIASES = {"azure": "azure-openai", "devin-cli": "devin"}


def load_adapter_class(name: str) -> type[Adapter[Any]]:
    """Import and return the class of the adapter `name`."""
    module, _, attribute = ADAPTERS[ALIASES.get(name, name)].partition(":")
    adapter_class: type[Adapter[Any]] = getattr(import_module(f"{__name__}.{module}"), attribute)
    return adapter_class
