"""The Chat Completions wire: the tool call variants of real services."""

from typing import Any

from conformance.codecs import sse
from conformance.contracts._downgrades import (
    select_dialects,
)
from conformance.contracts.wires.chat import CHAT_WIRES, TRANSLATED_DIALECTS, allow_explicit_failure
from conformance.harness.assertions import (
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
    expect_no_success,
)
from conformance.harness.contract import MUST, RESPONSES, SHOULD, Downgrade, contract, each
from conformance.harness.fault_injection import DropKey, Rewrite, SetKey, drop_steps, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, TOOLS, build_clock_call, build_weather_call
from conformance.model import sources
from conformance.model.conversation import result
from conformance.model.json_data import Json, omit_none, walk_objects
from conformance.model.legs import Leg
from conformance.model.script import Ending, Frame, RawStop, Reply, StreamError, Text, ToolCall
from conformance.wires.openai_chat.reply import build_chunk

TOOL_STOP = RawStop("tool_calls")


def build_fragment(call: ToolCall, arguments: str | None = None, **fields: Any) -> Json:
    """Return a `tool_calls` entry for `call`, with `arguments` or else all of its arguments."""
    text = call.arguments_text if arguments is None else arguments
    function = {"name": call.name, "arguments": text}
    return {"id": call.id, "type": "function", "function": function, **fields}


def build_call_chunk(*fragments: Json) -> Frame:
    """Return a chunk whose `tool_calls` are `fragments`."""
    return build_chunk({"tool_calls": list(fragments)})


@contract(
    "chat.calls-in-one-chunk",
    level=MUST,
    why="A gateway that only opens a call on its first chunk runs the tool with no arguments.",
    source=sources.CALL_IN_ONE_CHUNK,
    after=["tools.parallel"],
    requirements=["CHAT-7"],
    catches=SetKey(Leg.FROM_PROVIDER, "arguments", ""),
    wires=CHAT_WIRES,
)
async def check_calls_in_one_chunk(gateway: Gateway) -> None:
    """Calls arrive intact when one chunk has all of them, and the finish reason too."""
    calls = [build_weather_call(), build_clock_call()]
    fragments = [build_fragment(call, index=index) for index, call in enumerate(calls)]
    reply = Reply(build_chunk({"tool_calls": fragments}, "tool_calls"), sse.DONE, Ending.CLEAN_EOF)

    expect_calls(await gateway.ask(QUESTION, upstream=reply, tools=TOOLS), calls)


@contract(
    "chat.call-ends-in-stop",
    level=MUST,
    why="OpenAI does this for a forced tool, and Gemini and Ollama always. It must still run.",
    source=sources.LOST_TOOL_STOP,
    requirements=["CHAT-7"],
    catches=drop_steps(ToolCall),
    wires=CHAT_WIRES,
)
async def check_call_with_stop_finish(gateway: Gateway) -> None:
    """A call with the finish reason `stop` is delivered, with `tool_use` for a Messages client."""
    call = build_weather_call()

    turn = await gateway.ask(QUESTION, upstream=Reply(call, RawStop("stop")), tools=TOOLS)

    expect_calls(turn, [call])
    if gateway.dialect.name == "messages":
        expect_equal("the stop reason", turn.stop_reason, "tool_use")


@contract(
    "chat.calls-without-index",
    level=MUST,
    why="Mistral, Gemini and Ollama send no index. Merged into one, neither call can run.",
    source=sources.CALLS_WITHOUT_INDEX,
    downgrade=Downgrade(
        "A Chat client would receive the same chunks from the provider.", select_dialects("chat")
    ),
    after=["tools.parallel"],
    requirements=["CHAT-7"],
    catches=Rewrite(Leg.TO_CLIENT, '"index":1', '"index":0'),
    wires=CHAT_WIRES,
)
@each(is_single_chunk={"one-chunk": True, "a-chunk-each": False})
async def check_calls_without_index(gateway: Gateway, is_single_chunk: bool) -> None:
    """Complete calls that have ids but no `index` stay separate, unless the turn fails."""
    calls = [build_weather_call("Oslo"), build_weather_call("Bergen")]
    fragments = [build_fragment(call) for call in calls]
    chunks = [build_call_chunk(*fragments)] if is_single_chunk else map(build_call_chunk, fragments)

    turn = await gateway.ask(QUESTION, upstream=Reply(*chunks, TOOL_STOP), tools=TOOLS)

    allow_explicit_failure(turn)
    expect_calls(turn, calls)


