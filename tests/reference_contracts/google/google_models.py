"""Google: per-model thinking, token limits, media and signatures."""

from conformance.contracts.wires.google import GOOGLE_WIRES
from conformance.harness.assertions import expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import ALWAYS_COMPLETED, DropKey, DuplicateRequests
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    RED_IMAGE,
    TOOLS,
    WEATHER_TOOL,
    Translation,
    build_history_call,
    build_results,
    build_weather_call,
    expect_fields,
)
from conformance.model.conversation import (
    Media,
    Named,
    RawItem,
    RemoteImage,
    assistant,
    result,
    user,
)
from conformance.model.json_data import Json
from conformance.model.legs import Leg
from conformance.model.script import Fault, OutputStep, RawStop, Refusal, Reply, Text
from conformance.model.signing import sign_text
from conformance.wires.base import Setup
from conformance.wires.google.reply import build_chunk

MODEL_SETUP = Setup(
    "own-models",
    {"noReasoningModels": ["gemini-plain"], "modelMaxOutputTokens": {"gemini-capped": 900}},
)
_VERTEX_SETUP = Setup("own-vertex", {"googleMode": "vertex", "showThinkingSummary": False})
FLASH_MODEL, CLAUDE_MODEL = "gemini-3.5-flash", "claude-sonnet-4-5"
_CALL = build_history_call()


def _build_effort_row(model: str, effort: str, **config: object) -> Translation:
    summary_config = {} if effort == "none" else {"includeThoughts": True}
    expected_fields = {
        "generationConfig.thinkingConfig": config | summary_config if config else None
    }
    return Translation(model, {"effort": effort}, expected_fields)


def _build_limit_row(model: str, max_tokens: int) -> Translation:
    return Translation(
        model, {"max_tokens": 99_000}, {"generationConfig.maxOutputTokens": max_tokens}
    )


def _build_remote_image_row(name: str, media_type: str) -> Translation:
    url = f"https://images.wireproof.test/{name}"
    expected_fields = {"contents.0.parts.1.fileData": {"fileUri": url, "mimeType": media_type}}
    return Translation(FLASH_MODEL, {"items": [user("Look.", RemoteImage(url))]}, expected_fields)


@contract(
    "google.options-by-model",
    level=PROFILE,
    why=(
        "Model generations take either `thinkingLevel` or `thinkingBudget`, and reject values "
        "out of range."
    ),
    catches=DropKey(Leg.TO_PROVIDER, "thinkingConfig"),
    wires=GOOGLE_WIRES,
    dialects=["chat"],
    setup=MODEL_SETUP,
)
@each(
    row={
        "level": _build_effort_row(FLASH_MODEL, "medium", thinkingLevel="medium"),
        "lowest-level": _build_effort_row(FLASH_MODEL, "none", thinkingLevel="minimal"),
        "highest-level": _build_effort_row(FLASH_MODEL, "xhigh", thinkingLevel="high"),
        "missing-level": _build_effort_row("gemini-3-pro", "medium", thinkingLevel="low"),
        "budget": _build_effort_row("gemini-2.5-flash", "low", thinkingBudget=4096),
        "largest-budget": _build_effort_row("gemini-2.5-flash", "max", thinkingBudget=24_576),
        "high-budget": _build_effort_row("gemini-2.5-flash", "xhigh", thinkingBudget=24_576),
        "no-budget": _build_effort_row("gemini-2.5-flash", "none", thinkingBudget=0),
        "least-budget": _build_effort_row("gemini-2.5-pro", "none", thinkingBudget=128),
        "cannot-think": _build_effort_row("gemini-2.0-flash", "high"),
        "listed-as-plain": _build_effort_row("gemini-plain", "high"),
        "limit": _build_limit_row(FLASH_MODEL, 65_535),
        "configured-limit": Translation(
            "gemini-capped", {}, {"generationConfig": {"maxOutputTokens": 900}}
        ),
        "claude-limit": _build_limit_row(CLAUDE_MODEL, 64_000),
        "five-stops": Translation(
            FLASH_MODEL, {"stop": list("abcde")}, {"generationConfig.stopSequences.4": "e"}
        ),
        "six-stops": Translation(FLASH_MODEL, {"stop": list("abcdef")}, "stop"),
        "penalties": Translation(
            FLASH_MODEL,
            {"extra": {"presence_penalty": 0.5, "frequency_penalty": 0.25}},
            {"generationConfig": {"presencePenalty": 0.5, "frequencyPenalty": 0.25}},
        ),
        "claude-format": Translation(CLAUDE_MODEL, {"json_mode": True}, "structured output"),
        "drawn-format": Translation("gemini-3.1-flash-image", {"json_mode": True}, "structured"),
        "claude-auto": Translation(
            CLAUDE_MODEL, {"tools": TOOLS}, {"toolConfig.functionCallingConfig.mode": "VALIDATED"}
        ),
        "claude-required": Translation(
            CLAUDE_MODEL,
            {"tools": TOOLS, "tool_choice": "required"},
            {"toolConfig.functionCallingConfig.mode": "ANY"},
        ),
        "claude-named": Translation(
            CLAUDE_MODEL,
            {"tools": TOOLS, "tool_choice": Named(WEATHER_TOOL.name)},
            {"toolConfig.functionCallingConfig.allowedFunctionNames": [WEATHER_TOOL.name]},
        ),
        "claude-none": Translation(
            CLAUDE_MODEL, {"tools": TOOLS, "tool_choice": "none"}, {"tools": None}
        ),
        "gemini-none": Translation(
            FLASH_MODEL,
            {"tools": TOOLS, "tool_choice": "none"},
            {"toolConfig.functionCallingConfig.mode": "NONE"},
        ),
        "any-tool": Translation(
            FLASH_MODEL,
            {"tools": TOOLS, "tool_choice": "required"},
            {"toolConfig": {"functionCallingConfig": {"mode": "ANY"}}},
        ),
        "ids": Translation(
            FLASH_MODEL,
            {"items": [QUESTION, _CALL, result(_CALL, "Frost.")], "tools": TOOLS},
            {
                "contents.1.parts.0.functionCall.id": _CALL.id,
                "contents.2.parts.0.functionResponse.id": _CALL.id,
                "toolConfig": None,
            },
        ),
        "path-in-the-name": Translation("../tunedModels/other", {}, "model"),
        "last-word": Translation(
            FLASH_MODEL,
            {"items": [QUESTION, assistant("It is")]},
            {"contents.1.parts.0.text": "It is", "contents.-1.role": "user"},
        ),
        "first-word": Translation(
            FLASH_MODEL,
            {"items": [assistant("Hello."), QUESTION]},
            {"contents.0.role": "user", "contents.1.parts.0.text": "Hello.", "contents.3": None},
        ),
        "typed-address": _build_remote_image_row("map.png?size=8", "image/png"),
        "untyped-address": _build_remote_image_row("map", "image/jpeg"),
    }
)
async def check_options_by_model(gateway: Gateway, row: Translation) -> None:
    """Each option is sent in the field and range that the model accepts, or else rejected."""
    await row.check_translation(gateway)


