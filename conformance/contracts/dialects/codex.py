"""The requirements of Codex CLI, other than its tool types."""

from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_in_order
from conformance.harness.contract import MUST, PROFILE, RESPONSES, SHOULD, contract
from conformance.harness.fault_injection import (
    BufferOutput,
    DropKey,
    Rewrite,
    SetKey,
    SetStatus,
    transform_items,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    NON_RESPONSES_WIRES,
    QUESTION,
    TOOLS,
    UPSTREAM_LABEL,
    WEATHER_TOOL,
    build_weather_call,
    get_declared_tool,
)
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import Message, RawItem, assistant, developer
from conformance.model.json_data import dumps, get_path, walk_objects
from conformance.model.legs import Leg
from conformance.model.script import Noise, Pause, Reply, Text, Until
from conformance.wires import include_envelopes

_OFFLINE_SEARCH = RawItem({"type": "web_search", "external_web_access": False})
_THREAD_ID = "0199a213-81c0-7800-8aa1-bbab2a035a53"
# Some gateways are lenient only with a client that they recognise.
_CODEX_HEADERS = {"originator": "codex_exec", "user-agent": "codex_exec/0.182.0 (wireproof)"}
_SUMMARY = "The user asked about Oslo, which is cold."


async def _request_compaction(gateway: Gateway) -> list[RawItem]:
    trigger = RawItem({"type": "compaction_trigger"})
    turn = await gateway.ask(QUESTION, assistant("Cold."), trigger, upstream=Reply(Text(_SUMMARY)))
    expect_completed(turn)
    item_types = [item["type"] for item in turn.replay_items]
    expect(item_types.count("compaction") == 1, "one compaction item", item_types)
    return [RawItem(item) for item in turn.replay_items if item["type"] == "compaction"]


@contract(
    "codex.usual-request",
    level=MUST,
    why="Codex sends these fields in every request. If one is rejected, Codex cannot work at all.",
    source=sources.RESPONSES_REQUEST,
    dialects=RESPONSES,
    after=["declare.tools", "messages.several-system"],
    catches=transform_items(lambda items: items[2:]),
)
async def check_default_request(gateway: Gateway) -> None:
    """A request with every field that Codex always sends is served, with nothing lost."""
    leading_messages = [
        developer("You are a coding agent."),
        developer("The sandbox is read-only."),
    ]
    extra_fields = {
        "reasoning": {"summary": "auto"},
        "text": {"verbosity": "low"},
        "prompt_cache_key": gateway.registration.token,
        "client_metadata": {"x-codex-window-id": _THREAD_ID},
    }

    turn = await gateway.ask(
        *leading_messages, "The folder is empty.", QUESTION, tools=[*TOOLS, _OFFLINE_SEARCH],
        tool_choice="auto", parallel_calls=True, extra=extra_fields, headers=_CODEX_HEADERS,
    )  # fmt: skip

    expect_completed(turn)
    markers = ("You are a coding agent.", "The sandbox is read-only.", "The folder is empty.")
    expect_in_order(UPSTREAM_LABEL, turn.sent.all_text, *markers, QUESTION)
    get_declared_tool(turn.sent, WEATHER_TOOL.name)


@contract(
    "codex.no-live-search",
    level=SHOULD,
    why="The user disabled web access, and their prompts would be sent to a search engine.",
    wires=include_envelopes("openai-chat", "anthropic", "google"),
    dialects=RESPONSES,
    after=["codex.usual-request"],
    catches=SetKey(Leg.TO_PROVIDER, "web_search_options", {}),
)
async def check_offline_search(gateway: Gateway) -> None:
    """`web_search` without external access does not become the provider's live search."""
    body = (await gateway.ask(QUESTION, tools=[*TOOLS, _OFFLINE_SEARCH])).upstream_request.body

    hosted_tools = [
        node
        for node in walk_objects(body)
        if {"web_search_options", "googleSearch", "google_search"} & set(node)
        or str(node.get("type")).startswith("web_search_2")
    ]
    expect(not hosted_tools, "no hosted search", dumps(hosted_tools))


@contract(
    "codex.phase",
    level=MUST,
    why="Codex treats the `final_answer` message as the task's result, and hides commentary.",
    source=sources.RESPONSES_OUTPUT_MESSAGE,
    wires=NON_RESPONSES_WIRES,
    dialects=RESPONSES,
    after=["tools.text-before-call"],
    catches=SetKey(Leg.TO_CLIENT, "phase", "final_answer"),
)
async def check_phase_is_correct(gateway: Gateway) -> None:
    """Text before a call is never marked final, and the final text is never commentary."""
    call_reply = Reply(Text("One moment."), build_weather_call())
    first_turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=call_reply)
    second_turn = await gateway.ask("Name a colour.", tools=TOOLS)

    for turn, wrong_phase in ((first_turn, "final_answer"), (second_turn, "commentary")):
        expect_completed(turn)
        phases = [message.phase for message in turn.messages]
        expect(
            wrong_phase not in phases,
            f"another phase than {wrong_phase}",
            phases,
            evidence=wrong_phase,
        )


