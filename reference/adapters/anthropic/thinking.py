"""The thinking, output limit and sampling options that each Claude model accepts."""

from reference.model.effort import THINKING_BUDGETS, resolve_effort
from reference.model.errors import build_unsupported_error
from reference.model.request import Json, Request
from reference.model.sampling import NEUTRAL_VALUES, require_neutral_values
from reference.model.settings import Settings, contains_model

DEFAULT_OUTPUT_TOKENS = 8_192
RESPONSE_TOKENS = 8_192
MIN_RESPONSE_TOKENS = 4_096
MIN_BUDGET_TOKENS = 1_024
SAFE_OUTPUT_TOKENS = 32_000  # every thinking model allows this limit


def build_generation_options(request: Request, settings: Settings) -> Json:
    """Return the thinking, limit and sampling fields for `request`."""
    capabilities = request.capabilities
    is_adaptive = capabilities.thinking == "level"
    is_forced = request.tool_choice.is_forced
    if is_forced and capabilities.forced_tools == "never":
        raise build_unsupported_error(
            "tool_choice", "this model does not support a forced tool call"
        )
    max_output_tokens = request.max_output_tokens or settings.get_output_limit(request.model)
    if is_adaptive:  # thinking counts toward the limit, and has no budget of its own
        max_output_tokens = max_output_tokens or capabilities.max_output_tokens
    options: Json = {"max_tokens": max_output_tokens or DEFAULT_OUTPUT_TOKENS}
    effort = request.effort
    if effort != "minimal" or is_adaptive:
        effort = resolve_effort(settings, request.model, effort, capabilities.efforts)
    if contains_model(settings.no_reasoning_models, request.model):
        pass
    elif effort in (None, "none"):
        if request.effort == "none":
            options |= _disable_thinking(request)
    elif is_adaptive:
        options |= _build_adaptive_options(request, effort, max_output_tokens)
    elif not is_forced:  # a budget is incompatible with a forced call, which takes precedence
        options |= _build_budget_options(request, effort, max_output_tokens)
    if capabilities.sampling == "fixed":
        require_neutral_values(
            request, *NEUTRAL_VALUES, reason="this model accepts only the default value"
        )
    elif options.get("thinking", {}).get("type") in ("enabled", "adaptive"):
        require_neutral_values(
            request, *NEUTRAL_VALUES, reason="Claude accepts only the default value while thinking"
        )
        if not is_adaptive and request.top_p not in (None, 1):
            options["top_p"] = request.top_p
    else:
        options |= _build_sampling_options(request)
    return options


def _disable_thinking(request: Request) -> Json:
    match request.capabilities.thinking_off:
        case "omit":
            return {}
        case "unsupported":
            return {"output_config": {"effort": "low"}}
        case thinking_type:
            return {"thinking": {"type": thinking_type or "disabled"}}


def _build_adaptive_options(request: Request, effort: str, max_output_tokens: int | None) -> Json:
    effort = "low" if effort == "minimal" else effort
    thinking = {"type": "adaptive"}
    if not request.hide_reasoning:
        thinking["display"] = "summarized"
    if max_output_tokens is None:
        max_output_tokens = (
            THINKING_BUDGETS.get(effort, THINKING_BUDGETS["medium"]) + RESPONSE_TOKENS
        )
    return {
        "max_tokens": max_output_tokens,
        "thinking": thinking,
        "output_config": {"effort": effort},
    }


def _build_budget_options(request: Request, effort: str, max_output_tokens: int | None) -> Json:
    """Return a thinking budget within `max_output_tokens`, or `{}` if none fits."""
    budget_tokens = max(
        MIN_BUDGET_TOKENS,
        request.thinking_budget or THINKING_BUDGETS.get(effort, THINKING_BUDGETS["medium"]),
    )
    if max_output_tokens is None:
        max_output_tokens = budget_tokens + RESPONSE_TOKENS
        max_output_tokens = min(
            max_output_tokens, request.capabilities.max_output_tokens or max_output_tokens
        )
        if budget_tokens < SAFE_OUTPUT_TOKENS:
            max_output_tokens = min(max_output_tokens, SAFE_OUTPUT_TOKENS)
    elif max_output_tokens <= MIN_BUDGET_TOKENS:
        return {}
    if not (request.thinking_budget and budget_tokens < max_output_tokens):
        budget_tokens = max(
            MIN_BUDGET_TOKENS,
            min(
                budget_tokens, max_output_tokens - min(MIN_RESPONSE_TOKENS, max_output_tokens // 2)
            ),
        )
    return {
        "max_tokens": max_output_tokens,
        "thinking": {"type": "enabled", "budget_tokens": budget_tokens},
    }


def _build_sampling_options(request: Request) -> Json:
    options: Json = {}
    temperature, top_p = request.temperature, request.top_p
    if temperature is not None and temperature > 1:
        raise build_unsupported_error(
            "temperature", f"Claude accepts values from 0 to 1, not {temperature}"
        )
    if (
        temperature is not None
        and top_p is not None
        and request.capabilities.sampling == "exclusive"
    ):
        if temperature == NEUTRAL_VALUES["temperature"]:
            temperature = None
        else:
            require_neutral_values(request, "top_p", reason="`temperature` is also set")
            top_p = None
    if temperature is not None:
        options["temperature"] = temperature
    if top_p is not None:
        options["top_p"] = top_p
    if request.top_k is not None:
        options["top_k"] = request.top_k
    return options
