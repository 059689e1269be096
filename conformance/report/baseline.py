"""The baseline file: known failures, one case id per line, each with an optional reason."""

import re
from collections.abc import Callable, Container, Iterator
from pathlib import Path

from conformance.model import files
from conformance.model.errors import SetupError
from conformance.model.files import read_text
from conformance.model.text import format_count
from conformance.report.model import CaseResult, Report, Verdict
from conformance.report.summary import FAILING_VERDICTS, truncate_line

FORMAT_VERSION = 1
_HEADING = [
    f"# wireproof baseline, format {FORMAT_VERSION}",
    "# Cases that are known to fail, one per line. A reason may follow, after a #.",
]
_VERSION_LINE_PATTERN = re.compile(r"#\s*wireproof baseline, format (\d{1,9})")
_BASELINE_ENTRY_PATTERN = re.compile(r"(?P<id>[^\s\[#]+\[[^\]]+\])\s*(?:#\s*(?P<reason>.*))?")


class Baseline:
    """A baseline file. `reasons` maps case ids to reasons. It is optional if `is_update`."""

    def __init__(self, path: Path, *, is_update: bool = False) -> None:
        if is_update:
            files.check_writable(path)
        elif not path.exists():
            raise SetupError(f"The baseline {path} does not exist. --update-baseline writes it.")
        self._path = path
        self._is_update = is_update
        text = read_text(path) if path.exists() else ""
        self._lines = [line.strip() for line in text.splitlines()]
        self.reasons: dict[str, str] = {}
        for line_number, line in enumerate(self._lines, 1):
            self._parse_line(line_number, line)

    def _parse_line(self, line_number: int, line: str) -> None:
        if entry := _BASELINE_ENTRY_PATTERN.fullmatch(line):
            self.reasons[entry["id"]] = entry["reason"] or self.reasons.get(entry["id"], "")
        elif (version_match := _VERSION_LINE_PATTERN.match(line)) and int(
            version_match[1]
        ) > FORMAT_VERSION:
            raise SetupError(
                f"{self._path} has the newer format {version_match[1]}. Upgrade wireproof."
            )
        elif line and not line.startswith("#"):
            raise SetupError(
                f"{self._path}, line {line_number}: '{truncate_line(line, 80)}' is not one "
                "case id, such as basics.text[anthropic], with any reason after a #."
            )

    def mark_known_failure(self, case: CaseResult) -> None:
        """Change the verdict of `case` to `known` if the baseline lists it or is being updated."""
        is_listed = case.verdict in FAILING_VERDICTS and case.id in self.reasons
        if is_listed or (self._is_update and case.verdict is Verdict.FAIL):
            case.verdict, case.note = Verdict.KNOWN, self.reasons.get(case.id) or None

    def reconcile_report(
        self,
        report: Report,
        validate_id: Callable[[str], str | None],
        inconclusive_ids: Container[str] = (),
    ) -> None:
        """Record the stale entries in `report`, or update the file.

        `validate_id` returns a notice for an unknown case id. Such an id does not fail the run,
        because its case may come from a file that was not passed to this run. A pass of one of
        `inconclusive_ids` does not make its entry stale.
        """
        verdicts = {case.id: case.verdict for case in report.cases}
        stale_ids = [
            case_id
            for case_id in self.reasons
            if verdicts.get(case_id) is Verdict.PASS and case_id not in inconclusive_ids
        ]
        notices = (validate_id(case_id) for case_id in self.reasons if case_id not in verdicts)
        report.notices += (f"{self._path}: {text}" for text in notices if text)
        # A listed case that is now `unsupported` does not fail the run, but an update removes it.
        unsupported_ids = [
            case_id for case_id in self.reasons if verdicts.get(case_id) is Verdict.UNSUPPORTED
        ]
        if not self._is_update:
            report.stale_baseline = stale_ids
            report.notices += (
                f"{self._path}: {case_id} is now unsupported." for case_id in unsupported_ids
            )
        elif report.has_verdicts:
            stale_ids += unsupported_ids
            known_ids = {case_id for case_id in verdicts if verdicts[case_id] is Verdict.KNOWN}
            added_ids = sorted(known_ids - self.reasons.keys())
            files.write_text(
                self._path, "\n".join([*self._remove_stale_lines(set(stale_ids)), *added_ids, ""])
            )
            change = f"{format_count(len(added_ids), 'case')} added, {len(stale_ids):,} removed"
            report.notices.append(f"Updated {self._path}: {change}.")

    def _remove_stale_lines(self, stale_ids: set[str]) -> Iterator[str]:
        """Yield the lines without `stale_ids`, preserving order, comments and reasons."""
        if not any(map(_VERSION_LINE_PATTERN.match, self._lines)):
            yield from _HEADING
        for line in self._lines:
            if not (
                (entry := _BASELINE_ENTRY_PATTERN.fullmatch(line)) and entry["id"] in stale_ids
            ):
                yield line
