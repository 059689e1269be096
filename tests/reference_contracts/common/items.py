"""When the reference closes a translated output item, and with which status and phase."""

from conformance.contracts._response_expectation import ResponseExpectation
from conformance.contracts.wires.anthropic import ANTHROPIC_WIRES
from conformance.contracts.wires.chat import CHAT_WIRES
from conformance.harness.assertions import expect, expect_calls, expect_equal, expect_failed
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import BufferOutput, DropKey, SetStatus, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import CLOCK_TOOL, QUESTION, TOOLS, build_weather_call
from conformance.model.json_data import Json
from conformance.model.legs import Leg
from conformance.model.script import Reply, Stop, StreamError, Text, Thinking, ToolCall, Until
from conformance.wires.base import Setup
from conformance.wires.openai_chat.reply import build_chunk
from tests.reference_contracts.openai.vendors import GENERIC_SETUP

_MAX_ARGUMENT_BYTES = 2 << 20
_ENCRYPTED_REASONING = build_chunk(
    {"reasoning_details": [{"type": "reasoning.encrypted", "data": "sealed"}]}
)


def _build_message_fields(index: int, status: str, phase: str | None) -> Json:
    return {f"response.output.{index}.status": status, f"response.output.{index}.phase": phase}


@contract(
    "items.status-and-phase",
    level=PROFILE,
    why="Codex treats `final_answer` as the task's result, and executes every completed call.",
    catches=DropKey(Leg.TO_CLIENT, "phase"),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
    setup=GENERIC_SETUP,
)
@each(
    row={
        "before-reasoning": ResponseExpectation(
            [Text("Wait."), Thinking("Winter."), Text("Cold."), _ENCRYPTED_REASONING],
            [Text("Wait."), Thinking("Winter."), Text("Cold."), Thinking("")],
            fields=_build_message_fields(0, "completed", "commentary")
            | _build_message_fields(2, "completed", "final_answer"),
        ),
        "limit": ResponseExpectation(
            [Text("Wait."), build_weather_call(), Text("And"), Stop.LENGTH],
            [Text("Wait."), build_weather_call(), Text("And")],
            "incomplete",
            fields=_build_message_fields(0, "completed", "commentary")
            | _build_message_fields(2, "incomplete", None),
        ),
        "limit-before-arguments": ResponseExpectation(
            [ToolCall(CLOCK_TOOL.name, " "), Text("And"), Stop.LENGTH], [], "incomplete"
        ),
        "filter": ResponseExpectation([build_weather_call(), Stop.FILTER], [], "incomplete"),
        "after-a-call": ResponseExpectation(
            [build_weather_call(), Text("Wait.")],
            fields=_build_message_fields(1, "completed", "commentary"),
        ),
        "failure": ResponseExpectation(
            [Thinking("Winter."), Text("Co"), StreamError("No memory.")],
            [Thinking("Winter."), Text("Co")],
            "failed",
            fields=_build_message_fields(1, "incomplete", None),
        ),
    }
)
async def check_status_and_phase(gateway: Gateway, row: ResponseExpectation) -> None:
    """A truncated message is `incomplete` with no `phase`.

    A truncated call and the items after it get no done event.
    """
    await row.check_response(gateway)


@contract(
    "items.closed-call-holds-nothing",
    level=PROFILE,
    why="The client could execute the first tool while the model generates the remaining output.",
    catches=BufferOutput(),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
    setup=Setup("own-seal"),
)
async def check_streaming_after_closed_call(gateway: Gateway) -> None:
    """Output after a closed call reaches the client before the stream ends."""
    call = build_weather_call()
    reply = Reply(call, Text("Meanwhile"), Until("Meanwhile", timeout_seconds=3))

    turn = await gateway.ask(QUESTION, upstream=reply, tools=TOOLS)

    expect(
        not turn.timed_out_waits, "the text before the end of the turn", "the text only after it"
    )
    expect_calls(turn, [call])


@contract(
    "items.failure-after-a-heartbeat",
    level=PROFILE,
    why="The HTTP status has been sent, so only an event can report the failure.",
    catches=SetStatus(502),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
    setup=GENERIC_SETUP,
    is_mostly_idle=True,
)
async def check_failure_after_heartbeat(gateway: Gateway) -> None:
    """An error after a heartbeat, and before any item, ends the stream in `response.failed`."""
    reply = Reply(Until("response.heartbeat"), StreamError("No memory."))

    turn = await gateway.ask(QUESTION, upstream=reply)

    expect_failed(turn)
    expect(turn.timed_out_waits or turn.response.status == 200, "a failed stream", turn.outcome)


@contract(
    "items.argument-limit",
    level=PROFILE,
    why="A large file must fit in one call, and a memory limit must count bytes.",
    catches=replace_reply(Reply(build_weather_call())),
    wires=CHAT_WIRES,
    dialects=["chat"],
    setup=GENERIC_SETUP,
)
@each(excess_bytes=[0, 1])
async def check_argument_limit(gateway: Gateway, excess_bytes: int) -> None:
    """Arguments of exactly 2 MiB of UTF-8 are accepted, and one more byte fails the turn."""
    padding_bytes = (
        _MAX_ARGUMENT_BYTES
        + excess_bytes
        - len(build_weather_call("Tromsø").arguments_text.encode())
    )
    reply = Reply(build_weather_call("Tromsø" + " " * padding_bytes))

    turn = await gateway.ask(QUESTION, upstream=reply, tools=TOOLS, stream=False)

    expect_equal("the status", turn.status, "failed" if excess_bytes else "completed")
