"""The items of a response to the client, and the two interfaces that render them."""

from abc import ABC, abstractmethod
from enum import Enum
from typing import Protocol, runtime_checkable

from msgspec import Struct

from reference.model.errors import ProxyError
from reference.model.events import Citation, Event, Finish, SearchCall, Stop, TokenLogprob
from reference.model.request import Json, Origin, Phase, Reasoning, State


class ItemType(Enum):
    """The type of an `Item`."""

    TEXT = "text"
    REFUSAL = "refusal"
    REASONING = "reasoning"
    CALL = "call"
    SEARCH = "search"


class Item(Struct, gc=False):
    """One message, reasoning block, search or call. The text of a call is its arguments."""

    type: ItemType
    phase: Phase | None = None
    state: State | None = None
    tool: Origin = Origin("")
    call_id: str = ""
    arguments: Json = {}  # parsed once the call is complete
    first_character: str = ""  # of a call's arguments, after leading whitespace
    streamed_deltas: list[str] = []
    pending_deltas: list[str] = []
    search: SearchCall | None = None
    citations: tuple[Citation, ...] = ()  # each with `0 <= start <= end <= len(text)`
    logprobs: list[TokenLogprob] | None = None
    size_bytes: int = 0
    is_hosted_output: bool = False  # written as reasoning unless the dialect has a type for it
    has_ended: bool = False
    is_complete: bool = False

    @property
    def text(self) -> str:
        return "".join(self.streamed_deltas) + "".join(self.pending_deltas)

    @property
    def reasoning(self) -> Reasoning:
        return Reasoning(self.text, self.state)


class Writer(ABC):
    """Renders one response in a client's dialect, one item at a time.

    A truncated or invalid call is opened but never closed. `chunks` accumulates the stream.
    """

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    @abstractmethod
    def write_start(self) -> None:
        """Write the events that start the stream."""

    @abstractmethod
    def open_item(self, item: Item) -> None:
        """Write the events that start `item`."""

    @abstractmethod
    def write_delta(self, item: Item, text: str) -> None:
        """Write `text` as a delta of `item`."""

    @abstractmethod
    def close_item(self, item: Item) -> None:
        """Write the events that end `item`."""

    @abstractmethod
    def write_heartbeat(self) -> None:
        """Write a keep-alive event."""

    @abstractmethod
    def write_finish(self, items: list[Item], finish: Finish) -> None:
        """Write the terminal events for `items` and `finish`."""

    @abstractmethod
    def write_failure(self, error: ProxyError) -> None:
        """Write the terminal event for `error`."""

    @abstractmethod
    def render_document(self, items: list[Item], finish: Finish) -> bytes:
        """Return the non-streaming response for `items`. No other method is called."""


class Sink(Protocol):
    """Converts events to the bytes of the client's response."""

    def push_event(self, event: Event) -> None:
        """Buffer `event`. Raises `ProxyError` if it is invalid or exceeds a limit."""

    def take_output(self) -> bytes:
        """Return the bytes to stream since the previous call."""

    def render_heartbeat(self) -> bytes:
        """Return a keep-alive event."""

    def render_finish(self, finish: Finish) -> bytes:
        """Return the end of the stream, or the non-streaming body. May raise `ProxyError`."""

    def render_failure(self, error: ProxyError) -> bytes:
        """Return the end of the stream for `error`, or nothing if the stream has not started."""


@runtime_checkable
class Storable(Protocol):
    """A `Writer` or `Sink` whose response can be stored."""

    def get_final_response(self) -> bytes | None:
        """Return the response object, once the turn has finished."""


def require_known_stop(finish: Finish) -> None:
    """Raise `ProxyError` if `finish` has a stop reason that the dialect cannot express."""
    if finish.stop is Stop.INCOMPLETE:
        detail = finish.message or finish.cause
        raise ProxyError(f"The provider's response is incomplete: {detail}", code=finish.cause)
