"""The client's tools reach the model, with names, descriptions and schemas that are accepted."""

from conformance.harness.assertions import expect, expect_calls, expect_equal
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract, each
from conformance.harness.fault_injection import DropKey, Rewrite, SetKey, override_prompt
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    TOOLS,
    WEATHER_TOOL,
    build_object_schema,
    get_declared_tool,
)
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import RawItem, Tool
from conformance.model.json_data import Json, as_list, as_object, as_string, get_path, walk_objects
from conformance.model.legs import Leg
from conformance.model.script import Reply, ToolCall
from conformance.wires.upstream_request import UpstreamRequest

_PREREQUISITES = ["declare.tools"]
_STRING_SCHEMA = {"type": "string"}


async def _send_schema(gateway: Gateway, schema: Json, *, may_reject: bool = False) -> Json:
    """Declare a tool with `schema`, and return the schema that the provider received."""
    tool = Tool("search", "Searches the files.", schema)
    turn = await gateway.ask(QUESTION, tools=[tool], may_reject=may_reject)
    return get_declared_tool(turn.sent, tool.name).schema


def _expect_properties(schema: Json, *names: str) -> None:
    """Expect each of `names` as a property of `schema`, at any depth."""
    property_names = {
        name for node in walk_objects(schema) for name in as_object(node.get("properties"))
    }
    expect(property_names >= set(names), f"the properties {', '.join(names)}", schema)


def _get_type(schema: object) -> str:
    return as_string(get_path(schema, "type")).lower()


@contract(
    "declare.tools",
    level=MUST,
    why="A model cannot call an undeclared tool, or choose one that has no description.",
    source=sources.CHAT_FUNCTION,
    requirements=["CHAT-2", "GOOG-3", "OLLAMA-8", "KIRO-2", "CURSOR-3"],
    catches=DropKey(Leg.TO_PROVIDER, "description"),
)
async def check_tool_declarations(gateway: Gateway) -> None:
    """Each tool reaches the provider with its name, its description and its parameters."""
    turn = await gateway.ask(QUESTION, tools=TOOLS)

    for tool in TOOLS:
        upstream_tool = get_declared_tool(turn.sent, tool.name)
        expect(
            tool.description in upstream_tool.description,
            repr(tool.description),
            upstream_tool.description,
        )
        _expect_properties(upstream_tool.schema, *tool.schema["properties"])


@contract(
    "declare.many",
    level=MUST,
    why="A few MCP servers declare this many tools, and the last ones would be unavailable.",
    source=sources.CHAT_FUNCTION,
    dialects=RESPONSES,
    after=_PREREQUISITES,
    catches=override_prompt(tools=TOOLS),
)
async def check_many_tools(gateway: Gateway) -> None:
    """All of 40 tools reach the provider."""
    tools = [
        Tool(f"tool_{index:02}", f"Does job {index}.", build_object_schema(text=_STRING_SCHEMA))
        for index in range(40)
    ]

    turn = await gateway.ask(QUESTION, tools=tools)

    for tool in tools:
        get_declared_tool(turn.sent, tool.name)


@contract(
    "declare.long-description",
    level=SHOULD,
    why="A tool's usage rules are often at the end of its description.",
    dialects=RESPONSES,
    after=_PREREQUISITES,
    catches=Rewrite(Leg.TO_PROVIDER, "Never twice", ""),
)
async def check_long_description(gateway: Gateway) -> None:
    """A description of 1,000 characters arrives complete."""
    tool = Tool("deploy", "Ships the build to staging. " * 35 + "Never twice.")

    turn = await gateway.ask(QUESTION, tools=[tool])

    description = get_declared_tool(turn.sent, tool.name).description
    expect(tool.description in description, "the complete description", description[-80:])


@contract(
    "declare.bare-tool",
    level=MUST,
    why="`description` and `parameters` are optional, but some providers require them.",
    source=sources.CHAT_FUNCTION,
    dialects=["responses", "chat"],
    after=_PREREQUISITES,
    catches=override_prompt(tools=()),
)
async def check_name_only_tool(gateway: Gateway) -> None:
    """A tool with no description and no parameters is declared in a form that is accepted."""
    function = {"name": "ping"}
    fields: Json = {"function": function} if gateway.dialect.name == "chat" else function
    tools = [RawItem({"type": "function", **fields})]

    # The SDK's type for a Responses function requires `parameters`.
    turn = await gateway.ask(QUESTION, tools=tools, may_reject=gateway.dialect.name == "responses")

    get_declared_tool(turn.sent, "ping")


