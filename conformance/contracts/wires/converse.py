"""Bedrock's Converse wire."""

from dataclasses import replace

from conformance.harness.assertions import (
    expect,
    expect_completed,
    expect_equal,
    expect_filter_stop,
)
from conformance.harness.contract import MUST, SHOULD, contract
from conformance.harness.fault_injection import DropKey, Rewrite, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, TOOLS, build_history_call
from conformance.model import cloud_sources
from conformance.model.conversation import Item, RawItem, assistant, result, user
from conformance.model.json_data import as_objects
from conformance.model.legs import Leg
from conformance.model.script import RawStop, Reply, Text
from conformance.wires.base import Setup, get_messages

CONVERSE_WIRES = ["bedrock-converse"]


@contract(
    "converse.role-alternation",
    level=SHOULD,
    why="Some models reject consecutive messages of one role, which agents often send.",
    source=cloud_sources.CONVERSE_ALTERNATION,
    catches=Rewrite(Leg.TO_PROVIDER, '"assistant"', '"user"'),
    wires=CONVERSE_WIRES,
    setup=Setup(
        "alternating-roles", model="mistral.mistral-large-2407-v1:0", rules="alternating-roles"
    ),
    expected_violations=["BC7"],
)
async def check_role_alternation(gateway: Gateway) -> None:
    """Consecutive messages of one role are merged, and their text is retained."""
    call = build_history_call()
    history: list[Item] = [user("First."), user(QUESTION), assistant("One moment."), call]

    turn = await gateway.ask(*history, result(call, "Snow."), user("And tomorrow?"), tools=TOOLS)

    expect_completed(turn)
    for text in ("First.", QUESTION, "One moment.", "Snow.", "And tomorrow?"):
        expect(text in turn.sent.all_text, f"{text!r} upstream", turn.sent.all_text)


@contract(
    "converse.history-without-tools",
    level=MUST,
    why="Bedrock rejects tool blocks without `toolConfig`, so a summary request would fail.",
    source=cloud_sources.CONVERSE_TOOL_CONFIG,
    catches=DropKey(Leg.TO_PROVIDER, "toolConfig"),
    wires=CONVERSE_WIRES,
    expected_violations=["BC3"],
)
async def check_history_without_tools(gateway: Gateway) -> None:
    """A history with a tool call is accepted when the request declares no tools."""
    call = build_history_call()

    turn = await gateway.ask(QUESTION, call, result(call, "Snow."), "Summarize.", may_reject=True)

    expect_completed(turn)
    expect("Snow." in turn.sent.all_text, "the result upstream", turn.sent.all_text)


@contract(
    "converse.call-id-limits",
    level=MUST,
    why="Bedrock rejects the history after a switch from a provider with longer call ids.",
    source=cloud_sources.BEDROCK_SERVICE_MODEL,
    catches=Rewrite(Leg.TO_PROVIDER, '"toolUseId":"', '"toolUseId":"|'),
    wires=CONVERSE_WIRES,
    expected_violations=["BC2"],
)
async def check_call_id_limits(gateway: Gateway) -> None:
    """A call id of more than 64 characters is shortened, and still matches its result."""
    call = build_history_call()
    call = replace(call, id=call.id.ljust(80, "x"))

    turn = await gateway.ask(QUESTION, call, result(call, "Snow."), tools=TOOLS)

    expect_completed(turn)
    expect_equal("the number of results", len(turn.sent.results), 1)


@contract(
    "converse.cache-point",
    level=SHOULD,
    why="Without a cache point, each turn pays the uncached rate for the entire prompt.",
    source=cloud_sources.BEDROCK_PROMPT_CACHING,
    catches=Rewrite(Leg.TO_PROVIDER, r',\{"cachePoint":\{[^}]*\}\}', ""),
    wires=CONVERSE_WIRES,
    dialects=["messages"],
)
async def check_cache_point(gateway: Gateway) -> None:
    """A block with `cache_control` is directly followed by a `cachePoint` block."""
    block = {"type": "text", "text": "A long report.", "cache_control": {"type": "ephemeral"}}
    content = [block, {"type": "text", "text": "Summarize it."}]

    turn = await gateway.ask(QUESTION, RawItem({"role": "user", "content": content}))

    blocks = as_objects(get_messages(turn.upstream_request)[-1].get("content"))
    members = [block.get("text") or next(iter(block)) for block in blocks[-3:]]
    expect_equal("the last blocks", members, ["A long report.", "cachePoint", "Summarize it."])


@contract(
    "converse.guardrail-stop",
    level=SHOULD,
    why="The client would present the guardrail's message as the model's complete response.",
    source=cloud_sources.BEDROCK_SERVICE_MODEL,
    catches=replace_reply(Reply(Text("This topic is blocked."))),
    wires=CONVERSE_WIRES,
    after=["stop.filter"],
)
async def check_guardrail_stop(gateway: Gateway) -> None:
    """`guardrail_intervened` ends the turn as filtered, and the guardrail's text is delivered."""
    text = "This topic is blocked."

    turn = await gateway.ask(QUESTION, upstream=Reply(Text(text), RawStop("guardrail_intervened")))

    expect_filter_stop(turn)
    expect(text in turn.text + turn.refusal, repr(text), turn.text)
