"""The tool types of Codex CLI, on wires that support only plain functions."""

from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_in_order
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract
from conformance.harness.fault_injection import DropKey, Rewrite, override_prompt, transform_items
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    NON_RESPONSES_WIRES,
    QUESTION,
    UPSTREAM_LABEL,
    build_object_schema,
    get_declared_tool,
)
from conformance.harness.turn import Turn
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import Prompt, RawItem, Tool, result
from conformance.model.errors import ContractViolation
from conformance.model.json_data import Json, as_object, dumps
from conformance.model.legs import Leg
from conformance.model.script import Reply, ToolCall
from conformance.upstream.provider import Scripted
from conformance.wires.upstream_request import UpstreamRequest

_CONTRACT_SCOPE: Json = {"wires": NON_RESPONSES_WIRES, "dialects": RESPONSES}
_PATCH = '*** Begin Patch\n*** Add File: a.py\n+print("hé\\n")\n*** End Patch'
_GRAMMAR = 'start: "*** Begin Patch" LF hunk+ "*** End Patch"'
_APPLY_PATCH_TOOL = {
    "type": "custom",
    "name": "apply_patch",
    "description": "Edits files.",
    "format": {"type": "grammar", "syntax": "lark", "definition": _GRAMMAR},
}
_TOOL_SEARCH_TOOL = {
    "type": "tool_search",
    "execution": "client",
    "description": "Finds more tools.",
    "parameters": build_object_schema(query={"type": "string"}),
}


def _build_function(name: str, description: str) -> Json:
    parameters = build_object_schema(text={"type": "string"})
    fields = {"description": description, "strict": False, "parameters": parameters}
    return {"type": "function", "name": name, **fields}


def _build_namespace(name: str, *tools: Json) -> Json:
    return {"type": "namespace", "name": name, "description": "A server.", "tools": list(tools)}


_DEMO_NAMESPACE = _build_namespace("mcp__demo", _build_function("echo", "Says it back."))


def _find_tool(prompt: Prompt, description: str) -> Tool | None:
    """Return the tool of `prompt` that has `description`; the gateway may have renamed it."""
    return next((tool for tool in prompt.functions if description in tool.description), None)


def _script_call(description: str, value: str) -> Scripted:
    """Script a call to the tool that has `description`, with `value` as its only argument."""

    def build_reply(upstream_request: UpstreamRequest) -> Reply:
        tool = _find_tool(upstream_request.prompt, description)
        parameters = list(as_object(tool.schema.get("properties"))) if tool else []
        return (
            Reply(ToolCall(tool.name, {parameters[0]: value})) if tool and parameters else Reply()
        )

    return build_reply


def _get_single_call(turn: Turn, description: str) -> tuple[str, str | None, str, object]:
    if not _find_tool(turn.sent, description):
        raise ContractViolation(
            f"the tool that {description!r} describes", f"only {turn.sent.tools}"
        )
    expect_completed(turn)
    expect(len(turn.executable_calls) == 1, "one call", turn.executable_calls)
    call = turn.executable_calls[0]
    return call.kind, call.namespace, call.name, call.arguments


@contract(
    "codex.custom-tool",
    level=MUST,
    why="Codex does not run `apply_patch` when it is returned as a function call.",
    source=sources.RESPONSES_CUSTOM_CALL,
    after=["tools.call"],
    catches=Rewrite(Leg.TO_CLIENT, '"custom_tool_call"', '"function_call"'),
    **_CONTRACT_SCOPE,
)
async def check_custom_tool(gateway: Gateway) -> None:
    """A custom tool is declared, and its call is returned as a custom call with the raw input."""
    upstream = _script_call("Edits files.", _PATCH)

    turn = await gateway.ask(
        QUESTION, tools=[RawItem(_APPLY_PATCH_TOOL)], upstream=upstream, may_reject=True
    )

    expect_equal(
        "the call", _get_single_call(turn, "Edits files."), ("custom", None, "apply_patch", _PATCH)
    )


