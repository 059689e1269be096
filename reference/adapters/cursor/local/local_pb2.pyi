# Made by `tox -e protos` from local.proto, 7a7b0224a4c4536dee310ff743b5a034ded097348c126bca7377d4c3e17d2fe3.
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

class Request(_message.Message):
    __slots__ = ("id", "shell", "write", "delete", "grep", "read", "ls", "mcp", "shell_stream", "background_shell", "list_resources", "read_resource", "fetch", "record_screen", "computer_use", "shell_stdin")
    ID_FIELD_NUMBER: _ClassVar[int]
    SHELL_FIELD_NUMBER: _ClassVar[int]
    WRITE_FIELD_NUMBER: _ClassVar[int]
    DELETE_FIELD_NUMBER: _ClassVar[int]
    GREP_FIELD_NUMBER: _ClassVar[int]
    READ_FIELD_NUMBER: _ClassVar[int]
    LS_FIELD_NUMBER: _ClassVar[int]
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
    shell: Shell
    write: Write
    delete: Path
    grep: Grep
    read: Path
    ls: Path
    mcp: bytes
    shell_stream: Shell
    background_shell: Shell
    list_resources: Resource
    read_resource: Resource
    fetch: Fetch
    record_screen: RecordScreen
    computer_use: ComputerUse
    shell_stdin: Stdin
    def __init__(self, id: _Optional[int] = ..., shell: _Optional[_Union[Shell, _Mapping]] = ..., write: _Optional[_Union[Write, _Mapping]] = ..., delete: _Optional[_Union[Path, _Mapping]] = ..., grep: _Optional[_Union[Grep, _Mapping]] = ..., read: _Optional[_Union[Path, _Mapping]] = ..., ls: _Optional[_Union[Path, _Mapping]] = ..., mcp: _Optional[bytes] = ..., shell_stream: _Optional[_Union[Shell, _Mapping]] = ..., background_shell: _Optional[_Union[Shell, _Mapping]] = ..., list_resources: _Optional[_Union[Resource, _Mapping]] = ..., read_resource: _Optional[_Union[Resource, _Mapping]] = ..., fetch: _Optional[_Union[Fetch, _Mapping]] = ..., record_screen: _Optional[_Union[RecordScreen, _Mapping]] = ..., computer_use: _Optional[_Union[ComputerUse, _Mapping]] = ..., shell_stdin: _Optional[_Union[Stdin, _Mapping]] = ...) -> None: ...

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

class RecordScreen(_message.Message):
    __slots__ = ("mode", "tool_call_id", "save_as_filename")
    MODE_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALL_ID_FIELD_NUMBER: _ClassVar[int]
    SAVE_AS_FILENAME_FIELD_NUMBER: _ClassVar[int]
    mode: int
    tool_call_id: str
    save_as_filename: str
    def __init__(self, mode: _Optional[int] = ..., tool_call_id: _Optional[str] = ..., save_as_filename: _Optional[str] = ...) -> None: ...

