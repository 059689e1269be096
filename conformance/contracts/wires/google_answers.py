"""Gemini's wire: the parts, finish reasons and errors of its responses."""

from typing import Any

from conformance.contracts.wires.google import GOOGLE_WIRES
from conformance.harness.assertions import (
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
    expect_filter_stop,
    expect_length_stop,
    expect_no_success,
)
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract, each
from conformance.harness.fault_injection import (
    ALWAYS_COMPLETED,
    DropKey,
    Rewrite,
    SetHeader,
    SetKey,
    replace_reply,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    RED_IMAGE,
    TOOLS,
    WEATHER_TOOL,
    build_clock_call,
    build_weather_call,
)
from conformance.model import sources
from conformance.model.json_data import Json, encode_json
from conformance.model.legs import Leg
from conformance.model.script import (
    Ending,
    Fault,
    Frame,
    RawStop,
    Reply,
    Text,
    ToolCall,
    build_json_response,
)
from conformance.model.signing import sign_text
from conformance.wires.google.reply import (
    build_chunk,
    build_error_body,
    build_image_part,
    build_retry_info,
)

_TOKEN_COUNTS = {"promptTokenCount": 30, "candidatesTokenCount": 5, "totalTokenCount": 35}


def build_raw_reply(*frames: Frame | bytes) -> Reply:
    """Return a stream of `frames`, with no terminal record added."""
    return Reply(*frames, Ending.CLEAN_EOF)


def build_call_part(call: ToolCall, **extra_fields: Any) -> Json:
    """Return the `functionCall` part for `call`, with `extra_fields` added."""
    return {"functionCall": {"name": call.name, "args": call.arguments}, **extra_fields}


@contract(
    "google.every-part",
    level=MUST,
    why="A short response arrives in one chunk, with its finish reason.",
    source=sources.GEMINI_TYPES,
    requirements=["GOOG-4"],
    catches=Rewrite(Leg.FROM_PROVIDER, r'\{"text":"both\."\},', ""),
    wires=GOOGLE_WIRES,
)
async def check_all_parts_of_chunk(gateway: Gateway) -> None:
    """Every part of a chunk reaches the client, even when the same chunk ends the stream."""
    calls = [build_weather_call(), build_clock_call()]
    parts = [build_call_part(calls[0], thoughtSignature=sign_text()), build_call_part(calls[1])]
    single_chunk = build_chunk(
        {"text": "Checking "},
        {"text": "both."},
        *parts,
        finish_reason="STOP",
        usageMetadata=_TOKEN_COUNTS,
    )

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=build_raw_reply(single_chunk))

    expect_calls(turn, calls)
    expect_equal("the text", turn.text, "Checking both.")


@contract(
    "google.thought-flag",
    level=MUST,
    why="The text would be hidden as reasoning, or the reasoning displayed as the text.",
    source=sources.REASONING_AS_TEXT,
    after=["reasoning.not-in-answer"],
    catches=SetKey(Leg.FROM_PROVIDER, "thought", True),
    wires=GOOGLE_WIRES,
)
async def check_thought_flag(gateway: Gateway) -> None:
    """A part is reasoning if it has `thought: true`, whether or not it has a signature."""
    reply = Reply(
        build_chunk({"text": "It is January.", "thought": True}),
        build_chunk({"text": "Cold ", "thoughtSignature": sign_text()}),
        build_chunk({"text": "and clear.", "thought": False}),
        build_chunk({"text": "", "thoughtSignature": sign_text()}),
    )

    expect_completed(await gateway.ask(QUESTION, effort="low", upstream=reply), "Cold and clear.")


@contract(
    "google.no-args",
    level=MUST,
    why="The client cannot run a call whose arguments are not an object.",
    source=sources.GEMINI_TYPES,
    requirements=["GOOG-4"],
    catches=SetKey(Leg.TO_CLIENT, "arguments", "null"),
    wires=GOOGLE_WIRES,
)
async def check_call_without_args(gateway: Gateway) -> None:
    """A `functionCall` without `args` is a call with an empty object."""
    part = {"functionCall": {"name": WEATHER_TOOL.name}, "thoughtSignature": sign_text()}

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(build_chunk(part)))

    expect_calls(turn, [ToolCall(WEATHER_TOOL.name, {})])


@contract(
    "google.bare-ending",
    level=MUST,
    why="When thinking uses up the limit, the client must not get an empty success.",
    source=sources.GEMINI_TYPES,
    after=["stop.length"],
    requirements=["GOOG-4"],
    catches=replace_reply(Reply()),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
)
@each(content={"no-parts": {"content": {"role": "model"}}, "no-content": {}})
async def check_finish_without_content(gateway: Gateway, content: Json) -> None:
    """`MAX_TOKENS` on a candidate that has no parts is still the token limit."""
    candidate = {**content, "finishReason": "MAX_TOKENS", "index": 0}
    final_frame = Frame({"candidates": [candidate], "usageMetadata": _TOKEN_COUNTS})

    turn = await gateway.ask(QUESTION, upstream=build_raw_reply(final_frame))

    expect_length_stop(turn)


