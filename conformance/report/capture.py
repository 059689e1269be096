"""Conversion of the findings of `wireproof check` to the report model."""

from collections import Counter
from collections.abc import Callable, Sequence

from conformance.model.levels import Level
from conformance.model.links import list_urls
from conformance.recording.recordings import Recording
from conformance.registry.discovery import load_registry
from conformance.registry.offline_checks import Finding
from conformance.report.model import CaseResult, ContractInfo, Failure, Report, Verdict
from conformance.report.summary import PROVIDER_RULE_RATIONALE

_EXCHANGE_ID = "capture.exchange"
_EXCHANGE_INFO = ContractInfo("The exchange violates no rule.", "")
_PRESERVATION_INFO = ContractInfo(
    "The gateway preserves the content of the turn.",
    "The client and the provider would have different views of the conversation.",
)


def add_capture_results(
    report: Report,
    recordings: Sequence[Recording],
    findings: Sequence[Finding],
    sanitize_text: Callable[[str], str],
) -> None:
    """Add to `report` a failure for each of `findings`, and a pass for all other `recordings`."""
    id_counts: Counter[str] = Counter()

    def add_case(contract_id: str, recording: Recording, level: Level) -> CaseResult:
        label = sanitize_text(recording.location)
        id_counts[contract_id + label] += 1
        if (occurrence_count := id_counts[contract_id + label]) > 1:
            label += f"-{occurrence_count}"
        case = CaseResult(
            id=f"{contract_id}[{label}]",
            contract=contract_id,
            wire=recording.wire.name,
            dialect=recording.wire.native_dialect or "",
            level=level,
            verdict=Verdict.PASS,
            requirements=[],
            provisional=recording.wire.provisional,
        )
        report.cases.append(case)
        return case

    failed_recordings = set()
    for finding in findings:
        recording = _find_recording(finding, recordings)
        failed_recordings.add(recording)
        info = report.contracts[finding.rule] = _describe_rule(finding, recording)
        case = add_case(finding.rule, recording, finding.level)
        case.verdict = Verdict.FAIL
        case.failure = Failure(finding.rule, info.rule, sanitize_text(finding.message))
    for recording in recordings:
        if recording not in failed_recordings:
            report.contracts[_EXCHANGE_ID] = _EXCHANGE_INFO
            add_case(_EXCHANGE_ID, recording, Level.MUST)


def _find_recording(finding: Finding, recordings: Sequence[Recording]) -> Recording:
    """Return the first of the one or two exchanges that the location of `finding` names."""
    return next(
        recording
        for recording in recordings
        if f"{finding.location} and ".startswith(f"{recording.location} and ")
    )


def _describe_rule(finding: Finding, recording: Recording) -> ContractInfo:
    if finding.rule.startswith("lost."):
        return _PRESERVATION_INFO
    for profile in recording.wire.rules.values():
        for rule in profile:
            if rule.id == finding.rule:
                statement = " ".join(rule.statement.split())
                return ContractInfo(statement, PROVIDER_RULE_RATIONALE, list_urls(rule.source))
    if contract := load_registry().get(finding.rule):
        return ContractInfo(contract.rule, contract.why, list_urls(contract.source))
    return ContractInfo("A request has a form that the provider accepts.", PROVIDER_RULE_RATIONALE)
