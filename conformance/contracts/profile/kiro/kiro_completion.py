"""Kiro: completion of a turn with tools, by the private answer tool or one continuation."""

from conformance.contracts.wires.kiro import KIRO_WIRES
from conformance.harness.assertions import (
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
    expect_no_success,
    expect_requests,
)
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import (
    ALWAYS_COMPLETED,
    DropKey,
    DuplicateRequests,
    Rewrite,
    SetKey,
    override_prompt,
    replace_reply,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, TOOLS, build_clock_call, build_weather_call
from conformance.harness.turn import Turn
from conformance.model.json_data import Json, as_object, get_path
from conformance.model.legs import Leg
from conformance.model.script import (
    Ending,
    RawStop,
    Reply,
    Step,
    Stop,
    Text,
    Thinking,
    ToolCall,
    Until,
)
from conformance.wires.kiro.reply import build_answer_call, build_event, build_text_event
from conformance.wires.kiro.request import ANSWER_TOOL, get_entries, parse_tools

_COMMENTARY, _ANSWER = "Let me see.", "Cold and clear."
_ANSWER_REPLY = Reply(build_answer_call(_ANSWER))
_NORMAL_ENDINGS = {
    "end-turn": Stop.END,
    "stop-sequence": RawStop("STOP_SEQUENCE"),
    "no-reason": Ending.CLEAN_EOF,
}


def get_final_response(turn: Turn) -> Json:
    """Return the `response` object of the terminal event of `turn`."""
    responses = (as_object(get_path(event.body, "response")) for event in reversed(turn.events))
    return next(filter(None, responses), {})


def _expect_messages(turn: Turn, *expected: tuple[str, str]) -> None:
    expect_equal(
        "the messages", [(message.phase, message.text) for message in turn.messages], list(expected)
    )


@contract(
    "kiro-completion.offer",
    level=PROFILE,
    why="Kiro's models end a response the same way after commentary and after a final answer.",
    requirements=["KIRO-12", "KIRO-16"],
    catches=Rewrite(Leg.TO_PROVIDER, ANSWER_TOOL, "other_tool"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(has_tools={"tools": True, "no-tools": False})
async def check_private_tool_declaration(gateway: Gateway, has_tools: bool) -> None:
    """`codex_kiro_final_answer`, with a string `answer`, is added when the client has tools."""
    turn = await gateway.ask(QUESTION, tools=TOOLS if has_tools else [])

    private_schemas = [
        tool.schema for tool in parse_tools(turn.upstream_request.body) if tool.name == ANSWER_TOOL
    ]
    types = [get_path(schema, "properties", "answer", "type") for schema in private_schemas]
    expect_equal("the private tool's answer types", types, ["string"] * has_tools)


@contract(
    "kiro-completion.answer",
    level=PROFILE,
    why="The user would see the answer twice, or the agent would not detect completion.",
    requirements=["KIRO-12", "KIRO-13", "KIRO-14"],
    catches=SetKey(Leg.TO_CLIENT, "phase", "commentary"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(answer={"answer": _ANSWER, "question": "Which Oslo do you mean?", "same-words": _COMMENTARY})
async def check_answer(gateway: Gateway, answer: str) -> None:
    """The private tool's text, even a question, replaces buffered text as the `final_answer`."""
    reply = Reply(build_text_event(_COMMENTARY), build_answer_call(answer))

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply)

    expect_completed(turn)
    _expect_messages(turn, ("final_answer", answer))
    expect_equal("end_turn", get_final_response(turn).get("end_turn"), True)
    expect_requests(turn, 1)


@contract(
    "kiro-completion.private",
    level=PROFILE,
    why="The client did not declare the tool, and would return an error for the call.",
    requirements=["KIRO-12"],
    catches=Rewrite(Leg.TO_CLIENT, "get_weather", ANSWER_TOOL),
    wires=KIRO_WIRES,
)
@each(
    calls={
        "before-a-call": [build_answer_call(_ANSWER), build_weather_call()],
        "after-a-call": [build_weather_call(), build_answer_call(_ANSWER)],
    }
)
async def check_private_tool_filtering(gateway: Gateway, calls: list[ToolCall]) -> None:
    """A call to the private tool never reaches the client, even with a parallel client call."""
    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(*calls))

    expect(
        not turn.response.contains_text(ANSWER_TOOL), "no mention of the private tool", turn.calls
    )
    expect_calls(turn, [build_weather_call()])


@contract(
    "kiro-completion.broken-answer",
    level=PROFILE,
    why="The turn would succeed without an answer.",
    requirements=["KIRO-12"],
    catches=replace_reply(_ANSWER_REPLY),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(
    calls={
        "blank": [build_answer_call(" ")],
        "cut": [ToolCall(ANSWER_TOOL, '{"answer":"Cold a')],
        "not-text": [ToolCall(ANSWER_TOOL, {"answer": 4})],
        "twice": [build_answer_call("Cold."), build_answer_call("Warm.")],
    }
)
async def check_invalid_answer(gateway: Gateway, calls: list[ToolCall]) -> None:
    """A private tool call with a blank, truncated, non-string or duplicate `answer` does not
    complete the turn.
    """
    expect_no_success(await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(*calls)))


@contract(
    "kiro-completion.commentary",
    level=PROFILE,
    why="The text explains the call, so it must precede it and not be treated as the answer.",
    requirements=["KIRO-13"],
    catches=SetKey(Leg.TO_CLIENT, "phase", "final_answer"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
async def check_commentary(gateway: Gateway) -> None:
    """A client tool call flushes buffered text as `commentary` while the stream is still open."""
    calls = [build_weather_call(), build_clock_call()]
    reply = Reply(build_text_event(_COMMENTARY), calls[0], Until(_COMMENTARY), calls[1])

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply)

    expect(
        not turn.timed_out_waits,
        "the text once a call has begun",
        "none until the stream had ended",
    )
    _expect_messages(turn, ("commentary", _COMMENTARY))
    expect_calls(turn, calls)
    expect_requests(turn, 1)


@contract(
    "kiro-completion.continuation",
    level=PROFILE,
    why="The agent would stop after commentary, with the task unfinished.",
    requirements=["KIRO-12", "KIRO-13", "KIRO-15"],
    catches=replace_reply(Reply(Text(_COMMENTARY))),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(ending=_NORMAL_ENDINGS, answer={"": _ANSWER, "same-words": _COMMENTARY})
async def check_continuation(gateway: Gateway, ending: Step, answer: str) -> None:
    """Text followed by a normal ending causes one continuation.

    Only its answer is the `final_answer`.
    """
    replies = [Reply(build_text_event(_COMMENTARY), ending), Reply(build_answer_call(answer))]

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=replies)

    expect_requests(turn, 2)
    expect_completed(turn)
    # The commentary may be emitted, or replaced by the answer.
    commentary = [("commentary", _COMMENTARY)] if len(turn.messages) > 1 else []
    _expect_messages(turn, *commentary, ("final_answer", answer))


@contract(
    "kiro-completion.said-once",
    level=PROFILE,
    why="These dialects have no `phase`, so the user would see the answer twice.",
    requirements=["KIRO-13"],
    catches=Rewrite(Leg.TO_CLIENT, _ANSWER, _ANSWER * 2),
    wires=KIRO_WIRES,
    dialects=["chat", "messages"],
)
async def check_answer_deduplication(gateway: Gateway) -> None:
    """Text that the continuation repeats through the private tool is emitted once."""
    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=[Reply(build_text_event(_ANSWER)), _ANSWER_REPLY]
    )

    expect_completed(turn, _ANSWER)


@contract(
    "kiro-completion.progress-replayed",
    level=PROFILE,
    why="Without its commentary the model restarts the task, and Kiro rejects an empty user turn.",
    requirements=["KIRO-15"],
    catches=SetKey(Leg.TO_PROVIDER, "conversationId", "another"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
async def check_progress_replayed(gateway: Gateway) -> None:
    """The continuation has the commentary as an assistant turn, then an instruction.

    Its `conversationId` is unchanged.
    """
    metadata_event = build_event("messageMetadataEvent", conversationId=gateway.registration.token)

    turn = await gateway.ask(
        QUESTION,
        tools=TOOLS,
        upstream=[Reply(metadata_event, build_text_event(_COMMENTARY)), _ANSWER_REPLY],
    )

    messages = turn.sent.messages
    expect_equal("the roles", [message.role for message in messages], ["user", "assistant", "user"])
    expect_equal("the assistant's turn", messages[1].text, _COMMENTARY)
    conversation = get_path(turn.upstream_request.body, "conversationState", "conversationId")
    expect_equal("the conversation id", conversation, gateway.registration.token)


@contract(
    "kiro-completion.reasoning-only",
    level=PROFILE,
    why="Kiro rejects an empty assistant turn, and a placeholder misleads the model.",
    requirements=["KIRO-15"],
    catches=replace_reply(Reply(build_text_event(_COMMENTARY))),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(ending=_NORMAL_ENDINGS)
async def check_reasoning_only(gateway: Gateway, ending: Step) -> None:
    """After a reasoning-only response, the continuation has only the user's turn."""
    replies = [Reply(Thinking("Oslo is north."), ending), _ANSWER_REPLY]

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=replies)

    expect_requests(turn, 2)
    expect_equal("the number of turns", len(get_entries(turn.upstream_request.body)), 1)
    expect(QUESTION in turn.sent.all_text, "the user's question", turn.sent.all_text)
    expect_completed(turn, _ANSWER)


@contract(
    "kiro-completion.one-continuation",
    level=PROFILE,
    why="A model that never calls the private tool would cause unbounded billed requests.",
    requirements=["KIRO-15"],
    catches=DuplicateRequests(),
    wires=KIRO_WIRES,
)
async def check_one_continuation(gateway: Gateway) -> None:
    """Text in the continuation becomes the answer, with no third request."""
    replies = [Reply(build_text_event(_COMMENTARY)), Reply(build_text_event(_ANSWER))]

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=replies)

    expect_requests(turn, 2)
    expect_completed(turn)
    expect(turn.text.endswith(_ANSWER), "the continuation's text", turn.text)


@contract(
    "kiro-completion.empty-continuation",
    level=PROFILE,
    why="There is still no answer, and a retry may produce one.",
    requirements=["KIRO-16"],
    catches=DropKey(Leg.TO_CLIENT, "retryable"),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(continuation={"empty": Reply(), "reasoning": Reply(Thinking("Oslo is north."))})
async def check_empty_continuation(gateway: Gateway, continuation: Reply) -> None:
    """A continuation without text or a call ends as `incomplete` with `retryable: true`."""
    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=[Reply(build_text_event(_COMMENTARY)), continuation]
    )

    expect(turn.status == "incomplete", "an incomplete turn", turn.outcome)
    expect_requests(turn, 2)
    is_retryable = get_path(get_final_response(turn), "incomplete_details", "retryable")
    expect_equal("incomplete_details.retryable", is_retryable, True)


@contract(
    "kiro-completion.cut-continuation",
    level=PROFILE,
    why="The continuation's text is the answer, so a truncated one would appear complete.",
    requirements=["KIRO-16", "KIRO-17"],
    catches=ALWAYS_COMPLETED,
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
async def check_truncated_continuation(gateway: Gateway) -> None:
    """A continuation that reaches the output token limit is `incomplete`."""
    replies = [Reply(build_text_event(_COMMENTARY)), Reply(build_text_event("Cold a"), Stop.LENGTH)]

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=replies)

    expect_equal("the status and reason", (turn.status, turn.reason), ("incomplete", "length"))


@contract(
    "kiro-completion.continued-call",
    level=PROFILE,
    why="The task is still in progress, so the client must execute the call and continue.",
    requirements=["KIRO-16"],
    catches=SetKey(Leg.TO_CLIENT, "end_turn", True),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
async def check_continued_call(gateway: Gateway) -> None:
    """A client tool call in the continuation reaches the client, without `end_turn`."""
    call = build_weather_call()

    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=[Reply(build_text_event(_COMMENTARY)), Reply(call)]
    )

    expect_calls(turn, [call])
    _expect_messages(turn, ("commentary", _COMMENTARY))
    expect(not get_final_response(turn).get("end_turn"), "an open turn", "end_turn: true")


@contract(
    "kiro-completion.no-tools",
    level=PROFILE,
    why="Without tools there is no task to continue, and a second request only adds cost.",
    requirements=["KIRO-16"],
    catches=override_prompt(tools=TOOLS),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(ending=_NORMAL_ENDINGS)
async def check_no_tools(gateway: Gateway, ending: Step) -> None:
    """A request without tools completes on text, with one upstream request."""
    turn = await gateway.ask(QUESTION, upstream=Reply(build_text_event(_ANSWER), ending))

    expect_requests(turn, 1)
    expect_completed(turn, _ANSWER)
