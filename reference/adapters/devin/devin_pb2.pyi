# Made by `tox -e protos` from devin.proto, 4845f554c1705e73248b7f5fd07efc2ebe08cdce11779b7d66adfcf5d6e058b5.
# mypy: ignore-errors
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Metadata(_message.Message):
    __slots__ = ("ide_name", "extension_version", "api_key", "locale", "ide_version", "extension_name", "user_jwt")
    IDE_NAME_FIELD_NUMBER: _ClassVar[int]
    EXTENSION_VERSION_FIELD_NUMBER: _ClassVar[int]
    API_KEY_FIELD_NUMBER: _ClassVar[int]
    LOCALE_FIELD_NUMBER: _ClassVar[int]
    IDE_VERSION_FIELD_NUMBER: _ClassVar[int]
    EXTENSION_NAME_FIELD_NUMBER: _ClassVar[int]
    USER_JWT_FIELD_NUMBER: _ClassVar[int]
    ide_name: str
    extension_version: str
    api_key: str
    locale: str
    ide_version: str
    extension_name: str
    user_jwt: str
    def __init__(self, ide_name: _Optional[str] = ..., extension_version: _Optional[str] = ..., api_key: _Optional[str] = ..., locale: _Optional[str] = ..., ide_version: _Optional[str] = ..., extension_name: _Optional[str] = ..., user_jwt: _Optional[str] = ...) -> None: ...

class ChatRequest(_message.Message):
    __slots__ = ("metadata", "prompt", "prompts", "request_type", "configuration", "tools", "disable_parallel_tool_calls", "cache_options", "trajectory", "cascade_id", "planner_mode", "model_uid")
    METADATA_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    PROMPTS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_TYPE_FIELD_NUMBER: _ClassVar[int]
    CONFIGURATION_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    DISABLE_PARALLEL_TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    CACHE_OPTIONS_FIELD_NUMBER: _ClassVar[int]
    TRAJECTORY_FIELD_NUMBER: _ClassVar[int]
    CASCADE_ID_FIELD_NUMBER: _ClassVar[int]
    PLANNER_MODE_FIELD_NUMBER: _ClassVar[int]
    MODEL_UID_FIELD_NUMBER: _ClassVar[int]
    metadata: Metadata
    prompt: str
    prompts: _containers.RepeatedCompositeFieldContainer[Prompt]
    request_type: int
    configuration: Configuration
    tools: _containers.RepeatedCompositeFieldContainer[Tool]
    disable_parallel_tool_calls: bool
    cache_options: CacheOptions
    trajectory: Trajectory
    cascade_id: str
    planner_mode: int
    model_uid: str
    def __init__(self, metadata: _Optional[_Union[Metadata, _Mapping]] = ..., prompt: _Optional[str] = ..., prompts: _Optional[_Iterable[_Union[Prompt, _Mapping]]] = ..., request_type: _Optional[int] = ..., configuration: _Optional[_Union[Configuration, _Mapping]] = ..., tools: _Optional[_Iterable[_Union[Tool, _Mapping]]] = ..., disable_parallel_tool_calls: _Optional[bool] = ..., cache_options: _Optional[_Union[CacheOptions, _Mapping]] = ..., trajectory: _Optional[_Union[Trajectory, _Mapping]] = ..., cascade_id: _Optional[str] = ..., planner_mode: _Optional[int] = ..., model_uid: _Optional[str] = ...) -> None: ...

class Prompt(_message.Message):
    __slots__ = ("message_id", "source", "text", "calls", "call_id", "is_error", "images", "thinking", "signature", "signature_type")
    class Source(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        UNSPECIFIED: _ClassVar[Prompt.Source]
        USER: _ClassVar[Prompt.Source]
        ASSISTANT: _ClassVar[Prompt.Source]
        TOOL: _ClassVar[Prompt.Source]
    UNSPECIFIED: Prompt.Source
    USER: Prompt.Source
    ASSISTANT: Prompt.Source
    TOOL: Prompt.Source
    MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    IS_ERROR_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    THINKING_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_TYPE_FIELD_NUMBER: _ClassVar[int]
    message_id: str
    source: Prompt.Source
    text: str
    calls: _containers.RepeatedCompositeFieldContainer[Call]
    call_id: str
    is_error: bool
    images: _containers.RepeatedCompositeFieldContainer[Image]
    thinking: str
    signature: str
    signature_type: str
    def __init__(self, message_id: _Optional[str] = ..., source: _Optional[_Union[Prompt.Source, str]] = ..., text: _Optional[str] = ..., calls: _Optional[_Iterable[_Union[Call, _Mapping]]] = ..., call_id: _Optional[str] = ..., is_error: _Optional[bool] = ..., images: _Optional[_Iterable[_Union[Image, _Mapping]]] = ..., thinking: _Optional[str] = ..., signature: _Optional[str] = ..., signature_type: _Optional[str] = ...) -> None: ...

class Call(_message.Message):
    __slots__ = ("id", "name", "arguments")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    arguments: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., arguments: _Optional[str] = ...) -> None: ...

