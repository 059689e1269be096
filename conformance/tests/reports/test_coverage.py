"""The `coverage` command, its formats and baselines, and the probe API for contracts."""

import json
from pathlib import Path

import click

from conformance.coverage.baseline import apply_baseline
from conformance.coverage.model import CoverageReport, FieldResult
from conformance.coverage.page import render_html
from conformance.coverage.terminal import format_coverage
from conformance.inventory.evidence import Outcome
from conformance.model.legs import Leg, TranscriptEntry
from conformance.model.levels import Level
from conformance.report.baseline import Baseline
from conformance.tests.reports.samples import run_wireproof

USER_CONTRACTS = """\
from conformance.api import MUST, contract, expect_equal, probe_field

@contract("house.keyword", level=MUST, why="Test.", wires=["openai-chat"], dialects=["chat"])
async def check_keyword(gateway):
    await gateway.ask("Hi.", temprature=1)

@contract("house.field", level=MUST, why="Test.", wires=["openai-chat"], dialects=["chat"])
async def check_field(gateway):
    observation = await probe_field(gateway, "request.guided_regex", "{marker}+")
    expect_equal("the outcome", observation.outcome, "preserved")
"""


def build_report(level=Level.MUST, *, strict=False):
    outcome = Outcome.DROPPED if level else Outcome.TRANSLATED
    result = FieldResult("chat", "google", "block.file", outcome, "chat", "content", level=level)
    result.transcript = [TranscriptEntry(Leg.TO_PROVIDER, "POST /", {}, ["<script>\x1b[2J"])]
    return CoverageReport(
        wireproof_version="1", target="demo", started="", strict=strict, sdks={}, fields=[result]
    )


def test_command_writes_report_that_matrix_reads():
    selection = ("--wire", "anthropic", "--dialect", "chat", "--field", "request.[ls]*")
    process = run_wireproof("coverage", *selection, "--json", "a.json", "--html", "a.html")
    matrix_process = run_wireproof("matrix", "a.json")

    assert process.returncode == 0, process.stdout
    outcomes = {
        (result["dialect"], result["wire"], result["field"]): result["outcome"]
        for result in json.loads(Path("a.json").read_text())["fields"]
    }
    assert outcomes["chat", "anthropic", "request.stop"] == "translated"
    assert outcomes["chat", "anthropic", "request.logit_bias"] == "rejected"
    assert "request.logit_bias" in Path("a.html").read_text()
    assert "Field coverage" in matrix_process.stdout


def test_unknown_field_suggests_name():
    process = run_wireproof("coverage", "--field", "request.temprature")

    assert process.returncode == 2
    assert "Did you mean request.temperature?" in process.stdout


def test_exit_code_depends_on_level():
    inconclusive_report = build_report(None)
    inconclusive_report.errors.append("A timeout.")

    assert build_report().exit_code == 1
    assert build_report(Level.SHOULD).exit_code == 0
    assert build_report(Level.SHOULD, strict=True).exit_code == 1
    assert inconclusive_report.exit_code == 2


def test_baseline_accepts_finding_until_fixed():
    path, known_report, fixed_report = Path("known.txt"), build_report(), build_report(None)

    apply_baseline(Baseline(path, is_update=True), build_report())
    apply_baseline(Baseline(path), known_report)
    apply_baseline(Baseline(path), fixed_report)

    assert known_report.exit_code == 0
    assert fixed_report.stale_baseline == ["block.file[google-via-chat]"]
    assert fixed_report.exit_code == 1


def test_formats_escape_transcript():
    text = "\n".join(format_coverage(build_report(), verbose=False))

    assert "DROPPED chat:block.file (must)" in click.unstyle(text)
    assert "\x1b[2J" not in text
    assert "&lt;script&gt;" in render_html(build_report())


def test_user_contract_probes_field_and_locates_unknown_keyword():
    Path("rules.py").write_text(USER_CONTRACTS)

    run_wireproof("run", "--contracts", "rules.py", "-k", "house", "--json", "report.json")

    cases = {
        case["contract"]: case for case in json.loads(Path("report.json").read_text())["cases"]
    }
    assert cases["house.field"]["verdict"] == "pass"
    assert (
        "rules.py:5: the keyword 'temprature' is unknown. Did you mean temperature?"
        in cases["house.keyword"]["note"]
    )
