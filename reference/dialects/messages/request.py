"""Parsing of a Messages request."""

from typing import Literal

from msgspec import Struct

from reference.dialects import (
    Effort,
    Fields,
    Probability,
    Temperature,
    TokenCount,
    build_file_id_error,
    build_unknown_type_error,
    get_unknown_fields,
    normalize_tier,
    require_field,
)
from reference.dialects.messages.client_tools import get_tool_definition
from reference.dialects.messages.search import SearchOptions, read_search_tool
from reference.model import envelope
from reference.model.effort import get_effort_for_budget
from reference.model.errors import build_unsupported_error
from reference.model.events import SearchCall
from reference.model.events import Source as WebPage
from reference.model.json_codec import decode_client_json, encode_text
from reference.model.request import (
    Assistant,
    Content,
    File,
    Image,
    Json,
    Message,
    Origin,
    OutputFormat,
    PastSearch,
    Reasoning,
    Request,
    State,
    System,
    Text,
    ToolCall,
    ToolChoice,
    ToolResult,
    ToolResults,
    User,
)
from reference.model.search import describe_search
from reference.model.tools import ToolRegistry, check_direct_caller

# A signature in this dialect is Anthropic's unless it is in the proxy's envelope.
NATIVE_ISSUER = "anthropic"
HINT_FIELDS = ("context_management", "diagnostics", "server_timeout_minutes", "speed", "stream")
_TOOL_CHOICE_MODES: dict[str, Literal["auto", "none", "required"]] = {
    "auto": "auto",
    "none": "none",
    "any": "required",
}


class Source(Struct, gc=False):
    """The `source` of an image or document block."""

    type: Literal["base64", "url", "text", "content", "file"]
    media_type: str | None = None
    data: str | None = None
    url: str | None = None
    content: str | list[Block] | None = None


class _ToolError(Struct, gc=False):
    error_code: str = "unavailable"


class Block(Struct, gc=False):
    """A content block of any type."""

    type: str
    text: str | None = None
    source: Source | str | None = None
    title: str | None = None
    context: str | None = None
    citations: Json | list[Json] | None = None
    id: str | None = None
    name: str | None = None
    input: Json | None = None
    tool_use_id: str | None = None
    tool_name: str | None = None
    content: str | list[Block] | _ToolError | None = None
    url: str | None = None
    is_error: bool | None = None
    thinking: str = ""
    signature: str | None = None
    data: str | None = None
    cache_control: Json | None = None


class Turn(Struct, gc=False):
    """One entry of `messages`."""

    role: Literal["user", "assistant", "system"]
    content: str | list[Block] | None = None
    clear_at: str | None = None
    output_config: OutputConfig | None = None


class ToolSpec(SearchOptions, gc=False):
    """One entry of `tools`."""

    name: str
    type: str | None = None
    description: str | None = None
    input_schema: Json | None = None
    input_examples: list[Json] | None = None
    max_characters: int | None = None
    allowed_callers: list[str] | None = None
    strict: bool | None = None
    cache_control: Json | None = None


class Choice(Struct):
    """The `tool_choice` field."""

    type: Literal["auto", "any", "none", "tool"] = "auto"
    name: str | None = None
    disable_parallel_tool_use: bool | None = None


class Thinking(Struct):
    """The `thinking` field."""

    type: Literal["enabled", "adaptive", "between_tools", "disabled"]
    budget_tokens: TokenCount | None = None
    display: str | None = None


class Format(Struct):
    """A JSON Schema output format."""

    schema: Json


class OutputConfig(Struct):
    """The `output_config` field."""

    effort: Effort | None = None
    format: Format | None = None


class Metadata(Struct):
    """The `metadata` field."""

    user_id: str | None = None


class Body(Struct):
    """A Messages request body."""

    model: str
    messages: list[Turn]
    max_tokens: TokenCount | None = None
    system: str | list[Block] | None = None
    tools: list[ToolSpec] | None = None
    tool_choice: Choice | None = None
    thinking: Thinking | None = None
    output_config: OutputConfig | None = None
    output_format: Format | None = None
    temperature: Temperature | None = None
    top_p: Probability | None = None
    top_k: int | None = None
    stop_sequences: list[str] | None = None
    metadata: Metadata | None = None
    service_tier: str | None = None
    cache_control: Json | None = None


KNOWN_FIELDS = frozenset((*Body.__struct_fields__, *HINT_FIELDS))


