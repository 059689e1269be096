"""An SVG chart of CPU time per request: a panel per load, a row per wire, a dot per target."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import cycle

from conformance.bench.model import Benchmark, Figure, Measure
from conformance.bench.tables import format_path, group_results
from conformance.report.summary import escape_unprintable

# Okabe and Ito's palette, which is distinguishable with color blindness.
_SERIES_COLORS = ("#0072b2", "#e69f00", "#cc79a7", "#009e73", "#d55e00", "#56b4e9")
_COLUMN_COUNT, _LABEL_WIDTH, _PLOT_WIDTH, _MARGIN_WIDTH = 2, 150, 280, 20
_TOP_MARGIN, _ROW_HEIGHT, _HEADER_HEIGHT, _FOOTER_HEIGHT = 84, 20, 26, 40
_CHARACTER_WIDTH = 7
_MIN_PLOTTED_MS = 0.001

# Maps each row label to each target's figure.
Panel = dict[str, dict[str, Figure]]


def _build_panels(benchmark: Benchmark) -> dict[str, Panel]:
    panels: dict[str, Panel] = defaultdict(dict)
    for (load, wire, dialect), results in group_results(benchmark).items():
        figures = {
            name: figure
            for name, result in results.items()
            if (figure := result.figures.get(Measure.CPU))
        }
        if figures:
            panels[load][format_path(benchmark, wire, dialect)] = figures
    return panels


def _render_text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(escape_unprintable(text))}</text>'


def _render_line(x1: float, y1: float, x2: float, y2: float, color: str, width: int = 1) -> str:
    coordinates = f'x1="{x1:.1f}" y1="{y1}" x2="{x2:.1f}" y2="{y2}"'
    return f'<line {coordinates} stroke="{color}" stroke-width="{width}"/>'


def _render_dot(x: float, y: float, color: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y}" r="4.5" fill="{color}" stroke="#fff"/>'


def _render_panel(load: str, panel: Panel, colors: Mapping[str, str]) -> Iterator[str]:
    figures = [figure for row_figures in panel.values() for figure in row_figures.values()]
    min_exponent = math.floor(
        math.log10(max(_MIN_PLOTTED_MS, min(figure.low for figure in figures)))
    )
    max_exponent = (
        math.floor(math.log10(max(_MIN_PLOTTED_MS, *(figure.high for figure in figures)))) + 1
    )
    bottom = _HEADER_HEIGHT + _ROW_HEIGHT * len(panel)

    def scale_x(duration_ms: float) -> float:
        return _LABEL_WIDTH + _PLOT_WIDTH * (
            math.log10(max(duration_ms, _MIN_PLOTTED_MS)) - min_exponent
        ) / (max_exponent - min_exponent)

    yield _render_text(_LABEL_WIDTH, _HEADER_HEIGHT - 8, load, 'font-weight="bold"')
    steps = (
        (1, 2, 5)
        if max_exponent - min_exponent <= 3
        else (1, 3)
        if max_exponent - min_exponent == 4
        else (1,)
    )
    for tick in [
        step * 10.0**power for power in range(min_exponent, max_exponent) for step in steps
    ]:
        yield _render_line(scale_x(tick), _HEADER_HEIGHT, scale_x(tick), bottom, "#e3e3e3")
        yield _render_text(
            scale_x(tick), bottom + 14, f"{tick:,g}", 'text-anchor="middle" font-size="10"'
        )
    for index, (label, row_figures) in enumerate(panel.items()):
        y = _HEADER_HEIGHT + _ROW_HEIGHT * (index + 0.5)
        yield _render_text(_LABEL_WIDTH - 8, y + 4, label, 'text-anchor="end" font-size="11"')
        yield _render_line(_LABEL_WIDTH, y, _LABEL_WIDTH + _PLOT_WIDTH, y, "#f0f0f0")
        for name, figure in row_figures.items():
            yield _render_line(scale_x(figure.low), y, scale_x(figure.high), y, colors[name], 2)
            yield _render_dot(scale_x(figure.median), y, colors[name])


def _render_heading(benchmark: Benchmark, colors: Mapping[str, str]) -> Iterator[str]:
    yield _render_text(
        _MARGIN_WIDTH, 26, "CPU per request, in milliseconds", 'font-size="16" font-weight="bold"'
    )
    caption = "Lower is better. Medians and the range of the slices, on a logarithmic scale."
    yield _render_text(
        _MARGIN_WIDTH, 44, f"{caption} {benchmark.machine}.", 'font-size="11" fill="#666"'
    )
    x = _MARGIN_WIDTH
    for name, version in benchmark.targets.items():
        label = f"{name} {version or ''}".strip()
        yield _render_dot(x + 5, 64, colors[name]) + _render_text(x + 15, 68, label)
        x += 35 + _CHARACTER_WIDTH * len(label)


def render_svg(benchmark: Benchmark) -> str:
    """Render the CPU figures of `benchmark` as SVG."""
    colors = dict(zip(benchmark.targets, cycle(_SERIES_COLORS)))
    panels: Sequence[tuple[str, Panel]] = list(_build_panels(benchmark).items())
    panel_width = _LABEL_WIDTH + _PLOT_WIDTH + _MARGIN_WIDTH
    panel_height = (
        _HEADER_HEIGHT
        + _FOOTER_HEIGHT
        + _ROW_HEIGHT * max((len(panel) for _, panel in panels), default=0)
    )
    width, height = (
        _COLUMN_COUNT * panel_width + _MARGIN_WIDTH,
        _TOP_MARGIN + panel_height * math.ceil(len(panels) / _COLUMN_COUNT),
    )
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img"'
        f' viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" fill="#222">',
        '<title>CPU per request</title><rect width="100%" height="100%" fill="#fff"/>',
        *_render_heading(benchmark, colors),
    ]
    for index, (load, panel) in enumerate(panels):
        row, column = divmod(index, _COLUMN_COUNT)
        group_tag = (
            f'<g transform="translate({column * panel_width} {_TOP_MARGIN + row * panel_height})">'
        )
        parts += [group_tag, *_render_panel(load, panel, colors), "</g>"]
    return "\n".join([*parts, "</svg>", ""])