@contract(
    "declare.long-names",
    level=SHOULD,
    why="MCP names exceed 64 characters. Truncated, two can collide or fail to map back.",
    source=(sources.KIRO_LONG_TOOL_NAMES, sources.CHAT_FUNCTION),
    dialects=["messages", "gemini"],
    after=[*_PREREQUISITES, "tools.parallel"],
    expected_violations=["OC3"],
    catches=Rewrite(Leg.TO_CLIENT, "_second", "_first"),
)
async def check_long_names(gateway: Gateway) -> None:
    """Two long names that differ only at the end are accepted, and are returned unchanged."""
    prefix = "mcp__company_knowledge_base__search_all_internal_documents_by_topic"
    tools = [Tool(f"{prefix}_{suffix}", f"The {suffix} index.") for suffix in ("first", "second")]

    def build_second_tool_call(upstream_request: UpstreamRequest) -> Reply:
        matching_tools = (
            tool
            for tool in upstream_request.prompt.functions
            if tools[1].description in tool.description
        )
        return Reply(*(ToolCall(tool.name) for tool in matching_tools))

    turn = await gateway.ask(
        QUESTION, tools=tools, upstream=build_second_tool_call, may_reject=True
    )

    expect_calls(turn, [ToolCall(tools[1].name)])


@contract(
    "declare.strict",
    level=SHOULD,
    why="The client omits its own validation, since `strict` guarantees valid arguments.",
    needs=Can.STRICT_TOOLS,
    after=_PREREQUISITES,
    catches=DropKey(Leg.TO_PROVIDER, "strict"),
)
async def check_strict_tool(gateway: Gateway) -> None:
    """A tool that the client marks strict is strict at the provider."""
    schema = WEATHER_TOOL.schema | {"additionalProperties": False}

    turn = await gateway.ask(QUESTION, tools=[Tool("f", "Does it.", schema, True)], may_reject=True)

    expect_equal("strict", get_declared_tool(turn.sent, "f").strict, True)


@contract(
    "declare.not-strict",
    level=MUST,
    why="Responses makes a tool strict by default, which makes every optional property required.",
    source=sources.STRICT_DEFAULT,
    needs=Can.STRICT_TOOLS,
    after=_PREREQUISITES,
    catches=SetKey(Leg.TO_GATEWAY, "strict", True),
)
async def check_non_strict_tool(gateway: Gateway) -> None:
    """A tool that the client did not mark strict is not strict at the provider."""
    schema = build_object_schema(city=_STRING_SCHEMA, unit=_STRING_SCHEMA) | {"required": ["city"]}

    turn = await gateway.ask(QUESTION, tools=[Tool("f", "Does it.", schema)])

    expect(
        not get_declared_tool(turn.sent, "f").strict, "a tool that is not strict", "a strict one"
    )


@contract(
    "schema.structure",
    level=MUST,
    why="The model would have to guess types, values and which arguments are optional.",
    source=(sources.CHAT_FUNCTION, sources.JSON_SCHEMA),
    requirements=["GOOG-3", "KIRO-2"],
    after=_PREREQUISITES,
    catches=DropKey(Leg.TO_PROVIDER, "enum"),
)
async def check_schema_structure(gateway: Gateway) -> None:
    """Nested objects, list items, types, enums, descriptions and `required` all arrive."""
    mode = {"type": "string", "enum": ["fast", "exact"], "description": "How to match."}
    rows = {"type": "array", "items": build_object_schema(line={"type": "integer"}, mode=mode)}
    schema = {**build_object_schema(rows=rows, note=_STRING_SCHEMA), "required": ["rows"]}

    upstream_schema = await _send_schema(gateway, schema)

    row = get_path(upstream_schema, "properties", "rows", "items")
    expect_equal("required", upstream_schema.get("required"), ["rows"])
    expect_equal(
        "the nested required", sorted(as_list(get_path(row, "required"))), ["line", "mode"]
    )
    expect_equal("the nested type", _get_type(get_path(row, "properties", "line")), "integer")
    for keyword in ("enum", "description"):
        expect_equal(keyword, get_path(row, "properties", "mode", keyword), mode[keyword])


@contract(
    "schema.names-like-keywords",
    level=MUST,
    why="A filter that treats property names as keywords deletes the `pattern` argument of grep.",
    source=sources.KEYWORD_PROPERTY_NAME,
    requirements=["GOOG-3", "KIRO-2"],
    after=_PREREQUISITES,
    catches=DropKey(Leg.TO_PROVIDER, "pattern"),
)
async def check_keyword_property_names(gateway: Gateway) -> None:
    """A property whose name is also a schema keyword is kept, and stays required."""
    names = "pattern format title default type const strict additionalProperties examples items"
    schema = build_object_schema(**dict.fromkeys(names.split(), _STRING_SCHEMA))

    upstream_schema = await _send_schema(gateway, schema)

    expect_equal(
        "the properties",
        sorted(as_object(upstream_schema.get("properties"))),
        sorted(names.split()),
    )
    expect_equal(
        "required", sorted(as_list(upstream_schema.get("required"))), sorted(names.split())
    )


