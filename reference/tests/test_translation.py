"""Choices in translation that no contract dictates."""

import pytest

from reference.tests.inprocess import (
    SHELL_TOOL,
    Proxy,
    ScriptedStream,
    build_anthropic_stream,
    build_call_chunk,
    build_chat_chunk,
    build_chat_stream,
    encode_sse,
)

ANTHROPIC_PROVIDER = {"adapter": "anthropic"}
TEXT_STREAM = build_anthropic_stream({"type": "text", "text": "Fine."})


async def test_namespace_description_appears_once(tmp_path):
    tools = [SHELL_TOOL | {"description": "Runs."}, SHELL_TOOL | {"name": "other"}]
    namespace = {"type": "namespace", "name": "box", "description": "Slow.", "tools": tools}
    proxy = Proxy(tmp_path, build_chat_stream("Hi"))

    await proxy.post_responses(tools=[namespace])

    descriptions = {
        tool["function"]["name"]: tool["function"]["description"]
        for tool in proxy.last_upstream_body["tools"]
    }
    assert descriptions == {"box__shell": "Runs.\n\nAbout box: Slow.", "box__other": ""}


async def test_unsafe_call_id_round_trips(tmp_path):
    call = build_call_chunk("{}", call_id="functions.shell:0") + build_chat_chunk("tool_calls")
    proxy = Proxy(tmp_path, call, build_chat_stream("Hi"))
    (item,) = (await proxy.post_responses(tools=[SHELL_TOOL])).json()["output"]
    result = {"type": "function_call_output", "call_id": item["call_id"], "output": "ok"}

    await proxy.post_responses(input=[{"role": "user", "content": "Hi"}, item, result])

    assert not set(".:") & set(item["call_id"])
    assert proxy.last_upstream_body["messages"][-1]["tool_call_id"] == "functions.shell:0"


@pytest.mark.parametrize(
    ("effort", "max_output_tokens", "expected"),
    [
        ("max", None, (40_192, 32_000)),
        ("high", 10_000, (10_000, 5_904)),
        ("high", 2_000, (2_000, 1_024)),
    ],
)
async def test_thinking_budget_shrinks_to_output_limit(
    tmp_path, effort, max_output_tokens, expected
):
    proxy = Proxy(tmp_path, TEXT_STREAM, provider=ANTHROPIC_PROVIDER)

    await proxy.post_responses(reasoning={"effort": effort}, max_output_tokens=max_output_tokens)

    assert (
        proxy.last_upstream_body["max_tokens"],
        proxy.last_upstream_body["thinking"]["budget_tokens"],
    ) == expected


async def test_cache_key_marks_prefix_and_last_block(tmp_path):
    proxy = Proxy(tmp_path, TEXT_STREAM, provider=ANTHROPIC_PROVIDER)

    await proxy.post_responses(
        instructions="Be brief.", tools=[SHELL_TOOL], prompt_cache_key="thread"
    )

    blocks = [
        *proxy.last_upstream_body["tools"],
        *proxy.last_upstream_body["system"],
        *proxy.last_upstream_body["messages"][0]["content"],
    ]
    assert ["cache_control" in block for block in blocks] == [False, True, True]


@pytest.mark.parametrize(("provider", "status"), [({}, 200), (ANTHROPIC_PROVIDER, 400)])
async def test_unknown_field_is_sent_only_to_native_wire(tmp_path, provider, status):
    proxy = Proxy(tmp_path, build_chat_stream("Hi"), provider=provider)

    response = await proxy.post_chat({"role": "user", "content": "Hi"}, min_p=0.1)

    assert response.status_code == status
    assert proxy.last_upstream_body["min_p"] == 0.1 if status == 200 else "`min_p`" in response.text


async def test_matched_stop_sequence_reaches_messages_client(tmp_path):
    delta = {"stop_reason": "stop_sequence", "stop_sequence": "END"}
    proxy = Proxy(
        tmp_path, encode_sse({"type": "message_delta", "delta": delta}), provider=ANTHROPIC_PROVIDER
    )

    provider_response = (await proxy.post_messages("Hi")).json()

    assert delta.items() <= provider_response.items()


@pytest.mark.parametrize(("provider", "expected"), [({}, False), (ANTHROPIC_PROVIDER, None)])
async def test_unknown_false_field_is_not_rejected(tmp_path, provider, expected):
    proxy = Proxy(tmp_path, TEXT_STREAM if provider else build_chat_stream("Hi"), provider=provider)

    response = await proxy.post_chat({"role": "user", "content": "Hi"}, enable_thinking=False)

    assert response.status_code == 200
    assert proxy.last_upstream_body.get("enable_thinking") is expected


async def test_long_user_id_is_hashed_for_chat_provider(tmp_path):
    proxy = Proxy(tmp_path, build_chat_stream("Hi"), build_chat_stream("Hi"))
    users = set()
    for session in "ab":
        await proxy.post_messages("Hi", metadata={"user_id": "u" * 150 + session})
        users.add(proxy.last_upstream_body["user"])

    assert [len(user) for user in users] == [64, 64]


@pytest.mark.parametrize(("model", "supports_reasoning"), [("gpt-4.1", False), ("gpt-5", True)])
@pytest.mark.parametrize(
    ("provider", "field"),
    [({"adapter": "openai-responses"}, "reasoning"), ({"vendor": "openai"}, "reasoning_effort")],
)
async def test_effort_is_sent_only_to_reasoning_models(
    tmp_path, provider, field, model, supports_reasoning
):
    proxy = Proxy(tmp_path, ScriptedStream(status=401), provider=provider)

    await proxy.post_messages("Hi", model=f"p/{model}", thinking={"type": "adaptive"})

    assert (field in proxy.last_upstream_body) is supports_reasoning


async def test_ollama_failed_result_has_error_prefix(tmp_path):
    proxy = Proxy(tmp_path, b'{"done":true}', provider={"adapter": "ollama-native"})
    call = {"type": "tool_use", "id": "c", "name": "shell", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "c", "content": "3 files", "is_error": True}

    await proxy.post_messages("Hi", [call], [result])

    assert proxy.last_upstream_body["messages"][-1]["content"] == "Error:\n3 files"


@pytest.mark.parametrize(
    "part",
    [
        {"type": "input_file", "filename": "//[draft.png", "file_data": "AAAA"},
        {"type": "input_image", "image_url": "https://[draft/a.png?size=2"},
    ],
)
async def test_media_type_is_guessed_for_any_name(tmp_path, part):
    provider_response = encode_sse({"candidates": [{"finishReason": "STOP"}]})
    proxy = Proxy(tmp_path, provider_response, provider={"adapter": "google"})

    response = await proxy.post_responses(input=[{"role": "user", "content": [part]}])

    assert response.status_code == 200
    assert b'"mimeType":"image/png"' in proxy.requests[0].body


@pytest.mark.parametrize("stream", [True, False])
async def test_passthrough_returns_only_listed_headers(tmp_path, stream):
    headers = {"x-codex-turn-state": "t1", "set-cookie": "a=b", "openai-organization": "org"}
    provider_response = ScriptedStream(b'{"status":"completed","output":[]}', headers=headers)
    proxy = Proxy(tmp_path, provider_response, provider={"adapter": "openai-responses"})

    response = await proxy.post_responses(stream=stream)

    assert [response.headers.get(name) for name in headers] == ["t1", None, None]
