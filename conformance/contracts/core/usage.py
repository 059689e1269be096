"""Token counts are preserved across protocols. Clients bill and compact by them."""

from dataclasses import replace

from conformance.clients.base import Grammar
from conformance.codecs import sse
from conformance.contracts._downgrades import (
    exclude_wires,
)
from conformance.harness.assertions import expect, expect_completed, expect_equal
from conformance.harness.contract import MUST, SHOULD, Downgrade, contract, each
from conformance.harness.fault_injection import DropKey, SetKey
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, STREAM_MODES, TOOLS, build_weather_call
from conformance.harness.turn import Turn
from conformance.model import sources
from conformance.model.answer import Usage
from conformance.model.capabilities import Can
from conformance.model.errors import ContractViolation
from conformance.model.legs import Leg
from conformance.model.script import Ending, Frame, Reply, Step, Stop, Text, Thinking
from conformance.wires import include_envelopes
from conformance.wires.ollama.reply import build_record
from conformance.wires.openai_chat.reply import build_chunk
from conformance.wires.openai_responses.items import build_message_item, build_text_part
from conformance.wires.openai_responses.reply import build_event, build_message_events

# Larger than any of these prompts, since a gateway may report the maximum of count and estimate.
_SCRIPTED_USAGE = Usage(input=12345, output=567)
_REASONING_USAGE = Usage(input=10, output=95, reasoning=90)
_PREREQUISITES = ["usage.counts"]
_DROPPED_USAGE_FAULT = DropKey(Leg.TO_CLIENT, "usage")
_MESSAGE_ITEM = build_message_item(build_text_part("Cold."))
_MINIMAL_USAGE = {"input_tokens": 12345, "output_tokens": 567, "total_tokens": 12912}
_MINIMAL_USAGE_STEPS: dict[str, list[Step]] = {
    "openai-chat": [
        build_chunk(
            {"content": "Cold."}, "stop", usage={"prompt_tokens": 12345, "completion_tokens": 567}
        ),
        sse.DONE,
    ],
    "openai-responses": [
        *build_message_events(_MESSAGE_ITEM),
        build_event(
            "response.completed",
            response={"status": "completed", "output": [_MESSAGE_ITEM], "usage": _MINIMAL_USAGE},
        ),
    ],
    "ollama-native": [
        Frame(
            build_record("stop", content="Cold.").payload
            | {"prompt_eval_count": 12345, "eval_count": 567}
        )
    ],
}


def _get_usage(turn: Turn) -> Usage:
    if turn.usage is None:
        raise ContractViolation("usage", "none", evidence=turn.last_event)
    return turn.usage


async def _run_reasoning_turn(gateway: Gateway) -> Turn:
    reply = Reply(Thinking("Hm."), Text("Cold."), usage=_REASONING_USAGE)
    return await gateway.ask(QUESTION, upstream=reply, effort="low")


def _expect_counts(turn: Turn, usage: Usage) -> None:
    actual = _get_usage(turn)
    expect_equal(
        "input and output tokens", (actual.input, actual.output), (usage.input, usage.output)
    )


@contract(
    "usage.counts",
    level=MUST,
    why="Codex compacts by these counts: too low overflows the context, too high discards history.",
    source=(sources.LOST_INPUT_USAGE, sources.CHAT_USAGE),
    requirements=["CHAT-7", "CHAT-9", "CORE-4"],
    needs=Can.USAGE,
    catches=_DROPPED_USAGE_FAULT,
)
@each(stream=STREAM_MODES)
async def check_token_counts(gateway: Gateway, stream: bool) -> None:
    """The client gets the provider's own input and output counts, and no estimate."""
    turn = await gateway.ask(
        QUESTION, upstream=Reply(Text("Cold."), usage=_SCRIPTED_USAGE), stream=stream
    )

    _expect_counts(turn, _SCRIPTED_USAGE)


