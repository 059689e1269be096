"""The finding file: a scenario on which a gateway violated a check."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import msgspec

from conformance.clients import DIALECTS
from conformance.model.errors import SetupError
from conformance.model.files import read_text
from conformance.model.suggestions import check_names
from conformance.scenarios.scenario import Scenario
from conformance.scenarios.validation import validate_scenario
from conformance.wires import WIRE_NAMES

FORMAT_VERSION = 1
SHIPPED_DIRECTORY = Path(__file__).parent / "findings"


class _VersionHeader(msgspec.Struct):
    format_version: int


class Finding(_VersionHeader, forbid_unknown_fields=True):
    """A scenario, stored under the key `plot`, and the name of the `check` that it violated."""

    check: str
    plot: Scenario

    def serialize(self) -> str:
        """Return the finding as formatted JSON."""
        return msgspec.json.format(msgspec.json.encode(self)).decode() + "\n"

    def build_file_name(self) -> str:
        """Return a content-derived file name, so that different findings never collide."""
        digest = hashlib.sha256(self.serialize().encode()).hexdigest()[:8]
        return f"{self.check}-{digest}.json"


def read_finding(path: Path) -> Finding:
    """Load the finding at `path`. Raise `SetupError` if it is invalid or has a newer format."""
    text = read_text(path)
    try:
        if (
            version := msgspec.json.decode(text, type=_VersionHeader).format_version
        ) > FORMAT_VERSION:
            raise SetupError(f"{path} has the newer finding format {version}. Upgrade wireproof.")
        finding = msgspec.json.decode(text, type=Finding)
    except (msgspec.DecodeError, RecursionError) as error:
        raise SetupError(f"{path} is not a finding from `wireproof fuzz`: {error}.") from None
    check_names(f"{path}: the wire", [finding.plot.wire], WIRE_NAMES)
    check_names(f"{path}: the dialect", [finding.plot.dialect], DIALECTS)
    for message in validate_scenario(finding.plot):
        raise SetupError(f"{path}: {message}.")
    return finding


def build_label(path: Path) -> str:
    """Return the case id label for the finding at `path`."""
    return re.sub(r"[^A-Za-z0-9_.-]", "_", path.stem)


@cache
def load_labelled_findings(paths: tuple[Path, ...]) -> dict[str, Finding]:
    """Return the shipped findings and those under `paths`, keyed by case id label."""
    findings: dict[str, Finding] = {}
    for file in _list_finding_files((SHIPPED_DIRECTORY, *paths)):
        finding = read_finding(file)
        if findings.setdefault(build_label(file), finding) != finding:
            raise SetupError(f"{file}: another finding has the same name. Rename one.")
    return findings


def _list_finding_files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        files = sorted(path.glob("[!.]*.json")) if path.is_dir() else [path]
        if not files:
            raise SetupError(f"{path} contains no finding: no file in it ends in .json.")
        yield from files
