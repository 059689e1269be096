"""An HTTP relay that runs the reference proxy as a child process and injects one fault.

    python -m tests.field_faults.relay --fault NAME --port PORT --config FILE

The path prefix `/fault/NAME` overrides `--fault` for one request. With neither, traffic is
forwarded unchanged. `target.toml` runs the suite against the relay.
"""

import asyncio
import contextlib
import re
import signal
import socket
import sys
from collections.abc import AsyncIterator, Mapping

import aiohttp
import click
from aiohttp import web
from yarl import URL

from tests.field_faults.catalog import FAULTS
from tests.field_faults.fault import Fault
from tests.field_faults.mutation import mutate_request, mutate_response, mutate_stream, parse_object

HOST = "127.0.0.1"
DIALECTS_BY_PATH = {
    "/v1/responses": "responses",
    "/v1/chat/completions": "chat",
    "/v1/messages": "messages",
}
# `Upgrade` is forwarded, so that the reference can reject it.
HOP_BY_HOP_HEADERS = {"connection", "keep-alive", "transfer-encoding", "expect"}
FAULT_PREFIX_PATTERN = re.compile(r"/fault/([^/?]+)(/.*)")


def copy_headers(headers: Mapping[str, str], *, keep_length: bool) -> list[tuple[str, str]]:
    """Return the end-to-end `headers`, with `content-length` only if `keep_length` is true."""
    excluded_names = HOP_BY_HOP_HEADERS if keep_length else HOP_BY_HOP_HEADERS | {"content-length"}
    return [(name, value) for name, value in headers.items() if name.lower() not in excluded_names]


def select_fault(raw_path: str, default_fault: Fault | None) -> tuple[Fault | None, str]:
    """Return the fault for the endpoint of `raw_path`, and `raw_path` without its fault prefix."""
    fault = default_fault
    if match := FAULT_PREFIX_PATTERN.fullmatch(raw_path):
        name, raw_path = match.groups()
        if name not in FAULTS:
            raise web.HTTPNotFound(text=f"Unknown fault {name!r} in the path prefix.")
        fault = FAULTS[name]
    dialect = DIALECTS_BY_PATH.get(raw_path.partition("?")[0])
    return fault if fault and fault.dialect == dialect else None, raw_path


async def forward_response(
    request: web.BaseRequest, upstream: aiohttp.ClientResponse, fault: Fault | None
) -> web.StreamResponse:
    """Send the `upstream` response to the client of `request`, with `fault` applied."""
    chunks = upstream.content.iter_any()
    is_stream = upstream.content_type == "text/event-stream"
    if fault and not is_stream:
        status, body = mutate_response(fault, upstream.status, await upstream.read())
        headers = copy_headers(upstream.headers, keep_length=False)
        return web.Response(status=status, body=body, headers=headers)
    if fault and fault.stage in ("event", "output"):
        chunks = mutate_stream(fault, chunks)
    headers = copy_headers(upstream.headers, keep_length=fault is None)
    response = web.StreamResponse(status=upstream.status, headers=headers)
    try:
        await response.prepare(request)
        async for chunk in chunks:
            await response.write(chunk)
    except aiohttp.ClientError, ConnectionError:
        # Closing without the final chunk keeps a truncated response truncated.
        if request.transport:
            request.transport.close()
    return response


@contextlib.asynccontextmanager
async def serve_relay(
    port: int, upstream_port: int, default_fault: Fault | None
) -> AsyncIterator[int]:
    """Relay loopback `port` to loopback `upstream_port`, and yield the bound port."""

    async def forward_request(request: web.BaseRequest) -> web.StreamResponse:
        fault, raw_path = select_fault(request.raw_path, default_fault)
        body = request.content if request.body_exists else None
        if is_buffered := fault is not None:
            body = await request.content.read()
            if fault.matches_model((parse_object(body) or {}).get("model")):
                body = mutate_request(fault, body)
            else:
                fault = None
        path, _, query = raw_path.partition("?")
        url = URL.build(
            scheme="http",
            host=HOST,
            port=upstream_port,
            path=path,
            query_string=query,
            encoded=True,
        )
        headers = copy_headers(request.headers, keep_length=not is_buffered)
        async with session.request(
            request.method, url, headers=headers, data=body, allow_redirects=False
        ) as upstream:
            return await forward_response(request, upstream, fault)

    async with aiohttp.ClientSession(
        # `force_close` avoids reusing a connection that the reference is closing as idle.
        connector=aiohttp.TCPConnector(limit=0, force_close=True),
        timeout=aiohttp.ClientTimeout(),
        cookie_jar=aiohttp.DummyCookieJar(),
        skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
        auto_decompress=False,
    ) as session:
        # `handler_cancellation` closes the upstream connection when the client disconnects.
        server = web.Server(forward_request, handler_cancellation=True, auto_decompress=False)
        runner = web.ServerRunner(server, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.TCPSite(runner, HOST, port, backlog=1024).start()
            yield runner.addresses[0][1]
        finally:
            await runner.cleanup()


def find_free_port() -> int:
    """Return an unused loopback port."""
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


async def is_listening(port: int) -> bool:
    """Return whether the loopback `port` accepts connections."""
    try:
        _, writer = await asyncio.open_connection(HOST, port)
    except OSError:
        return False
    writer.close()
    return True


async def run_relay(port: int, config_path: str, fault: Fault | None) -> int:
    """Serve until the reference exits, and return its exit code. Signals are forwarded to it."""
    upstream_port = find_free_port()
    arguments = ["-m", "reference", "serve", "--config", config_path, "--port", str(upstream_port)]
    child = await asyncio.create_subprocess_exec(sys.executable, *arguments)

    def terminate_child() -> None:
        if child.returncode is None:
            child.terminate()

    for signal_number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(signal_number, terminate_child)
    try:
        while not await is_listening(upstream_port):
            with contextlib.suppress(TimeoutError):
                return await asyncio.wait_for(child.wait(), timeout=0.05)
        async with serve_relay(port, upstream_port, fault):
            return await child.wait()
    finally:
        terminate_child()
        await child.wait()


@click.command(help="Run the reference proxy behind a relay that injects a reported fault.")
@click.option("--fault", "fault_name", type=click.Choice(["none", *FAULTS]), default="none")
@click.option("--port", type=click.IntRange(1, 65535), required=True)
@click.option("--config", "config_path", type=click.Path(exists=True), required=True)
def main(fault_name: str, port: int, config_path: str) -> None:
    sys.exit(asyncio.run(run_relay(port, config_path, FAULTS.get(fault_name))))


if __name__ == "__main__":
    main()
