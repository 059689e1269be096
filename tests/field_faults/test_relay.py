"""The relay in front of a stub upstream server."""

import asyncio
import gzip
from types import SimpleNamespace

import aiohttp
import pytest
from aiohttp import web

from tests.field_faults.catalog import FAULTS
from tests.field_faults.relay import HOST, serve_relay

ROLE_FRAME = b'data: {"choices": [{"delta": {"role": "assistant"}}]}\n\n'
CHAT_PATH = "/v1/chat/completions"


@pytest.fixture
async def relay():
    """Yield a client of the relay. The upstream echoes each request that has no `stream` query."""
    disconnect_event = asyncio.Event()

    async def handle_request(request):
        if "stream" not in request.query:
            headers = {"x-path": request.raw_path, "x-key": request.headers.get("x-key", "")}
            return web.Response(status=201, body=await request.read(), headers=headers)
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        await response.write(ROLE_FRAME)
        if request.query["stream"] == "truncated":
            request.transport.close()
        try:
            await asyncio.Future()
        finally:
            disconnect_event.set()

    server = web.Server(handle_request, handler_cancellation=True, auto_decompress=False)
    runner = web.ServerRunner(server)
    await runner.setup()
    await web.TCPSite(runner, HOST, 0).start()
    async with (
        serve_relay(0, runner.addresses[0][1], FAULTS["drop-string-system-prompt"]) as port,
        aiohttp.ClientSession(f"http://{HOST}:{port}", timeout=aiohttp.ClientTimeout(30)) as client,
    ):
        yield SimpleNamespace(client=client, disconnect_event=disconnect_event)
    await runner.cleanup()


async def test_exchange_without_fault_is_unchanged(relay):
    body = gzip.compress(b"{ }")
    headers = {"x-key": "k", "content-encoding": "gzip"}
    response = await relay.client.post("/v1/responses?a=b", data=body, headers=headers)
    assert (response.status, await response.read()) == (201, body)
    assert (response.headers["x-path"], response.headers["x-key"]) == ("/v1/responses?a=b", "k")


@pytest.mark.parametrize(
    ("path", "model", "is_mutated"),
    [
        ("/v1/messages?beta=true", "wp-anthropic/m", True),
        ("/v1/messages", "wp-anthropic-0a1b/m", True),
        ("/v1/messages", "wp-google/m", False),
        (CHAT_PATH, "wp-anthropic/m", False),
        ("/fault/drop-zero-temperature/v1/messages", "wp-anthropic/m", False),
    ],
)
async def test_fault_applies_to_its_dialect_and_wire(relay, path, model, is_mutated):
    response = await relay.client.post(path, json={"model": model, "system": "a"})
    assert ("system" not in await response.json(content_type=None)) == is_mutated


async def test_malformed_request_is_forwarded(relay):
    body = b'{"model": "wp-openai-chat/m", "messages": 1}'
    response = await relay.client.post("/fault/drop-image-blocks/v1/messages", data=body)
    assert await response.read() == body


async def test_unknown_fault_is_rejected(relay):
    response = await relay.client.post("/fault/unknown/v1/messages")
    assert response.status == 404
    assert "'unknown'" in await response.text()


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [("", ROLE_FRAME), ("/fault/omit-delta-role", b'data: {"choices":[{"delta":{}}]}\n\n')],
)
async def test_stream_is_incremental_and_disconnect_propagates(relay, prefix, expected):
    path = f"{prefix}{CHAT_PATH}?stream=open"
    response = await relay.client.post(path, json={"model": "wp-anthropic/m"})
    assert await response.content.readuntil(b"\n\n") == expected
    assert not relay.disconnect_event.is_set()
    response.close()
    await asyncio.wait_for(relay.disconnect_event.wait(), timeout=30)


async def test_truncated_stream_stays_truncated(relay):
    response = await relay.client.post(f"{CHAT_PATH}?stream=truncated")
    with pytest.raises(aiohttp.ClientPayloadError):
        await response.read()
