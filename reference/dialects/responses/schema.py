"""The types of a Responses request body."""

from typing import Any, Literal

from msgspec import Struct

from reference.dialects import (
    Effort,
    LogprobCount,
    Probability,
    Temperature,
    TokenCount,
)
from reference.dialects.responses.search import (
    Action,
    SearchOptions,
)
from reference.model.request import (
    Json,
)


class Outcome(Struct, gc=False):
    """The `outcome` of a shell command."""

    type: str
    exit_code: int | None = None


class Part(Struct, gc=False):
    """A content part, or the output of one shell command, which has no `type`."""

    type: str | None = None
    text: str | None = None
    refusal: str | None = None
    image_url: str | None = None
    audio_url: str | None = None
    detail: str | None = None
    file_id: str | None = None
    file_url: str | None = None
    file_data: str | None = None
    filename: str | None = None
    prompt_cache_breakpoint: Json | None = None
    stdout: str = ""
    stderr: str = ""
    outcome: Outcome | None = None


class Environment(Struct):
    """The `environment` of a shell tool."""

    type: str
    skills: list[Json] | None = None


class ItemAction(Action):
    """The `action` of a web search, a `shell_call` or a `local_shell_call`."""

    commands: list[str] | None = None
    command: list[str] | None = None
    env: dict[str, str] | None = None
    timeout_ms: int | None = None
    max_output_length: int | None = None
    user: str | None = None
    working_directory: str | None = None


class InterpreterOutput(Struct, gc=False):
    """An element of the `outputs` of a `code_interpreter_call`."""

    logs: str = ""


class ToolSpec(SearchOptions, gc=False):
    """A tool declaration, or a `tool_choice` object."""

    type: str
    name: str | None = None
    namespace: str | None = None
    description: str | None = None
    parameters: Json | None = None
    output_schema: Json | None = None
    strict: bool | None = None
    format: Json | None = None
    allowed_callers: list[str] | None = None
    environment: Environment | str | None = None
    tools: list[ToolSpec] | None = None
    mode: Literal["auto", "required"] = "auto"  # a `tool_choice` object has this shape too


class Item(Struct, gc=False):
    """Any input item. It is not a tagged union, because a message may omit its type."""

    type: str = "message"
    role: Literal["user", "assistant", "system", "developer"] | None = None
    content: str | list[Part] | None = None
    phase: str | None = None
    id: str | None = None
    call_id: str | None = None
    name: str | None = None
    namespace: str | None = None
    arguments: str | Json | None = None
    input: str | None = None
    output: str | list[Part] | None = None
    summary: list[Part] | None = None
    encrypted_content: str | None = None
    action: ItemAction | None = None
    container_id: str | None = None
    outputs: list[InterpreterOutput] | None = None
    operation: Json | None = None
    status: str | None = None
    max_output_length: int | None = None
    reasoning: ReasoningOptions | None = None
    text: TextOptions | None = None
    tools: list[ToolSpec] | None = None


class ReasoningOptions(Struct):
    """The `reasoning` field."""

    effort: Effort | None = None
    summary: str | None = None
    mode: str | None = None
    experimental: Json | None = None


class Format(Struct):
    """The `text.format` field."""

    type: Literal["text", "json_object", "json_schema"]
    name: str = "response"
    description: str | None = None
    schema: Json | None = None
    strict: bool | None = None


class TextOptions(Struct):
    """The `text` field."""

    format: Format | None = None
    verbosity: str | None = None


class Body(Struct):
    """A Responses request body."""

    model: str
    input: str | list[Item] | None = None
    instructions: str | None = None
    tools: list[ToolSpec] | None = None
    tool_choice: Literal["auto", "none", "required"] | ToolSpec | None = None
    parallel_tool_calls: bool | None = None
    reasoning: ReasoningOptions | None = None
    text: TextOptions | None = None
    include: list[str] | None = None
    max_output_tokens: TokenCount | None = None
    temperature: Temperature | None = None
    top_p: Probability | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    max_tool_calls: TokenCount | None = None
    top_logprobs: LogprobCount | None = None
    service_tier: str | None = None
    prompt_cache_key: str | None = None
    prompt_cache_retention: str | None = None
    safety_identifier: str | None = None
    user: str | None = None
    previous_response_id: str | None = None
    conversation: Any = None
