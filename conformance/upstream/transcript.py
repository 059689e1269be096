"""The messages on the four legs of a case, stored raw and formatted only if the case fails."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from conformance.model.http import Request, Response
from conformance.model.http_stream import HttpStream
from conformance.model.legs import Leg, TranscriptEntry
lazy from conformance.wires.base import Wire

_MAX_PART_LENGTH = 4000
_MAX_PART_COUNT = 120
_MAX_SCRIPTED_PART_COUNT = 30
_MAX_BODY_BYTES = 4 << 20
_EVENT_END_PATTERN = re.compile(r"\r?\n\r?\n")


class Transcript:
    """The messages of one case, in order."""

    def __init__(self) -> None:
        self._records: list[Request | Response | tuple[HttpStream, Wire]] = []

    def __len__(self) -> int:
        return len(self._records)

    def record_client_message(self, message: Request | Response) -> None:
        """Record `message`, sent or received by the client."""
        self._records.append(message)

    def record_upstream_stream(self, stream: HttpStream, wire: Wire) -> None:
        """Record the upstream `stream`, to be formatted by `wire`."""
        self._records.append((stream, wire))

    def has_server_failure(self) -> bool:
        """Return whether the client received a 5xx status or an incomplete HTTP response."""
        return any(
            isinstance(record, Response) and (record.status >= 500 or record.transport_error)
            for record in self._records
        )

    def iterate_upstream_bodies(self) -> Iterator[bytes]:
        """Yield the body of each response that the provider sent."""
        for record in self._records:
            if isinstance(record, tuple):
                entries = record[0].sent_entries
                yield b"".join(entry for entry in entries if isinstance(entry, bytes))

    def build_entries(
        self, evidence: Leg | str | None, redact: Callable[[str], str]
    ) -> list[TranscriptEntry]:
        """Format all messages, applying `redact` to their text.

        The last part that contains `evidence`, or that is on the leg `evidence`, is marked.
        """
        entries = [entry for record in self._records for entry in _format_record(record)]
        if evidence:
            _mark_evidence(entries, evidence)
        for entry in entries:
            entry.title = redact(entry.title)
            entry.headers = {name: redact(value) for name, value in entry.headers.items()}
            entry.parts = [redact(part) for part in entry.parts]
            _truncate_entry(entry)
        return entries


def _mark_evidence(entries: list[TranscriptEntry], evidence: Leg | str) -> None:
    for entry in reversed(entries):
        for index, part in reversed(list(enumerate(entry.parts))):
            if entry.leg is evidence or evidence in part:
                entry.marked = index
                return


def _format_record(
    record: Request | Response | tuple[HttpStream, Wire],
) -> Iterator[TranscriptEntry]:
    if isinstance(record, Request):
        title = f"{record.method} {record.target}"
        yield TranscriptEntry(
            Leg.TO_GATEWAY, title, record.headers, _split_events(_decode_body(record.body))
        )
    elif isinstance(record, Response):
        parts = _split_events(_decode_body(record.body)) + (
            [f"[{record.transport_error}]"] if record.transport_error else []
        )
        yield TranscriptEntry(Leg.TO_CLIENT, _format_status(record), record.headers, parts)
    else:
        stream, wire = record
        title = f"{stream.head.method} {stream.head.target}"
        request_events = _split_events(
            wire.format_body(bytes(stream.received_body), from_gateway=True)
        )
        yield TranscriptEntry(Leg.TO_PROVIDER, title, stream.head.headers, request_events)
        head = stream.response_head or Response(0)
        parts = list(_format_sent_entries(stream, wire))
        yield TranscriptEntry(
            Leg.FROM_PROVIDER,
            _format_status(head),
            head.headers,
            parts,
            scripted=_find_scripted_indexes(parts, stream, wire),
        )


def _find_scripted_indexes(parts: list[str], stream: HttpStream, wire: Wire) -> list[int]:
    """Return the index of the first occurrence in `parts` of each scripted frame and wait."""
    scripted_parts = parts
    if stream.scripted_frames is not None:
        scripted_parts = [f"[{entry}]" for entry in stream.sent_entries if isinstance(entry, str)]
        for frame in stream.scripted_frames[:_MAX_PART_COUNT]:
            text = wire.format_body(frame[:_MAX_BODY_BYTES], from_gateway=False)
            scripted_parts += _split_events(text)
    first_indexes = {part.strip(): index for index, part in reversed(list(enumerate(parts)))}
    indexes = {first_indexes.get(part.strip()) for part in scripted_parts}
    return sorted(index for index in indexes if index is not None)[:_MAX_SCRIPTED_PART_COUNT]


def _format_sent_entries(stream: HttpStream, wire: Wire) -> Iterator[str]:
    for is_data, group in groupby(stream.sent_entries, lambda chunk: isinstance(chunk, bytes)):
        if is_data:
            data = b"".join(chunk for chunk in group if isinstance(chunk, bytes))
            data = data[:_MAX_BODY_BYTES]
            yield from _split_events(wire.format_body(data, from_gateway=False))
        else:
            yield from (f"[{description!s}]" for description in group)


def _format_status(response: Response) -> str:
    return f"HTTP {response.status}" if response.status else "no response"


def _decode_body(body: bytes) -> str:
    return body.decode(errors="replace")


def _split_events(text: str) -> list[str]:
    return [part for part in _EVENT_END_PATTERN.split(text) if part.strip()]


def _truncate_entry(entry: TranscriptEntry) -> None:
    """Truncate long parts and streams in `entry`, retaining the marked and scripted parts."""
    half_length = _MAX_PART_LENGTH // 2
    parts = [
        f"{part[:half_length]}[... {len(part) - 2 * half_length} characters ...]"
        f"{part[-half_length:]}"
        if len(part) > _MAX_PART_LENGTH
        else part
        for part in entry.parts
    ]
    entry.parts = parts
    if len(parts) > _MAX_PART_COUNT:
        _omit_middle_parts(entry)


def _omit_middle_parts(entry: TranscriptEntry) -> None:
    parts, edge_count = entry.parts, _MAX_PART_COUNT // 2
    retained_indexes = {*range(edge_count), *range(len(parts) - edge_count, len(parts))}
    retained_indexes.update(entry.scripted, () if entry.marked is None else [entry.marked])
    new_indexes: dict[int, int] = {}
    entry.parts = []
    for is_retained, indexes in groupby(range(len(parts)), retained_indexes.__contains__):
        if not is_retained:
            entry.parts.append(f"[... {len(list(indexes))} events ...]")
            continue
        for index in indexes:
            new_indexes[index] = len(entry.parts)
            entry.parts.append(parts[index])
    entry.marked = None if entry.marked is None else new_indexes[entry.marked]
    entry.scripted = [new_indexes[index] for index in entry.scripted]
