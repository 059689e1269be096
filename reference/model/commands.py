"""The commands that an adapter yields to the driver.

An adapter's work is a `Flow`: a generator that yields commands and is sent each one's result.
A command that fails raises `ProxyError` at the `yield`.
"""

import time
from collections.abc import (
    Awaitable,
    Callable,
    Generator,
    Hashable,
    Iterable,
    Mapping,
    Sequence,
)
from typing import Any, Protocol

from msgspec import Struct

from reference.model.errors import ProxyError, classify_http_error
from reference.model.events import Event, Finish
from reference.model.limits import MIB

type Flow[T] = Generator[Command, Any, T]


class Cooldown:
    """A delay shared by the requests that reference it. After it, one request probes first."""

    def __init__(self) -> None:
        self.end_time = 0.0  # on the monotonic clock; 0 after a successful probe

    def extend_duration(self, seconds: float) -> None:
        """Extend the cooldown to at least `seconds` from now."""
        self.end_time = max(self.end_time, time.monotonic() + seconds)


class HttpRequest(Struct, frozen=True):
    """An upstream request; modify it with `msgspec.structs.replace`. Redirects are not followed."""

    url: str
    headers: Mapping[str, str]
    body: bytes = b""
    method: str = "POST"
    cooldown: Cooldown | None = None
    use_http2: bool = False
    # Runs before each attempt, and may receive its own earlier result when a rule retries.
    signer: Callable[[HttpRequest], Flow[HttpRequest]] | None = None


class HttpResponse(Struct, frozen=True):
    """A fully read upstream response."""

    status: int
    headers: Mapping[str, str]  # names are in lower case
    body: bytes


class Stream(Protocol):
    """An upstream response whose headers have arrived. Its methods raise `TransportError`."""

    status: int
    headers: Mapping[str, str]

    async def read(self) -> bytes:
        """Return the buffered bytes, or empty bytes at the normal end of the body."""

    async def write(self, data: bytes) -> None:
        """Append `data` to the request body of a full-duplex stream."""

    def close(self, *, finished: bool) -> None:
        """Release the stream. Unless the response is `finished`, abort it immediately."""


class Transport(Protocol):
    """An HTTP client."""

    async def open(self, request: HttpRequest, proxy: str | None) -> Stream:
        """Send `request` through `proxy` and wait for the headers. The driver sets the timeout."""

    async def aclose(self) -> None:
        """Close all connections."""


class Send(Struct):
    """Duplex parser output: write `data` to the provider."""

    data: bytes


class Timer(Struct):
    """Duplex parser output: call `handle_timer(name)` later. It replaces a timer of that name."""

    name: str
    delay_seconds: float | None  # None cancels


class Perform(Struct):
    """Duplex parser output: run `flow` concurrently with reading, and process its outputs.

    Flows with the same `queue_name` run in order. An error fails the exchange, and the end of the
    exchange cancels the remaining flows.
    """

    flow: Flow[Iterable[Output]]
    queue_name: str | None = None


Output = Event | Finish | Send | Timer | Perform


class Parser(Protocol):
    """The parser of one response. Use generators, so that outputs before an error are retained.

    Reading stops at the first `Finish`. A response that ends without one is truncated.
    """

    def feed(self, data: bytes) -> Iterable[Output]:
        """Parse the next `data` of the body."""

    def close(self) -> Iterable[Output]:
        """Handle the normal end of the body. It is not called after a reset."""


class DuplexParser(Parser):
    """The base of a parser that also yields `Send`, `Timer` and `Perform`."""

    def start(self) -> Iterable[Output]:
        """Return the outputs to process when the response headers arrive."""
        return ()

    def handle_timer(self, name: str) -> Iterable[Output]:
        """Return the outputs to process when the timer `name` expires."""
        return ()


class Failure(Struct, frozen=True):
    """An attempt that failed before any of its events was sent to the client."""

    error: ProxyError  # a `TransportError` has `.fault`
    request: HttpRequest
    response: HttpResponse | None  # set if the status was not 2xx
    was_accepted: bool  # the status was 2xx, and the failure came in the body


class Retry(Struct, frozen=True):
    """The decision to send `request` after a delay."""

    request: HttpRequest | Flow[HttpRequest]  # a flow can, for example, refresh a token first
    delay_seconds: float = 0


RetryRule = Callable[[Failure], Retry | None]
ErrorClassifier = Callable[
    [int, Mapping[str, str], bytes], ProxyError
]  # from status, headers and body


class Exchange(Struct):
    """Command: send `request` and stream the parser's events to the client. Returns `Finish`.

    After a `Failure`, the first `Retry` that one of `rules` returns is used. A rule counts its own
    attempts (see `reference.adapters.retries`), and may raise a more specific error.
    """

    request: HttpRequest
    parser: Callable[[], Parser]  # called once for each attempt that receives a 2xx
    rules: Sequence[RetryRule] = ()
    classify_error: ErrorClassifier = classify_http_error
    forwarded_headers: tuple[str, ...] = ()  # prefixes of the response headers for the client
    is_non_streaming: bool = False  # the headers arrive only when generation ends


class Emit(Struct):
    """Command: send `events` to the client from outside a parser."""

    events: Iterable[Event]


class Fetch(Struct):
    """Command: send an auxiliary request. Returns an `HttpResponse` for any status."""

    request: HttpRequest
    timeout_seconds: float = 10
    max_bytes: int = 4 * MIB


class Gather(Struct):
    """Command: run `flows` concurrently. Returns their results, with None on error or timeout."""

    flows: Sequence[Flow[Any]]
    max_concurrency: int
    timeout_seconds: float


class Once(Struct):
    """Command: run `flow`, or join the provider's running flow for `key`. Returns its result.

    A client disconnect does not cancel it, so a token refresh always completes.
    """

    key: Hashable
    flow: Flow[Any]


class Spawn(Struct):
    """Command: like `Once`, but in the background. Returns None, and a failure is only logged."""

    key: Hashable
    flow: Flow[Any]


class Await(Struct):
    """Command: await a library's I/O. Wrap blocking calls in `asyncio.to_thread`."""

    start: Callable[[], Awaitable[Any]]


class Load(Struct):
    """Command: return the provider's stored bytes for `key`, or None. Workers share the store."""

    key: str


class Save(Struct):
    """Command: store `value` under the provider's `key`."""

    key: str
    value: bytes
    ttl_seconds: float  # time to live


Command = Exchange | Emit | Fetch | Gather | Once | Spawn | Await | Load | Save
