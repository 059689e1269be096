"""Parsing of a `generateContent` request."""

from typing import Annotated, Literal

from msgspec import Meta, Raw, field

from reference.dialects import (
    Fields,
    LogprobCount,
    Probability,
    Temperature,
    TokenCount,
    get_unknown_fields,
)
from reference.dialects.gemini.contents import ContentsReader, ProtoMessage, Turn, read_texts
from reference.dialects.gemini.schema import convert_schema
from reference.model.effort import get_effort_for_budget
from reference.model.errors import build_invalid_request_error, build_unsupported_error
from reference.model.json_codec import decode_client_json
from reference.model.proto_json import convert_to_camel_case, decode_proto_field
from reference.model.request import Json, Origin, OutputFormat, Request, ToolChoice, WebSearch
from reference.model.search import SEARCH_TOOL_NAME
from reference.model.tools import ToolRegistry

HINT_FIELDS = ("labels", "store", "stream")
KNOWN_FIELDS = frozenset(
    {
        *("model", "contents", "systemInstruction", "tools", "toolConfig", "generationConfig"),
        *("safetySettings", "serviceTier", *HINT_FIELDS),
    }
)
# Gemini's own default. Gemini CLI sends it to every model, and many providers reject any value.
DEFAULT_TOP_K = 64
# The effort for a request that enables thinking and leaves its amount to the model.
DYNAMIC_EFFORT = "medium"
_RAW_NULL = Raw(b"null")
_THINKING_LEVELS = ("minimal", "low", "medium", "high", "xhigh")
_PERMISSIVE_THRESHOLDS = ("BLOCK_NONE", "OFF", "HARM_BLOCK_THRESHOLD_UNSPECIFIED")
_SEARCH_FIELD_NAMES = {SEARCH_TOOL_NAME: "googleSearch", "blocked_domains": "excludeDomains"}
_TOOL_CHOICE_MODES: dict[str, Literal["auto", "none", "required"]] = {
    "MODE_UNSPECIFIED": "auto",
    "AUTO": "auto",
    "VALIDATED": "auto",
    "NONE": "none",
    "ANY": "required",
}


class _Declaration(ProtoMessage):
    name: str
    description: str = ""
    parameters: Json | None = None
    parameters_json_schema: Json | None = None
    # These describe the result, and constrain nothing that the model generates.
    response: Json | None = None
    response_json_schema: Json | None = None


class _GoogleSearch(ProtoMessage):
    exclude_domains: list[str] = field(default_factory=list)


class _Tool(ProtoMessage):
    function_declarations: list[_Declaration] = field(default_factory=list)
    google_search: _GoogleSearch | None = None


class _CallingConfig(ProtoMessage):
    mode: str = "AUTO"
    allowed_function_names: list[str] = field(default_factory=list)
    stream_function_call_arguments: bool = False  # a complete call is a valid stream of one part


class _ToolConfig(ProtoMessage):
    function_calling_config: _CallingConfig | None = None
    include_server_side_tool_invocations: bool = False  # a signature contains them instead


class _ThinkingConfig(ProtoMessage):
    include_thoughts: bool = False
    thinking_budget: Annotated[int, Meta(ge=-1, le=2**31)] | None = None
    thinking_level: str = ""


class _GenerationConfig(ProtoMessage):
    max_output_tokens: TokenCount | None = None
    temperature: Temperature | None = None
    top_p: Probability | None = None
    top_k: Annotated[float, Meta(ge=0, le=2**31)] | None = None  # the Python SDK sends a float
    stop_sequences: list[str] = field(default_factory=list)
    seed: int | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    candidate_count: int = 1
    response_logprobs: bool = False
    logprobs: LogprobCount | None = None
    response_modalities: list[str] = field(default_factory=list)
    response_mime_type: str = ""
    response_schema: Json | None = None
    response_json_schema: Json | None = None
    media_resolution: str = ""
    thinking_config: _ThinkingConfig | None = None


class _SafetySetting(ProtoMessage):
    category: str = ""
    threshold: str = ""
    method: str = ""


