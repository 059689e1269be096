"""The tools that Anthropic defines and the client executes, as functions for other wires."""

from reference.model.request import Json

_STRING_SCHEMA: Json = {"type": "string"}
_VIEW_RANGE: Json = {
    "type": "array",
    "items": {"type": "integer"},
    "description": "For view: the first and last line, counted from 1. -1 is the end of the file.",
}
_FILE_PROPERTIES: Json = {
    "path": _STRING_SCHEMA,
    "view_range": _VIEW_RANGE,
    "file_text": _STRING_SCHEMA | {"description": "For create: the content of the file."},
    "old_str": _STRING_SCHEMA | {"description": "For str_replace: text that occurs exactly once."},
    "new_str": _STRING_SCHEMA | {"description": "The text that replaces `old_str`."},
    "insert_line": {"type": "integer", "description": "For insert: the preceding line, or 0."},
}
_INSERT_TEXT: Json = _STRING_SCHEMA | {"description": "For insert: the text to insert."}
_FILE_COMMANDS = ("view", "create", "str_replace", "insert")
# The version that replaced `new_str` with `insert_text` for insert.
_INSERT_TEXT_VERSION = "20250728"
_UNDO_VERSIONS = ("20241022", "20250124")


def get_tool_definition(tool_type: str) -> tuple[str, Json] | None:
    """Return the description and schema for `tool_type`, or None if it has no function form."""
    family, _, version = tool_type.rpartition("_")
    match family:
        case "bash":
            description = "Run `command` in a persistent bash session, or `restart` the session."
            return description, _build_schema(
                {"command": _STRING_SCHEMA, "restart": {"type": "boolean"}}
            )
        case "text_editor":
            return "View a file or directory, or create or edit a file.", _build_editor_schema(
                version
            )
        case "memory":
            description = (
                "Manage files under /memories, which persist between conversations. View that "
                "directory before starting a task, and record progress there. Every command "
                "except rename requires `path`; rename requires `old_path` and `new_path`."
            )
            properties = {
                "command": _STRING_SCHEMA | {"enum": [*_FILE_COMMANDS, "delete", "rename"]},
                **_FILE_PROPERTIES,
                "insert_text": _INSERT_TEXT,
                "old_path": _STRING_SCHEMA,
                "new_path": _STRING_SCHEMA,
            }
            return description, _build_schema(properties, "command")
    return None


def _build_editor_schema(version: str) -> Json:
    commands = [*_FILE_COMMANDS, "undo_edit"] if version in _UNDO_VERSIONS else [*_FILE_COMMANDS]
    properties = {"command": _STRING_SCHEMA | {"enum": commands}, **_FILE_PROPERTIES}
    if version >= _INSERT_TEXT_VERSION:
        properties["insert_text"] = _INSERT_TEXT
    else:
        properties["new_str"] = _STRING_SCHEMA | {
            "description": "For str_replace and insert: the new text."
        }
    return _build_schema(properties, "command", "path")


def _build_schema(properties: Json, *required_names: str) -> Json:
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | {"required": list(required_names)} if required_names else schema
