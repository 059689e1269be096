"""Stored reasoning and provider state, for clients that have no field in which to return them.

The key of an assistant message is a digest of the whole conversation before it, and of its first
call or else its text. The digest omits what clients change between turns: cache markers, phases
and reasoning. Tools are compared separately, since clients add or remove some during a tool loop.
"""

import hashlib
from array import array
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial

import msgspec

from reference.model.answer import Item, ItemType
from reference.model.attribution import remove_attribution
from reference.model.content import join_text
from reference.model.errors import ProxyError
from reference.model.names import escape_id
from reference.model.request import (
    Assistant,
    Media,
    Message,
    Reasoning,
    Request,
    System,
    Text,
    ToolCall,
    ToolResults,
    User,
)
from reference.model.tools import parse_arguments
from reference.storage.store import EVICTABLE_PREFIX, Store, retry_while_locked

TTL_SECONDS = 7 * 24 * 3600
_TYPE_TAGS = {System: 0, User: 1, Assistant: 2, ToolResults: 3}
_encode_fields = msgspec.msgpack.Encoder().encode
_encode_canonical = msgspec.json.Encoder(order="sorted").encode


class _PositionedReasoning(msgspec.Struct, array_like=True):
    reasoning: Reasoning
    preceding_call_count: int
    follows_text: bool


class _CacheEntry(msgspec.Struct, array_like=True):
    tool_digests: set[str]
    blocks: list[_PositionedReasoning]


_decode_entry = msgspec.json.Decoder(_CacheEntry).decode


class ReasoningCache:
    """The reasoning cache, scoped to one request."""

    def __init__(self, store: Store, provider: str, issuer: str, request: Request) -> None:
        """Copy the key fields of `request`, since translation modifies its messages."""
        self._store = store
        self._provider = provider
        self._tools = list(request.tools)
        self._messages = request.messages
        # One flat list, since a list per message costs as much memory as a short message.
        self._fields: list[object] = []
        self._message_offsets = array("Q")
        for message in request.messages:
            self._message_offsets.append(len(self._fields))
            _append_stable_fields(self._fields, message)
        system_texts = [remove_attribution(part.text) for part in request.system]
        self._prefix_hash = hashlib.sha256(_encode_fields((issuer, request.user, system_texts)))
        self._hashed_field_count = 0
        self._pending_write: tuple[str, bytes] | None = None

    async def restore_reasoning(self) -> None:
        """Insert cached reasoning into each assistant message of the request, in linear time."""
        if len(self._messages) == 1:
            return
        if not await retry_while_locked(partial(self._store.has_cache_entries, self._provider)):
            return
        messages_by_key = {
            self._build_key(offset, _get_output_fields(message)): message
            for offset, message in zip(self._message_offsets, self._messages, strict=True)
            if type(message) is Assistant
        }
        keys = list(messages_by_key)
        values = await retry_while_locked(partial(self._store.load_values, self._provider, keys))
        for key, value in values.items():
            entry = _decode_entry(value)
            if entry.tool_digests <= self._tool_digests or self._tool_digests <= entry.tool_digests:
                _insert_reasoning(messages_by_key[key], entry.blocks)

    def collect_reasoning(self, items: list[Item]) -> None:
        """Prepare the entry for the response `items`, which `store_reasoning` then writes."""
        blocks: list[_PositionedReasoning] = []
        calls: list[Item] = []
        texts: list[Item] = []
        for item in items:
            if item.type is ItemType.REASONING:
                blocks.append(_PositionedReasoning(item.reasoning, len(calls), bool(texts)))
            elif item.type is not ItemType.SEARCH:
                (calls if item.type is ItemType.CALL else texts).append(item)
        if calls and blocks:
            output_fields: object = calls[0].call_id, calls[0].arguments
        elif any(block.reasoning.state for block in blocks):
            output_fields = "".join(item.text for item in texts).strip()
        else:
            return
        key = self._build_key(len(self._fields), output_fields)
        self._pending_write = key, msgspec.json.encode(_CacheEntry(self._tool_digests, blocks))

    async def store_reasoning(self) -> None:
        """Write the collected entry, if there is one.

        The provider has billed the response by now, so a failed write does not fail the turn.
        """
        if self._pending_write is not None:
            key, value = self._pending_write
            with suppress(ProxyError):
                await retry_while_locked(
                    partial(self._store.save_value, self._provider, key, value, TTL_SECONDS)
                )

    @cached_property
    def _tool_digests(self) -> set[str]:
        definitions = ((tool.name, tool.description, tool.parameters) for tool in self._tools)
        return {
            hashlib.sha256(_encode_canonical(fields)).hexdigest()[:16] for fields in definitions
        }

    def _build_key(self, offset: int, output_fields: object) -> str:
        """Return the key of the message that starts at field `offset`, which must not decrease."""
        for field in self._fields[self._hashed_field_count : offset]:
            self._prefix_hash.update(_encode_fields(field))
        self._hashed_field_count = offset
        key_hash = self._prefix_hash.copy()
        key_hash.update(_encode_canonical(output_fields))
        return EVICTABLE_PREFIX + key_hash.hexdigest()


def _get_output_fields(message: Assistant) -> object:
    if calls := message.calls:
        return escape_id(calls[0].id), parse_arguments(calls[0].arguments)
    return join_text(message.parts, "").strip()


def _append_stable_fields(fields: list[object], message: Message) -> None:
    """Append the content of `message` to `fields`. Integer tags make the sequence unambiguous."""
    if isinstance(message, ToolResults):
        for result in message.results:
            fields += _TYPE_TAGS[ToolResults], result.call_id, result.is_error
            _append_part_fields(fields, result.parts)
    else:
        fields += _TYPE_TAGS[type(message)], message.name if type(message) is User else None
        _append_part_fields(fields, message.parts)


def _append_part_fields(fields: list[object], parts: Iterable[object]) -> None:
    for part in parts:
        if type(part) is Text:
            fields.append(part.text)
        elif type(part) is ToolCall:
            fields.append((part.id, part.name, part.arguments))
        elif isinstance(part, Media):
            fields.append((part.url, part.data))


def _insert_reasoning(message: Assistant, blocks: list[_PositionedReasoning]) -> None:
    pending_blocks = blocks[::-1]
    parts: list[Text | Reasoning | ToolCall] = []
    call_count = 0
    for part in message.parts:
        if type(part) is Reasoning:
            continue
        while pending_blocks and pending_blocks[-1].preceding_call_count <= call_count:
            if type(part) is Text and pending_blocks[-1].follows_text:
                break
            parts.append(pending_blocks.pop().reasoning)
        parts.append(part)
        call_count += type(part) is ToolCall
    message.parts = parts + [block.reasoning for block in reversed(pending_blocks)]
