"""The Responses API, as used by Codex CLI and OpenAI's SDKs."""

from dataclasses import replace

from reference.dialects import Dialect, Fields, Operation
from reference.dialects.responses.compaction import CompactedResponseWriter, CompactionWriter
from reference.dialects.responses.relay import Relay
from reference.dialects.responses.request import read_request
from reference.dialects.responses.writer import ResponsesWriter, get_retry_after
from reference.model.answer import Writer
from reference.model.request import Json, Request
from reference.model.tools import ToolRegistry


def _parse_request(
    body: bytes, fields: Fields, tool_registry: ToolRegistry
) -> tuple[Request, Writer]:
    request = read_request(body, fields, tool_registry)
    writer_class = CompactionWriter if request.compaction else ResponsesWriter
    return request, writer_class(fields, hide_reasoning=request.hide_reasoning)


def _parse_compaction(
    body: bytes, fields: Fields, tool_registry: ToolRegistry
) -> tuple[Request, Writer]:
    return read_request(body, fields, tool_registry, is_compaction=True), CompactedResponseWriter(
        fields
    )


def _build_token_count(token_count: int) -> Json:
    return {"object": "response.input_tokens", "input_tokens": token_count}


RESPONSES = Dialect(
    "responses",
    _parse_request,
    {"/v1/responses": Operation.GENERATE, "/v1/responses/input_tokens": Operation.COUNT_TOKENS},
    build_token_count=_build_token_count,
    get_retry_after=get_retry_after,
    stores_responses=True,
    create_relay=Relay,
    history_fields=("input",),
)
RESPONSES_COMPACTION = replace(
    RESPONSES,
    parse_request=_parse_compaction,
    operations={"/v1/responses/compact": Operation.COMPACT},
)
