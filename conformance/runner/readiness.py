"""The cases that each client needs, and the readiness that their results imply."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from conformance.client_profiles.profiles import (
    ClientProfile,
    Feature,
    get_field_contract_id,
    load_profiles,
)
from conformance.harness.contract import Case
from conformance.inventory.entries import Entry
from conformance.report.model import CaseResult, Readiness, ReadinessStatus, Verdict
from conformance.report.summary import group_cases, truncate_line

_FAILED_VERDICTS = (Verdict.FAIL, Verdict.KNOWN, Verdict.UNSTABLE)
_HTTP_STATUS_PATTERN = re.compile(r"HTTP (\d{3})")
_MAX_DETAIL_LENGTH = 200
_TOOL_LOOP_FEATURE = Feature("the tool loop fails")
_SIGNATURES_FEATURE = Feature("signed reasoning is lost between tool calls")


@cache
def _map_contract_features(client: str) -> dict[str, Feature]:
    profile = load_profiles()[client]
    features = {name: feature for feature in profile.features for name in feature.contracts}
    return features | {
        profile.loop_contract_id: _TOOL_LOOP_FEATURE,
        profile.signature_contract_id: _SIGNATURES_FEATURE,
    }


def find_feature(profile: ClientProfile, case: Case) -> Feature | None:
    """Return the feature of `profile` that `case` tests, or None if the client does not need it."""
    # A case with a setup tests a provider configuration other than the wire's default.
    if case.dialect.name != profile.dialect or case.setup:
        return None
    if profile.always_streams and case.arguments.get("stream") is False:
        return None
    if case.contract.id != get_field_contract_id(profile.dialect):
        return _map_contract_features(profile.name).get(case.contract.id)
    entry: Entry = case.arguments["entry"]
    if entry.name not in profile.probed_fields:
        return None
    # The tool loop sends the client's own value, so a rejection of the sample is not a cause.
    features = (feature for feature in profile.features if entry.name in feature.fields)
    return next(features, Feature(f"the field {entry.name} is dropped", ignores_rejection=True))


def is_needed(case: Case, clients: Iterable[str]) -> bool:
    """Return whether the readiness of one of `clients` depends on `case`."""
    return any(find_feature(load_profiles()[client], case) for client in clients)


def assess_readiness(
    clients: Sequence[str],
    wires: Sequence[str],
    cases: Iterable[Case],
    results: Iterable[CaseResult],
) -> list[Readiness]:
    """Return the readiness of each of `clients` on each of `wires`.

    `cases` are all the cases of those wires, and `results` has those that were selected.
    """
    results_by_id = {result.id: result for result in results}
    cases_by_pair = defaultdict(list)
    for case in cases:
        cases_by_pair[case.dialect.name, case.wire.name].append(case)
    return [
        _assess_wire(profile, wire, cases_by_pair[profile.dialect, wire], results_by_id)
        for profile in (load_profiles()[client] for client in clients)
        for wire in wires
    ]


def _assess_wire(
    profile: ClientProfile, wire: str, cases: Sequence[Case], results: Mapping[str, CaseResult]
) -> Readiness:
    def build_readiness(status: ReadinessStatus, case_ids: dict[str, list[str]]) -> Readiness:
        return Readiness(profile.name, wire, status, list(case_ids), case_ids)

    features = {case.id: feature for case in cases if (feature := find_feature(profile, case))}
    loop_result = next(
        (results.get(name) for name in features if features[name] is _TOOL_LOOP_FEATURE), None
    )
    if loop_result is None:
        return build_readiness(ReadinessStatus.UNTESTED, {"the needed cases were not run": []})
    if loop_result.verdict is Verdict.SKIP:
        return build_readiness(ReadinessStatus.UNTESTED, {loop_result.note or "skipped": []})
    if loop_result.verdict is Verdict.ERROR:
        cause = "an error prevented a verdict"
        return build_readiness(ReadinessStatus.UNTESTED, {cause: [loop_result.id]})
    if loop_result.verdict not in (Verdict.PASS, Verdict.UNSTABLE):
        return _assess_failed_loop(profile, loop_result, results)
    needed_results = [results[name] for name in features if name in results]
    causes = _group_case_ids(
        needed_results, lambda result: _describe_cause(features[result.id], result)
    ) or _group_case_ids(needed_results, _describe_failed_prerequisite)
    if causes:
        return build_readiness(ReadinessStatus.DEGRADED, causes)
    error_ids = [result.id for result in needed_results if result.verdict is Verdict.ERROR]
    if error_ids or len(needed_results) < len(features):
        causes = {"some needed cases have no verdict": error_ids}
        return build_readiness(ReadinessStatus.UNTESTED, causes)
    return build_readiness(ReadinessStatus.READY, {})


def _group_case_ids(
    results: Iterable[CaseResult], describe_cause: Callable[[CaseResult], str | None]
) -> dict[str, list[str]]:
    """Group the ids of `results` by the cause that `describe_cause` returns, omitting None."""
    groups = group_cases(results, describe_cause)
    return {cause: [result.id for result in groups[cause]] for cause in groups if cause}


def _describe_failed_prerequisite(result: CaseResult) -> str | None:
    """Name the contract that blocked `result`, or return None if `result` is not blocked."""
    contract_id = (result.note or "").partition("[")[0]
    return f"the prerequisite {contract_id} fails" if result.verdict is Verdict.BLOCKED else None


def _assess_failed_loop(
    profile: ClientProfile, loop_result: CaseResult, results: Mapping[str, CaseResult]
) -> Readiness:
    """Return the readiness for a `loop_result` that failed, or whose prerequisite did not pass."""
    status, result = ReadinessStatus.BLOCKED, loop_result
    if loop_result.verdict is Verdict.BLOCKED:
        result = results.get((loop_result.note or "").partition(" ")[0], loop_result)
    if result.verdict is Verdict.ERROR:
        status, cause = ReadinessStatus.UNTESTED, "an error prevented a verdict"
    else:
        symptom = _TOOL_LOOP_FEATURE.symptom if result is loop_result else "a plain request fails"
        failure = result.failure
        detail = f"expected {failure.expected}; saw {failure.seen}" if failure else result.note
        cause = f"{symptom}: {truncate_line(detail or '', _MAX_DETAIL_LENGTH)}"
    return Readiness(profile.name, result.wire, status, [cause], {cause: [result.id]})


def _describe_cause(feature: Feature, result: CaseResult) -> str | None:
    """Return the effect of `result` on `feature` in the user's terms, or None if it has none."""
    if result.verdict is Verdict.UNSUPPORTED and not feature.ignores_rejection:
        if feature.subject is None:
            return feature.symptom
        status = _HTTP_STATUS_PATTERN.search(result.note or "")
        return f"{feature.subject} {f'returns {status[1]}' if status else 'is rejected'}"
    # A field's case is skipped if the gateway drops a field that the wire cannot express.
    if result.verdict is Verdict.SKIP and result.contract == get_field_contract_id(result.dialect):
        return feature.symptom
    if result.verdict not in _FAILED_VERDICTS:
        return None
    is_intermittent = result.verdict is Verdict.UNSTABLE
    return f"{feature.symptom} intermittently" if is_intermittent else feature.symptom
