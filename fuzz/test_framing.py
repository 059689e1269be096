"""The reference decodes each framing that the suite encodes, at any chunk boundaries."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from conformance.codecs import connect, eventstream, sse
from conformance.fuzzing.strategies import generate_json_values, offset_lists, texts
from conformance.model.json_data import encode_json
from conformance.scenarios.scenario import split_at_offsets
from fuzz.inputs import apply_byte_edits, byte_edits, positions, scale_examples
from reference.adapters.kiro.thinking import ThinkingSplitter
from reference.framing.connect import ConnectDecoder, EndFrame
from reference.framing.eventstream import EventStreamDecoder
from reference.framing.ndjson import NdjsonDecoder
from reference.framing.sse import SseDecoder, SseOrJsonDecoder
from reference.model.errors import ProxyError

MAX_FRAME_BYTES = 1 << 20
BOM = b"\xef\xbb\xbf"
values = st.lists(generate_json_values(exact=True), max_size=4)
payloads = st.binary(max_size=30)
splits = offset_lists | st.just(range(4000))
_LINE_FRAGMENTS = (
    b"\n",
    b"\n\n",
    b"\r",
    b"\r\n",
    b"data:",
    b"data",
    b"event:",
    b":",
    b" ",
    b"x",
    b"{",
)
line_streams = st.lists(st.sampled_from((*_LINE_FRAGMENTS, BOM, b"\xff")), max_size=20).map(
    b"".join
)
aws_frames = st.lists(st.tuples(st.dictionaries(st.sampled_from((":a", "b")), texts), payloads))
messages = st.lists(st.tuples(payloads, st.booleans()), max_size=4)


def encode_eventstream(frames):
    extra_headers = eventstream.encode_all_header_types()
    return b"".join(
        eventstream.encode_frame(headers, data, extra_headers) for headers, data in frames
    )


def encode_connect_stream(inputs):
    frames = (connect.encode_frame(message, int(is_gzip)) for message, is_gzip in inputs)
    return b"".join(frames) + connect.CLEAN_END


def decode_chunks(decoder_type, chunks):
    """Return the decoded frames, followed by the error code if decoding failed."""
    decoder, frames = decoder_type(MAX_FRAME_BYTES), []
    try:
        for chunk in chunks:
            for frame in decoder.feed(chunk):
                frames.append(frame)
        if decoder_type is not ConnectDecoder:
            frames += decoder.close() or ()
    except ProxyError as error:
        frames.append(error.code)
    return frames


def generate_corrupt_streams(streams):
    return st.builds(apply_byte_edits, streams, byte_edits) | st.binary()


@scale_examples(0.5)
@pytest.mark.parametrize("decoder_type", [SseDecoder, SseOrJsonDecoder])
@given(values, st.sampled_from(("", "delta")), st.sampled_from((b"\n", b"\r\n", b"\r")), splits)
def test_sse_round_trips(decoder_type, inputs, name, line_end, split_offsets):
    stream = b"".join(sse.encode_event(value, name) for value in inputs).replace(b"\n", line_end)

    assert decode_chunks(decoder_type, split_at_offsets(stream, split_offsets)) == [
        (name.encode(), encode_json(value)) for value in inputs
    ]


@scale_examples(2)
@given(line_streams.filter(lambda data: b"\xff" not in data and BOM not in data), splits)
def test_both_sse_parsers_agree(data, split_offsets):
    stream = data + b"\n\n\n"

    reference_events = decode_chunks(SseDecoder, split_at_offsets(stream, split_offsets))

    suite_events = [(event.name, event.data) for event in sse.parse_events(stream)]
    assert [
        (name.decode() or "message", text.decode()) for name, text in reference_events if text
    ] == suite_events


@scale_examples(0.5)
@given(values, st.sampled_from((b"\n", b"\r\n", b"\n\n")), st.sampled_from((b"", BOM)), splits)
def test_ndjson_round_trips(inputs, line_end, prefix, split_offsets):
    stream = prefix + line_end.join(map(encode_json, inputs))

    lines = decode_chunks(NdjsonDecoder, split_at_offsets(stream, split_offsets))

    assert [line.rstrip(b"\r") for line in lines] == [*map(encode_json, inputs)]


@scale_examples(0.5)
@given(aws_frames, splits)
def test_eventstream_round_trips(inputs, split_offsets):
    stream = encode_eventstream(inputs)

    frames = decode_chunks(EventStreamDecoder, split_at_offsets(stream, split_offsets))

    assert frames == list(eventstream.parse_frames(stream))
    for (headers, payload), (input_headers, data) in zip(frames, inputs, strict=True):
        assert input_headers.items() <= headers.items()
        assert payload == data


@scale_examples(0.5)
@given(aws_frames.filter(bool), positions, st.integers(1, 255))
def test_eventstream_detects_changed_byte(inputs, position, mask):
    stream = bytearray(encode_eventstream(inputs))
    stream[position % len(stream)] ^= mask

    assert isinstance(decode_chunks(EventStreamDecoder, [bytes(stream)])[-1], str)


@scale_examples(0.5)
@given(messages, splits)
def test_connect_round_trips(inputs, split_offsets):
    stream, expected = encode_connect_stream(inputs), [message for message, _ in inputs]

    assert decode_chunks(ConnectDecoder, split_at_offsets(stream, split_offsets)) == [
        *expected,
        EndFrame(),
    ]
    assert [envelope.payload for envelope in connect.split_frames(stream)[0][:-1]] == expected


@scale_examples(1)
@pytest.mark.parametrize(
    ("decoder_type", "streams"),
    [
        (SseDecoder, line_streams),
        (SseOrJsonDecoder, line_streams),
        (NdjsonDecoder, line_streams),
        (EventStreamDecoder, generate_corrupt_streams(aws_frames.map(encode_eventstream))),
        (
            EventStreamDecoder,
            payloads.map(lambda header_bytes: eventstream.encode_frame({}, b"{}", header_bytes)),
        ),
        (ConnectDecoder, generate_corrupt_streams(messages.map(encode_connect_stream))),
    ],
    ids=["sse", "sse-or-json", "ndjson", "eventstream", "eventstream-headers", "connect"],
)
@given(data=st.data(), split_offsets=splits)
def test_decoding_is_split_invariant(decoder_type, streams, data, split_offsets):
    stream = data.draw(streams)

    assert decode_chunks(decoder_type, split_at_offsets(stream, split_offsets)) == decode_chunks(
        decoder_type, [stream]
    )


_TAG_FRAGMENTS = (
    "<thinking>",
    "</thinking>",
    "<think>",
    "</think>",
    "<",
    "</",
    "\n",
    " " * 40,
    "a",
)


def split_thinking_and_text(chunks):
    splitter = ThinkingSplitter()
    parts = [*map(splitter.split_text, chunks), splitter.flush()]
    return ["".join(column) for column in zip(*parts, strict=True)]


@scale_examples(2)
@given(st.lists(st.sampled_from(_TAG_FRAGMENTS), max_size=8).map("".join), splits)
@example(" " * 80 + "<think>a", [70]).via(
    "a tag after long whitespace was recognized only within one chunk"
)
def test_thinking_block_detection_is_split_invariant(text, split_offsets):
    assert split_thinking_and_text(
        split_at_offsets(text, split_offsets)
    ) == split_thinking_and_text([text])