class ComputerUse(_message.Message):
    __slots__ = ("tool_call_id", "actions")
    class Point(_message.Message):
        __slots__ = ("x", "y")
        X_FIELD_NUMBER: _ClassVar[int]
        Y_FIELD_NUMBER: _ClassVar[int]
        x: int
        y: int
        def __init__(self, x: _Optional[int] = ..., y: _Optional[int] = ...) -> None: ...
    class Move(_message.Message):
        __slots__ = ("coordinate",)
        COORDINATE_FIELD_NUMBER: _ClassVar[int]
        coordinate: ComputerUse.Point
        def __init__(self, coordinate: _Optional[_Union[ComputerUse.Point, _Mapping]] = ...) -> None: ...
    class Click(_message.Message):
        __slots__ = ("coordinate", "button", "count", "modifier_keys")
        COORDINATE_FIELD_NUMBER: _ClassVar[int]
        BUTTON_FIELD_NUMBER: _ClassVar[int]
        COUNT_FIELD_NUMBER: _ClassVar[int]
        MODIFIER_KEYS_FIELD_NUMBER: _ClassVar[int]
        coordinate: ComputerUse.Point
        button: int
        count: int
        modifier_keys: str
        def __init__(self, coordinate: _Optional[_Union[ComputerUse.Point, _Mapping]] = ..., button: _Optional[int] = ..., count: _Optional[int] = ..., modifier_keys: _Optional[str] = ...) -> None: ...
    class Button(_message.Message):
        __slots__ = ("button",)
        BUTTON_FIELD_NUMBER: _ClassVar[int]
        button: int
        def __init__(self, button: _Optional[int] = ...) -> None: ...
    class Drag(_message.Message):
        __slots__ = ("path", "button")
        PATH_FIELD_NUMBER: _ClassVar[int]
        BUTTON_FIELD_NUMBER: _ClassVar[int]
        path: _containers.RepeatedCompositeFieldContainer[ComputerUse.Point]
        button: int
        def __init__(self, path: _Optional[_Iterable[_Union[ComputerUse.Point, _Mapping]]] = ..., button: _Optional[int] = ...) -> None: ...
    class Scroll(_message.Message):
        __slots__ = ("coordinate", "direction", "amount", "modifier_keys")
        COORDINATE_FIELD_NUMBER: _ClassVar[int]
        DIRECTION_FIELD_NUMBER: _ClassVar[int]
        AMOUNT_FIELD_NUMBER: _ClassVar[int]
        MODIFIER_KEYS_FIELD_NUMBER: _ClassVar[int]
        coordinate: ComputerUse.Point
        direction: int
        amount: int
        modifier_keys: str
        def __init__(self, coordinate: _Optional[_Union[ComputerUse.Point, _Mapping]] = ..., direction: _Optional[int] = ..., amount: _Optional[int] = ..., modifier_keys: _Optional[str] = ...) -> None: ...
    class Type(_message.Message):
        __slots__ = ("text",)
        TEXT_FIELD_NUMBER: _ClassVar[int]
        text: str
        def __init__(self, text: _Optional[str] = ...) -> None: ...
    class Key(_message.Message):
        __slots__ = ("key", "hold_duration_ms")
        KEY_FIELD_NUMBER: _ClassVar[int]
        HOLD_DURATION_MS_FIELD_NUMBER: _ClassVar[int]
        key: str
        hold_duration_ms: int
        def __init__(self, key: _Optional[str] = ..., hold_duration_ms: _Optional[int] = ...) -> None: ...
    class Wait(_message.Message):
        __slots__ = ("duration_ms",)
        DURATION_MS_FIELD_NUMBER: _ClassVar[int]
        duration_ms: int
        def __init__(self, duration_ms: _Optional[int] = ...) -> None: ...
    class Action(_message.Message):
        __slots__ = ("mouse_move", "click", "mouse_down", "mouse_up", "drag", "scroll", "type", "key", "wait", "screenshot", "cursor_position")
        MOUSE_MOVE_FIELD_NUMBER: _ClassVar[int]
        CLICK_FIELD_NUMBER: _ClassVar[int]
        MOUSE_DOWN_FIELD_NUMBER: _ClassVar[int]
        MOUSE_UP_FIELD_NUMBER: _ClassVar[int]
        DRAG_FIELD_NUMBER: _ClassVar[int]
        SCROLL_FIELD_NUMBER: _ClassVar[int]
        TYPE_FIELD_NUMBER: _ClassVar[int]
        KEY_FIELD_NUMBER: _ClassVar[int]
        WAIT_FIELD_NUMBER: _ClassVar[int]
        SCREENSHOT_FIELD_NUMBER: _ClassVar[int]
        CURSOR_POSITION_FIELD_NUMBER: _ClassVar[int]
        mouse_move: ComputerUse.Move
        click: ComputerUse.Click
        mouse_down: ComputerUse.Button
        mouse_up: ComputerUse.Button
        drag: ComputerUse.Drag
        scroll: ComputerUse.Scroll
        type: ComputerUse.Type
        key: ComputerUse.Key
        wait: ComputerUse.Wait
        screenshot: Nothing
        cursor_position: Nothing
        def __init__(self, mouse_move: _Optional[_Union[ComputerUse.Move, _Mapping]] = ..., click: _Optional[_Union[ComputerUse.Click, _Mapping]] = ..., mouse_down: _Optional[_Union[ComputerUse.Button, _Mapping]] = ..., mouse_up: _Optional[_Union[ComputerUse.Button, _Mapping]] = ..., drag: _Optional[_Union[ComputerUse.Drag, _Mapping]] = ..., scroll: _Optional[_Union[ComputerUse.Scroll, _Mapping]] = ..., type: _Optional[_Union[ComputerUse.Type, _Mapping]] = ..., key: _Optional[_Union[ComputerUse.Key, _Mapping]] = ..., wait: _Optional[_Union[ComputerUse.Wait, _Mapping]] = ..., screenshot: _Optional[_Union[Nothing, _Mapping]] = ..., cursor_position: _Optional[_Union[Nothing, _Mapping]] = ...) -> None: ...
    TOOL_CALL_ID_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    tool_call_id: str
    actions: _containers.RepeatedCompositeFieldContainer[ComputerUse.Action]
    def __init__(self, tool_call_id: _Optional[str] = ..., actions: _Optional[_Iterable[_Union[ComputerUse.Action, _Mapping]]] = ...) -> None: ...

