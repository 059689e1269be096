"""The Anthropic wire: its endpoint, its thinking rules, and its own block types."""

from typing import Any

from conformance.contracts._downgrades import (
    select_labels,
)
from conformance.harness.assertions import (
    downgrade_if,
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
    expect_no_success,
)
from conformance.harness.contract import MUST, RESPONSES, SHOULD, Downgrade, contract, each
from conformance.harness.fault_injection import (
    DropKey,
    Rewrite,
    SetHeader,
    SetKey,
    override_prompt,
    replace_reply,
)
from conformance.harness.gateway import Gateway, MissingFeature
from conformance.harness.helpers import (
    QUESTION,
    TOOLS,
    build_clock_call,
    build_history_call,
    build_weather_call,
    expect_token_counts,
)
from conformance.model import sources
from conformance.model.conversation import RawItem, result
from conformance.model.json_data import Json, as_objects, get_path, walk_objects
from conformance.model.legs import Leg
from conformance.model.script import (
    DEFAULT_USAGE,
    Ending,
    Frame,
    RawStop,
    Reply,
    Step,
    Text,
    ToolCall,
)
from conformance.model.search import WebSearch
from conformance.wires import include_envelopes
from conformance.wires.anthropic.reply import build_block_events, build_event
from conformance.wires.base import Setup
from conformance.wires.upstream_request import UpstreamRequest

ANTHROPIC_WIRES = ["anthropic"]
MESSAGES_WIRES = include_envelopes(*ANTHROPIC_WIRES)
TRANSLATED_DIALECTS = ("responses", "chat", "gemini")
ADAPTIVE_SETUP = Setup("adaptive", model="claude-opus-4-7")
TOOL_STOP = RawStop("tool_use")
# The prompt fields that declare a hosted search, by dialect.
_SEARCH_FIELDS: dict[str, Json] = {
    "responses": {"tools": [*TOOLS, RawItem({"type": "web_search"})]},
    "chat": {"tools": TOOLS, "extra": {"web_search_options": {}}},
    "messages": {"tools": [*TOOLS, RawItem({"type": "web_search_20250305", "name": "web_search"})]},
    "gemini": {"tools": TOOLS, "web_search": WebSearch()},
}


def build_text_block(index: int, text: str, *extra_deltas: Json) -> list[Frame]:
    """Return the events of text block `index`: `extra_deltas`, then `text`."""
    deltas = [*extra_deltas, {"type": "text_delta", "text": text}]
    return build_block_events(index, {"type": "text", "text": ""}, *deltas)


def build_call_block(
    index: int, call: ToolCall, block_type: str = "tool_use", **fields: Any
) -> list[Frame]:
    """Return the events of block `index`, of `block_type`, which carries `call`."""
    block = {"type": block_type, "id": call.id, "name": call.name, "input": {}, **fields}
    deltas = (
        {"type": "input_json_delta", "partial_json": fragment}
        for fragment in call.argument_fragments
    )
    return build_block_events(index, block, *deltas)


def _has_search_tool(upstream_request: UpstreamRequest) -> bool:
    tools = as_objects(upstream_request.body.get("tools"))
    return any(str(tool.get("type")).startswith("web_search_") for tool in tools)


def _build_reply_with_usage(**usage: int | None) -> Reply:
    delta = build_event("message_delta", delta={"stop_reason": "end_turn"}, usage=usage)
    return Reply(
        *build_text_block(0, "Cold."), delta, build_event("message_stop"), Ending.CLEAN_EOF
    )


@contract(
    "anthropic.endpoint",
    level=MUST,
    why="Anthropic rejects a request that has no version header.",
    source=sources.ANTHROPIC_CLIENT,
    requirements=["ANTH-1"],
    catches=SetHeader(Leg.TO_PROVIDER, "anthropic-version", None),
    wires=ANTHROPIC_WIRES,
)
async def check_endpoint(gateway: Gateway) -> None:
    """A request goes to `/v1/messages`, with `anthropic-version: 2023-06-01`."""
    request = (await gateway.ask(QUESTION)).upstream_request.request

    expect_equal("the path", request.path, "/v1/messages")
    expect_equal("the version", request.headers.get("anthropic-version"), "2023-06-01")


