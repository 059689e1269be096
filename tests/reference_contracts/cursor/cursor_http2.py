"""Cursor: HTTP/2's connections, frames and windows."""

from collections.abc import Callable
from dataclasses import replace

from h2.errors import ErrorCodes
from h2.events import Event, StreamEnded, StreamReset
from h2.settings import SettingCodes

from conformance.codecs import connect
from conformance.contracts.wires._cursor import (
    DROP_EXEC_REQUESTS_FAULT,
    await_with_timeout,
    decode_client_messages,
    intercept_first_run,
)
from conformance.harness.assertions import (
    expect,
    expect_completed,
    expect_equal,
    expect_failed,
    expect_refused,
    expect_requests,
)
from conformance.harness.contract import contract, each
from conformance.harness.fault_injection import SetStatus
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, expect_status
from conformance.model.script import Ending, Text, Until
from conformance.upstream.http2 import RESERVED_BIT, Flag, FrameType, encode_frame
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.exec_requests import ExecRequest
from conformance.wires.cursor.reply import TURN_ENDED, encode_server_message, encode_update
from tests.reference_contracts.cursor._cursor_connection import (
    CLEARTEXT_SETUP,
    DEDICATED_HOST_OPTIONS,
    PausedRun,
    open_dedicated_host,
)

_MIB = 1 << 20
_MAX_FRAME_BYTES = 16_384
_DEFAULT_WINDOW_BYTES = 65_535
_MAX_STREAM_ID = RESERVED_BIT - 1
_HTTP2_OPTIONS = {"setup": CLEARTEXT_SETUP, **DEDICATED_HOST_OPTIONS}
_BLOB_REQUEST = encode_server_message(kv=pb.Kv(id=900, get=pb.Blob(id=b"unknown")))


def _build_filler_message(size_bytes: int) -> bytes:
    """Return a message of `size_bytes` bytes (at least 9) that has only an unknown field."""
    payload_size = size_bytes - 9
    length = bytes(
        [payload_size & 0x7F | 0x80, payload_size >> 7 & 0x7F | 0x80, payload_size >> 14]
    )
    return connect.encode_frame(b"\x7a" + length + bytes(payload_size))


@contract(
    "cursor.connection-is-shared",
    why="A handshake for each turn is slow, and a stream beyond the server's limit is rejected.",
    catches=DROP_EXEC_REQUESTS_FAULT,
    **_HTTP2_OPTIONS,
)
async def check_connection_sharing(gateway: Gateway) -> None:
    """Runs share a connection, up to the server's stream limit. A closed one is not reused."""
    async with open_dedicated_host(gateway) as host:
        first_run = await host.pause_run()
        first_run.stream.http.change_setting(SettingCodes.MAX_CONCURRENT_STREAMS, 2)
        expect_completed(await first_run.resume_run())
        await first_run.wait_for_ping()

        runs = [await host.pause_run() for _ in range(3)]
        first_run.stream.http.change_setting(SettingCodes.MAX_CONCURRENT_STREAMS, 1)
        await first_run.wait_for_ping()
        expect_completed(await gateway.ask(QUESTION))
        sharing_flags = [run.stream.http is first_run.stream.http for run in runs]
        expect_equal("that they share the first connection:", sharing_flags, [True, True, False])
        first_run.stream.http.connection.reset()
        outcomes = [(await run.resume_run()).status for run in runs]

        expect_equal("the turns", outcomes, ["failed", "failed", "completed"])
        expect_completed(await gateway.ask(QUESTION))
        expect_equal("connections:", len(host.attempts), 2)


@contract(
    "cursor.goaway-spares-a-run",
    why="Servers routinely drain connections, and continue to serve the runs already started.",
    catches=DROP_EXEC_REQUESTS_FAULT,
    **_HTTP2_OPTIONS,
)
async def check_run_continues_after_goaway(gateway: Gateway) -> None:
    """After GOAWAY an accepted run completes, new runs reconnect, and the connection closes."""
    async with open_dedicated_host(gateway) as host:
        run = await host.pause_run()
        run.stream.http.send_goaway(_MAX_STREAM_ID)
        run.stream.http.send_goaway(run.stream.id)
        await run.wait_for_ping()

        expect_completed(await gateway.ask(QUESTION))
        expect_completed(await run.resume_run(), "Cold.")

        expect_equal("connections:", len(host.attempts), 2)
        await run.expect_disconnect()


def _build_reset_action(code: ErrorCodes) -> Callable[[PausedRun], None]:
    return lambda run: run.stream.reset_with_code(code)


