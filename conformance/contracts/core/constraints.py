"""Constraints that the client sets apply to the response, even where the wire cannot carry them."""

from functools import partial

from conformance.harness.assertions import (
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
    expect_refused,
    expect_requests,
)
from conformance.harness.contract import SHOULD, contract, each
from conformance.harness.fault_injection import DuplicateRequests, override_prompt, replace_reply
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import (
    QUESTION,
    TOOLS,
    build_clock_call,
    build_object_schema,
    build_weather_call,
)
from conformance.model.capabilities import Can
from conformance.model.conversation import Tool, result
from conformance.model.script import Reply, Text, ToolCall
from conformance.wires import include_envelopes

_COUNT_SCHEMA = build_object_schema(count={"type": "integer"}) | {"additionalProperties": False}
_STRICT_TOOL = Tool("set_count", "Sets the count.", _COUNT_SCHEMA, strict=True)
_PARAMETERLESS_TOOL = Tool("list_files", "Lists the files.")


@contract(
    "constraints.one-call",
    level=SHOULD,
    why="A client that handles one call per turn leaves the other calls without results.",
    lacks=Can.SINGLE_CALL,
    after=["declare.tools"],
    catches=override_prompt(parallel_calls=None),
)
async def check_single_call(gateway: Gateway) -> None:
    """With parallel calls disabled, the client gets one call, and the next turn is accepted."""
    reply = Reply(build_weather_call(), build_clock_call())

    turn = await gateway.ask(
        QUESTION, tools=TOOLS, parallel_calls=False, upstream=reply, may_reject=True
    )

    expect_completed(turn)
    expect_equal("the call count", len(turn.executable_calls), 1)
    expect_completed(await gateway.follow_up(turn, result(turn.executable_calls[0], "Snow.")))


@contract(
    "constraints.strict-arguments",
    level=SHOULD,
    why="A client that sets `strict` runs the call without validating its arguments.",
    lacks=Can.STRICT_TOOLS,
    after=["declare.tools"],
    catches=override_prompt(
        tools=[Tool(_STRICT_TOOL.name, _STRICT_TOOL.description, _COUNT_SCHEMA)]
    ),
)
async def check_strict_arguments(gateway: Gateway) -> None:
    """A call to a `strict` tool is delivered as finished only if it matches the schema."""
    valid_call = ToolCall(_STRICT_TOOL.name, {"count": 3})
    invalid_call = ToolCall(_STRICT_TOOL.name, {"count": "many"})
    send_turn = partial(gateway.ask, QUESTION, tools=[_STRICT_TOOL], may_reject=True)

    expect_calls(await send_turn(upstream=Reply(valid_call)), [valid_call])
    turn = await send_turn(upstream=Reply(invalid_call))

    expect(not turn.executable_calls, "no finished call", turn.executable_calls)


@contract(
    "constraints.output-limit",
    level=SHOULD,
    why="The limit is the client's cap on cost, time and response size.",
    lacks=Can.TOKEN_LIMIT,
    catches=override_prompt(max_tokens=None),
)
async def check_output_limit(gateway: Gateway) -> None:
    """On a wire with no output limit, 2,000 words under a limit of 20 tokens end as incomplete."""
    reply = Reply(Text(*["snow and rain fall " * 25] * 20))

    turn = await gateway.ask(QUESTION, max_tokens=20, upstream=reply, may_reject=True)

    expect_equal("the status and reason", (turn.status, turn.reason), ("incomplete", "length"))
    word_count = len(turn.text.split())
    expect(word_count <= 1_000, "truncated text", f"{word_count} words")


@contract(
    "constraints.sampling",
    level=SHOULD,
    why="The client would assume that its sampling parameter is in effect.",
    lacks=Can.SAMPLING,
    catches=override_prompt(temperature=None, top_p=None),
)
@each(parameter=["temperature", "top_p"])
async def check_unsupported_sampling(gateway: Gateway, parameter: str) -> None:
    """On a wire with no sampling parameters, a non-default value is rejected by name."""
    turn = await gateway.attempt(QUESTION, upstream=DEFAULT_REPLY, **{parameter: 0.25})

    expect_refused(turn, parameter)


@contract(
    "constraints.no-hidden-request",
    level=SHOULD,
    why="A second request is billed, and its hidden prompt is missing from the client's history.",
    wires=include_envelopes("anthropic", "openai-chat"),
    catches=DuplicateRequests(),
)
async def check_no_hidden_request(gateway: Gateway) -> None:
    """A response that announces an action and calls no tool causes no second request."""
    reply = Reply(Text("I'll fix it now."))

    turn = await gateway.ask("Fix the typo in README.md.", tools=TOOLS, upstream=reply)

    expect_requests(turn, 1)
    expect_completed(turn, "I'll fix it now.")


@contract(
    "constraints.null-arguments",
    level=SHOULD,
    why="Providers send `null` for a tool without parameters, and the agent's turn would fail.",
    needs=Can.PARTIAL_ARGUMENTS,
    after=["declare.tools"],
    catches=replace_reply(DEFAULT_REPLY),
)
async def check_null_arguments(gateway: Gateway) -> None:
    """A call to a tool without parameters, with the arguments `null`, is a finished call."""
    reply = Reply(ToolCall(_PARAMETERLESS_TOOL.name, "null"))

    turn = await gateway.ask(QUESTION, tools=[_PARAMETERLESS_TOOL], upstream=reply)

    expect_completed(turn)
    expect_equal(
        "the calls", [call.name for call in turn.executable_calls], [_PARAMETERLESS_TOOL.name]
    )
    arguments = turn.executable_calls[0].arguments
    # A gateway may relay the provider's `null` arguments to a client of the same protocol.
    is_relayed = gateway.wire.is_passthrough(gateway.dialect.name)
    expect(is_relayed or arguments == {}, "the arguments {}", arguments)
