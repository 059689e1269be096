"""Cursor: multiple configured MCP servers, and their failures."""

import base64
import shlex
from typing import Any

from conformance.contracts.profile.cursor.cursor_opt_ins import (
    OPT_IN_SCOPE,
    decode_success,
    run_mcp_turn,
)
from conformance.contracts.wires._cursor import DROP_EXEC_REQUESTS_FAULT
from conformance.harness.assertions import expect, expect_completed, expect_equal
from conformance.harness.contract import contract
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import RED_IMAGE, TOOLS
from conformance.harness.turn import Turn
from conformance.model.json_data import Json, dumps
from conformance.model.script import Reply, Text
from conformance.wires.base import Setup
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.exec_requests import ExecRequest, build_exec_request
from conformance.wires.cursor.values import encode_members
from tests.reference_contracts.cursor.cursor_opt_ins import expect_exec_result


def _build_tool(name: str, **fields: Any) -> Json:
    return {"name": name, "inputSchema": {"type": "object"}, **fields}


def _build_error(code: int) -> Json:
    return {"error": {"code": code, "message": "Out of ink."}}


_IMAGE = {"type": "image", "data": RED_IMAGE.data, "mimeType": RED_IMAGE.media_type}
_LINK = {"type": "resource_link", "uri": "notes://tides", "name": "tides"}
_INITIALIZE_RESULT = {
    "protocolVersion": "2025-06-18",
    "capabilities": {"tools": {}, "resources": {}},
    "serverInfo": {"name": "notes", "version": "1"},
}
_TEXTS = [{"uri": "notes://a", "text": text, "mimeType": "text/plain"} for text in ("Hi", "gh")]
# The first entry whose key occurs in a request is the response.
_RESPONSES: dict[str, Json] = {
    '"initialize"': {"result": _INITIALIZE_RESULT},
    "page-2": {"result": {"tools": [_build_tool("typed", outputSchema={"type": "object"})]}},
    "tools/list": {
        "result": {"tools": [_build_tool("note", description="Notes.")], "nextCursor": "page-2"}
    },
    "resources/list": {"result": {"resources": [{"uri": "notes://a", "name": "a"}]}},
    "notes://a": {"result": {"contents": _TEXTS}},
    "notes://b": {"result": {"contents": [{"uri": "notes://b", "blob": "/wA="}]}},
    "refuse-low": _build_error(-32602),
    "refuse-high": _build_error(1),
    "tools/call": {"result": {"content": [{"type": "text", "text": "PID"}, _IMAGE, _LINK]}},
    "": _build_error(-32601),
}


def _build_shell_server(**settings: Any) -> Json:
    """Build the settings of a fast-starting MCP server in `sh`.

    It replaces "PID" with its process id, and exits on a request that contains "crash".
    """
    branches = "".join(
        f"*{shlex.quote(key)}*) rest={shlex.quote(dumps(response)[1:])};;\n"
        for key, response in _RESPONSES.items()
    ).replace("PID", "'$$'")
    script = f"""while read -r line; do
    case $line in *crash*) exit;; *'"id":'*) id=${{line#*'"id":'}};; *) continue;; esac
    case $line in {branches} esac
    printf '{{"jsonrpc":"2.0","id":%s,%s\\n' "${{id%%[!0-9]*}}" "$rest"
    done"""
    return {"command": "sh", "args": ["-c", script], **settings}


def _build_mcp_call(name: str, directive: str = "", field: str = "tool_name") -> ExecRequest:
    arguments = encode_members({"wish": directive})
    return build_exec_request(
        mcp={field: name, "provider": "wireproof-mcp", "arguments": arguments}
    )


async def _run_mcp_requests(gateway: Gateway, *exec_requests: ExecRequest, **fields: Any) -> Turn:
    reply = Reply(*(exec_request.step for exec_request in exec_requests), Text("Noted."))
    turn = await run_mcp_turn(gateway, reply, **fields)
    expect_completed(turn)
    return turn


def _get_process_id(call: ExecRequest) -> str:
    return "".join(part.text.text for part in decode_success(call, pb.McpResult.Success).parts[:1])


_SERVERS = {
    "first": _build_shell_server(),
    "second": _build_shell_server(),
    "third": _build_shell_server(toolPrefix="x_"),
    "off": _build_shell_server(enabled=False),
    "broken": {"command": "{home}/no-such-program"},
}


