"""Offline checks of captured traffic, using the rules of a live run."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from conformance.clients import DIALECTS
from conformance.clients.base import Dialect
from conformance.harness.assertions import format_value
from conformance.harness.contract import Contract
from conformance.harness.stream_grammar import GRAMMAR_CONTRACT_IDS, find_gateway_violations
from conformance.harness.turn import Turn, parse_turn
from conformance.model.answer import Answer
from conformance.model.conversation import Prompt
from conformance.model.errors import ContractViolation
from conformance.model.json_data import as_object, parse_json
from conformance.model.levels import Level
from conformance.recording import content_preservation
from conformance.recording.cassette import End
from conformance.recording.drift import find_drift
from conformance.recording.recordings import Recording
from conformance.registry.discovery import load_registry

# The assumed duration of an exchange whose capture has no end time.
_DEFAULT_DURATION_SECONDS = 60


@dataclass(frozen=True)
class Finding:
    """A violation of `rule` at `location` in a capture."""

    level: Level
    rule: str
    location: str
    message: str


@dataclass
class CheckResult:
    """The outcome of a check. `pair_count` counts turns captured on both sides of a gateway."""

    findings: list[Finding] = field(default_factory=list)
    drift: Counter[tuple[str, str]] = field(default_factory=Counter)
    pair_count: int = 0


def check_recordings(recordings: Sequence[Recording], gateway: str | None = None) -> CheckResult:
    """Check `recordings`. `gateway` is a host and port. Unpaired exchanges count as both sides."""
    upstream_by_client = _pair_exchanges(recordings, gateway)
    all_upstream = {
        candidate
        for upstream_recordings in upstream_by_client.values()
        for candidate in upstream_recordings
    }
    result = CheckResult(pair_count=len(upstream_by_client))
    for recording in recordings:
        is_client_side = recording in upstream_by_client or _get_address(recording) == gateway
        is_provider_side = recording in all_upstream or (gateway is not None and not is_client_side)
        if not is_client_side:
            result.findings += _check_request(recording)
            result.drift.update((recording.wire.name, element) for element in find_drift(recording))
        if not is_provider_side and (dialect := _find_dialect(recording)):
            interaction = recording.interaction
            upstream_recordings = upstream_by_client.get(recording, [])
            turn = parse_turn(dialect, recording.upstream_request.prompt, interaction.response, ())
            result.findings += _check_grammar(recording, turn, upstream_recordings)
            if upstream_recordings:
                result.findings += _check_preservation(recording, turn, upstream_recordings)
    return result


def parse_address(url: str) -> str:
    """Return the host and port of `url`, whose scheme is optional."""
    return url.split("://", 1)[-1].partition("/")[0].rpartition("@")[2].lower()


def _get_address(recording: Recording) -> str:
    return parse_address(recording.interaction.url)


def _find_dialect(recording: Recording) -> Dialect | None:
    dialects = DIALECTS.values()
    return next(
        filter(lambda dialect: dialect.matches_request(recording.interaction.request), dialects),
        None,
    )


def _pair_exchanges(
    recordings: Sequence[Recording], gateway: str | None
) -> dict[Recording, list[Recording]]:
    """Map each client request to the later upstream requests that contain its user message."""
    pairs: dict[Recording, list[Recording]] = defaultdict(list)
    for upstream_recording, client_recordings in _find_open_client_requests(recordings, gateway):
        text = upstream_recording.upstream_request.prompt.all_text
        other_host_recordings = (
            client_recording
            for client_recording in client_recordings
            if _get_address(client_recording) != _get_address(upstream_recording)
        )
        if callers := [
            client_recording
            for client_recording in other_host_recordings
            if _get_last_user_line(client_recording.upstream_request.prompt) in text
        ]:
            # Turns of one conversation share text, so select the one with the closest item count.
            item_count = len(upstream_recording.upstream_request.prompt.items)
            caller = min(
                callers,
                key=lambda candidate: (
                    abs(len(candidate.upstream_request.prompt.items) - item_count),
                    candidate in pairs,
                ),
            )
            pairs[caller].append(upstream_recording)
    return dict(pairs)


def _find_open_client_requests(
    recordings: Sequence[Recording], gateway: str | None
) -> Iterator[tuple[Recording, list[Recording]]]:
    """Yield each exchange with the client requests that may have caused it."""

    def is_possible_client_request(candidate: Recording) -> bool:
        return _find_dialect(candidate) is not None and gateway in (None, _get_address(candidate))

    if all(candidate.interaction.started for candidate in recordings):
        client_recordings: list[Recording] = []
        for candidate in sorted(
            recordings,
            key=lambda candidate: (_get_start_time(candidate), _get_address(candidate) != gateway),
        ):
            client_recordings = [
                client_recording
                for client_recording in client_recordings
                if _get_start_time(candidate) < _get_end_time(client_recording)
                or _get_start_time(candidate) == _get_start_time(client_recording)
            ]
            yield candidate, client_recordings
            client_recordings = (
                [*client_recordings, candidate]
                if is_possible_client_request(candidate)
                else client_recordings
            )
    elif gateway:
        client_recordings = list(filter(is_possible_client_request, recordings))
        yield from ((candidate, client_recordings) for candidate in recordings)


def _get_start_time(recording: Recording) -> float:
    return recording.interaction.started or 0


def _get_end_time(recording: Recording) -> float:
    timeline = recording.interaction.timeline
    return _get_start_time(recording) + (
        timeline[-1].seconds if timeline else _DEFAULT_DURATION_SECONDS
    )


def _get_last_user_line(prompt: Prompt) -> str:
    """Return the first line of the last user message, which translation preserves."""
    user_texts = [
        message.text.strip()
        for message in prompt.messages
        if message.role == "user" and message.text.strip()
    ]
    return user_texts[-1].partition("\n")[0] if user_texts else "\0"


def _check_request(recording: Recording) -> Iterator[Finding]:
    wire, upstream_request, interaction = (
        recording.wire,
        recording.upstream_request,
        recording.interaction,
    )
    profile = wire.get_rule_profile(interaction.host)
    suffix = (
        " The server accepted it nevertheless." if recording.answer.status == "completed" else ""
    )
    for violation in (
        *upstream_request.violations,
        *wire.validate_request(upstream_request, profile, live=False),
    ):
        level = Level.SHOULD if wire.is_unsourced_rule(violation.rule) else Level.MUST
        yield Finding(level, violation.rule, recording.location, violation.message + suffix)


def _check_grammar(
    recording: Recording, turn: Turn, upstream_recordings: Sequence[Recording]
) -> Iterator[Finding]:
    if not turn.prompt.stream or turn.response.status != 200:
        return
    # After a client disconnect, a missing terminal event is not a violation.
    if recording.interaction.ending is End.ABANDONED and turn.status == "cut":
        return
    is_interrupted = turn.is_interrupted and any(
        not content_preservation.is_valid_answer(upstream.answer)
        for upstream in upstream_recordings[-1:]
    )
    bodies = (upstream.interaction.response.body for upstream in upstream_recordings)
    for violation in find_gateway_violations(turn, bodies, is_interrupted=is_interrupted).values():
        contract = get_grammar_contract(violation.rule)
        yield Finding(contract.level, contract.id, recording.location, violation.message)


@cache
def get_grammar_contract(rule: str) -> Contract:
    """Return the contract that checks the stream grammar `rule` in a live run."""
    return load_registry()[GRAMMAR_CONTRACT_IDS[rule]]


def _check_preservation(
    client_recording: Recording, turn: Turn, upstream_recordings: Sequence[Recording]
) -> Iterator[Finding]:
    location = f"{client_recording.location} and {upstream_recordings[-1].location}"
    prompt = turn.dialect.normalize_translation(upstream_recordings[0].upstream_request.prompt)
    for loss in _find_request_losses(turn.prompt, prompt):
        yield Finding(Level.MUST, "lost.request", location, loss)
    answer = upstream_recordings[-1].answer
    # A retry replaces an answer, but a continuation extends it in a gateway-specific way.
    is_continued = any(
        candidate.answer.status == "completed" for candidate in upstream_recordings[:-1]
    )
    if is_continued or (
        client_recording.interaction.ending is End.ABANDONED and turn.status == "cut"
    ):
        return
    is_unfinished = (
        answer.status == "cut" and upstream_recordings[-1].interaction.ending is End.COMPLETE
    )
    checks: list[tuple[Level, str, Callable[[Answer, Turn], None]]] = [
        (
            Level.SHOULD if is_unfinished else Level.MUST,
            "answer",
            content_preservation.expect_same_answer,
        )
    ]
    if content_preservation.is_valid_answer(answer) and turn.status != "failed":
        if answer.reasoning and turn.prompt.effort:
            checks.append((Level.SHOULD, "reasoning", content_preservation.expect_same_reasoning))
        if answer.usage and (turn.usage or turn.dialect.name != "chat"):
            checks.append((Level.SHOULD, "usage", content_preservation.expect_same_usage))
    for level, subject, check in checks:
        try:
            check(answer, turn)
        except ContractViolation as violation:
            yield Finding(level, f"lost.{subject}", location, str(violation))


def _has_result_object(prompt: Prompt, text: str) -> bool:
    """Return whether `prompt` has a result that is, or solely contains, the JSON value `text`.

    A Gemini result is an object, which a gateway may serialize with any spacing.
    """
    objects = (as_object(parse_json(result.text)) for result in prompt.results)
    return any(
        fields and (fields == parse_json(text) or list(fields.values()) == [text])
        for fields in objects
    )


def _find_request_losses(client_prompt: Prompt, upstream_prompt: Prompt) -> Iterator[str]:
    """Search all text of `upstream_prompt`, because some wires flatten the history to text."""
    upstream_text = "\n".join([upstream_prompt.instructions or "", upstream_prompt.all_text])
    contents = [*client_prompt.messages, *client_prompt.results]
    texts = [client_prompt.instructions, *(part for item in contents for part in item.parts)]
    for text in texts:
        is_missing = isinstance(text, str) and text.strip() not in upstream_text
        if is_missing and not _has_result_object(upstream_prompt, str(text)):
            yield f"The provider did not receive the text {format_value(text)}."
    for tool in (
        client_prompt.functions if client_prompt.tool_choice in (None, "auto", "required") else ()
    ):
        if not upstream_prompt.find_tool(tool.name.rpartition("__")[2]):
            yield f"The provider was not offered the tool {tool.name}."
    if len(upstream_prompt.media) < len(client_prompt.media):
        actual_count, expected_count = len(upstream_prompt.media), len(client_prompt.media)
        yield f"The provider received {actual_count} of {expected_count} images and documents."
