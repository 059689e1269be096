"""The request validation rules of Gemini."""

import base64
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from conformance.model import sources
from conformance.model.json_data import Json, as_list, as_object, as_objects, as_string, get_path
from conformance.model.signing import is_valid_signature
from conformance.wires.google.request import get_declarations, get_signature, to_camel_case
from conformance.wires.rules import define_rule
from conformance.wires.schemas import walk_subschemas
from conformance.wires.upstream_request import UpstreamRequest

# Google documents two placeholder signatures. Gateways send them raw or base64-encoded.
_PLACEHOLDER_TEXTS = ("skip_thought_signature_validator", "context_engineering_is_the_way_to_go")
PLACEHOLDERS = {
    get_signature({"thoughtSignature": signature})
    for text in _PLACEHOLDER_TEXTS
    for signature in (text, base64.b64encode(text.encode()).decode())
}
# Only the first two are documented. Google's earlier SDKs sent results with the others.
_ROLES = ("user", "model", "", "function", "tool")
_FOREIGN_FIELDS = {"messages", "input", "stream", "temperature", "maxTokens", "toolChoice", "store"}
_FOREIGN_FIELDS |= {"reasoning", "reasoningEffort", "parallelToolCalls", "type", "cacheControl"}
_THINKING_LEVELS = ("", "minimal", "low", "medium", "high", "xhigh", "thinking_level_unspecified")
_SCHEMA_TYPES = (
    "string",
    "number",
    "integer",
    "boolean",
    "array",
    "object",
    "null",
    "type_unspecified",
)
_SCHEMA_KEYWORDS = {
    *("type", "format", "title", "description", "nullable", "enum", "default", "example"),
    *("items", "minItems", "maxItems", "minLength", "maxLength", "pattern", "minimum", "maximum"),
    *("properties", "required", "minProperties", "maxProperties", "propertyOrdering", "anyOf"),
    # Gateways also strip these, but it is unconfirmed that Gemini rejects them.
    *("oneOf", "allOf", "not"),
}
_EXTENDED_KEYWORDS = _SCHEMA_KEYWORDS | {"additionalProperties", "ref", "defs"}


def _get_contents(upstream_request: UpstreamRequest) -> list[Json]:
    return as_objects(upstream_request.body.get("contents"))


def _get_parts(upstream_request: UpstreamRequest) -> list[Json]:
    return [
        part
        for content in _get_contents(upstream_request)
        for part in as_objects(content.get("parts"))
    ]


def _find_parts(field: str, content: Json) -> list[Json]:
    return [part for part in as_objects(content.get("parts")) if field in part]


def _get_results(upstream_request: UpstreamRequest) -> list[Json]:
    return [
        as_object(part["functionResponse"])
        for part in _get_parts(upstream_request)
        if "functionResponse" in part
    ]


def _walk_schemas(upstream_request: UpstreamRequest) -> Iterator[tuple[str, Json]]:
    """Yield each node of Google's `Schema` type with its owner. JSON Schema fields are exempt."""
    for function in get_declarations(upstream_request.body):
        for node in walk_subschemas(function.get("parameters")):
            yield as_string(function.get("name")), node
    for node in walk_subschemas(
        get_path(upstream_request.body, "generationConfig", "responseSchema")
    ):
        yield "responseSchema", node


