"""Helpers that run Cursor turns without sockets."""

import pytest

from reference.adapters.cursor import CursorAdapter
from reference.adapters.cursor import agent_pb2 as pb
from reference.framing.connect import encode_frame
from reference.model.events import Finish
from reference.model.limits import Budget
from reference.model.request import Assistant, Request, Text, User
from reference.tests.flows import build_adapter

END_STREAM_FRAME = b"\x02\0\0\0\x02{}"


def build_cursor_adapter(**settings):
    return build_adapter(CursorAdapter, **{"apiKey": "secret-token", **settings})


def encode_server_message(**fields):
    return encode_frame(pb.ServerMessage(**fields).SerializeToString())


def encode_update(**fields):
    return encode_server_message(update=pb.Update(**fields))


def encode_text(content):
    return encode_update(text=pb.Note(text=content))


TURN_ENDED = encode_update(turn_ended=pb.Update.TurnEnded())


def encode_checkpoint():
    blob_frame = encode_server_message(
        blob_request=pb.BlobRequest(id=1, set=pb.Blob(id=b"kept", data=b"{}"))
    )
    return blob_frame + encode_server_message(
        checkpoint=pb.ConversationState(roots=[b"kept"]).SerializeToString()
    )


def build_messages(*texts):
    return [
        (Assistant if index % 2 else User)([Text(content)]) for index, content in enumerate(texts)
    ]


def start_turn(adapter, messages=None, model="composer-2", **fields):
    request = Request(model=model, messages=messages or build_messages("Hi"), **fields)
    flow = adapter.run_turn(request, Budget())
    return flow, next(flow)


def parse_run_request(exchange):
    return pb.ClientMessage.FromString(exchange.request.body[5:]).run_request


def is_resumed(exchange):
    return b"kept" in parse_run_request(exchange).state.roots


def complete_turn(flow, exchange, data):
    *_, finish = exchange.parser().feed(data + TURN_ENDED + END_STREAM_FRAME)
    assert type(finish) is Finish
    with pytest.raises(StopIteration):
        flow.send(finish)
    return finish


def feed_exec_request(settings):
    parser = start_turn(build_cursor_adapter(**settings))[1].parser()
    list(parser.feed(encode_server_message(exec=pb.Exec(id=1))))
