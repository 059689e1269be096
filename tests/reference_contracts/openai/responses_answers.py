"""Responses: parsing of streams that violate OpenAI's event order."""

from conformance.codecs import sse
from conformance.contracts._response_expectation import (
    ResponseExpectation,
    build_failure_expectation,
)
from conformance.contracts.profile.openai.responses import OPENAI_WIRES
from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_failed
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import (
    BufferOutput,
    DropKey,
    SetKey,
    drop_steps,
    replace_reply,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, WEATHER_TOOL, build_clock_call, build_weather_call
from conformance.model.answer import Usage
from conformance.model.json_data import Json, get_path, omit_none
from conformance.model.legs import Leg
from conformance.model.script import (
    Ending,
    Frame,
    Reply,
    Step,
    Stop,
    Text,
    Thinking,
    ToolCall,
    Until,
    build_json_response,
)
from conformance.wires.openai_responses.items import (
    build_added_item,
    build_call_item,
    build_message_item,
    build_text_part,
)
from conformance.wires.openai_responses.reply import build_event, build_item_events
from tests.reference_contracts.openai.responses import REPAIR_SETUP

_WEATHER_ITEM, _CLOCK_ITEM = (
    build_call_item(build_weather_call()),
    build_call_item(build_clock_call()),
)
_TRUNCATED_ITEM = build_call_item(ToolCall(WEATHER_TOOL.name, '{"city":"Os'))
_MESSAGE_ITEM = build_message_item(build_text_part("Cold."))
_ITEM_WITHOUT_ID = _MESSAGE_ITEM | {"id": None}
_REFUSAL_PART = {"type": "refusal", "refusal": "No more."}
_ERROR = {"code": "image_too_large", "message": "The image is too large."}
_CACHE_WRITE_PATH = "usage.prompt_tokens_details.cache_write_tokens"
_USAGE = {
    "input_tokens": 40,
    "output_tokens": 9,
    "input_tokens_details": {"cached_tokens": 16, "cache_write_tokens": 8},
    "output_tokens_details": {"reasoning_tokens": 4},
}


def _encode_event(event_type: str, index: int | None = None, **fields: object) -> bytes:
    """Encode an event directly, so that the scripted provider adds no sequence number or fields."""
    return sse.encode_event(omit_none(type=f"response.{event_type}", output_index=index, **fields))


def _encode_item_added(item: Json, index: int | None) -> bytes:
    return _encode_event("output_item.added", index, item=build_added_item(item))


def _encode_item_done(item: Json, index: int | None) -> bytes:
    return _encode_event("output_item.done", index, item=item)


def _build_terminal_steps(name: str = "completed", **response: object) -> tuple[Frame, Ending]:
    return build_event(f"response.{name}", response={"status": name, **response}), Ending.CLEAN_EOF


def _build_summary_events(index: int, *parts: str) -> list[Frame]:
    event_type = "response.reasoning_summary_text.delta"
    deltas = (
        build_event(event_type, summary_index=summary_index, delta=part)
        for summary_index, part in enumerate(parts)
    )
    summary = [{"type": "summary_text", "text": part} for part in parts]
    item = {"id": f"rs_{index}", "type": "reasoning", "summary": summary}
    return build_item_events(item, *deltas, index=index)


@contract(
    "responses.rare-status",
    level=PROFILE,
    why="Only the status `completed` means a complete response, regardless of the event type.",
    catches=replace_reply(Reply(Text("Cold."))),
    wires=OPENAI_WIRES,
    dialects=["responses", "chat"],
    setup=REPAIR_SETUP,
)
@each(
    ending={
        "queued": (_build_terminal_steps(status="queued")[0], "queued"),
        "cancelled": (_build_terminal_steps(status="cancelled")[0], "cancelled"),
        "with-an-error": (_build_terminal_steps(error=_ERROR)[0], "too large"),
        "untyped-error": (sse.encode_event({"error": _ERROR}), "too large"),
        "not-utf-8": (b'data: {"type":"response.output_text.delta","delta":"\xff"}\n\n', "UTF-8"),
    }
)
async def check_abnormal_status(gateway: Gateway, ending: tuple[Step, str]) -> None:
    """An unexpected status, an error in any known field, or invalid UTF-8 fails the turn."""
    step, cause = ending

    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold"), step))

    expect_failed(turn)
    expect(turn.error and cause in turn.error.message, f"an error that names {cause}", turn.outcome)
    expect(
        not turn.response.contains_text("response.completed"), "no such event", "response.completed"
    )


@contract(
    "responses.loose-events",
    level=PROFILE,
    why="Compatible servers send all of these, and an item would be lost or duplicated.",
    catches=replace_reply(Reply(Text("Cold."))),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=REPAIR_SETUP,
)
@each(
    row={
        "odd-frames": ResponseExpectation(
            [
                b"data: \n\n",
                sse.DONE,
                build_event("codex.rate_limits"),
                sse.encode_event({"note": "no type and no name"}),
                sse.encode_event(
                    {"output_index": 0, "item": _MESSAGE_ITEM}, "response.output_item.done"
                ),
                *_build_terminal_steps("done", status="completed", output=[]),
            ],
            [Text("Cold.")],
        ),
        "nameless-items": ResponseExpectation(
            [
                _encode_item_done(_ITEM_WITHOUT_ID, None),
                _encode_item_done(_ITEM_WITHOUT_ID, None),
                *_build_terminal_steps(output=[_ITEM_WITHOUT_ID] * 2),
            ],
            [Text("Cold."), Text("Cold.")],
        ),
        "fewer-at-the-end": ResponseExpectation(
            [
                _encode_item_done(_ITEM_WITHOUT_ID, None),
                _encode_item_done(_ITEM_WITHOUT_ID, None),
                *_build_terminal_steps(output=[_ITEM_WITHOUT_ID]),
            ],
            [Text("Cold."), Text("Cold.")],
        ),
        "gap-after-a-call": ResponseExpectation(
            [
                _encode_item_done(_WEATHER_ITEM, 0),
                _encode_item_added(_CLOCK_ITEM, 1),
                *_build_terminal_steps(output=[_WEATHER_ITEM, _CLOCK_ITEM, _MESSAGE_ITEM]),
            ],
            [build_weather_call(), build_clock_call(), Text("Cold.")],
        ),
        "open-message": ResponseExpectation(
            [_encode_item_added(_MESSAGE_ITEM, 0), *_build_terminal_steps()], []
        ),
        "open-call": build_failure_expectation(
            _encode_item_added(_WEATHER_ITEM, 0), *_build_terminal_steps(), error_text="tool call"
        ),
        "call-in-progress": build_failure_expectation(
            _encode_item_done(_WEATHER_ITEM | {"status": "in_progress"}, 0),
            *_build_terminal_steps(),
        ),
        "no-item": build_failure_expectation(
            _encode_event("output_item.done", 0), error_text="no item"
        ),
        "error-event": build_failure_expectation(
            build_event("error", **_ERROR), error_text=_ERROR["message"]
        ),
        "no-output": ResponseExpectation(
            build_json_response({"status": "completed"}), status="failed"
        ),
        "error-document": ResponseExpectation(
            build_json_response({"error": _ERROR}), status="failed", error_text=_ERROR["message"]
        ),
    }
)
async def check_event_variants(gateway: Gateway, row: ResponseExpectation) -> None:
    """Each complete item receives one done event, with or without an id or index.

    An error or a truncated call fails the turn.
    """
    await row.check_response(gateway)


@contract(
    "responses.worse-ending",
    level=PROFILE,
    why="Codex reads the terminal event's type and SDKs read its `status`, so the two must agree.",
    catches=replace_reply(Reply(Text("Cold."))),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=REPAIR_SETUP,
)
@each(
    row={
        "status-is-worse": ResponseExpectation(
            _build_terminal_steps(status="incomplete", output=[_MESSAGE_ITEM]),
            status="incomplete",
            fields={"response.status": "incomplete", "response.output": [_MESSAGE_ITEM]},
        ),
        "name-is-worse": ResponseExpectation(
            _build_terminal_steps("incomplete", status="completed", output=None),
            status="incomplete",
            fields={"response.status": "incomplete", "response.output": []},
        ),
        "cut-with-an-error": build_failure_expectation(
            *_build_terminal_steps("incomplete", error=_ERROR), error_text="too large"
        ),
        "own-error": build_failure_expectation(
            *_build_terminal_steps("failed", error=_ERROR), fields={"response.error": _ERROR}
        ),
        "no-error": build_failure_expectation(
            *_build_terminal_steps("failed"), error_text="failed"
        ),
    }
)
async def check_conflicting_status(gateway: Gateway, row: ResponseExpectation) -> None:
    """The terminal event's type and `status` both take the more severe of the two.

    A failure always has an `error`.
    """
    await row.check_response(gateway)


@contract(
    "responses.half-call-withheld",
    level=PROFILE,
    why="Clients execute a call from `output_item.done`, `arguments.done` or the terminal event.",
    catches=SetKey(Leg.TO_CLIENT, "output", [_TRUNCATED_ITEM]),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=REPAIR_SETUP,
)
async def check_truncated_call(gateway: Gateway) -> None:
    """At the token limit, only complete calls get `arguments.done` and appear in `output`."""
    complete_call, truncated_call = (
        build_weather_call(),
        ToolCall(WEATHER_TOOL.name, _TRUNCATED_ITEM["arguments"]),
    )
    row = ResponseExpectation(
        [complete_call, truncated_call, Stop.LENGTH], [complete_call], "incomplete"
    )

    turn = await row.check_response(gateway)

    done_bodies = [
        entry.body for entry in turn.events if str(entry.type).endswith("arguments.done")
    ]
    for entries in (done_bodies, get_path(turn.events[-1].body, "response", "output")):
        expect_equal(
            "the arguments",
            [entry["arguments"] for entry in entries],
            [complete_call.arguments_text],
        )


@contract(
    "responses.made-up-events",
    level=PROFILE,
    why="An SDK appends each delta to the added part, and would duplicate the text.",
    catches=DropKey(Leg.TO_CLIENT, "delta"),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=REPAIR_SETUP,
)
async def check_generated_events(gateway: Gateway) -> None:
    """In a stream generated from a JSON response, a message is added empty.

    Only its text parts have a delta.
    """
    reasoning = {"type": "reasoning", "summary": [], "content": [{"type": "reasoning_text"}]}
    audio_part = {"type": "output_audio", "data": "SUQz"}
    unknown_item = {"type": "agent_note", "content": [build_text_part("Private.")]}
    output = [
        reasoning,
        unknown_item,
        build_message_item(build_text_part("Cold."), _REFUSAL_PART, audio_part),
    ]

    turn = await gateway.ask(QUESTION, upstream=build_json_response({"output": output}))

    def extract_event_fields(event_type: str, *path: str) -> list[object]:
        return [
            get_path(entry.body, *path)
            for entry in turn.events
            if entry.type == f"response.{event_type}"
        ]

    expect_equal(
        "the contents",
        extract_event_fields("output_item.added", "item", "content"),
        [reasoning["content"], unknown_item["content"], []],
    )
    expect_equal(
        "the parts",
        extract_event_fields("content_part.added", "part"),
        [build_text_part(""), _REFUSAL_PART, audio_part],
    )
    expect_equal("the deltas", extract_event_fields("output_text.delta", "delta"), ["Cold."])


@contract(
    "responses.done-item-completes",
    level=PROFILE,
    why="A client of another dialect receives only deltas, so text would be missing or duplicated.",
    catches=DropKey(Leg.FROM_PROVIDER, "text"),
    wires=OPENAI_WIRES,
    dialects=["chat"],
    setup=REPAIR_SETUP,
)
@each(
    row={
        "partial-deltas": ResponseExpectation(
            [
                _encode_event("output_text.delta", None, delta="C"),
                _encode_event("output_text.delta", None, delta="o"),
                _encode_item_done(_MESSAGE_ITEM, 0),
                _encode_event("output_text.delta", 1, delta="Co"),
                _encode_item_done(_MESSAGE_ITEM, None),
                _encode_event("function_call_arguments.delta", 2, delta='{"ci'),
                _encode_item_done(_WEATHER_ITEM, 2),
                *_build_terminal_steps(),
            ],
            [Text("Cold.Cold."), build_weather_call()],
        ),
        "overlapping-calls": ResponseExpectation(
            [
                _encode_item_added(_WEATHER_ITEM, 0),
                _encode_item_added(_CLOCK_ITEM | {"name": None}, 1),
                _encode_event("function_call_arguments.delta", 0, delta='{"ci'),
                _encode_item_done(_CLOCK_ITEM, 1),
                _encode_item_done(_WEATHER_ITEM, 0),
                *_build_terminal_steps(),
            ],
            [build_weather_call(), build_clock_call()],
            fields={"choices.0.message.tool_calls.0.id": _WEATHER_ITEM["call_id"]},
            prompt_fields={"stream": False},
        ),
        "nameless-call": build_failure_expectation(
            _encode_item_done(_WEATHER_ITEM | {"name": None}, 0),
            *_build_terminal_steps(),
            error_text="tool call",
        ),
        "summaries": ResponseExpectation(
            [*_build_summary_events(0, "A", "B"), *_build_summary_events(1, " C", "D", "E")],
            [Thinking("A\n\nB C\n\nD\n\nE")],
        ),
    }
)
async def check_done_item_completes(gateway: Gateway, row: ResponseExpectation) -> None:
    """Content missing from an item's deltas is taken from its done event.

    The events may omit `output_index`.
    """
    await row.check_response(gateway)


@contract(
    "responses.live-deltas",
    level=PROFILE,
    why="A client displays a long patch as it streams, and times out on an idle stream.",
    catches=BufferOutput(),
    wires=OPENAI_WIRES,
    dialects=["chat"],
    setup=REPAIR_SETUP,
)
async def check_live_deltas(gateway: Gateway) -> None:
    """Text and a call's arguments reach a Chat client before their item is done."""
    call = build_weather_call()
    delta = build_event("response.function_call_arguments.delta", delta=call.arguments_text)
    *initial_events, done_event = build_item_events(build_call_item(call), delta)
    reply = Reply(*initial_events, Until("Oslo"), done_event, Text("Wait"), Until("Wait"))

    turn = await gateway.ask(QUESTION, upstream=reply)

    expect_equal("the delayed output", list(turn.timed_out_waits), [])


@contract(
    "responses.translated-ending",
    level=PROFILE,
    why=(
        "Clients use the counts for billing and compaction, and read `length` as their token limit."
    ),
    catches=replace_reply(Reply(Text("Cold."))),
    wires=OPENAI_WIRES,
    dialects=["chat"],
    setup=REPAIR_SETUP,
)
@each(
    row={
        "counted": ResponseExpectation(
            _build_terminal_steps(usage=_USAGE),
            usage=Usage(40, 9, cached=16, reasoning=4),
            fields={_CACHE_WRITE_PATH: 8},
        ),
        "uncounted": ResponseExpectation(
            _build_terminal_steps(usage={}), usage=Usage(0, 0), fields={_CACHE_WRITE_PATH: 0}
        ),
        "new-reason": build_failure_expectation(
            *_build_terminal_steps("incomplete", incomplete_details={"reason": "steered"}),
            error_text="steered",
        ),
    }
)
async def check_translated_ending(gateway: Gateway, row: ResponseExpectation) -> None:
    """A Chat client receives each token count, or 0 for a missing one.

    An unknown incomplete reason becomes an error.
    """
    await row.check_response(gateway)


@contract(
    "responses.native-search-call",
    level=PROFILE,
    why="Its `arguments` is an object instead of a string, and must not be treated as truncated.",
    catches=drop_steps(Frame),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=REPAIR_SETUP,
)
async def check_native_search_call(gateway: Gateway) -> None:
    """A provider's native `tool_search_call` reaches the client unchanged."""
    item: Json = {
        "id": "tsc_1",
        "type": "tool_search_call",
        "status": "completed",
        "call_id": "call_1",
    }
    frames = build_item_events(item | {"execution": "client", "arguments": {"query": "weather"}})

    turn = await gateway.ask(QUESTION, upstream=Reply(*frames))

    expect_completed(turn)
    expect_equal("the call types", [call.kind for call in turn.executable_calls], ["tool_search"])