@contract(
    "anthropic.budget-fits",
    level=MUST,
    why="Anthropic rejects a thinking budget that is not below `max_tokens`.",
    source=sources.MESSAGES_THINKING_BUDGET,
    requirements=["ANTH-4"],
    catches=SetKey(Leg.TO_PROVIDER, "max_tokens", 1024),
    wires=MESSAGES_WIRES,
    dialects=TRANSLATED_DIALECTS,
    expected_violations=["AN8"],
)
@each(limit={"no-limit": None, "small-limit": 3000})
async def check_budget_below_limit(gateway: Gateway, limit: int | None) -> None:
    """If the limit allows thinking, a high effort gets a budget that is below `max_tokens`."""
    turn = await gateway.ask(QUESTION, effort="high", max_tokens=limit, may_reject=True)

    # A request without thinking is valid. An invalid budget violates the provider's rule AN8.
    with downgrade_if(True):
        expect(turn.sent.effort, "thinking enabled", turn.upstream_request.body)


@contract(
    "anthropic.adaptive-model",
    level=MUST,
    why="Claude 4.7 and later reject a thinking budget.",
    source=sources.ANTHROPIC_THINKING_ERRORS,
    after=["reasoning.effort"],
    requirements=["ANTH-4"],
    catches=SetKey(Leg.TO_PROVIDER, "thinking", {"type": "enabled", "budget_tokens": 1024}),
    wires=MESSAGES_WIRES,
    dialects=TRANSLATED_DIALECTS,
    expected_violations=["AN14"],
    setup=ADAPTIVE_SETUP,
)
async def check_adaptive_thinking(gateway: Gateway) -> None:
    """On a model with adaptive thinking, an effort is sent in the form that the model accepts."""
    turn = await gateway.ask(QUESTION, effort="high", may_reject=True)

    expect(turn.sent.effort, "thinking enabled", turn.upstream_request.body)


@contract(
    "anthropic.results-together",
    level=SHOULD,
    why="Anthropic merges adjacent user messages, but compatible services reject them.",
    requirements=["ANTH-3"],
    catches=Rewrite(
        Leg.TO_PROVIDER, r',(?=\{"type":"tool_result")', ']},{"role":"user","content":['
    ),
    wires=MESSAGES_WIRES,
)
async def check_results_in_one_message(gateway: Gateway) -> None:
    """The results of parallel calls are all in the one user message that follows the calls."""
    calls = [build_history_call(city) for city in ("Oslo", "Bergen")]
    results = [result(call, "Frost.") for call in calls]

    turn = await gateway.ask(QUESTION, *calls, *results, tools=TOOLS)

    last_blocks = as_objects(get_path(turn.upstream_request.body, "messages", -1, "content"))
    block_types = [block.get("type") for block in last_blocks]
    expect(block_types.count("tool_result") == 2, "both results in the last message", block_types)


@contract(
    "anthropic.hosted-tool",
    level=MUST,
    why="The provider has executed the tool. A client would fail on it, or execute it again.",
    source=sources.MESSAGES_SERVER_TOOL_USE,
    downgrade=Downgrade("The request declares no MCP server.", select_labels("mcp-tool-use")),
    requirements=["ANTH-9"],
    catches=Rewrite(Leg.FROM_PROVIDER, '"(server|mcp)_tool_use"', '"tool_use"'),
    wires=MESSAGES_WIRES,
)
@each(block_type=["server_tool_use", "mcp_tool_use"])
async def check_hosted_tool(gateway: Gateway, block_type: str) -> None:
    """A provider-executed tool is not delivered as a client call, and corrupts no client call."""
    hosted_call = ToolCall("web_search", {"query": "Oslo"}, "srvtoolu_01")
    is_mcp, call = block_type == "mcp_tool_use", build_weather_call()
    hosted_frames = build_call_block(
        0, hosted_call, block_type, **({"server_name": "almanac"} if is_mcp else {})
    )
    result_type = "mcp_tool_result" if is_mcp else "web_search_tool_result"
    result_frames = build_block_events(
        1, {"type": result_type, "tool_use_id": hosted_call.id, "content": []}
    )
    reply = Reply(*hosted_frames, *result_frames, *build_call_block(2, call), TOOL_STOP)

    if is_mcp:
        expect_calls(await gateway.ask(QUESTION, upstream=reply, tools=TOOLS), [call])
        return
    turn = await gateway.ask(
        QUESTION,
        upstream=lambda request: reply if _has_search_tool(request) else Reply(call),
        may_reject=True,
        **_SEARCH_FIELDS[gateway.dialect.name],
    )
    if not _has_search_tool(turn.upstream_request):
        raise MissingFeature("the gateway does not declare Anthropic's search tool")
    expect_calls(turn, [call])


