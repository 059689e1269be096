"""Model capabilities, from `capabilities.toml` and from a provider's model list."""

from fnmatch import fnmatchcase
from functools import cache, lru_cache
from importlib.resources import files
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

Service = Literal[
    "anthropic", "cursor", "deepseek", "google", "groq", "kiro", "mistral", "moonshot", "openai"
]


class Capabilities(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The options that one model accepts. With the defaults, a request is sent unchanged."""

    # The accepted effort levels, ascending: None if unknown, and empty if there are none.
    efforts: tuple[str, ...] | None = None
    # Whether reasoning is configured by an effort level or by a token budget.
    thinking: Literal["level", "budget"] | None = None
    also_accepts_adaptive: bool = False  # a "budget" model that accepts the type `adaptive`
    # The `thinking.type` that disables thinking, "omit" if it is off by default, or
    # "unsupported" if the model always thinks.
    thinking_off: Literal["disabled", "between_tools", "omit", "unsupported"] | None = None
    min_budget_tokens: int = 0
    max_output_tokens: int | None = None
    requires_max_completion_tokens: bool = False
    # "fixed" rejects every sampling parameter, and "exclusive" `temperature` with `top_p`.
    sampling: Literal["any", "exclusive", "fixed"] = "any"
    forced_tools: Literal["always", "without_thinking", "never"] = "always"
    supports_prefill: bool = True
    supports_images: bool = True
    generates_images: bool = False
    is_claude: bool = False
    context_window: int | None = None
    effort_field: str = ""  # Kiro: the request field that contains the effort
    # Cursor: whether the model reads structured history, and continues after a tool result.
    reads_turns: bool = False
    resumes: bool = False


class _CapabilityRow(Capabilities, frozen=True, kw_only=True):
    names: tuple[str, ...]
    source: Annotated[str, Meta(pattern="^https://")]


UNKNOWN_MODEL = Capabilities()


@cache
def _load_table() -> dict[Service, list[_CapabilityRow]]:
    data = files(__package__).joinpath("capabilities.toml").read_bytes()
    return msgspec.toml.decode(data, type=dict[Service, list[_CapabilityRow]])


@lru_cache(maxsize=1024)
def _find_row(service: Service, name: str) -> Capabilities:
    for row in _load_table()[service]:
        if any(fnmatchcase(name, pattern) for pattern in row.names):
            return row
    return UNKNOWN_MODEL


def get_capabilities(service: Service | None, model: str) -> Capabilities:
    """Return the first row of `service` that matches `model`, or `UNKNOWN_MODEL`."""
    if service is None:
        return UNKNOWN_MODEL
    # The slice bounds the cache's memory, because the client chooses `model`.
    return _find_row(service, model.rpartition("/")[2][:200].lower())


def list_names(service: Service) -> list[str]:
    """Return the `names` of all rows of `service`."""
    return [name for row in _load_table()[service] for name in row.names]
