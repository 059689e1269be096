"""The source of a rule, in `explain`, in the listing and in each report format."""

import msgspec
import pytest

from conformance.model import sources
from conformance.report.junit import render_junit
from conformance.report.markdown import render_markdown
from conformance.report.model import read_report
from conformance.report.terminal import format_case_text
from conformance.tests.reports.samples import build_case, build_report, invoke_cli, run_wireproof

URL = "https://example.test/spec#field"
SOURCED_CONTRACT = f'''
from conformance.api import *

@contract("house.sourced", level=MUST, why="Harm.", source="{URL}", wires=["anthropic"])
async def check_source(gateway):
    """The request violates a provider rule, or the turn fails."""
    expect_failed(await gateway.ask("Hi."))
'''


def test_run_stores_source_for_every_text_format(tmp_path):
    (tmp_path / "house.py").write_text(SOURCED_CONTRACT)

    process = run_wireproof(
        "run", "--contracts=house.py", "-k", "house.sourced[anthropic]", "--json=report.json"
    )

    report = read_report(tmp_path / "report.json")
    assert report.contracts["house.sourced"].sources == [URL]
    assert URL in process.stdout
    assert URL in render_junit(report)
    assert f"[1]({URL})" in render_markdown(report)


def test_provider_rule_failure_shows_source_of_rule():
    case = build_case("a.one[anthropic]", cause="AN3")
    report = build_report(case, provider_rule_sources={"anthropic rule AN3": [URL]})

    assert URL in format_case_text(report, case)


@pytest.mark.parametrize("source", ["javascript:alert(1)", "https://a.test/)[x](javascript:1"])
def test_markdown_does_not_link_unsafe_source(source):
    report = build_report(build_case("a.one[anthropic]"))
    report.contracts["a.one"].sources = [source]

    text = render_markdown(report)

    assert "javascript" in text
    assert "[1](" not in text
    assert "[x](" not in text


def test_report_without_source_fields_loads(tmp_path):
    document = msgspec.to_builtins(build_report(build_case("a.one[anthropic]")))
    del document["provider_rule_sources"], document["contracts"]["a.one"]["sources"]
    path = tmp_path / "report.json"
    path.write_bytes(msgspec.json.encode(document))

    assert "Source" not in render_markdown(read_report(path))


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        (["explain", "errors.retry-after"], sources.LOST_RETRY_AFTER),
        (["explain", "AN8"], sources.MESSAGES_THINKING_BUDGET),
        (["explain", "keys.not-in-log[anthropic]"], "should: a violation"),
        (["explain", "keys.not-in-log[google]"], "must: a violation"),
        (["list", "--markdown"], f"[1]({sources.LOST_RETRY_AFTER})"),
    ],
)
def test_command_shows_source_and_case_level(arguments, expected_text):
    assert expected_text in invoke_cli(*arguments).output
