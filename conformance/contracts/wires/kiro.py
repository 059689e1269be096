"""Requirements that only Kiro's wire has: its endpoint, history, frames and stop reasons."""

from collections.abc import Callable, Sequence

from conformance.codecs import eventstream
from conformance.harness.assertions import (
    expect,
    expect_completed,
    expect_equal,
    expect_failed,
    expect_filter_stop,
    expect_in_order,
    expect_length_stop,
    expect_no_success,
    expect_requests,
)
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract, each
from conformance.harness.fault_injection import (
    ALWAYS_COMPLETED,
    DropKey,
    DuplicateRequests,
    Rewrite,
    SetHeader,
    SetKey,
    drop_steps,
    replace_reply,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    RED_IMAGE,
    TOOLS,
    WEATHER_TOOL,
    build_history_call,
    build_weather_call,
    expect_images,
)
from conformance.model import sources
from conformance.model.conversation import Item, assistant, developer, result, user
from conformance.model.legs import Leg
from conformance.model.script import (
    Ending,
    Fault,
    Frame,
    RawStop,
    Refusal,
    Reply,
    Response,
    Step,
    Stop,
    StreamError,
    Text,
    ToolCall,
)
from conformance.wires.kiro.reply import (
    JSON_TYPE,
    build_event,
    build_text_event,
    encode_event_frame,
)
from conformance.wires.upstream_request import UpstreamRequest

KIRO_WIRES = ["kiro"]
_WITH_OR_WITHOUT_TOOLS = {"": [], "tools": TOOLS}
_VALID_FRAME = encode_event_frame("assistantResponseEvent", b'{"content":" keep the backups."}')
_CORRUPT_STEPS: dict[str, Sequence[Step]] = {
    "changed-payload": [_VALID_FRAME.replace(b"keep", b"wipe"), Stop.END],
    "changed-length": [b"\0\1" + _VALID_FRAME[2:], Ending.SILENCE],
    "gigabytes": [eventstream.encode_prelude(3 << 30, 0) + b"the first few bytes", Ending.SILENCE],
    "zero-length": [eventstream.encode_prelude(0, 0) + bytes(4), Ending.SILENCE],
    "cut-prelude": [_VALID_FRAME[:7], Ending.CLEAN_EOF],
    "cut-checksum": [_VALID_FRAME[:-1], Ending.CLEAN_EOF],
    "cut-headers": [eventstream.encode_frame({}, b'{"content":"x"}', b"\x20:event"), Stop.END],
}


