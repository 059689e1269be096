"""Replay of cassettes as the provider: the shipped ones, and those passed with `--cassettes`."""

from collections.abc import Callable, Mapping
from functools import partial

from conformance.harness.assertions import expect_no_success
from conformance.harness.contract import MUST, RESPONSES, SHOULD, Scope, contract, each
from conformance.harness.fault_injection import DropKey, SetKey, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION
from conformance.harness.turn import Turn
from conformance.model import sources
from conformance.model.legs import Leg
from conformance.model.script import Reply, Text
from conformance.recording.content_preservation import (
    expect_same_answer,
    expect_same_reasoning,
    expect_same_usage,
    is_valid_answer,
)
from conformance.recording.recordings import Recording, load_labelled_recordings
from conformance.recording.replaying import (
    Splitter,
    build_replay_response,
    build_tools,
    get_unsplit_body,
    is_truncated,
    split_as_recorded,
    split_randomly,
)

RecordingSelector = Callable[[Scope], Mapping[str, Recording]]
_WRONG_TEXT_FAULT = replace_reply(Reply(Text("Other words.")))


def _select_recordings(predicate: Callable[[Recording], object]) -> RecordingSelector:
    def filter_recordings(scope: Scope) -> Mapping[str, Recording]:
        all_recordings = load_labelled_recordings(scope.wire, tuple(scope.cassettes))
        return {
            label: recording for label, recording in all_recordings.items() if predicate(recording)
        }

    return filter_recordings


def _has_output(recording: Recording) -> bool:
    return recording.answer.status in ("completed", "incomplete")


def _is_valid_for_all_dialects(recording: Recording) -> bool:
    calls = recording.answer.calls
    are_plain_functions = all(call.kind == "function" and not call.namespace for call in calls)
    return are_plain_functions and is_valid_answer(recording.answer)


def _list_alternative_splits(scope: Scope) -> Mapping[str, tuple[Recording, Splitter]]:
    splits: dict[str, tuple[Recording, Splitter]] = {}
    for label, recording in _select_recordings(_has_output)(scope).items():
        if len(split_as_recorded(recording)) > 1:
            splits[f"{label}-whole"] = recording, get_unsplit_body
        splits[f"{label}-random"] = recording, split_randomly
    return splits


async def _replay_recording(
    gateway: Gateway,
    recording: Recording,
    splitter: Splitter = split_as_recorded,
    effort: str | None = None,
) -> Turn:
    return await gateway.ask(
        QUESTION,
        upstream=partial(build_replay_response, recording=recording, splitter=splitter),
        tools=build_tools(recording),
        effort=effort,
        stream=recording.upstream_request.prompt.stream,
    )


@contract(
    "replay.answer",
    level=MUST,
    why="Real providers send sequences that no script covers, and the client needs all content.",
    source=(sources.RESPONSES_RESPONSE, sources.CHAT_RESPONSE, sources.MESSAGES_RESPONSE),
    after=["stop.length"],
    catches=_WRONG_TEXT_FAULT,
    dialects=RESPONSES,
)
@each(recording=_select_recordings(_has_output))
async def check_recorded_response(gateway: Gateway, recording: Recording) -> None:
    """A cassette's text, tool calls and stop reason reach the client, with its recorded chunks."""
    expect_same_answer(recording.answer, await _replay_recording(gateway, recording))


@contract(
    "replay.other-clients",
    level=MUST,
    why="Each client dialect is a separate translation, which can lose content separately.",
    source=(sources.RESPONSES_RESPONSE, sources.CHAT_RESPONSE, sources.MESSAGES_RESPONSE),
    after=["stop.length"],
    catches=_WRONG_TEXT_FAULT,
    dialects=("chat", "messages", "gemini"),
)
@each(recording=_select_recordings(_is_valid_for_all_dialects))
async def check_recorded_response_in_other_dialects(gateway: Gateway, recording: Recording) -> None:
    """A cassette's text, tool calls and stop reason reach the clients of other dialects too."""
    expect_same_answer(recording.answer, await _replay_recording(gateway, recording))


@contract(
    "replay.boundaries",
    level=MUST,
    why="Chunk boundaries are arbitrary, so a fault here loses text intermittently.",
    source=(sources.SPLIT_EVENT, sources.SPLIT_CHARACTER),
    after=["stop.length"],
    catches=_WRONG_TEXT_FAULT,
    dialects=RESPONSES,
)
@each(choice=_list_alternative_splits)
async def check_recorded_chunk_boundaries(
    gateway: Gateway, choice: tuple[Recording, Splitter]
) -> None:
    """A cassette gives the same response when it arrives in one chunk, or split at random."""
    recording, splitter = choice

    expect_same_answer(recording.answer, await _replay_recording(gateway, recording, splitter))


@contract(
    "replay.reasoning",
    level=SHOULD,
    why="The user has paid for the reasoning, and sees no output while the model reasons.",
    catches=SetKey(Leg.TO_CLIENT, "text", "Other words."),
    dialects=RESPONSES,
)
@each(
    recording=_select_recordings(
        lambda recording: is_valid_answer(recording.answer) and recording.answer.reasoning.strip()
    )
)
async def check_recorded_reasoning(gateway: Gateway, recording: Recording) -> None:
    """A cassette's readable reasoning reaches a client that requests reasoning."""
    expect_same_reasoning(
        recording.answer, await _replay_recording(gateway, recording, effort="low")
    )


@contract(
    "replay.usage",
    level=SHOULD,
    why="Clients compact their history, and users track their costs, by these counts.",
    catches=DropKey(Leg.TO_CLIENT, "usage"),
    dialects=RESPONSES,
)
@each(
    recording=_select_recordings(
        lambda recording: is_valid_answer(recording.answer) and recording.answer.usage
    )
)
async def check_recorded_usage(gateway: Gateway, recording: Recording) -> None:
    """A cassette's counts of input, output, cached and reasoning tokens reach the client."""
    expect_same_usage(recording.answer, await _replay_recording(gateway, recording))


@contract(
    "replay.failure",
    level=MUST,
    why="An agent would act on a truncated or empty response.",
    source=(sources.UNREPORTED_TRUNCATION, sources.HTTP_BODY_LENGTH),
    after=["completion.cut-stream"],
    requirements=["CORE-7"],
    catches=_WRONG_TEXT_FAULT,
    dialects=RESPONSES,
    own_route=True,
    is_mostly_idle=True,
)
@each(
    recording=_select_recordings(
        lambda recording: recording.answer.status == "failed" or is_truncated(recording)
    )
)
async def check_recorded_failure(gateway: Gateway, recording: Recording) -> None:
    """A cassette that contains an error, or whose connection was lost, never completes."""
    expect_no_success(await _replay_recording(gateway, recording))


@contract(
    "replay.unfinished",
    level=SHOULD,
    why="Nothing proves that the response is complete: an intermediary may have ended it.",
    requirements=["CORE-7"],
    catches=_WRONG_TEXT_FAULT,
    dialects=RESPONSES,
    own_route=True,
)
@each(
    recording=_select_recordings(
        lambda recording: recording.answer.status == "cut" and not is_truncated(recording)
    )
)
async def check_recorded_truncation(gateway: Gateway, recording: Recording) -> None:
    """A cassette whose body ends normally, but before any terminal record, never completes."""
    expect_no_success(await _replay_recording(gateway, recording))
