"""The options of `wireproof run` that set target keys."""

import shlex
from collections.abc import Callable
from typing import override

import click

_TARGET_OPTIONS = (
    click.option("--url", help="The gateway's base URL. With it, TARGET is not needed."),
    click.option("--model", metavar="NAME", help="The model that clients send."),
    click.option(
        "--command",
        metavar="LINE",
        help="Launch the gateway with this quoted command. `-- COMMAND...` is equivalent.",
    ),
    click.option("--client-key", metavar="KEY", help="The key that clients send."),
    click.option(
        "--header",
        "headers",
        multiple=True,
        metavar="'NAME: VALUE'",
        help="A header that clients send. May be repeated.",
    ),
    click.option(
        "--provider-host",
        metavar="HOST",
        help="The address on which the scripted provider listens.  [default: 127.0.0.1]",
    ),
    click.option(
        "--provider-port",
        type=click.IntRange(1, 65535),
        metavar="PORT",
        help="The scripted provider's port.",
    ),
    click.option(
        "--provider-url",
        metavar="URL",
        help="The scripted provider's origin, as the gateway reaches it.",
    ),
    click.option(
        "--start-timeout", type=float, metavar="SECONDS", help="How long to wait for the gateway."
    ),
    click.option("--no-isolate", is_flag=True, help="Launch the gateway on the host's network."),
)


class LaunchingCommand(click.Command):
    """A command that parses the arguments after `--` as the value of `--command`."""

    @override
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if "--" in args:
            index = args.index("--")
            args = [*args[:index], f"--command={shlex.join(args[index + 1 :])}"]
        return super().parse_args(ctx, args)

    @override
    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND...]"]


def add_target_options[Function: Callable[..., None]](function: Function) -> Function:
    """Decorate `function` with one option for each field of `TargetOverrides`."""
    for option in reversed(_TARGET_OPTIONS):
        function = option(function)
    return function
