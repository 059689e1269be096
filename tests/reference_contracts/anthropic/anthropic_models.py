"""Anthropic: per-model thinking, token limits, sampling, prefill and cache markers."""

from conformance.contracts.wires.anthropic import ANTHROPIC_WIRES
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    TOOLS,
    Translation,
    build_history_call,
    build_object_schema,
)
from conformance.model.conversation import RawItem, assistant, result, user
from conformance.model.json_data import Json
from conformance.model.legs import Leg
from conformance.wires.base import Setup

LEGACY_MODEL = "claude-sonnet-4-5"
_RESTRICTED_MODEL, _RESTRICTED_ADAPTIVE_MODEL = (
    f"{LEGACY_MODEL}-laddered",
    "claude-opus-4-7-laddered",
)
MODEL_SETUP = Setup(
    "own-models",
    {
        "noReasoningModels": ["claude-plain"],
        "modelReasoningEfforts": dict.fromkeys(
            (_RESTRICTED_MODEL, _RESTRICTED_ADAPTIVE_MODEL), ("medium",)
        ),
        "modelReasoningEffortMap": {
            "claude-sonnet-5-mapped": {"xhigh": "__omit__", "high": "minimal"}
        },
        "modelMaxOutputTokens": {_RESTRICTED_ADAPTIVE_MODEL: 5000},
    },
)
_CACHE_MARKER = {"type": "ephemeral"}
_FORCED_TOOL_OPTIONS: Json = {"tools": TOOLS, "tool_choice": "required"}
_SAMPLING_OPTIONS: Json = {"temperature": 0.5, "top_p": 0.25}
_PREFILL_OPTIONS: Json = {"items": [QUESTION, assistant("Hm. "), assistant("It is ")]}
_CALL = build_history_call()


def _build_budget_row(
    model: str, options: Json, budget_tokens: int, max_tokens: int
) -> Translation:
    return Translation(
        model, options, {"thinking.budget_tokens": budget_tokens, "max_tokens": max_tokens}
    )


def _build_disabled_row(
    model: str, thinking_type: str | None, effort: str | None = None
) -> Translation:
    expected_fields = {"thinking.type": thinking_type, "output_config.effort": effort}
    return Translation(model, {"effort": "none"}, expected_fields)


def _build_enabled_row(model: str, thinking_type: str) -> Translation:
    return Translation(model, {"effort": "low"}, {"thinking.type": thinking_type})


@contract(
    "anthropic.thinking-by-model",
    level=PROFILE,
    why=(
        "Each model generation rejects the `thinking` types of the others, and some think by "
        "default."
    ),
    catches=DropKey(Leg.TO_PROVIDER, "thinking"),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
    setup=MODEL_SETUP,
)
@each(
    row={
        "opus-4-6": _build_enabled_row("claude-opus-4-6", "enabled"),
        "sonnet-4-6": _build_enabled_row("claude-sonnet-4-6", "enabled"),
        "haiku-4-5": _build_enabled_row("claude-haiku-4-5", "enabled"),
        "haiku-5": _build_enabled_row("claude-haiku-5", "adaptive"),
        "fable": _build_enabled_row("claude-fable", "adaptive"),
        "mythos": _build_enabled_row("claude-mythos-5", "adaptive"),
        "stranger": _build_enabled_row("glm-5", "enabled"),
        "listed-as-plain": Translation("claude-plain", {"effort": "low"}, {"thinking": None}),
        "off-old": _build_disabled_row(LEGACY_MODEL, None),
        "off-opus-5": _build_disabled_row("claude-opus-5", "disabled"),
        "off-opus-5-5": _build_disabled_row("claude-opus-5-5", None, "low"),
        "off-sonnet-5-4": _build_disabled_row("claude-sonnet-5-4", "disabled"),
        "off-sonnet-5-5": _build_disabled_row("claude-sonnet-5-5", "between_tools"),
        "off-sonnet-5-6": _build_disabled_row("claude-sonnet-5-6", None, "low"),
        "off-fable": _build_disabled_row("claude-fable-5", None, "low"),
        "off-unknown": _build_disabled_row("claude-sonnet-6", "disabled"),
        "off-deepseek": _build_disabled_row("deepseek-flash", "disabled"),
        "off-haiku-5-5": _build_disabled_row("claude-haiku-5-5", "disabled"),
        "unasked": Translation("claude-sonnet-5", {}, {"thinking": None, "max_tokens": 128_000}),
        "minimal-adaptive": Translation(
            "claude-opus-4-7",
            {"effort": "minimal"},
            {"output_config.effort": "low", "max_tokens": 128_000},
        ),
        "high-adaptive": Translation(
            "claude-opus-4-7",
            {"effort": "xhigh"},
            {"output_config.effort": "xhigh", "max_tokens": 128_000},
        ),
        "configured-adaptive": Translation(
            _RESTRICTED_ADAPTIVE_MODEL,
            {"effort": "minimal"},
            {"output_config.effort": "medium", "max_tokens": 5000},
        ),
        "mapped-to-minimal": Translation(
            "claude-sonnet-5-mapped", {"effort": "high"}, {"output_config.effort": "low"}
        ),
        "omitted": Translation("claude-sonnet-5-mapped", {"effort": "xhigh"}, {"thinking": None}),
        "low-on-a-ladder": _build_budget_row(_RESTRICTED_MODEL, {"effort": "low"}, 8192, 16_384),
        "high-on-a-ladder": _build_budget_row(_RESTRICTED_MODEL, {"effort": "xhigh"}, 8192, 16_384),
        "limited-adaptive": Translation(
            "claude-opus-4-7", {"effort": "high", "max_tokens": 900}, {"max_tokens": 900}
        ),
        "room-to-answer": _build_budget_row(LEGACY_MODEL, {"effort": "low"}, 4096, 12_288),
        "safe-limit": _build_budget_row(LEGACY_MODEL, {"effort": "xhigh"}, 24_576, 32_000),
        "max-on-opus-4-4": _build_budget_row("claude-opus-4-4", {"effort": "max"}, 27_904, 32_000),
        "max-on-opus-4-5": _build_budget_row("claude-opus-4-5", {"effort": "max"}, 32_000, 40_192),
        "max-on-opus-4-6": _build_budget_row("claude-opus-4-6", {"effort": "max"}, 32_000, 40_192),
        "max-on-sonnet-4": _build_budget_row("claude-sonnet-4", {"effort": "max"}, 32_000, 40_192),
        "max-on-a-stranger": _build_budget_row("glm-5", {"effort": "max"}, 32_000, 40_192),
        "half-of-the-limit": _build_budget_row(
            LEGACY_MODEL, {"effort": "high", "max_tokens": 3001}, 1501, 3001
        ),
        "least-budget": _build_budget_row(
            LEGACY_MODEL, {"effort": "high", "max_tokens": 1025}, 1024, 1025
        ),
        "tiny-limit": Translation(
            LEGACY_MODEL,
            {"effort": "high", "max_tokens": 1024},
            {"thinking": None, "max_tokens": 1024},
        ),
        "tinier-limit": Translation(
            LEGACY_MODEL,
            {"effort": "high", "max_tokens": 100},
            {"thinking": None, "max_tokens": 100},
        ),
    }
)
async def check_thinking_by_model(gateway: Gateway, row: Translation) -> None:
    """`thinking` is enabled, disabled and limited with the fields that the model accepts."""
    await row.check_translation(gateway)


