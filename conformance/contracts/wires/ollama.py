"""Contracts specific to Ollama's native wire."""

from functools import partial

from conformance.harness.assertions import (
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
    expect_no_success,
)
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract, each
from conformance.harness.fault_injection import (
    BufferOutput,
    DropKey,
    Rewrite,
    SetKey,
    drop_steps,
    replace_reply,
)
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import (
    CLOCK_TOOL,
    QUESTION,
    TOOLS,
    build_clock_call,
    build_history_call,
    build_weather_call,
)
from conformance.model import sources
from conformance.model.conversation import Call, developer, result
from conformance.model.json_data import Json, encode_json, omit_none
from conformance.model.legs import Leg
from conformance.model.script import (
    Ending,
    Reply,
    Text,
    Thinking,
    ToolCall,
    Until,
    build_json_response,
)
from conformance.wires.base import Setup
from conformance.wires.ollama.context import (
    MODEL_CONTEXT_LENGTH,
    exceeds_context,
    respond_within_context,
)
from conformance.wires.ollama.reply import build_record

OLLAMA_WIRES = ["ollama-native"]


def _build_legacy_call(call: ToolCall, index: int | None = None) -> Json:
    """Return `call` as older versions send it, without an id."""
    return {"function": omit_none(index=index, name=call.name, arguments=call.arguments)}


@contract(
    "ollama.live-thinking",
    level=SHOULD,
    why="A local model can think for minutes, and the user would see nothing in that time.",
    requirements=["OLLAMA-4"],
    catches=BufferOutput(),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
    is_mostly_idle=True,
)
async def check_thinking_streaming(gateway: Gateway) -> None:
    """`message.thinking` reaches the client as reasoning before the response ends."""
    thinking = Thinking("January", " in Oslo is mostly below freezing, and the days are short. ")
    reply = Reply(thinking, Until("January"), Text("Cold."))

    turn = await gateway.ask(QUESTION, effort="low", upstream=reply)

    expect(not turn.timed_out_waits, "reasoning before the stream ends", "none until it had ended")
    expect_completed(turn, "Cold.")


@contract(
    "ollama.not-done",
    level=SHOULD,
    why="Without `done: true`, the text or the call may be truncated.",
    source=sources.OLLAMA_TYPES,
    requirements=["OLLAMA-5"],
    catches=replace_reply(Reply(Text("Delete every"))),
    wires=OLLAMA_WIRES,
    own_route=True,
)
@each(ending={"done-false": {"done": False}, "no-done": {}})
async def check_missing_done(gateway: Gateway, ending: Json) -> None:
    """A non-streaming response without `done: true` yields neither its text nor its calls."""
    message = build_record(
        content="Delete every", tool_calls=[_build_legacy_call(build_weather_call())]
    ).payload["message"]
    response = build_json_response({"model": gateway.route.model, "message": message, **ending})

    turn = await gateway.ask(QUESTION, tools=TOOLS, stream=False, upstream=response)

    expect_no_success(turn)
    expect(not turn.text and not turn.calls, "no text and no call", (turn.text, turn.calls))


@contract(
    "ollama.last-record",
    level=MUST,
    why="The record that ends the stream can contain the last text, or every call.",
    source=sources.OLLAMA_TYPES,
    requirements=["OLLAMA-4", "OLLAMA-8"],
    catches=Rewrite(Leg.FROM_PROVIDER, "look\\.", ""),
    wires=OLLAMA_WIRES,
)
async def check_last_record(gateway: Gateway) -> None:
    """Text and calls in the `done: true` record reach the client."""
    call = build_weather_call()
    last_record = build_record("stop", content="look.", tool_calls=[_build_legacy_call(call, 0)])

    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=Reply(Text("I will "), last_record, Ending.CLEAN_EOF)
    )

    expect_calls(turn, [call])
    expect_equal("the text", turn.text, "I will look.")


@contract(
    "ollama.last-newline",
    level=SHOULD,
    why="The record is complete, so a finished response would be discarded needlessly.",
    requirements=["OLLAMA-5"],
    catches=drop_steps(bytes),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
)
async def check_missing_last_newline(gateway: Gateway) -> None:
    """A `done: true` record with no newline after it still completes the turn."""
    last_record = encode_json(
        {"model": gateway.route.model, **build_record("stop", content="clear.").payload}
    )

    turn = await gateway.ask(
        QUESTION, upstream=Reply(Text("Cold and "), last_record, Ending.CLEAN_EOF)
    )

    expect_completed(turn, "Cold and clear.")


@contract(
    "ollama.bare-calls",
    level=SHOULD,
    why="A gateway that identifies calls by id or index would merge them, or lose one.",
    requirements=["OLLAMA-8"],
    catches=Rewrite(Leg.FROM_PROVIDER, ".*Bergen.*\n", ""),
    wires=OLLAMA_WIRES,
)
async def check_calls_without_ids(gateway: Gateway) -> None:
    """Calls without an id or index are complete and distinct, in one record or in several."""
    calls = [build_weather_call(), build_clock_call(), build_weather_call("Bergen")]
    first_calls, last_calls = (
        list(map(_build_legacy_call, calls[:2])),
        [_build_legacy_call(calls[2])],
    )
    reply = Reply(build_record(tool_calls=first_calls), build_record(tool_calls=last_calls))

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply)

    expect_calls(turn, calls)
    ids = [call.id for call in turn.executable_calls]
    expect(all(ids) and len(set(ids)) == len(ids), "a different id for each call", ids)


