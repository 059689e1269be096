"""Loading of untrusted YAML as plain data: no objects, and bounded nesting and aliases.

Values are built directly from libyaml's events. PyYAML's composer recurses in C, where deep nesting
overflows the stack, and it takes twice as long.
"""

import base64
from dataclasses import dataclass, field
from typing import Any

import yaml

from conformance.recording.cassette import CaptureError

MAX_DEPTH = 200
# The limit on alias expansion, counted as characters plus values.
MAX_ALIAS_WEIGHT = 4 << 20

_YAML_TAG_PREFIX = "tag:yaml.org,2002:"
# Dates remain strings, because the data is converted back to JSON.
_STRING_TAGS = {
    _YAML_TAG_PREFIX + name
    for name in ("str", "timestamp", "value", "python/str", "python/unicode")
}
_SCALAR_TAGS = {_YAML_TAG_PREFIX + name for name in ("null", "bool", "int", "float")}
# vcrpy writes the last two for some request bodies. They are read as a list and a mapping.
_COLLECTION_TAGS = {
    None,
    *(
        _YAML_TAG_PREFIX + name
        for name in ("map", "seq", "python/tuple", "python/object/new:_io.BytesIO")
    ),
}
# Parsing a number with thousands of digits is slow, especially in YAML's base 60.
_MAX_NUMBER_LENGTH = 100


@dataclass
class _OpenCollection:
    """An unterminated collection. For a mapping, `members` alternates keys and values."""

    anchor: str | None = None
    weight_before: int = 0
    members: list[Any] = field(default_factory=list)


class _DocumentBuilder:
    def __init__(self, data: bytes) -> None:
        self._loader = yaml.CSafeLoader(data)
        self._stack = [_OpenCollection()]
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._weight = self._alias_weight = 0

    def parse_documents(self) -> list[Any]:
        """Return all documents in the stream."""
        event: Any
        for event in iter(self._loader.get_event, None):
            try:
                self._handle_event(event)
            except (ValueError, TypeError, LookupError) as error:
                raise CaptureError(f"line {event.start_mark.line + 1}: {error}") from None
        return self._stack[0].members

    def _handle_event(self, event: Any) -> None:
        if isinstance(event, yaml.ScalarEvent):
            self._weight += len(event.value) + 1
            self._add_value(self._parse_scalar(event), event.anchor, len(event.value) + 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            if event.tag not in _COLLECTION_TAGS:
                raise ValueError(f"the YAML tag {event.tag} is not allowed")
            if len(self._stack) > MAX_DEPTH:
                raise ValueError(f"the file is nested more than {MAX_DEPTH} deep")
            self._stack.append(_OpenCollection(event.anchor, self._weight))
            self._weight += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            collection = self._stack.pop()
            is_mapping = isinstance(event, yaml.MappingEndEvent)
            value = _build_mapping(collection.members) if is_mapping else collection.members
            self._add_value(value, collection.anchor, self._weight - collection.weight_before)
        elif isinstance(event, yaml.AliasEvent):
            self._expand_alias(str(event.anchor))

    def _add_value(self, value: Any, anchor: str | None, weight: int) -> None:
        self._stack[-1].members.append(value)
        if anchor:
            self._anchors[anchor] = value, weight

    def _expand_alias(self, anchor: str) -> None:
        if anchor not in self._anchors:
            raise ValueError(f"the alias *{anchor} names no finished value")
        value, weight = self._anchors[anchor]
        self._weight += weight
        self._alias_weight += weight
        if self._alias_weight > MAX_ALIAS_WEIGHT:
            raise ValueError(f"the aliases expand to more than {MAX_ALIAS_WEIGHT >> 20} MB")
        self._add_value(value, None, weight)

    def _parse_scalar(self, event: Any) -> Any:
        loader: Any = self._loader
        text, tag = event.value, event.tag
        if tag in (None, "!"):
            if not event.implicit[0] or len(text) > _MAX_NUMBER_LENGTH:
                return text
            tag = loader.resolve(yaml.ScalarNode, text, event.implicit)
        if tag in _STRING_TAGS:
            return text
        if tag == _YAML_TAG_PREFIX + "binary":
            return base64.b64decode(text)
        if tag not in _SCALAR_TAGS or len(text) > _MAX_NUMBER_LENGTH:
            raise ValueError(f"the YAML tag {tag} is not allowed")
        return loader.yaml_constructors[tag](loader, yaml.ScalarNode(tag, text))


def _build_mapping(members: list[Any]) -> dict[Any, Any]:
    mapping = {}
    for key, value in zip(members[::2], members[1::2], strict=True):
        if key in mapping:
            raise ValueError(f"the mapping that ends here has the key {str(key)[:40]!r} twice")
        mapping[key] = value
    return mapping


def parse_yaml(data: bytes) -> Any:
    """Parse `data` as one YAML document. Raise `CaptureError` if it is invalid or too large."""
    try:
        documents = [
            document
            for document in _DocumentBuilder(data).parse_documents()
            if document is not None
        ]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = f"the file is truncated or is not YAML (line {line}: {error.problem})"
        raise CaptureError(cause) from None
    except yaml.YAMLError:
        raise CaptureError("the file is not UTF-8 text") from None
    if len(documents) > 1:
        raise CaptureError(
            f"the file contains {len(documents)} YAML documents, and a cassette is one"
        )
    return documents[0] if documents else None
