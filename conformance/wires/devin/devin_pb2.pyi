# Made by `tox -e protos` from devin.proto, ab125518b364b57c7e8b4b7322d91a0a05cb2542786430fc7c7c0a7e655ae9bf.
# mypy: ignore-errors
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Source(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    NO_SOURCE: _ClassVar[Source]
    USER: _ClassVar[Source]
    ASSISTANT: _ClassVar[Source]
    TOOL: _ClassVar[Source]

class StopReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    UNSPECIFIED: _ClassVar[StopReason]
    INCOMPLETE: _ClassVar[StopReason]
    STOP_PATTERN: _ClassVar[StopReason]
    MAX_TOKENS: _ClassVar[StopReason]
    PARTIAL: _ClassVar[StopReason]
    FUNCTION_CALL: _ClassVar[StopReason]
    CONTENT_FILTER: _ClassVar[StopReason]
    ERROR: _ClassVar[StopReason]
NO_SOURCE: Source
USER: Source
ASSISTANT: Source
TOOL: Source
UNSPECIFIED: StopReason
INCOMPLETE: StopReason
STOP_PATTERN: StopReason
MAX_TOKENS: StopReason
PARTIAL: StopReason
FUNCTION_CALL: StopReason
CONTENT_FILTER: StopReason
ERROR: StopReason

class Metadata(_message.Message):
    __slots__ = ("ide_name", "api_key", "user_jwt")
    IDE_NAME_FIELD_NUMBER: _ClassVar[int]
    API_KEY_FIELD_NUMBER: _ClassVar[int]
    USER_JWT_FIELD_NUMBER: _ClassVar[int]
    ide_name: str
    api_key: str
    user_jwt: str
    def __init__(self, ide_name: _Optional[str] = ..., api_key: _Optional[str] = ..., user_jwt: _Optional[str] = ...) -> None: ...

class ChatRequest(_message.Message):
    __slots__ = ("metadata", "prompt", "chat_message_prompts", "request_type", "configuration", "tools", "disable_parallel_tool_calls", "cache_options", "trajectory", "cascade_id", "planner_mode", "chat_model_uid")
    METADATA_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    CHAT_MESSAGE_PROMPTS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_TYPE_FIELD_NUMBER: _ClassVar[int]
    CONFIGURATION_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    DISABLE_PARALLEL_TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    CACHE_OPTIONS_FIELD_NUMBER: _ClassVar[int]
    TRAJECTORY_FIELD_NUMBER: _ClassVar[int]
    CASCADE_ID_FIELD_NUMBER: _ClassVar[int]
    PLANNER_MODE_FIELD_NUMBER: _ClassVar[int]
    CHAT_MODEL_UID_FIELD_NUMBER: _ClassVar[int]
    metadata: Metadata
    prompt: str
    chat_message_prompts: _containers.RepeatedCompositeFieldContainer[ChatPrompt]
    request_type: int
    configuration: Configuration
    tools: _containers.RepeatedCompositeFieldContainer[ToolDefinition]
    disable_parallel_tool_calls: bool
    cache_options: CacheOptions
    trajectory: Trajectory
    cascade_id: str
    planner_mode: int
    chat_model_uid: str
    def __init__(self, metadata: _Optional[_Union[Metadata, _Mapping]] = ..., prompt: _Optional[str] = ..., chat_message_prompts: _Optional[_Iterable[_Union[ChatPrompt, _Mapping]]] = ..., request_type: _Optional[int] = ..., configuration: _Optional[_Union[Configuration, _Mapping]] = ..., tools: _Optional[_Iterable[_Union[ToolDefinition, _Mapping]]] = ..., disable_parallel_tool_calls: _Optional[bool] = ..., cache_options: _Optional[_Union[CacheOptions, _Mapping]] = ..., trajectory: _Optional[_Union[Trajectory, _Mapping]] = ..., cascade_id: _Optional[str] = ..., planner_mode: _Optional[int] = ..., chat_model_uid: _Optional[str] = ...) -> None: ...

class CacheOptions(_message.Message):
    __slots__ = ("type",)
    TYPE_FIELD_NUMBER: _ClassVar[int]
    type: int
    def __init__(self, type: _Optional[int] = ...) -> None: ...

class Trajectory(_message.Message):
    __slots__ = ("id", "step", "type")
    ID_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    id: str
    step: int
    type: int
    def __init__(self, id: _Optional[str] = ..., step: _Optional[int] = ..., type: _Optional[int] = ...) -> None: ...

class ChatPrompt(_message.Message):
    __slots__ = ("message_id", "source", "prompt", "tool_calls", "tool_call_id", "tool_result_is_error", "images", "thinking", "signature", "signature_type")
    MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALL_ID_FIELD_NUMBER: _ClassVar[int]
    TOOL_RESULT_IS_ERROR_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    THINKING_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_TYPE_FIELD_NUMBER: _ClassVar[int]
    message_id: str
    source: Source
    prompt: str
    tool_calls: _containers.RepeatedCompositeFieldContainer[ChatToolCall]
    tool_call_id: str
    tool_result_is_error: bool
    images: _containers.RepeatedCompositeFieldContainer[ImageData]
    thinking: str
    signature: str
    signature_type: str
    def __init__(self, message_id: _Optional[str] = ..., source: _Optional[_Union[Source, str]] = ..., prompt: _Optional[str] = ..., tool_calls: _Optional[_Iterable[_Union[ChatToolCall, _Mapping]]] = ..., tool_call_id: _Optional[str] = ..., tool_result_is_error: _Optional[bool] = ..., images: _Optional[_Iterable[_Union[ImageData, _Mapping]]] = ..., thinking: _Optional[str] = ..., signature: _Optional[str] = ..., signature_type: _Optional[str] = ...) -> None: ...

class ChatToolCall(_message.Message):
    __slots__ = ("id", "name", "arguments_json")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_JSON_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    arguments_json: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., arguments_json: _Optional[str] = ...) -> None: ...

