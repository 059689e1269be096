"""The `wireproof bench` command."""

from pathlib import Path
from typing import Any
lazy from contextlib import closing

import click

from conformance.cli import _options
from conformance.cli._options import FILE, create_completer
lazy from conformance.bench.chart import render_svg
lazy from conformance.bench.loads import LOAD_NAMES
lazy from conformance.bench.session import Row, Session
lazy from conformance.bench.tables import format_benchmark
lazy from conformance.model import files
lazy from conformance.report import terminal


@click.command("bench", short_help="Compare the resource usage of gateways.")
@click.argument(
    "targets", metavar="TARGET...", nargs=-1, required=True, shell_complete=_options.complete_target
)
@_options.wire_option
@_options.dialect_option
@click.option(
    "--load",
    "loads",
    multiple=True,
    metavar="L",
    shell_complete=create_completer(lambda: LOAD_NAMES),
    help="A load, such as agent, or a group: core, wide or stress. May be repeated.",
)
@click.option(
    "--slices",
    "slice_count",
    type=click.IntRange(1, 100),
    default=5,
    show_default=True,
    help="The number of measurements per target and load.",
)
@click.option(
    "--seconds",
    "slice_seconds",
    type=click.FloatRange(0.01, 10),
    default=0.3,
    show_default=True,
    help="The duration of a slice. The warm-up duration is proportional to it.",
)
@click.option("--json", "json_path", type=FILE, help="Write the results as JSON.")
@click.option(
    "--chart", "chart_path", type=FILE, help="Write an SVG chart of CPU time per request."
)
@click.pass_context
def benchmark_targets(
    context: click.Context, /, json_path: Path | None, chart_path: Path | None, **fields: Any
) -> None:
    """Measure CPU, latency, memory and startup. Each TARGET is as for `run`.

    By default it runs the core loads on openai-chat and anthropic, in the first target's first
    dialect. `--wire all` and `--dialect all` select more. Ratios are relative to the first target.

    Exits with 0 if every response was correct, 1 if one was not, and 2 if it could not measure.
    """

    session = Session(**fields)
    input_paths = (path for target in session.targets for path in target.files)
    files.check_outputs(filter(None, (json_path, chart_path)), input_paths)
    benchmark, progress = session.benchmark, terminal.Progress()

    def show_progress(row_index: int, row_count: int, row: Row) -> None:
        progress.draw_line(
            f"{row_index}/{row_count}: {row.load.name}, {row.wire.name}, {row.dialect.name}"
        )

    try:
        with closing(progress):
            session.run_benchmark(show_progress)
    finally:
        if benchmark.results:
            terminal.print_lines(format_benchmark(benchmark))
            if json_path:
                files.write_text(json_path, files.serialize_report(benchmark))
            if chart_path:
                files.write_text(chart_path, render_svg(benchmark))
    context.exit(benchmark.exit_code)
