"""The outcome of a probe, and the comparisons of JSON values that determine it."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from conformance.harness.turn import Turn
from conformance.model.conversation import Media
from conformance.model.json_data import Json, walk_objects

Leaves = dict[str, Any]
_PNG_BASE64_PREFIX = "iVBOR"


class Outcome(StrEnum):
    """What a gateway does with a field, in order of increasing loss."""

    PRESERVED = "preserved"
    TRANSLATED = "translated"
    REJECTED = "rejected"
    DROPPED = "dropped"


class Mode(StrEnum):
    """The kind of turn in which a field is probed."""

    STREAMING = "streaming"
    NON_STREAMING = "non-streaming"
    REPLAY = "replay"


@dataclass(frozen=True)
class Observation:
    """The outcome of one probe. `detail` is the evidence for it."""

    outcome: Outcome
    detail: str = ""


def iterate_leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each scalar and empty container in `value`, with its dotted path below `path`."""
    if not value or not isinstance(value, dict | list | tuple):
        yield path, value
        return
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        yield from iterate_leaves(member, f"{path}.{key}" if path else str(key))


def collect_upstream_leaves(turn: Turn) -> Leaves:
    """Return the body, headers and target of the last upstream request of `turn`, by path."""
    upstream_request = turn.upstream_request
    body = upstream_request.body
    document: Json = {"body": body}
    if not isinstance(body, dict):
        # The body is a protobuf message, or the state of a duplex exchange that contains several.
        # The history may be transferred outside those messages, so the prompt is included.
        members = [body] if isinstance(body, Message) else vars(body).values()
        messages = [MessageToDict(member) for member in members if isinstance(member, Message)]
        document = {"body": messages, "prompt": asdict(upstream_request.prompt)}
    headers = upstream_request.request.headers | {"content-length": ""}
    return dict(
        iterate_leaves(document | {"header": headers, "url": upstream_request.request.target})
    )


def find_marker_path(leaves: Leaves, markers: Iterable[str]) -> str | None:
    """Return the first path in `leaves` whose key or value contains one of `markers`."""
    paths = (
        path
        for marker in markers
        for path, value in leaves.items()
        if marker in path or (isinstance(value, str) and marker in value)
    )
    return next(paths, None)


def is_converted_sample(media: Media, markers: Sequence[str]) -> bool:
    """Return whether `media` is a sample with `markers`, as a text file or a re-encoded image."""
    if media.media_type.startswith("image/"):
        has_png_marker = any(marker.startswith(_PNG_BASE64_PREFIX) for marker in markers)
        return has_png_marker and media.media_type != "image/png"
    try:
        data = base64.b64decode(media.data)
    except ValueError:
        return False
    return any(marker.encode() in data for marker in markers)


def list_changed_paths(left: Leaves, right: Leaves) -> list[str]:
    """Return the paths that have different values in `left` and `right`, or are in only one."""
    return [path for path in left | right if left.get(path, ...) != right.get(path, ...)]


def is_subset(expected: Any, actual: Any) -> bool:
    """Return whether `actual` equals `expected`, apart from additional keys in its objects."""
    if isinstance(expected, dict):
        return isinstance(actual, dict) and all(
            key in actual and is_subset(value, actual[key]) for key, value in expected.items()
        )
    if isinstance(expected, list):
        is_same_length = isinstance(actual, list) and len(actual) == len(expected)
        return is_same_length and all(map(is_subset, expected, actual, strict=True))
    return bool(expected == actual) and isinstance(expected, bool) == isinstance(actual, bool)


def contains_copy(document: Any, path: tuple[str | int, ...], value: Any) -> bool:
    """Return whether an object in `document` has `value` under the last key of `path`."""
    expected = {path[-1]: value} if path and isinstance(path[-1], str) else value
    return any(is_subset(expected, node) for node in walk_objects(document))
