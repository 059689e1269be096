"""HTTP messages as values. Header names are in lower case."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import parse_qs, unquote, urlsplit


def fold_headers(pairs: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    """Convert `pairs` to a dict, joining repeated headers so that a leak in any is detected."""
    headers: dict[str, str] = {}
    for raw_name, raw_value in pairs:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


@dataclass(frozen=True)
class Request:
    """An HTTP request. `target` is the path and query string."""

    method: str
    target: str
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    http_version: str = "1.1"

    @property
    def host(self) -> str:
        return self.headers.get("host", "")

    @property
    def path(self) -> str:
        return unquote(urlsplit(self.target).path)

    @property
    def query(self) -> dict[str, list[str]]:
        return parse_qs(urlsplit(self.target).query, keep_blank_values=True)

    @property
    def bearer_token(self) -> str | None:
        scheme, _, token = self.headers.get("authorization", "").partition(" ")
        return token if scheme.lower() == "bearer" else None

    def contains_text(self, text: str) -> bool:
        """Return whether `text` occurs in the target, a header value or the body."""
        return text in self.target or _contains_text(self.headers, self.body, text)


@dataclass(frozen=True)
class Response:
    """An HTTP response.

    `transport_error` is the reason that the body is incomplete. `status` is 0 if no headers were
    received.
    """

    status: int
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    transport_error: str | None = None

    def contains_text(self, text: str) -> bool:
        """Return whether `text` occurs in a header value or the body."""
        return _contains_text(self.headers, self.body, text)


def _contains_text(headers: dict[str, str], body: bytes, text: str) -> bool:
    return text.encode() in body or any(text in value for value in headers.values())