@contract(
    "chat.odd-indexes",
    level=SHOULD,
    why="Compatible servers number calls in their own ways, and two calls then merge or get lost.",
    requirements=["CHAT-7"],
    catches=drop_steps(Frame),
    wires=CHAT_WIRES,
    dialects=TRANSLATED_DIALECTS,
)
@each(indexes={"from-one": (1, 2), "always-zero": (0, 0)})
async def check_nonstandard_indexes(gateway: Gateway, indexes: tuple[int, int]) -> None:
    """Calls with ids of their own stay separate when indexes start at 1, or never change."""
    calls = [build_weather_call(), build_clock_call()]
    chunks = [
        build_call_chunk(build_fragment(call, index=index))
        for call, index in zip(calls, indexes, strict=True)
    ]

    turn = await gateway.ask(QUESTION, upstream=Reply(*chunks, TOOL_STOP), tools=TOOLS)

    expect_calls(turn, calls)


@contract(
    "chat.repeated-call-head",
    level=SHOULD,
    why="Parsed as new calls, the fragments become several calls with invalid arguments.",
    requirements=["CHAT-7"],
    catches=Rewrite(Leg.FROM_PROVIDER, "get_weather", "get_weatherget_weather"),
    wires=CHAT_WIRES,
    dialects=TRANSLATED_DIALECTS,
)
@each(is_repeated={"the-same": True, "blank": False})
async def check_repeated_call_header(gateway: Gateway, is_repeated: bool) -> None:
    """Fragments that state the id and name again, or as empty strings, continue their call."""
    call = build_weather_call()
    call_headers = call, call if is_repeated else ToolCall("", id="")
    pairs = zip(call_headers, call.argument_fragments, strict=True)
    chunks = [
        build_call_chunk(build_fragment(call_header, arguments_fragment, index=0))
        for call_header, arguments_fragment in pairs
    ]

    turn = await gateway.ask(QUESTION, upstream=Reply(*chunks, TOOL_STOP), tools=TOOLS)

    expect_calls(turn, [call])


@contract(
    "chat.calls-without-id",
    level=MUST,
    why="Gemini sends an empty id. A client that pairs by id then mismatches the results.",
    source=sources.RECORDED_EMPTY_CALL_ID,
    after=["tools.parallel"],
    requirements=["CHAT-7"],
    catches=SetKey(Leg.TO_CLIENT, "call_id", ""),
    wires=CHAT_WIRES,
    dialects=TRANSLATED_DIALECTS,
)
async def check_calls_without_id(gateway: Gateway) -> None:
    """Calls whose ids are empty reach the client with ids of their own, unless the turn fails."""
    calls = [build_weather_call("Oslo"), build_weather_call("Bergen")]
    chunks = [
        build_call_chunk(build_fragment(call, index=index, id=""))
        for index, call in enumerate(calls)
    ]

    turn = await gateway.ask(QUESTION, upstream=Reply(*chunks, TOOL_STOP), tools=TOOLS)

    allow_explicit_failure(turn)
    expect_calls(turn, calls)
    call_ids = [call.id for call in turn.executable_calls]
    expect(all(call_ids) and len(set(call_ids)) == len(call_ids), "two different ids", call_ids)


@contract(
    "chat.loose-call-is-served",
    level=SHOULD,
    why="A gateway that enforces OpenAI's schema on these providers cannot use their tools.",
    requirements=["CHAT-7"],
    catches=replace_reply(Reply(StreamError("The chunk does not fit the schema."))),
    wires=CHAT_WIRES,
)
@each(
    variant={
        "no-index": ({}, None),
        "no-id": ({"index": 0, "id": ""}, None),
        "blank-finish": ({"index": 0}, ""),
    }
)
async def check_nonconforming_call(gateway: Gateway, variant: tuple[Json, str | None]) -> None:
    """A call with no index, an empty id or an empty finish reason does not fail the turn."""
    fields, finish_reason = variant
    reply = Reply(
        build_chunk(
            {"tool_calls": [build_fragment(build_weather_call(), **fields)]}, finish_reason
        ),
        TOOL_STOP,
    )

    expect_completed(await gateway.ask(QUESTION, upstream=reply, tools=TOOLS))


@contract(
    "chat.text-inside-a-call",
    level=SHOULD,
    why="Servers that parse calls out of the model's text can emit a line break inside a call.",
    requirements=["CHAT-7"],
    catches=Rewrite(Leg.TO_CLIENT, "input_json_delta", "text_delta"),
    wires=CHAT_WIRES,
)
async def check_text_inside_call(gateway: Gateway) -> None:
    """A line break between the fragments of a call leaves the call intact."""
    call = build_weather_call()
    first_fragment, last_fragment = call.argument_fragments
    last_chunk = build_call_chunk({"index": 0, "function": {"arguments": last_fragment}})
    reply = Reply(
        build_call_chunk(build_fragment(call, first_fragment, index=0)),
        Text("\n"),
        last_chunk,
        TOOL_STOP,
    )

    expect_calls(await gateway.ask(QUESTION, upstream=reply, tools=TOOLS), [call])


