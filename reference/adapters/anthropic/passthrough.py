"""The changes made to a Messages request that is otherwise passed through.

Each one applies a provider setting, or repairs a request that Anthropic would reject.
"""

from msgspec import Raw, Struct

from reference.adapters.anthropic.request import (
    MAX_CACHE_MARKERS,
    build_assistant_blocks,
    build_messages,
    limit_cache_markers,
)
from reference.adapters.anthropic.thinking import build_generation_options
from reference.model import envelope
from reference.model.attribution import is_claude_model, remove_attribution
from reference.model.effort import has_effort_settings
from reference.model.json_codec import decode_client_json, decode_json
from reference.model.names import sanitize_id
from reference.model.raw_request import RawRequest
from reference.model.request import Assistant, Json
from reference.model.sampling import remove_disabled_sampling
from reference.model.schemas import flatten_root
from reference.model.search import PROXY_MARKER
from reference.model.settings import Settings, contains_model

ISSUER = "anthropic"
_RAW_NULL = Raw(b"null")
_EMPTY_STRING = Raw(b'""')
_EMPTY_VALUES = (_RAW_NULL, _EMPTY_STRING, Raw(b"[]"))
_THINKING_TYPES = ("thinking", "redacted_thinking")
_GENERATION_FIELDS = ("max_tokens", "thinking", "output_config")


class _Source(Struct, gc=False):
    type: str = ""
    media_type: str | None = None


class _Block(Struct, gc=False):
    """The fields of a block that determine whether it needs a change."""

    type: str = ""
    id: str = ""
    tool_use_id: str = ""
    text: Raw = _RAW_NULL
    signature: str | None = None
    data: object = None
    cache_control: Raw = _RAW_NULL
    source: _Source | str | None = None
    content: Raw = _RAW_NULL
    citations: Raw = _RAW_NULL
    is_error: bool | None = None

    @property
    def is_invalid(self) -> bool:
        # Anthropic cannot decrypt a search or citation that the proxy wrote for another provider.
        if PROXY_MARKER in self.id or PROXY_MARKER.encode() in bytes(self.citations):
            return True
        if self.type == "document" and type(self.source) is _Source:
            return self.source.type == "base64" and self.source.media_type != "application/pdf"
        return self.content in _EMPTY_VALUES if self.is_error else self.text == _EMPTY_STRING

    @property
    def is_foreign_reasoning(self) -> bool:
        if self.type not in _THINKING_TYPES:
            return False
        signature = self.signature or self.data
        return not isinstance(signature, str) or not signature or envelope.is_envelope(signature)


class _Message(Struct, gc=False):
    role: str
    content: str | list[_Block]


class _Schema(Struct, gc=False, rename="camel"):
    type: object = None
    one_of: Raw = _RAW_NULL
    any_of: Raw = _RAW_NULL
    all_of: Raw = _RAW_NULL


class _Tool(Struct, gc=False):
    input_schema: _Schema | None = None
    cache_control: Raw = _RAW_NULL


class _Thinking(Struct):
    type: str = ""
    budget_tokens: int = 0


def adjust_request(request: RawRequest, settings: Settings) -> tuple[Json, set[str]]:
    """Return the body for `request`, and the call ids in its history."""
    fields = request.fields
    body: Json = {**fields, "model": request.model}
    messages = decode_client_json(fields.get("messages", _RAW_NULL), list[_Message], "messages")
    tools = request.decode_field("tools", list[_Tool]) or []
    blocks = [block for message in messages for block in _get_blocks(message)]
    call_ids = [block.id for block in blocks if block.type == "tool_use"]
    remove_disabled_sampling(body, settings, request.model)
    if not is_claude_model(request.model):
        _remove_attribution_block(body, request)
    needs_rebuild = contains_model(settings.no_vision_models, request.model) or (
        not request.capabilities.supports_images
        or len(set(call_ids)) < len(call_ids)
        or any(sanitize_id(call_id, len(call_id)) != call_id for call_id in call_ids)
        or any(block.is_invalid for block in blocks)
        or any(
            block.type in _THINKING_TYPES
            for last_message in messages[-1:]
            for block in _get_blocks(last_message)[-1:]
        )
        or not _has_paired_calls(messages)
    )
    if needs_rebuild and (history := request.parser.adapt_history()) and not history.system:
        body["messages"] = build_messages(history)
    elif any(block.is_foreign_reasoning for block in blocks):
        body["messages"] = _remove_foreign_reasoning(fields["messages"], messages)
    if any(_has_invalid_root(tool.input_schema) for tool in tools):
        body["tools"] = decode_client_json(fields["tools"], list[Json], "tools")
        for tool, spec in zip(tools, body["tools"], strict=True):
            if _has_invalid_root(tool.input_schema):
                spec["input_schema"] = flatten_root(spec["input_schema"] | {"type": "object"})
    markers = [block.cache_control for block in (*_get_system_blocks(request), *blocks)]
    markers += [tool.cache_control for tool in tools]
    if len(markers) - markers.count(_RAW_NULL) > MAX_CACHE_MARKERS:
        for name in body.keys() & {"tools", "system", "messages"}:
            if type(body[name]) is Raw:
                body[name] = decode_json(body[name], object)
        limit_cache_markers(body, auto_cache=False)
    return body, set(call_ids)


