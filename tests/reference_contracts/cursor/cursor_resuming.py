"""Cursor: checkpoint retention, checkpoint matching, and replay after a rejection."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from conformance.codecs import connect
from conformance.contracts.profile.cursor.cursor_checkpoints import (
    FIRST_ANSWER,
    FIRST_QUESTION,
    FORCED_CHECKPOINT_FAULT,
    NO_CHECKPOINT_FAULT,
    REUSE_CONTRACT_ID,
    SECOND_QUESTION,
    build_thread_headers,
    expect_full_replay,
    get_checkpoint_marks,
    start_thread,
)
from conformance.contracts.wires._cursor import CURSOR_SCOPE
from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_requests
from conformance.harness.contract import PROFILE, contract, each
from conformance.harness.fault_injection import DuplicateRequests
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import (
    BLUE_IMAGE,
    RED_IMAGE,
    TOOLS,
    build_history_call,
    build_weather_call,
)
from conformance.model.conversation import Item, assistant, result, user
from conformance.model.script import Ending, Fault, Reply, Step, StreamError, Text, Thinking
from conformance.wires.base import Setup
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.exec_requests import build_exec_request
from conformance.wires.cursor.reply import TURN_ENDED, encode_server_message
from tests.reference_contracts.cursor._cursor import DEFAULT_SETUP, NATIVE_EXEC_SETUP

_RESUME_OPTIONS: dict[str, Any] = {"level": PROFILE, "after": [REUSE_CONTRACT_ID], **CURSOR_SCOPE}
_END_STEPS = (connect.CLEAN_END, Ending.CLEAN_EOF)
_BLOB = pb.Blob(id=hashlib.sha256(b"{}").digest(), data=b"{}")
_STORE_BLOB_FRAME = encode_server_message(kv=pb.Kv(set=_BLOB))
_CHECKPOINT_FRAME = encode_server_message(
    checkpoint=pb.State(roots=[_BLOB.id], marks=["checkpoint-1"])
)


@contract(
    "cursor.stale-checkpoint",
    why="The service cannot resume from such a state, or would lose the end of its output.",
    setup=DEFAULT_SETUP,
    catches=FORCED_CHECKPOINT_FAULT,
    **_RESUME_OPTIONS,
)
@each(
    ending={
        "empty": (encode_server_message(checkpoint=pb.State(marks=["checkpoint-1"])), TURN_ENDED),
        "undecodable": (
            _STORE_BLOB_FRAME,
            _CHECKPOINT_FRAME,
            connect.encode_frame(b"\x1a\x05" + connect.NOT_PROTOBUF),
        ),
        "before-more-text": (_STORE_BLOB_FRAME, _CHECKPOINT_FRAME, Text(" Yes."), TURN_ENDED),
        "after-the-end": (_STORE_BLOB_FRAME, TURN_ENDED, _CHECKPOINT_FRAME),
    }
)
async def check_stale_checkpoint(gateway: Gateway, ending: Sequence[Step]) -> None:
    """An undecodable or empty checkpoint is discarded.

    So is one that precedes text or follows `turn_ended`.
    """
    first_turn = await start_thread(gateway, *ending, *_END_STEPS)

    expect_completed(first_turn)
    expect_full_replay(await gateway.follow_up(first_turn, SECOND_QUESTION))


_CALL = build_history_call()
_HISTORY: list[Item] = [user(FIRST_QUESTION, RED_IMAGE), _CALL, result(_CALL, "Cold.")]


@contract(
    "cursor.checkpoint-covers-everything",
    why=(
        "A client that edits an earlier call, result or image must not get a response to the "
        "old one."
    ),
    setup=DEFAULT_SETUP,
    catches=FORCED_CHECKPOINT_FAULT,
    **_RESUME_OPTIONS,
)
async def check_edited_history(gateway: Gateway) -> None:
    """A checkpoint is used only if new input follows unchanged calls, results and images."""
    first_turn = await gateway.ask(
        *_HISTORY,
        tools=TOOLS,
        headers=build_thread_headers(gateway),
        upstream=Reply(Thinking("Hm."), Text(FIRST_ANSWER)),
    )
    question, call, tool_result = _HISTORY
    assistant_message = assistant(FIRST_ANSWER)
    histories: dict[str, list[str | Item]] = {
        "image": [
            user(FIRST_QUESTION, BLUE_IMAGE),
            call,
            tool_result,
            assistant_message,
            SECOND_QUESTION,
        ],
        "call": [
            question,
            replace(_CALL, arguments={"city": "Bergen"}),
            tool_result,
            assistant_message,
            SECOND_QUESTION,
        ],
        "result": [question, call, result(_CALL, "Warm."), assistant_message, SECOND_QUESTION],
        "nothing new": [*_HISTORY, assistant_message],
    }
    resumed_names = []

    for name, history in histories.items():
        # A reply without a checkpoint does not replace the first checkpoint.
        reply = Reply(Text("Often."), *_END_STEPS)
        turn = await gateway.ask(
            *history, tools=TOOLS, headers=build_thread_headers(gateway), upstream=reply
        )
        resumed_names += [name] if get_checkpoint_marks(turn) else []

    expect(not resumed_names, "full replays", f"a checkpoint despite: {resumed_names}")
    expect(
        get_checkpoint_marks(await gateway.follow_up(first_turn, SECOND_QUESTION)),
        "a checkpoint",
        "a full replay",
    )


@contract(
    "cursor.large-checkpoint",
    why="Long threads benefit most from a checkpoint.",
    setup=DEFAULT_SETUP,
    catches=NO_CHECKPOINT_FAULT,
    **_RESUME_OPTIONS,
)
async def check_large_checkpoint(gateway: Gateway) -> None:
    """A checkpoint with over 1 MiB of blobs is used, even if the thread has only `session-id`."""
    data = bytes(1100 << 10)
    blob = pb.Blob(id=hashlib.sha256(data).digest(), data=data)
    headers = build_thread_headers(gateway) | {"thread-id": ""}

    first_turn = await start_thread(
        gateway, encode_server_message(kv=pb.Kv(set=blob)), headers=headers
    )

    expect(
        get_checkpoint_marks(await gateway.follow_up(first_turn, SECOND_QUESTION)),
        "a checkpoint",
        "a full replay",
    )


@contract(
    "cursor.replay-only-when-harmless",
    why="A replay would repeat any side effect, and does not resolve a rate limit.",
    setup=NATIVE_EXEC_SETUP,
    catches=DuplicateRequests(),
    needs_launch=True,
    **_RESUME_OPTIONS,
)
@each(
    case={
        "overflow": (lambda: (), Fault.CONTEXT_OVERFLOW, 2),
        "rate-limit": (lambda: (), Fault.RATE_LIMITED, 1),
        "after-text": (lambda: [Text("Often")], Fault.INVALID, 1),
        "after-thought": (lambda: [Thinking("H")], Fault.INVALID, 1),
        "after-half-a-call": (
            lambda: [replace(build_weather_call(), truncated=True)],
            Fault.INVALID,
            1,
        ),
        "after-local-work": (lambda: [build_exec_request(diagnostics={}).step], Fault.INVALID, 1),
    }
)
async def check_replay_conditions(
    gateway: Gateway, case: tuple[Callable[[], Sequence[Step]], Fault, int]
) -> None:
    """A resumed run is replayed only after an invalid-request or overflow error.

    It is not replayed after any side effect.
    """
    build_steps, fault, request_count = case
    upstream = [Reply(*build_steps(), StreamError("No.", fault)), DEFAULT_REPLY]

    turn = await gateway.follow_up(await start_thread(gateway), SECOND_QUESTION, upstream=upstream)

    expect_requests(turn, request_count)
    expect_equal("the turn", turn.status, "completed" if request_count == 2 else "failed")


@contract(
    "cursor.replay-after-refused-work",
    why="Nothing was executed, so a replay can safely replace the stale state.",
    setup=DEFAULT_SETUP,
    catches=FORCED_CHECKPOINT_FAULT,
    **_RESUME_OPTIONS,
)
async def check_replay_after_rejected_exec(gateway: Gateway) -> None:
    """Without an opt-in, a rejected exec request does not prevent the replay of a resumed run."""
    upstream = [
        Reply(build_exec_request(diagnostics={}).step, StreamError("No.", Fault.INVALID)),
        DEFAULT_REPLY,
    ]

    expect_full_replay(
        await gateway.follow_up(await start_thread(gateway), SECOND_QUESTION, upstream=upstream)
    )


@contract(
    "cursor.checkpoints-are-bounded",
    level=PROFILE,
    why="Each checkpoint contains an entire conversation, and threads are never closed.",
    setup=Setup("own-bounded"),
    catches=FORCED_CHECKPOINT_FAULT,
    **CURSOR_SCOPE,
)
async def check_checkpoint_eviction(gateway: Gateway) -> None:
    """With 65 threads, the oldest replays its full history, and the second oldest resumes."""
    threads = [build_thread_headers(gateway, f"t{index}") for index in range(65)]
    reply = Reply(Text(FIRST_ANSWER), _STORE_BLOB_FRAME, _CHECKPOINT_FRAME, *_END_STEPS)
    turns = [
        await gateway.ask(FIRST_QUESTION, upstream=reply, headers=headers) for headers in threads
    ]

    next_question = (
        f"And now? (ref {gateway.registration.token})"  # the checkpoint has no case token
    )
    follow_up_turns = [
        await gateway.follow_up(turn, next_question) for turn in (turns[1], turns[0])
    ]

    expect_equal(
        "that they resume:",
        [bool(get_checkpoint_marks(turn)) for turn in follow_up_turns],
        [True, False],
    )
