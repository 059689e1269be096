"""Reasoning effort, clamped to the levels that a model supports."""

from collections.abc import Sequence

from reference.model.request import Request
from reference.model.settings import Settings, contains_model, get_for_model

EFFORT_LEVELS = ("none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra")
OMIT_ALIAS = "__omit__"
THINKING_BUDGETS = {
    "minimal": 1_024,
    "low": 4_096,
    "medium": 8_192,
    "high": 16_384,
    "xhigh": 24_576,
    "max": 32_000,
}


def get_effort_map(settings: Settings, model: str) -> dict[str, str]:
    """Return the effort aliases that `settings` configure for `model`."""
    return (
        get_for_model(settings.model_reasoning_effort_map, model) or settings.reasoning_effort_map
    )


def has_effort_settings(settings: Settings, model: str) -> bool:
    """Return whether `settings` change the effort that a client requests from `model`."""
    return bool(
        settings.reasoning_efforts is not None
        or get_for_model(settings.model_reasoning_efforts, model) is not None
        or get_for_model(settings.model_default_reasoning_efforts, model)
        or get_effort_map(settings, model)
        or contains_model(settings.no_reasoning_models, model)
    )


def resolve_effort(
    settings: Settings, model: str, effort: str | None, default_levels: Sequence[str] | None = None
) -> str | None:
    """Return the upstream label for `effort`, or None. Settings override `default_levels`."""
    if effort is None or contains_model(settings.no_reasoning_models, model):
        return None
    label = "max" if effort == "ultra" else effort
    aliases = get_effort_map(settings, model)
    if label not in aliases:
        configured_levels = (
            get_for_model(settings.model_reasoning_efforts, model),
            settings.reasoning_efforts,
        )
        supported_levels = next(
            (levels for levels in configured_levels if levels is not None), default_levels
        )
        clamped_label = clamp_effort(label, supported_levels)
        if clamped_label is None:
            return None
        label = clamped_label
    label = aliases.get(label, label)
    return None if label == OMIT_ALIAS else label


def select_effort(settings: Settings, request: Request) -> str | None:
    """Return the upstream label for the effort of `request`, given its model's capabilities.

    Omitting `none` would select the model's default, so it is sent unless the model is known to
    reject it. Such a model uses its lowest level. Configured levels take precedence.
    """
    levels = request.capabilities.efforts
    if request.effort != "none" or _has_configured_levels(settings, request.model):
        return resolve_effort(settings, request.model, request.effort, levels)
    return "none" if levels is None else next(iter(levels), None)


def _has_configured_levels(settings: Settings, model: str) -> bool:
    """Return whether `settings` configure the effort levels of `model`, or an alias of `none`."""
    return (
        settings.reasoning_efforts is not None
        or get_for_model(settings.model_reasoning_efforts, model) is not None
        or "none" in get_effort_map(settings, model)
        or contains_model(settings.no_reasoning_models, model)
    )


def clamp_effort(label: str, supported_levels: Sequence[str] | None) -> str | None:
    """Return the highest level in `supported_levels` at or below `label`, else the lowest."""
    if supported_levels is not None and label in supported_levels:
        return label
    if label == "none":
        return None
    label = "low" if label == "minimal" else label
    if supported_levels is None:
        return label
    levels = [level for level in EFFORT_LEVELS[1:] if level in supported_levels]
    lower_levels = [
        level for level in levels if EFFORT_LEVELS.index(level) <= EFFORT_LEVELS.index(label)
    ]
    return lower_levels[-1] if lower_levels else next(iter(levels), None)


def get_effort_for_budget(token_count: int) -> str:
    """Return the lowest effort whose thinking budget is at least `token_count`."""
    return next(
        (label for label, budget in THINKING_BUDGETS.items() if token_count <= budget), "max"
    )
