"""The report model: the content of `--json`, and the input of every other format."""

from datetime import UTC, datetime
from enum import StrEnum
from importlib.metadata import version as get_package_version
from pathlib import Path

import msgspec

from conformance.model.errors import SetupError
from conformance.model.files import read_text
from conformance.model.legs import TranscriptEntry
from conformance.model.levels import Level

FORMAT_VERSION = 2
# Format 1 has no `unsupported` verdict: it records a rejection as a pass with this note.
_FORMAT_1_REJECTION_NOTE = "The gateway openly refused"


class Verdict(StrEnum):
    """The outcome of a case."""

    PASS = "pass"
    UNSUPPORTED = "unsupported"
    FAIL = "fail"
    KNOWN = "known"
    UNSTABLE = "unstable"
    SKIP = "skip"
    BLOCKED = "blocked"
    ERROR = "error"


class Failure(msgspec.Struct, omit_defaults=True):
    """A failed assertion. `cause` is the root cause: a contract id or a provider rule."""

    cause: str
    expected: str
    seen: str
    client_would: str | None = None


class CaseResult(msgspec.Struct, omit_defaults=True):
    """The result of one case. `note` explains any verdict other than a plain pass or fail."""

    id: str
    contract: str
    wire: str
    dialect: str
    level: Level
    verdict: Verdict
    requirements: list[str]
    provisional: bool = False
    seconds: float = 0.0
    note: str | None = None
    # The case whose stream violated this case's grammar rule, if it is another case.
    observed_in: str | None = None
    failure: Failure | None = None
    transcript: list[TranscriptEntry] = []
    # The gateway's output during the case, if the case had a 5xx status or a lost connection.
    gateway_log: list[str] = []

    @property
    def topic(self) -> str:
        return self.contract.partition(".")[0]


class ContractInfo(msgspec.Struct):
    """A contract's rule, rationale and source URLs."""

    rule: str
    why: str
    sources: list[str] = []


class ReadinessStatus(StrEnum):
    """The compatibility of a client with the gateway."""

    READY = "ready"
    DEGRADED = "degraded"
    BLOCKED = "blocked"
    UNTESTED = "untested"


class Readiness(msgspec.Struct):
    """The status of `client` on `wire`. `cases` has the case ids behind each of `causes`."""

    client: str
    wire: str
    status: ReadinessStatus
    causes: list[str]
    cases: dict[str, list[str]] = {}


class Report(msgspec.Struct, kw_only=True):
    """The results of a run. `command` repeats it, or with `-k 'CASE'` appended, one case."""

    format_version: int = FORMAT_VERSION
    wireproof_version: str
    target: str
    target_version: str | None = None
    command: str
    # Whether `command` accepts `-k`.
    supports_selection: bool = True
    # The options that selected the cases, for a partial run.
    selection: str = ""
    started: str
    seconds: float
    strict: bool
    isolated: bool
    # The clients that `--client` selected. If there are any, readiness determines the exit code.
    clients: list[str] = []
    readiness: list[Readiness] = []
    contracts: dict[str, ContractInfo]
    cases: list[CaseResult]
    # The statement of each provider rule that caused a failure.
    provider_rules: dict[str, str] = {}
    # The source URLs of each of `provider_rules`.
    provider_rule_sources: dict[str, list[str]] = {}
    # The count of each upstream request that matched no case.
    stray_calls: dict[str, int] = {}
    # Baseline entries whose case no longer fails.
    stale_baseline: list[str] = []
    # The selected wires and dialects on which no case passed.
    unverified: list[str] = []
    # The error that aborted the run, such as a gateway crash.
    problem: str | None = None
    # Whether the launched gateway exited during the run.
    gateway_crashed: bool = False
    # Informational messages, which do not affect the exit code.
    notices: list[str] = []

    def is_run_failure(self, case: CaseResult) -> bool:
        """Return whether `case` fails the run."""
        if self.clients:
            return any(case.id in ids for cell in self.failed_cells for ids in cell.cases.values())
        if case.verdict is Verdict.FAIL:
            return self.strict or case.level is not Level.SHOULD
        return case.verdict is Verdict.UNSTABLE and self.strict

    @property
    def failed_cells(self) -> list[Readiness]:
        """The cells of `readiness` that fail a run with `--client`."""
        statuses = [ReadinessStatus.BLOCKED, *([ReadinessStatus.DEGRADED] if self.strict else [])]
        return [cell for cell in self.readiness if self.clients and cell.status in statuses]

    @property
    def executed_cases(self) -> list[CaseResult]:
        return [case for case in self.cases if case.verdict is not Verdict.SKIP]

    @property
    def has_verdicts(self) -> bool:
        verdicts = (Verdict.PASS, Verdict.UNSUPPORTED, Verdict.FAIL, Verdict.KNOWN)
        return any(case.verdict in verdicts for case in self.cases)

    @property
    def exit_code(self) -> int:
        """0 if the gateway conforms, 1 if it does not, 2 if the run is inconclusive."""
        if self.stale_baseline or any(map(self.is_run_failure, self.cases)):
            return 1
        has_errors = any(case.verdict is Verdict.ERROR for case in self.cases)
        tested_clients = {
            cell.client for cell in self.readiness if cell.status != ReadinessStatus.UNTESTED
        }
        if not tested_clients.issuperset(self.clients):
            return 2
        return 2 if self.problem or self.unverified or has_errors or not self.has_verdicts else 0


def create_report(
    target: str,
    command: str,
    *,
    strict: bool,
    isolated: bool = False,
    supports_selection: bool = False,
) -> Report:
    """Return an empty report on `target` for a `command` that starts now."""
    return Report(
        wireproof_version=get_package_version("wireproof"),
        target=target,
        command=command,
        supports_selection=supports_selection,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=0,
        strict=strict,
        isolated=isolated,
        contracts={},
        cases=[],
    )


class _VersionHeader(msgspec.Struct):
    format_version: int


def read_report(path: Path) -> Report:
    """Load the JSON report at `path`. Raise `SetupError` if it is invalid or has a newer format."""
    text = read_text(path)
    try:
        if (
            version := msgspec.json.decode(text, type=_VersionHeader).format_version
        ) > FORMAT_VERSION:
            raise SetupError(f"{path} has the newer report format {version}. Upgrade wireproof.")
        report = msgspec.json.decode(text, type=Report)
    except (msgspec.DecodeError, RecursionError) as error:
        raise SetupError(f"{path} is not a report from `wireproof run --json`: {error}.") from None
    for case in report.cases if version == 1 else ():
        if case.verdict is Verdict.PASS and (case.note or "").startswith(_FORMAT_1_REJECTION_NOTE):
            case.verdict = Verdict.UNSUPPORTED
    return report
