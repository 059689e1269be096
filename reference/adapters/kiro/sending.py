"""The upstream requests of one turn, and the retry rules for each of Kiro's errors."""

import time
from collections.abc import Callable

from msgspec import Raw

from reference.adapters.kiro.accounts import Account, AccountPool
from reference.adapters.kiro.failures import Cause, KiroError, classify_error
from reference.adapters.retries import limit_retries
from reference.model.commands import Exchange, Failure, Flow, HttpRequest, Parser, Retry, RetryRule
from reference.model.errors import Fault, TransportError
from reference.model.events import Finish
from reference.model.json_codec import encode
from reference.model.request import Json

OPERATION = "AmazonCodeWhispererStreamingService.GenerateAssistantResponse"
_RESET_DELAY_SECONDS = 0.15
_DEFAULT_THROTTLE_SECONDS = 1.0
# The total for one turn. A longer delay is returned to the client as `Retry-After`.
_MAX_THROTTLE_SECONDS = 3.0


class Sender:
    """Sends requests. `merge_headers` adds configured headers, and `fields` join each body."""

    def __init__(
        self, pool: AccountPool, model: str, fields: Json, merge_headers: Callable[[Json], Json]
    ) -> None:
        self._pool = pool
        self._model = model
        self._fields = fields
        self._merge_headers = merge_headers
        self._tried_accounts: list[Account] = []
        self._total_delay_seconds = 0.0
        self._use_account(pool.select_initial_account(model))

    def send_conversation(self, conversation: Raw, parser: Callable[[], Parser]) -> Flow[Finish]:
        """Send `conversation` with retries, and parse the response with `parser`."""
        self._conversation = conversation
        rules: list[RetryRule] = [
            self._forbid_retry_after_accept,
            limit_retries(2, self._retry_after_reset),
            self._retry_with_new_token,
            self._retry_at_fallback_host,
            self._retry_with_next_account,
            limit_retries(2, self._retry_after_throttle),
        ]
        finish: Finish = yield Exchange(
            (yield from self._build_request()), parser, rules, classify_error
        )
        self.account.record_success(self._sent_at)
        return finish

    def _use_account(self, account: Account) -> None:
        self.account = account
        self._tried_accounts.append(account)
        self._url = account.url
        self._may_refresh = bool(account.tokens.refresh)

    def _build_request(self, *, is_token_rejected: bool = False) -> Flow[HttpRequest]:
        account = self.account
        if self._may_refresh and (is_token_rejected or not account.tokens.is_usable):
            self._may_refresh = False
            yield from account.refresh_token(
                self._token if is_token_rejected else account.tokens.access
            )
        self._token: str = account.tokens.access
        self._sent_at = time.monotonic()
        body = {"conversationState": self._conversation, **self._fields}
        if account.profile_arn:
            body["profileArn"] = account.profile_arn
        headers = self._merge_headers(account.build_headers(OPERATION))
        return HttpRequest(self._url, headers, encode(body), cooldown=account.cooldown)

    def _forbid_retry_after_accept(self, failure: Failure) -> None:
        """Forbid a retry after a 2xx: the request is billed even if its text was only buffered."""
        if failure.was_accepted:
            if isinstance(failure.error, KiroError):
                self.account.suspend_for_error(failure.error)
            raise failure.error

    def _retry_after_reset(self, failure: Failure) -> Retry | None:
        return (
            Retry(self._build_request(), _RESET_DELAY_SECONDS)
            if _get_cause(failure) is Fault.RESET
            else None
        )

    def _retry_with_new_token(self, failure: Failure) -> Retry | None:
        if _get_cause(failure) is Cause.UNAUTHENTICATED and self._may_refresh:
            return Retry(self._build_request(is_token_rejected=True))
        return None

    def _retry_at_fallback_host(self, failure: Failure) -> Retry | None:
        fallback_url = self.account.fallback_url
        is_gateway_error = failure.response is not None and failure.response.status in (
            502,
            503,
            504,
        )
        is_unreachable = _get_cause(failure) in (Fault.CONNECT, Cause.WRONG_ENDPOINT)
        if (
            fallback_url is None
            or self._url == fallback_url
            or not (is_gateway_error or is_unreachable)
        ):
            return None
        self._url = fallback_url
        return Retry(self._build_request())

    def _retry_with_next_account(self, failure: Failure) -> Retry | None:
        if not (
            isinstance(failure.error, KiroError) and self.account.suspend_for_error(failure.error)
        ):
            return None
        next_account = self._pool.select_available_account(self._model, self._tried_accounts)
        if next_account is None:
            return None
        self._use_account(next_account)
        return Retry(self._build_request())

    def _retry_after_throttle(self, failure: Failure) -> Retry | None:
        if _get_cause(failure) is not Cause.THROTTLED:
            return None
        delay_seconds = failure.error.retry_after_seconds
        delay_seconds = _DEFAULT_THROTTLE_SECONDS if delay_seconds is None else delay_seconds
        self.account.cooldown.extend_duration(min(delay_seconds, _MAX_THROTTLE_SECONDS))
        self._total_delay_seconds += delay_seconds
        return (
            Retry(self._build_request())
            if self._total_delay_seconds <= _MAX_THROTTLE_SECONDS
            else None
        )


def _get_cause(failure: Failure) -> Cause | Fault | None:
    error = failure.error
    if isinstance(error, KiroError):
        return error.cause
    return error.fault if isinstance(error, TransportError) else None
