"""Google: response parts, stream termination and error mapping."""

from conformance.contracts.wires.google import GOOGLE_WIRES
from conformance.contracts.wires.google_answers import build_call_part, build_raw_reply
from conformance.harness.assertions import expect_completed, expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, SetHeader, SetStatus, replace_reply
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import (
    QUESTION,
    RED_IMAGE,
    TOOLS,
    build_results,
    build_weather_call,
    expect_status,
    expect_usage,
)
from conformance.model.answer import Usage
from conformance.model.json_data import get_path, parse_json
from conformance.model.legs import Leg
from conformance.model.script import (
    Canned,
    Ending,
    Fault,
    Frame,
    Reply,
    Response,
    Text,
    build_json_response,
)
from conformance.model.signing import sign_text
from conformance.wires.google.reply import (
    build_chunk,
    build_error_body,
    build_image_part,
    build_retry_info,
)
from tests.reference_contracts.google.google_models import MODEL_SETUP

_FINAL_CHUNK = build_chunk({"text": "Cold."}, finish_reason="STOP")
_USAGE_FRAME = Frame({"usageMetadata": {"promptTokenCount": 30, "candidatesTokenCount": 5}})
_EMPTY_USAGE_FRAME = Frame({"usageMetadata": {"trafficType": "ON_DEMAND"}})


@contract(
    "google.late-counts",
    level=PROFILE,
    why="Vertex AI sends `usageMetadata` without counts, and the counts may follow `finishReason`.",
    catches=replace_reply(DEFAULT_REPLY),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=MODEL_SETUP,
)
@each(
    case={
        "after": (
            Reply(_FINAL_CHUNK, _EMPTY_USAGE_FRAME, _USAGE_FRAME, Ending.RESET),
            Usage(30, 5),
        ),
        "before": (build_raw_reply(_USAGE_FRAME, _FINAL_CHUNK, _EMPTY_USAGE_FRAME), Usage(30, 5)),
        "never": (
            build_raw_reply(Frame({"promptFeedback": {"safetyRatings": []}}), _FINAL_CHUNK),
            Usage(0, 0),
        ),
        "in-an-array": (
            build_json_response([_FINAL_CHUNK.payload, _USAGE_FRAME.payload]),
            Usage(30, 5),
        ),
    }
)
async def check_late_usage(gateway: Gateway, case: tuple[Response, Usage]) -> None:
    """A response is complete after `finishReason` and token counts, in either order.

    Usage without counts is ignored.
    """
    response, usage = case

    turn = await gateway.ask(QUESTION, upstream=response)

    expect_completed(turn, "Cold.")
    expect_usage(turn, usage)


@contract(
    "google.mixed-parts",
    level=PROFILE,
    why=(
        "Draft images and extra candidates are not output, and a call needs its original signature."
    ),
    catches=DropKey(Leg.FROM_PROVIDER, "thought"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=MODEL_SETUP,
)
async def check_mixed_parts(gateway: Gateway) -> None:
    """An image in a `thought` part, a second candidate and signed empty text are ignored."""
    call = build_weather_call()
    first_candidates, second_candidates = (
        build_chunk({"text": text}).payload["candidates"] for text in ("Well. ", "Stray.")
    )
    reply = Reply(
        build_chunk(build_image_part(RED_IMAGE.data) | {"thought": True}),
        Frame({"candidates": first_candidates + second_candidates}),
        build_chunk({"text": "", "thoughtSignature": sign_text()}),
        build_chunk(build_call_part(call, text="One moment.", thoughtSignature=call.signature)),
    )

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply)

    expect_completed(turn, "Well. One moment.")
    expect_equal("the number of reasoning items", len(turn.reasoning_blocks), 1)
    prompt = (await gateway.follow_up(turn, *build_results(turn, "Frost."))).sent
    expect_equal(
        "the signatures", [past_call.signature for past_call in prompt.calls], [call.signature]
    )


@contract(
    "google.split-character",
    level=PROFILE,
    why="A JavaScript relay splits text by UTF-16 code units, which can split a surrogate pair.",
    catches=replace_reply(DEFAULT_REPLY),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=MODEL_SETUP,
)
async def check_split_character(gateway: Gateway) -> None:
    """A surrogate pair that is split across two chunks reaches the client as one character."""
    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold \ud83e", "\udd76.")))

    expect_completed(turn, "Cold \U0001f976.")


@contract(
    "google.told-reason",
    level=PROFILE,
    why="Only `finishMessage` tells the user what to change.",
    catches=DropKey(Leg.FROM_PROVIDER, "finishMessage"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=MODEL_SETUP,
)
async def check_finish_message(gateway: Gateway) -> None:
    """An uncommon `finishReason` makes the turn incomplete, with the reason and `finishMessage`."""
    candidate = {"finishReason": "LANGUAGE", "finishMessage": "Norse is not supported."}

    turn = await gateway.ask(QUESTION, upstream=build_raw_reply(Frame({"candidates": [candidate]})))

    details = get_path(parse_json(turn.last_event or ""), "response", "incomplete_details")
    expect_equal(
        "the details", details, {"reason": "language", "message": candidate["finishMessage"]}
    )


def _build_rejection(fault: Fault, reason: str) -> Canned:
    body = build_error_body(fault, "Rejected.", {"reason": reason})
    return build_json_response(body, body["error"]["code"])


@contract(
    "google.error-reasons",
    level=PROFILE,
    why=(
        "From the HTTP status alone, a client would retry an exhausted quota or misreport the "
        "cause."
    ),
    catches=SetStatus(500),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=MODEL_SETUP,
)
@each(
    case={
        "bad-key": (_build_rejection(Fault.INVALID, "API_KEY_INVALID"), 401, "invalid_api_key"),
        "quota": (_build_rejection(Fault.FORBIDDEN, "QUOTA_EXHAUSTED"), 429, "insufficient_quota"),
        "broken-picture": (
            build_raw_reply(build_chunk(build_image_part("!?*#"))),
            502,
            "upstream_malformed",
        ),
        "blocked": (
            build_raw_reply(Frame({"promptFeedback": {"blockReason": "OTHER"}})),
            400,
            "invalid_prompt",
        ),
    }
)
async def check_error_reasons(gateway: Gateway, case: tuple[Response, int, str]) -> None:
    """An invalid key, an exhausted quota, a blocked prompt and a corrupt image each get a specific
    status and code.
    """
    response, status, code = case

    expect_status(await gateway.ask(QUESTION, stream=False, upstream=response), status, code)


@contract(
    "google.which-wait",
    level=PROFILE,
    why="A client that retries too early is rejected again.",
    catches=SetHeader(Leg.TO_CLIENT, "retry-after", None),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=MODEL_SETUP,
)
async def check_retry_after_precedence(gateway: Gateway) -> None:
    """If a 429 has both `Retry-After` and `retryDelay`, the client receives `Retry-After`."""
    body = build_error_body(Fault.RATE_LIMITED, "Slow down.", build_retry_info("3s"))

    turn = await gateway.ask(
        QUESTION, stream=False, upstream=build_json_response(body, 429, {"retry-after": "7"})
    )

    expect_equal("Retry-After:", turn.response.headers.get("retry-after"), "7")
