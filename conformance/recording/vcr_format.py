"""The cassette file format: vcrpy's YAML plus a timeline, ending, origin and format version."""

import re
from http.client import responses as reason_phrases
from typing import Annotated, Any

import msgspec
import yaml

from conformance.model.http import Request, Response
from conformance.model.json_data import Json, encode_json, get_path, omit_none
from conformance.recording.cassette import (
    CaptureError,
    Cassette,
    End,
    Interaction,
    Origin,
    TimelineEntry,
    build_request,
)
from conformance.recording.compression import decode_if_utf8

FORMAT_VERSION = 1
# A block scalar would turn these into plain line ends.
_OTHER_LINE_END_PATTERN = re.compile("[\r\x85\u2028\u2029]")

Status = Annotated[int, msgspec.Meta(ge=0, le=999)]


class _Message(msgspec.Struct, kw_only=True):
    headers: dict[str, Any] | None = None
    body: Any = None
    parsed_body: Any = None
    content: Any = None

    def decode_headers(self) -> dict[str, str]:
        """Return the headers with lowercase names."""
        return {
            name.lower(): _join_header_values(value) for name, value in (self.headers or {}).items()
        }

    def decode_body(self) -> bytes:
        """Return the body bytes from any of vcrpy's representations."""
        if self.parsed_body is not None:
            return encode_json(self.parsed_body)
        body = self.content if self.body is None else self.body
        if isinstance(body, dict):
            # `state` belongs to a pickled BytesIO. aiohttp requests store their JSON unencoded.
            body = body.get("string", get_path(body, "state", 0) or body)
        if body is None or isinstance(body, bytes):
            return body or b""
        return (
            body.encode(errors="backslashreplace") if isinstance(body, str) else encode_json(body)
        )


class _Request(_Message, kw_only=True):
    method: str
    uri: str


class _HttpStatus(msgspec.Struct):
    code: Status


class _Response(_Message, kw_only=True):
    status: _HttpStatus | None = None
    status_code: Status | None = None
    http_version: str = "HTTP/1.1"
    timeline: tuple[TimelineEntry, ...] = ()
    ending: End = End.COMPLETE
    started: float | None = None


class _Interaction(msgspec.Struct):
    request: _Request
    response: _Response


class _Metadata(msgspec.Struct):
    wireproof_format: int | None = None
    origin: Origin = msgspec.field(default_factory=Origin)


class _CassetteFile(msgspec.Struct):
    interactions: list[_Interaction]
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)
    version: int | None = None


def _join_header_values(value: Any) -> str:
    values = value if isinstance(value, list) else [value]
    return ", ".join(
        member.decode("latin-1") if isinstance(member, bytes) else str(member) for member in values
    )


def parse_cassette(document: Json) -> Cassette:
    """Convert the vcrpy `document` to a cassette. Raise `CaptureError` if it is invalid."""
    format_version = get_path(document, "metadata", "wireproof_format")
    if format_version not in (None, FORMAT_VERSION):
        raise CaptureError(
            f"the file has cassette format {format_version!r}, "
            f"and this wireproof reads {FORMAT_VERSION}"
        )
    try:
        file = msgspec.convert(document, _CassetteFile)
        interactions = [
            _build_interaction(index, entry) for index, entry in enumerate(file.interactions)
        ]
    except (ValueError, TypeError, RecursionError) as error:
        raise CaptureError(f"the file is truncated or is not a vcrpy cassette ({error})") from None
    # vcrpy and wireproof write the version last. Some other tools omit it.
    if file.version is None and format_version:
        raise CaptureError("the file is truncated (the closing `version` line is missing)")
    notes = (
        [] if file.version else ["the file has no closing `version` line, so it may be truncated"]
    )
    return Cassette(interactions, file.metadata.origin, notes)


def _build_interaction(index: int, entry: _Interaction) -> Interaction:
    request_entry, response_entry = entry.request, entry.response
    status = response_entry.status.code if response_entry.status else response_entry.status_code
    if status is None or 0 < status < 100:
        raise CaptureError(f"the file is truncated: interaction {index} has no valid status")
    version = response_entry.http_version.removeprefix("HTTP/")
    request = build_request(
        request_entry.method,
        request_entry.uri,
        request_entry.decode_headers(),
        request_entry.decode_body(),
        version,
    )
    response = Response(status, response_entry.decode_headers(), response_entry.decode_body())
    for direction, body in (("request", request.body), ("response", response.body)):
        sizes = [
            timeline_entry.size
            for timeline_entry in response_entry.timeline
            if timeline_entry.direction == direction
        ]
        if response_entry.timeline and (sum(sizes) != len(body) or min(sizes, default=0) < 0):
            raise CaptureError(
                f"the {direction} body of interaction {index} has {len(body)} bytes, and its "
                f"timeline counts {sum(sizes)}. If you edited the body, delete the `timeline`"
            )
    return Interaction(
        request_entry.uri,
        request,
        response,
        response_entry.timeline,
        response_entry.ending,
        response_entry.started,
    )


class _CassetteDumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_string(dumper: _CassetteDumper, text: str) -> yaml.Node:
    style = '"' if _OTHER_LINE_END_PATTERN.search(text) else "|" if "\n" in text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_CassetteDumper.add_representer(str, _represent_string)


def dump_cassette(cassette: Cassette) -> bytes:
    """Serialize `cassette` as YAML, without scrubbing."""
    document = {
        "metadata": {"wireproof_format": FORMAT_VERSION, "origin": vars(cassette.origin)},
        "interactions": [_build_entry(interaction) for interaction in cassette.interactions],
        "version": 1,
    }
    return yaml.dump(
        document,
        Dumper=_CassetteDumper,
        encoding="utf-8",
        allow_unicode=True,
        sort_keys=False,
        default_flow_style=None,
        width=100,
    )


def _build_entry(interaction: Interaction) -> Json:
    request, response = interaction.request, interaction.response
    return {
        "request": {
            "method": request.method,
            "uri": interaction.url,
            "headers": _build_header_lists(request),
            "body": decode_if_utf8(request.body) or None,
        },
        "response": omit_none(
            status={"code": response.status, "message": reason_phrases.get(response.status, "")},
            http_version=f"HTTP/{request.http_version}",
            headers=_build_header_lists(response),
            body=_BlockMapping(string=decode_if_utf8(response.body)),
            ending=interaction.ending.value,
            started=interaction.started,
            timeline=[list(timeline_entry) for timeline_entry in interaction.timeline] or None,
        ),
    }


class _BlockMapping(dict[str, Any]):
    """A mapping that is always written in block style, so that a body can be a block scalar."""


_CassetteDumper.add_representer(
    _BlockMapping,
    lambda dumper, mapping: dumper.represent_mapping("tag:yaml.org,2002:map", mapping, False),
)


def _build_header_lists(message: Request | Response) -> Json:
    return {name: [value] for name, value in message.headers.items() if name != "host"}
