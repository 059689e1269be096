"""The OpenAI Chat Completions dialect, as the official SDK uses it."""

from collections.abc import Sequence

from conformance.clients.base import Dialect
from conformance.clients.chat import answer, grammar, request
from conformance.codecs import sse
from conformance.model.answer import Answer, Violation
from conformance.model.capabilities import Can
from conformance.model.conversation import Prompt
from conformance.model.json_data import Json


class Chat(Dialect):
    """The Chat Completions client."""

    name = "chat"
    path = "/chat/completions"
    missing_capabilities = Can.ERROR_RESULTS | Can.RESULT_IMAGES | Can.CACHE_WRITE_USAGE

    def build_body(self, prompt: Prompt) -> Json:
        return request.build_body(prompt)

    def parse_stream(self, events: Sequence[sse.Event]) -> Answer:
        return answer.parse_stream(events)

    def parse_document(self, document: Json) -> Answer:
        return answer.parse_document(document)

    def find_violations(self, events: Sequence[sse.Event]) -> list[Violation]:
        return grammar.find_violations(events)
