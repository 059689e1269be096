"""The exchanges of a cassette that use a known wire, with their parsed request and answer."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain
from pathlib import Path

from conformance.clients.base import parse_failure
from conformance.model.answer import Answer, Error
from conformance.model.capabilities import Can
from conformance.model.errors import SetupError
from conformance.recording.cassette import Cassette, End, Interaction
from conformance.recording.corruption import has_unparsable_frame
from conformance.recording.files import SHIPPED_DIRECTORY, list_capture_files, load_cassette
from conformance.recording.scrubbing import Scrubber
from conformance.wires import find_wire
from conformance.wires.base import Wire
from conformance.wires.upstream_request import UpstreamRequest


@dataclass(frozen=True, eq=False)
class Recording:
    """One exchange on `wire`. `interaction_index` is its zero-based index in the file."""

    path: Path
    interaction_index: int
    wire: Wire
    interaction: Interaction

    @property
    def location(self) -> str:
        return f"{self.path}, interaction {self.interaction_index}"

    @cached_property
    def upstream_request(self) -> UpstreamRequest:
        return self.wire.parse_request(self.interaction.request)

    @cached_property
    def answer(self) -> Answer:
        """The provider's parsed answer, which is the source of every expected value.

        A completed answer with an `error` is irregular: a gateway may complete or fail the turn.
        """
        response = self.interaction.response
        if response.status != 200:
            return parse_failure(response)
        answer = self.wire.parse_response(response.body)
        if answer.status != "cut" and has_unparsable_frame(self.wire, response.body):
            return replace(answer, status="failed", error=Error("A frame is not valid JSON."))
        # On a wire without a terminal record, only the connection's ending indicates truncation.
        is_unterminated = (
            Can.TERMINAL_RECORD not in self.wire.capabilities and not answer.stop_reason
        )
        if (
            is_unterminated
            and answer.status == "completed"
            and self.interaction.ending is not End.COMPLETE
        ):
            return replace(answer, status="cut")
        outcome = self.wire.stop_reasons.get(answer.stop_reason or "")
        if outcome and answer.status == "incomplete":
            return replace(answer, reason=outcome[1])
        # This includes a stop for tool calls without any call. A gateway may fail such a turn.
        is_unexpected_stop = answer.stop_reason and not outcome and not answer.calls
        if answer.status == "completed" and is_unexpected_stop and self.wire.stop_reasons:
            return replace(answer, error=Error(f"Unexpected stop reason {answer.stop_reason!r}."))
        return answer


def load_recordings(
    path: Path, notes: list[str] | None = None, loader: Callable[[Path], Cassette] = load_cassette
) -> list[Recording]:
    """Load the recordings under `path` with `loader`, appending skipped entries to `notes`.

    Raise `SetupError` if there are none.
    """
    files, recordings, notes = list_capture_files(path), [], [] if notes is None else notes
    if not files:
        raise SetupError(f"{path} contains no cassette: no file in it ends in .yaml, .yml or .har.")
    for file in files:
        cassette = loader(file)
        notes += (f"{file}: {note}" for note in cassette.notes)
        for index, interaction in enumerate(cassette.interactions):
            if wire := find_wire(interaction.request):
                recordings.append(Recording(file, index, wire, interaction))
    if not recordings:
        raise SetupError(
            f"{path} contains no complete exchange on a known wire. "
            "`wireproof import` lists its contents."
        )
    return recordings


# Every replay contract loads the same files.
_load_shipped_recordings = cache(load_recordings)


@cache
def _load_user_recordings(path: Path) -> list[Recording]:
    """Load `path` scrubbed, because a failure's transcript contains the replayed data."""
    return load_recordings(path, loader=Scrubber().load_scrubbed)


@cache
def load_labelled_recordings(wire: Wire, paths: tuple[Path, ...]) -> dict[str, Recording]:
    """Return the shipped recordings of `wire` and those under `paths`, keyed by case id label."""
    directory = SHIPPED_DIRECTORY / wire.name
    all_recordings = [
        *(_load_shipped_recordings(directory) if directory.is_dir() else ()),
        *chain(*map(_load_user_recordings, paths)),
    ]
    unique_recordings = {
        (recording.path.resolve(), recording.interaction_index): recording
        for recording in all_recordings
        if recording.wire is wire
    }
    label_counts: Counter[str] = Counter()
    recordings_by_label = {}
    for recording in unique_recordings.values():
        label = re.sub(r"[^A-Za-z0-9_.-]", "_", recording.path.stem)
        label += f":{recording.interaction_index}" if recording.interaction_index else ""
        label_counts[label] += 1
        recordings_by_label[
            label if label_counts[label] == 1 else f"{label}+{label_counts[label]}"
        ] = recording
    return recordings_by_label
