"""Parsing of a Chat Completions request."""

from typing import Any, Literal

from msgspec import Struct

from reference.dialects import (
    Effort,
    Fields,
    LogprobCount,
    Probability,
    Temperature,
    TokenCount,
    build_file_id_error,
    build_unknown_type_error,
    convert_cache_breakpoint,
    get_unknown_fields,
    normalize_tier,
    require_field,
    require_text_parts,
)
from reference.dialects.search import Location, read_location
from reference.model.content import parse_file_url, parse_image_url
from reference.model.errors import build_invalid_request_error, build_unsupported_error
from reference.model.request import (
    Assistant,
    Content,
    File,
    Json,
    Message,
    Origin,
    OutputFormat,
    Reasoning,
    Request,
    System,
    Text,
    ToolCall,
    ToolChoice,
    ToolResult,
    ToolResults,
    User,
    WebSearch,
)
from reference.model.tools import ToolRegistry, serialize_arguments, wrap_input

HINT_FIELDS = (
    "metadata",
    "prediction",
    "prompt_cache_options",
    "store",
    "stream",
)


class Attachment(Struct, gc=False):
    """The image, video, audio or file of a content part."""

    url: str | None = None
    detail: str | None = None
    data: str | None = None
    format: str = "wav"
    file_id: str | None = None
    file_data: str | None = None
    filename: str | None = None


class Part(Struct, gc=False):
    """A content part."""

    type: str
    text: str | None = None
    refusal: str | None = None
    image_url: Attachment | str | None = None
    video_url: Attachment | None = None
    input_audio: Attachment | None = None
    file: Attachment | None = None
    prompt_cache_breakpoint: Json | None = None
    cache_control: Json | None = None


class Function(Struct, gc=False):
    """A tool's declaration, or a call to it."""

    name: str
    description: str | None = None
    parameters: Json | None = None
    strict: bool | None = None
    format: Json | None = None
    arguments: str | Json | None = None
    input: str = ""


class AllowedTools(Struct):
    """The `allowed_tools` of a tool choice."""

    tools: list[ToolEnvelope]
    mode: Literal["auto", "required"] = "auto"


class ToolEnvelope(Struct, gc=False):
    """The envelope that tools, calls and `tool_choice` share."""

    type: Literal["function", "custom", "allowed_tools"] = "function"
    id: str = ""
    function: Function | None = None
    custom: Function | None = None
    allowed_tools: AllowedTools | None = None
    cache_control: Json | None = None

    def unwrap_function(self, path: str) -> tuple[Origin, Function]:
        """Return the wrapped function and its origin. `path` locates it in an error."""
        if self.type == "custom":
            custom = require_field(self.custom, f"{path}.custom")
            return Origin(custom.name, tool_type="custom"), custom
        function = require_field(self.function, f"{path}.function")
        return Origin(function.name), function


class ChatMessage(Struct, gc=False):
    """One entry of `messages`."""

    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[Part] | None = None
    name: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    tool_calls: list[ToolEnvelope] | None = None
    tool_call_id: str | None = None
    audio: Json | None = None
    function_call: Function | None = None


class Schema(Struct):
    """The `json_schema` of a response format."""

    schema: Json
    name: str = "response"
    description: str | None = None
    strict: bool | None = None


class Format(Struct):
    """The `response_format` field."""

    type: Literal["text", "json_object", "json_schema"]
    json_schema: Schema | None = None


class StreamOptions(Struct):
    """The `stream_options` field."""

    include_usage: bool | None = None


class ReasoningOptions(Struct):
    """The `reasoning` field."""

    effort: Effort | None = None
    enabled: bool = True
    exclude: bool = False


class SearchOptions(Struct):
    """The `web_search_options` field."""

    search_context_size: str | None = None
    user_location: Location | None = None


