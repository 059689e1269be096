"""The Responses adapter's settings, URLs and forwarded client headers."""

from typing import Annotated

from msgspec import Meta

from reference.adapters.relaying import OPENAI_REQUEST_HEADERS, OPENAI_RESPONSE_HEADERS
from reference.model.errors import ProxyError
from reference.model.settings import RelativePath, Settings

CODEX_BACKEND = "https://chatgpt.com/backend-api/codex"
# Headers that Codex sends to its backend. Other hosts receive them only if configured.
CODEX_HEADERS = frozenset(
    {
        "authorization",
        "chatgpt-account-id",
        "openai-beta",
        "originator",
        "session-id",
        "session_id",
        "thread-id",
        "traceparent",
        "tracestate",
        "version",
        "x-client-request-id",
        "x-codex-beta-features",
        "x-codex-cyber-access-program",
        "x-codex-exclude",
        "x-codex-exclude-stream-fields",
        "x-codex-image-turn-id",
        "x-codex-installation-id",
        "x-codex-parent-thread-id",
        "x-codex-root-turn-id",
        "x-codex-turn-metadata",
        "x-codex-turn-state",
        "x-codex-window-id",
        "x-oai-attestation",
        "x-openai-internal-codex-responses-lite",
        "x-openai-memgen-request",
        "x-openai-subagent",
        "x-responsesapi-include-timing-metrics",
    }
)
# Codex returns the first for sticky routing, and uses the second to count its context.
RETURNED_HEADERS = ("x-codex-turn-state", "x-reasoning-included", *OPENAI_RESPONSE_HEADERS)
# Credentials, and headers that describe the client's connection.
_NEVER_FORWARDED_HEADERS = frozenset(
    {
        "accept-encoding",
        "api-key",
        "authorization",
        "connection",
        "content-encoding",
        "content-length",
        "cookie",
        "host",
        "proxy-authorization",
        "transfer-encoding",
        "upgrade",
        "x-api-key",
    }
)


class ResponsesSettings(Settings, frozen=True, kw_only=True):
    """The settings of an `openai-responses` provider."""

    responses_path: RelativePath | None = None
    # If None, it is enabled for DeepSeek's host.
    requires_adjacent_responses_tool_results: bool | None = None
    forward_client_headers: Annotated[tuple[str, ...], Meta(max_length=64)] = ()


class Endpoint:
    """The URLs and host-specific behaviour of one Responses provider."""

    def __init__(self, settings: ResponsesSettings) -> None:
        if not settings.base_url:
            raise ValueError("`baseUrl` is required")
        configured_names = frozenset(name.lower() for name in settings.forward_client_headers)
        if forbidden_names := configured_names & _NEVER_FORWARDED_HEADERS:
            raise ValueError(f"`forwardClientHeaders` cannot name {min(forbidden_names)}")
        is_forward_mode = settings.auth_mode == "forward"
        base_url, separator, query = settings.base_url.partition("?")
        root = base_url.rstrip("/")
        if not is_forward_mode:
            root = root.removesuffix("/responses").removesuffix("/v1") + "/v1"
        self.url = f"{root}/responses{separator}{query}"
        if settings.responses_path and not is_forward_mode:
            self.url = base_url.removesuffix("/") + settings.responses_path + separator + query
        self.models_url = f"{root}/models{separator}{query}"
        self.is_codex_backend = is_forward_mode and root == CODEX_BACKEND
        self.is_openai = self.is_codex_backend or settings.host == "api.openai.com"
        self.is_deepseek = settings.host == "api.deepseek.com"
        adjacency_setting = settings.requires_adjacent_responses_tool_results
        self.needs_adjacent_outputs = (
            self.is_deepseek if adjacency_setting is None else adjacency_setting
        )
        self._forwarded_names = configured_names | (
            CODEX_HEADERS if self.is_codex_backend else OPENAI_REQUEST_HEADERS
        )

    def select_forwarded_headers(self, client_headers: dict[str, str]) -> dict[str, str]:
        """Return the `client_headers` to forward. Raises a 401 if a required token is missing."""
        if self.is_codex_backend and "authorization" not in client_headers:
            message = (
                "This provider needs your own ChatGPT token in `Authorization`. "
                "If the proxy has a client key, send that as `x-api-key`."
            )
            raise ProxyError(message, 401)
        return {
            name: client_headers[name] for name in self._forwarded_names & client_headers.keys()
        }
