"""Vendor-specific validation rules for `reasoning_effort` on Chat Completions."""

from collections.abc import Iterator

from conformance.model.json_data import as_string
from conformance.wires.rules import define_rule
from conformance.wires.upstream_request import UpstreamRequest

OPENAI_TOOLS_WITH_REASONING = "https://github.com/BerriAI/litellm/pull/34569"
GROQ_REQUEST = (
    "https://github.com/groq/groq-python/blob/main/src/groq/types/chat/completion_create_params.py"
)
_GROQ_EFFORTS = {"llama-": (), "openai/gpt-oss-": ("low", "medium", "high")}


@define_rule("OC13", source=OPENAI_TOOLS_WITH_REASONING)
def check_tools_with_reasoning(upstream_request: UpstreamRequest) -> Iterator[str]:
    """GPT-5.6 accepts function tools only with an explicit `reasoning_effort` of `none`."""
    body = upstream_request.body
    has_tools = as_string(body.get("model")).startswith("gpt-5.6") and body.get("tools")
    if has_tools and body.get("reasoning_effort") != "none":
        yield f"reasoning_effort is {body.get('reasoning_effort')!r}"


@define_rule("GR6", source=GROQ_REQUEST)
def check_groq_effort(upstream_request: UpstreamRequest) -> Iterator[str]:
    """Llama accepts no `reasoning_effort`, and gpt-oss only `low`, `medium` or `high`."""
    model = as_string(upstream_request.body.get("model"))
    effort = upstream_request.body.get("reasoning_effort")
    for prefix, levels in _GROQ_EFFORTS.items():
        if model.startswith(prefix) and effort not in (None, *levels):
            yield f"{effort!r} on {model}"
