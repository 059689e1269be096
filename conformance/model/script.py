"""Protocol-independent responses of the scripted provider. Each wire renders them as bytes."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from conformance.model.answer import Usage
from conformance.model.conversation import generate_call_id
from conformance.model.json_data import Json, dumps, encode_json
from conformance.model.search import Search, Source
from conformance.model.signing import sign_text
lazy from conformance.model.http_stream import HttpStream


@dataclass(frozen=True, init=False)
class Text:
    """Visible text. Each argument is one delta."""

    deltas: tuple[str, ...]

    def __init__(self, *deltas: str) -> None:
        object.__setattr__(self, "deltas", deltas)

    @property
    def text(self) -> str:
        return "".join(self.deltas)


@dataclass(frozen=True, init=False)
class CitedText(Text):
    """Visible text that cites `source`. A wire without citations sends only the text."""

    source: Source

    def __init__(self, source: Source, *deltas: str) -> None:
        vars(self).update(source=source, deltas=deltas)


@dataclass(frozen=True, init=False)
class Thinking:
    """Reasoning. Wires that sign reasoning send `signature` with it."""

    deltas: tuple[str, ...]
    signature: str

    def __init__(self, *deltas: str) -> None:
        object.__setattr__(self, "deltas", deltas)
        object.__setattr__(self, "signature", sign_text(self.text))

    @property
    def text(self) -> str:
        return "".join(self.deltas)


@dataclass(frozen=True)
class Redacted:
    """Reasoning that the provider returns only in encrypted form."""

    data: str = field(default_factory=sign_text)


@dataclass(frozen=True)
class ToolCall:
    """A call to the tool that the client declared as `name`, even if the gateway renames it.

    `arguments` is an object, or raw text for malformed arguments. Wires that stream arguments split
    them into `fragment_count` fragments. If `truncated` is set, the call is never closed. Wires
    that sign calls send `signature` with the first call of a reply.
    """

    name: str
    arguments: Json | str = field(default_factory=dict)
    id: str = field(default_factory=generate_call_id)
    fragment_count: int = 2
    truncated: bool = False
    signature: str = field(default_factory=sign_text)

    @property
    def arguments_text(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else dumps(self.arguments)

    @property
    def argument_fragments(self) -> list[str]:
        text = self.arguments_text
        size = -(-len(text) // self.fragment_count) or 1
        return [text[start : start + size] for start in range(0, len(text), size)]


@dataclass(frozen=True)
class Interleaved:
    """Calls that all open first, and whose argument fragments then alternate."""

    calls: tuple[ToolCall, ...]


class Noise(Enum):
    """A frame that carries no output."""

    KEEP_ALIVE = auto()  # the provider's idle frame
    UNKNOWN_EVENT = auto()  # a well-formed event of an unknown type
    MALFORMED_FRAME = auto()  # valid framing with an unparsable payload


@dataclass(frozen=True)
class Frame:
    """A raw event, sent in the wire's framing. `name` is its event type."""

    payload: Any
    name: str | None = None


class Stop(Enum):
    """The provider's terminal record. `END` is the tool stop when the reply has calls."""

    END = auto()
    LENGTH = auto()
    FILTER = auto()


@dataclass(frozen=True)
class RawStop:
    """A terminal record with a raw, wire-specific stop reason."""

    reason: str


class Fault(Enum):
    """The cause of a provider error. Each wire has a specific body for each cause."""

    INVALID = auto()
    CONTEXT_OVERFLOW = auto()
    UNAUTHENTICATED = auto()
    FORBIDDEN = auto()
    NOT_FOUND = auto()
    RATE_LIMITED = auto()
    QUOTA_SPENT = auto()
    SERVER_ERROR = auto()
    OVERLOADED = auto()


DEFAULT_STATUS = {
    Fault.INVALID: 400,
    Fault.CONTEXT_OVERFLOW: 400,
    Fault.UNAUTHENTICATED: 401,
    Fault.FORBIDDEN: 403,
    Fault.NOT_FOUND: 404,
    Fault.RATE_LIMITED: 429,
    Fault.QUOTA_SPENT: 429,
    Fault.SERVER_ERROR: 500,
    Fault.OVERLOADED: 503,
}