def _send_earlier_goaway(run: PausedRun) -> None:
    run.stream.http.send_goaway(RESERVED_BIT | run.stream.id - 2)


@contract(
    "cursor.unseen-run-is-retried",
    why="Both signals guarantee that the server did not process the stream (RFC 9113, 8.7).",
    catches=SetStatus(502),
    is_mostly_idle=True,
    **_HTTP2_OPTIONS,
)
@each(
    interrupt_run={
        "refused-stream": _build_reset_action(ErrorCodes.REFUSED_STREAM),
        "goaway": _send_earlier_goaway,
    }
)
async def check_unprocessed_run_retry(
    gateway: Gateway, interrupt_run: Callable[[PausedRun], None]
) -> None:
    """A run is retried after `REFUSED_STREAM`, or a GOAWAY that names an earlier stream."""
    async with open_dedicated_host(gateway) as host:
        await gateway.ask(QUESTION)
        run = await host.pause_run_before_status()

        interrupt_run(run)

        expect_completed(await run.turn, "Cold.")


@contract(
    "cursor.seen-run-is-not-retried",
    why="The service may have started processing it, and bills each run.",
    catches=SetStatus(200),
    **_HTTP2_OPTIONS,
)
@each(
    interrupt_run={
        "internal-error": _build_reset_action(ErrorCodes.INTERNAL_ERROR),
        "cancel": _build_reset_action(ErrorCodes.CANCEL),
        "lost-connection": lambda run: run.stream.http.connection.close(),
    }
)
async def check_processed_run_not_retried(
    gateway: Gateway, interrupt_run: Callable[[PausedRun], None]
) -> None:
    """Any other reset before the status, or the connection's end, fails the turn."""
    async with open_dedicated_host(gateway) as host:
        run = await host.pause_run_before_status()

        interrupt_run(run)

        expect_status(await run.turn, 502)
        expect_requests(await run.turn, 0)


@contract(
    "cursor.answered-run-is-not-retried",
    why="A server that sent a status has processed the run, regardless of later frames.",
    catches=DROP_EXEC_REQUESTS_FAULT,
    **_HTTP2_OPTIONS,
)
async def check_goaway_after_status(gateway: Gateway) -> None:
    """A run that has a status fails without a retry if a later GOAWAY excludes its stream."""
    async with open_dedicated_host(gateway) as host:
        run = await host.pause_run()

        run.stream.http.send_goaway(0)

        expect_failed(await run.turn)
        expect_equal("connections:", len(host.attempts), 1)


@contract(
    "cursor.stream-is-let-go",
    why="An open stream counts toward a limit, and servers penalise clients for resets.",
    catches=DROP_EXEC_REQUESTS_FAULT,
    **_HTTP2_OPTIONS,
)
async def check_stream_release(gateway: Gateway) -> None:
    """A completed run's stream ends normally. After a client disconnect it is cancelled."""
    events: list[Event] = []
    async with open_dedicated_host(gateway) as host:
        completed_run = await host.pause_run()
        completed_run.stream.http.on_event = events.append
        expect_completed(await completed_run.resume_run())

        cancelled_run = await host.pause_run_before_status()
        cancelled_run.turn.cancel()
        await await_with_timeout(cancelled_run.stream.disconnected.wait(), "a reset")

    ended_stream_ids = [event.stream_id for event in events if isinstance(event, StreamEnded)]
    resets = [
        (event.stream_id, event.error_code) for event in events if isinstance(event, StreamReset)
    ]
    expect_equal("the ended streams", ended_stream_ids, [completed_run.stream.id])
    expect_equal("the resets", resets, [(cancelled_run.stream.id, ErrorCodes.CANCEL)])


@contract(
    "cursor.content-length",
    why="Servers send `content-length` on errors, and other runs share the connection.",
    catches=DROP_EXEC_REQUESTS_FAULT,
    **_HTTP2_OPTIONS,
)
async def check_content_length_response(gateway: Gateway) -> None:
    """An error with `content-length` reaches the client, and other runs are unaffected."""
    error_response = connect.build_unary_error(429, "resource_exhausted", "Slow down.")
    headers = {**error_response.headers, "content-length": str(len(error_response.body))}
    async with open_dedicated_host(gateway) as host:
        other_run = await host.pause_run()

        with intercept_first_run(gateway, replace(error_response, headers=headers)):
            expect_status(await gateway.attempt(QUESTION), 429)

        expect_completed(await other_run.resume_run())


