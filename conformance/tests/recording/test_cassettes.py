"""The cassette format: round trips, vcrpy compatibility and invalid files."""

import gzip
import zlib
from collections import Counter
from compression import zstd

import httpx
import pytest
import vcr

from conformance.model.errors import SetupError
from conformance.recording import compression, files
from conformance.recording.cassette import End, get_chunk_data
from conformance.recording.files import SHIPPED_DIRECTORY, list_capture_files, load_cassette
from conformance.recording.recordings import load_recordings
from conformance.tests.recording.samples import (
    CHAT_URL,
    build_exchange,
    build_stream,
    dump_as_cassette,
    dump_as_har,
    write_file,
)
from conformance.wires import WIRE_NAMES

EDGE_CASE_BODIES = [
    bytes(range(256)),
    "a\r\nb\u2028c\u0085d 🌍\n\n".encode(),
    b" leading\n\n\ntrailing \n\n",
    b"\xef\xbb\xbfdata: x\n\n",
    b"null",
    b"12",
    "cut inside å".encode()[:-1],
]
ALIAS_BOMB = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 8)}]\n" for level in range(1, 12)
)
VALID_CASSETTE = dump_as_cassette(build_exchange())


@pytest.mark.parametrize("body", EDGE_CASE_BODIES)
def test_round_trip_preserves_bytes_and_boundaries(tmp_path, body):
    original_interaction = build_exchange(
        [body[:1], body[1:]], body=body, ending=End.TRUNCATED, started=1.5
    )

    assert load_cassette(
        write_file(tmp_path / "a.yaml", dump_as_cassette(original_interaction))
    ).interactions == [original_interaction]


def test_vcrpy_replays_shipped_cassettes():
    with httpx.Client(trust_env=False) as client:
        for path in list_capture_files(SHIPPED_DIRECTORY):
            (interaction,) = load_cassette(path).interactions
            with vcr.use_cassette(str(path), record_mode="none"):
                response = client.post(interaction.url, content=interaction.request.body)
            assert response.status_code == interaction.response.status
            assert response.content == interaction.response.body


def test_shipped_cassettes_cover_all_wires_and_declare_origin():
    recordings = load_recordings(SHIPPED_DIRECTORY)
    origins = {recording: load_cassette(recording.path).origin for recording in recordings}
    recorded_counts = Counter(
        recording.wire.name for recording, origin in origins.items() if origin.kind == "recorded"
    )

    assert {recording.wire.name for recording in recordings} == set(WIRE_NAMES)
    assert len(recorded_counts) >= 4
    assert recorded_counts.total() >= 24
    for recording, origin in origins.items():
        assert recording.path.parent.name == recording.wire.name
        assert origin.source
        assert origin.date
        assert recording.path.name.startswith("synthetic-") == (origin.kind == "synthetic")


@pytest.mark.parametrize(
    "transform",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: b"\n\n" + data + b"\n\n",
    ],
)
@pytest.mark.parametrize(
    "data", [VALID_CASSETTE, dump_as_har(build_exchange())], ids=["vcrpy", "har"]
)
def test_encoding_and_line_ending_variants_load_identically(tmp_path, data, transform):
    assert load_cassette(write_file(tmp_path / "a", transform(data))) == load_cassette(
        write_file(tmp_path / "b", data)
    )


def test_decompression_preserves_boundaries(tmp_path):
    compressor, chunks = zlib.compressobj(wbits=31), build_stream("Hi")
    compressed_chunks = [
        compressor.compress(chunk) + compressor.flush(zlib.Z_SYNC_FLUSH) for chunk in chunks
    ]
    original_interaction = build_exchange(compressed_chunks, body=zstd.compress(b"{}"))

    (interaction,) = load_cassette(
        write_file(tmp_path / "a.yaml", dump_as_cassette(original_interaction))
    ).interactions

    assert get_chunk_data(interaction.split_chunks(), "response") == chunks
    assert interaction.request.body == b"{}"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\n# nothing\n", "is empty"),
        (b"services:\n  web: {image: x}\n", "not a vcrpy cassette"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not UTF-8 text"),
        (b'{"log": {"entries": 3}}', "not valid HAR"),
        (dump_as_har(build_exchange())[:-40], "truncated"),
        (b"900:4:type;4:http;", "truncated"),
        (b"interactions: !!python/object/apply:os.getcwd []", "not allowed"),
        (b"interactions: " + b"[" * 100_000, "nest"),
        (b'{"interactions": ' + b"[" * 100_000, "nested"),
        (b"interactions: &a [*a]", "alias"),
        (ALIAS_BOMB.encode(), "aliases expand"),
        (VALID_CASSETTE.removesuffix(b"...\n") * 2, "twice"),
        (VALID_CASSETTE.replace(b"wireproof_format: 1", b"wireproof_format: 2"), "format 2"),
        (VALID_CASSETTE.replace(b"there.", b"you."), "delete the `timeline`"),
        (
            dump_as_cassette(build_exchange([gzip.compress(b"x" * 99)[:10] + b"\xff" * 20])),
            "corrupt",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_file_error_names_path_and_cause(tmp_path, data, cause):
    with pytest.raises(SetupError, match=cause) as exception_info:
        load_cassette(write_file(tmp_path / "capture.yaml", data))

    assert "capture.yaml" in str(exception_info.value)


def test_truncated_cassette_is_rejected(tmp_path):
    for size in range(VALID_CASSETTE.index(b"\nversion: 1") + len(b"\nversion: 1")):
        with pytest.raises(SetupError):
            load_cassette(write_file(tmp_path / "a.yaml", VALID_CASSETTE[:size]))


def test_oversized_input_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1 << 20)
    monkeypatch.setattr(compression, "MAX_BODY_BYTES", 1 << 20)
    large_exchange = build_exchange([gzip.compress(bytes(600_000))])

    for data, cause in [
        (bytes(2 << 20), "larger than 1 MB"),
        (dump_as_cassette(build_exchange([gzip.compress(bytes(2 << 20))])), "a body expands past"),
        (dump_as_cassette(large_exchange, large_exchange), "the bodies expand past"),
    ]:
        with pytest.raises(SetupError, match=cause):
            load_cassette(write_file(tmp_path / "a.yaml", data))


@pytest.mark.parametrize(
    "response",
    [
        '{status: {code: 200}, body: {string: \'{"a":"2026-01-01"}\'}}',
        "{status: {code: 200}, body: {string: !!binary eyJhIjoiMjAyNi0wMS0wMSJ9}}",
        "{status: {code: 200}, parsed_body: {a: 2026-01-01}}",
        '{status_code: 200, content: \'{"a":"2026-01-01"}\', headers: {Content-Encoding: [br]}}',
    ],
)
def test_vcrpy_body_variants_load(tmp_path, response):
    text = f"interactions:\n- request: {{method: POST, uri: '{CHAT_URL}'}}\n  response: {response}"

    (interaction,) = load_cassette(write_file(tmp_path / "a.yaml", text.encode())).interactions

    assert (interaction.response.status, interaction.response.body) == (200, b'{"a":"2026-01-01"}')
