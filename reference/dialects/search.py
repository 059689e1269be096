"""The parts of a web search declaration that the dialects share."""

from msgspec import Struct, structs

from reference.model.events import Citation
from reference.model.request import Json


class Location(Struct):
    """A `user_location`. Chat Completions nests its fields in `approximate`."""

    city: str | None = None
    region: str | None = None
    country: str | None = None
    timezone: str | None = None
    approximate: Location | None = None


def read_location(location: Location | None) -> dict[str, str]:
    """Return the fields that are set in `location`."""
    fields = structs.asdict(location.approximate or location) if location else {}
    return {name: value for name, value in fields.items() if value and isinstance(value, str)}


def build_url_citation(citation: Citation, offset: int = 0) -> Json:
    """Return OpenAI's fields for `citation`, whose message starts at `offset` in the text."""
    return {
        "url": citation.source.url,
        "title": citation.source.title,
        "start_index": offset + citation.start,
        "end_index": offset + (citation.end or 0),
    }
