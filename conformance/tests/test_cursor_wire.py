from conformance.codecs import connect
from conformance.model.http import Request
from conformance.model.script import Ending, Fault, Reply, StreamError, Text, Thinking, ToolCall
from conformance.wires.cursor import RUN_PATH, WIRE
from conformance.wires.cursor import agent_pb2 as pb


def parse_messages(*messages):
    body = b"".join(map(connect.encode_frame, messages))
    return WIRE.parse_request(
        Request("POST", RUN_PATH, {"content-type": connect.STREAM_TYPE}, body)
    )


def build_run_message(*roots):
    action = pb.Action(send_message=pb.Action.SendMessage(message=pb.UserMessage(text="Hi")))
    model = pb.ModelDetails(id="composer-2")
    return pb.ClientMessage(
        run=pb.RunRequest(state=pb.State(roots=roots), action=action, model_details=model)
    )


def find_violated_rules(upstream_request):
    return [
        violation.rule
        for violation in WIRE.validate_request(upstream_request, "default", live=True)
    ]


def round_trip_reply(reply):
    return WIRE.parse_response(WIRE.render_reply(parse_messages(build_run_message()), reply).body)


def test_missing_blob_violates_cu1():
    blob_reply = pb.KvReply.GetResult(data=b'{"role":"system","content":"Be brief."}')
    request_with_blob = parse_messages(
        build_run_message(b"id"), pb.ClientMessage(kv=pb.KvReply(id=1, get_result=blob_reply))
    )
    request_without_blob = parse_messages(
        build_run_message(b"id"),
        pb.ClientMessage(kv=pb.KvReply(id=1, get_result=pb.KvReply.GetResult())),
    )

    assert (find_violated_rules(request_with_blob), request_with_blob.prompt.said_by("system")) == (
        [],
        "Be brief.",
    )
    assert find_violated_rules(request_without_blob) == ["CU1"]


def test_stream_without_run_violates_cu0():
    heartbeat = pb.ClientMessage(heartbeat=pb.Empty())
    for messages in ([], [connect.NOT_PROTOBUF], [heartbeat, build_run_message()]):
        assert find_violated_rules(parse_messages(*messages)) == ["CU0"]


def test_rendered_reply_round_trips():
    arguments = {"n": 3, "deep": [{"none": None, "flag": False}]}

    answer = round_trip_reply(
        Reply(Thinking("Hm."), Text("Cold", "."), ToolCall("look", arguments))
    )

    assert (answer.status, answer.reasoning, answer.text) == ("completed", "Hm.", "Cold.")
    assert [call.arguments for call in answer.calls] == [arguments]
    assert round_trip_reply(Reply(Text("Col"), Ending.CLEAN_EOF)).status == "cut"
    assert round_trip_reply(Reply(StreamError("No.", Fault.OVERLOADED))).error.code == "unavailable"


def test_corrupt_frame_transcript_is_bounded():
    for corrupt_frame in connect.CorruptFrame:
        assert len(WIRE.format_body(corrupt_frame.data, from_gateway=False)) < 2000
