"""The `wireproof list` command."""

from collections.abc import Sequence
from pathlib import Path

import click

from conformance.cli import _options
from conformance.model.errors import SetupError
lazy from conformance.report import listing, terminal
lazy from conformance.runner.run import Options, Run


@click.command("list", short_help="List the contracts, their cases or the requirements.")
@click.argument("text", default="", shell_complete=_options.complete_contract)
@_options.wire_option
@click.option("--level", type=click.Choice(["must", "should", "profile"]), help="Only this level.")
@_options.contracts_option
@click.option("--cases", "output_format", flag_value="cases", help="Print case ids, one per line.")
@click.option(
    "--requirements", "output_format", flag_value="requirements", help="List the requirements."
)
@click.option(
    "--markdown", "output_format", flag_value="markdown", help="Print the registry as Markdown."
)
def list_contracts(
    text: str,
    wires: Sequence[str],
    level: str | None,
    contract_files: Sequence[Path],
    output_format: str | None,
) -> None:
    """List the contracts whose id, rule or requirements contain TEXT."""

    run = Run(Options(wires=wires, contract_files=contract_files))
    cases_by_contract = {
        contract: run.list_cases(contract)
        for _, contract in sorted(run.contracts.items())
        if text.lower() in " ".join([contract.id, contract.rule, *contract.requirements]).lower()
        if level in (None, contract.level)
    }
    cases_by_contract = {
        contract: cases for contract, cases in cases_by_contract.items() if cases or not wires
    }
    if not cases_by_contract:
        raise SetupError(
            f"No contract matches TEXT {text!r}, --level {level or 'any'} "
            f"and --wire {', '.join(wires) or 'any'}."
        )
    if output_format == "cases":
        terminal.print_lines(case.id for cases in cases_by_contract.values() for case in cases)
    elif output_format == "requirements":
        terminal.print_lines(listing.format_requirements(list(cases_by_contract)))
    elif output_format == "markdown":
        click.echo(listing.render_contracts_page(list(cases_by_contract)), nl=False)
    else:
        terminal.print_lines(
            listing.format_contracts(
                list(cases_by_contract), [len(cases) for cases in cases_by_contract.values()]
            )
        )
