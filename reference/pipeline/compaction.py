"""`POST /v1/responses/compact`: the provider's compaction if it has one, or else a summary."""

from contextlib import suppress

from starlette.types import Receive, Send

from reference.model.answer import Sink
from reference.model.commands import Flow
from reference.model.events import Finish
from reference.model.limits import Budget
from reference.model.raw_request import RawRequest
from reference.pipeline.admission import Reservation
from reference.pipeline.asgi import read_body
from reference.pipeline.delivery import Delivery
from reference.pipeline.document_sink import DocumentSink
from reference.pipeline.passthrough import Passthrough
from reference.pipeline.turn import Turn


class _MissingEndpointError(Exception):
    """The provider has no compaction endpoint."""


class CompactionTurn(Turn):
    """The handler of one compaction request."""

    supports_streaming = stores_response = False

    async def send_response(
        self, headers: dict[str, str], receive: Receive, send: Send, reservation: Reservation
    ) -> Finish:
        body = await read_body(receive, headers, self._config.limits.request_bytes, reservation)

        async def send_compaction() -> Finish:
            self._conversation = None  # each attempt expands the stored history in `body`
            flow, sink = await self._prepare_flow(body, headers, reservation)
            return await self._run_flow(flow, Delivery(sink, receive, send, stream=False))

        with suppress(_MissingEndpointError):
            return await send_compaction()
        self.allows_relay = False
        return await send_compaction()

    def start_relay(
        self, request: RawRequest, passthrough: Passthrough, budget: Budget
    ) -> tuple[Flow[Finish], Sink]:
        sink = DocumentSink()
        return self._relay_compaction(request, budget, sink), sink

    def _relay_compaction(
        self, request: RawRequest, budget: Budget, sink: DocumentSink
    ) -> Flow[Finish]:
        compaction = yield from self._adapter.relay_compaction(request, budget)
        if compaction is None:
            raise _MissingEndpointError
        sink.document, usage = compaction
        return Finish(usage=usage)
