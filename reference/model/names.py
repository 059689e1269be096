"""Sanitisation of names and ids for wires. Distinct values stay distinct."""

import base64
import hashlib
import os
import re

_UNSAFE_CHARACTER_PATTERN = re.compile(r"[^A-Za-z0-9_-]")
_ESCAPE_PREFIX = "wpx_"
_MAX_LABEL_LENGTH = 64


def compute_digest(text: str, length: int = 8) -> str:
    """Return the first `length` hexadecimal digits of the SHA-256 of `text`."""
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def shorten_label(text: str | None) -> str | None:
    """Hash `text` if it exceeds OpenAI's length limit, as Claude Code's user id does."""
    return (
        compute_digest(text, _MAX_LABEL_LENGTH) if text and len(text) > _MAX_LABEL_LENGTH else text
    )


def generate_id(prefix: str) -> str:
    """Return a random id that starts with `prefix`."""
    return f"{prefix}_{os.urandom(12).hex()}"


def sanitize_id(text: str, max_length: int) -> str:
    """Return `text` as 1 to `max_length` of `[A-Za-z0-9_-]`, with a hash if it changed."""
    if 0 < len(text) <= max_length and not _UNSAFE_CHARACTER_PATTERN.search(text):
        return text
    return f"{_UNSAFE_CHARACTER_PATTERN.sub('_', text[: max_length - 9])}_{compute_digest(text)}"


def sanitize_name(text: str, max_length: int = 64) -> str:
    """Return `text` sanitised as by `sanitize_id`, starting with a letter or `_`."""
    if text[:1].isdigit() or text.startswith("-"):
        text = f"_{text}_{compute_digest(text)}"
    return sanitize_id(text, max_length)


def escape_id(call_id: str) -> str:
    """Reversibly encode `call_id` in characters that every client and provider accepts."""
    if not _UNSAFE_CHARACTER_PATTERN.search(call_id):
        return call_id
    return _ESCAPE_PREFIX + base64.urlsafe_b64encode(call_id.encode()).decode().rstrip("=")


def unescape_id(call_id: str) -> str:
    """Return the original of `call_id`, reversing `escape_id`."""
    if call_id.startswith(_ESCAPE_PREFIX):
        try:
            return (
                base64.urlsafe_b64decode(call_id[len(_ESCAPE_PREFIX) :] + "==").decode() or call_id
            )
        except ValueError:
            pass  # a client-generated id that happens to have the prefix
    return call_id
