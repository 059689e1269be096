"""The tables that every format of a coverage report shares."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from conformance.coverage.model import CoverageReport, FieldResult
from conformance.inventory.evidence import Outcome
from conformance.model.levels import Level
from conformance.model.text import format_count
from conformance.report.matrix import Section

# The results of one dialect, by field and then by wire.
Grid = dict[str, dict[str, FieldResult]]


def group_results[Key: Hashable](
    results: Iterable[FieldResult], get_key: Callable[[FieldResult], Key]
) -> dict[Key, list[FieldResult]]:
    """Group `results` by `get_key`, preserving their order."""
    groups: dict[Key, list[FieldResult]] = defaultdict(list)
    for result in results:
        groups[get_key(result)].append(result)
    return groups


def list_wires(report: CoverageReport) -> list[str]:
    """Return the wires of `report`."""
    return list(dict.fromkeys(result.wire for result in report.fields))


def build_grids(report: CoverageReport) -> dict[str, Grid]:
    """Return the grid of each dialect in `report`."""
    grids: dict[str, Grid] = {result.dialect: {} for result in report.fields}
    for result in sorted(report.fields, key=lambda result: result.field):
        grids[result.dialect].setdefault(result.field, {})[result.wire] = result
    return grids


def get_label(result: FieldResult) -> str:
    """Return the outcome of `result`. A drop is named by its level, or `hint` or `inherited`."""
    if result.outcome is not Outcome.DROPPED:
        return result.outcome
    return "inherited" if result.parent else result.level or "hint"


def build_summary_rows(report: CoverageReport) -> list[list[str]]:
    """Return the table of outcome counts by wire, with a header row."""
    labels = ["preserved", "translated", "rejected", "hint", "inherited", "should", "must"]
    rows = [["Wire", *labels[:3], "dropped: hint", "with parent", "should", "must"]]
    for wire, results in group_results(report.fields, lambda result: result.wire).items():
        counts = Counter(map(get_label, results))
        rows.append([wire, *(f"{counts[label]:,}" for label in labels)])
    return rows


def list_dropped_hints(report: CoverageReport) -> dict[str, list[str]]:
    """Return the names of the hints that are dropped in `report`, by reason."""
    results = (result for result in report.fields if get_label(result) == "hint")
    groups = group_results(results, lambda result: result.reason or "")
    return {reason: sorted({result.field for result in group}) for reason, group in groups.items()}


def format_conclusion(report: CoverageReport) -> str:
    """Return the one-line result of `report`."""
    counts = Counter(result.level for result in report.findings)
    known_count = sum(result.is_known for result in report.findings)
    return (
        f"{report.gateway_name}: {format_count(len(report.fields), 'result')} in "
        f"{report.seconds:.0f} s. Content or constraints dropped: {counts[Level.MUST]:,} must, "
        f"{counts[Level.SHOULD]:,} should"
        + (f" ({known_count:,} in the baseline)." if known_count else ".")
    )


def build_matrix_sections(reports: Sequence[CoverageReport]) -> Iterator[Section]:
    """Yield the sections that compare `reports` in `wireproof matrix`."""
    if not reports:
        return
    rows = [[report.gateway_name, *row] for report in reports for row in _list_wire_rows(report)]
    header = ["Gateway", *build_summary_rows(reports[0])[0]]
    selections = (
        f" {report.gateway_name}: only {report.selection}."
        for report in reports
        if report.selection
    )
    caption = "Each cell counts fields, over all dialects." + "".join(selections)
    yield Section("Field coverage", [header, *rows], caption)
    groups = [
        group_results(report.findings, lambda result: (str(result.level), result.field))
        for report in reports
    ]
    rows = [
        [name, level, *(_format_wires(group.get((level, name), ())) for group in groups)]
        for level, name in sorted({key for group in groups for key in group})
    ]
    if rows:
        header = ["Field", "level", *(report.gateway_name for report in reports)]
        caption = "Each cell lists the wires on which the field is dropped with status 200."
        yield Section("Dropped content and constraints", [header, *rows], caption)


def _list_wire_rows(report: CoverageReport) -> list[list[str]]:
    return build_summary_rows(report)[1:]


def _format_wires(results: Iterable[FieldResult]) -> str:
    return ", ".join(dict.fromkeys(result.wire for result in results)) or "-"
