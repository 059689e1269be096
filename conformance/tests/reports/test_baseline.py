from pathlib import Path

import pytest

from conformance.model.errors import SetupError
from conformance.report.baseline import Baseline
from conformance.targets.target import BUILT_IN_DIRECTORY
from conformance.tests.reports.samples import (
    CHECKOUT,
    USER_CONTRACTS,
    build_case,
    build_report,
    run_module,
    run_wireproof,
)

BASELINE_PATH = Path("known.txt")


def apply_baseline(text, *cases, is_update=False):
    BASELINE_PATH.write_bytes(text.encode())
    baseline, report = Baseline(BASELINE_PATH, is_update=is_update), build_report(*cases)
    for result in cases:
        baseline.mark_known_failure(result)
    baseline.reconcile_report(report, lambda case_id: None)
    return report


@pytest.mark.parametrize(
    ("verdict", "exit_code"),
    [("fail", 0), ("unstable", 0), ("blocked", 0), ("skip", 0), ("pass", 1)],
)
def test_only_passing_entry_is_stale(verdict, exit_code):
    cases = build_case("a.listed[x]", verdict), build_case("a.fine[x]", "pass")

    assert apply_baseline("a.listed[x]\na.unselected[x]\n", *cases).exit_code == exit_code


def test_new_failure_fails_run():
    assert (
        apply_baseline("a.old[x]\n", build_case("a.old[x]"), build_case("a.old[y]")).exit_code == 1
    )


def test_bom_crlf_and_duplicates_are_accepted():
    report = apply_baseline(
        "\ufeff\r\n  a.one[x]\t#slow, see #4 \r\n\r\na.one[x]", build_case("a.one[x]")
    )

    assert (report.cases[0].verdict, report.cases[0].note) == ("known", "slow, see #4")


def test_update_preserves_comments_and_unjudged_entries():
    preserved_lines = [
        "# Ours",
        "a.old[x]  # a reason",
        "a.blocked[x]",
        "a.unselected[x]  # another",
    ]
    cases = [
        build_case("a.old[x]"),
        build_case("a.fixed[x]", "pass"),
        build_case("a.blocked[x]", "blocked"),
    ]

    report = apply_baseline(
        "\n".join([*preserved_lines, "a.fixed[x]"]), *cases, build_case("a.new[x]"), is_update=True
    )

    version_line, _, *lines = BASELINE_PATH.read_text().splitlines()
    assert version_line == "# wireproof baseline, format 1"
    assert lines == [*preserved_lines, "a.new[x]"]
    assert report.exit_code == 0


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("# wireproof baseline, format 2\n", "newer format 2"),
        ("a.one[x]\na.two\n", "line 2: 'a.two'"),
        ("a.one[x] a.two[x]\n", "line 1"),
    ],
)
def test_ambiguous_file_is_rejected(text, expected_message):
    with pytest.raises(SetupError, match=expected_message):
        apply_baseline(text)


def test_update_writes_baseline_and_unknown_id_is_reported():
    Path("own.py").write_text(USER_CONTRACTS)
    args = (
        "run",
        "--contracts",
        "own.py",
        "-k",
        "house",
        "--wire",
        "anthropic",
        "--baseline",
        BASELINE_PATH,
    )

    assert run_wireproof(*args, "--update-baseline").returncode == 0
    BASELINE_PATH.write_text(
        BASELINE_PATH.read_text() + "basics.text[antropic]\nbasics.text[google]\n"
    )
    result = run_wireproof(*args)

    assert result.returncode == 0
    assert "1 pass, 1 known" in result.stdout
    assert "basics.text[antropic] is no case. Did you mean basics.text[anthropic]?" in result.stdout
    assert "google" not in result.stdout


def test_pytest_reports_failure_and_uses_target_baseline(tmp_path):
    # The target requests the wrong upstream model, which this case detects.
    case_id = "basics.model-name[anthropic]"
    template = (BUILT_IN_DIRECTORY / "reference.json.j2").read_text()
    Path("reference.json.j2").write_text(template)
    target = (
        (BUILT_IN_DIRECTORY / "reference.toml")
        .read_text()
        .replace("{{ route.model }}", "{{ route.model }}-other")
    )
    Path("target.toml").write_text(f'baseline = "{BASELINE_PATH}"\n{target}')
    contracts = "conformance/contracts/core/basics.py"
    args = ("pytest", contracts, "--target", tmp_path / "target.toml", "-k", case_id)

    BASELINE_PATH.write_text("")
    failed_result = run_module(*args, cwd=CHECKOUT)
    BASELINE_PATH.write_text(case_id)
    known_result = run_module(*args, cwd=CHECKOUT)

    assert failed_result.returncode == 1
    assert "gateway -> provider" in failed_result.stdout
    assert f"-k '{case_id}'" in failed_result.stdout
    assert known_result.returncode == 0
