"""`wireproof import`, and the values that replay extracts from third-party recordings."""

import json
from dataclasses import replace

import pytest

from conformance.recording.cassette import MOCK_HEADER, Origin
from conformance.recording.files import list_capture_files, load_cassette
from conformance.recording.recordings import load_recordings
from conformance.tests.recording.samples import (
    build_exchange,
    build_stream,
    dump_as_cassette,
    dump_as_har,
    invoke_cli,
    run_replay,
    write_file,
)
from conformance.tests.shared import get_shared_directory

EMBEDDINGS_EXCHANGE = build_exchange([b"{}"], url="https://api.example.com/v1/embeddings")


def test_import_writes_cassette_per_wire_and_lists_skipped_exchanges(tmp_path):
    azure_exchange = build_exchange([b"{}"], url="https://a.openai.azure.com/openai/v1/responses")
    capture = write_file(
        tmp_path / "day.har",
        dump_as_har(build_exchange(), EMBEDDINGS_EXCHANGE, azure_exchange, build_exchange()),
    )

    result = invoke_cli("import", capture, "--out", tmp_path / "out")

    chat_cassette = load_cassette(tmp_path / "out/openai-chat/day.yaml")
    assert result.exit_code == 0
    assert len(chat_cassette.interactions) == 2
    assert chat_cassette.origin == Origin("recorded", "api.example.com", "2026-03-01")
    assert (tmp_path / "out/azure-openai/day.yaml").exists()
    assert "skipped POST api.example.com/v1/embeddings" in result.output
    assert "Prompts, tool results and answers are kept" in result.output


def test_mock_capture_is_synthetic(tmp_path):
    capture = write_file(
        tmp_path / "a.har", dump_as_har(build_exchange(response_headers={MOCK_HEADER: "1"}))
    )

    invoke_cli("import", capture, "--out", tmp_path, "--source", "a real server")

    assert load_cassette(tmp_path / "openai-chat/a.yaml").origin.kind == "synthetic"


def test_overwrite_requires_force(tmp_path):
    capture, target = tmp_path / "a.har", tmp_path / "out/openai-chat/a.yaml"
    args = ("import", capture, "--out", tmp_path / "out")
    write_file(capture, dump_as_har(build_exchange(build_stream("First"))))
    invoke_cli(*args)

    assert "unchanged" in invoke_cli(*args).output
    write_file(capture, dump_as_har(build_exchange(build_stream("Second"))))
    rejected_result = invoke_cli(*args)
    assert (rejected_result.exit_code, "--force" in rejected_result.output) == (2, True)
    assert "First" in target.read_text()
    assert invoke_cli(*args, "--force").exit_code == 0
    assert "Second" in target.read_text()


def test_duplicate_input_name_does_not_overwrite_output(tmp_path):
    inputs = [
        write_file(tmp_path / f"{name}/a.har", dump_as_har(build_exchange(build_stream(name))))
        for name in ("One", "Two")
    ]

    result = invoke_cli("import", *inputs, "--out", tmp_path / "out", "--force")

    assert result.exit_code == 2
    assert "One" in (tmp_path / "out/openai-chat/a.yaml").read_text()


def test_invalid_file_does_not_stop_import(tmp_path):
    invalid_path, valid_path = (
        write_file(tmp_path / "a.har", b""),
        write_file(tmp_path / "b.har", dump_as_har(build_exchange())),
    )

    result = invoke_cli("import", invalid_path, valid_path, "--out", tmp_path / "out")

    assert (result.exit_code, f"{invalid_path}: the file is empty" in result.output) == (2, True)
    assert [path.name for path in (tmp_path / "out").rglob("*.*")] == ["b.yaml"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "contains no cassette"),
        ({"a.yaml": dump_as_cassette(EMBEDDINGS_EXCHANGE)}, "no complete exchange"),
        (
            {"a.yaml": dump_as_cassette(build_exchange()), "b.yaml": b"interactions: ["},
            "b.yaml: the file is trunc",
        ),
    ],
)
def test_unusable_cassettes_cause_setup_error(tmp_path, files, cause):
    for name, data in files.items():
        write_file(tmp_path / name, data)

    result = run_replay(tmp_path, "basics.text", tmp_path / "report.json")

    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr


def load_expected_rows():
    directory = get_shared_directory("recordings")
    rows = map(json.loads, (directory / "expected.jsonl").read_text().splitlines())
    return {(directory / row["file"], row["interaction"]): row for row in rows}


def normalize_usage(wire, usage):
    """Return token counts with cached tokens in the input and reasoning in the output."""
    cached_tokens, reasoning_tokens = usage.get("cache_read", 0), usage.get("reasoning", 0)
    input_tokens, output_tokens = (
        usage["input"] + usage.get("tool_prompt", 0),
        usage.get("output", 0),
    )
    if wire in ("anthropic", "aws-eventstream"):
        input_tokens += cached_tokens + usage.get("cache_write", 0)
    return (
        input_tokens,
        output_tokens + (reasoning_tokens if wire == "google" else 0),
        cached_tokens,
        reasoning_tokens,
    )


def test_extracted_values_match_vendor_sdks():
    rows = load_expected_rows()
    recordings = {
        (recording.path, recording.interaction_index): recording
        for recording in load_recordings(get_shared_directory("recordings"))
    }

    assert recordings.keys() == rows.keys()
    for key, row in rows.items():
        parsed_answer = recordings[key].answer
        calls = [
            (call["name"], call.get("custom_input", call["arguments"]))
            for call in row["tool_calls"]
        ]
        # The table counts a tool search among the provider's own tools.
        function_calls = [call for call in parsed_answer.calls if call.kind != "tool_search"]
        assert (parsed_answer.text, parsed_answer.reasoning) == (row["text"], row["reasoning"]), key
        assert [(call.name, call.arguments or {}) for call in function_calls] == calls, key
        assert (parsed_answer.stop_reason, parsed_answer.refusal or None) == (
            row["stop_reason"],
            row["refusal"],
        ), key
        if row["error"]:
            assert (parsed_answer.status, parsed_answer.error.message) == (
                "failed",
                row["error"],
            ), key
        else:
            usage = parsed_answer.usage
            counts = usage and (usage.input, usage.output, usage.cached, usage.reasoning)
            assert counts == (
                normalize_usage(row["wire"], row["usage"]) if row["usage"] else None
            ), key


def test_import_preserves_recorded_answers(tmp_path):
    directory = get_shared_directory("recordings")

    result = invoke_cli("import", directory, "--out", tmp_path)

    def load_answers(path):
        recordings = sorted(
            load_recordings(path),
            key=lambda recording: (recording.path.name, recording.interaction_index),
        )
        return [
            (recording.path.name, recording.wire, remove_ids(recording.answer))
            for recording in recordings
        ]

    def remove_ids(parsed_answer):
        return (
            replace(parsed_answer, items=(), replay_items=()),
            parsed_answer.text,
            parsed_answer.reasoning,
            [(call.name, call.arguments) for call in parsed_answer.calls],
        )

    assert result.exit_code == 0
    assert load_answers(tmp_path) == load_answers(directory)
    for path in list_capture_files(directory):
        assert f"{path} ->" in result.output or f"{path}: skipped" in result.output


def test_reference_passes_on_recordings(tmp_path):
    result = run_replay(get_shared_directory("recordings"), "replay.", tmp_path / "report.json")

    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("started", [1e30, -1e15, float("nan")])
def test_out_of_range_timestamp_does_not_stop_import(tmp_path, started):
    capture = write_file(tmp_path / "odd.yaml", dump_as_cassette(build_exchange(started=started)))

    assert invoke_cli("import", capture, "--out", tmp_path / "out").exit_code == 0
