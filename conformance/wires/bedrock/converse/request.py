"""Conversion of a Converse request to the Messages request that Bedrock sends to Claude."""

import mimetypes
from typing import Any

from conformance.model.json_data import (
    Json,
    as_object,
    as_objects,
    as_string,
    dumps,
    get_path,
    omit_none,
    parse_json,
)
from conformance.wires.bedrock.runtime import decode_blob


def convert_to_messages(body: Json, model: str | None) -> Json:
    """Return the Converse `body` for `model` as a Messages body. Never raise."""
    inference_config = as_object(body.get("inferenceConfig"))
    model_fields = as_object(body.get("additionalModelRequestFields"))
    schema = get_path(body, "outputConfig", "textFormat", "structure", "jsonSchema", "schema")
    output_config = as_object(model_fields.get("output_config")) | omit_none(
        effort=get_path(body, "outputConfig", "effort"),
        format=schema and {"schema": parse_json(as_string(schema))},
    )
    return model_fields | omit_none(
        model=model,
        system=_convert_blocks(body.get("system")),
        messages=[
            {"role": message.get("role"), "content": _convert_blocks(message.get("content"))}
            for message in as_objects(body.get("messages"))
        ],
        tools=[
            {**spec, "input_schema": get_path(spec, "inputSchema", "json")}
            for tool in as_objects(get_path(body, "toolConfig", "tools"))
            if (spec := as_object(tool.get("toolSpec")))
        ],
        tool_choice=_convert_tool_choice(as_object(get_path(body, "toolConfig", "toolChoice"))),
        max_tokens=inference_config.get("maxTokens"),
        temperature=inference_config.get("temperature"),
        top_p=inference_config.get("topP"),
        stop_sequences=inference_config.get("stopSequences"),
        output_config=output_config,
    )


def _convert_tool_choice(choice: Json) -> Json | None:
    return next(({"type": mode, **as_object(fields)} for mode, fields in choice.items()), None)


def _convert_blocks(content: Any) -> list[Json]:
    blocks = (
        convert_block(name, value) for block in as_objects(content) for name, value in block.items()
    )
    return [block for block in blocks if block]


def convert_block(name: str, value: Any) -> Json | None:
    """Return the member `name` of a content block, with `value`, as a Messages block or None."""
    fields = as_object(value)
    match name:
        case "text":
            return {"type": "text", "text": value}
        case "json":
            return {"type": "text", "text": dumps(value)}
        case "guardContent":
            return {"type": "text", "text": get_path(fields, "text", "text")}
        case "image" | "document":
            media_type = mimetypes.guess_file_type(f"file.{fields.get('format')}")[0]
            data = get_path(fields, "source", "bytes")
            source = {"type": "base64", "media_type": media_type, "data": data}
            return {"type": name, "source": source, "text": get_path(fields, "source", "text")}
        case "toolUse":
            return {**fields, "type": "tool_use", "id": fields.get("toolUseId")}
        case "toolResult":
            return {
                "type": "tool_result",
                "tool_use_id": fields.get("toolUseId"),
                "content": _convert_blocks(fields.get("content")),
                "is_error": fields.get("status") == "error",
            }
        case "reasoningContent" if "redactedContent" in fields:
            data = decode_blob(fields["redactedContent"]).decode(errors="replace")
            return {"type": "redacted_thinking", "data": data}
        case "reasoningContent":
            reasoning = as_object(fields.get("reasoningText"))
            return {**reasoning, "type": "thinking", "thinking": reasoning.get("text")}
    return None