@contract(
    "usage.with-calls",
    level=MUST,
    why="Nearly every turn of an agent ends in a call.",
    source=(sources.LOST_INPUT_USAGE, sources.CHAT_USAGE),
    needs=Can.USAGE | Can.END_AFTER_CALLS,
    after=[*_PREREQUISITES, "tools.call"],
    catches=_DROPPED_USAGE_FAULT,
)
async def check_counts_with_calls(gateway: Gateway) -> None:
    """A turn that ends in a call has the provider's counts too."""
    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=Reply(build_weather_call(), usage=_SCRIPTED_USAGE)
    )

    _expect_counts(turn, _SCRIPTED_USAGE)


@contract(
    "usage.at-the-limit",
    level=SHOULD,
    why="The most expensive turns would not be billed.",
    needs=Can.USAGE | Can.LENGTH_STOP,
    after=[*_PREREQUISITES, "stop.length"],
    catches=_DROPPED_USAGE_FAULT,
)
async def check_counts_with_length_stop(gateway: Gateway) -> None:
    """A turn that stops at the token limit has the provider's counts too."""
    turn = await gateway.ask(
        QUESTION, upstream=Reply(Text("Cold"), Stop.LENGTH, usage=_SCRIPTED_USAGE)
    )

    _expect_counts(turn, _SCRIPTED_USAGE)


@contract(
    "usage.cache-reads",
    level=MUST,
    why="Anthropic excludes cached tokens from the input count, and OpenAI includes them.",
    source=(sources.DOUBLE_COUNTED_CACHE, sources.MESSAGES_USAGE),
    needs=Can.CACHE_USAGE,
    after=_PREREQUISITES,
    catches=SetKey(Leg.TO_CLIENT, "input_tokens", 140),
)
@each(stream=STREAM_MODES)
async def check_cache_read_counts(gateway: Gateway, stream: bool) -> None:
    """Tokens read from the cache are reported as such, and are in the input exactly once."""
    usage = Usage(input=2140, output=7, cached=2000)

    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold."), usage=usage), stream=stream)

    _expect_counts(turn, usage)
    expect_equal("cached tokens", _get_usage(turn).cached, usage.cached)


@contract(
    "usage.cache-writes",
    level=MUST,
    why="On the first turn nearly the whole prompt is a cache write, and would not be counted.",
    source=(sources.LOST_INPUT_USAGE, sources.MESSAGES_USAGE),
    wires=include_envelopes("anthropic", "bedrock-converse", "kiro"),
    after=["usage.cache-reads"],
    catches=SetKey(Leg.TO_CLIENT, "input_tokens", 2040),
)
async def check_cache_write_counts(gateway: Gateway) -> None:
    """Cache writes count as input, and are reported separately where the dialect has a field."""
    usage = Usage(input=2140, output=7, cached=2000, cache_write=100)

    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold."), usage=usage))

    _expect_counts(turn, usage)
    if Can.CACHE_WRITE_USAGE not in gateway.dialect.missing_capabilities:
        expect_equal("tokens written to the cache", _get_usage(turn).cache_write, usage.cache_write)


@contract(
    "usage.reasoning",
    level=MUST,
    why="Gemini counts reasoning separately from output. Omitting it hides most of the cost.",
    source=sources.LOST_REASONING_USAGE,
    needs=Can.REASONING | Can.USAGE,
    wires=include_envelopes("openai-chat", "openai-responses", "google"),
    after=_PREREQUISITES,
    catches=SetKey(Leg.TO_CLIENT, "output_tokens", 5),
)
async def check_reasoning_counts(gateway: Gateway) -> None:
    """Reasoning tokens are in the output, exactly once."""
    _expect_counts(await _run_reasoning_turn(gateway), _REASONING_USAGE)


