"""Serialization of a prompt as a Responses request."""

from typing import Any, assert_never

from conformance.clients.search import add_responses_search
from conformance.model.conversation import (
    AllowedTools,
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
    ToolChoice,
)
from conformance.model.json_data import Json, omit_none


def build_body(prompt: Prompt) -> Json:
    """Serialize `prompt` as a request body."""
    body = omit_none(
        model=prompt.model,
        instructions=prompt.instructions,
        input=[_build_item(item) for item in prompt.items],
        tools=[_build_tool(tool) for tool in prompt.tools] or None,
        tool_choice=_build_tool_choice(prompt.tool_choice),
        parallel_tool_calls=prompt.parallel_calls,
        temperature=prompt.temperature,
        top_p=prompt.top_p,
        max_output_tokens=prompt.max_tokens,
        reasoning=prompt.effort and {"effort": prompt.effort, "summary": "auto"},
        text=_build_text_format(prompt),
        stream=prompt.stream,
        store=prompt.store,
        include=["reasoning.encrypted_content"],
    )
    return add_responses_search(body, prompt.web_search)


def _build_item(item: Item) -> Json:
    match item:
        case Message():
            text_type = "output_text" if item.role == "assistant" else "input_text"
            content = [_build_part(part, text_type) for part in item.parts]
            return omit_none(type="message", role=item.role, content=content, phase=item.phase)
        case Call():
            return omit_none(
                type="function_call",
                call_id=item.id,
                name=item.name,
                namespace=item.namespace,
                arguments=item.arguments_text,
            )
        case Result():
            is_single_text = len(item.parts) < 2 and all(
                isinstance(part, str) for part in item.parts
            )
            output = item.text if is_single_text else [_build_part(part) for part in item.parts]
            return {"type": "function_call_output", "call_id": item.call_id, "output": output}
        case ReasoningBlock():
            summary = [{"type": "summary_text", "text": item.text}] if item.text else []
            return omit_none(type="reasoning", summary=summary, encrypted_content=item.signature)
        case RawItem():
            return item.body
        case _:
            assert_never(item)


def _build_part(part: Part, text_type: str = "input_text") -> Json:
    if isinstance(part, str):
        return {"type": text_type, "text": part}
    if isinstance(part, Media) and not part.is_image:
        return {"type": "input_file", "filename": "document.pdf", "file_data": part.url}
    return {"type": "input_image", "image_url": part.url, "detail": "high"}


def _build_tool(tool: Tool | RawItem) -> Json:
    if isinstance(tool, RawItem):
        return tool.body
    return {
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.schema,
        "strict": bool(tool.strict),
    }


def _build_tool_choice(choice: ToolChoice | None) -> Any:
    if isinstance(choice, Named):
        return {"type": "function", "name": choice.name}
    if isinstance(choice, AllowedTools):
        tools = [{"type": "function", "name": name} for name in choice.names]
        return {"type": "allowed_tools", "mode": "auto", "tools": tools}
    return choice


def _build_text_format(prompt: Prompt) -> Json | None:
    if prompt.schema is not None:
        envelope = {"name": "reply_format", "strict": True, "schema": prompt.schema}
        return {"format": {"type": "json_schema", **envelope}}
    return {"format": {"type": "json_object"}} if prompt.json_mode else None
