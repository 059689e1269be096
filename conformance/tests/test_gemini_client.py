"""The Gemini client's grammar, framing and base URL."""

import msgspec
import pytest

from conformance.clients import DIALECTS
from conformance.clients.base import Grammar
from conformance.codecs import sse
from conformance.model.conversation import Prompt, Result
from conformance.model.errors import SetupError
from conformance.targets.rendered import RenderedTarget
from conformance.targets.routes import RoutePlan
from conformance.targets.target import load_target
from conformance.wires import get_wire

GEMINI = DIALECTS["gemini"]
CALL = {"functionCall": {"id": "a", "name": "f"}}


def encode_chunk(*parts, candidate=None, **fields):
    content = {"role": "model", "parts": parts}
    return sse.encode_event({"candidates": [{"content": content, **(candidate or {})}], **fields})


TEXT = encode_chunk({"text": "Hi"})
STOP = encode_chunk(candidate={"finishReason": "STOP"})


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        (TEXT + b"\n\n" + STOP, set()),
        (TEXT + b'{\n  "error": {"code": 500, "message": "No."}\n}\n', set()),
        (TEXT + b": keep-alive\n\n" + STOP, {Grammar.FRAMING}),
        (TEXT + STOP + sse.DONE, {Grammar.FRAMING}),
        (TEXT, {Grammar.TERMINAL}),
        (encode_chunk(candidate={"finishReason": "stop"}), {Grammar.TERMINAL}),
        (encode_chunk({"functionCall": {"name": "f", "args": "{}"}}) + STOP, {Grammar.SHAPE}),
        (encode_chunk({"text": "", "thoughtSignature": "wp1:abc"}) + STOP, {Grammar.SHAPE}),
        (encode_chunk(candidate={"index": 1}) + STOP, {Grammar.INDEXES}),
        (encode_chunk(CALL) * 2 + STOP, {Grammar.IDENTITY}),
        (encode_chunk(usageMetadata={"promptTokenCount": "3"}) + STOP, {Grammar.USAGE}),
    ],
)
def test_grammar_reports_violated_rules(body, rules):
    violations = GEMINI.find_violations(GEMINI.parse_events(body))

    assert {violation.rule for violation in violations} == rules


def test_bare_json_error_fails_stream():
    answer = GEMINI.parse_body(TEXT + b'{"error": {"code": 503, "message": "Busy."}}')

    assert (answer.status, answer.text, answer.error.message) == ("failed", "Hi", "Busy.")


@pytest.mark.parametrize(
    ("text", "expected_text"), [('{"output": "a\\nb"}', "a\nb"), ('{"a": "b"}', '{"a": "b"}')]
)
def test_serialized_response_object_is_unwrapped(text, expected_text):
    prompt = GEMINI.normalize_translation(Prompt([Result((text,), "call")]))

    assert prompt.results[0].text == expected_text


def render_gemini_url(home, gemini_url):
    target = msgspec.structs.replace(
        load_target("reference"), url="http://127.0.0.1:8000/api/v1", gemini_url=gemini_url
    )
    rendered_target = RenderedTarget(target, [RoutePlan(get_wire("google"))], home, "http://p")
    (endpoint,) = rendered_target.endpoints.values()
    return endpoint.get_base_url("gemini")


def test_base_url_is_derived_or_overridden(tmp_path):
    override = "http://127.0.0.1:8000/genai/v1beta"

    assert render_gemini_url(tmp_path, None) == "http://127.0.0.1:8000/api/v1beta"
    assert render_gemini_url(tmp_path, override) == override


def test_base_url_on_other_origin_is_rejected(tmp_path):
    with pytest.raises(SetupError, match="gemini_url"):
        render_gemini_url(tmp_path, "http://127.0.0.1:80001/v1beta")