@contract(
    "anthropic.citations",
    level=SHOULD,
    why="A cited sentence is split into several blocks, each of which is needed.",
    source=sources.MESSAGES_CITATIONS_DELTA,
    requirements=["ANTH-9"],
    catches=Rewrite(Leg.FROM_PROVIDER, r'.*"text":" today\.".*', ": nothing"),
    wires=MESSAGES_WIRES,
)
async def check_cited_text(gateway: Gateway) -> None:
    """Text in several blocks, with citations among its deltas, arrives complete and unchanged."""
    source = {"type": "char_location", "cited_text": "Frost is forecast.", "document_index": 0}
    location = {"document_title": None, "start_char_index": 0, "end_char_index": 18}
    cited_frames = build_text_block(
        1, "cold", {"type": "citations_delta", "citation": source | location}
    )
    reply = Reply(*build_text_block(0, "It is "), *cited_frames, *build_text_block(2, " today."))

    expect_completed(await gateway.ask(QUESTION, upstream=reply), "It is cold today.")


@contract(
    "anthropic.closing-usage",
    level=MUST,
    why="Hosted tools add input as the turn runs. The counts are totals, so a sum overbills.",
    source=sources.MESSAGES_DELTA_USAGE,
    requirements=["ANTH-9"],
    catches=Rewrite(Leg.FROM_PROVIDER, '"input_tokens":900', '"input_tokens":931'),
    wires=MESSAGES_WIRES,
)
async def check_final_usage(gateway: Gateway) -> None:
    """A count in `message_delta` replaces that of `message_start`."""
    reply = _build_reply_with_usage(input_tokens=900, output_tokens=12)

    expect_token_counts(await gateway.ask(QUESTION, upstream=reply), (900, 12))


@contract(
    "anthropic.null-usage",
    level=SHOULD,
    why="The API allows null there, and an intermediate gateway sends it for an unknown count.",
    requirements=["ANTH-9"],
    catches=Rewrite(Leg.FROM_PROVIDER, r'"input_tokens":\d+', '"input_tokens":0'),
    wires=MESSAGES_WIRES,
)
async def check_null_usage(gateway: Gateway) -> None:
    """A null count in `message_delta` does not replace that of `message_start`."""
    reply = _build_reply_with_usage(
        input_tokens=None, cache_read_input_tokens=None, output_tokens=12
    )

    expect_token_counts(await gateway.ask(QUESTION, upstream=reply), (DEFAULT_USAGE.input, 12))


@contract(
    "anthropic.interleaved-blocks",
    level=SHOULD,
    why="Deltas carry an index so that blocks can overlap. Ignoring it corrupts both calls.",
    requirements=["ANTH-9"],
    catches=Rewrite(Leg.FROM_PROVIDER, '"index":1,"delta"', '"index":0,"delta"'),
    wires=MESSAGES_WIRES,
)
async def check_interleaved_blocks(gateway: Gateway) -> None:
    """Two tool blocks whose deltas alternate give two intact calls."""
    calls = [build_weather_call(), build_clock_call()]
    blocks = [build_call_block(index, call) for index, call in enumerate(calls)]
    frames = [frame for pair in zip(*blocks, strict=True) for frame in pair]

    turn = await gateway.ask(QUESTION, upstream=Reply(*frames, TOOL_STOP), tools=TOOLS)

    expect_calls(turn, calls)


