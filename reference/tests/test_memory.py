"""Memory release at the end of a turn, and the bounds on memory."""

import asyncio
import gc
import json
import re
import tracemalloc
from contextlib import suppress

import pytest

from reference.adapters.base import MAX_ROTATED_SECRETS
from reference.config.loader import build_config
from reference.dialects.chat import CHAT
from reference.pipeline.resources import Resources
from reference.pipeline.turn import Turn
from reference.tests.inprocess import PROVIDER_KEY, Proxy, build_chat_chunk, build_chat_stream

REQUEST_BYTES = 2_000_000
OK_HEAD = b"HTTP/1.1 200 OK\r\ncontent-length: 100000\r\n\r\n"
UPSTREAM_RESPONSES = {
    "completed": OK_HEAD + build_chat_stream("Hi"),
    "rejected": b"HTTP/1.1 429 No\r\ncontent-length: 0\r\nconnection: close\r\n\r\n",
    "truncated": OK_HEAD + build_chat_chunk(content="Hi"),
    "reset": b"",
    "stalled": OK_HEAD,
    "disconnected": OK_HEAD,
    "timeout": b"",
}


@pytest.fixture
def allocation_tracing():
    gc.disable()
    tracemalloc.start()
    yield
    tracemalloc.stop()
    gc.enable()


@pytest.mark.usefixtures("allocation_tracing")
@pytest.mark.parametrize("outcome", UPSTREAM_RESPONSES)
@pytest.mark.parametrize(
    "adapter", ["openai-chat", "anthropic", "google", "kiro", "cursor", "ollama-native"]
)
async def test_turn_releases_request_without_garbage_collection(tmp_path, adapter, outcome):
    upload_event = asyncio.Event()

    async def handle_connection(reader, writer):
        with suppress(ConnectionError, EOFError):
            head = await reader.readuntil(b"\r\n\r\n")
            match = re.search(rb"(?i)content-length: (\d+)", head)
            await reader.readexactly(int(match[1]) if match else 0)
            writer.write(UPSTREAM_RESPONSES[outcome])
            upload_event.set()
            if outcome in ("stalled", "disconnected", "timeout"):
                await reader.read()
        writer.close()

    async def run_turn():
        message = {"role": "user", "content": "x" * REQUEST_BYTES}
        bodies = [json.dumps({"model": "p/m", "messages": [message], "stream": True}).encode()]

        async def receive():
            if bodies:
                return {"type": "http.request", "body": bodies.pop()}
            await (upload_event if outcome == "disconnected" else asyncio.Event()).wait()
            return {"type": "http.disconnect"}

        upload_event.clear()
        await Turn(config, resources, CHAT, {}).handle_request({}, receive, asyncio.Queue().put)
        await asyncio.sleep(0.02)  # cancelled tasks finish in later loop iterations

    async with await asyncio.start_server(handle_connection, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        provider = {
            "adapter": adapter,
            "baseUrl": url,
            "apiKey": PROVIDER_KEY,
            "stallTimeoutSec": 0.05,
        }
        provider["headerTimeoutSec"] = 0.2 if outcome == "timeout" else 30
        if adapter == "cursor":
            provider["upstreamHttpVersion"] = "h1"
        config = build_config({"providers": {"p": provider}, "stateDir": "state"}, tmp_path)
        resources = Resources(config)
        try:
            await run_turn()
            baseline_bytes = tracemalloc.get_traced_memory()[0]
            await run_turn()
            retained_bytes = tracemalloc.get_traced_memory()[0] - baseline_bytes
        finally:
            await resources.aclose()
            server.close_clients()

    assert upload_event.is_set()
    assert retained_bytes < REQUEST_BYTES / 4


@pytest.mark.parametrize(("timeout_seconds", "expected_status"), [(0.01, 503), (60, 200)])
async def test_large_request_queues_at_in_flight_limit(tmp_path, timeout_seconds, expected_status):
    response_event = asyncio.Event()
    limits = {"inFlightBytes": REQUEST_BYTES, "queueTimeoutSec": timeout_seconds}
    proxy = Proxy(tmp_path, response_event, *[build_chat_stream("Hi")] * 3, limits=limits)
    tasks = [asyncio.create_task(proxy.post_responses(input="x" * REQUEST_BYTES)) for _ in range(2)]
    while not proxy.requests:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    await asyncio.sleep(0.1)

    assert len(proxy.requests) == 1
    assert (await proxy.post_responses()).status_code == 200
    response_event.set()
    responses = await asyncio.gather(*tasks)

    assert [response.status_code for response in responses] == [200, expected_status]
    assert ("retry-after" in responses[1].headers) is (expected_status == 503)


def test_rotated_secrets_are_bounded_and_configured_secrets_retained(tmp_path):
    secrets = Proxy(tmp_path).config.adapters["p"].secrets

    for index in range(MAX_ROTATED_SECRETS):
        secrets.add(f"access-{index}")
        secrets.update([f"refresh-{index}"])

    assert len(secrets) == MAX_ROTATED_SECRETS + 1
    assert {PROVIDER_KEY, f"access-{index}", f"refresh-{index}"} <= secrets