@contract(
    "usage.reasoning-detail",
    level=SHOULD,
    why="The user could not see that most of the cost is for reasoning.",
    needs=Can.REASONING_USAGE | Can.USAGE,
    after=["usage.reasoning"],
    catches=SetKey(Leg.TO_CLIENT, "reasoning_tokens", 0),
)
async def check_reasoning_detail(gateway: Gateway) -> None:
    """The provider's count of reasoning tokens reaches the client."""
    usage = _get_usage(await _run_reasoning_turn(gateway))

    expect_equal("reasoning tokens", usage.reasoning, _REASONING_USAGE.reasoning)


@contract(
    "usage.total",
    level=MUST,
    why="Codex measures its context by the total.",
    source=sources.CHAT_USAGE,
    dialects=["responses", "chat", "gemini"],
    after=_PREREQUISITES,
    catches=SetKey(Leg.TO_CLIENT, "total_tokens", 12),
)
async def check_total_count(gateway: Gateway) -> None:
    """`total_tokens` is input plus output, with the cache and the reasoning counted once."""
    capabilities = gateway.wire.capabilities
    cached_tokens, reasoning_tokens = (
        2000 * (Can.CACHE_USAGE in capabilities),
        90 * (Can.REASONING_USAGE in capabilities),
    )
    reply = Reply(
        Text("Cold."), usage=Usage(2140, 95, cached=cached_tokens, reasoning=reasoning_tokens)
    )

    usage = _get_usage(await gateway.ask(QUESTION, upstream=reply))

    # The provider's total is correct even if another count is wrong, which other contracts report.
    if usage.total != 2140 + 95:
        expect_equal("the total", usage.total, usage.input + usage.output)


@contract(
    "usage.absent",
    level=MUST,
    why="Many servers send none. A partial usage object makes Codex repeat the turn.",
    source=(sources.CHAT_CHUNK, sources.CODEX_STREAM_PARSER),
    downgrade=Downgrade(
        "Only Chat providers are known to omit usage.", exclude_wires("openai-chat")
    ),
    after=["grammar.usage"],
    catches=SetKey(Leg.TO_CLIENT, "usage", {"input_tokens": None}),
)
async def check_missing_usage(gateway: Gateway) -> None:
    """A response without usage still completes, with complete usage or none."""
    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold."), usage=None))

    expect_completed(turn, "Cold.")
    for violation in turn.violations:
        expect(violation.rule != Grammar.USAGE, "complete usage or none", violation.message)


@contract(
    "usage.zeroes",
    level=SHOULD,
    why="Each token category has its own price, so a fabricated count gives a wrong cost.",
    needs=Can.USAGE,
    dialects=["responses", "messages", "gemini"],
    after=_PREREQUISITES,
    catches=SetKey(Leg.TO_CLIENT, "cached_tokens", 1),
)
@each(
    cached_tokens=lambda scope: (
        {"": 0} | ({"all-cached": 12345} if Can.CACHE_USAGE in scope.wire.capabilities else {})
    )
)
async def check_zero_counts(gateway: Gateway, cached_tokens: int) -> None:
    """A count of 0 for cache, reasoning or uncached input arrives as 0."""
    usage = replace(_SCRIPTED_USAGE, cached=cached_tokens)

    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold."), usage=usage))

    expect_equal("the usage", replace(_get_usage(turn), total=None), usage)


@contract(
    "usage.bare-counts",
    level=SHOULD,
    why="Compatible servers send no details, and a fabricated count gives a wrong cost.",
    wires=list(_MINIMAL_USAGE_STEPS),
    after=_PREREQUISITES,
    catches=SetKey(Leg.TO_CLIENT, "cached_tokens", 1),
)
async def check_missing_usage_details(gateway: Gateway) -> None:
    """Usage with only the two counts arrives with no cache and no reasoning."""
    turn = await gateway.ask(
        QUESTION, upstream=Reply(*_MINIMAL_USAGE_STEPS[gateway.wire.name], Ending.CLEAN_EOF)
    )

    expect_equal("the usage", replace(_get_usage(turn), total=None), _SCRIPTED_USAGE)