@contract(
    "chat.vendor-signature",
    level=SHOULD,
    why="Gemini 3 rejects a call that lacks its signature, directly or through OpenRouter.",
    catches=DropKey(Leg.TO_PROVIDER, "extra_content"),
    wires=CHAT_WIRES,
    dialects=TRANSLATED_DIALECTS,
)
@each(field=["extra_content", "reasoning_details"])
async def check_vendor_signature(gateway: Gateway, field: str) -> None:
    """A signature in a call's `extra_content`, or in `reasoning_details`, is sent back there."""
    call = build_weather_call()
    extra_content = {"google": {"thought_signature": call.signature}}
    reasoning_details = [
        {"type": "reasoning.encrypted", "data": call.signature, "id": call.id, "index": 0}
    ]
    signature_value: Any = extra_content if field == "extra_content" else reasoning_details
    entry = build_fragment(
        call,
        index=0,
        **omit_none(extra_content=extra_content if signature_value is extra_content else None),
    )
    delta = omit_none(
        tool_calls=[entry],
        reasoning_details=reasoning_details if signature_value is reasoning_details else None,
    )
    reply = Reply(build_chunk(delta), TOOL_STOP)
    first_turn = await gateway.ask(QUESTION, upstream=reply, tools=TOOLS, effort="low")

    second_turn = await gateway.follow_up(
        first_turn, *(result(previous_call, "Frost.") for previous_call in first_turn.calls)
    )

    replayed_values = [
        node[field] for node in walk_objects(second_turn.upstream_request.body) if field in node
    ]
    expect(call.signature in str(replayed_values), f"the signature in {field}", replayed_values)


@contract(
    "chat.calls-told-apart",
    level=SHOULD,
    why="With no id and one index, only the name and the braces show where a call ends.",
    catches=replace_reply(Reply(Text("Done."))),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
)
@each(second_call={"same-name": build_weather_call("Bergen"), "other-name": build_clock_call()})
async def check_call_boundaries(gateway: Gateway, second_call: ToolCall) -> None:
    """A named fragment after a complete call is a new call, unless the turn fails."""
    calls = [build_weather_call(), second_call]
    chunks = [build_call_chunk(build_fragment(call, index=0, id=None)) for call in calls]

    turn = await gateway.ask(QUESTION, upstream=Reply(*chunks, TOOL_STOP), tools=TOOLS)

    allow_explicit_failure(turn)
    expect_calls(turn, calls)


@contract(
    "chat.older-call-forms",
    level=SHOULD,
    why="Servers that parse calls out of the model's text use these forms, and the call is lost.",
    catches=replace_reply(Reply(Text("Done."))),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
)
@each(
    chunks={
        "function-call": [
            build_chunk({"function_call": build_fragment(build_weather_call())["function"]})
        ],
        "object-arguments": [
            build_call_chunk(
                {"index": 0, "function": {"name": "get_weather", "arguments": {"city": "Oslo"}}}
            )
        ],
        "name-in-pieces": [
            build_call_chunk({"index": 0, "id": "call_1", "function": {"name": "get_"}}),
            build_call_chunk({"index": 0, "function": {"name": "weather"}}),
            build_call_chunk({"index": 0, "function": {"arguments": '{"city":"Oslo"}'}}),
            build_call_chunk({"index": 1, "function": {}}),
        ],
    }
)
async def check_legacy_call_forms(gateway: Gateway, chunks: list[Frame]) -> None:
    """`function_call`, object arguments and a fragmented name each give the call, or fail."""
    turn = await gateway.ask(QUESTION, upstream=Reply(*chunks, TOOL_STOP), tools=TOOLS)

    allow_explicit_failure(turn)
    expect_calls(turn, [build_weather_call()])


@contract(
    "chat.nameless-call",
    level=SHOULD,
    why="No tool can be executed, so an agent would stop before finishing.",
    catches=replace_reply(Reply(Text("Done."))),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
    own_route=True,
)
async def check_call_without_name(gateway: Gateway) -> None:
    """A reply whose call never gets a name is no success."""
    reply = Reply(
        build_call_chunk(build_fragment(ToolCall("", {"city": "Oslo"}), index=0)), RawStop("stop")
    )

    expect_no_success(await gateway.ask(QUESTION, upstream=reply, tools=TOOLS))
