"""The Gemini dialect's URL forms, field names and signatures."""

import json

import pytest

from reference.tests.inprocess import (
    SIGNED_CALL,
    THINKING,
    Proxy,
    build_anthropic_stream,
    build_chat_chunk,
    build_chat_stream,
    parse_events,
)

MODEL_PATH = "/v1beta/models/p/m"
GREETING = {"role": "user", "parts": [{"text": "Hi"}]}
CLI_CONFIG = {
    "temperature": 1,
    "topP": 0.95,
    "topK": 64,
    "thinkingConfig": {"includeThoughts": True},
}


async def post_contents(proxy, method, *contents, **fields):
    body = {"contents": contents or [GREETING], **fields}
    return await proxy.client.post(f"{MODEL_PATH}:{method}", json=body)


def get_parts(chunks):
    return [part for chunk in chunks for part in chunk["candidates"][0]["content"]["parts"]]


async def test_signature_restores_thinking_without_thought_parts(tmp_path):
    final_stream = build_anthropic_stream({"type": "text", "text": "Done."})
    proxy = Proxy(tmp_path, SIGNED_CALL, final_stream, provider={"adapter": "anthropic"})
    method = "streamGenerateContent?alt=sse"
    response = await post_contents(proxy, method, generationConfig=CLI_CONFIG)
    reasoning_part, call = get_parts(parse_events(response.text))
    assert reasoning_part == {"text": THINKING["thinking"], "thought": True}
    result = {"functionResponse": {"name": "shell", "response": {"output": "a.txt"}}}
    history = [GREETING, {"role": "model", "parts": [call]}, {"role": "user", "parts": [result]}]
    await post_contents(proxy, method, *history, generationConfig=CLI_CONFIG)
    _, assistant, results = proxy.last_upstream_body["messages"]
    assert assistant["content"][0] == THINKING
    assert results["content"][0]["tool_use_id"] == "toolu_1"


async def test_stream_without_alt_returns_json_array(tmp_path):
    response = await post_contents(
        Proxy(tmp_path, build_chat_stream("Yes")), "streamGenerateContent"
    )
    assert response.headers["content-type"] == "application/json"
    assert "".join(part["text"] for part in get_parts(response.json())) == "Yes"


async def test_truncated_array_ends_with_error_element(tmp_path):
    proxy = Proxy(tmp_path, build_chat_chunk(content="Ye"))
    response = await post_contents(proxy, "streamGenerateContent")
    assert response.json()[-1]["error"]["code"] == 502


async def test_snake_case_fields_preserve_user_defined_keys(tmp_path):
    proxy = Proxy(tmp_path, build_chat_stream("Yes"))
    properties = {"file_path": {"type": "ARRAY", "max_items": "2", "nullable": True}}
    declaration = {"name": "read", "parameters": {"type": "OBJECT", "properties": properties}}
    await post_contents(
        proxy,
        "generateContent",
        system_instruction={"parts": {"text": "Be brief."}},
        tools=[{"function_declarations": [declaration]}],
        generation_config={"stop_sequences": ["END"]},
    )
    body = proxy.last_upstream_body
    assert (body["messages"][0]["content"], body["stop"]) == ("Be brief.", ["END"])
    assert body["tools"][0]["function"]["parameters"]["properties"] == {
        "file_path": {"type": ["array", "null"], "maxItems": 2}
    }


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"tools": [{"urlContext": {}}]}, "urlContext"),
        ({"generationConfig": {"candidateCount": 2}}, "candidateCount"),
        ({"cachedContent": "cachedContents/1"}, "cachedContent"),
        ({"generationConfig": {"temperature": "hot"}}, "generationConfig.temperature"),
    ],
)
async def test_untranslatable_field_returns_400(tmp_path, fields, name):
    error = (await post_contents(Proxy(tmp_path), "generateContent", **fields)).json()["error"]
    assert (error["code"], error["status"]) == (400, "INVALID_ARGUMENT")
    assert name in error["message"]


async def test_query_key_authenticates_only_gemini_routes(tmp_path, caplog):
    client_key = "client-key-0123456789"
    proxy = Proxy(tmp_path, build_chat_stream("Yes"), clientKey=client_key)
    del proxy.client.headers["x-api-key"]
    with caplog.at_level("INFO", "reference"):
        assert (await post_contents(proxy, f"generateContent?key={client_key}")).status_code == 200
    assert client_key not in repr(proxy.requests) + caplog.text
    rejection = await post_contents(proxy, "generateContent?key=wrong")
    assert rejection.json()["error"]["status"] == "UNAUTHENTICATED"
    assert (await proxy.client.get(f"/v1/models?key={client_key}")).status_code == 401


async def test_model_routes_use_prefixed_names(tmp_path):
    proxy = Proxy(tmp_path, provider={"models": ["m"], "liveModels": False, "contextWindow": 9000})
    (model,) = (await proxy.client.get("/v1beta/models")).json()["models"]
    assert (model["name"], model["inputTokenLimit"]) == ("models/p/m", 9000)
    assert (await proxy.client.get(MODEL_PATH)).json() == model


async def test_shared_model_list_selects_format_by_key_header(tmp_path):
    proxy = Proxy(tmp_path, provider={"models": ["m"], "liveModels": False})
    headers = {"x-goog-api-key": "any"}
    assert "data" in (await proxy.client.get("/v1/models")).json()
    (model,) = (await proxy.client.get("/v1/models", headers=headers)).json()["models"]
    assert (await proxy.client.get("/v1/models/p/m", headers=headers)).json() == model
    assert (await proxy.client.get("/v1/models/p/m")).status_code == 404


async def test_token_count_includes_wrapped_system_instruction(tmp_path):
    proxy = Proxy(tmp_path)
    short_count = (await post_contents(proxy, "countTokens")).json()["totalTokens"]
    request = {"contents": [GREETING], "systemInstruction": {"parts": [{"text": "word " * 99}]}}
    body = json.dumps({"generateContentRequest": request})
    response = await proxy.client.post(f"{MODEL_PATH}:countTokens", content=body)
    assert response.json()["totalTokens"] > short_count + 50
