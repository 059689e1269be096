"""Parsing of GenerateAssistantResponse requests."""

from collections.abc import Iterator

from conformance.model.conversation import (
    Call,
    Item,
    Media,
    Message,
    Part,
    Prompt,
    ReasoningBlock,
    Result,
    Tool,
)
from conformance.model.json_data import Json, as_object, as_objects, as_string, dumps, get_path

USER, ASSISTANT = "userInputMessage", "assistantResponseMessage"
# A gateway may add a private tool through which the model returns its final answer.
ANSWER_TOOL = "codex_kiro_final_answer"
THINKING_TAG = "<thinking_mode>enabled</thinking_mode>"


def get_entries(body: Json) -> list[Json]:
    """Return the history entries of `body`, followed by its current message."""
    state = as_object(body.get("conversationState"))
    return [*as_objects(state.get("history")), as_object(state.get("currentMessage"))]


def get_current_message(body: Json) -> Json:
    """Return the current user message of `body`."""
    return as_object(get_path(body, "conversationState", "currentMessage", USER))


def get_tool_results(entry: Json) -> list[Json]:
    """Return the tool results of `entry`."""
    return as_objects(get_path(entry, USER, "userInputMessageContext", "toolResults"))


def get_tool_uses(entry: Json) -> list[Json]:
    """Return the tool uses of `entry`."""
    return as_objects(get_path(entry, ASSISTANT, "toolUses"))


def parse_tools(body: Json) -> list[Tool]:
    """Parse the tools declared in `body`."""
    declarations = as_objects(
        get_path(get_current_message(body), "userInputMessageContext", "tools")
    )
    return [
        _parse_tool(as_object(tool["toolSpecification"]))
        for tool in declarations
        if "toolSpecification" in tool
    ]


def has_answer_tool(body: Json) -> bool:
    """Return whether `body` declares the answer tool."""
    return any(tool.name == ANSWER_TOOL for tool in parse_tools(body))


def parse_prompt(body: Json) -> Prompt:
    """Parse the request `body`."""
    message, fields = get_current_message(body), body.get("additionalModelRequestFields")
    effort = get_path(fields, "reasoning", "effort") or get_path(fields, "output_config", "effort")
    return Prompt(
        items=[item for entry in get_entries(body) for item in _parse_items(entry)],
        tools=[tool for tool in parse_tools(body) if tool.name != ANSWER_TOOL],
        effort=effort or ("on" if THINKING_TAG in as_string(message.get("content")) else None),
        model=message.get("modelId"),
    )


def _parse_tool(specification: Json) -> Tool:
    name, description = (as_string(specification.get(key)) for key in ("name", "description"))
    return Tool(name, description, as_object(get_path(specification, "inputSchema", "json")))


def _parse_items(entry: Json) -> Iterator[Item]:
    for result in get_tool_results(entry):
        blocks = as_objects(result.get("content"))
        texts = (
            dumps(block["json"]) if "json" in block else as_string(block.get("text"))
            for block in blocks
        )
        yield Result(
            tuple(texts), as_string(result.get("toolUseId")), result.get("status") == "error"
        )
    if parts := _parse_user_parts(as_object(entry.get(USER))):
        yield Message(parts, "user")
    if reasoning := as_object(get_path(entry, ASSISTANT, "reasoningContent")):
        yield _parse_reasoning(reasoning)
    if text := as_string(get_path(entry, ASSISTANT, "content")):
        yield Message((text,), "assistant")
    for tool_use in get_tool_uses(entry):
        yield Call(
            as_string(tool_use.get("name")),
            tool_use.get("input"),
            as_string(tool_use.get("toolUseId")),
        )


def _parse_user_parts(message: Json) -> tuple[Part, ...]:
    images = (
        Media(f"image/{image.get('format')}", as_string(get_path(image, "source", "bytes")))
        for image in as_objects(message.get("images"))
    )
    return tuple(filter(None, [as_string(message.get("content")), *images]))


def _parse_reasoning(reasoning: Json) -> ReasoningBlock:
    """Parse `reasoning`. AWS's SDK nests it in `reasoningText`; others send only a signature."""
    if redacted_data := as_string(reasoning.get("redactedContent")):
        return ReasoningBlock("", redacted_data, redacted=True)
    fields = as_object(reasoning.get("reasoningText")) or reasoning
    return ReasoningBlock(as_string(fields.get("text")), as_string(fields.get("signature")) or None)