class ClientMessage(_message.Message):
    __slots__ = ("result",)
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: Result
    def __init__(self, result: _Optional[_Union[Result, _Mapping]] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("id", "exec_id", "shell", "write", "delete", "grep", "read", "ls", "mcp", "shell_stream", "background_shell", "list_resources", "read_resource", "fetch", "record_screen", "computer_use", "shell_stdin")
    ID_FIELD_NUMBER: _ClassVar[int]
    EXEC_ID_FIELD_NUMBER: _ClassVar[int]
    SHELL_FIELD_NUMBER: _ClassVar[int]
    WRITE_FIELD_NUMBER: _ClassVar[int]
    DELETE_FIELD_NUMBER: _ClassVar[int]
    GREP_FIELD_NUMBER: _ClassVar[int]
    READ_FIELD_NUMBER: _ClassVar[int]
    LS_FIELD_NUMBER: _ClassVar[int]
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
    shell: ShellResult
    write: WriteResult
    delete: DeleteResult
    grep: GrepResult
    read: ReadResult
    ls: LsResult
    mcp: bytes
    shell_stream: ShellEvent
    background_shell: SpawnResult
    list_resources: ResourceList
    read_resource: ResourceResult
    fetch: FetchResult
    record_screen: RecordScreenResult
    computer_use: ComputerUseResult
    shell_stdin: StdinResult
    def __init__(self, id: _Optional[int] = ..., exec_id: _Optional[str] = ..., shell: _Optional[_Union[ShellResult, _Mapping]] = ..., write: _Optional[_Union[WriteResult, _Mapping]] = ..., delete: _Optional[_Union[DeleteResult, _Mapping]] = ..., grep: _Optional[_Union[GrepResult, _Mapping]] = ..., read: _Optional[_Union[ReadResult, _Mapping]] = ..., ls: _Optional[_Union[LsResult, _Mapping]] = ..., mcp: _Optional[bytes] = ..., shell_stream: _Optional[_Union[ShellEvent, _Mapping]] = ..., background_shell: _Optional[_Union[SpawnResult, _Mapping]] = ..., list_resources: _Optional[_Union[ResourceList, _Mapping]] = ..., read_resource: _Optional[_Union[ResourceResult, _Mapping]] = ..., fetch: _Optional[_Union[FetchResult, _Mapping]] = ..., record_screen: _Optional[_Union[RecordScreenResult, _Mapping]] = ..., computer_use: _Optional[_Union[ComputerUseResult, _Mapping]] = ..., shell_stdin: _Optional[_Union[StdinResult, _Mapping]] = ...) -> None: ...

class ReadResult(_message.Message):
    __slots__ = ("success",)
    class Success(_message.Message):
        __slots__ = ("path", "content", "lines", "size", "truncated")
        PATH_FIELD_NUMBER: _ClassVar[int]
        CONTENT_FIELD_NUMBER: _ClassVar[int]
        LINES_FIELD_NUMBER: _ClassVar[int]
        SIZE_FIELD_NUMBER: _ClassVar[int]
        TRUNCATED_FIELD_NUMBER: _ClassVar[int]
        path: str
        content: str
        lines: int
        size: int
        truncated: bool
        def __init__(self, path: _Optional[str] = ..., content: _Optional[str] = ..., lines: _Optional[int] = ..., size: _Optional[int] = ..., truncated: _Optional[bool] = ...) -> None: ...
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    success: ReadResult.Success
    def __init__(self, success: _Optional[_Union[ReadResult.Success, _Mapping]] = ...) -> None: ...

class WriteResult(_message.Message):
    __slots__ = ("success",)
    class Success(_message.Message):
        __slots__ = ("path", "lines", "size")
        PATH_FIELD_NUMBER: _ClassVar[int]
        LINES_FIELD_NUMBER: _ClassVar[int]
        SIZE_FIELD_NUMBER: _ClassVar[int]
        path: str
        lines: int
        size: int
        def __init__(self, path: _Optional[str] = ..., lines: _Optional[int] = ..., size: _Optional[int] = ...) -> None: ...
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    success: WriteResult.Success
    def __init__(self, success: _Optional[_Union[WriteResult.Success, _Mapping]] = ...) -> None: ...

class DeleteResult(_message.Message):
    __slots__ = ("success",)
    class Success(_message.Message):
        __slots__ = ("path", "deleted", "size")
        PATH_FIELD_NUMBER: _ClassVar[int]
        DELETED_FIELD_NUMBER: _ClassVar[int]
        SIZE_FIELD_NUMBER: _ClassVar[int]
        path: str
        deleted: str
        size: int
        def __init__(self, path: _Optional[str] = ..., deleted: _Optional[str] = ..., size: _Optional[int] = ...) -> None: ...
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    success: DeleteResult.Success
    def __init__(self, success: _Optional[_Union[DeleteResult.Success, _Mapping]] = ...) -> None: ...

class LsResult(_message.Message):
    __slots__ = ("success",)
    class File(_message.Message):
        __slots__ = ("name",)
        NAME_FIELD_NUMBER: _ClassVar[int]
        name: str
        def __init__(self, name: _Optional[str] = ...) -> None: ...
    class Node(_message.Message):
        __slots__ = ("path", "directories", "files", "listed", "file_count")
        PATH_FIELD_NUMBER: _ClassVar[int]
        DIRECTORIES_FIELD_NUMBER: _ClassVar[int]
        FILES_FIELD_NUMBER: _ClassVar[int]
        LISTED_FIELD_NUMBER: _ClassVar[int]
        FILE_COUNT_FIELD_NUMBER: _ClassVar[int]
        path: str
        directories: _containers.RepeatedCompositeFieldContainer[LsResult.Node]
        files: _containers.RepeatedCompositeFieldContainer[LsResult.File]
        listed: bool
        file_count: int
        def __init__(self, path: _Optional[str] = ..., directories: _Optional[_Iterable[_Union[LsResult.Node, _Mapping]]] = ..., files: _Optional[_Iterable[_Union[LsResult.File, _Mapping]]] = ..., listed: _Optional[bool] = ..., file_count: _Optional[int] = ...) -> None: ...
    class Success(_message.Message):
        __slots__ = ("root",)
        ROOT_FIELD_NUMBER: _ClassVar[int]
        root: LsResult.Node
        def __init__(self, root: _Optional[_Union[LsResult.Node, _Mapping]] = ...) -> None: ...
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    success: LsResult.Success
    def __init__(self, success: _Optional[_Union[LsResult.Success, _Mapping]] = ...) -> None: ...

class GrepResult(_message.Message):
    __slots__ = ("success",)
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
        counts: _containers.RepeatedCompositeFieldContainer[GrepResult.Count]
        files: int
        matches: int
        def __init__(self, counts: _Optional[_Iterable[_Union[GrepResult.Count, _Mapping]]] = ..., files: _Optional[int] = ..., matches: _Optional[int] = ...) -> None: ...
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
    class FileLines(_message.Message):
        __slots__ = ("file", "lines")
        FILE_FIELD_NUMBER: _ClassVar[int]
        LINES_FIELD_NUMBER: _ClassVar[int]
        file: str
        lines: _containers.RepeatedCompositeFieldContainer[GrepResult.Line]
        def __init__(self, file: _Optional[str] = ..., lines: _Optional[_Iterable[_Union[GrepResult.Line, _Mapping]]] = ...) -> None: ...
    class Content(_message.Message):
        __slots__ = ("files",)
        FILES_FIELD_NUMBER: _ClassVar[int]
        files: _containers.RepeatedCompositeFieldContainer[GrepResult.FileLines]
        def __init__(self, files: _Optional[_Iterable[_Union[GrepResult.FileLines, _Mapping]]] = ...) -> None: ...
    class Found(_message.Message):
        __slots__ = ("counts", "files", "content")
        COUNTS_FIELD_NUMBER: _ClassVar[int]
        FILES_FIELD_NUMBER: _ClassVar[int]
        CONTENT_FIELD_NUMBER: _ClassVar[int]
        counts: GrepResult.Counts
        files: GrepResult.Files
        content: GrepResult.Content
        def __init__(self, counts: _Optional[_Union[GrepResult.Counts, _Mapping]] = ..., files: _Optional[_Union[GrepResult.Files, _Mapping]] = ..., content: _Optional[_Union[GrepResult.Content, _Mapping]] = ...) -> None: ...
    class Success(_message.Message):
        __slots__ = ("pattern", "path", "output_mode", "workspaces")
        class WorkspacesEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: GrepResult.Found
            def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[GrepResult.Found, _Mapping]] = ...) -> None: ...
        PATTERN_FIELD_NUMBER: _ClassVar[int]
        PATH_FIELD_NUMBER: _ClassVar[int]
        OUTPUT_MODE_FIELD_NUMBER: _ClassVar[int]
        WORKSPACES_FIELD_NUMBER: _ClassVar[int]
        pattern: str
        path: str
        output_mode: str
        workspaces: _containers.MessageMap[str, GrepResult.Found]
        def __init__(self, pattern: _Optional[str] = ..., path: _Optional[str] = ..., output_mode: _Optional[str] = ..., workspaces: _Optional[_Mapping[str, GrepResult.Found]] = ...) -> None: ...
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    success: GrepResult.Success
    def __init__(self, success: _Optional[_Union[GrepResult.Success, _Mapping]] = ...) -> None: ...

