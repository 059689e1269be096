"""Cursor: when a turn resumes from a checkpoint, and when it replays the full history."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from conformance.codecs import connect
from conformance.contracts.wires._cursor import CURSOR_SCOPE, KEYLESS_SETUP, EditRun, get_run
from conformance.harness.assertions import (
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
    expect_in_order,
)
from conformance.harness.contract import PROFILE, contract, each
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import TOOLS, build_weather_call, get_client_model_name
from conformance.harness.turn import Turn
from conformance.model.conversation import RawItem, assistant, result
from conformance.model.script import Ending, Fault, Refusal, Reply, Response, Step, Text
from conformance.wires.base import Setup
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.reply import TURN_ENDED, encode_server_message

FIRST_QUESTION, FIRST_ANSWER, SECOND_QUESTION = "Where is Oslo?", "In Norway.", "Is it cold there?"
INSTRUCTIONS = "Answer briefly."
REUSE_CONTRACT_ID = "cursor.checkpoint-is-reused"
GROK_SETUP = Setup("grok-4.5", model="grok-4.5")
NO_CHECKPOINT_FAULT = EditRun(lambda run: run.state.marks.clear())
FORCED_CHECKPOINT_FAULT = EditRun(lambda run: run.state.marks.append("checkpoint-1"))
Change = Callable[[Gateway, Turn], Awaitable[Turn]]


def build_thread_headers(gateway: Gateway, name: str = "main") -> dict[str, str]:
    """Build the headers with which Codex identifies the thread `name`."""
    return dict.fromkeys(("session-id", "thread-id"), f"{name}-{gateway.registration.token[2:]}")


async def start_thread(
    gateway: Gateway, *ending: Step, headers: dict[str, str] | None = None
) -> Turn:
    """Run the first turn of a thread. `ending` follows the reply's text."""
    return await gateway.ask(
        FIRST_QUESTION,
        upstream=Reply(Text(FIRST_ANSWER), *ending),
        instructions=INSTRUCTIONS,
        tools=TOOLS,
        headers=build_thread_headers(gateway) if headers is None else headers,
    )


def get_checkpoint_marks(turn: Turn) -> list[str]:
    """Return the checkpoint marks sent in `turn`.

    They are in a field that gateways do not modify.
    """
    return list(get_run(turn).request.state.marks)


def expect_full_replay(turn: Turn) -> None:
    """Raise `ContractViolation` unless `turn` sent the full history and no checkpoint."""
    expect(not get_checkpoint_marks(turn), "a full replay", "a checkpoint")
    expect_in_order("the history", turn.sent.all_text, FIRST_QUESTION, FIRST_ANSWER)


@contract(
    REUSE_CONTRACT_ID,
    level=PROFILE,
    why="A checkpoint holds state that a replay lacks, such as the model's reasoning.",
    requirements=["CURSOR-6"],
    catches=NO_CHECKPOINT_FAULT,
    **CURSOR_SCOPE,
)
async def check_checkpoint_reuse(gateway: Gateway) -> None:
    """The next turn of a thread sends the last checkpoint, and duplicates no history."""
    first_turn = await start_thread(gateway)

    second_turn = await gateway.follow_up(
        first_turn, SECOND_QUESTION, upstream=Reply(Text("Often."))
    )
    third_turn = await gateway.follow_up(second_turn, "Thank you.")

    expect_equal(
        "the checkpoints", get_checkpoint_marks(third_turn), ["checkpoint-1", "checkpoint-2"]
    )
    expect_in_order(
        "the history",
        third_turn.sent.all_text,
        FIRST_QUESTION,
        FIRST_ANSWER,
        SECOND_QUESTION,
        "Often.",
        "Thank",
    )
    ids = {get_run(turn).request.conversation_id for turn in (first_turn, second_turn, third_turn)}
    expect(len(ids) == 1, "one conversation id", ids)


