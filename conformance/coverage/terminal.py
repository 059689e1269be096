"""The terminal format of a coverage report."""

from collections.abc import Iterator

import click

from conformance.coverage import grid
from conformance.coverage.model import CoverageReport, FieldResult
from conformance.model.levels import Level
from conformance.model.text import format_count
from conformance.report import terminal
from conformance.report.summary import escape_unprintable

_SYMBOLS = {
    "preserved": ("=", "green"),
    "translated": ("~", "green"),
    "rejected": ("x", "blue"),
    "hint": (".", None),
    "inherited": ("^", None),
    "should": ("d", "yellow"),
    "must": ("D", "red"),
}
_LEGEND = (
    "= preserved   ~ translated   x rejected   D dropped (must)   d dropped (should)",
    ". dropped hint   ^ dropped with its parent   blank: not applicable",
)
_MAX_LISTED_ERRORS = 10


def format_coverage(report: CoverageReport, *, verbose: bool) -> Iterator[str]:
    """Yield the lines of `report`, with the summary last.

    Without `verbose`, a grid omits the options of a field unless one is a finding, and only new
    findings at level `must` have a transcript.
    """
    wires = grid.list_wires(report)
    for dialect, rows in grid.build_grids(report).items():
        yield from _format_grid(dialect, rows, wires, verbose=verbose)
    yield from (*_LEGEND, "")
    if verbose:
        for reason, names in grid.list_dropped_hints(report).items():
            yield from terminal.format_fields({"Hint": reason, "Dropped": ", ".join(names)})
            yield ""
    findings = (result for result in report.findings if verbose or not result.is_known)
    groups = grid.group_results(findings, lambda result: (result.protocol, result.field))
    for results in groups.values():
        if verbose or results[0].level is Level.MUST:
            yield from _format_finding(results, verbose=verbose)
    if report.fields:
        yield from terminal.format_table(grid.build_summary_rows(report), range(1, 8))
    messages = [
        *report.notices,
        *(f"Error: {error}" for error in report.errors[:_MAX_LISTED_ERRORS]),
    ]
    if len(report.errors) > _MAX_LISTED_ERRORS:
        messages.append(f"{format_count(len(report.errors), 'error')} in total; see --json.")
    messages += (f"{name} is in the baseline but not dropped." for name in report.stale_baseline)
    yield from map(escape_unprintable, messages)
    if groups and not verbose:
        yield "For the transcript of a field, add: --field NAME -v"
    color = {0: "green", 1: "red", 2: "yellow"}[report.exit_code]
    yield click.style(escape_unprintable(grid.format_conclusion(report)), fg=color, bold=True)


def _format_grid(
    dialect: str, rows: grid.Grid, wires: list[str], *, verbose: bool
) -> Iterator[str]:
    visible_rows = {
        name: cells
        for name, cells in rows.items()
        if verbose or not _is_option(name, rows) or any(cell.level for cell in cells.values())
    }
    width = max(map(len, visible_rows)) + 2
    yield click.style(f"Client dialect: {dialect}", bold=True, underline=True)
    for index, wire in enumerate(wires):
        yield " " * width + "| " * index + wire
    for name, cells in visible_rows.items():
        symbols = (
            _SYMBOLS[grid.get_label(cells[wire])] if wire in cells else (" ", None)
            for wire in wires
        )
        yield name.ljust(width) + " ".join(click.style(text, fg=color) for text, color in symbols)
    if hidden_count := len(rows) - len(visible_rows):
        yield click.style(f"-v adds {format_count(hidden_count, 'nested field')}.", dim=True)
    yield ""


def _is_option(name: str, rows: grid.Grid) -> bool:
    prefixes = (name[:index] for index, character in enumerate(name) if character == ".")
    return name.startswith("event.") or any(prefix in rows for prefix in prefixes)


def _format_finding(results: list[FieldResult], *, verbose: bool) -> Iterator[str]:
    result = results[0]
    title = f"DROPPED {result.protocol}:{result.field} ({result.level}) "
    yield click.style(title.ljust(terminal.WIDTH, "-"), fg="red", bold=True)
    fields = {
        "Why": result.reason,
        "Source": result.source,
        "Where": ", ".join(f"{entry.dialect} -> {entry.wire}" for entry in results),
        "Modes": ", ".join(f"{mode}: {outcome}" for mode, outcome in result.modes.items()),
        "Seen": result.detail,
    }
    yield from terminal.format_fields({key: text for key, text in fields.items() if text})
    for entry in result.transcript:
        yield from terminal.format_transcript_entry(entry, is_detailed=verbose)
    yield ""