class ShellResult(_message.Message):
    __slots__ = ("success", "failure")
    class Outcome(_message.Message):
        __slots__ = ("command", "directory", "exit_code", "stdout", "stderr", "milliseconds")
        COMMAND_FIELD_NUMBER: _ClassVar[int]
        DIRECTORY_FIELD_NUMBER: _ClassVar[int]
        EXIT_CODE_FIELD_NUMBER: _ClassVar[int]
        STDOUT_FIELD_NUMBER: _ClassVar[int]
        STDERR_FIELD_NUMBER: _ClassVar[int]
        MILLISECONDS_FIELD_NUMBER: _ClassVar[int]
        command: str
        directory: str
        exit_code: int
        stdout: str
        stderr: str
        milliseconds: int
        def __init__(self, command: _Optional[str] = ..., directory: _Optional[str] = ..., exit_code: _Optional[int] = ..., stdout: _Optional[str] = ..., stderr: _Optional[str] = ..., milliseconds: _Optional[int] = ...) -> None: ...
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    success: ShellResult.Outcome
    failure: ShellResult.Outcome
    def __init__(self, success: _Optional[_Union[ShellResult.Outcome, _Mapping]] = ..., failure: _Optional[_Union[ShellResult.Outcome, _Mapping]] = ...) -> None: ...

