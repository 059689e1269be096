"""A response that is truncated, or that ends in an error, is never reported as a success."""

from conformance.contracts._downgrades import (
    select_labels,
)
from conformance.harness.assertions import downgrade_if, expect, expect_no_success
from conformance.harness.contract import MUST, RESPONSES, SHOULD, Downgrade, contract, each
from conformance.harness.fault_injection import (
    ALWAYS_COMPLETED,
    Rewrite,
    drop_event,
    drop_steps,
    replace_reply,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    STREAM_MODES,
    TOOLS,
    WEATHER_TOOL,
    build_partial_text,
    build_weather_call,
)
from conformance.harness.turn import Turn
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.legs import Leg
from conformance.model.script import (
    Canned,
    Ending,
    Noise,
    Reply,
    Stop,
    StreamError,
    Text,
    Thinking,
    ToolCall,
)

_CONNECTION_LOSSES = [Ending.EARLY_CLOSE, Ending.RESET]
_TRUNCATED_ARGUMENTS = '{"city": "Os'
_REPAIRED_JSON_FAULT = replace_reply(Reply(build_weather_call("Os")))
_BLANK_RESPONSE_FAULT = replace_reply(Reply(Text(" ")))


def _expect_no_executable_call(turn: Turn) -> None:
    """Allow only calls that are marked incomplete and whose arguments do not parse."""
    executable_calls = [
        call
        for call in turn.executable_calls
        if call.is_complete or isinstance(call.arguments, dict)
    ]
    actual = [(call.name, call.arguments) for call in executable_calls]
    # A wrong item status alone executes nothing: the turn fails, and the arguments do not parse.
    has_valid_arguments = any(isinstance(call.arguments, dict) for call in executable_calls)
    is_failure_reported = turn.status != "completed" or "error" in (turn.stop_reason or "")
    with downgrade_if(is_failure_reported and not has_valid_arguments):
        expect(not executable_calls, "no finished call", actual, evidence=WEATHER_TOOL.name)


@contract(
    "completion.cut-stream",
    level=MUST,
    why="An agent would act on a truncated instruction.",
    source=(sources.UNREPORTED_TRUNCATION, sources.HTTP_BODY_LENGTH),
    requirements=["CORE-7"],
    catches=ALWAYS_COMPLETED,
    own_route=True,
)
@each(ending=_CONNECTION_LOSSES)
async def check_lost_connection(gateway: Gateway, ending: Ending) -> None:
    """A connection lost before the provider's terminal record never completes."""
    turn = await gateway.ask(QUESTION, upstream=Reply(*build_partial_text(), ending))

    expect_no_success(turn)


@contract(
    "completion.no-terminal-record",
    level=MUST,
    why="A load balancer that times out ends the body normally, but the response is truncated.",
    source=(
        sources.CODEX_STREAM_PARSER,
        sources.MESSAGES_RESPONSE,
        sources.GEMINI_TYPES,
        sources.OLLAMA_TYPES,
        sources.CONNECT_STREAMING,
    ),
    after=["completion.cut-stream"],
    requirements=["CORE-7", "OLLAMA-5"],
    needs=Can.TERMINAL_RECORD,
    catches=ALWAYS_COMPLETED,
)
@each(stream=STREAM_MODES)
async def check_missing_terminal_record(gateway: Gateway, stream: bool) -> None:
    """A body that ends normally, but before the wire's terminal record, never completes."""
    reply = Reply(*build_partial_text(), Ending.CLEAN_EOF)

    expect_no_success(await gateway.ask(QUESTION, upstream=reply, stream=stream))


@contract(
    "completion.no-terminal-marker",
    level=SHOULD,
    why="Providers send a finish reason, [DONE], or both. With neither, the stream is truncated.",
    requirements=["CORE-7"],
    wires=["openai-chat"],
    catches=ALWAYS_COMPLETED,
)
async def check_missing_chat_terminator(gateway: Gateway) -> None:
    """A Chat stream that ends with no finish reason and no [DONE] does not complete."""
    turn = await gateway.ask(QUESTION, upstream=Reply(*build_partial_text(), Ending.CLEAN_EOF))

    expect_no_success(turn)


