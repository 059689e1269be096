"""OpenAI Chat Completions, and the many services that follow it."""

import re
from functools import partial

from msgspec.structs import replace

from reference.adapters.base import Adapter, Model
from reference.adapters.chat.parser import ChatParser
from reference.adapters.chat.passthrough import (
    adjust_messages,
    adjust_options,
    needs_tool_translation,
)
from reference.adapters.chat.reader import ChatReader
from reference.adapters.chat.request import build_body
from reference.adapters.chat.vendors import ChatSettings, detect_vendor
from reference.adapters.discovery import list_models
from reference.adapters.effort_fallback import drop_rejected_none_effort
from reference.adapters.relaying import OPENAI_REQUEST_HEADERS, OPENAI_RESPONSE_HEADERS
from reference.adapters.retries import retry_on_429
from reference.model.commands import Exchange, Flow, HttpRequest
from reference.model.events import Finish
from reference.model.json_codec import encode
from reference.model.limits import Budget
from reference.model.names import compute_digest, sanitize_id
from reference.model.raw_request import RawRequest
from reference.model.request import Json, Request, WebSearch
from reference.model.search import SEARCH_TOOL_NAME

COMPLETIONS_PATH = "/chat/completions"
# Only these models accept `web_search_options`. They search before every response.
_SEARCH_MODELS_PATTERN = re.compile(r"-search-(preview|api)|(^|/)sonar")


class ChatAdapter(Adapter[ChatSettings]):
    """The adapter for the Chat Completions wire."""

    settings_type = ChatSettings
    issuer = "openai-chat"
    has_logprobs = True
    dialect = "chat"

    def __init__(self, name: str, settings: ChatSettings) -> None:
        super().__init__(name, settings)
        if not settings.base_url:
            raise ValueError("`baseUrl` is required")
        base_url, separator, query = settings.base_url.partition("?")
        base_url = base_url.rstrip("/").removesuffix(COMPLETIONS_PATH)
        self._url = (
            base_url + (settings.chat_completions_path or COMPLETIONS_PATH) + separator + query
        )
        self._models_url = f"{base_url}/models{separator}{query}"
        self._host = settings.host
        self._has_sidecar = bool(
            settings.web_search_sidecar and settings.web_search_sidecar.enabled
        )
        self._vendor = detect_vendor(settings)
        self.service = self._vendor.service
        headers = {"content-type": "application/json"}
        if settings.api_key and settings.auth_mode != "local":
            headers["authorization"] = f"Bearer {settings.api_key}"
        self._headers = self.build_headers(headers)

    def convert_call_id(self, original_id: str, model: str) -> str:
        if self._vendor.nine_character_ids:
            is_valid = len(original_id) == 9 and original_id.isascii() and original_id.isalnum()
            return original_id if is_valid else compute_digest(original_id, 9)
        # Punctuation is preserved: Kimi performs best with its ids, such as functions.read:0.
        is_valid = (
            0 < len(original_id) <= 40 and original_id.isascii() and original_id.isprintable()
        )
        return original_id if is_valid else sanitize_id(original_id, 40)

    def check_search_options(self, request: Request, search: WebSearch) -> str | None:
        is_native = request.dialect == self.dialect and not self._has_sidecar
        if not (is_native or self._has_search(request.model)):
            return SEARCH_TOOL_NAME
        return search.find_option(
            "is_live", "allowed_domains", "blocked_domains", "max_uses", "content_types"
        )

    def run_turn(self, request: Request, budget: Budget) -> Flow[Finish]:
        body = build_body(request, self.settings, self._vendor, self._host)
        finish: Finish = yield Exchange(
            self.build_http_request(body, {}),
            partial(ChatParser, budget, self._host),
            [*retry_on_429(self.settings), drop_rejected_none_effort],
        )
        # `stop_reason` is not a standard field, so another service may use it for other values.
        if finish.stop_sequence and finish.stop_sequence not in (request.stop or ()):
            return replace(finish, stop_sequence=None)
        return finish

    def _has_search(self, model: str) -> bool:
        setting = self.settings.web_search
        return bool(_SEARCH_MODELS_PATTERN.search(model)) if setting is None else setting

    def can_relay(self, request: RawRequest) -> bool:
        may_need_sidecar = self._has_sidecar and "web_search_options" in request.fields
        if may_need_sidecar and not self._has_search(request.model):
            return False
        return not needs_tool_translation(request, self._vendor)

    def relay_request(self, request: RawRequest, budget: Budget) -> Flow[Finish]:
        body: Json = {**request.fields, "model": request.model}
        adjust_options(body, request, self.settings, self._vendor)
        convert_call_id = partial(self.convert_call_id, model=request.model)
        call_ids = adjust_messages(body, request, self.settings, self._vendor, convert_call_id)
        stream_options = request.decode_field("stream_options", Json) or {}
        reader = partial(
            ChatReader,
            budget,
            self._host,
            call_ids,
            stream=request.stream,
            include_usage=bool(stream_options.get("include_usage")),
            allows_parallel_calls=request.decode_field("parallel_tool_calls", bool) is not False,
        )
        finish: Finish = yield Exchange(
            self.build_http_request(body, request.headers),
            reader,
            retry_on_429(self.settings),
            forwarded_headers=OPENAI_RESPONSE_HEADERS,
            is_non_streaming=not request.stream,
        )
        return finish

    def build_http_request(self, body: Json, client_headers: dict[str, str]) -> HttpRequest:
        """Return the request for `body`, with the beta flags in `client_headers`.

        An envelope overrides it to set its own URL and authentication.
        """
        names = OPENAI_REQUEST_HEADERS & client_headers.keys()
        headers = {name: client_headers[name] for name in names} | self._headers
        return HttpRequest(self._url, headers, encode(body))

    def list_models(self) -> Flow[list[Model]]:
        return list_models(self._models_url, self._headers)