class Image(_message.Message):
    __slots__ = ("base64", "media_type")
    BASE64_FIELD_NUMBER: _ClassVar[int]
    MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
    base64: str
    media_type: str
    def __init__(self, base64: _Optional[str] = ..., media_type: _Optional[str] = ...) -> None: ...

class Tool(_message.Message):
    __slots__ = ("name", "description", "schema")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    schema: str
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., schema: _Optional[str] = ...) -> None: ...

class Configuration(_message.Message):
    __slots__ = ("completions", "max_tokens", "max_newlines", "temperature", "top_k", "top_p")
    COMPLETIONS_FIELD_NUMBER: _ClassVar[int]
    MAX_TOKENS_FIELD_NUMBER: _ClassVar[int]
    MAX_NEWLINES_FIELD_NUMBER: _ClassVar[int]
    TEMPERATURE_FIELD_NUMBER: _ClassVar[int]
    TOP_K_FIELD_NUMBER: _ClassVar[int]
    TOP_P_FIELD_NUMBER: _ClassVar[int]
    completions: int
    max_tokens: int
    max_newlines: int
    temperature: float
    top_k: int
    top_p: float
    def __init__(self, completions: _Optional[int] = ..., max_tokens: _Optional[int] = ..., max_newlines: _Optional[int] = ..., temperature: _Optional[float] = ..., top_k: _Optional[int] = ..., top_p: _Optional[float] = ...) -> None: ...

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

class ChatResponse(_message.Message):
    __slots__ = ("text", "stop_reason", "calls", "usage", "thinking", "signature", "signature_type")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    STOP_REASON_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    THINKING_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_TYPE_FIELD_NUMBER: _ClassVar[int]
    text: str
    stop_reason: int
    calls: _containers.RepeatedCompositeFieldContainer[Call]
    usage: Usage
    thinking: str
    signature: str
    signature_type: str
    def __init__(self, text: _Optional[str] = ..., stop_reason: _Optional[int] = ..., calls: _Optional[_Iterable[_Union[Call, _Mapping]]] = ..., usage: _Optional[_Union[Usage, _Mapping]] = ..., thinking: _Optional[str] = ..., signature: _Optional[str] = ..., signature_type: _Optional[str] = ...) -> None: ...

class Usage(_message.Message):
    __slots__ = ("input", "output", "cache_write", "cache_read")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    CACHE_WRITE_FIELD_NUMBER: _ClassVar[int]
    CACHE_READ_FIELD_NUMBER: _ClassVar[int]
    input: int
    output: int
    cache_write: int
    cache_read: int
    def __init__(self, input: _Optional[int] = ..., output: _Optional[int] = ..., cache_write: _Optional[int] = ..., cache_read: _Optional[int] = ...) -> None: ...

class AccountRequest(_message.Message):
    __slots__ = ("metadata",)
    METADATA_FIELD_NUMBER: _ClassVar[int]
    metadata: Metadata
    def __init__(self, metadata: _Optional[_Union[Metadata, _Mapping]] = ...) -> None: ...

class UserJwt(_message.Message):
    __slots__ = ("jwt",)
    JWT_FIELD_NUMBER: _ClassVar[int]
    jwt: str
    def __init__(self, jwt: _Optional[str] = ...) -> None: ...

class ModelConfigs(_message.Message):
    __slots__ = ("configs",)
    CONFIGS_FIELD_NUMBER: _ClassVar[int]
    configs: _containers.RepeatedCompositeFieldContainer[ModelConfig]
    def __init__(self, configs: _Optional[_Iterable[_Union[ModelConfig, _Mapping]]] = ...) -> None: ...

class ModelConfig(_message.Message):
    __slots__ = ("disabled", "supports_images", "context_window", "uid", "info")
    class Info(_message.Message):
        __slots__ = ("max_output_tokens",)
        MAX_OUTPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
        max_output_tokens: int
        def __init__(self, max_output_tokens: _Optional[int] = ...) -> None: ...
    DISABLED_FIELD_NUMBER: _ClassVar[int]
    SUPPORTS_IMAGES_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_WINDOW_FIELD_NUMBER: _ClassVar[int]
    UID_FIELD_NUMBER: _ClassVar[int]
    INFO_FIELD_NUMBER: _ClassVar[int]
    disabled: bool
    supports_images: bool
    context_window: int
    uid: str
    info: ModelConfig.Info
    def __init__(self, disabled: _Optional[bool] = ..., supports_images: _Optional[bool] = ..., context_window: _Optional[int] = ..., uid: _Optional[str] = ..., info: _Optional[_Union[ModelConfig.Info, _Mapping]] = ...) -> None: ...
