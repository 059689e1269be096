"""Web search and citations in the Messages dialect."""

from msgspec import Struct

from reference.dialects import TokenCount
from reference.dialects.search import Location, read_location
from reference.model.answer import Item
from reference.model.events import SearchCall
from reference.model.names import generate_id
from reference.model.request import Json, WebSearch
from reference.model.search import PROXY_MARKER, SEARCH_TOOL_NAME

_FIELD_NAMES = {"is_forced": "tool_choice", "location": "user_location"}


class SearchOptions(Struct, kw_only=True, gc=False):
    """The fields of a tool that apply only to web search."""

    allowed_domains: list[str] | None = None
    blocked_domains: list[str] | None = None
    user_location: Location | None = None
    max_uses: TokenCount | None = None


def read_search_tool(tool: SearchOptions, *, is_forced: bool) -> WebSearch:
    """Return the neutral form of `tool`."""
    return WebSearch(
        allowed_domains=tool.allowed_domains or [],
        blocked_domains=tool.blocked_domains or [],
        location=read_location(tool.user_location),
        max_uses=tool.max_uses,
        is_forced=is_forced,
        field_names=_FIELD_NAMES,
    )


def build_search_blocks(search: SearchCall) -> tuple[Json, Json]:
    """Return the call block and the result block for `search`."""
    call_id = generate_id(f"srvtoolu_{PROXY_MARKER}")
    arguments = {"query": "; ".join(search.queries) or search.page_url}
    content: object = [
        {
            "type": "web_search_result",
            "url": source.url,
            "title": source.title or source.url,
            "encrypted_content": PROXY_MARKER,
            "page_age": None,
        }
        for source in search.sources
    ]
    if search.error:
        content = {"type": "web_search_tool_result_error", "error_code": search.error}
    return (
        {"type": "server_tool_use", "id": call_id, "name": SEARCH_TOOL_NAME, "input": arguments},
        {"type": "web_search_tool_result", "tool_use_id": call_id, "content": content},
    )


def build_citations(item: Item) -> list[Json]:
    """Return the citations of the text `item`. Without a source quote, the cited span is used."""
    text = item.text if item.citations else ""
    return [
        {
            "type": "web_search_result_location",
            "url": citation.source.url,
            "title": citation.source.title or None,
            "cited_text": citation.quote or text[citation.start : citation.end][:150],
            "encrypted_index": PROXY_MARKER,
        }
        for citation in item.citations
    ]
