"""Replay and `wireproof check` apply the rules of the other contracts to irregular captures."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from conformance.codecs import sse
from conformance.model.conversation import Prompt
from conformance.model.http import Request, Response
from conformance.model.script import Noise, Reply, Text
from conformance.recording.cassette import Interaction
from conformance.recording.recordings import Recording
from conformance.tests.recording.samples import (
    build_exchange,
    build_stream,
    dump_as_cassette,
    dump_as_har,
    invoke_cli,
    run_replay,
    write_file,
)
from conformance.wires import WIRE_NAMES, get_wire
from conformance.wires.upstream_request import UpstreamRequest

GATEWAY_URL = "http://127.0.0.1:4000/v1/chat/completions"
VALID_STREAM = build_stream("Hi ", "there.")
IRREGULAR_STREAMS = {
    "unparsable-frame": [*VALID_STREAM[:2], b'data: {"choices": [{"del\n\n', *VALID_STREAM[2:]],
    "tool-stop-without-call": build_stream("Hi.", finish_reason="tool_calls"),
}


def test_reference_passes_replay_of_irregular_captures(tmp_path):
    for name, chunks in IRREGULAR_STREAMS.items():
        write_file(tmp_path / "in" / f"{name}.yaml", dump_as_cassette(build_exchange(chunks)))

    process = run_replay(tmp_path / "in", " or ".join(IRREGULAR_STREAMS), tmp_path / "out.json")

    assert process.returncode == 0, process.stdout
    assert "replay.failure[openai-chat-unparsable-frame]" in (tmp_path / "out.json").read_text()


@pytest.mark.parametrize("wire_name", WIRE_NAMES)
def test_unparsable_frame_prevents_completion(wire_name):
    wire, request = get_wire(wire_name), Request("POST", "/?alt=sse")
    upstream_request = UpstreamRequest(request, {}, Prompt([], stream=True))
    if wire.is_duplex:
        upstream_request = wire.parse_request(request)

    def get_status(*steps):
        body = wire.render_reply(upstream_request, Reply(Text("Cold"), *steps)).body
        interaction = Interaction("", request, Response(200, {}, body))
        return Recording(Path(), 0, wire, interaction).answer.status

    assert get_status() == "completed"
    assert get_status(Noise.MALFORMED_FRAME) in ("failed", "cut")


def run_check(directory, client_chunks, upstream_chunks):
    client_exchange = build_exchange(client_chunks, url=GATEWAY_URL, started=100.0)
    upstream_exchange = build_exchange(upstream_chunks, started=100.05)
    capture = dump_as_cassette(client_exchange, upstream_exchange)
    return invoke_cli("check", "--strict", write_file(directory / "capture.yaml", capture))


@pytest.mark.parametrize("name", IRREGULAR_STREAMS)
def test_check_accepts_error_for_irregular_stream(tmp_path, name):
    error_event = sse.encode_event({"error": {"message": "Malformed response."}})

    result = run_check(tmp_path, [*VALID_STREAM[:2], error_event], IRREGULAR_STREAMS[name])

    assert result.exit_code == 0, result.output


def test_check_reports_skipped_unparsable_frame(tmp_path):
    result = run_check(tmp_path, VALID_STREAM, IRREGULAR_STREAMS["unparsable-frame"])

    assert (result.exit_code, "lost.answer" in result.output) == (1, True), result.output


def test_har_durations_separate_turns_with_same_question(tmp_path):
    document = json.loads(dump_as_har(*[build_exchange(url=GATEWAY_URL), build_exchange()] * 10))
    for index, entry in enumerate(document["log"]["entries"]):
        start_time = datetime.fromtimestamp(1_800_000_000 + index, UTC)
        entry.update(startedDateTime=start_time.isoformat(), time=400 if index % 2 else 1500)

    result = invoke_cli("check", write_file(tmp_path / "turns.har", json.dumps(document).encode()))

    assert "10 turns seen on both sides" in result.output
