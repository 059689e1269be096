"""The Gemini dialect, as Google's SDKs and Gemini CLI use it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote

from conformance.clients.base import Dialect
from conformance.clients.gemini import answer, framing, grammar
from conformance.clients.gemini.request import build_body
from conformance.codecs import sse
from conformance.model.answer import Answer, Violation
from conformance.model.capabilities import Can
from conformance.model.conversation import Item, Prompt, Result
from conformance.model.http import Request
from conformance.model.json_data import Json, parse_json

_MODEL_PATH_PATTERN = re.compile("/v1(alpha|beta)?/models/")


class Gemini(Dialect):
    """The Gemini client. The model and the stream flag are in the URL."""

    name = "gemini"
    path = "/models"
    missing_capabilities = (
        Can.SINGLE_CALL | Can.STRICT_TOOLS | Can.CACHE_WRITE_USAGE | Can.EXACT_NUMBERS
    )

    def build_path(self, model: str, *, stream: bool) -> str:
        method = "streamGenerateContent?alt=sse" if stream else "generateContent"
        return f"{self.path}/{quote(model, safe='/:@')}:{method}"

    def matches_request(self, request: Request) -> bool:
        is_sse = request.path.endswith(":streamGenerateContent") and "alt=sse" in request.target
        # Vertex AI and Cloud Code Assist have other paths, and are only ever upstream.
        return bool(_MODEL_PATH_PATTERN.search(request.path)) and (
            is_sse or request.path.endswith(":generateContent")
        )

    def normalize_translation(self, prompt: Prompt) -> Prompt:
        return replace(prompt, items=[_unwrap_result(item) for item in prompt.items])

    def build_headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def build_body(self, prompt: Prompt) -> Json:
        return build_body(prompt)

    def parse_events(self, body: bytes) -> list[sse.Event]:
        return framing.parse_events(body)

    def parse_stream(self, events: Sequence[sse.Event]) -> Answer:
        return answer.parse_chunks([event.body for event in events], is_stream=True)

    def parse_document(self, document: Json) -> Answer:
        return answer.parse_chunks([document], is_stream=False)

    def find_violations(self, events: Sequence[sse.Event]) -> list[Violation]:
        return grammar.find_violations(events)


def _unwrap_result(item: Item) -> Item:
    """Return `item` with its text unwrapped, if a gateway sent the response object as JSON."""
    if not isinstance(item, Result):
        return item
    match response := parse_json(item.text):
        case {"output": str(text), **others} | {"error": str(text), **others} if not others:
            media = (part for part in item.parts if not isinstance(part, str))
            return replace(
                item, parts=(text, *media), is_error=item.is_error or "error" in response
            )
    return item
