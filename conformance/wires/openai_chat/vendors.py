"""Vendor-specific request validation rules for Chat Completions."""

import re
from collections.abc import Iterator
from itertools import pairwise

from conformance.model import sources
from conformance.model.json_data import Json, as_list, as_object, as_objects, as_string, get_path
from conformance.wires.base import get_messages
from conformance.wires.openai_chat.effort_rules import check_groq_effort, check_tools_with_reasoning
from conformance.wires.openai_chat.rules import COMMON_RULES
from conformance.wires.rules import define_rule
from conformance.wires.schemas import walk_subschemas
from conformance.wires.upstream_request import UpstreamRequest

_MAX_TOOL_COUNT = 128
_JSON_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")


def _matches_model(upstream_request: UpstreamRequest, pattern: str) -> bool:
    return re.search(pattern, as_string(upstream_request.body.get("model"))) is not None


def _get_present_fields(container: Json, *names: str) -> list[str]:
    return [name for name in names if container.get(name) is not None]


def _find_message_fields(upstream_request: UpstreamRequest, name: str) -> Iterator[str]:
    for index, message in enumerate(get_messages(upstream_request)):
        if _get_present_fields(message, name):
            yield f"{name} in message {index}"


def _find_call_messages(upstream_request: UpstreamRequest) -> list[tuple[int, Json]]:
    return [
        (index, message)
        for index, message in enumerate(get_messages(upstream_request))
        if message.get("tool_calls")
    ]


def _get_role_pairs(upstream_request: UpstreamRequest) -> Iterator[tuple[str, str]]:
    return pairwise(as_string(message.get("role")) for message in get_messages(upstream_request))


def _walk_schemas(upstream_request: UpstreamRequest) -> Iterator[Json]:
    return (
        node for tool in upstream_request.prompt.functions for node in walk_subschemas(tool.schema)
    )


def _is_thinking_enabled(upstream_request: UpstreamRequest) -> bool:
    is_disabled = (
        get_path(upstream_request.body, "thinking", "type") == "disabled"
        or upstream_request.prompt.effort == "none"
    )
    return not is_disabled and _matches_model(
        upstream_request, r"^deepseek-(?!chat)|thinking|k2[.-][5-9]"
    )