def _build_budget_options(budget_tokens: int, max_tokens: int | None) -> Json:
    return {
        "extra": {
            "thinking": {"type": "enabled", "budget_tokens": budget_tokens},
            "max_tokens": max_tokens,
        }
    }


@contract(
    "anthropic.own-budget",
    level=PROFILE,
    why=(
        "A client may set `budget_tokens` above `max_tokens`, which Anthropic accepts only with "
        "a beta flag."
    ),
    catches=DropKey(Leg.TO_PROVIDER, "thinking"),
    wires=ANTHROPIC_WIRES,
    dialects=["messages"],
    setup=MODEL_SETUP,
    expected_violations=["AN8"],
)
@each(
    row={
        "just-below": _build_budget_row(
            LEGACY_MODEL, _build_budget_options(8999, 9000), 8999, 9000
        ),
        "at-the-limit": _build_budget_row(
            LEGACY_MODEL, _build_budget_options(9000, 9000), 4904, 9000
        ),
        "past-the-limit": _build_budget_row(
            LEGACY_MODEL, _build_budget_options(20_000, 9000), 4904, 9000
        ),
        "no-limit": _build_budget_row(
            LEGACY_MODEL, _build_budget_options(40_000, None), 40_000, 48_192
        ),
    }
)
async def check_client_budget(gateway: Gateway, row: Translation) -> None:
    """A client's `budget_tokens` is retained if below `max_tokens`, and otherwise reduced."""
    await row.check_translation(gateway)


