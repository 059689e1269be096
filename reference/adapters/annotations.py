"""OpenAI's `url_citation` annotations, in their Responses and Chat Completions forms."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from reference.model.events import Citation, Source


class Annotation(Struct, gc=False):
    """An annotation. Chat Completions nests its fields in `url_citation`."""

    url: str | None = None
    title: str | None = None
    start_index: int | None = None
    end_index: int | None = None
    url_citation: Annotation | None = None


def read_annotations(annotations: Iterable[Annotation], offset: int = 0) -> Iterator[Citation]:
    """Yield the URL citations in `annotations`, whose text starts at `offset` in its message."""
    for annotation in annotations:
        fields = annotation.url_citation or annotation
        if fields.url:
            end = None if fields.end_index is None else offset + fields.end_index
            source = Source(fields.url, fields.title or "")
            yield Citation(source, offset + (fields.start_index or 0), end)
