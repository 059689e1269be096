"""The `wireproof-proxy` command. Imports are lazy so that `--help` is fast."""

import math
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any
lazy import asyncio

import click

from reference import __version__
from reference.cli.client_settings import RENDERERS, Connection
lazy from reference.cli import devin_login
lazy from reference.config.client_key import resolve_client_key
lazy from reference.config.loader import load_config
lazy from reference.model.errors import ConfigError, ProxyError
lazy from reference.server import runner
lazy from reference.storage.store import Store, retry_while_locked

config_option = click.option(
    "--config",
    "config_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .json or .toml file. Without one, providers come from environment variables.",
)
port_option = click.option("--port", type=click.IntRange(0, 65535), help="[default: 8787]")
model_option = click.option("--model", help="As provider/model. [default: the first in the config]")


class ErrorReportingGroup(click.Group):
    """Prints configuration and proxy errors without a traceback, and exits with status 2."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (ConfigError, ProxyError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


@click.group(cls=ErrorReportingGroup)
@click.version_option(__version__)
def main() -> None:
    """A small LLM gateway: Responses, Chat Completions or Messages in, any provider out."""


@main.command("serve")
@config_option
@click.option("--host", help="A non-loopback address requires a client key. [default: 127.0.0.1]")
@port_option
@click.option("--workers", type=click.IntRange(1), default=1, show_default=True)
def run_server(config_path: Path | None, host: str | None, port: int | None, workers: int) -> None:
    """Serve until SIGTERM or Ctrl-C, then let open streams finish."""
    runner.run_server(config_path, host, port, workers)


@main.command("client-config")
@click.argument("client", type=click.Choice(list(RENDERERS)))
@config_option
@port_option
@model_option
def print_client_config(
    client: str, config_path: Path | None, port: int | None, model: str | None
) -> None:
    """Print the settings that connect a client to the proxy, including the client key."""
    click.echo(RENDERERS[client](_resolve_connection(config_path, port, model)))


@main.command("codex-config")
@config_option
@port_option
@model_option
def print_codex_config(config_path: Path | None, port: int | None, model: str | None) -> None:
    """Print the block to paste at the top of Codex's config.toml."""
    click.echo(RENDERERS["codex"](_resolve_connection(config_path, port, model)))


def _resolve_connection(
    config_path: Path | None, port: int | None, model: str | None
) -> Connection:
    config = load_config(config_path)
    configured_models = (
        f"{adapter.name}/{name}"
        for adapter in config.adapters.values()
        for name in adapter.settings.models
    )
    model = model or next(configured_models, f"{next(iter(config.adapters))}/MODEL")
    config.resolve_model(model)
    client_key = resolve_client_key(config)
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(config.host, config.host)
    address = f"[{host}]" if ":" in host else host
    origin = f"http://{address}:{port or config.port}"
    return Connection(origin, model, client_key, is_key_configured=bool(config.client_key))


@main.command("login")
@click.argument("adapter", type=click.Choice(["devin", "devin-cli"]))
@config_option
@click.option("--provider", default="devin", show_default=True, help="Its name in the config.")
def run_login(adapter: str, config_path: Path | None, provider: str) -> None:
    """Sign in to a provider, and store the key in the proxy's state file."""
    with closing(Store(load_config(config_path).state_directory)) as store:

        def save_login(key: str, value: bytes) -> None:
            asyncio.run(
                retry_while_locked(partial(store.save_value, provider, key, value, math.inf))
            )

        devin_login.run_login(save_login)