class Body(Struct):
    """A Chat Completions request body."""

    model: str
    messages: list[ChatMessage]
    tools: list[ToolEnvelope] | None = None
    tool_choice: Literal["auto", "none", "required"] | ToolEnvelope | None = None
    parallel_tool_calls: bool | None = None
    response_format: Format | None = None
    stream_options: StreamOptions | None = None
    max_tokens: TokenCount | None = None
    max_completion_tokens: TokenCount | None = None
    temperature: Temperature | None = None
    top_p: Probability | None = None
    top_k: int | None = None
    stop: str | list[str] | None = None
    seed: int | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    logit_bias: dict[str, float] | None = None
    reasoning_effort: Effort | None = None
    reasoning: ReasoningOptions | None = None
    verbosity: str | None = None
    service_tier: str | None = None
    prompt_cache_key: str | None = None
    prompt_cache_retention: str | None = None
    safety_identifier: str | None = None
    user: str | None = None
    web_search_options: SearchOptions | None = None
    n: TokenCount | None = None
    modalities: list[str] | None = None
    logprobs: bool | None = None
    top_logprobs: LogprobCount | None = None
    audio: Any = None
    functions: list[Function] | None = None
    function_call: Literal["auto", "none"] | Function | None = None


KNOWN_FIELDS = frozenset((*Body.__struct_fields__, *HINT_FIELDS))


def read_request(body: Body, fields: Fields, tool_registry: ToolRegistry) -> Request:
    """Return the neutral request for `body` and its `fields`, and fill `tool_registry`."""
    _check_output_type(body)
    _convert_legacy_functions(body)
    for index, tool in enumerate(body.tools or ()):
        origin, spec = tool.unwrap_function(f"tools[{index}]")
        if origin.tool_type == "custom":
            tool_registry.declare_custom_tool(origin, spec.description, spec.format)
        else:
            cache = tool.cache_control
            tool_registry.declare_tool(
                origin, spec.description, spec.parameters, spec.strict, cache
            )
    reasoning = body.reasoning or ReasoningOptions()
    return Request(
        model=body.model,
        messages=[
            _read_message(message, f"messages[{index}]", tool_registry)
            for index, message in enumerate(body.messages)
        ],
        tool_choice=_read_choice(body.tool_choice, tool_registry),
        web_search=_read_web_search(body.web_search_options),
        parallel_tool_calls=body.parallel_tool_calls,
        format=_read_format(body.response_format),
        max_output_tokens=body.max_completion_tokens or body.max_tokens,
        temperature=body.temperature,
        top_p=body.top_p,
        top_k=body.top_k,
        stop=([body.stop] if isinstance(body.stop, str) else body.stop) if body.stop else None,
        seed=body.seed,
        presence_penalty=body.presence_penalty or None,
        frequency_penalty=body.frequency_penalty or None,
        logit_bias=body.logit_bias or None,
        top_logprobs=body.top_logprobs or (0 if body.logprobs else None),
        effort=body.reasoning_effort or (reasoning.effort if reasoning.enabled else "none"),
        hide_reasoning=reasoning.exclude,
        verbosity=body.verbosity,
        service_tier=normalize_tier(body.service_tier),
        cache_key=body.prompt_cache_key,
        cache_retention=body.prompt_cache_retention,
        user=body.safety_identifier or body.user,
        carries_state=False,
        extra=get_unknown_fields(fields, KNOWN_FIELDS),
    )


def _convert_legacy_functions(body: Body) -> None:
    """Rewrite the deprecated `functions` API in `body` as tools, calls and results."""
    if body.functions:
        if body.tools:
            raise build_invalid_request_error(
                "`functions` cannot be combined with `tools`.", "functions"
            )
        body.tools = [ToolEnvelope(function=function) for function in body.functions]
        body.parallel_tool_calls = False  # a message has only one `function_call`
    if isinstance(choice := body.function_call, Function):
        body.tool_choice = ToolEnvelope(function=choice)
    elif choice:
        body.tool_choice = choice
    call_id = "call_legacy"
    for index, message in enumerate(body.messages):
        if message.function_call and not message.tool_calls:
            call_id = f"call_legacy_{index}"  # stable between turns, for the prefix cache
            message.tool_calls = [ToolEnvelope(id=call_id, function=message.function_call)]
        elif message.role == "function":
            message.role, message.tool_call_id = "tool", call_id


def _read_web_search(options: SearchOptions | None) -> WebSearch | None:
    if options is None:
        return None
    return WebSearch(
        location=read_location(options.user_location),
        context_size=options.search_context_size,
        field_names={"web_search": "web_search_options", "location": "user_location"},
    )


