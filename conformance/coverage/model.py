"""The coverage report: the content of `wireproof coverage --json`."""

from pathlib import Path

import msgspec

from conformance.inventory.entries import Kind
from conformance.inventory.evidence import Mode, Outcome
from conformance.model.errors import SetupError
from conformance.model.files import read_text
from conformance.model.legs import TranscriptEntry
from conformance.model.levels import Level

FORMAT_VERSION = 1


class FieldResult(msgspec.Struct, omit_defaults=True):
    """The outcome of `field` between a client of `dialect` and a provider on `wire`.

    `protocol` defines the field. `outcome` is the worst of `modes`. `parent` names the enclosing
    field from which the outcome is inherited. `level` is set if the result is a finding.
    """

    dialect: str
    wire: str
    field: str
    outcome: Outcome
    protocol: str
    kind: Kind
    modes: dict[Mode, Outcome] = {}
    detail: str = ""
    parent: str | None = None
    level: Level | None = None
    reason: str | None = None
    source: str | None = None
    is_known: bool = False
    transcript: list[TranscriptEntry] = []

    @property
    def id(self) -> str:
        """The name of this result in a baseline."""
        return f"{self.field}[{self.wire}-via-{self.dialect}]"


class CoverageReport(msgspec.Struct, kw_only=True):
    """The results of a coverage run. `sdks` has the versions that the inventory is based on."""

    format_version: int = FORMAT_VERSION
    wireproof_version: str
    target: str
    target_version: str | None = None
    started: str
    seconds: float = 0.0
    strict: bool = False
    # The options that selected the probes, for a partial run.
    selection: str = ""
    sdks: dict[str, str]
    fields: list[FieldResult]
    # The reason for each "protocol:field" that has no probe.
    unprobed: dict[str, str] = {}
    # Probes that produced no outcome, such as timeouts.
    errors: list[str] = []
    stale_baseline: list[str] = []
    notices: list[str] = []

    @property
    def gateway_name(self) -> str:
        return f"{self.target} {self.target_version}" if self.target_version else self.target

    @property
    def findings(self) -> list[FieldResult]:
        """The dropped content and constraints, with those at level `must` first."""
        results = (result for result in self.fields if result.level)
        return sorted(results, key=lambda result: result.level is not Level.MUST)

    @property
    def exit_code(self) -> int:
        """1 for a finding that fails the run or a stale baseline, 2 if inconclusive, else 0."""
        levels = {result.level for result in self.findings if not result.is_known}
        if Level.MUST in levels or (levels and self.strict) or self.stale_baseline:
            return 1
        return 2 if self.errors or not self.fields else 0


class _ReportHeader(msgspec.Struct):
    format_version: int = 0
    fields: msgspec.Raw = msgspec.Raw()


def read_coverage_report(path: Path) -> CoverageReport | None:
    """Load the coverage report at `path`, or return None if it is another kind of file.

    Raises `SetupError` if the report is invalid or has a newer format.
    """
    text = read_text(path)
    try:
        header = msgspec.json.decode(text, type=_ReportHeader)
    except msgspec.DecodeError, RecursionError:
        return None
    if not header.fields:
        return None
    if header.format_version > FORMAT_VERSION:
        raise SetupError(f"{path} has the newer format {header.format_version}. Upgrade wireproof.")
    try:
        return msgspec.json.decode(text, type=CoverageReport)
    except msgspec.DecodeError as error:
        raise SetupError(f"{path} is not a report from `wireproof coverage`: {error}.") from None