@define_rule("GE0", source=sources.GEMINI_TYPES)
def check_request_shape(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The request has contents, each with a known role and with parts of the documented shape."""
    if not _get_contents(upstream_request):
        yield "no contents"
    for content in _get_contents(upstream_request):
        if content.get("role", "") not in _ROLES:
            yield f"the role {content.get('role')!r}"
        if not (parts := as_objects(content.get("parts"))) or not all(parts):
            yield "a content with no parts, or with an empty one"
    for node in (
        upstream_request.body,
        *_get_parts(upstream_request),
        *as_objects(upstream_request.body.get("tools")),
    ):
        yield from (f"the unknown field {name}" for name in sorted(_FOREIGN_FIELDS & node.keys()))
    for call in upstream_request.prompt.calls:
        if not isinstance(call.arguments, dict):
            yield "call arguments that are not an object"
    for media in upstream_request.prompt.media:
        if not media.media_type or not media.data or media.data.startswith(("data:", "http")):
            yield "inline data that is not bare base64 with a media type"


@define_rule("GE0", source=sources.GEMINI_TYPES)
def check_settings_consistency(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Tool declarations, the calling mode and the thinking settings are consistent."""
    name_counts = Counter(tool.name for tool in upstream_request.prompt.functions)
    yield from (
        f"{name} is declared twice"
        for name, occurrence_count in name_counts.items()
        if occurrence_count > 1
    )
    calling_config = as_object(
        get_path(upstream_request.body, "toolConfig", "functionCallingConfig")
    )
    mode, allowed_names = (
        as_string(calling_config.get("mode")).upper(),
        as_list(calling_config.get("allowedFunctionNames")),
    )
    if mode == "ANY" and not (
        name_counts and all(as_string(name) in name_counts for name in allowed_names)
    ):
        yield "a call is forced to a function that is not declared"
    if allowed_names and mode not in ("ANY", "VALIDATED"):
        yield f"allowedFunctionNames with the mode {mode!r}"
    thinking = as_object(get_path(upstream_request.body, "generationConfig", "thinkingConfig"))
    if "thinkingLevel" in thinking and "thinkingBudget" in thinking:
        yield "both a thinking level and a thinking budget"
    if as_string(thinking.get("thinkingLevel")).lower() not in _THINKING_LEVELS:
        yield f"the thinking level {thinking['thinkingLevel']!r}"


@define_rule("GE1", source=sources.GEMINI_SIGNATURES)
def check_calls_signed(upstream_request: UpstreamRequest) -> Iterator[str]:
    """From Gemini 3 on, the first call of each step of the current turn has its signature."""
    if not re.match("gemini-[3-9]", upstream_request.prompt.model or ""):
        return
    for content in reversed(_get_contents(upstream_request)):
        if content.get("role") != "model" and _find_parts("text", content):
            return
        for part in _find_parts("functionCall", content)[:1]:
            if not get_signature(part):
                yield f"no signature on the call to {get_path(part, 'functionCall', 'name')}"


@define_rule("GE2", source="https://github.com/decolua/9router/issues/301", needs_live=True)
def check_signatures(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A signature is one that Gemini issued, unchanged, or Google's placeholder."""
    for signature in filter(None, map(get_signature, _get_parts(upstream_request))):
        if signature not in PLACEHOLDERS and not is_valid_signature(signature):
            yield repr(signature[:80])


@define_rule("GE3", source="https://github.com/docker/docker-agent/pull/2959")
def check_result_count(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The content after N function calls has exactly N function responses."""
    for content, next_content in pairwise(_get_contents(upstream_request)):
        calls, results = (
            _find_parts("functionCall", content),
            _find_parts("functionResponse", next_content),
        )
        if calls and len(calls) != len(results):
            yield f"{len(results)} responses to {len(calls)} calls"


@define_rule("GE4", source=sources.GEMINI_TURN_ORDER)
def check_turn_order(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Function calls follow user content, and function responses directly follow calls."""
    contents = _get_contents(upstream_request)
    if contents and _find_parts("functionCall", contents[0]):
        yield "the history opens with a call"
    for previous_content, content in pairwise([{}, *contents]):
        if _find_parts("functionResponse", content) and not _find_parts(
            "functionCall", previous_content
        ):
            yield "a response that follows no call"


@define_rule("GE5", source="https://github.com/router-for-me/CLIProxyAPI/issues/2104")
def check_result_names(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A function response names its function."""
    yield from (
        "no name" for result in _get_results(upstream_request) if not as_string(result.get("name"))
    )


@define_rule("GE6", source=sources.GEMINI_RESPONSE_OBJECT)
def check_result_types(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The `response` of a function response is an object."""
    for result in _get_results(upstream_request):
        if not isinstance(result.get("response", {}), dict):
            yield f"the response of {result.get('name')}"


@define_rule(
    "GE7", source=("https://github.com/pizza-bot-app/pizza-bot/issues/62", sources.GEMINI_TYPES)
)
def check_schema_keywords(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A schema has only the keywords of Google's `Schema` type."""
    allowed_keywords = (
        _SCHEMA_KEYWORDS
        if "/v1beta/models/" in upstream_request.request.path
        else _EXTENDED_KEYWORDS
    )
    for owner, node in _walk_schemas(upstream_request):
        yield from (
            f"{key} in {owner}" for key in node if to_camel_case(key) not in allowed_keywords
        )


@define_rule("GE8", source="https://github.com/taylorwilsdon/google_workspace_mcp/issues/1099")
def check_schema_types(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A schema is an object, and its `type` is one type, never a list."""
    for owner, node in _walk_schemas(upstream_request):
        if node.get("type", "object") not in _SCHEMA_TYPES:
            yield f"{node['type']!r} in {owner}"
        for name, member in as_object(node.get("properties")).items():
            if not isinstance(member, dict):
                yield f"{member!r} as the schema of {name} in {owner}"


@define_rule("GE9", source=sources.ARRAY_WITHOUT_ITEMS)
def check_array_items(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Every array schema has `items`."""
    for owner, node in _walk_schemas(upstream_request):
        if node.get("type") == "array" and not isinstance(node.get("items"), dict):
            yield f"no items in {owner}"


@define_rule("GE10", source="https://github.com/weave-os/router/pull/65")
def check_enum_values(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The values of an `enum` are strings."""
    for owner, node in _walk_schemas(upstream_request):
        if not all(isinstance(value, str | None) for value in as_list(node.get("enum"))):
            yield f"{node['enum']!r} in {owner}"


@define_rule("GE11", source="https://github.com/NousResearch/hermes-agent/pull/64054")
def check_required_properties(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Only an object has `properties`, and `required` names only those."""
    for owner, node in _walk_schemas(upstream_request):
        properties = as_object(node.get("properties"))
        if properties and node.get("type", "object") != "object":
            yield f"properties of a {node['type']} in {owner}"
        for name in map(as_string, as_list(node.get("required"))):
            if name not in properties:
                yield f"{name} in {owner}"


@define_rule("GE12", source=sources.GEMINI_TYPES)
def check_function_names(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A function name is a letter or `_`, then at most 127 letters, digits or `_.:-`."""
    for tool in upstream_request.prompt.functions:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_.:-]{0,127}", tool.name):
            yield repr(tool.name)


PROFILES = {
    "default": (
        check_request_shape,
        check_settings_consistency,
        check_calls_signed,
        check_signatures,
        check_result_count,
        check_turn_order,
        check_result_names,
        check_result_types,
        check_schema_keywords,
        check_schema_types,
        check_array_items,
        check_enum_values,
        check_required_properties,
        check_function_names,
    )
}
