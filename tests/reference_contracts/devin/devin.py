"""Devin: request encoding and response parsing."""

import re
from dataclasses import replace

from conformance.contracts.wires.devin import DEVIN_WIRES
from conformance.harness.assertions import expect, expect_calls, expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import (
    DropKey,
    Rewrite,
    SetKey,
    drop_steps,
    override_prompt,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    CLOCK_TOOL,
    QUESTION,
    TOOLS,
    WEATHER_TOOL,
    build_weather_call,
    expect_token_counts,
    get_client_model_name,
    get_declared_tool,
)
from conformance.model.answer import Usage
from conformance.model.conversation import ReasoningBlock, assistant
from conformance.model.legs import Leg
from conformance.model.script import Frame, RawStop, Reply, Text, Thinking
from conformance.wires.base import Setup
from conformance.wires.devin.reply import build_delta

_DEFAULT_SETUP = Setup("own-defaults")
_UUID_PATTERN = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")


@contract(
    "devin-policy.replacements",
    level=PROFILE,
    why="A client's tool descriptions are fixed, and an operator may need to change their text.",
    requirements=["DEVIN-3"],
    catches=Rewrite(Leg.TO_PROVIDER, "a small town", "a city again"),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=Setup("own-replacements", {"descriptionReplacements": {"a city": "a small town"}}),
)
async def check_replacements(gateway: Gateway) -> None:
    """`descriptionReplacements` applies to tool descriptions and to no other text."""
    turn = await gateway.ask("Name a city.", tools=[WEATHER_TOOL])

    descriptions = [tool.description for tool in turn.sent.functions]
    expect_equal("the descriptions", descriptions, ["Reports the weather in a small town."])
    expect("Name a city." in turn.sent.all_text, "the user's text unchanged", turn.sent.all_text)


@contract(
    "devin-policy.defaults",
    level=PROFILE,
    why="The wire has no unset value, and protobuf's default of 0 would allow no output.",
    catches=override_prompt(temperature=0.2),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_DEFAULT_SETUP,
)
async def check_defaults(gateway: Gateway) -> None:
    """Unset options get default values, and `prompt_cache_key` determines `cascade_id`."""
    turns = [await gateway.ask(QUESTION, extra={"prompt_cache_key": key}) for key in "aab"]

    prompt = turns[0].sent
    options = prompt.temperature, prompt.top_p, prompt.max_tokens, prompt.parallel_calls is False
    expect_equal("temperature, top_p, limit and single call", options, (0.7, 1, 8192, False))
    first_id, repeated_id, other_id = (turn.upstream_request.body.cascade_id for turn in turns)
    expect(
        first_id == repeated_id != other_id,
        "one conversation for each key",
        [first_id, repeated_id, other_id],
    )


@contract(
    "devin-policy.without-a-catalog",
    level=PROFILE,
    why="The wire has no effort field, and Claude rejects a schema whose root is a union.",
    catches=override_prompt(effort=None),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_DEFAULT_SETUP,
)
@each(names={"claude": ("claude-4.5", "claude-4-5-high"), "other": ("swe-low", "swe-low")})
async def check_model_name_rules(gateway: Gateway, names: tuple[str, str]) -> None:
    """Without a catalog, the effort is appended to a model name that lacks one.

    A root-level union is removed only for Claude.
    """
    model, uid = names
    tool = replace(WEATHER_TOOL, schema={"anyOf": [WEATHER_TOOL.schema, CLOCK_TOOL.schema]})

    turn = await gateway.ask(
        QUESTION,
        model=get_client_model_name(gateway, model),
        effort="high",
        tools=[tool],
    )

    expect_equal("the uid", turn.sent.model, uid)
    expect_equal(
        "a union:", "anyOf" in get_declared_tool(turn.sent, tool.name).schema, model == "swe-low"
    )


@contract(
    "devin-policy.longest-description",
    level=PROFILE,
    why="The model needs the complete description if it fits, and a marker if it does not.",
    catches=override_prompt(tools=TOOLS),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_DEFAULT_SETUP,
)
async def check_description_limit(gateway: Gateway) -> None:
    """A description of 6,998 characters is unchanged.

    A longer one is truncated to that length, ending in `[truncated]`.
    """
    tools = [
        replace(WEATHER_TOOL, name=f"of_{length}", description="x" * length)
        for length in (6998, 6999, 9000)
    ]

    upstream_tools = (await gateway.ask(QUESTION, tools=tools)).sent.functions

    actual = [
        (len(tool.description), tool.description.endswith("[truncated]")) for tool in upstream_tools
    ]
    expect_equal(
        "the lengths and truncation markers", actual, [(6998, False), (6998, True), (6998, True)]
    )


@contract(
    "devin-policy.envelope",
    level=PROFILE,
    why="Public clients send these values, and the service's behaviour with others is unknown.",
    catches=Rewrite(Leg.TO_PROVIDER, "-4(?=[0-9a-f]{3}-)", "-0"),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_DEFAULT_SETUP,
)
async def check_envelope(gateway: Gateway) -> None:
    """A request is one cached Cascade step, with a UUID for the conversation and each message."""
    history = QUESTION, assistant("Cold."), "And in Bergen?"

    body = (await gateway.ask(*history, extra={"prompt_cache_key": "a"})).upstream_request.body

    type_fields = body.request_type, body.planner_mode, body.cache_options.type
    expect_equal("the request type, planner mode and cache type", type_fields, (5, 1, 1))
    trajectory = body.trajectory.id, body.trajectory.step, body.trajectory.type
    expect_equal("the trajectory", trajectory, (body.cascade_id, 1, 4))
    options = body.configuration
    limits = options.num_completions, options.max_newlines, options.top_k
    expect_equal("completions, newlines and top_k", limits, (1, 128_000, 40))
    ids = {body.cascade_id, *(entry.message_id for entry in body.chat_message_prompts)}
    expect(len(ids) == 4 and all(map(_UUID_PATTERN.fullmatch, ids)), "four different UUIDs", ids)


