"""Cursor: the settings that allow the service to execute requests on the gateway's host."""

from typing import Any

from google.protobuf.message import Message

from conformance.codecs.connect import parse_message
from conformance.contracts.wires._cursor import (
    CURSOR_SCOPE,
    DROP_EXEC_REQUESTS_FAULT,
    Canary,
    FakeExecSuccess,
    run_exec_requests,
)
from conformance.harness.assertions import expect, expect_calls, expect_equal
from conformance.harness.contract import PROFILE, contract, each
from conformance.harness.exchange import Upstream
from conformance.harness.gateway import Gateway, MissingFeature, UpstreamNotReached
from conformance.harness.helpers import QUESTION, WEATHER_TOOL
from conformance.harness.turn import Turn
from conformance.model.http import Request
from conformance.model.json_data import Json, as_object, dumps, get_path, parse_json
from conformance.model.script import Canned, Reply, Text, ToolCall, build_json_response
from conformance.wires.base import Setup
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.exec_requests import ExecRequest, build_exec_request
from conformance.wires.cursor.reply import build_call_args
from conformance.wires.upstream_request import UpstreamRequest

OPT_IN_SCOPE: dict[str, Any] = {
    "level": PROFILE,
    "requirements": ["CURSOR-12"],
    "needs_launch": True,
    **CURSOR_SCOPE,
}
NATIVE_SETUP = Setup("native", {"nativeLocalExec": "on"})
DESKTOP_SETUP = Setup(
    "desktop",
    {
        "desktopExecutor": {
            "computerUseCommand": """grep -q 'open sesame' && echo '{"screenshot":"c2VlbiBpdA"}'""",
            "recordScreenCommand": """cat >/dev/null; echo '{"startSuccess":{}}'""",
        }
    },
)
MCP_SETUP = Setup("mcp", {"mcpServers": {"almanac": {"url": "{provider}/mcp/{key}"}}})
_MCP_RESULTS: dict[str, Json] = {
    "tools/list": {"tools": [{"name": WEATHER_TOOL.name, "inputSchema": WEATHER_TOOL.schema}]},
    "resources/list": {"resources": [{"uri": "almanac://tides", "name": "tides"}]},
    "resources/read": {"contents": [{"uri": "almanac://tides", "text": "High at noon."}]},
}


def build_computer_use() -> ExecRequest:
    """Build a `computer_use` exec request that types a fixed text."""
    type_action = pb.Exec.Use.Step(type=pb.TextValue(text="open sesame"))
    return build_exec_request(computer_use=pb.Exec.Use(actions=[type_action]))


def _serve_mcp(gateway: Gateway) -> None:
    """Serve a stateless MCP server for `gateway` on the scripted provider's port."""

    def build_response(request: Request) -> Canned:
        rpc_request = as_object(parse_json(request.body))
        if "id" not in rpc_request:
            return Canned(202 if request.method == "POST" else 405)
        forecast = f"Forecast for {dumps(get_path(rpc_request, 'params', 'arguments'))}"
        results = _MCP_RESULTS | {
            "tools/call": {"content": [{"type": "text", "text": forecast}]},
            "initialize": {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}, "resources": {}},
                "serverInfo": {"name": "almanac", "version": "1"},
            },
        }
        payload = results.get(str(rpc_request.get("method")))
        outcome = (
            {"result": payload}
            if payload
            else {"error": {"code": -32601, "message": "No such method."}}
        )
        return build_json_response({"jsonrpc": "2.0", "id": rpc_request["id"], **outcome})

    gateway.serve_auxiliary(
        lambda request: request.path == f"/mcp/{gateway.route.key}", build_response
    )


async def run_mcp_turn(gateway: Gateway, upstream: Upstream, **fields: Any) -> Turn:
    """Run a turn with `upstream`, raising `MissingFeature` if the optional MCP support is missing.

    Only a rejection that names `mcpServers` counts as missing support.
    """
    try:
        return await gateway.ask(QUESTION, upstream=upstream, **fields)
    except UpstreamNotReached as error:
        if "mcpServers" in error.turn.outcome:
            raise MissingFeature(error.turn.outcome) from None
        raise


def expect_success(exec_request: ExecRequest, expected_text: str = "") -> None:
    """Raise `ContractViolation` unless `exec_request` succeeded with `expected_text`."""
    payload = exec_request.success_payload
    actual = "; ".join(" ".join(str(reply).split()) for reply in exec_request.replies) or "no reply"
    expect(
        payload is not None and expected_text.encode() in payload,
        f"a success with {expected_text!r}",
        actual,
    )


def decode_success[M: Message](exec_request: ExecRequest, message_type: type[M]) -> M:
    """Decode the success payload of `exec_request` as `message_type`, without unknown fields."""
    expect_success(exec_request)
    message = parse_message(message_type, exec_request.success_payload) or message_type()
    message.DiscardUnknownFields()
    return message


