"""Lenient accessors for untrusted JSON: a value of the wrong type becomes an empty value."""

import json
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

# Not ASCII-escaped, because raw U+2028 and split multi-byte characters expose gateway bugs.
dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def encode_json(value: Any) -> bytes:
    """Encode `value` as JSON bytes, escaping lone surrogates, which UTF-8 cannot encode."""
    return dumps(value).encode(errors="backslashreplace")


def canonicalize_json(value: Any) -> str:
    """Serialize `value` with sorted keys, for comparison by both value and type."""
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def parse_json(data: str | bytes) -> Any:
    """Parse `data` as JSON. Return None if it is invalid."""
    try:
        return json.loads(data)
    except ValueError, RecursionError:
        return None


def as_object(value: Any) -> Json:
    """Return `value` if it is a dict, or else an empty dict."""
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    """Return `value` if it is a list, or else an empty list."""
    return value if isinstance(value, list) else []


def as_objects(value: Any) -> list[Json]:
    """Return the dicts in `value` if it is a list, or else an empty list."""
    return [member for member in as_list(value) if isinstance(member, dict)]


def as_string(value: Any) -> str:
    """Return `value` if it is a string, or else an empty string."""
    return value if isinstance(value, str) else ""


def as_int(value: Any) -> int:
    """Return `value` if it is an integer, or else 0."""
    return value if isinstance(value, int) else 0


def get_path(value: Any, *path: str | int) -> Any:
    """Return the element of `value` at `path`, or None if it does not exist."""
    for key in path:
        try:
            value = value[key]
        except LookupError, TypeError:
            return None
    return value


def walk_objects(value: Any) -> Iterator[Json]:
    """Yield every object in `value`, breadth first."""
    queue = [value]
    for member in queue:
        if isinstance(member, dict):
            yield member
            queue.extend(member.values())
        elif isinstance(member, list):
            queue.extend(member)


def omit_none(**fields: Any) -> Json:
    """Return the `fields` whose value is not None."""
    return {name: value for name, value in fields.items() if value is not None}
