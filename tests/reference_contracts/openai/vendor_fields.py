"""Chat Completions: the request fields for each vendor, and the settings that control them."""

from dataclasses import replace

from conformance.contracts.profile.openai.chat import IDENTITY
from conformance.contracts.wires.chat import CHAT_WIRES
from conformance.harness.assertions import expect, expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, Rewrite, SetHeader
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    RED_IMAGE,
    TOOLS,
    WEATHER_TOOL,
    Translation,
    build_history_call,
    build_object_schema,
)
from conformance.model.conversation import Call, Item, Media, RawItem, assistant, result, system
from conformance.model.json_data import Json
from conformance.model.legs import Leg
from conformance.wires.base import Setup
from tests.reference_contracts.openai.vendors import build_vendor_setup

_HINTS = {"user": "user-17", "service_tier": "flex", "prompt_cache_key": "thread-17", "seed": 7}
_FULL_OPTIONS: Json = {
    "items": [QUESTION, RawItem({"role": "user", "name": "ingrid", "content": "Well?"})],
    "max_tokens": 99,
    "temperature": 0.5,
    "top_p": 0.25,
    "effort": "low",
    "extra": _HINTS,
}
_FORCED_TOOL_OPTIONS: Json = {"tools": TOOLS, "tool_choice": "required", "effort": "low"}
_LOGIT_BIAS_OPTIONS = {"extra": {"logit_bias": {"1": 1}}}
_PDF = Media("application/pdf", "JVBERi0=")
_IRREGULAR_SCHEMA = build_object_schema(
    far={"$ref": "far.json", "$comment": "Elsewhere.", "title": "Far"},
    near={"$ref": "#/properties/far", "title": "Near"},
    none={"type": "array", "items": []},
    pair={"type": "array", "items": [{"type": "string"}]},
    bare={"type": "object", "required": ["undefined"]},
    open={"type": "object", "properties": {}},
)
_IRREGULAR_SCHEMA["required"].append("undefined")
_ROOT_REFERENCE_SCHEMA = {
    "type": "object",
    "$ref": "#/$defs/Place",
    "$defs": {"Place": WEATHER_TOOL.schema},
}
_SCHEMAS: Json = {
    "tools": [
        replace(WEATHER_TOOL, schema=_IRREGULAR_SCHEMA),
        replace(TOOLS[1], schema=_ROOT_REFERENCE_SCHEMA),
    ]
}


def _build_tool_round(*calls: Call) -> list[Item]:
    return [*calls, *(result(call, "Ice.") for call in calls)]


def _build_assistant_message(text: str | None, reasoning: str) -> RawItem:
    return RawItem({"role": "assistant", "content": text, "reasoning_content": reasoning})


def _build_replay_row(*reasoning: str | None) -> Translation:
    """Build a row with text and call turns, each with and without reasoning.

    `reasoning` is the expected `reasoning_content` of the four turns.
    """
    text_items: list[Item | str] = [
        _build_assistant_message("Mild.", "Autumn."),
        "Now?",
        assistant("Wet."),
        "Sure?",
    ]
    calls = [
        _build_assistant_message(None, "Ask."),
        *_build_tool_round(build_history_call()),
        *_build_tool_round(build_history_call()),
    ]
    expected = {
        f"messages.{2 * index + 1}.reasoning_content": text for index, text in enumerate(reasoning)
    }
    return Translation("any", {"items": [QUESTION, *text_items, *calls]}, expected)


def _build_file_part(media_type: str, **name: str) -> Json:
    return {"type": "file", "file": {**name, "file_data": f"data:{media_type};base64,SUQz"}}


def _build_audio_part(audio_format: str) -> Json:
    return {"type": "input_audio", "input_audio": {"data": "SUQz", "format": audio_format}}


def _build_image_part(detail: str) -> Json:
    return {"type": "image_url", "image_url": {"url": RED_IMAGE.url, "detail": detail}}


def build_attachment_options(*parts: Json) -> Json:
    """Build request options with a user message that contains `parts`."""
    return {"items": [QUESTION, RawItem({"role": "user", "content": parts})]}