def read_request(data: bytes, fields: Fields, tool_registry: ToolRegistry) -> Request:
    """Return the neutral request for the body `data`, and declare its tools in `tool_registry`."""
    body = decode_client_json(data, Body)
    choice, web_search = body.tool_choice or Choice(), None
    for index, tool in enumerate(body.tools or ()):
        check_direct_caller(tool.allowed_callers)
        if (tool.type or "").startswith("web_search_"):
            is_forced = choice.type == "tool" and choice.name == tool.name
            web_search = read_search_tool(tool, is_forced=is_forced)
            choice.type = "auto" if is_forced else choice.type
            continue
        if tool.type not in (None, "custom"):
            _define_client_tool(tool)
        schema = require_field(tool.input_schema, f"tools[{index}].input_schema")
        tool_registry.declare_tool(
            Origin(tool.name), _describe_tool(tool), schema, tool.strict, tool.cache_control
        )
    messages: list[Message] = []
    config = body.output_config or OutputConfig()
    for index, turn in enumerate(body.messages):
        if turn.output_config:
            config.effort = turn.output_config.effort or config.effort
        is_cleared = turn.clear_at == "next_user_message" and any(
            later_turn.role == "user" for later_turn in body.messages[index + 1 :]
        )
        if not is_cleared:
            messages += _read_turn(turn, f"messages[{index}].content", tool_registry)
    output_format, thinking = config.format or body.output_format, body.thinking
    is_thinking_enabled = thinking is not None and thinking.type != "disabled"
    return Request(
        model=body.model,
        system=_read_texts(body.system or [], "system"),
        messages=messages,
        tool_choice=(
            tool_registry.resolve_choice(require_field(choice.name, "tool_choice.name"))
            if choice.type == "tool"
            else ToolChoice(_TOOL_CHOICE_MODES[choice.type])
        ),
        web_search=web_search,
        parallel_tool_calls=False if choice.disable_parallel_tool_use else None,
        format=OutputFormat(output_format.schema) if output_format else None,
        max_output_tokens=body.max_tokens,
        temperature=body.temperature,
        top_p=body.top_p,
        top_k=body.top_k,
        stop=body.stop_sequences or None,
        effort=_read_effort(thinking, config.effort),
        thinking_budget=thinking.budget_tokens if thinking and is_thinking_enabled else None,
        hide_reasoning=thinking is not None
        and (not is_thinking_enabled or thinking.display == "omitted"),
        service_tier=normalize_tier(body.service_tier),
        cache_key="" if body.cache_control else None,
        user=body.metadata.user_id if body.metadata else None,
        carries_state=is_thinking_enabled,
        extra=get_unknown_fields(fields, KNOWN_FIELDS),
    )


def _define_client_tool(tool: ToolSpec) -> None:
    """Set the description and schema that the type of `tool` implies. Raises a 400 if unknown."""
    definition = get_tool_definition(tool.type or "")
    if definition is None:
        raise build_unsupported_error(tool.type or "", "only Anthropic implements this tool")
    tool.description, tool.input_schema = definition
    if tool.max_characters:
        tool.description += f" A view is truncated to {tool.max_characters} characters."


def _describe_tool(tool: ToolSpec) -> str | None:
    """Return the description of `tool` with its input examples, which no other wire has."""
    if not tool.input_examples:
        return tool.description
    examples = "\n".join(map(encode_text, tool.input_examples))
    return f"{tool.description or ''}\n\nExample inputs:\n{examples}".lstrip()


def _read_effort(thinking: Thinking | None, effort: str | None) -> str | None:
    if thinking is None:
        return effort
    if thinking.type == "disabled":
        return "none"
    budget = thinking.budget_tokens
    return effort or (get_effort_for_budget(budget) if budget else "high")


def _convert_to_blocks(content: str | list[Block]) -> list[Block]:
    return [Block("text", content)] if isinstance(content, str) else content


