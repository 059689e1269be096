import json

import pytest

from reference.adapters.google import GoogleAdapter, parser
from reference.adapters.google.contents import PLACEHOLDER_SIGNATURE
from reference.model.errors import ProxyError
from reference.model.events import Artifact, Finish, Stop, TextDelta, Usage
from reference.model.limits import Budget, Limits
from reference.model.request import (
    Assistant,
    Image,
    Origin,
    OutputFormat,
    Reasoning,
    State,
    Text,
    Tool,
    ToolCall,
    ToolResult,
    ToolResults,
    User,
)
from reference.tests.flows import FlowRunner, build_adapter, parse_body, parse_chunks

GEMINI_MODEL, CLAUDE_MODEL = "gemini-3-flash-preview", "claude-sonnet-4-5"
SIGNED_HISTORY = (
    User([Text("Go")]),
    Assistant([Reasoning("Hm", State("google", "c2ln")), ToolCall("a", "t", "{}")]),
    ToolResults([ToolResult("a", [Image("image/png", "AAAA")], name="t")]),
)


def start_exchange(*messages, model=GEMINI_MODEL, settings=None, **fields):
    adapter = build_adapter(GoogleAdapter, apiKey="secret", **settings or {})
    return FlowRunner().start_exchange(adapter, model, *messages, **fields)


def build_body(*messages, **fields):
    return parse_body(start_exchange(*messages, **fields).request)


def build_declaration(member, model=GEMINI_MODEL, settings=None, **root):
    tool = Tool("t", "", {"type": "object", "properties": {"p": member}, **root}, Origin("t"))
    return build_body(model=model, settings=settings, tools=[tool])["tools"][0][
        "functionDeclarations"
    ][0]


def encode_event(*parts, finish=None, **extra):
    chunk = {"candidates": [{"content": {"parts": parts}, "finishReason": finish}], **extra}
    return b"data: %b\n\n" % json.dumps(chunk).encode()


@pytest.mark.parametrize(
    ("model", "effort", "config"),
    [
        (GEMINI_MODEL, "none", {"thinkingLevel": "minimal"}),
        (GEMINI_MODEL, "max", {"thinkingLevel": "high", "includeThoughts": True}),
        ("gemini-3-pro-preview", "medium", {"thinkingLevel": "low", "includeThoughts": True}),
        ("gemini-9-pro", "none", {"thinkingLevel": "low"}),
        ("gemini-2.5-flash", "none", {"thinkingBudget": 0}),
        ("gemini-2.5-pro", "none", {"thinkingBudget": 128}),
        ("gemini-2.5-flash", "max", {"thinkingBudget": 24576, "includeThoughts": True}),
        ("gemini-2.0-flash", "high", None),
        ("gemini-3.1-flash-image", "high", None),
    ],
)
def test_effort_maps_to_model_format(model, effort, config):
    body = build_body(model=model, effort=effort)

    assert body.get("generationConfig", {}).get("thinkingConfig") == config


@pytest.mark.parametrize(
    ("member", "converted_schema"),
    [
        ({"type": ["string", "null"]}, {"type": "string", "nullable": True}),
        ({"anyOf": [{"type": "null"}, {"type": "number"}]}, {"type": "number", "nullable": True}),
        ({"const": "a"}, {"type": "string", "enum": ["a"]}),
        ({"$ref": "#/$defs/n", "minimum": 1}, {"type": "integer", "minimum": 1}),
    ],
)
def test_supported_schema_uses_native_type(member, converted_schema):
    declaration = build_declaration(member, **{"$defs": {"n": {"type": "integer"}}})

    assert declaration["parameters"] == {
        "type": "object",
        "properties": {"p": converted_schema},
    }


@pytest.mark.parametrize(
    "member",
    [
        {"type": "integer", "enum": [1, 2]},
        {"type": "array"},
        {"type": "object"},
        {"type": ["string", "number"]},
        {"type": "string", "format": "uri"},
        {"oneOf": [{"type": "string"}, {"type": "number"}]},
        {"$ref": "#"},
        {"$ref": "#/properties/p"},
        True,
    ],
)
def test_unsupported_schema_uses_json_schema(member):
    assert build_declaration(member)["parametersJsonSchema"]["properties"] == {"p": member}


def test_cyclic_references_have_bounded_size():
    member = {"type": "object", "properties": {name: {"$ref": "#"} for name in "abcdefgh"}}

    assert len(json.dumps(build_declaration(member, CLAUDE_MODEL))) < 50_000


def test_claude_schema_loss_follows_policy():
    member = {"type": "integer", "multipleOf": 5}

    assert build_declaration(member, CLAUDE_MODEL)["parameters"]["properties"]["p"] == {
        "type": "integer"
    }
    with pytest.raises(ProxyError, match="multipleOf"):
        build_declaration(member, CLAUDE_MODEL, {"googleToolSchemaPolicy": "reject-lossy"})