@contract(
    "cursor.invalid-header",
    why="HTTP/2 forbids some headers, and the fault lies with the request, not the provider.",
    setup=replace(
        CLEARTEXT_SETUP,
        name="own-line-te",
        settings={**CLEARTEXT_SETUP.settings, "headers": {"te": "gzip"}},
    ),
    catches=SetStatus(502),
    **DEDICATED_HOST_OPTIONS,
)
async def check_forbidden_header(gateway: Gateway) -> None:
    """A configured header that HTTP/2 cannot carry gives status 400."""
    async with open_dedicated_host(gateway):
        turn = await gateway.attempt(QUESTION)

    expect_refused(turn, "header")
    expect_status(turn, 400)


@contract(
    "cursor.data-frames",
    why="All of this is legal, and load balancers and the network do it (RFC 9113, 4.1 and 6.1).",
    catches=DROP_EXEC_REQUESTS_FAULT,
    **_HTTP2_OPTIONS,
)
async def check_data_frame_variants(gateway: Gateway) -> None:
    """DATA may be padded, empty, split anywhere, for a closed stream, or have the reserved bit."""
    async with open_dedicated_host(gateway) as host:
        closed_run = await host.pause_run()
        await closed_run.resume_run()
        run = await host.pause_run(Ending.SILENCE)
        connection = run.stream.http.connection

        def build_data_frame(
            payload: bytes, flags: int = 0, stream_id: int = run.stream.id
        ) -> bytes:
            return encode_frame(FrameType.DATA, stream_id, payload, flags)

        def build_padded_frame(payload: bytes, size_bytes: int, flags: int = 0) -> bytes:
            return build_data_frame(
                bytes([size_bytes]) + payload + bytes(size_bytes), Flag.PADDED | flags
            )

        deltas = {
            letter: encode_update(text=pb.TextValue(text=f"<{letter}>")) for letter in "abcdef"
        }
        connection.send(
            build_padded_frame(deltas["a"], 7)
            + build_padded_frame(b"", 4)
            + build_data_frame(b"")
            + build_padded_frame(deltas["b"], 0)
        )
        connection.send(build_data_frame(deltas["a"], stream_id=closed_run.stream.id))
        connection.send(
            build_data_frame(deltas["c"], stream_id=RESERVED_BIT | run.stream.id)
            + build_data_frame(deltas["d"])[:-1]
        )
        await gateway.registration.script.wait(Until("<c>"))
        connection.send(build_data_frame(deltas["d"])[-1:] + build_data_frame(deltas["e"])[:8])
        await gateway.registration.script.wait(Until("<d>"))
        connection.send(
            build_data_frame(deltas["e"])[8:]
            + build_padded_frame(deltas["f"] + TURN_ENDED + connect.CLEAN_END, 200)
        )

        expect_completed(await run.turn, "<a><b><c><d><e><f>")


@contract(
    "cursor.frame-too-large",
    why="A length that was never agreed means that frame boundaries are lost (RFC 9113, 4.2).",
    catches=DROP_EXEC_REQUESTS_FAULT,
    **_HTTP2_OPTIONS,
)
async def check_oversized_frame(gateway: Gateway) -> None:
    """A frame of 16,384 bytes is read. One byte more fails the turn and ends the connection."""
    async with open_dedicated_host(gateway) as host:
        run = await host.pause_run()
        await run.stream.write(_build_filler_message(_MAX_FRAME_BYTES))
        await run.wait_for_ping()

        oversized_frame = encode_frame(
            FrameType.DATA, run.stream.id, _build_filler_message(_MAX_FRAME_BYTES + 1)
        )
        run.stream.http.connection.send(oversized_frame)

        await run.expect_disconnect()
        expect_failed(await run.turn)
    expect("Traceback" not in gateway.read_log(), "no crash in the log", "a traceback")


async def _consume_window(run: PausedRun, window: int) -> None:
    """Send data until the stream window of `run` is `window`, and wait until it is read."""
    exec_request = ExecRequest(pb.Kv(get=pb.Blob(id=b"unknown")))
    await run.stream.write(
        _build_filler_message(
            run.stream.window - window - len(encode_server_message(kv=exec_request.request))
        )
    )
    await exec_request(run.stream)
    expect(exec_request.has_final_reply, "a response to the request", "none")


