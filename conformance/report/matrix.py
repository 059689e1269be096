"""Comparison of reports, including the changes between two runs of one gateway."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import click

from conformance.model.levels import Level
from conformance.report import markdown, readiness, summary, terminal
from conformance.report.model import CaseResult, Report, Verdict
from conformance.report.summary import escape_unprintable, truncate_line

_LEGEND = (
    "Each cell is cases passed / cases judged, so skipped and blocked cases are excluded. "
    "An unsupported case is judged and is not a pass. "
    "A failure that a baseline lists counts as a failure."
)


@dataclass(frozen=True)
class Section:
    """A titled table. The first of `rows` is the header."""

    title: str
    rows: Sequence[Sequence[str]]
    caption: str = ""


def format_matrix(
    reports: Sequence[Report], extra_sections: Sequence[Section] = ()
) -> Iterator[str]:
    """Yield the comparison of `reports`, and then `extra_sections`, as terminal lines."""
    for section in (*_build_sections(reports), *extra_sections):
        yield click.style(escape_unprintable(section.title), bold=True, underline=True)
        yield from terminal.wrap_text(section.caption) if section.caption else ()
        rows = [[truncate_line(cell, 200) for cell in row] for row in section.rows]
        yield from terminal.format_table(rows) if rows else [""]


def render_matrix_markdown(
    reports: Sequence[Report], extra_sections: Sequence[Section] = ()
) -> str:
    """Render the comparison of `reports`, and then `extra_sections`, as Markdown."""
    blocks = []
    for section in (*_build_sections(reports), *extra_sections):
        rows = [[markdown.escape_markdown(cell) for cell in row] for row in section.rows]
        blocks += [
            f"### {markdown.escape_markdown(section.title)}",
            section.caption,
            markdown.format_table(rows) if rows else "",
        ]
    return markdown.join_blocks(filter(None, blocks))


def _build_sections(reports: Sequence[Report]) -> Iterator[Section]:
    if not reports:
        return
    names = _get_column_names(reports)
    runs = [
        [
            name,
            report.started,
            report.wireproof_version,
            *_format_outcome(report),
            report.selection or "all",
        ]
        for name, report in zip(names, reports, strict=True)
    ]
    yield Section(
        "Runs", [["Gateway", "started", "wireproof", "judged", "not judged", "cases"], *runs]
    )
    for name, report in zip(names, reports, strict=True):
        if not readiness.is_untested(report.readiness):
            grid = readiness.group_rows(report.readiness)
            rows = [[wire, *(cell.status for cell in cells)] for wire, cells in grid.items()]
            header = ["Wire", *readiness.list_clients(report.readiness)]
            yield Section(f"Client readiness: {name}", [header, *rows])
    for is_provisional in (False, True):
        cases_by_report = [
            [case for case in report.executed_cases if case.provisional is is_provisional]
            for report in reports
        ]
        if any(cases_by_report):
            title = "Provisional wires" if is_provisional else "Public wires"
            rows = [["Wire", "level", *names], *_build_wire_rows(cases_by_report)]
            yield Section(title, rows, summary.PROVISIONAL_NOTICE if is_provisional else _LEGEND)
        if failed_rows := list(_build_failed_contract_rows(cases_by_report)):
            yield Section(
                f"{title}: contracts that fail", [["Contract", "level", *names], *failed_rows]
            )
    if len(reports) == 2 and reports[0].target == reports[1].target:
        yield _build_changes_section(reports[0], reports[1], names)


def _get_column_names(reports: Sequence[Report]) -> list[str]:
    names = [summary.format_gateway_name(report) for report in reports]
    return [
        f"{name} ({number})" if names.count(name) > 1 else name
        for number, name in enumerate(names, 1)
    ]


def _format_outcome(report: Report) -> tuple[str, str]:
    counts = summary.count_verdicts(report.cases)
    unjudged_verdicts = (Verdict.SKIP, Verdict.BLOCKED, Verdict.ERROR)
    unjudged_text = ", ".join(
        f"{counts[verdict]:,} {verdict}" for verdict in unjudged_verdicts if counts[verdict]
    )
    return f"{summary.count_judged_cases(counts):,}", unjudged_text or "-"


def _compute_scores(
    cases_by_report: Sequence[Sequence[CaseResult]], key: Callable[[CaseResult], str]
) -> dict[tuple[str, Level], list[str]]:
    """Return each report's score for every (`key`, level) pair that occurs in any report."""
    groups = [
        summary.group_cases(cases, lambda case: (key(case), case.level))
        for cases in cases_by_report
    ]
    pairs = sorted({pair for group in groups for pair in group})
    return {pair: [summary.format_score(group.get(pair, ())) for group in groups] for pair in pairs}


def _build_wire_rows(cases_by_report: Sequence[Sequence[CaseResult]]) -> Iterator[list[str]]:
    scores = _compute_scores(cases_by_report, lambda case: case.wire) | _compute_scores(
        cases_by_report, lambda case: "all"
    )
    for level in Level:
        yield from (
            [wire, row_level, *cells]
            for (wire, row_level), cells in scores.items()
            if row_level is level
        )


def _build_failed_contract_rows(
    cases_by_report: Sequence[Sequence[CaseResult]],
) -> Iterator[list[str]]:
    failed_contracts = {
        case.contract
        for cases in cases_by_report
        for case in cases
        if case.verdict in summary.VIOLATION_VERDICTS
    }
    scores = _compute_scores(cases_by_report, lambda case: case.contract)
    for level in Level:
        for (contract, row_level), cells in scores.items():
            if row_level is level and contract in failed_contracts:
                yield [contract, level, *cells]


def _build_changes_section(old_report: Report, new_report: Report, names: Sequence[str]) -> Section:
    old_verdicts, new_verdicts = _get_verdicts(old_report), _get_verdicts(new_report)
    changed_ids = [
        case_id
        for case_id in new_verdicts
        if case_id in old_verdicts and old_verdicts[case_id] != new_verdicts[case_id]
    ]
    changed_ids.sort(
        key=lambda case_id: (new_verdicts[case_id] != Verdict.FAIL, new_verdicts[case_id], case_id)
    )
    new_failure_ids = [
        case_id
        for case_id in new_verdicts
        if case_id not in old_verdicts and new_verdicts[case_id] == Verdict.FAIL
    ]
    rows = [
        [escape_unprintable(case_id), old_verdicts.get(case_id, "-"), new_verdicts[case_id]]
        for case_id in (*changed_ids, *new_failure_ids)
    ]
    failure_count = sum(new_verdicts[case_id] == Verdict.FAIL for case_id in changed_ids)
    pass_count = sum(new_verdicts[case_id] == Verdict.PASS for case_id in changed_ids)
    caption = (
        f"Of the cases in both runs, {failure_count:,} now fail and {pass_count:,} now pass. "
        f"{len(old_verdicts.keys() - new_verdicts.keys()):,} are only in the first run, and "
        f"{len(new_verdicts.keys() - old_verdicts.keys()):,} only in the second."
    )
    return Section("What changed", [["Case", *names], *rows] if rows else [], caption)


def _get_verdicts(report: Report) -> dict[str, str]:
    """Map case ids to verdicts, counting a known failure as a failure."""
    return {
        case.id: Verdict.FAIL if case.verdict is Verdict.KNOWN else case.verdict
        for case in report.cases
    }
