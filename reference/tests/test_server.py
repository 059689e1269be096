"""The server process on real sockets."""

import asyncio
import gzip
import json
import re
import signal
import socket
import sys
from contextlib import asynccontextmanager, suppress

import httpx
import psutil
import pytest
from click.testing import CliRunner

from reference.cli import main
from reference.tests.inprocess import (
    SIGNED_CALL,
    THINKING,
    build_chat_chunk,
    build_chat_stream,
    parse_events,
)

RESPONSE_HEAD = b"HTTP/1.1 200 OK\r\nconnection: close\r\n"
REQUEST_BODY = {"model": "p/m", "input": "Hi", "stream": True}


@pytest.fixture(autouse=True)
def no_outbound_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@asynccontextmanager
async def run_proxy(directory, send_response, *options, adapter="openai-chat", **config_fields):
    """Yield the proxy process and a client. `send_response(body, writer)` acts as the provider."""

    async def handle_connection(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
        with suppress(ConnectionError):
            await send_response(json.loads(body), writer)
        writer.close()

    upstream = await asyncio.start_server(handle_connection, "127.0.0.1", 0)
    url = f"http://127.0.0.1:{upstream.sockets[0].getsockname()[1]}"
    config = {
        "providers": {"p": {"adapter": adapter, "baseUrl": url}},
        "stateDir": "state",
        **config_fields,
    }
    (directory / "config.json").write_text(json.dumps(config))
    command = ["-m", "reference", "serve", "--config", directory / "config.json", "--port", "0"]
    process = await asyncio.create_subprocess_exec(
        sys.executable, *command, *options, stderr=asyncio.subprocess.PIPE
    )
    try:
        async with asyncio.timeout(120):
            address = re.search(rb"http://[\d.:]+", await process.stderr.readline())[0].decode()
            async with httpx.AsyncClient(base_url=address, timeout=None) as client:
                yield process, client
    finally:
        upstream.close()
        if process.returncode is None:
            for child in psutil.Process(process.pid).children():
                child.kill()
            process.kill()
        await process.wait()


async def test_open_stream_finishes_after_sigterm(tmp_path):
    resume_event = asyncio.Event()

    async def send_response(body, writer):
        writer.write(RESPONSE_HEAD + b"\r\n" + build_chat_chunk(content="Before"))
        await resume_event.wait()
        writer.write(build_chat_stream(" and after."))

    async with (
        run_proxy(tmp_path, send_response) as (process, client),
        client.stream("POST", "/v1/responses", json=REQUEST_BODY) as response,
    ):
        process.send_signal(signal.SIGTERM)
        with suppress(httpx.TransportError):
            while True:  # until it stops listening
                await client.get("/healthz")
                await asyncio.sleep(0.02)
        resume_event.set()
        final_response = parse_events((await response.aread()).decode())[-1]["response"]

        assert final_response["output"][0]["content"][0]["text"] == "Before and after."
        assert (final_response["status"], await process.wait()) == ("completed", 0)


async def test_tool_loop_continues_on_other_worker(tmp_path):
    bodies = []

    async def send_response(body, writer):
        bodies.append(body)
        writer.write(RESPONSE_HEAD + b"\r\n" + SIGNED_CALL)

    async def send_chat_request(*messages):
        """Return the response's tool calls and the worker that served the connection."""
        async with httpx.AsyncClient(base_url=client.base_url, timeout=None) as new_client:
            body = {"model": "p/m", "messages": messages}
            response = await new_client.post("/v1/chat/completions", json=body)
            client_address = response.extensions["network_stream"].get_extra_info("client_addr")
            (worker,) = [
                child
                for child in psutil.Process(process.pid).children()
                if any(connection.raddr == client_address for connection in child.net_connections())
            ]
        return response.json()["choices"][0]["message"]["tool_calls"], worker

    user_message = {"role": "user", "content": "Hi"}
    async with run_proxy(tmp_path, send_response, "--workers", "2", adapter="anthropic") as (
        process,
        client,
    ):
        calls, first_worker = await send_chat_request(user_message)
        first_worker.suspend()
        result = {"role": "tool", "tool_call_id": calls[0]["id"], "content": "ok"}
        _, second_worker = await send_chat_request(
            user_message, {"role": "assistant", "tool_calls": calls}, result
        )
        first_worker.resume()
        process.send_signal(signal.SIGTERM)

        assert await process.wait() == 0
    assert first_worker != second_worker
    assert not (first_worker.is_running() or second_worker.is_running())
    assert bodies[1]["messages"][1]["content"][0] == THINKING


async def test_stalled_client_is_disconnected_and_upstream_closed(tmp_path):
    release_event = asyncio.Event()

    async def send_response(body, writer):
        writer.write(RESPONSE_HEAD + b"\r\n")
        try:
            while True:
                writer.write(build_chat_chunk(content="x" * 100_000))
                await writer.drain()
        finally:
            release_event.set()

    body = json.dumps(REQUEST_BODY).encode()
    head = b"POST /v1/responses HTTP/1.1\r\nhost: localhost\r\ncontent-length: %d\r\n\r\n" % len(
        body
    )
    async with run_proxy(tmp_path, send_response, limits={"clientTimeoutSec": 1}) as (
        process,
        client,
    ):
        connections = []
        for request_bytes in (b"", head[:30], head + body[:5], head + body):
            reader, writer = await asyncio.open_connection("127.0.0.1", client.base_url.port)
            writer.write(request_bytes)
            connections.append((reader, writer))
        await release_event.wait()

        assert [await reader.read() for reader, _ in connections[:3]] == [b""] * 3
        for _ in range(2):
            assert b"client_closed_request" in await process.stderr.readline()
        for _, writer in connections:
            writer.close()


@pytest.mark.parametrize("is_compressed", [False, True])
async def test_unterminated_line_fails_within_bounded_memory(tmp_path, is_compressed):
    async def send_response(body, writer):
        if is_compressed:  # 512 MiB in half a megabyte
            writer.write(
                RESPONSE_HEAD + b"content-encoding: gzip\r\n\r\n" + gzip.compress(b"data: ")
            )
            writer.write(gzip.compress(b"x" * (8 << 20)) * 64)
            await writer.drain()
            return
        writer.write(RESPONSE_HEAD + b"\r\ndata: ")
        for _ in range(512):
            writer.write(b"x" * (1 << 20))
            await writer.drain()

    async def sample_memory():
        while True:
            rss_samples.append(psutil.Process(process.pid).memory_info().rss)
            await asyncio.sleep(0.005)

    rss_samples = []
    async with run_proxy(tmp_path, send_response) as (process, client):
        sampling_task = asyncio.create_task(sample_memory())
        response = await client.post("/v1/responses", json=REQUEST_BODY)
        sampling_task.cancel()

    assert "translation_buffer_limit" in response.text
    assert max(rss_samples) < 200 << 20


def test_port_in_use_exits_with_cause(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text('stateDir = "state"\n[providers.ollama]')
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = str(listener.getsockname()[1])

        result = CliRunner().invoke(main, ["serve", "--config", str(path), "--port", port])

    assert result.exit_code == 2
    assert f"Cannot listen on 127.0.0.1:{port}" in result.output
