"""Pass-through of a provider's Messages events and errors."""

from reference.dialects import has_error_message
from reference.dialects.messages.writer import OVERFLOW_TEXT, PING
from reference.dialects.relay import FrameRelay
from reference.model.errors import CONTEXT_OVERFLOW, ProxyError
from reference.model.request import Json

# On the first text Claude Code compacts its history, and on the second it reduces `max_tokens`.
_RECOGNISED_OVERFLOW_TEXTS = (OVERFLOW_TEXT, "exceed context limit")


class MessagesRelay(FrameRelay):
    """The `Sink` of an untranslated Messages turn."""

    heartbeat = PING

    def encode_prefix(self, event_type: str) -> bytes:
        return b"event: %b\ndata: " % (event_type.encode() if event_type.isprintable() else b"ping")


def is_messages_error(document: Json, error: ProxyError) -> bool:
    """Return whether a Messages client handles the upstream `document` as it would `error`."""
    if document.get("type") != "error" or not has_error_message(document):
        return False
    message = document["error"]["message"]
    return error.code != CONTEXT_OVERFLOW or any(
        text in message for text in _RECOGNISED_OVERFLOW_TEXTS
    )
