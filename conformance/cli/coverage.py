"""The `wireproof coverage` command."""

import shlex
from pathlib import Path
from typing import Any
lazy from contextlib import closing

import click

from conformance.cli import _options
from conformance.cli._options import FILE
lazy from conformance.coverage.baseline import apply_baseline
lazy from conformance.coverage.page import render_html
lazy from conformance.coverage.session import measure_coverage, select_pairs
lazy from conformance.coverage.terminal import format_coverage
lazy from conformance.model import files
lazy from conformance.report import terminal
lazy from conformance.report.baseline import Baseline
lazy from conformance.runner.run import Options, Run

# The progress line is redrawn after this many fields.
_PROGRESS_INTERVAL = 20


@click.command("coverage", short_help="Find the fields that a gateway drops.")
@click.argument("target", default="reference", shell_complete=_options.complete_target)
@_options.wire_option
@_options.dialect_option
@click.option(
    "--field",
    "patterns",
    multiple=True,
    metavar="GLOB",
    help="Only fields that match, such as 'tool.*'. May be repeated.",
)
@click.option(
    "--mode",
    "modes",
    multiple=True,
    type=click.Choice(["streaming", "non-streaming", "replay"]),
    help="Only this kind of turn. May be repeated.",
)
@click.option("--strict", is_flag=True, help="Let a drop at level `should` fail the run.")
@click.option("--baseline", "baseline_path", type=FILE, help="The known dropped fields.")
@click.option("--update-baseline", is_flag=True, help="Write this run's findings to the baseline.")
@click.option("-v", "--verbose", is_flag=True, help="Show every field, hint and transcript.")
@click.option("--json", type=FILE, help="Write the report as JSON.")
@click.option("--html", type=FILE, help="Write the report as one HTML page.")
@click.pass_context
def report_coverage(
    context: click.Context,
    /,
    patterns: tuple[str, ...],
    modes: tuple[str, ...],
    baseline_path: Path | None,
    update_baseline: bool,
    verbose: bool,
    **fields: Any,
) -> None:
    """Send every field of the vendors' SDKs through TARGET, and print the grid of field by wire.

    Exits with 1 if a field at level `must` is dropped, 2 if the run is inconclusive, and else 0.
    """
    if update_baseline and not baseline_path:
        raise click.UsageError("--update-baseline needs --baseline FILE.")
    formatters = {"json": files.serialize_report, "html": render_html}
    outputs: dict[str, Path] = {name: path for name in formatters if (path := fields.pop(name))}
    run = Run(Options(**fields, uses_baseline=False))
    pairs = select_pairs(run, patterns, modes)
    baseline = Baseline(baseline_path, is_update=update_baseline) if baseline_path else None
    files.check_outputs(outputs.values(), filter(None, [*run.input_files, baseline_path]))
    with closing(terminal.Progress()) as progress:

        def draw_progress(completed_count: int, total_count: int) -> None:
            if completed_count % _PROGRESS_INTERVAL == 0:
                bar = "#" * (20 * completed_count // total_count)
                progress.draw_line(f"[{bar:<20}] {completed_count}/{total_count} fields")

        progress.draw_line("Starting the gateway")
        report = measure_coverage(run, pairs, draw_progress)
    arguments = [
        *(f"--field {shlex.quote(pattern)}" for pattern in patterns),
        *(f"--mode {mode}" for mode in modes),
    ]
    report.selection = " ".join([run.options.format_selection(""), *arguments]).strip()
    if baseline:
        apply_baseline(baseline, report)
    try:
        for name, path in outputs.items():
            files.write_text(path, formatters[name](report))
    finally:
        terminal.print_lines(format_coverage(report, verbose=verbose))
    context.exit(report.exit_code)
