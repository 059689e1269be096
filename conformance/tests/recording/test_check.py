"""`wireproof check`, and the comparison that it shares with replay."""

import pytest

from conformance.clients.base import Grammar
from conformance.codecs import connect, sse
from conformance.model.json_data import encode_json
from conformance.recording.cassette import End
from conformance.recording.drift import find_drift
from conformance.recording.files import SHIPPED_DIRECTORY
from conformance.recording.recordings import load_recordings
from conformance.registry.offline_checks import get_grammar_contract
from conformance.tests.recording.samples import (
    DEVIN_URL,
    PROTOBUF_HEADERS,
    build_chunk,
    build_exchange,
    build_request_body,
    build_stream,
    dump_as_cassette,
    invoke_cli,
    write_file,
)

GATEWAY_URL = "http://127.0.0.1:4000/v1/chat/completions"
TOOLS = [{"type": "function", "function": {"name": "f", "parameters": {"type": "object"}}}]


def run_check(tmp_path, *interactions, options=()):
    for index, interaction in enumerate(interactions):
        write_file(tmp_path / f"{index}.yaml", dump_as_cassette(interaction))
    return invoke_cli("check", tmp_path, *options)


def build_client_exchange(chunks=None, **fields):
    return build_exchange(chunks, url=GATEWAY_URL, **{"started": 100.0} | fields)


def build_upstream_exchange(chunks=None, **fields):
    return build_exchange(chunks, **{"started": 100.05} | fields)


def build_call_stream(*arguments):
    fragments = [
        {
            "index": index,
            "id": f"call_{index}",
            "type": "function",
            "function": {"name": "f", "arguments": arguments_text},
        }
        for index, arguments_text in enumerate(arguments)
    ]
    first_chunk = build_chunk({"role": "assistant", "tool_calls": fragments})
    return [first_chunk, build_chunk({}, "tool_calls"), sse.DONE]


def test_lossless_gateway_passes(tmp_path):
    retried_exchange = build_upstream_exchange(
        [b'{"error": {"message": "Busy."}}'], status=503, started=100.01
    )

    result = run_check(
        tmp_path,
        build_client_exchange(build_stream("Hi there.")),
        retried_exchange,
        build_upstream_exchange(),
        options=["--strict"],
    )

    assert result.exit_code == 0, result.output
    assert "1 turn seen on both sides" in result.output


@pytest.mark.parametrize(
    ("client", "provider", "rule"),
    [
        (build_client_exchange(build_stream("Hi")), build_upstream_exchange(), "lost.answer"),
        (build_client_exchange(build_stream("Hithere.")), build_upstream_exchange(), "lost.answer"),
        (
            build_client_exchange(build_stream("Hi there.", "Hi there.")),
            build_upstream_exchange(),
            "lost.answer",
        ),
        (
            build_client_exchange(build_stream("Hi")),
            build_upstream_exchange(build_stream("Hi", finish_reason=None), ending=End.TRUNCATED),
            "lost.answer",
        ),
        (
            build_client_exchange(build_stream("Hi")),
            build_upstream_exchange(build_stream("Hi", finish_reason="length")),
            "lost.answer",
        ),
        (
            build_client_exchange(build_call_stream('{"a":1}')),
            build_upstream_exchange(build_call_stream('{"a":2}')),
            "lost.answer",
        ),
        (
            build_client_exchange(build_call_stream('{"a":1}', '{"a":1}')),
            build_upstream_exchange(build_call_stream('{"a":1}', '{"a":2}')),
            "lost.answer",
        ),
        (
            build_client_exchange(build_call_stream('{"a":1}', '{"a":1}')),
            build_upstream_exchange(build_call_stream('{"a":1}')),
            "lost.answer",
        ),
        (
            build_client_exchange(build_call_stream('{"a":1}')),
            build_upstream_exchange(build_call_stream('{"a":1}', '{"a":1}')),
            "lost.answer",
        ),
        (
            build_client_exchange(body=build_request_body(tools=TOOLS)),
            build_upstream_exchange(),
            "lost.request",
        ),
        (
            build_client_exchange(body=build_request_body("Hello?\nAnd more.")),
            build_upstream_exchange(),
            "lost.request",
        ),
    ],
)
def test_lost_content_is_reported(tmp_path, client, provider, rule):
    result = run_check(tmp_path, client, provider)

    assert (result.exit_code, f"FAIL {rule}" in result.output) == (1, True), result.output