_PASSTHROUGH_PARTS = (
    *map(_build_audio_part, ("flac", "mp3", "wav")),
    _build_file_part("application/pdf", filename="a.pdf"),
    _build_image_part("low"),
    {"type": "video_url", "video_url": {"url": "data:video/mp4;base64,SUQz"}},
)
_CONVERTED_PARTS = (
    (_build_file_part("audio/mpeg"), _build_audio_part("mp3")),
    (_build_file_part("x-world/x-vrml"), _build_file_part("x-world/x-vrml", filename="file")),
    (_build_image_part("original"), _build_image_part("high")),
)
_CALL = build_history_call()
_ROWS_BY_VENDOR = {
    "openai": [
        Translation(
            "gpt-4o",
            _FULL_OPTIONS,
            _HINTS
            | {"max_completion_tokens": 99, "temperature": 0.5, "reasoning_effort": None}
            | {"messages.1.name": "ingrid"},
        ),
        Translation("o3", {"temperature": 0.5}, "temperature"),
        Translation(
            "o3",
            _FULL_OPTIONS | {"instructions": IDENTITY, "temperature": 1, "top_p": 1},
            {"temperature": None, "top_p": None, "reasoning_effort": "low"}
            | {"messages.0.content": IDENTITY, "messages.2.name": "ingrid"},
        ),
        _build_replay_row(None, None, None, None),
    ],
    "groq": [
        Translation("any", _FULL_OPTIONS, {"max_tokens": 99, "messages.1.name": None}),
        Translation("any", _LOGIT_BIAS_OPTIONS, "logit_bias"),
    ],
    "mistral": [
        Translation(
            "any",
            _FULL_OPTIONS,
            dict.fromkeys([*_HINTS, "stream_options", "messages.1.name"])
            | {
                "random_seed": 7,
                "reasoning_effort": "low",
                "messages.-1.prefix": None,
                "messages.1.content": "ingrid:\nWell?",
            },
        ),
        Translation(
            "any",
            {
                "items": [
                    QUESTION,
                    "And in Bergen?",
                    *_build_tool_round(build_history_call(), build_history_call()),
                    system("Mind."),
                    *_build_tool_round(build_history_call()),
                    assistant("Cold."),
                    "Why?",
                    assistant("It"),
                ]
            },
            {
                "messages.4.role": "tool",
                "messages.5": {"role": "user", "content": "Mind."},
                "messages.8.content": "Cold.",
                "messages.9.content": "Why?",
                "messages.10.prefix": True,
            },
        ),
    ],
    "generic": [
        Translation(
            "any",
            _FULL_OPTIONS | _FORCED_TOOL_OPTIONS | _SCHEMAS,
            {"max_tokens": 99, "user": "user-17", "prompt_cache_key": None, "top_p": 0.25}
            | {
                "thinking": None,
                "reasoning_effort": "low",
                "tools.0.function.parameters": _IRREGULAR_SCHEMA,
            },
        ),
        Translation("openai/o3", _FULL_OPTIONS, {"max_completion_tokens": 99, "max_tokens": None}),
        Translation(
            "any",
            {
                "items": [
                    QUESTION,
                    _CALL,
                    result(_CALL, RED_IMAGE, _PDF),
                    system("Mind."),
                    assistant("It"),
                ]
            },
            {
                "messages.2.content": "[image]\n[file]",
                "messages.4.role": "system",
                "messages.5": {"role": "assistant", "content": "It"},
            },
        ),
        _build_replay_row(None, None, "Ask.", None),
        Translation(
            "any",
            {
                "items": [
                    QUESTION,
                    *_build_tool_round(
                        *(Call(WEATHER_TOOL.name, arguments) for arguments in ('{"a": 1}', '{"a"'))
                    ),
                ]
            },
            {
                "messages.1.tool_calls.0.function.arguments": '{"a": 1}',
                "messages.1.tool_calls.1.function.arguments": r'{"unparsed_arguments":"{\"a\""}',
            },
        ),
        Translation(
            "any",
            build_attachment_options(
                *_PASSTHROUGH_PARTS, *(client_part for client_part, _ in _CONVERTED_PARTS)
            ),
            {
                "messages.1.content": [
                    *_PASSTHROUGH_PARTS,
                    *(expected for _, expected in _CONVERTED_PARTS),
                ]
            },
        ),
        Translation(
            "any",
            build_attachment_options(
                {"type": "file", "file": {"file_data": "https://a.example/a"}}
            ),
            "URL",
        ),
    ],
    "moonshot": [
        Translation(
            "any",
            _SCHEMAS | {"temperature": 0.5},
            {
                "tools.0.function.parameters": build_object_schema(
                    far={"$comment": "Elsewhere.", "title": "Far"},
                    near={"$ref": "#/properties/far"},
                    none={"type": "array", "items": {}},
                    pair={"type": "array", "items": {"anyOf": [{"type": "string"}]}},
                    bare={"type": "object", "required": []},
                    open={"type": "object", "properties": {}},
                ),
                "tools.1.function.parameters.$defs": _ROOT_REFERENCE_SCHEMA["$defs"],
                "temperature": 0.5,
            },
        )
    ],
    "deepseek": [
        Translation("any", {"schema": build_object_schema()}, "json_schema"),
        Translation(
            "deepseek-v4-pro",
            build_attachment_options(_build_image_part("low")) | {"effort": "low"},
            {"messages.1.content": "[image]", "thinking": None, "reasoning_effort": "low"},
        ),
        Translation(
            "deepseek-flash",
            build_attachment_options(_build_image_part("low")),
            {"messages.1.content.0": _build_image_part("low")},
        ),
        _build_replay_row("Autumn.", None, "Ask.", "(none)"),
    ],
}


# A generic vendor has no rules, so a relay would forward each of these requests unchanged.
_TRANSLATED_SETUP = Setup("own-translated", {"vendor": "generic", "passthrough": False})