@contract(
    "codex.custom-tool-history",
    level=MUST,
    why="The model would not know that its patch was applied, and would apply it again.",
    source=sources.RESPONSES_CUSTOM_CALL,
    after=["codex.custom-tool", "history.round-trip"],
    catches=Rewrite(Leg.TO_GATEWAY, "Patched a.py.", "."),
    **_CONTRACT_SCOPE,
)
async def check_custom_tool_history(gateway: Gateway) -> None:
    """An earlier custom call, and its output, reach the provider."""
    upstream = _script_call("Edits files.", _PATCH)
    first_turn = await gateway.ask(
        QUESTION, tools=[RawItem(_APPLY_PATCH_TOOL)], upstream=upstream, may_reject=True
    )
    _get_single_call(first_turn, "Edits files.")
    output = {"call_id": first_turn.executable_calls[0].id, "output": "Patched a.py."}

    second_turn = await gateway.follow_up(
        first_turn, RawItem({"type": "custom_tool_call_output", **output})
    )

    expect_in_order(UPSTREAM_LABEL, second_turn.sent.all_text, "Patched a.py.")
    history_text = (
        dumps([call.arguments for call in second_turn.sent.calls]) + second_turn.sent.all_text
    )
    expect("Add File: a.py" in history_text, "the patch in the history", history_text)


@contract(
    "codex.custom-tool-grammar",
    level=SHOULD,
    why="A model that was not trained on the patch format can learn it only from the grammar.",
    after=["codex.custom-tool"],
    catches=DropKey(Leg.TO_GATEWAY, "format"),
    **_CONTRACT_SCOPE,
)
async def check_custom_tool_grammar(gateway: Gateway) -> None:
    """The model is shown the format that a custom tool's input must have."""
    prompt = (await gateway.ask(QUESTION, tools=[RawItem(_APPLY_PATCH_TOOL)], may_reject=True)).sent

    tool = get_declared_tool(prompt, "apply_patch")
    visible_text = tool.description + dumps(tool.schema) + prompt.all_text
    expect("*** Begin Patch" in visible_text, "the format in the request", tool)


@contract(
    "codex.namespace",
    level=MUST,
    why="Codex rejects a flat name with 'unsupported call', so no MCP tool can run.",
    source=(sources.RESPONSES_NAMESPACE_TOOL, sources.RESPONSES_FUNCTION_CALL),
    after=["tools.call"],
    catches=DropKey(Leg.TO_CLIENT, "namespace"),
    **_CONTRACT_SCOPE,
)
async def check_namespace(gateway: Gateway) -> None:
    """Of two tools with one name, the called one is returned with its own namespace."""
    other_namespace = _build_namespace("mcp__other", _build_function("echo", "Shouts it back."))
    tools = [RawItem(other_namespace), RawItem(_DEMO_NAMESPACE)]

    turn = await gateway.ask(
        QUESTION, tools=tools, upstream=_script_call("Says it back.", "hi"), may_reject=True
    )

    expected = ("function", "mcp__demo", "echo", {"text": "hi"})
    expect_equal("the call", _get_single_call(turn, "Says it back."), expected)


@contract(
    "codex.namespace-long-name",
    level=MUST,
    why="A server name joined to a tool name can exceed 64 characters, which providers reject.",
    source=(sources.RESPONSES_NAMESPACE_TOOL, sources.CHAT_FUNCTION),
    after=["codex.namespace"],
    expected_violations=["OC3"],
    catches=DropKey(Leg.TO_CLIENT, "namespace"),
    **_CONTRACT_SCOPE,
)
async def check_long_namespaced_name(gateway: Gateway) -> None:
    """A long combination of namespace and name is accepted, and is returned unchanged."""
    namespace, name = (
        "mcp__company_knowledge_base_production",
        "search_all_internal_documents_by_topic",
    )
    tools = [RawItem(_build_namespace(namespace, _build_function(name, "Searches it all.")))]

    turn = await gateway.ask(
        QUESTION, tools=tools, upstream=_script_call("Searches it all.", "hi"), may_reject=True
    )

    expected = ("function", namespace, name, {"text": "hi"})
    expect_equal("the call", _get_single_call(turn, "Searches it all."), expected)


