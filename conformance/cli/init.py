"""The `wireproof init` command."""

import shlex
from pathlib import Path

import click

from conformance.model.errors import SetupError
lazy from conformance.model import files

_STARTER_DIRECTORY = Path(__file__).parents[1] / "targets" / "starter"
_TARGET_NAME, _TEMPLATE_NAME = "wireproof.toml", "wireproof-config.json.j2"


@click.command("init", short_help="Write a commented target file to start from.")
@click.argument("directory", default=".", type=click.Path(file_okay=False, path_type=Path))
def write_starter_files(directory: Path) -> None:
    """Write a commented target file and a config template in DIRECTORY, without overwriting."""

    target, template = directory / _TARGET_NAME, directory / _TEMPLATE_NAME
    for path in (target, template):
        files.check_writable(path)
        if path.exists() or path.is_symlink():
            raise SetupError(f"{path} exists already, so nothing was written.")
    for path in (target, template):
        files.write_text(path, (_STARTER_DIRECTORY / path.name).read_text(encoding="utf-8"))
    click.echo(
        f"Wrote {target} and {template}. Next:\n"
        f"  1. Set `command` and `wires` in {target}.\n"
        f"  2. Rewrite {template} in the form of your gateway's config.\n"
        f"  3. wireproof run {shlex.quote(str(target))}"
    )
