"""Runs mitmdump with the addon, and assembles its reports into exchanges."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from conformance.model.errors import SetupError
from conformance.model.http import Response, fold_headers
from conformance.recording.cassette import Chunk, Direction, End, Interaction, build_request
from conformance.targets.process import Process, get_search_path

_ADDON_PATH = Path(__file__).with_name("addon.py")
_START_TIMEOUT_SECONDS = 60
_MAX_REPORT_BYTES = 64 << 20
_INSTALL_MESSAGE = (
    "Recording needs mitmproxy, and `mitmdump` is not on PATH. Install it with "
    "`pipx install mitmproxy`, or with `pip install 'wireproof[record]'`."
)


class _Report(msgspec.Struct):
    event: str
    flow: str
    timestamp: float
    ports: dict[str, int] = msgspec.field(default_factory=dict)
    method: str = ""
    url: str = ""
    version: str = ""
    status: int = 0
    headers: list[tuple[bytes, bytes]] = msgspec.field(default_factory=list)
    direction: Direction = "response"
    data: bytes = b""
    ending: End = End.COMPLETE
    text: str = ""


@dataclass
class _Flow:
    request_report: _Report
    response: Response = field(default_factory=lambda: Response(0))
    chunks: list[Chunk] = field(default_factory=list)

    def build_interaction(self, ending: End) -> Interaction:
        """Build the exchange from the chunks received so far, with `ending`."""
        request_report = self.request_report
        version = request_report.version.removeprefix("HTTP/").removesuffix(".0")
        request = build_request(
            request_report.method,
            request_report.url,
            fold_headers(request_report.headers),
            version=version,
        )
        interaction = Interaction(
            request_report.url,
            request,
            self.response,
            (),
            ending,
            round(request_report.timestamp, 3),
        )
        return interaction.replace_chunks(self.chunks, has_timing=True)


class Recorder:
    """A mitmdump process. `ports` maps each mitmproxy mode to its listening port."""

    def __init__(
        self, on_interaction: Callable[[Interaction], None], log: Callable[[str], None]
    ) -> None:
        self.ports: dict[str, int] = {}
        self._on_interaction = on_interaction
        self._log = log
        self._flows: dict[str, _Flow] = {}
        self._ready_event = asyncio.Event()
        self._idle_event = asyncio.Event()
        self._reader_task: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def run_proxy(self, modes: Sequence[str], options: Sequence[str]) -> AsyncIterator[None]:
        """Run mitmdump in `modes` with `options`. On exit, report open exchanges as abandoned."""
        if not shutil.which("mitmdump", path=get_search_path()):
            raise SetupError(_INSTALL_MESSAGE)
        async with AsyncExitStack() as stack:
            directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wireproof-")))
            address = str(directory / "reports")
            server = await asyncio.start_unix_server(
                self._accept_connection, address, limit=_MAX_REPORT_BYTES
            )
            stack.callback(server.close)
            env = {**os.environ, "PATH": get_search_path(), "WIREPROOF_RECORDER": address}
            self._process = Process(
                _build_command(modes, options), env, Path.cwd(), directory / "log"
            )
            stack.push_async_callback(self._stop_proxy)
            await self._process.start()
            await self._wait_for_event(self._ready_event, _START_TIMEOUT_SECONDS)
            yield

    async def wait_until_idle(self, timeout_seconds: float) -> None:
        """Wait up to `timeout_seconds` until no exchange is open."""
        if self._flows:
            await self._wait_for_event(self._idle_event, timeout_seconds)

    async def wait_for_stop(self, stop_event: asyncio.Event) -> None:
        """Wait for `stop_event`. Raise `SetupError` if mitmdump exits first."""
        await self._wait_for_event(stop_event, None)

    async def _wait_for_event(self, event: asyncio.Event, timeout_seconds: float | None) -> None:
        wait_task = asyncio.create_task(event.wait())
        futures = [wait_task, self._process.exited, *filter(None, [self._reader_task])]
        await asyncio.wait(futures, timeout=timeout_seconds, return_when=asyncio.FIRST_COMPLETED)
        wait_task.cancel()
        if self._reader_task and self._reader_task.done():
            self._reader_task.result()
        if self._process.exited.done() or not self._ready_event.is_set():
            status = "stopped" if self._ready_event.is_set() else "did not start"
            raise SetupError(f"mitmproxy {status}. {self._process.read_log_tail()}")

    async def _stop_proxy(self) -> None:
        await self._process.stop()
        if self._reader_task:
            await self._reader_task
        for flow in self._flows.values():
            self._on_interaction(flow.build_interaction(End.ABANDONED))

    def _accept_connection(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._reader_task = asyncio.create_task(self._read_reports(reader, writer))

    async def _read_reports(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        try:
            while (line := await reader.readline()).endswith(b"\n"):
                self._handle_report(msgspec.json.decode(line, type=_Report))
        finally:
            writer.close()

    def _handle_report(self, report: _Report) -> None:
        flow = self._flows.get(report.flow)
        match report.event:
            case "ready":
                self.ports = report.ports
                self._ready_event.set()
            case "notice":
                self._log(report.text)
            case "request":
                self._flows[report.flow] = _Flow(report)
                self._idle_event.clear()
            case "response" if flow:
                flow.response = Response(report.status, fold_headers(report.headers))
            case "chunk" if flow:
                flow.chunks.append(
                    Chunk(
                        report.direction,
                        report.timestamp - flow.request_report.timestamp,
                        report.data,
                    )
                )
            case "end" if flow:
                self._finish_flow(flow, report)

    def _finish_flow(self, flow: _Flow, report: _Report) -> None:
        del self._flows[report.flow]
        interaction = flow.build_interaction(report.ending)
        if flow.chunks or flow.response.status:
            self._on_interaction(interaction)
        else:
            self._log(f"{interaction.title} was never sent: {report.text}")
        if not self._flows:
            self._idle_event.set()


def _build_command(modes: Sequence[str], options: Sequence[str]) -> list[str]:
    # The default log contains every URL, including any keys in it.
    log_options = ["flow_detail=0", "termlog_verbosity=error"]
    option_args = [
        argument for option in (*log_options, *options) for argument in ("--set", option)
    ]
    mode_args = [argument for mode in modes for argument in ("--mode", mode)]
    return [
        "mitmdump",
        "--listen-host",
        "127.0.0.1",
        "--scripts",
        str(_ADDON_PATH),
        *mode_args,
        *option_args,
    ]
