"""Anthropic's Messages API."""

from reference.dialects import Dialect, Fields, Operation
from reference.dialects.messages.relay import MessagesRelay, is_messages_error
from reference.dialects.messages.request import read_request
from reference.dialects.messages.writer import MessagesWriter, build_error_document
from reference.model.answer import Writer
from reference.model.request import Request
from reference.model.tools import ToolRegistry


def _parse_request(
    body: bytes, fields: Fields, tool_registry: ToolRegistry
) -> tuple[Request, Writer]:
    request = read_request(body, fields, tool_registry)
    writer = MessagesWriter(
        request.model, expects_thinking=request.carries_state, hide_reasoning=request.hide_reasoning
    )
    return request, writer


MESSAGES = Dialect(
    "messages",
    _parse_request,
    {"/v1/messages": Operation.GENERATE, "/v1/messages/count_tokens": Operation.COUNT_TOKENS},
    build_error_document,
    create_relay=MessagesRelay,
    is_native_error=is_messages_error,
    response_fields=("thinking",),
)
