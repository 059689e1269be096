"""The provider of a script, which serves recorded responses."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from conformance.model.http import Request
from conformance.model.http_stream import HttpStream
from conformance.model.legs import Leg
from conformance.model.script import Canned
from conformance.repro.standalone.model import PORT_PLACEHOLDER, Recording, Reproduction
from conformance.repro.standalone.network import TrafficLog
from conformance.repro.standalone.substitutes import NotPortableError, Unavailable
from conformance.upstream.interceptor import Interceptor
from conformance.upstream.playback import send_response
from conformance.upstream.provider import Registration
from conformance.wires.upstream_request import UpstreamRequest


class RequestCounter(Interceptor):
    """An interceptor that counts the client's requests."""

    def __init__(self) -> None:
        self.request_count = 0

    def intercept_client_request(self, request: Request) -> Request:
        self.request_count += 1
        return request


class ReplayProvider:
    """The provider of `reproduction` on `port`. `error` is the first failure to serve a request."""

    def __init__(self, reproduction: Reproduction, port: int, traffic_log: TrafficLog) -> None:
        self.error: Exception | None = None
        self._reproduction = reproduction
        self._port = port
        self._traffic_log = traffic_log
        self._registrations: list[Registration] = []
        self.select_recording(reproduction.control_recording)

    def select_recording(self, recording: Recording) -> None:
        """Serve `recording` from its first response."""
        self.counter = RequestCounter()
        self._recording = recording
        self._response_counts: Counter[tuple[int, bool]] = Counter()

    @contextmanager
    def register_case(self, registration: Registration) -> Iterator[None]:
        """Serve the requests that contain the token of `registration`."""
        self._registrations.append(registration)
        yield

    async def handle_request(self, stream: HttpStream) -> None:
        """Send the recorded response to the request on `stream`."""
        request = await stream.read_request()
        print_message = self._traffic_log.print_message
        request_line = f"{request.method} {request.target}"
        print_message(Leg.TO_PROVIDER, request_line, request.headers, request.body)
        try:
            await self._serve_request(request, stream)
        except Exception as error:
            self.error = self.error or error
            stream.reset()
        finally:
            body = b"".join(
                entry if isinstance(entry, bytes) else f"[{entry}]\n".encode()
                for entry in stream.sent_entries
            )
            head = stream.response_head
            title = f"HTTP {head.status}" if head else "no response"
            print_message(Leg.FROM_PROVIDER, title, head.headers if head else {}, body)

    async def _serve_request(self, request: Request, stream: HttpStream) -> None:
        for registration in self._registrations:
            script, has_token = registration.script, registration.token.encode() in request.body
            if has_token and registration.wire.is_inference_request(request):
                upstream_request = self._parse_request(request)
                script.select_reply(upstream_request, stream)
                response = self._select_response(upstream_request)
                headers = {
                    name: value.replace(PORT_PLACEHOLDER, str(self._port))
                    for name, value in response.headers.items()
                }
                await send_response(stream, replace(response, headers=headers), script.wait)
                return
            for auxiliary_script in registration.auxiliary_scripts:
                if auxiliary_script.matches(request):
                    await send_response(stream, auxiliary_script.select_reply(request))
                    return
        responses = self._reproduction.auxiliary_responses
        await send_response(stream, responses.get((request.method, request.path), Canned(404)))

    def _parse_request(self, request: Request) -> UpstreamRequest:
        wire, rule_id = self._reproduction.wire, self._reproduction.failed_assertion.provider_rule
        try:
            upstream_request = wire.parse_request(request)
        except NotPortableError:
            if rule_id:
                raise
            placeholder: Any = Unavailable(f"a third-party decoder for the {wire.name} protocol")
            upstream_request = UpstreamRequest(request, placeholder, placeholder, placeholder)
        violations = list(upstream_request.violations)
        if rule_id:
            profile = self._reproduction.route.rules
            violations += wire.validate_request(upstream_request, profile, live=True)
        return replace(
            upstream_request,
            violations=[violation for violation in violations if violation.rule == rule_id],
            received_at=time.monotonic(),
        )

    def _select_response(self, upstream_request: UpstreamRequest) -> Canned:
        if upstream_request.violations and self._recording.rejection:
            return self._recording.rejection
        is_streaming = upstream_request.prompt.stream is not False
        key = self.counter.request_count, is_streaming
        if not (responses := self._recording.responses.get(key)):
            mode = "streaming" if is_streaming else "non-streaming"
            raise NotPortableError(f"No {mode} response was recorded for request {key[0]}.")
        self._response_counts[key] += 1
        # The last response repeats, because retry policies differ.
        return responses[min(self._response_counts[key], len(responses)) - 1]
