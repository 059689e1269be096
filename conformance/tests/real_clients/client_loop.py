"""Runs a real client's tool loop through a gateway, and records the requests on both sides."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import h11

from conformance.clients import DIALECTS
from conformance.harness.gateway import open_gateway
from conformance.model.http import Request
from conformance.model.script import Reply, Text, Thinking, ToolCall
from conformance.targets.process import Process, build_safe_environment
from conformance.targets.rendered import RenderedTarget
from conformance.targets.routes import RoutePlan
from conformance.targets.target import load_target
from conformance.upstream.provider import Script
from conformance.wires import get_wire

WIRE_NAMES = ("openai-chat", "anthropic", "google")
ROUTE_PLANS = {name: RoutePlan(get_wire(name)) for name in WIRE_NAMES}
FILE_NAME, FILE_TEXT, RESPONSE_TEXT = "forecast.txt", "Sleet until noon.", "Take an umbrella."
# The directory that contains the clients' `node_modules`, and their virtual environment `python`.
INSTALL_DIRECTORY = Path(os.environ.get("WIREPROOF_CLIENTS", ""))
_PROGRAM_DIRECTORY = Path(__file__).with_name("programs")
_TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Launcher:
    """How to run one client. The shell `command` receives the question as `$1`.

    `settings_path` is the file, relative to the home directory, for the output of `client-config`.
    `tool_name` and `arguments` form the call that reads `FILE_NAME`.
    """

    settings_path: str
    command: str
    tool_name: str = "read_file"
    arguments: dict = field(default_factory=lambda: {"path": FILE_NAME})


def _build_python_launcher(program_name):
    return Launcher("work/gateway_model.py", f'"$CLIENTS/python/bin/python" {program_name} "$1"')


LAUNCHERS = {
    "codex": Launcher(
        ".codex/config.toml",
        'codex exec --skip-git-repo-check --disable plugins -- "$1"',
        "exec_command",
        {"cmd": f"cat {FILE_NAME}", "login": False},
    ),
    "gemini-cli": Launcher(
        "gemini.sh",
        "mkdir ~/.gemini && sed -n '$s/^# //p' ~/gemini.sh > ~/.gemini/settings.json && "
        '. ~/gemini.sh && gemini --skip-trust -p "$1"',
        arguments={"file_path": FILE_NAME},
    ),
    "opencode": Launcher(
        "work/opencode.json",
        'OPENCODE_DISABLE_MODELS_FETCH=1 opencode run "$1"',
        "read",
        {"filePath": FILE_NAME},
    ),
    "ai-sdk": Launcher(
        "work/gateway_model.mjs", 'ln -s "$CLIENTS/node_modules" && node run_ai_sdk.mjs "$1"'
    ),
    "openai-agents": _build_python_launcher("run_openai_agents.py"),
    "pydantic-ai": _build_python_launcher("run_pydantic_ai.py"),
    "langchain": _build_python_launcher("run_langchain.py"),
}


@dataclass(frozen=True)
class LoopResult:
    """The outcome of one client process. `upstream_requests` are those that declare tools."""

    exit_status: int | None
    output: str
    client_requests: list[Request]
    upstream_requests: list
    first_reply: Reply

    @property
    def is_complete(self):
        """Whether the tool's result reached the provider, and the client printed the response."""
        prompts = (request.prompt for request in self.upstream_requests)
        has_result = any(
            FILE_TEXT in result.text for prompt in prompts for result in prompt.results
        )
        return self.exit_status == 0 and has_result and RESPONSE_TEXT in self.output


async def _copy_stream(reader, writer, recording):
    with suppress(ConnectionError):
        while data := await reader.read(65536):
            recording += data
            writer.write(data)
    writer.close()


