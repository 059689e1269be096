"""The eventstream decoder, against botocore's and real Bedrock streams."""

import json
import os
import struct
import zlib
from pathlib import Path

import pytest
import yaml
from botocore.eventstream import EventStreamBuffer

from reference.framing.eventstream import EventStreamDecoder
from reference.model.errors import ProxyError
from reference.tests.kiro_frames import encode_frame

# Computed independently of this project's code.
TEST_VECTOR = bytes.fromhex(
    "0000005b0000003b9beac8970d3a6d6573736167652d747970650700056576656e740b3a6576656e742d7479706507"
    "0016617373697374616e74526573706f6e73654576656e747b22636f6e74656e74223a226869227d1e1d78f2"
)


def decode_frames(*chunks, max_bytes=1 << 20):
    decoder = EventStreamDecoder(max_bytes)
    frames = [entry for chunk in chunks for entry in decoder.feed(chunk)]
    decoder.close()
    return frames


def test_decoding_is_independent_of_chunking():
    headers = {":message-type": "event", ":event-type": "assistantResponseEvent"}
    data = TEST_VECTOR * 2
    for split_offset in range(len(data) + 1):
        assert (
            decode_frames(data[:split_offset], data[split_offset:])
            == [(headers, b'{"content":"hi"}')] * 2
        )


def test_corrupted_byte_fails():
    for index in range(len(TEST_VECTOR)):
        corrupted_frame = (
            TEST_VECTOR[:index] + bytes([TEST_VECTOR[index] ^ 1]) + TEST_VECTOR[index + 1 :]
        )
        with pytest.raises(ProxyError, match="checksum"):
            decode_frames(corrupted_frame)


def test_truncated_frame_fails():
    for size in range(1, len(TEST_VECTOR)):
        with pytest.raises(ProxyError, match="ended before"):
            decode_frames(TEST_VECTOR, TEST_VECTOR[:size])


@pytest.mark.parametrize(
    ("frame_bytes", "header_size", "error_text"),
    [
        (3 << 30, 0, "limit"),
        (0, 0, "inconsistent"),
        (15, 0, "inconsistent"),
        (20, 5, "inconsistent"),
        (1 << 20, 1 << 18, "inconsistent"),
    ],
)
def test_invalid_lengths_fail_before_payload(frame_bytes, header_size, error_text):
    lengths = struct.pack(">II", frame_bytes, header_size)
    with pytest.raises(ProxyError, match=error_text):
        list(EventStreamDecoder(1 << 20).feed(lengths + zlib.crc32(lengths).to_bytes(4)))


@pytest.mark.parametrize(
    "header_bytes",
    [b"\x05ab", b"\x01a\x63", b"\x01a\x07\x00\x09ab", b"\x01a\x07\x00\x01\xff", b"\x01a\x09"],
)
def test_invalid_headers_fail(header_bytes):
    with pytest.raises(ProxyError, match="headers"):
        decode_frames(encode_frame(header_bytes, b"{}"))


def test_bedrock_streams_match_botocore():
    if not (shared_directory := os.environ.get("WIREPROOF_SHARED")):
        pytest.skip("WIREPROOF_SHARED does not name the directory of recordings")
    recordings = Path(shared_directory, "recordings")
    rows = map(json.loads, (recordings / "expected.jsonl").read_text().splitlines())
    streams = [row for row in rows if row["wire"] == "aws-eventstream" and row["streamed"]]
    assert streams
    for row in streams:
        cassette = yaml.safe_load((recordings / row["file"]).read_text())
        body = cassette["interactions"][row["interaction"]]["response"]["body"]["string"]
        oracle = EventStreamBuffer()
        oracle.add_data(body)
        expected = [(message.headers, message.payload) for message in oracle]

        assert expected
        assert decode_frames(body) == expected
        assert (
            decode_frames(*(body[offset : offset + 1] for offset in range(len(body)))) == expected
        )