def read_request(fields: Fields, tool_registry: ToolRegistry) -> Request:
    """Return the neutral request for the top-level `fields`, and fill `tool_registry`."""
    fields = {convert_to_camel_case(name): value for name, value in fields.items()}
    turns = _decode_field(fields, "contents", list[Turn])
    if turns is None:
        raise build_invalid_request_error("`contents` is required.", "contents")
    config = _decode_field(fields, "generationConfig", _GenerationConfig) or _GenerationConfig()
    _check_output_options(config, _decode_field(fields, "safetySettings", list[_SafetySetting]))
    web_search = _declare_tools(_decode_field(fields, "tools", list[_Tool]) or [], tool_registry)
    system = _decode_field(fields, "systemInstruction", Turn) or Turn()
    thinking = config.thinking_config or _ThinkingConfig()
    tier = (_decode_field(fields, "serviceTier", str) or "").lower()
    return Request(
        model=decode_client_json(fields["model"], str, "model"),
        system=read_texts(system, "systemInstruction"),
        messages=ContentsReader(tool_registry, config.media_resolution).read_messages(turns),
        tool_choice=_read_choice(_decode_field(fields, "toolConfig", _ToolConfig), tool_registry),
        web_search=web_search,
        format=_read_format(config),
        max_output_tokens=config.max_output_tokens,
        temperature=config.temperature,
        top_p=config.top_p,
        top_k=None if config.top_k is None or config.top_k == DEFAULT_TOP_K else int(config.top_k),
        stop=config.stop_sequences or None,
        seed=config.seed,
        top_logprobs=config.logprobs or (0 if config.response_logprobs else None),
        presence_penalty=config.presence_penalty,
        frequency_penalty=config.frequency_penalty,
        effort=_read_effort(thinking),
        thinking_budget=max(thinking.thinking_budget or 0, 0) or None,
        hide_reasoning=not thinking.include_thoughts,
        service_tier=tier if tier in ("flex", "priority") else None,
        extra=get_unknown_fields(fields, KNOWN_FIELDS),
    )


def _decode_field[T](fields: Fields, name: str, value_type: type[T]) -> T | None:
    data = fields.get(name)
    if data is None or data == _RAW_NULL:
        return None
    return decode_proto_field(name, data, value_type)


def _check_output_options(
    config: _GenerationConfig, safety_settings: list[_SafetySetting] | None
) -> None:
    is_unsupported_by_name = {
        "candidateCount": config.candidate_count not in (0, 1),
        "responseModalities": any(name.upper() != "TEXT" for name in config.response_modalities),
        "responseMimeType": config.response_mime_type not in ("", "text/plain", "application/json"),
        "safetySettings": any(
            setting.threshold.upper() not in _PERMISSIVE_THRESHOLDS
            for setting in safety_settings or ()
        ),
    }
    for name, is_unsupported in is_unsupported_by_name.items():
        if is_unsupported:
            raise build_unsupported_error(name, "the proxy has no translation for this value")


def _declare_tools(tools: list[_Tool], tool_registry: ToolRegistry) -> WebSearch | None:
    """Declare the functions of `tools` in `tool_registry`, and return their web search, if any."""
    web_search = None
    for tool in tools:
        for function in tool.function_declarations:
            schema = function.parameters_json_schema or convert_schema(function.parameters)
            tool_registry.declare_tool(Origin(function.name), function.description, schema)
        if tool.google_search is not None:
            domains = tool.google_search.exclude_domains
            web_search = WebSearch(blocked_domains=domains, field_names=_SEARCH_FIELD_NAMES)
    return web_search


def _read_choice(tool_config: _ToolConfig | None, tool_registry: ToolRegistry) -> ToolChoice:
    config = (tool_config and tool_config.function_calling_config) or _CallingConfig()
    mode = _TOOL_CHOICE_MODES.get(config.mode.upper())
    if mode is None:
        path = "toolConfig.functionCallingConfig.mode"
        raise build_invalid_request_error(
            f"`{path}` must be one of {', '.join(_TOOL_CHOICE_MODES)}.", path
        )
    choices = [tool_registry.resolve_choice(name) for name in config.allowed_function_names]
    if mode == "required" and len(choices) == 1:
        return choices[0]
    if choices:
        tool_registry.restrict_tools(choices)
    return ToolChoice(mode)


def _read_format(config: _GenerationConfig) -> OutputFormat | None:
    schema = config.response_json_schema or convert_schema(config.response_schema)
    return OutputFormat(schema) if schema or "json" in config.response_mime_type else None


def _read_effort(thinking: _ThinkingConfig) -> str | None:
    level, budget = thinking.thinking_level.lower(), thinking.thinking_budget
    if level in _THINKING_LEVELS:
        return level
    if level not in ("", "thinking_level_unspecified"):
        path = "generationConfig.thinkingConfig.thinkingLevel"
        message = f"`{path}` must be one of {', '.join(_THINKING_LEVELS)}."
        raise build_invalid_request_error(message, path)
    if budget is not None and budget >= 0:
        return get_effort_for_budget(budget) if budget else "none"
    return DYNAMIC_EFFORT if budget or thinking.include_thoughts else None
