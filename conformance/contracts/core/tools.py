"""The model's tool calls reach the client: each once, complete, and with its own id."""

import re

from conformance.clients.base import Grammar
from conformance.contracts._downgrades import (
    exclude_wires,
)
from conformance.harness.assertions import expect, expect_calls, expect_completed, expect_equal
from conformance.harness.contract import MUST, RESPONSES, SHOULD, Downgrade, contract, each
from conformance.harness.fault_injection import (
    Rewrite,
    SetKey,
    drop_steps,
    replace_reply,
    transform_steps,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    STREAM_MODES,
    TOOLS,
    WEATHER_TOOL,
    build_clock_call,
    build_weather_call,
)
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import Call, Content, Tool, result
from conformance.model.json_data import canonicalize_json
from conformance.model.legs import Leg
from conformance.model.script import Interleaved, Reply, Text, ToolCall
from conformance.wires import include_envelopes

_PREREQUISITES = ["tools.call"]
_DROPPED_CALL_FAULT = transform_steps(lambda steps: steps[1:])
# The schema accepts any value, so a gateway that validates arguments rejects none.
_RECORD_TOOL = Tool("record", "Stores any value.", {"type": "object", "properties": {"value": {}}})


async def _expect_calls_preserved(gateway: Gateway, *calls: ToolCall, stream: bool = True) -> None:
    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(*calls), stream=stream)
    expect_calls(turn, calls)


async def _expect_value_preserved(gateway: Gateway, value: object) -> None:
    call = ToolCall(_RECORD_TOOL.name, {"value": value}, fragment_count=7)
    turn = await gateway.ask(QUESTION, tools=[_RECORD_TOOL], upstream=Reply(call))
    expect_calls(turn, [call])
    # In Python, 3 == 3.0 and 1 == True. A typed tool distinguishes them.
    expect_equal(
        "the arguments",
        canonicalize_json(turn.executable_calls[0].arguments),
        canonicalize_json(call.arguments),
    )


@contract(
    "tools.call",
    level=MUST,
    why="An agent cannot work if a call is missing or wrong.",
    source=(sources.RESPONSES_FUNCTION_CALL, sources.DUPLICATED_ARGUMENTS),
    requirements=["CHAT-7", "ANTH-9", "OLLAMA-8", "KIRO-3", "CURSOR-3"],
    catches=drop_steps(ToolCall),
)
async def check_tool_call(gateway: Gateway) -> None:
    """A tool call reaches the client once, with its name and arguments."""
    await _expect_calls_preserved(gateway, build_weather_call())


@contract(
    "tools.whole-answer",
    level=MUST,
    why="The non-streaming path is separate code, which can lose a call separately.",
    source=(sources.RESPONSES_RESPONSE, sources.CHAT_RESPONSE, sources.MESSAGES_RESPONSE),
    requirements=["CORE-4"],
    after=[*_PREREQUISITES, "basics.whole-answer"],
    catches=_DROPPED_CALL_FAULT,
)
async def check_non_streaming_calls(gateway: Gateway) -> None:
    """A non-streaming request receives the same calls."""
    await _expect_calls_preserved(gateway, build_weather_call(), build_clock_call(), stream=False)


@contract(
    "tools.any-fragments",
    level=MUST,
    why="Some providers send the arguments at once, and others a character at a time.",
    source=sources.CALL_IN_ONE_CHUNK,
    requirements=["CHAT-7", "ANTH-9"],
    needs=Can.PARTIAL_ARGUMENTS,
    after=_PREREQUISITES,
    catches=Rewrite(Leg.TO_CLIENT, "Tromsooo", "Tromso"),
)
@each(fragments={"one": 1, "many": 40})
async def check_argument_fragments(gateway: Gateway, fragments: int) -> None:
    """The arguments are the same in one fragment or in many, some of them identical or blank."""
    call = ToolCall(
        WEATHER_TOOL.name, '{"city": "Tromsooo \\"N\\" \\u00e5"}', fragment_count=fragments
    )

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(call))

    expect_calls(turn, [build_weather_call('Tromsooo "N" å')])


