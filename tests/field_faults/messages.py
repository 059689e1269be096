"""Faults reported by clients of the Anthropic Messages API."""

from tests.field_faults.fault import Json, JsonResponse, define_fault


def get_started_block_type(event: Json) -> str | None:
    """Return the type of the block that `event` starts, or None."""
    return event["content_block"]["type"] if event["type"] == "content_block_start" else None


def drop_blocks(body: Json, block_type: str, *, sibling_type: str | None = None) -> None:
    """Remove `block_type` blocks from each message that has a `sibling_type` block, if given."""
    for message in body["messages"]:
        blocks = message["content"]
        if isinstance(blocks, list) and (
            sibling_type is None or any(block["type"] == sibling_type for block in blocks)
        ):
            message["content"] = [block for block in blocks if block["type"] != block_type]


@define_fault(
    "https://github.com/QuantumNous/new-api/issues/5482", "messages", "event", "openai-chat"
)
def skip_block_index(event: Json, state: Json) -> list[Json] | None:
    """A `tool_use` block after another block skips an index, which has a stop but no start."""
    if get_started_block_type(event) == "tool_use" and event["index"] > 0 and not state:
        state["skipped_index"] = event["index"]
        event["index"] += 1
        return [{"type": "content_block_stop", "index": state["skipped_index"]}, event]
    if state and event.get("index", -1) >= state["skipped_index"]:
        event["index"] += 1
    return None


@define_fault("https://github.com/vllm-project/vllm/pull/45807", "messages", "output")
def report_stop_sequence_as_end_turn(payload: Json) -> None:
    """A matched stop sequence is reported as `end_turn`, with `stop_sequence: null`."""
    fields = payload.get("delta", payload)
    if fields.get("stop_reason") == "stop_sequence":
        fields.update(stop_reason="end_turn", stop_sequence=None)


@define_fault("https://github.com/maximhq/bifrost/issues/3638", "messages", "event", "openai-chat")
def end_turn_after_text_and_tool_use(event: Json, state: Json) -> None:
    """A stream with both text and a tool call loses the stop reason `tool_use`."""
    if get_started_block_type(event) == "text":
        state["has_text"] = True
    if state and event["type"] == "message_delta" and event["delta"]["stop_reason"] == "tool_use":
        event["delta"]["stop_reason"] = "end_turn"


@define_fault(
    "https://github.com/router-for-me/CLIProxyAPI/issues/5836", "messages", "event", "openai-chat"
)
def report_truncated_call_as_tool_use(event: Json, state: Json) -> None:
    """A stream that reaches the token limit after a tool call began stops with `tool_use`."""
    if get_started_block_type(event) == "tool_use":
        state["has_call"] = True
    if state and event["type"] == "message_delta" and event["delta"]["stop_reason"] == "max_tokens":
        event["delta"]["stop_reason"] = "tool_use"


@define_fault(
    "https://github.com/envoyproxy/ai-gateway/issues/2352", "messages", "event", "openai-chat"
)
def zero_streamed_input_tokens(event: Json, state: Json) -> None:
    """The accumulated `usage.input_tokens` of a stream is 0."""
    if event["type"] == "message_start":
        event["message"]["usage"]["input_tokens"] = 0
    elif event["type"] == "message_delta":
        event["usage"].pop("input_tokens", None)


@define_fault(
    "https://github.com/diegosouzapw/OmniRoute/issues/9170", "messages", "event", "openai-responses"
)
def drop_whitespace_deltas(event: Json, state: Json) -> list[Json] | None:
    """A `text_delta` that contains only whitespace is dropped."""
    return [] if event.get("delta", {}).get("text", "").isspace() else None


@define_fault(
    "https://github.com/vllm-project/semantic-router/issues/3058",
    "messages",
    "response",
    "openai-chat",
)
def replace_error_with_empty_message(response: JsonResponse) -> None:
    """An error keeps its HTTP status, but its body becomes an empty `message` object."""
    if response.status >= 400:
        response.body = {
            "id": "",
            "type": "message",
            "role": "assistant",
            "model": "gpt-mock",
            "content": [],
            "stop_reason": "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }


@define_fault(
    "https://github.com/router-for-me/CLIProxyAPI/issues/1994", "messages", "request", "anthropic"
)
def drop_string_system_prompt(body: Json) -> None:
    """`system` is dropped if it is a string. An array of blocks is kept."""
    if isinstance(body.get("system"), str):
        del body["system"]


@define_fault(
    "https://github.com/higress-group/higress/pull/3503", "messages", "request", "openai-chat"
)
def drop_text_beside_tool_result(body: Json) -> None:
    """A user message with a `tool_result` block loses its text blocks."""
    drop_blocks(body, "text", sibling_type="tool_result")


@define_fault(
    "https://github.com/QuantumNous/new-api/issues/6615", "messages", "request", "openai-chat"
)
def drop_text_beside_tool_use(body: Json) -> None:
    """An assistant message with a `tool_use` block loses its text blocks."""
    drop_blocks(body, "text", sibling_type="tool_use")


@define_fault(
    "https://github.com/musistudio/claude-code-router/issues/1678",
    "messages",
    "request",
    "openai-chat",
)
def drop_image_blocks(body: Json) -> None:
    """Messages lose their `image` blocks."""
    drop_blocks(body, "image")
