"""The provider's configured MCP servers, whose tools the service calls without the client."""

import asyncio
import base64
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack
from typing import Any

import httpx2
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client

from reference.adapters.cursor import agent_pb2
from reference.adapters.cursor.calls import declare_tool
from reference.adapters.cursor.local import local_pb2 as pb
from reference.adapters.cursor.local.jobs import Job
from reference.adapters.cursor.settings import McpServer
from reference.adapters.cursor.values import decode_fields
from reference.framing.connect import read_message

PROVIDER = "wireproof-mcp"
_START_TIMEOUT_SECONDS = 15
_CALL_TIMEOUT_SECONDS = 120
_MAX_PAGE_COUNT = 50
log = logging.getLogger(__name__)


class _McpServer:
    """An MCP server. It starts at first use, keeps its state, and restarts if it exits."""

    def __init__(self, name: str, settings: McpServer) -> None:
        self.name = name
        self.settings = settings
        self._client_task: asyncio.Task[None] | None = None
        self._client: asyncio.Future[Client | None]

    async def send_request[T](self, operation: Callable[[Client], Awaitable[T]]) -> T:
        """Return the result of `operation` on the client. Raises `OSError` or `ValueError`."""
        if self._client_task is None or self._client_task.done():
            self._client = asyncio.get_running_loop().create_future()
            self._client_task = asyncio.create_task(self._run_client(self._client))
        client_task = self._client_task
        if (client := await asyncio.shield(self._client)) is None:
            raise ConnectionError(f"The MCP server {self.name} did not start.")
        try:
            return await operation(client)
        except MCPError as error:
            if error.code == types.CONNECTION_CLOSED and self._client_task is client_task:
                self._client_task = None
                client_task.cancel()
            raise ValueError(error.message) from None
        except RuntimeError as error:  # the library raises it for a protocol violation
            raise ValueError(str(error)) from None

    async def _run_client(self, client_future: asyncio.Future[Client | None]) -> None:
        """Keep the client open, and resolve `client_future`. One task must enter and exit it."""
        try:
            async with (
                asyncio.timeout(_START_TIMEOUT_SECONDS) as start_timeout,
                AsyncExitStack() as stack,
            ):
                client = Client(
                    await self._create_transport(stack), read_timeout_seconds=_CALL_TIMEOUT_SECONDS
                )
                client_future.set_result(await stack.enter_async_context(client))
                start_timeout.reschedule(None)
                await asyncio.Future()
        except Exception as error:  # its message could quote a URL or a header
            log.warning("the MCP server %r failed: %s", self.name, type(error).__name__)
        finally:
            if not client_future.done():
                client_future.set_result(None)

    async def _create_transport(self, stack: AsyncExitStack) -> Any:
        settings = self.settings
        if settings.command:
            return StdioServerParameters(
                command=settings.command, args=settings.args, env=settings.env, cwd=settings.cwd
            )
        http_session = httpx2.AsyncClient(headers=settings.headers, timeout=_CALL_TIMEOUT_SECONDS)
        return streamable_http_client(
            settings.url, http_client=await stack.enter_async_context(http_session)
        )

    async def list_items(self, collection: str) -> list[Any]:
        """Return all pages of `collection`, "tools" or "resources". On failure, return none."""

        async def fetch_pages(client: Client) -> list[Any]:
            items, cursor = [], None
            for _ in range(_MAX_PAGE_COUNT):
                page = await getattr(client, f"list_{collection}")(cursor=cursor)
                items += getattr(page, collection)
                if not (cursor := page.next_cursor):
                    break
            return items

        try:
            return await self.send_request(fetch_pages)
        except OSError, ValueError:
            log.warning("the MCP server %r did not list its %s", self.name, collection)
            return []


class Servers:
    """The enabled MCP servers, and the handlers of their exec requests."""

    def __init__(self, settings: Mapping[str, McpServer]) -> None:
        self._servers = {name: _McpServer(name, server) for name, server in settings.items()}
        self._tools: dict[str, tuple[_McpServer, types.Tool]] = {}
        self.handlers: dict[str, Job] = {
            "mcp": self._call_tool,
            "list_resources": self._list_resources,
            "read_resource": self._read_resource,
        }

    async def list_tools(self) -> list[agent_pb2.Tool]:
        """Return the declarations of every server's tools."""
        servers = self._servers.values()
        tool_lists = await asyncio.gather(*(server.list_items("tools") for server in servers))
        self._tools = {}
        for server, tools in zip(servers, tool_lists, strict=True):
            for tool in tools:
                name = server.settings.tool_prefix + tool.name
                self._tools[f"{server.name}_{name}" if name in self._tools else name] = server, tool
        return [
            declare_tool(name, tool.description or "", tool.input_schema, PROVIDER)
            for name, (_, tool) in self._tools.items()
        ]

    async def _call_tool(self, request: bytes) -> list[pb.Result]:
        call = read_message(agent_pb2.McpCall, request)
        name = (call.tool_name or call.name).removeprefix(f"mcp_{PROVIDER}_")
        if name not in self._tools:
            raise ValueError(f"No MCP server has the tool {name}.")
        (server, tool), arguments = self._tools[name], decode_fields(call.arguments)
        call_result = await server.send_request(
            lambda client: client.call_tool(tool.name, arguments)
        )
        success = agent_pb2.McpResult.Success(is_error=call_result.is_error)
        for part in call_result.content:
            content = success.content.add()
            if isinstance(part, types.ImageContent):
                content.image.data = base64.b64decode(part.data)
                content.image.media_type = part.mime_type
            elif isinstance(part, types.TextContent):
                content.text.text = part.text
            else:
                content.text.text = part.model_dump_json()
        return [pb.Result(mcp=agent_pb2.McpResult(success=success).SerializeToString())]

    async def _list_resources(self, request: pb.Resource) -> list[pb.Result]:
        success = pb.ResourceList.Success()
        for server in (
            [self._get_server(request.server)] if request.server else self._servers.values()
        ):
            for resource in await server.list_items("resources"):
                success.resources.add(
                    uri=str(resource.uri),
                    name=resource.name,
                    description=resource.description,
                    media_type=resource.mime_type,
                    server=server.name,
                )
        return [pb.Result(list_resources=pb.ResourceList(success=success))]

    async def _read_resource(self, request: pb.Resource) -> list[pb.Result]:
        response = await self._get_server(request.server).send_request(
            lambda client: client.read_resource(request.uri)
        )
        success = pb.ResourceResult.Success(uri=request.uri)
        for content in response.contents:
            success.media_type = content.mime_type or ""
            if isinstance(content, types.TextResourceContents):
                success.text += content.text
            else:
                success.data += base64.b64decode(content.blob)
        return [pb.Result(read_resource=pb.ResourceResult(success=success))]

    def _get_server(self, name: str) -> _McpServer:
        if name not in self._servers:
            raise ValueError(f"There is no MCP server {name}.")
        return self._servers[name]