_DOCUMENT_URL = "https://papers.wireproof.test/frost"
_PDF = Media("application/pdf", "JVBERi0xLjQK")
_BUDGET: Json = {"type": "enabled", "budget_tokens": 3000}


def _build_budget_row(thinking: Json, **config: object) -> Translation:
    expected_fields = {"generationConfig.thinkingConfig": config}
    return Translation("gemini-2.5-flash", {"extra": {"thinking": thinking}}, expected_fields)


@contract(
    "google.messages-options",
    level=PROFILE,
    why="A Messages client sets a thinking budget and sends documents, and both must be preserved.",
    catches=DropKey(Leg.TO_PROVIDER, "thinkingConfig"),
    wires=GOOGLE_WIRES,
    dialects=["messages"],
    setup=MODEL_SETUP,
)
@each(
    row={
        "budget": _build_budget_row(_BUDGET, thinkingBudget=3000, includeThoughts=True),
        "hidden": _build_budget_row(_BUDGET | {"display": "omitted"}, thinkingBudget=3000),
        "documents": Translation(
            FLASH_MODEL,
            {
                "items": [
                    QUESTION,
                    RawItem(
                        {
                            "role": "user",
                            "content": [
                                {
                                    "type": "document",
                                    "source": {"type": "url", "url": _DOCUMENT_URL},
                                }
                            ],
                        }
                    ),
                    _CALL,
                    result(_CALL, "The report:", _PDF),
                ],
                "tools": TOOLS,
            },
            {
                "contents.0.parts.1.fileData": {
                    "fileUri": _DOCUMENT_URL,
                    "mimeType": _PDF.media_type,
                },
                "contents.2.parts.0.functionResponse.response": {"result": "The report:"},
                "contents.2.parts.1.inlineData.data": _PDF.data,
            },
        ),
    }
)
async def check_messages_options(gateway: Gateway, row: Translation) -> None:
    """`budget_tokens` is preserved, `display: "omitted"` disables the summary, and a document
    becomes a part.
    """
    await row.check_translation(gateway)


