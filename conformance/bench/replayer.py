"""The benchmark's provider. It defers request parsing until after the measurement."""

from collections.abc import Sequence
from typing import override

from conformance.bench.client_worker import ClientWorker
from conformance.model.http import Request
from conformance.model.http_stream import HttpStream
from conformance.model.script import Canned
from conformance.upstream.playback import send_response
from conformance.upstream.provider import Provider, Registration
from conformance.wires.base import Wire
from conformance.wires.upstream_request import UpstreamRequest

# Responds immediately, to measure the latency without a gateway.
DIRECT_PATH = "/wireproof-direct"


class Replayer(Provider):
    """Serves cached responses. `max_stream_count` is the peak number of concurrent responses."""

    def __init__(self, wires: Sequence[Wire]) -> None:
        super().__init__(wires)
        self.max_stream_count = 0
        self._stream_count = 0

    @override
    async def handle_request(self, stream: HttpStream) -> None:
        if stream.head.target != DIRECT_PATH:
            return await super().handle_request(stream)
        await stream.read_request()
        return await send_response(stream, Canned(200, steps=[b"here"]))

    @override
    async def _serve_case(
        self,
        registration: Registration,
        stream: HttpStream,
        request: Request,
        upstream_request: UpstreamRequest | None,
    ) -> None:
        assert isinstance(registration, ClientWorker)
        self._stream_count += 1
        self.max_stream_count = max(self.max_stream_count, self._stream_count)
        try:
            await send_response(stream, registration.get_response(upstream_request or request))
        finally:
            self._stream_count -= 1
