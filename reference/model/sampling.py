"""Rejection of sampling parameters that a model does not support."""

from typing import Any

from reference.model.errors import build_unsupported_error
from reference.model.request import Json, Request
from reference.model.settings import Settings, contains_model

# These values constrain nothing, and some clients send them with every request.
NEUTRAL_VALUES = {"temperature": 1, "top_p": 1, "top_k": 0}
# Claude accepts this `top_p` while thinking, Kimi requires it, and agents send it by default.
DEFAULT_TOP_P = 0.95
_CONFIG_HINTS = {
    "temperature": "; omit it, or list the model in `noTemperatureModels`",
    "top_p": "; omit it, or list the model in `noTopPModels`",
}


def is_neutral_value(field: str, value: Any) -> bool:
    """Return whether the request `field` can be omitted when it has `value`."""
    if value in (None, NEUTRAL_VALUES.get(field)):
        return True
    return field == "top_p" and value >= DEFAULT_TOP_P


def require_neutral_values(request: Request, *fields: str, reason: str) -> None:
    """Raise a 400 with `reason` if `request` sets one of `fields` to a non-default value."""
    for field in fields:
        if not is_neutral_value(field, getattr(request, field)):
            raise build_unsupported_error(field, reason + _CONFIG_HINTS.get(field, ""))


def remove_disabled_sampling(body: Json, settings: Settings, model: str) -> None:
    """Remove from the relayed `body` the parameters that `settings` disable for `model`."""
    if contains_model(settings.no_temperature_models, model):
        body.pop("temperature", None)
    if contains_model(settings.no_top_p_models, model):
        body.pop("top_p", None)