@contract(
    "tools.parallel",
    level=MUST,
    why="Merged calls have arguments that do not parse, and a lost one is never run.",
    source=sources.MERGED_PARALLEL_CALLS,
    requirements=["CHAT-7", "GOOG-4"],
    after=_PREREQUISITES,
    catches=_DROPPED_CALL_FAULT,
)
async def check_parallel_calls(gateway: Gateway) -> None:
    """Three calls, two of them to one tool, arrive separately and in order."""
    await _expect_calls_preserved(
        gateway, build_weather_call(), build_weather_call("Bergen"), build_clock_call()
    )


@contract(
    "tools.identical-calls",
    level=MUST,
    why="Identical calls can be intentional. Deduplication leaves one without a result.",
    source=sources.MERGED_PARALLEL_CALLS,
    after=["tools.parallel"],
    catches=_DROPPED_CALL_FAULT,
)
async def check_identical_calls(gateway: Gateway) -> None:
    """Two calls with the same name and arguments both arrive."""
    await _expect_calls_preserved(gateway, build_weather_call(), build_weather_call())


@contract(
    "tools.interleaved",
    level=MUST,
    why="Fragments that are added to the newest call mix two calls' arguments.",
    source=(sources.INTERLEAVED_CHAT_CALLS, sources.INTERLEAVED_RESPONSES_CALLS),
    downgrade=Downgrade(
        "Only compatible servers are reported to interleave calls.",
        exclude_wires("openai-chat", "openai-responses"),
    ),
    requirements=["CHAT-7"],
    needs=Can.INTERLEAVED_CALLS,
    after=["tools.parallel"],
    catches=replace_reply(Reply(build_weather_call("OsCET"), build_clock_call("lo"))),
)
async def check_interleaved_fragments(gateway: Gateway) -> None:
    """When the fragments of two calls alternate, each call gets its own."""
    calls = (build_weather_call(), build_clock_call())

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(Interleaved(calls)))

    expect_calls(turn, calls)


@contract(
    "tools.distinct-ids",
    level=MUST,
    why="Results are matched by id. Two calls under one id get each other's result.",
    source=sources.MERGED_PARALLEL_CALLS,
    requirements=["GOOG-4", "OLLAMA-8"],
    after=["tools.parallel"],
    catches=SetKey(Leg.TO_CLIENT, "call_id", "call_0"),
)
@each(stream=STREAM_MODES)
async def check_distinct_call_ids(gateway: Gateway, stream: bool) -> None:
    """Each call of a turn has an id, and no two have the same."""
    reply = Reply(build_weather_call(), build_weather_call("Bergen"))

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply, stream=stream)

    call_ids = [call.id for call in turn.executable_calls]
    expect(all(call_ids) and len(set(call_ids)) == 2, "two different ids", call_ids)


@contract(
    "tools.ids-across-turns",
    level=MUST,
    why="Anthropic rejects a history with a repeated id, and clients mismatch its results.",
    source=sources.DUPLICATE_CALL_IDS,
    requirements=["GOOG-4"],
    after=["history.round-trip"],
    catches=SetKey(Leg.TO_CLIENT, "call_id", "call_0"),
)
async def check_call_ids_across_turns(gateway: Gateway) -> None:
    """The same call, made again in the next turn, gets another id."""
    first_turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(build_weather_call()))
    expect_calls(first_turn, [build_weather_call()])

    repeated_reply = Reply(build_weather_call())
    second_turn = await gateway.follow_up(
        first_turn, result(first_turn.executable_calls[0], "Busy."), upstream=repeated_reply
    )

    expect_calls(second_turn, [build_weather_call()])
    expect(
        second_turn.executable_calls[0].id != first_turn.executable_calls[0].id,
        "a new id",
        second_turn.executable_calls[0].id,
    )


