"""Translation of a neutral request to Devin's GetChatMessage."""

import uuid
from collections.abc import Mapping, Sequence

from reference.adapters.devin import devin_pb2 as pb
from reference.adapters.signed import get_signed_reasoning
from reference.model.content import build_unsupported_file_error, join_text
from reference.model.errors import build_unsupported_error
from reference.model.json_codec import encode_text
from reference.model.names import compute_digest
from reference.model.request import (
    Assistant,
    Content,
    File,
    Image,
    Request,
    System,
    Tool,
    ToolResults,
)
from reference.model.schemas import flatten_root
from reference.model.tools import get_call_arguments

# The service rejects a description of 7,000 characters.
MAX_DESCRIPTION_LENGTH = 6998
_TRUNCATION_MARKER = "\n[truncated]"
_DEFAULT_TEMPERATURE, _DEFAULT_TOP_K = 0.7, 40
_MIN_TEMPERATURE = 0.0001  # 0 is rejected
_MAX_NEWLINES = 128_000
_CASCADE, _EPHEMERAL, _DEFAULT_PLANNER, _CASCADE_TRAJECTORY = 5, 1, 1, 4


def build_chat_request(
    request: Request, uid: str, max_tokens: int, replacements: Mapping[str, str]
) -> pb.ChatRequest:
    """Return the message for `request` and the model `uid`, without its metadata."""
    mode = request.tool_choice.mode
    if request.tool_choice.is_forced:
        raise build_unsupported_error("tool_choice", "Devin cannot force a tool call")
    conversation_id = _derive_conversation_id(request)
    message = pb.ChatRequest(
        prompt=join_text(request.system, "\n\n"),
        request_type=_CASCADE,
        configuration=_build_configuration(request, max_tokens),
        tools=[_build_tool(tool, uid, replacements) for tool in request.tools if mode != "none"],
        disable_parallel_tool_calls=request.parallel_tool_calls is False,
        cache_options=pb.CacheOptions(type=_EPHEMERAL),
        trajectory=pb.Trajectory(id=conversation_id, step=1, type=_CASCADE_TRAJECTORY),
        cascade_id=conversation_id,
        planner_mode=_DEFAULT_PLANNER,
        model_uid=uid,
    )
    _add_history(message, request)
    for index, prompt in enumerate(message.prompts):
        prompt.message_id = f"{conversation_id[:-8]}{index:08x}"
    return message


def _derive_conversation_id(request: Request) -> str:
    client_key = request.cache_key or request.headers.get("session_id")
    if not client_key:
        return str(uuid.uuid4())
    # Clients share a `prompt_cache_key` between conversations, so it alone does not identify one.
    first_message = request.messages[0]
    first_text = "" if isinstance(first_message, ToolResults) else join_text(first_message.parts)
    identity = encode_text([client_key, request.user, join_text(request.system), first_text])
    return str(uuid.UUID(compute_digest(identity, 32), version=4))


def _build_configuration(request: Request, max_tokens: int) -> pb.Configuration:
    temperature = _DEFAULT_TEMPERATURE if request.temperature is None else request.temperature
    return pb.Configuration(
        completions=1,
        max_tokens=_clamp_count(max_tokens),
        max_newlines=_MAX_NEWLINES,
        temperature=max(temperature, _MIN_TEMPERATURE),
        top_k=_clamp_count(request.top_k or _DEFAULT_TOP_K),
        top_p=1.0 if request.top_p is None else request.top_p,
    )


def _clamp_count(count: int) -> int:
    """Clamp `number` to the non-negative int32 range."""
    return max(0, min(count, 2**31 - 1))


def _build_tool(tool: Tool, uid: str, replacements: Mapping[str, str]) -> pb.Tool:
    description = tool.description
    for phrase, replacement in replacements.items():
        description = description.replace(phrase, replacement)
    if len(description) > MAX_DESCRIPTION_LENGTH:
        description = (
            description[: MAX_DESCRIPTION_LENGTH - len(_TRUNCATION_MARKER)] + _TRUNCATION_MARKER
        )
    schema = flatten_root(tool.parameters) if "claude" in uid.lower() else tool.parameters
    return pb.Tool(name=tool.name, description=description, schema=encode_text(schema))


def _add_history(message: pb.ChatRequest, request: Request) -> None:
    add_prompt = message.prompts.add
    for entry in request.messages:
        if isinstance(entry, Assistant):
            _add_assistant(message, entry)
        elif isinstance(entry, ToolResults):
            for result in entry.results:
                prompt = add_prompt(source=pb.Prompt.TOOL, call_id=result.call_id)
                prompt.is_error = result.is_error
                _fill_prompt(prompt, result.parts)
        elif isinstance(entry, System):
            add_prompt(source=pb.Prompt.USER, text=f"<system>\n{join_text(entry.parts)}\n</system>")
        else:
            _fill_prompt(add_prompt(source=pb.Prompt.USER), entry.parts)


def _fill_prompt(prompt: pb.Prompt, parts: Sequence[Content]) -> None:
    prompt.text = join_text(parts)
    for part in parts:
        if isinstance(part, File):
            raise build_unsupported_file_error(part)
        if isinstance(part, Image):
            if part.url:
                raise build_unsupported_error(
                    "image input (by URL)", "Devin accepts only inline images"
                )
            prompt.images.add(base64=part.data, media_type=part.media_type)


def _add_assistant(message: pb.ChatRequest, entry: Assistant) -> None:
    text, calls = join_text(entry.parts, "\n\n"), entry.calls
    if not (text or calls):
        return
    prompt = message.prompts.add(source=pb.Prompt.ASSISTANT, text=text)
    for call in calls:
        prompt.calls.add(
            id=call.id, name=call.name, arguments=encode_text(get_call_arguments(call))
        )
    thinking, state = get_signed_reasoning(entry)
    prompt.thinking = thinking
    if state is not None:
        prompt.signature_type, _, prompt.signature = state.data.partition("\n")
