"""Anthropic's web search tool, its result blocks and its citations."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from reference.model.events import Citation, Event, SearchCall, Source
from reference.model.json_codec import omit_none_values
from reference.model.request import Json, Request, WebSearch
from reference.model.search import (
    SEARCH_TOOL_NAME,
    describe_search,
    encode_search_state,
    render_hosted_output,
)

PROTOCOL = "anthropic"


class BlockCitation(Struct, gc=False):
    """A citation of a web page or of a search result."""

    url: str | None = None
    source: str | None = None
    title: str | None = None
    cited_text: str | None = None


def find_unsupported_option(request: Request, search: WebSearch) -> str | None:
    """Return the name of an option of `search` that cannot be sent with `request`, or None."""
    if any(tool.name == SEARCH_TOOL_NAME for tool in request.tools):
        return SEARCH_TOOL_NAME  # the name is fixed, and tool names must be unique
    return search.find_option("is_live", "content_types")


def build_search_tool(search: WebSearch) -> Json:
    """Return the tool declaration for `search`."""
    options = {
        "max_uses": search.max_uses,
        "allowed_domains": search.allowed_domains or None,
        "blocked_domains": search.blocked_domains or None,
        "user_location": {"type": "approximate", **search.location} if search.location else None,
    }
    return {"type": "web_search_20250305", "name": SEARCH_TOOL_NAME, **omit_none_values(options)}


def read_citations(citations: list[BlockCitation], text_length: int) -> Iterator[Citation]:
    """Yield the `citations` of a text block of `text_length` characters that has just ended."""
    for citation in citations:
        if url := citation.url or citation.source:
            source = Source(url, citation.title or "")
            yield Citation(source, -text_length, quote=citation.cited_text or "")


def read_hosted_result(call: Json, block_type: str, content: Any) -> Iterator[Event]:
    """Yield the events for the provider-executed `call` and its result of `block_type`."""
    if block_type != "web_search_tool_result":
        if content:
            yield from render_hosted_output(
                call["name"], {"input": call["input"], "output": content}
            )
        return
    query = call["input"].get("query")
    search = SearchCall([query] if isinstance(query, str) else [])
    if isinstance(content, list):
        search.sources = [
            Source(result["url"], str(result.get("title") or ""))
            for result in content
            if isinstance(result, dict) and isinstance(result.get("url"), str)
        ]
    else:
        error_code = content.get("error_code") if isinstance(content, dict) else None
        search.error = str(error_code or "unavailable")
    yield search
    result_block = {"type": block_type, "tool_use_id": call["id"], "content": content}
    yield encode_search_state(describe_search(search), PROTOCOL, [call, result_block])