@contract(
    "completion.cut-frame",
    level=MUST,
    why="A partial frame proves that the response is truncated.",
    source=(sources.SSE_SPECIFICATION, sources.UNREPORTED_TRUNCATION),
    after=["completion.cut-stream"],
    requirements=["CORE-7", "KIRO-3"],
    catches=ALWAYS_COMPLETED,
)
async def check_truncated_frame(gateway: Gateway) -> None:
    """A body that ends in the middle of a frame never completes."""
    turn = await gateway.ask(QUESTION, upstream=Reply(*build_partial_text(), Ending.MID_FRAME))

    expect_no_success(turn)


@contract(
    "completion.cut-whole-answer",
    level=MUST,
    why="A non-streaming client cannot detect that output is missing.",
    source=(sources.UNREPORTED_TRUNCATION, sources.HTTP_BODY_LENGTH),
    after=["completion.cut-stream"],
    requirements=["CORE-4", "CORE-7", "OLLAMA-5"],
    catches=ALWAYS_COMPLETED,
    own_route=True,
)
async def check_truncated_non_streaming_response(gateway: Gateway) -> None:
    """A lost connection never completes a non-streaming request."""
    reply = Reply(*build_partial_text(), Ending.EARLY_CLOSE)

    expect_no_success(await gateway.ask(QUESTION, upstream=reply, stream=False))


@contract(
    "completion.cut-in-reasoning",
    level=MUST,
    why="The client would treat an empty response as the model's final output.",
    source=(sources.UNREPORTED_TRUNCATION, sources.HTTP_BODY_LENGTH),
    requirements=["CORE-7"],
    needs=Can.REASONING,
    after=["completion.cut-stream"],
    catches=ALWAYS_COMPLETED,
)
async def check_truncated_reasoning(gateway: Gateway) -> None:
    """A stream that is lost after reasoning, and before any text, never completes."""
    reply = Reply(Thinking("The user asks about"), Ending.EARLY_CLOSE)

    expect_no_success(await gateway.ask(QUESTION, upstream=reply, effort="medium"))


@contract(
    "completion.cut-after-call",
    level=MUST,
    why="Further calls may be missing, and the agent would continue without them.",
    source=(sources.UNREPORTED_TRUNCATION, sources.HTTP_BODY_LENGTH),
    requirements=["CORE-7", "OLLAMA-5"],
    needs=Can.END_AFTER_CALLS,
    after=["completion.cut-stream", "tools.call"],
    catches=ALWAYS_COMPLETED,
)
async def check_truncation_after_call(gateway: Gateway) -> None:
    """A stream that is lost after one complete call, and before its end, never completes."""
    reply = Reply(build_weather_call(), Ending.EARLY_CLOSE)

    expect_no_success(await gateway.ask(QUESTION, tools=TOOLS, upstream=reply))


@contract(
    "completion.cut-is-announced",
    level=MUST,
    why="SDKs treat a stream that just ends as complete, and Codex retries it with no diagnosis.",
    source=(sources.UNREPORTED_TRUNCATION, sources.HTTP_BODY_LENGTH),
    requirements=["CORE-3", "CORE-7"],
    after=["completion.cut-stream"],
    catches=drop_event("response.failed"),
)
async def check_truncation_is_reported(gateway: Gateway) -> None:
    """When the upstream connection is lost, the client's stream does not end without an error."""
    turn = await gateway.ask(QUESTION, upstream=Reply(*build_partial_text(), Ending.EARLY_CLOSE))

    is_reported = turn.status != "cut" or turn.response.transport_error
    expect(
        is_reported,
        "an error event, or a broken connection",
        turn.outcome,
        evidence=turn.last_event,
    )


@contract(
    "completion.cut-has-error-event",
    level=SHOULD,
    why="A dropped connection gives the user no cause.",
    requirements=["CORE-3"],
    after=["completion.cut-is-announced"],
    catches=drop_event("response.failed"),
)
async def check_truncation_error_event(gateway: Gateway) -> None:
    """A lost stream is reported with the dialect's own failure event."""
    turn = await gateway.ask(QUESTION, upstream=Reply(*build_partial_text(), Ending.EARLY_CLOSE))

    expect(turn.status != "cut", "a failure event", turn.outcome, evidence=turn.last_event)


