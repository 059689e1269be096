"""The minimal validation rules for a run. Cursor's detailed rules are unknown."""

from collections.abc import Iterator

from conformance.model import sources
from conformance.wires.cursor.run import Run
from conformance.wires.rules import define_rule
from conformance.wires.upstream_request import UpstreamRequest


@define_rule("CU0", source=sources.CURSOR_SCHEMA)
def check_request_shape(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A run is a Connect stream of protobuf that opens with a model and an action."""
    run: Run = upstream_request.body
    if not (content_type := upstream_request.request.headers.get("content-type", "")).startswith(
        "application/connect"
    ):
        yield f"the content type is {content_type!r}"
    elif run.undecodable_count:
        yield "a message is not protobuf"
    elif not (run.first_message and run.first_message.HasField("run")):
        yield "the first message is not a run request"
    elif not run.model:
        yield "no model is named"
    elif not run.request.action.WhichOneof("action"):
        yield "there is no action"


@define_rule("CU1", source=sources.CURSOR_SCHEMA)
def check_blobs_returned(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The client returns every blob that its run references, before the timeout."""
    run: Run = upstream_request.body
    yield from (f"blob {key.hex()} is missing" for key, data in run.blobs.items() if data is None)


PROFILES = {"default": [check_request_shape, check_blobs_returned]}
