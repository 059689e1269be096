"""Detection of the parts of a selection on which no case passed."""

from collections.abc import Collection, Sequence

from conformance.report.model import CaseResult, Verdict


def list_unverified(
    results: Collection[CaseResult], wires: Sequence[str], dialects: Sequence[str]
) -> list[str]:
    """Return a label for each wire and dialect of `results` on which no case passed.

    `results` includes unreported prerequisites. Skipped cases count only for the explicitly
    selected `wires` and `dialects`, because by default a target is judged on those that it has.
    """
    executed_pairs = {
        (result.wire, result.dialect) for result in results if result.verdict is not Verdict.SKIP
    }
    passed_pairs = {
        (result.wire, result.dialect)
        for result in results
        if result.verdict in (Verdict.PASS, Verdict.UNSTABLE)
    }
    explicit_names = {name for result in results for name in (result.wire, result.dialect)} & {
        *wires,
        *dialects,
    }
    return [
        *(f"{wire} via {dialect}" for wire, dialect in sorted(executed_pairs - passed_pairs)),
        *sorted(explicit_names.difference(*executed_pairs)),
    ]
