"""The test environment: a listening scripted provider and a launched or attached gateway."""

import asyncio
import tempfile
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from conformance.clients.transport import ResponseBuffer, Transport
from conformance.model.errors import SetupError
from conformance.model.http import Request
from conformance.targets.process import Process, build_safe_environment
from conformance.targets.rendered import RenderedTarget
from conformance.targets.routes import RoutePlan
from conformance.targets.target import Target
from conformance.upstream.provider import Provider
from conformance.upstream.server import Server
from conformance.wires import get_wire

_EXIT_TIMEOUT_SECONDS = 3
_POLL_INTERVAL_SECONDS = 0.01


class Environment:
    """A running gateway and its scripted provider.

    `process` is None for an attached gateway. `startup_duration_seconds` is the duration of the
    last start, from launch to readiness.
    """

    def __init__(self, rendered_target: RenderedTarget, provider: Provider, server: Server) -> None:
        self.rendered_target = rendered_target
        self.target = rendered_target.target
        self.provider = provider
        self.server = server
        self.transport = Transport(rendered_target.url)
        self.process: Process | None = None
        self.startup_duration_seconds = 0.0

    def read_log(self) -> str:
        """Return the launched gateway's output, or an empty string for an attached gateway."""
        return self.process.read_log() if self.process else ""

    def read_log_tail(self) -> str:
        """Return the last lines of the gateway's output, with secrets redacted."""
        return (
            self.rendered_target.redact_secrets(self.process.read_log_tail())
            if self.process
            else ""
        )

    def describe_exit(self) -> str | None:
        """Return the exit status and log tail if the launched gateway has exited, or else None."""
        if (process := self.process) and process.has_exited:
            status = process.exited.result()
            return f"{self.target.name} exited with status {status}. {self.read_log_tail()}"
        return None

    async def diagnose_unresponsiveness(self) -> str:
        """Describe why the gateway is unresponsive.

        Waits briefly, because its sockets close before its exit status is available.
        """
        if self.process:
            await asyncio.wait([self.process.exited], timeout=_EXIT_TIMEOUT_SECONDS)
        return self.describe_exit() or "The gateway stopped responding, even to simple requests."

    async def restart(self) -> None:
        """Restart the launched gateway and wait until it is ready."""
        assert self.process
        await self.process.stop()
        await self.transport.aclose()
        await self.process.start()
        await self._wait_until_ready()

    async def attach(self) -> None:
        """Raise `SetupError` unless a gateway is already listening at the target's URL."""
        if not await self._is_port_open():
            url = self.rendered_target.url
            raise SetupError(f"Cannot connect to {url}. Start the gateway, or set `command`.")

    def prepare_process(
        self, command: Iterable[str], log_name: str = "wireproof-gateway.log"
    ) -> Process:
        """Write the gateway's files, and return an unstarted `command` that logs to `log_name`."""
        rendered_target, target, home = self.rendered_target, self.target, self.rendered_target.home
        ca_file = home / "wireproof-ca.pem"
        self.server.authority.cert_pem.write_to_path(ca_file)
        if target.config:
            rendered_target.config_file.parent.mkdir(parents=True, exist_ok=True)
            rendered_target.config_file.write_text(
                rendered_target.render_config(), encoding="utf-8"
            )
        env = build_safe_environment(home, self.server.origin, ca_file)
        if provider_hostname := urlsplit(target.provider_url or self.server.origin).hostname:
            direct_hosts = dict.fromkeys([*env["no_proxy"].split(","), provider_hostname])
            env["no_proxy"] = env["NO_PROXY"] = ",".join(direct_hosts)
        env |= rendered_target.render_environment()
        args = [rendered_target.render_template("command", argument) for argument in command]
        return Process(args, env, rendered_target.directory, home / log_name)

    async def launch(self, process: Process) -> None:
        """Start `process` and wait until it is ready. Raise `SetupError` on failure."""
        if await self._is_port_open():
            port = self.rendered_target.address[1]
            raise SetupError(f"Port {port} is in use, so {self.target.name} cannot use it.")
        self.process = process
        await process.start()
        await self._wait_until_ready()

    async def _wait_until_ready(self) -> None:
        start_time = time.monotonic()
        with suppress(TimeoutError):
            async with asyncio.timeout(self.target.start_timeout):
                while not await self._is_ready():
                    if exit_description := self.describe_exit():
                        raise SetupError(f"The gateway did not start: {exit_description}")
                    await asyncio.sleep(_POLL_INTERVAL_SECONDS)
                self.startup_duration_seconds = time.monotonic() - start_time
                return
        condition = f"200 from {self.target.ready}" if self.target.ready else "open port"
        raise SetupError(
            f"{self.target.name} was not ready at {self.rendered_target.url} after "
            f"{self.target.start_timeout:g} s: no {condition}. {self.read_log_tail()}"
        )

    async def _is_ready(self) -> bool:
        if not await self._is_port_open():
            return False
        if self.target.ready is None:
            return True
        response_buffer = ResponseBuffer()
        await self.transport.send(Request("GET", self.target.ready), response_buffer)
        return response_buffer.status == 200

    async def _is_port_open(self) -> bool:
        try:
            _, writer = await asyncio.open_connection(*self.rendered_target.address)
        except OSError:
            return False
        writer.close()
        return True


@asynccontextmanager
async def start_environment(
    target: Target, plans: Iterable[RoutePlan], provider_class: type[Provider] = Provider
) -> AsyncIterator[Environment]:
    """Start the provider and gateway of `target` with the routes in `plans`; stop both on exit.

    Call `isolate_network` before starting the event loop.
    """
    provider = provider_class([get_wire(name) for name in target.wires])
    server = Server(provider.handle_request, target.provider_host)
    async with AsyncExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wireproof-")))
        await stack.enter_async_context(server.listen(target.effective_provider_port))
        provider_origin = target.provider_address.build_origin(server.port)
        rendered_target = RenderedTarget(target, plans, home, provider_origin)
        if not target.provider_address.is_loopback:
            provider.required_keys = {route.key for route in rendered_target.routes.values()}
        environment = Environment(rendered_target, provider, server)
        if target.command:
            process = environment.prepare_process(target.command)
            stack.push_async_callback(process.stop)
            stack.push_async_callback(environment.transport.aclose)
            await environment.launch(process)
        else:
            stack.push_async_callback(environment.transport.aclose)
            # Without a target file, dialect detection waits for the gateway.
            if target.path:
                await environment.attach()
        yield environment
