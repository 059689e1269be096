"""Kiro: encoding of effort, models, tools, images and history."""

from dataclasses import replace

from conformance.contracts.profile.kiro.kiro import EFFORT_FIELDS, EMULATION_SETUP
from conformance.contracts.wires.kiro import KIRO_WIRES
from conformance.harness.assertions import expect, expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, SetKey, override_prompt
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import (
    BLUE_IMAGE,
    QUESTION,
    RED_IMAGE,
    TOOLS,
    WEATHER_TOOL,
    Translation,
    build_history_call,
    build_object_schema,
)
from conformance.model.conversation import Media, Tool, assistant, result, user
from conformance.model.legs import Leg
from conformance.model.script import Reply
from conformance.wires.base import Setup
from conformance.wires.kiro.reply import build_text_event
from conformance.wires.kiro.request import ANSWER_TOOL, get_current_message

SONNET_SETUP = Setup("own-sonnet", model=EMULATION_SETUP.model)
DEFAULT_SETUP = Setup("own-forms")


_MESSAGE_PATH = "conversationState.currentMessage.userInputMessage"
_SPECIFICATION_PATH = f"{_MESSAGE_PATH}.userInputMessageContext.tools.0.toolSpecification"


def _build_model_row(model: str, expected: str) -> Translation:
    return Translation(model, {}, {f"{_MESSAGE_PATH}.modelId": expected})


def _build_description_row(length: int, expected: str | None = None) -> Translation:
    tool = Tool(
        WEATHER_TOOL.name, "x" * length, {"type": "object", "properties": {}, "required": []}
    )
    fields = {"description": expected or tool.description, "inputSchema.json.required": None}
    return Translation(
        "auto",
        {"tools": [tool]},
        {f"{_SPECIFICATION_PATH}.{path}": value for path, value in fields.items()},
    )