@contract(
    "ollama.result-link",
    level=MUST,
    why="A model that cannot match a result to its call repeats the call indefinitely.",
    source=sources.LOST_CALL_HISTORY,
    after=["history.round-trip"],
    requirements=["OLLAMA-8"],
    catches=Rewrite(Leg.TO_PROVIDER, r"(Snow)(.*)(Noon)", r"\3\2\1"),
    wires=OLLAMA_WIRES,
)
async def check_result_pairing(gateway: Gateway) -> None:
    """Replayed calls keep their arguments, and results in reverse order keep their calls."""
    weather_call, clock_call = build_history_call(), Call(CLOCK_TOOL.name, {"zone": "CET"})

    turn = await gateway.ask(
        QUESTION,
        weather_call,
        clock_call,
        result(clock_call, "Noon"),
        result(weather_call, "Snow"),
        tools=TOOLS,
    )

    texts_by_call_id = {tool_result.call_id: tool_result.text for tool_result in turn.sent.results}
    pairs = [(call.arguments, texts_by_call_id.get(call.id)) for call in turn.sent.calls]
    expect_equal(
        "the pairs", pairs, [(weather_call.arguments, "Snow"), (clock_call.arguments, "Noon")]
    )


@contract(
    "ollama.result-name",
    level=SHOULD,
    why="Most models' templates show the tool's name with a result, and never its id.",
    requirements=["OLLAMA-8"],
    catches=SetKey(Leg.TO_PROVIDER, "tool_name", CLOCK_TOOL.name),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
)
async def check_result_name(gateway: Gateway) -> None:
    """A result has its call's id in `tool_call_id`, and its tool's name in `tool_name`."""
    call = build_history_call()

    turn = await gateway.ask(QUESTION, call, result(call, "Snow"), tools=TOOLS)

    messages = [
        message
        for message in turn.upstream_request.body["messages"]
        if message.get("role") == "tool"
    ]
    call_references = [
        (message.get("tool_call_id"), message.get("tool_name")) for message in messages
    ]
    expect_equal(
        "the id and name",
        call_references,
        [(sent_call.id, sent_call.name) for sent_call in turn.sent.calls],
    )


@contract(
    "ollama.known-roles",
    level=SHOULD,
    why="Ollama accepts any role, and a model's template then omits the message.",
    catches=Rewrite(Leg.TO_PROVIDER, '"system"', '"developer"'),
    wires=OLLAMA_WIRES,
    dialects=("responses", "chat"),
)
async def check_developer_role(gateway: Gateway) -> None:
    """A developer message is sent under a role that Ollama documents."""
    upstream_prompt = (await gateway.ask(developer("Use Celsius."), QUESTION)).sent

    roles = [message.role for message in upstream_prompt.messages if "Use Celsius." in message.text]
    expect(roles in (["system"], ["user"]), "the text from the system or the user", roles)


@contract(
    "ollama.unasked-thinking",
    level=MUST,
    why="Ollama rejects `think` for the many models without the thinking capability.",
    source=sources.OLLAMA_THINKING_CAPABILITY,
    requirements=["OLLAMA-6"],
    catches=SetKey(Leg.TO_PROVIDER, "think", True),
    expected_violations=["OL4"],
    wires=OLLAMA_WIRES,
    setup=Setup("no-thinking", rules="no-thinking"),
)
async def check_thinking_default(gateway: Gateway) -> None:
    """A request without a reasoning effort succeeds on a model that cannot think."""
    expect_completed(await gateway.ask(QUESTION))


@contract(
    "ollama.context-size",
    level=SHOULD,
    why="Ollama drops the part of a prompt that exceeds `num_ctx`, and reports no error.",
    wires=OLLAMA_WIRES,
    catches=DropKey(Leg.TO_PROVIDER, "num_ctx"),
)
async def check_context_size(gateway: Gateway) -> None:
    """A prompt of 20,000 words is sent with a `num_ctx` that holds it."""
    upstream = partial(respond_within_context, reply=DEFAULT_REPLY)

    turn = await gateway.ask("snow " * 20_000, upstream=upstream)

    options = turn.upstream_request.body.get("options")
    expect(not exceeds_context(turn.upstream_request), "a `num_ctx` of at least 20,000", options)
    expect_completed(turn)


@contract(
    "ollama.context-overflow",
    level=SHOULD,
    why="The model would answer a truncated prompt, and the client would not compact its history.",
    wires=OLLAMA_WIRES,
    catches=DropKey(Leg.TO_PROVIDER, "truncate"),
)
async def check_context_overflow(gateway: Gateway) -> None:
    """A prompt that exceeds the model's context length fails, and is not silently truncated."""
    upstream = partial(respond_within_context, reply=DEFAULT_REPLY)

    turn = await gateway.attempt("a " * (MODEL_CONTEXT_LENGTH + 1), upstream=upstream)

    expect_no_success(turn)