@contract(
    "cursor.windows-are-renewed",
    why="A long response would stall, and a window that only grows bounds nothing.",
    catches=DROP_EXEC_REQUESTS_FAULT,
    **_HTTP2_OPTIONS,
)
async def check_window_updates(gateway: Gateway) -> None:
    """A stream's 1 MiB is renewed once over half is read, and the connection's after 1 MiB."""
    async with open_dedicated_host(gateway) as host:
        run = await host.pause_run()
        h2_connection, connection_window = (
            run.stream.http.state_machine,
            _DEFAULT_WINDOW_BYTES + (1 << 30),
        )
        expect_equal("that the server may push:", h2_connection.remote_settings.enable_push, 0)

        half_window = _MIB // 2
        # The remaining stream window, and the expected stream and connection windows after it.
        window_steps = [
            (half_window, (half_window, connection_window - half_window)),
            (half_window - 100, (_MIB, connection_window - half_window - 100)),
            (half_window + 100, (half_window + 100, connection_window - _MIB)),
            (half_window - 1, (_MIB, connection_window)),
        ]

        for window, expected in window_steps * 2:
            await _consume_window(run, window)
            windows = run.stream.window, h2_connection.outbound_flow_control_window
            expect_equal("the stream's and the connection's windows", windows, expected)

        expect_completed(await run.resume_run())


async def _block_gateway_writes(gateway: Gateway, run: PausedRun) -> None:
    """Set the send window to 0 and send two requests: one response is queued and one blocks."""
    run.stream.http.renews_windows = False
    run.stream.http.change_setting(SettingCodes.INITIAL_WINDOW_SIZE, 0)
    await run.stream.write(_BLOB_REQUEST + encode_update(text=pb.TextValue(text="Cold.")))
    await gateway.registration.script.wait(Until("Cold."))
    await run.stream.write(_BLOB_REQUEST)
    await run.wait_for_ping()
    await run.wait_for_ping()


@contract(
    "cursor.server-window-is-kept",
    why="A server ends a connection on which its window is overrun, and waits for every response.",
    catches=DROP_EXEC_REQUESTS_FAULT,
    **_HTTP2_OPTIONS,
)
async def check_send_window(gateway: Gateway) -> None:
    """The gateway sends exactly what the server's window allows, and the remainder later."""
    async with open_dedicated_host(gateway) as host:
        run = await host.pause_run(Text(" Very."))
        sent_bytes = len(run.stream.received_body)
        await _block_gateway_writes(gateway, run)

        run.stream.increase_window(sent_bytes + 1)  # earlier bytes count against the new window
        await run.wait_for_ping()
        expect_equal("bytes in a window of one:", len(run.stream.received_body) - sent_bytes, 1)
        run.stream.http.change_setting(SettingCodes.INITIAL_WINDOW_SIZE, _DEFAULT_WINDOW_BYTES)
        await _consume_window(run, run.stream.window - 100)

        expect_equal(
            "responses:",
            sum(message.kv.id == 900 for message in decode_client_messages(run.stream)),
            2,
        )
        expect_completed(await run.resume_run(), "Cold. Very.")


@contract(
    "cursor.stalled-run-ends",
    why="A server that has ended a run sends no more window updates, so the turn would hang.",
    catches=DROP_EXEC_REQUESTS_FAULT,
    **_HTTP2_OPTIONS,
)
@each(ending={"end": (Text(" Very."), "completed"), "reset": (Ending.EARLY_CLOSE, "failed")})
async def check_blocked_write_release(gateway: Gateway, ending: tuple[Text | Ending, str]) -> None:
    """The turn ends if its run ends or is reset while a write is blocked by flow control."""
    step, status = ending
    async with open_dedicated_host(gateway) as host:
        run = await host.pause_run(step)
        await _block_gateway_writes(gateway, run)

        expect_equal("the turn", (await run.resume_run()).status, status)
        await run.wait_for_ping()
        expect_equal("open streams:", run.stream.http.state_machine.open_inbound_streams, 0)


@contract(
    "cursor.window-is-a-bound",
    why="A provider that ignores flow control would fill the gateway's memory.",
    catches=DROP_EXEC_REQUESTS_FAULT,
    **_HTTP2_OPTIONS,
)
async def check_window_overrun(gateway: Gateway) -> None:
    """A blocked gateway buffers one window. One more byte closes the connection."""
    async with open_dedicated_host(gateway) as host:
        run = await host.pause_run()
        await _block_gateway_writes(gateway, run)
        await run.stream.write(_build_filler_message(run.stream.window))
        await run.wait_for_ping()
        expect_equal("the window", run.stream.window, 0)

        run.stream.http.connection.send(encode_frame(FrameType.DATA, run.stream.id, b"\0"))

        await run.expect_disconnect()
        expect_failed(await run.turn)
