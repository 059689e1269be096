import json

import pytest

from reference.dialects.chat.writer import ChatWriter
from reference.model.errors import ProxyError
from reference.model.events import CallDelta, CallStart, Finish
from reference.model.limits import Budget
from reference.model.request import Origin, Tool
from reference.model.tools import ToolRegistry
from reference.pipeline.bridge import Bridge
from reference.pipeline.constraints import OutputLimit, StrictSchemas


def compile_schema(schema):
    return StrictSchemas([Tool("t", "", schema, Origin("t"), strict=True)])


@pytest.mark.parametrize("arguments", ["", " ", "null", " null\n", "[]", '""', '"{}"'])
def test_empty_arguments_stream_as_empty_object(arguments):
    writer = ChatWriter("m", include_usage=False, hide_reasoning=False)
    bridge = Bridge(writer, ToolRegistry(), Budget(), stream=True, issuer="test", used_ids=set())
    body = b""
    for event in [CallStart(0, "t"), *(CallDelta(0, character) for character in arguments)]:
        bridge.push_event(event)
        body += bridge.take_output()
    body += bridge.render_finish(Finish())

    choices = [json.loads(line[6:])["choices"][0] for line in body.split(b"\n\n")[:-2]]
    fragments = [call for choice in choices for call in choice["delta"].get("tool_calls", ())]
    assert "".join(fragment["function"]["arguments"] for fragment in fragments) == "{}"
    assert choices[-1]["finish_reason"] == "tool_calls"


@pytest.mark.parametrize("delta_size", [1, 2, 7, 1000])
@pytest.mark.parametrize(
    ("text", "expected_text"),
    [
        ("don't -- stop  here, ever", "don't -- stop  here, "),
        ("one two three", "one two three"),
        ("雪" * 200, "雪" * 96),
    ],
)
def test_output_limit_is_independent_of_delta_boundaries(text, expected_text, delta_size):
    limit, output = OutputLimit(3), ""
    for offset in range(0, len(text), delta_size):
        if not limit.is_exceeded:
            output += limit.truncate_delta(text[offset : offset + delta_size])

    assert (output, limit.is_exceeded) == (expected_text, text != expected_text)


def test_file_reference_is_not_retrieved(tmp_path):
    schema_path = tmp_path / "schema.json"
    schema_path.write_text("{}")

    with pytest.raises(ProxyError, match="`strict` cannot be enforced"):
        compile_schema({"$ref": schema_path.as_uri()})


@pytest.mark.parametrize("schema", [{"type": "word"}, {"pattern": "("}, {"$ref": "#/$defs/x"}])
def test_invalid_schema_returns_400(schema):
    with pytest.raises(ProxyError) as exception_info:
        compile_schema(schema)

    assert (exception_info.value.status, exception_info.value.param) == (400, "strict")


def test_exponential_pattern_terminates_with_violation():
    schemas = compile_schema({"properties": {"a": {"pattern": r"^(a*)*\1b"}}})

    assert "/a" in schemas.find_violation(Origin("t"), {"a": "a" * 100})
    assert schemas.find_violation(Origin("t"), {"a": "aab"}) is None
