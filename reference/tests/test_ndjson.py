from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference.framing.ndjson import NdjsonDecoder
from reference.model.errors import ProxyError

BODY = '\ufeff{"a":"é\u2028"}\r\n\n \r\n{"b":2}\n{"c":3}'.encode()


def decode_lines(chunks, max_bytes=100):
    decoder = NdjsonDecoder(max_bytes)
    lines = [line for chunk in chunks for line in decoder.feed(chunk)]
    return [line.strip() for line in lines + decoder.close()]


@given(st.lists(st.integers(0, len(BODY))))
def test_lines_are_independent_of_chunking(split_offsets):
    split_offsets = [0, *sorted(split_offsets), len(BODY)]
    chunks = [BODY[start:end] for start, end in pairwise(split_offsets)]

    assert decode_lines(chunks) == ['{"a":"é\u2028"}'.encode(), b'{"b":2}', b'{"c":3}']


@pytest.mark.parametrize("chunks", [[b"x" * 11], [b"x" * 11 + b"\n"], [b"x" * 6, b"x" * 5 + b"\n"]])
def test_oversized_line_is_rejected(chunks):
    with pytest.raises(ProxyError, match="limit of 10 bytes"):
        decode_lines(chunks, max_bytes=10)


def test_limit_applies_per_line():
    assert len(decode_lines([b"0123456789\n" * 50], max_bytes=10)) == 50
