"""Routes each upstream request to its case, and runs that case's script."""

import re
import secrets
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from conformance.model.http import Request
from conformance.model.http_stream import HttpStream
from conformance.model.script import Canned, Fault, Refusal, Response, Until, build_json_response
from conformance.upstream.interceptor import Interceptor
from conformance.upstream.playback import send_response, skip_wait
from conformance.upstream.streaming import requires_stream
from conformance.upstream.transcript import Transcript
from conformance.wires.base import Wire
from conformance.wires.upstream_request import UpstreamRequest

# A token in the user's text survives translation, retries and later turns. Headers do not.
_TOKEN_PATTERN = re.compile(rb"wp[0-9a-f]{16}")
_BYTES_PER_TOKEN = 4
_NOT_FOUND = build_json_response(
    {"error": {"message": "The scripted provider has no such path."}}, 404
)
_UNAUTHORIZED_RESPONSE = build_json_response(
    {"error": {"message": "The scripted provider requires the key of one of its routes."}}, 401
)

# A callable selects the response by request, for example to reject only one of two keys.
Scripted = Response | Callable[[UpstreamRequest], Response]


@dataclass
class Script:
    """The replies of a turn, used in order. The last repeats, because retry policies differ."""

    replies: Sequence[Scripted]
    wait: Callable[[Until], Awaitable[None]] = skip_wait
    on_request: Callable[[], None] = lambda: None
    requests: list[UpstreamRequest] = field(default_factory=list)
    streams: list[HttpStream] = field(default_factory=list)

    def select_reply(self, upstream_request: UpstreamRequest, stream: HttpStream) -> Response:
        """Record `upstream_request` and `stream`, and return the next reply."""
        reply = self.replies[min(len(self.requests), len(self.replies) - 1)]
        self.requests.append(upstream_request)
        self.streams.append(stream)
        self.on_request()
        return reply(upstream_request) if callable(reply) else reply


@dataclass
class AuxiliaryScript:
    """The replies to a case's requests that have no token, such as discovery or OAuth refresh."""

    matches: Callable[[Request], bool]
    replies: Sequence[Canned | Callable[[Request], Canned]]
    requests: list[Request] = field(default_factory=list)

    def select_reply(self, request: Request) -> Canned:
        """Record `request`, and return the next reply."""
        reply = self.replies[min(len(self.requests), len(self.replies) - 1)]
        self.requests.append(request)
        return reply(request) if callable(reply) else reply


@dataclass
class Registration:
    """The provider state of one case. `internal_error` is a harness exception raised serving it."""

    wire: Wire
    rules: str = "default"
    interceptor: Interceptor = field(default_factory=Interceptor)
    token: str = field(default_factory=lambda: f"wp{secrets.token_hex(8)}")
    script: Script = field(default_factory=lambda: Script([_NOT_FOUND]))
    auxiliary_scripts: list[AuxiliaryScript] = field(default_factory=list)
    transcript: Transcript = field(default_factory=Transcript)
    internal_error: Exception | None = None
    # Whether a non-streaming request received a reply that is meaningful only as a stream.
    has_stream_mismatch: bool = False

    async def send_reply(self, stream: HttpStream, upstream_request: UpstreamRequest) -> None:
        """Validate `upstream_request`, and send the next reply or a rejection on `stream`."""
        wire, script = self.wire, self.script
        violations = [
            *upstream_request.violations,
            *wire.validate_request(upstream_request, self.rules, live=True),
        ]
        upstream_request = replace(
            upstream_request, violations=violations, received_at=time.monotonic()
        )
        reply = self.interceptor.intercept_reply(script.select_reply(upstream_request, stream))
        if violations:
            reply = Refusal(Fault.INVALID, f"{violations[0].rule}: {violations[0].message}")
        if not upstream_request.prompt.stream and requires_stream(reply):
            self.has_stream_mismatch = True
        await send_response(
            stream,
            self.interceptor.intercept_provider_response(
                wire.render_response(upstream_request, reply)
            ),
            script.wait,
        )


class Provider:
    """The scripted provider, shared by all concurrent cases.

    If `required_keys` is not empty, a request that belongs to no running case must contain one.
    """

    def __init__(self, wires: Sequence[Wire]) -> None:
        self.unmatched_requests: Counter[str] = Counter()
        self.required_keys: Collection[str] = ()
        self._wires = wires
        self._registrations: dict[bytes, Registration] = {}

    @contextmanager
    def register_case(self, registration: Registration) -> Iterator[None]:
        """Route requests with the token of `registration` to it until the context exits."""
        self._registrations[registration.token.encode()] = registration
        try:
            yield
        finally:
            del self._registrations[registration.token.encode()]

    async def handle_request(self, stream: HttpStream) -> None:
        """Serve the request on `stream` from its case's script, or as an auxiliary request."""
        duplex_wire = next(
            (
                wire
                for wire in self._wires
                if wire.is_duplex and wire.is_inference_request(stream.head)
            ),
            None,
        )
        if duplex_wire and not self._is_authorized(stream.head):
            await send_response(stream, _UNAUTHORIZED_RESPONSE)
            return
        upstream_request = await duplex_wire.receive_request(stream) if duplex_wire else None
        request = upstream_request.request if upstream_request else await stream.read_request()
        registration = self._find_registration(request.body)
        if upstream_request and not registration:
            registration = self._find_registration(
                upstream_request.prompt.all_text.encode(errors="replace")
            )
        if registration and registration.wire.is_inference_request(request):
            await self._serve_case(registration, stream, request, upstream_request)
        else:
            await send_response(stream, await self._handle_auxiliary_request(stream, request))

    def _is_authorized(self, request: Request) -> bool:
        return not self.required_keys or any(map(request.contains_text, self.required_keys))

    def _find_registration(self, data: bytes) -> Registration | None:
        registrations = (
            self._registrations.get(match[0]) for match in _TOKEN_PATTERN.finditer(data)
        )
        return next(filter(None, registrations), None)

    async def _serve_case(
        self,
        registration: Registration,
        stream: HttpStream,
        request: Request,
        upstream_request: UpstreamRequest | None,
    ) -> None:
        registration.transcript.record_upstream_stream(stream, registration.wire)
        try:
            intercepted_request = registration.interceptor.intercept_provider_request(request)
            if upstream_request is None or intercepted_request is not request:
                upstream_request = registration.wire.parse_request(intercepted_request)
            await registration.send_reply(stream, upstream_request)
        except Exception as error:
            registration.internal_error = error
            stream.reset()

    async def _handle_auxiliary_request(self, stream: HttpStream, request: Request) -> Canned:
        for registration in self._registrations.values():
            for script in registration.auxiliary_scripts:
                if script.matches(request):
                    registration.transcript.record_upstream_stream(stream, registration.wire)
                    return script.select_reply(
                        registration.interceptor.intercept_auxiliary_request(request)
                    )
        response = await self._get_default_response(stream, request)
        if response.status != 200 or not any(
            wire.is_inference_subrequest(request) for wire in self._wires
        ):
            self.unmatched_requests[f"{request.method} {request.host}{request.path}"] += 1
        return response

    async def _get_default_response(self, stream: HttpStream, request: Request) -> Canned:
        if not self._is_authorized(request):
            return _UNAUTHORIZED_RESPONSE
        for wire in self._wires:
            if wire.is_token_count_request(request):
                return wire.render_token_count(len(request.body) // _BYTES_PER_TOKEN)
            if response := await wire.handle_auxiliary_request(stream):
                return response
        return _NOT_FOUND
