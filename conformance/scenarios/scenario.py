"""A complete conversation as plain data, which can be shrunk, saved and replayed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from conformance.model import script
from conformance.model.conversation import Tool
from conformance.model.json_data import Json
from conformance.model.script import (
    Canned,
    Ending,
    Fault,
    Noise,
    Pause,
    Reply,
    Split,
    Stop,
    ToolCall,
)

CloseMode = Literal[
    "end",
    "length",
    "filter",
    "early-close",
    "reset",
    "clean-eof",
    "mid-frame",
    "malformed-frame",
    "stream-error",
    "refusal",
]
WriteMode = Literal["frames", "one-write", "awkward", "every-byte"]

_CLOSING_STEPS: dict[CloseMode, script.Step] = {
    "end": Stop.END,
    "length": Stop.LENGTH,
    "filter": Stop.FILTER,
    "early-close": Ending.EARLY_CLOSE,
    "reset": Ending.RESET,
    "clean-eof": Ending.CLEAN_EOF,
    "mid-frame": Ending.MID_FRAME,
    "malformed-frame": Noise.MALFORMED_FRAME,
    "stream-error": script.StreamError("The model crashed."),
}
_PARTIAL_ARGUMENTS = '{"value": "Os'
# Long enough for a gateway to read the preceding chunk.
_CHUNK_PAUSE = Pause(0.003)


class ScenarioStruct(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The base of all scenario types. Field names and tags are the finding file format."""


class TextStep(ScenarioStruct, frozen=True, tag="text"):
    """Text, streamed as `deltas`."""

    deltas: list[str]


class ThinkingStep(ScenarioStruct, frozen=True, tag="thinking"):
    """Reasoning, streamed as `deltas`."""

    deltas: list[str]


class RedactedStep(ScenarioStruct, frozen=True, tag="redacted"):
    """A redacted reasoning block."""


class KeepAliveStep(ScenarioStruct, frozen=True, tag="keep-alive"):
    """A keep-alive frame."""


class CallStep(ScenarioStruct, frozen=True, tag="call"):
    """A tool call with the arguments `{"value": value}`, and the client's `result`."""

    tool: str
    value: Any = None
    fragments: Annotated[int, Meta(ge=1)] = 1
    result: str = ""
    picture: bool = False


ReplyStep = TextStep | ThinkingStep | RedactedStep | KeepAliveStep | CallStep


class Round(ScenarioStruct, frozen=True):
    """The user's input and the provider's reply.

    `half_call` names a tool whose call is incomplete when the reply ends. `cuts` are byte offsets,
    modulo the body length, at which the provider pauses.
    """

    user: list[str] = []
    picture: bool = False
    developer: str | None = None
    reply: list[ReplyStep] = []
    interleaved: bool = False
    results_reversed: bool = False
    half_call: str | None = None
    close: CloseMode = "end"
    stream: bool = True
    writes: WriteMode = "frames"
    cuts: list[int] = []
    crlf: bool = False

    @property
    def call_steps(self) -> list[CallStep]:
        return [reply_step for reply_step in self.reply if isinstance(reply_step, CallStep)]

    @property
    def text(self) -> str:
        return "".join(
            "".join(reply_step.deltas)
            for reply_step in self.reply
            if isinstance(reply_step, TextStep)
        )

    def build_response(self) -> Reply | script.Refusal:
        """Build the scripted response, with new call ids and signatures each time."""
        if self.close == "refusal":
            return script.Refusal(Fault.INVALID)
        steps = list(_build_script_steps(self.reply, interleaved=self.interleaved))
        if self.half_call:
            steps.append(ToolCall(self.half_call, _PARTIAL_ARGUMENTS, truncated=True))
        split = Split[self.writes.upper().replace("-", "_")]
        return Reply(*steps, _CLOSING_STEPS[self.close], split=split, crlf=self.crlf)


class ToolSpec(ScenarioStruct, frozen=True):
    """A tool that accepts any `value`, and the optional `properties`."""

    name: str
    properties: Json = {}
    definitions: Json = {}

    @property
    def tool(self) -> Tool:
        schema = {"type": "object", "properties": self.properties | {"value": {}}}
        definitions = {"$defs": self.definitions} if self.definitions else {}
        return Tool(self.name, "Does one job.", schema | definitions)


class Scenario(ScenarioStruct, frozen=True, kw_only=True):
    """A conversation. `past` is the history in the first request, and `rounds` are executed."""

    wire: str
    dialect: str
    instructions: str | None = None
    tools: list[ToolSpec] = []
    reasoning: bool = False
    past: list[Round] = []
    rounds: Annotated[list[Round], Meta(min_length=1)]


def _build_script_steps(
    reply_steps: Sequence[ReplyStep], *, interleaved: bool
) -> Iterator[script.Step]:
    for are_calls, group in groupby(
        map(_build_script_step, reply_steps), lambda step: isinstance(step, ToolCall)
    ):
        if are_calls and interleaved:
            yield script.Interleaved(tuple(step for step in group if isinstance(step, ToolCall)))
        else:
            yield from group


def _build_script_step(reply_step: ReplyStep) -> script.Step:
    match reply_step:
        case TextStep():
            return script.Text(*reply_step.deltas)
        case ThinkingStep():
            return script.Thinking(*reply_step.deltas)
        case RedactedStep():
            return script.Redacted()
        case KeepAliveStep():
            return Noise.KEEP_ALIVE
        case CallStep():
            return ToolCall(
                reply_step.tool, {"value": reply_step.value}, fragment_count=reply_step.fragments
            )


def split_at_offsets(data: bytes, split_offsets: Iterable[int]) -> list[bytes]:
    """Split `data` at `split_offsets`, modulo its length."""
    boundaries = sorted({0, len(data), *(offset % (len(data) + 1) for offset in split_offsets)})
    return [data[start:end] for start, end in pairwise(boundaries)]


def add_splits(response: Canned, split_offsets: Sequence[int]) -> Canned:
    """Return `response` split at `split_offsets`, with a pause after each chunk."""
    steps: list[bytes | script.Control] = []
    for is_data, group in groupby(response.steps, lambda step: isinstance(step, bytes)):
        if is_data:
            data = b"".join(step for step in group if isinstance(step, bytes))
            for chunk in split_at_offsets(data, split_offsets):
                steps += (chunk, _CHUNK_PAUSE)
        else:
            steps += group
    return replace(response, steps=steps)