@contract(
    "cursor.checkpoint-and-suffix",
    level=PROFILE,
    why="A run is cancelled at a tool call, so no checkpoint contains the call or its result.",
    requirements=["CURSOR-6"],
    catches=NO_CHECKPOINT_FAULT,
    after=[REUSE_CONTRACT_ID],
    **CURSOR_SCOPE,
)
async def check_checkpoint_and_suffix(gateway: Gateway) -> None:
    """A tool-result turn sends a checkpoint, followed by the history that the checkpoint lacks."""
    call = build_weather_call()
    call_turn = await gateway.follow_up(
        await start_thread(gateway), SECOND_QUESTION, upstream=Reply(call)
    )
    expect_calls(call_turn, [call])

    turn = await gateway.follow_up(call_turn, result(call_turn.calls[0], "Minus nine."))

    expect(get_checkpoint_marks(turn), "a checkpoint", "a full replay")
    expect_in_order(
        "the history",
        turn.sent.all_text,
        FIRST_QUESTION,
        FIRST_ANSWER,
        SECOND_QUESTION,
        "Minus nine.",
    )


async def _regenerate_first_turn(gateway: Gateway, first_turn: Turn) -> Turn:
    return await gateway.follow_up(await start_thread(gateway), SECOND_QUESTION)


async def _run_subagent_turn(gateway: Gateway, first_turn: Turn) -> Turn:
    headers = build_thread_headers(gateway) | {"x-openai-subagent": "review"}
    task = f"Review this exchange: {FIRST_QUESTION} {FIRST_ANSWER}"
    return await gateway.ask(task, instructions=INSTRUCTIONS, tools=TOOLS, headers=headers)


async def _edit_first_answer(gateway: Gateway, first_turn: Turn) -> Turn:
    edited_message = assistant(f"{FIRST_ANSWER} By a fjord.")
    return await gateway.follow_up(
        replace(first_turn, replay_items=()), edited_message, SECOND_QUESTION
    )


def _build_change(**fields: Callable[[Gateway], object]) -> Change:
    def send_follow_up(gateway: Gateway, first_turn: Turn) -> Awaitable[Turn]:
        values: dict[str, Any] = {name: value(gateway) for name, value in fields.items()}
        return gateway.follow_up(first_turn, SECOND_QUESTION, **values)

    return send_follow_up


@contract(
    "cursor.replay-when-not-linear",
    level=PROFILE,
    why=(
        "A checkpoint from another conversation gives the model messages that the client did "
        "not send."
    ),
    requirements=["CURSOR-6", "CURSOR-7"],
    catches=FORCED_CHECKPOINT_FAULT,
    after=[REUSE_CONTRACT_ID],
    **CURSOR_SCOPE,
)
@each(
    change={
        "no-thread": _build_change(
            headers=lambda gateway: dict.fromkeys(build_thread_headers(gateway), "")
        ),
        "other-thread": _build_change(
            headers=lambda gateway: build_thread_headers(gateway, "other")
        ),
        "side-turn": _run_subagent_turn,
        "other-model": _build_change(
            model=lambda gateway: get_client_model_name(gateway, "composer-2.5")
        ),
        "other-instructions": _build_change(instructions=lambda _: "Answer at length."),
        "answer-edited": _edit_first_answer,
        "two-match": _regenerate_first_turn,
        "compaction": lambda gateway, first_turn: gateway.follow_up(
            first_turn, RawItem({"type": "compaction_trigger"})
        ),
    }
)
async def check_non_linear_replay(gateway: Gateway, change: Change) -> None:
    """Unless exactly one checkpoint of the thread matches the request, history is replayed."""
    expect_full_replay(await change(gateway, await start_thread(gateway)))