@contract(
    "cursor.several-mcp-servers",
    why=(
        "Tool names can collide between servers, and one failed server must not disable the others."
    ),
    setup=Setup("own-mcp-several", {"mcpServers": _SERVERS}),
    catches=DROP_EXEC_REQUESTS_FAULT,
    is_mostly_idle=True,
    **OPT_IN_SCOPE,
)
async def check_multiple_mcp_servers(gateway: Gateway) -> None:
    """A duplicate tool name is prefixed with its server's name.

    A server that fails to start is only logged.
    """
    calls = [
        _build_mcp_call("note"),
        _build_mcp_call("mcp_wireproof-mcp_second_note", field="name"),
    ]
    list_requests = [build_exec_request(list_resources={"server": name}) for name in ("", "second")]
    unknown_requests = [
        _build_mcp_call("off_note"),
        build_exec_request(read_resource={"server": "off", "uri": "notes://a"}),
    ]
    broken_server_request = build_exec_request(
        read_resource={"server": "broken", "uri": "notes://a"}
    )

    turn = await _run_mcp_requests(
        gateway, *calls, *list_requests, *unknown_requests, broken_server_request
    )

    names = [prefix + name for prefix in ("", "second_", "x_") for name in ("note", "typed")]
    declared_tools = [(tool.name, tool.description) for tool in turn.sent.functions]
    expect_equal("the tools", declared_tools, list(zip(names, ["Notes.", ""] * 3, strict=True)))
    expect(_get_process_id(calls[0]) != _get_process_id(calls[1]), "two servers", "one")
    server_names = [
        [
            resource.server
            for resource in decode_success(exec_request, pb.ExecSuccess.Resources).resources
        ]
        for exec_request in list_requests
    ]
    expect_equal("the resources' servers", server_names, [["first", "second", "third"], ["second"]])
    for exec_request, name in zip(
        [*unknown_requests, broken_server_request], ("off_note", "off", "broken"), strict=True
    ):
        expect(
            name in exec_request.error_text, f"a failure that names {name}", exec_request.replies
        )
    expect("'broken' failed" in gateway.read_log(), "the broken server in the log", "no such entry")


@contract(
    "cursor.mcp-server-lives-on",
    why="A server may be stateful, so it is restarted only after it exits.",
    setup=Setup("own-mcp-one", {"mcpServers": {"notes": _build_shell_server()}}),
    catches=DROP_EXEC_REQUESTS_FAULT,
    is_mostly_idle=True,
    **OPT_IN_SCOPE,
)
async def check_mcp_server_lifetime(gateway: Gateway) -> None:
    """Every content type is forwarded.

    A server process is reused across errors and turns until it crashes.
    """
    first_call, second_call, post_crash_call = (
        _build_mcp_call("note"),
        _build_mcp_call("note"),
        _build_mcp_call("note"),
    )
    failures = [
        _build_mcp_call("note", "refuse-low"),
        _build_mcp_call("note", "refuse-high"),
        _build_mcp_call("typed"),
    ]
    text_request, binary_request = (
        build_exec_request(read_resource={"server": "notes", "uri": f"notes://{name}"})
        for name in "ab"
    )
    crash_call = _build_mcp_call("note", "crash")

    await _run_mcp_requests(gateway, first_call, *failures, text_request, binary_request)
    await _run_mcp_requests(gateway, second_call, crash_call, post_crash_call)
    no_tools_turn = await _run_mcp_requests(gateway, tools=TOOLS, tool_choice="none")

    parts = decode_success(first_call, pb.McpResult.Success).parts
    image = pb.McpResult.Image(
        data=base64.b64decode(RED_IMAGE.data), media_type=RED_IMAGE.media_type
    )
    expect(len(parts) == 3 and parts[1].image == image, "text, an image and a link", parts)
    expect("notes://tides" in parts[2].text.text, "the link as text", parts[2])
    expect_exec_result(text_request, pb.ExecSuccess.Resource(media_type="text/plain", text="High"))
    expect_exec_result(binary_request, pb.ExecSuccess.Resource(data=b"\xff\0"))
    for exec_request in (*failures, crash_call):
        expect(exec_request.error_text, "a failure", exec_request.replies)
    same_process_flags = [
        _get_process_id(call) == _get_process_id(first_call)
        for call in (second_call, post_crash_call)
    ]
    expect_equal(
        "that it is the same server, before and after a crash:", same_process_flags, [True, False]
    )
    expect_equal("the tools when none may be called", no_tools_turn.sent.functions, [])
