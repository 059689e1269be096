"""Parsing of Gemini's `logprobsResult`."""

from collections.abc import Iterator

from msgspec import Struct

from reference.model.events import TokenLogprob


class _Token(Struct, rename="camel"):
    token: str = ""
    log_probability: float = 0


class _Alternatives(Struct):
    candidates: list[_Token] = []


class LogprobsResult(Struct, rename="camel"):
    """The chosen tokens of one chunk, and the alternatives at the same indices."""

    chosen_candidates: list[_Token] = []
    top_candidates: list[_Alternatives] = []

    def convert_to_events(self) -> Iterator[TokenLogprob]:
        """Yield one event for each chosen token."""
        for index, chosen_token in enumerate(self.chosen_candidates):
            alternatives = [
                TokenLogprob(token.token, token.log_probability)
                for entry in self.top_candidates[index : index + 1]
                for token in entry.candidates
            ]
            yield TokenLogprob(
                chosen_token.token, chosen_token.log_probability, top_logprobs=alternatives
            )
