"""Regenerates `data/*.json` from the installed SDKs: `python -m conformance.inventory.generate`.

It needs the `test` dependency group. No other module imports the SDKs.
"""

import inspect
import re
from collections.abc import Callable, Iterator
from importlib.metadata import version
from typing import Any

import anthropic
import openai
from anthropic.resources.beta.messages import Messages
from anthropic.types import beta as anthropic_beta
from anthropic.types import message_create_params as messages_stable
from anthropic.types.beta import message_create_params as messages_beta
from google.genai import types as genai
from openai.resources.beta.responses import Responses
from openai.resources.chat import Completions
from openai.types import beta as openai_beta
from openai.types import chat, responses
from openai.types.beta import response_create_params as responses_beta
from openai.types.chat import completion_create_params as chat_params
from openai.types.responses import response_create_params as responses_stable

from conformance.inventory.entries import DATA_DIRECTORY, SdkEntry
from conformance.inventory.sdk_schemas import SdkSchema
from conformance.model.json_data import dumps

# An entry, with the schema that its value must match.
Entries = Iterator[tuple[SdkEntry, SdkSchema]]
Path = tuple[str | int, ...]
# Their elements are listed as `item`, `message`, `block` and `tool` entries.
_COLLECTION_KEYS = ("input", "messages", "tools", "contents")
# Required properties whose variants are distinct features.
_VARIANT_KEYS = ("source",)
# Options of `GenerateContentConfig` that configure the SDK and are not sent.
_GENAI_LOCAL_KEYS = (
    "httpOptions",
    "shouldReturnHttpResponse",
    "automaticFunctionCalling",
    "automaticContinuation",
)
# Options of `GenerateContentConfig` that are sent outside `generationConfig`.
_GENAI_TOP_LEVEL_KEYS = (
    "systemInstruction", "safetySettings", "toolConfig", "labels", "cachedContent", "serviceTier",
    "modelArmorConfig", "continuationToken", "store", "cacheControl",
)  # fmt: skip


def _walk_value(
    name: str, schema: SdkSchema, path: Path, parent: str | None, depth: int
) -> Entries:
    """Yield the entries of the value at `path`, and of `depth` levels of its properties."""
    objects = list(schema.iterate_objects())
    key = str(path[-1]) if path else ""
    if not objects or depth < 0:
        yield SdkEntry(name, path, schema.generate_sample(key), parent), schema
        return
    for value in schema.enum_values:
        yield SdkEntry(f"{name}.{value}", path, value, parent), schema
    for is_element, member in objects:
        has_variants = not path or len(objects) > 1
        tag = member.tags[0] if has_variants and member.tags else None
        member_name = f"{name}.{tag}" if tag else name
        member_path = (*path, 0) if is_element and path else path
        yield from _walk_object(member_name, member, member_path, parent, depth)


def _walk_object(
    name: str, schema: SdkSchema, path: Path, parent: str | None, depth: int
) -> Entries:
    if schema.required_keys:
        yield SdkEntry(name, path, schema.generate_sample(), parent), schema
        parent = name
    for key, child in schema.properties.items():
        # The Responses types require `strict`, which is an option in every other protocol.
        if key not in schema.required_keys or key == "strict":
            yield from _walk_value(f"{name}.{key}", child, (*path, key), parent, depth - 1)
        elif key in _VARIANT_KEYS and len(list(child.iterate_objects())) > 1:
            for _, member in list(child.iterate_objects())[1:]:
                variant_name = f"{name}.{key}.{member.tags[0]}"
                yield SdkEntry(variant_name, (*path, key), member.generate_sample(), parent), member
        elif key in schema.tags and child.alternatives[0].properties:
            # Chat Completions nests the properties of a variant under its tag.
            yield from _walk_object(name, child.alternatives[0], (*path, key), parent, depth)


def _walk_properties(group: str, schema: SdkSchema, depth: int, prefix: Path = ()) -> Entries:
    for key, child in schema.properties.items():
        child_depth = -1 if key in _COLLECTION_KEYS else depth
        name = ".".join(map(str, (group, *prefix, key)))
        if key in _COLLECTION_KEYS:
            yield SdkEntry(name, (key,), []), child
        else:
            yield from _walk_value(name, child, (*prefix, key), None, child_depth)


