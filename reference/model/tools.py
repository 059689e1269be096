"""Conversion of every client tool type to a function tool, and of calls back to that type."""

from collections.abc import Iterable
from typing import Any

from reference.model.errors import build_invalid_request_error, build_unsupported_error
from reference.model.json_codec import decode_json, encode_text
from reference.model.names import compute_digest, sanitize_name
from reference.model.request import Json, Origin, Tool, ToolCall, ToolChoice

TOOL_SEARCH_ORIGIN = Origin("tool_search", tool_type="search")
SEARCH_PARAMETERS: Json = {
    "type": "object",
    "properties": {"query": {"type": "string"}, "limit": {"type": "number"}},
    "required": ["query"],
}
CUSTOM_PARAMETERS: Json = {
    "type": "object",
    "properties": {"input": {"type": "string", "description": "The tool's raw input."}},
    "required": ["input"],
    "additionalProperties": False,
}
# Non-object texts with which providers encode a call that has no arguments.
EMPTY_ARGUMENTS = frozenset({"", "null", "[]", '""', '"{}"'})


def check_direct_caller(allowed_callers: list[str] | None) -> None:
    """Raise a 400 if `allowed_callers` excludes the model, which is the only translated caller."""
    if allowed_callers is not None and "direct" not in allowed_callers:
        raise build_unsupported_error("allowed_callers", "only direct calls are translated")


class ToolRegistry:
    """The tools of one request, and their upstream names."""

    __slots__ = ("_names", "_origins", "_tools", "_tools_by_client_name")

    def __init__(self) -> None:
        self._tools: dict[str, Tool] = {}
        self._tools_by_client_name: dict[str, dict[str, Tool]] = {}
        self._names: dict[Origin, str] = {}
        self._origins: dict[str, Origin] = {}

    @property
    def tools(self) -> list[Tool]:
        return list(self._tools.values())

    def get_upstream_name(self, origin: Origin) -> str:
        """Return the upstream name of the tool `origin`, allocating one if necessary."""
        name = self._names.get(origin)
        if name is None:
            name = self._names[origin] = self._allocate_name(origin)
        return name

    def _allocate_name(self, origin: Origin) -> str:
        name = origin.name
        if origin.namespace not in (None, "functions"):
            name = f"{origin.namespace}__{name}"
        name = sanitize_name(name)
        existing_origin = self._origins.setdefault(name, origin)
        if _get_identity(existing_origin) == _get_identity(origin):
            return name
        name = sanitize_name(f"{name}_{compute_digest(repr(_get_identity(origin)))}")
        self._origins.setdefault(name, origin)
        return name

    def get_origin(self, name: str) -> Origin:
        """Return the tool with the upstream `name`. The client rejects an undeclared name."""
        if name in self._origins:
            return self._origins[name]
        candidates = list(self._tools_by_client_name.get(name, {}).values())
        return candidates[0].origin if len(candidates) == 1 else Origin(name)

    def declare_tool(
        self,
        origin: Origin,
        description: str | None,
        parameters: Json | None,
        strict: bool | None = None,
        cache: Json | None = None,
    ) -> None:
        """Declare the tool `origin`. A later declaration replaces an earlier one."""
        name = self.get_upstream_name(origin)
        schema = parameters or {"properties": {}}
        if schema.get("type") != "object":
            schema = {**schema, "type": "object"}
        self._origins[name] = origin
        self._tools[name] = Tool(name, description or "", schema, origin, strict, cache)
        self._tools_by_client_name.setdefault(origin.name, {})[name] = self._tools[name]

    def declare_custom_tool(
        self, origin: Origin, description: str | None, input_format: Json | None
    ) -> None:
        """Declare a free-form tool. The grammar in `input_format` is appended to `description`."""
        text = description or ""
        grammar = (input_format or {}).get("grammar", input_format)
        if isinstance(grammar, dict) and grammar.get("definition"):
            text += (
                f"\n\nPut the raw text in `input`. It must match this {grammar.get('syntax')} "
                f"grammar:\n{grammar['definition']}"
            )
        self.declare_tool(origin, text.strip(), CUSTOM_PARAMETERS)

    def resolve_choice(self, name: str, namespace: str | None = None) -> ToolChoice:
        """Return the choice that forces the tool `name`. Raises a 400 unless it is unique."""
        candidates = list(self._tools_by_client_name.get(name, {}).values())
        exact_matches = [tool for tool in candidates if tool.origin.namespace == namespace]
        candidates = exact_matches or ([] if namespace else candidates)
        if len(candidates) != 1:
            problem = "matches several tools" if candidates else "is not among the tools"
            raise build_invalid_request_error(
                f"`tool_choice` names `{name}`, which {problem}.", "tool_choice"
            )
        return ToolChoice("named", candidates[0].name)

    def resolve_origin(self, origin: Origin) -> ToolChoice:
        """Return the choice that forces the tool `origin`. Raises a 400 if it is not declared."""
        name = self.get_upstream_name(origin)
        if name not in self._tools:
            raise build_invalid_request_error(
                f"`tool_choice` names `{origin.name}`, which is not among the tools.", "tool_choice"
            )
        return ToolChoice("named", name)

    def restrict_tools(self, choices: Iterable[ToolChoice]) -> None:
        """Remove every tool that `choices` does not name."""
        allowed_names = {choice.name for choice in choices}
        self._tools = {name: tool for name, tool in self._tools.items() if name in allowed_names}


def _get_identity(origin: Origin) -> tuple[str, str, bool]:
    is_built_in = origin.tool_type not in ("function", "custom")
    return origin.name, origin.namespace or "functions", is_built_in


def serialize_arguments(arguments: str | Json | None) -> str:
    """Return `arguments` as JSON text. Some senders use an object instead of text."""
    return encode_text(arguments) if isinstance(arguments, dict) else arguments or ""


def wrap_input(text: str) -> str:
    """Return the function arguments for the custom tool input `text`."""
    return encode_text({"input": text})


def unwrap_input(arguments: Json) -> str:
    """Return the custom tool input in `arguments`. Models sometimes rename the `input` key."""
    values = [arguments["input"]] if "input" in arguments else list(arguments.values())
    if len(values) == 1 and isinstance(values[0], str):
        return values[0]
    return encode_text(arguments)


def parse_arguments(text: str) -> Json | None:
    """Parse `text` as a JSON object, or return None. `EMPTY_ARGUMENTS` are an empty object."""
    if text.strip() in EMPTY_ARGUMENTS:
        return {}
    try:
        return decode_json(text, Json)
    except ValueError, RecursionError:
        return None


def get_call_arguments(call: ToolCall) -> dict[str, Any]:
    """Return the arguments of `call` as an object. Invalid ones are wrapped, not dropped."""
    arguments = parse_arguments(call.arguments)
    return {"unparsed_arguments": call.arguments} if arguments is None else arguments


def label_standalone_output(tool_name: str) -> str:
    """Return the label of the user message that replaces a call-less output of `tool_name`."""
    return f"Output of the tool {tool_name}:"
