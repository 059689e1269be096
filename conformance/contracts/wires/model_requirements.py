"""Requests that only specific current models need, or that only current clients send."""

from conformance.harness.assertions import expect, expect_completed, expect_equal
from conformance.harness.contract import MUST, RESPONSES, SHOULD, Scope, contract, each
from conformance.harness.fault_injection import DropKey, Rewrite, SetKey, transform_items
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, TOOLS, build_weather_call
from conformance.model import sources
from conformance.model.conversation import RawItem, assistant, result
from conformance.model.json_data import Json, get_path
from conformance.model.legs import Leg
from conformance.model.script import Reply, Text, Thinking
from conformance.wires.anthropic.binding import PRESERVED_THINKING
from conformance.wires.base import Setup
from conformance.wires.openai_chat.effort_rules import OPENAI_TOOLS_WITH_REASONING

BINDING_MODEL_SETUP = Setup("opus-5-5", model="claude-opus-5-5")
_DEFAULT_REASONING_MODELS = {
    "openai-chat": Setup("gpt-5-6", model="gpt-5.6-terra", rules="openai"),
    "openai-responses": Setup("gpt-5-6", model="gpt-5.6-terra"),
    "anthropic": Setup("opus-5", model="claude-opus-5"),
}
_AUTOMATION_TEXT = "Check the forecast again."


def _list_default_reasoning_models(scope: Scope) -> dict[str, Setup]:
    return {"": _DEFAULT_REASONING_MODELS[scope.wire.name]}


@contract(
    "reasoning.off-is-explicit",
    level=SHOULD,
    why="The model would reason at its default effort, and GPT-5.6 on Chat then rejects tools.",
    source=(
        OPENAI_TOOLS_WITH_REASONING,
        "https://platform.claude.com/docs/en/build-with-claude/thinking/turn-off/troubleshooting",
    ),
    wires=list(_DEFAULT_REASONING_MODELS),
    dialects=["responses", "chat", "gemini"],
    after=["reasoning.off", "declare.tools"],
    expected_violations=["OC13"],
    catches=Rewrite(Leg.TO_PROVIDER, '"(none|disabled)"', "null"),
)
@each(setup=_list_default_reasoning_models)
async def check_explicit_effort_none(gateway: Gateway, setup: Setup) -> None:
    """For a model that reasons by default, the effort `none` is sent, not omitted."""
    turn = await gateway.ask(QUESTION, effort="none", tools=TOOLS, may_reject=True)

    thinking_type = get_path(turn.upstream_request.body, "thinking", "type")
    is_disabled = turn.sent.effort == "none" or thinking_type == "disabled"
    expect(is_disabled, "a field that disables reasoning", turn.sent.effort)


@contract(
    "anthropic.thinking-prefix",
    level=MUST,
    why="Newer Claude models reject a thinking block if anything before it has changed.",
    source=PRESERVED_THINKING,
    wires=["anthropic"],
    dialects=["responses", "messages", "gemini"],
    setup=BINDING_MODEL_SETUP,
    after=["reasoning.before-call", "signatures.thinking"],
    expected_violations=["AN20"],
    catches=Rewrite(Leg.TO_PROVIDER, r"Oslo\?(?=.*Frost)", "Bergen?"),
)
async def check_thinking_prefix(gateway: Gateway) -> None:
    """In an append-only conversation, the prefix of each replayed thinking block is unchanged."""
    call_reply = Reply(Thinking("A tool will know."), build_weather_call())
    # The model returns the text of its thinking only on request.
    thinking = {"thinking": {"type": "adaptive", "display": "summarized"}}
    fields: Json = {"extra": thinking} if gateway.dialect.name == "messages" else {"effort": "low"}
    first_turn = await gateway.ask(
        QUESTION, upstream=call_reply, tools=TOOLS, instructions="Be brief.", **fields
    )
    results = [result(call, "Frost.") for call in first_turn.calls]
    text_reply = Reply(Thinking("That is cold."), Text("Cold."))
    second_turn = await gateway.follow_up(first_turn, *results, upstream=text_reply)

    expect_completed(await gateway.follow_up(second_turn, "And tomorrow?"))


@contract(
    "anthropic.block-binding",
    level=SHOULD,
    why="Without this option, every turn after a change to the prefix gets a 400.",
    source=PRESERVED_THINKING,
    wires=["anthropic"],
    dialects=["messages"],
    setup=BINDING_MODEL_SETUP,
    catches=DropKey(Leg.TO_PROVIDER, "block_binding"),
)
async def check_block_binding(gateway: Gateway) -> None:
    """A Messages client's `thinking.block_binding` reaches the provider."""
    binding = {"prefix_mismatch_behavior": "drop_block"}

    turn = await gateway.ask(
        QUESTION,
        extra={"thinking": {"type": "adaptive", "block_binding": binding}},
        headers={"anthropic-beta": "thinking-binding-controls-2026-08-01"},
        may_reject=True,
    )

    actual_binding = get_path(turn.upstream_request.body, "thinking", "block_binding")
    expect_equal("`thinking.block_binding`", actual_binding, binding)


@contract(
    "anthropic.cache-prewarming",
    level=SHOULD,
    why="A limit of 0 fills the prompt cache without output. Any other limit generates output.",
    source=sources.MESSAGES_REQUEST,
    wires=["anthropic"],
    dialects=["messages"],
    catches=SetKey(Leg.TO_PROVIDER, "max_tokens", 4096),
)
async def check_cache_prewarming(gateway: Gateway) -> None:
    """A Messages client's `max_tokens` of 0 reaches the provider."""
    turn = await gateway.ask(QUESTION, extra={"max_tokens": 0}, stream=False, may_reject=True)

    expect_equal("`max_tokens`", turn.upstream_request.body.get("max_tokens"), 0)


@contract(
    "codex.standalone-output",
    level=SHOULD,
    why="The Codex app delivers automation events this way, and replays them in every later turn.",
    source="https://github.com/openai/codex/issues/42088",
    dialects=RESPONSES,
    expected_violations=["OR11"],
    catches=transform_items(lambda items: items[:1]),
)
async def check_standalone_output(gateway: Gateway) -> None:
    """The text of a `function_call_output` with a `name` and no `call_id` reaches the model."""
    output = {"type": "function_call_output", "name": "automation_update"}

    turn = await gateway.ask(
        QUESTION, assistant("Cold."), RawItem(output | {"output": _AUTOMATION_TEXT})
    )

    expect_completed(turn)
    expect(_AUTOMATION_TEXT in turn.sent.all_text, "the output's text", turn.sent.all_text)
