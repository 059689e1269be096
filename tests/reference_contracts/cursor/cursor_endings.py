"""Cursor: run termination, error mapping and token usage."""

import time
from collections.abc import Sequence

from conformance.codecs import connect
from conformance.contracts.wires._cursor import (
    CURSOR_SCOPE,
    decode_client_messages,
    encode_call_exec,
    encode_declared_call,
    get_run,
)
from conformance.harness.assertions import expect, expect_calls, expect_equal
from conformance.harness.contract import PROFILE, contract, each
from conformance.harness.fault_injection import SetKey, SetStatus, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    TOOLS,
    build_history_call,
    build_weather_call,
    expect_status,
    expect_token_counts,
)
from conformance.model.conversation import assistant, result
from conformance.model.http_stream import HttpStream
from conformance.model.json_data import encode_json
from conformance.model.legs import Leg
from conformance.model.script import DuplexStep, Ending, Reply, Step, Text, Thinking
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.reply import TURN_ENDED, encode_server_message, encode_update
from conformance.wires.upstream_request import UpstreamRequest
from tests.reference_contracts.cursor._cursor import DEFAULT_SETUP

_END_STEPS = (connect.CLEAN_END, Ending.CLEAN_EOF)
_ERROR_MAPPINGS = {
    "token": ((1, 2, 3, 6, 11, 12, 18, 38, 42), 401, None),
    "forbidden": ((4, 65), 403, None),
    "rate": ((7, 8, 14, 22, 28, 34, 41, 50, 51), 429, "rate_limit_exceeded"),
    "quota": ((9, 10, 44, 45), 429, "insufficient_quota"),
    "overflow": ((20, 43), 400, "context_length_exceeded"),
    "model": ((5, 61), 400, "model_not_found"),
    "max-mode": ((60,), 400, "max_mode_required"),
    "client": ((30,), 400, "client_refused"),
    "overloaded": ((63,), 503, None),
}


@contract(
    "cursor.error-numbers",
    level=PROFILE,
    why="The Connect code is generic, and clients decide from the error type whether to retry.",
    setup=DEFAULT_SETUP,
    catches=SetStatus(418),
    **CURSOR_SCOPE,
)
@each(mapping=_ERROR_MAPPINGS)
async def check_error_numbers(
    gateway: Gateway, mapping: tuple[tuple[int, ...], int, str | None]
) -> None:
    """Each error number in `aiserver.v1.ErrorDetails` maps to its HTTP status and error code."""
    numbers, status, code = mapping

    for number in numbers:
        details = {"aiserver.v1.ErrorDetails": pb.ErrorDetails(error=number)}
        reply = Reply(connect.encode_error_frame("unknown", "Error", details), Ending.CLEAN_EOF)

        expect_status(await gateway.ask(QUESTION, stream=False, upstream=reply), status, code)


@contract(
    "cursor.error-details",
    level=PROFILE,
    why="An error may have several details, and the same number differs in meaning between types.",
    setup=DEFAULT_SETUP,
    catches=SetStatus(418),
    **CURSOR_SCOPE,
)
async def check_error_details(gateway: Gateway) -> None:
    """Error details of other types, and those that do not decode, are ignored."""
    details_type = "aiserver.v1.ErrorDetails"
    details = [
        ("google.rpc.RetryInfo", "CAE"),
        (details_type, "C"),
        (details_type, "Cn9j"),
        (details_type, "CD8"),
    ]
    error = {
        "code": "unknown",
        "details": [{"type": type_name, "value": value} for type_name, value in details],
    }
    reply = Reply(
        connect.encode_frame(encode_json({"error": error}), connect.END), Ending.CLEAN_EOF
    )

    expect_status(await gateway.ask(QUESTION, upstream=reply), 503)


_GENERIC_ERROR = connect.encode_error_frame("resource_exhausted", "Error")
_RATE_LIMIT_DETAILS = {"aiserver.v1.ErrorDetails": pb.ErrorDetails(error=50)}


@contract(
    "cursor.bare-exhaustion",
    level=PROFILE,
    why=(
        "The service uses one error for context overflow and rate limits, and only the latter "
        "is retryable."
    ),
    setup=DEFAULT_SETUP,
    catches=SetStatus(418),
    **CURSOR_SCOPE,
)
@each(
    case={
        "short": (100, _GENERIC_ERROR, 429),
        "at-the-limit": (100_000, _GENERIC_ERROR, 429),
        "long": (100_001, _GENERIC_ERROR, 400),
        "worded": (100_001, connect.encode_error_frame("resource_exhausted", "Slow down."), 429),
        "numbered": (
            100_001,
            connect.encode_error_frame("resource_exhausted", "", _RATE_LIMIT_DETAILS),
            429,
        ),
        "internal": (100_001, connect.encode_error_frame("internal", "Error"), 502),
        "unavailable": (100_001, connect.encode_error_frame("unavailable", "Error"), 503),
    }
)
async def check_generic_resource_exhausted(gateway: Gateway, case: tuple[int, bytes, int]) -> None:
    """`resource_exhausted` is a context overflow only above 100,000 tokens.

    The error must also have a generic message and no details.
    """
    token_count, error, status = case
    text = f"Read this (ref {gateway.registration.token})".ljust(4 * token_count + 1, ".")

    expect_status(await gateway.ask(text, upstream=Reply(error, Ending.CLEAN_EOF)), status)


