"""Options and shell completions that several commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path

import click
from click.shell_completion import CompletionItem

lazy from conformance.clients import DIALECTS
lazy from conformance.registry.discovery import load_registry
lazy from conformance.targets.target import list_built_in_names
lazy from conformance.wires import WIRE_NAMES

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]

EXISTING_PATH = click.Path(exists=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)


def create_completer(
    get_names: Callable[[], Iterable[str]], *, or_files: bool = False
) -> Completer:
    """Return a shell completer for `get_names()`. With `or_files`, fall back to file names."""

    def complete_prefix(
        context: click.Context, parameter: click.Parameter, prefix: str
    ) -> list[CompletionItem]:
        items = [CompletionItem(name) for name in get_names() if name.startswith(prefix)]
        return items or ([CompletionItem(prefix, type="file")] if or_files else [])

    return complete_prefix


def list_target_names() -> list[str]:
    """Return the built-in targets and the TOML files in the working directory."""

    return [*list_built_in_names(), *sorted(path.name for path in Path().glob("*.toml"))]


complete_target = create_completer(list_target_names, or_files=True)
complete_contract = create_completer(lambda: list(load_registry()))
wire_option = click.option(
    "--wire",
    "wires",
    multiple=True,
    metavar="W",
    shell_complete=create_completer(lambda: WIRE_NAMES),
    help="Only this wire. May be repeated.",
)
dialect_option = click.option(
    "--dialect",
    "dialects",
    multiple=True,
    metavar="D",
    shell_complete=create_completer(lambda: DIALECTS),
    help="Only this client dialect: responses, chat, messages or gemini.",
)
contracts_option = click.option(
    "--contracts",
    "contract_files",
    multiple=True,
    type=EXISTING_PATH,
    help="Add the contracts in this Python file or directory.",
)
