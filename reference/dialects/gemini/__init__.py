"""Google's Gemini API. The model and the stream flag are in the URL."""

from urllib.parse import parse_qsl

from msgspec import Raw
from starlette.types import Scope, Send

from reference.dialects import Dialect, Fields, Operation
from reference.dialects.gemini.errors import build_error_document, is_google_error
from reference.dialects.gemini.framing import ArraySender, GeminiRelay
from reference.dialects.gemini.request import read_request
from reference.dialects.gemini.writer import GeminiWriter
from reference.model.answer import Writer
from reference.model.json_codec import decode_client_json, encode
from reference.model.request import Request
from reference.model.tools import ToolRegistry

MODELS_PATH = "/v1beta/models"
# Recent releases of Google's Python SDK default to `/v1`, which OpenAI's model list shares.
SHARED_MODELS_PATH = "/v1/models"
MODEL_PARAMETER = "/{model:path}"  # a provider prefix adds a slash
_STREAM_METHOD = ":streamGenerateContent"
_OPERATIONS = {
    ":generateContent": Operation.GENERATE,
    _STREAM_METHOD: Operation.GENERATE,
    ":countTokens": Operation.COUNT_TOKENS,
}


def is_gemini_path(path: str) -> bool:
    """Return whether `path` belongs to this dialect, and to no other."""
    return path.startswith("/v1beta/") or path.endswith(tuple(_OPERATIONS))


def _parse_request(
    body: bytes, fields: Fields, tool_registry: ToolRegistry
) -> tuple[Request, Writer]:
    request = read_request(fields, tool_registry)
    return request, GeminiWriter(request.model, hide_reasoning=request.hide_reasoning)


def _merge_url_fields(scope: Scope, fields: Fields) -> Fields:
    if scope["path"].endswith(":countTokens"):
        for name in fields.keys() & {"generateContentRequest", "generate_content_request"}:
            return _merge_url_fields(scope, decode_client_json(fields[name], Fields, name))
    is_streaming = scope["path"].endswith(_STREAM_METHOD)
    model = scope["path_params"]["model"]
    return fields | {"model": Raw(encode(model)), "stream": Raw(encode(is_streaming))}


def _wrap_send(scope: Scope, send: Send) -> Send:
    is_sse = ("alt", "sse") in parse_qsl(scope["query_string"].decode("latin-1"))
    return ArraySender(send) if scope["path"].endswith(_STREAM_METHOD) and not is_sse else send


GEMINI = Dialect(
    "gemini",
    _parse_request,
    {
        models_path + MODEL_PARAMETER + method: operation
        for models_path in (MODELS_PATH, SHARED_MODELS_PATH)
        for method, operation in _OPERATIONS.items()
    },
    build_error_document,
    build_token_count=lambda token_count: {"totalTokens": token_count},
    merge_url_fields=_merge_url_fields,
    wrap_send=_wrap_send,
    create_relay=GeminiRelay,
    is_native_error=is_google_error,
    history_fields=("contents",),
    response_fields=("generationConfig", "generation_config"),
)
