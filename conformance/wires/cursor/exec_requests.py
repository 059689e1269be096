"""Requests that the service sends to its client during a reply, and the client's replies."""

import asyncio
from contextlib import suppress
from itertools import count
from typing import Any

from conformance.codecs.connect import parse_message
from conformance.model.http_stream import HttpStream
from conformance.model.script import DuplexStep
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.channel import Channel

_REPLY_TIMEOUT_SECONDS = 8
_request_ids = count(1_000_000)


class ExecRequest:
    """A server-initiated request. Add `step` to a reply; `replies` then contains the responses."""

    def __init__(self, request: pb.Exec | pb.Query | pb.Kv) -> None:
        self.request = request
        self.replies: list[pb.ClientMessage] = []
        self.step = DuplexStep(self)
        request.id = next(_request_ids)

    @property
    def has_final_reply(self) -> bool:
        return any(map(_is_final, self.replies))

    @property
    def success_payload(self) -> bytes | None:
        """The result's success message, undecoded, if the gateway reported one."""
        for reply in self.replies:
            result = getattr(reply.exec, reply.exec.WhichOneof("result") or "read")
            if isinstance(result, pb.ExecReply.Outcome) and result.HasField("success"):
                return result.success
        return None

    @property
    def error_text(self) -> str:
        """The error text of the generic `throw` replies, which are valid for every request type."""
        return "".join(reply.control.throw.error for reply in self.replies)

    async def __call__(self, stream: HttpStream) -> None:
        channel = Channel(stream)
        fields: dict[str, Any] = {self.request.DESCRIPTOR.name.lower(): self.request}
        await channel.send(pb.ServerMessage(**fields))
        with suppress(TimeoutError):
            async with asyncio.timeout(_REPLY_TIMEOUT_SECONDS):
                while not self.has_final_reply and (payloads := await channel.read()):
                    messages = (parse_message(pb.ClientMessage, payload) for payload in payloads)
                    self.replies += (
                        message
                        for message in messages
                        if message and _get_request_id(message) == self.request.id
                    )


def build_exec_request(**fields: Any) -> ExecRequest:
    """Build an exec request with the `pb.Exec` `fields`."""
    return ExecRequest(pb.Exec(exec_id="exec-request", **fields))


def _get_request_id(message: pb.ClientMessage) -> int:
    control = message.control
    return max(
        part.id for part in (message.exec, message.kv, message.query, control.throw, control.close)
    )


def _is_final(message: pb.ClientMessage) -> bool:
    """Return whether `message` is the last reply. A shell stream ends on exit or rejection."""
    if message.exec.HasField("shell_stream"):
        return message.exec.shell_stream.WhichOneof("event") in ("exit", None)
    return True
