"""OAuth access tokens: from application default credentials, or from a refresh token."""

import asyncio
import time
from collections.abc import Callable
from datetime import UTC
from typing import Any
from urllib.parse import urlencode

from msgspec import Struct, structs
lazy import google.auth.exceptions
lazy import google.auth.transport.requests

from reference.adapters.fetching import fetch_json
from reference.adapters.google.settings import OAuthClient
from reference.adapters.retries import limit_retries
from reference.model.commands import (
    Await,
    Failure,
    Fetch,
    Flow,
    HttpRequest,
    Once,
    Retry,
    RetryRule,
)
from reference.model.errors import ProxyError

_OAUTH_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_RENEWAL_MARGIN_SECONDS = 60
_TIMEOUT_SECONDS = 15


class Grant(Struct):
    """An OAuth access token, and its lifetime in seconds."""

    access_token: str
    expires_in: float = 3600
    quota_project: str | None = None


class TokenCache:
    """A cache of one access token, which one request at a time refreshes."""

    def __init__(self, fetch_grant: Callable[[], Flow[Grant]], secrets: set[str]) -> None:
        self._fetch_grant = fetch_grant
        self._secrets = secrets
        self._headers: dict[str, str] = {}
        self._renew_at = 0.0

    def get_headers(self) -> Flow[dict[str, str]]:
        """Return the authorization headers, refreshing the token if it is about to expire."""
        if time.monotonic() >= self._renew_at:
            yield Once("token", self._refresh_token())
        return self._headers

    def build_401_rule(self) -> RetryRule:
        """Return a rule that retries a 401 once with a refreshed token."""

        def retry_401(failure: Failure) -> Retry | None:
            return (
                Retry(self._reauthorize_request(failure.request))
                if failure.error.status == 401
                else None
            )

        return limit_retries(1, retry_401)

    def _reauthorize_request(self, rejected_request: HttpRequest) -> Flow[HttpRequest]:
        if rejected_request.headers.get("authorization") == self._headers["authorization"]:
            self._renew_at = 0
        return structs.replace(
            rejected_request,
            headers={**rejected_request.headers, **(yield from self.get_headers())},
        )

    def _refresh_token(self) -> Flow[None]:
        grant = yield from self._fetch_grant()
        self._secrets.add(grant.access_token)
        self._headers = {"authorization": f"Bearer {grant.access_token}"}
        if grant.quota_project:
            self._headers["x-goog-user-project"] = grant.quota_project
        self._renew_at = time.monotonic() + grant.expires_in - _RENEWAL_MARGIN_SECONDS


def fetch_refresh_grant(client: OAuthClient) -> Flow[Grant]:
    """Exchange the refresh token of `client` for a grant. Raises `ProxyError`."""
    form = {
        "grant_type": "refresh_token",
        "client_id": client.client_id,
        "client_secret": client.client_secret,
        "refresh_token": client.refresh_token,
    }
    headers = {"content-type": "application/x-www-form-urlencoded"}
    request = HttpRequest(client.token_url, headers, urlencode(form).encode())
    try:
        return (yield from fetch_json(Fetch(request, _TIMEOUT_SECONDS), Grant))
    except ProxyError as error:
        status = 401 if error.status == 400 else error.status
        raise ProxyError(f"Google did not renew the token: {error.message}", status) from None


def fetch_default_grant(proxy: str | None) -> Flow[Grant]:
    """Return a grant from application default credentials, connecting through `proxy`."""
    grant: Grant = yield Await(lambda: asyncio.to_thread(_fetch_google_auth_grant, proxy))
    return grant


def _fetch_google_auth_grant(proxy: str | None) -> Grant:
    try:
        transport = google.auth.transport.requests.Request()
    except ImportError:
        raise ProxyError(
            "Vertex AI without `apiKey` needs `pip install 'wireproof[vertex]'`.", 401
        ) from None

    # In `requests`, an empty address disables the proxy and overrides the environment.
    proxies = {"https": "" if proxy == "direct" else proxy} if proxy else None

    def send_request(*args: Any, **options: Any) -> Any:
        options = {"timeout": _TIMEOUT_SECONDS, "proxies": proxies} | options
        return transport(*args, **options)

    try:
        credentials: Any = google.auth.default(scopes=[_OAUTH_SCOPE])[0]
        credentials.refresh(send_request)
    except google.auth.exceptions.GoogleAuthError as error:
        is_transient = error.retryable or isinstance(error, google.auth.exceptions.TransportError)
        message = f"Google's application default credentials returned no token: {error}"
        raise ProxyError(message, 502 if is_transient else 401) from None
    grant = Grant(credentials.token, quota_project=credentials.quota_project_id)
    if credentials.expiry:
        grant.expires_in = credentials.expiry.replace(tzinfo=UTC).timestamp() - time.time()
    return grant
