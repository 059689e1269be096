"""The `wireproof record` command."""

import re
from pathlib import Path
from typing import Any
lazy import asyncio
lazy import time

import click

from conformance.cli import _recording as shared
lazy from conformance.model.errors import SetupError
lazy from conformance.model.files import check_writable
lazy from conformance.model.suggestions import check_names
lazy from conformance.model.text import format_count
lazy from conformance.recording import session
lazy from conformance.recording.cassette_writer import CassetteWriter
lazy from conformance.recording.scenarios import SCENARIOS
lazy from conformance.recording.scrubbing import PRIVACY_NOTICE
lazy from conformance.recording.session import MOCK, ProviderSettings
lazy from conformance.wires import WIRE_NAMES, get_wire


@click.command("record")
@click.option(
    "--reverse",
    "reverse_urls",
    multiple=True,
    metavar="URL",
    help="Be a reverse proxy for this server.",
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8080, help="The port to listen on (8080)."
)
@click.option("--scenarios", "wire", metavar="WIRE", help="Send the standard scenarios on WIRE.")
@click.option("--provider", metavar="URL", help="The base URL for --scenarios, or `mock`.")
@click.option("--model", metavar="M", help="The model for --scenarios.")
@shared.key_option
@click.option("--only", "scenario_names", multiple=True, metavar="NAME", help="Only this scenario.")
@shared.output_directory_option
@click.option("--name", metavar="NAME", help="The file name prefix.")
@shared.force_option
@shared.source_option
@shared.secrets_option
@click.option("--set", "options", multiple=True, metavar="K=V", help="A mitmproxy option.")
def record_cassettes(
    *,
    reverse_urls: tuple[str, ...],
    port: int,
    wire: str | None,
    output_directory: Path,
    name: str | None,
    force: bool,
    source: str,
    secrets: list[str],
    options: tuple[str, ...],
    **scenario_options: Any,
) -> None:
    """Record live traffic as cassettes, through mitmproxy.

    With --reverse, give your client the printed URL in place of the server's. With --scenarios,
    wireproof is the client. With neither, it is an HTTPS proxy. Keys are removed, and prompts
    are kept.
    """

    if name and not re.fullmatch(r"\w[\w.-]*", name):
        raise click.UsageError(
            f"--name {name!r} may contain only letters, digits, underscores, dots and hyphens."
        )
    if wire and reverse_urls:
        raise click.UsageError("--scenarios takes its server from --provider, not --reverse.")
    if not wire and any(scenario_options.values()):
        raise click.UsageError("--provider, --model, --key-env and --only require --scenarios.")
    if wire:
        provider, names = _resolve_scenarios(wire, **scenario_options)
        is_mock = provider.url == session.MOCK
        name = name or ("synthetic" if is_mock else session.parse_server_url(provider.url).hostname)
    name = name or time.strftime("%Y%m%d-%H%M%S")
    check_writable(output_directory / name)
    writer = CassetteWriter(
        output_directory,
        name,
        source,
        [*secrets, *scenario_options["keys"]],
        shared.print_message,
        force=force,
    )
    shared.print_message(PRIVACY_NOTICE)
    if wire:
        asyncio.run(session.record_scenarios(writer, provider, names, options))
    else:
        asyncio.run(session.record_traffic(writer, reverse_urls, port, options))
    shared.print_message(
        f"{format_count(len(writer.saved_paths), 'cassette')} in {output_directory}."
    )
    if writer.failure_count:
        raise SetupError(f"{format_count(writer.failure_count, 'exchange')} could not be saved.")


def _resolve_scenarios(
    wire_name: str,
    provider: str | None,
    model: str | None,
    keys: list[str],
    scenario_names: tuple[str, ...],
) -> tuple[ProviderSettings, list[str]]:

    check_names("The wire", [wire_name], WIRE_NAMES)
    wire = get_wire(wire_name)
    if not provider or not (model or provider == MOCK):
        raise click.UsageError("--scenarios needs --provider URL and --model, or --provider mock.")
    names = [
        name
        for name, scenario in SCENARIOS.items()
        if scenario.needs in wire.capabilities and (scenario.prompt or provider == MOCK)
    ]
    check_names("The scenario", scenario_names, names)
    key = keys[-1] if keys else f"{wire.key_prefix}no-key-was-given"
    return ProviderSettings(wire, provider, model or wire.model, key), list(scenario_names) or names
