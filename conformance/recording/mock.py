"""The standalone scripted provider, which serves a scenario or a cassette to any client."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from conformance.codecs import connect
from conformance.model.conversation import Prompt, Result
from conformance.model.http_stream import HttpStream
from conformance.model.script import Fault, Refusal, Response
from conformance.recording.cassette import MOCK_HEADER
from conformance.recording.recordings import Recording
from conformance.recording.replaying import (
    build_replay_response,
    split_as_recorded,
    split_with_delays,
)
from conformance.recording.scenarios import SCENARIOS
from conformance.upstream.playback import send_response
from conformance.upstream.provider import Provider
from conformance.wires import find_wire, list_wires
from conformance.wires.base import Wire
from conformance.wires.upstream_request import UpstreamRequest

_SELECTOR_PATTERN = re.compile(r"\bmock:([\w.-]*\w)")
_MOCK_HEADERS = {MOCK_HEADER: "1"}

# A response and its name for the log.
NamedResponse = tuple[str, Response]


class Mock:
    """Serves `recordings` if any, else `scenario`. A prompt's `mock:NAME` overrides it."""

    def __init__(
        self,
        log: Callable[[str], None],
        scenario: str = "text",
        recordings: Sequence[Recording] = (),
        *,
        delays: bool = False,
    ) -> None:
        self.scenario = scenario
        self._log = log
        self._recordings = recordings
        self._splitter = split_with_delays if delays else split_as_recorded
        self._replay_counts: Counter[Recording] = Counter()
        self._auxiliary_provider = Provider(list_wires())

    async def handle_request(self, http_stream: HttpStream) -> None:
        """Respond to the request on `http_stream`."""
        wire = find_wire(http_stream.head)
        if wire is None:
            self._log(f"{http_stream.head.method} {http_stream.head.path}: not a model request")
            await self._auxiliary_provider.handle_request(http_stream)
            return
        if wire.is_duplex:
            # Send the headers now: `wire.receive_request` would send them without the mock header.
            http_stream.start_response(
                200, {"content-type": connect.STREAM_TYPE, **connect.GZIP_HEADERS, **_MOCK_HEADERS}
            )
        upstream_request = await wire.receive_request(http_stream)
        name, reply = self._select_response(wire, upstream_request)
        self._log(f"{http_stream.head.method} {http_stream.head.path} ({wire.name}): {name}")
        response = wire.render_response(upstream_request, reply)
        await send_response(
            http_stream, replace(response, headers={**response.headers, **_MOCK_HEADERS})
        )

    def _select_response(self, wire: Wire, upstream_request: UpstreamRequest) -> NamedResponse:
        # Signatures in a recorded conversation were not issued by the mock, so skip them.
        for violation in (
            *upstream_request.violations,
            *wire.validate_request(upstream_request, "default", live=not self._recordings),
        ):
            return _build_rejection(Fault.INVALID, f"{violation.rule}: {violation.message}")
        names = _SELECTOR_PATTERN.findall(upstream_request.prompt.said_by("user"))
        name = names[-1] if names else None
        return (
            self._select_recording(wire, upstream_request, name)
            if self._recordings
            else self._select_scenario(upstream_request, name)
        )

    def _select_scenario(
        self, upstream_request: UpstreamRequest, name: str | None
    ) -> NamedResponse:
        name = name or self.scenario
        if name not in SCENARIOS:
            return _build_rejection(Fault.INVALID, f"{name} is not one of {', '.join(SCENARIOS)}.")
        if name == "tool-call" and _ends_with_result(upstream_request.prompt):
            name = "tool-result"
        return name, SCENARIOS[name].reply

    def _select_recording(
        self, wire: Wire, upstream_request: UpstreamRequest, name: str | None
    ) -> NamedResponse:
        """Select the least replayed recording, preferring one with the same prompt."""
        candidates = [
            recording
            for recording in self._recordings
            if recording.wire.is_inference_request(upstream_request.request)
            and name in (None, recording.path.stem)
        ]
        if not candidates:
            name_clause = f" is named {name} and" if name else ""
            return _build_rejection(
                Fault.NOT_FOUND, f"No cassette{name_clause} has the {wire.name} wire."
            )
        prompt_matches = [
            candidate
            for candidate in candidates
            if _get_prompt_key(candidate.upstream_request.prompt)
            == _get_prompt_key(upstream_request.prompt)
        ]
        recording = min(
            prompt_matches or candidates, key=lambda candidate: self._replay_counts[candidate]
        )
        self._replay_counts[recording] += 1
        return recording.location, build_replay_response(
            upstream_request, recording, self._splitter
        )


def _build_rejection(fault: Fault, message: str) -> NamedResponse:
    return f"rejected. {message}", Refusal(fault, message)


def _get_prompt_key(prompt: Prompt) -> tuple[str, int]:
    return prompt.said_by("user"), len(prompt.results)


def _ends_with_result(prompt: Prompt) -> bool:
    return bool(prompt.items) and isinstance(prompt.items[-1], Result)
