"""Parsing of the tools and the tool choice of a Responses request."""

from typing import Literal

from reference.dialects import (
    require_field,
)
from reference.dialects.responses.client_tools import CLIENT_TOOLS, declare_client_tool
from reference.dialects.responses.schema import Body, Item, ToolSpec
from reference.dialects.responses.search import (
    read_search_tool,
)
from reference.model.errors import build_unsupported_error
from reference.model.json_codec import encode_text
from reference.model.request import (
    Origin,
    ToolChoice,
    WebSearch,
)
from reference.model.tools import (
    SEARCH_PARAMETERS,
    TOOL_SEARCH_ORIGIN,
    ToolRegistry,
    check_direct_caller,
)


def read_web_search(body: Body, items: list[Item]) -> WebSearch | None:
    """Return the web search that `body` or `items` declares and the tool choice allows."""
    added_tools = (tool for item in items if item.tools for tool in item.tools)
    tool = next(filter(_is_web_search, (*(body.tools or ()), *added_tools)), None)
    choice = body.tool_choice if isinstance(body.tool_choice, ToolSpec) else ToolSpec("")
    if is_forced := _is_web_search(choice):
        tool = require_field(tool, "tools")
    elif choice.type == "allowed_tools" and not any(map(_is_web_search, choice.tools or ())):
        return None
    return read_search_tool(tool, body.max_tool_calls, is_forced=is_forced) if tool else None


def _is_web_search(spec: ToolSpec) -> bool:
    return spec.type.startswith("web_search")


def declare_tools(
    tool_registry: ToolRegistry,
    specs: list[ToolSpec] | None,
    path: str,
    namespace: str | None = None,
) -> None:
    """Declare `specs`, which are at `path` and in `namespace`, as functions in `tool_registry`."""
    for index, spec in enumerate(specs or ()):
        check_direct_caller(spec.allowed_callers)
        if spec.type == "tool_search":
            tool_registry.declare_tool(
                TOOL_SEARCH_ORIGIN, spec.description, spec.parameters or SEARCH_PARAMETERS
            )
            continue
        if _is_web_search(spec):
            continue  # see `read_web_search`
        if spec.type in CLIENT_TOOLS:
            declare_client_tool(tool_registry, spec)
            continue
        if spec.type not in ("function", "custom", "namespace"):
            raise build_unsupported_error(
                spec.type, "tools that the provider runs are not translated"
            )
        name = require_field(spec.name or None, f"{path}[{index}].name")
        if spec.type == "function":
            tool_registry.declare_tool(
                Origin(name, namespace), _describe_function(spec), spec.parameters, spec.strict
            )
        elif spec.type == "custom":
            tool_registry.declare_custom_tool(
                Origin(name, namespace, "custom"), spec.description, spec.format
            )
        else:
            if spec.description and spec.tools:
                # Wires have no namespaces, so the first tool carries the namespace's description.
                first_tool = spec.tools[0]
                namespace_text = f"About {name}: {spec.description}"
                first_tool.description = (
                    f"{first_tool.description or ''}\n\n{namespace_text}".lstrip()
                )
            declare_tools(tool_registry, spec.tools, f"{path}[{index}].tools", name)


def _describe_function(spec: ToolSpec) -> str | None:
    """Return the description of `spec` with its output schema, which other wires lack."""
    if not spec.output_schema:
        return spec.description
    return f"{spec.description or ''}\n\nOutput schema: {encode_text(spec.output_schema)}".lstrip()


def read_choice(
    choice: Literal["auto", "none", "required"] | ToolSpec | None, tool_registry: ToolRegistry
) -> ToolChoice:
    """Return the neutral form of `choice`, and remove excluded tools from `tool_registry`."""
    if not isinstance(choice, ToolSpec):
        return ToolChoice(choice or "auto")
    if choice.type == "allowed_tools":
        allowed_specs = [spec for spec in choice.tools or () if not _is_web_search(spec)]
        tool_registry.restrict_tools([read_choice(spec, tool_registry) for spec in allowed_specs])
        return ToolChoice(choice.mode)
    if _is_web_search(choice):
        return ToolChoice()
    if choice.type == "tool_search":
        return ToolChoice("named", tool_registry.get_upstream_name(TOOL_SEARCH_ORIGIN))
    if choice.type in CLIENT_TOOLS:
        return tool_registry.resolve_origin(CLIENT_TOOLS[choice.type].origin)
    if choice.type not in ("function", "custom"):
        raise build_unsupported_error(
            "tool_choice", f"`{choice.type}` is a tool that the provider would run"
        )
    return tool_registry.resolve_choice(
        require_field(choice.name, "tool_choice.name"), choice.namespace
    )