@contract(
    "devin-policy.tool-switches",
    level=PROFILE,
    why="The wire has no `tool_choice`, so the model may call any declared tool.",
    catches=override_prompt(tool_choice="auto"),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_DEFAULT_SETUP,
)
async def check_tool_switches(gateway: Gateway) -> None:
    """`tool_choice: "none"` sends no tools, and parallel calls are disabled on request."""
    prompt = (await gateway.ask(QUESTION, tools=TOOLS, tool_choice="none")).sent
    single_call_prompt = (await gateway.ask(QUESTION, tools=TOOLS, parallel_calls=False)).sent

    expect_equal("the tools", prompt.tools, [])
    expect_equal("parallel calls:", single_call_prompt.parallel_calls, False)


@contract(
    "devin-policy.counts-fit",
    level=PROFILE,
    why="Clients send -1 or a very large number for no limit, and neither fits the protobuf field.",
    catches=override_prompt(max_tokens=50),
    wires=DEVIN_WIRES,
    dialects=["chat"],
    setup=_DEFAULT_SETUP,
)
async def check_count_clamping(gateway: Gateway) -> None:
    """`max_tokens` and `top_k` are clamped to the range 0 to 2^31 - 1."""
    turn = await gateway.ask(QUESTION, max_tokens=2**53, extra={"top_k": -1})

    options = turn.upstream_request.body.configuration
    expect_equal("the limit and top_k", (options.max_tokens, options.top_k), (2**31 - 1, 0))


@contract(
    "devin-policy.stop-reason",
    level=PROFILE,
    why=(
        "A client continues after a token limit, and needs an unknown reason's number to look "
        "it up."
    ),
    catches=drop_steps(Frame),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_DEFAULT_SETUP,
)
@each(
    case={
        "incomplete": (1, "incomplete:max_output_tokens"),
        "partial": (9, "incomplete:max_output_tokens"),
        "unknown": (14, "incomplete:devin_stop_14"),
        "error": (13, "failed"),
    }
)
async def check_stop_reason(gateway: Gateway, case: tuple[int, str]) -> None:
    """`INCOMPLETE` and `PARTIAL` map to `max_output_tokens`, `ERROR` fails the turn, and an unknown
    stop reason N maps to `devin_stop_N`.
    """
    stop_reason, expected = case
    reply = Reply(Text("Cold"), build_delta(stop_reason=stop_reason), RawStop("UNSPECIFIED"))

    turn = await gateway.ask(QUESTION, upstream=reply)

    expect_equal("the stop reason", turn.stop_reason, expected)


@contract(
    "devin-policy.cache-counts",
    level=PROFILE,
    why=(
        "Sources disagree on whether Devin's input count includes cached tokens, and clients "
        "use it to trigger compaction."
    ),
    catches=SetKey(Leg.TO_CLIENT, "input_tokens", 12),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_DEFAULT_SETUP,
)
@each(case={"smaller": (12, 25), "equal": (13, 13), "larger": (14, 14)})
async def check_cache_counts(gateway: Gateway, case: tuple[int, int]) -> None:
    """Cached tokens are added to the input count only if it is too small to include them."""
    reported_tokens, total_input_tokens = case

    turn = await gateway.ask(
        QUESTION, upstream=Reply(Text("Ok"), usage=Usage(reported_tokens, 1, 7, 6))
    )

    expect_token_counts(turn, (total_input_tokens, 1))


@contract(
    "devin-policy.signature-in-pieces",
    level=PROFILE,
    why="A partial signature is rejected, and a client may drop one that has no reasoning text.",
    catches=DropKey(Leg.TO_CLIENT, "encrypted_content"),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_DEFAULT_SETUP,
)
async def check_signature_fragments(gateway: Gateway) -> None:
    """Signature fragments are concatenated, attached to the preceding reasoning, and replayed."""
    thinking = Thinking("Oslo is north.")
    fragments = (
        build_delta(delta_signature=signature_part)
        for signature_part in (thinking.signature[:5], thinking.signature[5:])
    )
    reply = Reply(build_delta(delta_thinking=thinking.text), *fragments, Text("Cold."))

    first_turn = await gateway.ask(QUESTION, effort="medium", upstream=reply)
    second_turn = await gateway.follow_up(first_turn, "And in Bergen?")

    expect_equal(
        "signed reasoning items",
        [bool(reasoning.signature) for reasoning in first_turn.reasoning_blocks],
        [True],
    )
    expect_equal(
        "the reasoning items",
        second_turn.sent.reasoning_blocks,
        [ReasoningBlock(thinking.text, thinking.signature)],
    )


@contract(
    "devin-policy.call-openings",
    level=PROFILE,
    why="A call that starts twice is executed twice, and two merged calls are both lost.",
    catches=drop_steps(Frame),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    setup=_DEFAULT_SETUP,
)
async def check_call_boundaries(gateway: Gateway) -> None:
    """A fragment with a known id continues its call.

    One with a name and no id starts a new call.
    """
    calls = [build_weather_call(city) for city in ("Oslo", "Bergen", "Bodø")]
    fragments = [
        {"id": calls[0].id, "arguments_json": fragment} for fragment in calls[0].argument_fragments
    ]
    fragments += [{"arguments_json": call.arguments_text} for call in calls[1:]]
    frames = (
        build_delta(delta_tool_calls=[{"name": WEATHER_TOOL.name, **fragment}])
        for fragment in fragments
    )

    expect_calls(await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(*frames)), calls)
