"""Parser from a run's server messages to client events and replies to the service."""

from collections.abc import Callable, Iterable, Iterator

from google.protobuf.message import DecodeError

from reference.adapters.cursor import agent_pb2 as pb
from reference.adapters.cursor import replies
from reference.adapters.cursor.calls import PROVIDER, CallTracker
from reference.adapters.cursor.errors import classify_run_error
from reference.adapters.cursor.request import Run
from reference.adapters.cursor.uplinks import Uplink
from reference.framing.connect import ConnectDecoder, EndFrame, read_message
from reference.model.commands import DuplexParser, Flow, Output, Perform, Timer
from reference.model.errors import build_truncation_error
from reference.model.events import Finish, ReasoningDelta, TextDelta, Usage
from reference.model.limits import Budget
lazy from reference.adapters.cursor.local import LocalTurn

HEARTBEAT_INTERVAL_SECONDS = 5
# No event marks the last call of a batch: the service waits for results. So a batch ends once
# every started call is complete and the stream has been idle for this long.
BATCH_IDLE_TIMEOUT_SECONDS = 0.05
END_FRAME_TIMEOUT_SECONDS = 0.5
_BYTES_PER_TOKEN = 4


class RunParser(DuplexParser):
    """Parses one run. `checkpoint` is the service's latest state, if that covers all output."""

    def __init__(
        self, run: Run, uplink: Uplink, budget: Budget, local_turn: LocalTurn | None
    ) -> None:
        self.text: list[str] = []
        self.calls = CallTracker()
        self.checkpoint: pb.ConversationState | None = None
        self._reasoning_length = 0
        self._has_executed_locally = False
        self.run = run
        self.uplink = uplink
        self._budget = budget
        self._local_turn = local_turn
        self._decoder = ConnectDecoder(budget.limits.event_bytes)
        self._pending_messages: list[bytes] = []
        self._turn_end: pb.Update.TurnEnded | None = None
        self._output_tokens = 0
        self._context_tokens = 0

    @property
    def had_effect(self) -> bool:
        calls = self.calls
        return bool(
            self.text
            or self._reasoning_length
            or self._has_executed_locally
            or calls.unfinished_ids | calls.finished_ids
        )

    def start(self) -> Iterator[Output]:
        yield from self.uplink.start()
        yield Timer("heartbeat", HEARTBEAT_INTERVAL_SECONDS)

    def feed(self, data: bytes) -> Iterator[Output]:
        for frame in self._decoder.feed(data):
            if isinstance(frame, EndFrame):
                yield self._handle_end(frame)
                return
            message = read_message(pb.ServerMessage, frame)
            if text := message.update.text.text:
                yield self._record_text(text)
            else:
                yield from self._dispatch_message(message)
        if self._pending_messages:
            messages, self._pending_messages = self._pending_messages, []
            yield from self.uplink.send_messages(messages)
        if self.calls.finished_ids and self._turn_end is None:
            is_batch_complete = not (self.calls.unfinished_ids or self._decoder.has_partial_frame)
            yield Timer("finish", BATCH_IDLE_TIMEOUT_SECONDS if is_batch_complete else None)

    def close(self) -> Iterable[Output]:
        return ()  # Connect requires an end frame, so the stream is truncated

    def handle_timer(self, name: str) -> Iterator[Output]:
        if name == "finish":
            yield self._build_finish()
        else:
            yield from self.uplink.send_messages([replies.HEARTBEAT])
            yield Timer(name, HEARTBEAT_INTERVAL_SECONDS)

    def _record_text(self, text: str) -> TextDelta:
        self.text.append(text)
        self.checkpoint = None
        return TextDelta(text)

    def _dispatch_message(self, message: pb.ServerMessage) -> Iterable[Output]:
        # A table stored on `self` would be a reference cycle that retains the request.
        handlers: dict[str | None, Callable[[pb.ServerMessage], Iterable[Output]]] = {
            "update": self._handle_update,
            "exec": self._handle_exec,
            "checkpoint": self._handle_checkpoint,
            "blob_request": self._handle_blob_request,
            "query": self._handle_query,
            None: lambda _: (),
        }
        return handlers[message.WhichOneof("kind")](message)

    def _handle_update(self, message: pb.ServerMessage) -> Iterator[Output]:
        update = message.update
        match update_type := update.WhichOneof("kind"):
            case "thinking":
                self._reasoning_length += len(update.thinking.text)
                yield ReasoningDelta(update.thinking.text)
            case "tokens":
                self._output_tokens += update.tokens.count
            case "turn_ended":
                self._turn_end = update.turn_ended
                yield Timer("finish", END_FRAME_TIMEOUT_SECONDS)
            case "call_started" | "call_progress" | "call_completed":
                call_update: pb.Update.Call = getattr(update, update_type)
                call = call_update.tool.mcp.call
                if call.provider == PROVIDER:
                    # Without arguments here, they arrive later in the exec request.
                    is_complete = update_type == "call_completed" and call.arguments
                    yield from (self.calls.complete_call if is_complete else self.calls.start_call)(
                        call_update.id, call
                    )

    def _handle_exec(self, message: pb.ServerMessage) -> Iterator[Output]:
        request = message.exec
        if request.HasField("context"):
            self._pending_messages.append(replies.build_context_reply(request, self.run.context))
        elif request.mcp.provider == PROVIDER:
            yield from self.calls.complete_call(request.mcp.id or f"exec_{request.id}", request.mcp)
        elif self._local_turn is None:
            self._pending_messages += replies.build_exec_failure(request)
        else:
            self._has_executed_locally = True
            yield Perform(self._send_result(self._local_turn.execute_request(request)))

    def _send_result(self, flow: Flow[list[bytes]]) -> Flow[Iterable[Output]]:
        return self.uplink.send_messages((yield from flow))

    def _handle_blob_request(self, message: pb.ServerMessage) -> Iterable[Output]:
        self._pending_messages.append(
            replies.build_blob_reply(message.blob_request, self.run.blobs, self._budget)
        )
        return ()

    def _handle_query(self, message: pb.ServerMessage) -> Iterator[Output]:
        self._pending_messages.append(replies.build_query_reply(message.query))
        if plan := message.query.plan.arguments.text:
            yield self._record_text(f"{plan}\n")

    def _handle_checkpoint(self, message: pb.ServerMessage) -> Iterable[Output]:
        try:
            state = pb.ConversationState.FromString(message.checkpoint)
        except DecodeError:
            self.checkpoint = None  # the response is unaffected; the next turn replays in full
            return ()
        self._context_tokens = state.tokens.used or self._context_tokens
        if self._turn_end is None:  # the service does not resume from a later one
            self.checkpoint = state
        return ()

    def _handle_end(self, end: EndFrame) -> Finish:
        if end.error is not None:
            raise classify_run_error(end.error, self.run.size_bytes // _BYTES_PER_TOKEN)
        if self._turn_end is None and not (self.text or self.calls.finished_ids):
            raise build_truncation_error()
        return self._build_finish()

    def _build_finish(self) -> Finish:
        if self.calls.unfinished_ids:
            raise build_truncation_error()
        return Finish(usage=self._build_usage())

    def _build_usage(self) -> Usage:
        turn_end = self._turn_end or pb.Update.TurnEnded()
        output_tokens = turn_end.output or self._output_tokens
        if turn_end.HasField("input"):
            return Usage(turn_end.input, output_tokens, reasoning=turn_end.reasoning)
        output_tokens = (
            output_tokens or (sum(map(len, self.text)) + self._reasoning_length) // _BYTES_PER_TOKEN
        )
        if self._context_tokens:
            return Usage(max(self._context_tokens - output_tokens, 0), output_tokens)
        return Usage(
            self.run.size_bytes // _BYTES_PER_TOKEN + 1, output_tokens, extra={"estimated": True}
        )
