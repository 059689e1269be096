"""Translation of a neutral request to the body of `/api/chat`."""

from collections.abc import Iterator, Sequence
from typing import Any, assert_never

from reference.model.content import (
    filter_images,
    join_text,
    join_text_with_markers,
    prefix_error_parts,
)
from reference.model.effort import get_effort_map, resolve_effort
from reference.model.errors import build_unsupported_error
from reference.model.json_codec import omit_none_values
from reference.model.request import (
    Assistant,
    Content,
    Image,
    Json,
    Message,
    Reasoning,
    Request,
    System,
    Tool,
    ToolResults,
    User,
)
from reference.model.settings import Settings, contains_model
from reference.model.tools import get_call_arguments

_THINK_VALUES: dict[str, str | bool] = {
    "minimal": "low",
    "xhigh": "max",
    **dict.fromkeys(("enabled", "adaptive", "true"), True),
    **dict.fromkeys(("disabled", "none", "false"), False),
}


def build_body(request: Request, settings: Settings) -> Json:
    """Return the body for `request`, without `num_ctx`."""
    if request.tool_choice.is_forced:
        raise build_unsupported_error("tool_choice", "Ollama cannot force a tool call")
    history = [System(request.system), *request.messages] if request.system else request.messages
    messages = [entry for message in history for entry in _build_messages(message)]
    body: Json = {"model": request.model, "messages": messages, "stream": True}
    # By default Ollama silently drops prompt tokens, before and during generation, on overflow.
    body |= {"truncate": False, "shift": False}
    if request.tools and request.tool_choice.mode != "none":
        body["tools"] = [_build_tool(tool) for tool in request.tools]
    if request.format:
        body["format"] = request.format.described_schema or "json"
    if request.top_logprobs is not None:
        body |= {"logprobs": True, "top_logprobs": request.top_logprobs}
    if (think := _resolve_think(request, settings)) is not None:
        body["think"] = think
    body["options"] = _build_options(request, settings)
    return body


def _build_messages(message: Message) -> Iterator[Json]:
    match message:
        case System():
            yield {"role": "system", "content": join_text(message.parts, "\n\n")}
        case User():
            yield _build_message("user", message.parts)
        case Assistant():
            yield _build_assistant_message(message)
        case ToolResults():
            for result in message.results:
                call_fields = {"tool_call_id": result.call_id, "tool_name": result.name}
                yield _build_message("tool", prefix_error_parts(result)) | call_fields
        case _:
            assert_never(message)


def _build_message(role: str, parts: Sequence[Content]) -> Json:
    if not (images := filter_images(parts)):
        return {"role": role, "content": join_text_with_markers(parts)}
    if any(image.url for image in images):
        raise build_unsupported_error(
            "image_url", "Ollama accepts only inline images, and no URL is fetched"
        )
    text = join_text_with_markers(part for part in parts if type(part) is not Image)
    return {"role": role, "content": text, "images": [image.data for image in images]}


def _build_assistant_message(message: Assistant) -> Json:
    entry: Json = {"role": "assistant", "content": join_text(message.parts)}
    if thinking := "".join([part.text for part in message.parts if type(part) is Reasoning]):
        entry["thinking"] = thinking
    if calls := message.calls:
        entry["tool_calls"] = [
            {
                "id": call.id,
                "function": {
                    "index": index,
                    "name": call.name,
                    "arguments": get_call_arguments(call),
                },
            }
            for index, call in enumerate(calls)
        ]
    return entry


def _build_tool(tool: Tool) -> Json:
    parameters = _remove_boolean_schemas(tool.parameters)
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}


def _remove_boolean_schemas(schema: Any) -> Json:
    """Remove boolean subschemas from `schema`: Ollama rejects them in `properties` and `anyOf`."""
    if not isinstance(schema, dict):
        return {}
    result = dict(schema)
    if isinstance(properties := schema.get("properties"), dict):
        allowed_properties = {
            name: member for name, member in properties.items() if member is not False
        }
        result["properties"] = {
            name: _remove_boolean_schemas(allowed_properties[name]) for name in allowed_properties
        }
    if isinstance(branches := schema.get("anyOf"), list):
        result["anyOf"] = [
            _remove_boolean_schemas(branch) for branch in branches if branch is not False
        ]
    return result


def _resolve_think(request: Request, settings: Settings) -> str | bool | None:
    if request.effort is None:
        return None
    is_disabled = request.effort == "none" and "none" not in get_effort_map(settings, request.model)
    if is_disabled or contains_model(settings.no_reasoning_models, request.model):
        return False
    label = resolve_effort(settings, request.model, request.effort)
    return label and _THINK_VALUES.get(label, label)


def _build_options(request: Request, settings: Settings) -> Json:
    options = {
        "num_predict": request.max_output_tokens or settings.get_output_limit(request.model),
        "temperature": request.temperature,
        "top_p": request.top_p,
        "top_k": request.top_k,
        "stop": request.stop,
        "seed": request.seed,
        "presence_penalty": request.presence_penalty,
        "frequency_penalty": request.frequency_penalty,
    }
    return omit_none_values(options)
