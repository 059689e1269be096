"""The names of the fields in a client's request, in the notation of the field inventory."""

from conformance.inventory.entries import load_entries

_HISTORY_KEYS = ("input", "messages", "contents")
_DISCRIMINATORS = ("type", "role")
_GEMINI_FUNCTIONS = "functionDeclarations"


def list_request_fields(dialect, body, headers=()):
    """Return the fields of `body` in `dialect`, and those of `headers` that the inventory has.

    A field that the inventory lacks is named by its path.
    """
    known_names = load_entries(dialect)
    names = {f"header.{name}" for name in headers} & set(known_names)
    for key, value in body.items():
        if key == "tools":
            names.update(name for tool in value for name in _iterate_tool_fields(tool))
        elif key in _HISTORY_KEYS:
            names.update(name for item in value for name in _iterate_item_fields(dialect, item))
        else:
            names.update(_iterate_parameter_fields(f"request.{key}", value, known_names))
    return names


def _iterate_parameter_fields(name, value, known_names):
    """Yield `name`, or the members of `value` if the inventory has fields below `name`."""
    has_members = any(known_name.startswith(f"{name}.") for known_name in known_names)
    if has_members and isinstance(value, list) and value:
        for element in value:
            yield from _iterate_parameter_fields(name, element, known_names)
    elif has_members and isinstance(value, dict):
        if f"{name}.{value.get('type')}" in known_names:
            name = f"{name}.{value['type']}"
        yield from {name} & set(known_names)
        for key in value.keys() - {"type"}:
            yield from _iterate_parameter_fields(f"{name}.{key}", value[key], known_names)
    else:
        yield f"{name}.{value}" if f"{name}.{value}" in known_names else name


def _iterate_object_fields(name, value):
    yield name
    yield from (f"{name}.{key}" for key in value if key not in _DISCRIMINATORS)


def _iterate_tool_fields(tool):
    if "type" in tool or "name" in tool:
        tool_type = tool.get("type", "custom")
        yield from _iterate_object_fields(f"tool.{tool_type}", tool.get(tool_type, tool))
        return
    for key, value in tool.items():
        for member in value if key == _GEMINI_FUNCTIONS else [value]:
            yield from _iterate_object_fields(f"tool.{key}", member)


def _iterate_item_fields(dialect, item):
    if dialect == "gemini":
        yield from (f"block.{key}" for part in item["parts"] for key in part)
        return
    is_responses = dialect == "responses"
    name = f"item.{item.get('type', 'message')}" if is_responses else f"message.{item['role']}"
    yield from _iterate_object_fields(name, item)
    for block in item["content"] if isinstance(item.get("content"), list) else ():
        yield from _iterate_object_fields(f"block.{block['type']}", block)
