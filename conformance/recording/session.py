"""The two recording modes: traffic from the user's client, and the standard scenarios."""

import asyncio
import json
import secrets
import signal
import sys
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from conformance.clients import DIALECTS
from conformance.clients.transport import ResponseBuffer, Transport
from conformance.harness.turn import parse_turn
from conformance.model.conversation import Prompt, user
from conformance.model.errors import SetupError
from conformance.model.http import Request
from conformance.model.json_data import encode_json
from conformance.recording.cassette_writer import CassetteWriter
from conformance.recording.mock import Mock
from conformance.recording.recorder import Recorder
from conformance.recording.scenarios import SCENARIOS
from conformance.targets.process import Process, build_safe_environment
from conformance.targets.rendered import find_free_port
from conformance.upstream.server import HOST, Server
from conformance.wires.base import Wire

MOCK = "mock"
# Reached through the mock's own CONNECT listener. The name is reserved, and never resolves.
_MOCK_ORIGIN = "https://provider.invalid"
# The temporary proxy stores the provider's key, so other local users must not reach it.
_CLIENT_KEY = secrets.token_urlsafe()
_MAX_TOKENS = 2048
_TURN_TIMEOUT_SECONDS = 300
# How long a stream may stay open after its turn has ended.
_DRAIN_TIMEOUT_SECONDS = 5


def create_stop_event() -> asyncio.Event:
    """Return an event that SIGINT, SIGTERM or SIGHUP sets."""
    stop_event = asyncio.Event()
    for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(signal_number, stop_event.set)
    return stop_event


def parse_server_url(url: str) -> SplitResult:
    """Parse `url` and remove its user info. Raise `SetupError` if it is not an HTTP(S) URL."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts._replace(netloc=parts.netloc.rpartition("@")[2])
    raise SetupError("A server's URL begins with http:// or https:// and a host name.")


async def record_traffic(
    writer: CassetteWriter, reverse_urls: Sequence[str], port: int, options: Sequence[str]
) -> None:
    """Record until stopped. Each `reverse_urls` entry is assigned a port, counting from `port`."""
    servers = {
        f"reverse:{url.scheme}://{url.netloc}@{port and port + index}": url
        for index, url in enumerate(map(parse_server_url, reverse_urls))
    }
    stop_event, recorder = (
        create_stop_event(),
        Recorder(writer.write_interaction, writer.log_message),
    )
    async with recorder.run_proxy(list(servers) or [f"regular@{port}"], options):
        for mode, listen_port in recorder.ports.items():
            origin = f"http://{HOST}:{listen_port}"
            if url := servers.get(mode):
                writer.log_message(
                    f"Use {origin}{url.path} in place of {url._replace(query='').geturl()}"
                )
            else:
                writer.log_message(f"Use HTTPS_PROXY={origin} and trust {_get_ca_file(options)}")
        writer.log_message("Recording. Ctrl-C stops.")
        await recorder.wait_for_stop(stop_event)


def _get_ca_file(options: Sequence[str]) -> Path:
    directory = dict(option.partition("=")[::2] for option in options).get(
        "confdir", "~/.mitmproxy"
    )
    return Path(directory).expanduser() / "mitmproxy-ca-cert.pem"


@dataclass(frozen=True)
class ProviderSettings:
    """The provider that receives the scenarios. `url` is its base URL, or `MOCK`."""

    wire: Wire
    url: str
    model: str
    key: str


async def record_scenarios(
    writer: CassetteWriter, settings: ProviderSettings, names: Sequence[str], options: Sequence[str]
) -> None:
    """Record the scenarios `names` from `settings`. The reference proxy translates to the wire."""
    recorder, prefix = Recorder(writer.write_interaction, writer.log_message), writer.name
    async with AsyncExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wireproof-")))
        mode, options = "regular@0", [*options, f"confdir={home}"]
        mock = Mock(lambda message: None) if settings.url == MOCK else None
        if mock:
            server = Server(mock.handle_request)
            await stack.enter_async_context(server.listen())
            server.authority.cert_pem.write_to_path(home / "mock.pem")
            mode = f"upstream:{server.origin}@0"
            options.append(f"ssl_verify_upstream_trusted_ca={home / 'mock.pem'}")
            settings = replace(settings, url=settings.wire.url.replace("{provider}", _MOCK_ORIGIN))
        await stack.enter_async_context(recorder.run_proxy([mode], options))
        proxy = f"http://{HOST}:{recorder.ports[mode]}"
        client = await stack.enter_async_context(
            run_reference_proxy(settings, proxy, _get_ca_file(options))
        )
        for name in names:
            writer.name, saved_count = f"{prefix}-{name}", len(writer.saved_paths)
            if mock:
                mock.scenario = name
            outcome = await send_prompt(
                client, SCENARIOS[name].prompt or Prompt([user("Go on.")]), settings
            )
            await recorder.wait_until_idle(_DRAIN_TIMEOUT_SECONDS)
            if len(writer.saved_paths) == saved_count:
                writer.failure_count += 1
                writer.log_message(f"NOT SAVED {name}: it ended with {outcome}")


async def send_prompt(client: Transport, prompt: Prompt, settings: ProviderSettings) -> str:
    """Send `prompt` through `client` and return a description of the outcome."""
    dialect, response_buffer = DIALECTS["responses"], ResponseBuffer()
    model = f"provider/{prompt.model or settings.model}"
    prompt = replace(prompt, model=model, max_tokens=prompt.max_tokens or _MAX_TOKENS)
    headers = {"content-type": "application/json", "authorization": f"Bearer {_CLIENT_KEY}"}
    request = Request(
        "POST", f"/v1{dialect.path}", headers, encode_json(dialect.build_body(prompt))
    )
    with suppress(TimeoutError):
        async with asyncio.timeout(_TURN_TIMEOUT_SECONDS):
            await client.send(request, response_buffer)
    return parse_turn(dialect, prompt, response_buffer.build_response(), ()).outcome


@asynccontextmanager
async def run_reference_proxy(
    settings: ProviderSettings, proxy: str, ca_file: Path
) -> AsyncIterator[Transport]:
    """Run the reference proxy for `settings` behind `proxy`, and yield a client for it."""
    home, port = ca_file.parent, find_free_port()
    provider = {
        "adapter": settings.wire.name,
        "baseUrl": settings.url,
        "apiKey": "${PROVIDER_KEY}",
        "proxy": proxy,
        "liveModels": False,
    }
    config = {"clientKey": "${CLIENT_KEY}", "providers": {"provider": provider}}
    (home / "config.json").write_text(json.dumps(config))
    command = [sys.executable, "-m", "reference", "serve", "--config", "config.json"]
    env = build_safe_environment(home, proxy, ca_file)
    env |= {"PROVIDER_KEY": settings.key, "CLIENT_KEY": _CLIENT_KEY}
    process = Process([*command, "--port", str(port)], env, home, home / "reference.log")
    try:
        await process.start()
        async with aclosing(Transport(f"http://{HOST}:{port}")) as client:
            response_buffer = ResponseBuffer()
            while response_buffer.status != 200:
                if (await asyncio.wait([process.exited], timeout=0.05))[0]:
                    raise SetupError(
                        f"The reference proxy did not start. {process.read_log_tail()}"
                    )
                await client.send(Request("GET", "/healthz"), response_buffer := ResponseBuffer())
            yield client
    finally:
        await process.stop()
