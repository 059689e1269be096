"""Parsing of log probabilities in OpenAI's format."""

from msgspec import ValidationError, convert

from reference.model.events import TokenLogprob


def read_logprobs(entries: object) -> list[TokenLogprob]:
    """Return `entries` as events, or none if a compatible service uses another format."""
    try:
        return convert(entries, list[TokenLogprob])
    except ValidationError:
        return []
