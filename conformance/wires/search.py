"""The provider's JSON for the script steps `Search` and `CitedText`."""

import secrets
from collections.abc import Iterable

from conformance.model.json_data import Json, omit_none
from conformance.model.script import CitedText, Reply, Step, Text
from conformance.model.search import Search


def build_url_citations(steps: Iterable[Step]) -> list[Json]:
    """Build OpenAI's citation fields for the concatenated text of `steps`."""
    citations: list[Json] = []
    end_index = 0
    for step in steps:
        if isinstance(step, Text):
            start_index, end_index = end_index, end_index + len(step.text)
            if isinstance(step, CitedText):
                span = {"start_index": start_index, "end_index": end_index}
                citations.append(span | vars(step.source))
    return citations


def build_responses_annotations(steps: Iterable[Step]) -> list[Json]:
    """Build the Responses annotations for the concatenated text of `steps`."""
    return [{"type": "url_citation", **fields} for fields in build_url_citations(steps)]


def build_chat_annotations(reply: Reply) -> list[Json]:
    """Build the Chat Completions annotations of `reply`."""
    citations = build_url_citations(reply.steps)
    return [{"type": "url_citation", "url_citation": fields} for fields in citations]


def build_search_item(search: Search) -> Json:
    """Build the Responses item for `search`."""
    sources = [{"type": "url", "url": source.url} for source in search.sources]
    return {
        "id": f"ws_{secrets.token_hex(12)}",
        "type": "web_search_call",
        "status": "failed" if search.has_failed else "completed",
        "action": {"type": "search", "query": search.query, "sources": sources},
    }


def build_search_blocks(search: Search) -> tuple[Json, Json]:
    """Build the Messages call block and result block for `search`."""
    call_id = f"srvtoolu_{secrets.token_hex(12)}"
    fields = {"encrypted_content": search.encrypted_content, "page_age": None}
    results = [{"type": "web_search_result", **vars(source), **fields} for source in search.sources]
    error = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
    content = error if search.has_failed else results
    call = {"id": call_id, "name": "web_search", "input": {"query": search.query}}
    return (
        {"type": "server_tool_use", **call},
        {"type": "web_search_tool_result", "tool_use_id": call_id, "content": content},
    )


def build_block_citation(step: CitedText) -> Json:
    """Build the Messages citation of `step`."""
    fields = {"cited_text": "An excerpt from the page.", "encrypted_index": secrets.token_hex(8)}
    return {"type": "web_search_result_location", **vars(step.source), **fields}


def build_grounding_metadata(reply: Reply) -> Json | None:
    """Build Gemini's `groundingMetadata` for `reply`, or None if it has no search or citation."""
    sources = [source for search in reply.searches for source in search.sources]
    supports: list[Json] = []
    end_index = 0  # in bytes
    for step in reply.steps:
        if isinstance(step, Text):
            start_index = end_index
            end_index += len(step.text.encode(errors="replace"))
            if isinstance(step, CitedText):
                sources += [] if step.source in sources else [step.source]
                span = omit_none(startIndex=start_index or None, endIndex=end_index, text=step.text)
                indices = [sources.index(step.source)]
                supports.append({"segment": span, "groundingChunkIndices": indices})
    chunks = [{"web": {"uri": source.url, "title": source.title}} for source in sources]
    metadata = omit_none(
        webSearchQueries=[search.query for search in reply.searches] or None,
        groundingChunks=chunks or None,
        groundingSupports=supports or None,
    )
    return metadata or None
