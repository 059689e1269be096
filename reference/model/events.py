"""Neutral events, which an adapter parses from a provider's response.

Text and reasoning need no start or end event. Calls may interleave. The bridge orders the events,
validates arguments and assigns ids. A failure is not an event: raise `ProxyError`.
"""

from collections.abc import Hashable
from enum import Enum

from msgspec import Struct, structs

from reference.model.request import Phase


class TextDelta(Struct, gc=False):
    """A fragment of message text."""

    text: str
    phase: Phase | None = None  # if None, the bridge infers it; a change starts a new message


class TokenLogprob(Struct, gc=False):
    """The log probability of a token of the current message. It follows the token's text."""

    token: str = ""
    logprob: float = 0
    bytes: list[int] | None = None
    top_logprobs: list[TokenLogprob] | None = None


class RefusalDelta(Struct, gc=False):
    """A fragment of a model's refusal."""

    text: str


class ReasoningDelta(Struct, gc=False):
    """A fragment of reasoning text."""

    text: str


class HostedOutput(Struct, gc=False):
    """The whole output of a provider-executed tool other than search.

    It is never message text, which a client may parse, for example as JSON.
    """

    text: str


class ProviderState(Struct, gc=False):
    """Opaque state that signs the preceding reasoning, or is a separate item if there is none.

    It is replayed at the same index in the history, as `Reasoning(text, State(...))`, only to
    adapters with the same `issuer`.
    """

    data: str
    redacted: bool = False
    issuer: str = ""  # if not the adapter's


class Source(Struct, frozen=True, gc=False):
    """A web page."""

    url: str
    title: str = ""


class SearchCall(Struct, gc=False):
    """A finished web search that the provider executed."""

    queries: list[str] = []
    sources: list[Source] = []
    error: str = ""  # such as `unavailable` or `max_uses_exceeded`
    page_url: str = ""  # set if the provider opened a page instead


class Citation(Struct, gc=False):
    """A source for the slice `start:end` of the latest message, or for `span_text` within it."""

    source: Source
    start: int = 0
    end: int | None = None
    span_text: str = ""
    quote: str = ""  # from the source


class CallStart(Struct, gc=False):
    """The start of a tool call."""

    key: Hashable  # identifies the call within one response, such as an index
    name: str
    id: str = ""  # the bridge generates one if it is empty or a duplicate


class CallDelta(Struct, gc=False):
    """A fragment of the arguments of the call `key`."""

    key: Hashable
    arguments: str


class CallEnd(Struct, gc=False):
    """An optional event that lets items after the call be streamed before the turn ends."""

    key: Hashable


class ItemBoundary(Struct, gc=False):
    """Ends the current message or reasoning item, so that the next delta starts another."""


class Artifact(Struct, gc=False):
    """A generated image. The driver stores it and sends the client a Markdown link."""

    media_type: str
    data: bytes


class RelayedEvent(Struct, gc=False):
    """One event in the client's own dialect, from `Adapter.relay_request`."""

    type: str
    data: bytes  # its JSON
    is_terminal: bool = False  # withheld until the neutral events of the turn are validated


class RelayedBatch(Struct, gc=False):
    """Consecutive relayed events of one type, each with single-line JSON."""

    type: str
    frames: list[bytes]


# Emitted in place of the first frame when a relayed response must be translated instead.
START_TRANSLATION = RelayedEvent("", b"")


Event = (
    TextDelta
    | TokenLogprob
    | RefusalDelta
    | ReasoningDelta
    | ProviderState
    | CallStart
    | CallDelta
    | CallEnd
    | ItemBoundary
    | SearchCall
    | HostedOutput
    | Citation
    | Artifact
    | RelayedEvent
    | RelayedBatch
)


class Usage(Struct, frozen=True):
    """The token counts of one response."""

    input: int = 0  # cache reads and writes included
    output: int = 0  # reasoning included
    cached: int = 0
    cache_write: int = 0
    reasoning: int = 0
    extra: dict[str, float] = {}  # further members of the client's usage object; True is a flag

    def __add__(self, other: Usage) -> Usage:
        extra = dict(self.extra)
        for name, value in other.extra.items():
            extra[name] = value if isinstance(value, bool) else extra.get(name, 0) + value
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cached + other.cached,
            self.cache_write + other.cache_write,
            self.reasoning + other.reasoning,
            extra,
        )


class TokenCount(Struct, frozen=True):
    """The response of a provider's token counting endpoint."""

    input_tokens: int
    document: bytes


class Stop(Enum):
    """The neutral stop reason."""

    END = "end"  # with or without calls
    LENGTH = "max_output_tokens"
    FILTER = "content_filter"
    INCOMPLETE = "incomplete"  # for some other `Finish.reason`


class Finish(Struct, frozen=True):
    """The provider's terminal record. It ends an `Exchange`, and a turn returns one."""

    stop: Stop = Stop.END
    usage: Usage = Usage()
    reason: str | None = None
    message: str | None = None
    retryable: bool | None = None
    end_turn: bool | None = None
    stop_sequence: str | None = None  # the matched sequence; empty if the provider omits it

    @property
    def cause(self) -> str:
        return self.reason or self.stop.value

    def add_previous_usage(self, previous: Finish) -> Finish:
        """Return this result of a continuation, with the usage of `previous` added."""
        return structs.replace(self, usage=previous.usage + self.usage)
