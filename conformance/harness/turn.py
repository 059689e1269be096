"""One client request, with its response and the upstream requests that it caused."""

from collections.abc import Sequence
from dataclasses import dataclass

from conformance.clients.base import Dialect, parse_failure
from conformance.codecs import sse
from conformance.model.answer import Answer, Violation
from conformance.model.conversation import Call, Prompt
from conformance.model.errors import ContractViolation
from conformance.model.http import Response
from conformance.model.json_data import Json, as_object, parse_json
from conformance.wires.upstream_request import UpstreamRequest


@dataclass(frozen=True, kw_only=True)
class Turn(Answer):
    """A finished turn. `timed_out_waits` lists the text of each `Until` step that timed out."""

    dialect: Dialect
    prompt: Prompt
    response: Response
    events: Sequence[sse.Event]
    upstream: Sequence[UpstreamRequest]
    timed_out_waits: Sequence[str]

    @property
    def upstream_request(self) -> UpstreamRequest:
        """The last request that reached the provider."""
        if not self.upstream:
            raise ContractViolation("the request to reach the provider", self.outcome)
        return self.upstream[-1]

    @property
    def sent(self) -> Prompt:
        """The parsed prompt of the last upstream request."""
        return self.dialect.normalize_translation(self.upstream_request.prompt)

    @property
    def document(self) -> Json:
        """The body, when it is one JSON object."""
        return as_object(parse_json(self.response.body))

    @property
    def executable_calls(self) -> list[Call]:
        """The calls that the client would execute. Codex executes done calls even on failure."""
        if self.dialect.name == "responses" and self.prompt.stream:
            return self.calls
        return self.calls if self.status == "completed" else []

    @property
    def violations(self) -> list[Violation]:
        return self.dialect.find_violations(self.events)

    @property
    def is_interrupted(self) -> bool:
        """Whether the turn ended without a stop reason of the model."""
        return self.status != "completed" and self.reason not in ("length", "filter")

    @property
    def outcome(self) -> str:
        """A short description of how the turn ended."""
        if self.response.status == 0:
            return f"no response ({self.response.transport_error})"
        status_text = self.status if self.response.status == 200 else f"HTTP {self.response.status}"
        if self.error:
            code = self.error.code or self.error.type or "no code"
            return f"{status_text} ({code}: {self.error.message[:300]})"
        if self.status == "cut":
            return "a response that stops with no terminal event"
        detail = f" ({self.stop_reason})" if self.stop_reason not in (None, self.status) else ""
        return f"{status_text}{detail}, with the text {self.text[:200]!r}"

    @property
    def client_action(self) -> str | None:
        """The next action of Codex, or None for a non-streaming turn, which Codex never sends."""
        return (
            self.dialect.predict_client_action(self.response, self) if self.prompt.stream else None
        )

    @property
    def last_event(self) -> str | None:
        return next((event.data for event in reversed(self.events) if event.body), None)


def parse_turn(
    dialect: Dialect,
    prompt: Prompt,
    response: Response,
    upstream: Sequence[UpstreamRequest],
    timed_out_waits: Sequence[str] = (),
) -> Turn:
    """Parse `response` to `prompt` in `dialect`, and attach the `upstream` requests."""
    is_stream = prompt.stream and response.status == 200
    events = dialect.parse_events(response.body) if is_stream else []
    if response.status != 200:
        answer = parse_failure(response)
    elif prompt.stream:
        answer = dialect.parse_stream(events)
    else:
        answer = dialect.parse_document(as_object(parse_json(response.body)))
    return Turn(
        **vars(answer),
        dialect=dialect,
        prompt=prompt,
        response=response,
        events=events,
        upstream=upstream,
        timed_out_waits=timed_out_waits,
    )
