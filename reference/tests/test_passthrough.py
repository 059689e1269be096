"""Pass-through of Messages and Chat: the guards, the repairs, and token counting."""

import base64
import json
import struct

import pytest

from reference.model import envelope
from reference.model.request import Image, Reasoning, Request, State, User
from reference.model.token_estimate import estimate_input_tokens, estimate_text_tokens
from reference.tests.inprocess import (
    PROVIDER_KEY,
    THINKING,
    TOOL_USE,
    Proxy,
    ScriptedStream,
    build_anthropic_stream,
    encode_sse,
    parse_events,
)

pytestmark = pytest.mark.anyio
ANTHROPIC_PROVIDER = {"adapter": "anthropic"}
USER_MESSAGE = {"role": "user", "content": "Hi"}
SHELL_SCHEMA = {"type": "object", "properties": {"cmd": {"type": "string"}}, "required": ["cmd"]}
CHAT_SHELL_TOOL = {"type": "function", "function": {"name": "shell", "parameters": SHELL_SCHEMA}}
TEXT_STREAM = build_anthropic_stream({"type": "text", "text": "Hello"})


def build_chunk(finish_reason=None, index=0, **delta):
    choice = {"index": index, "delta": delta, "finish_reason": finish_reason}
    return {"id": "chatcmpl-1", "object": "chat.completion.chunk", "choices": [choice]}


def build_call(arguments, index=0, call_id="call_0", **fields):
    function = {"name": "shell", "arguments": arguments}
    return {"index": index, "id": call_id, "type": "function", "function": function, **fields}


def build_stream(*chunks):
    return encode_sse(build_chunk(role="assistant"), *chunks) + b"data: [DONE]\n\n"


def get_fragments(response):
    deltas = [event["choices"][0]["delta"] for event in parse_events(response.text)]
    return [fragment for delta in deltas for fragment in delta.get("tool_calls", ())]


async def test_chat_stream_with_several_choices_is_unchanged(tmp_path):
    chunks = [build_chunk(content="A"), build_chunk(index=1, content="B")]
    chunks[0]["choices"][0]["logprobs"] = {"content": [{"token": "A", "logprob": -0.5}]}
    chunks += [build_chunk("stop", index=1), build_chunk("stop")]
    proxy = Proxy(tmp_path, build_stream(*chunks))

    response = await proxy.post_chat(USER_MESSAGE, stream=True, n=2, logprobs=True)

    assert parse_events(response.text)[1:] == chunks
    assert (proxy.last_upstream_body["n"], proxy.last_upstream_body["logprobs"]) == (2, True)


async def test_chat_strict_violation_withholds_finish_reason(tmp_path):
    stream = build_stream(build_chunk("tool_calls", tool_calls=[build_call('{"cmd":1}')]))
    tool = CHAT_SHELL_TOOL | {"function": CHAT_SHELL_TOOL["function"] | {"strict": True}}

    response = await Proxy(tmp_path, stream).post_chat(USER_MESSAGE, stream=True, tools=[tool])

    *chunks, last_event = parse_events(response.text)
    assert "strict" in last_event["error"]["message"]
    assert not any(chunk["choices"][0]["finish_reason"] for chunk in chunks)


async def test_chat_second_call_is_dropped_without_parallel_calls(tmp_path):
    calls = [build_call("{}"), build_call("{}", 1, "call_1")]
    proxy = Proxy(tmp_path, build_stream(build_chunk("tool_calls", tool_calls=calls)))

    response = await proxy.post_chat(
        USER_MESSAGE, stream=True, tools=[CHAT_SHELL_TOOL], parallel_tool_calls=False
    )

    assert get_fragments(response) == calls[:1]


async def test_chat_signature_is_restored_in_relayed_history(tmp_path):
    signature = {"google": {"thought_signature": "c2ln"}}
    call = build_call('{"cmd":"ls"}', call_id="functions.shell:0", extra_content=signature)
    stream = build_stream(build_chunk("tool_calls", tool_calls=[call]))
    proxy = Proxy(tmp_path, stream, stream)
    first_response = await proxy.post_chat(USER_MESSAGE, stream=True, tools=[CHAT_SHELL_TOOL])
    replayed_call = {name: call[name] for name in ("id", "type", "function")}
    assistant = {"role": "assistant", "tool_calls": [replayed_call], "future_field": 1}
    tool_result = {"role": "tool", "tool_call_id": call["id"], "content": "a.txt"}

    await proxy.post_chat(
        USER_MESSAGE, assistant, tool_result, stream=True, tools=[CHAT_SHELL_TOOL]
    )

    assert get_fragments(first_response) == [call]
    assert proxy.last_upstream_body["messages"][1] == assistant | {
        "tool_calls": [replayed_call | {"extra_content": signature}]
    }


