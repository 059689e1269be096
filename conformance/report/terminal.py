"""The terminal format. Lines contain ANSI colors, which `click.echo` and `click.unstyle` strip."""

import io
import os
import sys
import textwrap
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import click

from conformance.model.legs import TranscriptEntry
from conformance.model.text import format_count
from conformance.report import readiness, summary
from conformance.report.model import CaseResult, ReadinessStatus, Report, Verdict
from conformance.report.summary import Cause, escape_unprintable, truncate_line

WIDTH = 100
_COLORS = {
    Verdict.PASS: "green",
    Verdict.UNSUPPORTED: "blue",
    Verdict.FAIL: "red",
    Verdict.KNOWN: "cyan",
    Verdict.UNSTABLE: "yellow",
    Verdict.ERROR: "magenta",
}
_STATUS_COLORS = {
    ReadinessStatus.READY: "green",
    ReadinessStatus.DEGRADED: "yellow",
    ReadinessStatus.BLOCKED: "red",
}
_MAX_LISTED_ITEMS = 6
_MAX_EVENT_LENGTH, _MAX_BODY_LENGTH = 150, 600
_REDRAW_INTERVAL_SECONDS = 0.1


def print_lines(lines: Iterable[str]) -> None:
    """Print `lines` to standard output, respecting `NO_COLOR`."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    is_color_disabled = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    click.echo("\n".join(lines), color=False if is_color_disabled else None)


class Progress:
    """A progress line on standard error. It writes nothing if that is not a terminal."""

    def __init__(self) -> None:
        self._is_live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._counts: Counter[Verdict] = Counter()
        self._case_count = 0
        self._last_draw_time = 0.0

    def start_run(self, case_count: int) -> None:
        """Show that a run of `case_count` cases is starting."""
        self._case_count = case_count
        self.draw_line(f"Starting the gateway, to run {format_count(case_count, 'case')}")

    def add_result(self, result: CaseResult) -> None:
        """Count `result` and redraw, at most every `_REDRAW_INTERVAL_SECONDS`."""
        self._counts[result.verdict] += 1
        if time.monotonic() - self._last_draw_time > _REDRAW_INTERVAL_SECONDS:
            self._last_draw_time = time.monotonic()
            completed_count = self._counts.total()
            bar = "#" * (20 * completed_count // self._case_count)
            failure_count = self._counts[Verdict.FAIL]
            self.draw_line(
                f"[{bar:<20}] {completed_count}/{self._case_count}, {failure_count} failed"
            )

    def close(self) -> None:
        """Clear the progress line."""
        self.draw_line("")

    def draw_line(self, line: str) -> None:
        """Replace the progress line with `line`."""
        if self._is_live:
            click.echo(f"\r{line}\x1b[K", err=True, nl=False)


def format_report(
    report: Report,
    shown_verdicts: Collection[Verdict] = summary.FAILING_VERDICTS,
    *,
    verbose: bool = False,
) -> Iterator[str]:
    """Yield the lines of `report`, with details for `shown_verdicts`.

    Readiness comes first. The summary comes last, so that it remains on the screen.
    """
    if report.has_verdicts:
        yield from format_readiness(report, is_complete=verbose or bool(report.clients))
    causes, errors = summary.list_causes(report, shown_verdicts), summary.list_errors(report)
    is_detailed = (
        verbose
        or sum(case.verdict in (*shown_verdicts, Verdict.ERROR) for case in report.cases) == 1
    )
    for cause in (*causes, *errors):
        yield from format_cause(report, cause, is_detailed=is_detailed)
    if len(causes) > 1:
        yield from _format_cause_index(causes)
    is_brief = not (verbose or causes or errors or report.exit_code)
    if report.has_verdicts and not (is_brief and not readiness.is_untested(report.readiness)):
        yield from _format_tables(report)
    elif any(case.provisional for case in report.executed_cases):
        yield from _format_provisional_notice(report)
    # After a setup error, only its message is relevant.
    if report.has_verdicts or not errors:
        yield from _format_notes(report)
        if not is_brief:
            title = "Upstream requests that matched no case"
            yield from _format_most_common(title, report.stray_calls)
    yield from format_closing_lines(report)


def format_readiness(report: Report, *, is_complete: bool) -> Iterator[str]:
    """Yield the readiness grid of `report` and its causes, only the first unless `is_complete`."""
    cells = report.readiness
    if readiness.is_untested(cells) and not report.clients:
        yield from ["Client readiness: untested in this run.", ""] if cells else []
        return
    rows = [
        [wire, *(click.style(cell.status, _STATUS_COLORS.get(cell.status)) for cell in row)]
        for wire, row in readiness.group_rows(cells).items()
    ]
    yield from format_table([["Readiness", *readiness.list_clients(cells)], *rows])
    causes = readiness.list_shared_causes(cells)
    shown_causes = causes if is_complete else causes[:_MAX_LISTED_ITEMS]
    for cause in shown_causes:
        text = escape_unprintable(f"{cause.text} ({readiness.format_scope(cause, cells)})")
        first_line, *other_lines = wrap_text(text, WIDTH - 10)
        yield click.style(f"{cause.status:10}", _STATUS_COLORS.get(cause.status)) + first_line
        yield from (f"{'':10}{line}" for line in other_lines)
    if hidden_count := len(causes) - len(shown_causes):
        yield f"{'':10}and {hidden_count} more: use -v or --client NAME"
    yield from [""] if causes else []


def _format_provisional_notice(report: Report) -> list[str]:
    wires = dict.fromkeys(case.wire for case in report.executed_cases if case.provisional)
    return wrap_text(f"Provisional cases on {', '.join(wires)}: {summary.PROVISIONAL_NOTICE}")


def format_case_text(report: Report, case: CaseResult) -> str:
    """Return the full details of `case` of `report`, without colors."""
    if case.id in report.stale_baseline:
        return f"{case.id} now passes. Remove it from the baseline."
    return click.unstyle("\n".join(_format_case(report, case, is_detailed=True)))


def format_fields(fields: Mapping[str, str]) -> Iterator[str]:
    """Yield `fields` as aligned labels and values. Only prose values are wrapped."""
    width = max(map(len, fields)) + 2
    for label, text in fields.items():
        lines = text.split("\n")
        if label in ("Rule", "Why", "Client", "Note", "Problem"):
            lines[:1] = wrap_text(lines[0], WIDTH - width - 2)
        yield f"  {click.style(label.ljust(width), bold=True)}{lines[0]}"
        yield from (f"  {'':{width}}{line}" for line in lines[1:])


def format_table(
    rows: Sequence[Sequence[str]], numeric_columns: Collection[int] = ()
) -> Iterator[str]:
    """Yield `rows` as a table under its first row, with `numeric_columns` right-aligned."""
    widths = [
        max(len(click.unstyle(cell)) for cell in column) for column in zip(*rows, strict=True)
    ]
    for index, row in enumerate(rows):
        cells = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (width - len(click.unstyle(cell)))
            cells.append(padding + cell if column in numeric_columns else cell + padding)
        line = "  ".join(cells).rstrip()
        yield line if index else click.style(line, bold=True)
    yield ""


def wrap_text(text: str, width: int = WIDTH) -> list[str]:
    """Wrap `text` to `width` columns without splitting words."""
    return textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False) or [""]


def format_cause(report: Report, cause: Cause, *, is_detailed: bool) -> Iterator[str]:
    """Yield the section for `cause` of `report`, abridged unless `is_detailed`."""
    first_case, *other_cases = cause.cases
    is_error = first_case.verdict is Verdict.ERROR
    qualifier = "no verdict on the gateway" if is_error else cause.level
    count_text = format_count(len(cause.cases), "case")
    title = f"{first_case.verdict.upper()} {cause.id} ({qualifier}, {count_text}) "
    yield click.style(
        escape_unprintable(title).ljust(WIDTH, "-"), fg=_COLORS[first_case.verdict], bold=True
    )
    yield from _format_case(report, first_case, is_detailed=is_detailed)
    if other_cases:
        yield "\n  Also:"
        for case in other_cases if is_detailed else other_cases[:_MAX_LISTED_ITEMS]:
            actual = case.failure.seen if case.failure else ""
            excerpt = truncate_line(actual, max(40, WIDTH - len(case.id)))
            yield f"    {escape_unprintable(case.id)}  {click.style(excerpt, dim=True)}"
        if not is_detailed and len(other_cases) > _MAX_LISTED_ITEMS:
            yield f"    and {len(other_cases) - _MAX_LISTED_ITEMS:,} more"
    yield ""


def _format_case(report: Report, case: CaseResult, *, is_detailed: bool) -> Iterator[str]:
    fields = summary.build_case_fields(report, case)
    repeat_command = fields.pop("Repeat")
    yield from format_fields(fields)
    yield ""
    for entry in case.transcript:
        yield from format_transcript_entry(entry, is_detailed=is_detailed)
    yield ("\n" if case.transcript else "") + next(format_fields({"Repeat": repeat_command}))


def format_transcript_entry(entry: TranscriptEntry, *, is_detailed: bool) -> Iterator[str]:
    """Yield the lines of `entry`, abridged and without headers unless `is_detailed`."""
    yield f"  {click.style(entry.leg, fg='blue', bold=True)}  {truncate_line(entry.title, 400)}"
    if is_detailed:
        for name, value in entry.headers.items():
            yield click.style(f"      {truncate_line(f'{name}: {value}', 1000)}", dim=True)
    parts, marked_index = entry.parts, entry.marked
    visible_indexes = {
        0,
        len(parts) - 2,
        len(parts) - 1,
        *entry.scripted,
        *(() if marked_index is None else (marked_index - 1, marked_index)),
    }
    hidden_count = 0
    for index, part in enumerate(parts):
        if not is_detailed and len(parts) > _MAX_LISTED_ITEMS and index not in visible_indexes:
            hidden_count += 1
            continue
        if hidden_count:
            yield click.style(f"      [{format_count(hidden_count, 'event')}]", dim=True)
            hidden_count = 0
        is_prominent = index in (marked_index, *entry.scripted) or len(parts) == 1
        max_length = _MAX_BODY_LENGTH if is_prominent else _MAX_EVENT_LENGTH
        for line in (
            escape_unprintable(part).split("\n")
            if is_detailed
            else [_abridge_event(part, max_length)]
        ):
            if index == marked_index:
                yield click.style(f"   >> {line}", fg="red")
            elif index in entry.scripted:
                yield click.style(f"   !! {line}", fg="yellow")
            else:
                yield f"      {line}"


def _abridge_event(part: str, max_length: int) -> str:
    """Remove the middle of `part`: an event starts with its type and ends with its content."""
    line, prefix_length = escape_unprintable(part).replace("\n", " "), max_length // 4
    return (
        line
        if len(line) <= max_length
        else f"{line[:prefix_length]} ... {line[prefix_length + 5 - max_length :]}"
    )


def _format_cause_index(causes: Sequence[Cause]) -> Iterator[str]:
    rows = [
        [escape_unprintable(cause.id), cause.level, str(len(cause.cases)), ", ".join(cause.wires)]
        for cause in causes
    ]
    yield from format_table([["Root cause", "level", "cases", "wires"], *rows], numeric_columns=[2])


def _format_tables(report: Report) -> Iterator[str]:
    executed_cases = report.executed_cases
    cases_by_provisional = summary.group_cases(executed_cases, lambda case: case.provisional)
    yield from _format_topic_table(executed_cases, sorted(cases_by_provisional))
    verdicts = summary.list_verdicts(executed_cases)
    for is_provisional in sorted(cases_by_provisional):
        rows = [["Wire, provisional" if is_provisional else "Wire", *verdicts]]
        for wire, cases in summary.group_cases(
            cases_by_provisional[is_provisional], lambda case: case.wire
        ).items():
            counts = summary.count_verdicts(cases)
            cells = [
                click.style(counts[verdict], _COLORS.get(verdict)) if counts[verdict] else "."
                for verdict in verdicts
            ]
            rows.append([wire, *cells])
        yield from format_table(rows, numeric_columns=range(1, len(rows[0])))
    if True in cases_by_provisional:
        yield f"Provisional: {summary.PROVISIONAL_NOTICE}"


def _format_topic_table(
    executed_cases: Sequence[CaseResult], provisional_flags: Sequence[bool]
) -> Iterator[str]:
    """Yield the scores by topic. Topics without violations share one row."""
    failed_topics = {
        case.topic for case in executed_cases if case.verdict in summary.VIOLATION_VERDICTS
    }
    other_topics_label = format_count(
        len({case.topic for case in executed_cases} - failed_topics), "other topic"
    )
    rows = [
        [
            "Topic (passed/judged)",
            *(
                "provisional" if is_provisional else "public wires"
                for is_provisional in provisional_flags
            ),
        ]
    ]
    sorted_cases = sorted(
        executed_cases, key=lambda case: (case.topic not in failed_topics, case.topic)
    )
    topics = summary.group_cases(
        sorted_cases, lambda case: case.topic if case.topic in failed_topics else other_topics_label
    )
    for topic, cases in topics.items():
        scores = (
            summary.format_score(case for case in cases if case.provisional is is_provisional)
            for is_provisional in provisional_flags
        )
        rows.append([escape_unprintable(topic), *scores])
    if failed_topics:
        yield from format_table(rows, numeric_columns=[1, 2])


def _format_notes(report: Report) -> Iterator[str]:
    yield from _format_most_common("Unsupported", summary.count_unsupported_cases(report))
    for verdict, title in ((Verdict.SKIP, "Skipped"), (Verdict.BLOCKED, "Blocked")):
        notes = {note: len(cases) for note, cases in summary.group_by_note(report, verdict).items()}
        yield from _format_most_common(title, notes)


def format_closing_lines(report: Report) -> Iterator[str]:
    """Yield the stale baseline entries, notices and conclusion of `report`."""
    if report.stale_baseline:
        yield click.style("These now pass. Remove them from the baseline:", fg="red")
        yield from (f"  {escape_unprintable(case_id)}" for case_id in report.stale_baseline)
    yield from map(escape_unprintable, report.notices)
    for problem in summary.list_problems(report):
        yield click.style(escape_unprintable(problem), fg="magenta")
    color = ("green", "red", "magenta")[report.exit_code]
    yield click.style(summary.format_conclusion(report), fg=color, bold=True)


def _format_most_common(title: str, counts: Mapping[str, int]) -> Iterator[str]:
    if counts:
        yield f"{title}:"
        top_counts = Counter(counts).most_common(_MAX_LISTED_ITEMS)
        yield from (f"{count:7,}  {truncate_line(text, 150)}" for text, count in top_counts)
        if remaining_count := sum(counts.values()) - sum(count for _, count in top_counts):
            yield f"{remaining_count:7,}  others"
