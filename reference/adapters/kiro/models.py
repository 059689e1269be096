"""Kiro's models: their ids, context windows and effort fields, and per-account discovery."""

import re
import time
from collections.abc import Callable
from urllib.parse import urlencode

from msgspec import Struct

from reference.adapters.kiro.accounts import Account
from reference.model.capabilities import Capabilities, get_capabilities
from reference.model.commands import Fetch, Flow, HttpRequest, HttpResponse
from reference.model.json_codec import decode_provider_json, encode
from reference.model.request import Json

ORIGIN = "AI_EDITOR"
EFFORTS = ("minimal", "low", "medium", "high", "xhigh", "max")
_LIST_OPERATION = "KiroControlPlaneBearerService.ListAvailableModels"
_FAILURE_RETRY_DELAY_SECONDS = 60
_THINKING_FRACTIONS = {
    "minimal": 0.1,
    "low": 0.2,
    "medium": 0.5,
    "high": 0.8,
    "xhigh": 0.9,
    "max": 0.95,
}
_DEFAULT_OUTPUT_TOKENS = 4096
_MAX_THINKING_TOKENS = 64_000
_ANTHROPIC_ID_PATTERN = re.compile(r"(claude-[a-z]+-\d+)(?:-(\d))?(?:-\d{8})?")


def normalize_model_id(name: str) -> str:
    """Return Kiro's id for `name`: claude-sonnet-4-5-20250929 becomes claude-sonnet-4.5."""
    if match_result := _ANTHROPIC_ID_PATTERN.fullmatch(name):
        return f"{match_result[1]}.{match_result[2]}" if match_result[2] else match_result[1]
    return "auto" if name == "kiro-auto" else name


def get_model_info(model: str) -> Capabilities:
    """Return the built-in information about `model`."""
    return get_capabilities("kiro", model)


def build_effort_fields(model: str, effort: str | None) -> Json:
    """Return the request fields for `effort`, if `model` supports any."""
    model_info = get_model_info(model)
    effort = "low" if effort == "minimal" else effort
    if effort not in (model_info.efforts or ()):
        return {}
    return {"additionalModelRequestFields": {model_info.effort_field: {"effort": effort}}}


def build_thinking_instruction(effort: str | None, output_limit: int | None) -> str:
    """Return the prompt text that replaces an effort field, for `effort` and `output_limit`."""
    if effort not in _THINKING_FRACTIONS:
        return ""
    thinking_tokens = min(
        int(_THINKING_FRACTIONS[effort] * (output_limit or _DEFAULT_OUTPUT_TOKENS)),
        _MAX_THINKING_TOKENS,
    )
    return (
        "<thinking_mode>enabled</thinking_mode>\n"
        f"<max_thinking_length>{max(thinking_tokens, 1)}</max_thinking_length>"
    )


class _TokenLimits(Struct, rename="camel"):
    max_input_tokens: int | None = None


class _ListedModel(Struct, rename="camel"):
    model_id: str
    token_limits: _TokenLimits | None = None


class _ModelListing(Struct):
    models: list[_ListedModel] | None = None


def refresh_models(
    account: Account, merge_headers: Callable[[Json], Json], ttl_seconds: float
) -> Flow[None]:
    """Refresh the model list of `account`. On failure, the previous list is retained."""
    account.models_refresh_at = time.monotonic() + min(ttl_seconds, _FAILURE_RETRY_DELAY_SECONDS)
    fields = {"origin": ORIGIN} | ({"profileArn": arn} if (arn := account.profile_arn) else {})
    url = f"{account.models_url}{'&' if '?' in account.models_url else '?'}{urlencode(fields)}"
    request = HttpRequest(
        url, merge_headers(account.build_headers(_LIST_OPERATION)), encode(fields)
    )
    response: HttpResponse = yield Fetch(request)
    if response.status == 200 and (
        entries := decode_provider_json(response.body, _ModelListing).models
    ):
        account.models = {
            entry.model_id: entry.token_limits.max_input_tokens if entry.token_limits else None
            for entry in entries
        }
        account.models_refresh_at = time.monotonic() + ttl_seconds
