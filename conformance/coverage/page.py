"""The single-file HTML format of a coverage report. It contains no script."""

from pathlib import Path

import jinja2

from conformance.coverage import grid
from conformance.coverage.model import CoverageReport
from conformance.report.summary import escape_unprintable


def render_html(report: CoverageReport) -> str:
    """Render `report` as a self-contained HTML page."""
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["printable"] = escape_unprintable
    template = Path(__file__).with_name("page.j2").read_text(encoding="utf-8")
    return environment.from_string(template).render(report=report, grid=grid)
