"""Faults reported by clients of the Chat Completions API."""

from uuid import uuid4

from tests.field_faults.fault import Json, JsonResponse, define_fault


def get_choice(payload: Json) -> Json:
    """Return the first choice of `payload`, or `{}` for a usage chunk or an error."""
    return (payload.get("choices") or [{}])[0]


def get_delta(chunk: Json) -> Json:
    """Return the `delta` of the first choice of `chunk`, or `{}`."""
    return get_choice(chunk).get("delta", {})


@define_fault("https://github.com/Portkey-AI/gateway/issues/1000", "chat", "event", "anthropic")
def omit_delta_role(chunk: Json, state: Json) -> None:
    """No delta has a `role`."""
    get_delta(chunk).pop("role", None)


@define_fault(
    "https://github.com/router-for-me/CLIProxyAPI/issues/5229", "chat", "event", "anthropic"
)
def index_calls_by_content_block(chunk: Json, state: Json) -> None:
    """`tool_calls[].index` also counts the text and thinking blocks before the call."""
    delta = get_delta(chunk)
    for field in ("reasoning_content", "content"):
        if delta.get(field) and state.get("open_block") != field:
            state.update(open_block=field, block_count=state.get("block_count", 0) + 1)
    for call in delta.get("tool_calls", []):
        state["open_block"] = "tool_calls"
        offsets = state.setdefault("offsets", {})
        call["index"] += offsets.setdefault(call["index"], state.get("block_count", 0))


@define_fault(
    "https://github.com/BerriAI/litellm/issues/32607", "chat", "event", "openai-responses"
)
def regenerate_chunk_ids(chunk: Json, state: Json) -> None:
    """Each chunk has a different `id`."""
    if "id" in chunk:
        chunk["id"] = f"chatcmpl-{uuid4()}"


@define_fault("https://github.com/BerriAI/litellm/pull/34287", "chat", "event", "anthropic")
def stream_empty_arguments(chunk: Json, state: Json) -> None:
    """The arguments of a call without arguments concatenate to `""`, not `"{}"`."""
    for call in get_delta(chunk).get("tool_calls", []):
        arguments = call.get("function", {}).get("arguments")
        if arguments == "{}" and call["index"] not in state:
            call["function"]["arguments"] = ""
        elif arguments:
            state[call["index"]] = True


@define_fault("https://github.com/higress-group/higress/pull/3506", "chat", "response", "anthropic")
def leave_tool_use_untranslated(response: JsonResponse) -> None:
    """A non-streaming tool call has `finish_reason: "tool_use"` and no `tool_calls`."""
    choice = get_choice(response.body)
    if choice.get("finish_reason") == "tool_calls":
        choice["finish_reason"] = "tool_use"
        del choice["message"]["tool_calls"]


@define_fault(
    "https://github.com/BerriAI/litellm/pull/37710", "chat", "response", "openai-responses"
)
def fail_on_truncated_reasoning(response: JsonResponse) -> None:
    """A response that is incomplete before any text or tool call becomes HTTP 500."""
    choice = get_choice(response.body)
    if choice.get("finish_reason") in ("length", "content_filter") and not (
        choice["message"].get("content") or choice["message"].get("tool_calls")
    ):
        error = {"message": "The response has no choices.", "type": "api_error", "code": "500"}
        response.status, response.body = 500, {"error": error}


@define_fault("https://github.com/router-for-me/CLIProxyAPI/pull/1643", "chat", "output", "google")
def miscount_prompt_tokens(payload: Json) -> None:
    """`prompt_tokens` excludes the cached tokens and includes the reasoning tokens."""
    if usage := payload.get("usage"):
        usage["prompt_tokens"] -= usage.get("prompt_tokens_details", {}).get("cached_tokens", 0)
        usage["prompt_tokens"] += usage.get("completion_tokens_details", {}).get(
            "reasoning_tokens", 0
        )


@define_fault(
    "https://github.com/ferro-labs/ai-gateway/issues/145", "chat", "output", "openai-chat"
)
def drop_reasoning_content(payload: Json) -> None:
    """The provider's `reasoning_content` does not reach the client."""
    choice = get_choice(payload)
    choice.get("message", get_delta(payload)).pop("reasoning_content", None)


@define_fault("https://github.com/QuantumNous/new-api/pull/710", "chat", "request")
def drop_zero_temperature(body: Json) -> None:
    """`temperature: 0` is omitted, as by Go's `omitempty`."""
    if body.get("temperature") == 0:
        del body["temperature"]


@define_fault(
    "https://github.com/router-for-me/CLIProxyAPI/issues/5040", "chat", "request", "anthropic"
)
def ignore_max_completion_tokens(body: Json) -> None:
    """Only `max_tokens` is read. Without it, the limit is 32000."""
    if body.pop("max_completion_tokens", None) is not None:
        body.setdefault("max_tokens", 32000)