@contract(
    "schema.awkward",
    level=MUST,
    why="MCP servers send all of these, and one such tool makes the provider reject every request.",
    source=(sources.ARRAY_WITHOUT_ITEMS, sources.GEMINI_TYPES),
    requirements=["GOOG-3", "KIRO-2"],
    dialects=["responses", "messages", "gemini"],
    after=_PREREQUISITES,
    catches=DropKey(Leg.TO_PROVIDER, "value"),
)
@each(
    value={
        "bare-array": {"type": "array", "items": {"type": "array"}},
        "type-list": {"type": ["string", "null"]},
        "union": {"anyOf": [_STRING_SCHEMA, {"type": "integer"}, {"type": "null"}]},
        "number-enum": {"type": "integer", "enum": [1, 2, 3]},
        "rare-keywords": {
            "type": "object",
            "$comment": "Generated.",
            "propertyNames": {"pattern": "^[a-z]+$"},
            "properties": {
                "kind": {"const": "file"},
                "size": {"type": "number", "exclusiveMinimum": 0, "examples": [1]},
            },
        },
    }
)
async def check_unusual_schemas(gateway: Gateway, value: Json) -> None:
    """Valid JSON Schema that some providers reject is lowered, and the property is preserved."""
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        **build_object_schema(value=value),
    }

    _expect_properties(await _send_schema(gateway, schema, may_reject=True), "value")


@contract(
    "schema.references",
    level=MUST,
    why="Pydantic writes every nested model as a reference. Without it, the argument has no type.",
    source=(sources.CHAT_FUNCTION, sources.JSON_SCHEMA),
    requirements=["GOOG-3"],
    after=_PREREQUISITES,
    catches=DropKey(Leg.TO_GATEWAY, "street"),
)
async def check_schema_references(gateway: Gateway) -> None:
    """The target of a `$ref` reaches the provider, inline or with its `$defs`."""
    schema = build_object_schema(address={"$ref": "#/$defs/Address"})
    schema["$defs"] = {"Address": build_object_schema(street=_STRING_SCHEMA)}

    _expect_properties(await _send_schema(gateway, schema), "address", "street")


@contract(
    "schema.recursive",
    level=MUST,
    why="Unbounded inlining hangs or crashes the gateway, for every user.",
    source=(sources.CHAT_FUNCTION, sources.JSON_SCHEMA),
    dialects=RESPONSES,
    after=["schema.references"],
    catches=DropKey(Leg.TO_GATEWAY, "label"),
)
async def check_recursive_schema(gateway: Gateway) -> None:
    """A recursive schema is sent in a finite form, or rejected."""
    node = build_object_schema(
        label=_STRING_SCHEMA, children={"type": "array", "items": {"$ref": "#/$defs/Node"}}
    )
    schema = {**build_object_schema(tree={"$ref": "#/$defs/Node"}), "$defs": {"Node": node}}

    _expect_properties(await _send_schema(gateway, schema, may_reject=True), "tree", "label")


@contract(
    "schema.union-at-root",
    level=SHOULD,
    why="Anthropic rejects such a root. Emptying it leaves a tool that takes no arguments.",
    dialects=RESPONSES,
    after=_PREREQUISITES,
    expected_violations=["AN16"],
    catches=DropKey(Leg.TO_GATEWAY, "anyOf"),
)
async def check_root_union(gateway: Gateway) -> None:
    """A schema that is a union of objects is accepted, with the properties of every branch."""
    schema = {
        "type": "object",
        "anyOf": [
            build_object_schema(path=_STRING_SCHEMA),
            build_object_schema(url=_STRING_SCHEMA),
        ],
    }

    _expect_properties(await _send_schema(gateway, schema, may_reject=True), "path", "url")


@contract(
    "schema.constraints",
    level=SHOULD,
    why="The model would send values that the tool then rejects.",
    needs=Can.FULL_SCHEMAS,
    after=_PREREQUISITES,
    catches=DropKey(Leg.TO_PROVIDER, "maximum"),
)
async def check_schema_constraints(gateway: Gateway) -> None:
    """Bounds, patterns and defaults arrive unchanged on a wire that accepts full JSON Schema."""
    properties = {
        "limit": {"type": "integer", "minimum": 0, "maximum": 50, "default": 10},
        "glob": {"type": "string", "pattern": "^[a-z*]+$", "maxLength": 80},
    }

    upstream_schema = await _send_schema(gateway, build_object_schema(**properties))

    expect_equal("the properties", upstream_schema.get("properties"), properties)
