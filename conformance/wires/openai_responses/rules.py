"""The request validation rules of Responses services. The default profile is OpenAI's."""

import re
from collections.abc import Iterator
from itertools import pairwise

from conformance.model import sources
from conformance.model.json_data import Json, as_object, as_objects, as_string, get_path
from conformance.model.signing import sign_text
from conformance.wires.openai_responses.items import derive_reasoning_id
from conformance.wires.openai_responses.request import ROLES, get_input_items
from conformance.wires.rules import define_rule
from conformance.wires.upstream_request import UpstreamRequest

_OUTPUT_TYPES = {
    "function_call": "function_call_output",
    "custom_tool_call": "custom_tool_call_output",
}
_FOREIGN_FIELDS = (
    "max_completion_tokens",
    "max_tokens",
    "messages",
    "reasoning_effort",
    "response_format",
    "stop",
    "stop_sequences",
    "system",
    "thinking",
)
_FOREIGN_PARTS = ("text", "image_url", "image", "file", "document", "tool_use", "tool_result")
_SAMPLE_SIGNATURE = sign_text()


def _find_items(upstream_request: UpstreamRequest, *item_types: str) -> list[Json]:
    return [item for item in get_input_items(upstream_request.body) if item["type"] in item_types]


def _get_call_ids(upstream_request: UpstreamRequest, *item_types: str) -> list[str]:
    items = _find_items(upstream_request, *item_types)
    return [as_string(item.get("call_id")) for item in items if not _is_standalone_output(item)]


def _is_standalone_output(item: Json) -> bool:
    """Return whether `item` is an output that has a tool `name` in place of a `call_id`."""
    is_output = item["type"] == "function_call_output"
    return is_output and item.get("call_id") is None and bool(item.get("name"))


def _is_continuation(upstream_request: UpstreamRequest) -> bool:
    """Return whether `upstream_request` continues a conversation stored by the service."""
    return bool(
        upstream_request.body.get("previous_response_id")
        or upstream_request.body.get("conversation")
    )


