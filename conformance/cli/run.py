"""The `wireproof run` command."""

from typing import Any
lazy import dataclasses
lazy from contextlib import closing

import click

from conformance.cli import _options
from conformance.cli._options import EXISTING_PATH, FILE
from conformance.cli._reports import add_report_options, pop_report_paths, write_reports
from conformance.cli._target_options import LaunchingCommand, add_target_options
lazy from conformance.client_profiles.profiles import CLIENT_NAMES
lazy from conformance.model import files
lazy from conformance.report import summary, terminal
lazy from conformance.runner.run import Options, Run
lazy from conformance.runner.session import run_pytest
lazy from conformance.targets.overrides import TargetOverrides


@click.command("run", cls=LaunchingCommand, short_help="Test a gateway.")
@click.argument("target", required=False, shell_complete=_options.complete_target)
@click.option(
    "-k",
    "expression",
    default="",
    metavar="EXPR",
    shell_complete=_options.complete_contract,
    help="Only cases whose id or requirement matches, as in pytest: 'tools and not via-chat'.",
)
@_options.wire_option
@_options.dialect_option
@click.option(
    "--client",
    "clients",
    multiple=True,
    metavar="NAME",
    shell_complete=_options.create_completer(lambda: CLIENT_NAMES),
    help="Only the cases that this client needs, such as codex. Exit with 1 if it is blocked.",
)
@click.option("--strict", is_flag=True, help="Let `should` rules and unstable cases fail the run.")
@click.option("--baseline", type=FILE, help="The known failures, in place of the target's own.")
@click.option("--update-baseline", is_flag=True, help="Write this run's failures to the baseline.")
@click.option("--cassettes", multiple=True, type=EXISTING_PATH, help="Replay these cassettes too.")
@click.option(
    "--finding", "findings", multiple=True, type=EXISTING_PATH, help="Replay a fuzz finding."
)
@_options.contracts_option
@click.option("--serial", is_flag=True, help="Run one case at a time.")
@click.option("-x", "stop_at_failure", is_flag=True, help="Run serially, up to the first failure.")
@click.option(
    "-v", "--verbose", is_flag=True, help="Show known failures and complete conversations."
)
@add_report_options
@add_target_options
@click.pass_context
def run_suite(context: click.Context, /, expression: str, verbose: bool, **fields: Any) -> None:
    """Test a gateway. TARGET is reference (the default), another built-in target or a file.

    Without TARGET, --wire with --url attaches to a running gateway, and --wire with -- COMMAND...
    launches one. The arguments can use {{ port }}, {{ route.url }} and {{ route.key }}.

    Exits with 0 if it conforms, 1 if it does not, and 2 if the run is inconclusive.
    """

    outputs = pop_report_paths(fields)
    overrides = TargetOverrides(
        **{field.name: fields.pop(field.name) for field in dataclasses.fields(TargetOverrides)}
    )
    if fields["target"] is None and overrides.url is None and overrides.command is None:
        fields["target"] = "reference"
    run = Run(Options(overrides=overrides, **fields), lambda message: click.echo(message, err=True))
    files.check_outputs(outputs.values(), run.input_files)
    with closing(terminal.Progress()) as progress:
        report = run_pytest(
            run,
            expression,
            lambda cases: run.execute_cases(cases, progress.start_run, progress.add_result),
        )
    report.selection = run.options.format_selection(expression)
    # With -k, show the selected failures even if the baseline lists them.
    shown_verdicts = (
        summary.VIOLATION_VERDICTS if verbose or expression else summary.FAILING_VERDICTS
    )
    try:
        write_reports(report, outputs)
    finally:
        terminal.print_lines(terminal.format_report(report, shown_verdicts, verbose=verbose))
    context.exit(report.exit_code)
