"""Kiro: error statuses, stop reasons and unterminated calls."""

from conformance.codecs import eventstream
from conformance.contracts.profile.kiro.kiro_completion import get_final_response
from conformance.contracts.wires.kiro import KIRO_WIRES
from conformance.harness.assertions import expect_completed, expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import (
    ALWAYS_COMPLETED,
    DropKey,
    Rewrite,
    SetStatus,
    drop_steps,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    TOOLS,
    WEATHER_TOOL,
    build_weather_call,
    expect_fields,
    expect_status,
)
from conformance.model.conversation import generate_call_id
from conformance.model.json_data import Json, encode_json
from conformance.model.legs import Leg
from conformance.model.script import (
    Canned,
    Ending,
    Fault,
    Frame,
    RawStop,
    Refusal,
    Reply,
    Response,
    Step,
    StreamError,
    ToolCall,
    build_json_response,
)
from conformance.wires.base import Setup
from conformance.wires.kiro.reply import (
    build_answer_call,
    build_event,
    build_service_error,
    build_text_event,
)
from tests.reference_contracts.kiro.kiro import DEFAULT_SETUP

_COMMENTARY, _ANSWER = "Let me see.", "Cold and clear."


def _build_error(status: int, reason: str | None = None) -> Canned:
    return build_service_error(status, "ServiceException", reason)


def _build_exception_reply(name: str, **fields: str) -> Reply:
    headers = {":message-type": "exception", ":exception-type": name}
    return Reply(eventstream.encode_frame(headers, encode_json(fields)), Ending.CLEAN_EOF)


@contract(
    "kiro-errors.status",
    level=PROFILE,
    why="Clients decide from the status whether to fix the request, log in or retry.",
    catches=SetStatus(418),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=Setup("own-statuses"),
)
@each(
    case={
        "399": (_build_error(399), 502, None),
        "405": (_build_error(405), 404, None),
        "413": (_build_error(413), 400, "context_length_exceeded"),
        "422": (_build_error(422), 400, None),
        "499": (_build_error(499), 400, None),
        "500": (_build_error(500), 502, None),
        "501": (_build_error(501), 502, None),
        "503": (_build_error(503), 503, None),
        "503-page": (Canned(503, {"content-type": "text/html"}, [b"<h1>Later</h1>"]), 503, None),
        "400-overflow": (
            build_json_response({"reason": "CONTENT_LENGTH_EXCEEDS_THRESHOLD"}, 400),
            400,
            "context_length_exceeded",
        ),
        "500-overflow": (
            _build_error(500, "CONTENT_LENGTH_EXCEEDS_THRESHOLD"),
            400,
            "context_length_exceeded",
        ),
        "model": (_build_error(400, "INVALID_MODEL_ID"), 400, "model_not_found"),
        "overage": (_build_error(400, "OVERAGE_REQUEST_LIMIT_EXCEEDED"), 429, "insufficient_quota"),
        "overage-429": (
            _build_error(429, "OVERAGE_REQUEST_LIMIT_EXCEEDED"),
            429,
            "insufficient_quota",
        ),
        "misplaced-reason": (_build_error(500, "INVALID_MODEL_ID"), 502, None),
        "no-profile": (Refusal(Fault.INVALID, "profileArn is required"), 400, None),
        "suspended": (_build_error(403, "TEMPORARILY_SUSPENDED"), 403, None),
        "in-stream-400": (Reply(StreamError("No.", Fault.INVALID)), 400, None),
        "in-stream-401": (Reply(StreamError("No.", Fault.UNAUTHENTICATED)), 401, None),
        "in-stream-403": (Reply(StreamError("No.", Fault.FORBIDDEN)), 403, None),
        "in-stream-429": (Reply(StreamError("No.", Fault.RATE_LIMITED)), 429, None),
        "in-stream-quota": (_build_exception_reply("ServiceQuotaExceededException"), 429, None),
        "in-stream-overflow": (
            _build_exception_reply("error", reason="CONTENT_LENGTH_EXCEEDS_THRESHOLD"),
            400,
            "context_length_exceeded",
        ),
        "in-stream-503": (Reply(StreamError("No.", Fault.OVERLOADED)), 503, None),
    }
)
async def check_status(gateway: Gateway, case: tuple[Response, int, str | None]) -> None:
    """Each Kiro status, `reason` and exception type maps to its HTTP status and error code."""
    rejection, status, code = case

    turn = await gateway.ask(QUESTION, stream=False, upstream=rejection)

    expect_status(turn, status, code)


