"""The report file options that `run`, `check` and `probe` share."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

from conformance.cli._options import FILE
lazy from conformance.model import files
lazy from conformance.report import junit, markdown, page
lazy from conformance.report.model import Report

_HELP_BY_FORMAT = {
    "json": "Write the report as JSON.",
    "junit": "Write the report as JUnit XML.",
    "markdown": "Write a Markdown summary.",
    "html": "Write the report as one HTML page.",
}


def add_report_options[Function: Callable[..., None]](function: Function) -> Function:
    """Add one file option for each report format to the command `function`."""
    for format_name, help_text in reversed(_HELP_BY_FORMAT.items()):
        function = click.option(f"--{format_name}", type=FILE, help=help_text)(function)
    return function


def pop_report_paths(fields: dict[str, Any]) -> dict[str, Path]:
    """Remove the report options from `fields`, and return the requested paths by format."""
    return {name: path for name in _HELP_BY_FORMAT if (path := fields.pop(name))}


def write_reports(report: Report, paths: Mapping[str, Path]) -> None:
    """Write `report` to each of `paths`, which are keyed by format."""
    formatters: dict[str, Callable[[Report], str]] = {
        "json": files.serialize_report,
        "junit": junit.render_junit,
        "markdown": markdown.render_markdown,
        "html": page.render_html,
    }
    for format_name, path in paths.items():
        files.write_text(path, formatters[format_name](report))
