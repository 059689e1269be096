"""The changes made to a Gemini request that is otherwise passed through.

Each one applies a provider setting, or repairs a request that Google would reject.
"""

import re
from contextlib import suppress
from typing import Any

from msgspec import Raw, Struct

from reference.adapters.google.contents import PLACEHOLDER_SIGNATURE, ContentsBuilder
from reference.adapters.google.request import build_thinking_config
from reference.adapters.google.settings import GoogleSettings
from reference.model.effort import has_effort_settings
from reference.model.errors import build_invalid_request_error
from reference.model.json_codec import decode_client_json, decode_json, encode
from reference.model.proto_json import convert_to_camel_case, normalize_value
from reference.model.raw_request import RawRequest
from reference.model.request import Json
from reference.model.settings import contains_model
from reference.model.thought_signature import ENCODED_PREFIX, NATIVE_ISSUER, decode_signature

_SNAKE_CASE_FIELD_PATTERN = re.compile(rb'"(?:function_call|function_response|thought_signature)"')
_CONFIG_NAMES = ("generationConfig", "generation_config")


class _Function(Struct, gc=False):
    name: str = ""
    id: str = ""


class _Part(Struct, rename="camel", gc=False):
    """The fields of a part that determine whether it needs a change."""

    function_call: _Function | None = None
    function_response: _Function | None = None
    thought_signature: str | None = None


class _Turn(Struct, gc=False):
    role: str | None = None
    parts: list[_Part] = []


def adjust_request(request: RawRequest, settings: GoogleSettings) -> tuple[Json, set[str]]:
    """Return the body for `request`, and the call ids in its history."""
    body: Json = {
        name: value for name, value in request.fields.items() if name not in ("model", "stream")
    }
    if "contents" not in body:
        raise build_invalid_request_error("`contents` is required.", "contents")
    turns = _decode_turns(body["contents"])
    parts = [part for turn in turns for part in turn.parts]
    call_ids = [part.function_call.id for part in parts if part.function_call]
    needs_rebuild = (
        contains_model(settings.no_vision_models, request.model)
        or not request.capabilities.supports_images
        or not _has_valid_order(turns)
    )
    history = request.parser.adapt_history() if needs_rebuild else None
    if history and not history.system:
        on_vertex = settings.google_mode == "vertex"
        builder = ContentsBuilder(
            request.capabilities, on_vertex=on_vertex, include_signatures=True
        )
        body["contents"] = builder.build_contents(history.messages)
    elif any(map(_needs_signature_repair, turns)):
        body["contents"] = repair_signatures(body["contents"], keeps_native=True)
    _apply_settings(body, request, settings)
    return body, set(call_ids)


def repair_signatures(contents: Any, *, keeps_native: bool) -> list[Json]:
    """Return `contents` with no signature but Google's, and the placeholder where one is required.

    Unless `keeps_native` is true, Google's signatures are removed too.
    """
    turns: list[Json] = normalize_value("contents", decode_client_json(encode(contents), object))
    for turn in turns:
        is_first_call = True
        for part in turn.get("parts", ()):
            signature = _get_native_signature(part.pop("thoughtSignature", ""))
            if signature and keeps_native:
                part["thoughtSignature"] = signature
            if "functionCall" in part and is_first_call:
                part.setdefault("thoughtSignature", PLACEHOLDER_SIGNATURE)
                is_first_call = False
    return turns


def _get_native_signature(signature: str) -> str:
    envelope = decode_signature(signature)
    if envelope is None:
        return signature
    states = (reasoning.state for reasoning in envelope.preceding[::-1] if reasoning.state)
    return next((state.data for state in states if state.issuer == NATIVE_ISSUER), "")


def _decode_turns(contents: Raw) -> list[_Turn]:
    data = bytes(contents)
    if not _SNAKE_CASE_FIELD_PATTERN.search(data):
        with suppress(ValueError, RecursionError):
            return decode_json(data, list[_Turn])
    data = encode(normalize_value("contents", decode_client_json(data, object, "contents")))
    return decode_client_json(data, list[_Turn], "contents")


def _needs_signature_repair(turn: _Turn) -> bool:
    first_call = next((part for part in turn.parts if part.function_call), None)
    return (first_call is not None and not first_call.thought_signature) or any(
        (part.thought_signature or "").startswith(ENCODED_PREFIX) for part in turn.parts
    )


def _has_valid_order(turns: list[_Turn]) -> bool:
    """Return whether the user opens and closes `turns`, and responds to each call in order."""
    pending_calls: list[_Function] = []
    for turn in turns:
        responses = [part.function_response for part in turn.parts if part.function_response]
        if turn.role == "model" and not responses:
            pending_calls += (part.function_call for part in turn.parts if part.function_call)
        elif [call.name for call in pending_calls] != [response.name for response in responses]:
            return False
        else:
            pending_calls = []
    return bool(turns) and "model" not in (turns[0].role, turns[-1].role)


def _apply_settings(body: Json, request: RawRequest, settings: GoogleSettings) -> None:
    """Apply the provider's sampling, effort and output limit `settings` to `body`."""
    model = request.model
    models_by_field = {
        "temperature": settings.no_temperature_models,
        "topP": settings.no_top_p_models,
    }
    disabled_fields = [
        name for name, models in models_by_field.items() if contains_model(models, model)
    ]
    output_limit, has_efforts = (
        settings.get_output_limit(model),
        has_effort_settings(settings, model),
    )
    if not (disabled_fields or output_limit or has_efforts):
        return
    config: Json = {}
    for name in _CONFIG_NAMES:
        fields = request.decode_field(name, Json) or {}
        config |= {convert_to_camel_case(key): value for key, value in fields.items()}
        body.pop(name, None)
    for name in disabled_fields:
        config.pop(name, None)
    if output_limit:
        config.setdefault("maxOutputTokens", output_limit)
    if has_efforts:
        config.pop("thinkingConfig", None)
        neutral_request = request.parser.parse_fields(_CONFIG_NAMES)
        if thinking := build_thinking_config(neutral_request, request.capabilities, settings):
            config["thinkingConfig"] = thinking
    body["generationConfig"] = config
