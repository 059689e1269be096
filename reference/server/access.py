"""Access control for every route except the health check."""

import hmac
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import parse_qsl

from starlette.types import ASGIApp, Receive, Scope, Send

from reference.config.client_key import get_client_key_path
from reference.config.loader import Config
from reference.dialects import Dialect
from reference.dialects.gemini import is_gemini_path
from reference.model.addresses import is_loopback
from reference.model.errors import ProxyError
from reference.pipeline.turn import send_error

HEALTH_PATH = "/healthz"
# The scope key of the request headers, as a dict without the client key.
HEADERS_SCOPE_KEY = "wireproof.headers"
_KEY_HEADERS = ("authorization", "x-api-key", "x-goog-api-key")


class AccessControlMiddleware:
    """Rejects browser requests, WebSocket upgrades and requests without `client_key`."""

    def __init__(
        self,
        app: ASGIApp,
        config: Config,
        client_key: str | None,
        find_dialect: Callable[[str], Dialect],
    ) -> None:
        self._app = app
        self._client_key = client_key
        self._find_dialect = find_dialect
        self._key_location = (
            "`clientKey` in its config"
            if config.client_key
            else f"in {get_client_key_path(config)}"
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"] != HEALTH_PATH:
            headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
            if error := self._check_access(headers, _get_query_key(scope)):
                return await send_error(send, self._find_dialect(scope["path"]), error)
            scope[HEADERS_SCOPE_KEY] = headers
        return await self._app(scope, receive, send)

    def _check_access(self, headers: dict[str, str], query_key: str) -> ProxyError | None:
        if "origin" in headers:
            return ProxyError("Requests from web pages (with `Origin`) are rejected.", 403)
        if self._client_key:
            has_query_key = hmac.compare_digest(query_key.encode(), self._client_key.encode())
            if not (_pop_client_key(headers, self._client_key) or has_query_key):
                message = (
                    "Send the proxy's client key as a Bearer token, "
                    "or in `x-api-key` or `x-goog-api-key`."
                )
                return ProxyError(f"{message} The key is {self._key_location}.", 401)
        elif not _is_loopback_authority(headers.get("host", "")):
            # With DNS rebinding, a page's GET requests are same-origin and have no `Origin`.
            return ProxyError("Without a client key, `Host` must be a loopback address.", 403)
        if headers.get("upgrade", "").lower() == "websocket":
            return ProxyError("WebSocket is not supported; use POST.", 426, code="upgrade_required")
        return None


def _get_query_key(scope: Scope) -> str:
    """Return the `key` parameter of a Gemini URL. No query is ever logged or forwarded."""
    if not is_gemini_path(scope["path"]):
        return ""
    query: str = scope["query_string"].decode("latin-1")
    return dict(parse_qsl(query)).get("key", "")


def _pop_client_key(headers: dict[str, str], client_key: str) -> bool:
    """Return whether `headers` has `client_key`, and remove it so that it is not forwarded."""
    has_key = False
    for name in _KEY_HEADERS:
        token = headers.get(name, "").rpartition(" ")[2]
        if hmac.compare_digest(token.encode(), client_key.encode()):
            del headers[name]
            has_key = True
    return has_key


@lru_cache(maxsize=16)
def _is_loopback_authority(authority: str) -> bool:
    if authority.startswith("["):
        return is_loopback(authority[1:].partition("]")[0])
    return is_loopback(authority.partition(":")[0])
