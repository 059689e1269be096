"""The request validation rules of Anthropic's API."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from conformance.model import sources
from conformance.model.json_data import (
    Json,
    as_int,
    as_object,
    as_objects,
    as_string,
    get_path,
    walk_objects,
)
from conformance.model.signing import is_valid_signature
from conformance.wires.anthropic.binding import check_thinking_prefix
from conformance.wires.anthropic.request import get_blocks, is_thinking_enabled
from conformance.wires.base import get_messages
from conformance.wires.rules import Rule, define_rule
from conformance.wires.upstream_request import UpstreamRequest

_BLOCK_KEYS = {
    "text": {"text", "citations"},
    "image": {"source", "transformations"},
    "thinking": {"thinking", "signature"},
    "redacted_thinking": {"data"},
    "tool_use": {"id", "name", "input", "caller", "toolset_name"},
    "tool_result": {"tool_use_id", "content", "is_error", "toolset_name"},
}
_FOREIGN_FIELDS = [
    "frequency_penalty",
    "include",
    "input",
    "instructions",
    "max_completion_tokens",
    "max_output_tokens",
    "parallel_tool_calls",
    "presence_penalty",
    "prompt_cache_key",
    "reasoning",
    "reasoning_effort",
    "response_format",
    "seed",
    "stop",
    "store",
    "stream_options",
    "text",
    "user",
]
_IMAGE_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")


def _merge_turns(upstream_request: UpstreamRequest) -> list[tuple[str, list[Json]]]:
    """Merge adjacent messages with the same role, as the service does before validation."""
    return [
        (role, [block for message in group for block in get_blocks(message.get("content"))])
        for role, group in groupby(
            get_messages(upstream_request), lambda message: as_string(message.get("role"))
        )
    ]


def _get_blocks(upstream_request: UpstreamRequest) -> list[Json]:
    return [block for _, turn in _merge_turns(upstream_request) for block in turn]


def _get_field_values(blocks: list[Json], block_type: str, field: str) -> list[str]:
    return [as_string(block.get(field)) for block in blocks if block.get("type") == block_type]


def _parse_model_version(upstream_request: UpstreamRequest) -> tuple[int, int] | None:
    match = re.search(
        r"claude-[a-z]+-(\d)(?:[-.](\d)(?!\d))?", as_string(upstream_request.body.get("model"))
    )
    return (int(match[1]), int(match[2] or 0)) if match else None


@define_rule("AN0", source=sources.MESSAGES_REQUEST)
def check_request_shape(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The body has a model, `max_tokens` and messages, and only what the API documents."""
    body = upstream_request.body
    if (
        not as_string(body.get("model"))
        or (as_int(body.get("max_tokens")) < 1 and body.get("max_tokens") != 0)  # 0 fills the cache
        or not _merge_turns(upstream_request)
    ):
        yield "no model, max_tokens or messages"
    yield from (f"the field {name}" for name in _FOREIGN_FIELDS if name in body)
    for role, _ in _merge_turns(upstream_request):
        if role not in ("user", "assistant", "system"):
            yield f"the role {role!r}"
    for node in walk_objects(body.get("messages")):
        source = as_object(node.get("source")) if node.get("type") == "image" else {}
        if source.get("type") == "base64" and source.get("media_type") not in _IMAGE_TYPES:
            yield f"the image type {source.get('media_type')!r}"
        if as_string(source.get("data") or source.get("url")).startswith("data:"):
            yield "a data URL as an image source"
    name_counts = Counter(tool.name for tool in upstream_request.prompt.functions if tool.name)
    for name, occurrence_count in name_counts.items():
        if occurrence_count > 1 or not re.fullmatch(r"[A-Za-z0-9_-]{1,128}", name):
            yield f"the tool name {name!r}, declared {occurrence_count} times"


