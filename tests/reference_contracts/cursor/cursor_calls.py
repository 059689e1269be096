"""Cursor: the messages that report a tool call, argument values, and queries."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from conformance.codecs import connect
from conformance.contracts.wires._cursor import (
    CURSOR_SCOPE,
    DROP_EXEC_REQUESTS_FAULT,
    build_call_update,
    encode_call_exec,
    encode_call_started,
    encode_declared_call,
    get_run,
    run_exec_requests,
)
from conformance.harness.assertions import expect, expect_calls, expect_completed, expect_equal
from conformance.harness.contract import PROFILE, contract, each
from conformance.harness.fault_injection import Rewrite, SetStatus, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    TOOLS,
    WEATHER_TOOL,
    build_clock_call,
    build_weather_call,
    expect_status,
)
from conformance.model.conversation import Call, result
from conformance.model.json_data import Json
from conformance.model.legs import Leg
from conformance.model.script import Ending, Pause, Reply, Step, Text, ToolCall
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.exec_requests import ExecRequest
from conformance.wires.cursor.reply import encode_update
from conformance.wires.cursor.values import encode_members
from conformance.wires.upstream_request import UpstreamRequest
from tests.reference_contracts.cursor._cursor import DEFAULT_SETUP

StepBuilder = Callable[[pb.McpArgs], list[Step]]


def _replace_args(args: pb.McpArgs, **fields: Any) -> pb.McpArgs:
    return pb.McpArgs(**{field.name: value for field, value in args.ListFields()} | fields)


def _encode_call_completed(args: pb.McpArgs) -> bytes:
    return encode_update(call_completed=build_call_update(args.call_id, args))


def _build_early_arguments(args: pb.McpArgs) -> list[Step]:
    partial_args = _replace_args(args, arguments=encode_members({"city": "Os"}))
    return [
        encode_update(call_started=build_call_update(args.call_id, partial_args)),
        encode_call_exec(args),
    ]


def _build_foreign_calls(args: pb.McpArgs) -> list[Step]:
    foreign_args = [
        _replace_args(args, provider=name, call_id=name) for name in ("almanac", "zodiac")
    ]
    return [
        *map(_encode_call_completed, foreign_args),
        *map(encode_call_exec, foreign_args),
        encode_call_exec(args),
    ]


_STEP_BUILDERS: dict[str, StepBuilder] = {
    "completed-only": lambda args: [_encode_call_completed(args)],
    "late-arguments": lambda args: [
        _encode_call_completed(_replace_args(args, arguments=[])),
        encode_call_exec(args),
    ],
    "early-arguments": _build_early_arguments,
    "late-name": lambda args: [
        encode_call_started(_replace_args(args, name="", tool_name="")),
        encode_call_exec(args),
    ],
    "late-announcement": lambda args: [encode_call_exec(args), encode_call_started(args)],
    "name-only": lambda args: [encode_call_exec(_replace_args(args, tool_name=""))],
    "display-name": lambda args: [encode_call_exec(_replace_args(args, name="Weather report"))],
    "among-foreign-calls": _build_foreign_calls,
}


@contract(
    "cursor.call-is-pieced-together",
    level=PROFILE,
    why="Each message about a call may omit fields, and the client must get one complete call.",
    setup=DEFAULT_SETUP,
    catches=replace_reply(Reply(Text("No call."))),
    **CURSOR_SCOPE,
)
@each(build_steps=_STEP_BUILDERS)
async def check_call_assembly(gateway: Gateway, build_steps: StepBuilder) -> None:
    """A call is complete at its exec request, or at `call_completed` with arguments.

    Calls with another `provider` are ignored.
    """
    call = build_weather_call()

    def build_reply(upstream_request: UpstreamRequest) -> Reply:
        return Reply(
            *build_steps(encode_declared_call(upstream_request, call)),
            connect.CLEAN_END,
            Ending.CLEAN_EOF,
        )

    expect_calls(await gateway.ask(QUESTION, upstream=build_reply, tools=TOOLS), [call])


@contract(
    "cursor.half-a-sibling",
    level=PROFILE,
    why="A large call arrives in several chunks, and may have no id.",
    setup=DEFAULT_SETUP,
    catches=replace_reply(Reply(build_weather_call())),
    is_mostly_idle=True,
    **CURSOR_SCOPE,
)
async def check_partial_frame(gateway: Gateway) -> None:
    """The turn stays open while a frame is incomplete, and two calls without ids are not merged."""
    calls = [build_weather_call(), build_clock_call()]

    def build_reply(upstream_request: UpstreamRequest) -> Reply:
        first_frame, second_frame = (
            encode_call_exec(encode_declared_call(upstream_request, replace(call, id="")), number)
            for number, call in enumerate(calls, 100)
        )
        return Reply(first_frame + second_frame[:9], Pause(0.2), second_frame[9:], Ending.SILENCE)

    expect_calls(await gateway.ask(QUESTION, upstream=build_reply, tools=TOOLS), calls)


@contract(
    "cursor.argument-values",
    level=PROFILE,
    why="The wire has only doubles, and a tool that expects an integer rejects 3.0.",
    setup=DEFAULT_SETUP,
    catches=Rewrite(Leg.TO_CLIENT, r"\[3,", "[3.0,"),
    **CURSOR_SCOPE,
)
async def check_argument_values(gateway: Gateway) -> None:
    """An integral number that fits in 64 bits becomes an integer.

    A null is replayed as `NULL_VALUE`.
    """
    numbers = [3, 0.5, 2**63 - 1024, 1024 - 2**63, 2.0**63, 1e20]
    call = ToolCall(WEATHER_TOOL.name, {"none": None, "numbers": numbers})

    first_turn = await gateway.ask(QUESTION, upstream=Reply(call), tools=TOOLS)
    expect_calls(first_turn, [call])
    expect_equal("the numbers", repr(first_turn.calls[0].arguments["numbers"]), repr(numbers))

    run = get_run(await gateway.follow_up(first_turn, result(first_turn.calls[0], "Cold.")))
    steps = [run.parse_blob(pb.Step, step) for turn in run.parse_turns() for step in turn.steps]
    replayed_members = [member for step in steps for member in step.call.mcp.args.arguments]
    expect_equal(
        "the arguments", replayed_members, encode_members({"none": None, "numbers": numbers})
    )


@contract(
    "cursor.arguments-out-of-range",
    level=PROFILE,
    why="Neither is a gateway error, and the status identifies the responsible party.",
    setup=DEFAULT_SETUP,
    catches=SetStatus(500),
    **CURSOR_SCOPE,
)
async def check_arguments_out_of_range(gateway: Gateway) -> None:
    """A number that overflows a double returns 400. A call nested over 256 levels returns 502."""
    overflow_call = Call(WEATHER_TOOL.name, f'{{"city":{"9" * 400}}}')
    nested_value: Any = "Oslo"
    for level in range(255):
        nested_value = [nested_value] if level % 3 else {"in": nested_value}
    max_depth_call, over_limit_call = (
        ToolCall(WEATHER_TOOL.name, {"city": city}) for city in (nested_value, [nested_value])
    )

    overflow_turn = await gateway.attempt(
        QUESTION, overflow_call, result(overflow_call, "Cold."), tools=TOOLS
    )
    over_limit_turn = await gateway.ask(
        QUESTION, upstream=Reply(over_limit_call), tools=TOOLS, stream=False
    )

    expect_status(overflow_turn, 400)
    expect_status(over_limit_turn, 502, "upstream_malformed")
    expect_calls(
        await gateway.ask(QUESTION, upstream=Reply(max_depth_call), tools=TOOLS), [max_depth_call]
    )


@contract(
    "cursor.queries",
    level=PROFILE,
    why=(
        "The service waits for a reply of the query's type, and the gateway cannot prompt the user."
    ),
    setup=DEFAULT_SETUP,
    catches=DROP_EXEC_REQUESTS_FAULT,
    **CURSOR_SCOPE,
)
async def check_queries(gateway: Gateway) -> None:
    """A plan query is accepted and output as text.

    Other queries are rejected, and unknown ones get an empty reply.
    """
    rejected_types = ("web_search", "switch_mode", "exa_search", "exa_fetch")
    queries: list[Json] = [{query_type: {}} for query_type in (*rejected_types, "question")]
    queries += [{"plan": {"plan": {"text": "1. Look."}}}, {}]
    exec_requests = [ExecRequest(pb.Query(**query)) for query in queries]

    turn = await run_exec_requests(gateway, *exec_requests)

    query_replies = [
        reply.query for exec_request in exec_requests for reply in exec_request.replies
    ]
    result_types = [query_reply.WhichOneof("result") for query_reply in query_replies]
    expect_equal("the reply types", result_types, [*rejected_types, "question", "plan", None])
    for query_type, query_reply in zip(rejected_types, query_replies, strict=False):
        expect(getattr(query_reply, query_type).HasField("rejected"), "a rejection", query_reply)
    expect_completed(turn, "1. Look.\nAll is well.")
