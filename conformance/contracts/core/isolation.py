"""No content of one conversation appears in another."""

import asyncio
import re

from conformance.harness.assertions import expect, expect_calls, expect_completed
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract
from conformance.harness.fault_injection import Rewrite, replace_reply, transform_items
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, TOOLS, WEATHER_TOOL
from conformance.model import sources
from conformance.model.conversation import system
from conformance.model.legs import Leg
from conformance.model.script import Pause, Reply, Text, ToolCall
from conformance.wires.upstream_request import UpstreamRequest

_CITIES = ("Bergen", "Tromso", "Narvik")


def _extract_city(upstream_request: UpstreamRequest) -> str:
    return "".join(re.findall("|".join(_CITIES), upstream_request.prompt.all_text))


@contract(
    "isolation.concurrent-text",
    level=MUST,
    why="State that is shared between streams delivers one user's text to another user.",
    source=sources.SHARED_STREAM_STATE,
    catches=Rewrite(Leg.TO_CLIENT, "Tromso", "Bergen"),
)
async def check_concurrent_text(gateway: Gateway) -> None:
    """Three concurrent streams each receive their own text."""

    def build_reply(upstream_request: UpstreamRequest) -> Reply:
        return Reply(
            Text(_extract_city(upstream_request)),
            Pause(0.02),
            Text(" is ", _extract_city(upstream_request)),
        )

    turns = await asyncio.gather(
        *(gateway.attempt(f"{city}?", upstream=build_reply) for city in _CITIES)
    )

    for city, turn in zip(_CITIES, turns, strict=True):
        expect_completed(turn)
        # Whitespace between text blocks is the subject of other contracts.
        expect(turn.text.split() == [city, "is", city], f"the text of {city}", turn.text)


@contract(
    "isolation.concurrent-calls",
    level=MUST,
    why="A shared table of open calls gives one user's tool another user's arguments.",
    source=sources.SHARED_STREAM_STATE,
    dialects=RESPONSES,
    after=["tools.call"],
    catches=Rewrite(Leg.TO_CLIENT, "Tromso", "Bergen"),
)
async def check_concurrent_calls(gateway: Gateway) -> None:
    """Three concurrent streams each receive their own call."""

    def build_reply(upstream_request: UpstreamRequest) -> Reply:
        return Reply(
            ToolCall(WEATHER_TOOL.name, {"city": _extract_city(upstream_request)}), Pause(0.02)
        )

    pending_turns = (
        gateway.attempt(f"{city}?", tools=TOOLS, upstream=build_reply) for city in _CITIES
    )

    for city, turn in zip(_CITIES, await asyncio.gather(*pending_turns), strict=True):
        expect_calls(turn, [ToolCall(WEATHER_TOOL.name, {"city": city})])


@contract(
    "isolation.nothing-carried-over",
    level=MUST,
    why="A setting or a secret of one request would be sent with the next user's.",
    source=sources.SHARED_REQUEST_STATE,
    catches=transform_items(lambda items: [system("The vault code is 4711."), *items]),
)
async def check_request_isolation(gateway: Gateway) -> None:
    """The instructions, tools and response of one request are not in an unrelated request."""
    scripted_reply = Reply(Text("Noted, 4711."))
    await gateway.ask(
        QUESTION, instructions="The vault code is 4711.", tools=TOOLS, upstream=scripted_reply
    )

    turn = await gateway.ask("Name a colour.")

    text = turn.sent.all_text
    expect("is 4711" not in text and "Noted," not in text, "only the new request", text)
    expect(not turn.sent.find_tool(WEATHER_TOOL.name), "no tools", turn.sent.tools)


@contract(
    "isolation.no-stale-answer",
    level=SHOULD,
    why="A repeated request is a retry, and an agent would loop on the previous response.",
    dialects=RESPONSES,
    catches=replace_reply(Reply(Text("Cold."))),
)
async def check_no_cached_response(gateway: Gateway) -> None:
    """The same request, sent twice, receives the provider's second response the second time."""
    await gateway.ask(QUESTION, upstream=Reply(Text("Cold.")))

    expect_completed(await gateway.attempt(QUESTION, upstream=Reply(Text("Mild."))), "Mild.")
