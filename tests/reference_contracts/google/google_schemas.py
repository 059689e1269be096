"""Google: conversion of tool schemas to Google's `Schema` type."""

from conformance.contracts.wires.google import GOOGLE_WIRES
from conformance.harness.assertions import expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, WEATHER_TOOL, Translation, build_object_schema
from conformance.model.conversation import Tool
from conformance.model.json_data import Json, encode_json
from conformance.model.legs import Leg
from conformance.wires.base import Setup
from conformance.wires.google.request import get_declarations
from tests.reference_contracts.google.google_models import CLAUDE_MODEL, FLASH_MODEL, MODEL_SETUP

_STRICT_SETUP = Setup("own-strict", {"googleToolSchemaPolicy": "reject-lossy"})
_DECLARATION_PATH = "tools.0.functionDeclarations.0"
_STRING_SCHEMA: Json = {"type": "string"}
_REFERENCE = {"$ref": "#/$defs/Word"}


def _build_tool_options(member: object) -> Json:
    schema = {"type": "object", "properties": {"it": member}, "$defs": {"Word": _STRING_SCHEMA}}
    return {"tools": [Tool(WEATHER_TOOL.name, "Reports.", schema)]}


def _build_conversion_row(member: Json, expected: Json | None = None) -> Translation:
    expected_fields = {f"{_DECLARATION_PATH}.parameters.properties.it": expected or member}
    return Translation(CLAUDE_MODEL, _build_tool_options(member), expected_fields)


def _build_rejection_row(member: object, keyword: str) -> Translation:
    return Translation(CLAUDE_MODEL, _build_tool_options(member), keyword)


def _build_nested_schema(
    depth: int, *, in_arrays: bool = False, leaf: Json = _STRING_SCHEMA
) -> Json:
    node = leaf
    for _ in range(depth - 1):
        node = {"type": "array", "items": node} if in_arrays else build_object_schema(it=node)
    return node