@contract(
    "google.rare-stop",
    level=SHOULD,
    why="Only STOP means that the model finished normally.",
    requirements=["GOOG-4"],
    catches=ALWAYS_COMPLETED,
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    own_route=True,
)
@each(
    finish_reason=[
        "OTHER",
        "LANGUAGE",
        "TOO_MANY_TOOL_CALLS",
        "MALFORMED_RESPONSE",
        "IMAGE_RECITATION",
    ]
)
async def check_rare_finish_reason(gateway: Gateway, finish_reason: str) -> None:
    """A response that Gemini stopped for a rare reason is not reported as complete."""
    reply = Reply(Text("The weather in Oslo is"), RawStop(finish_reason))

    expect_no_success(await gateway.ask(QUESTION, upstream=reply))


@contract(
    "google.blocked-prompt",
    level=MUST,
    why="The user would mistake a blocked prompt for an empty response.",
    source=sources.GEMINI_TYPES,
    requirements=["GOOG-4", "CORE-7"],
    catches=replace_reply(Reply()),
    wires=GOOGLE_WIRES,
)
async def check_blocked_prompt(gateway: Gateway) -> None:
    """A `blockReason` under status 200, with no candidate, fails the turn, or is a filter stop."""
    counts = {"promptTokenCount": 30, "totalTokenCount": 30}
    block = Frame(
        {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}, "usageMetadata": counts}
    )

    turn = await gateway.ask(QUESTION, upstream=build_raw_reply(block))

    if turn.status != "failed":
        expect_filter_stop(turn)


@contract(
    "google.unframed-error",
    level=MUST,
    why="An agent would act on a truncated response.",
    source=sources.GEMINI_CLIENT,
    after=["completion.no-terminal-record"],
    requirements=["CORE-7"],
    catches=replace_reply(Reply(Text("Delete every"))),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    own_route=True,
)
async def check_unframed_error(gateway: Gateway) -> None:
    """A stream that ends in a bare JSON error, with no `data:` before it, is not a success."""
    error = encode_json(build_error_body(Fault.OVERLOADED, "The model is overloaded.")) + b"\n"
    reply = Reply(Text("Delete every"), error, Ending.CLEAN_EOF)

    expect_no_success(await gateway.ask(QUESTION, upstream=reply))


@contract(
    "google.last-usage",
    level=SHOULD,
    why="Gemini's counts are cumulative, and the prompt count can grow during the stream.",
    catches=DropKey(Leg.FROM_PROVIDER, "toolUsePromptTokenCount"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
)
async def check_final_usage(gateway: Gateway) -> None:
    """Usage is that of the last chunk, and prompts of Google's own tools count as input."""
    final_counts = {
        "promptTokenCount": 70,
        "toolUsePromptTokenCount": 20,
        "candidatesTokenCount": 9,
    }
    reply = build_raw_reply(
        build_chunk({"text": "Cold."}, usageMetadata=_TOKEN_COUNTS),
        build_chunk(
            {"text": ""}, finish_reason="STOP", usageMetadata=final_counts | {"totalTokenCount": 99}
        ),
    )

    usage = (await gateway.ask(QUESTION, upstream=reply)).usage

    expect_equal("the input and output tokens", usage and (usage.input, usage.output), (90, 9))


@contract(
    "google.retry-delay",
    level=SHOULD,
    why="Gemini states the delay only in the body, and clients read only the header.",
    catches=SetHeader(Leg.TO_CLIENT, "retry-after", None),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    own_route=True,
)
async def check_retry_delay(gateway: Gateway) -> None:
    """The `retryDelay` of a 429 reaches the client as `Retry-After`."""
    refusal = build_json_response(
        build_error_body(Fault.RATE_LIMITED, "Slow down.", build_retry_info("3s")), 429
    )

    turn = await gateway.ask(QUESTION, stream=False, upstream=[refusal, Reply(Text("Cold."))])

    has_waited = turn.upstream[-1].received_at - turn.upstream[0].received_at >= 3
    header = turn.response.headers.get("retry-after")
    expect(has_waited or header == "3", "Retry-After: 3, or that wait", f"Retry-After: {header}")


@contract(
    "google.image-output",
    level=SHOULD,
    why="The user has paid for an image, and would get a success without it.",
    requirements=["GOOG-8"],
    catches=DropKey(Leg.FROM_PROVIDER, "inlineData"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
)
async def check_image_output(gateway: Gateway) -> None:
    """An image in the response reaches the client as data or as a link, or the turn fails."""
    turn = await gateway.ask(
        "Draw a square.", upstream=Reply(build_chunk(build_image_part(RED_IMAGE.data)))
    )

    has_image = (
        turn.response.contains_text(RED_IMAGE.data[:32]) or "](" in turn.text or "://" in turn.text
    )
    expect(has_image or turn.status == "failed", "the image, or a link to it", turn.outcome)
