"""Applies a baseline file of known findings to a coverage report."""

from conformance.coverage.model import CoverageReport
from conformance.inventory.entries import PROTOCOLS, load_entries
from conformance.model.levels import Level
from conformance.model.suggestions import suggest_name
from conformance.report.baseline import Baseline
from conformance.report.model import CaseResult, Report, Verdict


def apply_baseline(baseline: Baseline, report: CoverageReport) -> None:
    """Mark the findings of `report` that `baseline` lists, and record or remove stale entries."""
    cases = []
    for result in report.fields:
        case = CaseResult(
            id=result.id,
            contract=result.field,
            wire=result.wire,
            dialect=result.dialect,
            level=result.level or Level.SHOULD,
            verdict=Verdict.FAIL if result.level else Verdict.PASS,
            requirements=[],
        )
        baseline.mark_known_failure(case)
        result.is_known = case.verdict is Verdict.KNOWN
        cases.append(case)
    run_report = Report(
        wireproof_version=report.wireproof_version,
        target=report.target,
        command="",
        started=report.started,
        seconds=report.seconds,
        strict=report.strict,
        isolated=False,
        contracts={},
        cases=cases,
    )
    baseline.reconcile_report(run_report, _validate_id)
    report.stale_baseline = run_report.stale_baseline
    report.notices += run_report.notices


def _validate_id(result_id: str) -> str | None:
    name = result_id.partition("[")[0]
    if any(name in load_entries(protocol) for protocol in PROTOCOLS):
        return None
    known_names = [key for protocol in PROTOCOLS for key in load_entries(protocol)]
    return f"{name} is not an inventory field.{suggest_name(name, known_names)}"
