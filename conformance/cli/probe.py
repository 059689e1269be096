"""The `wireproof probe` command."""

from typing import Any
lazy import asyncio
lazy import os

import click

from conformance.cli import _options
from conformance.cli._reports import add_report_options, pop_report_paths, write_reports
lazy from conformance.model import files
lazy from conformance.model.errors import SetupError
lazy from conformance.probe.client import LiveClient
lazy from conformance.probe.session import ProbeOptions, probe_endpoint
lazy from conformance.report import terminal


@click.command("probe", short_help="Test a live endpoint, with no scripted provider.")
@click.argument("url")
@click.option("--model", required=True, metavar="NAME", help="The model to request.")
@_options.dialect_option
@click.option(
    "--key-env", "key_variable", metavar="NAME", help="The environment variable with the API key."
)
@click.option(
    "--max-tokens",
    type=click.IntRange(min=17),
    default=64,
    show_default=True,
    help="The output token limit of each request.",
)
@click.option(
    "--timeout",
    "timeout_seconds",
    type=click.FloatRange(min=0, min_open=True),
    default=120,
    show_default=True,
    help="The timeout of each request, in seconds.",
)
@click.option("--strict", is_flag=True, help="Let `should` rules fail the probe.")
@click.option("-v", "--verbose", is_flag=True, help="Show complete conversations.")
@add_report_options
@click.pass_context
def command(context: click.Context, /, verbose: bool, **fields: Any) -> None:
    """Test the live endpoint at the base URL, such as http://127.0.0.1:11434/v1.

    The requests reach a real model, and may cost money. Exits with 0 if the endpoint conforms, 1 if
    it does not, and 2 if the probe is inconclusive.
    """

    report_paths = pop_report_paths(fields)
    options = ProbeOptions(**fields)
    key = os.environ.get(options.key_variable) if options.key_variable else None
    if options.key_variable and not key:
        # The message omits the name, in case the user passed the key itself.
        raise SetupError("The environment variable that --key-env names is unset or empty.")
    client = LiveClient(options.url, options.model, key, options.timeout_seconds)
    files.check_outputs(report_paths.values(), ())
    click.echo(options.describe_budget(), err=True)
    report = asyncio.run(probe_endpoint(client, options))
    try:
        write_reports(report, report_paths)
    finally:
        terminal.print_lines(terminal.format_report(report, verbose=verbose))
    context.exit(report.exit_code)
