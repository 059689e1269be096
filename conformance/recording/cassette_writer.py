"""Writes each exchange of `wireproof record` to its own scrubbed cassette."""

from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

from conformance.model.errors import SetupError
from conformance.model.files import write_atomically
from conformance.model.text import format_count
from conformance.recording.cassette import CaptureError, End, Interaction
from conformance.recording.compression import decompress_interaction
from conformance.recording.recordings import Recording
from conformance.recording.scrubbing import Scrubber, infer_origin
from conformance.wires import find_wire


class CassetteWriter:
    """Writes `<wire>/<name>.yaml`, with a numeric suffix if that file exists."""

    def __init__(
        self,
        output_directory: Path,
        name: str,
        source: str,
        secrets: Sequence[str],
        log: Callable[[str], None],
        *,
        force: bool,
    ) -> None:
        self.output_directory = output_directory
        self.name = name
        self.saved_paths: list[Path] = []
        self.failure_count = 0
        self._source = source
        self._scrubber = Scrubber(secrets)
        self._log = log
        self._force = force
        self._suffix_counters: dict[tuple[str, str], count[int]] = {}

    def log_message(self, text: str) -> None:
        """Log `text` with credentials masked."""
        self._log(self._scrubber.scrub_text(text))

    def write_interaction(self, interaction: Interaction) -> None:
        """Save `interaction`. A failure is logged and counted, and does not stop the recording."""
        try:
            self._save_interaction(decompress_interaction(interaction))
        except (CaptureError, SetupError) as error:
            self.failure_count += 1
            self.log_message(f"NOT SAVED {interaction.title}: {error}")

    def _save_interaction(self, interaction: Interaction) -> None:
        self._scrubber.collect_secrets(interaction)
        wire = find_wire(interaction.request)
        if wire is None:
            self.log_message(f"forwarded, not saved: {interaction.title} is not a model request")
            return
        data = self._scrubber.serialize_cassette(
            [interaction], infer_origin([interaction], self._source)
        )
        path = self._find_free_path(wire.name)
        write_atomically(path, data)
        self.saved_paths.append(path)
        self.log_message(f"saved {path}: {_format_summary(Recording(path, 0, wire, interaction))}")

    def _find_free_path(self, wire: str) -> Path:
        suffixes = self._suffix_counters.setdefault((wire, self.name), count(1))
        paths = (
            self.output_directory / wire / f"{self.name}{f'-{suffix}' if suffix > 1 else ''}.yaml"
            for suffix in suffixes
        )
        return next(path for path in paths if self._force or not path.exists())


def _format_summary(recording: Recording) -> str:
    interaction, answer = recording.interaction, recording.answer
    status, timeline = interaction.response.status, interaction.timeline
    fields = [
        f"HTTP {status}" if status else "no response",
        answer.status
        + (f" ({answer.stop_reason})" if answer.stop_reason not in (None, answer.status) else ""),
        format_count(sum(entry.direction == "response" for entry in timeline), "chunk"),
        f"{timeline[-1].seconds if timeline else 0:.1f} s",
    ]
    if interaction.ending is not End.COMPLETE:
        fields.append(f"connection {interaction.ending}")
    return ", ".join(fields)
