"""The `wireproof import` command."""

from pathlib import Path
from typing import Any

import click

from conformance.cli import _recording as shared
from conformance.cli._options import EXISTING_PATH
lazy from conformance.model.errors import SetupError
lazy from conformance.model.text import format_count
lazy from conformance.recording.files import list_capture_files
lazy from conformance.recording.importing import Importer
lazy from conformance.recording.scrubbing import PRIVACY_NOTICE


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=EXISTING_PATH, metavar="FILE...")
@shared.output_directory_option
@shared.force_option
@shared.source_option
@shared.secrets_option
def import_captures(paths: tuple[Path, ...], **settings: Any) -> None:
    """Create cassettes from mitmproxy flow files, HAR and vcrpy cassettes.

    A FILE may be a directory. Keys are removed, and prompts are kept. A file that cannot be read
    does not stop the others. Exit status: 0, or 2 if a file failed or nothing was imported.
    """

    importer, failure_count = Importer(**settings), 0
    for file in dict.fromkeys([file for path in paths for file in list_capture_files(path)]):
        try:
            for line in importer.import_file(file):
                shared.print_message(line)
        except SetupError as error:
            failure_count += 1
            shared.print_message(f"Error: {error}", err=True)
    if importer.source_paths:
        shared.print_message(
            f"{format_count(len(importer.source_paths), 'cassette')}. {PRIVACY_NOTICE}"
        )
    if failure_count:
        raise SetupError(f"{format_count(failure_count, 'file')} could not be imported.")
    if not importer.source_paths:
        raise SetupError("No exchange was imported: none uses a known wire.")
