"""Web search: provider-specific forms that the shared contracts do not cover."""

import json

import pytest

from reference.model.errors import ConfigError
from reference.tests.inprocess import (
    Proxy,
    build_anthropic_stream,
    build_call_chunk,
    build_chat_chunk,
    build_chat_stream,
    encode_sse,
)

URL = "https://weather.example/oslo"
SEARCH_TOOL = {"type": "web_search"}
FUNCTION = {"type": "function", "name": "shell"}
ANTHROPIC_PROVIDER = {"adapter": "anthropic"}
GOOGLE_PROVIDER = {"adapter": "google"}
SEARCH_BLOCKS = [
    {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "q"}},
    {
        "type": "web_search_tool_result",
        "tool_use_id": "srvtoolu_1",
        "content": [{"type": "web_search_result", "url": URL, "encrypted_content": "c2VjcmV0"}],
    },
]
TEXT_BLOCK = {"type": "text", "text": "Cold."}


def build_gemini_stream(*parts):
    return encode_sse({"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]})


def build_sidecar_proxy(directory, *responses, **sidecar_fields):
    providers = {
        "p": {"adapter": "openai-chat", "baseUrl": "http://127.0.0.1:1/v1"},
        "s": {"adapter": "anthropic", "baseUrl": "http://127.0.0.1:2", "apiKey": "sidecar-key"},
    }
    sidecar = {"provider": "s", "model": "claude-haiku-4-5", **sidecar_fields}
    return Proxy(directory, *responses, providers=providers, webSearchSidecar=sidecar)


async def test_chat_client_replays_anthropic_search_from_cache(tmp_path):
    responses = [build_anthropic_stream(*SEARCH_BLOCKS, TEXT_BLOCK)] * 2
    proxy, question = (
        Proxy(tmp_path, *responses, provider=ANTHROPIC_PROVIDER),
        {"role": "user", "content": "?"},
    )
    response = await proxy.post_chat(question, web_search_options={})
    message = response.json()["choices"][0]["message"]

    await proxy.post_chat(question, message, question, web_search_options={})

    assert message["annotations"][0]["url_citation"]["url"] == URL
    assert proxy.last_upstream_body["messages"][1]["content"] == [*SEARCH_BLOCKS, TEXT_BLOCK]


async def test_foreign_search_blocks_reach_anthropic_as_text(tmp_path):
    search_call = build_call_chunk('{"query":"q"}', "web_search") + build_chat_chunk("tool_calls")
    search_stream = build_anthropic_stream(*SEARCH_BLOCKS, TEXT_BLOCK)
    proxy = build_sidecar_proxy(
        tmp_path, search_call, search_stream, build_chat_stream("Cold."), search_stream
    )
    tools = [
        {"type": "web_search_20250305", "name": "web_search", "allowed_domains": ["a.example"]}
    ]
    content = (await proxy.post_messages("?", tools=tools)).json()["content"]

    await proxy.post_messages("?", content, "?", model="s/claude-haiku-4-5", max_tokens=100)

    assert proxy.requests[1].headers["x-api-key"] == "sidecar-key"
    assert json.loads(proxy.requests[1].body)["tools"] == tools
    blocks = proxy.last_upstream_body["messages"][1]["content"]
    assert {block["type"] for block in blocks} == {"text"}
    assert URL in blocks[0]["text"]


async def test_gemini_search_with_functions_replays_server_parts(tmp_path):
    server_part = {"toolCall": {"toolType": "GOOGLE_SEARCH_WEB"}, "thoughtSignature": "c2ln"}
    responses = [build_gemini_stream(server_part, {"text": "Cold."})] * 2
    proxy = Proxy(tmp_path, *responses, provider=GOOGLE_PROVIDER)
    fields = {"model": "p/gemini-3.5-flash", "tools": [FUNCTION, SEARCH_TOOL]}
    response_id = (await proxy.post_responses(**fields)).json()["id"]

    await proxy.post_responses(previous_response_id=response_id, **fields)

    body = proxy.last_upstream_body
    assert body["toolConfig"]["includeServerSideToolInvocations"] is True
    assert body["contents"][1]["parts"] == [server_part, {"text": "Cold."}]


@pytest.mark.parametrize(
    ("provider", "stream"),
    [
        (GOOGLE_PROVIDER, build_gemini_stream({"codeExecutionResult": {"output": "1729"}})),
        (
            ANTHROPIC_PROVIDER,
            build_anthropic_stream(
                {"type": "bash_code_execution_tool_result", "content": {"stdout": "1729"}}
            ),
        ),
    ],
)
async def test_hosted_tool_output_reaches_client(tmp_path, provider, stream):
    response = await Proxy(tmp_path, stream, provider=provider).post_responses()

    assert "1729" in response.json()["output"][0]["outputs"][0]["logs"]


async def test_executed_search_reaches_client_once(tmp_path):
    execution = {"type": "search", "arguments": '{"query": "q"}'}
    results = {"output": "Cold.", "search_results": {"results": [{"url": URL}]}}
    chunks = [build_chat_chunk(executed_tools=[tool]) for tool in (execution, execution | results)]

    response = await Proxy(tmp_path, b"".join(chunks) + build_chat_stream("Cold.")).post_responses()

    search, _ = response.json()["output"]
    assert search["action"]["sources"] == [{"type": "url", "url": URL}]


async def test_top_level_citations_reach_client(tmp_path):
    chunk = {"choices": [{"delta": {"content": "Cold."}, "finish_reason": "stop"}]}

    response = await Proxy(tmp_path, encode_sse(chunk | {"citations": [URL]})).post_responses()

    assert response.json()["output"][0]["content"][0]["annotations"][0]["url"] == URL


@pytest.mark.parametrize(
    ("tools", "status"),
    [
        ([SEARCH_TOOL], 400),
        ([SEARCH_TOOL, FUNCTION], 200),
        ([SEARCH_TOOL | {"external_web_access": False}], 200),
    ],
)
async def test_wire_without_search_omits_only_optional_tool(tmp_path, tools, status):
    response = await Proxy(tmp_path, build_chat_stream("Cold.")).post_responses(tools=tools)

    assert response.status_code == status


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"provider": "x"}, "unknown provider `x`"),
        ({"provider": "p"}, "has no web search"),
        ({"model": ""}, "`model` are required"),
    ],
)
def test_invalid_sidecar_fails_startup(tmp_path, fields, message):
    with pytest.raises(ConfigError, match=message):
        build_sidecar_proxy(tmp_path, **fields)
