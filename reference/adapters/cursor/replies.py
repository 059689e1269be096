"""Replies to the service's requests. Each request needs one, or the turn hangs."""

from reference.adapters.cursor import agent_pb2 as pb
from reference.adapters.cursor.history import Blobs
from reference.model.limits import Budget

HEARTBEAT = pb.ClientMessage(heartbeat=pb.Nothing()).SerializeToString()
REJECTION_MESSAGE = (
    "Built-in tools are switched off here. Use the client's tools, whose names start client_."
)


def build_blob_reply(request: pb.BlobRequest, blobs: Blobs, budget: Budget) -> bytes:
    """Apply the get or set `request` to `blobs`, and return the reply."""
    message = pb.ClientMessage()
    result = message.blob_result
    result.id = request.id
    if request.HasField("set"):
        blob_id, data = request.set.id, request.set.data
        budget.reserve_bytes(len(blob_id) + len(data))
        blobs[blob_id] = data
        result.set.SetInParent()
    elif (blob := blobs.get(request.get.id)) is None:
        result.get.SetInParent()
    else:
        result.get.data = blob
    return message.SerializeToString()


def build_context_reply(request: pb.Exec, context: pb.Context) -> bytes:
    """Return the reply that supplies `context` for `request`."""
    message = pb.ClientMessage(exec_result=pb.ExecResult(id=request.id, exec_id=request.exec_id))
    message.exec_result.context.success.context.CopyFrom(context)
    return message.SerializeToString()


def build_exec_close(request: pb.Exec) -> bytes:
    """Return the message that closes the stream of `request`."""
    control = pb.ExecControl(close=pb.ExecControl.About(id=request.id))
    return pb.ClientMessage(exec_control=control).SerializeToString()


def build_exec_failure(request: pb.Exec, reason: str = REJECTION_MESSAGE) -> list[bytes]:
    """Return the messages that fail `request` with `reason`. They suit every request type."""
    control = pb.ExecControl(throw=pb.ExecControl.About(id=request.id, error=reason))
    return [pb.ClientMessage(exec_control=control).SerializeToString(), build_exec_close(request)]


def build_query_reply(query: pb.Query) -> bytes:
    """Return the reply to `query`. Any that requires user interaction is rejected."""
    result = pb.QueryResult(id=query.id)
    query_type = query.WhichOneof("kind")
    if query_type == "plan":
        result.plan.result.success.SetInParent()
    elif query_type == "question":
        result.question.result.rejected.text = "Put the question to the user in your answer."
    elif query_type is not None:
        getattr(result, query_type).rejected.text = REJECTION_MESSAGE
    return pb.ClientMessage(query_result=result).SerializeToString()
