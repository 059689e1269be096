"""Profile contracts for the Chat Completions wire."""

from conformance.contracts.wires.chat import CHAT_WIRES
from conformance.harness.assertions import expect, expect_completed, expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, Rewrite, SetKey, drop_steps
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    BLUE_IMAGE,
    QUESTION,
    RED_IMAGE,
    TOOLS,
    build_history_call,
    expect_token_counts,
)
from conformance.model.capabilities import Can
from conformance.model.conversation import developer, result
from conformance.model.json_data import get_path
from conformance.model.legs import Leg
from conformance.model.script import Frame, Reply, Text, build_json_response
from conformance.wires.base import Setup
from conformance.wires.openai_chat import WIRE
from conformance.wires.openai_chat.reply import build_chunk

_ALL_EFFORTS = ["low", "medium", "high", "xhigh", "max"]
_TWO_EFFORT_SETUP = Setup("short-ladder", {"reasoningEfforts": ["medium", "high"]})
_ALL_EFFORT_SETUP = Setup("full-ladder", {"reasoningEfforts": _ALL_EFFORTS})
_PER_MODEL_SETUP = Setup(
    "model-ladder",
    {**_ALL_EFFORT_SETUP.settings, "modelReasoningEfforts": {WIRE.model: ["low", "medium"]}},
)
_ALIAS_SETUP = Setup(
    "aliased", {**_ALL_EFFORT_SETUP.settings, "reasoningEffortMap": {"xhigh": "max"}}
)
CLINE_PASS_SETUP = Setup(
    "cline-pass", {**_ALL_EFFORT_SETUP.settings, "reasoningWireFormat": "gateway-object"}
)
IDENTITY = "You are Codex, a coding agent based on GPT-5."


async def _capture_upstream_effort(gateway: Gateway, effort: str) -> object:
    return (await gateway.ask(QUESTION, effort=effort)).upstream_request.body.get(
        "reasoning_effort"
    )


@contract(
    "chat.image-marker",
    level=PROFILE,
    why="The marker tells the model which result each image belongs to.",
    requirements=["CHAT-3"],
    catches=Rewrite(Leg.TO_PROVIDER, r"\[image\]", ""),
    needs=Can.RESULT_IMAGES,
    wires=CHAT_WIRES,
    dialects=RESPONSES,
)
async def check_image_marker(gateway: Gateway) -> None:
    """A tool message has an `[image]` marker.

    One user message has the images of all parallel results.
    """
    first_call, second_call = (build_history_call(city) for city in ("Oslo", "Bergen"))
    results = result(first_call, RED_IMAGE), result(second_call, BLUE_IMAGE)

    prompt = (await gateway.ask(QUESTION, first_call, second_call, *results, tools=TOOLS)).sent

    expect_equal(
        "the results", [tool_result.text for tool_result in prompt.results], ["[image]"] * 2
    )
    images = [part for part in prompt.messages[-1].parts if not isinstance(part, str)]
    expect_equal("in the last message, the images", images, [RED_IMAGE, BLUE_IMAGE])


@contract(
    "chat.neutral-identity",
    level=PROFILE,
    why="Another vendor's model would otherwise tell the user that it is GPT-5.",
    requirements=["CHAT-4"],
    catches=Rewrite(Leg.TO_PROVIDER, "Be brief", IDENTITY + " Be brief"),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
)
@each(location=["instructions", "developer-message"])
async def check_neutral_identity(gateway: Gateway, location: str) -> None:
    """The GPT-5 identity sentence of Codex's prompt is replaced by a neutral one.

    Other text is unchanged.
    """
    prompt = f"{IDENTITY} Be brief."
    if location == "instructions":
        turn = await gateway.ask(QUESTION, instructions=prompt)
    else:
        turn = await gateway.ask(developer(prompt), QUESTION)

    instructions = turn.sent.said_by("system", "developer")
    is_neutral = "based on GPT-5" not in instructions and "You are a coding agent" in instructions
    expect(
        is_neutral and "Be brief." in instructions,
        "a neutral identity, then the remaining instructions",
        instructions,
    )


@contract(
    "chat.effort-is-clamped",
    level=PROFILE,
    why="A provider rejects an effort that its model does not support.",
    requirements=["CHAT-5"],
    catches=SetKey(Leg.TO_PROVIDER, "reasoning_effort", "xhigh"),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
    setup=_TWO_EFFORT_SETUP,
)
@each(efforts={"down": ("xhigh", "high"), "up": ("low", "medium"), "kept": ("medium", "medium")})
async def check_effort_clamping(gateway: Gateway, efforts: tuple[str, str]) -> None:
    """An effort is clamped to the highest of `reasoningEfforts` at or below it.

    If there is none, the lowest is sent.
    """
    client_effort, expected = efforts

    expect_equal("the effort", await _capture_upstream_effort(gateway, client_effort), expected)


