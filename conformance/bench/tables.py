"""The terminal format of a benchmark."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import click

from conformance.bench.model import Benchmark, Figure, Measure, Result
from conformance.model.text import format_count
from conformance.report.summary import escape_unprintable, truncate_line
from conformance.report.terminal import format_table

_MULTI_LOAD_TITLES = {
    Measure.CPU: "CPU per request, ms",
    Measure.FIRST_TOKEN: "Added to the first token, ms",
    Measure.LATENCY: "Median delta latency, ms",
    Measure.P99_LATENCY: "99th percentile delta latency, ms",
}
# These come from one load each, and share a table.
_SINGLE_LOAD_LABELS = {
    Measure.START: "ms until ready",
    Measure.SERVER_START: "  without a launcher",
    Measure.FIRST_RESPONSE: "ms for the first response",
    Measure.IDLE_MEMORY: "MiB when ready",
    Measure.SERVER_IDLE_MEMORY: "  without a launcher",
    Measure.USED_MEMORY: "MiB after the first response",
    Measure.STREAMS: "streams open at once",
    Measure.PEAK_MEMORY: "MiB at the peak",
    Measure.WARM_MEMORY: "MiB after warm-up",
    Measure.FINAL_MEMORY: "MiB at the end",
    Measure.WARM_DESCRIPTORS: "descriptors after warm-up",
    Measure.FINAL_DESCRIPTORS: "descriptors at the end",
}
Rows = dict[tuple[str, str, str], dict[str, Result]]


def format_number(value: float) -> str:
    """Format `value` with two or three significant digits, or as an integer from 100."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.{2 if abs(value) < 1 else 3}g}"


def group_results(benchmark: Benchmark) -> Rows:
    """Group the results of `benchmark` by row, and then by target."""
    rows: Rows = defaultdict(dict)
    for result in benchmark.results:
        rows[result.row][result.target] = result
    return rows


def format_path(benchmark: Benchmark, wire: str, dialect: str) -> str:
    """Return `wire`, prefixed by `dialect` if `benchmark` has several dialects."""
    has_multiple_dialects = len({result.dialect for result in benchmark.results}) > 1
    return f"{dialect} > {wire}" if has_multiple_dialects else wire


def _format_range(figure: Figure) -> str:
    return (
        f" ({format_number(figure.low)}-{format_number(figure.high)})"
        if figure.low < figure.high
        else ""
    )


def _format_cells(result: Result | None, measure: Measure) -> tuple[str, str]:
    """Return the cells for a figure and its ratio."""
    if result and result.failures:
        return click.style("failed", fg="red"), ""
    if not result or not (figure := result.figures.get(measure)):
        return ".", ""
    growth = f" grew {figure.growth:.1f}x" if figure.growth else ""
    ratio = f"{format_number(figure.ratio)}x" if figure.ratio else ""
    return format_number(figure.median) + _format_range(figure) + growth, ratio


def _format_table(
    benchmark: Benchmark, title: str, lines: Sequence[tuple[str, Measure, dict[str, Result]]]
) -> Iterator[str]:
    rows = [
        [
            title,
            *(cell for name in benchmark.targets for cell in (escape_unprintable(name), "ratio")),
        ]
    ]
    for label, measure, results in lines:
        pairs = (_format_cells(results.get(name), measure) for name in benchmark.targets)
        rows.append([label, *(cell for pair in pairs for cell in pair)])
    if lines:
        rows = [row[:2] + row[3:] for row in rows]  # the first target is the base of the ratios
        yield from format_table(rows, numeric_columns=range(3, len(rows[0]), 2))


def format_benchmark(benchmark: Benchmark) -> Iterator[str]:
    """Yield the tables and summary of `benchmark`."""
    rows = {
        f"{load}, {format_path(benchmark, wire, dialect)}": results
        for (load, wire, dialect), results in group_results(benchmark).items()
    }
    measures_by_row = {
        label: {measure for result in results.values() for measure in result.figures}
        for label, results in rows.items()
    }
    for measure, title in _MULTI_LOAD_TITLES.items():
        lines = [
            (label, measure, rows[label]) for label in rows if measure in measures_by_row[label]
        ]
        yield from _format_table(benchmark, title, lines)
    for label, results in rows.items():
        lines = [
            (name, measure, results)
            for measure, name in _SINGLE_LOAD_LABELS.items()
            if measure in measures_by_row[label]
        ]
        yield from _format_table(benchmark, label, lines)
    yield from _format_summary(benchmark)


def _format_summary(benchmark: Benchmark) -> Iterator[str]:
    for result in benchmark.results:
        if result.failures:
            location = escape_unprintable(f"{result.target} on {', '.join(result.row)}")
            failure_count = sum(result.failures.values())
            violation = truncate_line(next(iter(result.failures)), 200)
            request_count = failure_count + result.verified
            line = f"{location}: {failure_count:,} of {request_count:,} failed: {violation}"
            yield click.style(line, fg="red")
    yield f"Medians, with the lowest and highest slice. {benchmark.machine}."
    if not benchmark.complete:
        yield "The run stopped early, so some loads are missing."
    if not benchmark.isolated:
        yield "There was no network namespace: only proxy settings kept the gateways offline."
    verified_text = format_count(sum(result.verified for result in benchmark.results), "response")
    total_failure_count = sum(sum(result.failures.values()) for result in benchmark.results)
    conclusion = f"{verified_text} verified, and {total_failure_count or 'none'} failed."
    yield click.style(conclusion, fg="red" if total_failure_count else "green", bold=True)
