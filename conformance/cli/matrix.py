"""The `wireproof matrix` command."""

from pathlib import Path

import click

from conformance.cli._options import EXISTING_FILE, FILE
lazy from conformance.coverage.grid import build_matrix_sections
lazy from conformance.coverage.model import read_coverage_report
lazy from conformance.model import files
lazy from conformance.report import matrix, terminal
lazy from conformance.report.model import read_report


@click.command("matrix", short_help="Compare reports.")
@click.argument("paths", metavar="REPORT...", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--markdown", type=FILE, help="Write the matrix as Markdown too.")
def compare_reports(paths: tuple[Path, ...], markdown: Path | None) -> None:
    """Compare reports from `wireproof run --json` and `wireproof coverage --json`.

    Given two runs of one gateway, the earlier first, it also lists what changed.
    """

    coverage_reports = {path: report for path in paths if (report := read_coverage_report(path))}
    reports = [read_report(path) for path in paths if path not in coverage_reports]
    sections = list(build_matrix_sections(list(coverage_reports.values())))
    if markdown:
        files.check_outputs([markdown], paths)
        files.write_text(markdown, matrix.render_matrix_markdown(reports, sections))
    terminal.print_lines(matrix.format_matrix(reports, sections))
