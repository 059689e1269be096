"""The `source` of a contract or provider rule: the URLs of the evidence for it."""

import re
from collections.abc import Sequence

Source = str | Sequence[str]

# Only characters that need no escaping in a Markdown autolink or a table cell.
_HTTP_URL_PATTERN = re.compile(r"https?://[\w.~:/?#@!$&*+,;=%-]+", re.ASCII)


def list_urls(source: Source) -> list[str]:
    """Return the URLs of `source`, which is one URL or a sequence of URLs."""
    return [source] if isinstance(source, str) else list(source)


def is_http_url(text: str) -> bool:
    """Return whether `text` is an HTTP or HTTPS URL that is safe to render as a link."""
    return _HTTP_URL_PATTERN.fullmatch(text) is not None
