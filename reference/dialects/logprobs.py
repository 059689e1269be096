"""Log probabilities in the format that Chat and Responses share."""

from reference.model.answer import Item
from reference.model.events import TokenLogprob
from reference.model.request import Json


def build_logprobs(item: Item) -> list[Json]:
    """Return the log probabilities of the message `item`."""
    return [
        _build_token(entry) | {"top_logprobs": list(map(_build_token, entry.top_logprobs or ()))}
        for entry in item.logprobs or ()
    ]


def _build_token(entry: TokenLogprob) -> Json:
    token_bytes = entry.bytes or list(entry.token.encode())
    return {"token": entry.token, "logprob": entry.logprob, "bytes": token_bytes}
