"""The request validation rules of Kiro on which secondary sources agree."""

import re
from collections.abc import Iterator
from itertools import pairwise

from conformance.model import sources
from conformance.model.json_data import as_string, get_path
from conformance.model.signing import is_valid_signature
from conformance.wires.kiro.request import (
    ASSISTANT,
    USER,
    get_entries,
    get_tool_results,
    get_tool_uses,
    parse_tools,
)
from conformance.wires.rules import define_rule
from conformance.wires.upstream_request import UpstreamRequest

_IDENTIFIER_PATTERN = re.compile(r"[A-Za-z0-9_-]{1,64}")
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


@define_rule("K0", source=sources.KIRO_TYPES)
def check_request_shape(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The body is a `conversationState` of the documented shape, which ends with a user turn."""
    entries = get_entries(upstream_request.body)
    if (
        not get_path(upstream_request.body, "conversationState", "chatTriggerType")
        or USER not in entries[-1]
    ):
        yield "no chatTriggerType, or no current message"
    for index, entry in enumerate(entries):
        if list(entry) not in ([USER], [ASSISTANT]):
            yield f"turn {index} has the members {list(entry)}"
        elif not isinstance(get_path(entry, *entry, "content"), str):
            yield f"the content of turn {index} is not a string"
    for call in upstream_request.prompt.calls:
        if not isinstance(call.arguments, dict):
            yield f"the input of {call.id} is not an object"


@define_rule("K1", source=sources.KIRO_HISTORY)
def check_role_alternation(upstream_request: UpstreamRequest) -> Iterator[str]:
    """User and assistant turns alternate, starting with a user turn."""
    for index, entry in enumerate(get_entries(upstream_request.body)):
        if (USER, ASSISTANT)[index % 2] not in entry:
            yield f"turn {index}"
            return


@define_rule("K2")
def check_empty_turns(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Every turn has text, an image, a tool use or a tool result."""
    for index, entry in enumerate(get_entries(upstream_request.body)):
        text = as_string(
            get_path(entry, USER, "content") or get_path(entry, ASSISTANT, "content")
        ).strip()
        if not (
            text
            or get_path(entry, USER, "images")
            or get_tool_uses(entry)
            or get_tool_results(entry)
        ):
            yield f"turn {index}"


@define_rule("K3", source=sources.KIRO_HISTORY)
def check_use_result_pairing(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The tool results of a turn match exactly the tool uses of the previous turn."""
    for previous_entry, entry in pairwise([{}, *get_entries(upstream_request.body)]):
        use_ids = sorted(
            as_string(tool_use.get("toolUseId")) for tool_use in get_tool_uses(previous_entry)
        )
        result_ids = sorted(
            as_string(result.get("toolUseId")) for result in get_tool_results(entry)
        )
        if use_ids != result_ids:
            yield f"the uses {use_ids} have the results {result_ids}"


@define_rule("K4", source=(sources.KIRO_LONG_TOOL_NAMES, sources.KIRO_TOOL_NAMES))
def check_names_and_ids(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Tool names and tool use ids are unique, of 1 to 64 letters, digits, `_` and `-`."""
    names = [tool.name for tool in parse_tools(upstream_request.body)]
    for identifiers in (names, [call.id for call in upstream_request.prompt.calls]):
        yield from (
            repr(identifier)
            for identifier in identifiers
            if not _IDENTIFIER_PATTERN.fullmatch(identifier)
        )
        if len(set(identifiers)) < len(identifiers):
            yield f"a duplicate in {identifiers}"


@define_rule("K5", source=(sources.KIRO_TYPES, sources.KIRO_TOOL_SCHEMAS))
def check_tool_declarations(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A tool has a description, and its schema is of type object."""
    for tool in parse_tools(upstream_request.body):
        if not tool.description or tool.schema.get("type") != "object":
            yield tool.name


@define_rule("K6", source=sources.KIRO_TYPES)
def check_image_formats(upstream_request: UpstreamRequest) -> Iterator[str]:
    """An image is bare base64, in the format png, jpeg, gif or webp."""
    for image in upstream_request.prompt.media:
        if image.media_type not in _IMAGE_TYPES or image.data.startswith("data:"):
            yield f"{image.media_type}, {image.data[:24]}"


@define_rule("K7", source=sources.KIRO_SIGNATURES, needs_live=True)
def check_signatures(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Reasoning that is replayed with its text has the signature that was issued for that text."""
    for reasoning_block in upstream_request.prompt.reasoning_blocks:
        has_content = reasoning_block.text or reasoning_block.redacted
        if has_content and not is_valid_signature(
            reasoning_block.signature or "", reasoning_block.text
        ):
            yield repr(reasoning_block.signature)


PROFILES = {
    "default": (
        check_request_shape,
        check_role_alternation,
        check_empty_turns,
        check_use_result_pairing,
        check_names_and_ids,
        check_tool_declarations,
        check_image_formats,
        check_signatures,
    )
}
