"""JSON Schema traversal."""

from collections.abc import Iterator
from typing import Any

from conformance.model.json_data import Json, as_list, as_object, as_objects


def walk_subschemas(schema: Any) -> Iterator[Json]:
    """Yield `schema` and its subschemas. Keys of `properties` are names, not keywords."""
    queue = as_objects([schema])
    for node in queue:
        yield node
        for mapping_keyword in ("properties", "$defs", "definitions"):
            queue += as_objects(list(as_object(node.get(mapping_keyword)).values()))
        for keyword in ("items", "anyOf", "any_of", "oneOf", "allOf"):
            queue += as_objects(as_list(node.get(keyword)) or [node.get(keyword)])
