"""JSON Schema transformations shared by several wires."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from reference.model.errors import build_invalid_request_error
from reference.model.json_codec import encode
from reference.model.request import Json

_Variants = dict[str, dict[bytes, Any]]  # the distinct schemas of each property

# Rewriting takes up to three of Python's 1,000 frames for each level.
MAX_DEPTH = 256
COMBINATORS = ("oneOf", "anyOf", "allOf")
# Under these keywords, keys are user-defined names and never keywords.
_SCHEMA_MAP_KEYWORDS = (
    "properties",
    "patternProperties",
    "dependentSchemas",
    "$defs",
    "definitions",
)
_SUBSCHEMA_KEYWORDS = (
    *COMBINATORS,
    "items",
    "prefixItems",
    "additionalProperties",
    "not",
    "contains",
)
_ARRAY_INDEX_PATTERN = re.compile("[0-9]{1,9}")


def exceeds_max_depth(document: Json) -> bool:
    """Return whether `document` nests more than `MAX_DEPTH` levels deep."""
    text = encode(document)
    if len(text) <= 2 * MAX_DEPTH or text.count(b"{") + text.count(b"[") <= MAX_DEPTH:
        return False
    level: list[Any] = [document]
    for _ in range(MAX_DEPTH):
        containers = (node.values() if type(node) is dict else node for node in level)
        level = [
            child for members in containers for child in members if type(child) in (dict, list)
        ]
        if not level:
            return False
    return True


def check_depth(schema: Json, name: str) -> None:
    """Raise a 400 `ProxyError` that mentions `name` if `schema` exceeds `MAX_DEPTH`."""
    if exceeds_max_depth(schema):
        raise build_invalid_request_error(
            f"The schema of `{name[:80]}` nests more than {MAX_DEPTH} deep."
        )


def map_schema(schema: Json, transform: Callable[[Json], Json]) -> Json:
    """Apply `transform` to a copy of every node, innermost first. No `$ref` is followed."""

    def map_value(value: Any) -> Any:
        if isinstance(value, list):
            return [map_value(item) for item in value]
        return map_schema(value, transform) if isinstance(value, dict) else value

    node = dict(schema)
    for keyword, value in schema.items():
        if keyword in _SCHEMA_MAP_KEYWORDS and isinstance(value, dict):
            node[keyword] = {name: map_value(child) for name, child in value.items()}
        elif keyword in _SUBSCHEMA_KEYWORDS:
            node[keyword] = map_value(value)
    return transform(node)


def resolve_ref(root: Json, reference: object) -> Json | None:
    """Return the subschema of `root` that the local `reference` points to, or None."""
    if not isinstance(reference, str) or not reference.startswith("#"):
        return None
    node: Any = root
    for segment in reference.split("/")[1:]:
        key = unquote(segment).replace("~1", "/").replace("~0", "~")
        if isinstance(node, list):
            node = (
                node[int(key)]
                if _ARRAY_INDEX_PATTERN.fullmatch(key) and int(key) < len(node)
                else None
            )
        else:
            node = node.get(key) if isinstance(node, dict) else None
    return node if isinstance(node, dict) else None


def flatten_root(schema: Json) -> Json:
    """Merge `oneOf`, `anyOf` and `allOf` at the root of `schema` into its `properties`.

    Every property is preserved. It stays required only if every alternative requires it.
    """
    if not any(keyword in schema for keyword in COMBINATORS):
        return schema
    variants: _Variants = {}
    required_names = _collect_properties(schema, schema, variants, {})
    flat_schema = {
        key: value for key, value in schema.items() if key not in (*COMBINATORS, "required")
    }
    flat_schema["properties"] = {
        name: next(iter(schemas.values()))
        if len(schemas) == 1
        else {"anyOf": list(schemas.values())}
        for name, schemas in variants.items()
    }
    if names := [name for name in variants if name in required_names]:
        flat_schema["required"] = names
    return flat_schema


def _collect_properties(
    node: object, root: Json, variants: _Variants, names_by_node: dict[int, set[str]]
) -> set[str]:
    """Add the properties under `node` to `variants`, and return the names that it requires."""
    if not isinstance(node, dict):
        return set()
    if id(node) in names_by_node:
        return names_by_node[id(node)]
    required_field = node.get("required")
    required_names = names_by_node[id(node)] = (
        set(map(str, required_field)) if isinstance(required_field, list) else set()
    )
    if isinstance(properties := node.get("properties"), dict):
        for name, property_schema in properties.items():
            variants.setdefault(name, {})[encode(property_schema)] = property_schema
    required_names |= _collect_properties(
        resolve_ref(root, node.get("$ref")), root, variants, names_by_node
    )
    for keyword in COMBINATORS:
        if isinstance(branches := node.get(keyword), list) and branches:
            branch_names = [
                _collect_properties(branch, root, variants, names_by_node) for branch in branches
            ]
            required_names |= (
                set.union(*branch_names) if keyword == "allOf" else set.intersection(*branch_names)
            )
    return required_names
