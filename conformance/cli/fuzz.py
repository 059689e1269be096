"""The `wireproof fuzz` command."""

from pathlib import Path
from typing import Any
lazy import secrets

import click

from conformance.cli import _options
lazy from conformance.fuzzing.search import SearchLimits
lazy from conformance.fuzzing.session import FuzzSettings, run_fuzzer
lazy from conformance.runner.run import Options

DEFAULT_DURATION_SECONDS = 60


@click.command("fuzz", short_help="Run generated conversations on a gateway.")
@click.argument("target", default="reference", shell_complete=_options.complete_target)
@_options.wire_option
@_options.dialect_option
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Repeat an earlier search.")
@click.option(
    "--examples",
    "max_examples",
    type=click.IntRange(1),
    metavar="N",
    help="Stop after N conversations.",
)
@click.option(
    "--seconds",
    "max_seconds",
    type=click.IntRange(1),
    metavar="N",
    help=f"Stop after N seconds. Without any limit, N is {DEFAULT_DURATION_SECONDS}.",
)
@click.option(
    "--out",
    "output_directory",
    type=click.Path(file_okay=False, path_type=Path),
    default="findings",
    show_default=True,
    help="The directory for findings.",
)
@click.pass_context
def fuzz_target(
    context: click.Context,
    /,
    seed: int | None,
    max_examples: int | None,
    max_seconds: int | None,
    output_directory: Path,
    **fields: Any,
) -> None:
    """Run generated conversations, splits and faults on a gateway. TARGET is as for `run`.

    Each distinct failure is shrunk, shown, and saved for `wireproof run --finding FILE`.
    Exits with 0 if nothing was found, 1 if something was, and 2 if the search is inconclusive.
    """

    limits = SearchLimits(
        max_examples, max_seconds if max_examples or max_seconds else DEFAULT_DURATION_SECONDS
    )
    settings = FuzzSettings(
        secrets.randbelow(10**9) if seed is None else seed, limits, output_directory
    )
    context.exit(run_fuzzer(Options(**fields), settings).exit_code)