@contract(
    "cursor.bare-end",
    level=PROFILE,
    why="The service may omit `turn_ended`, but a run without output was truncated.",
    setup=DEFAULT_SETUP,
    catches=SetStatus(418),
    **CURSOR_SCOPE,
)
@each(
    case={
        "nothing": ((), "failed"),
        "only-thought": ((Thinking("Hm."),), "failed"),
        "text": ((Text("Cold."),), "completed"),
    }
)
async def check_missing_turn_ended(gateway: Gateway, case: tuple[Sequence[Step], str]) -> None:
    """Without `turn_ended`, a clean end frame completes a turn only if it has text or a call."""
    steps, status = case

    turn = await gateway.ask(QUESTION, upstream=Reply(*steps, *_END_STEPS))

    expect_equal("the turn", turn.status, status)


@contract(
    "cursor.quiet-before-the-end",
    level=PROFILE,
    why="Another call may follow a call, and an error may follow `turn_ended`.",
    setup=DEFAULT_SETUP,
    catches=replace_reply(Reply(Text("Cold."))),
    after=["cursor.late-sibling", "cursor.run-left-open"],
    is_mostly_idle=True,
    **CURSOR_SCOPE,
)
@each(case={"call": ((), 0.05), "turn-ended": ((TURN_ENDED,), 0.5)})
async def check_idle_delay(gateway: Gateway, case: tuple[Sequence[bytes], float]) -> None:
    """An open run ends 50 ms after a call, or 500 ms after `turn_ended`, if it stays idle."""
    (final_frames, delay_seconds), call, start_times, heartbeat_times = (
        case,
        build_weather_call(),
        [],
        [],
    )

    async def record_heartbeats(stream: HttpStream) -> None:
        while await stream.read():
            if any(message.HasField("heartbeat") for message in decode_client_messages(stream)):
                heartbeat_times.append(time.monotonic() - request_time)

    def build_reply(upstream_request: UpstreamRequest) -> Reply:
        start_times.append(time.monotonic())
        return Reply(
            encode_call_exec(encode_declared_call(upstream_request, call)),
            *final_frames,
            DuplexStep(record_heartbeats),
            Ending.SILENCE,
        )

    request_time = time.monotonic()
    turn = await gateway.ask(QUESTION, upstream=build_reply, tools=TOOLS)

    elapsed_seconds = time.monotonic() - start_times[0]
    expect_calls(turn, [call])
    expect(
        elapsed_seconds > delay_seconds - 0.005, f"a delay of {delay_seconds} s", elapsed_seconds
    )
    expect(
        all(offset_seconds > 4.99 for offset_seconds in heartbeat_times),
        "no heartbeat in the first 5 s",
        heartbeat_times,
    )


def _encode_checkpoint(used_tokens: int) -> bytes:
    return encode_server_message(checkpoint=pb.State(tokens=pb.Tokens(used=used_tokens)))


def _encode_token_update(token_count: int) -> bytes:
    return encode_update(tokens=pb.Update.Count(tokens=token_count))


@contract(
    "cursor.usage-sources",
    level=PROFILE,
    why="The service reports token counts in three message types, each of them optional.",
    setup=DEFAULT_SETUP,
    catches=SetKey(Leg.TO_CLIENT, "output_tokens", 0),
    **CURSOR_SCOPE,
)
@each(
    case={
        "end": (
            (
                _encode_token_update(9),
                encode_update(turn_ended=pb.Update.Ended(input=70, output=5)),
            ),
            (70, 5),
        ),
        "updates": (
            (
                _encode_token_update(9),
                _encode_token_update(3),
                encode_update(turn_ended=pb.Update.Ended(input=70)),
            ),
            (70, 12),
        ),
        "last-figure": (
            (_encode_token_update(9), _encode_checkpoint(50), _encode_checkpoint(0)),
            (41, 9),
        ),
        "never-negative": ((_encode_token_update(9), _encode_checkpoint(5)), (0, 9)),
    }
)
async def check_usage_sources(
    gateway: Gateway, case: tuple[Sequence[bytes], tuple[int, int]]
) -> None:
    """Counts in `turn_ended` override token updates. A checkpoint without a count is ignored."""
    steps, counts = case

    expect_token_counts(
        await gateway.ask(QUESTION, upstream=Reply(Text("Cold."), *steps, *_END_STEPS)), counts
    )


@contract(
    "cursor.usage-estimate",
    level=PROFILE,
    why="The service often omits counts, and a client that reads 0 never compacts its history.",
    setup=DEFAULT_SETUP,
    catches=SetKey(Leg.TO_CLIENT, "output_tokens", 0),
    **CURSOR_SCOPE,
)
@each(case={"text": ("Cold.", 803, 301), "long-result": ("z" * 4000, 802, 300)})
async def check_usage_estimate(gateway: Gateway, case: tuple[str, int, int]) -> None:
    """Without counts, usage is estimated at four bytes per token of the request, and of the output
    text and reasoning.
    """
    (output, length, token_count), call = case, build_history_call()
    reply = Reply(Thinking("x" * 401), Text("y" * length), TURN_ENDED, *_END_STEPS)
    history = "z" * 999, call, result(call, output), assistant("Cold."), "z" * 1023

    turn = await gateway.ask(*history, upstream=reply, tools=TOOLS)

    run = get_run(turn)
    blob_id_lists = (
        run.request.state.roots,
        [step for past_turn in run.parse_turns() for step in past_turn.steps],
    )
    history_bytes = max(
        sum(len(run.blobs[blob] or b"") for blob in blob_ids) for blob_ids in blob_id_lists
    )
    expect_token_counts(
        turn, ((history_bytes + run.request.tools.ByteSize() + 1023) // 4 + 1, token_count)
    )
    expect(turn.response.contains_text('"estimated":true'), "`estimated: true`", turn.last_event)
