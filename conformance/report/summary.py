"""Report data shared by all formats: root causes, verdict counts and the conclusion."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

from conformance.model.levels import Level
from conformance.model.text import format_count
from conformance.report.model import CaseResult, Failure, ReadinessStatus, Report, Verdict

VerdictCounts = Counter[Verdict]

FAILING_VERDICTS = (Verdict.FAIL, Verdict.UNSTABLE)
VIOLATION_VERDICTS = (*FAILING_VERDICTS, Verdict.KNOWN)
PROVISIONAL_NOTICE = (
    "No recording of the real service exists, so the mock is based on secondary sources."
)
PROVIDER_RULE_RATIONALE = "The real provider rejects a request that violates it, so the turn fails."
# `profile` fails a run as `must` does, so it comes before `should`.
_LEVEL_PRIORITY = [Level.MUST, Level.PROFILE, Level.SHOULD]
# Control characters except newline, line separators, bidirectional marks, and invalid XML.
_UNPRINTABLE_PATTERN = re.compile(
    r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"
    r"\ud800-\udfff\ufffe\uffff]"
)


@dataclass(frozen=True)
class Cause:
    """The cases that failed for one root cause. The first is shown in full."""

    id: str
    rule: str
    why: str
    sources: list[str]
    cases: list[CaseResult]

    @property
    def level(self) -> Level:
        return self.cases[0].level

    @property
    def wires(self) -> list[str]:
        return list(dict.fromkeys(case.wire for case in self.cases))


def escape_unprintable(text: str) -> str:
    """Escape every character of `text` that a terminal or viewer would interpret."""
    return _UNPRINTABLE_PATTERN.sub(lambda match: ascii(match[0])[1:-1], text)


def truncate_line(text: str, max_length: int) -> str:
    """Return `text` escaped, on one line, and at most `max_length` characters long."""
    line = escape_unprintable(text[: max_length + 1]).replace("\n", " ")
    return line if len(line) <= max_length else f"{line[: max_length - 3]}..."


def group_cases[Key](
    cases: Iterable[CaseResult], key: Callable[[CaseResult], Key]
) -> dict[Key, list[CaseResult]]:
    """Group `cases` by `key`, preserving order."""
    groups = defaultdict(list)
    for case in cases:
        groups[key(case)].append(case)
    return dict(groups)


def count_verdicts(cases: Iterable[CaseResult]) -> VerdictCounts:
    """Count `cases` by verdict."""
    return Counter(case.verdict for case in cases)


def list_verdicts(cases: Iterable[CaseResult]) -> list[Verdict]:
    """Return the distinct verdicts of `cases`, in definition order."""
    counts = count_verdicts(cases)
    return [verdict for verdict in Verdict if counts[verdict]]


def count_judged_cases(counts: VerdictCounts) -> int:
    """Return the number of passes, rejections and violations in `counts`."""
    verdicts = (Verdict.PASS, Verdict.UNSUPPORTED, *VIOLATION_VERDICTS)
    return sum(counts[verdict] for verdict in verdicts)


def format_score(cases: Iterable[CaseResult]) -> str:
    """Format `cases` as "passed/judged", followed by the `unsupported` count if there is one."""
    counts = count_verdicts(cases)
    score = (
        f"{counts[Verdict.PASS]}/{count_judged_cases(counts)}"
        if count_judged_cases(counts)
        else "-"
    )
    unsupported_count = counts[Verdict.UNSUPPORTED]
    return f"{score} ({unsupported_count} unsupported)" if unsupported_count else score


def list_problems(report: Report) -> list[str]:
    """Return the run-level reasons why `report` cannot conform."""
    problems = [report.problem] if report.problem else []
    if report.unverified:
        problems.append(f"No case passed on: {'; '.join(report.unverified)}.")
    return problems


def count_unsupported_cases(report: Report) -> Counter[str]:
    """Count the `unsupported` cases of `report` by contract id."""
    return Counter(case.contract for case in report.cases if case.verdict is Verdict.UNSUPPORTED)


def format_wire_label(case: CaseResult) -> str:
    """Return the wire name of `case`, marked if it is provisional."""
    return f"{case.wire} (provisional)" if case.provisional else case.wire


def group_by_wire(cases: Iterable[CaseResult]) -> dict[str, list[CaseResult]]:
    """Group `cases` by wire. Provisional cases form separate groups, which come last."""
    return group_cases(
        sorted(cases, key=lambda case: (case.provisional, case.wire)), format_wire_label
    )


def group_by_note(report: Report, verdict: Verdict) -> Mapping[str, list[CaseResult]]:
    """Group the cases of `report` that have `verdict` by their note."""
    cases = (case for case in report.cases if case.verdict is verdict)
    return group_cases(cases, lambda case: case.note or "")


def list_causes(report: Report, verdicts: Collection[Verdict] = FAILING_VERDICTS) -> list[Cause]:
    """Return the root causes in `report` with `verdicts`, by priority and then by case count."""
    cases = sorted(
        (case for case in report.cases if case.verdict in verdicts and case.failure),
        key=_get_priority,
    )
    root_causes = [
        build_cause(report, group) for group in group_cases(cases, get_root_cause).values()
    ]
    return sorted(
        root_causes, key=lambda cause: (_get_priority(cause.cases[0])[:2], -len(cause.cases))
    )


def list_errors(report: Report) -> list[Cause]:
    """Return the errors in `report`, grouped by similar message."""
    # After a crash, only the cases that were in flight have a transcript.
    cases = sorted(
        (case for case in report.cases if case.verdict is Verdict.ERROR),
        key=lambda case: not case.transcript,
    )
    return [build_cause(report, group) for group in group_cases(cases, _get_error_key).values()]


def _get_error_key(case: CaseResult) -> tuple[str, ...]:
    """Key on the first sentence and the advice, which one setup error repeats on every route."""
    note = case.note or ""
    advice = note.partition("\n")[0].rpartition(". ")[2]
    return note.partition(". ")[0], *advice.split()[:2]


def build_cause(report: Report, cases: list[CaseResult]) -> Cause:
    """Build the `Cause` that `cases` of `report` share."""
    root = get_root_cause(cases[0])
    if info := report.contracts.get(root):
        return Cause(root, info.rule, info.why, info.sources, cases)
    rule = report.provider_rules.get(root, "A request has a form that the provider accepts.")
    sources = report.provider_rule_sources.get(root, [])
    return Cause(root, rule, PROVIDER_RULE_RATIONALE, sources, cases)


def format_rule_name(wire: str, rule: str) -> str:
    """Return the display name of the provider rule `rule` on `wire`."""
    return f"{wire} rule {rule}"


def get_root_cause(case: CaseResult) -> str:
    """Return the root cause of `case`: its contract id, or a wire-specific provider rule."""
    cause = case.failure.cause if case.failure else case.contract
    return cause if cause == case.contract else format_rule_name(case.wire, cause)


def _get_priority(case: CaseResult) -> tuple[int, int, bool, bool]:
    rank = VIOLATION_VERDICTS.index(case.verdict), _LEVEL_PRIORITY.index(case.level)
    return *rank, case.provisional, case.dialect != "responses"


def build_repeat_command(report: Report, case: CaseResult) -> str:
    """Return the command that repeats `case` of `report`."""
    if not report.supports_selection:
        return report.command
    expression = " or ".join(filter(None, (case.id, case.observed_in)))
    return f"{report.command} -k {shlex.quote(expression)}"


def build_case_fields(report: Report, case: CaseResult) -> dict[str, str]:
    """Return the labelled details of a `case` of `report` that did not pass."""
    cause, failure = build_cause(report, [case]), case.failure or Failure(case.contract, "", "")
    is_error = case.verdict is Verdict.ERROR
    fields = {
        "Rule": None if is_error else cause.rule,
        "Why": None if is_error else cause.why,
        "Source": None if is_error else "\n".join(cause.sources),
        "Case": case.id,
        "Expected": failure.expected,
        "Seen": failure.seen,
        "Client": failure.client_would,
        "Problem" if is_error else "Note": case.note,
        "Log": "\n".join(case.gateway_log),
        "Repeat": build_repeat_command(report, case),
    }
    return {label: escape_unprintable(text) for label, text in fields.items() if text}


def format_gateway_name(report: Report) -> str:
    """Return the target name and version of `report`."""
    return escape_unprintable(f"{report.target} {report.target_version or ''}".strip())


def format_conclusion(report: Report) -> str:
    """Return the final line of `report`: status, verdict counts and duration."""
    counts = count_verdicts(report.cases)
    totals = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in Verdict if counts[verdict])
    gateway_name = format_gateway_name(report)
    return f"{gateway_name} {format_status(report)}: {totals} in {report.seconds:.1f} s."


def _format_client_status(report: Report) -> str:
    """Return the worst readiness in `report`, and the clients that have it."""
    phrases = {
        ReadinessStatus.BLOCKED: "blocks",
        ReadinessStatus.DEGRADED: "degrades",
        ReadinessStatus.READY: "is ready for",
    }
    for status, phrase in phrases.items():
        if cells := [cell for cell in report.readiness if cell.status is status]:
            clients = ", ".join(dict.fromkeys(cell.client for cell in cells))
            wire_count_text = format_count(len({cell.wire for cell in cells}), "wire")
            return f"{phrase} {escape_unprintable(clients)} on {wire_count_text}"
    return "could not be judged"


def format_status(report: Report) -> str:
    """Return the overall status of `report`, such as "conforms"."""
    counts = count_verdicts(report.cases)
    if report.gateway_crashed:
        return "crashed, and could not be judged in full"
    if report.exit_code == 2:
        return "could not be judged" + (" in full" if count_judged_cases(counts) else "")
    if report.clients and not report.stale_baseline:
        return _format_client_status(report)
    if any(map(report.is_run_failure, report.cases)):
        return "does not conform"
    if report.stale_baseline:
        return "has a stale baseline"
    status = "has no new failure" if counts[Verdict.KNOWN] else "conforms"
    status += " in the selected cases" if report.selection else ""
    return (
        f"{status}, but would fail --strict" if any(map(counts.get, FAILING_VERDICTS)) else status
    )
