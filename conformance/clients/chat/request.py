"""Serialization of a prompt as a Chat Completions request."""

from typing import Any, assert_never

from conformance.clients.search import add_chat_search
from conformance.model.conversation import (
    AllowedTools,
    Call,
    Content,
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
        messages=_build_messages(prompt),
        tools=[_build_tool(tool) for tool in prompt.tools] or None,
        tool_choice=_build_tool_choice(prompt.tool_choice),
        parallel_tool_calls=prompt.parallel_calls,
        temperature=prompt.temperature,
        top_p=prompt.top_p,
        max_completion_tokens=prompt.max_tokens,
        stop=list(prompt.stop) or None,
        reasoning_effort=prompt.effort,
        response_format=_build_response_format(prompt),
        stream=prompt.stream,
        stream_options={"include_usage": True} if prompt.stream else None,
    )
    return add_chat_search(body, prompt.web_search)


def build_tool_call(call_id: str, name: str, arguments: str) -> Json:
    """Build a `tool_calls` entry from `call_id`, `name` and `arguments`."""
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def _build_messages(prompt: Prompt) -> list[Json]:
    messages: list[Json] = []
    if prompt.instructions is not None:
        messages.append({"role": "system", "content": prompt.instructions})
    for item in prompt.items:
        match item:
            case Message():
                messages.append({"role": item.role, "content": _build_content(item)})
            case Call():
                if not messages or messages[-1].get("role") != "assistant":
                    messages.append({"role": "assistant", "content": None})
                call = build_tool_call(item.id, item.name, item.arguments_text)
                messages[-1].setdefault("tool_calls", []).append(call)
            case Result():
                fields = {"tool_call_id": item.call_id, "content": _build_content(item)}
                messages.append({"role": "tool", **fields})
            case ReasoningBlock():
                messages.append(
                    {"role": "assistant", "content": None, "reasoning_content": item.text}
                )
            case RawItem():
                messages.append(dict(item.body))
            case _:
                assert_never(item)
    return messages


def _build_content(content: Content) -> str | list[Json]:
    if len(content.parts) < 2 and all(isinstance(part, str) for part in content.parts):
        return content.text
    return [_build_part(part) for part in content.parts]


def _build_part(part: Part) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if isinstance(part, Media) and not part.is_image:
        return {"type": "file", "file": {"filename": "document.pdf", "file_data": part.url}}
    return {"type": "image_url", "image_url": {"url": part.url}}


def _build_tool(tool: Tool | RawItem) -> Json:
    if isinstance(tool, RawItem):
        return tool.body
    function = omit_none(
        name=tool.name, description=tool.description, parameters=tool.schema, strict=tool.strict
    )
    return {"type": "function", "function": function}


def _build_tool_choice(choice: ToolChoice | None) -> Any:
    if isinstance(choice, Named):
        return {"type": "function", "function": {"name": choice.name}}
    if isinstance(choice, AllowedTools):
        tools = [_build_tool_choice(Named(name)) for name in choice.names]
        return {"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": tools}}
    return choice


def _build_response_format(prompt: Prompt) -> Json | None:
    if prompt.schema is not None:
        envelope = {"name": "reply_format", "strict": True, "schema": prompt.schema}
        return {"type": "json_schema", "json_schema": envelope}
    return {"type": "json_object"} if prompt.json_mode else None
