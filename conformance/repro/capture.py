"""Runs one case and records the provider's responses."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from conformance.harness.contract import Case
from conformance.harness.environment import Environment
from conformance.harness.gateway import open_gateway
from conformance.model.errors import ContractViolation
from conformance.model.http import Request
from conformance.model.http_stream import HttpStream
from conformance.model.script import Canned
from conformance.report.model import CaseResult
from conformance.repro.standalone.model import (
    PORT_PLACEHOLDER,
    Recording,
    seed_tokens,
    send_control_request,
)
from conformance.repro.standalone.replay import RequestCounter
from conformance.runner.attempt import run_case
from conformance.runner.planning import build_route_plan
from conformance.targets.routes import Route
from conformance.upstream.provider import Provider


@dataclass(frozen=True)
class Capture:
    """One execution of a case on `route`, in which the client sent `request_count` requests."""

    result: CaseResult
    route: Route
    request_count: int
    recording: Recording
    control_recording: Recording


class RecordingProvider(Provider):
    """A provider that stores its `auxiliary_responses` by method and path."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.auxiliary_responses: dict[tuple[str, str], Canned] = {}

    async def _get_default_response(self, stream: HttpStream, request: Request) -> Canned:
        response = await super()._get_default_response(stream, request)
        if response.status == 200:
            self.auxiliary_responses[request.method, request.path] = response
        return response


class _Recorder(RequestCounter):
    def __init__(self, case: Case, route: Route, provider_port: int) -> None:
        super().__init__()
        self.responses: dict[tuple[int, bool], list[Canned]] = defaultdict(list)
        self.rejection: Canned | None = None
        self._wire, self._route, self._provider_port = case.wire, route, provider_port
        self._is_streaming, self._is_rejected = True, False

    def intercept_provider_request(self, request: Request) -> Request:
        if not self._wire.is_duplex:
            upstream_request = self._wire.parse_request(request)
            self._is_streaming = upstream_request.prompt.stream
            self._is_rejected = bool(
                upstream_request.violations
                or self._wire.validate_request(upstream_request, self._route.rules, live=True)
            )
        return request

    def intercept_provider_response(self, response: Canned) -> Canned:
        headers = replace_port(dict(response.headers), self._provider_port)
        portable_response = replace(response, headers=headers, scripted_frames=None)
        if self._is_rejected:
            self.rejection = portable_response
        else:
            self.responses[self.request_count, self._is_streaming].append(portable_response)
        return response


def replace_port(value: Any, provider_port: int) -> Any:
    """Replace `provider_port` with a placeholder in the URLs within the JSON `value`."""
    if isinstance(value, dict):
        return {name: replace_port(member, provider_port) for name, member in value.items()}
    if isinstance(value, list):
        return [replace_port(member, provider_port) for member in value]
    if isinstance(value, str):
        return value.replace(f":{provider_port}", f":{PORT_PLACEHOLDER}")
    return value


async def capture_case(environment: Environment, case: Case, seed: int) -> Capture:
    """Run the control request and `case` in `environment`, with ids generated from `seed`."""
    route = environment.rendered_target.routes[build_route_plan(case, environment.target).name]
    control_recorder, recorder = (_Recorder(case, route, environment.server.port) for _ in range(2))
    with (
        seed_tokens(seed + 1),
        open_gateway(environment, route, case.dialect, control_recorder) as gateway,
        # The case reports the same failure.
        suppress(ContractViolation),
    ):
        await send_control_request(gateway)
    with seed_tokens(seed):
        attempt = await run_case(environment, case, lambda *arguments: recorder)
    return Capture(
        attempt.result,
        route,
        recorder.request_count,
        Recording(seed, dict(recorder.responses), recorder.rejection),
        Recording(seed + 1, dict(control_recorder.responses), control_recorder.rejection),
    )


def merge_recordings(recording: Recording, fallback: Recording) -> Recording:
    """Extend `recording` with the responses of `fallback` that the failing gateway never requested.

    A corrected gateway may retry, continue the conversation, or select the other streaming mode.
    """
    responses = dict(recording.responses)
    for key, fallback_responses in fallback.responses.items():
        recorded_responses = responses.get(key, [])
        responses[key] = recorded_responses + fallback_responses[len(recorded_responses) :]
    return replace(recording, responses=responses)
