"""Client readiness: its assessment, its position in each format, and `wireproof run --client`."""

import json
from xml.etree import ElementTree

import click
import pytest

from conformance.report import junit, markdown, page, terminal
from conformance.report.model import Failure, Readiness, ReadinessStatus, Verdict
from conformance.runner.attempt import build_result
from conformance.runner.readiness import assess_readiness
from conformance.runner.run import Options, Run
from conformance.tests.reports.samples import (
    INJECTION_TEXT,
    build_case,
    build_report,
    invoke_cli,
    run_wireproof,
)

LOOP_ID = "clients.claude-code[anthropic-via-messages]"
EDGE_CASE_ID = "tools.parallel[anthropic-via-messages]"
SEARCH_ID = "clients.messages-fields[anthropic-tool.web_search_20250305-via-messages]"


@pytest.fixture(scope="module")
def cases():
    return Run(Options(wires=["anthropic"], clients=["claude-code"])).list_all_cases()


def assess_verdicts(cases, verdicts, note=None):
    """Return the readiness if all `cases` pass, except for `verdicts`. None omits a case."""
    assert verdicts.keys() <= {case.id for case in cases}
    results = [
        build_result(case, Verdict(verdict), note)
        for case in cases
        if (verdict := verdicts.get(case.id, "pass"))
    ]
    for result in results:
        if result.verdict in (Verdict.FAIL, Verdict.KNOWN):
            result.failure = Failure(result.contract, "a completed turn", "HTTP 500")
    return assess_readiness(["claude-code"], ["anthropic"], cases, results)[0]


def build_readiness_report(status, cause="the tool loop fails", verdict="fail", **fields):
    case = build_case("clients.codex[google]", verdict, "should")
    cell = Readiness("codex", "google", ReadinessStatus(status), [cause], {cause: [case.id]})
    return build_report(case, readiness=[cell], **fields)


@pytest.mark.parametrize(
    ("verdicts", "expected_status"),
    [
        ({}, "ready"),
        ({LOOP_ID: "fail"}, "blocked"),
        ({LOOP_ID: "known", EDGE_CASE_ID: "fail"}, "blocked"),
        ({LOOP_ID: "blocked"}, "blocked"),
        ({LOOP_ID: "unstable"}, "degraded"),
        ({EDGE_CASE_ID: "fail"}, "degraded"),
        ({EDGE_CASE_ID: "known"}, "degraded"),
        ({LOOP_ID: "skip"}, "untested"),
        ({LOOP_ID: "error"}, "untested"),
        ({LOOP_ID: None, EDGE_CASE_ID: "fail"}, "untested"),
        ({EDGE_CASE_ID: None}, "untested"),
        ({EDGE_CASE_ID: "blocked"}, "degraded"),
        ({EDGE_CASE_ID: "error"}, "untested"),
    ],
)
def test_verdicts_determine_status(cases, verdicts, expected_status):
    assert assess_verdicts(cases, verdicts).status == expected_status


def test_rejection_cause_names_feature_and_status_code(cases):
    cell = assess_verdicts(cases, {SEARCH_ID: "unsupported"}, "Rejected with HTTP 400 (no tool)")

    assert cell.causes == ["web search returns 400"]
    assert cell.cases == {"web search returns 400": [SEARCH_ID]}


@pytest.mark.parametrize(
    ("status", "strict", "expected_code"),
    [("blocked", False, 1), ("degraded", False, 0), ("degraded", True, 1), ("untested", False, 2)],
)
def test_readiness_determines_client_exit_code(status, strict, expected_code):
    report = build_readiness_report(status, clients=["codex"], strict=strict)

    assert report.exit_code == expected_code


def test_readiness_does_not_fail_run_without_client():
    assert build_readiness_report("blocked").exit_code == 0


@pytest.mark.parametrize(
    "render",
    [
        lambda report: click.unstyle("\n".join(terminal.format_report(report))),
        markdown.render_markdown,
        junit.render_junit,
        page.render_html,
    ],
    ids=["terminal", "markdown", "junit", "html"],
)
def test_readiness_precedes_cases_and_escapes_causes(render):
    text = render(build_readiness_report("blocked", f"loop fails {INJECTION_TEXT}"))

    assert text.index("loop fails") < text.index("clients.codex")
    assert "\x1b" not in text


def test_html_cause_is_not_markup():
    assert "<img" not in page.render_html(build_readiness_report("blocked", INJECTION_TEXT))


def test_junit_fails_case_that_blocks_selected_client():
    root = ElementTree.fromstring(
        junit.render_junit(build_readiness_report("blocked", clients=["codex"]))
    )

    assert (root.get("tests"), root.get("failures")) == ("1", "1")


def test_clean_run_lists_unmatched_requests_only_if_verbose():
    report = build_readiness_report("degraded", verdict="pass", stray_calls={"GET /v1/models": 1})

    assert "/v1/models" not in "\n".join(terminal.format_report(report))
    assert "/v1/models" in "\n".join(terminal.format_report(report, verbose=True))


def test_unknown_client_suggests_name():
    result = invoke_cli("run", "--client", "codx")

    assert result.exit_code == 2
    assert "codex" in result.output


def test_client_option_runs_only_needed_cases(tmp_path):
    path = tmp_path / "report.json"

    result = run_wireproof("run", "--client", "langchain", "--wire", "google", "--json", path)

    report = json.loads(path.read_text())
    assert result.returncode == 0, result.stdout
    assert result.stdout.startswith("Readiness")
    assert [(cell["client"], cell["wire"], cell["status"]) for cell in report["readiness"]] == [
        ("langchain", "google", "ready")
    ]
    assert {case["dialect"] for case in report["cases"]} == {"chat"}
    contracts = {case["contract"] for case in report["cases"]}
    assert {"clients.langchain", "clients.chat-fields"} <= contracts
    assert "clients.opencode" not in contracts
