"""Detection of scripted responses that have no non-streaming form."""

from conformance.model.conversation import parse_arguments
from conformance.model.script import Canned, Frame, Reply, Response, Step, ToolCall

_STREAM_CONTENT_TYPES = ("text/event-stream", "application/x-ndjson")


def requires_stream(response: Response) -> bool:
    """Return whether a provider can send `response` only to a streaming request."""
    if isinstance(response, Canned):
        return response.headers.get("content-type", "").startswith(_STREAM_CONTENT_TYPES)
    return isinstance(response, Reply) and any(map(_is_stream_step, response.steps))


def _is_stream_step(step: Step) -> bool:
    if isinstance(step, ToolCall):
        # Most non-streaming responses encode arguments as an object, which cannot be malformed.
        return isinstance(parse_arguments(step.arguments_text or "{}"), str)
    return isinstance(step, Frame | bytes)
