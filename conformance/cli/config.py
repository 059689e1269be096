"""The `wireproof config` command."""

from collections.abc import Sequence
from pathlib import Path

import click

from conformance.cli import _options
lazy from conformance.report import terminal
lazy from conformance.runner.planning import get_skip_reason
lazy from conformance.runner.run import Options, Run
lazy from conformance.targets.rendered import RenderedTarget
lazy from conformance.targets.target import ATTACH_PORT


@click.command("config", short_help="Print the config or the routes that a gateway needs.")
@click.argument("target", shell_complete=_options.complete_target)
@click.option("--routes", "lists_routes", is_flag=True, help="Print the routes, not the config.")
@_options.contracts_option
def print_config(target: str, lists_routes: bool, contract_files: Sequence[Path]) -> None:
    """Print TARGET's rendered config, or its routes if it has no template.

    A gateway that you start yourself needs this once: names, keys and the port are stable.
    """

    run = Run(Options(target=target, contract_files=contract_files, uses_baseline=False))
    cases = [
        case
        for case in run.list_all_cases()
        if not get_skip_reason(case, run.target, isolated=True)
    ]
    provider_url = run.target.provider_address.build_origin(
        run.target.effective_provider_port or ATTACH_PORT
    )
    rendered_target = RenderedTarget(
        run.target, run.build_route_plans(cases), Path.cwd(), provider_url
    )
    if run.target.config and not lists_routes:
        click.echo(rendered_target.render_config(), nl=False)
        return
    rows = [
        [route.wire, route.url, route.key, route.model, rendered_target.render_model_name(route)]
        for route in rendered_target.routes.values()
    ]
    terminal.print_lines(
        terminal.format_table([["Wire", "url", "key", "model", "client model"], *rows])
    )