@define_rule("AN1", source="https://github.com/aliasrobotics/cai/issues/182")
def check_call_result_pairing(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Every `tool_use` has its `tool_result` in the next message, and the reverse."""
    for (_, previous_blocks), (role, next_blocks) in pairwise(
        [("", []), *_merge_turns(upstream_request), ("", [])]
    ):
        call_ids = set(_get_field_values(previous_blocks, "tool_use", "id"))
        result_ids = set(_get_field_values(next_blocks, "tool_result", "tool_use_id"))
        if role != "system":
            yield from (f"{call_id} is unpaired" for call_id in sorted(call_ids ^ result_ids))


@define_rule("AN2", source="https://github.com/apify/tester-mcp-client/issues/12")
def check_results_first(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Tool results precede all other blocks in their message."""
    for _, blocks in _merge_turns(upstream_request):
        for previous_block, next_block in pairwise(blocks):
            if (
                next_block.get("type") == "tool_result"
                and previous_block.get("type") != "tool_result"
            ):
                yield f"a {previous_block.get('type')} block before a result"


@define_rule("AN3", source=sources.CALL_ID_CHARACTERS)
def check_call_id_characters(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A tool-use id has only letters, digits, underscores and hyphens."""
    return (
        repr(call.id)
        for call in upstream_request.prompt.calls
        if not re.fullmatch(r"[A-Za-z0-9_-]+", call.id)
    )


@define_rule("AN4", source=sources.DUPLICATE_CALL_IDS)
def check_unique_call_ids(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Tool-use ids are unique in the request."""
    id_counts = Counter(call.id for call in upstream_request.prompt.calls)
    return (
        f"{call_id} is used {occurrence_count} times"
        for call_id, occurrence_count in id_counts.items()
        if occurrence_count > 1
    )


@define_rule(
    "AN5",
    source="https://platform.claude.com/docs/en/agents-and-tools/tool-use/handle-tool-calls.md",
)
def check_call_input_type(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`tool_use.input` is an object."""
    return (
        repr(call.arguments)
        for call in upstream_request.prompt.calls
        if not isinstance(call.arguments, dict)
    )


@define_rule("AN6", source=sources.EMPTY_CONTENT_PROBES)
def check_empty_text_blocks(upstream_request: UpstreamRequest) -> Iterator[str]:
    """No text block has empty text."""
    for container in (
        *get_messages(upstream_request),
        {"content": upstream_request.body.get("system")},
    ):
        if "" in _get_field_values(as_objects(container.get("content")), "text", "text"):
            yield f"in {container.get('role', 'system')} content"


@define_rule("AN7", source=sources.EMPTY_CONTENT_PROBES)
def check_blank_messages(upstream_request: UpstreamRequest) -> Iterator[str]:
    """No message or system prompt is only whitespace, and no user message is empty."""
    for role, blocks in (
        *_merge_turns(upstream_request),
        ("system", get_blocks(upstream_request.body.get("system"))),
    ):
        texts = _get_field_values(blocks, "text", "text")
        text = "".join(texts)
        if len(texts) == len(blocks) and not text.strip() and (text or role == "user"):
            yield f"a blank {role} message"


@define_rule("AN8", source=sources.MESSAGES_THINKING_BUDGET)
def check_thinking_budget(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`budget_tokens` is at least 1,024 and below `max_tokens`."""
    budget_tokens = as_int(get_path(upstream_request.body, "thinking", "budget_tokens"))
    max_tokens = as_int(upstream_request.body.get("max_tokens"))
    is_interleaved = "interleaved-thinking" in upstream_request.request.headers.get(
        "anthropic-beta", ""
    )
    is_budgeted = get_path(upstream_request.body, "thinking", "type") == "enabled"
    if is_budgeted and (
        budget_tokens < 1024 or (budget_tokens >= max_tokens and not is_interleaved)
    ):
        yield f"a budget of {budget_tokens} with max_tokens {max_tokens}"


@define_rule("AN9", source=sources.THINKING_WITH_TEMPERATURE)
def check_sampling_with_thinking(upstream_request: UpstreamRequest) -> Iterator[str]:
    """With thinking on, `temperature` is absent or 1, and `top_p` absent or at least 0.95."""
    temperature, top_p = (
        upstream_request.body.get("temperature"),
        upstream_request.body.get("top_p"),
    )
    if is_thinking_enabled(upstream_request.body) and temperature not in (None, 1):
        yield f"temperature {temperature}"
    if is_thinking_enabled(upstream_request.body) and isinstance(top_p, float) and top_p < 0.95:
        yield f"top_p {top_p}"


@define_rule("AN10", source="https://qiita.com/yureki_lab/items/71290ff34d4160124d96")
def check_forced_tool_with_thinking(upstream_request: UpstreamRequest) -> Iterator[str]:
    """With budgeted thinking on, no tool is forced and `top_k` is not set."""
    choice = get_path(upstream_request.body, "tool_choice", "type")
    is_budgeted = get_path(upstream_request.body, "thinking", "type") == "enabled"
    if is_budgeted and (choice in ("any", "tool") or "top_k" in upstream_request.body):
        yield f"tool_choice {choice}, top_k {upstream_request.body.get('top_k')}"


@define_rule("AN11", source=sources.MODIFIED_THINKING_BLOCKS, needs_live=True)
def check_signatures(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A replayed thinking block has the signature that was issued for its exact text."""
    for reasoning_block in upstream_request.prompt.reasoning_blocks:
        if not is_valid_signature(reasoning_block.signature or "", reasoning_block.text):
            yield f"{reasoning_block.text!r} is signed {reasoning_block.signature!r}"


@define_rule("AN14", source=sources.ANTHROPIC_THINKING_ERRORS)
def check_thinking_type(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Claude 4.7 and later reject budgeted thinking; 4.5 and earlier reject adaptive thinking."""
    version, thinking_type = (
        _parse_model_version(upstream_request),
        get_path(upstream_request.body, "thinking", "type"),
    )
    if (
        version
        and thinking_type == ("enabled" if version >= (4, 7) else "adaptive")
        and version != (4, 6)
    ):
        yield f"{thinking_type} on {upstream_request.body['model']}"


@define_rule("AN15", source=sources.ANTHROPIC_PREFILL_ERROR)
def check_prefill(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Claude 4.6 and later reject a final assistant message that has only text."""
    role, blocks = (_merge_turns(upstream_request) or [("", [])])[-1]
    is_prefill = role == "assistant" and all(block.get("type") == "text" for block in blocks)
    if is_prefill and (_parse_model_version(upstream_request) or (0, 0)) >= (4, 6):
        yield f"on {upstream_request.body['model']}"


@define_rule("AN16", source="https://github.com/dearlordylord/huly-mcp/issues/66")
def check_schema_root(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`input_schema` is an object schema with no `oneOf`, `anyOf` or `allOf` at its root."""
    for tool in as_objects(upstream_request.body.get("tools")):
        schema = as_object(tool.get("input_schema"))
        is_object_schema = schema.get("type") == "object" and not {"oneOf", "anyOf", "allOf"} & set(
            schema
        )
        if tool.get("type") in (None, "custom", "function") and not is_object_schema:
            yield f"the tool {tool.get('name')}"


@define_rule("AN17", source="https://github.com/BerriAI/litellm/pull/30480")
def check_cache_marker_count(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A request has at most four `cache_control` markers."""
    containers = (
        *_get_blocks(upstream_request),
        *as_objects(upstream_request.body.get("system")),
        *as_objects(upstream_request.body.get("tools")),
    )
    if (marker_count := sum(bool(container.get("cache_control")) for container in containers)) > 4:
        yield f"{marker_count} markers"


@define_rule("AN18", source="https://github.com/anthropics/claude-code/issues/4378")
def check_block_keys(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A content block has no unknown keys, and no type from another API."""
    for block in _get_blocks(upstream_request):
        block_type = as_string(block.get("type"))
        if block_type in ("input_text", "output_text", "input_image", "image_url"):
            yield f"a block of type {block_type}"
        allowed_keys = _BLOCK_KEYS.get(block_type, set(block)) | {"type", "cache_control"}
        yield from (f"{key} in a {block_type} block" for key in block if key not in allowed_keys)


@define_rule("AN19", source=sources.NONE_WITH_PARALLEL_FLAG)
def check_tool_choice_none(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`tool_choice` of type `none` does not have `disable_parallel_tool_use`."""
    choice = as_object(upstream_request.body.get("tool_choice"))
    if choice.get("type") == "none" and "disable_parallel_tool_use" in choice:
        yield "both are set"


_DEFAULT_RULES = (
    check_request_shape,
    check_call_result_pairing,
    check_results_first,
    check_call_id_characters,
    check_unique_call_ids,
    check_call_input_type,
    check_empty_text_blocks,
    check_blank_messages,
    check_thinking_budget,
    check_sampling_with_thinking,
    check_forced_tool_with_thinking,
    check_signatures,
    check_thinking_prefix,
    check_thinking_type,
    check_prefill,
    check_schema_root,
    check_cache_marker_count,
    check_block_keys,
    check_tool_choice_none,
)
PROFILES: Mapping[str, Sequence[Rule]] = {"default": _DEFAULT_RULES}