class ImageData(_message.Message):
    __slots__ = ("base64_data", "mime_type")
    BASE64_DATA_FIELD_NUMBER: _ClassVar[int]
    MIME_TYPE_FIELD_NUMBER: _ClassVar[int]
    base64_data: str
    mime_type: str
    def __init__(self, base64_data: _Optional[str] = ..., mime_type: _Optional[str] = ...) -> None: ...

class ToolDefinition(_message.Message):
    __slots__ = ("name", "description", "json_schema_string")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    JSON_SCHEMA_STRING_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    json_schema_string: str
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., json_schema_string: _Optional[str] = ...) -> None: ...

class Configuration(_message.Message):
    __slots__ = ("num_completions", "max_tokens", "max_newlines", "temperature", "top_k", "top_p")
    NUM_COMPLETIONS_FIELD_NUMBER: _ClassVar[int]
    MAX_TOKENS_FIELD_NUMBER: _ClassVar[int]
    MAX_NEWLINES_FIELD_NUMBER: _ClassVar[int]
    TEMPERATURE_FIELD_NUMBER: _ClassVar[int]
    TOP_K_FIELD_NUMBER: _ClassVar[int]
    TOP_P_FIELD_NUMBER: _ClassVar[int]
    num_completions: int
    max_tokens: int
    max_newlines: int
    temperature: float
    top_k: int
    top_p: float
    def __init__(self, num_completions: _Optional[int] = ..., max_tokens: _Optional[int] = ..., max_newlines: _Optional[int] = ..., temperature: _Optional[float] = ..., top_k: _Optional[int] = ..., top_p: _Optional[float] = ...) -> None: ...

