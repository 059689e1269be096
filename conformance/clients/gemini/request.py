"""Serialization of a prompt as a `generateContent` request."""

from typing import assert_never

from conformance.clients.gemini.answer import LOCAL_ID_PREFIX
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
from conformance.model.json_data import Json, as_object, as_objects, as_string, omit_none

# Google's documented signature for a call that it did not generate. Gemini CLI adds it too.
PLACEHOLDER_SIGNATURE = "skip_thought_signature_validator"
_THINKING_LEVELS = ("minimal", "low", "medium", "high")
_CALLING_MODES = {"auto": "AUTO", "none": "NONE", "required": "ANY"}


def build_body(prompt: Prompt) -> Json:
    """Serialize `prompt` as a request body."""
    texts = [prompt.instructions] if prompt.instructions is not None else []
    texts += (item.text for item in prompt.items if isinstance(item, Message) and _is_system(item))
    return omit_none(
        contents=_build_contents(prompt),
        systemInstruction={"parts": [{"text": text} for text in texts]} if texts else None,
        tools=_build_tools(prompt) or None,
        toolConfig=_build_tool_config(prompt) or None,
        generationConfig=_build_generation_config(prompt) or None,
    )


def _is_system(item: Item) -> bool:
    return isinstance(item, Message) and item.role in ("system", "developer")


def _build_contents(prompt: Prompt) -> list[Json]:
    contents: list[Json] = []
    names_by_id: dict[str, str] = {}
    for item in prompt.items:
        if _is_system(item):
            continue
        role, parts = _serialize_item(item, names_by_id)
        for call in (as_object(part.get("functionCall")) for part in parts):
            names_by_id[as_string(call.get("id"))] = as_string(call.get("name"))
        # Gemini requires the responses to a turn's calls to be the only parts of a turn.
        last_parts = contents[-1]["parts"] if contents and contents[-1]["role"] == role else []
        if last_parts and ("functionResponse" in last_parts[-1]) == isinstance(item, Result):
            last_parts += parts
        elif parts:
            contents.append({"role": role, "parts": parts})
    for content in contents:
        _sign_first_call(content["parts"])
    return contents


def _sign_first_call(parts: list[Json]) -> None:
    for index, part in enumerate(parts):
        if "functionCall" in part:
            parts[index] = {"thoughtSignature": PLACEHOLDER_SIGNATURE} | part
            return


def _serialize_item(item: Item, names_by_id: dict[str, str]) -> tuple[str, list[Json]]:
    match item:
        case Message():
            role = "model" if item.role == "assistant" else "user"
            return role, [_build_part(part) for part in item.parts if part]
        case Call():
            call = omit_none(id=_get_wire_id(item.id), name=item.name, args=item.arguments)
            return "model", [omit_none(functionCall=call, thoughtSignature=item.signature)]
        case Result():
            return "user", [{"functionResponse": _build_response(item, names_by_id)}]
        case ReasoningBlock():
            return "model", [
                omit_none(text=item.text, thought=True, thoughtSignature=item.signature)
            ]
        case RawItem():
            return item.body["role"], as_objects(item.body["parts"])
        case _:
            assert_never(item)


def _get_wire_id(call_id: str) -> str | None:
    return None if call_id.startswith(LOCAL_ID_PREFIX) else call_id


def _build_response(result: Result, names_by_id: dict[str, str]) -> Json:
    call_id = _get_wire_id(result.call_id)
    name = names_by_id.get(call_id) if call_id else result.call_id.partition(":")[2]
    return omit_none(
        id=call_id,
        name=name or result.name or "unknown_tool",
        response={"error" if result.is_error else "output": result.text},
        parts=[_build_part(part) for part in result.parts if not isinstance(part, str)] or None,
    )


def _build_part(part: Part) -> Json:
    if isinstance(part, str):
        return {"text": part}
    if isinstance(part, Media):
        return {"inlineData": {"mimeType": part.media_type, "data": part.data}}
    return {"fileData": {"mimeType": "image/png", "fileUri": part.url}}


def _build_tools(prompt: Prompt) -> list[Json]:
    declarations = [_build_declaration(tool) for tool in prompt.functions]
    tools = [{"functionDeclarations": declarations}] if declarations else []
    tools += (tool.body for tool in prompt.tools if isinstance(tool, RawItem))
    if prompt.web_search is None:
        return tools
    options = omit_none(excludeDomains=list(prompt.web_search.blocked_domains) or None)
    return [*tools, {"googleSearch": options}]


def _build_declaration(tool: Tool) -> Json:
    return {"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.schema}


def _build_tool_config(prompt: Prompt) -> Json:
    return omit_none(
        functionCallingConfig=prompt.tool_choice and _build_calling_config(prompt.tool_choice),
        # Gemini rejects search together with functions unless this is set.
        includeServerSideToolInvocations=True if prompt.web_search and prompt.functions else None,
    )


def _build_calling_config(choice: ToolChoice) -> Json:
    if isinstance(choice, Named):
        return {"mode": "ANY", "allowedFunctionNames": [choice.name]}
    if isinstance(choice, AllowedTools):
        return {"mode": "VALIDATED", "allowedFunctionNames": list(choice.names)}
    return {"mode": _CALLING_MODES[choice]}


def _build_generation_config(prompt: Prompt) -> Json:
    return omit_none(
        temperature=prompt.temperature,
        topP=prompt.top_p,
        maxOutputTokens=prompt.max_tokens,
        stopSequences=list(prompt.stop) or None,
        responseMimeType="application/json" if prompt.schema or prompt.json_mode else None,
        responseJsonSchema=prompt.schema,
        thinkingConfig=prompt.effort and _build_thinking_config(prompt.effort),
    )


def _build_thinking_config(effort: str) -> Json:
    if effort == "none":
        return {"thinkingBudget": 0}
    level = effort if effort in _THINKING_LEVELS else _THINKING_LEVELS[-1]
    return {"thinkingLevel": level.upper(), "includeThoughts": True}
