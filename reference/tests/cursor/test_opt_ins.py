import asyncio
import sys

import psutil
import pytest

from reference.adapters.cursor import agent_pb2
from reference.adapters.cursor.local import LocalFeatures
from reference.adapters.cursor.local import local_pb2 as pb
from reference.adapters.cursor.values import encode_fields
from reference.model.errors import ProxyError
from reference.tests.cursor.runs import build_cursor_adapter

COUNTER_SERVER_SCRIPT = """
import os
from mcp.server import MCPServer

server, total = MCPServer("counter"), []

@server.tool()
def add(number: int) -> str:
    total.append(number)
    return str(sum(total))

@server.tool()
def crash() -> str:
    os._exit(1)

server.run()
"""


def build_local_features(**settings):
    return LocalFeatures(build_cursor_adapter(**settings).settings).open_turn()


async def run_flow(flow):
    try:
        command = next(flow)
        while True:
            try:
                command = flow.send(await command.start())
            except ProxyError as error:
                command = flow.throw(error)
    except StopIteration as stop:
        return stop.value


async def execute_request(local_turn, **request):
    """Return the last result, or the error message."""
    exec_request = agent_pb2.Exec.FromString(pb.Request(id=7, **request).SerializeToString())
    messages = await run_flow(local_turn.execute_request(exec_request))
    error_message = agent_pb2.ClientMessage.FromString(messages[0]).exec_control.throw.error
    return error_message or pb.ClientMessage.FromString(messages[-1]).result


async def wait_for_child_exit(existing_children):
    async with asyncio.timeout(20):
        while set(psutil.Process().children()) - existing_children:  # noqa: ASYNC110 - no event signals it
            await asyncio.sleep(0.01)
    await asyncio.sleep(0.01)  # for the loop to close their pipes


@pytest.fixture
def existing_children():
    return set(psutil.Process().children())


@pytest.fixture
def native_features():
    with build_local_features(nativeLocalExec="on") as local_turn:
        yield local_turn


async def test_command_environment_omits_proxy_keys(native_features, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "secret")

    result = await execute_request(
        native_features, shell=pb.Shell(command='echo "[$SOME_API_KEY]"; exit 3')
    )

    assert (result.shell.failure.stdout, result.shell.failure.exit_code) == ("[]\n", 3)


async def test_command_is_killed_on_timeout(native_features, existing_children):
    assert "stopped" in await execute_request(
        native_features, shell=pb.Shell(command="sleep 60", timeout_ms=10)
    )
    await wait_for_child_exit(existing_children)


async def test_background_shell_accepts_input_and_ends_with_turn(tmp_path, existing_children):
    with build_local_features(nativeLocalExec="on") as local_turn:
        shell = pb.Shell(command="cat > typed", directory=str(tmp_path))
        start_result = (
            await execute_request(local_turn, background_shell=shell)
        ).background_shell.success
        await execute_request(
            local_turn, shell_stdin=pb.Stdin(shell_id=start_result.shell_id, text="hello")
        )
        wait_command = pb.Shell(
            command="until [ -s typed ]; do sleep 0.01; done", directory=str(tmp_path)
        )
        await execute_request(local_turn, shell=wait_command)

    await wait_for_child_exit(existing_children)
    assert (tmp_path / "typed").read_text() == "hello"


async def test_grep_supports_three_modes(native_features, tmp_path):
    (tmp_path / "a.py").write_text("One\ntwo\none\n")
    (tmp_path / "b.txt").write_text("one\n")

    async def search_files(mode):
        grep = pb.Grep(
            pattern="one", path=str(tmp_path), glob="*.py", output_mode=mode, ignore_case=True
        )
        return (await execute_request(native_features, grep=grep)).grep.success.workspaces[
            str(tmp_path)
        ]

    assert [line.number for line in (await search_files("")).content.files[0].lines] == [1, 3]
    assert (await search_files("count")).counts.matches == 2
    assert (await search_files("files_with_matches")).files.files == [str(tmp_path / "a.py")]


async def test_failures_are_reported_to_model(native_features, tmp_path):
    assert "No such file" in await execute_request(
        native_features, read=pb.Path(path=str(tmp_path / "gone"))
    )
    assert "regular file" in await execute_request(
        native_features, read=pb.Path(path=str(tmp_path))
    )
    assert "unterminated" in await execute_request(
        native_features, grep=pb.Grep(pattern="(", path=str(tmp_path))
    )
    assert "http or https URL" in await execute_request(
        native_features, fetch=pb.Fetch(url=tmp_path.as_uri())
    )


@pytest.mark.parametrize(
    ("command", "error_text"),
    [
        ("exit 2", "status 2"),
        ("echo words", "JSON"),
        ("""echo '{"error":"No screen."}'""", "screen"),
    ],
)
async def test_desktop_executor_failure_is_reported(command, error_text):
    with build_local_features(desktopExecutor={"computerUseCommand": command}) as local_turn:
        assert error_text in await execute_request(local_turn, computer_use=pb.ComputerUse())


async def test_mcp_server_keeps_state_and_restarts_after_exit():
    pytest.importorskip("mcp")
    servers = {
        "counter": {
            "command": sys.executable,
            "args": ["-c", COUNTER_SERVER_SCRIPT],
            "toolPrefix": "c_",
        },
        "broken": {"command": sys.executable, "args": ["-c", "pass"]},
    }

    async def call_tool(local_turn, name, **arguments):
        request = agent_pb2.McpCall(name=name, arguments=encode_fields(arguments))
        result = await execute_request(local_turn, mcp=request.SerializeToString())
        if isinstance(result, str):
            return None
        return agent_pb2.McpResult.FromString(result.mcp).success.content[0].text.text

    local_features = LocalFeatures(build_cursor_adapter(mcpServers=servers).settings)
    await run_flow(local_features.load_servers())

    with local_features.open_turn() as local_turn:
        assert [tool.name for tool in await run_flow(local_turn.list_tools())] == [
            "c_add",
            "c_crash",
        ]
        assert [await call_tool(local_turn, "c_add", number=2) for _ in range(2)] == ["2", "4"]
        assert await call_tool(local_turn, "c_crash") is None
        assert await call_tool(local_turn, "c_add", number=2) == "2"