class ChatResponse(_message.Message):
    __slots__ = ("message_id", "delta_text", "stop_reason", "delta_tool_calls", "usage", "delta_thinking", "delta_signature", "delta_signature_type", "aroma")
    MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    DELTA_TEXT_FIELD_NUMBER: _ClassVar[int]
    STOP_REASON_FIELD_NUMBER: _ClassVar[int]
    DELTA_TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    DELTA_THINKING_FIELD_NUMBER: _ClassVar[int]
    DELTA_SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    DELTA_SIGNATURE_TYPE_FIELD_NUMBER: _ClassVar[int]
    AROMA_FIELD_NUMBER: _ClassVar[int]
    message_id: str
    delta_text: str
    stop_reason: StopReason
    delta_tool_calls: _containers.RepeatedCompositeFieldContainer[ChatToolCall]
    usage: UsageStats
    delta_thinking: str
    delta_signature: str
    delta_signature_type: str
    aroma: str
    def __init__(self, message_id: _Optional[str] = ..., delta_text: _Optional[str] = ..., stop_reason: _Optional[_Union[StopReason, str]] = ..., delta_tool_calls: _Optional[_Iterable[_Union[ChatToolCall, _Mapping]]] = ..., usage: _Optional[_Union[UsageStats, _Mapping]] = ..., delta_thinking: _Optional[str] = ..., delta_signature: _Optional[str] = ..., delta_signature_type: _Optional[str] = ..., aroma: _Optional[str] = ...) -> None: ...

class UsageStats(_message.Message):
    __slots__ = ("input_tokens", "output_tokens", "cache_write_tokens", "cache_read_tokens")
    INPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CACHE_WRITE_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CACHE_READ_TOKENS_FIELD_NUMBER: _ClassVar[int]
    input_tokens: int
    output_tokens: int
    cache_write_tokens: int
    cache_read_tokens: int
    def __init__(self, input_tokens: _Optional[int] = ..., output_tokens: _Optional[int] = ..., cache_write_tokens: _Optional[int] = ..., cache_read_tokens: _Optional[int] = ...) -> None: ...

class AccountRequest(_message.Message):
    __slots__ = ("metadata",)
    METADATA_FIELD_NUMBER: _ClassVar[int]
    metadata: Metadata
    def __init__(self, metadata: _Optional[_Union[Metadata, _Mapping]] = ...) -> None: ...

class UserJwt(_message.Message):
    __slots__ = ("user_jwt",)
    USER_JWT_FIELD_NUMBER: _ClassVar[int]
    user_jwt: str
    def __init__(self, user_jwt: _Optional[str] = ...) -> None: ...

class ModelConfigs(_message.Message):
    __slots__ = ("client_model_configs",)
    CLIENT_MODEL_CONFIGS_FIELD_NUMBER: _ClassVar[int]
    client_model_configs: _containers.RepeatedCompositeFieldContainer[ModelConfig]
    def __init__(self, client_model_configs: _Optional[_Iterable[_Union[ModelConfig, _Mapping]]] = ...) -> None: ...

class ModelConfig(_message.Message):
    __slots__ = ("label", "disabled", "supports_images", "max_tokens", "model_uid", "model_info")
    LABEL_FIELD_NUMBER: _ClassVar[int]
    DISABLED_FIELD_NUMBER: _ClassVar[int]
    SUPPORTS_IMAGES_FIELD_NUMBER: _ClassVar[int]
    MAX_TOKENS_FIELD_NUMBER: _ClassVar[int]
    MODEL_UID_FIELD_NUMBER: _ClassVar[int]
    MODEL_INFO_FIELD_NUMBER: _ClassVar[int]
    label: str
    disabled: bool
    supports_images: bool
    max_tokens: int
    model_uid: str
    model_info: ModelInfo
    def __init__(self, label: _Optional[str] = ..., disabled: _Optional[bool] = ..., supports_images: _Optional[bool] = ..., max_tokens: _Optional[int] = ..., model_uid: _Optional[str] = ..., model_info: _Optional[_Union[ModelInfo, _Mapping]] = ...) -> None: ...

class ModelInfo(_message.Message):
    __slots__ = ("max_output_tokens",)
    MAX_OUTPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    max_output_tokens: int
    def __init__(self, max_output_tokens: _Optional[int] = ...) -> None: ...