@contract(
    "codex.namespace-history",
    level=MUST,
    why="A model that sees its call under another name then calls that name, which fails.",
    source=(sources.RESPONSES_NAMESPACE_TOOL, sources.RESPONSES_FUNCTION_CALL),
    needs=Can.CALL_HISTORY,
    after=["codex.namespace", "history.round-trip"],
    catches=Rewrite(Leg.TO_GATEWAY, r'"namespace": ?"mcp__demo",', ""),
    **_CONTRACT_SCOPE,
)
async def check_namespace_history(gateway: Gateway) -> None:
    """An earlier namespaced call has, in the history, the name under which it is declared."""
    first_turn = await gateway.ask(
        QUESTION,
        tools=[RawItem(_DEMO_NAMESPACE)],
        upstream=_script_call("Says it", "hi"),
        may_reject=True,
    )
    _get_single_call(first_turn, "Says it")

    prompt = (
        await gateway.follow_up(first_turn, result(first_turn.executable_calls[0], "hi"))
    ).sent

    tool = _find_tool(prompt, "Says it")
    expect_equal("the replayed calls", [call.name for call in prompt.calls], [tool and tool.name])


@contract(
    "codex.additional-tools",
    level=MUST,
    why="For most of its models Codex sends every tool this way, so the model would have none.",
    source=sources.RESPONSES_INPUT_ITEM,
    after=["codex.custom-tool"],
    catches=transform_items(lambda items: items[1:]),
    **_CONTRACT_SCOPE,
)
async def check_additional_tools(gateway: Gateway) -> None:
    """Tools in an `additional_tools` item, with no `tools` field, are declared and callable."""
    exec_tool = {"type": "custom", "name": "exec", "description": "Runs JavaScript."}
    tools = [_build_namespace("functions", exec_tool, _build_function("wait", "Waits for a cell."))]
    item = RawItem({"type": "additional_tools", "role": "developer", "tools": tools})

    turn = await gateway.ask(
        item, QUESTION, upstream=_script_call("Runs JavaScript.", "text(1)"), may_reject=True
    )

    call_type, namespace, *call = _get_single_call(turn, "Runs JavaScript.")
    expect_equal("the call", [call_type, *call], ["custom", "exec", "text(1)"])
    expect(namespace in (None, "functions"), "the namespace 'functions', or none", namespace)


@contract(
    "codex.tool-search",
    level=SHOULD,
    why="For a model with `supports_search_tool`, Codex reaches MCP tools only through it.",
    source=sources.RESPONSES_TOOL_SEARCH_CALL,
    requirements=["RESP-6"],
    after=["tools.call"],
    catches=override_prompt(tools=()),
    **_CONTRACT_SCOPE,
)
async def check_tool_search(gateway: Gateway) -> None:
    """`tool_search` is declared, and its call is returned as a search with object arguments."""
    upstream = _script_call("Finds more tools.", "echo")

    turn = await gateway.ask(
        QUESTION, tools=[RawItem(_TOOL_SEARCH_TOOL)], upstream=upstream, may_reject=True
    )

    expected = ("tool_search", None, "tool_search", {"query": "echo"})
    expect_equal("the call", _get_single_call(turn, "Finds more tools."), expected)


@contract(
    "codex.found-tools",
    level=MUST,
    why="A discovered tool is only in the search output. The model cannot call it undeclared.",
    source=sources.RESPONSES_TOOL_SEARCH_OUTPUT,
    after=["codex.tool-search", "codex.namespace"],
    catches=Rewrite(Leg.TO_GATEWAY, r'"execution": ?"client","tools":\[.*\]\}\]\}', '"tools":[]}'),
    **_CONTRACT_SCOPE,
)
async def check_discovered_tools(gateway: Gateway) -> None:
    """A tool that a search has found is declared in the next request, and can be called."""
    upstream = _script_call("Finds more tools.", "echo")
    first_turn = await gateway.ask(
        QUESTION, tools=[RawItem(_TOOL_SEARCH_TOOL)], upstream=upstream, may_reject=True
    )
    _get_single_call(first_turn, "Finds more tools.")
    discovered_namespace = _build_namespace(
        "mcp__demo", _build_function("echo", "Says it back.") | {"defer_loading": True}
    )
    output = {
        "call_id": first_turn.executable_calls[0].id,
        "status": "completed",
        "execution": "client",
    }
    item = RawItem({"type": "tool_search_output", **output, "tools": [discovered_namespace]})

    second_turn = await gateway.follow_up(
        first_turn, item, upstream=_script_call("Says it back.", "hi")
    )

    expected = ("function", "mcp__demo", "echo", {"text": "hi"})
    expect_equal("the call", _get_single_call(second_turn, "Says it back."), expected)