def test_claude_signature_is_replayed_on_reasoning_part():
    assert build_body(*SIGNED_HISTORY, model=CLAUDE_MODEL)["contents"][1]["parts"] == [
        {"thought": True, "text": "Hm", "thoughtSignature": "c2ln"},
        {"functionCall": {"name": "t", "args": {}, "id": "a"}},
    ]


def test_rejected_signature_is_replaced_once():
    first_exchange, error_body = (
        start_exchange(*SIGNED_HISTORY),
        {"error": {"message": "Corrupted thought signature."}},
    )

    retry_request = FlowRunner().get_retry_request(first_exchange, error_body, 400)

    signatures = [
        parse_body(request)["contents"][1]["parts"][0]["thoughtSignature"]
        for request in (first_exchange.request, retry_request)
    ]
    assert signatures == ["c2ln", PLACEHOLDER_SIGNATURE]
    assert FlowRunner().get_retry_request(first_exchange, error_body, 400) is None


def test_vertex_result_nests_image():
    (part,) = build_body(*SIGNED_HISTORY, settings={"googleMode": "vertex"})["contents"][2]["parts"]

    assert part["functionResponse"] == {
        "name": "t",
        "response": {"result": "[image]"},
        "parts": [{"inlineData": {"mimeType": "image/png", "data": "AAAA"}}],
    }


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"stop": list("abcdef")}, "stop"),
        ({"model": "gemini-3.1-flash-image", "format": OutputFormat()}, "structured output"),
        *(({"model": name}, "name") for name in ("../files", "a/b", "a?key=", "a#", "a%2f", "a\n")),
    ],
)
def test_unsupported_feature_is_rejected_by_name(fields, cause):
    with pytest.raises(ProxyError, match=cause):
        start_exchange(**fields)


@pytest.mark.parametrize(
    ("status", "detail", "expected"),
    [
        (400, {"reason": "API_KEY_INVALID"}, (401, "invalid_api_key", None)),
        (429, {"reason": "QUOTA_EXHAUSTED"}, (429, "insufficient_quota", None)),
        (429, {"retryDelay": "1.5s"}, (429, "rate_limit_exceeded", 1.5)),
        (429, {"retryDelay": 7}, (429, "rate_limit_exceeded", None)),
    ],
)
def test_error_details_refine_classification(status, detail, expected):
    error_body = json.dumps({"error": {"message": "No.", "details": [detail]}}).encode()

    error = start_exchange().classify_error(status, {}, error_body)

    assert (error.status, error.code, error.retry_after_seconds) == expected


def test_usage_after_finish_reason_is_reported():
    counts = b'data: {"usageMetadata":{"promptTokenCount":3,"candidatesTokenCount":2}}\n\n'

    events = parse_chunks(start_exchange(), encode_event({"text": "Hi"}, finish="STOP"), counts)

    assert events[:2] == [TextDelta("Hi"), Finish(Stop.END, Usage(3, 2))]


def test_image_model_may_exceed_event_limit():
    response = encode_event({"inlineData": {"mimeType": "image/png", "data": "AAAA" * 100}})
    budget = Budget(Limits(event_bytes=100))

    assert list(parser.GeminiParser(budget, generates_images=True).feed(response)) == [
        Artifact("image/png", bytes(300))
    ]
    with pytest.raises(ProxyError, match="limit of 100 bytes"):
        list(parser.GeminiParser(budget, generates_images=False).feed(response))


def test_chunk_array_is_parsed():
    chunks = b"[%b,%b]" % (encode_event({"text": "Hi"})[6:], encode_event(finish="STOP")[6:])

    assert parse_chunks(start_exchange(), chunks) == [TextDelta("Hi"), Finish()]


@pytest.mark.parametrize(
    ("images", "error_text"),
    [(["AAAAAA=="] * 2, None), (["AAAAAAA="], "one image"), (["AAAA"] * 3, "one response")],
)
def test_image_limits_count_decoded_bytes(monkeypatch, images, error_text):
    monkeypatch.setattr(parser, "MAX_IMAGE_BYTES", 4)
    monkeypatch.setattr(parser, "MAX_RESPONSE_IMAGE_BYTES", 8)
    response = encode_event(
        *({"inlineData": {"mimeType": "image/png", "data": data}} for data in images)
    )

    if error_text:
        with pytest.raises(ProxyError, match=error_text):
            parse_chunks(start_exchange(), response)
    else:
        assert parse_chunks(start_exchange(), response) == [Artifact("image/png", bytes(4))] * 2
