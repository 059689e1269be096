"""The `wireproof check` command."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
lazy import shlex
lazy import time

import click

from conformance.cli._options import EXISTING_PATH
from conformance.cli._reports import add_report_options, pop_report_paths, write_reports
lazy from conformance.model import files
lazy from conformance.model.errors import SetupError
lazy from conformance.model.levels import Level
lazy from conformance.model.text import format_count
lazy from conformance.recording.recordings import load_recordings
lazy from conformance.recording.scrubbing import Scrubber
lazy from conformance.registry.offline_checks import Finding, check_recordings, parse_address
lazy from conformance.report.capture import add_capture_results
lazy from conformance.report.model import create_report
lazy from conformance.report.summary import truncate_line
lazy from conformance.report.terminal import format_table, print_lines

_MAX_FINDINGS_PER_RULE = 3


@click.command("check")
@click.argument("paths", nargs=-1, required=True, type=EXISTING_PATH, metavar="CAPTURE...")
@click.option(
    "--gateway", metavar="URL", help="The gateway's address, if the capture has no timestamps."
)
@click.option("--strict", is_flag=True, help="Let `should` rules fail the check.")
@click.option("-v", "--verbose", is_flag=True, help="Show every finding.")
@add_report_options
@click.pass_context
def check_captures(
    context: click.Context,
    /,
    paths: tuple[Path, ...],
    gateway: str | None,
    strict: bool,
    verbose: bool,
    **fields: Any,
) -> None:
    """Check captured traffic offline, and list fields that the wire models do not define.

    A CAPTURE is a cassette, a HAR file, a mitmproxy flow file, or a directory of them. Exit status:
    0 conforms, 1 does not, 2 usage or setup error.
    """

    start_time, report_paths = time.monotonic(), pop_report_paths(fields)
    files.check_outputs(report_paths.values(), paths)
    notes: list[str] = []
    scrubber = Scrubber()
    recordings = [
        recording
        for path in dict.fromkeys(paths)
        for recording in load_recordings(path, notes, scrubber.scan_file)
    ]
    address = gateway and parse_address(gateway)
    if address and not any(
        parse_address(recording.interaction.url) == address for recording in recordings
    ):
        raise SetupError(f"No exchange in the capture went to {address}. Check --gateway.")
    result = check_recordings(recordings, address)

    def sanitize_text(text: str) -> str:
        return truncate_line(scrubber.scrub_text(text), 1500)

    lines = [sanitize_text(note) for note in dict.fromkeys(notes)]
    lines += _format_findings(
        result.findings, sanitize_text, None if verbose else _MAX_FINDINGS_PER_RULE
    )
    if result.drift:
        rows = [
            [wire, sanitize_text(element), str(exchange_count)]
            for (wire, element), exchange_count in sorted(result.drift.items())
        ]
        lines += format_table(
            [["Wire", "Not known to wireproof", "exchanges"], *rows], numeric_columns=[2]
        )
    failures = [finding for finding in result.findings if strict or finding.level is Level.MUST]
    warning_count = len(result.findings) - len(failures)
    lines.append(
        f"{format_count(len(recordings), 'exchange')}, "
        f"with {format_count(result.pair_count, 'turn')} seen "
        f"on both sides of a gateway: {format_count(len(failures), 'fault')}"
        + (f", and {warning_count} more with --strict." if warning_count else ".")
    )
    print_lines(lines)
    if report_paths:
        arguments = [*map(str, paths), *(["--gateway", address] if address else [])]
        arguments += ["--strict"] if strict else []
        command_line = shlex.join(["wireproof", "check", *arguments])
        report = create_report("The capture", command_line, strict=strict)
        report.notices = [sanitize_text(note) for note in dict.fromkeys(notes)]
        add_capture_results(report, recordings, result.findings, sanitize_text)
        report.seconds = round(time.monotonic() - start_time, 2)
        write_reports(report, report_paths)
    context.exit(1 if failures else 0)


def _format_findings(
    findings: list[Finding], sanitize_text: Callable[[str], str], max_count: int | None
) -> Iterator[str]:
    findings_by_rule: dict[str, list[Finding]] = {}
    for finding in findings:
        findings_by_rule.setdefault(f"{finding.rule} ({finding.level})", []).append(finding)
    for title, group in findings_by_rule.items():
        yield click.style(f"FAIL {title}", fg="red", bold=True)
        for finding in group[:max_count]:
            yield from (
                f"  {sanitize_text(finding.location)}",
                f"    {sanitize_text(finding.message)}",
            )
        if max_count and len(group) > max_count:
            yield f"  and {len(group) - max_count:,} more (-v shows them)"
        yield ""
