"""The JSON forms of web search and citations, which a dialect shares with its wire."""

from collections.abc import Sequence
from typing import Any

from conformance.model.json_data import (
    Json,
    as_int,
    as_list,
    as_object,
    as_objects,
    as_string,
    get_path,
    omit_none,
)
from conformance.model.search import Citation, Search, Source, WebSearch


def is_search_tool(tool: Json) -> bool:
    """Return whether `tool` declares the provider's web search, in Responses or Messages."""
    return as_string(tool.get("type")).startswith("web_search")


def _build_location(search: WebSearch) -> Json | None:
    return {"type": "approximate", "city": search.city} if search.city else None


def _build_domains(search: WebSearch) -> Json:
    return omit_none(
        allowed_domains=list(search.allowed_domains) or None,
        blocked_domains=list(search.blocked_domains) or None,
    )


def add_responses_search(body: Json, search: WebSearch | None) -> Json:
    """Return the Responses `body` with `search` declared."""
    if search is None:
        return body
    filters, location = _build_domains(search) or None, _build_location(search)
    tool = omit_none(type="web_search", filters=filters, user_location=location)
    choice = {"type": "allowed_tools", "mode": "required", "tools": [{"type": "web_search"}]}
    return body | omit_none(
        tools=[*body.get("tools", ()), tool],
        tool_choice=choice if search.is_forced else None,
        max_tool_calls=search.max_uses,
        include=[*body["include"], "web_search_call.action.sources"],
    )


def add_messages_search(body: Json, search: WebSearch | None) -> Json:
    """Return the Messages `body` with `search` declared."""
    if search is None:
        return body
    options = omit_none(max_uses=search.max_uses, user_location=_build_location(search))
    tool = {"type": "web_search_20250305", "name": "web_search"} | _build_domains(search) | options
    return body | omit_none(
        tools=[*body.get("tools", ()), tool],
        tool_choice={"type": "tool", "name": "web_search"} if search.is_forced else None,
    )


def add_chat_search(body: Json, search: WebSearch | None) -> Json:
    """Return the Chat Completions `body` with `search`, of which it can express only `city`."""
    if search is None:
        return body
    location = search.city and {"type": "approximate", "approximate": {"city": search.city}}
    return body | {"web_search_options": omit_none(user_location=location)}


def parse_search_tool(body: Json) -> WebSearch | None:
    """Return the web search tool in a Responses, Messages or Chat Completions `body`, or None."""
    tools = filter(is_search_tool, as_objects(body.get("tools")))
    tool = next(tools, body.get("web_search_options"))
    if not isinstance(tool, dict):
        return None
    filters, location = as_object(tool.get("filters", tool)), as_object(tool.get("user_location"))
    return WebSearch(
        tuple(as_list(filters.get("allowed_domains"))),
        tuple(as_list(filters.get("blocked_domains"))),
        as_object(location.get("approximate", location)).get("city"),
        tool.get("max_uses") or body.get("max_tool_calls"),
    )


def _parse_source(page: Json) -> Source:
    return Source(as_string(page.get("url")), as_string(page.get("title")))


def parse_annotations(annotations: Any, text: str) -> list[Citation]:
    """Parse the Responses or Chat Completions `annotations` of `text`."""
    entries = (
        as_object(annotation.get("url_citation", annotation))
        for annotation in as_objects(annotations)
        if annotation.get("type") == "url_citation"
    )
    return [
        Citation(
            _parse_source(entry),
            text[as_int(entry.get("start_index")) : as_int(entry.get("end_index"))],
        )
        for entry in entries
    ]


def parse_responses_citations(items: Sequence[Json]) -> list[Citation]:
    """Parse the citations in the Responses output `items`."""
    return [
        citation
        for item in items
        for part in as_objects(item.get("content"))
        for citation in parse_annotations(part.get("annotations"), as_string(part.get("text")))
    ]


def parse_responses_searches(items: Sequence[Json]) -> list[Search]:
    """Parse the searches in the Responses output `items`."""
    return [
        Search(
            as_string(get_path(item, "action", "query") or get_path(item, "action", "queries", 0)),
            tuple(map(_parse_source, as_objects(get_path(item, "action", "sources")))),
            item.get("status") == "failed",
        )
        for item in items
        if item.get("type") == "web_search_call"
    ]


def parse_messages_citations(blocks: Sequence[Json]) -> list[Citation]:
    """Parse the citations in the Messages content `blocks`. Each applies to a whole block."""
    return [
        Citation(_parse_source(citation), as_string(block.get("text")))
        for block in blocks
        for citation in as_objects(block.get("citations"))
    ]


def parse_messages_searches(blocks: Sequence[Json]) -> list[Search]:
    """Parse the searches in the Messages content `blocks`."""
    queries = {
        as_string(block.get("id")): as_string(get_path(block, "input", "query"))
        for block in blocks
        if block.get("type") == "server_tool_use"
    }
    return [
        Search(
            queries.get(as_string(block.get("tool_use_id")), ""),
            tuple(map(_parse_source, as_objects(block.get("content")))),
            isinstance(block.get("content"), dict),
        )
        for block in blocks
        if block.get("type") == "web_search_tool_result"
    ]
