"""The Anthropic Messages dialect, as the official SDK uses it."""

from collections.abc import Sequence

from conformance.clients.base import Dialect
from conformance.clients.messages import answer, grammar, request
from conformance.codecs import sse
from conformance.model.answer import Answer, Violation
from conformance.model.capabilities import Can
from conformance.model.conversation import Prompt
from conformance.model.json_data import Json


class Messages(Dialect):
    """The Messages client."""

    name = "messages"
    path = "/messages"
    missing_capabilities = Can.JSON_MODE | Can.REASONING_USAGE

    def build_headers(self, key: str) -> dict[str, str]:
        return {"x-api-key": key, "anthropic-version": "2023-06-01"}

    def build_body(self, prompt: Prompt) -> Json:
        return request.build_body(prompt)

    def parse_stream(self, events: Sequence[sse.Event]) -> Answer:
        return answer.parse_stream(events)

    def parse_document(self, document: Json) -> Answer:
        return answer.parse_document(document)

    def find_violations(self, events: Sequence[sse.Event]) -> list[Violation]:
        return grammar.find_violations(events)
