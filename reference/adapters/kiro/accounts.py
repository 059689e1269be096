"""Kiro accounts: their tokens, their suspension state, and account selection."""

import math
import re
import time
import uuid
from datetime import UTC, datetime

from msgspec import Struct

from reference.adapters.kiro.failures import Cause, KiroError
from reference.adapters.kiro.settings import REGION_PATTERN, Credential, HeaderSafe, KiroSettings
from reference.model.commands import (
    Cooldown,
    Fetch,
    Flow,
    HttpRequest,
    HttpResponse,
    Load,
    Once,
    Save,
)
from reference.model.errors import ProxyError
from reference.model.json_codec import decode_provider_json, encode
from reference.model.names import compute_digest

DEFAULT_URL = "https://runtime.us-east-1.kiro.dev/"
_CANONICAL_URL_PATTERN = re.compile(rf"https://runtime\.({REGION_PATTERN})\.kiro\.dev/?")
_EXPIRY_MARGIN_SECONDS = 60
_TOKEN_TTL_SECONDS = 90 * 24 * 3600
# How long an error suspends an account, unless the response has `Retry-After`.
_SUSPENSION_DURATIONS_SECONDS = {
    Cause.THROTTLED: 10,
    Cause.QUOTA_EXHAUSTED: 3600,
    Cause.SUSPENDED: 24 * 3600,
}


class Tokens(Struct, frozen=True):
    """An access token, its refresh token and its expiry time."""

    access: str
    refresh: str
    expiry: float | None

    @property
    def is_usable(self) -> bool:
        return (
            bool(self.access) and (self.expiry or math.inf) - _EXPIRY_MARGIN_SECONDS > time.time()
        )


class _RefreshResponse(Struct, rename="camel"):
    access_token: HeaderSafe
    refresh_token: str | None = None
    expires_in: float | None = None