def _walk_variants(group: str, schema: SdkSchema, *, has_options: bool = True) -> Entries:
    for _, member in schema.iterate_objects():
        tag = member.tags[0] if member.tags else member.properties["role"].enum_values[0]
        for entry in _walk_object(f"{group}.{tag}", member, (), None, 0):
            if has_options or not entry[0].path:
                yield entry


def _list_stop_reasons(schema: SdkSchema) -> Entries:
    return ((SdkEntry(f"stop.{value}", (), value), schema) for value in schema.enum_values)


def _list_headers(names: list[str]) -> Entries:
    schema = SdkSchema({"type": "string"}, {})
    return (
        (SdkEntry(f"header.{name.lower()}", (name.lower(),), "{marker}"), schema) for name in names
    )


def _find_client_headers(client_type: type) -> list[str]:
    """Return the vendor's headers that `client_type` sends with every request."""
    source = inspect.getsource(vars(client_type)["default_headers"].fget)
    return re.findall(r'"((?:openai|anthropic)-[\w-]+)":', source, re.IGNORECASE)


def _walk_request(parameters_type: Any, resource_type: type) -> Entries:
    """Yield the fields of `parameters_type`, and those that `resource_type` sends as headers."""
    source = inspect.getsource(resource_type)
    matches = re.findall(r'"((?:openai|anthropic)-[\w-]+)": (?:.* for e in )?(\w+)', source)
    aliases = {key: header for header, key in matches}
    yield from _list_headers(list(aliases.values()))
    entries = _walk_properties("request", SdkSchema.from_type(parameters_type), 1)
    yield from (entry for entry in entries if entry[0].path[0] not in aliases)


def _walk_responses() -> Entries:
    for module, response_type, event_type in (
        (responses_stable, responses.Response, responses.ResponseStreamEvent),
        (responses_beta, openai_beta.BetaResponse, openai_beta.BetaResponseStreamEvent),
    ):
        yield from _walk_request(module.ResponseCreateParamsStreaming, Responses)
        request = SdkSchema.from_type(module.ResponseCreateParamsStreaming)
        yield from _walk_variants("tool", request.select_property("tools"))
        items = request.select_property("input")
        yield from _walk_variants("item", items)
        for _, item in items.iterate_objects():
            if item.tags == ["message"]:
                yield from _walk_variants("block", item.properties["content"])
            elif item.tags == ["function_call_output"]:
                yield from _walk_variants("result", item.properties["output"], has_options=False)
        response = SdkSchema.from_type(response_type)
        yield from _walk_variants("output", response.select_property("output"), has_options=False)
        yield from _walk_variants("event", SdkSchema.from_type(event_type), has_options=False)
        yield from _walk_usage(response)
        yield from _list_stop_reasons(response.select_property("incomplete_details", "reason"))
    yield from _list_headers(_find_client_headers(openai.OpenAI))


def _walk_usage(response: SdkSchema) -> Entries:
    for key, child in response.select_property("usage").alternatives[0].properties.items():
        if key.endswith("_tokens_details"):
            yield from _walk_properties("usage", child.alternatives[0], -1, (key,))
        else:
            yield from _walk_value(f"usage.{key}", child, (key,), None, -1)


def _walk_chat() -> Entries:
    yield from _walk_request(chat_params.CompletionCreateParamsStreaming, Completions)
    yield from _list_headers(_find_client_headers(openai.OpenAI))
    request = SdkSchema.from_type(chat_params.CompletionCreateParamsStreaming)
    yield from _walk_variants("tool", request.select_property("tools"))
    yield from _walk_variants("message", request.select_property("messages"))
    yield from _walk_variants("block", request.select_property("messages", "content"))
    yield from _walk_properties("output", SdkSchema.from_type(chat.ChatCompletionMessage), -1)
    chunk = SdkSchema.from_type(chat.ChatCompletionChunk)
    yield SdkEntry(f"event.{chunk.properties['object'].enum_values[0]}", (), {}), SdkSchema({}, {})
    yield from _walk_usage(chunk)
    yield from _list_stop_reasons(chunk.select_property("choices", "finish_reason"))


