"""Eventstream frames for tests."""

import json
import struct
import zlib


def encode_frame(header_bytes, payload):
    data = struct.pack(">II", 16 + len(header_bytes) + len(payload), len(header_bytes))
    data += zlib.crc32(data).to_bytes(4) + header_bytes + payload
    return data + zlib.crc32(data).to_bytes(4)


def encode_event(event_type, **fields):
    header_bytes = b"\x0b:event-type\x07" + len(event_type).to_bytes(2) + event_type.encode()
    return encode_frame(header_bytes, json.dumps(fields).encode())
