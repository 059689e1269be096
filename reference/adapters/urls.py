"""Encoding of a client's model name for a provider's URL."""

from urllib.parse import quote

from reference.model.errors import build_invalid_request_error


def encode_model_segment(model: str, safe: str = "") -> str:
    """Return `model` as one path segment, with the characters in `safe` unescaped.

    Raises a 400 for a name that a server could resolve to another path.
    """
    if not model.isprintable() or {"", ".", ".."} & set(model.split("/")):
        raise build_invalid_request_error(f"`model` is not a valid name: {model[:100]!r}.", "model")
    return quote(model, safe=safe)
