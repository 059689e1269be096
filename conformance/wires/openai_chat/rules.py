"""The request validation rules common to all Chat Completions services."""

import re
from collections.abc import Iterator

from conformance.model import sources
from conformance.model.json_data import as_objects, as_string, get_path
from conformance.wires.base import get_messages
from conformance.wires.rules import define_rule
from conformance.wires.upstream_request import UpstreamRequest

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")


def _group_call_ids(upstream_request: UpstreamRequest) -> Iterator[tuple[list[str], list[str]]]:
    """Yield the call ids of each non-tool message, with the result ids that directly follow."""
    call_ids: list[str] = []
    result_ids: list[str] = []
    for message in get_messages(upstream_request):
        if message.get("role") == "tool":
            result_ids.append(as_string(message.get("tool_call_id")))
        else:
            yield call_ids, result_ids
            call_ids = [as_string(call.get("id")) for call in as_objects(message.get("tool_calls"))]
            result_ids = []
    yield call_ids, result_ids


@define_rule("OC0", source=sources.CHAT_REQUEST)
def check_request_shape(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The body names a model, and its messages and tools have the documented shape."""
    if not as_string(upstream_request.body.get("model")) or not get_messages(upstream_request):
        yield "no model, or no messages"
    for message in get_messages(upstream_request):
        if message.get("role") not in _ROLES:
            yield f"the role {message.get('role')!r}"
        for part in as_objects(message.get("content")):
            if part.get("type") in ("input_text", "output_text", "input_image", "tool_result"):
                yield f"a content part of type {part['type']}"
        for call in as_objects(message.get("tool_calls")):
            if "function" in call and not isinstance(get_path(call, "function", "arguments"), str):
                yield "call arguments that are not a string"
    for tool in as_objects(upstream_request.body.get("tools")):
        is_client_tool = tool.get("type") in ("function", "custom", "namespace", "tool_search")
        if is_client_tool and not get_path(tool, tool["type"], "name"):
            yield f"a {tool['type']} tool in another API's format"
    choice = upstream_request.body.get("tool_choice")
    if choice not in (None, "any") and not (
        upstream_request.prompt.tool_choice or get_path(choice, "custom")
    ):
        yield f"the tool choice {choice!r}"


@define_rule("OC1", source="https://github.com/miurla/morphic/issues/136")
def check_results_have_calls(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A tool message references a call in the directly preceding assistant message."""
    for call_ids, result_ids in _group_call_ids(upstream_request):
        yield from (f"no call {call_id}" for call_id in result_ids if call_id not in call_ids)


@define_rule("OC2", source=sources.CALL_WITHOUT_RESULT)
def check_calls_have_results(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Every tool call has a result in the tool messages that directly follow it."""
    for call_ids, result_ids in _group_call_ids(upstream_request):
        yield from (f"no result for {call_id}" for call_id in call_ids if call_id not in result_ids)


@define_rule("OC3", source=sources.CHAT_FUNCTION)
def check_function_names(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A function name has 1 to 64 letters, digits, underscores and hyphens."""
    for tool in as_objects(upstream_request.body.get("tools")):
        name = as_string(get_path(tool, "function", "name"))
        if "function" in tool and not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            yield repr(name)


@define_rule("OC5", source="https://github.com/chatboxai/chatbox/issues/2079")
def check_empty_call_list(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`tool_calls` is never an empty list."""
    for index, message in enumerate(get_messages(upstream_request)):
        if message.get("tool_calls") == []:
            yield f"message {index}"


@define_rule("OC7", source=sources.CHOICE_WITHOUT_TOOLS)
def check_tool_choice_has_tools(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`tool_choice` requires `tools`."""
    if upstream_request.body.get("tool_choice") is not None and not upstream_request.body.get(
        "tools"
    ):
        yield f"tool_choice is {upstream_request.body['tool_choice']!r}"


@define_rule("OC8", source=(sources.IMAGE_IN_TOOL_MESSAGE, sources.CHAT_TOOL_MESSAGE))
def check_image_roles(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Image parts are allowed only in user messages."""
    for message in get_messages(upstream_request):
        has_image = any("image_url" in part for part in as_objects(message.get("content")))
        if has_image and message.get("role") != "user":
            yield f"an image in a {message.get('role')} message"


COMMON_RULES = (
    check_request_shape,
    check_results_have_calls,
    check_calls_have_results,
    check_function_names,
    check_empty_call_list,
    check_tool_choice_has_tools,
    check_image_roles,
)