class Account:
    """One Kiro account: its tokens, URLs, models and suspensions."""

    def __init__(self, credential: Credential, base_url: str, secrets: set[str]) -> None:
        self._credential = credential
        self._secrets = secrets
        self._set_tokens(
            Tokens(credential.access_token, credential.refresh_token, credential.expiry)
        )
        self.id = compute_digest(credential.refresh_token or credential.access_token, 32)
        # An API key belongs to no profile.
        self._is_api_key = credential.access_token.startswith("ksk_")
        self.profile_arn = "" if self._is_api_key else credential.profile_arn
        self.url = self.models_url = base_url
        self.fallback_url: str | None = None
        if url_match := _CANONICAL_URL_PATTERN.fullmatch(base_url):
            region = credential.service_region or url_match[1]
            self.url = f"https://runtime.{region}.kiro.dev/"
            self.fallback_url = f"https://q.{region}.amazonaws.com/"
            self.models_url = f"https://management.{region}.kiro.dev/"
        self.cooldown = Cooldown()
        self.models: dict[str, int | None] = {}  # with their input limits
        self.models_refresh_at = 0.0
        self._suspensions: dict[Cause, tuple[float, float]] = {}  # start and expiry times

    def build_headers(self, operation: str) -> dict[str, str]:
        """Return the request headers for `operation`."""
        headers = {
            "authorization": f"Bearer {self.tokens.access}",
            "content-type": "application/x-amz-json-1.0",
            "x-amz-target": operation,
            "x-amzn-codewhisperer-optout": "true",
            "amz-sdk-invocation-id": str(uuid.uuid4()),
        }
        if self.profile_arn:
            headers["x-amzn-kiro-profile-arn"] = self.profile_arn
        if self._is_api_key:
            headers["tokentype"] = "API_KEY"
        return headers

    @property
    def is_available(self) -> bool:
        now = time.monotonic()
        return all(expires_at <= now for _, expires_at in self._suspensions.values())

    def suspend_for_error(self, error: KiroError) -> bool:
        """Suspend the account if `error` concerns it and not the request. Return whether it did."""
        if error.cause not in _SUSPENSION_DURATIONS_SECONDS:
            return False
        suspension_seconds: float = _SUSPENSION_DURATIONS_SECONDS[error.cause]
        if error.cause is Cause.QUOTA_EXHAUSTED:
            suspension_seconds = min(suspension_seconds, _get_seconds_to_next_month())
        if error.retry_after_seconds is not None and error.cause is not Cause.SUSPENDED:
            suspension_seconds = error.retry_after_seconds
        now = time.monotonic()
        self._suspensions[error.cause] = now, now + suspension_seconds
        return True

    def record_success(self, sent_at: float) -> None:
        """Clear a quota suspension that began before `sent_at`, when a successful turn was sent."""
        if self._suspensions.get(Cause.QUOTA_EXHAUSTED, (math.inf,))[0] < sent_at:
            del self._suspensions[Cause.QUOTA_EXHAUSTED]

    def refresh_token(self, stale_token: str) -> Flow[None]:
        """Replace `stale_token`, unless another request already has."""
        if self.tokens.access == stale_token:
            yield Once(("refresh", self.id), self._fetch_tokens(stale_token))

    def _fetch_tokens(self, stale_token: str) -> Flow[None]:
        # Another worker or an earlier process may have consumed the refresh token.
        if stored_tokens := (yield Load(f"tokens:{self.id}")):
            self._set_tokens(decode_provider_json(stored_tokens, Tokens))
            if self.tokens.access != stale_token and self.tokens.is_usable:
                return
        response: HttpResponse = yield Fetch(self._build_refresh_request(), timeout_seconds=30)
        if response.status in (400, 401, 403):
            raise KiroError(Cause.UNAUTHENTICATED)
        if response.status != 200:
            raise ProxyError(f"Kiro's token service returned HTTP {response.status}.")
        new_tokens = decode_provider_json(response.body, _RefreshResponse)
        expiry = time.time() + (new_tokens.expires_in or 3600)
        self._set_tokens(
            Tokens(new_tokens.access_token, new_tokens.refresh_token or self.tokens.refresh, expiry)
        )
        yield Save(f"tokens:{self.id}", encode(self.tokens), _TOKEN_TTL_SECONDS)

    def _build_refresh_request(self) -> HttpRequest:
        credential = self._credential
        region = credential.region or "us-east-1"
        url = f"https://prod.{region}.auth.desktop.kiro.dev/refreshToken"
        body = {"refreshToken": self.tokens.refresh}
        if credential.client_id and credential.client_secret:
            url = f"https://oidc.{region}.amazonaws.com/token"
            body |= {
                "grantType": "refresh_token",
                "clientId": credential.client_id,
                "clientSecret": credential.client_secret,
            }
        return HttpRequest(url, {"content-type": "application/json"}, encode(body))

    def _set_tokens(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self._secrets.update((tokens.access, tokens.refresh))


def _get_seconds_to_next_month() -> float:
    now = datetime.now(UTC)
    next_month = datetime(now.year + now.month // 12, now.month % 12 + 1, 1, tzinfo=UTC)
    return (next_month - now).total_seconds()


class AccountPool:
    """The configured accounts, in failover order."""

    def __init__(self, settings: KiroSettings, secrets: set[str]) -> None:
        url = settings.base_url or DEFAULT_URL
        self.accounts = [
            Account(credential, url, secrets) for credential in settings.load_credentials()
        ]
        self._is_proactive = settings.oauth_account_failover.enabled

    def select_initial_account(self, model: str) -> Account:
        """Return the account to try first for `model`. Raises a 401 if there is none."""
        if not self.accounts:
            message = "Kiro needs a token: set `apiKey`, `accounts` or `credentialFiles`."
            raise ProxyError(message, 401)
        return (self._is_proactive and self.select_available_account(model, [])) or self.accounts[0]

    def select_available_account(self, model: str, tried_accounts: list[Account]) -> Account | None:
        """Return an available account not in `tried_accounts`, preferably listing `model`."""
        candidates = [
            account
            for account in self.accounts
            if account.is_available and account not in tried_accounts
        ]
        return min(candidates, key=lambda account: model not in account.models, default=None)
