"""The Markdown summary format, for a CI page or a pull request."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from conformance.model.links import is_http_url
from conformance.model.text import format_count
from conformance.report import readiness, summary
from conformance.report.model import Readiness, Report
from conformance.report.summary import Cause, escape_unprintable, truncate_line

# CI summary pages are limited to about one megabyte.
_MAX_CAUSES, _MAX_LISTED_CASES, _MAX_FIELD_LENGTH = 150, 10, 500
_MAX_LOG_LINE_LENGTH = 160
_MARKUP_PATTERN = re.compile(r"[\\`*_\[\]<>|&~$@]|:(?=//)|(?<=www)\.")


def escape_markdown(text: str) -> str:
    """Escape `text` for use on one line of Markdown."""
    return _MARKUP_PATTERN.sub(r"\\\g<0>", escape_unprintable(text).replace("\n", " "))


def format_links(urls: Iterable[str]) -> str:
    """Format `urls` as numbered links. A value that is not an HTTP URL is escaped as text."""
    return ", ".join(
        f"[{number}]({url})" if is_http_url(url) else escape_markdown(url)
        for number, url in enumerate(urls, start=1)
    )


def format_code_block(lines: Iterable[str]) -> str:
    """Wrap `lines` in a code fence longer than any backtick run in them."""
    text = escape_unprintable("\n".join(lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def format_table(rows: Sequence[Sequence[str]]) -> str:
    """Format `rows` of Markdown cells as a table. The first row is the header."""
    heading, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([heading, "|" + "---|" * len(rows[0]), *body])


def join_blocks(blocks: Iterable[str]) -> str:
    """Join `blocks` into a Markdown document."""
    return "\n\n".join(blocks) + "\n"


def render_markdown(report: Report) -> str:
    """Render `report` as a Markdown summary."""
    return join_blocks(_build_blocks(report))


def _build_blocks(report: Report) -> Iterator[str]:
    yield f"## wireproof: {escape_markdown(summary.format_gateway_name(report))}"
    yield f"**{escape_markdown(summary.format_conclusion(report))}**"
    yield from _build_readiness_blocks(report.readiness)
    if notices := [*summary.list_problems(report), *report.notices]:
        yield format_code_block(notices)
    executed_cases = report.executed_cases
    verdicts = summary.list_verdicts(executed_cases)
    rows = [["Wire", *verdicts]]
    for wire, cases in summary.group_by_wire(executed_cases).items():
        rows.append(
            [
                escape_markdown(wire),
                *(str(summary.count_verdicts(cases)[verdict]) for verdict in verdicts),
            ]
        )
    if executed_cases:
        yield format_table(rows)
    if unsupported_counts := summary.count_unsupported_cases(report).most_common(_MAX_CAUSES):
        yield "### Unsupported: rejected explicitly"
        contract_rows = [[escape_markdown(name), str(count)] for name, count in unsupported_counts]
        yield format_table([["Contract", "cases"], *contract_rows])
    if report.stale_baseline:
        yield "### These now pass: remove them from the baseline"
        yield format_code_block(report.stale_baseline)
    for title, causes in (
        ("Failures", summary.list_causes(report)),
        ("Errors", summary.list_errors(report)),
    ):
        if causes:
            yield f"### {title}, by root cause"
            yield from (_format_cause(report, cause) for cause in causes[:_MAX_CAUSES])
        if len(causes) > _MAX_CAUSES:
            yield f"The other reports have the remaining {len(causes) - _MAX_CAUSES}."


def _build_readiness_blocks(cells: Sequence[Readiness]) -> Iterator[str]:
    if not cells:
        return
    rows = [
        [escape_markdown(wire), *(cell.status for cell in row)]
        for wire, row in readiness.group_rows(cells).items()
    ]
    yield format_table([["Readiness", *map(escape_markdown, readiness.list_clients(cells))], *rows])
    cause_rows = [
        [cause.status, *map(escape_markdown, (cause.text, readiness.format_scope(cause, cells)))]
        for cause in readiness.list_shared_causes(cells)
    ]
    if cause_rows:
        yield format_table([["Status", "cause", "applies to"], *cause_rows])
        yield readiness.LEGEND


def _format_cause(report: Report, cause: Cause) -> str:
    first_case, *other_cases = cause.cases
    fields = summary.build_case_fields(report, first_case)
    source_line = f"Source: {format_links(cause.sources)}" if fields.pop("Source", None) else None
    log_lines = fields.pop("Log", "").splitlines()
    lines = [
        f"{label:9} {truncate_line(text, _MAX_FIELD_LENGTH)}" for label, text in fields.items()
    ]
    lines += (f"{'Log':9} {truncate_line(line, _MAX_LOG_LINE_LENGTH)}" for line in log_lines)
    lines += (f"{'Also':9} {case.id}" for case in other_cases[:_MAX_LISTED_CASES])
    if len(other_cases) > _MAX_LISTED_CASES:
        lines.append(f"{'':9} and {len(other_cases) - _MAX_LISTED_CASES:,} more")
    name = f"<code>{html.escape(truncate_line(cause.id, 200))}</code>"
    title_html = f"{name} ({cause.level}, {format_count(len(cause.cases), 'case')})"
    blocks = [f"<details><summary>{title_html}</summary>", format_code_block(lines), source_line]
    return "\n\n".join([*filter(None, blocks), "</details>"])
