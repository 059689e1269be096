"""The changes made to a Chat Completions request that is otherwise passed through.

Each one applies a provider setting or a vendor's rule, or repairs a request that would be rejected.
"""

from collections.abc import Callable

from msgspec import Raw, Struct

from reference.adapters.chat.request import (
    NO_REASONING,
    build_assistant_message,
    build_messages,
    build_options,
    simplify_schema,
)
from reference.adapters.chat.vendors import (
    VENDORS,
    ChatSettings,
    Vendor,
)
from reference.model.capabilities import get_capabilities
from reference.model.effort import has_effort_settings
from reference.model.json_codec import decode_client_json, decode_json
from reference.model.names import sanitize_name, shorten_label, unescape_id
from reference.model.raw_request import RawRequest
from reference.model.request import Assistant, Json, Reasoning
from reference.model.sampling import remove_disabled_sampling
from reference.model.schemas import map_schema
from reference.model.settings import contains_model
from reference.model.tools import parse_arguments

_RAW_NULL = Raw(b"null")
_EMPTY_CONTENTS = (_RAW_NULL, Raw(b'""'), Raw(b"[]"))
_REASONING_FIELDS = ("reasoning_content", "reasoning")
_EFFORT_FIELDS = ("reasoning_effort", "reasoning")
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
# The fields that `build_options` renames, rejects or omits for a vendor.
_VENDOR_FIELDS = (
    *_LIMIT_FIELDS,
    "logit_bias",
    "prompt_cache_key",
    "response_format",
    "safety_identifier",
    "seed",
    "service_tier",
    "temperature",
    "top_k",
    "top_p",
    "user",
    "verbosity",
)
_OPENAI_ONLY_FIELDS = ("metadata", "prompt_cache_options", "prompt_cache_retention", "store")


class _Function(Struct, gc=False):
    name: str = ""
    arguments: str | Json | None = None


class _Tool(Struct, gc=False):
    """A tool's declaration, or a call to it."""

    type: str = "function"
    id: str = ""
    function: _Function | None = None


class _Part(Struct, gc=False):
    type: str = ""


class _Message(Struct, gc=False):
    """The fields of a message that determine whether it needs a change."""

    role: str
    content: Raw = _RAW_NULL
    name: str | None = None
    tool_calls: list[_Tool] | None = None
    tool_call_id: str | None = None
    reasoning_content: Raw = _RAW_NULL
    reasoning: Raw = _RAW_NULL
    refusal: Raw = _RAW_NULL
    audio: Raw = _RAW_NULL
    function_call: Raw = _RAW_NULL


def needs_tool_translation(request: RawRequest, vendor: Vendor) -> bool:
    """Return whether the tools of `request` must be converted or renamed for `vendor`."""
    tools = request.decode_field("tools", list[_Tool]) or []
    if any(
        tool.function and sanitize_name(tool.function.name) != tool.function.name for tool in tools
    ):
        return True
    return vendor is not VENDORS["openai"] and (
        any(tool.type == "custom" for tool in tools)
        or b'"allowed_tools"' in bytes(request.fields.get("tool_choice", b""))
    )


