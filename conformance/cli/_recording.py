"""Options and output shared by the commands that write or serve cassettes."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

lazy from conformance.report.summary import escape_unprintable


def _read_environment_values(
    context: click.Context, option: click.Parameter, names: Sequence[str]
) -> list[str]:
    if not all(map(os.environ.get, names)):
        # The name is not shown, since it may be a key given here by mistake.
        raise click.BadParameter("expected the name of an environment variable that is set.")
    return [os.environ[name] for name in names]


output_directory_option = click.option(
    "--out",
    "output_directory",
    type=click.Path(file_okay=False, path_type=Path),
    default="cassettes",
    show_default=True,
    metavar="DIR",
    help="Write under DIR/<wire>/.",
)
force_option = click.option("--force", is_flag=True, help="Replace cassettes of the same name.")
source_option = click.option(
    "--source", default="", metavar="TEXT", help="The server's name, for the cassette's origin."
)
secrets_option = click.option(
    "--secret-env",
    "secrets",
    multiple=True,
    metavar="VAR",
    callback=_read_environment_values,
    help="Also remove the value of this environment variable.",
)
key_option = click.option(
    "--key-env",
    "keys",
    multiple=True,
    metavar="VAR",
    callback=_read_environment_values,
    help="The environment variable that contains the provider's key.",
)


def print_message(text: str, *, err: bool = False) -> None:
    """Print `text` with control characters escaped, because captures are untrusted."""

    click.echo(escape_unprintable(text), err=err)