class ShellEvent(_message.Message):
    __slots__ = ("stdout", "stderr", "exit", "start")
    class Output(_message.Message):
        __slots__ = ("text",)
        TEXT_FIELD_NUMBER: _ClassVar[int]
        text: str
        def __init__(self, text: _Optional[str] = ...) -> None: ...
    class Exit(_message.Message):
        __slots__ = ("code", "directory")
        CODE_FIELD_NUMBER: _ClassVar[int]
        DIRECTORY_FIELD_NUMBER: _ClassVar[int]
        code: int
        directory: str
        def __init__(self, code: _Optional[int] = ..., directory: _Optional[str] = ...) -> None: ...
    STDOUT_FIELD_NUMBER: _ClassVar[int]
    STDERR_FIELD_NUMBER: _ClassVar[int]
    EXIT_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    stdout: ShellEvent.Output
    stderr: ShellEvent.Output
    exit: ShellEvent.Exit
    start: Nothing
    def __init__(self, stdout: _Optional[_Union[ShellEvent.Output, _Mapping]] = ..., stderr: _Optional[_Union[ShellEvent.Output, _Mapping]] = ..., exit: _Optional[_Union[ShellEvent.Exit, _Mapping]] = ..., start: _Optional[_Union[Nothing, _Mapping]] = ...) -> None: ...

