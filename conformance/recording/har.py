"""Parser for HAR files exported by browsers and proxies."""

import base64
import math
from datetime import datetime

import msgspec

from conformance.model.http import Response, fold_headers
from conformance.model.json_data import Json, as_string, get_path
from conformance.recording.cassette import (
    CaptureError,
    Cassette,
    Chunk,
    End,
    Interaction,
    build_request,
)


class _HarHeader(msgspec.Struct):
    name: str
    value: str


class _HarBody(msgspec.Struct, frozen=True, rename="camel"):
    text: str | None = None
    encoding: str | None = None
    mime_type: str | None = None

    def decode_body(self, creator: str) -> bytes:
        """Return the body bytes, as encoded by the tool named `creator`."""
        text, mime_type = self.text or "", self.mime_type or ""
        if self.encoding == "base64":
            return base64.b64decode(text)
        if not creator.startswith("mitmproxy"):
            return text.encode(errors="backslashreplace")
        # mitmproxy decodes a body without a charset, such as most streams, as Latin-1.
        is_utf8 = "json" in mime_type or "charset" in mime_type
        return text.encode("utf-8" if is_utf8 else "latin-1", errors="surrogateescape")


class _HarMessage(msgspec.Struct, kw_only=True, rename="camel"):
    headers: list[_HarHeader] = msgspec.field(default_factory=list)

    def decode_headers(self) -> dict[str, str]:
        """Return the headers with lowercase names."""
        pairs = (
            (header.name.encode(), header.value.encode(errors="replace")) for header in self.headers
        )
        return fold_headers(pairs)


class _HarRequest(_HarMessage, kw_only=True):
    method: str
    url: str
    http_version: str = ""
    post_data: _HarBody | None = None


class _HarResponse(_HarMessage, kw_only=True):
    status: int
    content: _HarBody = _HarBody()
    # A Chromium extension field, set for a truncated response.
    error: str | None = msgspec.field(default=None, name="_error")


class _HarEntry(msgspec.Struct, rename="camel"):
    request: _HarRequest
    response: _HarResponse
    started_date_time: str = ""
    # The duration in milliseconds. Exporters write -1 or 0 if it is unknown.
    time: float | None = None


class _HarLog(msgspec.Struct):
    entries: list[_HarEntry]


def parse_har(document: Json) -> Cassette:
    """Convert the HAR `document` to a cassette. Raise `CaptureError` if it is invalid."""
    interactions, notes = [], []
    creator = as_string(get_path(document, "log", "creator", "name"))
    try:
        for entry in msgspec.convert(document["log"], _HarLog).entries:
            interaction = _build_interaction(entry, creator)
            if entry.response.status <= 0:
                notes.append(f"skipped {interaction.title}: the response is missing")
            elif entry.response.status == 200 and not entry.response.content.text:
                notes.append(f"skipped {interaction.title}: it was exported without its body")
            else:
                interactions.append(interaction)
    except ValueError as error:
        raise CaptureError(f"the file is not valid HAR ({error})") from None
    return Cassette(interactions, notes=notes)


def _build_interaction(entry: _HarEntry, creator: str) -> Interaction:
    request, response, start_time = entry.request, entry.response, entry.started_date_time
    version = "2" if "2" in request.http_version else "1.1"
    body = (request.post_data or _HarBody()).decode_body(creator)
    interaction = Interaction(
        request.url,
        build_request(request.method, request.url, request.decode_headers(), body, version),
        Response(response.status, response.decode_headers(), response.content.decode_body(creator)),
        ending=End.TRUNCATED if response.error else End.COMPLETE,
        started=datetime.fromisoformat(start_time).timestamp() if start_time else None,
    )
    if entry.time is None or not 0 < entry.time < math.inf:
        return interaction
    response_chunk = Chunk("response", entry.time / 1000, interaction.response.body)
    return interaction.replace_chunks([Chunk("request", 0, body), response_chunk], has_timing=True)
