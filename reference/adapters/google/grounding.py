"""Grounding with Google Search, and Gemini's citations."""

from collections.abc import Iterator

from msgspec import Struct

from reference.adapters.google.settings import GoogleSettings
from reference.model.events import Citation, Event, SearchCall, Source
from reference.model.request import Json, Request, WebSearch
from reference.model.search import SEARCH_TOOL_NAME

PROTOCOL = "google"
# Only Gemini 3 and later combine Google Search with functions.
_EARLY_MODELS = ("gemini-1", "gemini-2")


class _WebSource(Struct):
    uri: str = ""
    title: str = ""


class _GroundingChunk(Struct):
    web: _WebSource | None = None


class _TextSegment(Struct):
    text: str = ""


class _GroundingSupport(Struct, rename="camel"):
    segment: _TextSegment | None = None
    grounding_chunk_indices: list[int] = []


class Grounding(Struct, rename="camel"):
    """A candidate's `groundingMetadata`."""

    web_search_queries: list[str] = []
    grounding_chunks: list[_GroundingChunk] = []
    grounding_supports: list[_GroundingSupport] = []


class Recitations(Struct, rename="camel"):
    """A candidate's `citationMetadata`. AI Studio and Vertex AI name its list differently."""

    citation_sources: list[_WebSource] = []
    citations: list[_WebSource] = []


def find_unsupported_option(
    request: Request, search: WebSearch, settings: GoogleSettings
) -> str | None:
    """Return the name of an option of `search` that cannot be sent with `request`, or None."""
    if request.capabilities.is_claude or (
        request.tools and request.model.startswith(_EARLY_MODELS)
    ):
        return SEARCH_TOOL_NAME
    if search.blocked_domains and settings.google_mode != "vertex":
        return "blocked_domains"
    return search.find_option(
        "is_live", "allowed_domains", "location", "max_uses", "content_types", "is_forced"
    )


def add_search_tool(body: Json, search: WebSearch, settings: GoogleSettings) -> None:
    """Declare Google Search in `body`, with the options of `search`."""
    if "tools" in body and settings.google_mode != "vertex":
        # Without this flag, which Vertex AI lacks, search and functions together get a 400.
        body.setdefault("toolConfig", {})["includeServerSideToolInvocations"] = True
    options = {"excludeDomains": search.blocked_domains} if search.blocked_domains else {}
    body.setdefault("tools", []).append({"googleSearch": options})


def read_sources(groundings: list[Grounding], recitations: list[Recitations]) -> Iterator[Event]:
    """Yield the search and citations in the `groundings` and `recitations` of one response."""
    # A support's indices refer to the grounding chunks of the whole stream.
    pages = [chunk.web or _WebSource() for entry in groundings for chunk in entry.grounding_chunks]
    sources = [Source(page.uri, page.title) for page in pages]
    queries = [query for entry in groundings for query in entry.web_search_queries]
    web_sources = list(dict.fromkeys(source for source in sources if source.url))
    if queries or web_sources:
        yield SearchCall(list(dict.fromkeys(queries)), web_sources)
    for support in (support for entry in groundings for support in entry.grounding_supports):
        # A segment's offsets count bytes within one part, so its text locates it instead.
        cited_span = support.segment.text if support.segment else ""
        for index in support.grounding_chunk_indices:
            if 0 <= index < len(sources) and sources[index].url:
                yield Citation(sources[index], span_text=cited_span)
    for recitation in recitations:
        for page in recitation.citation_sources + recitation.citations:
            if page.uri:
                yield Citation(Source(page.uri, page.title))
