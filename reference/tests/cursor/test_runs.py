import json
import subprocess
import sys

import pytest
from google.protobuf import json_format, struct_pb2

from reference.adapters.cursor import agent_pb2 as pb
from reference.adapters.cursor.errors import classify_run_error
from reference.adapters.cursor.request import MAX_ROOT_BYTES, MAX_ROOT_COUNT
from reference.adapters.cursor.values import decode_fields, encode_fields, encode_value
from reference.framing.connect import Status, encode_frame
from reference.model.commands import Failure, Send, Timer
from reference.model.errors import CONTEXT_OVERFLOW, Fault, ProxyError, TransportError
from reference.model.events import TextDelta
from reference.tests.cursor.runs import (
    build_cursor_adapter,
    build_messages,
    complete_turn,
    encode_server_message,
    encode_text,
    parse_run_request,
    start_turn,
)

DOCUMENT = {"z": [1, 2.5, None, True, False, 0, ""], "a": {"empty": {}, "none": []}}


def test_values_match_protobuf_encoding():
    assert (
        json_format.MessageToDict(struct_pb2.Value.FromString(encode_value(DOCUMENT))) == DOCUMENT
    )


def test_values_preserve_order_types_and_depth():
    document = DOCUMENT
    for _ in range(100):
        document = {"inner": document}

    assert json.dumps(decode_fields(encode_fields(document))) == json.dumps(document)


def test_number_beyond_double_range_is_rejected():
    with pytest.raises(ProxyError) as exception_info:
        encode_fields({"n": 10**400})

    assert exception_info.value.status == 400


def test_long_history_is_merged_without_loss():
    texts = [f"message {index}." for index in range(401)]

    _, exchange = start_turn(build_cursor_adapter(), build_messages(*texts), "grok-4.5")

    roots, blobs = parse_run_request(exchange).state.roots, exchange.parser().run.blobs
    history_text = b"".join(blobs[root] for root in roots).decode()
    indices = [history_text.index(message) for message in texts[:-1]]
    assert len(roots) <= MAX_ROOT_COUNT
    assert indices == sorted(indices)


def test_oversized_history_returns_context_overflow():
    with pytest.raises(ProxyError) as exception_info:
        start_turn(
            build_cursor_adapter(),
            build_messages("x" * MAX_ROOT_BYTES, "Yes.", "More?"),
            "grok-4.5",
        )

    assert exception_info.value.code == CONTEXT_OVERFLOW


@pytest.mark.parametrize(("input_tokens", "status"), [(500, 429), (150_000, 400)])
def test_unexplained_exhaustion_is_classified_by_request_size(input_tokens, status):
    assert classify_run_error(Status("resource_exhausted", "Error"), input_tokens).status == status


def test_estimated_usage_is_flagged():
    usage = complete_turn(
        *start_turn(build_cursor_adapter(), build_messages("word " * 80)), encode_text("word " * 8)
    ).usage

    assert (usage.input, usage.output, usage.extra) == (101, 10, {"estimated": True})


def test_open_run_sends_heartbeats():
    parser = start_turn(build_cursor_adapter())[1].parser()

    assert list(parser.start()) == [Timer("heartbeat", 5)]
    assert list(parser.handle_timer("heartbeat")) == [
        Send(encode_frame(b"\x3a\0")),
        Timer("heartbeat", 5),
    ]


def test_call_batch_does_not_end_inside_frame():
    parser = start_turn(build_cursor_adapter())[1].parser()
    first_frame, second_frame = (
        encode_server_message(
            exec=pb.Exec(mcp=pb.McpCall(name="client_ls", provider="wireproof", id=call_id))
        )
        for call_id in "ab"
    )

    assert list(parser.feed(first_frame + second_frame[:9]))[-1] == Timer("finish", None)
    assert list(parser.feed(second_frame[9:]))[-1] == Timer("finish", 0.05)


def test_plan_is_emitted_as_text():
    query = pb.Query(id=3, plan=pb.Query.Plan(arguments=pb.Note(text="1. Look.")))

    text_event, send_command = (
        start_turn(build_cursor_adapter())[1].parser().feed(encode_server_message(query=query))
    )

    assert text_event == TextDelta("1. Look.\n")
    assert pb.ClientMessage.FromString(send_command.data[5:]).query_result.plan.result.HasField(
        "success"
    )


@pytest.mark.parametrize(
    ("fault", "retry_count"), [(Fault.CONNECT, 2), (Fault.RESET, 0), (Fault.TIMEOUT, 0)]
)
def test_http2_retries_only_connect_failure(fault, retry_count):
    _, exchange = start_turn(build_cursor_adapter())
    failure = Failure(TransportError(fault), exchange.request, None, False)

    assert sum(exchange.rules[0](failure) is not None for _ in range(5)) == retry_count


def test_missing_token_sends_no_request():
    with pytest.raises(ProxyError, match="apiKey"):
        start_turn(build_cursor_adapter(apiKey=""))


@pytest.mark.requirement("CURSOR-12")
@pytest.mark.parametrize(
    ("settings", "loaded_modules"),
    [
        ({"nativeLocalExec": "codex-sandbox"}, "False False"),
        ({"nativeLocalExec": "on"}, "True False"),
    ],
)
def test_disabled_local_features_are_not_imported(settings, loaded_modules):
    script = (
        "import sys\n"
        "from reference.tests.cursor.runs import feed_exec_request\n"
        f"feed_exec_request({settings})\n"
        "print('reference.adapters.cursor.local' in sys.modules, 'mcp' in sys.modules)"
    )

    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True).strip() == loaded_modules
    )
