"""Reasoning that a gateway stores returns only to the conversation that produced it."""

from conformance.harness.assertions import expect
from conformance.harness.contract import MUST, contract, each
from conformance.harness.fault_injection import transform_items
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, TOOLS, build_weather_call
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import Call, Message, assistant, result, system, user
from conformance.model.script import Reply, Thinking, ToolCall

_PRIVATE_REASONING = "Tenant-A-account-number-is-4471"
# Some providers number calls from zero in every response, so this id identifies no conversation.
_COMMON_CALL_ID = "call_0"


def _build_prefix(difference: str, tenant: str) -> list[Message]:
    if difference == "system":
        return [system(f"Tenant {tenant}."), user(QUESTION)]
    return [user(QUESTION), assistant(f"Which city, tenant {tenant}?"), user("Oslo.")]


@contract(
    "reasoning.isolated-by-conversation",
    level=MUST,
    why="One user's private reasoning would become model input in another user's conversation.",
    source=sources.UNSCOPED_REASONING_CACHE,
    needs=Can.REASONING,
    after=["history.round-trip"],
    catches=transform_items(lambda items: [*items, user(_PRIVATE_REASONING)]),
)
@each(difference=["system", "history"])
async def check_reasoning_isolation(gateway: Gateway, difference: str) -> None:
    """Reasoning and signatures do not reach a conversation with the same last message and call."""
    thinking, example_call = Thinking(_PRIVATE_REASONING), build_weather_call()
    upstream_call = ToolCall(example_call.name, example_call.arguments, _COMMON_CALL_ID)
    await gateway.ask(
        *_build_prefix(difference, "A"),
        tools=TOOLS,
        upstream=Reply(thinking, upstream_call),
        effort="low",
    )
    call = Call(example_call.name, example_call.arguments, _COMMON_CALL_ID)

    turn = await gateway.ask(
        *_build_prefix(difference, "B"),
        call,
        result(call, "Cold."),
        tools=TOOLS,
        effort="low",
        may_reject=True,
    )

    private_values = _PRIVATE_REASONING, thinking.signature, upstream_call.signature
    leaked_values = [
        value
        for value in private_values
        if any(upstream_request.request.contains_text(value) for upstream_request in turn.upstream)
    ]
    expect(not leaked_values, "no reasoning or signature of another conversation", leaked_values)
