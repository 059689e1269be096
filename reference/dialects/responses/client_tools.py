"""The tools that OpenAI defines and the client executes, as functions for other wires."""

from typing import Any

from msgspec import Struct, ValidationError, convert, to_builtins

from reference.dialects.responses.schema import Environment, Item, Part, ToolSpec
from reference.model.errors import build_malformed_error, build_unsupported_error
from reference.model.json_codec import encode_text
from reference.model.request import Json, Origin
from reference.model.tools import ToolRegistry

_STRING_SCHEMA: Json = {"type": "string"}
_STRING_ARRAY_SCHEMA: Json = {"type": "array", "items": _STRING_SCHEMA}
_INTEGER_SCHEMA: Json = {"type": "integer"}
_DIFF_DESCRIPTION = (
    "Required except for delete_file. For create_file, every line of the file, prefixed with `+`. "
    "For update_file, hunks without file headers or line numbers: a line `@@`, then lines prefixed "
    "with a space (context), `-` (removed) or `+` (added)."
)


class _ShellAction(Struct):
    commands: list[str]
    timeout_ms: int | None = None
    max_output_length: int | None = None


class _ExecAction(Struct, omit_defaults=True, tag_field="type", tag="exec"):
    command: list[str]
    env: dict[str, str]
    timeout_ms: int | None = None
    user: str | None = None
    working_directory: str | None = None


class _CreateFile(Struct, tag_field="type", tag="create_file"):
    path: str
    diff: str


class _UpdateFile(_CreateFile, tag="update_file"):
    pass


class _DeleteFile(Struct, tag_field="type", tag="delete_file"):
    path: str


class ClientTool(Struct, frozen=True):
    """The function form of one tool type. Its call item has the arguments in `argument_field`."""

    origin: Origin
    description: str
    properties: Json
    required_names: list[str]
    argument_field: str
    argument_type: Any


CLIENT_TOOLS = {
    "shell": ClientTool(
        Origin("shell", tool_type="shell"),
        "Run shell commands on the user's machine, and return the output of each.",
        {
            "commands": _STRING_ARRAY_SCHEMA,
            "timeout_ms": _INTEGER_SCHEMA,
            "max_output_length": _INTEGER_SCHEMA,
        },
        ["commands"],
        "action",
        _ShellAction,
    ),
    "local_shell": ClientTool(
        Origin("local_shell", tool_type="local_shell"),
        'Run a local program. `command` is its argv, such as ["bash", "-lc", "ls"].',
        {
            "command": _STRING_ARRAY_SCHEMA,
            "timeout_ms": _INTEGER_SCHEMA,
            "working_directory": _STRING_SCHEMA,
        },
        ["command"],
        "action",
        _ExecAction,
    ),
    "apply_patch": ClientTool(
        Origin("apply_patch", tool_type="apply_patch"),
        "Create, update or delete one file.",
        {
            "type": _STRING_SCHEMA | {"enum": ["create_file", "update_file", "delete_file"]},
            "path": _STRING_SCHEMA,
            "diff": _STRING_SCHEMA | {"description": _DIFF_DESCRIPTION},
        },
        ["type", "path"],
        "operation",
        _CreateFile | _UpdateFile | _DeleteFile,
    ),
}
CALL_TYPES = {f"{name}_call": tool for name, tool in CLIENT_TOOLS.items()}
OUTPUT_TYPES = frozenset(f"{call_type}_output" for call_type in CALL_TYPES)


def declare_client_tool(tool_registry: ToolRegistry, spec: ToolSpec) -> None:
    """Declare `spec` in `tool_registry`. Raises a 400 if it needs a provider's container."""
    tool = CLIENT_TOOLS[spec.type]
    description = tool.description
    if (environment := spec.environment) is not None:
        if not isinstance(environment, Environment) or environment.type != "local":
            raise build_unsupported_error(
                f"{spec.type}.environment", "only a Responses provider has containers"
            )
        if environment.skills:
            description += "\n\nTo use one of these skills, read SKILL.md in its `path`:\n"
            description += "\n".join(map(encode_text, environment.skills))
    schema = {"type": "object", "properties": tool.properties, "required": tool.required_names}
    tool_registry.declare_tool(tool.origin, description, schema)


def read_call_arguments(item: Item, tool: ClientTool) -> str:
    """Return the function arguments for `item`, which is a call to `tool`."""
    arguments: Json = to_builtins(getattr(item, tool.argument_field)) or {}
    return encode_text(
        {name: value for name, value in arguments.items() if value not in (None, {})}
    )


def describe_output(item: Item) -> str:
    """Return the text of the tool result for the output `item`."""
    if not isinstance(item.output, list):
        return item.output or item.status or ""
    sections = [_describe_command_output(part) for part in item.output]
    if item.max_output_length is not None:
        sections.append(f"Output is limited to {item.max_output_length} characters.")
    return "\n\n".join(sections)


def _describe_command_output(part: Part) -> str:
    lines = []
    if outcome := part.outcome:
        lines.append(
            "Timed out." if outcome.type == "timeout" else f"Exit code: {outcome.exit_code}"
        )
    streams = {"stdout": part.stdout, "stderr": part.stderr}
    return "\n".join([*lines, *(f"{name}:\n{text}" for name, text in streams.items() if text)])


def build_call_fields(tool: ClientTool, arguments: Json) -> Json:
    """Return the type and arguments of the item for a call to `tool` with `arguments`.

    Raises `ProxyError` if `arguments` have the wrong shape, since clients could not parse the item.
    """
    try:
        value = convert({"env": {}, **arguments}, tool.argument_type)
    except ValidationError as error:
        raise build_malformed_error(
            f"the arguments of `{tool.origin.name}` are invalid: {error}"
        ) from None
    return {"type": f"{tool.origin.tool_type}_call", tool.argument_field: to_builtins(value)}
