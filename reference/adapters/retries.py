"""Rules for the driver's retry loop. Rules are stateful, so create new ones for each exchange."""

from reference.model.commands import Failure, Retry, RetryRule
from reference.model.errors import QUOTA_EXHAUSTED
from reference.model.settings import Settings


def limit_retries(retry_count: int, rule: RetryRule) -> RetryRule:
    """Return `rule`, limited to `retry_count` retries."""

    def apply_rule(failure: Failure) -> Retry | None:
        nonlocal retry_count
        retry = rule(failure) if retry_count else None
        if retry is not None:
            retry_count -= 1
        return retry

    return apply_rule


def retry_on_429(settings: Settings) -> list[RetryRule]:
    """Return the rule for `retryOn429` in `settings`, if any. It must precede other rules."""
    policy = settings.retry_on_429
    if policy is None or not policy.enabled or settings.auth_mode != "key":
        return []

    def retry_after_delay(failure: Failure) -> Retry | None:
        response, error = failure.response, failure.error
        if response is None or response.status != 429 or error.code == QUOTA_EXHAUSTED:
            return None
        delay_seconds = error.retry_after_seconds if policy.respect_retry_after else None
        if delay_seconds is None:
            delay_seconds = policy.interval_ms / 1000
        return Retry(failure.request, min(delay_seconds, policy.max_interval_ms / 1000))

    return [limit_retries(policy.attempts, retry_after_delay)]
