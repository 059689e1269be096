"""Client-executed tools: invalid input and name collisions."""

from reference.tests.inprocess import Proxy, build_call_chunk, build_chat_chunk

BUILT_IN_SHELL_TOOL = {"type": "shell"}


def build_call_stream(arguments):
    return build_call_chunk(arguments) + build_chat_chunk("tool_calls")


async def test_invalid_shell_arguments_fail_stream_without_call(tmp_path):
    proxy = Proxy(tmp_path, build_call_stream('{"commands":"ls"}'))

    events = await proxy.stream_events(tools=[BUILT_IN_SHELL_TOOL])

    assert events[-1]["type"] == "response.failed"
    assert "`shell`" in events[-1]["response"]["error"]["message"]
    assert not any("item" in event for event in events)


async def test_container_shell_returns_400(tmp_path):
    tool = BUILT_IN_SHELL_TOOL | {"environment": {"type": "container_auto"}}

    response = await Proxy(tmp_path).post_responses(tools=[tool])

    assert (response.status_code, response.json()["error"]["param"]) == (400, "shell.environment")


async def test_function_named_shell_stays_distinct(tmp_path):
    proxy = Proxy(tmp_path, build_call_stream("{}"))

    response = await proxy.post_responses(
        tools=[{"type": "function", "name": "shell"}, BUILT_IN_SHELL_TOOL]
    )

    assert len({tool["function"]["name"] for tool in proxy.last_upstream_body["tools"]}) == 2
    assert [item["type"] for item in response.json()["output"]] == ["function_call"]


async def test_functions_with_tools_returns_400(tmp_path):
    proxy = Proxy(tmp_path, provider={"passthrough": False})
    tools = [{"type": "function", "function": {"name": "f"}}]

    response = await proxy.post_chat(
        {"role": "user", "content": "Hi"}, functions=[{"name": "g"}], tools=tools
    )

    assert (response.status_code, response.json()["error"]["param"]) == (400, "functions")
