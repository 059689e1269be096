"""The provider's state of one run: the request, and the blobs that it references."""

from collections.abc import Iterator

from google.protobuf.message import Message

from conformance.codecs.connect import parse_message, split_frames
from conformance.wires.cursor import agent_pb2 as pb

_CONTEXT_REQUEST = pb.ServerMessage(exec=pb.Exec(id=1, exec_id="context", context=pb.Empty()))


class Run:
    """A run, assembled from the gateway's messages.

    Server requests depend only on those messages, so a recorded body can be parsed again. `blobs`
    maps an id to None if the gateway did not return the blob.
    """

    def __init__(self) -> None:
        self.first_message: pb.ClientMessage | None = None
        self.blobs: dict[bytes, bytes | None] = {}
        self.context: pb.Context | None = None
        self.undecodable_count = 0
        self.blob_request_count = 0
        self._pending_blob_ids: dict[int, bytes] = {}
        self._is_context_pending = False

    @property
    def request(self) -> pb.RunRequest:
        return self.first_message.run if self.first_message else pb.RunRequest()

    @property
    def is_complete(self) -> bool:
        return (
            self.first_message is not None
            and not self._pending_blob_ids
            and not self._is_context_pending
        )

    @property
    def model(self) -> str:
        return self.request.requested_model.id or self.request.model_details.id

    @property
    def tools(self) -> list[pb.Tool]:
        return list(self.request.tools.tools or (self.context.tools if self.context else ()))

    def process_message(self, payload: bytes | None) -> list[pb.ServerMessage]:
        """Process the gateway's message `payload`, and return the resulting server requests."""
        message = parse_message(pb.ClientMessage, payload)
        if message is None:
            self.undecodable_count += 1
            message = pb.ClientMessage()
        if self.first_message is None:
            self.first_message = message
            # A client that has not declared its tools may be waiting for a context request.
            self._is_context_pending = message.HasField("run") and not message.run.HasField("tools")
            return [_CONTEXT_REQUEST] * self._is_context_pending + self._request_blobs()
        if message.HasField("kv") and message.kv.id in self._pending_blob_ids:
            blob_reply = message.kv.get_result
            self.blobs[self._pending_blob_ids.pop(message.kv.id)] = (
                blob_reply.data if blob_reply.HasField("data") else None
            )
            return [] if self._pending_blob_ids else self._request_blobs()
        if message.HasField("exec") or message.HasField("control"):
            self._is_context_pending = False
            if message.exec.HasField("context"):
                self.context = message.exec.context.success.context
        return []

    def parse_blob[M: Message](self, message_class: type[M], blob_id: bytes) -> M:
        """Parse the blob `blob_id` as `message_class`, or return an empty message."""
        return parse_message(message_class, self.blobs.get(blob_id)) or message_class()

    def parse_turns(self) -> list[pb.Turn.Agent]:
        """Return the agent turns of the run's history."""
        return [self.parse_blob(pb.Turn, blob_id).agent for blob_id in self.request.state.turns]

    def _request_blobs(self) -> list[pb.ServerMessage]:
        blob_requests = []
        for blob_id in list(self._list_blob_ids()):
            if blob_id and blob_id not in self.blobs:
                self.blob_request_count += 1
                self.blobs[blob_id] = None
                self._pending_blob_ids[self.blob_request_count] = blob_id
                blob_requests.append(
                    pb.ServerMessage(kv=pb.Kv(id=self.blob_request_count, get=pb.Blob(id=blob_id)))
                )
        return blob_requests

    def _list_blob_ids(self) -> Iterator[bytes]:
        yield from self.request.state.roots
        yield from self.request.state.turns
        messages = [self.request.action.send_message.message]
        for turn in self.parse_turns():
            yield turn.user_message
            yield from turn.steps
            messages.append(self.parse_blob(pb.UserMessage, turn.user_message))
        for message in messages:
            yield from (image.blob_id for image in message.selection.images)


def parse_run(body: bytes) -> Run:
    """Reconstruct a run from the recorded request `body`."""
    run = Run()
    for envelope in split_frames(body)[0]:
        run.process_message(envelope.payload)
    return run
