"""Tools that a vendor defines and the client executes, and Chat's legacy `functions`."""

from dataclasses import dataclass

from conformance.harness.assertions import (
    expect,
    expect_calls,
    expect_equal,
    expect_in_order,
)
from conformance.harness.contract import RESPONSES, SHOULD, contract, each
from conformance.harness.fault_injection import DropKey, Rewrite
from conformance.harness.gateway import Gateway, PermittedRejection
from conformance.harness.helpers import (
    QUESTION,
    STREAM_MODES,
    UPSTREAM_LABEL,
    WEATHER_TOOL,
    build_weather_call,
    expect_fields,
)
from conformance.harness.turn import Turn
from conformance.model import sources
from conformance.model.conversation import RawItem
from conformance.model.json_data import (
    Json,
    as_object,
    as_objects,
    as_string,
    get_path,
    parse_json,
    walk_objects,
)
from conformance.model.legs import Leg
from conformance.model.script import Reply, ToolCall

_TOOL_OUTPUT = "marker-5c1e"
_MESSAGES_TOOLS: dict[str, tuple[Json, Json]] = {
    "bash": ({"type": "bash_20250124", "name": "bash"}, {"command": "ls"}),
    "editor": (
        {"type": "text_editor_20250728", "name": "str_replace_based_edit_tool"},
        {"command": "str_replace", "path": "a.py", "old_str": "a", "new_str": "b"},
    ),
    "memory": (
        {"type": "memory_20250818", "name": "memory"},
        {"command": "view", "path": "/memories"},
    ),
}


@dataclass(frozen=True)
class _ResponsesTool:
    """A tool type, a call's `arguments` in the item field `field`, and the output item's fields."""

    type: str
    field: str
    arguments: Json
    output_fields: Json


_COMMAND_OUTPUT = {
    "stdout": _TOOL_OUTPUT,
    "stderr": "",
    "outcome": {"type": "exit", "exit_code": 0},
}
_RESPONSES_TOOLS = {
    "shell": _ResponsesTool("shell", "action", {"commands": ["ls"]}, {"output": [_COMMAND_OUTPUT]}),
    "local-shell": _ResponsesTool(
        "local_shell", "action", {"command": ["ls"]}, {"output": _TOOL_OUTPUT}
    ),
    "apply-patch": _ResponsesTool(
        "apply_patch",
        "operation",
        {"type": "create_file", "path": "a.py", "diff": "+pass\n"},
        {"status": "completed", "output": _TOOL_OUTPUT},
    ),
}


def _expect_declared_arguments(turn: Turn, name: str, arguments: Json) -> None:
    """Assert that the upstream function `name` declares every key of `arguments`.

    Raises `PermittedRejection` if the gateway chose a name or schema that a script cannot call.
    """
    expect(turn.sent.functions, f"a function for {name} upstream", "none")
    tool = turn.sent.find_tool(name)
    if tool is None:
        raise PermittedRejection(f"the gateway renamed {name} to {turn.sent.functions[0].name}")
    properties = as_object(get_path(tool.schema, "properties"))
    expect(properties, f"a schema for {name}", "no properties")
    if not arguments.keys() <= properties.keys():
        raise PermittedRejection(f"{name} has a schema of the gateway's own: {list(properties)}")


def _expect_replayed_call(turn: Turn) -> None:
    expect_equal("the number of calls upstream", len(turn.sent.calls), 1)
    expect_in_order(
        UPSTREAM_LABEL, " ".join(result.text for result in turn.sent.results), _TOOL_OUTPUT
    )


@contract(
    "client-tools.messages",
    level=SHOULD,
    why="The client executes these tools, but sends no schema: it is built into Claude.",
    source=sources.MESSAGES_REQUEST,
    passthrough=False,
    dialects=("messages",),
    catches=DropKey(Leg.TO_GATEWAY, "tools"),
)
@each(tool=_MESSAGES_TOOLS)
async def check_messages_client_tool(gateway: Gateway, tool: tuple[Json, Json]) -> None:
    """Anthropic's bash, text editor and memory tools become functions with a schema."""
    spec, arguments = tool
    call = ToolCall(spec["name"], arguments)

    turn = await gateway.ask(QUESTION, tools=[RawItem(spec)], upstream=Reply(call), may_reject=True)

    _expect_declared_arguments(turn, call.name, arguments)
    expect_calls(turn, [call])


@contract(
    "client-tools.responses",
    level=SHOULD,
    why="Agent SDKs execute these tools, and recognise a call only by the type of its item.",
    source=sources.RESPONSES_INPUT_ITEM,
    passthrough=False,
    dialects=RESPONSES,
    catches=Rewrite(Leg.TO_CLIENT, "(shell|patch)_call", "other_call"),
)
@each(tool=_RESPONSES_TOOLS)
async def check_responses_client_tool(gateway: Gateway, tool: _ResponsesTool) -> None:
    """A call to `shell`, `local_shell` or `apply_patch` returns as its own item, and replays."""
    reply = Reply(ToolCall(tool.type, tool.arguments))
    tools = [RawItem({"type": tool.type})]

    turn = await gateway.ask(QUESTION, tools=tools, upstream=reply, may_reject=True)

    _expect_declared_arguments(turn, tool.type, tool.arguments)
    events = [event.body for event in turn.events]
    output_items = as_objects(
        [event.get("item") for event in events if event.get("type") == "response.output_item.done"]
    )
    items = [item for item in output_items if item.get("type") == f"{tool.type}_call"]
    expect(len(items) == 1, f"one {tool.type}_call item", output_items)
    expect_fields(items[0].get(tool.field), tool.arguments)

    output = {"type": f"{tool.type}_call_output", "call_id": items[0].get("call_id")}
    history = map(RawItem, [*output_items, output | tool.output_fields])
    _expect_replayed_call(await gateway.ask(QUESTION, *history, tools=tools))


@contract(
    "client-tools.legacy-functions",
    level=SHOULD,
    why="A client that sends `functions` reads `function_call`, and ignores `tool_calls`.",
    source=sources.CHAT_REQUEST,
    passthrough=False,
    dialects=("chat",),
    catches=DropKey(Leg.TO_CLIENT, "function_call"),
)
@each(stream=STREAM_MODES)
async def check_legacy_functions(gateway: Gateway, stream: bool) -> None:
    """Chat's `functions` reach the model, a call returns as `function_call`, and it replays."""
    call = build_weather_call()
    extra = {"functions": [{"name": call.name, "parameters": WEATHER_TOOL.schema}]}

    turn = await gateway.ask(
        QUESTION, extra=extra, upstream=Reply(call), stream=stream, may_reject=True
    )

    nodes = walk_objects([event.body for event in turn.events] or turn.document)
    fragments = as_objects([node.get("function_call") for node in nodes])
    function_call = {
        field: "".join(as_string(fragment.get(field)) for fragment in fragments)
        for field in ("name", "arguments")
    }
    actual_call = function_call["name"], parse_json(function_call["arguments"])
    expect_equal("`function_call`", actual_call, (call.name, call.arguments))
    expect_equal("`finish_reason`", turn.stop_reason, "function_call")

    history = (
        RawItem({"role": "assistant", "content": None, "function_call": function_call}),
        RawItem({"role": "function", "name": call.name, "content": _TOOL_OUTPUT}),
    )
    _expect_replayed_call(await gateway.ask(QUESTION, *history, extra=extra))
