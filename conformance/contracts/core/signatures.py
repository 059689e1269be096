"""Provider signatures return unchanged, through the items that the client replays."""

from conformance.contracts._downgrades import (
    NO_CALL_SIGNATURE_FIELD,
)
from conformance.harness.assertions import expect, expect_completed, expect_equal
from conformance.harness.contract import MUST, SHOULD, contract, each
from conformance.harness.fault_injection import DropKey, Rewrite, drop_steps
from conformance.harness.gateway import Gateway, MissingFeature
from conformance.harness.helpers import (
    QUESTION,
    STREAM_MODES,
    TOOLS,
    build_clock_call,
    build_results,
    build_weather_call,
)
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import Call, Prompt, ReasoningBlock
from conformance.model.legs import Leg
from conformance.model.script import Redacted, Reply, Step, Text, Thinking
from conformance.wires import include_envelopes

# The dialects that have a field for a signature.
_SIGNATURE_DIALECTS = ["responses", "messages", "gemini"]
_DROPPED_SIGNATURE_FAULT = DropKey(Leg.TO_CLIENT, "encrypted_content")
_PREREQUISITES = ["history.round-trip"]


async def _get_next_prompt(gateway: Gateway, *steps: Step, stream: bool = True) -> Prompt:
    """Run a turn with the calls in `steps`, send results, and return the next upstream prompt."""
    first_turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=(reply := Reply(*steps)), effort="low", stream=stream
    )
    if gateway.wire.protocol == "anthropic" and first_turn.sent.effort in (None, "none"):
        raise MissingFeature("the gateway did not enable thinking, so the model would send none")
    results = build_results(first_turn, *["Done."] * len(reply.calls))
    return (await gateway.follow_up(first_turn, *results)).sent


def _expect_signed_reasoning(prompt: Prompt, *signatures: str) -> None:
    actual_signatures = [
        reasoning.signature for reasoning in prompt.reasoning_blocks if reasoning.signature
    ]
    expect_equal("the signatures", actual_signatures, list(signatures))
    items = [item for item in prompt.items if isinstance(item, ReasoningBlock | Call)]
    expect(isinstance(items[0], ReasoningBlock), "the reasoning ahead of its call", items)


@contract(
    "signatures.thinking",
    level=MUST,
    why="Without the signature, the provider rejects the turn or silently disables thinking.",
    source=(
        sources.MESSAGES_THINKING_BLOCK,
        sources.RESPONSES_REASONING_ITEM,
        sources.KIRO_SIGNATURES,
    ),
    requirements=["ANTH-3"],
    needs=Can.SIGNED_REASONING,
    dialects=_SIGNATURE_DIALECTS,
    after=_PREREQUISITES,
    catches=_DROPPED_SIGNATURE_FAULT,
)
@each(stream=STREAM_MODES)
async def check_thinking_signature(gateway: Gateway, stream: bool) -> None:
    """Signed reasoning is in the next request, with its signature, ahead of its call."""
    reasoning = Thinking("I need ", "the forecast.\n")

    prompt = await _get_next_prompt(gateway, reasoning, build_weather_call(), stream=stream)

    _expect_signed_reasoning(prompt, reasoning.signature)


@contract(
    "signatures.thinking-without-a-field",
    level=SHOULD,
    why="Most Chat clients keep only the standard fields, and their tool loops lose the reasoning.",
    requirements=["ANTH-3", "CORE-10"],
    needs=Can.SIGNED_REASONING,
    dialects=["chat"],
    after=_PREREQUISITES,
    catches=drop_steps(Thinking),
)
async def check_thinking_signature_via_chat(gateway: Gateway) -> None:
    """Signed reasoning returns even through a client that has no field for a signature."""
    reasoning = Thinking("I need ", "the forecast.\n")

    _expect_signed_reasoning(
        await _get_next_prompt(gateway, reasoning, build_weather_call()), reasoning.signature
    )


@contract(
    "signatures.hidden-thinking",
    level=MUST,
    why="Newer models send only the signature. The empty block still represents their reasoning.",
    source=(
        sources.MESSAGES_THINKING_BLOCK,
        sources.RESPONSES_REASONING_ITEM,
        sources.KIRO_SIGNATURES,
    ),
    requirements=["ANTH-3"],
    needs=Can.SIGNED_REASONING,
    dialects=_SIGNATURE_DIALECTS,
    after=["signatures.thinking"],
    catches=_DROPPED_SIGNATURE_FAULT,
)
async def check_signature_without_text(gateway: Gateway) -> None:
    """Reasoning that has a signature and no text is in the next request."""
    reasoning = Thinking()

    _expect_signed_reasoning(
        await _get_next_prompt(gateway, reasoning, build_weather_call()), reasoning.signature
    )


@contract(
    "signatures.redacted",
    level=MUST,
    why="Anthropic rejects a turn whose thinking blocks were edited, reordered or filtered.",
    source=sources.LOST_REDACTED_THINKING,
    requirements=["ANTH-3"],
    needs=Can.REDACTED_REASONING,
    dialects=_SIGNATURE_DIALECTS,
    after=["signatures.thinking"],
    catches=drop_steps(Redacted),
)
@each(stream=STREAM_MODES)
async def check_redacted_thinking(gateway: Gateway, stream: bool) -> None:
    """A redacted block is in the next request, unchanged and still marked as redacted."""
    redacted_block = Redacted()

    prompt = await _get_next_prompt(gateway, redacted_block, build_weather_call(), stream=stream)

    _expect_signed_reasoning(prompt, redacted_block.data)
    expect(
        any(reasoning.redacted for reasoning in prompt.reasoning_blocks),
        "a redacted block",
        prompt.reasoning_blocks,
    )


