"""The fields of a Responses response that the adapter decodes."""

from typing import Any

from msgspec import Raw, Struct

from reference.model.events import Finish, Stop, Usage
from reference.model.tools import parse_arguments

CALL_TYPES = ("function_call", "custom_tool_call", "tool_search_call")
# Any other reason is passed through unchanged.
STOP_REASONS = {
    "max_output_tokens": Stop.LENGTH,
    "max_tokens": Stop.LENGTH,
    "content_filter": Stop.FILTER,
}


class Item(Struct, gc=False):
    """The fields that identify an output item and determine whether it is complete."""

    type: str = ""
    id: str | None = None
    call_id: str | None = None
    status: str | None = None
    arguments: Any = None

    @property
    def is_incomplete_call(self) -> bool:
        if self.type not in CALL_TYPES:
            return False
        if self.status in ("incomplete", "in_progress"):
            return True
        is_complete = (
            isinstance(self.arguments, str) and parse_arguments(self.arguments) is not None
        )
        return self.type == "function_call" and not is_complete


class Details(Struct, gc=False):
    """Token details, or `incomplete_details`."""

    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None
    reason: str | None = None


class TokenCounts(Struct, gc=False):
    """A `usage` object."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    input_tokens_details: Details | None = None
    output_tokens_details: Details | None = None


class Response(Struct, gc=False):
    """A response object, with its output items undecoded."""

    status: str | None = None
    output: list[Raw] | None = None
    error: Any = None
    incomplete_details: Details | None = None
    usage: TokenCounts | None = None

    @property
    def neutral_usage(self) -> Usage:
        counts = self.usage or TokenCounts()
        input_details = counts.input_tokens_details or Details()
        return Usage(
            counts.input_tokens or 0,
            counts.output_tokens or 0,
            input_details.cached_tokens or 0,
            input_details.cache_write_tokens or 0,
            (counts.output_tokens_details or Details()).reasoning_tokens or 0,
        )

    def build_incomplete_finish(self) -> Finish:
        """Return the `Finish` for this incomplete response."""
        reason = (self.incomplete_details or Details()).reason or "unknown"
        stop = STOP_REASONS.get(reason, Stop.INCOMPLETE)
        return Finish(stop, self.neutral_usage, reason if stop is Stop.INCOMPLETE else None)


class EventHeader(Struct, gc=False):
    """The only field decoded for most events. The decoder still validates the JSON syntax."""

    type: str = ""


class ItemEvent(Struct, gc=False):
    """An event that adds or completes an item or its arguments."""

    output_index: int | None = None
    item: Item | None = None
    arguments: str | None = None


class TerminalEvent(Struct, gc=False):
    """An event that ends the response."""

    response: Response
