"""The rules by which Ollama rejects a request."""

import base64
from collections.abc import Iterator

from conformance.model import sources
from conformance.model.json_data import as_list, as_object, as_objects, as_string, get_path
from conformance.wires.base import get_messages
from conformance.wires.rules import define_rule
from conformance.wires.upstream_request import UpstreamRequest


@define_rule("OL0", source=sources.OLLAMA_TYPES)
def check_field_types(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The body names a model, and its settings and tools have the documented types."""
    body = upstream_request.body
    if not as_string(body.get("model")) or not get_messages(upstream_request):
        yield "no model, or no messages"
    if body.get("format") not in (None, "", "json") and not isinstance(body["format"], dict):
        yield f"the format {body['format']!r}"
    if not isinstance(body.get("think"), bool | str | None):
        yield f"think is {body['think']!r}"
    if not isinstance(get_path(body, "options", "stop"), list | None):
        yield "options.stop is not a list"
    for tool in upstream_request.prompt.functions:
        if not isinstance(tool.schema.get("type"), str | None):
            yield f"a list of types at the root of {tool.name}"
        for name, schema in as_object(tool.schema.get("properties")).items():
            if not isinstance(schema, dict | None):
                yield f"{schema!r} as the schema of {name} in {tool.name}"


@define_rule("OL1", source="https://github.com/BerriAI/litellm/issues/11273")
def check_content_type(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`content` is a string, never a list of parts."""
    for index, message in enumerate(get_messages(upstream_request)):
        if not isinstance(message.get("content"), str | None):
            yield f"message {index}"


@define_rule("OL2", source="https://github.com/aliasrobotics/cai/issues/76")
def check_argument_types(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The `arguments` of a call are an object, never JSON text."""
    for message in get_messages(upstream_request):
        for call in as_objects(message.get("tool_calls")):
            if not isinstance(get_path(call, "function", "arguments"), dict | None):
                yield f"the call to {get_path(call, 'function', 'name')}"


@define_rule("OL3", source=sources.OLLAMA_IMAGE_URL)
def check_image_encoding(upstream_request: UpstreamRequest) -> Iterator[str]:
    """An image is plain base64, not a data URL or a remote URL."""
    for image in (
        image
        for message in get_messages(upstream_request)
        for image in as_list(message.get("images"))
    ):
        try:
            base64.b64decode(image.replace("\r", "").replace("\n", ""), validate=True)
        except ValueError, AttributeError:
            yield repr(image)[:60]


@define_rule("OL4", source=sources.OLLAMA_THINKING_CAPABILITY)
def check_thinking_disabled(upstream_request: UpstreamRequest) -> Iterator[str]:
    """`think` is not enabled for a model without the thinking capability."""
    if upstream_request.body.get("think"):
        yield f"think is {upstream_request.body['think']!r}"


_DEFAULT_RULES = (check_field_types, check_content_type, check_argument_types, check_image_encoding)
PROFILES = {"default": _DEFAULT_RULES, "no-thinking": (*_DEFAULT_RULES, check_thinking_disabled)}