@contract(
    "completion.stream-error",
    level=MUST,
    why="The provider reported a failure, and the client would not receive it.",
    source=(sources.ERROR_CHUNK_AS_SUCCESS, sources.ERROR_BODY_AS_SUCCESS),
    requirements=["CORE-7", "CORE-4"],
    catches=ALWAYS_COMPLETED,
    own_route=True,
)
@each(stream=STREAM_MODES)
async def check_stream_error_after_text(gateway: Gateway, stream: bool) -> None:
    """An error inside a status-200 stream, after some text, never completes."""
    reply = Reply(*build_partial_text(), StreamError("The model crashed."))

    expect_no_success(await gateway.ask(QUESTION, upstream=reply, stream=stream))


@contract(
    "completion.error-first",
    level=MUST,
    why="The client would receive an empty response and no error.",
    source=(sources.ERROR_CHUNK_AS_SUCCESS, sources.ERROR_BODY_AS_SUCCESS),
    requirements=["CORE-7"],
    catches=_BLANK_RESPONSE_FAULT,
    own_route=True,
)
async def check_stream_error_before_text(gateway: Gateway) -> None:
    """A status-200 stream that contains only an error never completes."""
    turn = await gateway.ask(QUESTION, upstream=Reply(StreamError("The model crashed.")))

    expect_no_success(turn)


@contract(
    "completion.no-answer",
    level=MUST,
    why="A captive portal's or a faulty proxy's response would be treated as empty model output.",
    source=sources.EMPTY_STREAM_AS_SUCCESS,
    downgrade=Downgrade(
        "No provider is known to send a web page with status 200.", select_labels("web-page")
    ),
    after=["completion.no-terminal-record"],
    requirements=["CORE-7"],
    dialects=RESPONSES,
    catches=_BLANK_RESPONSE_FAULT,
    own_route=True,
)
@each(
    response={
        "empty-body": Canned(200, {"content-type": "text/event-stream"}),
        "web-page": Canned(200, {"content-type": "text/html"}, [b"<html>Sign in first.</html>\n"]),
        "no-headers": Canned(0, steps=[Ending.EARLY_CLOSE]),
    }
)
async def check_non_protocol_response(gateway: Gateway, response: Canned) -> None:
    """A response that contains no record of the wire never completes."""
    expect_no_success(await gateway.ask(QUESTION, upstream=response))


@contract(
    "completion.malformed-frame",
    level=SHOULD,
    why="The frame contained output text. Skipping it changes the model's output.",
    requirements=["CORE-7"],
    catches=drop_steps(Noise),
)
async def check_malformed_frame(gateway: Gateway) -> None:
    """A stream with a frame that does not parse never completes."""
    reply = Reply(Text("You should "), Noise.MALFORMED_FRAME, Text(" delete the backups."))

    expect_no_success(await gateway.ask(QUESTION, upstream=reply))


@contract(
    "completion.half-call",
    level=MUST,
    why="The client executes a finished call, even if its arguments are truncated.",
    source=(sources.STREAM_ENDS_INSIDE_CALL, sources.TRUNCATED_CALL_EXECUTED),
    requirements=["CORE-7", "KIRO-3"],
    needs=Can.PARTIAL_ARGUMENTS,
    after=["tools.call"],
    catches=_REPAIRED_JSON_FAULT,
)
@each(ending=[Ending.CLEAN_EOF, Ending.EARLY_CLOSE])
async def check_truncated_arguments(gateway: Gateway, ending: Ending) -> None:
    """A stream that ends inside a call's arguments gives no finished call, and no success."""
    reply = Reply(ToolCall(WEATHER_TOOL.name, _TRUNCATED_ARGUMENTS, truncated=True), ending)

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply)

    # A Chat stream with no finish reason does not report the call as finished.
    with downgrade_if(gateway.dialect.name == "chat" and turn.stop_reason is None):
        _expect_no_executable_call(turn)
        expect_no_success(turn)