class SpawnResult(_message.Message):
    __slots__ = ("success",)
    class Success(_message.Message):
        __slots__ = ("shell_id", "command", "directory", "pid")
        SHELL_ID_FIELD_NUMBER: _ClassVar[int]
        COMMAND_FIELD_NUMBER: _ClassVar[int]
        DIRECTORY_FIELD_NUMBER: _ClassVar[int]
        PID_FIELD_NUMBER: _ClassVar[int]
        shell_id: int
        command: str
        directory: str
        pid: int
        def __init__(self, shell_id: _Optional[int] = ..., command: _Optional[str] = ..., directory: _Optional[str] = ..., pid: _Optional[int] = ...) -> None: ...
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    success: SpawnResult.Success
    def __init__(self, success: _Optional[_Union[SpawnResult.Success, _Mapping]] = ...) -> None: ...

class StdinResult(_message.Message):
    __slots__ = ("success",)
    class Success(_message.Message):
        __slots__ = ("shell_id",)
        SHELL_ID_FIELD_NUMBER: _ClassVar[int]
        shell_id: int
        def __init__(self, shell_id: _Optional[int] = ...) -> None: ...
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    success: StdinResult.Success
    def __init__(self, success: _Optional[_Union[StdinResult.Success, _Mapping]] = ...) -> None: ...

class FetchResult(_message.Message):
    __slots__ = ("success",)
    class Success(_message.Message):
        __slots__ = ("url", "content", "status", "content_type")
        URL_FIELD_NUMBER: _ClassVar[int]
        CONTENT_FIELD_NUMBER: _ClassVar[int]
        STATUS_FIELD_NUMBER: _ClassVar[int]
        CONTENT_TYPE_FIELD_NUMBER: _ClassVar[int]
        url: str
        content: str
        status: int
        content_type: str
        def __init__(self, url: _Optional[str] = ..., content: _Optional[str] = ..., status: _Optional[int] = ..., content_type: _Optional[str] = ...) -> None: ...
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    success: FetchResult.Success
    def __init__(self, success: _Optional[_Union[FetchResult.Success, _Mapping]] = ...) -> None: ...

class ResourceList(_message.Message):
    __slots__ = ("success",)
    class Entry(_message.Message):
        __slots__ = ("uri", "name", "description", "media_type", "server")
        URI_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
        MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
        SERVER_FIELD_NUMBER: _ClassVar[int]
        uri: str
        name: str
        description: str
        media_type: str
        server: str
        def __init__(self, uri: _Optional[str] = ..., name: _Optional[str] = ..., description: _Optional[str] = ..., media_type: _Optional[str] = ..., server: _Optional[str] = ...) -> None: ...
    class Success(_message.Message):
        __slots__ = ("resources",)
        RESOURCES_FIELD_NUMBER: _ClassVar[int]
        resources: _containers.RepeatedCompositeFieldContainer[ResourceList.Entry]
        def __init__(self, resources: _Optional[_Iterable[_Union[ResourceList.Entry, _Mapping]]] = ...) -> None: ...
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    success: ResourceList.Success
    def __init__(self, success: _Optional[_Union[ResourceList.Success, _Mapping]] = ...) -> None: ...