@contract(
    "google.no-summary",
    level=PROFILE,
    why="Generating an unrequested summary delays the response.",
    catches=DropKey(Leg.TO_PROVIDER, "thinkingConfig"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=_VERTEX_SETUP,
)
async def check_no_summary(gateway: Gateway) -> None:
    """With `showThinkingSummary: false`, thinking is enabled without `includeThoughts`."""
    expected_fields = {"generationConfig.thinkingConfig": {"thinkingLevel": "low"}}

    await Translation(FLASH_MODEL, {"effort": "low"}, expected_fields).check_translation(gateway)


@contract(
    "google.vertex-results",
    level=PROFILE,
    why=(
        "Vertex AI rejects call ids, and only Gemini 3 accepts an image inside a "
        "`functionResponse`."
    ),
    catches=DropKey(Leg.TO_PROVIDER, "inlineData"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=_VERTEX_SETUP,
)
@each(
    case={"inside": (FLASH_MODEL, "0.functionResponse.parts.0"), "beside": ("gemini-2.5-pro", "1")}
)
async def check_vertex_results(gateway: Gateway, case: tuple[str, str]) -> None:
    """On Vertex AI, a `functionResponse` has no id.

    Its image is nested in it or follows it, depending on the model.
    """
    model, path = case
    options = {"items": [QUESTION, _CALL, result(_CALL, "The map:", RED_IMAGE)], "tools": TOOLS}
    expected_fields = {f"contents.-1.parts.{path}.inlineData.data": RED_IMAGE.data}

    await Translation(
        model, options, expected_fields | {"contents.-1.parts.0.functionResponse.id": None}
    ).check_translation(gateway)


@contract(
    "google.claude-signature",
    level=PROFILE,
    why=(
        "Claude signs its thinking instead of its call, and rejects Google's placeholder signature."
    ),
    catches=DropKey(Leg.TO_PROVIDER, "thought"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=Setup("own-claude", model=CLAUDE_MODEL),
)
async def check_claude_signature(gateway: Gateway) -> None:
    """For Claude, reasoning is replayed with its signature, and the call without one."""
    reasoning_part = {"text": "Ask the tool.", "thought": True, "thoughtSignature": sign_text()}
    call = {"functionCall": {"name": WEATHER_TOOL.name, "args": build_weather_call().arguments}}
    reply = Reply(build_chunk(reasoning_part), build_chunk(call))
    first_turn = await gateway.ask(QUESTION, tools=TOOLS, effort="low", upstream=reply)

    second_turn = await gateway.follow_up(first_turn, *build_results(first_turn, "Frost."))

    expected_fields = {
        "contents.1.parts.0": reasoning_part,
        "contents.1.parts.1.thoughtSignature": None,
    }
    expect_fields(second_turn.upstream_request.body, expected_fields)


@contract(
    "google.stop-after-call",
    level=PROFILE,
    why=(
        "A client can execute a call that Gemini did not expect, but must not execute a "
        "malformed one."
    ),
    catches=ALWAYS_COMPLETED,
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=MODEL_SETUP,
)
@each(
    case={
        "unexpected": (build_weather_call(), "UNEXPECTED_TOOL_CALL", ("completed", 1)),
        "unexpected-and-unsent": (Text("Let me see."), "UNEXPECTED_TOOL_CALL", ("failed", 0)),
        "malformed": (build_weather_call(), "MALFORMED_FUNCTION_CALL", ("failed", 0)),
        "new-word": (build_weather_call(), "WOUND_DOWN", ("incomplete", 0)),
    }
)
async def check_stop_after_call(
    gateway: Gateway, case: tuple[OutputStep, str, tuple[str, int]]
) -> None:
    """A call is executable after `UNEXPECTED_TOOL_CALL`, but no other abnormal `finishReason`."""
    step, stop_reason, outcome = case

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(step, RawStop(stop_reason)))

    expect_equal(
        "the status and the number of calls", (turn.status, len(turn.executable_calls)), outcome
    )


@contract(
    "google.refused-signature",
    level=PROFILE,
    why="A signature from another model or account would fail every later turn.",
    catches=DuplicateRequests(),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=MODEL_SETUP,
)
@each(
    case={
        "of-signatures": (Refusal(Fault.INVALID, "Corrupted thought signature."), [True, False]),
        "other": (Refusal(Fault.INVALID, "Invalid argument."), [True]),
        "of-a-token": (Refusal(Fault.UNAUTHENTICATED, "Invalid JWT signature."), [True]),
    }
)
async def check_rejected_signature(gateway: Gateway, case: tuple[Refusal, list[bool]]) -> None:
    """Only a 400 whose message mentions a signature is retried, once, without the signature."""
    call, (rejection, expected) = build_weather_call(), case
    first_turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(call))

    turn = await gateway.follow_up(
        first_turn, *build_results(first_turn, "Frost."), upstream=rejection
    )

    signature_flags = [
        upstream_request.prompt.calls[0].signature == call.signature
        for upstream_request in turn.upstream
    ]
    expect_equal("the signature in each request", signature_flags, expected)
