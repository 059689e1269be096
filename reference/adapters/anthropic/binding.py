"""A retry for thinking blocks whose conversation prefix has changed.

Newer Claude models bind a block to the system prompt, tools and messages before it. A client of
another dialect cannot set `thinking.block_binding`, so every later turn would fail after it adds
a tool. See https://platform.claude.com/docs/build-with-claude/preserved-thinking.
"""

from msgspec import structs

from reference.model.commands import Failure, Retry
from reference.model.json_codec import decode_client_json, encode
from reference.model.request import Json

BINDING_BETA = "thinking-binding-controls-2026-08-01"
_BINDING_ERROR = "bound to a different conversation"
_THINKING_BLOCK_TYPES = ("thinking", "redacted_thinking")


def drop_unbound_thinking(failure: Failure) -> Retry | None:
    """Retry `failure` once, without the thinking blocks that failed the prefix check."""
    if failure.error.status != 400 or _BINDING_ERROR not in failure.error.message:
        return None
    headers = failure.request.headers
    betas = headers.get("anthropic-beta", "")
    if BINDING_BETA in betas:
        return None
    body = decode_client_json(failure.request.body, Json)
    thinking = body.setdefault("thinking", {"type": "adaptive"})
    if thinking["type"] in ("adaptive", "enabled"):
        thinking["block_binding"] = {"prefix_mismatch_behavior": "drop_block"}
    else:  # the other types have no `block_binding`
        for message in body["messages"]:
            message["content"] = [
                block for block in message["content"] if block["type"] not in _THINKING_BLOCK_TYPES
            ]
        body["messages"] = [message for message in body["messages"] if message["content"]]
    headers = {**headers, "anthropic-beta": f"{betas},{BINDING_BETA}".lstrip(",")}
    return Retry(structs.replace(failure.request, headers=headers, body=encode(body)))
