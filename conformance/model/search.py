"""Web search and citations, independent of any dialect or wire."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from conformance.model.signing import sign_text


@dataclass(frozen=True)
class WebSearch:
    """The web search tool of a request. `is_forced` means that the tool choice requires it."""

    allowed_domains: Sequence[str] = ()
    blocked_domains: Sequence[str] = ()
    city: str | None = None
    max_uses: int | None = None
    is_forced: bool = False


@dataclass(frozen=True)
class Source:
    """A web page."""

    url: str
    title: str = ""


@dataclass(frozen=True)
class Search:
    """A search that the provider executed: a script step, and part of a parsed response.

    Wires that encrypt search results send `encrypted_content` with each of `sources`.
    """

    query: str
    sources: Sequence[Source] = ()
    has_failed: bool = False
    encrypted_content: str = field(default_factory=sign_text, compare=False)


@dataclass(frozen=True)
class Citation:
    """A citation in a parsed response. `text` is the part of the answer that it applies to."""

    source: Source
    text: str
