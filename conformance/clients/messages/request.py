"""Serialization of a prompt as a Messages request."""

from typing import assert_never

from conformance.clients.search import add_messages_search
from conformance.model.conversation import (
    Call,
    Item,
    Media,
    Message,
    Named,
    Part,
    Prompt,
    RawItem,
    ReasoningBlock,
    Result,
    Tool,
)
from conformance.model.json_data import Json, omit_none

_THINKING_BUDGETS = {"minimal": 1024, "low": 2048, "medium": 8192, "high": 16384}
_DEFAULT_OUTPUT_TOKENS = 4096
_TOOL_CHOICE_TYPES = {"auto": "auto", "none": "none", "required": "any"}


def build_body(prompt: Prompt) -> Json:
    """Serialize `prompt` as a request body."""
    budget_tokens = (
        _THINKING_BUDGETS.get(prompt.effort, 24576) if prompt.effort not in (None, "none") else 0
    )
    texts = [prompt.instructions] if prompt.instructions is not None else []
    texts += (item.text for item in prompt.items if isinstance(item, Message) and _is_system(item))
    body = omit_none(
        model=prompt.model,
        system=[_build_block(text) for text in texts] or None,
        messages=_build_messages(prompt),
        tools=[_build_tool(tool) for tool in prompt.tools] or None,
        tool_choice=_build_tool_choice(prompt),
        temperature=prompt.temperature,
        top_p=prompt.top_p,
        max_tokens=prompt.max_tokens or budget_tokens + _DEFAULT_OUTPUT_TOKENS,
        stop_sequences=list(prompt.stop) or None,
        thinking={"type": "enabled", "budget_tokens": budget_tokens} if budget_tokens else None,
        output_config=prompt.schema
        and {"format": {"type": "json_schema", "schema": prompt.schema}},
        stream=prompt.stream,
    )
    return add_messages_search(body, prompt.web_search)


def _is_system(item: Item) -> bool:
    return isinstance(item, Message) and item.role in ("system", "developer")


def _build_messages(prompt: Prompt) -> list[Json]:
    messages: list[Json] = []
    for item in prompt.items:
        if _is_system(item):
            continue
        role, blocks = _serialize_item(item)
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += blocks
        else:
            messages.append({"role": role, "content": blocks})
    return messages


def _serialize_item(item: Item) -> tuple[str, list[Json]]:
    match item:
        case Message():
            return item.role, [_build_block(part) for part in item.parts if part]
        case Call():
            fields = {"id": item.id, "name": item.name, "input": item.arguments}
            return "assistant", [{"type": "tool_use", **fields}]
        case Result():
            content = [_build_block(part) for part in item.parts if part]
            fields = omit_none(tool_use_id=item.call_id, is_error=item.is_error or None)
            return "user", [{"type": "tool_result", "content": content, **fields}]
        case ReasoningBlock():
            fields = {"thinking": item.text, "signature": item.signature or ""}
            return "assistant", [{"type": "thinking", **fields}]
        case RawItem():
            return item.body["role"], list(item.body["content"])
        case _:
            assert_never(item)


def _build_block(part: Part) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if isinstance(part, Media):
        source = {"type": "base64", "media_type": part.media_type, "data": part.data}
        return {"type": "image" if part.is_image else "document", "source": source}
    return {"type": "image", "source": {"type": "url", "url": part.url}}


def _build_tool(tool: Tool | RawItem) -> Json:
    if isinstance(tool, RawItem):
        return tool.body
    return omit_none(
        name=tool.name, description=tool.description, input_schema=tool.schema, strict=tool.strict
    )


def _build_tool_choice(prompt: Prompt) -> Json | None:
    choice = prompt.tool_choice
    parallel_fields = {"disable_parallel_tool_use": True} if prompt.parallel_calls is False else {}
    if isinstance(choice, Named):
        return {"type": "tool", "name": choice.name, **parallel_fields}
    if isinstance(choice, str):
        return {"type": _TOOL_CHOICE_TYPES[choice], **parallel_fields}
    return {"type": "auto", **parallel_fields} if parallel_fields else None
