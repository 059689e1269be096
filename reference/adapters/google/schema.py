"""Conversion of JSON Schema to Google's `Schema` type, which supports a subset of it."""

from typing import Any

from reference.model.json_codec import encode
from reference.model.request import Json
from reference.model.schemas import resolve_ref

_MAX_DEPTH = 24
_MAX_NODE_COUNT = 1024
_MAX_EXPANSION_FACTOR = 32  # relative to the schema's size, when references are inlined
_SCHEMA_TYPES = ("string", "integer", "number", "boolean", "array", "object")
_SCHEMA_FORMATS = ("date-time", "int32", "int64", "float", "double")
_SUPPORTED_KEYWORDS = frozenset(
    ("description", "title", "default", "nullable", "pattern", "minimum", "maximum")
) | {"minLength", "maxLength", "minItems", "maxItems"}
# Keywords that are handled separately or do not constrain a value.
_SKIPPED_KEYWORDS = frozenset(
    ("type", "properties", "required", "$schema", "$id", "$comment", "$defs", "definitions")
)


class SchemaConverter:
    """Converts one schema. `lost_keywords` then lists each keyword that was dropped."""

    def __init__(self, root: Json) -> None:
        self.lost_keywords: set[str] = set()
        self._root = root
        self._node_count = 0
        self._remaining_bytes: int | None = None

    def convert_schema(self) -> Json:
        """Return the converted schema."""
        return self._convert_node(self._root, 0)

    def _convert_node(self, node: Any, depth: int) -> Json:
        self._node_count += 1
        # These two limits also end a cycle of references.
        if not isinstance(node, dict) or depth > _MAX_DEPTH or self._node_count > _MAX_NODE_COUNT:
            self.lost_keywords.add("$ref" if isinstance(node, dict) else "type")
            return {}
        if simplified_node := self._simplify_node(node):
            return self._convert_node(simplified_node, depth + 1)
        schema_type = node.get("type")
        converted_node: Json = {"type": schema_type} if schema_type in _SCHEMA_TYPES else {}
        if not converted_node:
            self.lost_keywords.add("type")
        for keyword, value in node.items():
            if keyword in _SUPPORTED_KEYWORDS or _is_supported_value(keyword, value, schema_type):
                converted_node[keyword] = value
            elif keyword not in _SKIPPED_KEYWORDS and not _is_implied(keyword, value, schema_type):
                self.lost_keywords.add(keyword)
        if schema_type == "array":
            converted_node["items"] = self._convert_node(node.get("items"), depth + 1) or {
                "type": "string"
            }
        elif schema_type == "object":
            converted_node |= self._convert_properties(node, depth)
        return converted_node

    def _convert_properties(self, node: Json, depth: int) -> Json:
        properties, required = node.get("properties"), node.get("required")
        if not isinstance(properties, dict):
            properties = {}
            if depth:
                self.lost_keywords.add("additionalProperties")
        members = {
            name: self._convert_node(member, depth + 1) for name, member in properties.items()
        }
        if not isinstance(required, list) or not required:
            return {"properties": members}
        defined_names = [name for name in required if isinstance(name, str) and name in members]
        if defined_names != required:
            self.lost_keywords.add("required")
        return {"properties": members, "required": defined_names}

    def _simplify_node(self, node: Json) -> Json | None:
        """Return `node` with its `$ref`, `const` or null alternative inlined, or None."""
        if "$ref" in node and (target := self._resolve_within_budget(node["$ref"])):
            return target | _remove_keyword(node, "$ref")
        if isinstance(node.get("const"), str):
            return _remove_keyword(node, "const") | {"type": "string", "enum": [node["const"]]}
        match node.get("anyOf"):
            case [{"type": "null"}, dict(alternative)] | [dict(alternative), {"type": "null"}]:
                return alternative | _remove_keyword(node, "anyOf") | {"nullable": True}
        match node.get("type"):
            case ["null", str(schema_type)] | [str(schema_type), "null"]:
                return node | {"type": schema_type, "nullable": True}
        return None

    def _resolve_within_budget(self, reference: object) -> Json | None:
        if self._remaining_bytes is None:
            self._remaining_bytes = _MAX_EXPANSION_FACTOR * len(encode(self._root))
        target = resolve_ref(self._root, reference) if self._remaining_bytes > 0 else None
        self._remaining_bytes -= len(encode(target))
        return target


def _remove_keyword(node: Json, keyword: str) -> Json:
    return {key: value for key, value in node.items() if key != keyword}


def _is_supported_value(keyword: str, value: Any, schema_type: Any) -> bool:
    if keyword == "enum" and schema_type == "string" and isinstance(value, list):
        return all(isinstance(member, str) and member for member in value)
    return keyword == "format" and value in _SCHEMA_FORMATS


def _is_implied(keyword: str, value: Any, schema_type: Any) -> bool:
    """Return whether conversion preserves `keyword`. Google's objects are always closed."""
    if keyword == "additionalProperties":
        return value is False
    return bool(keyword == "items" and schema_type == "array")
