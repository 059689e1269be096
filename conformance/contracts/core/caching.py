"""Prefix stability: the provider's prompt cache hits only on an identical request prefix."""

from conformance.harness.assertions import expect_equal
from conformance.harness.contract import SHOULD, contract
from conformance.harness.fault_injection import SetKey, transform_items
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, TOOLS, build_results, build_weather_call
from conformance.model.capabilities import Can
from conformance.model.conversation import Content, Prompt, system
from conformance.model.legs import Leg
from conformance.model.script import Reply
from conformance.wires import include_envelopes


def _extract_prefix(prompt: Prompt) -> list[object]:
    """Return the tools of `prompt`, and its texts up to the user's question."""
    texts = [item.text for item in prompt.items if isinstance(item, Content)]
    question_index = next(
        (index for index, text in enumerate(texts) if QUESTION in text), len(texts)
    )
    return [list(prompt.tools), texts[: question_index + 1]]


@contract(
    "caching.steady-opening",
    level=SHOULD,
    why="A timestamp or a new tool order causes a cache miss on every turn.",
    needs=Can.CACHE_USAGE | Can.SYSTEM_ROLE,
    after=["history.round-trip"],
    catches=transform_items(lambda items: [system(f"{len(items)} items so far."), *items]),
)
async def check_stable_prefix(gateway: Gateway) -> None:
    """The tools, the instructions and the first message are the same in the next turn."""
    reply = Reply(build_weather_call())
    first_turn = await gateway.ask(QUESTION, instructions="Be terse.", tools=TOOLS, upstream=reply)

    second_turn = await gateway.follow_up(first_turn, *build_results(first_turn, "Snow."))

    expect_equal("the prefix", _extract_prefix(second_turn.sent), _extract_prefix(first_turn.sent))


@contract(
    "caching.providers-own-ids",
    level=SHOULD,
    why="A different id misses the cache, and breaks models that index their calls by id.",
    wires=include_envelopes("openai-chat", "anthropic", "openai-responses"),
    after=["history.round-trip"],
    catches=SetKey(Leg.TO_GATEWAY, "call_id", "call_other"),
)
async def check_provider_call_ids(gateway: Gateway) -> None:
    """A replayed call has the id that the provider assigned."""
    call = build_weather_call()
    first_turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(call))

    second_turn = await gateway.follow_up(first_turn, *build_results(first_turn, "Snow."))

    expect_equal(
        "the call ids", [replayed_call.id for replayed_call in second_turn.sent.calls], [call.id]
    )
