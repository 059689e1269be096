"""Faults reported by clients of the Responses API."""

from uuid import uuid4

from tests.field_faults.fault import Json, JsonResponse, define_fault

# LiteLLM reaches these wires through its Responses-to-Chat-Completions bridge.
BRIDGED_WIRES = ("openai-chat", "anthropic", "google", "ollama-native")


def get_response(payload: Json) -> Json:
    """Return the response object of a lifecycle event, else `payload` itself."""
    return payload.get("response", payload)


@define_fault("https://github.com/maximhq/bifrost/issues/5149", "responses", "event", "anthropic")
def leave_reasoning_item_incomplete(event: Json, state: Json) -> None:
    """Visible reasoning has empty done events and is absent from `response.completed`."""
    match event:
        case {"type": "response.reasoning_summary_text.done"}:
            event["text"] = ""
            state[event["item_id"]] = True
        case {"type": "response.output_item.done", "item": {"id": item_id}} if item_id in state:
            event["item"] = {"id": item_id, "type": "message", "status": "completed", "content": []}
        case {"type": "response.completed", "response": response}:
            response["output"] = [item for item in response["output"] if item["id"] not in state]


@define_fault(
    "https://github.com/BerriAI/litellm/pull/37946", "responses", "output", *BRIDGED_WIRES
)
def use_chat_id_for_message_item(payload: Json) -> None:
    """Message items of the final response have `chatcmpl-` ids, unlike the streamed events."""
    for item in get_response(payload).get("output", []):
        if item["type"] == "message":
            item["id"] = f"chatcmpl-{uuid4()}"


@define_fault(
    "https://github.com/BerriAI/litellm/pull/40833", "responses", "output", *BRIDGED_WIRES
)
def omit_incomplete_details(payload: Json) -> None:
    """An incomplete response has `incomplete_details: null`."""
    response = get_response(payload)
    if response.get("status") == "incomplete":
        response["incomplete_details"] = None


@define_fault(
    "https://github.com/router-for-me/CLIProxyAPI/issues/5439", "responses", "output", "anthropic"
)
def complete_truncated_response(payload: Json) -> None:
    """A response that reached the token limit is reported as completed."""
    response = get_response(payload)
    if (response.get("incomplete_details") or {}).get("reason") == "max_output_tokens":
        response.update(status="completed", incomplete_details=None)
        if "type" in payload:
            payload["type"] = "response.completed"


@define_fault(
    "https://github.com/justlovemaki/AIClient2API/issues/471",
    "responses",
    "response",
    "anthropic",
    "kiro",
    "openai-chat",
)
def drop_non_streaming_function_calls(response: JsonResponse) -> None:
    """A non-streaming response loses its `function_call` items."""
    if output := response.body.get("output"):
        response.body["output"] = [item for item in output if item["type"] != "function_call"]


@define_fault("https://github.com/ggml-org/llama.cpp/pull/24957", "responses", "event")
def omit_sequence_numbers(event: Json, state: Json) -> None:
    """Events lack the required `sequence_number`."""
    event.pop("sequence_number", None)


@define_fault(
    "https://github.com/decolua/9router/issues/1371",
    "responses",
    "output",
    "anthropic",
    "openai-chat",
)
def convert_custom_call_to_function_call(payload: Json) -> list[Json] | None:
    """A custom tool call arrives as a `function_call` with the arguments `{}`."""
    if payload.get("type", "").startswith("response.custom_tool_call_input."):
        return []
    for item in [payload.get("item", {}), *get_response(payload).get("output", [])]:
        if item.get("type") == "custom_tool_call":
            item.pop("input", None)
            item.update(type="function_call", arguments="{}")
    return None


@define_fault(
    "https://github.com/caigee-cmd/cli2api/pull/221", "responses", "output", "openai-chat"
)
def omit_cached_tokens(payload: Json) -> None:
    """`usage` has no `input_tokens_details`."""
    if usage := get_response(payload).get("usage"):
        usage.pop("input_tokens_details", None)


@define_fault(
    "https://github.com/router-for-me/CLIProxyAPI/issues/4802",
    "responses",
    "request",
    "openai-chat",
)
def drop_text_format(body: Json) -> None:
    """`text.format` does not reach the provider."""
    (body.get("text") or {}).pop("format", None)