@contract(
    "chat.model-efforts",
    level=PROFILE,
    why="One provider serves models with different effort levels.",
    requirements=["CHAT-5"],
    catches=SetKey(Leg.TO_PROVIDER, "reasoning_effort", "max"),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
    setup=_PER_MODEL_SETUP,
)
async def check_model_efforts(gateway: Gateway) -> None:
    """`modelReasoningEfforts` overrides `reasoningEfforts` for its model."""
    expect_equal("the effort", await _capture_upstream_effort(gateway, "max"), "medium")


@contract(
    "chat.top-efforts",
    level=PROFILE,
    why="They differ in cost and depth, so only the provider's settings may equate them.",
    requirements=["CHAT-5"],
    catches=SetKey(Leg.TO_PROVIDER, "reasoning_effort", "high"),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
)
@each(setup=[_ALL_EFFORT_SETUP, _ALIAS_SETUP])
async def check_top_efforts(gateway: Gateway, setup: Setup) -> None:
    """`xhigh` and `max` are sent unchanged, unless `reasoningEffortMap` maps them."""
    actual = [await _capture_upstream_effort(gateway, effort) for effort in ("xhigh", "max")]

    expect_equal("the efforts", actual, ["max" if setup is _ALIAS_SETUP else "xhigh", "max"])


@contract(
    "chat.no-reasoning-models",
    level=PROFILE,
    why="A non-reasoning model rejects the field with any value.",
    requirements=["CHAT-6"],
    catches=SetKey(Leg.TO_PROVIDER, "reasoning_effort", None),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
    setup=Setup("no-reasoning", {"noReasoningModels": [WIRE.model]}),
)
async def check_no_reasoning_models(gateway: Gateway) -> None:
    """A model in `noReasoningModels` is sent no `reasoning_effort` field at all."""
    body = (await gateway.ask(QUESTION, effort="high")).upstream_request.body

    expect("reasoning_effort" not in body, "no `reasoning_effort`", body)


@contract(
    "chat.reasoning-object",
    level=PROFILE,
    why="ClinePass reads the effort from this object alone.",
    requirements=["CHAT-8"],
    catches=DropKey(Leg.TO_PROVIDER, "enabled"),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
    setup=CLINE_PASS_SETUP,
)
@each(effort=["none", *_ALL_EFFORTS])
async def check_reasoning_object(gateway: Gateway, effort: str) -> None:
    """With `reasoningWireFormat: "gateway-object"`, `reasoning` has the unchanged effort.

    The effort `none` becomes `enabled: false`.
    """
    body = (await gateway.ask(QUESTION, effort=effort)).upstream_request.body

    expected = {"enabled": False} if effort == "none" else {"enabled": True, "effort": effort}
    expect_equal("`reasoning`", body.get("reasoning"), expected)
    expect_equal("`reasoning_effort`", body.get("reasoning_effort"), None)


@contract(
    "chat.reasoning-field",
    level=PROFILE,
    why="OpenRouter, Groq and Ollama send reasoning in this field.",
    requirements=["CHAT-9"],
    catches=drop_steps(Frame),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
)
async def check_reasoning_field(gateway: Gateway) -> None:
    """Reasoning is also read from `delta.reasoning`."""
    reply = Reply(
        build_chunk({"reasoning": "It is "}), build_chunk({"reasoning": "winter."}), Text("Cold.")
    )

    turn = await gateway.ask(QUESTION, upstream=reply, effort="low")

    expect_completed(turn, "Cold.")
    expect_equal("the reasoning", turn.reasoning, "It is winter.")


@contract(
    "chat.asks-for-usage",
    level=PROFILE,
    why="OpenAI omits usage from a stream unless it is requested.",
    requirements=["CHAT-9"],
    catches=DropKey(Leg.TO_PROVIDER, "stream_options"),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
)
async def check_include_usage(gateway: Gateway) -> None:
    """A streaming request sets `stream_options.include_usage`."""
    body = (await gateway.ask(QUESTION)).upstream_request.body

    expect_equal("`include_usage`", get_path(body, "stream_options", "include_usage"), True)


@contract(
    "chat.usage-in-an-envelope",
    level=PROFILE,
    why="ClinePass wraps a non-streaming response, including its usage, in `data`.",
    requirements=["CHAT-9"],
    catches=DropKey(Leg.FROM_PROVIDER, "usage"),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
)
@each(is_wrapped={"plain": False, "wrapped": True})
async def check_usage_envelope(gateway: Gateway, is_wrapped: bool) -> None:
    """Usage is read from a non-streaming response, with or without a `data` envelope."""
    message = {"role": "assistant", "content": "Cold."}
    completion = {
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 40, "completion_tokens": 9, "total_tokens": 49},
    }
    body = {"success": True, "data": completion} if is_wrapped else completion

    expect_token_counts(
        await gateway.ask(QUESTION, upstream=build_json_response(body), stream=False), (40, 9)
    )