@contract(
    "anthropic.content-in-the-start",
    level=SHOULD,
    why="The SDKs keep a block's initial content, so compatible servers put content there.",
    requirements=["ANTH-9"],
    catches=SetKey(Leg.FROM_PROVIDER, "input", {}),
    wires=MESSAGES_WIRES,
)
async def check_initial_block_content(gateway: Gateway) -> None:
    """Text or tool input in `content_block_start`, with no delta after it, reaches the client."""
    call = build_weather_call()
    call_block_body = {
        "type": "tool_use",
        "id": call.id,
        "name": call.name,
        "input": call.arguments,
    }
    blocks = (
        *build_block_events(0, {"type": "text", "text": "One moment."}),
        *build_block_events(1, call_block_body),
    )

    turn = await gateway.ask(QUESTION, upstream=Reply(*blocks, TOOL_STOP), tools=TOOLS)

    expect_calls(turn, [call])
    expect_equal("the text", turn.text, "One moment.")


@contract(
    "anthropic.cache-markers",
    level=SHOULD,
    why="Without its markers, each turn pays the uncached rate for the entire prompt.",
    catches=DropKey(Leg.TO_PROVIDER, "cache_control"),
    wires=MESSAGES_WIRES,
    dialects=["messages"],
)
async def check_cache_markers(gateway: Gateway) -> None:
    """A Messages client's `cache_control` reaches the provider, on the block that it marks."""
    marker = {"type": "ephemeral", "ttl": "1h"}
    block = {"type": "text", "text": "A long report.", "cache_control": marker}

    turn = await gateway.ask(QUESTION, RawItem({"role": "user", "content": [block]}))

    marked_blocks = [
        node for node in walk_objects(turn.upstream_request.body) if "cache_control" in node
    ]
    expect(block in marked_blocks, "the marked block", marked_blocks)


@contract(
    "anthropic.exact-budget",
    level=SHOULD,
    why="The client chose the value, and it sets both the cost and the depth of the reasoning.",
    catches=override_prompt(effort="high"),
    wires=MESSAGES_WIRES,
    dialects=["messages"],
)
async def check_exact_budget(gateway: Gateway) -> None:
    """A Messages client's `budget_tokens` and `max_tokens` reach the provider unchanged."""
    body = (await gateway.ask(QUESTION, effort="low", max_tokens=5000)).upstream_request.body

    actual = get_path(body, "thinking", "budget_tokens"), body.get("max_tokens")
    expect_equal("the budget and the limit", actual, (2048, 5000))


@contract(
    "anthropic.broken-order",
    level=SHOULD,
    why="A relay that restarts or loses events duplicates text, or truncates a call.",
    catches=replace_reply(Reply(Text("Cold."))),
    wires=MESSAGES_WIRES,
    dialects=RESPONSES,
    own_route=True,
)
@each(
    steps={
        "second-message": [Text("Cold"), build_event("message_start", message={}), Text("Cold.")],
        "unopened-block": [
            *build_call_block(0, build_weather_call())[1:],
            *build_text_block(1, "Cold."),
        ],
        "error-reason": [Text("Cold"), RawStop("error")],
    }
)
async def check_invalid_event_order(gateway: Gateway, steps: list[Step]) -> None:
    """A second start, a call with no start and the stop reason `error` are no success."""
    expect_no_success(await gateway.ask(QUESTION, upstream=Reply(*steps)))


@contract(
    "anthropic.client-extras",
    level=SHOULD,
    why="Without its beta flag a field is rejected, and Anthropic traces abuse by the user id.",
    catches=SetHeader(Leg.TO_PROVIDER, "anthropic-beta", None),
    wires=MESSAGES_WIRES,
    dialects=["messages"],
)
async def check_beta_header_and_user_id(gateway: Gateway) -> None:
    """A Messages client's `anthropic-beta` and `metadata.user_id` reach the provider."""
    beta, metadata = "interleaved-thinking-2025-05-14", {"user_id": "user-17"}

    turn = await gateway.ask(
        QUESTION, headers={"anthropic-beta": beta}, extra={"metadata": metadata}
    )

    flags = [
        flag.strip()
        for flag in turn.upstream_request.request.headers.get("anthropic-beta", "").split(",")
    ]
    expect(beta in flags, f"{beta} in `anthropic-beta`", flags)
    expect_equal("the user", get_path(turn.upstream_request.body, "metadata", "user_id"), "user-17")
