"""Model lists in the shape that OpenAI defined, with other vendors' capability fields."""

from typing import Any
from urllib.parse import quote

from msgspec import Struct

from reference.adapters.base import Model
from reference.adapters.fetching import fetch_json
from reference.model.commands import Fetch, Flow, HttpRequest
from reference.model.effort import EFFORT_LEVELS
from reference.model.json_codec import omit_none_values
from reference.model.request import Json

MAX_PAGES = 10


class _ModelEntry(Struct):
    id: str
    context_window: int | None = None
    context_length: int | None = None
    max_context_length: int | None = None
    max_input_tokens: int | None = None
    # Vendors use these names with different types, so `_get_path` reads them.
    max_tokens: Any = None
    capabilities: Any = None
    architecture: Any = None


class _ModelListing(Struct):
    data: list[_ModelEntry] | None = None
    has_more: bool | None = None
    last_id: str | None = None


def list_models(url: str, headers: dict[str, str]) -> Flow[list[Model]]:
    """Return the models that a GET of `url` with `headers` lists, from up to `MAX_PAGES` pages."""
    models: list[Model] = []
    page_url = url
    for _ in range(MAX_PAGES):
        fetch = Fetch(HttpRequest(page_url, headers, method="GET"), timeout_seconds=8)
        listing = yield from fetch_json(fetch, _ModelListing)
        models += map(_convert_entry, listing.data or ())
        if not (listing.has_more and listing.last_id):
            break
        page_url = f"{url}{'&' if '?' in url else '?'}after_id={quote(listing.last_id, safe='')}"
    return models


def _convert_entry(entry: _ModelEntry) -> Model:
    context_window = (
        entry.context_window
        or entry.context_length
        or entry.max_context_length
        or entry.max_input_tokens
    )
    supports_images = _parse_image_support(entry)
    capabilities = {"supports_images": supports_images, **_parse_anthropic_capabilities(entry)}
    if _get_path(entry.capabilities, "reasoning") is False:  # Mistral
        capabilities["efforts"] = ()
    return Model(entry.id, context_window, supports_images, omit_none_values(capabilities))


def _parse_image_support(entry: _ModelEntry) -> bool | None:
    """Return whether `entry` accepts images, in OpenRouter's, Mistral's or Anthropic's format."""
    if isinstance(modalities := _get_path(entry.architecture, "input_modalities"), list):
        return "image" in modalities
    for path in (("vision",), ("image_input", "supported")):
        if isinstance(is_supported := _get_path(entry.capabilities, *path), bool):
            return is_supported
    return None


def _parse_anthropic_capabilities(entry: _ModelEntry) -> Json:
    thinking_types = _get_path(entry.capabilities, "thinking", "types")
    if not isinstance(thinking_types, dict):
        return {}
    supported_types = _list_supported_names(thinking_types)
    capabilities: Json = {}
    if type(entry.max_tokens) is int and entry.max_tokens > 0:
        capabilities["max_output_tokens"] = entry.max_tokens
    if "enabled" in supported_types:
        capabilities["thinking"] = "budget"
        capabilities["also_accepts_adaptive"] = "adaptive" in supported_types
    elif "adaptive" in supported_types:
        levels = _list_supported_names(_get_path(entry.capabilities, "effort"))
        efforts = tuple(level for level in EFFORT_LEVELS if level in levels)
        capabilities |= {"thinking": "level", "efforts": efforts or None}
        if "disabled" in thinking_types:
            off_types = (name for name in ("disabled", "between_tools") if name in supported_types)
            capabilities["thinking_off"] = next(off_types, "unsupported")
    elif _get_path(entry.capabilities, "thinking", "supported") is False:
        capabilities["efforts"] = ()
    return capabilities


def _list_supported_names(node: Any) -> list[str]:
    names = node if isinstance(node, dict) else ()
    return [name for name in names if _get_path(node, name, "supported") is True]


def _get_path(node: Any, *keys: str) -> Any:
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node