@contract(
    "cursor.replay-for-another-account",
    level=PROFILE,
    why="One account's conversation state must not reach another.",
    requirements=["CURSOR-7"],
    setup=KEYLESS_SETUP,
    catches=FORCED_CHECKPOINT_FAULT,
    after=[REUSE_CONTRACT_ID, "cursor.forwarded-token"],
    **CURSOR_SCOPE,
)
async def check_account_isolation(gateway: Gateway) -> None:
    """The same thread with a different token replays the full history."""

    def build_headers(token: str) -> dict[str, str]:
        return build_thread_headers(gateway) | {
            "authorization": f"Bearer {token}",
            "x-api-key": gateway.client_key,
        }

    first_turn = await start_thread(gateway, headers=build_headers("token-of-anna"))

    expect_full_replay(
        await gateway.follow_up(first_turn, SECOND_QUESTION, headers=build_headers("token-of-bert"))
    )


@contract(
    "cursor.replay-when-unusable",
    level=PROFILE,
    why="The service cannot resume from such a checkpoint, so every later turn would fail.",
    requirements=["CURSOR-7"],
    catches=FORCED_CHECKPOINT_FAULT,
    after=[REUSE_CONTRACT_ID],
    **CURSOR_SCOPE,
)
@each(
    checkpoint={
        "missing-blob": encode_server_message(
            checkpoint=pb.State(roots=[bytes(32)], marks=["checkpoint-1"])
        ),
        "undecodable": connect.encode_frame(b"\x1a\x05" + connect.NOT_PROTOBUF),
    }
)
async def check_unusable_checkpoint(gateway: Gateway, checkpoint: bytes) -> None:
    """A checkpoint that does not decode, or references a blob that was never sent, is not used."""
    first_turn = await start_thread(
        gateway, checkpoint, TURN_ENDED, connect.CLEAN_END, Ending.CLEAN_EOF
    )

    expect_full_replay(
        await gateway.follow_up(
            replace(first_turn, replay_items=()), assistant(FIRST_ANSWER), SECOND_QUESTION
        )
    )


@contract(
    "cursor.replay-after-refusal",
    level=PROFILE,
    why="The cause may be the stored state, which the client cannot change.",
    requirements=["CURSOR-7"],
    setup=GROK_SETUP,
    catches=FORCED_CHECKPOINT_FAULT,
    after=[REUSE_CONTRACT_ID],
    own_route=True,
    **CURSOR_SCOPE,
)
async def check_replay_after_rejection(gateway: Gateway) -> None:
    """A resumed run rejected with `invalid_argument` is retried once with the full history."""
    upstream: list[Response] = [Refusal(Fault.INVALID), DEFAULT_REPLY]

    turn = await gateway.follow_up(await start_thread(gateway), SECOND_QUESTION, upstream=upstream)

    expect_completed(turn)
    expect_full_replay(turn)


@contract(
    "cursor.replay-to-recover",
    level=PROFILE,
    why="The service's state contains a partial call, which would break every later run.",
    requirements=["CURSOR-7"],
    setup=GROK_SETUP,
    catches=FORCED_CHECKPOINT_FAULT,
    after=[REUSE_CONTRACT_ID],
    own_route=True,
    **CURSOR_SCOPE,
)
async def check_replay_after_truncated_call(gateway: Gateway) -> None:
    """After a resumed run ends inside a tool call, the next turn replays the full history."""
    first_turn = await start_thread(gateway)
    await gateway.follow_up(
        first_turn, SECOND_QUESTION, upstream=Reply(replace(build_weather_call(), truncated=True))
    )

    expect_full_replay(await gateway.follow_up(first_turn, SECOND_QUESTION))


@contract(
    "cursor.replay-after-restart",
    level=PROFILE,
    why="Checkpoints contain entire conversations, so they are stored only in memory.",
    requirements=["CURSOR-6", "CURSOR-7"],
    catches=FORCED_CHECKPOINT_FAULT,
    after=[REUSE_CONTRACT_ID],
    restarts_gateway=True,
    **CURSOR_SCOPE,
)
async def check_replay_after_restart(gateway: Gateway) -> None:
    """After a gateway restart, the next turn of a thread replays the full history."""
    first_turn = await start_thread(gateway)
    await gateway.restart()

    expect_full_replay(await gateway.follow_up(first_turn, SECOND_QUESTION))
