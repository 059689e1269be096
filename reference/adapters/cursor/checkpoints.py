"""Conversation state that the service returned, cached in memory for the thread's next turn."""

import hashlib
import hmac
import os
import time
from collections.abc import Sequence

from msgspec import Struct

from reference.adapters.cursor.history import Blobs
from reference.model.json_codec import encode
from reference.model.limits import MIB
from reference.model.request import (
    Assistant,
    Media,
    Message,
    Reasoning,
    Request,
    Text,
    ToolCall,
    ToolResults,
)

TTL_SECONDS = 15 * 60
MAX_ENTRY_COUNT = 64
MAX_TOTAL_BYTES = 64 * MIB
_THREAD_HEADERS = ("thread-id", "session-id", "session_id")
_PROCESS_KEY = os.urandom(32)


class Checkpoint(Struct, frozen=True):
    """The `state` that represents the first `message_count` messages, and the `blobs` it needs."""

    conversation_id: str
    state: bytes
    blobs: Blobs
    message_count: int
    history_digest: bytes


class _CheckpointEntry(Struct, frozen=True):
    checkpoint: Checkpoint
    expires_at: float
    size_bytes: int
    is_ambiguous: bool  # another checkpoint represented identical messages


def compute_owner_key(request: Request, token: str) -> bytes | None:
    """Return an HMAC of `token` and the thread of `request`, or None to disable checkpoints."""
    headers = request.headers
    thread = next(filter(None, map(headers.get, _THREAD_HEADERS)), None)
    if not thread or request.compaction or "x-openai-subagent" in headers:
        return None
    return hmac.digest(_PROCESS_KEY, encode([token, thread]), "sha256")


def compute_history_digest(request: Request, messages: Sequence[Message]) -> bytes:
    """Return a digest of the model, instructions and the replayed parts of `messages`."""
    normalized_messages = [
        [type(message).__name__, *map(_normalize_part, _get_replayed_parts(message))]
        for message in messages
    ]
    instructions = [part.text for part in request.system]
    return hashlib.sha256(encode([request.model, instructions, normalized_messages])).digest()


def _get_replayed_parts(message: Message) -> list[Text | Media | ToolCall | tuple[str, bool]]:
    if isinstance(message, ToolResults):
        return [
            part
            for result in message.results
            for part in ((result.call_id, result.is_error), *result.parts)
        ]
    if isinstance(message, Assistant) and not message.calls:
        return [Text("".join(part.text for part in message.parts if type(part) is Text))]
    return [part for part in message.parts if not isinstance(part, Reasoning)]


def _normalize_part(part: Text | Media | ToolCall | tuple[str, bool]) -> object:
    if isinstance(part, Text):
        return part.text
    if isinstance(part, ToolCall):
        return part.id, part.name, part.arguments
    return (part.data, part.url) if isinstance(part, Media) else part


class CheckpointCache:
    """The latest checkpoint of each owner. The oldest entries are evicted first."""

    def __init__(self) -> None:
        self._entries: dict[bytes, _CheckpointEntry] = {}

    def find_checkpoint(self, owner_key: bytes, request: Request) -> Checkpoint | None:
        """Return the checkpoint of `owner_key`, if `request` continues exactly its history."""
        entry = self._entries.get(owner_key)
        if entry is None or entry.is_ambiguous or entry.expires_at < time.monotonic():
            return None
        checkpoint, messages = entry.checkpoint, request.messages
        if checkpoint.message_count >= len(messages):
            return None
        is_match = (
            compute_history_digest(request, messages[: checkpoint.message_count])
            == checkpoint.history_digest
        )
        return checkpoint if is_match else None

    def store_checkpoint(self, owner_key: bytes, checkpoint: Checkpoint) -> None:
        """Store `checkpoint` under `owner_key`, and evict expired and excess entries."""
        entries, now = self._entries, time.monotonic()
        previous_entry = entries.pop(owner_key, None)
        is_ambiguous = (
            previous_entry is not None
            and previous_entry.checkpoint.history_digest == checkpoint.history_digest
        )
        size_bytes = len(checkpoint.state) + sum(map(len, checkpoint.blobs.values()))
        if size_bytes <= MAX_TOTAL_BYTES:
            entries[owner_key] = _CheckpointEntry(
                checkpoint, now + TTL_SECONDS, size_bytes, is_ambiguous
            )
        total_bytes = sum(entry.size_bytes for entry in entries.values())
        for oldest_key, entry in list(entries.items()):
            if (
                len(entries) <= MAX_ENTRY_COUNT
                and total_bytes <= MAX_TOTAL_BYTES
                and entry.expires_at > now
            ):
                break
            total_bytes -= entries.pop(oldest_key).size_bytes

    def delete_checkpoint(self, owner_key: bytes) -> None:
        """Delete the checkpoint of `owner_key`."""
        self._entries.pop(owner_key, None)
