"""One execution of `wireproof probe`, from the requests to the report."""

import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass

from conformance.clients import DIALECTS
from conformance.clients.base import Dialect
from conformance.model.errors import ContractViolation
from conformance.model.legs import Leg
from conformance.model.suggestions import check_names
from conformance.model.text import format_count
from conformance.probe.checks import Check, Evidence, InconclusiveError, list_checks
from conformance.probe.client import LiveClient, Sample
from conformance.probe.sampling import MAX_REQUESTS_PER_DIALECT, Samples, Step, collect_samples
from conformance.report.model import CaseResult, Failure, Report, Verdict, create_report
from conformance.upstream.transcript import Transcript

_MISSING_ENDPOINT_STATUSES = (404, 405, 501)


@dataclass(frozen=True, kw_only=True)
class ProbeOptions:
    """The command-line options of a probe. `key_variable` names an environment variable."""

    url: str
    model: str
    max_tokens: int
    timeout_seconds: float
    dialects: Sequence[str] = ()
    key_variable: str | None = None
    strict: bool = False

    @property
    def command(self) -> str:
        arguments = ["wireproof", "probe", self.url, "--model", self.model]
        arguments += ["--max-tokens", str(self.max_tokens), *(["--strict"] if self.strict else [])]
        arguments += ["--key-env", self.key_variable] if self.key_variable else []
        return shlex.join([*arguments, *(f"--dialect={name}" for name in self.dialects)])

    def list_dialects(self) -> list[Dialect]:
        """Return the selected dialects. Raise `SetupError` if a name is unknown."""
        check_names("The dialect", self.dialects, DIALECTS)
        return [DIALECTS[name] for name in dict.fromkeys(self.dialects or DIALECTS)]

    def describe_budget(self) -> str:
        """Describe the upper bound of the probe's cost."""
        request_count = MAX_REQUESTS_PER_DIALECT * len(self.list_dialects())
        return (
            f"Sending at most {request_count} requests, each limited to {self.max_tokens} output "
            f"tokens ({request_count * self.max_tokens:,} in total)."
        )


async def probe_endpoint(client: LiveClient, options: ProbeOptions) -> Report:
    """Check the endpoint of `client` in each dialect of `options`."""
    start_time = time.monotonic()
    report = create_report(
        f"{options.model} at {options.url}", options.command, strict=options.strict
    )
    report.selection = " ".join(f"--dialect {name}" for name in options.dialects)
    for dialect in options.list_dialects():
        samples = await collect_samples(client, dialect, options.max_tokens)
        checks = list_checks(dialect)
        if len(samples) == 1:
            checks = checks[:1]
            is_required = bool(options.dialects)
            sample = samples[Step.TEXT]
            report.cases.append(_build_unavailable_result(checks[0], sample, is_required))
        else:
            report.cases += (_run_check(check, dialect, samples) for check in checks)
        report.contracts |= {check.id: check.info for check in checks}
    if not report.has_verdicts:
        outcome = _escape_surrogates(client.samples[0].turn.outcome)
        report.problem = f"No request succeeded: {outcome}. Check URL, --model and --key-env."
    report.notices.append(_describe_usage(client.samples))
    report.seconds = round(time.monotonic() - start_time, 2)
    return report


def _build_result(check: Check, dialect: Dialect, verdict: Verdict, note: str = "") -> CaseResult:
    return CaseResult(
        id=f"{check.id}[{dialect.name}]",
        contract=check.id,
        # The provider's wire is not observable, so reports group these cases by dialect.
        wire=dialect.name,
        dialect=dialect.name,
        level=check.level,
        verdict=verdict,
        requirements=[],
        note=_escape_surrogates(note) or None,
    )


def _build_unavailable_result(check: Check, sample: Sample, is_required: bool) -> CaseResult:
    """Build the result of a dialect whose first request, `sample`, failed."""
    turn = sample.turn
    if turn.response.status in _MISSING_ENDPOINT_STATUSES and not is_required:
        note = f"{turn.dialect.name} is not served: {turn.outcome}"
        return _build_result(check, turn.dialect, Verdict.SKIP, note)
    note = f"The first request failed. {turn.response.transport_error or turn.outcome}"
    result = _build_result(check, turn.dialect, Verdict.ERROR, note)
    _attach_transcript(result, [sample], Leg.TO_CLIENT)
    return result


def _run_check(check: Check, dialect: Dialect, samples: Samples) -> CaseResult:
    evidence = Evidence(samples)
    try:
        check.function(evidence)
    except InconclusiveError as error:
        return _build_result(check, dialect, Verdict.SKIP, f"inconclusive: {error}")
    except ContractViolation as violation:
        result = _build_result(check, dialect, Verdict.FAIL)
        result.failure = Failure(check.id, violation.expected, _escape_surrogates(violation.actual))
        _attach_transcript(result, evidence.used_samples, violation.evidence)
        return result
    return _build_result(check, dialect, Verdict.PASS)


def _attach_transcript(
    result: CaseResult, samples: Sequence[Sample], evidence: Leg | str | None
) -> None:
    transcript = Transcript()
    for sample in samples:
        transcript.record_client_message(sample.request)
        transcript.record_client_message(sample.turn.response)
    result.transcript = transcript.build_entries(evidence, _escape_surrogates)
    for entry in result.transcript:
        entry.headers.pop("set-cookie", None)


def _escape_surrogates(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _describe_usage(samples: Sequence[Sample]) -> str:
    usages = [sample.turn.usage for sample in samples if sample.turn.usage]
    return (
        f"Sent {format_count(len(samples), 'request')}. The endpoint reported "
        f"{sum(usage.input for usage in usages):,} input and "
        f"{sum(usage.output for usage in usages):,} output tokens."
    )
