"""The requests that a probe sends in one dialect."""

from dataclasses import replace
from enum import Enum, auto

from conformance.clients.base import Dialect
from conformance.harness.helpers import WEATHER_TOOL
from conformance.harness.rejection import is_rejection
from conformance.harness.turn import Turn
from conformance.model.conversation import Prompt, RawItem, result, user
from conformance.probe.client import LiveClient, Sample

# The smallest token limit that OpenAI's Responses API accepts.
MIN_TOKEN_LIMIT = 16
RESULT_MARKER = "37"
_TEXT_QUESTION = "What is the capital of France? Answer with one word."
_LONG_QUESTION = "Describe the four seasons in about 60 words."
_TOOL_QUESTION = f"What is the weather in Oslo? Call the {WEATHER_TOOL.name} tool."
_HISTORY_FIELDS = {"responses": "input", "gemini": "contents"}


class Step(Enum):
    """The purpose of a request."""

    TEXT = auto()
    STREAMED_TEXT = auto()
    LIMIT = auto()
    LIMIT_CONFIRMATION = auto()
    STREAMED_CALL = auto()
    FORCED_CALL = auto()
    CALL = auto()
    RESULT = auto()
    INVALID_BODY = auto()
    UNKNOWN_MODEL = auto()


Samples = dict[Step, Sample]
# `Step.TEXT` is sent twice if the endpoint rejects the optional fields.
MAX_REQUESTS_PER_DIALECT = len(Step) + 1


async def collect_samples(client: LiveClient, dialect: Dialect, max_tokens: int) -> Samples:
    """Send the requests of `dialect`, limited to `max_tokens`. Stop if the first one fails."""
    samples: Samples = {}

    async def send_step(step: Step, prompt: Prompt) -> Turn:
        samples[step] = await client.send_prompt(dialect, prompt)
        return samples[step].turn

    # Some servers read only the deprecated limit, and reasoning models reject both of these fields.
    legacy_limit = {"max_tokens": max_tokens} if dialect.name == "chat" else {}
    base_prompt = Prompt(
        [user(_TEXT_QUESTION)], max_tokens=max_tokens, temperature=0, extra=legacy_limit
    )
    turn = await send_step(Step.TEXT, replace(base_prompt, stream=False))
    if is_rejection(turn):
        base_prompt = replace(base_prompt, temperature=None, extra={})
        turn = await send_step(Step.TEXT, replace(base_prompt, stream=False))
    if turn.response.status != 200 or turn.response.transport_error or turn.status == "failed":
        return samples
    await send_step(Step.STREAMED_TEXT, base_prompt)

    long_prompt = replace(base_prompt, items=[user(_LONG_QUESTION)], extra={})
    turn = await send_step(Step.LIMIT, replace(long_prompt, max_tokens=MIN_TOKEN_LIMIT))
    if is_completed_at_limit(turn):
        await send_step(
            Step.LIMIT_CONFIRMATION, replace(long_prompt, max_tokens=MIN_TOKEN_LIMIT + 1)
        )

    tool_prompt = replace(base_prompt, items=[user(_TOOL_QUESTION)], tools=[WEATHER_TOOL])
    turn = await send_step(Step.STREAMED_CALL, tool_prompt)
    if turn.status != "failed" and not has_valid_calls(turn):
        turn = await send_step(Step.FORCED_CALL, replace(tool_prompt, tool_choice="required"))
    if has_valid_calls(turn):
        await send_step(Step.CALL, replace(turn.prompt, stream=False))
        results = (result(call, f"{RESULT_MARKER} degrees") for call in turn.calls)
        history = [*tool_prompt.items, *map(RawItem, turn.replay_items), *results]
        await send_step(Step.RESULT, replace(tool_prompt, items=history))

    error_prompt = replace(base_prompt, stream=False)
    invalid_fields = base_prompt.extra | {_HISTORY_FIELDS.get(dialect.name, "messages"): 42}
    await send_step(Step.INVALID_BODY, replace(error_prompt, extra=invalid_fields))
    await send_step(Step.UNKNOWN_MODEL, replace(error_prompt, model="wireproof-unknown-model"))
    return samples


def has_valid_calls(turn: Turn) -> bool:
    """Return whether `turn` completed with calls that all name the tool and have JSON arguments."""
    return (
        turn.status == "completed"
        and bool(turn.calls)
        and all(
            call.name == WEATHER_TOOL.name and isinstance(call.arguments, dict)
            for call in turn.calls
        )
    )


def is_completed_at_limit(turn: Turn) -> bool:
    """Return whether `turn` reports a normal end after exactly its limit of output tokens."""
    output_tokens = turn.usage.output if turn.usage else None
    return turn.status == "completed" and output_tokens == turn.prompt.max_tokens
