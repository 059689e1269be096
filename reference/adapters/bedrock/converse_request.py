"""Translation of a neutral request to a Converse body.

Converse has the turn structure of Messages, so the content is converted from a Messages body.
"""

import base64
import re
from collections.abc import Iterator

from msgspec import structs

from reference.adapters.anthropic import request as messages
from reference.adapters.bedrock.settings import BedrockSettings
from reference.model.content import reject_remote_media
from reference.model.effort import resolve_effort
from reference.model.errors import build_unsupported_error
from reference.model.json_codec import encode_text, omit_none_values
from reference.model.request import Json, Request, ToolResults

_INFERENCE_FIELDS = {
    "max_tokens": "maxTokens",
    "temperature": "temperature",
    "top_p": "topP",
    "stop_sequences": "stopSequences",
}
_DOCUMENT_NAME_SEPARATORS_PATTERN = re.compile(r"[^A-Za-z0-9()\[\]-]+")
# Converse rejects a history with tool blocks unless a tool is declared, and has no choice `none`.
_PLACEHOLDER_TOOL = {
    "name": "no_tools_available",
    "description": "Never call this tool. Reply with text.",
    "inputSchema": {"json": {"type": "object", "properties": {}}},
}


def build_body(request: Request, settings: BedrockSettings) -> Json:
    """Return the body for `request`. Raises a 400 for a feature that the model lacks."""
    reject_remote_media(request)
    is_claude = "claude" in request.model
    messages_body = messages.build_body(
        request if is_claude else structs.replace(request, effort=None), settings
    )
    if not (is_claude or request.max_output_tokens or settings.get_output_limit(request.model)):
        del messages_body["max_tokens"]  # the default for Claude exceeds the maximum of some models
    converter = _BlockConverter(request.model)
    body: Json = {
        "system": converter.convert_blocks(messages_body.get("system", [])),
        "messages": [
            {"role": turn["role"], "content": converter.convert_blocks(turn["content"])}
            for turn in messages_body["messages"]
        ],
        "inferenceConfig": {
            name: messages_body[key]
            for key, name in _INFERENCE_FIELDS.items()
            if key in messages_body
        },
        "toolConfig": _build_tool_config(request, messages_body, converter),
        "outputConfig": _build_output_config(request, messages_body, settings),
        "additionalModelRequestFields": _build_model_fields(request, messages_body),
    }
    if "stop_sequences" in messages_body and is_claude:
        body["additionalModelResponseFieldPaths"] = ["/stop_sequence"]
    if guardrail := settings.guardrail:
        body["guardrailConfig"] = {
            "guardrailIdentifier": guardrail.identifier,
            "guardrailVersion": guardrail.version,
        }
    return {name: value for name, value in body.items() if value}


def _build_model_fields(request: Request, messages_body: Json) -> Json:
    if "top_k" in messages_body and "claude" not in request.model:
        raise build_unsupported_error("top_k", "Converse has no common field for it")
    fields: Json = {
        name: messages_body[name] for name in ("thinking", "top_k") if name in messages_body
    }
    if effort := messages_body.get("output_config", {}).get("effort"):
        fields["output_config"] = {"effort": effort}
    return fields


def _build_output_config(request: Request, messages_body: Json, settings: BedrockSettings) -> Json:
    config: Json = {}
    if request.format and (output_format := messages_body.get("output_config", {}).get("format")):
        definition = {"schema": encode_text(output_format["schema"]), "name": request.format.name}
        config["textFormat"] = {"type": "json_schema", "structure": {"jsonSchema": definition}}
    # Other models receive an effort only if the settings list their levels.
    if "claude" not in request.model and (
        effort := resolve_effort(settings, request.model, request.effort, ())
    ):
        config["effort"] = effort
    return config


def _build_tool_config(request: Request, messages_body: Json, converter: _BlockConverter) -> Json:
    choice = request.tool_choice
    if not request.tools or choice.mode == "none":
        has_calls = any(isinstance(message, ToolResults) for message in request.messages)
        return {"tools": [{"toolSpec": _PLACEHOLDER_TOOL}]} if has_calls else {}
    tools: list[Json] = []
    for tool in messages_body["tools"]:
        spec = {
            "name": tool["name"],
            "description": tool["description"] or None,
            "inputSchema": {"json": tool["input_schema"]},
            "strict": tool.get("strict"),
        }
        tools.append({"toolSpec": omit_none_values(spec)})
        if "claude" in request.model:  # Nova has no cache points in `tools`
            tools += converter.build_cache_points(tool)
    if not choice.is_forced:  # some models reject an explicit `auto`
        return {"tools": tools}
    forced_choice = {"tool": {"name": choice.name}} if choice.mode == "named" else {"any": {}}
    return {"tools": tools, "toolChoice": forced_choice}


class _BlockConverter:
    """Converts the Messages blocks of one request for `model`."""

    def __init__(self, model: str) -> None:
        self._is_claude = "claude" in model
        # Only these families accept cache points and the `status` of a result.
        self._has_extensions = self._is_claude or "amazon.nova" in model
        self._document_count = 0

    def convert_blocks(self, blocks: list[Json]) -> list[Json]:
        """Return `blocks` in Converse's format, each followed by its cache point."""
        return [
            output
            for block in blocks
            for output in (self._convert_block(block), *self.build_cache_points(block))
        ]

    def build_cache_points(self, block: Json) -> Iterator[Json]:
        """Yield a cache point if `block` has a cache marker that the model supports."""
        if self._has_extensions and (marker := block.get("cache_control")):
            ttl = "1h" if self._is_claude and marker.get("ttl") == "1h" else None
            yield {"cachePoint": omit_none_values({"type": "default", "ttl": ttl})}

    def _convert_block(self, block: Json) -> Json:
        match block["type"]:
            case "image":
                source = block["source"]
                image_format = source["media_type"].removeprefix("image/")
                return {"image": {"format": image_format, "source": {"bytes": source["data"]}}}
            case "document":
                return {"document": self._convert_document(block)}
            case "tool_use":
                call = {"toolUseId": block["id"], "name": block["name"], "input": block["input"]}
                return {"toolUse": call}
            case "tool_result":
                return {"toolResult": self._convert_result(block)}
            case "thinking":
                reasoning = {"text": block["thinking"], "signature": block["signature"]}
                return {"reasoningContent": {"reasoningText": reasoning}}
            case "redacted_thinking":
                return {"reasoningContent": {"redactedContent": block["data"]}}
        return {"text": block["text"]}

    def _convert_document(self, block: Json) -> Json:
        """Convert the document `block`. Its name must be unique, and has few valid characters."""
        self._document_count += 1
        title = _DOCUMENT_NAME_SEPARATORS_PATTERN.sub(" ", block.get("title", ""))[:150].strip()
        source = block["source"]
        is_text = source["type"] == "text"
        data = base64.b64encode(source["data"].encode()).decode() if is_text else source["data"]
        return {
            "format": "txt" if is_text else "pdf",
            "name": f"{title or 'Document'} ({self._document_count})",
            "source": {"bytes": data},
        }

    def _convert_result(self, block: Json) -> Json:
        parts = block["content"]
        if isinstance(parts, str):
            content = [{"text": parts}] if parts else []
        else:
            content = [self._convert_block(part) for part in parts]
        result = {"toolUseId": block["tool_use_id"], "content": content}
        if block.get("is_error") and self._has_extensions:
            result["status"] = "error"
        elif block.get("is_error"):
            content.insert(0, {"text": "Error:"})
        return result