@contract(
    "kiro-request.forms",
    level=PROFILE,
    why="Kiro rejects other model ids and long descriptions without stating the cause.",
    catches=SetKey(Leg.TO_PROVIDER, "modelId", "other"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=DEFAULT_SETUP,
)
@each(
    row={
        "dated-model": _build_model_row("claude-sonnet-4-5-20250929", "claude-sonnet-4.5"),
        "auto": _build_model_row("kiro-auto", "auto"),
        "other-model": _build_model_row("minimax-m2.5", "minimax-m2.5"),
        "longest-description": _build_description_row(9216),
        "moved-description": _build_description_row(
            9217, f'See "About the tool {WEATHER_TOOL.name}" in the first message.'
        ),
        "reserved-name": Translation("auto", {"tools": [Tool(ANSWER_TOOL)]}, "reserved"),
        "validation-keywords": Translation(
            "auto",
            {
                "tools": [
                    replace(
                        WEATHER_TOOL,
                        schema=build_object_schema(city={"type": "string", "format": "a"}),
                    )
                ]
            },
            {f"{_SPECIFICATION_PATH}.inputSchema.json": WEATHER_TOOL.schema},
        ),
        "no-tool-choice": Translation(
            "auto", {"tools": TOOLS, "tool_choice": "none"}, {_SPECIFICATION_PATH: None}
        ),
        "other-picture": Translation(
            "auto",
            {"items": [user(QUESTION, replace(RED_IMAGE, media_type="image/bmp"))]},
            "image/bmp",
        ),
        "minimal-effort": Translation(
            "claude-opus-5",
            {"effort": "minimal"},
            {f"{EFFORT_FIELDS}.output_config.effort": "low"},
        ),
    }
)
async def check_request_encoding(gateway: Gateway, row: Translation) -> None:
    """Model ids, tools and efforts are converted to Kiro's names and limits."""
    await row.check_translation(gateway)


@contract(
    "kiro-request.image-limits",
    level=PROFILE,
    why="Kiro rejects more images, which would block a long session with screenshots.",
    catches=DropKey(Leg.TO_PROVIDER, "images"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=DEFAULT_SETUP,
)
async def check_image_limits(gateway: Gateway) -> None:
    """The newest 20 images per turn and 100 per request are sent, and others become `[image]`."""
    turns = [
        (user("Look.", *[RED_IMAGE] * image_count), assistant("Red."))
        for image_count in (3, 19, 20, 20, 20, 21)
    ]

    prompt = (await gateway.ask(*(item for turn in turns for item in turn), QUESTION)).sent

    user_messages = [message for message in prompt.messages if message.role == "user"][:6]
    image_counts = [
        sum(isinstance(part, Media) for part in message.parts) for message in user_messages
    ]
    expect_equal("the image count of each turn", image_counts, [1, 19, 20, 20, 20, 20])
    expect_equal(
        "the markers",
        [message.text.count("[image]") for message in user_messages],
        [2, 0, 0, 0, 0, 1],
    )


@contract(
    "kiro-effort.share",
    level=PROFILE,
    why="Emulated efforts differ only in `max_thinking_length`.",
    catches=override_prompt(effort="low"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=SONNET_SETUP,
)
async def check_effort_share(gateway: Gateway) -> None:
    """`max_thinking_length` is the effort's fraction of the output limit (default 4,096).

    It is clamped to the range 1 to 64,000.
    """
    shares = {"minimal": 409, "low": 819, "medium": 2048, "high": 3276, "xhigh": 3686, "max": 3891}
    bounds = [(effort, None, bound) for effort, bound in shares.items()]

    for effort, max_tokens, bound in [*bounds, ("low", 1, 1), ("max", 99_000, 64_000)]:
        text = (await gateway.ask(QUESTION, effort=effort, max_tokens=max_tokens)).sent.all_text

        expect(f"<max_thinking_length>{bound}<" in text, f"a bound of {bound}", text)


@contract(
    "kiro-request.one-call",
    level=PROFILE,
    why="The wire has no field for parallel calls, so only a prompt instruction can disable them.",
    catches=override_prompt(parallel_calls=None),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=DEFAULT_SETUP,
)
@each(is_parallel={"off": False, "on": True})
async def check_one_call(gateway: Gateway, is_parallel: bool) -> None:
    """The one-tool-at-a-time instruction is sent if and only if parallel calls are disabled."""
    text = (await gateway.ask(QUESTION, tools=TOOLS, parallel_calls=is_parallel)).sent.all_text

    expect_equal("that the instruction is sent:", "one tool at a time" in text, not is_parallel)


@contract(
    "kiro-request.stand-ins",
    level=PROFILE,
    why="Kiro rejects a turn without text, and a wrong placeholder misleads the model.",
    catches=DropKey(Leg.TO_PROVIDER, "images"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=SONNET_SETUP,
)
async def check_placeholder_text(gateway: Gateway) -> None:
    """Each turn retains its parts, and one without text receives a descriptive placeholder."""
    calls = build_history_call(), build_history_call("Bergen")
    history = QUESTION, assistant("A"), " ", assistant("B"), user(RED_IMAGE), *calls
    results = result(calls[0], BLUE_IMAGE), result(calls[1], "")

    prompt = (await gateway.ask(*history, *results, tools=TOOLS, effort="high")).sent

    turns = [message.parts for message in prompt.messages if message.role == "user"][1:]
    expected = [
        ("Continue.",),
        ("[image]", RED_IMAGE),
        ("The tool results are attached.", BLUE_IMAGE),
    ]
    expect_equal("the user's later turns", turns, expected)
    expect_equal(
        "the results",
        [tool_result.text for tool_result in prompt.results],
        ["[image]", "(no output)"],
    )


@contract(
    "kiro-request.reminder",
    level=PROFILE,
    why="The model ignores a reminder in an earlier turn, and ends with commentary again.",
    catches=SetKey(Leg.TO_PROVIDER, "content", "Go on."),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=DEFAULT_SETUP,
)
async def check_reminder(gateway: Gateway) -> None:
    """The continuation's current message names the private tool."""
    replies = [Reply(build_text_event("Let me see.")), DEFAULT_REPLY]

    turn = await gateway.ask("Hi", assistant("Hello."), QUESTION, tools=TOOLS, upstream=replies)

    text = get_current_message(turn.upstream_request.body).get("content", "")
    expect(ANSWER_TOOL in text, f"a reminder of {ANSWER_TOOL}", text)