def test_parallel_call_order_is_ignored(tmp_path):
    result = run_check(
        tmp_path,
        build_client_exchange(build_call_stream('{"a":2}', '{"a":1}')),
        build_upstream_exchange(build_call_stream('{"a":1}', '{"a":2}')),
    )

    assert result.exit_code == 0, result.output


def test_capture_without_timestamps_is_paired_by_gateway_address(tmp_path):
    exchanges = (
        build_client_exchange(build_stream("Hi"), started=None),
        build_upstream_exchange(started=None),
    )

    assert run_check(tmp_path, *exchanges).exit_code == 0
    assert run_check(tmp_path, *exchanges, options=["--gateway", "127.0.0.1:4000"]).exit_code == 1
    assert run_check(tmp_path, *exchanges, options=["--gateway", "127.0.0.1:1"]).exit_code == 2


def test_non_overlapping_exchanges_are_not_paired(tmp_path):
    assert (
        run_check(
            tmp_path,
            build_client_exchange(build_stream("Hi")),
            build_upstream_exchange(started=109.0),
        ).exit_code
        == 0
    )


def test_grammar_is_checked_unless_client_disconnected(tmp_path):
    unterminated_stream = build_stream("Hi", finish_reason=None)

    assert (
        "FAIL grammar.terminal" in run_check(tmp_path, build_exchange(unterminated_stream)).output
    )
    assert (
        run_check(tmp_path, build_exchange(unterminated_stream, ending=End.ABANDONED)).exit_code
        == 0
    )


@pytest.mark.parametrize("rule", Grammar)
def test_grammar_rule_maps_to_contract(rule):
    assert get_grammar_contract(rule).id.startswith(f"grammar.{rule}")


def test_request_is_validated_against_provider_rules(tmp_path):
    orphan_result = {"role": "tool", "tool_call_id": "call_1", "content": "x"}
    body = encode_json({"model": "m", "stream": True, "messages": [orphan_result]})

    assert run_check(tmp_path, build_exchange(body=body)).exit_code == 1


def test_drift_is_listed_without_failing(tmp_path):
    chunks = [build_chunk({"role": "assistant", "aroma": {"note": "citrus"}}), *build_stream("Hi")]
    unknown_event_exchange = build_exchange(
        [
            sse.encode_event({"type": "weather"}),
            sse.encode_event({"delta": {"stop_reason": "nap"}, "type": "message_delta"}),
            sse.encode_event({"type": "message_stop"}),
        ],
        url="https://api.example.com/v1/messages",
    )
    unknown_field = connect.encode_frame(b"\xf8\x3e\x01") + connect.CLEAN_END
    protobuf_exchange = build_exchange(
        [unknown_field], url=DEVIN_URL, response_headers=PROTOBUF_HEADERS
    )

    result = run_check(tmp_path, build_exchange(chunks))
    drift = [
        find_drift(recording)
        for recording in load_recordings(
            write_file(tmp_path / "b", dump_as_cassette(unknown_event_exchange, protobuf_exchange))
        )
    ]

    assert (result.exit_code, "field choices.delta.aroma" in result.output) == (0, True)
    assert "note" not in result.output
    assert drift == [{"event weather", "stop reason nap"}, {"field 1007 of ChatResponse"}]


def test_corrupt_frame_error_names_interaction(tmp_path):
    corrupt_exchange = build_exchange(
        [connect.CorruptFrame.BAD_GZIP.data], url=DEVIN_URL, response_headers=PROTOBUF_HEADERS
    )

    result = run_check(tmp_path, corrupt_exchange)

    assert result.exit_code == 2
    assert "interaction 0: a compressed body is corrupt" in result.output


def test_mock_output_has_no_drift():
    synthetic_recordings = [
        recording
        for recording in load_recordings(SHIPPED_DIRECTORY)
        if recording.path.name.startswith("synthetic")
    ]

    assert {
        recording.location: drift
        for recording in synthetic_recordings
        if (drift := find_drift(recording))
    } == {}
