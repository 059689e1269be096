"""The binding of a thinking block to the conversation prefix in which it was generated."""

import hashlib
import json
import re
from collections.abc import Iterator

from conformance.model.json_data import Json, as_objects, as_string, get_path
from conformance.model.script import Reply, Thinking
from conformance.wires.anthropic.request import get_blocks
from conformance.wires.base import get_messages
from conformance.wires.rules import define_rule
from conformance.wires.upstream_request import UpstreamRequest

PRESERVED_THINKING = "https://platform.claude.com/docs/build-with-claude/preserved-thinking"
_BINDING_MODELS_PATTERN = re.compile(r"claude-((fable|mythos)-5-[12]|(opus|sonnet|haiku)-5-5)")
_BINDING_BETA = "thinking-binding-controls-2026-08-01"
_MAX_SIGNATURES = 10_000
# A script creates its signatures before any request, so they cannot contain the prefix digest.
_digests_by_signature: dict[str, str] = {}


def record_prefix(upstream_request: UpstreamRequest, reply: Reply) -> None:
    """Bind the signatures in `reply` to `upstream_request`, if its model checks prefixes."""
    if not _BINDING_MODELS_PATTERN.search(as_string(upstream_request.body.get("model"))):
        return
    digest = _compute_digest(upstream_request.body, get_messages(upstream_request))
    for step in reply.steps:
        if isinstance(step, Thinking):
            _digests_by_signature[step.signature] = digest
    while len(_digests_by_signature) > _MAX_SIGNATURES:
        del _digests_by_signature[next(iter(_digests_by_signature))]


@define_rule("AN20", source=PRESERVED_THINKING, needs_live=True)
def check_thinking_prefix(upstream_request: UpstreamRequest) -> Iterator[str]:
    """On newer models, `system`, `tools` and the messages before a thinking block are unchanged."""
    body, messages = upstream_request.body, get_messages(upstream_request)
    behavior = get_path(body, "thinking", "block_binding", "prefix_mismatch_behavior")
    betas = upstream_request.request.headers.get("anthropic-beta", "")
    if behavior == "drop_block" and _BINDING_BETA in betas:
        return
    for index, message in enumerate(messages):
        for block in get_blocks(message.get("content")):
            digest = _digests_by_signature.get(as_string(block.get("signature")))
            if digest and digest != _compute_digest(body, messages[:index]):
                yield f"messages.{index}: The block is bound to a different conversation."


def _compute_digest(body: Json, messages: list[Json]) -> str:
    """Hash the prefix, ignoring cache markers, tool order and earlier thinking blocks."""
    blocks = [
        (message.get("role"), _serialize_block(block))
        for message in ({"content": body.get("system")}, *messages)
        for block in get_blocks(message.get("content"))
        if block.get("type") not in ("thinking", "redacted_thinking")
    ]
    tools = sorted(map(_serialize_block, as_objects(body.get("tools"))))
    return hashlib.sha256(json.dumps([tools, blocks]).encode()).hexdigest()


def _serialize_block(block: Json) -> str:
    fields = {name: value for name, value in block.items() if name != "cache_control"}
    return json.dumps(fields, sort_keys=True, default=str)
