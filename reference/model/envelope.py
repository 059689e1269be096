"""The envelope in which reasoning and provider state pass through a client.

It is encoded, not encrypted: it contains only what the provider sent to this client.
"""

import base64

import msgspec

from reference.model.request import Reasoning

ENVELOPE_PREFIX = "wp1:"
COMPACTION_PREFIX = "wpc1:"
_decode_json = msgspec.json.Decoder(Reasoning).decode


def is_envelope(envelope: str) -> bool:
    """Return whether `envelope` has one of the proxy's prefixes."""
    return envelope.startswith((ENVELOPE_PREFIX, COMPACTION_PREFIX))


def encode_reasoning(reasoning: Reasoning) -> str:
    """Return the envelope for `reasoning`."""
    return ENVELOPE_PREFIX + base64.b64encode(msgspec.json.encode(reasoning)).decode()


def decode_reasoning(envelope: str | None) -> Reasoning | None:
    """Return the reasoning in `envelope`, or None if it is not a valid envelope."""
    if envelope is None or not envelope.startswith(ENVELOPE_PREFIX):
        return None
    try:
        return _decode_json(base64.b64decode(envelope[len(ENVELOPE_PREFIX) :]))
    except ValueError, RecursionError:
        return None


def encode_summary(summary: str) -> str:
    """Return the envelope for the compaction `summary`."""
    return COMPACTION_PREFIX + base64.b64encode(summary.encode()).decode()


def decode_summary(envelope: str) -> str | None:
    """Return the user message for the compaction `envelope`, or None if it is not valid."""
    if not envelope.startswith(COMPACTION_PREFIX):
        return None
    try:
        summary = base64.b64decode(envelope[len(COMPACTION_PREFIX) :]).decode()
    except ValueError:
        return None
    return f"The conversation so far was replaced by this summary:\n\n{summary}"
