"""Translation of a neutral request to the body of `generateContent`."""

from reference.adapters.google.contents import ContentsBuilder
from reference.adapters.google.grounding import add_search_tool
from reference.adapters.google.schema import SchemaConverter
from reference.adapters.google.settings import GoogleSettings
from reference.model.capabilities import Capabilities
from reference.model.effort import THINKING_BUDGETS, resolve_effort
from reference.model.errors import build_unsupported_error
from reference.model.json_codec import omit_none_values
from reference.model.request import Json, Request, Tool, ToolChoice
from reference.model.settings import contains_model

_MAX_STOP_SEQUENCES = 5
_MAX_BUDGET_TOKENS = 24_576
# The levels for an unknown model. `max` is not in the enum, and new models reject `minimal`.
_DEFAULT_THINKING_LEVELS = ("low", "medium", "high", "xhigh")
_TOOL_CHOICE_MODES = {"auto": "AUTO", "none": "NONE", "required": "ANY", "named": "ANY"}


def generate_body(request: Request, settings: GoogleSettings, *, include_signatures: bool) -> Json:
    """Return the body for `request`, with replayed signatures only if `include_signatures`."""
    capabilities = request.capabilities
    contents = ContentsBuilder(
        capabilities,
        on_vertex=settings.google_mode == "vertex",
        include_signatures=include_signatures,
    )
    body: Json = {**request.extra, "contents": contents.build_contents(request.messages)}
    if request.system:
        body["systemInstruction"] = {"parts": [{"text": part.text} for part in request.system]}
    choice = request.tool_choice
    if request.tools and not (capabilities.is_claude and choice.mode == "none"):
        functions = [_build_declaration(tool, capabilities, settings) for tool in request.tools]
        body["tools"] = [{"functionDeclarations": functions}]
        if choice.mode != "auto" or capabilities.is_claude:
            body["toolConfig"] = {
                "functionCallingConfig": _build_calling_config(choice, capabilities)
            }
    if request.web_search is not None:
        add_search_tool(body, request.web_search, settings)
    if config := _build_generation_config(request, capabilities, settings):
        body["generationConfig"] = config
    return body


def _build_declaration(tool: Tool, capabilities: Capabilities, settings: GoogleSettings) -> Json:
    """Declare `tool`, with full JSON Schema if conversion is lossy and the model supports it."""
    declaration: Json = {"name": tool.name, "description": tool.description}
    converter = SchemaConverter(tool.parameters)
    converted_schema = converter.convert_schema()
    if converter.lost_keywords and not capabilities.is_claude:
        full_schema = {key: value for key, value in tool.parameters.items() if key != "$schema"}
        return declaration | {"parametersJsonSchema": full_schema}
    if converter.lost_keywords and settings.google_tool_schema_policy == "reject-lossy":
        raise build_unsupported_error(
            min(converter.lost_keywords), f"the schema of {tool.name} would lose it"
        )
    return declaration | {"parameters": converted_schema}


def _build_calling_config(choice: ToolChoice, capabilities: Capabilities) -> Json:
    if choice.mode == "named":
        return {"mode": "ANY", "allowedFunctionNames": [choice.name]}
    is_validated = capabilities.is_claude and choice.mode == "auto"
    return {"mode": "VALIDATED" if is_validated else _TOOL_CHOICE_MODES[choice.mode]}


def _build_generation_config(
    request: Request, capabilities: Capabilities, settings: GoogleSettings
) -> Json:
    if len(request.stop or ()) > _MAX_STOP_SEQUENCES:
        raise build_unsupported_error(
            "stop", f"Gemini accepts at most {_MAX_STOP_SEQUENCES} stop sequences"
        )
    if request.format and (capabilities.generates_images or capabilities.is_claude):
        raise build_unsupported_error(
            "structured output", f"{request.model} cannot enforce a format"
        )
    max_output_tokens = request.max_output_tokens or settings.get_output_limit(request.model)
    config = {
        "maxOutputTokens": max_output_tokens
        and min(max_output_tokens, capabilities.max_output_tokens or max_output_tokens),
        "temperature": request.temperature,
        "topP": request.top_p,
        "topK": request.top_k,
        "stopSequences": request.stop,
        "seed": request.seed,
        "responseLogprobs": request.top_logprobs is not None or None,
        "logprobs": request.top_logprobs or None,
        # Most models reject a penalty, even one of zero.
        "presencePenalty": request.presence_penalty or None,
        "frequencyPenalty": request.frequency_penalty or None,
        "responseMimeType": request.format and "application/json",
        "responseJsonSchema": request.format and request.format.described_schema,
        "responseModalities": ["TEXT", "IMAGE"] if capabilities.generates_images else None,
        "thinkingConfig": build_thinking_config(request, capabilities, settings) or None,
    }
    return omit_none_values(config)


def build_thinking_config(
    request: Request, capabilities: Capabilities, settings: GoogleSettings
) -> Json:
    """Return the `thinkingConfig` for `request`, which is empty if there is none to send."""
    if not request.effort or capabilities.efforts == ():
        return {}
    if contains_model(settings.no_reasoning_models, request.model):
        return {}
    config: Json = {}
    if capabilities.thinking != "budget":
        # These models cannot disable thinking, so "none" maps to the lowest level.
        effort = "minimal" if request.effort == "none" else request.effort
        if level := resolve_effort(
            settings, request.model, effort, capabilities.efforts or _DEFAULT_THINKING_LEVELS
        ):
            config["thinkingLevel"] = level
    elif request.effort == "none":
        config["thinkingBudget"] = capabilities.min_budget_tokens
    elif label := resolve_effort(settings, request.model, request.effort):
        budget_tokens = request.thinking_budget or THINKING_BUDGETS.get(label, _MAX_BUDGET_TOKENS)
        config["thinkingBudget"] = min(budget_tokens, _MAX_BUDGET_TOKENS)
    if settings.show_thinking_summary and not request.hide_reasoning and request.effort != "none":
        config["includeThoughts"] = True
    return config
