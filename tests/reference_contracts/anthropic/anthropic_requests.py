"""Anthropic: encoding of documents, results, tool choice, schemas and beta flags."""

import base64

from conformance.contracts.wires.anthropic import ANTHROPIC_WIRES
from conformance.harness.assertions import expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, SetHeader
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    CLOCK_TOOL,
    QUESTION,
    TOOLS,
    Translation,
    build_history_call,
    build_object_schema,
)
from conformance.model.conversation import (
    Media,
    Named,
    RawItem,
    ReasoningBlock,
    Tool,
    ToolChoice,
    result,
    user,
)
from conformance.model.json_data import Json
from conformance.model.legs import Leg
from conformance.model.signing import sign_text
from conformance.wires.base import Setup
from tests.reference_contracts.anthropic.anthropic import OAUTH_SETUP
from tests.reference_contracts.anthropic.anthropic_models import LEGACY_MODEL, MODEL_SETUP

_CALL = build_history_call()
_PDF_URL = "https://papers.wireproof.test/frost.pdf"
_SINGLE_CALL_FIELDS = {"disable_parallel_tool_use": True}


def _build_file_row(media_type: str, content: bytes, expected: Json | str) -> Translation:
    file = Media(media_type, base64.b64encode(content).decode())
    return Translation(LEGACY_MODEL, {"items": [user("Read this.", file)]}, expected)


def _build_choice_row(choice: ToolChoice, expected: Json) -> Translation:
    options = {"tools": TOOLS, "tool_choice": choice, "parallel_calls": False}
    return Translation(LEGACY_MODEL, options, {"tool_choice": expected})


def _build_last_item_row(item: ReasoningBlock | RawItem) -> Translation:
    return Translation(LEGACY_MODEL, {"items": [QUESTION, item]}, {"messages.2.role": "user"})


@contract(
    "anthropic.request-form",
    level=PROFILE,
    why="Anthropic accepts one encoding of each, and rejects the request for any other.",
    catches=DropKey(Leg.TO_PROVIDER, "source"),
    wires=ANTHROPIC_WIRES,
    dialects=["messages"],
    setup=MODEL_SETUP,
)
@each(
    row={
        "text-file": _build_file_row(
            "text/csv",
            "Tromsø,-9".encode(),
            {
                "messages.0.content.1": {
                    "type": "document",
                    "source": {"type": "text", "media_type": "text/plain", "data": "Tromsø,-9"},
                }
            },
        ),
        "not-utf-8": _build_file_row("text/plain", b"Troms\xf8", "UTF-8"),
        "other-file": _build_file_row("application/zip", b"PK", "application/zip"),
        "titled-address": Translation(
            LEGACY_MODEL,
            {
                "items": [
                    QUESTION,
                    RawItem(
                        {
                            "role": "user",
                            "content": [
                                {
                                    "type": "document",
                                    "source": {"type": "url", "url": _PDF_URL},
                                    "title": "Frost",
                                }
                            ],
                        }
                    ),
                ]
            },
            {"messages.0.content.1.source.url": _PDF_URL, "messages.0.content.1.title": "Frost"},
        ),
        "auto": _build_choice_row("auto", {"type": "auto"} | _SINGLE_CALL_FIELDS),
        "required": _build_choice_row("required", {"type": "any"} | _SINGLE_CALL_FIELDS),
        "named": _build_choice_row(
            Named(CLOCK_TOOL.name), {"type": "tool", "name": CLOCK_TOOL.name} | _SINGLE_CALL_FIELDS
        ),
        "ends-in-thought": _build_last_item_row(ReasoningBlock("Hm.", sign_text("Hm."))),
        "ends-in-redacted": _build_last_item_row(
            RawItem(
                {
                    "role": "assistant",
                    "content": [{"type": "redacted_thinking", "data": sign_text()}],
                }
            )
        ),
        "tools-as-prefix": Translation(
            LEGACY_MODEL,
            {
                "items": [QUESTION, _CALL, result(_CALL, is_error=True)],
                "tools": [*TOOLS, Tool("get_date")],
                "top_p": 0.25,
                "extra": {"cache_control": {"type": "ephemeral"}, "top_k": 40},
            },
            {
                "tools.1.cache_control": None,
                "cache_control.type": "ephemeral",
                "messages.-1.content.0.is_error": True,
                "messages.-1.content.0.content": "The call failed.",
                "top_p": 0.25,
                "top_k": 40,
            },
        ),
    }
)
async def check_request_encoding(gateway: Gateway, row: Translation) -> None:
    """Files, `tool_choice` and trailing assistant items are converted or rejected."""
    await row.check_translation(gateway)


