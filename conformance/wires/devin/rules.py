"""The minimal validation rules of Devin's service. Its other rules are unconfirmed."""

from collections.abc import Iterator

from conformance.model import sources
from conformance.model.json_data import parse_json
from conformance.model.signing import is_valid_signature
from conformance.wires.devin import devin_pb2 as pb
from conformance.wires.rules import define_rule
from conformance.wires.upstream_request import UpstreamRequest


@define_rule("D0", source=sources.DEVIN_CLIENT)
def check_request_shape(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The body is one Connect frame, whose message has a model, a history and JSON schemas."""
    request = upstream_request.body
    if not request.chat_model_uid or not request.chat_message_prompts:
        yield "no such frame, no model or no history"
    for entry in request.chat_message_prompts:
        if entry.source == pb.NO_SOURCE:
            yield "a message with no source"
    for tool in request.tools:
        if not tool.name or not isinstance(parse_json(tool.json_schema_string), dict):
            yield f"the tool {tool.name!r}"


@define_rule("D1", needs_live=True)
def check_signatures(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A replayed signature accompanies the exact thinking text for which it was issued."""
    for reasoning_block in upstream_request.prompt.reasoning_blocks:
        if reasoning_block.signature and not is_valid_signature(
            reasoning_block.signature, reasoning_block.text
        ):
            yield repr(reasoning_block.signature)


PROFILES = {"default": (check_request_shape, check_signatures)}