@contract(
    "signatures.redacted-without-a-field",
    level=SHOULD,
    why="A Chat message has no field for the block, and Anthropic requires the turn unedited.",
    requirements=["ANTH-3", "CORE-10"],
    needs=Can.REDACTED_REASONING,
    dialects=["chat"],
    after=["signatures.thinking-without-a-field"],
    catches=drop_steps(Redacted),
)
@each(stream=STREAM_MODES)
async def check_redacted_thinking_via_chat(gateway: Gateway, stream: bool) -> None:
    """A redacted block returns even through a client that has no field for it."""
    redacted_block = Redacted()

    prompt = await _get_next_prompt(gateway, redacted_block, build_weather_call(), stream=stream)

    _expect_signed_reasoning(prompt, redacted_block.data)


@contract(
    "signatures.several-blocks",
    level=MUST,
    why="Each signature covers its own block. Joined or reordered, none of them verifies.",
    source=sources.MODIFIED_THINKING_BLOCKS,
    requirements=["ANTH-3"],
    wires=include_envelopes("anthropic", "bedrock-converse"),
    dialects=_SIGNATURE_DIALECTS,
    after=["signatures.redacted"],
    catches=drop_steps(Redacted),
)
async def check_multiple_thinking_blocks(gateway: Gateway) -> None:
    """Several thinking and redacted blocks of one turn all return, separately and in order."""
    first_block, redacted_block, last_block = Thinking("First."), Redacted(), Thinking("Second.")

    prompt = await _get_next_prompt(
        gateway, first_block, redacted_block, last_block, Text("One moment."), build_weather_call()
    )

    _expect_signed_reasoning(
        prompt, first_block.signature, redacted_block.data, last_block.signature
    )


@contract(
    "signatures.call",
    level=MUST,
    why="Gemini 3 rejects an unsigned call, and the placeholder discards the model's reasoning.",
    source=(sources.GEMINI_SIGNATURES, sources.LOST_CALL_SIGNATURE),
    downgrade=NO_CALL_SIGNATURE_FIELD,
    requirements=["GOOG-5"],
    needs=Can.SIGNED_CALLS,
    dialects=_SIGNATURE_DIALECTS,
    after=_PREREQUISITES,
    catches=Rewrite(
        Leg.TO_PROVIDER, r'(thoughtSignature": ?")[^"]*', r"\1skip_thought_signature_validator"
    ),
)
@each(stream=STREAM_MODES)
async def check_call_signature(gateway: Gateway, stream: bool) -> None:
    """Of parallel calls, the signed first one returns with its signature, byte for byte."""
    call = build_weather_call()

    prompt = await _get_next_prompt(gateway, call, build_clock_call(), stream=stream)

    expect_equal(
        "the first signature", [call.signature for call in prompt.calls][:1], [call.signature]
    )


@contract(
    "signatures.call-without-a-field",
    level=SHOULD,
    why="Most Chat clients keep only the standard fields, and their tool loops lose the reasoning.",
    requirements=["GOOG-5", "CORE-10"],
    needs=Can.SIGNED_CALLS,
    dialects=["chat"],
    after=_PREREQUISITES,
    catches=check_call_signature.catches,
)
async def check_call_signature_via_chat(gateway: Gateway) -> None:
    """A call's signature returns even through a client that has no field for it."""
    call = build_weather_call()

    prompt = await _get_next_prompt(gateway, call)

    expect_equal(
        "the signatures",
        [replayed_call.signature for replayed_call in prompt.calls],
        [call.signature],
    )


@contract(
    "signatures.every-round",
    level=MUST,
    why="A store that keeps only the latest signature, or is keyed by name, mismatches them.",
    source=(sources.GEMINI_SIGNATURES, sources.LOST_CALL_SIGNATURE),
    downgrade=NO_CALL_SIGNATURE_FIELD,
    requirements=["GOOG-5"],
    needs=Can.SIGNED_CALLS,
    dialects=_SIGNATURE_DIALECTS,
    after=["signatures.call"],
    catches=check_call_signature.catches,
)
async def check_signature_per_round(gateway: Gateway) -> None:
    """When the same call is made in two rounds, each returns with its own signature."""
    calls = [build_weather_call(), build_weather_call()]
    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(calls[0]))
    turn = await gateway.follow_up(turn, *build_results(turn, "Busy."), upstream=Reply(calls[1]))

    turn = await gateway.follow_up(turn, *build_results(turn, "Snow."))

    actual_signatures = [replayed_call.signature for replayed_call in turn.sent.calls]
    expect_equal("the signatures", actual_signatures, [call.signature for call in calls])


@contract(
    "signatures.not-to-another-provider",
    level=MUST,
    why="Anthropic rejects a signature that it did not issue, so a model switch fails the turn.",
    source=sources.FOREIGN_SIGNATURE,
    needs=Can.REASONING,
    wires=["openai-chat", "ollama-native", "openai-responses", "google", "kiro", "cursor", "devin"],
    second_wire="anthropic",
    dialects=_SIGNATURE_DIALECTS,
    after=[*_PREREQUISITES, "reasoning.arrives"],
    expected_violations=["AN11"],
    catches=Rewrite(
        Leg.TO_PROVIDER,
        r'\{"type": ?"tool_use"',
        r'{"type":"thinking","thinking":"Hm.","signature":"bWFkZSB1cA=="},\g<0>',
    ),
)
async def check_foreign_signature(gateway: Gateway) -> None:
    """A tool turn with reasoning from another provider can be continued on Anthropic."""
    reply = Reply(Thinking("I need the forecast."), build_weather_call())
    first_turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply, effort="low")

    gateway.switch_wire("anthropic")

    expect_completed(await gateway.follow_up(first_turn, *build_results(first_turn, "Snow.")))