@contract(
    "codex.phase-is-set",
    level=PROFILE,
    why="Codex shows commentary and the final answer differently, and keeps only the last.",
    wires=NON_RESPONSES_WIRES,
    dialects=RESPONSES,
    after=["codex.phase"],
    catches=DropKey(Leg.TO_CLIENT, "phase"),
)
async def check_phase_is_set(gateway: Gateway) -> None:
    """Text before a call is `commentary`, and the text that ends a turn is `final_answer`."""
    call_reply = Reply(Text("One moment."), build_weather_call())
    first_turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=call_reply)
    second_turn = await gateway.ask("Name a colour.", tools=TOOLS)

    phases = [message.phase for message in (*first_turn.messages, *second_turn.messages)]
    expect_equal("the phases", phases, ["commentary", "final_answer"])


@contract(
    "codex.phase-replayed",
    level=MUST,
    why="Codex replays each phase, and a provider that does not support the field rejects it.",
    source=sources.RESPONSES_OUTPUT_MESSAGE,
    dialects=RESPONSES,
    after=["messages.turns"],
    catches=transform_items(lambda items: [items[0], *items[2:]]),
)
async def check_replayed_phase(gateway: Gateway) -> None:
    """Commentary and a final answer in the history are accepted, and both are kept."""
    commentary_message = Message(("Let me think.",), "assistant", "commentary")
    final_message = Message(("Cold.",), "assistant", "final_answer")

    turn = await gateway.ask(QUESTION, commentary_message, final_message, "And tomorrow?")

    expect_in_order(
        "the assistant's turns", turn.sent.said_by("assistant"), "Let me think.", "Cold."
    )


@contract(
    "codex.turn-ends",
    level=MUST,
    why="With `end_turn: false`, Codex immediately sends another request, indefinitely.",
    source=sources.CODEX_STREAM_PARSER,
    dialects=RESPONSES,
    catches=Rewrite(Leg.TO_CLIENT, r'"status": ?"completed"', r'"end_turn":false,\g<0>'),
)
async def check_end_turn(gateway: Gateway) -> None:
    """A complete response does not instruct Codex to continue."""
    turn = await gateway.ask(QUESTION, tools=TOOLS)

    expect_completed(turn)
    flags = [get_path(event.body, "response", "end_turn") for event in turn.events]
    expect(False not in flags, "no end_turn: false", "end_turn: false", evidence="end_turn")


@contract(
    "codex.compaction",
    level=SHOULD,
    why="With the provider name OpenAI or Azure, Codex exits unless it gets one compaction item.",
    wires=NON_RESPONSES_WIRES,
    dialects=RESPONSES,
    catches=transform_items(lambda items: items[:-1]),
)
async def check_compaction(gateway: Gateway) -> None:
    """A request that ends in `compaction_trigger` receives one compaction item."""
    await _request_compaction(gateway)


@contract(
    "codex.compaction-replayed",
    level=MUST,
    why="The item is all that remains of the conversation. Without it the model has no context.",
    source=sources.RESPONSES_COMPACTION_ITEM,
    wires=NON_RESPONSES_WIRES,
    dialects=RESPONSES,
    after=["codex.compaction"],
    catches=Rewrite(Leg.TO_PROVIDER, _SUMMARY, "."),
)
async def check_replayed_compaction(gateway: Gateway) -> None:
    """The gateway's compaction item, replayed, reaches the model as the summary."""
    turn = await gateway.ask(*await _request_compaction(gateway), "And tomorrow?")

    expect_in_order(UPSTREAM_LABEL, turn.sent.all_text, _SUMMARY, "And tomorrow?")


@contract(
    "codex.heartbeat",
    level=SHOULD,
    why="Only data events reset Codex's idle timer, so it times out during long reasoning.",
    needs=Can.KEEP_ALIVE,
    dialects=RESPONSES,
    after=["basics.live-text"],
    catches=BufferOutput(),
    is_mostly_idle=True,
)
async def check_heartbeat(gateway: Gateway) -> None:
    """While the provider sends only keep-alives, the client gets a data event within 6 s."""
    leading_steps = (
        Text("Frost", " covers the whole city this morning. "),
        Until("Frost"),
        Pause(0.2),
    )
    idle_steps = (Noise.KEEP_ALIVE, Until("data:", only_new_data=True, timeout_seconds=6))

    turn = await gateway.ask(
        QUESTION, upstream=Reply(*leading_steps, *idle_steps, Text("Wrap up."))
    )

    expect(not turn.timed_out_waits, "a data event while the provider is idle", "none")
    expect_completed(turn)


@contract(
    "codex.websocket",
    level=SHOULD,
    why="On 426 Codex falls back to HTTP at once. On 404 it tries seven times, for 6 s a session.",
    wires=["openai-chat"],
    dialects=RESPONSES,
    catches=SetStatus(404),
)
async def check_websocket_upgrade(gateway: Gateway) -> None:
    """A WebSocket upgrade gets 101 or 426."""
    headers = gateway.build_headers() | {
        "connection": "Upgrade",
        "upgrade": "websocket",
        "sec-websocket-version": "13",
        "sec-websocket-key": "d2lyZXByb29mLWtleS0xNg==",
        "openai-beta": "responses_websockets=2026-02-06",
    }

    response = await gateway.send_request("GET", "responses", headers=headers)

    expect(response.status in (101, 426), "HTTP 101 or 426", f"HTTP {response.status}")
