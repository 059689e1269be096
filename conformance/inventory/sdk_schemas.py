"""JSON Schemas of the vendors' SDK types, and minimal samples generated from them."""

from collections.abc import Iterator
from typing import Any

from pydantic import ConfigDict, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from conformance.model.json_data import Json

# Enum values that select the default behaviour, so that a sample with one would prove nothing.
_DEFAULT_VALUES = ("auto", "default", "none", "standard", "disabled", "direct", "never")
_STRINGS_BY_KEY = {
    "call_id": "{call_id}",
    "tool_use_id": "{call_id}",
    "tool_call_id": "{call_id}",
    "id": "{call_id}",
    "name": "lookup",
    "arguments": '{"query":"{marker}"}',
    "image_url": "data:image/png;base64,{png}",
    "audio_url": "data:audio/wav;base64,{wav}",
    "file_data": "data:application/pdf;base64,{pdf}",
    "allowed_domains": "{marker}.invalid",
    "blocked_domains": "{marker}.invalid",
}
_DATA_BY_MEDIA_TYPE = {"image/png": "{png}", "application/pdf": "{pdf}"}
_SCALARS = {"boolean": True, "integer": 613, "number": 0.375}
_MAX_DEPTH = 6


class _LenientGenerator(GenerateJsonSchema):
    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Json:
        return {"type": "null"}  # a file object or a callable, which has no JSON form


class SdkSchema:
    """A node in the JSON Schema of an SDK type."""

    def __init__(self, node: Json, definitions: Json) -> None:
        while "$ref" in node:
            node = definitions[node["$ref"].rpartition("/")[2]]
        self.node = node
        self.definitions = definitions

    @classmethod
    def from_type(cls, sdk_type: Any) -> SdkSchema:
        """Return the schema of `sdk_type`, a `TypedDict`, a model or a union."""
        config = ConfigDict(arbitrary_types_allowed=True)
        adapter = TypeAdapter(list[sdk_type], config=config)
        document = adapter.json_schema(schema_generator=_LenientGenerator)
        return cls(document["items"], document.get("$defs", {}))

    @property
    def alternatives(self) -> list[SdkSchema]:
        """The members of a union, without null, or else this schema."""
        members = self.node.get("anyOf") or self.node.get("oneOf")
        if not members:
            return [] if self.node.get("type") == "null" else [self]
        return [leaf for node in members for leaf in self._wrap_node(node).alternatives]

    @property
    def properties(self) -> dict[str, SdkSchema]:
        return {key: self._wrap_node(node) for key, node in self.node.get("properties", {}).items()}

    @property
    def required_keys(self) -> list[str]:
        """The required properties, and the `type` tag even if it is optional."""
        tag_keys = ["type"] if self.tags else []
        return list(dict.fromkeys([*tag_keys, *self.node.get("required", ())]))

    @property
    def enum_values(self) -> list[Any]:
        return [
            value
            for member in self.alternatives
            for value in ([member.node["const"]] if "const" in member.node else [])
            or member.node.get("enum", ())
        ]

    @property
    def tags(self) -> list[str]:
        """The values of the `type` property."""
        return self.properties["type"].enum_values if "type" in self.properties else []

    def _wrap_node(self, node: Any) -> SdkSchema:
        return SdkSchema(node if isinstance(node, dict) else {}, self.definitions)

    def iterate_objects(self) -> Iterator[tuple[bool, SdkSchema]]:
        """Yield each object alternative, with whether it is an element of an array."""
        for member in self.alternatives:
            if member.properties:
                yield False, member
            elif "items" in member.node:
                elements = self._wrap_node(member.node["items"]).iterate_objects()
                yield from ((True, element) for _, element in elements)

    def select_property(self, *keys: str) -> SdkSchema:
        """Return the union of the schemas at the path `keys`, through unions and arrays."""
        schema = self
        for key in keys:
            members = (member.properties.get(key) for _, member in schema.iterate_objects())
            schema = self._wrap_node({"anyOf": [member.node for member in members if member]})
        return schema

    def generate_sample(self, key: str = "", depth: int = 0) -> Any:
        """Return a minimal non-default value for the property `key`, with placeholders."""
        if values := self.enum_values:
            preferred_values = (
                value
                for value in values
                if value not in _DEFAULT_VALUES and "UNSPECIFIED" not in str(value)
            )
            known_values = (value for value in ("completed", "image/png") if value in values)
            return next(known_values, None) or next(preferred_values, values[0])
        schema = next(iter(self.alternatives), self)
        json_type = schema.node.get("type")
        if json_type == "array":
            element = self._wrap_node(schema.node.get("items"))
            return [element.generate_sample(key, depth + 1)] if depth < _MAX_DEPTH else []
        if properties := schema.properties:
            keys = schema.required_keys or list(properties)[: depth < _MAX_DEPTH]
            sample = {name: properties[name].generate_sample(name, depth + 1) for name in keys}
            if data := _DATA_BY_MEDIA_TYPE.get(sample.get("media_type", "")):
                sample["data"] = data
            return sample
        if key.lower().endswith(("schema", "parameters")):
            return {"type": "object", "properties": {"{marker}": {"type": "string"}}}
        if json_type == "object":
            return {"note": "{marker}"}
        if json_type in _SCALARS:
            return 0 if key.endswith("index") else _SCALARS[json_type]
        is_url = key.lower().endswith(("url", "uri"))
        return _STRINGS_BY_KEY.get(key, "https://{marker}.invalid/" if is_url else "{marker}")
