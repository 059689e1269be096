"""The protocol-independent content of a response."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from conformance.model.conversation import History
from conformance.model.json_data import Json, as_object, as_string, dumps, get_path
from conformance.model.search import Citation, Search

# "cut" is the status of a truncated response, which has no terminal event.
Status = Literal["completed", "incomplete", "failed", "cut"]
Reason = Literal["length", "filter"]
Outcome = tuple[Status, Reason | None]


@dataclass(frozen=True)
class Usage:
    """Normalized token counts: `input` includes cached tokens, `output` includes reasoning."""

    input: int
    output: int
    cached: int = 0
    cache_write: int = 0
    reasoning: int = 0
    total: int | None = None


@dataclass(frozen=True)
class Error:
    """An error reported in a response."""

    message: str
    code: Any = None
    type: Any = None


def parse_error(body: Any) -> Error:
    """Parse the error in `body`, which may be nested or flat, and an object or a string."""
    error = get_path(body, "error") or get_path(body, 0, "error") or body
    if isinstance(error, str):
        return Error(error)
    fields = as_object(error)
    message = as_string(fields.get("message")) or dumps(error)
    return Error(message, fields.get("code"), fields.get("type"))


@dataclass(frozen=True)
class Answer(History):
    """A parsed response.

    `stop_reason` is the wire's raw stop reason. `replay_items` are the items that a client includes
    in its next request.
    """

    status: Status = "cut"
    reason: Reason | None = None
    stop_reason: str | None = None
    usage: Usage | None = None
    error: Error | None = None
    refusal: str = ""
    replay_items: Sequence[Json] = ()
    searches: Sequence[Search] = ()
    citations: Sequence[Citation] = ()

    @property
    def text(self) -> str:
        return "".join(message.text for message in self.messages)

    @property
    def reasoning(self) -> str:
        return "".join(reasoning_block.text for reasoning_block in self.reasoning_blocks)


@dataclass(frozen=True)
class Violation:
    """A violation of a named provider rule or stream grammar rule."""

    rule: str
    message: str
    evidence: str | None = None
