"""The benchmark results, in their JSON structure."""

import statistics
from collections.abc import Iterable, Sequence
from enum import StrEnum

from msgspec import Struct

FORMAT_VERSION = 1


class Measure(StrEnum):
    """A measured quantity. Values are the JSON keys."""

    CPU = "cpu_ms"
    FIRST_TOKEN = "added_first_token_ms"
    LATENCY = "lag_p50_ms"
    P99_LATENCY = "lag_p99_ms"
    STREAMS = "streams_at_once"
    PEAK_MEMORY = "peak_mib"
    WARM_MEMORY = "warm_mib"
    FINAL_MEMORY = "final_mib"
    WARM_DESCRIPTORS = "warm_descriptors"
    FINAL_DESCRIPTORS = "final_descriptors"
    START = "start_ms"
    SERVER_START = "start_of_server_ms"
    FIRST_RESPONSE = "first_answer_ms"
    IDLE_MEMORY = "idle_mib"
    SERVER_IDLE_MEMORY = "idle_of_server_mib"
    USED_MEMORY = "after_first_answer_mib"


Sample = dict[Measure, float]


class Figure(Struct):
    """Statistics. `ratio` is relative to the first target, `growth` to the unscaled load."""

    median: float
    low: float
    high: float
    ratio: float | None = None
    growth: float | None = None


class Result(Struct):
    """One load on one target. It has no `figures` if any response failed verification."""

    target: str
    load: str
    wire: str
    dialect: str
    verified: int
    failures: dict[str, int]
    figures: dict[Measure, Figure]

    @property
    def row(self) -> tuple[str, str, str]:
        return self.load, self.wire, self.dialect


class Benchmark(Struct, kw_only=True):
    """All results of a benchmark. `targets` maps each name to its version."""

    format_version: int = FORMAT_VERSION
    wireproof_version: str
    started: str
    machine: str
    isolated: bool = False
    complete: bool = False
    slices: int
    slice_seconds: float
    targets: dict[str, str | None] = {}
    results: list[Result] = []

    @property
    def exit_code(self) -> int:
        return int(any(result.failures for result in self.results))


def summarize_samples(samples: Sequence[Sample]) -> dict[Measure, Figure]:
    """Return the median and range of each measure in `samples`."""
    series = {
        measure: [sample[measure] for sample in samples if measure in sample] for measure in Measure
    }
    return {measure: _summarize_values(values) for measure, values in series.items() if values}


def _summarize_values(values: Sequence[float]) -> Figure:
    return Figure(*(round(aggregate(values), 3) for aggregate in (statistics.median, min, max)))


def compute_ratios(result: Result, base: Result | None) -> Iterable[tuple[Figure, float]]:
    """Yield each figure of `result` with its ratio to the same figure of `base`."""
    for measure, figure in result.figures.items():
        base_figure = base.figures.get(measure) if base else None
        if base_figure and base_figure.median > 0:
            yield figure, round(figure.median / base_figure.median, 3)