@contract(
    "kiro-errors.unstopped-call",
    level=PROFILE,
    why=(
        "The stream has no end marker, so only the stop reason distinguishes empty from lost "
        "arguments."
    ),
    catches=drop_steps(Frame),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=DEFAULT_SETUP,
)
@each(case={"tool-stop": (" ", "TOOL_USE", 1), "blank": (" ", "", 0), "whole": ("{}", "", 1)})
async def check_unterminated_call(gateway: Gateway, case: tuple[str, str, int]) -> None:
    """A call without `stop` is executable only with complete arguments or after `TOOL_USE`."""
    arguments, reason, call_count = case
    tool_use = build_event(
        "toolUseEvent", name=WEATHER_TOOL.name, toolUseId=generate_call_id(), input=arguments
    )

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(tool_use, RawStop(reason)))

    expect_equal(
        "the arguments of the calls",
        [call.arguments for call in turn.executable_calls],
        [{}] * call_count,
    )


def _build_incomplete_fields(reason: str) -> Json:
    return {"incomplete_details.reason": reason, "incomplete_details.retryable": False}


_COMMENTARY_STEP, _ANSWER_CALL = build_text_event(_COMMENTARY), build_answer_call(_ANSWER)
_OPEN_CALL = ToolCall(WEATHER_TOOL.name, truncated=True)


@contract(
    "kiro-errors.stop-reason",
    level=PROFILE,
    why="A client that retries a filtered or overflowing request is billed for the same failure.",
    catches=ALWAYS_COMPLETED,
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=DEFAULT_SETUP,
)
@each(
    case={
        "filter": (
            _COMMENTARY_STEP,
            "CONTENT_FILTERED",
            _build_incomplete_fields("content_filter"),
        ),
        "no-call": (
            _COMMENTARY_STEP,
            "TOOL_USE",
            _build_incomplete_fields("kiro_tool_use_without_call"),
        ),
        "no-word": (_COMMENTARY_STEP, "<b>", _build_incomplete_fields("kiro_unknown_stop")),
        "context": (_COMMENTARY_STEP, "MODEL_CONTEXT_WINDOW_EXCEEDED", {"retryable": False}),
        "answer-at-the-limit": (_ANSWER_CALL, "MAX_TOKENS", {"status": "completed"}),
        "answer-guardrail": (
            _ANSWER_CALL,
            "GUARDRAIL_INTERVENED",
            _build_incomplete_fields("content_filter"),
        ),
        "answer-unknown": (_ANSWER_CALL, "UNHEARD_OF", _build_incomplete_fields("kiro_unheard_of")),
        "open-call-at-the-limit": (_OPEN_CALL, "MAX_TOKENS", {"status": "incomplete"}),
        "open-call-unknown": (_OPEN_CALL, "UNHEARD_OF", {"error.code": "upstream_cut"}),
    }
)
async def check_stop_reason(gateway: Gateway, case: tuple[Step, str, Json]) -> None:
    """An abnormal stop reason is reported and not retryable.

    A complete answer survives only `MAX_TOKENS`.
    """
    step, stop_reason, fields = case

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(step, RawStop(stop_reason)))

    expect_fields(get_final_response(turn), fields)


@contract(
    "kiro-completion.end-turn",
    level=PROFILE,
    why="Codex detects completion from `end_turn`, and shows progress from commentary.",
    catches=DropKey(Leg.TO_CLIENT, "end_turn"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
    setup=DEFAULT_SETUP,
)
@each(continuation={"private": Reply(_ANSWER_CALL), "plain": Reply(build_text_event(_ANSWER))})
async def check_end_turn(gateway: Gateway, continuation: Reply) -> None:
    """For Responses clients, commentary precedes the continuation's answer.

    The response has `end_turn: true`.
    """
    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=[Reply(_COMMENTARY_STEP), continuation]
    )

    expect_equal(
        "the messages", [message.text for message in turn.messages], [_COMMENTARY, _ANSWER]
    )
    expect_fields(get_final_response(turn), {"end_turn": True})


@contract(
    "kiro-completion.held-note",
    level=PROFILE,
    why="The commentary may be part of the answer, or the only explanation of a tool call.",
    catches=Rewrite(Leg.TO_CLIENT, _COMMENTARY, ""),
    wires=KIRO_WIRES,
    dialects=["chat"],
    setup=DEFAULT_SETUP,
)
@each(
    case={
        "new-text": (build_text_event(_ANSWER), f"{_COMMENTARY}\n\n{_ANSWER}"),
        "repeated": (build_text_event(f"{_COMMENTARY} {_ANSWER}"), f"{_COMMENTARY} {_ANSWER}"),
        "call": (build_weather_call(), _COMMENTARY),
    }
)
async def check_buffered_commentary(gateway: Gateway, case: tuple[Step, str]) -> None:
    """For Chat clients, commentary precedes the continuation's text or call.

    It is omitted if the text repeats it.
    """
    step, text = case

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=[Reply(_COMMENTARY_STEP), Reply(step)])

    expect_completed(turn, text)
