"""Valid traffic that uses every feature, as the base for edits."""

from functools import cache

from conformance.harness.helpers import (
    QUESTION,
    RED_IMAGE,
    TOOLS,
    build_history_call,
    build_weather_call,
)
from conformance.model.capabilities import Can
from conformance.model.conversation import assistant, result, user
from conformance.model.script import Reply, Text, Thinking
from fuzz.in_memory_harness import run_on_reference


def build_full_reply(wire):
    """Return a reply with text, two calls and, if `wire` supports it, reasoning."""
    reasoning_steps = [Thinking("Look ", "it up.")] if Can.REASONING in wire.capabilities else []
    return Reply(
        *reasoning_steps,
        Text("One ", "moment."),
        build_weather_call(),
        build_weather_call("Bergen"),
    )


@cache
def run_sample_turn(wire, dialect, stream, *, has_tools=True):
    """Run a sample conversation on `wire` and `dialect`, and return its last turn."""

    async def run_conversation(gateway):
        if not has_tools:
            return await gateway.ask(QUESTION, stream=stream)
        call = build_history_call()
        history = [
            user("Hello.", RED_IMAGE),
            assistant("Hi."),
            call,
            result(call, "Snow."),
            QUESTION,
        ]
        fields = {"tools": TOOLS, "effort": "low", "instructions": "Be brief.", "stream": stream}
        first_turn = await gateway.ask(*history, upstream=build_full_reply(gateway.wire), **fields)
        results = [result(call, "Done.") for call in first_turn.executable_calls]
        return await gateway.follow_up(
            first_turn, *results, upstream=build_full_reply(gateway.wire)
        )

    return run_on_reference(wire, dialect, run_conversation)