def adjust_options(body: Json, request: RawRequest, settings: ChatSettings, vendor: Vendor) -> None:
    """Apply `settings` and the rules of `vendor` to the fields of `body` other than `messages`."""
    model = request.model
    is_generic = vendor is VENDORS["generic"]
    names: list[str] = []
    if not is_generic and vendor is not VENDORS["openai"]:
        names += *_VENDOR_FIELDS, *_EFFORT_FIELDS, *_OPENAI_ONLY_FIELDS
    elif not is_generic:
        names += *_LIMIT_FIELDS, *_EFFORT_FIELDS, *vendor.unsupported_fields, "temperature", "top_p"
    else:
        # Many servers ignore `max_completion_tokens`, so the limit would have no effect.
        if (
            get_capabilities("openai", model).requires_max_completion_tokens
            or "max_tokens" not in body
        ):
            names += _LIMIT_FIELDS
        if has_effort_settings(settings, model) or settings.reasoning_wire_format:
            names += _EFFORT_FIELDS
    if names and (not is_generic or body.keys() & names or _has_defaults(settings, model)):
        depends_on_choice = request.capabilities.forced_tools == "without_thinking"
        choice_fields = ("tools", "tool_choice") if depends_on_choice else ()
        options = build_options(
            request.parser.parse_fields([*names, *choice_fields]), settings, vendor
        )
        for name in names:
            body.pop(name, None)
        body |= {name: value for name, value in options.items() if name not in body}
    if not is_generic:
        for name in body.keys() & {"user", "prompt_cache_key", "safety_identifier"}:
            if type(body[name]) is Raw:
                body[name] = shorten_label(request.decode_field(name, str))
    remove_disabled_sampling(body, settings, model)
    if vendor.plain_schemas and (tools := request.decode_field("tools", list[Json])):
        for function in filter(None, (tool.get("function") for tool in tools)):
            if isinstance(function.get("parameters"), dict):
                function["parameters"] = map_schema(function["parameters"], simplify_schema)
        body["tools"] = tools
    if not vendor.usage_on_request:
        body.pop("stream_options", None)
    elif request.stream:
        stream_options = request.decode_field("stream_options", Json) or {}
        body["stream_options"] = stream_options | {"include_usage": True}  # for the log


def adjust_messages(
    body: Json,
    request: RawRequest,
    settings: ChatSettings,
    vendor: Vendor,
    convert_call_id: Callable[[str], str],
) -> set[str]:
    """Repair the `messages` of `body` for `vendor`, and return the call ids in them."""
    data = request.fields.get("messages", _RAW_NULL)
    messages = decode_client_json(data, list[_Message], "messages")
    call_ids = [call.id for message in messages for call in message.tool_calls or ()]
    needs_rebuild = (
        vendor.strict_roles
        or settings.single_leading_system_message
        or len(set(call_ids)) < len(call_ids)
        or not _is_valid_history(messages)
        or (_is_text_only(request, settings) and any(map(_has_media, messages)))
    )
    # A rebuild would replace the legacy `function_call` messages with `tool_calls`.
    needs_rebuild = needs_rebuild and not request.decode_field("functions", list[Raw])
    if needs_rebuild and (history := request.parser.adapt_history()):
        body["messages"] = build_messages(history, settings, vendor, settings.host)
        return set(call_ids)
    new_ids = {call_id: convert_call_id(unescape_id(call_id)) for call_id in call_ids}
    restored_messages = _get_restored_messages(request, messages)
    patched_messages: dict[int, Json] = {}
    raw_messages: list[Raw] = []
    for index, message in enumerate(messages):
        if index in restored_messages or _needs_patch(message, vendor, new_ids):
            raw_messages = raw_messages or decode_json(data, list[Raw])
            entry = patched_messages[index] = decode_json(raw_messages[index], Json)
            if index in restored_messages:
                _restore_reasoning(entry, restored_messages[index], vendor, settings.host)
            _patch_message(entry, vendor, new_ids)
    if patched_messages:
        body["messages"] = [
            patched_messages.get(index, raw_message)
            for index, raw_message in enumerate(raw_messages)
        ]
    return set(call_ids)


def _has_defaults(settings: ChatSettings, model: str) -> bool:
    return bool(settings.get_output_limit(model)) or has_effort_settings(settings, model)


def _is_text_only(request: RawRequest, settings: ChatSettings) -> bool:
    is_configured_text_only = contains_model(settings.no_vision_models, request.model)
    return is_configured_text_only or not request.capabilities.supports_images


def _has_media(message: _Message) -> bool:
    if memoryview(message.content)[0] != ord("["):
        return False
    parts = decode_client_json(message.content, list[_Part], "content")
    return any(part.type != "text" for part in parts)