@contract(
    "completion.call-without-arguments-yet",
    level=MUST,
    why="Substituting `{}` makes a call executable before its arguments have arrived.",
    source=(sources.STREAM_ENDS_INSIDE_CALL, sources.TRUNCATED_CALL_EXECUTED),
    requirements=["CORE-7"],
    needs=Can.PARTIAL_ARGUMENTS,
    after=["tools.call", "completion.cut-stream"],
    catches=replace_reply(Reply(ToolCall(WEATHER_TOOL.name))),
)
async def check_truncation_before_arguments(gateway: Gateway) -> None:
    """A stream that is lost directly after a call's name gives no executable call."""
    reply = Reply(ToolCall(WEATHER_TOOL.name, "", truncated=True), Ending.EARLY_CLOSE)

    _expect_no_executable_call(await gateway.ask(QUESTION, tools=TOOLS, upstream=reply))


@contract(
    "completion.error-inside-call",
    level=MUST,
    why="Closing the open items on an error must not make a truncated call executable.",
    source=(sources.STREAM_ENDS_INSIDE_CALL, sources.TRUNCATED_CALL_EXECUTED),
    requirements=["CORE-7"],
    needs=Can.PARTIAL_ARGUMENTS,
    after=["tools.call"],
    catches=_REPAIRED_JSON_FAULT,
)
async def check_error_inside_arguments(gateway: Gateway) -> None:
    """An error in the middle of a call's arguments gives no finished call."""
    truncated_call = ToolCall(WEATHER_TOOL.name, _TRUNCATED_ARGUMENTS, truncated=True)

    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=Reply(truncated_call, StreamError("Crashed."))
    )

    _expect_no_executable_call(turn)


@contract(
    "completion.limit-inside-call",
    level=MUST,
    why="A file would be written with truncated content.",
    source=(sources.LIMIT_INSIDE_CALL, sources.RESPONSES_FUNCTION_CALL),
    requirements=["CORE-7"],
    needs=Can.PARTIAL_ARGUMENTS | Can.LENGTH_STOP,
    after=["tools.call", "stop.length"],
    catches=_REPAIRED_JSON_FAULT,
)
@each(stream=STREAM_MODES)
async def check_token_limit_inside_arguments(gateway: Gateway, stream: bool) -> None:
    """A token limit inside a call's arguments gives no finished call, and no success."""
    reply = Reply(ToolCall(WEATHER_TOOL.name, _TRUNCATED_ARGUMENTS, truncated=True), Stop.LENGTH)

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply, stream=stream)

    expect_no_success(turn)
    _expect_no_executable_call(turn)


@contract(
    "completion.half-call-not-done",
    level=SHOULD,
    why="Codex ignores an item's status. It executes the call, and stores it in its history.",
    requirements=["CORE-7"],
    needs=Can.PARTIAL_ARGUMENTS,
    dialects=RESPONSES,
    after=["completion.half-call"],
    catches=Rewrite(Leg.TO_CLIENT, r"output_item\.added", "output_item.done"),
)
async def check_truncated_call_has_no_done_event(gateway: Gateway) -> None:
    """A truncated call gets no `output_item.done`, even one marked incomplete."""
    reply = Reply(
        ToolCall(WEATHER_TOOL.name, _TRUNCATED_ARGUMENTS, truncated=True), Ending.EARLY_CLOSE
    )

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply)

    expect(
        not turn.executable_calls,
        "no done call",
        turn.executable_calls,
        evidence="output_item.done",
    )


@contract(
    "completion.malformed-arguments",
    level=MUST,
    why="The tool would run with arguments that the model did not generate.",
    source=sources.CHAT_TOOL_CALL,
    requirements=["CORE-7"],
    needs=Can.PARTIAL_ARGUMENTS,
    after=["tools.call"],
    catches=replace_reply(Reply(ToolCall(WEATHER_TOOL.name))),
)
async def check_malformed_arguments(gateway: Gateway) -> None:
    """Arguments that are not JSON are forwarded unchanged, or fail the turn."""
    malformed_call = ToolCall(WEATHER_TOOL.name, '{"city": "Oslo" "days" 3]')

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(malformed_call))

    substituted_arguments = [
        call.arguments for call in turn.executable_calls if isinstance(call.arguments, dict)
    ]
    expect(
        not substituted_arguments,
        "no call with other arguments",
        substituted_arguments,
        evidence=WEATHER_TOOL.name,
    )
    expect(
        turn.executable_calls or turn.status != "completed", "the call, or a failure", turn.outcome
    )
