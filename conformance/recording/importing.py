"""Conversion of captures to scrubbed cassettes, one per input file and wire."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from conformance.model.errors import SetupError
from conformance.model.files import write_atomically
from conformance.model.text import format_count
from conformance.recording.cassette import Interaction
from conformance.recording.files import add_error_location
from conformance.recording.scrubbing import Scrubber, infer_origin
from conformance.wires import find_wire


class Importer:
    """Imports capture files. `source_paths` maps each written cassette to its input file."""

    def __init__(
        self, output_directory: Path, *, force: bool, source: str, secrets: Sequence[str]
    ) -> None:
        self.source_paths: dict[Path, Path] = {}
        self._output_directory = output_directory
        self._force = force
        self._source = source
        self._secrets = secrets

    def import_file(self, path: Path) -> Iterator[str]:
        """Import `path` and yield progress messages. Raise `SetupError` on failure."""
        with add_error_location(path):
            yield from self._import_file(path)

    def _import_file(self, path: Path) -> Iterator[str]:
        scrubber = Scrubber(self._secrets)
        cassette = scrubber.scan_file(path)
        interactions_by_wire: dict[str, list[Interaction]] = {}
        note_counts = Counter(cassette.notes)
        for interaction in cassette.interactions:
            if wire := find_wire(interaction.request):
                interactions_by_wire.setdefault(wire.name, []).append(interaction)
            else:
                note_counts[
                    f"skipped {interaction.title}: unknown wire, or not a model request"
                ] += 1
        for note, count in note_counts.items():
            yield f"{path}: {scrubber.scrub_text(note)}" + (
                f" ({count} times)" if count > 1 else ""
            )
        if not cassette.interactions and not note_counts:
            yield f"{path}: skipped, since the file contains no exchange"
        for wire_name, interactions in interactions_by_wire.items():
            declared_origin = cassette.origin
            origin = (
                declared_origin
                if declared_origin.source
                else infer_origin(interactions, self._source)
            )
            if declared_origin.kind == "synthetic":
                origin = replace(origin, kind="synthetic")
            output_path = (
                self._output_directory / wire_name / f"{scrubber.scrub_text(path.stem)}.yaml"
            )
            outcome = self._write_cassette(
                path, output_path, scrubber.serialize_cassette(interactions, origin)
            )
            exchange_count = format_count(len(interactions), "exchange")
            yield f"{path} -> {output_path} ({exchange_count}{outcome})"

    def _write_cassette(self, path: Path, output_path: Path, data: bytes) -> str:
        is_existing_file = output_path.is_file()
        if is_existing_file and output_path.read_bytes() == data:
            outcome = ", unchanged"
        elif output_path in self.source_paths:
            raise SetupError(
                f"{path}: {self.source_paths[output_path]} was already imported as {output_path}. "
                "Rename one."
            )
        elif is_existing_file and not self._force:
            raise SetupError(
                f"{path}: {output_path} exists and differs. Use --force to replace it."
            )
        else:
            write_atomically(output_path, data)
            outcome = ", replaced" if is_existing_file else ""
        self.source_paths[output_path] = path
        return outcome