def _read_turn(turn: Turn, path: str, tool_registry: ToolRegistry) -> list[Message]:
    if turn.role == "system":
        return [System(_read_texts(turn.content or [], path))]
    turn_blocks = _convert_to_blocks(require_field(turn.content, path))
    blocks = [(block, f"{path}[{index}]") for index, block in enumerate(turn_blocks)]
    if turn.role == "assistant":
        return [_read_assistant_turn(blocks, tool_registry)]
    results: list[ToolResult] = []
    parts: list[Content] = []
    for block, block_path in blocks:
        if block.type == "tool_result":
            call_id = require_field(block.tool_use_id, f"{block_path}.tool_use_id")
            content = None if isinstance(block.content, _ToolError) else block.content or []
            content_path = f"{block_path}.content"
            output = _read_contents(require_field(content, content_path), content_path)
            is_error = bool(block.is_error)
            results.append(ToolResult(call_id, output, is_error, cache=block.cache_control))
        else:
            parts += _read_content(block, block_path)
    return [ToolResults(results), User(parts)]


def _read_assistant_turn(blocks: list[tuple[Block, str]], tool_registry: ToolRegistry) -> Assistant:
    message = Assistant([])
    queries: dict[str | None, str] = {}
    for block, path in blocks:
        if block.type == "server_tool_use" and block.name == "web_search":
            queries[block.id] = str((block.input or {}).get("query", ""))
        elif block.type == "web_search_tool_result":
            search = SearchCall([queries.get(block.tool_use_id, "")])
            if isinstance(block.content, _ToolError):
                search.error = block.content.error_code
            elif isinstance(block.content, list):
                search.sources = [
                    WebPage(page.url or "", page.title or "") for page in block.content
                ]
            message.parts.append(PastSearch(describe_search(search)))
        else:
            message.parts.append(_read_assistant_block(block, path, tool_registry))
    return message


def _read_assistant_block(
    block: Block, path: str, tool_registry: ToolRegistry
) -> Text | Reasoning | ToolCall:
    match block.type:
        case "tool_use":
            name = tool_registry.get_upstream_name(
                Origin(require_field(block.name, f"{path}.name"))
            )
            call_id = require_field(block.id, f"{path}.id")
            return ToolCall(call_id, name, encode_text(block.input or {}), block.cache_control)
        case "thinking":
            return _read_reasoning(block.thinking, block.signature, redacted=False)
        case "redacted_thinking":
            return _read_reasoning("", require_field(block.data, f"{path}.data"), redacted=True)
    return _read_text(block, path)


def _read_reasoning(text: str, signature: str | None, *, redacted: bool) -> Reasoning:
    if signature and not envelope.is_envelope(signature):
        return Reasoning(text, State(NATIVE_ISSUER, signature, redacted))
    return envelope.decode_reasoning(signature) or Reasoning(text)


def _read_text(block: Block, path: str) -> Text:
    if block.type != "text":
        raise build_unknown_type_error(path, block.type)
    return Text(require_field(block.text, f"{path}.text"), cache=block.cache_control)


def _read_texts(content: str | list[Block], path: str) -> list[Text]:
    return [
        _read_text(block, f"{path}[{index}]")
        for index, block in enumerate(_convert_to_blocks(content))
    ]


def _read_contents(content: str | list[Block], path: str) -> list[Content]:
    blocks = enumerate(_convert_to_blocks(content))
    return [part for index, block in blocks for part in _read_content(block, f"{path}[{index}]")]


def _read_content(block: Block, path: str) -> list[Content]:
    if block.type == "tool_reference":
        return [Text(f"The tool {block.tool_name} can now be called.")]
    if block.type not in ("image", "document", "search_result"):
        return [_read_text(block, path)]
    if isinstance(block.citations, dict) and block.citations.get("enabled"):
        raise build_unsupported_error(f"{path}.citations", "only Anthropic cites documents")
    labels = [Text(label) for label in (block.title, block.context) if label]
    if block.type == "search_result":
        origin = block.source if isinstance(block.source, str) else ""
        content = block.content if isinstance(block.content, list) else []
        return [*labels, Text(origin), *_read_texts(content, f"{path}.content")]
    path += ".source"
    source = require_field(block.source if isinstance(block.source, Source) else None, path)
    match source.type:
        case "file":
            raise build_file_id_error()
        case "content":
            return [*labels, *_read_contents(source.content or [], path)]
        case "text":
            return [*labels, Text(source.data or "", cache=block.cache_control)]
        case "url":
            location = "", "", require_field(source.url, f"{path}.url")
        case "base64":
            media_type = require_field(source.media_type, f"{path}.media_type")
            location = media_type, require_field(source.data, f"{path}.data"), ""
    if block.type == "image":
        return [Image(*location, block.cache_control)]
    return [*labels, File(*location, block.cache_control, block.title)]
