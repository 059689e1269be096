"""Web searches and citations, as Gemini's `groundingMetadata`."""

from collections.abc import Iterable

from reference.model.answer import Item
from reference.model.events import Source
from reference.model.request import Json


def build_grounding(items: list[Item], positions: Iterable[tuple[Item, int, int]]) -> Json:
    """Return the metadata for the searches in `items`, or an empty object if there are none.

    `positions` has each cited item, the index of its part, and its offset there in UTF-8 bytes.
    """
    searches = [item.search for item in items if item.search is not None]
    chunk_indices: dict[str, int] = {}
    chunks: list[Json] = []

    def add_source(source: Source) -> int:
        if source.url not in chunk_indices:
            chunk_indices[source.url] = len(chunks)
            chunks.append({"web": {"uri": source.url, "title": source.title}})
        return chunk_indices[source.url]

    for search in searches:
        for source in search.sources:
            add_source(source)
    supports: list[Json] = []
    for item, part_index, offset_bytes in positions:
        text = item.text
        for citation in item.citations:
            span = text[citation.start : citation.end]
            start = offset_bytes + len(text[: citation.start].encode())
            segment = {"startIndex": start, "endIndex": start + len(span.encode()), "text": span}
            if part_index:
                segment["partIndex"] = part_index
            supports.append(
                {"segment": segment, "groundingChunkIndices": [add_source(citation.source)]}
            )
    metadata = {
        "webSearchQueries": [query for search in searches for query in search.queries],
        "groundingChunks": chunks,
        "groundingSupports": supports,
    }
    return {name: values for name, values in metadata.items() if values}
