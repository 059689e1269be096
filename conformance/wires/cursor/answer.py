"""Parsing of a recorded stream of server messages."""

from conformance.codecs.connect import parse_message, split_frames
from conformance.model.answer import Answer, Status, Usage, parse_error
from conformance.model.conversation import Call, Item, ReasoningBlock, assistant
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.request import parse_call


def parse_response(body: bytes) -> Answer:
    """Parse the response `body`."""
    envelopes, _ = split_frames(body)
    decoded_messages = [
        parse_message(pb.ServerMessage, frame.payload) for frame in envelopes if not frame.is_end
    ]
    messages = [message for message in decoded_messages if message]
    updates = [message.update for message in messages]
    items: list[Item] = []
    if thinking := "".join(update.thinking.text for update in updates):
        items.append(ReasoningBlock(thinking))
    if text := "".join(update.text.text for update in updates):
        items.append(assistant(text))
    calls: list[Call] = [
        parse_call(message.exec.mcp) for message in messages if message.exec.HasField("mcp")
    ]
    turn_end = next(
        (update.turn_ended for update in updates if update.HasField("turn_ended")), None
    )
    error = next((envelope.error for envelope in envelopes if envelope.is_end), None)
    has_failed = error or None in decoded_messages
    status: Status = "failed" if has_failed else "completed" if turn_end or calls else "cut"
    return Answer(
        [*items, *calls],
        status,
        usage=Usage(turn_end.input, turn_end.output, reasoning=turn_end.reasoning)
        if turn_end and turn_end.HasField("input")
        else None,
        error=parse_error(error) if error else None,
    )
