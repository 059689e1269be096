"""The Markdown bug report of one failing case."""

import inspect
import shlex
import textwrap
from collections.abc import Iterator

import click

from conformance.harness.contract import Case
from conformance.report import summary
from conformance.report.markdown import (
    escape_markdown,
    format_code_block,
    format_links,
    join_blocks,
)
from conformance.report.model import Report
from conformance.report.terminal import format_transcript_entry
from conformance.repro.standalone.model import DEFAULT_PROVIDER_PORT, Reproduction, format_route

SCRIPT_NAME, REPORT_NAME = "repro.py", "report.md"


def render_bug_report(
    report: Report, case: Case, reproduction: Reproduction | None, limitation: str | None
) -> str:
    """Render the failure of `case`, the only one in `report`.

    `reproduction` is None if there is no script. `limitation` is why there is no portable check.
    """
    result = report.cases[0]
    assert result.failure
    cause = summary.build_cause(report, [result])
    gateway_name = escape_markdown(summary.format_gateway_name(report))
    blocks = [
        f"# {gateway_name}: {escape_markdown(case.id)}",
        f"**Rule ({result.level}).** {escape_markdown(cause.rule)}",
        f"**Impact.** {escape_markdown(cause.why)}",
        *([f"**Sources.** {format_links(cause.sources)}"] if cause.sources else []),
        f"The client uses the `{case.dialect.name}` API, and the provider `{case.wire.name}`.",
        *([summary.PROVISIONAL_NOTICE] if result.provisional else []),
        "## Expected",
        format_code_block([result.failure.expected]),
        "## Actual",
        format_code_block(filter(None, (result.failure.seen, result.failure.client_would))),
        "## Steps to reproduce",
        *_build_step_blocks(reproduction, limitation),
        f"With wireproof {escape_markdown(report.wireproof_version)}:",
        format_code_block([summary.build_repeat_command(report, result)]),
        "## Check",
        format_code_block([_get_check_source(case)]),
    ]
    if result.gateway_log:
        blocks += ["## Gateway log", format_code_block(result.gateway_log)]
    transcript_lines = (
        click.unstyle(line)
        for entry in result.transcript
        for line in format_transcript_entry(entry, is_detailed=True)
    )
    legend = "`>>` marks the offending event, and `!!` an event that the check scripted."
    return join_blocks([*blocks, "## Traffic", legend, format_code_block(transcript_lines)])


def _build_step_blocks(reproduction: Reproduction | None, limitation: str | None) -> Iterator[str]:
    if limitation:
        yield f"**This case has no portable check.** {escape_markdown(limitation)}"
    if not reproduction:
        return
    yield "Start the gateway with this route:"
    yield format_code_block(format_route(reproduction, DEFAULT_PROVIDER_PORT))
    yield (
        f"Run `{SCRIPT_NAME}` with the gateway's base URL and its model name for that route. It "
        "needs only the standard library of Python 3.15, and acts as the provider and the client. "
        "If the gateway requires a key, set `GATEWAY_API_KEY`."
    )
    options = ["--url", "http://127.0.0.1:4000/v1", "--model", reproduction.model]
    yield format_code_block([shlex.join(["python3", SCRIPT_NAME, *options])])
    if limitation:
        yield "It prints the traffic and always exits with 2. Compare its output with this report."
    else:
        yield (
            "It prints the traffic, and exits with 1 if the fault is present, 0 if it is absent, "
            "and 2 if the run is inconclusive. When it was generated, it exited with 1 on this "
            "gateway and with 0 on wireproof's reference proxy."
        )


def _get_check_source(case: Case) -> str:
    source = textwrap.dedent(inspect.getsource(case.contract.function))
    return source[max(0, source.find("async def ")) :].rstrip()