def _has_output(message: _Message) -> bool:
    outputs = message.content, message.refusal, message.audio, message.function_call
    return bool(message.tool_calls) or any(output not in _EMPTY_CONTENTS for output in outputs)


def _is_valid_history(messages: list[_Message]) -> bool:
    """Return whether each call in `messages` has valid arguments, and its result directly after."""
    pending_ids: set[str] = set()
    for message in messages:
        if message.role == "tool":
            if message.tool_call_id not in pending_ids or _has_media(message):
                return False
            pending_ids.remove(message.tool_call_id)
        elif pending_ids or (message.role == "assistant" and not _has_output(message)):
            return False
        for call in message.tool_calls or ():
            pending_ids.add(call.id)
            arguments = call.function.arguments if call.function else "{}"
            if arguments != "{}" and not (type(arguments) is str and parse_arguments(arguments)):
                return False
    return bool(messages) and not pending_ids


def _get_restored_messages(request: RawRequest, messages: list[_Message]) -> dict[int, Assistant]:
    """Return the neutral form of each of `messages` that has reasoning, by its index."""
    history = request.parser.get_restored_history()
    if history is None:
        return {}
    # The neutral history merges adjacent assistant messages. The last one receives the reasoning.
    roles = [message.role for message in messages]
    indices = [
        index
        for index, role in enumerate(roles)
        if role == "assistant" and roles[index + 1 : index + 2] != ["assistant"]
    ]
    assistants = [message for message in history.messages if type(message) is Assistant]
    if len(indices) != len(assistants):
        return {}
    return {
        index: assistant
        for index, assistant in zip(indices, assistants, strict=True)
        if any(type(part) is Reasoning for part in assistant.parts)
    }


def _restore_reasoning(entry: Json, message: Assistant, vendor: Vendor, host: str) -> None:
    """Add the reasoning and signatures of `message` that the client omitted from `entry`."""
    restored_entry = build_assistant_message(message, vendor, host) or {}
    restored_calls = restored_entry.pop("tool_calls", ())
    restored_entry.pop("content", None)
    for call, restored_call in zip(entry.get("tool_calls") or (), restored_calls, strict=False):
        if "extra_content" in restored_call:
            call.setdefault("extra_content", restored_call["extra_content"])
    entry |= {name: value for name, value in restored_entry.items() if not entry.get(name)}


def _needs_patch(message: _Message, vendor: Vendor, new_ids: dict[str, str]) -> bool:
    if message.role == "tool":
        return new_ids.get(message.tool_call_id or "") != message.tool_call_id
    if message.role == "developer" and vendor is not VENDORS["openai"]:
        return True
    if message.name and not vendor.message_names:
        return True
    if vendor.reasoning == "rejected" and (message.reasoning_content, message.reasoning) != (
        _RAW_NULL,
        _RAW_NULL,
    ):
        return True
    return bool(message.tool_calls) and (
        vendor.reasoning == "required"
        or any(new_ids[call.id] != call.id for call in message.tool_calls or ())
    )


def _patch_message(entry: Json, vendor: Vendor, new_ids: dict[str, str]) -> None:
    if entry["role"] == "developer" and vendor is not VENDORS["openai"]:
        entry["role"] = "system"
    if not vendor.message_names:
        entry.pop("name", None)
    if entry.get("tool_call_id") in new_ids:
        entry["tool_call_id"] = new_ids[entry["tool_call_id"]]
    for call in entry.get("tool_calls") or ():
        call["id"] = new_ids[call.get("id", "")]
    if vendor.reasoning == "rejected":
        for name in _REASONING_FIELDS:
            entry.pop(name, None)
    elif vendor.reasoning == "required" and entry.get("tool_calls"):
        reasoning = entry.get("reasoning_content") or entry.get("reasoning")
        entry["reasoning_content"] = reasoning or NO_REASONING
