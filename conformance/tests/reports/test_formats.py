import re
from pathlib import Path
from xml.etree import ElementTree

import click
import pytest
from markdown_it import MarkdownIt

from conformance.model import files
from conformance.report import summary
from conformance.report.junit import render_junit
from conformance.report.markdown import render_markdown
from conformance.report.matrix import format_matrix, render_matrix_markdown
from conformance.report.terminal import format_report
from conformance.tests.reports.samples import (
    build_case,
    build_injection_report,
    build_report,
    invoke_cli,
)


def render_plain_text(report, **options):
    return click.unstyle("\n".join(format_report(report, **options)))


def test_single_failure_shows_all_details_in_order():
    text = render_plain_text(build_report(build_case("a.cut[anthropic]")))

    expected_texts = [
        *("Rule of a.cut.", "It harms.", "a failed turn", "a completed turn", "Codex would stop."),
        *("client -> gateway", "x-name", "gateway -> provider", "provider -> gateway"),
        *("gateway -> client", "event 7", ">> offender"),
        "wireproof run sample.toml -k 'a.cut[anthropic]'",
    ]
    offsets = [text.index(expected_text) for expected_text in expected_texts]
    assert offsets == sorted(offsets)


def test_failures_are_grouped_by_cause_with_must_first():
    should_cases = [
        build_case(f"a.soft[anthropic-{index}]", level="should") for index in range(600)
    ]

    text = render_plain_text(build_report(*should_cases, build_case("b.hard[google]")))

    assert text.count("Rule of a.soft.") == 1
    assert text.index("Rule of b.hard.") < text.index("Rule of a.soft.")
    assert text.count(">> offender") == 2
    assert len(text.splitlines()) < 100


def test_provider_rule_is_one_cause_per_wire():
    ids = ["a.one[anthropic]", "b.two[anthropic]", "a.one[google]"]

    causes = summary.list_causes(
        build_report(*(build_case(case_id, cause="X0") for case_id in ids))
    )

    assert {cause.id: len(cause.cases) for cause in causes} == {
        "anthropic rule X0": 2,
        "google rule X0": 1,
    }


def test_provisional_wires_are_scored_separately():
    report = build_report(
        build_case("a.one[google]", "pass"), build_case("a.one[google-x]", provisional=True)
    )

    assert re.search(r"Wire +pass +fail\ngoogle +1 +\.", render_plain_text(report))
    assert re.search(r"Wire, provisional +pass +fail\ngoogle +\. +1", render_plain_text(report))


@pytest.mark.parametrize(
    ("verdict", "level", "strict", "exit_code", "expected_text"),
    [
        ("pass", "must", False, 0, "conforms:"),
        ("fail", "must", False, 1, "does not conform"),
        ("fail", "profile", False, 1, "does not conform"),
        ("fail", "should", False, 0, "would fail --strict"),
        ("fail", "should", True, 1, "does not conform"),
        ("known", "must", True, 0, "has no new failure"),
        ("skip", "must", False, 2, "could not be judged"),
        ("error", "must", False, 2, "could not be judged"),
    ],
)
def test_conclusion_and_junit_match_exit_code(verdict, level, strict, exit_code, expected_text):
    report = build_report(build_case("a.one[anthropic]", verdict, level), strict=strict)

    junit = ElementTree.fromstring(render_junit(report))

    assert report.exit_code == exit_code
    assert expected_text in render_plain_text(report).splitlines()[-1]
    assert (junit.get("failures") != "0", junit.get("errors") != "0") == (
        exit_code == 1,
        exit_code == 2,
    )


def test_junit_fails_stale_entry():
    report = build_report(build_case("a.one[google]", "pass"), stale_baseline=["a.one[google]"])

    assert "now passes" in ElementTree.fromstring(render_junit(report)).find(".//failure").get(
        "message"
    )


@pytest.mark.parametrize(
    "render",
    [
        lambda report: "\n".join(format_report(report)),
        lambda report: "\n".join(format_report(report, verbose=True)),
        lambda report: "\n".join(format_matrix([report])),
        lambda report: "".join(ElementTree.fromstring(render_junit(report)).itertext()),
        render_markdown,
    ],
)
def test_control_characters_are_escaped(render):
    text = re.sub(r"\x1b\[\d+m", "", render(build_injection_report()))

    assert text.replace("\n", "").isprintable()
    assert "x1b" in text
    assert "bold red" in text


@pytest.mark.parametrize(
    "render", [render_markdown, lambda report: render_matrix_markdown([report])]
)
def test_markdown_escapes_markup(render):
    page = MarkdownIt().enable("table").render(render(build_injection_report()))

    assert "&lt;img src=x" in page
    assert not {"img", "a", "script"} & set(re.findall(r"</?(\w+)", page))
    assert page.count("</details>") == page.count("<details>")


def write_report(name, report):
    Path(name).write_text(files.serialize_report(report))
    return name


def test_matrix_compares_gateways():
    first_report = build_report(
        build_case("a.one[google]", "pass"), build_case("a.one[kiro]", provisional=True)
    )
    second_report = build_report(
        build_case("a.one[google]", "known"), build_case("a.one[kiro]", "skip"), target="other"
    )

    result = invoke_cli(
        "matrix",
        write_report("a", first_report),
        write_report("b", second_report),
        "--markdown",
        "m.md",
    )

    public_section, provisional_section = result.output.split("Provisional wires", 1)
    assert re.search(r"google +must +1/1 +0/1", public_section)
    assert re.search(r"kiro +must +0/1 +-", provisional_section)
    assert "What changed" not in result.output
    assert "| a.one | must | 1/1 | 0/1 |" in Path("m.md").read_text()


def test_matrix_lists_changed_verdicts():
    old_report = build_report(
        build_case("a.worse[x]", "pass"), build_case("a.better[x]"), build_case("a.same[x]")
    )
    new_report = build_report(
        build_case("a.worse[x]"),
        build_case("a.better[x]", "pass"),
        build_case("a.same[x]", "known"),
    )

    output = invoke_cli(
        "matrix", write_report("a", old_report), write_report("b", new_report)
    ).output

    changes = re.findall(r"(\S+\]) +(\w+) +(\w+)", output)
    assert changes == [("a.worse[x]", "pass", "fail"), ("a.better[x]", "fail", "pass")]


@pytest.mark.parametrize(
    ("data", "expected_text"),
    [
        (b"", "not a report"),
        (b'{"format_version": 1, "cases": [', "not a report"),
        (b'{"log": {"entries": []}}', "not a report"),
        (b'{"x":' + b"[" * 100_000, "not a report"),
        (b"\x89PNG", "not UTF-8"),
        (b'{"format_version": 3}', "newer report format"),
    ],
    ids=["empty", "truncated", "har", "deeply-nested", "binary", "newer"],
)
def test_matrix_rejects_invalid_report(data, expected_text):
    Path("invalid.json").write_bytes(data)

    result = invoke_cli("matrix", "invalid.json")

    assert result.exit_code == 2
    assert "invalid.json" in result.output
    assert expected_text in result.output