@dataclass(frozen=True)
class StreamError:
    """An error inside a stream that began with status 200. It ends the stream."""

    message: str
    fault: Fault = Fault.SERVER_ERROR


class Ending(Enum):
    """How the response ends on the socket."""

    CLEAN_EOF = "HTTP body ends normally"
    MID_FRAME = "HTTP body ends normally in the middle of a frame"
    EARLY_CLOSE = "the connection closes inside the HTTP body"
    RESET = "the connection is reset"
    SILENCE = "no more data is sent until the gateway disconnects"


@dataclass(frozen=True)
class Until:
    """A step that waits until the client has received `text`, which must be ASCII.

    With `only_new_data`, data received before this step is ignored. After `timeout_seconds` the
    script continues, and `text` is added to `Turn.timed_out_waits`. The step is skipped for a
    non-streaming client.
    """

    text: str
    only_new_data: bool = False
    timeout_seconds: float = 4.0


@dataclass(frozen=True)
class Pause:
    """A fixed delay, only for contracts that test timing."""

    seconds: float


@dataclass(frozen=True)
class DuplexStep:
    """A bidirectional exchange within a reply: `run` writes to the stream and reads from it."""

    run: Callable[[HttpStream], Awaitable[None]]


OutputStep = Text | Thinking | Redacted | ToolCall | Interleaved
Control = Until | Pause | DuplexStep | Ending
Step = OutputStep | Search | Noise | Frame | bytes | Stop | RawStop | StreamError | Control


class Split(Enum):
    """How the reply's bytes are split into network writes."""

    FRAMES = auto()
    ONE_WRITE = auto()
    EVERY_BYTE = auto()
    AWKWARD = auto()  # inside characters, line endings and frames, with a delay at each split


DEFAULT_USAGE = Usage(input=3100, output=7)


@dataclass(frozen=True, init=False)
class Reply:
    """A status-200 response. `Stop.END` is appended unless `steps` contains a terminal step."""

    steps: tuple[Step, ...]
    usage: Usage | None
    headers: Mapping[str, str]
    split: Split
    crlf: bool

    def __init__(
        self,
        *steps: Step,
        usage: Usage | None = DEFAULT_USAGE,
        headers: Mapping[str, str] | None = None,
        split: Split = Split.FRAMES,
        crlf: bool = False,
    ) -> None:
        has_terminal_step = any(
            isinstance(step, Stop | RawStop | StreamError | Ending) for step in steps
        )
        steps = steps if has_terminal_step else (*steps, Stop.END)
        vars(self).update(steps=steps, usage=usage, headers=headers or {}, split=split, crlf=crlf)

    def replace_steps(self, *steps: Step) -> Reply:
        """Return a copy of this reply with `steps` in place of its steps."""
        return Reply(
            *steps, usage=self.usage, headers=self.headers, split=self.split, crlf=self.crlf
        )

    @property
    def searches(self) -> list[Search]:
        return [step for step in self.steps if isinstance(step, Search)]

    @property
    def calls(self) -> list[ToolCall]:
        groups = (step.calls if isinstance(step, Interleaved) else (step,) for step in self.steps)
        return [step for group in groups for step in group if isinstance(step, ToolCall)]


@dataclass(frozen=True)
class Refusal:
    """An error before any output, with the wire's status code and error body."""

    fault: Fault
    message: str = "The provider rejected this request."
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Canned:
    """A response specified as raw bytes. If `status` is 0, only `steps` run, without headers."""

    status: int
    headers: Mapping[str, str] = field(default_factory=dict)
    steps: Sequence[bytes | Control] = ()
    split: Split = Split.FRAMES
    # The frames that a transcript never abridges. None selects every frame.
    scripted_frames: Sequence[bytes] | None = None

    @property
    def body(self) -> bytes:
        return b"".join(step for step in self.steps if isinstance(step, bytes))


def build_json_response(
    body: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> Canned:
    """Build a response with the JSON `body`, `status` and additional `headers`."""
    return Canned(
        status, {"content-type": "application/json", **(headers or {})}, [encode_json(body)]
    )


Response = Reply | Refusal | Canned
