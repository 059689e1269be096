# Made by `tox -e protos` from agent.proto, 324bb70011fa95766a1482a49a819bbe0ac7d04d8036674cd8d06688cb3659e4.
# mypy: ignore-errors
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Empty(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class TextValue(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: str
    def __init__(self, text: _Optional[str] = ...) -> None: ...

class Id(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: int
    def __init__(self, id: _Optional[int] = ...) -> None: ...

class Value(_message.Message):
    __slots__ = ("null", "number", "string", "bool", "object", "array")
    NULL_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    STRING_FIELD_NUMBER: _ClassVar[int]
    BOOL_FIELD_NUMBER: _ClassVar[int]
    OBJECT_FIELD_NUMBER: _ClassVar[int]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    null: int
    number: float
    string: str
    bool: bool
    object: Members
    array: Elements
    def __init__(self, null: _Optional[int] = ..., number: _Optional[float] = ..., string: _Optional[str] = ..., bool: _Optional[bool] = ..., object: _Optional[_Union[Members, _Mapping]] = ..., array: _Optional[_Union[Elements, _Mapping]] = ...) -> None: ...

class Member(_message.Message):
    __slots__ = ("key", "value")
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    key: str
    value: bytes
    def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...

class Members(_message.Message):
    __slots__ = ("members",)
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    members: _containers.RepeatedCompositeFieldContainer[Member]
    def __init__(self, members: _Optional[_Iterable[_Union[Member, _Mapping]]] = ...) -> None: ...

class Elements(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, values: _Optional[_Iterable[bytes]] = ...) -> None: ...

class ClientMessage(_message.Message):
    __slots__ = ("run", "exec", "kv", "control", "query", "heartbeat")
    RUN_FIELD_NUMBER: _ClassVar[int]
    EXEC_FIELD_NUMBER: _ClassVar[int]
    KV_FIELD_NUMBER: _ClassVar[int]
    CONTROL_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    run: RunRequest
    exec: ExecReply
    kv: KvReply
    control: ExecControl
    query: QueryReply
    heartbeat: Empty
    def __init__(self, run: _Optional[_Union[RunRequest, _Mapping]] = ..., exec: _Optional[_Union[ExecReply, _Mapping]] = ..., kv: _Optional[_Union[KvReply, _Mapping]] = ..., control: _Optional[_Union[ExecControl, _Mapping]] = ..., query: _Optional[_Union[QueryReply, _Mapping]] = ..., heartbeat: _Optional[_Union[Empty, _Mapping]] = ...) -> None: ...

class RunRequest(_message.Message):
    __slots__ = ("state", "action", "model_details", "tools", "conversation_id", "requested_model")
    STATE_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    MODEL_DETAILS_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    REQUESTED_MODEL_FIELD_NUMBER: _ClassVar[int]
    state: State
    action: Action
    model_details: ModelDetails
    tools: Tools
    conversation_id: str
    requested_model: RequestedModel
    def __init__(self, state: _Optional[_Union[State, _Mapping]] = ..., action: _Optional[_Union[Action, _Mapping]] = ..., model_details: _Optional[_Union[ModelDetails, _Mapping]] = ..., tools: _Optional[_Union[Tools, _Mapping]] = ..., conversation_id: _Optional[str] = ..., requested_model: _Optional[_Union[RequestedModel, _Mapping]] = ...) -> None: ...

class State(_message.Message):
    __slots__ = ("roots", "tokens", "turns", "marks")
    ROOTS_FIELD_NUMBER: _ClassVar[int]
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    MARKS_FIELD_NUMBER: _ClassVar[int]
    roots: _containers.RepeatedScalarFieldContainer[bytes]
    tokens: Tokens
    turns: _containers.RepeatedScalarFieldContainer[bytes]
    marks: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, roots: _Optional[_Iterable[bytes]] = ..., tokens: _Optional[_Union[Tokens, _Mapping]] = ..., turns: _Optional[_Iterable[bytes]] = ..., marks: _Optional[_Iterable[str]] = ...) -> None: ...

class Tokens(_message.Message):
    __slots__ = ("used", "limit")
    USED_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    used: int
    limit: int
    def __init__(self, used: _Optional[int] = ..., limit: _Optional[int] = ...) -> None: ...

class Action(_message.Message):
    __slots__ = ("send_message", "resume")
    class SendMessage(_message.Message):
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
    SEND_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    RESUME_FIELD_NUMBER: _ClassVar[int]
    send_message: Action.SendMessage
    resume: Action.Resume
    def __init__(self, send_message: _Optional[_Union[Action.SendMessage, _Mapping]] = ..., resume: _Optional[_Union[Action.Resume, _Mapping]] = ...) -> None: ...

class UserMessage(_message.Message):
    __slots__ = ("text", "id", "selection", "mode")
    class Selection(_message.Message):
        __slots__ = ("images",)
        IMAGES_FIELD_NUMBER: _ClassVar[int]
        images: _containers.RepeatedCompositeFieldContainer[Image]
        def __init__(self, images: _Optional[_Iterable[_Union[Image, _Mapping]]] = ...) -> None: ...
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    SELECTION_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    text: str
    id: str
    selection: UserMessage.Selection
    mode: int
    def __init__(self, text: _Optional[str] = ..., id: _Optional[str] = ..., selection: _Optional[_Union[UserMessage.Selection, _Mapping]] = ..., mode: _Optional[int] = ...) -> None: ...

class Image(_message.Message):
    __slots__ = ("media_type", "blob_id", "data", "blob")
    MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
    BLOB_ID_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    BLOB_FIELD_NUMBER: _ClassVar[int]
    media_type: str
    blob_id: bytes
    data: bytes
    blob: Blob
    def __init__(self, media_type: _Optional[str] = ..., blob_id: _Optional[bytes] = ..., data: _Optional[bytes] = ..., blob: _Optional[_Union[Blob, _Mapping]] = ...) -> None: ...

class Blob(_message.Message):
    __slots__ = ("id", "data")
    ID_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    id: bytes
    data: bytes
    def __init__(self, id: _Optional[bytes] = ..., data: _Optional[bytes] = ...) -> None: ...

class Context(_message.Message):
    __slots__ = ("tools",)
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    tools: _containers.RepeatedCompositeFieldContainer[Tool]
    def __init__(self, tools: _Optional[_Iterable[_Union[Tool, _Mapping]]] = ...) -> None: ...

class Tools(_message.Message):
    __slots__ = ("tools",)
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    tools: _containers.RepeatedCompositeFieldContainer[Tool]
    def __init__(self, tools: _Optional[_Iterable[_Union[Tool, _Mapping]]] = ...) -> None: ...

class Tool(_message.Message):
    __slots__ = ("name", "description", "schema", "provider", "tool_name", "schema_json")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    TOOL_NAME_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_JSON_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    schema: bytes
    provider: str
    tool_name: str
    schema_json: str
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., schema: _Optional[bytes] = ..., provider: _Optional[str] = ..., tool_name: _Optional[str] = ..., schema_json: _Optional[str] = ...) -> None: ...

class ModelDetails(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class Models(_message.Message):
    __slots__ = ("models",)
    MODELS_FIELD_NUMBER: _ClassVar[int]
    models: _containers.RepeatedCompositeFieldContainer[ModelDetails]
    def __init__(self, models: _Optional[_Iterable[_Union[ModelDetails, _Mapping]]] = ...) -> None: ...

class RequestedModel(_message.Message):
    __slots__ = ("id", "parameters")
    class Parameter(_message.Message):
        __slots__ = ("id", "value")
        ID_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        id: str
        value: str
        def __init__(self, id: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    id: str
    parameters: _containers.RepeatedCompositeFieldContainer[RequestedModel.Parameter]
    def __init__(self, id: _Optional[str] = ..., parameters: _Optional[_Iterable[_Union[RequestedModel.Parameter, _Mapping]]] = ...) -> None: ...

class KvReply(_message.Message):
    __slots__ = ("id", "get_result", "set_result")
    class GetResult(_message.Message):
        __slots__ = ("data",)
        DATA_FIELD_NUMBER: _ClassVar[int]
        data: bytes
        def __init__(self, data: _Optional[bytes] = ...) -> None: ...
    class SetResult(_message.Message):
        __slots__ = ("error",)
        ERROR_FIELD_NUMBER: _ClassVar[int]
        error: TextValue
        def __init__(self, error: _Optional[_Union[TextValue, _Mapping]] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    GET_RESULT_FIELD_NUMBER: _ClassVar[int]
    SET_RESULT_FIELD_NUMBER: _ClassVar[int]
    id: int
    get_result: KvReply.GetResult
    set_result: KvReply.SetResult
    def __init__(self, id: _Optional[int] = ..., get_result: _Optional[_Union[KvReply.GetResult, _Mapping]] = ..., set_result: _Optional[_Union[KvReply.SetResult, _Mapping]] = ...) -> None: ...

class ExecControl(_message.Message):
    __slots__ = ("close", "throw", "heartbeat")
    class Throw(_message.Message):
        __slots__ = ("id", "error")
        ID_FIELD_NUMBER: _ClassVar[int]
        ERROR_FIELD_NUMBER: _ClassVar[int]
        id: int
        error: str
        def __init__(self, id: _Optional[int] = ..., error: _Optional[str] = ...) -> None: ...
    CLOSE_FIELD_NUMBER: _ClassVar[int]
    THROW_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    close: Id
    throw: ExecControl.Throw
    heartbeat: Id
    def __init__(self, close: _Optional[_Union[Id, _Mapping]] = ..., throw: _Optional[_Union[ExecControl.Throw, _Mapping]] = ..., heartbeat: _Optional[_Union[Id, _Mapping]] = ...) -> None: ...

class QueryReply(_message.Message):
    __slots__ = ("id", "web_search", "question", "switch_mode", "exa_search", "exa_fetch", "plan")
    class Verdict(_message.Message):
        __slots__ = ("approved", "rejected")
        APPROVED_FIELD_NUMBER: _ClassVar[int]
        REJECTED_FIELD_NUMBER: _ClassVar[int]
        approved: Empty
        rejected: TextValue
        def __init__(self, approved: _Optional[_Union[Empty, _Mapping]] = ..., rejected: _Optional[_Union[TextValue, _Mapping]] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    WEB_SEARCH_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    SWITCH_MODE_FIELD_NUMBER: _ClassVar[int]
    EXA_SEARCH_FIELD_NUMBER: _ClassVar[int]
    EXA_FETCH_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    id: int
    web_search: QueryReply.Verdict
    question: bytes
    switch_mode: QueryReply.Verdict
    exa_search: QueryReply.Verdict
    exa_fetch: QueryReply.Verdict
    plan: bytes
    def __init__(self, id: _Optional[int] = ..., web_search: _Optional[_Union[QueryReply.Verdict, _Mapping]] = ..., question: _Optional[bytes] = ..., switch_mode: _Optional[_Union[QueryReply.Verdict, _Mapping]] = ..., exa_search: _Optional[_Union[QueryReply.Verdict, _Mapping]] = ..., exa_fetch: _Optional[_Union[QueryReply.Verdict, _Mapping]] = ..., plan: _Optional[bytes] = ...) -> None: ...

class ExecReply(_message.Message):
    __slots__ = ("id", "exec_id", "shell", "write", "delete", "grep", "read", "ls", "diagnostics", "context", "mcp", "shell_stream", "background_shell", "list_resources", "read_resource", "fetch", "record_screen", "computer_use", "shell_stdin")
    class Outcome(_message.Message):
        __slots__ = ("success", "failure")
        SUCCESS_FIELD_NUMBER: _ClassVar[int]
        FAILURE_FIELD_NUMBER: _ClassVar[int]
        success: bytes
        failure: bytes
        def __init__(self, success: _Optional[bytes] = ..., failure: _Optional[bytes] = ...) -> None: ...
    class ContextResult(_message.Message):
        __slots__ = ("success",)
        class Success(_message.Message):
            __slots__ = ("context",)
            CONTEXT_FIELD_NUMBER: _ClassVar[int]
            context: Context
            def __init__(self, context: _Optional[_Union[Context, _Mapping]] = ...) -> None: ...
        SUCCESS_FIELD_NUMBER: _ClassVar[int]
        success: ExecReply.ContextResult.Success
        def __init__(self, success: _Optional[_Union[ExecReply.ContextResult.Success, _Mapping]] = ...) -> None: ...
    class ShellEvent(_message.Message):
        __slots__ = ("stdout", "stderr", "exit", "start")
        class Exit(_message.Message):
            __slots__ = ("code",)
            CODE_FIELD_NUMBER: _ClassVar[int]
            code: int
            def __init__(self, code: _Optional[int] = ...) -> None: ...
        STDOUT_FIELD_NUMBER: _ClassVar[int]
        STDERR_FIELD_NUMBER: _ClassVar[int]
        EXIT_FIELD_NUMBER: _ClassVar[int]
        START_FIELD_NUMBER: _ClassVar[int]
        stdout: TextValue
        stderr: TextValue
        exit: ExecReply.ShellEvent.Exit
        start: Empty
        def __init__(self, stdout: _Optional[_Union[TextValue, _Mapping]] = ..., stderr: _Optional[_Union[TextValue, _Mapping]] = ..., exit: _Optional[_Union[ExecReply.ShellEvent.Exit, _Mapping]] = ..., start: _Optional[_Union[Empty, _Mapping]] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    EXEC_ID_FIELD_NUMBER: _ClassVar[int]
    SHELL_FIELD_NUMBER: _ClassVar[int]
    WRITE_FIELD_NUMBER: _ClassVar[int]
    DELETE_FIELD_NUMBER: _ClassVar[int]
    GREP_FIELD_NUMBER: _ClassVar[int]
    READ_FIELD_NUMBER: _ClassVar[int]
    LS_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    MCP_FIELD_NUMBER: _ClassVar[int]
    SHELL_STREAM_FIELD_NUMBER: _ClassVar[int]
    BACKGROUND_SHELL_FIELD_NUMBER: _ClassVar[int]
    LIST_RESOURCES_FIELD_NUMBER: _ClassVar[int]
    READ_RESOURCE_FIELD_NUMBER: _ClassVar[int]
    FETCH_FIELD_NUMBER: _ClassVar[int]
    RECORD_SCREEN_FIELD_NUMBER: _ClassVar[int]
    COMPUTER_USE_FIELD_NUMBER: _ClassVar[int]
    SHELL_STDIN_FIELD_NUMBER: _ClassVar[int]
    id: int
    exec_id: str
    shell: ExecReply.Outcome
    write: ExecReply.Outcome
    delete: ExecReply.Outcome
    grep: ExecReply.Outcome
    read: ExecReply.Outcome
    ls: ExecReply.Outcome
    diagnostics: ExecReply.Outcome
    context: ExecReply.ContextResult
    mcp: ExecReply.Outcome
    shell_stream: ExecReply.ShellEvent
    background_shell: ExecReply.Outcome
    list_resources: ExecReply.Outcome
    read_resource: ExecReply.Outcome
    fetch: ExecReply.Outcome
    record_screen: ExecReply.Outcome
    computer_use: ExecReply.Outcome
    shell_stdin: ExecReply.Outcome
    def __init__(self, id: _Optional[int] = ..., exec_id: _Optional[str] = ..., shell: _Optional[_Union[ExecReply.Outcome, _Mapping]] = ..., write: _Optional[_Union[ExecReply.Outcome, _Mapping]] = ..., delete: _Optional[_Union[ExecReply.Outcome, _Mapping]] = ..., grep: _Optional[_Union[ExecReply.Outcome, _Mapping]] = ..., read: _Optional[_Union[ExecReply.Outcome, _Mapping]] = ..., ls: _Optional[_Union[ExecReply.Outcome, _Mapping]] = ..., diagnostics: _Optional[_Union[ExecReply.Outcome, _Mapping]] = ..., context: _Optional[_Union[ExecReply.ContextResult, _Mapping]] = ..., mcp: _Optional[_Union[ExecReply.Outcome, _Mapping]] = ..., shell_stream: _Optional[_Union[ExecReply.ShellEvent, _Mapping]] = ..., background_shell: _Optional[_Union[ExecReply.Outcome, _Mapping]] = ..., list_resources: _Optional[_Union[ExecReply.Outcome, _Mapping]] = ..., read_resource: _Optional[_Union[ExecReply.Outcome, _Mapping]] = ..., fetch: _Optional[_Union[ExecReply.Outcome, _Mapping]] = ..., record_screen: _Optional[_Union[ExecReply.Outcome, _Mapping]] = ..., computer_use: _Optional[_Union[ExecReply.Outcome, _Mapping]] = ..., shell_stdin: _Optional[_Union[ExecReply.Outcome, _Mapping]] = ...) -> None: ...

class ExecSuccess(_message.Message):
    __slots__ = ()
    class Read(_message.Message):
        __slots__ = ("content", "lines", "size", "truncated")
        CONTENT_FIELD_NUMBER: _ClassVar[int]
        LINES_FIELD_NUMBER: _ClassVar[int]
        SIZE_FIELD_NUMBER: _ClassVar[int]
        TRUNCATED_FIELD_NUMBER: _ClassVar[int]
        content: str
        lines: int
        size: int
        truncated: bool
        def __init__(self, content: _Optional[str] = ..., lines: _Optional[int] = ..., size: _Optional[int] = ..., truncated: _Optional[bool] = ...) -> None: ...
    class Write(_message.Message):
        __slots__ = ("lines", "size")
        LINES_FIELD_NUMBER: _ClassVar[int]
        SIZE_FIELD_NUMBER: _ClassVar[int]
        lines: int
        size: int
        def __init__(self, lines: _Optional[int] = ..., size: _Optional[int] = ...) -> None: ...
    class Delete(_message.Message):
        __slots__ = ("size",)
        SIZE_FIELD_NUMBER: _ClassVar[int]
        size: int
        def __init__(self, size: _Optional[int] = ...) -> None: ...
    class Ls(_message.Message):
        __slots__ = ("root",)
        class Node(_message.Message):
            __slots__ = ("path", "directories", "files", "listed", "file_count")
            PATH_FIELD_NUMBER: _ClassVar[int]
            DIRECTORIES_FIELD_NUMBER: _ClassVar[int]
            FILES_FIELD_NUMBER: _ClassVar[int]
            LISTED_FIELD_NUMBER: _ClassVar[int]
            FILE_COUNT_FIELD_NUMBER: _ClassVar[int]
            path: str
            directories: _containers.RepeatedCompositeFieldContainer[ExecSuccess.Ls.Node]
            files: _containers.RepeatedCompositeFieldContainer[TextValue]
            listed: bool
            file_count: int
            def __init__(self, path: _Optional[str] = ..., directories: _Optional[_Iterable[_Union[ExecSuccess.Ls.Node, _Mapping]]] = ..., files: _Optional[_Iterable[_Union[TextValue, _Mapping]]] = ..., listed: _Optional[bool] = ..., file_count: _Optional[int] = ...) -> None: ...
        ROOT_FIELD_NUMBER: _ClassVar[int]
        root: ExecSuccess.Ls.Node
        def __init__(self, root: _Optional[_Union[ExecSuccess.Ls.Node, _Mapping]] = ...) -> None: ...
    class Grep(_message.Message):
        __slots__ = ("output_mode", "workspace")
        class Count(_message.Message):
            __slots__ = ("file", "count")
            FILE_FIELD_NUMBER: _ClassVar[int]
            COUNT_FIELD_NUMBER: _ClassVar[int]
            file: str
            count: int
            def __init__(self, file: _Optional[str] = ..., count: _Optional[int] = ...) -> None: ...
        class Counts(_message.Message):
            __slots__ = ("counts", "files", "matches")
            COUNTS_FIELD_NUMBER: _ClassVar[int]
            FILES_FIELD_NUMBER: _ClassVar[int]
            MATCHES_FIELD_NUMBER: _ClassVar[int]
            counts: _containers.RepeatedCompositeFieldContainer[ExecSuccess.Grep.Count]
            files: int
            matches: int
            def __init__(self, counts: _Optional[_Iterable[_Union[ExecSuccess.Grep.Count, _Mapping]]] = ..., files: _Optional[int] = ..., matches: _Optional[int] = ...) -> None: ...
        class Files(_message.Message):
            __slots__ = ("files", "total")
            FILES_FIELD_NUMBER: _ClassVar[int]
            TOTAL_FIELD_NUMBER: _ClassVar[int]
            files: _containers.RepeatedScalarFieldContainer[str]
            total: int
            def __init__(self, files: _Optional[_Iterable[str]] = ..., total: _Optional[int] = ...) -> None: ...
        class Line(_message.Message):
            __slots__ = ("number", "text")
            NUMBER_FIELD_NUMBER: _ClassVar[int]
            TEXT_FIELD_NUMBER: _ClassVar[int]
            number: int
            text: str
            def __init__(self, number: _Optional[int] = ..., text: _Optional[str] = ...) -> None: ...
        class Lines(_message.Message):
            __slots__ = ("file", "lines")
            FILE_FIELD_NUMBER: _ClassVar[int]
            LINES_FIELD_NUMBER: _ClassVar[int]
            file: str
            lines: _containers.RepeatedCompositeFieldContainer[ExecSuccess.Grep.Line]
            def __init__(self, file: _Optional[str] = ..., lines: _Optional[_Iterable[_Union[ExecSuccess.Grep.Line, _Mapping]]] = ...) -> None: ...
        class Content(_message.Message):
            __slots__ = ("files",)
            FILES_FIELD_NUMBER: _ClassVar[int]
            files: _containers.RepeatedCompositeFieldContainer[ExecSuccess.Grep.Lines]
            def __init__(self, files: _Optional[_Iterable[_Union[ExecSuccess.Grep.Lines, _Mapping]]] = ...) -> None: ...
        class Result(_message.Message):
            __slots__ = ("counts", "files", "content")
            COUNTS_FIELD_NUMBER: _ClassVar[int]
            FILES_FIELD_NUMBER: _ClassVar[int]
            CONTENT_FIELD_NUMBER: _ClassVar[int]
            counts: ExecSuccess.Grep.Counts
            files: ExecSuccess.Grep.Files
            content: ExecSuccess.Grep.Content
            def __init__(self, counts: _Optional[_Union[ExecSuccess.Grep.Counts, _Mapping]] = ..., files: _Optional[_Union[ExecSuccess.Grep.Files, _Mapping]] = ..., content: _Optional[_Union[ExecSuccess.Grep.Content, _Mapping]] = ...) -> None: ...
        class Workspace(_message.Message):
            __slots__ = ("path", "result")
            PATH_FIELD_NUMBER: _ClassVar[int]
            RESULT_FIELD_NUMBER: _ClassVar[int]
            path: str
            result: ExecSuccess.Grep.Result
            def __init__(self, path: _Optional[str] = ..., result: _Optional[_Union[ExecSuccess.Grep.Result, _Mapping]] = ...) -> None: ...
        OUTPUT_MODE_FIELD_NUMBER: _ClassVar[int]
        WORKSPACE_FIELD_NUMBER: _ClassVar[int]
        output_mode: str
        workspace: ExecSuccess.Grep.Workspace
        def __init__(self, output_mode: _Optional[str] = ..., workspace: _Optional[_Union[ExecSuccess.Grep.Workspace, _Mapping]] = ...) -> None: ...
    class Shell(_message.Message):
        __slots__ = ("exit_code", "stdout", "stderr", "milliseconds")
        EXIT_CODE_FIELD_NUMBER: _ClassVar[int]
        STDOUT_FIELD_NUMBER: _ClassVar[int]
        STDERR_FIELD_NUMBER: _ClassVar[int]
        MILLISECONDS_FIELD_NUMBER: _ClassVar[int]
        exit_code: int
        stdout: str
        stderr: str
        milliseconds: int
        def __init__(self, exit_code: _Optional[int] = ..., stdout: _Optional[str] = ..., stderr: _Optional[str] = ..., milliseconds: _Optional[int] = ...) -> None: ...
    class Spawn(_message.Message):
        __slots__ = ("shell_id", "pid")
        SHELL_ID_FIELD_NUMBER: _ClassVar[int]
        PID_FIELD_NUMBER: _ClassVar[int]
        shell_id: int
        pid: int
        def __init__(self, shell_id: _Optional[int] = ..., pid: _Optional[int] = ...) -> None: ...
    class Resources(_message.Message):
        __slots__ = ("resources",)
        class Entry(_message.Message):
            __slots__ = ("uri", "server")
            URI_FIELD_NUMBER: _ClassVar[int]
            SERVER_FIELD_NUMBER: _ClassVar[int]
            uri: str
            server: str
            def __init__(self, uri: _Optional[str] = ..., server: _Optional[str] = ...) -> None: ...
        RESOURCES_FIELD_NUMBER: _ClassVar[int]
        resources: _containers.RepeatedCompositeFieldContainer[ExecSuccess.Resources.Entry]
        def __init__(self, resources: _Optional[_Iterable[_Union[ExecSuccess.Resources.Entry, _Mapping]]] = ...) -> None: ...
    class Resource(_message.Message):
        __slots__ = ("media_type", "text", "data")
        MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
        TEXT_FIELD_NUMBER: _ClassVar[int]
        DATA_FIELD_NUMBER: _ClassVar[int]
        media_type: str
        text: str
        data: bytes
        def __init__(self, media_type: _Optional[str] = ..., text: _Optional[str] = ..., data: _Optional[bytes] = ...) -> None: ...
    def __init__(self) -> None: ...

class Append(_message.Message):
    __slots__ = ("hex", "request_id", "number", "data")
    HEX_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    hex: str
    request_id: TextValue
    number: int
    data: bytes
    def __init__(self, hex: _Optional[str] = ..., request_id: _Optional[_Union[TextValue, _Mapping]] = ..., number: _Optional[int] = ..., data: _Optional[bytes] = ...) -> None: ...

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
    text: TextValue
    call: ToolCall
    thinking: TextValue
    def __init__(self, text: _Optional[_Union[TextValue, _Mapping]] = ..., call: _Optional[_Union[ToolCall, _Mapping]] = ..., thinking: _Optional[_Union[TextValue, _Mapping]] = ...) -> None: ...

class ToolCall(_message.Message):
    __slots__ = ("mcp",)
    class Mcp(_message.Message):
        __slots__ = ("args", "result")
        ARGS_FIELD_NUMBER: _ClassVar[int]
        RESULT_FIELD_NUMBER: _ClassVar[int]
        args: McpArgs
        result: McpResult
        def __init__(self, args: _Optional[_Union[McpArgs, _Mapping]] = ..., result: _Optional[_Union[McpResult, _Mapping]] = ...) -> None: ...
    MCP_FIELD_NUMBER: _ClassVar[int]
    mcp: ToolCall.Mcp
    def __init__(self, mcp: _Optional[_Union[ToolCall.Mcp, _Mapping]] = ...) -> None: ...

class McpArgs(_message.Message):
    __slots__ = ("name", "arguments", "call_id", "provider", "tool_name")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    TOOL_NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    arguments: _containers.RepeatedCompositeFieldContainer[Member]
    call_id: str
    provider: str
    tool_name: str
    def __init__(self, name: _Optional[str] = ..., arguments: _Optional[_Iterable[_Union[Member, _Mapping]]] = ..., call_id: _Optional[str] = ..., provider: _Optional[str] = ..., tool_name: _Optional[str] = ...) -> None: ...

class McpResult(_message.Message):
    __slots__ = ("success", "error", "rejected")
    class Image(_message.Message):
        __slots__ = ("data", "media_type")
        DATA_FIELD_NUMBER: _ClassVar[int]
        MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
        data: bytes
        media_type: str
        def __init__(self, data: _Optional[bytes] = ..., media_type: _Optional[str] = ...) -> None: ...
    class Part(_message.Message):
        __slots__ = ("text", "image")
        TEXT_FIELD_NUMBER: _ClassVar[int]
        IMAGE_FIELD_NUMBER: _ClassVar[int]
        text: TextValue
        image: McpResult.Image
        def __init__(self, text: _Optional[_Union[TextValue, _Mapping]] = ..., image: _Optional[_Union[McpResult.Image, _Mapping]] = ...) -> None: ...
    class Success(_message.Message):
        __slots__ = ("parts", "is_error")
        PARTS_FIELD_NUMBER: _ClassVar[int]
        IS_ERROR_FIELD_NUMBER: _ClassVar[int]
        parts: _containers.RepeatedCompositeFieldContainer[McpResult.Part]
        is_error: bool
        def __init__(self, parts: _Optional[_Iterable[_Union[McpResult.Part, _Mapping]]] = ..., is_error: _Optional[bool] = ...) -> None: ...
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    REJECTED_FIELD_NUMBER: _ClassVar[int]
    success: McpResult.Success
    error: TextValue
    rejected: TextValue
    def __init__(self, success: _Optional[_Union[McpResult.Success, _Mapping]] = ..., error: _Optional[_Union[TextValue, _Mapping]] = ..., rejected: _Optional[_Union[TextValue, _Mapping]] = ...) -> None: ...

class ServerMessage(_message.Message):
    __slots__ = ("update", "exec", "checkpoint", "kv", "query")
    UPDATE_FIELD_NUMBER: _ClassVar[int]
    EXEC_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    KV_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    update: Update
    exec: Exec
    checkpoint: State
    kv: Kv
    query: Query
    def __init__(self, update: _Optional[_Union[Update, _Mapping]] = ..., exec: _Optional[_Union[Exec, _Mapping]] = ..., checkpoint: _Optional[_Union[State, _Mapping]] = ..., kv: _Optional[_Union[Kv, _Mapping]] = ..., query: _Optional[_Union[Query, _Mapping]] = ...) -> None: ...

class Update(_message.Message):
    __slots__ = ("text", "call_started", "call_completed", "thinking", "partial_call", "tokens", "heartbeat", "turn_ended", "unknown_variant")
    class Call(_message.Message):
        __slots__ = ("call_id", "call")
        CALL_ID_FIELD_NUMBER: _ClassVar[int]
        CALL_FIELD_NUMBER: _ClassVar[int]
        call_id: str
        call: ToolCall
        def __init__(self, call_id: _Optional[str] = ..., call: _Optional[_Union[ToolCall, _Mapping]] = ...) -> None: ...
    class PartialCall(_message.Message):
        __slots__ = ("call_id", "call", "partial_arguments")
        CALL_ID_FIELD_NUMBER: _ClassVar[int]
        CALL_FIELD_NUMBER: _ClassVar[int]
        PARTIAL_ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
        call_id: str
        call: ToolCall
        partial_arguments: str
        def __init__(self, call_id: _Optional[str] = ..., call: _Optional[_Union[ToolCall, _Mapping]] = ..., partial_arguments: _Optional[str] = ...) -> None: ...
    class Count(_message.Message):
        __slots__ = ("tokens",)
        TOKENS_FIELD_NUMBER: _ClassVar[int]
        tokens: int
        def __init__(self, tokens: _Optional[int] = ...) -> None: ...
    class Ended(_message.Message):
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
    PARTIAL_CALL_FIELD_NUMBER: _ClassVar[int]
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    TURN_ENDED_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_VARIANT_FIELD_NUMBER: _ClassVar[int]
    text: TextValue
    call_started: Update.Call
    call_completed: Update.Call
    thinking: TextValue
    partial_call: Update.PartialCall
    tokens: Update.Count
    heartbeat: Empty
    turn_ended: Update.Ended
    unknown_variant: TextValue
    def __init__(self, text: _Optional[_Union[TextValue, _Mapping]] = ..., call_started: _Optional[_Union[Update.Call, _Mapping]] = ..., call_completed: _Optional[_Union[Update.Call, _Mapping]] = ..., thinking: _Optional[_Union[TextValue, _Mapping]] = ..., partial_call: _Optional[_Union[Update.PartialCall, _Mapping]] = ..., tokens: _Optional[_Union[Update.Count, _Mapping]] = ..., heartbeat: _Optional[_Union[Empty, _Mapping]] = ..., turn_ended: _Optional[_Union[Update.Ended, _Mapping]] = ..., unknown_variant: _Optional[_Union[TextValue, _Mapping]] = ...) -> None: ...

class Kv(_message.Message):
    __slots__ = ("id", "get", "set")
    ID_FIELD_NUMBER: _ClassVar[int]
    GET_FIELD_NUMBER: _ClassVar[int]
    SET_FIELD_NUMBER: _ClassVar[int]
    id: int
    get: Blob
    set: Blob
    def __init__(self, id: _Optional[int] = ..., get: _Optional[_Union[Blob, _Mapping]] = ..., set: _Optional[_Union[Blob, _Mapping]] = ...) -> None: ...

class Query(_message.Message):
    __slots__ = ("id", "web_search", "question", "switch_mode", "exa_search", "exa_fetch", "plan")
    class Plan(_message.Message):
        __slots__ = ("plan",)
        PLAN_FIELD_NUMBER: _ClassVar[int]
        plan: TextValue
        def __init__(self, plan: _Optional[_Union[TextValue, _Mapping]] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    WEB_SEARCH_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    SWITCH_MODE_FIELD_NUMBER: _ClassVar[int]
    EXA_SEARCH_FIELD_NUMBER: _ClassVar[int]
    EXA_FETCH_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    id: int
    web_search: Empty
    question: Empty
    switch_mode: Empty
    exa_search: Empty
    exa_fetch: Empty
    plan: Query.Plan
    def __init__(self, id: _Optional[int] = ..., web_search: _Optional[_Union[Empty, _Mapping]] = ..., question: _Optional[_Union[Empty, _Mapping]] = ..., switch_mode: _Optional[_Union[Empty, _Mapping]] = ..., exa_search: _Optional[_Union[Empty, _Mapping]] = ..., exa_fetch: _Optional[_Union[Empty, _Mapping]] = ..., plan: _Optional[_Union[Query.Plan, _Mapping]] = ...) -> None: ...

class Exec(_message.Message):
    __slots__ = ("id", "exec_id", "shell", "write", "delete", "grep", "read", "ls", "diagnostics", "context", "mcp", "shell_stream", "background_shell", "list_resources", "read_resource", "fetch", "record_screen", "computer_use", "shell_stdin", "unknown_variant")
    class Path(_message.Message):
        __slots__ = ("path",)
        PATH_FIELD_NUMBER: _ClassVar[int]
        path: str
        def __init__(self, path: _Optional[str] = ...) -> None: ...
    class Write(_message.Message):
        __slots__ = ("path", "text", "data")
        PATH_FIELD_NUMBER: _ClassVar[int]
        TEXT_FIELD_NUMBER: _ClassVar[int]
        DATA_FIELD_NUMBER: _ClassVar[int]
        path: str
        text: str
        data: bytes
        def __init__(self, path: _Optional[str] = ..., text: _Optional[str] = ..., data: _Optional[bytes] = ...) -> None: ...
    class Grep(_message.Message):
        __slots__ = ("pattern", "path", "glob", "output_mode", "ignore_case")
        PATTERN_FIELD_NUMBER: _ClassVar[int]
        PATH_FIELD_NUMBER: _ClassVar[int]
        GLOB_FIELD_NUMBER: _ClassVar[int]
        OUTPUT_MODE_FIELD_NUMBER: _ClassVar[int]
        IGNORE_CASE_FIELD_NUMBER: _ClassVar[int]
        pattern: str
        path: str
        glob: str
        output_mode: str
        ignore_case: bool
        def __init__(self, pattern: _Optional[str] = ..., path: _Optional[str] = ..., glob: _Optional[str] = ..., output_mode: _Optional[str] = ..., ignore_case: _Optional[bool] = ...) -> None: ...
    class Shell(_message.Message):
        __slots__ = ("command", "directory", "timeout_ms")
        COMMAND_FIELD_NUMBER: _ClassVar[int]
        DIRECTORY_FIELD_NUMBER: _ClassVar[int]
        TIMEOUT_MS_FIELD_NUMBER: _ClassVar[int]
        command: str
        directory: str
        timeout_ms: int
        def __init__(self, command: _Optional[str] = ..., directory: _Optional[str] = ..., timeout_ms: _Optional[int] = ...) -> None: ...
    class Stdin(_message.Message):
        __slots__ = ("shell_id", "text")
        SHELL_ID_FIELD_NUMBER: _ClassVar[int]
        TEXT_FIELD_NUMBER: _ClassVar[int]
        shell_id: int
        text: str
        def __init__(self, shell_id: _Optional[int] = ..., text: _Optional[str] = ...) -> None: ...
    class Fetch(_message.Message):
        __slots__ = ("url",)
        URL_FIELD_NUMBER: _ClassVar[int]
        url: str
        def __init__(self, url: _Optional[str] = ...) -> None: ...
    class Resource(_message.Message):
        __slots__ = ("server", "uri")
        SERVER_FIELD_NUMBER: _ClassVar[int]
        URI_FIELD_NUMBER: _ClassVar[int]
        server: str
        uri: str
        def __init__(self, server: _Optional[str] = ..., uri: _Optional[str] = ...) -> None: ...
    class Record(_message.Message):
        __slots__ = ("mode",)
        MODE_FIELD_NUMBER: _ClassVar[int]
        mode: int
        def __init__(self, mode: _Optional[int] = ...) -> None: ...
    class Use(_message.Message):
        __slots__ = ("actions",)
        class Step(_message.Message):
            __slots__ = ("type",)
            TYPE_FIELD_NUMBER: _ClassVar[int]
            type: TextValue
            def __init__(self, type: _Optional[_Union[TextValue, _Mapping]] = ...) -> None: ...
        ACTIONS_FIELD_NUMBER: _ClassVar[int]
        actions: _containers.RepeatedCompositeFieldContainer[Exec.Use.Step]
        def __init__(self, actions: _Optional[_Iterable[_Union[Exec.Use.Step, _Mapping]]] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    EXEC_ID_FIELD_NUMBER: _ClassVar[int]
    SHELL_FIELD_NUMBER: _ClassVar[int]
    WRITE_FIELD_NUMBER: _ClassVar[int]
    DELETE_FIELD_NUMBER: _ClassVar[int]
    GREP_FIELD_NUMBER: _ClassVar[int]
    READ_FIELD_NUMBER: _ClassVar[int]
    LS_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    MCP_FIELD_NUMBER: _ClassVar[int]
    SHELL_STREAM_FIELD_NUMBER: _ClassVar[int]
    BACKGROUND_SHELL_FIELD_NUMBER: _ClassVar[int]
    LIST_RESOURCES_FIELD_NUMBER: _ClassVar[int]
    READ_RESOURCE_FIELD_NUMBER: _ClassVar[int]
    FETCH_FIELD_NUMBER: _ClassVar[int]
    RECORD_SCREEN_FIELD_NUMBER: _ClassVar[int]
    COMPUTER_USE_FIELD_NUMBER: _ClassVar[int]
    SHELL_STDIN_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_VARIANT_FIELD_NUMBER: _ClassVar[int]
    id: int
    exec_id: str
    shell: Exec.Shell
    write: Exec.Write
    delete: Exec.Path
    grep: Exec.Grep
    read: Exec.Path
    ls: Exec.Path
    diagnostics: Exec.Path
    context: Empty
    mcp: McpArgs
    shell_stream: Exec.Shell
    background_shell: Exec.Shell
    list_resources: Exec.Resource
    read_resource: Exec.Resource
    fetch: Exec.Fetch
    record_screen: Exec.Record
    computer_use: Exec.Use
    shell_stdin: Exec.Stdin
    unknown_variant: Empty
    def __init__(self, id: _Optional[int] = ..., exec_id: _Optional[str] = ..., shell: _Optional[_Union[Exec.Shell, _Mapping]] = ..., write: _Optional[_Union[Exec.Write, _Mapping]] = ..., delete: _Optional[_Union[Exec.Path, _Mapping]] = ..., grep: _Optional[_Union[Exec.Grep, _Mapping]] = ..., read: _Optional[_Union[Exec.Path, _Mapping]] = ..., ls: _Optional[_Union[Exec.Path, _Mapping]] = ..., diagnostics: _Optional[_Union[Exec.Path, _Mapping]] = ..., context: _Optional[_Union[Empty, _Mapping]] = ..., mcp: _Optional[_Union[McpArgs, _Mapping]] = ..., shell_stream: _Optional[_Union[Exec.Shell, _Mapping]] = ..., background_shell: _Optional[_Union[Exec.Shell, _Mapping]] = ..., list_resources: _Optional[_Union[Exec.Resource, _Mapping]] = ..., read_resource: _Optional[_Union[Exec.Resource, _Mapping]] = ..., fetch: _Optional[_Union[Exec.Fetch, _Mapping]] = ..., record_screen: _Optional[_Union[Exec.Record, _Mapping]] = ..., computer_use: _Optional[_Union[Exec.Use, _Mapping]] = ..., shell_stdin: _Optional[_Union[Exec.Stdin, _Mapping]] = ..., unknown_variant: _Optional[_Union[Empty, _Mapping]] = ...) -> None: ...

class ErrorDetails(_message.Message):
    __slots__ = ("error",)
    ERROR_FIELD_NUMBER: _ClassVar[int]
    error: int
    def __init__(self, error: _Optional[int] = ...) -> None: ...
