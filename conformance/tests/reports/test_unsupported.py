"""The `unsupported` verdict in reports and baselines."""

from pathlib import Path
from xml.etree import ElementTree

import click
import pytest

from conformance.report import junit, markdown, matrix, page, terminal
from conformance.report.baseline import Baseline
from conformance.report.model import read_report
from conformance.tests.reports.samples import build_case, build_report, invoke_cli

# Written by `wireproof run --json` of the last release that used format 1.
FORMAT_1_REPORT = Path(__file__).with_name("data") / "format-1.json"


@pytest.fixture
def report():
    return build_report(
        build_case("a.one[google]", "pass"),
        build_case("a.two[google]", "unsupported", note="Rejected with HTTP 400"),
        strict=True,
    )


def test_unsupported_case_does_not_fail_strict_run(report):
    assert report.exit_code == 0


def test_unsupported_case_is_not_counted_as_pass(report):
    terminal_text = click.unstyle("\n".join(terminal.format_report(report)))
    skipped_element = ElementTree.fromstring(junit.render_junit(report)).find(".//skipped")

    assert "1 pass, 1 unsupported" in terminal_text
    assert "Unsupported:\n      1  a.two" in terminal_text
    assert "| a.two | 1 |" in markdown.render_markdown(report)
    assert "1/2 (1 unsupported)" in matrix.render_matrix_markdown([report])
    assert '"verdict":"unsupported"' in page.render_html(report)
    assert skipped_element.get("message") == "unsupported (must): Rejected with HTTP 400"


def test_format_1_rejection_loads_as_unsupported():
    verdicts = {case.contract: case.verdict for case in read_report(FORMAT_1_REPORT).cases}

    assert verdicts == {"basics.text": "pass", "house.choices": "unsupported"}
    assert "1/2 (1 unsupported)" in invoke_cli("matrix", FORMAT_1_REPORT).output


@pytest.mark.parametrize("is_update", [False, True])
def test_unsupported_baseline_entry_is_removed_only_by_update(tmp_path, report, is_update):
    path = tmp_path / "known.txt"
    path.write_text("# wireproof baseline, format 1\na.two[google]\n")

    Baseline(path, is_update=is_update).reconcile_report(report, lambda case_id: None)

    assert report.exit_code == 0
    assert ("a.two[google]" in path.read_text()) is not is_update