@contract(
    "google.lowered-schema",
    level=PROFILE,
    why=(
        "Claude on this wire reads only Google's `Schema` type, and a dropped constraint is not "
        "enforced."
    ),
    catches=DropKey(Leg.TO_PROVIDER, "nullable"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=_STRICT_SETUP,
)
@each(
    row={
        "kept": _build_conversion_row(
            build_object_schema(
                day={"type": "string", "format": "date-time"},
                sky={"type": "string", "enum": ["clear", "grey"], "description": "By day."},
            )
        ),
        "rewritten": _build_conversion_row(
            build_object_schema(
                a={"anyOf": [_STRING_SCHEMA, {"type": "null"}]},
                b={"type": ["null", "string"]},
                c={"const": "one"},
                d={"$ref": "#/$defs/Word", "title": "D"},
            )
            | {"additionalProperties": False},
            build_object_schema(
                a=_STRING_SCHEMA | {"nullable": True},
                b=_STRING_SCHEMA | {"nullable": True},
                c=_STRING_SCHEMA | {"enum": ["one"]},
                d=_STRING_SCHEMA | {"title": "D"},
            ),
        ),
        "none-required": _build_conversion_row(
            {"type": "object", "properties": {"a": _STRING_SCHEMA}, "required": []},
            {"type": "object", "properties": {"a": _STRING_SCHEMA}},
        ),
        "deep": _build_conversion_row(_build_nested_schema(24)),
        "too-deep": _build_rejection_row(_build_nested_schema(25), "$ref"),
        "too-deep-arrays": _build_rejection_row(_build_nested_schema(25, in_arrays=True), "$ref"),
        "open-object": _build_rejection_row({"type": "object"}, "additionalProperties"),
        "unknown-required": _build_rejection_row(
            build_object_schema(a=_STRING_SCHEMA) | {"required": ["a", "b"]}, "required"
        ),
        "numbers-enum": _build_rejection_row({"type": "integer", "enum": [1, 2]}, "enum"),
        "blank-enum": _build_rejection_row(_STRING_SCHEMA | {"enum": ["", "a"]}, "enum"),
        "other-format": _build_rejection_row(_STRING_SCHEMA | {"format": "email"}, "format"),
        "boolean-schema": _build_rejection_row(True, "type"),
        "whole-for-gemini": Translation(
            FLASH_MODEL,
            _build_tool_options(_STRING_SCHEMA | {"format": "email"}),
            {f"{_DECLARATION_PATH}.parametersJsonSchema.properties.it.format": "email"},
        ),
    }
)
async def check_schema_conversion(gateway: Gateway, row: Translation) -> None:
    """With `reject-lossy`, a schema is converted losslessly or rejected.

    The rejection names the unsupported keyword.
    """
    await row.check_translation(gateway)


def _wrap_schema(member: Json) -> Json:
    return build_object_schema(it=member) | {"$defs": {"Word": _STRING_SCHEMA}}


def _build_wide_schema(node_count: int) -> Json:
    return {
        "type": "object",
        "properties": {f"p{index}": _STRING_SCHEMA for index in range(node_count - 1)},
    }


def _build_expanding_schema(margin_bytes: int) -> Json:
    """Build a schema with 65 references.

    The first 64 expand to 32 times the schema's size, minus 32 times `margin_bytes`.
    """
    definition = _STRING_SCHEMA | {"description": ""}
    schema = build_object_schema(**{f"p{index}": _REFERENCE for index in range(65)}) | {
        "$defs": {"Word": definition}
    }
    definition["description"] = "x" * (
        len(encode_json(schema)) - 2 * len(encode_json(definition)) - margin_bytes
    )
    return schema


_CONVERTIBLE_SCHEMAS: dict[str, Json] = {
    "closed": build_object_schema(it=_STRING_SCHEMA) | {"additionalProperties": False},
    "no_properties": {"type": "object"},
    "bounded": _wrap_schema(
        {"type": "array", "maxItems": 3, "items": _STRING_SCHEMA | {"minLength": 1}}
    ),
    "deep_arrays": _wrap_schema(_build_nested_schema(24, in_arrays=True)),
    "deep_reference": _wrap_schema(_build_nested_schema(23, leaf=_REFERENCE)),
    "wide": _build_wide_schema(1024),
    "growing": _build_expanding_schema(1),
}
_INCONVERTIBLE_SCHEMAS: dict[str, Json] = {
    "open": build_object_schema(it=_STRING_SCHEMA) | {"additionalProperties": True},
    "typed_rest": build_object_schema(it=_STRING_SCHEMA) | {"additionalProperties": _STRING_SCHEMA},
    "too_deep_reference": _wrap_schema(_build_nested_schema(24, leaf=_REFERENCE)),
    "too_deep_option": _wrap_schema(
        _build_nested_schema(23, leaf={"anyOf": [_REFERENCE, {"type": "null"}]})
    ),
    "too_wide": _build_wide_schema(1025),
    "overgrown": _build_expanding_schema(0),
    "no_type": _wrap_schema({"description": "Anything."}),
    "unique": _wrap_schema({"type": "array", "items": _STRING_SCHEMA, "uniqueItems": False}),
    "contains": _wrap_schema(
        {"type": "array", "items": _STRING_SCHEMA, "contains": _STRING_SCHEMA}
    ),
    "closed_list": _wrap_schema(
        {"type": "array", "items": _STRING_SCHEMA, "additionalItems": False}
    ),
    "beside_a_constant": _wrap_schema({"const": "one", "allOf": [_STRING_SCHEMA]}),
    "stray_items": _wrap_schema(_STRING_SCHEMA | {"items": _STRING_SCHEMA}),
    "words_for_a_number": _wrap_schema({"type": "integer", "enum": ["1"]}),
    "examples": _wrap_schema(_STRING_SCHEMA | {"examples": ["float"]}),
    "aliases": _wrap_schema(_STRING_SCHEMA | {"aliases": ["float"]}),
    "example": _wrap_schema(_STRING_SCHEMA | {"example": "float"}),
    "unit": _wrap_schema(_STRING_SCHEMA | {"unit": "float"}),
    "unknown_required": build_object_schema(it=_STRING_SCHEMA) | {"required": ["absent", "it"]},
}


@contract(
    "google.schema-field",
    level=PROFILE,
    why=(
        "`parameters` drops or rejects unsupported constraints, and reference expansion can be "
        "exponential."
    ),
    catches=DropKey(Leg.TO_PROVIDER, "parametersJsonSchema"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=MODEL_SETUP,
)
async def check_schema_field(gateway: Gateway) -> None:
    """Gemini receives `parametersJsonSchema`, without `$schema`, unless conversion is lossless.

    Conversion is limited to 24 levels, 1,024 nodes, and references that expand to 32 times the
    schema's size.
    """
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schemas = _CONVERTIBLE_SCHEMAS | _INCONVERTIBLE_SCHEMAS
    tools = [Tool(name, "Reports.", schema) for name, schema in schemas.items()]
    tools.append(Tool("with_dialect", "Reports.", dialect | _INCONVERTIBLE_SCHEMAS["unique"]))

    tool_declarations = get_declarations(
        (await gateway.ask(QUESTION, tools=tools)).upstream_request.body
    )

    json_schemas = {
        declaration.get("name"): declaration.get("parametersJsonSchema")
        for declaration in tool_declarations
        if "parameters" not in declaration
    }
    expect_equal(
        "the tools with `parametersJsonSchema`",
        list(json_schemas),
        [*_INCONVERTIBLE_SCHEMAS, "with_dialect"],
    )
    expect_equal("the schema", json_schemas["with_dialect"], _INCONVERTIBLE_SCHEMAS["unique"])


@contract(
    "google.lossy-schema",
    level=PROFILE,
    why=(
        "Claude on this wire reads only Google's `Schema` type, and most tools use keywords "
        "beyond it."
    ),
    catches=DropKey(Leg.TO_PROVIDER, "items"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=MODEL_SETUP,
    expected_violations=["GE9"],
)
async def check_lossy_schema(gateway: Gateway) -> None:
    """By default, unsupported keywords are removed for Claude.

    An array without `items` receives string items.
    """
    schema = build_object_schema(to=_STRING_SCHEMA | {"format": "email"}, tags={"type": "array"})
    expected_fields = {
        f"{_DECLARATION_PATH}.parameters.properties.it": build_object_schema(
            to=_STRING_SCHEMA, tags=_build_nested_schema(2, in_arrays=True)
        )
    }

    await Translation(CLAUDE_MODEL, _build_tool_options(schema), expected_fields).check_translation(
        gateway
    )
