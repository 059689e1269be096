"""Gateway logs, scripted faults, indented JSON and the report options of `check`."""

import json

import click
import pytest

from conformance.model.legs import Leg, TranscriptEntry
from conformance.recording.files import SHIPPED_DIRECTORY
from conformance.report.model import read_report
from conformance.report.page import render_html
from conformance.report.terminal import format_transcript_entry
from conformance.tests.recording.samples import invoke_cli
from conformance.tests.reports.samples import build_case, build_report, run_module
from conformance.upstream.transcript import _truncate_entry

CONTRACT_SOURCE = '''
from conformance.api import *
from conformance.model.script import Noise

@contract("house.noise", level=MUST, why="Harm.", dialects=["responses"],
          wires=["anthropic", "openai-chat", "google", "ollama-native"])
async def check_noise(gateway):
    """The turn completes."""
    reply = Reply(Text(*"abcdefgh"), Noise.MALFORMED_FRAME, Text(*"ijklmnop"))
    expect_completed(await gateway.ask("Hi.", upstream=reply))
'''
GATEWAY_SOURCE = """
import http.server, os, sys

class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        print("KeyError: usage", self.headers["authorization"], flush=True)
        if sys.argv[2] == "crash":
            os._exit(3)
        self.send_error(500)

print("startup banner", flush=True)
http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


def run_failing_gateway(directory, mode):
    (directory / "gateway.py").write_text(GATEWAY_SOURCE)
    (directory / "target.toml").write_text(
        f'command = ["{{{{ python }}}}", "gateway.py", "{{{{ port }}}}", "{mode}"]\n'
        'url = "http://127.0.0.1:{{ port }}/v1"\nwires = ["anthropic"]\n'
        'name = "sample"\nmodel = "model"\n'
        'client_key = "private-client-key-0123456789"\n'
    )
    arguments = ("target.toml", "-k", "basics.text[anthropic]", "--json", "report.json")
    process = run_module("conformance", "run", *arguments, cwd=directory)
    return process.stdout, read_report(directory / "report.json")


def test_server_error_includes_redacted_log_of_case(tmp_path):
    output, report = run_failing_gateway(tmp_path, "error")

    assert "KeyError: usage Bearer [client key]" in report.cases[0].gateway_log
    assert "startup banner" not in report.cases[0].gateway_log
    assert "private-client-key" not in output
    assert not report.gateway_crashed


def test_crash_is_reported_in_conclusion(tmp_path):
    output, report = run_failing_gateway(tmp_path, "crash")

    assert "crashed" in output.splitlines()[-1]
    assert "exited with status 3" in report.problem
    assert report.cases[0].gateway_log == ["KeyError: usage Bearer [client key]"]


def test_abridged_transcript_shows_malformed_frame(tmp_path):
    (tmp_path / "house.py").write_text(CONTRACT_SOURCE)
    arguments = ("--contracts", "house.py", "-k", "house.noise", "--json", "report.json")
    run_module("conformance", "run", *arguments, cwd=tmp_path)

    cases = read_report(tmp_path / "report.json").cases
    assert len(cases) == 4
    for case in cases:
        entry = next(entry for entry in case.transcript if entry.leg is Leg.FROM_PROVIDER)
        lines = map(click.unstyle, format_transcript_entry(entry, is_detailed=False))
        assert any(line.startswith("   !! ") and "lost words" in line for line in lines), case.id


def test_truncation_retains_marked_and_scripted_parts():
    entry = TranscriptEntry(Leg.FROM_PROVIDER, "", {}, list(map(str, range(500))), 300, [200, 490])

    _truncate_entry(entry)

    assert [entry.parts[index] for index in (entry.marked, *entry.scripted)] == [
        "300",
        "200",
        "490",
    ]
    assert len(entry.parts) == 125


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ('data: {"id":12345678901234567890123}', 'data: {\n  "id": 12345678901234567890123\n}'),
        ('{"text":"unterminated}', '{"text":"unterminated}'),
    ],
)
def test_html_indents_only_valid_json(part, expected):
    case = build_case("basics.text[anthropic]")
    case.transcript[0].parts = [part]

    assert json.dumps(expected) in render_html(build_report(case))


def test_check_writes_every_report_format(tmp_path):
    paths = {name: tmp_path / name for name in ("json", "junit", "markdown", "html")}
    result = invoke_cli(
        "check",
        SHIPPED_DIRECTORY / "openai-chat/ollama-runner-killed.yaml",
        SHIPPED_DIRECTORY / "google/synthetic-tool-call.yaml",
        *(f"--{name}={path}" for name, path in paths.items()),
    )

    report = read_report(paths["json"])
    assert result.exit_code == report.exit_code == 1
    assert {case.verdict for case in report.cases} == {"pass", "fail"}
    assert all("grammar.terminal" in path.read_text() for path in paths.values())
