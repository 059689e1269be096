"""Settings common to all providers. An adapter subclasses `Settings` to add keys.

Keys are camel case in the file. A `ValueError` from `__post_init__` aborts startup.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from reference.model.limits import Count, Seconds

Milliseconds = Annotated[int, Meta(ge=100, le=600_000)]
RelativePath = Annotated[str, Meta(pattern=r"^/(?!/)(?!.*://)[^?#\s]*$")]


class Section(Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
    """Base class of every table in the config file."""


class RetryOn429(Section, frozen=True, kw_only=True):
    """The retry policy for HTTP 429."""

    enabled: bool = True
    attempts: Annotated[int, Meta(ge=1, le=20)] = 3
    interval_ms: Milliseconds = 5_000
    max_interval_ms: Milliseconds = 60_000
    respect_retry_after: bool = True


class SidecarSettings(Section, frozen=True, kw_only=True):
    """The provider and model that run web searches for a model that has none."""

    enabled: bool = True
    provider: str = ""
    model: str = ""
    max_searches_per_turn: Annotated[int, Meta(ge=1, le=20)] = 3
    timeout_ms: Milliseconds = 60_000

    def __post_init__(self) -> None:
        if self.enabled and not (self.provider and self.model):
            raise ValueError("`provider` and `model` are required")


class Settings(Section, frozen=True, kw_only=True):
    """One provider's table in the config file."""

    base_url: str = ""
    api_key: str = ""
    auth_mode: Literal["key", "forward", "oauth", "local"] = "key"
    headers: dict[str, str] = {}
    proxy: str | None = None
    header_timeout_sec: Seconds = 200
    stall_timeout_sec: Seconds = 300
    retry_on_429: RetryOn429 | None = None
    passthrough: bool = True  # if false, a client of the provider's own protocol is translated too
    web_search: bool | None = None  # overrides whether the provider is assumed to have search
    web_search_sidecar: SidecarSettings | None = None

    models: list[str] = []
    live_models: bool = True
    context_window: Count | None = None
    model_context_windows: dict[str, Count] = {}
    default_max_output_tokens: Count | None = None
    model_max_output_tokens: dict[str, Count] = {}
    no_vision_models: list[str] = []
    no_temperature_models: list[str] = []
    no_top_p_models: list[str] = []

    reasoning_efforts: list[str] | None = None
    model_reasoning_efforts: dict[str, list[str]] = {}
    reasoning_effort_map: dict[str, str] = {}
    model_reasoning_effort_map: dict[str, dict[str, str]] = {}
    model_default_reasoning_efforts: dict[str, str] = {}
    no_reasoning_models: list[str] = []

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    def get_output_limit(self, model: str) -> int | None:
        """Return the configured output token limit of `model`."""
        return get_for_model(self.model_max_output_tokens, model) or self.default_max_output_tokens


def get_for_model[T](table: Mapping[str, T], model: str) -> T | None:
    """Look up `model` in `table`: exactly, then by the part before `:`, then ignoring case."""
    if not table:
        return None
    names = (model, model.partition(":")[0])
    for name in names:
        if name in table:
            return table[name]
    folded_names = [name.casefold() for name in names]
    return next((value for key, value in table.items() if key.casefold() in folded_names), None)


def contains_model(names: Sequence[str], model: str) -> bool:
    """Return whether `names` contains `model`, matched as by `get_for_model`."""
    return bool(names and get_for_model(dict.fromkeys(names, True), model))