@contract(
    "tools.id-characters",
    level=SHOULD,
    why="Anthropic rejects the history when the user later switches to one of its models.",
    dialects=["messages"],
    wires=include_envelopes("openai-chat", "openai-responses", "google", "ollama-native"),
    after=_PREREQUISITES,
    catches=SetKey(Leg.TO_CLIENT, "id", "functions.get_weather:0"),
)
async def check_messages_id_characters(gateway: Gateway) -> None:
    """A `tool_use` id has only letters, digits, `_` and `-`, whatever the provider's had."""
    call = ToolCall(
        WEATHER_TOOL.name, {"city": "Oslo"}, id=f"functions.{build_weather_call().id}:0"
    )

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(call))

    expect_calls(turn, [call])
    expect(
        re.fullmatch(r"[A-Za-z0-9_-]+", turn.executable_calls[0].id),
        "a plain id",
        turn.executable_calls[0].id,
    )


@contract(
    "tools.no-arguments",
    level=MUST,
    why="An empty string does not parse, so the client does not execute the tool.",
    source=sources.CHAT_TOOL_CALL,
    after=_PREREQUISITES,
    catches=SetKey(Leg.TO_CLIENT, "arguments", ""),
)
@each(stream=STREAM_MODES)
async def check_call_without_arguments(gateway: Gateway, stream: bool) -> None:
    """A call with no arguments arrives with `{}`."""
    call, tool = ToolCall("list_files"), Tool("list_files", "Lists the files.")

    turn = await gateway.ask(QUESTION, tools=[tool], upstream=Reply(call), stream=stream)

    expect_calls(turn, [call])


@contract(
    "tools.argument-values",
    level=MUST,
    why="A dropped null, or 3 turned into 3.0, makes a typed tool fail or do something else.",
    source=sources.CHAT_TOOL_CALL,
    after=_PREREQUISITES,
    catches=Rewrite(Leg.TO_CLIENT, r'(count\\": ?3)', r"\1.0"),
)
async def check_argument_values(gateway: Gateway) -> None:
    """Nested objects, lists, null, false, zero, empty values and JSON in a string stay as sent."""
    value = {
        "count": 3, "ratio": -0.25, "zero": 0, "off": False, "none": None, "blank": "",
        "list": [1, "2", [], {}], "text": 'a "b"\\n\n\t世界', "json": '{"a": 1}', "snake_Case": "1",
    }  # fmt: skip

    await _expect_value_preserved(gateway, value)


@contract(
    "tools.large-integer",
    level=SHOULD,
    why="A 64-bit id that passes through a double names another record.",
    needs=Can.EXACT_NUMBERS,
    after=_PREREQUISITES,
    catches=Rewrite(Leg.TO_CLIENT, "9007199254740993", "9007199254740992"),
)
async def check_large_integer(gateway: Gateway) -> None:
    """An integer above 2**53 in the arguments arrives with all of its digits."""
    await _expect_value_preserved(gateway, 2**53 + 1)


@contract(
    "tools.large-arguments",
    level=MUST,
    why="Agents write entire files through one argument.",
    source=sources.CHAT_TOOL_CALL,
    dialects=RESPONSES,
    after=_PREREQUISITES,
    catches=Rewrite(Leg.TO_CLIENT, "line 7000", ""),
)
async def check_large_arguments(gateway: Gateway) -> None:
    """An argument of 100 KB arrives complete."""
    await _expect_value_preserved(gateway, "".join(f"line {index}\n" for index in range(10_000)))


@contract(
    "tools.text-before-call",
    level=MUST,
    why="The model's explanation is neither displayed nor stored in the history.",
    source=(sources.RESPONSES_RESPONSE, sources.CHAT_RESPONSE, sources.MESSAGES_RESPONSE),
    after=_PREREQUISITES,
    catches=drop_steps(Text),
)
@each(stream=STREAM_MODES)
async def check_text_before_call(gateway: Gateway, stream: bool) -> None:
    """A turn with text and then a call gives the client both."""
    call = build_weather_call()
    reply = Reply(Text("One ", "moment."), call)

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply, stream=stream)

    expect_calls(turn, [call])
    expect_equal("the text", turn.text, "One moment.")


