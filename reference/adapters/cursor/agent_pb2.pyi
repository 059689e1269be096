# Made by `tox -e protos` from agent.proto, 608dcde0405f09232c34b52667cd7f5505f22eb2e5ce664cac3de08c462465f3.
# mypy: ignore-errors
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Nothing(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Note(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: str
    def __init__(self, text: _Optional[str] = ...) -> None: ...

class Value(_message.Message):
    __slots__ = ("null", "number", "text", "flag", "object", "array")
    class Object(_message.Message):
        __slots__ = ("fields",)
        FIELDS_FIELD_NUMBER: _ClassVar[int]
        fields: _containers.RepeatedCompositeFieldContainer[Field]
        def __init__(self, fields: _Optional[_Iterable[_Union[Field, _Mapping]]] = ...) -> None: ...
    class Array(_message.Message):
        __slots__ = ("items",)
        ITEMS_FIELD_NUMBER: _ClassVar[int]
        items: _containers.RepeatedScalarFieldContainer[bytes]
        def __init__(self, items: _Optional[_Iterable[bytes]] = ...) -> None: ...
    NULL_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FLAG_FIELD_NUMBER: _ClassVar[int]
    OBJECT_FIELD_NUMBER: _ClassVar[int]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    null: int
    number: float
    text: str
    flag: bool
    object: Value.Object
    array: Value.Array
    def __init__(self, null: _Optional[int] = ..., number: _Optional[float] = ..., text: _Optional[str] = ..., flag: _Optional[bool] = ..., object: _Optional[_Union[Value.Object, _Mapping]] = ..., array: _Optional[_Union[Value.Array, _Mapping]] = ...) -> None: ...

class Field(_message.Message):
    __slots__ = ("name", "value")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    name: str
    value: bytes
    def __init__(self, name: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...

class ClientMessage(_message.Message):
    __slots__ = ("run_request", "exec_result", "blob_result", "exec_control", "query_result", "heartbeat")
    RUN_REQUEST_FIELD_NUMBER: _ClassVar[int]
    EXEC_RESULT_FIELD_NUMBER: _ClassVar[int]
    BLOB_RESULT_FIELD_NUMBER: _ClassVar[int]
    EXEC_CONTROL_FIELD_NUMBER: _ClassVar[int]
    QUERY_RESULT_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    run_request: RunRequest
    exec_result: ExecResult
    blob_result: BlobResult
    exec_control: ExecControl
    query_result: QueryResult
    heartbeat: Nothing
    def __init__(self, run_request: _Optional[_Union[RunRequest, _Mapping]] = ..., exec_result: _Optional[_Union[ExecResult, _Mapping]] = ..., blob_result: _Optional[_Union[BlobResult, _Mapping]] = ..., exec_control: _Optional[_Union[ExecControl, _Mapping]] = ..., query_result: _Optional[_Union[QueryResult, _Mapping]] = ..., heartbeat: _Optional[_Union[Nothing, _Mapping]] = ...) -> None: ...

class RunRequest(_message.Message):
    __slots__ = ("state", "action", "model_details", "tools", "conversation_id", "requested_model")
    STATE_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    MODEL_DETAILS_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    REQUESTED_MODEL_FIELD_NUMBER: _ClassVar[int]
    state: ConversationState
    action: Action
    model_details: ModelDetails
    tools: Tools
    conversation_id: str
    requested_model: RequestedModel
    def __init__(self, state: _Optional[_Union[ConversationState, _Mapping]] = ..., action: _Optional[_Union[Action, _Mapping]] = ..., model_details: _Optional[_Union[ModelDetails, _Mapping]] = ..., tools: _Optional[_Union[Tools, _Mapping]] = ..., conversation_id: _Optional[str] = ..., requested_model: _Optional[_Union[RequestedModel, _Mapping]] = ...) -> None: ...

class ConversationState(_message.Message):
    __slots__ = ("roots", "tokens", "turns")
    class Tokens(_message.Message):
        __slots__ = ("used",)
        USED_FIELD_NUMBER: _ClassVar[int]
        used: int
        def __init__(self, used: _Optional[int] = ...) -> None: ...
    ROOTS_FIELD_NUMBER: _ClassVar[int]
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    roots: _containers.RepeatedScalarFieldContainer[bytes]
    tokens: ConversationState.Tokens
    turns: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, roots: _Optional[_Iterable[bytes]] = ..., tokens: _Optional[_Union[ConversationState.Tokens, _Mapping]] = ..., turns: _Optional[_Iterable[bytes]] = ...) -> None: ...

class Action(_message.Message):
    __slots__ = ("ask", "resume")
    class Ask(_message.Message):
        __slots__ = ("message", "context")
        MESSAGE_FIELD_NUMBER: _ClassVar[int]
        CONTEXT_FIELD_NUMBER: _ClassVar[int]
        message: UserMessage
        context: Context
        def __init__(self, message: _Optional[_Union[UserMessage, _Mapping]] = ..., context: _Optional[_Union[Context, _Mapping]] = ...) -> None: ...
    class Resume(_message.Message):
        __slots__ = ("context",)
        CONTEXT_FIELD_NUMBER: _ClassVar[int]
        context: Context
        def __init__(self, context: _Optional[_Union[Context, _Mapping]] = ...) -> None: ...
    ASK_FIELD_NUMBER: _ClassVar[int]
    RESUME_FIELD_NUMBER: _ClassVar[int]
    ask: Action.Ask
    resume: Action.Resume
    def __init__(self, ask: _Optional[_Union[Action.Ask, _Mapping]] = ..., resume: _Optional[_Union[Action.Resume, _Mapping]] = ...) -> None: ...

class UserMessage(_message.Message):
    __slots__ = ("text", "id", "attachments", "mode")
    class Attachments(_message.Message):
        __slots__ = ("images",)
        IMAGES_FIELD_NUMBER: _ClassVar[int]
        images: _containers.RepeatedCompositeFieldContainer[Image]
        def __init__(self, images: _Optional[_Iterable[_Union[Image, _Mapping]]] = ...) -> None: ...
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    ATTACHMENTS_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    text: str
    id: str
    attachments: UserMessage.Attachments
    mode: int
    def __init__(self, text: _Optional[str] = ..., id: _Optional[str] = ..., attachments: _Optional[_Union[UserMessage.Attachments, _Mapping]] = ..., mode: _Optional[int] = ...) -> None: ...

class Image(_message.Message):
    __slots__ = ("id", "media_type", "blob")
    ID_FIELD_NUMBER: _ClassVar[int]
    MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
    BLOB_FIELD_NUMBER: _ClassVar[int]
    id: str
    media_type: str
    blob: Blob
    def __init__(self, id: _Optional[str] = ..., media_type: _Optional[str] = ..., blob: _Optional[_Union[Blob, _Mapping]] = ...) -> None: ...

class Blob(_message.Message):
    __slots__ = ("id", "data")
    ID_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    id: bytes
    data: bytes
    def __init__(self, id: _Optional[bytes] = ..., data: _Optional[bytes] = ...) -> None: ...

class Context(_message.Message):
    __slots__ = ("environment", "tools")
    class Environment(_message.Message):
        __slots__ = ("time_zone",)
        TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
        time_zone: str
        def __init__(self, time_zone: _Optional[str] = ...) -> None: ...
    ENVIRONMENT_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    environment: Context.Environment
    tools: _containers.RepeatedCompositeFieldContainer[Tool]
    def __init__(self, environment: _Optional[_Union[Context.Environment, _Mapping]] = ..., tools: _Optional[_Iterable[_Union[Tool, _Mapping]]] = ...) -> None: ...

class Tools(_message.Message):
    __slots__ = ("tools",)
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    tools: _containers.RepeatedCompositeFieldContainer[Tool]
    def __init__(self, tools: _Optional[_Iterable[_Union[Tool, _Mapping]]] = ...) -> None: ...

class Tool(_message.Message):
    __slots__ = ("name", "description", "schema", "provider", "tool_name")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    TOOL_NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    schema: bytes
    provider: str
    tool_name: str
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., schema: _Optional[bytes] = ..., provider: _Optional[str] = ..., tool_name: _Optional[str] = ...) -> None: ...

class ModelDetails(_message.Message):
    __slots__ = ("id", "display_id", "display_name", "short_name")
    ID_FIELD_NUMBER: _ClassVar[int]
    DISPLAY_ID_FIELD_NUMBER: _ClassVar[int]
    DISPLAY_NAME_FIELD_NUMBER: _ClassVar[int]
    SHORT_NAME_FIELD_NUMBER: _ClassVar[int]
    id: str
    display_id: str
    display_name: str
    short_name: str
    def __init__(self, id: _Optional[str] = ..., display_id: _Optional[str] = ..., display_name: _Optional[str] = ..., short_name: _Optional[str] = ...) -> None: ...

class UsableModels(_message.Message):
    __slots__ = ("models",)
    MODELS_FIELD_NUMBER: _ClassVar[int]
    models: _containers.RepeatedCompositeFieldContainer[ModelDetails]
    def __init__(self, models: _Optional[_Iterable[_Union[ModelDetails, _Mapping]]] = ...) -> None: ...

class RequestedModel(_message.Message):
    __slots__ = ("id", "parameters")
    class Parameter(_message.Message):
        __slots__ = ("name", "value")
        NAME_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        name: str
        value: str
        def __init__(self, name: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    id: str
    parameters: _containers.RepeatedCompositeFieldContainer[RequestedModel.Parameter]
    def __init__(self, id: _Optional[str] = ..., parameters: _Optional[_Iterable[_Union[RequestedModel.Parameter, _Mapping]]] = ...) -> None: ...

class Turn(_message.Message):
    __slots__ = ("agent",)
    class Agent(_message.Message):
        __slots__ = ("user_message", "steps")
        USER_MESSAGE_FIELD_NUMBER: _ClassVar[int]
        STEPS_FIELD_NUMBER: _ClassVar[int]
        user_message: bytes
        steps: _containers.RepeatedScalarFieldContainer[bytes]
        def __init__(self, user_message: _Optional[bytes] = ..., steps: _Optional[_Iterable[bytes]] = ...) -> None: ...
    AGENT_FIELD_NUMBER: _ClassVar[int]
    agent: Turn.Agent
    def __init__(self, agent: _Optional[_Union[Turn.Agent, _Mapping]] = ...) -> None: ...

class Step(_message.Message):
    __slots__ = ("text", "call", "thinking")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CALL_FIELD_NUMBER: _ClassVar[int]
    THINKING_FIELD_NUMBER: _ClassVar[int]
    text: Note
    call: ToolCall
    thinking: Note
    def __init__(self, text: _Optional[_Union[Note, _Mapping]] = ..., call: _Optional[_Union[ToolCall, _Mapping]] = ..., thinking: _Optional[_Union[Note, _Mapping]] = ...) -> None: ...

class ToolCall(_message.Message):
    __slots__ = ("mcp",)
    class Mcp(_message.Message):
        __slots__ = ("call", "result")
        CALL_FIELD_NUMBER: _ClassVar[int]
        RESULT_FIELD_NUMBER: _ClassVar[int]
        call: McpCall
        result: McpResult
        def __init__(self, call: _Optional[_Union[McpCall, _Mapping]] = ..., result: _Optional[_Union[McpResult, _Mapping]] = ...) -> None: ...
    MCP_FIELD_NUMBER: _ClassVar[int]
    mcp: ToolCall.Mcp
    def __init__(self, mcp: _Optional[_Union[ToolCall.Mcp, _Mapping]] = ...) -> None: ...

class McpCall(_message.Message):
    __slots__ = ("name", "arguments", "id", "provider", "tool_name")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    TOOL_NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    arguments: _containers.RepeatedCompositeFieldContainer[Field]
    id: str
    provider: str
    tool_name: str
    def __init__(self, name: _Optional[str] = ..., arguments: _Optional[_Iterable[_Union[Field, _Mapping]]] = ..., id: _Optional[str] = ..., provider: _Optional[str] = ..., tool_name: _Optional[str] = ...) -> None: ...

class McpResult(_message.Message):
    __slots__ = ("success",)
    class Picture(_message.Message):
        __slots__ = ("data", "media_type")
        DATA_FIELD_NUMBER: _ClassVar[int]
        MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
        data: bytes
        media_type: str
        def __init__(self, data: _Optional[bytes] = ..., media_type: _Optional[str] = ...) -> None: ...
    class Content(_message.Message):
        __slots__ = ("text", "image")
        TEXT_FIELD_NUMBER: _ClassVar[int]
        IMAGE_FIELD_NUMBER: _ClassVar[int]
        text: Note
        image: McpResult.Picture
        def __init__(self, text: _Optional[_Union[Note, _Mapping]] = ..., image: _Optional[_Union[McpResult.Picture, _Mapping]] = ...) -> None: ...
    class Success(_message.Message):
        __slots__ = ("content", "is_error")
        CONTENT_FIELD_NUMBER: _ClassVar[int]
        IS_ERROR_FIELD_NUMBER: _ClassVar[int]
        content: _containers.RepeatedCompositeFieldContainer[McpResult.Content]
        is_error: bool
        def __init__(self, content: _Optional[_Iterable[_Union[McpResult.Content, _Mapping]]] = ..., is_error: _Optional[bool] = ...) -> None: ...
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    success: McpResult.Success
    def __init__(self, success: _Optional[_Union[McpResult.Success, _Mapping]] = ...) -> None: ...

class BlobResult(_message.Message):
    __slots__ = ("id", "get", "set")
    class Found(_message.Message):
        __slots__ = ("data",)
        DATA_FIELD_NUMBER: _ClassVar[int]
        data: bytes
        def __init__(self, data: _Optional[bytes] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    GET_FIELD_NUMBER: _ClassVar[int]
    SET_FIELD_NUMBER: _ClassVar[int]
    id: int
    get: BlobResult.Found
    set: Nothing
    def __init__(self, id: _Optional[int] = ..., get: _Optional[_Union[BlobResult.Found, _Mapping]] = ..., set: _Optional[_Union[Nothing, _Mapping]] = ...) -> None: ...

class ExecResult(_message.Message):
    __slots__ = ("id", "context", "exec_id")
    class ContextResult(_message.Message):
        __slots__ = ("success",)
        class Success(_message.Message):
            __slots__ = ("context",)
            CONTEXT_FIELD_NUMBER: _ClassVar[int]
            context: Context
            def __init__(self, context: _Optional[_Union[Context, _Mapping]] = ...) -> None: ...
        SUCCESS_FIELD_NUMBER: _ClassVar[int]
        success: ExecResult.ContextResult.Success
        def __init__(self, success: _Optional[_Union[ExecResult.ContextResult.Success, _Mapping]] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    EXEC_ID_FIELD_NUMBER: _ClassVar[int]
    id: int
    context: ExecResult.ContextResult
    exec_id: str
    def __init__(self, id: _Optional[int] = ..., context: _Optional[_Union[ExecResult.ContextResult, _Mapping]] = ..., exec_id: _Optional[str] = ...) -> None: ...

class ExecControl(_message.Message):
    __slots__ = ("close", "throw")
    class About(_message.Message):
        __slots__ = ("id", "error")
        ID_FIELD_NUMBER: _ClassVar[int]
        ERROR_FIELD_NUMBER: _ClassVar[int]
        id: int
        error: str
        def __init__(self, id: _Optional[int] = ..., error: _Optional[str] = ...) -> None: ...
    CLOSE_FIELD_NUMBER: _ClassVar[int]
    THROW_FIELD_NUMBER: _ClassVar[int]
    close: ExecControl.About
    throw: ExecControl.About
    def __init__(self, close: _Optional[_Union[ExecControl.About, _Mapping]] = ..., throw: _Optional[_Union[ExecControl.About, _Mapping]] = ...) -> None: ...

class QueryResult(_message.Message):
    __slots__ = ("id", "web_search", "question", "switch_mode", "exa_search", "exa_fetch", "plan")
    class Verdict(_message.Message):
        __slots__ = ("rejected",)
        REJECTED_FIELD_NUMBER: _ClassVar[int]
        rejected: Note
        def __init__(self, rejected: _Optional[_Union[Note, _Mapping]] = ...) -> None: ...
    class Question(_message.Message):
        __slots__ = ("result",)
        class Result(_message.Message):
            __slots__ = ("rejected",)
            REJECTED_FIELD_NUMBER: _ClassVar[int]
            rejected: Note
            def __init__(self, rejected: _Optional[_Union[Note, _Mapping]] = ...) -> None: ...
        RESULT_FIELD_NUMBER: _ClassVar[int]
        result: QueryResult.Question.Result
        def __init__(self, result: _Optional[_Union[QueryResult.Question.Result, _Mapping]] = ...) -> None: ...
    class Plan(_message.Message):
        __slots__ = ("result",)
        class Result(_message.Message):
            __slots__ = ("success",)
            SUCCESS_FIELD_NUMBER: _ClassVar[int]
            success: Nothing
            def __init__(self, success: _Optional[_Union[Nothing, _Mapping]] = ...) -> None: ...
        RESULT_FIELD_NUMBER: _ClassVar[int]
        result: QueryResult.Plan.Result
        def __init__(self, result: _Optional[_Union[QueryResult.Plan.Result, _Mapping]] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    WEB_SEARCH_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    SWITCH_MODE_FIELD_NUMBER: _ClassVar[int]
    EXA_SEARCH_FIELD_NUMBER: _ClassVar[int]
    EXA_FETCH_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    id: int
    web_search: QueryResult.Verdict
    question: QueryResult.Question
    switch_mode: QueryResult.Verdict
    exa_search: QueryResult.Verdict
    exa_fetch: QueryResult.Verdict
    plan: QueryResult.Plan
    def __init__(self, id: _Optional[int] = ..., web_search: _Optional[_Union[QueryResult.Verdict, _Mapping]] = ..., question: _Optional[_Union[QueryResult.Question, _Mapping]] = ..., switch_mode: _Optional[_Union[QueryResult.Verdict, _Mapping]] = ..., exa_search: _Optional[_Union[QueryResult.Verdict, _Mapping]] = ..., exa_fetch: _Optional[_Union[QueryResult.Verdict, _Mapping]] = ..., plan: _Optional[_Union[QueryResult.Plan, _Mapping]] = ...) -> None: ...

class Append(_message.Message):
    __slots__ = ("hex", "request_id", "number")
    HEX_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    hex: str
    request_id: Note
    number: int
    def __init__(self, hex: _Optional[str] = ..., request_id: _Optional[_Union[Note, _Mapping]] = ..., number: _Optional[int] = ...) -> None: ...

class ServerMessage(_message.Message):
    __slots__ = ("update", "exec", "checkpoint", "blob_request", "query")
    UPDATE_FIELD_NUMBER: _ClassVar[int]
    EXEC_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    BLOB_REQUEST_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    update: Update
    exec: Exec
    checkpoint: bytes
    blob_request: BlobRequest
    query: Query
    def __init__(self, update: _Optional[_Union[Update, _Mapping]] = ..., exec: _Optional[_Union[Exec, _Mapping]] = ..., checkpoint: _Optional[bytes] = ..., blob_request: _Optional[_Union[BlobRequest, _Mapping]] = ..., query: _Optional[_Union[Query, _Mapping]] = ...) -> None: ...

class Update(_message.Message):
    __slots__ = ("text", "call_started", "call_completed", "thinking", "call_progress", "tokens", "turn_ended")
    class Call(_message.Message):
        __slots__ = ("id", "tool")
        ID_FIELD_NUMBER: _ClassVar[int]
        TOOL_FIELD_NUMBER: _ClassVar[int]
        id: str
        tool: ToolCall
        def __init__(self, id: _Optional[str] = ..., tool: _Optional[_Union[ToolCall, _Mapping]] = ...) -> None: ...
    class Tokens(_message.Message):
        __slots__ = ("count",)
        COUNT_FIELD_NUMBER: _ClassVar[int]
        count: int
        def __init__(self, count: _Optional[int] = ...) -> None: ...
    class TurnEnded(_message.Message):
        __slots__ = ("input", "output", "reasoning")
        INPUT_FIELD_NUMBER: _ClassVar[int]
        OUTPUT_FIELD_NUMBER: _ClassVar[int]
        REASONING_FIELD_NUMBER: _ClassVar[int]
        input: int
        output: int
        reasoning: int
        def __init__(self, input: _Optional[int] = ..., output: _Optional[int] = ..., reasoning: _Optional[int] = ...) -> None: ...
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CALL_STARTED_FIELD_NUMBER: _ClassVar[int]
    CALL_COMPLETED_FIELD_NUMBER: _ClassVar[int]
    THINKING_FIELD_NUMBER: _ClassVar[int]
    CALL_PROGRESS_FIELD_NUMBER: _ClassVar[int]
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    TURN_ENDED_FIELD_NUMBER: _ClassVar[int]
    text: Note
    call_started: Update.Call
    call_completed: Update.Call
    thinking: Note
    call_progress: Update.Call
    tokens: Update.Tokens
    turn_ended: Update.TurnEnded
    def __init__(self, text: _Optional[_Union[Note, _Mapping]] = ..., call_started: _Optional[_Union[Update.Call, _Mapping]] = ..., call_completed: _Optional[_Union[Update.Call, _Mapping]] = ..., thinking: _Optional[_Union[Note, _Mapping]] = ..., call_progress: _Optional[_Union[Update.Call, _Mapping]] = ..., tokens: _Optional[_Union[Update.Tokens, _Mapping]] = ..., turn_ended: _Optional[_Union[Update.TurnEnded, _Mapping]] = ...) -> None: ...

class BlobRequest(_message.Message):
    __slots__ = ("id", "get", "set")
    ID_FIELD_NUMBER: _ClassVar[int]
    GET_FIELD_NUMBER: _ClassVar[int]
    SET_FIELD_NUMBER: _ClassVar[int]
    id: int
    get: Blob
    set: Blob
    def __init__(self, id: _Optional[int] = ..., get: _Optional[_Union[Blob, _Mapping]] = ..., set: _Optional[_Union[Blob, _Mapping]] = ...) -> None: ...

class Exec(_message.Message):
    __slots__ = ("id", "context", "mcp", "exec_id")
    ID_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    MCP_FIELD_NUMBER: _ClassVar[int]
    EXEC_ID_FIELD_NUMBER: _ClassVar[int]
    id: int
    context: Nothing
    mcp: McpCall
    exec_id: str
    def __init__(self, id: _Optional[int] = ..., context: _Optional[_Union[Nothing, _Mapping]] = ..., mcp: _Optional[_Union[McpCall, _Mapping]] = ..., exec_id: _Optional[str] = ...) -> None: ...

class Query(_message.Message):
    __slots__ = ("id", "web_search", "question", "switch_mode", "exa_search", "exa_fetch", "plan")
    class Plan(_message.Message):
        __slots__ = ("arguments",)
        ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
        arguments: Note
        def __init__(self, arguments: _Optional[_Union[Note, _Mapping]] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    WEB_SEARCH_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    SWITCH_MODE_FIELD_NUMBER: _ClassVar[int]
    EXA_SEARCH_FIELD_NUMBER: _ClassVar[int]
    EXA_FETCH_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    id: int
    web_search: Nothing
    question: Nothing
    switch_mode: Nothing
    exa_search: Nothing
    exa_fetch: Nothing
    plan: Query.Plan
    def __init__(self, id: _Optional[int] = ..., web_search: _Optional[_Union[Nothing, _Mapping]] = ..., question: _Optional[_Union[Nothing, _Mapping]] = ..., switch_mode: _Optional[_Union[Nothing, _Mapping]] = ..., exa_search: _Optional[_Union[Nothing, _Mapping]] = ..., exa_fetch: _Optional[_Union[Nothing, _Mapping]] = ..., plan: _Optional[_Union[Query.Plan, _Mapping]] = ...) -> None: ...

class ErrorDetails(_message.Message):
    __slots__ = ("error",)
    ERROR_FIELD_NUMBER: _ClassVar[int]
    error: int
    def __init__(self, error: _Optional[int] = ...) -> None: ...
