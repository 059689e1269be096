"""Each Gemini and Ollama rule rejects only the requests that violate it."""

import pytest

from conformance.model.signing import sign_text
from conformance.tests.validation import find_violated_rules

GEMINI_PATH = "/v1beta/models/gemini-3-flash-preview:streamGenerateContent"
USER_CONTENT = {"role": "user", "parts": [{"text": "Hello"}]}


def build_calls(signature, count=1):
    call = {"functionCall": {"name": "t", "args": {}}}
    return {
        "role": "model",
        "parts": [call | {"thoughtSignature": signature}, *[call] * (count - 1)],
    }


def build_results(count=1, **fields):
    response = {"name": "t", "response": {}} | fields
    return {"role": "user", "parts": [{"functionResponse": response}] * count}


def build_history(*contents):
    return {"contents": [USER_CONTENT, *contents]}


def build_tool_request(property_schema, name="t", field="parameters"):
    schema = {"type": "OBJECT", "properties": {"const": property_schema}}
    return build_history() | {"tools": [{"function_declarations": [{"name": name, field: schema}]}]}


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        (build_history(build_calls(sign_text(), 2), build_results(2)), []),
        (
            build_history(
                build_calls(sign_text().replace("+", "-").replace("/", "_").rstrip("=")),
                build_results(),
            ),
            [],
        ),
        (build_history(build_calls("skip_thought_signature_validator"), build_results()), []),
        (build_history(build_calls(None), build_results(), USER_CONTENT), []),
        ({"contents": {"parts": {"text": "Hello"}}}, []),
        (build_tool_request({"type": "string", "pattern": "a", "max_length": 3}), []),
        (
            build_tool_request(
                {"type": ["array", "null"], "const": 1}, field="parametersJsonSchema"
            ),
            [],
        ),
        (build_history({"role": "assistant", "parts": [{"text": "Hi"}]}), ["GE0"]),
        (build_history({"role": "model", "parts": []}), ["GE0"]),
        (build_history() | {"toolConfig": {"functionCallingConfig": {"mode": "ANY"}}}, ["GE0"]),
        (build_history(build_calls(None), build_results()), ["GE1"]),
        (build_history(build_calls(sign_text("another provider's")), build_results()), ["GE2"]),
        (build_history(build_calls(sign_text(), 2), build_results()), ["GE3"]),
        ({"contents": [build_calls(sign_text()), build_results()]}, ["GE4"]),
        (build_history(build_results()), ["GE4"]),
        (build_history(build_calls(sign_text()), build_results(name="")), ["GE5"]),
        (build_history(build_calls(sign_text()), build_results(response="text")), ["GE6"]),
        (build_tool_request({"type": "string", "const": "a"}), ["GE7"]),
        (build_tool_request({"type": ["string", "null"]}), ["GE8"]),
        (build_tool_request({"anyOf": [{"type": "ARRAY"}]}), ["GE9"]),
        (build_tool_request({"type": "integer", "enum": [1]}), ["GE10"]),
        (build_tool_request({"type": "object", "required": ["ghost"]}), ["GE11"]),
        (build_tool_request({"type": "string"}, name="1st"), ["GE12"]),
    ],
)
def test_gemini_request_violates_expected_rules(body, rules):
    assert find_violated_rules("google", body, target=GEMINI_PATH) == rules


def test_only_vertex_accepts_additional_properties():
    body = build_tool_request({"type": "object", "additionalProperties": False})
    vertex_path = GEMINI_PATH.replace("/v1beta", "/v1/publishers/google")

    assert [
        find_violated_rules("google", body, target=path) for path in (GEMINI_PATH, vertex_path)
    ] == [["GE7"], []]


def test_gemini_2_does_not_require_signatures():
    older_model_path = GEMINI_PATH.replace("3-flash-preview", "2.5-flash")

    assert (
        find_violated_rules(
            "google", build_history(build_calls(None), build_results()), target=older_model_path
        )
        == []
    )


@pytest.mark.parametrize(
    ("message", "fields", "rules"),
    [
        ({"images": ["AAAA"]}, {"format": "", "think": "high", "unknown": 1}, []),
        ({}, {"format": "yaml"}, ["OL0"]),
        ({"content": [{"type": "text", "text": "Hi"}]}, {}, ["OL1"]),
        ({"tool_calls": [{"function": {"name": "t", "arguments": "{}"}}]}, {}, ["OL2"]),
        ({"images": ["data:image/png;base64,AAAA"]}, {}, ["OL3"]),
        ({"images": ["https://pictures.example/a.png"]}, {}, ["OL3"]),
    ],
)
def test_ollama_request_violates_expected_rules(message, fields, rules):
    body = {"model": "m", "messages": [{"role": "user", "content": "Hi"} | message], **fields}

    assert find_violated_rules("ollama-native", body, target="/api/chat") == rules