@contract(
    "tools.order-kept",
    level=SHOULD,
    why="Codex keeps items in the order they are done, so the model's history is out of order.",
    dialects=["responses", "messages", "gemini"],
    after=["tools.text-before-call"],
    catches=transform_steps(lambda steps: [steps[1], steps[0]]),
)
async def check_text_and_call_order(gateway: Gateway) -> None:
    """Text that came before a call reaches the client as a finished item before that call."""
    reply = Reply(Text("One moment."), build_weather_call())

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply)

    output_items = [item for item in turn.items if not isinstance(item, Content) or item.text]
    expect(
        output_items and isinstance(output_items[-1], Call), "the text, then the call", output_items
    )


@contract(
    "tools.text-between-calls",
    level=MUST,
    why="Text that is sent into an open call's block makes SDKs raise, or corrupts the arguments.",
    source=sources.TEXT_BETWEEN_CALLS,
    needs=Can.END_AFTER_CALLS,
    after=["tools.parallel", "grammar.lifecycle"],
    catches=drop_steps(Text),
)
async def check_text_between_calls(gateway: Gateway) -> None:
    """Text between two calls arrives as text, in a separate block, and corrupts neither call."""
    first_call, second_call = build_weather_call(), build_clock_call()

    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=Reply(first_call, Text("Also:"), second_call)
    )

    expect_calls(turn, [first_call, second_call])
    expect_equal("the text", turn.text, "Also:")
    for violation in turn.violations:
        is_valid = violation.rule != Grammar.LIFECYCLE
        expect(is_valid, "each delta in its own block", violation.message)


@contract(
    "tools.answer-with-tools-offered",
    level=MUST,
    why="Declaring tools must not drop the text, or cause a call.",
    source=(sources.RESPONSES_RESPONSE, sources.CHAT_RESPONSE, sources.MESSAGES_RESPONSE),
    requirements=["KIRO-12"],
    catches=replace_reply(Reply(build_weather_call())),
)
async def check_text_with_tools_declared(gateway: Gateway) -> None:
    """When tools are declared and the model emits only text, the client gets it and no call."""
    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(Text("Cold", " and clear.")))

    expect_completed(turn, "Cold and clear.")
    expect(not turn.executable_calls, "no call", turn.executable_calls)


@contract(
    "tools.text-like-a-call",
    level=MUST,
    why="A call that the model quotes, as from a web page that it summarises, would be executed.",
    source=(sources.RESPONSES_TEXT_DELTA, sources.CHAT_CHUNK),
    after=["tools.answer-with-tools-offered"],
    catches=replace_reply(Reply(build_weather_call())),
)
async def check_quoted_call(gateway: Gateway) -> None:
    """Prose that quotes a call in JSON is not turned into one."""
    text = (
        f'The log shows {{"name": "{WEATHER_TOOL.name}", "arguments": {{"city": "Oslo"}}}} twice.'
    )

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(Text(text)))

    expect(not turn.executable_calls, "no call", turn.executable_calls)
    expect_completed(turn, text)


@contract(
    "tools.many-calls",
    level=MUST,
    why="Indexes that are sorted as text, or kept in a small table, misorder the later calls.",
    source=sources.MERGED_PARALLEL_CALLS,
    dialects=["responses", "chat", "gemini"],
    after=["tools.parallel"],
    catches=_DROPPED_CALL_FAULT,
)
async def check_many_calls(gateway: Gateway) -> None:
    """Twelve calls in one turn all arrive, in order."""
    await _expect_calls_preserved(
        gateway, *(build_weather_call(f"Town {index}") for index in range(12))
    )


@contract(
    "tools.unknown-name",
    level=MUST,
    why="Dropping the call leaves an empty success. Renaming it executes the wrong tool.",
    source=sources.CHAT_TOOL_CALL,
    dialects=RESPONSES,
    after=_PREREQUISITES,
    catches=replace_reply(Reply(build_weather_call())),
)
async def check_undeclared_tool_call(gateway: Gateway) -> None:
    """A call to a tool that was not declared arrives under that name, or fails the turn."""
    call = ToolCall("get_forecast", {"city": "Oslo"})

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(call))

    if turn.status == "completed":
        expect_calls(turn, [call])