@asynccontextmanager
async def _record_connections(address):
    """Relay connections to `address`. Yield the relay's port, and the bytes that clients send."""
    recordings = []

    async def relay_connection(client_reader, client_writer):
        gateway_reader, gateway_writer = await asyncio.open_connection(*address)
        recordings.append(recording := bytearray())
        await asyncio.gather(
            _copy_stream(client_reader, gateway_writer, recording),
            _copy_stream(gateway_reader, client_writer, bytearray()),
        )

    async with await asyncio.start_server(relay_connection, "127.0.0.1", 0) as server:
        yield server.sockets[0].getsockname()[1], recordings


def _parse_requests(data):
    """Yield the HTTP/1.1 requests in `data`, the bytes of one connection."""
    while data:
        connection, body = h11.Connection(h11.SERVER), b""
        connection.receive_data(data)
        head = connection.next_event()
        while isinstance(event := connection.next_event(), h11.Data):
            body += event.data
        headers = {name.decode(): value.decode() for name, value in head.headers}
        yield Request(head.method.decode(), head.target.decode(), headers, body)
        data = connection.trailing_data[0]


async def _write_settings(environment, client_name, model, port, home):
    """Write the output of `client-config` for `client_name`, `model` and `port` below `home`."""
    # The reference's config has the same routes and client key as that of any built-in target.
    reference = RenderedTarget(
        load_target("reference"), ROUTE_PLANS.values(), home, environment.server.origin
    )
    reference.config_file.write_text(reference.render_config())
    settings_path = home / LAUNCHERS[client_name].settings_path
    settings_path.parent.mkdir(exist_ok=True)
    arguments = ["--config", reference.config_file, "--model", model, "--port", str(port)]
    with settings_path.open("w") as settings_file:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "reference", "client-config", client_name, *arguments),
            stdout=settings_file,
            env={"HOME": str(home)},
        )
        assert await process.wait() == 0


async def run_loop(environment, client_name, wire_name, home):
    """Run `client_name` in the empty directory `home`, on `wire_name` through `environment`."""
    launcher, target = LAUNCHERS[client_name], environment.rendered_target
    route = target.routes[ROUTE_PLANS[wire_name].name]
    working_directory = _PROGRAM_DIRECTORY.copy(home / "work")
    (working_directory / FILE_NAME).write_text(FILE_TEXT)
    first_reply = Reply(
        Thinking("The file ", "has the forecast."), ToolCall(launcher.tool_name, launcher.arguments)
    )

    def select_reply(request):
        # A request without tools is auxiliary, such as one for the session's title.
        if not request.prompt.tools:
            return Reply(Text("Forecast"))
        if not request.prompt.results:
            return first_reply
        return Reply(Thinking("Sleet ", "is wet."), Text(RESPONSE_TEXT[:7], RESPONSE_TEXT[7:]))

    env = build_safe_environment(home, environment.server.origin, target.home / "wireproof-ca.pem")
    env |= {
        "CLIENTS": str(INSTALL_DIRECTORY),
        "PATH": f"{INSTALL_DIRECTORY}/node_modules/.bin{os.pathsep}{env['PATH']}",
        "WIREPROOF_CLIENT_KEY": target.client_key,
    }
    with open_gateway(environment, route, DIALECTS["responses"]) as gateway:
        script = gateway.registration.script = Script([select_reply])
        question = f"What does {FILE_NAME} recommend? (ref {gateway.registration.token})"
        command = ["sh", "-c", launcher.command, client_name, question]
        process = Process(command, env, working_directory, home / "client.log")
        async with _record_connections(target.address) as (port, recordings):
            model = target.render_model_name(route)
            await _write_settings(environment, client_name, model, port, home)
            try:
                await process.start()
                await asyncio.wait([process.exited], timeout=_TIMEOUT_SECONDS)
                exit_status = process.exited.result() if process.exited.done() else None
            finally:
                await process.stop()
    return LoopResult(
        exit_status,
        process.read_log(),
        [request for data in recordings for request in _parse_requests(bytes(data))],
        [request for request in script.requests if request.prompt.tools],
        first_reply,
    )
