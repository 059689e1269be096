"""Normalisation of a client's request. `reference.model.request` lists the invariants."""

from collections import deque
from typing import Any

from reference.adapters.base import Adapter
from reference.model.attribution import is_claude_model, remove_attribution
from reference.model.content import replace_images_with_markers
from reference.model.errors import build_invalid_request_error, build_unsupported_error
from reference.model.names import unescape_id
from reference.model.request import (
    Assistant,
    Content,
    Message,
    Reasoning,
    Request,
    System,
    Text,
    ToolCall,
    ToolChoice,
    ToolResult,
    ToolResults,
    User,
)
from reference.model.sampling import is_neutral_value
from reference.model.schemas import check_depth
from reference.model.search import SEARCH_ISSUER, restore_searches
from reference.model.settings import contains_model, get_for_model

MISSING_RESULT_TEXT = "No result was recorded for this call; it may have been interrupted."
_LOGPROB_FIELDS = {"responses": "top_logprobs", "gemini": "responseLogprobs"}


def check_options(request: Request, adapter: Adapter[Any]) -> None:
    """Validate the options of `request` for `adapter`, and apply defaults. Raises a 400."""
    request.capabilities = adapter.get_capabilities(request.model)
    if contains_model(adapter.settings.no_temperature_models, request.model):
        request.temperature = None
    if contains_model(adapter.settings.no_top_p_models, request.model):
        request.top_p = None
    if request.system and not (adapter.dialect == "messages" and is_claude_model(request.model)):
        request.system[0].text = remove_attribution(request.system[0].text)
    for field in adapter.unsupported_fields:
        if not is_neutral_value(field, getattr(request, field)):
            raise build_unsupported_error(field)
        setattr(request, field, None)
    if request.top_logprobs is not None and not adapter.has_logprobs:
        raise build_unsupported_error(_LOGPROB_FIELDS.get(request.dialect, "logprobs"))
    if request.extra and request.dialect != adapter.dialect:
        for name, value in request.extra.items():
            if bytes(value) != b"false":  # a feature that the wire lacks is already disabled
                raise build_unsupported_error(name, "the proxy has no translation for it")
        request.extra = {}
    for tool in request.tools:
        check_depth(tool.parameters, tool.origin.name)
    if request.format and request.format.schema:
        check_depth(request.format.schema, request.format.name)
    if not (request.tools or request.web_search):
        if request.tool_choice.mode == "required":
            raise build_invalid_request_error(
                "`tool_choice` requires a call, but there are no tools.", "tool_choice"
            )
        request.tool_choice = ToolChoice()
    if request.effort is None:
        request.effort = get_for_model(
            adapter.settings.model_default_reasoning_efforts, request.model
        )


def order_history(request: Request, issuer: str) -> None:
    """Merge the assistant messages of `request`, and move each result directly after its call.

    Provider state from another `issuer` is removed.
    """
    history = _HistoryBuilder()
    for message in request.messages:
        if type(message) is ToolResults:
            for result in message.results:
                history.add_result(result)
        elif type(message) is Assistant:
            history.add_assistant(_select_replayable_parts(message, issuer))
        elif type(message) is System or type(message) is User:
            message.parts = _remove_empty_text(message.parts)
            if type(message) is System and not history.messages:
                request.system += message.parts
            elif message.parts:
                history.add_message(message)
    request.system = _remove_empty_text(request.system)
    request.messages = [
        message
        for message in history.messages
        if type(message) is not ToolResults or message.results
    ]
    if not request.messages:
        if not request.system:
            raise build_invalid_request_error(
                "The conversation is empty.", _get_history_field(request)
            )
        request.messages = [User([request.system.pop()])]


def adapt_history(request: Request, adapter: Adapter[Any]) -> set[str]:
    """Rewrite the call ids and images of `request` for `adapter`. Return the original ids."""
    used_ids: set[str] = set()
    calls: list[ToolCall] = []
    for index, message in enumerate(request.messages):
        if type(message) is Assistant:
            restore_searches(message, adapter.search_protocol)
            calls = message.calls
        elif type(message) is ToolResults:
            for call, result in zip(calls, message.results, strict=True):
                original_id = unescape_id(call.id)
                while original_id in used_ids:
                    original_id = f"{call.id}_{index}_{len(used_ids)}_{len(original_id)}"
                used_ids.add(original_id)
                call.id = result.call_id = adapter.convert_call_id(original_id, request.model)
    is_configured_text_only = contains_model(adapter.settings.no_vision_models, request.model)
    if is_configured_text_only or not request.capabilities.supports_images:
        replace_images_with_markers(request)
    return used_ids


def _get_history_field(request: Request) -> str:
    return {"responses": "input", "gemini": "contents"}.get(request.dialect, "messages")


def _remove_empty_text(parts: list[Any]) -> list[Any]:
    return [part for part in parts if type(part) is not Text or part.text]


def _select_replayable_parts(message: Assistant, issuer: str) -> list[Text | Reasoning | ToolCall]:
    parts: list[Text | Reasoning | ToolCall] = []
    for part in message.parts:
        if type(part) is Reasoning and part.state is not None:
            if part.state.issuer in (issuer, SEARCH_ISSUER):
                parts.append(part)
            elif part.text:
                parts.append(Reasoning(part.text))
        elif isinstance(part, ToolCall) or part.text:
            parts.append(part)
    return parts


class _HistoryBuilder:
    """A history builder. Each call has a placeholder result, which its real result replaces."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self._turn: tuple[Assistant, ToolResults] | None = None  # while it accepts more parts
        self._placeholders: dict[str, deque[ToolResult]] = {}
        self._turn_ids: set[str] = set()
        self._results: dict[str, ToolResult] = {}

    def add_assistant(self, parts: list[Text | Reasoning | ToolCall]) -> None:
        if not parts:
            return
        if self._turn is None:
            self._turn = Assistant([]), ToolResults([])
            self._turn_ids = set()
            self.messages += self._turn
        assistant, tool_results = self._turn
        assistant.parts += parts
        for part in parts:
            if type(part) is ToolCall:
                placeholder = ToolResult(part.id, [Text(MISSING_RESULT_TEXT)], True, part.name)
                tool_results.results.append(placeholder)
                # An id that is reused in a later turn refers to that turn's call from then on.
                if part.id not in self._turn_ids:
                    self._turn_ids.add(part.id)
                    self._placeholders[part.id] = deque()
                self._placeholders[part.id].append(placeholder)

    def add_message(self, message: System | User) -> None:
        # A system message that a hook inserts between parallel calls does not split the turn.
        if type(message) is User or (self._turn is not None and not self._turn[1].results):
            self._turn = None
        self.messages.append(message)

    def add_result(self, result: ToolResult) -> None:
        self._turn = None
        parts: list[Content] = _remove_empty_text(result.parts)
        if placeholders := self._placeholders.get(result.call_id):
            placeholder = self._results[result.call_id] = placeholders.popleft()
            placeholder.parts, placeholder.is_error, placeholder.cache = (
                parts,
                result.is_error,
                result.cache,
            )
        elif result.call_id in self._results:
            self._results[result.call_id].parts += parts
        else:
            label = Text(f"Result of an earlier tool call ({result.call_id}):")
            self.messages.append(User([label, *parts]))
