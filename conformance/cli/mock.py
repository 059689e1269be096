"""The `wireproof mock` command."""

from pathlib import Path
lazy import asyncio

import click

from conformance.cli import _recording as shared
from conformance.cli._options import EXISTING_PATH
lazy from conformance.model.suggestions import check_names
lazy from conformance.model.text import format_count
lazy from conformance.recording.mock import Mock
lazy from conformance.recording.recordings import load_recordings
lazy from conformance.recording.scenarios import SCENARIOS
lazy from conformance.recording.session import create_stop_event
lazy from conformance.report.terminal import format_table, print_lines
lazy from conformance.upstream.server import Server
lazy from conformance.wires import list_wires


@click.command("mock")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8090, help="The port to listen on (8090)."
)
@click.option("--scenario", default="text", metavar="NAME", help="The scenario to serve (text).")
@click.option(
    "--cassettes",
    multiple=True,
    type=EXISTING_PATH,
    help="Serve these cassettes instead of a scenario.",
)
@click.option("--delays", is_flag=True, help="Keep the cassettes' recorded timing.")
def serve_mock(port: int, scenario: str, cassettes: tuple[Path, ...], delays: bool) -> None:
    """Serve the scripted provider, or cassettes, on every wire.

    Put mock:NAME in a prompt to choose a scenario or a cassette for that request.
    """

    check_names("The scenario", [scenario], list(SCENARIOS))
    recordings = [recording for path in cassettes for recording in load_recordings(path)]
    wires = dict.fromkeys(recording.wire for recording in recordings) or list_wires()
    server = Server(Mock(shared.print_message, scenario, recordings, delays=delays).handle_request)

    async def serve_until_stopped() -> None:
        stop_event = create_stop_event()
        async with server.listen(port):
            rows = ([wire.name, wire.url.replace("{provider}", server.origin)] for wire in wires)
            print_lines(format_table([["Wire", "Base URL"], *rows]))
            description = (
                format_count(len(recordings), "exchange") if recordings else ", ".join(SCENARIOS)
            )
            shared.print_message(f"Serving {description} at {server.origin}. Ctrl-C stops.")
            await stop_event.wait()

    asyncio.run(serve_until_stopped())