async def test_messages_foreign_thinking_is_removed(tmp_path):
    def build_envelope(issuer):
        reasoning = Reasoning(THINKING["thinking"], State(issuer, THINKING["signature"]))
        return {
            "type": "thinking",
            "thinking": "",
            "signature": envelope.encode_reasoning(reasoning),
        }

    text = {"type": "text", "text": "Done.", "citations": []}
    blocks = [build_envelope("google"), build_envelope("anthropic"), text]
    proxy = Proxy(tmp_path, TEXT_STREAM, provider=ANTHROPIC_PROVIDER)

    await proxy.post_messages("Hi", blocks, "Next", max_tokens=9, stream=True)

    assert proxy.last_upstream_body["messages"][1]["content"] == [THINKING, text]


async def test_messages_history_repair_retains_other_fields(tmp_path):
    proxy = Proxy(tmp_path, TEXT_STREAM, provider=ANTHROPIC_PROVIDER)

    await proxy.post_messages("Hi", [TOOL_USE], "Stop", max_tokens=9, context_management={"a": 1})

    body = proxy.last_upstream_body
    assert [block["type"] for block in body["messages"][2]["content"]] == ["tool_result", "text"]
    assert body["context_management"] == {"a": 1}


async def test_messages_stream_error_is_relayed_without_key(tmp_path):
    error = {"type": "overloaded_error", "message": f"Busy: {PROVIDER_KEY}", "details": [1]}
    start = TEXT_STREAM.partition(b"\n\n")[0] + b"\n\n"
    stream = ScriptedStream(start, encode_sse({"type": "error", "error": error}))

    proxy = Proxy(tmp_path, stream, provider=ANTHROPIC_PROVIDER)
    response = await proxy.post_messages("Hi", max_tokens=9, stream=True)

    assert parse_events(response.text)[-1]["error"] == error | {"message": "Busy: [redacted]"}


@pytest.mark.parametrize(("model", "block_count"), [("claude-sonnet-4-5", 2), ("kimi-k2", 1)])
async def test_attribution_reaches_only_claude(tmp_path, model, block_count):
    texts = "x-anthropic-billing-header: cc_version=2.1.0; cch=1;", "Be brief."
    system = [{"type": "text", "text": text} for text in texts]
    proxy = Proxy(tmp_path, TEXT_STREAM, provider=ANTHROPIC_PROVIDER)

    await proxy.post_messages("Hi", model=f"p/{model}", max_tokens=9, system=system)

    assert proxy.last_upstream_body["system"] == system[-block_count:]


async def test_responses_null_arguments_become_empty_object(tmp_path):
    call = {"type": "function_call", "call_id": "call_0", "name": "shell", "arguments": "null"}
    stream = encode_sse(
        {"type": "response.function_call_arguments.delta", "output_index": 0, "delta": "nu"},
        {"type": "response.function_call_arguments.delta", "output_index": 0, "delta": "ll"},
        {"type": "response.output_item.done", "output_index": 0, "item": call},
        {"type": "response.completed", "response": {"status": "completed", "output": [call]}},
    )
    proxy = Proxy(tmp_path, stream, provider={"adapter": "openai-responses"})

    *deltas, done_event, terminal_event = await proxy.stream_events()

    assert "".join(event["delta"] for event in deltas) == "{}"
    assert [done_event["item"]] == terminal_event["response"]["output"]
    assert done_event["item"]["arguments"] == "{}"


@pytest.mark.parametrize(("status", "expected_status"), [(404, 200), (401, 401)])
async def test_count_is_estimated_only_without_endpoint(tmp_path, status, expected_status):
    error = {"type": "error", "error": {"type": "some_error", "message": "No."}}
    stream = ScriptedStream(json.dumps(error).encode(), status=status)
    proxy = Proxy(tmp_path, stream, provider=ANTHROPIC_PROVIDER)

    response = await proxy.client.post(
        "/v1/messages/count_tokens", json={"model": "p/m", "messages": [USER_MESSAGE]}
    )

    assert response.status_code == expected_status
    assert response.json() == ({"input_tokens": 5} if status == 404 else error)


@pytest.mark.parametrize(
    ("header", "expected_tokens"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 750, 400), 400),
        (b"\xff\xd8\xff\xe0\0\4ab\xff\xc0\0\x11\x08" + struct.pack(">HH", 400, 750), 400),
        (b"GIF89a" + struct.pack("<HH", 4000, 4000), 1600),
        (b"\xff\xd8\xff", 1600),
    ],
    ids=["png", "jpeg", "large-gif", "truncated"],
)
def test_image_estimate_follows_dimensions(header, expected_tokens):
    def estimate_parts(*parts):
        return estimate_input_tokens(Request(model="m", messages=[User(list(parts))]))

    image = Image("image/png", base64.b64encode(header).decode())

    assert estimate_parts(image) - estimate_parts() == expected_tokens


def test_long_text_estimate_scales_with_length():
    text = "The ferries stayed at their moorings until the icebreaker arrived. " * 100

    assert estimate_text_tokens(text * 200) == pytest.approx(estimate_text_tokens(text) * 200, 0.02)