@contract(
    "anthropic.options-by-model",
    level=PROFILE,
    why="Newer models reject forced tools, prefill and sampling options that older ones accept.",
    catches=DropKey(Leg.TO_PROVIDER, "temperature"),
    wires=ANTHROPIC_WIRES,
    dialects=["chat"],
    setup=MODEL_SETUP,
)
@each(
    row={
        "both-samplers": Translation("claude-opus-4-4", _SAMPLING_OPTIONS, _SAMPLING_OPTIONS),
        "one-sampler": Translation(LEGACY_MODEL, _SAMPLING_OPTIONS, "top_p"),
        "neutral-temperature": Translation(
            LEGACY_MODEL, {"temperature": 1, "top_p": 0.25}, {"temperature": None, "top_p": 0.25}
        ),
        "neutral-sampling": Translation(
            "claude-opus-4-7",
            {"temperature": 1, "top_p": 1},
            {"temperature": None, "top_p": None, "stop_sequences": None},
        ),
        "one-sampler-later": Translation("claude-opus-4-6", _SAMPLING_OPTIONS, "top_p"),
        "no-sampler": Translation("claude-opus-4-7", _SAMPLING_OPTIONS, "temperature"),
        "default-top-p": Translation("claude-opus-4-7", {"top_p": 0.95}, {"top_p": None}),
        "default-top-p-with-budget": Translation(
            LEGACY_MODEL, {"effort": "low", "temperature": 1, "top_p": 0.95}, {"top_p": 0.95}
        ),
        "hot": Translation(LEGACY_MODEL, {"temperature": 1.5}, "temperature"),
        "forced-opus-5-4": Translation(
            "claude-opus-5-4", _FORCED_TOOL_OPTIONS, {"tool_choice.type": "any"}
        ),
        "forced-opus-5-5": Translation("claude-opus-5-5", _FORCED_TOOL_OPTIONS, "tool_choice"),
        "forced-unknown": Translation(
            "claude-opus-6", _FORCED_TOOL_OPTIONS, {"tool_choice.type": "any"}
        ),
        "forced-sonnet-5-4": Translation(
            "claude-sonnet-5-4", _FORCED_TOOL_OPTIONS, {"tool_choice.type": "any"}
        ),
        "forced-sonnet-5-5": Translation("claude-sonnet-5-5", _FORCED_TOOL_OPTIONS, "tool_choice"),
        "forced-fable-5": Translation(
            "claude-fable-5", _FORCED_TOOL_OPTIONS, {"tool_choice.type": "any"}
        ),
        "forced-fable-5-1": Translation("claude-fable-5-1", _FORCED_TOOL_OPTIONS, "tool_choice"),
        "prefill": Translation(
            LEGACY_MODEL, _PREFILL_OPTIONS, {"messages.-1.content.-1.text": "It is"}
        ),
        "no-prefill": Translation(
            "claude-opus-4-6", _PREFILL_OPTIONS, {"messages.-1.role": "user"}
        ),
        "no-prefill-adaptive": Translation(
            "claude-fable", _PREFILL_OPTIONS, {"messages.-1.role": "user"}
        ),
        "opening-answer": Translation(
            LEGACY_MODEL,
            {"items": [assistant("Hello."), QUESTION]},
            {"messages.0.role": "user", "messages.1.content.0.text": "Hello.", "messages.3": None},
        ),
        "blank-part": Translation(
            LEGACY_MODEL,
            {"items": [QUESTION, assistant("Hm."), user(" ", "Well?")]},
            {"messages.-1.content": [{"type": "text", "text": "Well?"}]},
        ),
        "supported-keywords": Translation(
            LEGACY_MODEL,
            {
                "schema": build_object_schema(
                    day={"type": "string", "format": "date"},
                    code={"type": "string", "format": "regex"},
                    none={"type": "array", "minItems": 0},
                    one={"type": "array", "minItems": 1},
                    two={"type": "array", "minItems": 2},
                    maybe={"type": ["object", "null"]},
                )
            },
            {
                "output_config.format.schema.properties.day.format": "date",
                "output_config.format.schema.properties.code.format": None,
                "output_config.format.schema.properties.none.minItems": 0,
                "output_config.format.schema.properties.one.minItems": 1,
                "output_config.format.schema.properties.two.minItems": None,
                "output_config.format.schema.properties.maybe.additionalProperties": False,
            },
        ),
    }
)
async def check_options_by_model(gateway: Gateway, row: Translation) -> None:
    """A model receives only the options that it accepts.

    An unsupported forced `tool_choice` is rejected.
    """
    await row.check_translation(gateway)


@contract(
    "anthropic.marker-limit",
    level=PROFILE,
    why="Anthropic rejects a fifth `cache_control` marker, and caches nothing without one.",
    catches=DropKey(Leg.TO_PROVIDER, "cache_control"),
    wires=ANTHROPIC_WIRES,
    dialects=["responses", "messages"],
    setup=MODEL_SETUP,
)
async def check_marker_limit(gateway: Gateway) -> None:
    """The last four `cache_control` markers are retained.

    `prompt_cache_key` adds markers to the static prefix and the last block.
    """
    options: Json
    if gateway.dialect.name == "messages":
        blocks = [
            {"type": "text", "text": f"Part {index}.", "cache_control": _CACHE_MARKER}
            for index in range(5)
        ]
        options = {
            "items": [QUESTION, assistant("Hm."), RawItem({"role": "user", "content": blocks})]
        }
        marker_flags = {f"messages.-1.content.{index}": index > 0 for index in range(5)}
    else:
        options = {"items": [QUESTION, _CALL, result(_CALL, "Frost.")], "tools": TOOLS}
        options |= {"instructions": "Be brief.", "extra": {"prompt_cache_key": "thread-17"}}
        marker_flags = {"tools.-1": False, "system.-1": True, "messages.-1.content.-1": True}
    expected_fields = {
        f"{path}.cache_control": _CACHE_MARKER if has_marker else None
        for path, has_marker in marker_flags.items()
    }

    await Translation(LEGACY_MODEL, options, expected_fields).check_translation(gateway)
