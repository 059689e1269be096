"""Reports the grammar violations in any case's stream as one failure of the rule's own case."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping

import msgspec

from conformance.harness.contract import Case
from conformance.harness.stream_grammar import GRAMMAR_CONTRACT_IDS
from conformance.report.model import CaseResult, Verdict

# Builders of the failure for each violated grammar contract id. Transcripts are formatted lazily.
GrammarFailures = Mapping[str, Callable[[], CaseResult]]
_REPLACEABLE_VERDICTS = (Verdict.PASS, Verdict.UNSUPPORTED, Verdict.BLOCKED)
_MAX_CONFIRMATION_ATTEMPTS = 3


class GrammarAudit:
    """The violations observed in a run, for each grammar case among `cases`."""

    def __init__(self, cases: Iterable[Case]) -> None:
        self._grammar_cases = {
            (case.contract.id, case.wire, case.dialect): case
            for case in cases
            if case.contract.id in GRAMMAR_CONTRACT_IDS.values()
        }
        self._source_cases: dict[Case, dict[Case, None]] = defaultdict(dict)
        self._first_failures: dict[Case, CaseResult] = {}

    def is_pending(self, case: Case, result: CaseResult) -> bool:
        """Return whether the stream of another case can still change the `result` of `case`."""
        key = case.contract.id, case.wire, case.dialect
        return key in self._grammar_cases and result.verdict in _REPLACEABLE_VERDICTS

    def record_failures(self, source_case: Case, failures: GrammarFailures) -> None:
        """Record the grammar `failures` in the streams of `source_case`."""
        for contract_id, build_failure in failures.items():
            if case := self._grammar_cases.get(
                (contract_id, source_case.wire, source_case.dialect)
            ):
                self._source_cases[case][source_case] = None
                if case not in self._first_failures:
                    self._first_failures[case] = build_failure()

    async def finalize_result(
        self,
        case: Case,
        results: Mapping[Case, CaseResult],
        retry_case: Callable[[Case], Awaitable[GrammarFailures]],
    ) -> CaseResult:
        """Return the final result of the grammar `case`, given the `results` of the run.

        A violation that does not recur in `retry_case` has the verdict `unstable`.
        """
        result, source_result = results[case], self._first_failures.get(case)
        if source_result is None or _is_already_reported(source_result, results.values()):
            return result
        verdict = Verdict.UNSTABLE
        source_cases = list(self._source_cases[case])
        for source_case in source_cases[:_MAX_CONFIRMATION_ATTEMPTS]:
            if build_failure := (await retry_case(source_case)).get(case.contract.id):
                verdict, source_result = Verdict.FAIL, build_failure()
                break
        other_count = len(source_cases) - 1
        return msgspec.structs.replace(
            result,
            verdict=verdict,
            note=f"Observed in the stream of {source_result.id}"
            + (f", and in {other_count:,} more." if other_count else "."),
            observed_in=source_result.id,
            failure=source_result.failure,
            transcript=source_result.transcript,
        )


def _is_already_reported(source_result: CaseResult, results: Iterable[CaseResult]) -> bool:
    """Return whether one of `results`, such as `grammar.plain-text`, fails the same rule."""
    assert source_result.failure
    return any(
        result.failure
        and result.observed_in is None
        and result.failure.expected == source_result.failure.expected
        and (result.wire, result.dialect) == (source_result.wire, source_result.dialect)
        for result in results
    )
