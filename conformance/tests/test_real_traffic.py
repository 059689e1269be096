"""The suite's rules must agree with recorded provider traffic."""

import pytest

from conformance.clients import DIALECTS
from conformance.codecs import sse
from conformance.recording.recordings import load_recordings
from conformance.tests.shared import get_shared_directory


@pytest.fixture(scope="module")
def recordings():
    return load_recordings(get_shared_directory("recordings"))


def find_violations(recording):
    wire = recording.wire
    profile = wire.get_rule_profile(recording.interaction.host)
    return [
        *recording.upstream_request.violations,
        *wire.validate_request(recording.upstream_request, profile, live=False),
    ]


@pytest.mark.parametrize(
    "wire",
    [
        "openai-chat",
        "openai-responses",
        "azure-openai",
        "anthropic",
        "google",
        "ollama-native",
        "azure-chat",
        "bedrock-anthropic",
        "bedrock-converse",
    ],
)
def test_mock_accepts_recorded_accepted_requests(recordings, wire):
    wire_recordings = (recording for recording in recordings if recording.wire.name == wire)
    accepted_recordings = [
        recording for recording in wire_recordings if recording.interaction.response.status == 200
    ]

    assert accepted_recordings
    violations = {
        recording.location: find_violations(recording) for recording in accepted_recordings
    }
    assert {location: entries for location, entries in violations.items() if entries} == {}


@pytest.mark.parametrize(
    ("file", "rule"),
    [
        ("pydantic-ai--deepseek-responses-rejects-interleaved-function-calls", "DS6"),
        ("pydantic-ai--openai-responses-thinking-with-modified-history", "OR7"),
    ],
)
def test_mock_rejects_recorded_rejected_requests(recordings, file, rule):
    file_recordings = (recording for recording in recordings if recording.path.stem == file)
    (rejected_recording,) = (
        recording for recording in file_recordings if recording.interaction.response.status == 400
    )

    assert {violation.rule for violation in find_violations(rejected_recording)} == {rule}


@pytest.mark.parametrize(
    ("dialect", "wire", "host"),
    [
        ("responses", "openai-responses", "api.openai.com"),
        ("responses", "azure-openai", ".azure.com"),
        ("chat", "openai-chat", "api.openai.com"),
        ("chat", "azure-chat", ".azure.com"),
        ("messages", "bedrock-anthropic", ".amazonaws.com"),
        ("messages", "anthropic", "api.anthropic.com"),
        ("gemini", "google", ".googleapis.com"),
    ],
)
def test_grammar_accepts_vendor_streams(recordings, dialect, wire, host):
    vendor_recordings = (
        recording
        for recording in recordings
        if recording.wire.name == wire and recording.interaction.host.endswith(host)
    )
    bodies = {
        recording.location: recording.wire.unwrap_body(recording.interaction.response.body)
        for recording in vendor_recordings
    }
    streams = {
        location: DIALECTS[dialect].parse_events(body)
        for location, body in bodies.items()
        if sse.is_stream(body)
    }

    violations = [
        (location, violation.message)
        for location, events in streams.items()
        for violation in DIALECTS[dialect].find_violations(events)
    ]

    assert streams
    assert violations == []
