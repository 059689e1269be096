"""The request validation rules of Converse."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import wraps
from itertools import pairwise

from conformance.model import cloud_sources
from conformance.model.json_data import Json, as_object, as_objects, as_string, get_path
from conformance.wires.anthropic import rules as claude_rules
from conformance.wires.base import get_messages
from conformance.wires.bedrock.converse.request import convert_to_messages
from conformance.wires.bedrock.sigv4 import check_signature
from conformance.wires.rules import Rule, define_rule
from conformance.wires.upstream_request import UpstreamRequest

# The members of the union `ContentBlock`.
BLOCK_MEMBERS = frozenset(
    {"text", "image", "document", "video", "audio", "toolUse", "toolResult", "guardContent"}
    | {"cachePoint", "reasoningContent", "citationsContent", "searchResult"}
    | {"toolAddition", "toolRemoval"}
)
TOOL_NAME_PATTERN = "[a-zA-Z0-9_-]+"
CALL_ID_PATTERN = "[a-zA-Z0-9_.:-]+"
MAX_IDENTIFIER_LENGTH = 64
_MAX_CACHE_POINTS = 4
_UNSPECIFIED_MAX_TOKENS = 1_000_000  # `maxTokens` defaults to the model's maximum


def _get_blocks(upstream_request: UpstreamRequest) -> list[Json]:
    messages = get_messages(upstream_request)
    return [block for message in messages for block in as_objects(message.get("content"))]


def _get_tools(upstream_request: UpstreamRequest) -> list[Json]:
    return as_objects(get_path(upstream_request.body, "toolConfig", "tools"))


@define_rule("BC1", source=cloud_sources.BEDROCK_SERVICE_MODEL)
def check_request_shape(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Messages, content blocks, tools and sampling parameters match the service model."""
    body, prompt = upstream_request.body, upstream_request.prompt
    for message in get_messages(upstream_request):
        if message.get("role") not in ("user", "assistant", "system"):
            yield f"the role {message.get('role')!r}"
        if not isinstance(message.get("content"), list):
            yield "`content` is not a list"
    for block in _get_blocks(upstream_request):
        if len(block.keys() & BLOCK_MEMBERS) != 1:
            yield f"a content block with the members {sorted(block)}"
    if any(block.get("text") == "" for block in as_objects(body.get("system"))):
        yield "an empty system text"
    if body.get("toolConfig") and not _get_tools(upstream_request):
        yield "`toolConfig` has no tools"
    if any(
        get_path(tool, "toolSpec", "description") == "" for tool in _get_tools(upstream_request)
    ):
        yield "an empty tool description"
    for name, value in (("temperature", prompt.temperature), ("topP", prompt.top_p)):
        if isinstance(value, int | float) and not 0 <= value <= 1:
            yield f"{name} {value}"


@define_rule("BC2", source=cloud_sources.BEDROCK_SERVICE_MODEL)
def check_identifiers(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A tool name has 1 to 64 of `a-zA-Z0-9_-`. A tool-use id may also have `.` and `:`."""
    prompt = upstream_request.prompt
    for pattern, values in (
        (TOOL_NAME_PATTERN, [tool.name for tool in prompt.functions]),
        (TOOL_NAME_PATTERN, [call.name for call in prompt.calls]),
        (CALL_ID_PATTERN, [call.id for call in prompt.calls]),
    ):
        for value in values:
            if len(value) > MAX_IDENTIFIER_LENGTH or not re.fullmatch(pattern, value):
                yield repr(value)


@define_rule("BC3", source=cloud_sources.CONVERSE_TOOL_CONFIG)
def check_tool_config(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`toolConfig` is defined if the messages have `toolUse` or `toolResult` blocks."""
    prompt = upstream_request.prompt
    if (prompt.calls or prompt.results) and not upstream_request.body.get("toolConfig"):
        yield "`toolConfig` is absent"


@define_rule("BC4", source=cloud_sources.CONVERSE_BLANK_TEXT)
def check_empty_text(upstream_request: UpstreamRequest) -> Iterator[str]:
    """No text block of a message is empty."""
    if any(block.get("text") == "" for block in _get_blocks(upstream_request)):
        yield "the text field in a ContentBlock is blank"


@define_rule("BC5", source=cloud_sources.CONVERSE_RESULT_JSON)
def check_result_json(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The `json` member of a tool result is an object."""
    for block in _get_blocks(upstream_request):
        for part in as_objects(get_path(block, "toolResult", "content")):
            if not isinstance(part.get("json", {}), dict):
                yield repr(part["json"])


@define_rule("BC6", source=cloud_sources.BEDROCK_PROMPT_CACHING)
def check_cache_point_count(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A request has at most four cache points."""
    blocks = (
        *_get_tools(upstream_request),
        *as_objects(upstream_request.body.get("system")),
        *_get_blocks(upstream_request),
    )
    if (point_count := sum("cachePoint" in block for block in blocks)) > _MAX_CACHE_POINTS:
        yield f"{point_count} cache points"


@define_rule("BC7", source=cloud_sources.CONVERSE_ALTERNATION)
def check_role_alternation(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A conversation starts with a user message, and then alternates between the two roles."""
    roles = [as_string(message.get("role")) for message in get_messages(upstream_request)]
    for index, (previous_role, role) in enumerate(pairwise(["assistant", *roles])):
        if role == previous_role:
            yield f"messages.{index} has the role {role}"


def _adapt_claude_rule(rule: Rule) -> Rule:
    """Return the Messages `rule`, applied to the request that Bedrock sends to a Claude model."""

    @wraps(rule.check)
    def check_converted_request(upstream_request: UpstreamRequest) -> Iterator[str]:
        model = as_string(upstream_request.prompt.model)
        if "claude" in model:
            body = {"max_tokens": _UNSPECIFIED_MAX_TOKENS}
            body |= convert_to_messages(as_object(upstream_request.body), model)
            yield from rule.check(replace(upstream_request, body=body))

    return replace(rule, check=check_converted_request)


_CLAUDE_RULES = (
    claude_rules.check_call_result_pairing,
    claude_rules.check_unique_call_ids,
    claude_rules.check_call_input_type,
    claude_rules.check_blank_messages,
    claude_rules.check_sampling_with_thinking,
    claude_rules.check_forced_tool_with_thinking,
    claude_rules.check_signatures,
    claude_rules.check_thinking_type,
    claude_rules.check_prefill,
    claude_rules.check_schema_root,
    claude_rules.check_thinking_budget,
)
_DEFAULT_RULES = (
    check_signature,
    check_request_shape,
    check_identifiers,
    check_tool_config,
    check_empty_text,
    check_result_json,
    check_cache_point_count,
    *map(_adapt_claude_rule, _CLAUDE_RULES),
)
# Recorded traffic has consecutive user messages that Bedrock accepted, so BC7 is not a default.
PROFILES = {
    "default": _DEFAULT_RULES,
    "alternating-roles": (*_DEFAULT_RULES, check_role_alternation),
}
