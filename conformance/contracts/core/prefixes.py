"""The upstream prefix over a whole conversation, and Claude Code's attribution block."""

from conformance.harness.assertions import expect, expect_equal
from conformance.harness.contract import SHOULD, contract
from conformance.harness.fault_injection import Rewrite, override_prompt, transform_items
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    TOOLS,
    build_clock_call,
    build_results,
    build_weather_call,
    expect_fields,
)
from conformance.harness.turn import Turn
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import system
from conformance.model.json_data import Json, as_list, as_object, dumps, parse_json, walk_objects
from conformance.model.legs import Leg
from conformance.model.script import Reply, Text, Thinking

_ATTRIBUTION_REPORT = "https://github.com/musistudio/claude-code-router/issues/1372"
_STATIC_FIELDS = ("tools", "system", "systemInstruction", "instructions")
_HISTORY_FIELDS = ("messages", "input", "contents")
_INSTRUCTIONS = "You are a careful assistant."


def _serialize_prefix(turn: Turn) -> list[str]:
    """Return the static fields and the history entries of the upstream request of `turn`.

    JSON retains its key order. Cache markers are omitted, since they move to the last message.
    On other wires, the parsed tools and items stand for the bytes.
    """
    body = as_object(parse_json(turn.upstream_request.request.body))
    history = [entry for name in _HISTORY_FIELDS for entry in as_list(body.get(name))]
    if not history:
        return [repr(entry) for entry in (turn.sent.tools, *turn.sent.items)]
    for node in walk_objects(body):
        node.pop("cache_control", None)
    return [dumps(entry) for entry in (*map(body.get, _STATIC_FIELDS), *history)]


def _build_system_blocks(checksum: str) -> list[Json]:
    attribution = (
        f"x-anthropic-billing-header: cc_version=2.1.0.abc; cc_entrypoint=cli; cch={checksum};"
    )
    return [{"type": "text", "text": text} for text in (attribution, _INSTRUCTIONS)]


@contract(
    "caching.stable-history",
    level=SHOULD,
    why="The provider's cache covers only an identical prefix, and the rest is billed in full.",
    source=_ATTRIBUTION_REPORT,
    needs=Can.CALL_HISTORY,
    after=["history.round-trip"],
    catches=transform_items(lambda items: [system(f"{len(items)} items so far."), *items]),
)
async def check_stable_history(gateway: Gateway) -> None:
    """In a tool loop, each upstream request starts with the previous one, byte for byte."""
    has_reasoning = Can.REASONING in gateway.wire.capabilities
    thinking = [Thinking("A tool will know.")] if has_reasoning else []
    turn = await gateway.ask(
        QUESTION,
        instructions=_INSTRUCTIONS,
        tools=TOOLS,
        effort="low" if has_reasoning else None,
        upstream=Reply(*thinking, Text("One moment."), build_weather_call()),
    )

    for reply in (Reply(build_clock_call()), Reply(Text("Snow, at noon."))):
        next_turn = await gateway.follow_up(turn, *build_results(turn, "Done."), upstream=reply)

        prefix, next_prefix = _serialize_prefix(turn), _serialize_prefix(next_turn)
        expect(len(next_prefix) > len(prefix), "a longer history in the next turn", next_prefix)
        for entry, next_entry in zip(prefix, next_prefix, strict=False):
            expect_equal("the same entry in the next turn:", next_entry, entry)
        turn = next_turn


@contract(
    "caching.attribution-removed",
    level=SHOULD,
    why="Its checksum changes on every request, so the provider's prefix cache never hits.",
    source=(_ATTRIBUTION_REPORT, sources.CLAUDE_CODE_GATEWAY_PROTOCOL),
    passthrough=False,
    dialects=["messages"],
    catches=Rewrite(Leg.TO_GATEWAY, "x-anthropic-billing-header", "x-billing"),
)
async def check_attribution_removed(gateway: Gateway) -> None:
    """Requests that differ only in Claude Code's attribution block are equal upstream."""
    first_turn = await gateway.ask(QUESTION, extra={"system": _build_system_blocks("11111")})
    second_turn = await gateway.ask(QUESTION, extra={"system": _build_system_blocks("22222")})

    expect_equal("the request", _serialize_prefix(second_turn), _serialize_prefix(first_turn))
    text = f"{second_turn.sent.instructions} {second_turn.sent.all_text}"
    expect(_INSTRUCTIONS in text, "the rest of the system prompt upstream", text)


@contract(
    "caching.attribution-first",
    level=SHOULD,
    why="Anthropic removes the block only if it is first and separate. Otherwise it is billed.",
    source=sources.CLAUDE_CODE_GATEWAY_PROTOCOL,
    passthrough=True,
    dialects=["messages"],
    catches=override_prompt(extra={"system": _INSTRUCTIONS}),
)
async def check_attribution_first(gateway: Gateway) -> None:
    """Anthropic receives Claude Code's attribution block unchanged, as the first system block."""
    blocks = _build_system_blocks("11111")

    turn = await gateway.ask(QUESTION, extra={"system": blocks})

    expect_fields(turn.upstream_request.body, {"system.0": blocks[0]})
