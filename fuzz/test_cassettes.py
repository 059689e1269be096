"""Cassettes round-trip, and any capture file is either loaded or rejected."""

import base64
import copy
import json
from contextlib import suppress
from functools import cache

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from conformance.codecs.sse import encode_event
from conformance.fuzzing.strategies import offset_lists, texts
from conformance.model.errors import SetupError
from conformance.model.http import Response
from conformance.model.json_data import encode_json
from conformance.recording import vcr_format
from conformance.recording.cassette import Cassette, Chunk, End, Interaction, build_request
from conformance.recording.compression import GZIP_MAGIC, ZSTD_MAGIC
from conformance.recording.files import load_cassette
from conformance.recording.importing import Importer
from conformance.recording.recordings import load_recordings
from conformance.scenarios.scenario import split_at_offsets
from fuzz.inputs import (
    apply_byte_edits,
    apply_json_edits,
    byte_edits,
    generate_json_edits,
    scale_examples,
)

URL = "https://api.example.com/v1/chat/completions"
API_KEY = "sk-" + "Zq7Lm2Xw9Rt4" * 3
HEADERS = {"content-type": "application/json", "authorization": f"Bearer {API_KEY}"}
REQUEST_BODY = encode_json({"model": "m", "messages": [{"role": "user", "content": "Hello."}]})
# A body that starts with compression magic bytes would be decompressed on load.
bodies = (texts.map(str.encode) | st.binary(max_size=40)).filter(
    lambda body: not body.startswith((GZIP_MAGIC, ZSTD_MAGIC))
)


def build_interaction(
    response_body, split_offsets=(), ending=End.COMPLETE, request_body=REQUEST_BODY
):
    response = Response(200, {"content-type": "text/event-stream"})
    base_interaction = Interaction(
        URL, build_request("POST", URL, HEADERS), response, ending=ending
    )
    response_chunks = (
        Chunk("response", index / 100, data)
        for index, data in enumerate(split_at_offsets(response_body, split_offsets), 1)
    )
    return base_interaction.replace_chunks(
        [Chunk("request", 0, request_body), *response_chunks], has_timing=True
    )


def build_delta(text):
    return encode_event({"choices": [{"index": 0, "delta": {"content": text}}]})


def import_capture(directory, data):
    (directory / "capture").write_bytes(data)
    importer = Importer(directory / "out", force=True, source="", secrets=())
    list(importer.import_file(directory / "capture"))
    return list(importer.source_paths)


def encode_tnetstring(value):
    """Encode `value` as a tnetstring, the format of mitmproxy's flow files."""
    match value:
        case dict():
            data, tag = (
                b"".join(encode_tnetstring(part) for pair in value.items() for part in pair),
                b"}",
            )
        case list():
            data, tag = b"".join(map(encode_tnetstring, value)), b"]"
        case str():
            data, tag = value.encode(errors="surrogatepass"), b";"
        case bytes():
            data, tag = value, b","
        case None:
            data, tag = b"", b"~"
        case _:
            data, tag = json.dumps(value).encode(), {bool: b"!", int: b"#"}.get(type(value), b"^")
    return b"%d:%b%b" % (len(data), data, tag)


@cache
def build_captures():
    """Return one exchange in each capture format, as a document and its serializer."""
    response_body = build_delta("Hi.") + b"data: [DONE]\n\n"
    header_list = [{"name": name, "value": value} for name, value in HEADERS.items()]
    entry = {
        "startedDateTime": "2026-01-02T03:04:05Z",
        "request": {
            "method": "POST",
            "url": URL,
            "headers": header_list,
            "postData": {"text": REQUEST_BODY.decode()},
        },
        "response": {
            "status": 200,
            "content": {"text": base64.b64encode(response_body).decode(), "encoding": "base64"},
        },
    }
    request = {
        "method": b"POST", "scheme": b"https", "host": "api.example.com", "port": 443,
        "path": b"/v1/chat/completions", "http_version": b"HTTP/1.1", "timestamp_start": 1.5e9,
        "headers": [[name.encode(), value.encode()] for name, value in HEADERS.items()],
        "content": REQUEST_BODY,
    }  # fmt: skip
    response = {"status_code": 200, "headers": [], "content": response_body}
    cassette_document = yaml.safe_load(
        vcr_format.dump_cassette(Cassette([build_interaction(response_body, [9])]))
    )
    return {
        "cassette": (cassette_document, lambda document: yaml.safe_dump(document).encode()),
        "har": ({"log": {"entries": [entry]}}, encode_json),
        "flows": ({"type": "http", "request": request, "response": response}, encode_tnetstring),
    }


@scale_examples(0.5)
@given(
    request_body=bodies,
    response_body=bodies,
    split_offsets=offset_lists,
    ending=st.sampled_from(End),
)
def test_cassette_preserves_bytes_boundaries_and_ending(
    tmp_path, request_body, response_body, split_offsets, ending
):
    original_interaction = build_interaction(response_body, split_offsets, ending, request_body)
    (tmp_path / "a.yaml").write_bytes(vcr_format.dump_cassette(Cassette([original_interaction])))

    (loaded_interaction,) = load_cassette(tmp_path / "a.yaml").interactions

    assert (loaded_interaction.split_chunks(), loaded_interaction.ending) == (
        original_interaction.split_chunks(),
        ending,
    )


@scale_examples(0.5)
@given(prefix=texts, suffix=texts, split_offsets=offset_lists)
def test_import_removes_key_and_preserves_text(tmp_path, prefix, suffix, split_offsets):
    response_body = build_delta(f"{prefix} {API_KEY} {suffix}")

    (path,) = import_capture(
        tmp_path,
        vcr_format.dump_cassette(Cassette([build_interaction(response_body, split_offsets)])),
    )

    (recording,) = load_recordings(path)
    assert API_KEY.encode() not in path.read_bytes() + recording.interaction.response.body
    assert recording.answer.text.startswith(prefix)
    assert recording.answer.text.endswith(suffix)


@pytest.mark.parametrize("capture_format", ["cassette", "har", "flows"])
def test_valid_capture_is_imported(tmp_path, capture_format):
    document, serialize = build_captures()[capture_format]

    assert len(import_capture(tmp_path, serialize(document))) == 1


@scale_examples(1)
@pytest.mark.parametrize("capture_format", ["cassette", "har", "flows"])
@given(
    edits=generate_json_edits("conformance.recording.vcr_format"), splices=st.just([]) | byte_edits
)
def test_arbitrary_capture_is_imported_or_rejected(tmp_path, capture_format, edits, splices):
    document, serialize = build_captures()[capture_format]
    output_paths = []

    with suppress(SetupError):
        output_paths = import_capture(
            tmp_path, apply_byte_edits(serialize(apply_json_edits(document, edits)), splices)
        )

    for path in output_paths:
        for recording in load_recordings(path):
            assert recording.answer.status


def test_key_overlapping_url_path_is_rejected(tmp_path):
    document, serialize = build_captures()["har"]
    document = copy.deepcopy(document)
    document["log"]["entries"][0]["request"]["headers"][1]["value"] = URL

    with pytest.raises(SetupError, match="part of the URL's path"):
        import_capture(tmp_path, serialize(document))
