"""The `wireproof explain` command."""

from collections.abc import Sequence
from pathlib import Path

import click

from conformance.cli import _options
lazy from conformance.registry.discovery import load_registry
lazy from conformance.report import explanation, terminal
lazy from conformance.report.explanation import list_known_ids
lazy from conformance.runner.run import load_validated_contracts


@click.command("explain", short_help="Show one rule, its reason and its script.")
@click.argument(
    "name",
    metavar="ID",
    shell_complete=_options.create_completer(lambda: list_known_ids(load_registry())),
)
@_options.contracts_option
def explain_rule(name: str, contract_files: Sequence[Path]) -> None:
    """Show one rule, its reason and its script.

    ID is a contract (basics.text), a case ('basics.text[anthropic]'), a requirement (CORE-7) or
    a provider's request validation rule.
    """

    terminal.print_lines(explanation.explain_id(name, load_validated_contracts(contract_files)))
