import gzip
import struct

import pytest

from reference.framing.connect import (
    ConnectDecoder,
    EndFrame,
    Status,
    build_public_error,
    classify_error,
    encode_frame,
)
from reference.model.errors import ProxyError


def encode_flagged_frame(flags, payload):
    return struct.pack(">BI", flags, len(payload)) + payload


def test_heartbeat_encoding_matches_protocol():
    assert encode_frame(bytes.fromhex("3a00")).hex() == "00000000023a00"


@pytest.mark.parametrize("chunk_bytes", [1, 2, 5, 7, 1000])
def test_frames_are_independent_of_chunking(chunk_bytes):
    data = encode_frame(b"one") + encode_frame(b"") + encode_flagged_frame(1, gzip.compress(b"two"))
    data += encode_flagged_frame(3, gzip.compress(b'{"error":null,"metadata":{}}'))
    decoder = ConnectDecoder(100)

    frames = [
        frame
        for offset in range(0, len(data), chunk_bytes)
        for frame in decoder.feed(data[offset : offset + chunk_bytes])
    ]

    assert frames == [b"one", b"", b"two", EndFrame()]
    assert not decoder.has_partial_frame


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (struct.pack(">BI", 0, 3 << 30), "translation_buffer_limit"),
        (encode_flagged_frame(1, gzip.compress(bytes(101))), "translation_buffer_limit"),
        (encode_flagged_frame(1, b"plain"), "upstream_malformed"),
        (encode_flagged_frame(1, gzip.compress(b"cut")[:-4]), "upstream_malformed"),
        (encode_flagged_frame(2, b'{"error":'), "upstream_malformed"),
        (encode_flagged_frame(0x80, b"grpc-status: 0"), "upstream_malformed"),
    ],
)
def test_invalid_frame_fails_after_valid_frames(data, code):
    frames = ConnectDecoder(100).feed(encode_frame(b"good") + data)

    assert next(frames) == b"good"
    with pytest.raises(ProxyError) as exception_info:
        next(frames)
    assert exception_info.value.code == code


@pytest.mark.parametrize(
    ("code", "message", "status", "public_code"),
    [
        ("unauthenticated", "invalid key SECRET", 401, "invalid_api_key"),
        ("resource_exhausted", "SECRET", 429, "rate_limit_exceeded"),
        ("invalid_argument", "prompt is too long: SECRET", 400, "context_length_exceeded"),
        ("SECRET", None, 502, "upstream_server_error"),
    ],
)
def test_errors_keep_classification_and_drop_message(code, message, status, public_code):
    error = build_public_error(Status(code, message))

    assert (error.status, error.code) == (status, public_code)
    assert "SECRET" not in error.message


def test_non_json_error_is_classified_by_status():
    error = classify_error(429, {"retry-after": "3"}, b"<html>SECRET</html>")

    assert (error.status, error.retry_after_seconds) == (429, 3)
    assert "SECRET" not in error.message