def _walk_messages() -> Entries:
    for module in (messages_beta, messages_stable):
        yield from _walk_request(module.MessageCreateParamsStreaming, Messages)
        request = SdkSchema.from_type(module.MessageCreateParamsStreaming)
        yield from _walk_variants("tool", request.select_property("tools"))
        yield from _walk_variants("message", request.select_property("messages"))
        blocks = request.select_property("messages", "content")
        # The SDK also accepts its response models as blocks; they repeat the request types.
        for _, block in blocks.iterate_objects():
            if block.node["title"].endswith("Param"):
                yield from _walk_variants("block", block)
            if block.tags == ["tool_result"]:
                yield from _walk_variants("result", block.properties["content"], has_options=False)
    yield from _list_headers(_find_client_headers(anthropic.Anthropic))
    message = SdkSchema.from_type(anthropic_beta.BetaMessage)
    yield from _walk_variants("output", message.select_property("content"), has_options=False)
    events = SdkSchema.from_type(anthropic_beta.BetaRawMessageStreamEvent)
    deltas = SdkSchema.from_type(anthropic_beta.BetaRawContentBlockDelta)
    for schema in (events, deltas):
        yield from _walk_variants("event", schema, has_options=False)
    yield from _walk_usage(message)
    yield from _list_stop_reasons(message.select_property("stop_reason"))


def _walk_gemini() -> Entries:
    for config_type in (genai.GenerateContentConfig, genai.GenerationConfig):
        for key, child in SdkSchema.from_type(config_type).properties.items():
            if key not in (*_GENAI_LOCAL_KEYS, *_COLLECTION_KEYS):
                path = (key,) if key in _GENAI_TOP_LEVEL_KEYS else ("generationConfig", key)
                depth = {"thinkingConfig": 0, "toolConfig": 1}.get(key, -1)
                yield from _walk_value(".".join(("request", *path)), child, path, None, depth)
    yield from _walk_properties("tool", SdkSchema.from_type(genai.Tool), -1)
    for key, child in SdkSchema.from_type(genai.FunctionDeclaration).properties.items():
        parent = "tool.functionDeclarations"
        option_path = ("functionDeclarations", 0, key)
        yield from _walk_value(f"{parent}.{key}", child, option_path, parent, -1)
    for group in ("block", "output"):
        yield from _walk_properties(group, SdkSchema.from_type(genai.Part), -1)
    usage = SdkSchema.from_type(genai.GenerateContentResponseUsageMetadata)
    yield from _walk_properties("usage", usage, -1)
    yield from _list_stop_reasons(SdkSchema.from_type(genai.FinishReason))


_GENERATORS: dict[str, tuple[str, Callable[[], Entries]]] = {
    "responses": ("openai", _walk_responses),
    "chat": ("openai", _walk_chat),
    "messages": ("anthropic", _walk_messages),
    "gemini": ("google-genai", _walk_gemini),
}


def collect_entries(protocol: str) -> dict[str, tuple[SdkEntry, SdkSchema]]:
    """Return the entries of `protocol` in the installed SDK, each with its schema, by name."""
    entries: dict[str, tuple[SdkEntry, SdkSchema]] = {}
    for entry, schema in _GENERATORS[protocol][1]():
        entries.setdefault(entry.name, (entry, schema))
    return dict(sorted(entries.items()))


def main() -> None:
    """Write the inventory of each protocol, one entry per line."""
    for protocol, (package, _) in _GENERATORS.items():
        rows = [
            dumps([entry.name, entry.path, entry.value, entry.parent])
            for entry, _ in collect_entries(protocol).values()
        ]
        header = f'{{"sdk":"{package}","version":"{version(package)}","entries":[\n'
        text = header + ",\n".join(rows) + "\n]}\n"
        (DATA_DIRECTORY / f"{protocol}.json").write_text(text, encoding="utf-8")
        print(f"{protocol}: {len(rows)} entries from {package} {version(package)}")


if __name__ == "__main__":
    main()