def _check_output_type(body: Body) -> None:
    if body.audio:
        raise build_unsupported_error("audio", "the proxy returns only text")
    if body.n not in (None, 1):
        raise build_unsupported_error("n", "the proxy returns one choice")
    if body.modalities not in (None, [], ["text"]):
        raise build_unsupported_error("modalities", "the proxy returns only text")


def _read_choice(
    choice: Literal["auto", "none", "required"] | ToolEnvelope | None, tool_registry: ToolRegistry
) -> ToolChoice:
    if not isinstance(choice, ToolEnvelope):
        return ToolChoice(choice or "auto")
    if choice.type != "allowed_tools":
        return tool_registry.resolve_choice(choice.unwrap_function("tool_choice")[0].name)
    allowed_tools = require_field(choice.allowed_tools, "tool_choice.allowed_tools")
    tool_registry.restrict_tools(
        [_read_choice(tool, tool_registry) for tool in allowed_tools.tools]
    )
    return ToolChoice(allowed_tools.mode)


def _read_format(response_format: Format | None) -> OutputFormat | None:
    if response_format is None or response_format.type == "text":
        return None
    if response_format.type == "json_object":
        return OutputFormat()
    spec = require_field(response_format.json_schema, "response_format.json_schema")
    return OutputFormat(spec.schema, spec.name, spec.description, spec.strict)


def _read_message(message: ChatMessage, path: str, tool_registry: ToolRegistry) -> Message:
    content, role = message.content, message.role
    if role == "user":
        content = require_field(content, f"{path}.content")
    parts: list[Content] = (
        [Text(content)]
        if isinstance(content, str)
        else [
            _read_part(part, f"{path}.content[{index}]") for index, part in enumerate(content or ())
        ]
    )
    if message.audio:
        raise build_unsupported_error(f"{path}.audio", "the proxy has no translation for it")
    # Other wires have no author field. A turn with calls keeps its text, which is part of the key
    # of its cached reasoning.
    if message.name and role != "tool" and not message.tool_calls:
        parts.insert(0, Text(f"{message.name}:"))
    if role == "user":
        return User(parts, message.name)
    if role == "tool":
        call_id = require_field(message.tool_call_id, f"{path}.tool_call_id")
        return ToolResults([ToolResult(call_id, parts)])
    texts = require_text_parts(parts, f"{path}.content")
    if role != "assistant":
        return System(texts)
    reasoning = Reasoning(message.reasoning_content or message.reasoning or "")
    calls = [
        _read_call(call, f"{path}.tool_calls[{index}]", tool_registry)
        for index, call in enumerate(message.tool_calls or ())
    ]
    return Assistant([reasoning, *texts, Text(message.refusal or ""), *calls])


def _read_call(call: ToolEnvelope, path: str, tool_registry: ToolRegistry) -> ToolCall:
    origin, spec = call.unwrap_function(path)
    arguments = (
        wrap_input(spec.input)
        if origin.tool_type == "custom"
        else serialize_arguments(spec.arguments)
    )
    return ToolCall(call.id, tool_registry.get_upstream_name(origin), arguments)


def _read_part(part: Part, path: str) -> Content:
    content = _read_content(part, path)
    content.cache = part.cache_control or convert_cache_breakpoint(part.prompt_cache_breakpoint)
    return content


def _read_content(part: Part, path: str) -> Content:
    match part.type:
        case "text":
            return Text(require_field(part.text, f"{path}.text"))
        case "refusal":
            return Text(part.refusal or "")
        case "image_url":
            image = require_field(part.image_url, f"{path}.image_url")
            if isinstance(image, str):
                return parse_image_url(image)
            return parse_image_url(require_field(image.url, f"{path}.image_url.url"), image.detail)
        case "video_url":
            url = require_field(part.video_url, f"{path}.video_url").url
            video = parse_file_url(require_field(url, f"{path}.video_url.url"))
            video.media_type = video.media_type or "video/mp4"
            return video
        case "input_audio":
            audio = require_field(part.input_audio, f"{path}.input_audio")
            return File(
                f"audio/{audio.format}", require_field(audio.data, f"{path}.input_audio.data")
            )
        case "file":
            file = require_field(part.file, f"{path}.file")
            if file.file_id:
                raise build_file_id_error()
            return parse_file_url(
                require_field(file.file_data, f"{path}.file.file_data"), file.filename
            )
    raise build_unknown_type_error(path, part.type)
