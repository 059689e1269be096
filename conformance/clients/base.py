"""The client dialect interface."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import StrEnum
from typing import ClassVar

from conformance.codecs import sse
from conformance.model.answer import Answer, Violation, parse_error
from conformance.model.capabilities import Can
from conformance.model.conversation import Prompt
from conformance.model.http import Request, Response
from conformance.model.json_data import Json, as_object, parse_json


class Grammar(StrEnum):
    """The rules of a client stream. Each dialect has its own form of those that apply to it."""

    FRAMING = "framing"
    OPENING = "opening"
    TERMINAL = "terminal"
    LIFECYCLE = "lifecycle"
    PARTS = "parts"
    INDEXES = "indexes"
    IDENTITY = "identity"
    SEQUENCE = "sequence"
    SHAPE = "shape"
    STREAMED = "streamed"
    DELTAS = "deltas"
    FINAL = "final"
    USAGE = "usage"


def build_violation(rule: Grammar, message: str, event: sse.Event | None = None) -> Violation:
    """Build a violation of `rule` with `message`, using `event` as its evidence."""
    return Violation(rule, message, event.data if event else None)


class Dialect(ABC):
    """The client side of one API."""

    name: ClassVar[str]
    path: ClassVar[str]
    missing_capabilities: ClassVar[Can]

    def build_path(self, model: str, *, stream: bool) -> str:
        """Return the path and query, below the base URL, of a request for `model` and `stream`."""
        return self.path

    def matches_request(self, request: Request) -> bool:
        """Return whether `request` is a generation request whose response this dialect parses."""
        return request.path.endswith(self.path)

    def normalize_translation(self, prompt: Prompt) -> Prompt:
        """Return the upstream `prompt` with the equivalent translations of this dialect unified."""
        return prompt

    def build_headers(self, key: str) -> dict[str, str]:
        """Return the request headers that authenticate with `key`."""
        return {"authorization": f"Bearer {key}"}

    def generate_conversation_headers(self) -> dict[str, str]:
        """Generate the headers that are unique to a conversation and constant across its turns."""
        return {}

    @abstractmethod
    def build_body(self, prompt: Prompt) -> Json:
        """Serialize `prompt` as a request body."""

    def parse_events(self, body: bytes) -> list[sse.Event]:
        """Split the streaming response `body` into events."""
        return sse.parse_events(body)

    @abstractmethod
    def parse_stream(self, events: Sequence[sse.Event]) -> Answer:
        """Parse the `events` of a streaming response."""

    @abstractmethod
    def parse_document(self, document: Json) -> Answer:
        """Parse the `document` of a non-streaming response."""

    @abstractmethod
    def find_violations(self, events: Sequence[sse.Event]) -> list[Violation]:
        """Return the violations of the dialect's stream grammar in `events`."""

    def predict_client_action(self, response: Response, answer: Answer) -> str | None:
        """Return the next action of the dialect's main client after `response`, if known."""
        return None

    def parse_body(self, body: bytes) -> Answer:
        """Parse a status-200 `body`, streaming or not, even without a final blank line."""
        if sse.is_stream(body):
            return self.parse_stream(self.parse_events(body + b"\n\n"))
        return self.parse_document(as_object(parse_json(body)))


def parse_failure(response: Response) -> Answer:
    """Parse the error `response` as a failed answer."""
    body = (
        parse_json(response.body)
        or response.body.decode(errors="replace")
        or response.transport_error
    )
    return Answer(status="failed", error=parse_error(body))