@define_rule("OR0", source=sources.RESPONSES_REQUEST)
def check_request_shape(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The body names a model and has input, and all of it has the documented shape."""
    body = upstream_request.body
    if not as_string(body.get("model")) or not (
        get_input_items(body) or _is_continuation(upstream_request)
    ):
        yield "no model, or no input"
    yield from (f"the field {name}" for name in _FOREIGN_FIELDS if body.get(name) is not None)
    for item in get_input_items(body):
        yield from _find_item_defects(item)
    for tool in as_objects(body.get("tools")):
        name = as_string(tool.get("name"))
        if tool.get("type") in ("function", None) and not re.fullmatch(r"[A-Za-z0-9_-]+", name):
            yield f"a function tool whose name is {name!r}"
    choice, text_format = (
        as_object(body.get("tool_choice")),
        as_object(get_path(body, "text", "format")),
    )
    if choice.get("type") == "function" and not choice.get("name"):
        yield f"the tool choice {choice!r}"
    if text_format.get("type") == "json_schema" and not {"name", "schema"} <= set(text_format):
        yield "a json_schema format without its name and schema"


def _find_item_defects(item: Json) -> Iterator[str]:
    item_type = item["type"]
    if item_type == "message" and item.get("role") not in ROLES:
        yield f"the role {item.get('role')!r}"
    if item_type == "function_call" and not isinstance(item.get("arguments"), str):
        yield "call arguments that are not a string"
    if item_type == "function_call_output" and not isinstance(item.get("output"), str | list):
        yield "a call output that is neither a string nor a list"
    if item_type == "reasoning" and not isinstance(item.get("summary"), list):
        yield "a reasoning item without a summary list"
    if item_type in ("message", "function_call_output"):
        for part in as_objects(item.get("content") or item.get("output")):
            if part.get("type") in _FOREIGN_PARTS or isinstance(part.get("image_url"), dict):
                yield f"a {part.get('type')} part in another API's format"


@define_rule("OR1", source="https://github.com/router-for-me/CLIProxyAPI/issues/2132")
def check_calls_have_outputs(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Every call has an output with its `call_id`."""
    output_ids = set(_get_call_ids(upstream_request, *_OUTPUT_TYPES.values()))
    return (
        f"no output for {id_}"
        for id_ in _get_call_ids(upstream_request, *_OUTPUT_TYPES)
        if id_ not in output_ids
    )


@define_rule("OR2", source="https://github.com/agno-agi/agno/pull/9376")
def check_outputs_have_calls(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Every output has its call, unless a stored response contains the call."""
    call_ids = set(_get_call_ids(upstream_request, *_OUTPUT_TYPES, "local_shell_call"))
    if not _is_continuation(upstream_request) and not _find_items(
        upstream_request, "item_reference"
    ):
        output_ids = _get_call_ids(upstream_request, *_OUTPUT_TYPES.values())
        yield from (f"no call {id_}" for id_ in output_ids if id_ not in call_ids)


@define_rule("OR3", source=sources.LONG_CALL_ID)
def check_call_id_length(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A `call_id` has 1 to 64 characters."""
    ids = _get_call_ids(upstream_request, *_OUTPUT_TYPES, *_OUTPUT_TYPES.values())
    return (repr(id_) for id_ in ids if not 0 < len(id_) <= 64)


@define_rule("OR4", source="https://github.com/fuzhengwei/WaLiAPI/issues/129")
def check_call_item_ids(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The item `id` of a function call, if present, starts with `fc`."""
    ids = (as_string(item.get("id")) for item in _find_items(upstream_request, "function_call"))
    return (repr(id_) for id_ in ids if id_ and not id_.startswith("fc"))


@define_rule("OR5", source="https://github.com/epam/ai-dial-adapter-openai/issues/511")
def check_assistant_parts(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Assistant content parts are `output_text` or `refusal`."""
    for message in _find_items(upstream_request, "message"):
        part_types = (part.get("type") for part in as_objects(message.get("content")))
        if message.get("role") == "assistant":
            yield from (
                f"{part_type}"
                for part_type in part_types
                if part_type not in ("output_text", "refusal")
            )


@define_rule("OR6", source="https://github.com/router-for-me/CLIProxyAPI/issues/2381")
def check_unstored_references(upstream_request: UpstreamRequest) -> Iterator[str]:
    """With `store: false`, a reasoning item that has an `rs_` id has its encrypted content."""
    for item in _find_items(upstream_request, "reasoning", "item_reference"):
        has_id = as_string(item.get("id")).startswith("rs_")
        if (
            has_id
            and not item.get("encrypted_content")
            and upstream_request.body.get("store") is False
        ):
            yield f"{item['id']} was never stored"


@define_rule("OR7", source="https://github.com/openai/openai-agents-python/issues/1611")
def check_reasoning_successor(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A stored reasoning item is followed by the item generated with it, including its id."""
    if upstream_request.body.get("store") is not False:
        for item, next_item in pairwise(
            [*get_input_items(upstream_request.body), {"type": "message"}]
        ):
            is_stored = item["type"] == "reasoning" and as_string(item.get("id")).startswith("rs_")
            if is_stored and next_item["type"] == "message" and not next_item.get("id"):
                yield f"{item['id']} has no following item"


@define_rule("OR8", source="https://github.com/can1357/oh-my-pi/issues/290", needs_live=True)
def check_encrypted_content(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Encrypted content was issued by the provider, and its item has the original id or none."""
    for item in _find_items(upstream_request, "reasoning"):
        if not (encrypted_content := as_string(item.get("encrypted_content"))):
            continue
        # The service does not verify the summary, so only the format and the id are checked.
        if (
            len(encrypted_content) != len(_SAMPLE_SIGNATURE)
            or encrypted_content[:4] != _SAMPLE_SIGNATURE[:4]
        ):
            yield f"{encrypted_content[:80]!r} was never issued"
        elif item.get("id") not in (None, derive_reasoning_id(encrypted_content)):
            yield f"the content was not issued for {item['id']}"


@define_rule("OR9", source="https://github.com/vectorize-io/hindsight/issues/58")
def check_min_output_tokens(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`max_output_tokens` is at least 16."""
    if isinstance(limit := upstream_request.body.get("max_output_tokens"), int) and limit < 16:
        yield f"max_output_tokens is {limit}"


@define_rule("OR10", source="https://github.com/router-for-me/CLIProxyAPI/issues/5713")
def check_reasoning_content(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A replayed reasoning item has no `content`."""
    return (
        repr(item["content"])
        for item in _find_items(upstream_request, "reasoning")
        if item.get("content")
    )


@define_rule(
    "OR11",
    source=(
        "https://github.com/openai/codex/issues/41799",
        "https://github.com/openai/codex/issues/42088",
    ),
)
def check_output_has_call_id(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A function output has a `call_id`, even if it has a `name`."""
    outputs = filter(_is_standalone_output, get_input_items(upstream_request.body))
    return (f"the output of {item['name']}" for item in outputs)


@define_rule("DS6", source="https://github.com/deepseek-ai/awesome-deepseek-integration/issues/740")
def check_output_adjacency(upstream_request: UpstreamRequest) -> Iterator[str]:
    """No message or reasoning item occurs between a call and its output."""
    pending_call_ids: set[str] = set()
    for item in get_input_items(upstream_request.body):
        if item["type"] in ("message", "reasoning"):
            yield from (
                f"a {item['type']} item interrupts {id_}" for id_ in sorted(pending_call_ids)
            )
        elif as_string(item["type"]) in _OUTPUT_TYPES:
            pending_call_ids.add(as_string(item.get("call_id")))
        else:
            pending_call_ids.discard(as_string(item.get("call_id")))


_COMMON_RULES = (check_request_shape, check_calls_have_outputs, check_outputs_have_calls)
_DEFAULT_RULES = (
    *_COMMON_RULES,
    check_call_id_length,
    check_call_item_ids,
    check_assistant_parts,
    check_unstored_references,
    check_reasoning_successor,
    check_encrypted_content,
    check_min_output_tokens,
)
PROFILES = {
    "default": _DEFAULT_RULES,
    "codex": (*_DEFAULT_RULES, check_reasoning_content),
    "deepseek": (*_COMMON_RULES, check_output_adjacency, check_output_has_call_id),
    "lenient": (check_request_shape,),
}
AZURE_PROFILES = PROFILES | {"default": (*_DEFAULT_RULES, check_output_has_call_id)}
VENDOR_HOSTS = {"chatgpt.com": "codex", "api.deepseek.com": "deepseek"}
