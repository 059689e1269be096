"""Parsing of a Responses request."""

from reference.dialects import (
    Fields,
    get_unknown_fields,
    normalize_tier,
    require_field,
)
from reference.dialects.responses.items import STATELESS_REASON, read_item
from reference.dialects.responses.schema import (
    Body,
    Format,
    Item,
    ReasoningOptions,
    TextOptions,
)
from reference.dialects.responses.tools import declare_tools, read_choice, read_web_search
from reference.model.errors import build_unsupported_error
from reference.model.json_codec import decode_client_json
from reference.model.request import (
    Message,
    OutputFormat,
    Request,
    Text,
    ToolChoice,
    User,
)
from reference.model.tools import (
    ToolRegistry,
)

SUMMARY_PROMPT = (
    "Summarise this conversation for an assistant that will carry on without seeing it. Keep the "
    "user's goals and constraints, what was done and decided, the names of files and values that "
    "matter, and what remains. Reply with the summary only."
)
HINT_FIELDS = (
    "client_metadata",
    "metadata",
    "prompt_cache_options",
    "store",
    "stream",
    "stream_options",
    "truncation",
)


KNOWN_FIELDS = frozenset((*Body.__struct_fields__, *HINT_FIELDS))


def read_request(
    data: bytes, fields: Fields, tool_registry: ToolRegistry, *, is_compaction: bool = False
) -> Request:
    """Return the neutral request for the body `data`, and declare its tools in `tool_registry`.

    With `is_compaction`, or after a `compaction_trigger`, it is a request for a summary.
    """
    body = decode_client_json(data, Body)
    include = body.include or ()
    if body.previous_response_id or body.conversation:
        raise build_unsupported_error(
            "conversation" if body.conversation else "previous_response_id", STATELESS_REASON
        )
    items = require_field(body.input, "input")
    if isinstance(items, str):
        items = [Item(role="user", content=items)]
    declare_tools(tool_registry, body.tools, "tools")
    messages: list[Message] = []
    for index, item in enumerate(items):
        if message := read_item(item, f"input[{index}]", tool_registry):
            messages.append(message)
    is_compaction |= bool(items) and items[-1].type == "compaction_trigger"
    if is_compaction:
        messages.append(User([Text(SUMMARY_PROMPT)]))
        tool_registry.restrict_tools(())
    reasoning, text = body.reasoning or ReasoningOptions(), body.text or TextOptions()
    for item in items:
        if item.type == "configuration_update":
            reasoning.effort = (item.reasoning or reasoning).effort or reasoning.effort
            reasoning.experimental = (item.reasoning or reasoning).experimental
            text.format = (item.text or text).format
    if reasoning.experimental or reasoning.mode not in (None, "standard"):
        field = "reasoning.experimental" if reasoning.experimental else "reasoning.mode"
        raise build_unsupported_error(field, "only a Responses provider implements it")
    return Request(
        model=body.model,
        system=[Text(body.instructions)] if body.instructions else [],
        messages=messages,
        tool_choice=ToolChoice() if is_compaction else read_choice(body.tool_choice, tool_registry),
        web_search=read_web_search(body, items),
        parallel_tool_calls=body.parallel_tool_calls,
        format=None if is_compaction else _read_format(text.format),
        max_output_tokens=body.max_output_tokens,
        temperature=body.temperature,
        top_p=body.top_p,
        presence_penalty=body.presence_penalty or None,
        frequency_penalty=body.frequency_penalty or None,
        top_logprobs=body.top_logprobs
        or (0 if "message.output_text.logprobs" in include else None),
        effort=reasoning.effort,
        hide_reasoning=reasoning.summary == "none",
        verbosity=text.verbosity,
        service_tier=normalize_tier(body.service_tier),
        cache_key=body.prompt_cache_key,
        cache_retention=body.prompt_cache_retention,
        user=body.safety_identifier or body.user,
        compaction=is_compaction,
        carries_state="reasoning.encrypted_content" in include,
        extra=get_unknown_fields(fields, KNOWN_FIELDS),
    )


def _read_format(output_format: Format | None) -> OutputFormat | None:
    if output_format is None or output_format.type == "text":
        return None
    if output_format.type == "json_object":
        return OutputFormat()
    schema = require_field(output_format.schema, "text.format.schema")
    return OutputFormat(schema, output_format.name, output_format.description, output_format.strict)
