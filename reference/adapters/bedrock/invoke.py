"""Anthropic Messages on Bedrock: InvokeModel and InvokeModelWithResponseStream."""

from collections.abc import Callable, Iterator

from msgspec import Raw, Struct, structs

from reference.adapters.anthropic.hosted import HostedAnthropicAdapter, is_streaming
from reference.adapters.bedrock.runtime import Runtime, build_stream_error
from reference.adapters.bedrock.settings import BedrockSettings
from reference.framing.eventstream import EventStreamDecoder
from reference.model.commands import Exchange, Failure, Flow, HttpRequest, Output, Parser, Retry
from reference.model.events import TokenCount
from reference.model.json_codec import FrameDecoder, decode_client_json, decode_json, encode
from reference.model.limits import Budget
from reference.model.raw_request import RawRequest
from reference.model.request import Json, Request, WebSearch
from reference.model.search import SEARCH_TOOL_NAME

ANTHROPIC_VERSION = "bedrock-2023-05-31"


class _Chunk(Struct, gc=False, rename={"data": "bytes"}):
    data: bytes = b""  # msgspec decodes the base64


class _Thinking(Struct):
    budget_tokens: int = 0


class ChunkParser:
    """A parser that passes the Messages events in eventstream chunks to `parser`."""

    def __init__(self, parser: Parser, budget: Budget) -> None:
        self._parser = parser
        self._frames = EventStreamDecoder(budget.limits.event_bytes)
        self._chunks = FrameDecoder(_Chunk)
        self._is_eventstream: bool | None = None

    def feed(self, data: bytes) -> Iterator[Output]:
        if self._is_eventstream is None:
            self._is_eventstream = data[0] < ord("\t")  # the high byte of a frame's length
        if not self._is_eventstream:
            yield from self._parser.feed(data)
            return
        for headers, payload in self._frames.feed(data):
            if headers.get(":message-type") != "event":
                raise build_stream_error(headers, payload)
            if headers.get(":event-type") == "chunk":
                # A line break in JSON is insignificant whitespace, but would end an SSE field.
                event = self._chunks.decode(payload).data.translate(None, b"\r\n")
                yield from self._parser.feed(b"data: %b\n\n" % event)

    def close(self) -> Iterator[Output]:
        self._frames.close()
        yield from self._parser.close()


class BedrockAnthropicAdapter(HostedAnthropicAdapter):
    """The Messages adapter, with Bedrock's URL, credentials and framing."""

    settings_type = BedrockSettings
    default_base_url = ""
    search_protocol = ""

    def __init__(self, name: str, settings: BedrockSettings) -> None:
        super().__init__(name, settings)
        self._runtime = Runtime(self, settings)
        self._guardrail_headers = {}
        if guardrail := settings.guardrail:
            self._guardrail_headers = {
                "x-amzn-bedrock-guardrailidentifier": guardrail.identifier,
                "x-amzn-bedrock-guardrailversion": guardrail.version,
            }

    def check_search_options(self, request: Request, search: WebSearch) -> str | None:
        return SEARCH_TOOL_NAME

    def can_relay(self, request: RawRequest) -> bool:
        has_search = b'"web_search_2' in bytes(request.fields.get("tools", b""))
        return not has_search and super().can_relay(request)

    def build_http_request(self, body: Json, client_headers: dict[str, str]) -> HttpRequest:
        operation = "invoke-with-response-stream" if is_streaming(body) else "invoke"
        request = self._runtime.build_request(
            body["model"], operation, _build_body(body, client_headers)
        )
        headers = {**request.headers, **self._guardrail_headers}
        return structs.replace(request, headers=headers, signer=self._prepare_attempt)

    def build_exchange(
        self, request: HttpRequest, parser: Callable[[], Parser], budget: Budget
    ) -> Exchange:
        exchange = super().build_exchange(request, lambda: ChunkParser(parser(), budget), budget)
        exchange.rules = [*exchange.rules, drop_rejected_betas]
        return exchange

    def _fetch_count(self, body: Json, client_headers: dict[str, str]) -> Flow[TokenCount | None]:
        # The body must be valid for InvokeModel, which requires a limit above the thinking budget.
        thinking = decode_client_json(encode(body.get("thinking") or {}), _Thinking, "thinking")
        fields = {"max_tokens": thinking.budget_tokens + 1} | _build_body(body, client_headers)
        count_input = {"invokeModel": {"body": encode(fields)}}
        return self._runtime.fetch_token_count(body["model"], count_input)

    def _prepare_attempt(self, request: HttpRequest) -> Flow[HttpRequest]:
        """Sign `request`, after copying the beta flags that a retry rule added to its body."""
        if betas := _split_betas(request.headers.get("anthropic-beta", "")):
            body = decode_json(request.body, Json)
            body["anthropic_beta"] = list(dict.fromkeys([*body.get("anthropic_beta", ()), *betas]))
            request = structs.replace(request, body=encode(body))
        signer = self._runtime.signer
        return (yield from signer(request)) if signer else request


def drop_rejected_betas(failure: Failure) -> Retry | None:
    """Retry `failure` without beta flags. Bedrock rejects some, and does not name them."""
    if failure.error.status != 400 or "invalid beta flag" not in failure.error.message:
        return None
    body = decode_json(failure.request.body, dict[str, Raw])
    if body.pop("anthropic_beta", None) is None or "anthropic-beta" in failure.request.headers:
        return None
    return Retry(structs.replace(failure.request, body=encode(body)))


def _split_betas(header: str) -> list[str]:
    return header.replace(",", " ").split()


def _build_body(body: Json, client_headers: dict[str, str]) -> Json:
    fields = {name: value for name, value in body.items() if name not in ("model", "stream")}
    fields["anthropic_version"] = ANTHROPIC_VERSION
    if betas := _split_betas(client_headers.get("anthropic-beta", "")):
        fields["anthropic_beta"] = betas
    return fields
