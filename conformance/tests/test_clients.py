import pytest

from conformance.clients import DIALECTS
from conformance.codecs import sse

CONTENT_DELTA = {"reasoning_content": "Hm."}
DETAILS_DELTA = {"reasoning_details": [{"text": "Hm.", "signature": "c2ln"}]}


@pytest.mark.parametrize(
    "deltas",
    [
        [CONTENT_DELTA],
        [DETAILS_DELTA],
        [CONTENT_DELTA | DETAILS_DELTA],
        [CONTENT_DELTA, DETAILS_DELTA],
    ],
)
def test_chat_reasoning_is_deduplicated_across_fields(deltas):
    body = b"".join(sse.encode_event({"choices": [{"delta": delta}]}) for delta in deltas)

    assert DIALECTS["chat"].parse_body(body).reasoning == "Hm."