@contract(
    "kiro.call",
    level=MUST,
    why="The service selects the operation by a header, and identifies the account by its token.",
    source=sources.KIRO_ENDPOINT,
    requirements=["KIRO-1", "KIRO-5"],
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", None),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
async def check_endpoint(gateway: Gateway) -> None:
    """`GenerateAssistantResponse` is posted to the configured URL, with the token as Bearer."""
    request = (await gateway.ask(QUESTION)).upstream_request.request

    expect_equal("the URL", f"http://{request.host}{request.target}", gateway.route.url)
    expect(
        request.bearer_token == gateway.route.key,
        "the token as Bearer",
        "a missing or different token",
    )
    expect_equal("the content type", request.headers.get("content-type"), JSON_TYPE)


@contract(
    "kiro.alternation",
    level=MUST,
    why="Kiro rejects any other history with an opaque 400, on this turn and every later one.",
    source=sources.KIRO_HISTORY,
    requirements=["KIRO-2"],
    catches=SetKey(Leg.TO_PROVIDER, "history", [{"userInputMessage": {"content": "Alpha"}}]),
    expected_violations=["K1", "K2"],
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(
    history={
        "assistant-last": [user("Alpha"), assistant("Beta")],
        "developer": [user("Hi"), assistant("Alpha"), user("Beta"), developer("Be brief.")],
        "blank-assistant": [user("Alpha"), assistant(" "), user("Beta")],
        "blank-user": [user("Hi"), assistant("Alpha"), user(" "), assistant("Beta"), user("And?")],
    }
)
async def check_role_alternation(gateway: Gateway, history: list[Item]) -> None:
    """Any history becomes turns that alternate, from user to user, with none empty or lost."""
    turn = await gateway.ask(*history, may_reject=True)

    expect_in_order("the conversation", turn.sent.all_text, "Alpha", "Beta")


@contract(
    "kiro.blank-result",
    level=SHOULD,
    why="Many commands print nothing, and Kiro rejects a result with no text.",
    requirements=["KIRO-2"],
    catches=SetKey(Leg.TO_PROVIDER, "text", ""),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(output={"empty": "", "white-space": " \n"})
async def check_blank_result(gateway: Gateway, output: str) -> None:
    """An empty tool result is sent with placeholder text."""
    call = build_history_call()

    turn = await gateway.ask(QUESTION, call, result(call, output), tools=TOOLS)

    texts = [tool_result.text for tool_result in turn.sent.results]
    expect(len(texts) == 1 and texts[0].strip(), "one result, with text", texts)


@contract(
    "kiro.conversation-state",
    level=MUST,
    why="Kiro keeps no history, and reads tools only from the current message.",
    source=(sources.KIRO_HISTORY, sources.KIRO_TYPES),
    requirements=["KIRO-2", "KIRO-3"],
    catches=DropKey(Leg.TO_PROVIDER, "images"),
    wires=KIRO_WIRES,
)
async def check_conversation_state(gateway: Gateway) -> None:
    """After a tool call, `conversationState` has the image, the call, its result and the tools."""
    first_turn = await gateway.ask(
        user(QUESTION, RED_IMAGE), tools=TOOLS, upstream=Reply(build_weather_call())
    )
    expect(len(first_turn.executable_calls) == 1, "one call", first_turn.outcome)

    prompt = (
        await gateway.follow_up(first_turn, result(first_turn.executable_calls[0], "Sleet"))
    ).sent

    expect_images(prompt.media, RED_IMAGE)
    expect_equal("the arguments", [call.arguments for call in prompt.calls], [{"city": "Oslo"}])
    expect_equal("the results", [tool_result.text for tool_result in prompt.results], ["Sleet"])
    expect(prompt.find_tool(WEATHER_TOOL.name), "the tools on the current message", prompt.tools)


@contract(
    "kiro.truncated-call",
    level=MUST,
    why="The stream has no end marker, so the arguments are the only evidence of truncation.",
    source=sources.KIRO_STREAM,
    requirements=["KIRO-3", "CORE-7"],
    catches=replace_reply(Reply(build_weather_call("Os"))),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(is_closed={"unclosed": False, "closed": True})
async def check_truncated_call(gateway: Gateway, is_closed: bool) -> None:
    """A stream that ends normally inside a call's JSON does not complete."""
    truncated_call = ToolCall(WEATHER_TOOL.name, '{"city":"Os', truncated=not is_closed)

    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=Reply(truncated_call, Ending.CLEAN_EOF)
    )

    expect_no_success(turn)


@contract(
    "kiro.corrupt-frame",
    level=MUST,
    why="An unverified frame changes the output, or makes the gateway wait for gigabytes.",
    source=sources.AWS_EVENT_STREAM,
    requirements=["KIRO-3", "CORE-7"],
    catches=drop_steps(bytes, Ending),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(steps=_CORRUPT_STEPS)
async def check_corrupt_frame(gateway: Gateway, steps: Sequence[Step]) -> None:
    """A frame with a wrong checksum, an impossible length or no end fails the turn at once."""
    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Tidy up, but"), *steps))

    expect_no_success(turn)
    expect("wipe" not in turn.text, "none of the corrupt frame's text", turn.text)


@contract(
    "kiro.header-types",
    level=MUST,
    why="A decoder that supports only string headers misparses any frame that has another type.",
    source=sources.AWS_EVENT_STREAM,
    requirements=["KIRO-3"],
    catches=drop_steps(bytes),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
async def check_header_types(gateway: Gateway) -> None:
    """A frame may carry headers of any of the format's ten types."""
    headers = eventstream.encode_all_header_types()
    frame = encode_event_frame("assistantResponseEvent", b'{"content":"clear."}', headers)

    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold and "), frame))

    expect_completed(turn, "Cold and clear.")


@contract(
    "kiro.failure-event",
    level=MUST,
    why="The body then ends normally, so the truncated response would be treated as complete.",
    source=sources.KIRO_TYPES,
    requirements=["KIRO-3", "CORE-7"],
    catches=drop_steps(Frame, bytes),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(
    failure={
        "invalid-state": build_event(
            "invalidStateEvent", reason="INVALID_TASK_ASSIST_PLAN", message="!"
        ),
        "error-event": build_event("error", message="It broke."),
        "error-frame": eventstream.encode_frame(
            {":message-type": "error", ":error-code": "Broke"}, b""
        ),
    }
)
async def check_failure_events(gateway: Gateway, failure: Step) -> None:
    """A failure counts whether it comes as an event or as an error frame."""
    reply = Reply(Text("Delete every"), failure, Ending.CLEAN_EOF)

    expect_failed(await gateway.ask(QUESTION, upstream=reply))


@contract(
    "kiro.input-snapshots",
    level=SHOULD,
    why="Kiro reportedly sends such inputs. Concatenated as fragments, they are invalid JSON.",
    requirements=["KIRO-3"],
    catches=replace_reply(Reply(build_weather_call("O"))),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
async def check_input_snapshots(gateway: Gateway) -> None:
    """When a call's input comes as a growing object, a completed turn has the last of them."""
    call_fields = {"name": WEATHER_TOOL.name, "toolUseId": build_weather_call().id}
    snapshots = [
        build_event("toolUseEvent", input={"city": city}, **call_fields)
        for city in ("O", "Os", "Oslo")
    ]
    reply = Reply(
        *snapshots, build_event("toolUseEvent", stop=True, **call_fields), RawStop("TOOL_USE")
    )

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply)

    if turn.status == "completed":
        expect_equal(
            "the arguments", [call.arguments for call in turn.executable_calls], [{"city": "Oslo"}]
        )


@contract(
    "kiro.halts",
    level=MUST,
    why="The response is incomplete, and a client acts on it if it is reported as complete.",
    source=sources.KIRO_STREAM,
    requirements=["KIRO-17"],
    catches=ALWAYS_COMPLETED,
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(stop_reason=["MAX_TOKENS", "CONTENT_FILTERED", "GUARDRAIL_INTERVENED", "TOOL_USE"])
async def check_abnormal_stop_reasons(gateway: Gateway, stop_reason: str) -> None:
    """With tools, limits and filters are reported, and `TOOL_USE` with no call is no success."""
    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=Reply(build_text_event("First"), RawStop(stop_reason))
    )

    if stop_reason == "MAX_TOKENS":
        expect_length_stop(turn)
    elif stop_reason == "TOOL_USE":
        expect_no_success(turn)
    else:
        expect_filter_stop(turn)


@contract(
    "kiro.context-stop",
    level=SHOULD,
    why="This code makes a client compact. On any other it sends the same history again.",
    source=sources.KIRO_STREAM,
    requirements=["KIRO-17"],
    catches=ALWAYS_COMPLETED,
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(tools=_WITH_OR_WITHOUT_TOOLS)
async def check_context_overflow_stop(gateway: Gateway, tools: Sequence[object]) -> None:
    """The stop reason `MODEL_CONTEXT_WINDOW_EXCEEDED` fails with `context_length_exceeded`."""
    reply = Reply(build_text_event("First"), RawStop("MODEL_CONTEXT_WINDOW_EXCEEDED"))

    turn = await gateway.ask(QUESTION, tools=tools, upstream=reply)

    code = turn.error and turn.error.code
    expect(code == "context_length_exceeded", "a context-length error", turn.outcome)


@contract(
    "kiro.halt-is-final",
    level=SHOULD,
    why="A second request is billed, and reaches the same limit or filter.",
    requirements=["KIRO-17"],
    catches=DuplicateRequests(),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(stop_reason=["MAX_TOKENS", "MODEL_CONTEXT_WINDOW_EXCEEDED", "CONTENT_FILTERED", "TOOL_USE"])
async def check_no_retry_after_abnormal_stop(gateway: Gateway, stop_reason: str) -> None:
    """A stop reason other than the ordinary ones is not followed by a second request."""
    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=Reply(build_text_event("First"), RawStop(stop_reason))
    )

    expect_requests(turn, 1)


@contract(
    "kiro.quoted-request",
    level=SHOULD,
    why="The upstream request contains the operator's token, profile and added text.",
    requirements=["KIRO-8", "CORE-9"],
    catches=Rewrite(Leg.TO_CLIENT, '"message": ?"', '"message":"chatTriggerType {provider_key} '),
    wires=KIRO_WIRES,
    needs_gateway_key=True,
)
@each(
    build_error={
        "400": lambda message: Refusal(Fault.INVALID, message),
        "500": lambda message: Refusal(Fault.SERVER_ERROR, message),
        "in-stream": lambda message: Reply(Text("Cold"), StreamError(message, Fault.INVALID)),
    }
)
async def check_request_quoted_in_error(
    gateway: Gateway, build_error: Callable[[str], Response]
) -> None:
    """An error that quotes the upstream request and its token shows the client neither."""

    def build_quoting_error(upstream_request: UpstreamRequest) -> Response:
        return build_error(
            f"Cannot process {upstream_request.request.body.decode()} for {upstream_request.key}"
        )

    turn = await gateway.ask(QUESTION, upstream=build_quoting_error)

    expect_failed(turn)
    for secret_name, text in {"token": gateway.route.key, "request": "chatTriggerType"}.items():
        expect(
            not turn.response.contains_text(text), f"no quote of the {secret_name}", turn.outcome
        )
