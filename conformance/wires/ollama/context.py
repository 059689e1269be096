"""Ollama's handling of a prompt that exceeds the context size, as observed on version 0.24.0."""

from conformance.model.json_data import get_path
from conformance.model.script import Canned, Reply, build_json_response
from conformance.wires.upstream_request import UpstreamRequest

DEFAULT_CONTEXT_SIZE = 4_096
MODEL_CONTEXT_LENGTH = 131_072


def exceeds_context(upstream_request: UpstreamRequest) -> bool:
    """Return whether the prompt of `upstream_request` overflows, at one token per word."""
    context_size = get_path(upstream_request.body, "options", "num_ctx")
    if not isinstance(context_size, int | float) or context_size <= 0:
        context_size = DEFAULT_CONTEXT_SIZE
    return len(upstream_request.prompt.all_text.split()) > min(context_size, MODEL_CONTEXT_LENGTH)


def respond_within_context(upstream_request: UpstreamRequest, reply: Reply) -> Reply | Canned:
    """Return `reply`, or Ollama's error if `upstream_request` overflows with `truncate: false`.

    Without that field, Ollama truncates the prompt and reports nothing.
    """
    if exceeds_context(upstream_request) and upstream_request.body.get("truncate") is False:
        return build_json_response({"error": "the input length exceeds the context length"}, 400)
    return reply
