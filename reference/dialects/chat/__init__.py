"""The Chat Completions API."""

from reference.dialects import Dialect, Fields, Operation
from reference.dialects.chat.request import Body, read_request
from reference.dialects.chat.writer import ChatWriter, LegacyFunctionWriter
from reference.dialects.relay import FrameRelay
from reference.model.answer import Writer
from reference.model.json_codec import decode_client_json
from reference.model.request import Request
from reference.model.tools import ToolRegistry


def _parse_request(
    data: bytes, fields: Fields, tool_registry: ToolRegistry
) -> tuple[Request, Writer]:
    body = decode_client_json(data, Body)
    request = read_request(body, fields, tool_registry)
    include_usage = bool(body.stream_options and body.stream_options.include_usage)
    writer_class = LegacyFunctionWriter if body.functions else ChatWriter
    return request, writer_class(
        body.model, include_usage=include_usage, hide_reasoning=request.hide_reasoning
    )


class ChatRelay(FrameRelay):
    """The `Sink` of an untranslated Chat Completions turn."""

    end_marker = b"data: [DONE]\n\n"


CHAT = Dialect(
    "chat",
    _parse_request,
    {"/v1/chat/completions": Operation.GENERATE},
    create_relay=ChatRelay,
    history_fields=("messages", "tools", "user", "safety_identifier"),
    response_fields=("functions", "parallel_tool_calls", "reasoning", "stream_options"),
    needs_reasoning_cache=True,
)