@define_rule("OC4", source="https://github.com/microsoft/autogen/issues/6377")
def check_call_id_length(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A tool-call id has at most 40 characters."""
    return (repr(call.id) for call in upstream_request.prompt.calls if len(call.id) > 40)


@define_rule("OC6", source="https://github.com/musistudio/claude-code-router/issues/686")
def check_tool_count(upstream_request: UpstreamRequest) -> Iterator[str]:
    """There are at most 128 tools, and at most 128 calls in one message."""
    lists = (
        upstream_request.body.get("tools"),
        *(message["tool_calls"] for _, message in _find_call_messages(upstream_request)),
    )
    return (
        f"{len(entries)} entries"
        for entries in map(as_list, lists)
        if len(entries) > _MAX_TOOL_COUNT
    )


@define_rule(
    "OC9",
    source="https://dev.to/dev_in_the_fog/why-llm-structured-output-strict-mode-rejects-valid-json-schema-additionalproperties-required-o54",
)
def check_strict_schemas(upstream_request: UpstreamRequest) -> Iterator[str]:
    """In a strict tool, every object has `additionalProperties: false` and no optional property."""
    for tool in upstream_request.prompt.functions:
        for node in walk_subschemas(tool.schema) if tool.strict else ():
            is_optional = any(
                name not in as_list(node.get("required"))
                for name in as_object(node.get("properties"))
            )
            is_open = node.get("additionalProperties") is not False
            if node.get("type") == "object" and (is_open or is_optional):
                yield f"the tool {tool.name}"


@define_rule("OC10", source="https://github.com/decolua/9router/issues/846")
def check_token_limit_field(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The o-series and GPT-5 accept `max_completion_tokens` and reject `max_tokens`."""
    return iter(
        _get_present_fields(upstream_request.body, "max_tokens")
        if _matches_model(upstream_request, r"^(o\d|gpt-5)")
        else ()
    )


@define_rule("OC11", source="https://portkey.ai/error-library/unsupported-parameter-error-10521")
def check_o1_temperature(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The o1 series rejects any `temperature` other than 1."""
    if _matches_model(upstream_request, "^o1") and upstream_request.prompt.temperature not in (
        None,
        1,
    ):
        yield f"temperature is {upstream_request.prompt.temperature}"


@define_rule("OC12", source="https://github.com/MiniMax-AI/minimax-code/issues/194")
def check_empty_tool_list(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`tools` is never an empty list."""
    if upstream_request.body.get("tools") == []:
        yield "tools is empty"


@define_rule("DS1", source="https://github.com/anomalyco/opencode/issues/24722")
def check_reasoning_replay(upstream_request: UpstreamRequest) -> Iterator[str]:
    """In thinking mode, a turn that called tools is replayed with its `reasoning_content`."""
    indexes = (
        index
        for index, message in _find_call_messages(upstream_request)
        if not _get_present_fields(message, "reasoning_content")
    )
    return (f"message {index}" for index in indexes if _is_thinking_enabled(upstream_request))


@define_rule("DS2", source="https://github.com/earendil-works/pi/issues/1048")
def check_developer_role(upstream_request: UpstreamRequest) -> Iterator[str]:
    """There is no `developer` role."""
    return (
        f"message {index}"
        for index, message in enumerate(get_messages(upstream_request))
        if message.get("role") == "developer"
    )


@define_rule("DS3", source="https://github.com/deepseek-ai/deepseek-harness/discussions/7454")
def check_image_support(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A text-only model rejects image parts."""
    parts = (
        part
        for message in get_messages(upstream_request)
        for part in as_objects(message.get("content"))
    )
    if _matches_model(upstream_request, "^deepseek-v4-pro") and any(
        "image_url" in part for part in parts
    ):
        yield f"on {upstream_request.prompt.model}"


@define_rule("DS4", source="https://github.com/pydantic/pydantic-ai/pull/7450")
def check_forced_tool_with_thinking(upstream_request: UpstreamRequest) -> Iterator[str]:
    """In thinking mode, `tool_choice` neither requires nor names a tool."""
    if _is_thinking_enabled(upstream_request) and upstream_request.prompt.tool_choice not in (
        None,
        "auto",
        "none",
    ):
        yield repr(upstream_request.body["tool_choice"])


@define_rule("DS5", source="https://github.com/EvoScientist/EvoScientist/issues/348")
def check_response_format(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`response_format` is never of type `json_schema`."""
    if get_path(upstream_request.body, "response_format", "type") == "json_schema":
        yield "response_format.type is json_schema"


@define_rule("MI1", source=sources.MISTRAL_VALIDATOR)
def check_call_id_format(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A tool-call id is exactly nine letters or digits."""
    return (
        repr(call.id)
        for call in upstream_request.prompt.calls
        if not re.fullmatch("[A-Za-z0-9]{9}", call.id)
    )


@define_rule("MI3", source=sources.MISTRAL_VALIDATOR)
def check_role_order(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`tool` never follows `user` or `system`, and `system` never `assistant` or `tool`."""
    invalid_pairs = (
        ("user", "tool"),
        ("system", "tool"),
        ("assistant", "system"),
        ("tool", "system"),
    )
    return (
        f"{pair[1]} after {pair[0]}"
        for pair in _get_role_pairs(upstream_request)
        if pair in invalid_pairs
    )


@define_rule("MI4", source=sources.MISTRAL_VALIDATOR)
def check_result_count(upstream_request: UpstreamRequest) -> Iterator[str]:
    """There are as many tool results as calls."""
    if len(upstream_request.prompt.calls) != len(upstream_request.prompt.results):
        yield f"{len(upstream_request.prompt.results)} for {len(upstream_request.prompt.calls)}"


@define_rule("MI5", source=sources.MISTRAL_VALIDATOR)
def check_last_message(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The last message is not the assistant's, unless it has `prefix: true`."""
    for message in get_messages(upstream_request)[-1:]:
        if message.get("role") == "assistant" and message.get("prefix") is not True:
            yield "the last message has the assistant role"


@define_rule("MI6", source=sources.MISTRAL_VALIDATOR)
def check_schema_validity(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A tool's parameters are a valid schema: each `type` is JSON's, and `required` is a list."""
    for node in _walk_schemas(upstream_request):
        schema_types = as_list(node.get("type")) or [node.get("type", "object")]
        is_typed = all(schema_type in _JSON_TYPES for schema_type in schema_types)
        if not is_typed or not isinstance(node.get("required", []), list):
            yield repr(node)


@define_rule("MI7", source=sources.MISTRAL_VALIDATOR)
def check_content_with_calls(upstream_request: UpstreamRequest) -> Iterator[str]:
    """On older models, an assistant message has content or tool calls, but not both."""
    if _matches_model(upstream_request, r"^open-mi[sx]tral-|-240\d$"):
        yield from (
            f"message {index}"
            for index, message in _find_call_messages(upstream_request)
            if message.get("content")
        )


@define_rule("MI8", source="https://github.com/BerriAI/litellm/issues/30835")
def check_unknown_fields(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Fields that only other services define are rejected."""
    yield from _get_present_fields(
        upstream_request.body, "max_completion_tokens", "store", "seed", "logit_bias"
    )
    yield from _find_message_fields(upstream_request, "reasoning_content")


@define_rule("GR1", source=sources.GROQ_COMPATIBILITY)
def check_unsupported_fields(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`logprobs`, `top_logprobs`, `logit_bias` and `name` in a non-tool message are rejected."""
    yield from (
        name
        for name in ("logprobs", "top_logprobs", "logit_bias")
        if upstream_request.body.get(name)
    )
    non_tool_messages = (
        message for message in get_messages(upstream_request) if message.get("role") != "tool"
    )
    yield from (
        f"the name {message['name']!r}" for message in non_tool_messages if message.get("name")
    )


@define_rule("GR2", source=sources.GROQ_COMPATIBILITY)
def check_choice_count(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`n`, if present, is 1."""
    if upstream_request.body.get("n") not in (None, 1):
        yield f"n is {upstream_request.body['n']}"


@define_rule("GR3", source="https://github.com/tashfeenahmed/freellmapi/issues/1070")
def check_reasoning_content(upstream_request: UpstreamRequest) -> Iterator[str]:
    """No message has `reasoning_content`."""
    return _find_message_fields(upstream_request, "reasoning_content")


@define_rule("GR4", source="https://github.com/musistudio/llms/pull/64")
def check_reasoning_object(upstream_request: UpstreamRequest) -> Iterator[str]:
    """There is no top-level `reasoning`."""
    return iter(_get_present_fields(upstream_request.body, "reasoning"))


@define_rule("GR5", source="https://github.com/vercel/ai/pull/8057")
def check_reasoning_support(upstream_request: UpstreamRequest) -> Iterator[str]:
    """For a model without reasoning support, no message has `reasoning`, even an empty one."""
    return (
        _find_message_fields(upstream_request, "reasoning")
        if _matches_model(upstream_request, "^(llama|gemma)")
        else iter(())
    )


@define_rule("KI1", source="https://github.com/MoonshotAI/kimi-agent-sdk/issues/169")
def check_call_reasoning(upstream_request: UpstreamRequest) -> Iterator[str]:
    """With thinking on, every assistant message with tool calls has `reasoning_content`."""
    return iter(check_reasoning_replay.check(upstream_request))


@define_rule("KI2", source="https://github.com/anomalyco/opencode/issues/27796")
def check_thinking_temperature(upstream_request: UpstreamRequest) -> Iterator[str]:
    """In thinking mode, K2.6 rejects any `temperature` other than 1."""
    if (
        _matches_model(upstream_request, r"k2[.-]6")
        and _is_thinking_enabled(upstream_request)
        and upstream_request.prompt.temperature not in (None, 1)
    ):
        yield f"temperature is {upstream_request.prompt.temperature}"


@define_rule("KI3", source="https://platform.kimi.ai/docs/api/models-overview")
def check_choice_count_at_zero_temperature(upstream_request: UpstreamRequest) -> Iterator[str]:
    """With `temperature` at 0, `n` is 1."""
    return iter(
        check_choice_count.check(upstream_request)
        if upstream_request.prompt.temperature == 0
        else ()
    )


@define_rule("KI4", source="https://github.com/14790897/MiqroForge-Desktop/issues/1165")
def check_parameters_root(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The root of `parameters` has `type: "object"`."""
    return (
        tool.name
        for tool in upstream_request.prompt.functions
        if tool.schema and tool.schema.get("type") != "object"
    )


@define_rule("KI6", source="https://github.com/vercel/ai/pull/18921")
def check_schema_subset(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`items` is no list, `required` names only defined properties, and `$ref` is local."""
    for node in _walk_schemas(upstream_request):
        property_names = list(as_object(node.get("properties")))
        is_remote = not as_string(node.get("$ref", "#")).startswith("#")
        is_undefined = any(name not in property_names for name in as_list(node.get("required")))
        if isinstance(node.get("items"), list) or is_remote or is_undefined:
            yield repr(node)


@define_rule("KI7", source="https://github.com/MoonshotAI/kimi-cli/issues/2061")
def check_reference_conflicts(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A `$ref` has no sibling keyword that its target has too."""
    for tool in upstream_request.prompt.functions:
        for node in walk_subschemas(tool.schema):
            if path := as_string(node.get("$ref")).split("/")[1:]:
                conflicts = node.keys() & as_object(get_path(tool.schema, *path)).keys() - {"$ref"}
                yield from (f"{keyword} beside {node['$ref']}" for keyword in sorted(conflicts))


@define_rule("KI8", source="https://github.com/MoonshotAI/kimi-cli/issues/2531")
def check_function_name_prefix(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A function name does not start with a digit."""
    return (tool.name for tool in upstream_request.prompt.functions if tool.name[:1].isdigit())


@define_rule("KI9", source="https://github.com/can1357/oh-my-pi/issues/1077")
def check_k2_forced_tool(upstream_request: UpstreamRequest) -> Iterator[str]:
    """With thinking on, a K2 model rejects a `tool_choice` that requires or names a tool."""
    if _matches_model(upstream_request, "k2"):
        yield from check_forced_tool_with_thinking.check(upstream_request)


_VENDOR_RULES = {
    "default": (),
    "openai": (
        check_call_id_length,
        check_tool_count,
        check_strict_schemas,
        check_token_limit_field,
        check_o1_temperature,
        check_tools_with_reasoning,
    ),
    "vllm": (check_empty_tool_list,),
    "deepseek": (
        check_reasoning_replay,
        check_developer_role,
        check_image_support,
        check_forced_tool_with_thinking,
        check_response_format,
    ),
    "mistral": (
        check_call_id_format,
        check_role_order,
        check_result_count,
        check_last_message,
        check_schema_validity,
        check_content_with_calls,
        check_unknown_fields,
    ),
    "groq": (
        check_unsupported_fields,
        check_choice_count,
        check_reasoning_content,
        check_reasoning_object,
        check_reasoning_support,
        check_groq_effort,
    ),
    "kimi": (
        check_call_reasoning,
        check_thinking_temperature,
        check_choice_count_at_zero_temperature,
        check_parameters_root,
        check_schema_subset,
        check_reference_conflicts,
        check_function_name_prefix,
        check_k2_forced_tool,
    ),
}
PROFILES = {name: (*COMMON_RULES, *vendor_rules) for name, vendor_rules in _VENDOR_RULES.items()}
HOSTS = {
    "api.openai.com": "openai",
    "api.deepseek.com": "deepseek",
    "api.mistral.ai": "mistral",
    "api.groq.com": "groq",
    "api.moonshot.ai": "kimi",
    "api.moonshot.cn": "kimi",
    "api.kimi.com": "kimi",
}
