"""The Responses tools that the provider executes: web search, and the output of the others."""

import binascii
from collections.abc import Iterator

from msgspec import Struct

from reference.model.errors import build_malformed_error
from reference.model.events import Artifact, Event, SearchCall, Source
from reference.model.json_codec import decode_provider_json, omit_none_values
from reference.model.request import Json, WebSearch
from reference.model.search import describe_search, encode_search_state, render_hosted_output

PROTOCOL = "openai-responses"
SOURCES_INCLUDE = "web_search_call.action.sources"
_OUTPUT_FIELDS = ("output", "outputs", "results", "error")


class _Page(Struct):
    url: str | None = None
    title: str | None = None


class _Action(Struct):
    query: str | None = None
    queries: list[str] | None = None
    url: str | None = None
    sources: list[_Page] | None = None


class _SearchItem(Struct):
    status: str | None = None
    action: _Action | None = None


class _SearchEvent(Struct):
    item: _SearchItem


def build_search_tool(search: WebSearch) -> Json:
    """Return the tool declaration for `search`."""
    options = {
        "external_web_access": None if search.is_live else False,
        "filters": {"allowed_domains": search.allowed_domains} if search.allowed_domains else None,
        "user_location": {"type": "approximate", **search.location} if search.location else None,
        "search_context_size": search.context_size,
        "search_content_types": search.content_types or None,
    }
    return {"type": "web_search", **omit_none_values(options)}


def read_hosted_item(item_type: str, data: bytes) -> Iterator[Event]:
    """Yield the events for the done event `data` of a provider-executed item of `item_type`."""
    item = decode_provider_json(data, Json)["item"]
    if item_type == "web_search_call":
        search_item = decode_provider_json(data, _SearchEvent).item
        action = search_item.action or _Action()
        search = SearchCall(
            action.queries or ([action.query] if action.query else []),
            [Source(page.url, page.title or "") for page in action.sources or () if page.url],
            "unavailable" if search_item.status == "failed" else "",
            action.url or "",
        )
        yield search
        # With `store` false, the provider cannot resolve an id.
        item.pop("id", None)
        yield encode_search_state(describe_search(search), PROTOCOL, [item])
    elif item_type == "image_generation_call" and isinstance(item.get("result"), str):
        try:
            image = binascii.a2b_base64(item["result"])
        except ValueError:
            raise build_malformed_error("an image is not valid base64") from None
        yield Artifact(f"image/{item.get('output_format') or 'png'}", image)
    elif output := {name: item[name] for name in _OUTPUT_FIELDS if item.get(name)}:
        yield from render_hosted_output(item_type, output)
