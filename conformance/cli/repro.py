"""The `wireproof repro` command."""

from pathlib import Path

import click

from conformance.cli import _options
lazy from conformance.report.summary import escape_unprintable
lazy from conformance.report.terminal import print_lines
lazy from conformance.repro.session import write_reproduction


@click.command("repro", short_help="Write a bug report and a standalone script for a failure.")
@click.argument("case_id", metavar="CASE", shell_complete=_options.complete_contract)
@click.argument("target", shell_complete=_options.complete_target)
@click.option(
    "--out",
    "output_directory",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Write report.md and repro.py to this directory.",
)
@_options.contracts_option
@click.pass_context
def command(
    context: click.Context,
    case_id: str,
    target: str,
    output_directory: Path,
    contract_files: tuple[Path, ...],
) -> None:
    """Write a bug report and a standalone script for CASE, which must fail on TARGET.

    Exits with 0 if the script shows the fault on TARGET and not on the reference, 1 if the case has
    no portable check, and 2 if the case does not fail or cannot run.
    """

    result = write_reproduction(case_id, target, output_directory, contract_files)
    conclusion = (
        f"This case has no portable check. {result.limitation}"
        if result.limitation
        else "Validated: the script exits with 1 on the gateway, and with 0 on the reference."
    )
    lines = [*(f"Wrote {path}" for path in result.paths), conclusion]
    print_lines(map(escape_unprintable, lines))
    context.exit(1 if result.limitation else 0)
