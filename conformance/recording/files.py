"""Loading of cassettes and captures from disk."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from conformance.model.errors import SetupError
from conformance.recording import flows, har, plain_yaml, vcr_format
from conformance.recording.cassette import MAX_FILE_BYTES, CaptureError, Cassette, Interaction
from conformance.recording.compression import decompress_interaction

SHIPPED_DIRECTORY = Path(__file__).parents[2] / "cassettes"
_FILE_SUFFIXES = (".yaml", ".yml", ".har", ".flow", ".flows", ".mitm")


def list_capture_files(path: Path) -> list[Path]:
    """Return `path` if it is a file, or the cassettes and captures under it, recursively."""
    if not path.is_dir():
        return [path]
    # Hidden files belong to editors and file systems, such as macOS's `._name.yaml`.
    paths = (
        file_path
        for file_path in path.rglob("[!.]*")
        if file_path.suffix.lower() in _FILE_SUFFIXES and not file_path.is_dir()
    )
    return sorted(paths)


@contextmanager
def add_error_location(location: Path | str) -> Iterator[None]:
    """Convert a `CaptureError` to a `SetupError` whose message starts with `location`."""
    try:
        yield
    except CaptureError as error:
        raise SetupError(f"{location}: {error}.") from None


def load_cassette(path: Path) -> Cassette:
    """Load the cassette, HAR or flow file at `path`. Raise `SetupError` if invalid."""
    with add_error_location(path):
        try:
            with path.open("rb") as file:
                is_too_large = path.stat().st_size > MAX_FILE_BYTES
                data = b"" if is_too_large else file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise CaptureError(error.strerror) from None
        if is_too_large or len(data) > MAX_FILE_BYTES:
            raise CaptureError(f"the file is larger than {MAX_FILE_BYTES >> 20} MB")
        cassette = _parse_capture(data)
        return replace(cassette, interactions=list(_decompress_interactions(cassette)))


def _parse_capture(data: bytes) -> Cassette:
    if flows.LENGTH_PREFIX_PATTERN.match(data):
        return flows.parse_flow_file(data)
    # A leading brace or bracket, after any BOM and whitespace, indicates JSON, also in UTF-16.
    is_json = data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith((b"{", b"["))
    document = _parse_json(data) if is_json else plain_yaml.parse_yaml(data)
    if document is None:
        raise CaptureError("the file is empty")
    if isinstance(document, dict) and "interactions" in document:
        return vcr_format.parse_cassette(document)
    if isinstance(document, dict) and "log" in document:
        return har.parse_har(document)
    raise CaptureError(
        "the file has no `interactions`, so it is not a vcrpy cassette, and it is neither HAR "
        "nor a mitmproxy flow file"
    )


def _parse_json(data: bytes) -> Any:
    try:
        return json.loads(data)
    except ValueError as error:
        raise CaptureError(f"the file is truncated or is not JSON ({error})") from None
    except RecursionError:
        raise CaptureError("the file is nested too deeply") from None


def _decompress_interactions(cassette: Cassette) -> Iterator[Interaction]:
    total_bytes = 0
    for index, interaction in enumerate(cassette.interactions):
        try:
            # Every wire uses POST. Browser captures also contain unrelated pages and images.
            decoded_interaction = (
                decompress_interaction(interaction)
                if interaction.request.method == "POST"
                else interaction
            )
        except CaptureError as error:
            raise CaptureError(f"in interaction {index}, {error}") from None
        total_bytes += len(decoded_interaction.request.body) + len(
            decoded_interaction.response.body
        )
        if total_bytes > MAX_FILE_BYTES:
            raise CaptureError(f"the bodies expand past {MAX_FILE_BYTES >> 20} MB")
        yield decoded_interaction