def adjust_generation_options(body: Json, request: RawRequest, settings: Settings) -> None:
    """Replace the thinking options and output limit in `body`, unless they are valid as sent."""
    thinking = request.decode_field("thinking", _Thinking) or _Thinking()
    max_tokens = request.decode_field("max_tokens", int)
    capabilities = request.capabilities
    is_interleaved = "interleaved-thinking" in request.headers.get("anthropic-beta", "")
    if thinking.type == "enabled":
        exceeds_limit = thinking.budget_tokens >= (max_tokens or 0) and not is_interleaved
        is_valid = not (capabilities.thinking == "level" or exceeds_limit)
    else:
        is_valid = (
            thinking.type != "adaptive"
            or capabilities.thinking != "budget"
            or capabilities.also_accepts_adaptive
        )
    if max_tokens is not None and is_valid and not has_effort_settings(settings, request.model):
        return
    # Only a forced call affects the options, and other requests may have untranslatable tools.
    is_forced = (request.decode_field("tool_choice", Json) or {}).get("type") in ("any", "tool")
    names = (*_GENERATION_FIELDS, "tool_choice", "tools") if is_forced else _GENERATION_FIELDS
    options = build_generation_options(request.parser.parse_fields(names), settings)
    output_config = request.decode_field("output_config", Json) or {}
    output_config.pop("effort", None)
    for name in ("thinking", "output_config"):
        body.pop(name, None)
    if output_config:
        options["output_config"] = output_config | options.get("output_config", {})
    body |= options


def _remove_attribution_block(body: Json, request: RawRequest) -> None:
    system = request.decode_field("system", object)
    if isinstance(system, str):
        body["system"] = remove_attribution(system)
    elif isinstance(system, list) and system and isinstance(system[0], dict):
        text = system[0].get("text")
        if isinstance(text, str) and (remainder := remove_attribution(text)) != text:
            body["system"] = (
                [system[0] | {"text": remainder}, *system[1:]] if remainder else system[1:]
            )


def _get_blocks(message: _Message) -> list[_Block]:
    return [] if isinstance(message.content, str) else message.content


def _get_system_blocks(request: RawRequest) -> list[_Block]:
    is_list = memoryview(request.fields.get("system", _RAW_NULL))[0] == ord("[")
    return request.decode_field("system", list[_Block]) or [] if is_list else []


def _has_invalid_root(schema: _Schema | None) -> bool:
    return schema is not None and schema != _Schema("object")


def _has_paired_calls(messages: list[_Message]) -> bool:
    """Return whether the results of each call in `messages` open the next user message."""
    pending_ids: set[str] = set()
    for message in messages:
        for block in _get_blocks(message) or [_Block("text")]:
            if block.type == "tool_use":
                pending_ids.add(block.id)
            elif block.type == "tool_result":
                if block.tool_use_id not in pending_ids:
                    return False
                pending_ids.remove(block.tool_use_id)
            elif pending_ids and message.role == "user":
                return False
    return not pending_ids


def _remove_foreign_reasoning(data: Raw, messages: list[_Message]) -> list[Raw | Json]:
    """Return the messages in `data` without reasoning that Anthropic did not sign."""
    repaired_messages: list[Raw | Json] = []
    for raw_message, message in zip(decode_json(data, list[Raw]), messages, strict=True):
        headers = _get_blocks(message)
        if not any(header.is_foreign_reasoning for header in headers):
            repaired_messages.append(raw_message)
            continue
        entry = decode_json(raw_message, Json)
        blocks: list[Json] = []
        for header, block in zip(headers, entry["content"], strict=True):
            if not header.is_foreign_reasoning:
                blocks.append(block)
                continue
            reasoning = envelope.decode_reasoning(header.signature or str(header.data))
            if reasoning and reasoning.state and reasoning.state.issuer == ISSUER:
                blocks += build_assistant_blocks(Assistant([reasoning]))
        if blocks:
            repaired_messages.append(entry | {"content": blocks})
    return repaired_messages
