import gzip
import json
from compression import zstd

import pytest

from reference.tests.inprocess import (
    SHELL_TOOL,
    Proxy,
    ScriptedStream,
    build_anthropic_stream,
    build_call_chunk,
    build_chat_chunk,
    build_chat_stream,
)

ANTHROPIC_PROVIDER = {"adapter": "anthropic"}
TEXT_RESPONSE = build_anthropic_stream({"type": "text", "text": "Fine."})
ENCODINGS = {"identity": bytes, "gzip": gzip.compress, "zstd": zstd.compress}


async def post_body(proxy, body, **headers):
    return await proxy.client.post("/v1/responses", content=body, headers=headers)


@pytest.mark.parametrize("encoding", ENCODINGS)
async def test_size_limit_applies_after_decompression(tmp_path, encoding):
    proxy = Proxy(tmp_path, build_chat_stream("Hi"), limits={"requestBytes": 10_000})
    statuses = []
    for size in (9_000, 1_000_000):
        body = ENCODINGS[encoding](json.dumps({"model": "p/m", "input": "a" * size}).encode())
        statuses.append(
            (await post_body(proxy, body, **{"content-encoding": encoding})).status_code
        )

    assert statuses == [200, 413]


async def test_size_limit_applies_without_content_length(tmp_path):
    async def generate_infinite_body():
        while True:
            yield b" " * 4096

    assert (
        await post_body(Proxy(tmp_path, limits={"requestBytes": 10_000}), generate_infinite_body())
    ).status_code == 413


