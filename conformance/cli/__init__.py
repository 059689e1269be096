"""The `wireproof` command. Each public module defines one subcommand, as a `click.Command`.

These modules import everything except click lazily, so that `--help` is fast.
"""

import pkgutil
import signal
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from conformance.cli._signals import interrupt_on_termination
from conformance.model.errors import SetupError
lazy from conformance.report.summary import escape_unprintable


class _UsageOrSetupError(click.ClickException):
    exit_code = 2


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.rstrip("_") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(__path__):
            if module.name.rstrip("_") == cmd_name:
                members = vars(import_module(f"{__name__}.{module.name}")).values()
                commands = (member for member in members if isinstance(member, click.Command))
                return next(commands, None)
        return None

    def invoke(self, ctx: click.Context) -> Any:
        with interrupt_on_termination() as received_signals:
            try:
                return super().invoke(ctx)
            except SetupError as error:
                # The message can quote a gateway's log.
                raise _UsageOrSetupError(escape_unprintable(str(error))) from None
            except KeyboardInterrupt:
                with suppress(OSError):  # after SIGHUP, the terminal may be closed
                    click.echo("Interrupted.", err=True)
                ctx.exit(128 + next(iter(received_signals), signal.SIGINT))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="wireproof")
def main() -> None:
    """Find the faults that an LLM gateway hides behind HTTP 200, offline and in seconds."""
