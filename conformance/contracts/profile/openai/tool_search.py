"""Profile contracts for Codex's `tool_search` on the Responses passthrough."""

from conformance.contracts.profile.openai.responses import CODEX_BACKEND_SETUP, OPENAI_WIRES
from conformance.harness.assertions import expect, expect_completed, expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, Rewrite
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, STREAM_MODES, WEATHER_TOOL, build_object_schema
from conformance.model.conversation import RawItem, Tool, generate_call_id
from conformance.model.json_data import Json, as_objects
from conformance.model.legs import Leg
from conformance.model.script import Reply, ToolCall
from conformance.wires.upstream_request import UpstreamRequest

DESCRIPTION = "Searches the deferred tools."
SEARCH_TOOL: Json = {
    "type": "tool_search",
    "execution": "client",
    "description": DESCRIPTION,
    "parameters": build_object_schema(query={"type": "string"}),
}
QUERY = {"query": "weather"}
CONFLICTING_TOOL = Tool("tool_search", "Searches a hardware shop.")


def _get_search_name(upstream_request: UpstreamRequest) -> str:
    """Return the function name under which `upstream_request` declares the search tool."""
    names = (
        tool.name for tool in upstream_request.prompt.functions if DESCRIPTION in tool.description
    )
    return next(names, "tool_search")


def _build_search_reply(upstream_request: UpstreamRequest) -> Reply:
    return Reply(ToolCall(_get_search_name(upstream_request), QUERY))


@contract(
    "tool-search.as-a-function",
    level=PROFILE,
    why="Other providers reject the tool type, and two tools with one name are ambiguous.",
    requirements=["RESP-6"],
    catches=Rewrite(Leg.TO_PROVIDER, '"function"', '"tool_search"'),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
)
@each(other_tools={"alone": [], "name-taken": [CONFLICTING_TOOL]})
async def check_function_declaration(gateway: Gateway, other_tools: list[Tool]) -> None:
    """For hosts other than OpenAI's, `tool_search` is declared as a function with a unique name."""
    turn = await gateway.ask(
        QUESTION, upstream=_build_search_reply, tools=[RawItem(SEARCH_TOOL), *other_tools]
    )

    tools = as_objects(turn.upstream_request.body.get("tools"))
    expect_equal("the types", [tool.get("type") for tool in tools], ["function"] * len(tools))
    names = {tool.get("name") for tool in tools}
    expect(len(names) == 1 + len(other_tools), "a name for each tool", tools)
    expect_equal("the call type", [call.kind for call in turn.executable_calls], ["tool_search"])


@contract(
    "tool-search.call-restored",
    level=PROFILE,
    why="Codex runs a search only from a `tool_search_call` whose arguments are an object.",
    requirements=["RESP-6"],
    catches=DropKey(Leg.TO_CLIENT, "execution"),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
)
@each(stream=STREAM_MODES)
async def check_call_restored(gateway: Gateway, stream: bool) -> None:
    """A call to the search function reaches the client as a `tool_search_call`.

    This applies to streaming and non-streaming responses.
    """
    turn = await gateway.ask(
        QUESTION, upstream=_build_search_reply, tools=[RawItem(SEARCH_TOOL)], stream=stream
    )

    expect_completed(turn)
    expect_equal(
        "the calls",
        [(call.kind, call.arguments) for call in turn.executable_calls],
        [("tool_search", QUERY)],
    )
    expect(not stream or not turn.violations, "a well-formed stream", stream and turn.violations)


@contract(
    "tool-search.history",
    level=PROFILE,
    why="Other providers reject these items, and a model cannot call an undeclared tool.",
    requirements=["RESP-6"],
    catches=Rewrite(Leg.TO_PROVIDER, "get_weather", "lost"),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    expected_violations=["OR4"],
)
async def check_history(gateway: Gateway) -> None:
    """In the history, a search becomes a function call with the found tools as output, and those
    tools are declared.
    """
    common_fields = {"call_id": generate_call_id(), "status": "completed", "execution": "client"}
    discovered_tool = {
        "type": "function",
        "name": WEATHER_TOOL.name,
        "parameters": WEATHER_TOOL.schema,
    }
    call = {"type": "tool_search_call", "id": "tsc_1", "arguments": QUERY, **common_fields}
    output = {
        "type": "tool_search_output",
        "tools": [discovered_tool | {"defer_loading": True}],
        **common_fields,
    }

    turn = await gateway.ask(QUESTION, RawItem(call), RawItem(output), tools=[RawItem(SEARCH_TOOL)])

    calls = [(item.kind, item.name, item.arguments) for item in turn.sent.calls]
    expect_equal("the calls", calls, [("function", _get_search_name(turn.upstream_request), QUERY)])
    outputs = [item.text for item in turn.sent.results]
    expect(
        any(WEATHER_TOOL.name in text for text in outputs), "the found tool in the output", outputs
    )
    expect(
        turn.sent.find_tool(WEATHER_TOOL.name),
        "the found tool declared",
        turn.upstream_request.body.get("tools"),
    )


@contract(
    "tool-search.native-at-openai",
    level=PROFILE,
    why="OpenAI's models are trained on the native tool, which also preserves the prompt cache.",
    requirements=["RESP-6"],
    catches=DropKey(Leg.TO_PROVIDER, "execution"),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=CODEX_BACKEND_SETUP,
)
async def check_native_at_openai(gateway: Gateway) -> None:
    """OpenAI's host gets the `tool_search` tool unchanged."""
    auth_headers = {
        "authorization": "Bearer chatgpt-token-of-the-caller",
        "x-api-key": gateway.client_key,
    }

    turn = await gateway.ask(QUESTION, tools=[RawItem(SEARCH_TOOL)], headers=auth_headers)

    expect_equal("the tools", turn.upstream_request.body.get("tools"), [SEARCH_TOOL])
