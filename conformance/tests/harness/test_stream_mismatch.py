"""Scripted responses that a provider can send only as a stream."""

import pytest

from conformance.model.script import Canned, Frame, Reply, Text, ToolCall, build_json_response
from conformance.upstream.streaming import requires_stream


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (Reply(Text("Cold.")), False),
        (Reply(ToolCall("get_weather", '{"city": "Oslo"}')), False),
        (build_json_response({}, 200), False),
        (Reply(ToolCall("get_weather", '{"city": "Os')), True),
        (Reply(Frame({"type": "ping"})), True),
        (Canned(200, {"content-type": "text/event-stream; charset=utf-8"}), True),
    ],
)
def test_requires_stream_detects_stream_only_responses(response, expected):
    assert requires_stream(response) is expected
