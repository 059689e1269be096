"""The token counting operation: the provider's count where it has one, or else an estimate."""

from reference.model.answer import Sink
from reference.model.commands import Flow
from reference.model.errors import ProxyError
from reference.model.events import Finish, Usage
from reference.model.json_codec import encode
from reference.model.limits import Budget
from reference.model.raw_request import RawRequest
from reference.model.request import Request
from reference.model.token_estimate import estimate_input_tokens, estimate_text_tokens
from reference.pipeline.document_sink import DocumentSink
from reference.pipeline.passthrough import Passthrough
from reference.pipeline.prepare import adapt_history
from reference.pipeline.turn import FlowFactory, Turn


class TokenCountTurn(Turn):
    """The handler of one token counting request. It parses the request as a turn does."""

    supports_streaming = False

    def start_relay(
        self, request: RawRequest, passthrough: Passthrough, budget: Budget
    ) -> tuple[Flow[Finish], Sink]:
        sink = DocumentSink()
        return self._relay_count(request, sink), sink

    def select_flow_factory(self, request: Request, start_turn: FlowFactory) -> FlowFactory:
        sink = DocumentSink()
        return lambda: (self._translate_count(request, sink), sink)

    def _relay_count(self, request: RawRequest, sink: DocumentSink) -> Flow[Finish]:
        if count := (yield from self._adapter.relay_token_count(request)):
            sink.document = count.document
            return Finish(usage=Usage(count.input_tokens))
        try:
            input_tokens = estimate_input_tokens(request.parser.parse_fields(request.fields))
        except ProxyError:  # the request has a block or tool with no neutral form
            input_tokens = estimate_text_tokens(encode(request.fields).decode(errors="replace"))
        return self._render_count(input_tokens, sink)

    def _translate_count(self, request: Request, sink: DocumentSink) -> Flow[Finish]:
        adapt_history(request, self._adapter)
        count = yield from self._adapter.count_tokens(request)
        input_tokens = count.input_tokens if count else estimate_input_tokens(request)
        return self._render_count(input_tokens, sink)

    def _render_count(self, input_tokens: int, sink: DocumentSink) -> Finish:
        sink.document = encode(self._dialect.build_token_count(input_tokens))
        return Finish(usage=Usage(input_tokens))
