"""Tools in Kiro's format, and the private tool with which the model ends its turn."""

from reference.model.errors import build_invalid_request_error, build_unsupported_error
from reference.model.request import Json, Request
from reference.model.schemas import flatten_root, map_schema

ANSWER_TOOL = "codex_kiro_final_answer"
ANSWER_RULE = (
    f"Plain text is shown only as a progress note, and does not end your turn. To end it, call "
    f"{ANSWER_TOOL} once, with your whole answer, or with a question that only the user can "
    f"settle. Do not call it together with another tool, and write nothing after it."
)
_ONE_CALL_RULE = "Call at most one tool at a time."
_ANSWER_SCHEMA = {
    "type": "object",
    "properties": {"answer": {"type": "string", "description": "The text for the user."}},
    "required": ["answer"],
}
_MAX_DESCRIPTION_LENGTH = 9216
# Kiro is reported to reject a request whose schemas have these keywords.
_UNSUPPORTED_KEYWORDS = frozenset(
    """
    additionalProperties pattern format minLength maxLength minimum maximum exclusiveMinimum
    exclusiveMaximum multipleOf minItems maxItems uniqueItems minProperties maxProperties
    contentEncoding contentMediaType $schema patternProperties propertyNames dependentSchemas
    dependentRequired if then else contains unevaluatedProperties unevaluatedItems encrypted
    """.split()  # noqa: SIM905
)


def declare_tools(request: Request) -> tuple[list[Json], list[str]]:
    """Return the tool specifications for `request`, and the system instructions about them."""
    mode = request.tool_choice.mode
    if request.tool_choice.is_forced:
        raise build_unsupported_error("tool_choice", "Kiro cannot force a tool call")
    if mode == "none" or not request.tools:
        return [], []
    specifications, instructions = [], []
    for tool in request.tools:
        if tool.name == ANSWER_TOOL:
            raise build_invalid_request_error(
                f"The tool name `{ANSWER_TOOL}` is reserved on Kiro.", "tools"
            )
        description = tool.description if tool.description.strip() else tool.name
        if len(description) > _MAX_DESCRIPTION_LENGTH:
            instructions.append(f"About the tool {tool.name}:\n{description}")
            description = f'See "About the tool {tool.name}" in the first message.'
        schema = map_schema(flatten_root(tool.parameters), _remove_unsupported_keywords)
        specifications.append(_build_specification(tool.name, description, schema))
    specifications.append(_build_specification(ANSWER_TOOL, ANSWER_RULE, _ANSWER_SCHEMA))
    if request.parallel_tool_calls is False:
        instructions.append(_ONE_CALL_RULE)
    return specifications, [*instructions, ANSWER_RULE]


def _build_specification(name: str, description: str, schema: Json) -> Json:
    fields = {"name": name, "description": description, "inputSchema": {"json": schema}}
    return {"toolSpecification": fields}


def _remove_unsupported_keywords(node: Json) -> Json:
    for keyword in _UNSUPPORTED_KEYWORDS.intersection(node):
        del node[keyword]
    if node.get("required") == []:
        del node["required"]
    return node