@contract(
    "vendors.fields",
    level=PROFILE,
    why="Each vendor rejects some fields and renames others.",
    catches=DropKey(Leg.TO_PROVIDER, "temperature"),
    wires=CHAT_WIRES,
    dialects=["chat"],
)
@each(
    setup={name: build_vendor_setup(name) for name in _ROWS_BY_VENDOR}
    | {"generic": _TRANSLATED_SETUP}
)
async def check_fields(gateway: Gateway, setup: Setup) -> None:
    """With `vendor`, fields use that vendor's names, and unsupported features are rejected."""
    for row in _ROWS_BY_VENDOR[setup.settings["vendor"]]:
        await row.check_translation(gateway)


# Per vendor: valid call ids, invalid call ids, and the maximum id length.
_CALL_IDS_BY_VENDOR = {
    "generic": (
        [":", "functions.get_weather:".ljust(40, "0")],
        ["", "x" * 41, "appel_é", "call\t1"],
        40,
    ),
    "mistral": (["abcdefghi"], ["abcdefgh", "abcdefghij", "abcd_fghi", "abcdéfghi"], 9),
}


@contract(
    "vendors.call-ids",
    level=PROFILE,
    why="Vendors reject ids in other formats, and Kimi performs worse if its ids are changed.",
    catches=Rewrite(Leg.TO_PROVIDER, "abcdefghi", "123456789"),
    wires=CHAT_WIRES,
    dialects=["chat"],
)
@each(setup={name: build_vendor_setup(name) for name in _CALL_IDS_BY_VENDOR})
async def check_call_ids(gateway: Gateway, setup: Setup) -> None:
    """A call id is unchanged if it is 1 to 40 printable ASCII characters.

    For Mistral, it must be 9 alphanumeric characters.
    """
    valid_ids, invalid_ids, max_length = _CALL_IDS_BY_VENDOR[setup.settings["vendor"]]
    calls = [Call(WEATHER_TOOL.name, {}, id_) for id_ in valid_ids + invalid_ids]

    turn = await gateway.ask(QUESTION, *_build_tool_round(*calls))

    ids = [tool_result.call_id for tool_result in turn.sent.results]
    expect_equal(
        "the unchanged ids", [id_ for id_ in ids if id_ in valid_ids + invalid_ids], valid_ids
    )
    lengths = [len(id_) for id_ in ids[len(valid_ids) :]]
    has_valid_lengths = max(lengths, default=0) == max_length and min(lengths) >= 9
    expect(
        has_valid_lengths,
        f"new ids of 9 to {max_length} characters, the longest at the maximum",
        ids,
    )


_CUSTOM_SETUP = Setup(
    "own-tuned",
    {
        "authMode": "local",
        "chatCompletionsPath": "/beta/chat/completions",
        "noTemperatureModels": ["steady"],
        "noTopPModels": ["plain"],
        "noReasoningModels": ["plain"],
        "reasoningWireFormat": "gateway-object",
        "singleLeadingSystemMessage": True,
        "terminalContinuationGuard": True,
    },
    "{provider}/v1?tenant=north",
)


@contract(
    "chat.field-settings",
    level=PROFILE,
    why="Some servers reject what these settings omit, such as a second system message.",
    catches=DropKey(Leg.TO_PROVIDER, "top_p"),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
    setup=_CUSTOM_SETUP,
)
@each(
    row={
        "steady": Translation(
            "steady",
            {"items": [QUESTION, system("Mind.")], "temperature": 0.5, "top_p": 0.25},
            {"temperature": None, "top_p": 0.25, "reasoning": None, "messages.1.role": "user"},
        ),
        "plain": Translation(
            "plain",
            {"effort": "none", "temperature": 0.5, "top_p": 0.25},
            {"temperature": 0.5, "top_p": None, "reasoning": None},
        ),
    }
)
async def check_field_settings(gateway: Gateway, row: Translation) -> None:
    """`noTemperatureModels`, `noTopPModels` and `noReasoningModels` omit their field.

    `singleLeadingSystemMessage` converts later system messages.
    """
    await row.check_translation(gateway)


@contract(
    "chat.address-settings",
    level=PROFILE,
    why="A local server must not receive a key, and some reject an empty Bearer token.",
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", "Bearer none"),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
)
@each(
    setup=[
        _CUSTOM_SETUP,
        Setup("own-keyless", {"apiKey": ""}),
        Setup("own-oauth", {"authMode": "oauth"}),
    ]
)
async def check_path_and_key_settings(gateway: Gateway, setup: Setup) -> None:
    """`chatCompletionsPath` is inserted before the URL's query.

    `authMode: "local"` or an empty key sends no `Authorization`.
    """
    request = (await gateway.ask(QUESTION)).upstream_request.request

    target = (
        "/v1/beta/chat/completions?tenant=north"
        if setup is _CUSTOM_SETUP
        else "/v1/chat/completions"
    )
    expect_equal("the target", request.target, target)
    authorization = f"Bearer {gateway.route.key}" if setup.name == "own-oauth" else None
    expect_equal("`Authorization`", request.headers.get("authorization"), authorization)
