"""Hypothesis strategies for scenarios that a real client and provider could produce.

The first option of every choice is the default, so values shrink towards it.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from conformance.clients import DIALECTS
from conformance.model.capabilities import Can
from conformance.model.json_data import Json
from conformance.scenarios.scenario import (
    CallStep,
    CloseMode,
    KeepAliveStep,
    RedactedStep,
    ReplyStep,
    Round,
    Scenario,
    TextStep,
    ThinkingStep,
    ToolSpec,
    WriteMode,
)
from conformance.wires import get_wire, include_envelopes

# No tags such as <think>, which a gateway may interpret.
_WORDS = ("a", "0", "null", "é", "世界", "🌧", '"', "\\", "{", "}", "[DONE]", "data: ", "%s", "$&")
_SPECIAL_STRINGS = (
    *(" ", "\n", "\n\n", "\r\n", "\r", "\t", "\x00", "\x1b[0m", "\x85", "\u2028", "\ufeff"),
    *("e\u0301", "\\u0041", "\\n", "<b>", "&amp;", "{0}", "{{", "```", "event: error\n"),
    *('{"error": "x"}', '"done": true', "message_stop", "response.completed"),
)
_SURROGATES = range(0xD800, 0xE000)
_OBJECT_KEYS = ("a", "type", "é", "a.b", "__proto__", "constructor", "$ref", "input", "snake_Case")
# Some are also JSON Schema keywords, which a naive rewrite removes at any position.
_PROPERTY_NAMES = ("city", "type", "title", "format", "default", "required", "items", "properties")
_TOOL_NAMES = ("get_weather", "runQuery", "read-file", "mcp__docs__search")
_LEAF_SCHEMAS: Sequence[Json] = (
    {"type": "string"},
    {"type": "integer", "minimum": 0},
    {"type": "number", "exclusiveMinimum": 0},
    {"type": "boolean", "default": False},
    {"type": "string", "enum": ["low", "high"]},
    {"type": "string", "format": "uri", "description": "Where it is."},
    {"type": ["string", "null"]},
    {"type": "string", "const": "fixed"},
)
_SCHEMA_REFERENCE = {"$ref": "#/$defs/Place"}
_SCHEMA_DEFINITIONS = {"Place": {"type": "object", "properties": {"street": {"type": "string"}}}}
_WRITE_MODES: Sequence[WriteMode] = ("frames",) * 7 + (
    "one-write",
    "one-write",
    "awkward",
    "every-byte",
)
# Each fault, and the capability that a wire needs to make it detectable.
_FAULTS: dict[CloseMode, Can] = {
    "early-close": Can.NOTHING,
    "reset": Can.NOTHING,
    "clean-eof": Can.TERMINAL_RECORD,
    "mid-frame": Can.NOTHING,
    "malformed-frame": Can.NOTHING,
    "stream-error": Can.NOTHING,
    "length": Can.LENGTH_STOP,
    "filter": Can.FILTER_STOP,
    "refusal": Can.NOTHING,
}
# Other wires may support only one signed block per turn.
_MAX_THINKING_BLOCKS = dict.fromkeys(include_envelopes("anthropic", "bedrock-converse"), 3)

_rare_booleans = st.sampled_from((False, False, False, True))
_characters = st.integers(0, 0x10FFFF).map(
    lambda code_point: "?" if code_point in _SURROGATES else chr(code_point)
)
_fragments = st.sampled_from(_WORDS) | st.sampled_from(_SPECIAL_STRINGS) | _characters
texts = st.lists(_fragments, max_size=4).map("".join)
offset_lists = st.lists(st.integers(0, 4000), max_size=4)
_short_text_lists = st.lists(texts, max_size=2)
# Never entirely blank, because a gateway may drop a blank block.
deltas = st.tuples(_short_text_lists, st.sampled_from(_WORDS), _short_text_lists).map(
    lambda parts: [*parts[0], parts[1], *parts[2]]
)


@cache
def generate_json_values(*, exact: bool) -> SearchStrategy[Any]:
    """Return a strategy for JSON values. Unless `exact`, numbers fit in a double."""
    max_integer = 2**63 - 1 if exact else 2**31
    fractions = st.integers(-999, 999).map(lambda integer: integer + 0.25)
    return st.recursive(
        st.none() | st.booleans() | st.integers(-max_integer, max_integer) | fractions | texts,
        lambda children: (
            st.lists(children, max_size=3)
            | st.dictionaries(st.sampled_from(_OBJECT_KEYS), children, max_size=3)
        ),
        max_leaves=5,
    )


def _generate_properties(members: SearchStrategy[Json], min_size: int) -> SearchStrategy[Json]:
    return st.dictionaries(st.sampled_from(_PROPERTY_NAMES), members, min_size=min_size, max_size=3)


def _generate_nested_schemas(children: SearchStrategy[Json]) -> SearchStrategy[Json]:
    objects = _generate_properties(children, 1).map(
        lambda members: {"type": "object", "properties": members}
    )
    return st.one_of(
        objects,
        objects.map(
            lambda schema: (
                schema | {"required": list(schema["properties"]), "additionalProperties": False}
            )
        ),
        children.map(lambda items: {"type": "array", "items": items}),
        objects.map(lambda schema: {"anyOf": [schema, {"type": "null"}]}),
    )


schemas = st.recursive(
    st.sampled_from([*_LEAF_SCHEMAS, _SCHEMA_REFERENCE]), _generate_nested_schemas, max_leaves=4
)


def _build_tool_spec(name: str, properties: Json) -> ToolSpec:
    return ToolSpec(
        name,
        properties,
        _SCHEMA_DEFINITIONS if _SCHEMA_REFERENCE["$ref"] in str(properties) else {},
    )


tool_spec_lists = st.lists(
    st.builds(
        _build_tool_spec,
        st.sampled_from(_TOOL_NAMES),
        st.just({}) | _generate_properties(schemas, 1),
    ),
    max_size=3,
    unique_by=lambda tool_spec: tool_spec.name,
)
_OPTIONAL_TEXT = st.none() | texts
_USER_PARTS = st.lists(texts, min_size=1, max_size=2)


class _RoundGenerator:
    """Draws the rounds of one scenario."""

    def __init__(
        self, draw: DrawFn, capabilities: Can, tools: Sequence[ToolSpec], max_thinking_blocks: int
    ) -> None:
        self._draw = draw
        self._capabilities = capabilities
        self._tool_names = [tool_spec.name for tool_spec in tools]
        self._max_thinking_blocks = max_thinking_blocks

    def _draw_flag(self, needs: Can = Can.NOTHING) -> bool:
        return needs in self._capabilities and self._draw(_rare_booleans)

    def _draw_call(self) -> CallStep:
        draw = self._draw
        return CallStep(
            draw(st.sampled_from(self._tool_names)),
            draw(generate_json_values(exact=Can.EXACT_NUMBERS in self._capabilities)),
            draw(st.integers(1, 9)) if Can.PARTIAL_ARGUMENTS in self._capabilities else 1,
            draw(texts),
            self._draw_flag(Can.RESULT_IMAGES),
        )

    def _draw_thinking(self) -> ReplyStep:
        if self._draw_flag(Can.REDACTED_REASONING):
            return RedactedStep()
        return ThinkingStep([] if self._draw_flag(Can.SIGNED_REASONING) else self._draw(deltas))

    def _draw_reply(self, *, is_executed: bool, may_call: bool) -> list[ReplyStep]:
        steps: list[ReplyStep] = []
        if is_executed and self._max_thinking_blocks:
            steps += [
                self._draw_thinking()
                for _ in range(self._draw(st.integers(1, self._max_thinking_blocks)))
            ]
        call_count = self._draw(st.integers(0, 3)) if self._tool_names and may_call else 0
        if not call_count or self._draw(st.booleans()):
            steps.append(TextStep(self._draw(deltas)))
            if is_executed and self._draw_flag(Can.KEEP_ALIVE):
                steps += [KeepAliveStep(), TextStep(self._draw(deltas))]
        for _ in range(call_count):
            steps.append(self._draw_call())
            if is_executed and self._draw_flag(Can.END_AFTER_CALLS):
                steps.append(TextStep(self._draw(deltas)))
        return steps

    def _draw_user_input(self, *, needs_user: bool) -> dict[str, Any]:
        if not (needs_user or self._draw_flag()):
            return {}
        return {
            "user": self._draw(_USER_PARTS),
            "picture": self._draw_flag(Can.IMAGES),
            "developer": self._draw(texts) if self._draw_flag() else None,
        }

    def draw_history_round(self, *, needs_user: bool) -> Round:
        """Draw a round of history, which has a user message if `needs_user`."""
        return Round(
            **self._draw_user_input(needs_user=needs_user),
            reply=self._draw_reply(is_executed=False, may_call=True),
            results_reversed=self._draw_flag(),
        )

    def draw_executed_round(self, *, needs_user: bool, may_fail: bool) -> Round:
        """Draw a round to execute. `needs_user` forces a user message. `may_fail` allows faults."""
        draw, capabilities = self._draw, self._capabilities
        faults = [fault for fault, needs in _FAULTS.items() if needs in capabilities]
        close: CloseMode = (
            draw(st.sampled_from(faults)) if may_fail and draw(st.booleans()) else "end"
        )
        # After complete calls and then a limit or filter, a gateway may report either outcome.
        may_call = close == "end" or (
            Can.END_AFTER_CALLS in capabilities and close not in ("length", "filter")
        )
        may_truncate_call = self._tool_names and close not in (
            "end",
            "refusal",
            "mid-frame",
            "malformed-frame",
        )
        is_call_truncated = may_truncate_call and self._draw_flag(Can.PARTIAL_ARGUMENTS)
        return Round(
            **self._draw_user_input(needs_user=needs_user),
            reply=self._draw_reply(is_executed=True, may_call=may_call),
            interleaved=self._draw_flag(Can.INTERLEAVED_CALLS),
            results_reversed=self._draw_flag(),
            half_call=self._tool_names[0] if is_call_truncated else None,
            close=close,
            stream=not self._draw_flag(),
            writes=draw(st.sampled_from(_WRITE_MODES)),
            cuts=draw(offset_lists) if self._draw_flag() else [],
            crlf=self._draw_flag(Can.TEXT_FRAMING),
        )


@st.composite
def generate_scenarios(
    draw: DrawFn, pairs: Sequence[tuple[str, str]], *, faults: bool = True
) -> Scenario:
    """Draw a scenario on one of `pairs` (wire, dialect). `faults` allows a final fault."""
    wire, dialect = draw(st.sampled_from(pairs))
    capabilities = get_wire(wire).capabilities & ~DIALECTS[dialect].missing_capabilities
    tools = draw(tool_spec_lists)
    reasoning = Can.REASONING in capabilities and draw(st.booleans())
    generator = _RoundGenerator(
        draw, capabilities, tools, _MAX_THINKING_BLOCKS.get(wire, 1) if reasoning else 0
    )
    history_rounds: list[Round] = []
    while len(history_rounds) < 3 and draw(_rare_booleans):
        history_rounds.append(
            generator.draw_history_round(
                needs_user=not (history_rounds and history_rounds[-1].call_steps)
            )
        )
    rounds: list[Round] = []
    has_next_round = True
    while has_next_round:
        has_next_round = len(rounds) < 3 and draw(st.booleans())
        needs_user = not (rounds and rounds[-1].call_steps)
        rounds.append(
            generator.draw_executed_round(
                needs_user=needs_user, may_fail=faults and not has_next_round
            )
        )
    return Scenario(
        wire=wire,
        dialect=dialect,
        instructions=draw(_OPTIONAL_TEXT),
        tools=tools,
        reasoning=reasoning,
        past=history_rounds,
        rounds=rounds,
    )