class ResourceResult(_message.Message):
    __slots__ = ("success",)
    class Success(_message.Message):
        __slots__ = ("uri", "media_type", "text", "data")
        URI_FIELD_NUMBER: _ClassVar[int]
        MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
        TEXT_FIELD_NUMBER: _ClassVar[int]
        DATA_FIELD_NUMBER: _ClassVar[int]
        uri: str
        media_type: str
        text: str
        data: bytes
        def __init__(self, uri: _Optional[str] = ..., media_type: _Optional[str] = ..., text: _Optional[str] = ..., data: _Optional[bytes] = ...) -> None: ...
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    success: ResourceResult.Success
    def __init__(self, success: _Optional[_Union[ResourceResult.Success, _Mapping]] = ...) -> None: ...

class RecordScreenResult(_message.Message):
    __slots__ = ("start_success", "save_success", "discard_success", "failure")
    class Started(_message.Message):
        __slots__ = ("was_prior_recording_cancelled", "was_save_as_filename_ignored")
        WAS_PRIOR_RECORDING_CANCELLED_FIELD_NUMBER: _ClassVar[int]
        WAS_SAVE_AS_FILENAME_IGNORED_FIELD_NUMBER: _ClassVar[int]
        was_prior_recording_cancelled: bool
        was_save_as_filename_ignored: bool
        def __init__(self, was_prior_recording_cancelled: _Optional[bool] = ..., was_save_as_filename_ignored: _Optional[bool] = ...) -> None: ...
    class Saved(_message.Message):
        __slots__ = ("path", "recording_duration_ms")
        PATH_FIELD_NUMBER: _ClassVar[int]
        RECORDING_DURATION_MS_FIELD_NUMBER: _ClassVar[int]
        path: str
        recording_duration_ms: int
        def __init__(self, path: _Optional[str] = ..., recording_duration_ms: _Optional[int] = ...) -> None: ...
    class Failure(_message.Message):
        __slots__ = ("error",)
        ERROR_FIELD_NUMBER: _ClassVar[int]
        error: str
        def __init__(self, error: _Optional[str] = ...) -> None: ...
    START_SUCCESS_FIELD_NUMBER: _ClassVar[int]
    SAVE_SUCCESS_FIELD_NUMBER: _ClassVar[int]
    DISCARD_SUCCESS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    start_success: RecordScreenResult.Started
    save_success: RecordScreenResult.Saved
    discard_success: Nothing
    failure: RecordScreenResult.Failure
    def __init__(self, start_success: _Optional[_Union[RecordScreenResult.Started, _Mapping]] = ..., save_success: _Optional[_Union[RecordScreenResult.Saved, _Mapping]] = ..., discard_success: _Optional[_Union[Nothing, _Mapping]] = ..., failure: _Optional[_Union[RecordScreenResult.Failure, _Mapping]] = ...) -> None: ...

class ComputerUseResult(_message.Message):
    __slots__ = ("success",)
    class Success(_message.Message):
        __slots__ = ("action_count", "duration_ms", "screenshot", "log", "screenshot_path")
        ACTION_COUNT_FIELD_NUMBER: _ClassVar[int]
        DURATION_MS_FIELD_NUMBER: _ClassVar[int]
        SCREENSHOT_FIELD_NUMBER: _ClassVar[int]
        LOG_FIELD_NUMBER: _ClassVar[int]
        SCREENSHOT_PATH_FIELD_NUMBER: _ClassVar[int]
        action_count: int
        duration_ms: int
        screenshot: str
        log: str
        screenshot_path: str
        def __init__(self, action_count: _Optional[int] = ..., duration_ms: _Optional[int] = ..., screenshot: _Optional[str] = ..., log: _Optional[str] = ..., screenshot_path: _Optional[str] = ...) -> None: ...
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    success: ComputerUseResult.Success
    def __init__(self, success: _Optional[_Union[ComputerUseResult.Success, _Mapping]] = ...) -> None: ...
