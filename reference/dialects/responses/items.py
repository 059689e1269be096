"""Parsing of the input items of a Responses request."""

from reference.dialects import (
    build_file_id_error,
    build_unknown_type_error,
    convert_cache_breakpoint,
    require_field,
    require_text_parts,
)
from reference.dialects.responses.client_tools import (
    CALL_TYPES,
    OUTPUT_TYPES,
    describe_output,
    read_call_arguments,
)
from reference.dialects.responses.schema import Item, Part
from reference.dialects.responses.search import (
    read_search_item,
)
from reference.dialects.responses.tools import declare_tools
from reference.model import envelope
from reference.model.content import parse_file_url, parse_image_url
from reference.model.errors import build_unsupported_error
from reference.model.request import (
    Assistant,
    Content,
    Message,
    Origin,
    Phase,
    Reasoning,
    System,
    Text,
    ToolCall,
    ToolResult,
    ToolResults,
    User,
)
from reference.model.tools import (
    TOOL_SEARCH_ORIGIN,
    ToolRegistry,
    label_standalone_output,
    serialize_arguments,
    wrap_input,
)

STATELESS_REASON = "this route does not resolve it, so send the history in `input`"
_PHASES: dict[str | None, Phase] = {"commentary": "commentary", "final_answer": "final_answer"}


def read_item(item: Item, path: str, tool_registry: ToolRegistry) -> Message | None:
    """Return the message for the `item` at `path`, or None if it only configures the request."""
    match item.type:
        case "function_call" | "custom_tool_call" | "tool_search_call":
            return Assistant([_read_call(item, path, tool_registry)])
        case "function_call_output" | "custom_tool_call_output":
            parts = _read_parts(item.output, path, "output")
            if not item.call_id and item.name:  # Codex delivers automation events this way
                return User([Text(label_standalone_output(item.name)), *parts])
            return ToolResults([ToolResult(_require_call_id(item, path), parts)])
        case "message":
            return _read_message(item, path)
        case "reasoning":
            visible_text = "".join(part.text or "" for part in _get_reasoning_parts(item))
            return Assistant(
                [envelope.decode_reasoning(item.encrypted_content) or Reasoning(visible_text)]
            )
        case "tool_search_output":
            return _read_search_output(item, path, tool_registry)
        case "additional_tools":
            declare_tools(tool_registry, item.tools, f"{path}.tools")
            return None
        case "compaction":
            summary = envelope.decode_summary(item.encrypted_content or "")
            if summary is None:
                raise build_unsupported_error(
                    "compaction", "only the provider that wrote this one can read it"
                )
            return User([Text(summary)])
        case "web_search_call":
            return Assistant([read_search_item(item.action)])
        case "code_interpreter_call" if item.container_id == "":  # written by `ResponsesWriter`
            return Assistant([Text(output.logs) for output in item.outputs or () if output.logs])
        case "compaction_trigger" | "configuration_update":  # see `read_request`
            return None
        case "item_reference":
            raise build_unsupported_error(item.type, STATELESS_REASON)
    if tool := CALL_TYPES.get(item.type):
        name, arguments = (
            tool_registry.get_upstream_name(tool.origin),
            read_call_arguments(item, tool),
        )
        return Assistant([ToolCall(_require_call_id(item, path), name, arguments)])
    if item.type in OUTPUT_TYPES:
        item.call_id = item.call_id or item.id  # the SDK's `local_shell_call_output` has only `id`
        output: list[Content] = [Text(describe_output(item))]
        return ToolResults(
            [ToolResult(_require_call_id(item, path), output, item.status == "failed")]
        )
    raise build_unknown_type_error(path, item.type)


def _get_reasoning_parts(item: Item) -> list[Part]:
    return (item.content if isinstance(item.content, list) else None) or item.summary or []


def _require_call_id(item: Item, path: str) -> str:
    return item.call_id or require_field(None, f"{path}.call_id")


def _read_call(item: Item, path: str, tool_registry: ToolRegistry) -> ToolCall:
    arguments = serialize_arguments(item.arguments)
    if item.type == "tool_search_call":
        origin = TOOL_SEARCH_ORIGIN
    elif item.type == "function_call":
        origin = Origin(item.name or require_field(None, f"{path}.name"), item.namespace)
    else:
        origin = Origin(item.name or require_field(None, f"{path}.name"), item.namespace, "custom")
        arguments = wrap_input(item.input or "")
    return ToolCall(
        _require_call_id(item, path), tool_registry.get_upstream_name(origin), arguments
    )


def _read_search_output(item: Item, path: str, tool_registry: ToolRegistry) -> Message:
    """Declare the tools in the search output `item`, which appear nowhere else in a request."""
    declare_tools(tool_registry, item.tools, f"{path}.tools")
    tool_names = [
        tool_registry.get_upstream_name(Origin(tool.name, spec.name if spec.tools else None))
        for spec in item.tools or ()
        for tool in spec.tools or [spec]
        if tool.name and tool.type in ("function", "custom")
    ]
    text = (
        f"These tools can now be called: {', '.join(tool_names)}."
        if tool_names
        else "No tools were found."
    )
    return ToolResults([ToolResult(_require_call_id(item, path), [Text(text)])])


def _read_message(item: Item, path: str) -> Message:
    role = require_field(item.role, f"{path}.role")
    parts = _read_parts(item.content, path, "content")
    if role == "user":
        return User(parts)
    texts = require_text_parts(parts, f"{path}.content")
    if role != "assistant":
        return System(texts)
    return Assistant([Text(part.text, _PHASES.get(item.phase)) for part in texts])


def _read_parts(content: str | list[Part] | None, path: str, field: str) -> list[Content]:
    if isinstance(content, str):
        return [Text(content)]
    path = f"{path}.{field}"
    return [
        _read_part(part, f"{path}[{index}]")
        for index, part in enumerate(require_field(content, path))
    ]


def _read_part(part: Part, path: str) -> Content:
    content = _read_content(part, path)
    content.cache = convert_cache_breakpoint(part.prompt_cache_breakpoint)
    return content


def _read_content(part: Part, path: str) -> Content:
    if part.file_id:
        raise build_file_id_error()
    match part.type:
        case "input_text" | "output_text" | "text":
            return Text(require_field(part.text, f"{path}.text"))
        case "refusal":
            return Text(part.refusal or "")
        case "input_image":
            return parse_image_url(require_field(part.image_url, f"{path}.image_url"), part.detail)
        case "input_audio":
            return parse_file_url(require_field(part.audio_url, f"{path}.audio_url"))
        case "input_file":
            source = require_field(part.file_data or part.file_url, f"{path}.file_data")
            return parse_file_url(source, part.filename)
    raise build_unknown_type_error(path, require_field(part.type, f"{path}.type"))