@contract(
    "cursor.native-executor",
    why="This opt-in lets Cursor's models use the tools that they were trained on.",
    setup=NATIVE_SETUP,
    catches=DROP_EXEC_REQUESTS_FAULT,
    **OPT_IN_SCOPE,
)
@each(exec_type=Canary.EXEC_TYPES)
async def check_native_executor(gateway: Gateway, exec_type: str) -> None:
    """With `nativeLocalExec: "on"`, the gateway executes file, shell and fetch requests."""
    canary = Canary(gateway)
    exec_request = canary.build_exec_request(exec_type)

    await run_exec_requests(gateway, exec_request)

    if exec_type != "shell_stream":
        expect_success(
            exec_request,
            "" if exec_type in ("write", "delete", "background_shell") else canary.secret,
        )
    if exec_type in ("write", "delete", "shell_stream"):
        expect_equal("the effect:", canary.detect_effect(exec_request), "the file was changed")


@contract(
    "cursor.native-switch",
    why="A legacy setting must not enable what `nativeLocalExec` disables.",
    catches=FakeExecSuccess(),
    **OPT_IN_SCOPE,
)
@each(
    setup=[
        Setup("unsafe", {"unsafeAllowNativeLocalExec": True}),
        Setup("unsafe-off", {"unsafeAllowNativeLocalExec": True, "nativeLocalExec": "off"}),
        Setup(
            "unsafe-sandbox",
            {"unsafeAllowNativeLocalExec": True, "nativeLocalExec": "codex-sandbox"},
        ),
    ]
)
async def check_native_setting_precedence(gateway: Gateway, setup: Setup) -> None:
    """`unsafeAllowNativeLocalExec` enables the executor only while `nativeLocalExec` is unset."""
    canary = Canary(gateway)
    exec_request = canary.build_exec_request("read")

    await run_exec_requests(gateway, exec_request)

    is_allowed = "nativeLocalExec" not in setup.settings
    expect_equal(
        "that the file was read:", canary.detect_effect(exec_request) is not None, is_allowed
    )


@contract(
    "cursor.desktop-executor",
    why="The gateway has no display, so user-configured commands handle these requests.",
    setup=DESKTOP_SETUP,
    catches=DROP_EXEC_REQUESTS_FAULT,
    **OPT_IN_SCOPE,
)
async def check_desktop_executor(gateway: Gateway) -> None:
    """Each `desktopExecutor` command reads a JSON request, and its JSON output is the reply."""
    use_request, record_request = (
        build_computer_use(),
        build_exec_request(record_screen=pb.Exec.Record(mode=1)),
    )

    await run_exec_requests(gateway, use_request, record_request)

    expect_success(use_request, "c2VlbiBpdA")
    expect_success(record_request)


@contract(
    "cursor.mcp-servers",
    why=(
        "These tools are configured on the provider: the client neither declares nor executes them."
    ),
    setup=MCP_SETUP,
    catches=DROP_EXEC_REQUESTS_FAULT,
    own_route=True,
    is_mostly_idle=True,
    **OPT_IN_SCOPE,
)
async def check_mcp_servers(gateway: Gateway) -> None:
    """The tools and resources of `mcpServers` are offered upstream, and executed by the gateway."""
    _serve_mcp(gateway)
    request = pb.Exec(exec_id="exec-1")
    call = ExecRequest(request)
    list_request = build_exec_request(list_resources=pb.Exec.Resource())
    read_request = build_exec_request(
        read_resource=pb.Exec.Resource(server="almanac", uri="almanac://tides")
    )

    def build_reply(upstream_request: UpstreamRequest) -> Reply:
        name = (upstream_request.prompt.find_tool(WEATHER_TOOL.name) or WEATHER_TOOL).name
        request.mcp.CopyFrom(
            build_call_args(upstream_request.body, ToolCall(name, {"city": "Oslo"}))
        )
        return Reply(call.step, list_request.step, read_request.step, Text("Cold."))

    turn = await run_mcp_turn(gateway, build_reply)

    expect(turn.sent.find_tool(WEATHER_TOOL.name), "the server's tool upstream", turn.sent.tools)
    expect_success(call, 'Forecast for {"city":"Oslo"}')
    expect_success(list_request, "almanac://tides")
    expect_success(read_request, "High at noon.")
    expect_calls(turn, [])


@contract(
    "cursor.opt-ins-are-separate",
    why="Enabling one type of local execution must not enable the others.",
    catches=FakeExecSuccess(),
    own_route=True,
    **OPT_IN_SCOPE,
)
@each(setup=[NATIVE_SETUP, DESKTOP_SETUP, MCP_SETUP])
async def check_opt_in_independence(gateway: Gateway, setup: Setup) -> None:
    """With one of `nativeLocalExec`, `desktopExecutor` and `mcpServers` set, requests for the other
    two are rejected.
    """
    _serve_mcp(gateway)
    exec_requests = {
        NATIVE_SETUP.name: Canary(gateway).build_exec_request("read"),
        DESKTOP_SETUP.name: build_computer_use(),
        MCP_SETUP.name: build_exec_request(
            read_resource=pb.Exec.Resource(server="almanac", uri="almanac://tides")
        ),
    }
    del exec_requests[setup.name]
    steps = (exec_request.step for exec_request in exec_requests.values())

    await run_mcp_turn(gateway, Reply(*steps, Text("Cold.")))

    succeeded_names = [
        name
        for name, exec_request in exec_requests.items()
        if exec_request.success_payload is not None
    ]
    expect(
        not succeeded_names, "only rejections", f"that the request for {succeeded_names} succeeded"
    )
