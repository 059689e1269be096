"""The in-memory cassette: HTTP exchanges with their chunk boundaries, timing and ending."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Literal, NamedTuple
from urllib.parse import urlsplit, urlunsplit

from conformance.model.http import Request, Response

MAX_FILE_BYTES = 512 << 20
# The maximum size of one decompressed body.
MAX_BODY_BYTES = 256 << 20

# `wireproof mock` sends this header, so that its captures are labelled synthetic.
MOCK_HEADER = "x-wireproof-mock"

Direction = Literal["request", "response"]


class CaptureError(Exception):
    """A capture file or exchange is unusable. The caller adds the file name to the message."""


class End(StrEnum):
    """How an exchange ended."""

    COMPLETE = "complete"  # the HTTP body ended normally
    TRUNCATED = "cut"  # the server closed or reset the connection
    ABANDONED = "abandoned"  # the client disconnected, or the recorder was stopped


class TimelineEntry(NamedTuple):
    """A chunk of `size` bytes, transferred `seconds` after the request started."""

    direction: Direction
    seconds: float
    size: int


class Chunk(NamedTuple):
    """The `data` of one chunk, transferred `seconds` after the request started."""

    direction: Direction
    seconds: float
    data: bytes


@dataclass(frozen=True)
class Interaction:
    """One HTTP exchange.

    Bodies are complete. `timeline` is empty if the capture has no chunk boundaries. `started` is
    the Unix time of the request, if known.
    """

    url: str
    request: Request
    response: Response
    timeline: Sequence[TimelineEntry] = ()
    ending: End = End.COMPLETE
    started: float | None = None

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def title(self) -> str:
        return f"{self.request.method} {self.host}{self.request.path}"

    def split_chunks(self) -> list[Chunk]:
        """Split both bodies at their recorded boundaries, in transfer order."""
        bodies: dict[Direction, bytes] = {
            "request": self.request.body,
            "response": self.response.body,
        }
        if not self.timeline:
            return [Chunk(direction, 0, body) for direction, body in bodies.items() if body]
        chunks, offsets = [], dict.fromkeys(bodies, 0)
        for direction, seconds, size in self.timeline:
            start, offsets[direction] = offsets[direction], offsets[direction] + size
            chunks.append(Chunk(direction, seconds, bodies[direction][start : start + size]))
        return chunks

    def replace_chunks(self, chunks: Iterable[Chunk], *, has_timing: bool) -> Interaction:
        """Return a copy with bodies built from `chunks`, and with a timeline if `has_timing`."""
        chunks = [chunk for chunk in chunks if chunk.data]
        timeline = tuple(
            TimelineEntry(chunk.direction, round(chunk.seconds, 3), len(chunk.data))
            for chunk in chunks
        )
        return replace(
            self,
            request=replace(self.request, body=b"".join(get_chunk_data(chunks, "request"))),
            response=replace(self.response, body=b"".join(get_chunk_data(chunks, "response"))),
            timeline=timeline if has_timing else (),
        )


def get_chunk_data(chunks: Iterable[Chunk], direction: Direction) -> list[bytes]:
    """Return the data of the `chunks` that have `direction`."""
    return [chunk.data for chunk in chunks if chunk.direction == direction]


def build_request(
    method: str, url: str, headers: dict[str, str], body: bytes = b"", version: str = "1.1"
) -> Request:
    """Build the request that the server at `url` receives. Raise `CaptureError` if invalid."""
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise CaptureError(f"a request's URL is not valid: {error}") from None
    target = urlunsplit(("", "", parts.path or "/", parts.query, ""))
    host = parts.netloc.rpartition("@")[2]
    return Request(method.upper(), target, {**headers, "host": host}, body, version)


@dataclass(frozen=True)
class Origin:
    """A cassette's provenance: the responding server (`source`) and the `date`, if known."""

    kind: Literal["recorded", "synthetic"] = "recorded"
    source: str = ""
    date: str = ""


@dataclass(frozen=True)
class Cassette:
    """A list of exchanges. `notes` describe entries skipped while loading, and are not saved."""

    interactions: Sequence[Interaction]
    origin: Origin = field(default_factory=Origin)
    notes: Sequence[str] = ()
