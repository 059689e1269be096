"""Memory limits on the data that a parser buffers."""

from conformance.harness.assertions import expect, expect_completed, expect_failed
from conformance.harness.contract import PROFILE, RESPONSES, contract
from conformance.harness.fault_injection import replace_reply
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import NON_RESPONSES_WIRES, QUESTION, TOOLS, build_weather_call
from conformance.model.capabilities import Can
from conformance.model.script import Ending, Reply, Text

_MIB = 1 << 20


@contract(
    "budget.arguments",
    level=PROFILE,
    why="Unbounded tool arguments would exhaust the gateway's memory.",
    requirements=["CORE-6"],
    needs=Can.PARTIAL_ARGUMENTS,
    wires=NON_RESPONSES_WIRES,
    dialects=RESPONSES,
    after=["tools.call"],
    catches=replace_reply(Reply(build_weather_call())),
    own_route=True,
)
async def check_argument_size_limit(gateway: Gateway) -> None:
    """Arguments of more than 2 MiB fail the turn, and the next request is served."""
    reply = Reply(build_weather_call("x" * (2 * _MIB + 1)))

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply)

    expect_failed(turn)
    expect(
        not any(call.is_complete for call in turn.executable_calls),
        "no finished call",
        len(turn.executable_calls),
    )
    expect_completed(await gateway.ask(QUESTION))


@contract(
    "budget.endless-line",
    level=PROFILE,
    why="An unterminated line would exhaust the gateway's memory.",
    requirements=["CORE-6"],
    wires=["openai-chat", "ollama-native"],
    dialects=RESPONSES,
    catches=replace_reply(DEFAULT_REPLY),
    is_resource_intensive=True,
    own_route=True,
)
async def check_line_size_limit(gateway: Gateway) -> None:
    """A line of more than 32 MiB fails the turn before it ends, and the next request is served."""
    reply = Reply(Text("Cold"), b"data: ", *[b"x" * _MIB] * 33, Ending.SILENCE)

    expect_failed(await gateway.ask(QUESTION, upstream=reply))
    expect_completed(await gateway.ask(QUESTION))
