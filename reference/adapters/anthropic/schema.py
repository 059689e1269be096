"""The subset of JSON Schema that Anthropic's constrained output accepts."""

from reference.model.json_codec import encode_text
from reference.model.request import Json
from reference.model.schemas import map_schema

SUPPORTED_KEYWORDS = (
    "$defs",
    "$ref",
    "allOf",
    "anyOf",
    "const",
    "definitions",
    "description",
    "enum",
    "items",
    "properties",
    "required",
    "title",
    "type",
)
DROPPED_KEYWORDS = ("$schema", "$id", "$comment", "additionalProperties")
SUPPORTED_FORMATS = (
    "date",
    "date-time",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "time",
    "uri",
    "uuid",
)


def convert_to_subset(schema: Json) -> Json:
    """Return `schema` reduced to the supported keywords."""
    return map_schema(schema, _reduce_node)


def _reduce_node(node: Json) -> Json:
    """Reduce `node`, and move each unsupported constraint into its description."""
    if "oneOf" in node and "anyOf" not in node:
        node["anyOf"] = node.pop("oneOf")
    if "$ref" in node:
        return {key: node[key] for key in ("$ref", "$defs", "definitions") if key in node}
    reduced_node = {key: value for key, value in node.items() if _is_supported(key, value)}
    constraint_texts = [
        f"{keyword}: {encode_text(constraint)}"
        for keyword, constraint in node.items()
        if keyword not in reduced_node and keyword not in DROPPED_KEYWORDS
    ]
    if constraint_texts:
        reduced_node["description"] = (
            f"{reduced_node.get('description', '')}\n\n{{{', '.join(constraint_texts)}}}".lstrip()
        )
    schema_type = node.get("type")
    if (
        "properties" in node
        or schema_type == "object"
        or (isinstance(schema_type, list) and "object" in schema_type)
    ):
        reduced_node.setdefault("properties", {})
        reduced_node["additionalProperties"] = False
    return reduced_node


def _is_supported(keyword: str, value: object) -> bool:
    if keyword == "format":
        return value in SUPPORTED_FORMATS
    if keyword == "minItems":
        return value in (0, 1)
    return keyword in SUPPORTED_KEYWORDS