@contract(
    "anthropic.only-objects-close",
    level=PROFILE,
    why="Anthropic rejects open objects, and keywords that do not apply to the type.",
    catches=DropKey(Leg.TO_PROVIDER, "additionalProperties"),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
    setup=MODEL_SETUP,
)
async def check_closed_objects(gateway: Gateway) -> None:
    """Every object schema, and no other, receives `additionalProperties: false`.

    `anyOf` takes precedence over `oneOf`.
    """
    string_schema, closed_object = (
        {"type": "string"},
        {"properties": {}, "additionalProperties": False},
    )
    nullable_string = {"anyOf": [string_schema, {"type": "null"}]}
    schema_pairs: dict[str, tuple[Json, Json]] = {
        "bare": ({"type": "object"}, {"type": "object"} | closed_object),
        "untyped": ({"properties": {}}, closed_object),
        "word": (string_schema, string_schema),
        "number": ({"type": "integer"}, {"type": "integer"}),
        "union": ({"type": ["string", "null"]}, {"type": ["string", "null"]}),
        "both": (
            nullable_string | {"oneOf": [string_schema]},
            nullable_string | {"description": '{oneOf: [{"type":"string"}]}'},
        ),
    }
    schema = build_object_schema(**{name: pair[0] for name, pair in schema_pairs.items()})

    expected = {
        f"output_config.format.schema.properties.{name}": schema_pairs[name][1]
        for name in schema_pairs
    }
    await Translation(LEGACY_MODEL, {"schema": schema}, expected).check_translation(gateway)


@contract(
    "anthropic.whose-betas",
    level=PROFILE,
    why="OAuth requires its flag, and flags from other dialects refer to fields that are not sent.",
    catches=SetHeader(Leg.TO_PROVIDER, "anthropic-beta", None),
    wires=ANTHROPIC_WIRES,
    setup=OAUTH_SETUP,
)
async def check_client_beta_flags(gateway: Gateway) -> None:
    """`anthropic-beta` has the OAuth flag, plus the client's flags only in the Messages dialect."""
    beta = "interleaved-thinking-2025-05-14"

    turn = await gateway.ask(QUESTION, headers={"anthropic-beta": beta})

    flags = turn.upstream_request.request.headers.get("anthropic-beta", "").split(",")
    client_flags = [beta] if gateway.dialect.name == "messages" else []
    expect_equal("the flags", sorted(map(str.strip, flags)), [*client_flags, "oauth-2025-04-20"])


@contract(
    "anthropic.translated-auto-cache",
    level=PROFILE,
    why="Compatible services reject a top-level `cache_control`, but accept markers.",
    catches=DropKey(Leg.TO_PROVIDER, "cache_control"),
    wires=ANTHROPIC_WIRES,
    dialects=["messages"],
    setup=Setup("own-translated", {"passthrough": False}),
)
async def check_translated_auto_cache(gateway: Gateway) -> None:
    """With `passthrough` off, a top-level `cache_control` becomes a marker on the last tool."""
    options: Json = {"tools": TOOLS, "extra": {"cache_control": {"type": "ephemeral"}}}
    expected_fields = {"tools.0.cache_control": None, "tools.1.cache_control.type": "ephemeral"}

    await Translation(
        LEGACY_MODEL, options, expected_fields | {"cache_control": None}
    ).check_translation(gateway)
