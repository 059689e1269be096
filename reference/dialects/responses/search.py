"""Web search in the Responses dialect."""

from msgspec import Struct

from reference.dialects.search import Location, read_location
from reference.model.events import SearchCall, Source
from reference.model.request import Json, PastSearch, WebSearch
from reference.model.search import describe_search

_FIELD_NAMES = {
    "is_live": "external_web_access",
    "is_forced": "tool_choice",
    "location": "user_location",
    "max_uses": "max_tool_calls",
    "content_types": "search_content_types",
}


class Filters(Struct):
    """The `filters` of a search tool."""

    allowed_domains: list[str] | None = None
    blocked_domains: list[str] | None = None


class SearchOptions(Struct, kw_only=True, gc=False):
    """The fields of a tool that apply only to web search."""

    external_web_access: bool | None = None
    filters: Filters | None = None
    user_location: Location | None = None
    search_context_size: str | None = None
    search_content_types: list[str] | None = None


class _Page(Struct):
    url: str | None = None


class Action(Struct):
    """The `action` of a `web_search_call` item."""

    query: str | None = None
    queries: list[str] | None = None
    url: str | None = None
    sources: list[_Page] | None = None


def read_search_tool(tool: SearchOptions, max_uses: int | None, *, is_forced: bool) -> WebSearch:
    """Return the neutral form of `tool`, limited to `max_uses` searches."""
    filters, content_types = tool.filters or Filters(), tool.search_content_types or []
    return WebSearch(
        allowed_domains=filters.allowed_domains or [],
        blocked_domains=filters.blocked_domains or [],
        location=read_location(tool.user_location),
        max_uses=max_uses,
        context_size=tool.search_context_size,
        # A list that includes text permits a text-only search.
        content_types=[] if "text" in content_types else content_types,
        is_live=tool.external_web_access is not False,
        is_forced=is_forced,
        is_optional=True,
        field_names=_FIELD_NAMES,
    )


def read_search_item(action: Action | None) -> PastSearch:
    """Return the history part for a `web_search_call` item with `action`."""
    action = action or Action()
    search = SearchCall(
        action.queries or [action.query or ""],
        [Source(page.url) for page in action.sources or () if page.url],
        page_url=action.url or "",
    )
    return PastSearch(describe_search(search))


def build_search_fields(search: SearchCall) -> Json:
    """Return the `status` and `action` of the `web_search_call` item for `search`."""
    action: Json = {"type": "open_page", "url": search.page_url}
    if not search.page_url:
        sources = [{"type": "url", "url": source.url} for source in search.sources]
        query = next(iter(search.queries), "")
        action = {"type": "search", "query": query, "queries": search.queries, "sources": sources}
    return {"status": "failed" if search.error else "completed", "action": action}
