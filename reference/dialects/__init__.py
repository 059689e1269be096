"""Client dialects, each of which parses a request and writes a stream or a document."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Annotated, Literal

from msgspec import Meta, Raw
from starlette.types import Scope, Send

from reference.dialects.relay import FrameRelay, RelayContext
from reference.model.answer import Sink, Writer
from reference.model.errors import (
    CONTEXT_OVERFLOW,
    QUOTA_EXHAUSTED,
    ProxyError,
    build_invalid_request_error,
    build_unsupported_error,
)
from reference.model.request import Content, Json, Request, Text
from reference.model.tools import ToolRegistry

Fields = dict[str, Raw]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra"]
TokenCount = Annotated[int, Meta(ge=1, le=2**63 - 1)]
LogprobCount = Annotated[int, Meta(ge=0, le=20)]
Temperature = Annotated[float, Meta(ge=0, le=2)]
Probability = Annotated[float, Meta(ge=0, le=1)]
# Values that SDKs and wrappers send for an unset option.
_UNSET_VALUES = {b"null", b"[]", b"{}", b'""'}
_QUOTA_NAMES = (QUOTA_EXHAUSTED, "usage_limit_reached", "usage_not_included")


def build_openai_error(error: ProxyError) -> Json:
    """Return the OpenAI error body for `error`."""
    fields = {"message": error.message, "type": error.type, "code": error.code}
    return {"error": fields | {"param": error.param}}


def has_error_message(document: Json) -> bool:
    """Return whether `document` has a string at `error.message`."""
    fields = document.get("error")
    return isinstance(fields, dict) and isinstance(fields.get("message"), str)


def is_openai_error(document: Json, error: ProxyError) -> bool:
    """Return whether an OpenAI client handles the upstream `document` as it would `error`."""
    if not has_error_message(document):
        return False
    names = document["error"].get("code"), document["error"].get("type")
    if error.code == QUOTA_EXHAUSTED:
        return any(name in _QUOTA_NAMES for name in names)
    return error.code != CONTEXT_OVERFLOW or CONTEXT_OVERFLOW in names


class Operation(Enum):
    """The function of a POST route."""

    GENERATE = auto()
    COUNT_TOKENS = auto()
    COMPACT = auto()


@dataclass(frozen=True)
class Dialect:
    """The request parser and error format of one client API."""

    name: str
    # Receives the body and its top-level fields, and declares the tools. The caller sets the model.
    parse_request: Callable[[bytes, Fields, ToolRegistry], tuple[Request, Writer]]
    operations: Mapping[str, Operation]  # by path
    build_error: Callable[[ProxyError], Json] = build_openai_error
    get_retry_after: Callable[[ProxyError], float | None] = lambda error: error.retry_after_seconds
    build_token_count: Callable[[int], Json] = lambda token_count: {"input_tokens": token_count}
    stores_responses: bool = False  # see `reference.pipeline.stored_responses`
    # Returns the body's top-level fields, with the `model` and `stream` that the URL specifies.
    merge_url_fields: Callable[[Scope, Fields], Fields] = lambda scope, fields: fields
    # Returns the `send` for a request, whose URL may select a framing other than SSE.
    wrap_send: Callable[[Scope, Send], Send] = lambda scope, send: send
    # The remaining attributes apply when the provider has the same protocol.
    create_relay: Callable[[RelayContext], Sink] = FrameRelay
    # Whether an upstream error document can be relayed in place of the classified error.
    is_native_error: Callable[[Json, ProxyError], bool] = is_openai_error
    # The fields that a repair of the history reads. The first is the conversation.
    history_fields: tuple[str, ...] = ("messages",)
    # The fields, other than `tools`, that determine how a response is validated and rendered.
    response_fields: tuple[str, ...] = ()
    # Whether clients omit the provider's reasoning from the next request.
    needs_reasoning_cache: bool = False


def get_unknown_fields(fields: Fields, known_names: Collection[str]) -> Json:
    """Return the `fields` that are set and are not in `known_names`."""
    return {
        name: value
        for name, value in fields.items()
        if name not in known_names and bytes(value) not in _UNSET_VALUES
    }


def require_field[T](value: T | None, path: str) -> T:
    """Return `value`. Raises a 400 that names `path` if it is None."""
    if value is None:
        raise build_invalid_request_error(f"`{path}` is required.", path)
    return value


def normalize_tier(tier: str | None) -> str | None:
    """Return `tier`, or None if it is the default service tier."""
    return None if tier in ("auto", "default", "standard_only") else tier


def convert_cache_breakpoint(cache_breakpoint: Json | None) -> Json | None:
    """Return the neutral cache marker for a part's `prompt_cache_breakpoint`."""
    return None if cache_breakpoint is None else {"type": "ephemeral"}


def build_unknown_type_error(path: str, type_name: str) -> ProxyError:
    """Return the 400 error for the unsupported `type_name` at `path`."""
    return build_invalid_request_error(
        f"`{path}.type` is `{type_name[:80]}`, which is not supported.", f"{path}.type"
    )


def build_file_id_error() -> ProxyError:
    """Return the 400 error for a `file_id`."""
    return build_unsupported_error(
        "file_id", "only the service that stores a file can resolve its id"
    )


def require_text_parts(parts: list[Content], path: str) -> list[Text]:
    """Return `parts`. Raises a 400 that names `path` unless all of them are text."""
    texts = [part for part in parts if type(part) is Text]
    if len(texts) < len(parts):
        raise build_invalid_request_error(f"`{path}` may contain only text in this role.", path)
    return texts
