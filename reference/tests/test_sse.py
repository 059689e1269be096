import pytest

from reference.framing.sse import JSON_DOCUMENT, SseOrJsonDecoder

STREAM = (
    b"\xef\xbb\xbfdata: one\n\n: comment\n\n\n\nevent: named\r\ndata:two\r\ndata:  lines\r\n\r\n"
    b"id: 7\rdata: \xe2\x80\xa8\r\revent: last\ndata: unterminated"
)
FRAMES = [
    (b"", b"one"),
    (b"named", b"two\n lines"),
    (b"", "\u2028".encode()),
    (b"last", b"unterminated"),
]


def decode_frames(*chunks):
    decoder = SseOrJsonDecoder(1000)
    return [frame for chunk in chunks for frame in decoder.feed(chunk)] + decoder.close()


@pytest.mark.parametrize(
    ("data", "frames"),
    [(STREAM, FRAMES), (b'\xef\xbb\xbf {"a":\n\n1}', [(JSON_DOCUMENT, b' {"a":\n\n1}')])],
)
def test_frames_are_independent_of_chunking(data, frames):
    assert decode_frames(*(bytes([byte]) for byte in data)) == frames
    for offset in range(len(data)):
        assert decode_frames(data[:offset], data[offset:]) == frames
