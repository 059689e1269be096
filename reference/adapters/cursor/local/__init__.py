"""Opt-in execution of the service's requests on this machine. Imported only if enabled.

It bypasses the client's approvals and sandbox.
"""

import asyncio
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from typing import Any

from google.protobuf.json_format import ParseError
from yarl import URL

from reference.adapters.cursor import agent_pb2, replies
from reference.adapters.cursor.local import files
from reference.adapters.cursor.local import local_pb2 as pb
from reference.adapters.cursor.local.desktop import Desktop
from reference.adapters.cursor.local.jobs import Job
from reference.adapters.cursor.local.processes import MAX_OUTPUT_BYTES, Processes
from reference.adapters.cursor.local.shell import Shells
from reference.adapters.cursor.settings import CursorSettings
from reference.framing.connect import read_message
from reference.model.commands import Await, Fetch, Flow, HttpRequest, HttpResponse
from reference.model.errors import ProxyError, build_unsupported_error
lazy from reference.adapters.cursor.local.servers import Servers

Handler = Callable[[Any], Flow[list[pb.Result]]]
_FETCH_TIMEOUT_SECONDS = 30


class LocalFeatures:
    """The local execution features of one provider, and its MCP servers."""

    def __init__(self, settings: CursorSettings) -> None:
        self._settings = settings
        self._servers: Servers | None = None

    def load_servers(self) -> Flow[None]:
        """Load the MCP servers in a thread: importing the library blocks for nearly a second."""
        if self._servers is None and self._settings.enabled_servers:
            servers = yield Await(lambda: asyncio.to_thread(_create_servers, self._settings))
            self._servers = self._servers or servers

    @contextmanager
    def open_turn(self) -> Iterator[LocalTurn]:
        """Yield the executor for one turn, and kill its processes when the turn ends."""
        processes = Processes()
        try:
            yield LocalTurn(self._settings, self._servers, processes)
        finally:
            processes.kill_processes()


def _create_servers(settings: CursorSettings) -> Servers:
    if find_spec("mcp") is None:
        raise build_unsupported_error(
            "mcpServers", "the `mcp` extra is required: pip install 'wireproof[mcp]'"
        )

    return Servers(settings.enabled_servers)


class LocalTurn:
    """The executor of one turn's exec requests."""

    def __init__(
        self, settings: CursorSettings, servers: Servers | None, processes: Processes
    ) -> None:
        self._servers = servers
        self._handlers: dict[str, Handler] = {}
        jobs: dict[str, Job] = {}
        if settings.runs_natively:
            self._handlers["fetch"] = _fetch_url
            jobs |= Shells(processes).handlers
            jobs |= files.HANDLERS
        if settings.desktop_executor:
            jobs |= Desktop(settings.desktop_executor, processes).handlers
        if servers:
            jobs |= servers.handlers
        self._handlers |= {
            request_type: partial(_await_job, job) for request_type, job in jobs.items()
        }

    def list_tools(self) -> Flow[list[agent_pb2.Tool]]:
        """Return the tools of the configured MCP servers."""
        return (yield Await(self._servers.list_tools)) if self._servers else []

    def execute_request(self, exec_request: agent_pb2.Exec) -> Flow[list[bytes]]:
        """Execute `exec_request` and return its replies. A failure is reported to the model."""
        request = read_message(pb.Request, exec_request.SerializeToString())
        request_type = request.WhichOneof("kind")
        if request_type is None or request_type not in self._handlers:
            return replies.build_exec_failure(exec_request)
        try:
            results = yield from self._handlers[request_type](getattr(request, request_type))
        except ProxyError as error:
            return replies.build_exec_failure(exec_request, error.message)
        messages = []
        for result in results:
            result.id, result.exec_id = exec_request.id, exec_request.exec_id
            messages.append(pb.ClientMessage(result=result).SerializeToString())
        return (
            [*messages, replies.build_exec_close(exec_request)]
            if request_type == "shell_stream"
            else messages
        )


def _await_job(job: Job, request: Any) -> Flow[list[pb.Result]]:
    async def run_job() -> list[pb.Result]:
        try:
            return await job(request)
        except (OSError, ValueError, re.error, ParseError) as error:
            raise ProxyError(str(error) or type(error).__name__) from None

    results: list[pb.Result] = yield Await(run_job)
    return results


def _is_http_url(url: str) -> bool:
    try:
        return bool(re.match(r"https?://[\w.\[\]:-]+([/?]|$)", url) and URL(url).host)
    except ValueError:
        return False


def _fetch_url(request: pb.Fetch) -> Flow[list[pb.Result]]:
    if not _is_http_url(request.url):
        raise ProxyError("`url` must be an http or https URL.")
    http_request = HttpRequest(request.url, {}, method="GET")
    response: HttpResponse = yield Fetch(http_request, _FETCH_TIMEOUT_SECONDS)
    success = pb.FetchResult.Success(
        url=request.url,
        content=response.body[:MAX_OUTPUT_BYTES].decode(errors="replace"),
        status=response.status,
        content_type=response.headers.get("content-type", ""),
    )
    return [pb.Result(fetch=pb.FetchResult(success=success))]
