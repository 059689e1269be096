"""The OpenAI Responses dialect, as Codex CLI uses it."""

import uuid
from collections.abc import Sequence

from conformance.clients.base import Dialect
from conformance.clients.responses import answer, codex, grammar, request
from conformance.codecs import sse
from conformance.model.answer import Answer, Violation
from conformance.model.capabilities import Can
from conformance.model.conversation import Prompt
from conformance.model.http import Response
from conformance.model.json_data import Json


class Responses(Dialect):
    """The Responses client."""

    name = "responses"
    path = "/responses"
    missing_capabilities = Can.STOP_SEQUENCES | Can.ERROR_RESULTS | Can.CACHE_WRITE_USAGE

    def generate_conversation_headers(self) -> dict[str, str]:
        return dict.fromkeys(("session-id", "thread-id"), str(uuid.uuid4()))

    def build_body(self, prompt: Prompt) -> Json:
        return request.build_body(prompt)

    def parse_stream(self, events: Sequence[sse.Event]) -> Answer:
        return answer.parse_stream(events)

    def parse_document(self, document: Json) -> Answer:
        return answer.parse_document(document)

    def find_violations(self, events: Sequence[sse.Event]) -> list[Violation]:
        return grammar.find_violations(events)

    def predict_client_action(self, response: Response, answer: Answer) -> str:
        return f"Codex would {codex.predict_action(response, answer)}."
