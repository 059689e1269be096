"""Rendering of a reply as Cursor's server messages."""

import hashlib
from collections.abc import Iterator
from typing import Any, ClassVar

from conformance.codecs import connect
from conformance.model.json_data import encode_json
from conformance.model.script import (
    Ending,
    Fault,
    Frame,
    Noise,
    Reply,
    Stop,
    StreamError,
    Text,
    Thinking,
    ToolCall,
)
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.run import Run
from conformance.wires.cursor.values import encode_members
from conformance.wires.rendering import Frames, Renderer
from conformance.wires.upstream_request import UpstreamRequest

_CONTEXT_WINDOW_TOKENS = 200_000
_FIRST_EXEC_ID = 100
# Values of aiserver.v1.ErrorDetails, which are more specific than the Connect code.
_ERROR_DETAIL_CODES = {
    Fault.CONTEXT_OVERFLOW: 43,
    Fault.UNAUTHENTICATED: 1,
    Fault.RATE_LIMITED: 50,
    Fault.QUOTA_SPENT: 10,
    Fault.OVERLOADED: 63,
}


def encode_server_message(**fields: Any) -> bytes:
    """Encode a server message with `fields`."""
    return connect.encode_frame(pb.ServerMessage(**fields))


def encode_update(**fields: Any) -> bytes:
    """Encode an interaction update with `fields`, for wire-specific scripts."""
    return encode_server_message(update=pb.Update(**fields))


TURN_ENDED = encode_update(turn_ended=pb.Update.Ended())


def encode_error_frame(fault: Fault, message: str) -> bytes:
    """Encode the end frame for `fault` with `message`."""
    code = "resource_exhausted" if fault is Fault.CONTEXT_OVERFLOW else connect.CODES[fault]
    details = {"aiserver.v1.ErrorDetails": pb.ErrorDetails(error=_ERROR_DETAIL_CODES.get(fault, 0))}
    return connect.encode_error_frame(
        code, message, details if fault in _ERROR_DETAIL_CODES else None
    )


def build_call_args(run: Run, call: ToolCall, *, include_arguments: bool = True) -> pb.McpArgs:
    """Build the MCP arguments of `call`, with the provider that `run` declared for its tool."""
    tools = run.tools
    matching_tools = (tool for tool in tools if (tool.tool_name or tool.name) == call.name)
    tool = next(matching_tools, None) or pb.Tool(
        name=call.name, tool_name=call.name, provider=tools[0].provider if tools else ""
    )
    arguments = call.arguments if include_arguments and isinstance(call.arguments, dict) else {}
    return pb.McpArgs(
        name=tool.name,
        tool_name=tool.tool_name,
        provider=tool.provider,
        call_id=call.id,
        arguments=encode_members(arguments),
    )


class RunRenderer(Renderer):
    """Announces calls as they are generated, and sends their exec requests at the end."""

    content_type = connect.STREAM_TYPE
    stop_reasons: ClassVar = dict.fromkeys(Stop, "turn_ended")
    tool_stop_reason = "waits"

    def __init__(self, upstream_request: UpstreamRequest, reply: Reply) -> None:
        super().__init__(upstream_request, reply)
        self._run: Run = upstream_request.body
        self._text_parts: list[str] = []
        self._calls: list[ToolCall] = []
        self._blobs: dict[bytes, bytes] = {}

    def render_text(self, step: Text) -> Frames:
        self._text_parts.append(step.text)
        return [encode_update(text=pb.TextValue(text=delta)) for delta in step.deltas]

    def render_thinking(self, step: Thinking) -> Frames:
        return [encode_update(thinking=pb.TextValue(text=delta)) for delta in step.deltas]

    def render_call(self, step: ToolCall) -> Iterator[bytes]:
        if not step.truncated:
            self._calls.append(step)
        call = pb.ToolCall(
            mcp=pb.ToolCall.Mcp(args=build_call_args(self._run, step, include_arguments=False))
        )
        yield encode_update(call_started=pb.Update.Call(call_id=step.id, call=call))
        partial_arguments = ""
        for fragment in step.argument_fragments:
            partial_arguments += fragment
            partial_call = pb.Update.PartialCall(
                call_id=step.id, call=call, partial_arguments=partial_arguments
            )
            yield encode_update(partial_call=partial_call)

    def render_noise(self, step: Noise) -> Frames:
        match step:
            case Noise.KEEP_ALIVE:
                return [encode_update(heartbeat=pb.Empty())]
            case Noise.UNKNOWN_EVENT:
                return [encode_update(unknown_variant=pb.TextValue(text="a new kind of update"))]
            case Noise.MALFORMED_FRAME:
                return [connect.encode_frame(connect.NOT_PROTOBUF)]

    def render_frame(self, step: Frame) -> bytes:
        return connect.encode_frame(step.payload)

    def render_error(self, step: StreamError) -> Frames:
        return [encode_error_frame(step.fault, step.message)]

    def render_end(self, stop_reason: str) -> Frames:
        usage = self.reply.usage
        if usage:
            yield encode_update(tokens=pb.Update.Count(tokens=usage.output))
        yield from self._render_checkpoint()
        for request_id, call in enumerate(self._calls, _FIRST_EXEC_ID):
            args = build_call_args(self._run, call)
            yield encode_server_message(
                exec=pb.Exec(id=request_id, exec_id=f"exec-{request_id}", mcp=args)
            )
        if self._calls:
            # The service now waits for tool results, which a gateway does not have.
            yield Ending.SILENCE
            return
        turn_end = pb.Update.Ended()
        if usage:
            turn_end = pb.Update.Ended(
                input=usage.input, output=usage.output, reasoning=usage.reasoning or None
            )
        yield encode_update(turn_ended=turn_end)
        yield connect.CLEAN_END

    def _render_checkpoint(self) -> Iterator[bytes]:
        """Yield the blobs of this turn for the client to store, then the updated state."""
        request, usage = self._run.request, self.reply.usage
        state = pb.State()
        state.CopyFrom(request.state)
        turn = pb.Turn.Agent()
        if request.action.HasField("send_message"):
            user_message = request.action.send_message.message
            state.roots.append(self._store_root("user", user_message.text))
            turn.user_message = self._store_blob(user_message.SerializeToString())
        if text := "".join(self._text_parts):
            state.roots.append(self._store_root("assistant", text))
            turn.steps.append(
                self._store_blob(pb.Step(text=pb.TextValue(text=text)).SerializeToString())
            )
        state.turns.append(self._store_blob(pb.Turn(agent=turn).SerializeToString()))
        state.marks.append(f"checkpoint-{len(state.marks) + 1}")
        if usage:
            state.tokens.CopyFrom(
                pb.Tokens(used=usage.input + usage.output, limit=_CONTEXT_WINDOW_TOKENS)
            )
        for request_id, (blob_id, data) in enumerate(
            self._blobs.items(), self._run.blob_request_count + 1
        ):
            yield encode_server_message(kv=pb.Kv(id=request_id, set=pb.Blob(id=blob_id, data=data)))
        yield encode_server_message(checkpoint=state)

    def _store_root(self, role: str, text: str) -> bytes:
        return self._store_blob(
            encode_json({"role": role, "content": [{"type": "text", "text": text}]})
        )

    def _store_blob(self, data: bytes) -> bytes:
        blob_id = hashlib.sha256(data).digest()
        self._blobs[blob_id] = data
        return blob_id
