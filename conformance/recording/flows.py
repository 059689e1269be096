"""Parser for mitmproxy flow files (concatenated tnetstrings). mitmproxy itself is optional."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from conformance.model.http import Response, fold_headers
from conformance.recording.cassette import CaptureError, Cassette, End, Interaction, build_request

LENGTH_PREFIX_PATTERN = re.compile(rb"(\d{1,12}):")
_MAX_DEPTH = 50


class _Message(msgspec.Struct):
    headers: list[tuple[bytes, bytes]]
    content: bytes | None


class _Request(_Message):
    method: bytes
    scheme: bytes
    host: str
    port: int
    path: bytes
    http_version: bytes
    timestamp_start: float


class _Response(_Message):
    status_code: int


class _Flow(msgspec.Struct):
    request: _Request
    response: _Response | None = None
    error: Any = None


def parse_flow_file(data: bytes) -> Cassette:
    """Parse the flow file `data`. Raise `CaptureError` if it is invalid."""
    interactions, notes = [], []
    try:
        for index, state in enumerate(_parse_values(data, 0, len(data), 0)):
            if isinstance(state, dict) and state.get("type") in ("tcp", "udp", "dns"):
                notes.append(f"skipped flow {index}: the protocol is not HTTP")
                continue
            flow = msgspec.convert(state, _Flow)
            interaction = _build_interaction(flow)
            if flow.response is None:
                notes.append(f"skipped {interaction.title}: the response is missing")
            elif None in (flow.request.content, flow.response.content):
                notes.append(
                    f"skipped {interaction.title}: its streamed or truncated body was not stored"
                )
            else:
                interactions.append(interaction)
    except ValueError as error:
        raise CaptureError(
            f"the file is truncated or is not a mitmproxy flow file ({error})"
        ) from None
    return Cassette(interactions, notes=notes)


def _build_interaction(flow: _Flow) -> Interaction:
    request, response = flow.request, flow.response or _Response([], None, 0)
    url = _build_url(
        request.scheme.decode(), request.host, request.port, request.path.decode(errors="replace")
    )
    version = request.http_version.decode().removeprefix("HTTP/")
    headers = fold_headers(request.headers)
    return Interaction(
        url,
        build_request(request.method.decode(), url, headers, request.content or b"", version),
        Response(response.status_code, fold_headers(response.headers), response.content or b""),
        ending=End.TRUNCATED if flow.error else End.COMPLETE,
        started=request.timestamp_start,
    )


def _build_url(scheme: str, host: str, port: int, target: str) -> str:
    host = f"[{host}]" if ":" in host else host
    is_default_port = (scheme, port) in (("http", 80), ("https", 443))
    return f"{scheme}://{host}{target}" if is_default_port else f"{scheme}://{host}:{port}{target}"


def _parse_values(data: bytes, start: int, end: int, depth: int) -> Iterator[Any]:
    if depth > _MAX_DEPTH:
        raise ValueError(f"the file is nested more than {_MAX_DEPTH} deep")
    while start < end:
        length = LENGTH_PREFIX_PATTERN.match(data, start, end)
        if not length or (tag_offset := length.end() + int(length[1])) >= end:
            raise ValueError(f"the value at byte {start} is truncated")
        yield _parse_value(data, length.end(), tag_offset, depth)
        start = tag_offset + 1


def _parse_value(data: bytes, start: int, end: int, depth: int) -> Any:
    match chr(data[end]):
        case "]":
            return list(_parse_values(data, start, end, depth + 1))
        case "}":
            members = list(_parse_values(data, start, end, depth + 1))
            names = (key.decode() if isinstance(key, bytes) else str(key) for key in members[::2])
            return dict(zip(names, members[1::2], strict=True))
        case ",":
            return data[start:end]
        case ";":
            return data[start:end].decode(errors="replace")
        case "#":
            return int(data[start:end])
        case "^":
            return float(data[start:end])
        case "!":
            return data[start:end] == b"true"
        case "~":
            return None
    raise ValueError(f"the value at byte {start} has no known type")