@pytest.mark.parametrize(
    ("body", "encoding", "status", "expected_message"),
    [
        (b'{"model":"p/m","input":' + b"[" * 1_000_000, "identity", 400, "nested too deeply"),
        (b'{"model":"p/m","input":[' + b"{}," * 2_100_000, "identity", 413, "objects and arrays"),
        (b'{"model":"p/m","input":"\xff"}', "identity", 400, "not valid JSON"),
        (b'{"model":"p/m","input":[{"role":"user"}]}', "identity", 400, "input[0].content"),
        (b'{"model":"p/m","input":"a","temperature":"1"}', "identity", 400, "`temperature`"),
        (b'{"model":"p/m","input":"a","stream":"yes"}', "identity", 400, "`stream`"),
        (b'{"model":"p/m","input":"a","background":true}', "identity", 400, "`background`"),
        (b'{"model":"p/m","input":[]}', "identity", 400, "empty"),
        (b"", "identity", 400, "not valid JSON"),
        (b"plain", "gzip", 400, "not valid gzip"),
        (b"plain", "zstd", 400, "not valid zstd"),
        (b"{}", "br", 415, "content-encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_invalid_body_is_rejected_with_cause(
    tmp_path, body, encoding, status, expected_message
):
    response = await post_body(Proxy(tmp_path), body, **{"content-encoding": encoding})

    assert response.status_code == status
    assert expected_message in response.json()["error"]["message"]


@pytest.mark.parametrize("adapter", ["anthropic", "google", "kiro", "cursor", "ollama-native"])
@pytest.mark.parametrize(("depth", "is_sent"), [(256, True), (257, False)])
async def test_schema_depth_limit_is_equal_on_every_wire(tmp_path, adapter, depth, is_sent):
    schema = {}
    for _ in range(depth - 1):
        schema = {"items": schema}
    provider = {"adapter": adapter}
    if adapter == "cursor":
        provider["upstreamHttpVersion"] = "h1"
    proxy = Proxy(tmp_path, ScriptedStream(status=401), provider=provider)

    response = await proxy.post_responses(tools=[SHELL_TOOL | {"parameters": schema}])

    assert bool(proxy.requests) is is_sent
    assert ("256 deep" in response.text) is not is_sent


async def test_deeply_nested_format_is_rejected(tmp_path):
    schema = '{"items":' * 300 + "{}" + "}" * 300
    text_options = f'{{"format":{{"type":"json_schema","schema":{schema}}}}}'

    response = await post_body(
        Proxy(tmp_path), f'{{"model":"p/m","input":"a","text":{text_options}}}'
    )

    assert (response.status_code, "256 deep" in response.text) == (400, True)


async def test_out_of_range_output_limit_is_rejected_by_name(tmp_path):
    proxy = Proxy(tmp_path, provider={"adapter": "kiro"})

    response = await proxy.post_responses(max_output_tokens=10**400, reasoning={"effort": "low"})

    assert (response.status_code, response.json()["error"]["param"]) == (400, "max_output_tokens")


@pytest.mark.parametrize("model", ["gemini-3-pro", "claude-sonnet-4-5"])
async def test_reference_expansion_is_bounded(tmp_path, model):
    properties = {f"p{index}": {"$ref": "#/$defs/long"} for index in range(300)}
    long_schema = {"type": "string", "description": "x" * 50_000}
    schema = {"type": "object", "properties": properties, "$defs": {"long": long_schema}}
    proxy = Proxy(tmp_path, ScriptedStream(status=401), provider={"adapter": "google"})

    await proxy.post_responses(model=f"p/{model}", tools=[SHELL_TOOL | {"parameters": schema}])

    assert len(proxy.requests[0].body) < 2_500_000
    assert b'"p299"' in proxy.requests[0].body


async def test_recursive_reference_is_preserved(tmp_path):
    node = {"properties": {"next": {"$ref": "#/$defs/node"}}, "anyOf": [{"$ref": "#"}]}
    schema = {"oneOf": [{"$ref": "#/$defs/node"}, {"$ref": "#"}], "$defs": {"node": node}}
    proxy = Proxy(tmp_path, TEXT_RESPONSE, provider=ANTHROPIC_PROVIDER)

    await proxy.post_responses(tools=[SHELL_TOOL | {"parameters": schema, "strict": True}])

    assert proxy.last_upstream_body["tools"][0]["input_schema"]["properties"] == node["properties"]


async def test_lone_surrogates_are_replaced_and_split_pairs_rejoined(tmp_path):
    proxy = Proxy(
        tmp_path, build_chat_chunk(content="a\udc00b\ud83d") + build_chat_stream("\ude00 \\ud83d")
    )

    response = await proxy.post_responses(input="truncated \ud83d", instructions="truncated \ud83d")

    assert [message["content"] for message in proxy.last_upstream_body["messages"]] == [
        "truncated \ufffd"
    ] * 2
    assert response.json()["output"][0]["content"][0]["text"] == "a\ufffdb\U0001f600 \\ud83d"
    assert response.json()["instructions"] == "truncated \ufffd"


@pytest.mark.parametrize(
    ("limit", "first_chunk", "repeated_chunk"),
    [
        ("eventBytes", b"data: ", b"x" * 1000),
        ("eventBytes", b'{"choices":', b" " * 1000),
        ("argumentBytes", build_call_chunk('{"a":"'), build_call_chunk("x" * 1000, name=None)),
        ("turnBytes", build_chat_chunk(content="x"), build_chat_chunk(content="x" * 1000)),
        (
            "turnBytes",
            build_chat_chunk(content="x"),
            build_chat_chunk(content="x") + build_chat_chunk(reasoning_content="x"),
        ),
    ],
    ids=["line", "document", "arguments", "text", "items"],
)
async def test_reading_stops_at_limit(tmp_path, limit, first_chunk, repeated_chunk):
    upstream_response = ScriptedStream(first_chunk, *[repeated_chunk] * 100)
    proxy = Proxy(
        tmp_path, upstream_response, build_chat_stream("Still here."), limits={limit: 10_000}
    )

    failed_response, next_response = (
        await proxy.post_responses(tools=[SHELL_TOOL]),
        await proxy.post_responses(),
    )

    assert failed_response.json()["error"]["code"] == "translation_buffer_limit"
    assert (upstream_response.closed, len(upstream_response.reads) > 80) == ("abandoned", True)
    assert next_response.status_code == 200


@pytest.mark.parametrize(
    "frame",
    [build_chat_chunk(content="x")[:-2], b'data: {"a":' + b"[" * 1_000_000],
    ids=["concatenated", "nested"],
)
async def test_malformed_frame_fails_turn(tmp_path, frame):
    response = await Proxy(tmp_path, frame + b"}\n\n" + build_chat_stream("Hi")).post_responses()

    assert response.json()["error"]["code"] == "upstream_malformed"
