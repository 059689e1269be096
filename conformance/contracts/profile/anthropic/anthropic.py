"""Profile contracts for the Anthropic wire: authentication, thinking and output schemas."""

from dataclasses import replace

from conformance.contracts.wires.anthropic import ADAPTIVE_SETUP, ANTHROPIC_WIRES
from conformance.harness.assertions import expect, expect_completed, expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, Rewrite, SetHeader, SetKey, drop_steps
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import FORECAST_SCHEMA, QUESTION, build_object_schema
from conformance.model.json_data import Json, as_int, as_object, as_string, get_path
from conformance.model.legs import Leg
from conformance.model.script import Canned, Frame, Reply, Text
from conformance.wires.anthropic.reply import build_block_events
from conformance.wires.base import Setup
from conformance.wires.upstream_request import UpstreamRequest

# The minimum and maximum `budget_tokens` per effort. The largest may be reduced to leave output
# tokens under `max_tokens`.
_BUDGET_RANGES = {
    "minimal": (1_024, 1_024),
    "low": (4_096, 4_096),
    "medium": (8_192, 8_192),
    "high": (16_384, 16_384),
    "xhigh": (24_576, 24_576),
    "max": (27_904, 32_000),
}
_MIN_OUTPUT_TOKENS = 4_096
_ADAPTIVE_SETUPS = [
    ADAPTIVE_SETUP,
    Setup("sonnet-5", model="claude-sonnet-5"),
    Setup("fable", model="claude-fable-5"),
]


async def _capture_upstream_schema(gateway: Gateway, schema: Json) -> Json:
    return as_object((await gateway.ask(QUESTION, schema=schema)).sent.schema)


@contract(
    "anthropic.key-header",
    level=PROFILE,
    why="Anthropic reads `x-api-key`, but some compatible services accept only a Bearer token.",
    requirements=["ANTH-2"],
    catches=SetHeader(Leg.TO_PROVIDER, "x-api-key", None),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
)
@each(setup={"default": None, "bearer": Setup("bearer", {"apiKeyTransport": "bearer"})})
async def check_key_header(gateway: Gateway, setup: Setup | None) -> None:
    """The key is sent in `x-api-key`, or in `Authorization` with `apiKeyTransport: "bearer"`."""
    request, key = (await gateway.ask(QUESTION)).upstream_request.request, gateway.route.key

    credentials = request.headers.get("x-api-key"), request.bearer_token
    expect_equal(
        "`x-api-key` and the Bearer token", credentials, (None, key) if setup else (key, None)
    )


@contract(
    "anthropic.effort-budgets",
    level=PROFILE,
    why="Thinking counts against `max_tokens`, so a budget close to it truncates the output.",
    requirements=["ANTH-5"],
    catches=SetKey(Leg.TO_PROVIDER, "budget_tokens", 2000),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
)
@each(effort=list(_BUDGET_RANGES))
async def check_effort_budgets(gateway: Gateway, effort: str) -> None:
    """Each effort maps to a `budget_tokens` from 1,024 to 32,000.

    It is at least 4,096 below `max_tokens`.
    """
    body = (await gateway.ask(QUESTION, effort=effort)).upstream_request.body

    budget_tokens, (min_budget, max_budget) = (
        as_int(get_path(body, "thinking", "budget_tokens")),
        _BUDGET_RANGES[effort],
    )
    expect(
        min_budget <= budget_tokens <= max_budget, f"`budget_tokens` of {max_budget}", budget_tokens
    )
    output_tokens = as_int(body.get("max_tokens")) - budget_tokens
    expect(
        output_tokens >= _MIN_OUTPUT_TOKENS,
        f"{_MIN_OUTPUT_TOKENS} or more output tokens",
        output_tokens,
    )


@contract(
    "anthropic.summarized-thinking",
    level=PROFILE,
    why="These models omit thinking text by default, so the user sees no progress.",
    requirements=["ANTH-6"],
    catches=DropKey(Leg.TO_PROVIDER, "display"),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
)
@each(model=_ADAPTIVE_SETUPS)
async def check_summarized_thinking(gateway: Gateway, model: Setup) -> None:
    """Opus 4.7 and later, Sonnet 5 and Fable get adaptive thinking with `display: "summarized"`."""
    body = (await gateway.ask(QUESTION, effort="high")).upstream_request.body

    expect_equal("`thinking`", body.get("thinking"), {"type": "adaptive", "display": "summarized"})
    expect_equal("the effort", get_path(body, "output_config", "effort"), "high")


@contract(
    "anthropic.no-summary",
    level=PROFILE,
    why="Generating an unrequested summary delays the response.",
    requirements=["ANTH-6"],
    catches=SetKey(Leg.TO_PROVIDER, "thinking", {"type": "adaptive", "display": "summarized"}),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
    setup=ADAPTIVE_SETUP,
)
async def check_no_summary(gateway: Gateway) -> None:
    """With `reasoning.summary: "none"`, thinking is adaptive and `display` is not `summarized`."""
    turn = await gateway.ask(QUESTION, extra={"reasoning": {"effort": "high", "summary": "none"}})

    thinking = as_object(turn.upstream_request.body.get("thinking"))
    is_summary_off = thinking.get("type") == "adaptive" and thinking.get("display") != "summarized"
    expect(is_summary_off, "adaptive thinking with no summary", thinking)


@contract(
    "anthropic.output-format",
    level=PROFILE,
    why="Anthropic rejects other fields in `format`, and neither setting may overwrite the other.",
    requirements=["ANTH-7"],
    catches=DropKey(Leg.TO_PROVIDER, "effort"),
    wires=ANTHROPIC_WIRES,
    setup=ADAPTIVE_SETUP,
)
async def check_output_format(gateway: Gateway) -> None:
    """An output schema becomes `output_config.format` without `name` or `strict`, and
    `output_config.effort` is retained.
    """
    body = (
        await gateway.ask(QUESTION, schema=FORECAST_SCHEMA, effort="high")
    ).upstream_request.body

    output_format = {"type": "json_schema", "schema": FORECAST_SCHEMA}
    expect_equal("`output_config.format`", get_path(body, "output_config", "format"), output_format)
    expect(
        get_path(body, "output_config", "effort"), "`output_config.effort`", body["output_config"]
    )


@contract(
    "anthropic.json-mode",
    level=PROFILE,
    why="Anthropic's format requires a schema, and a placeholder schema would allow only `{}`.",
    requirements=["ANTH-7"],
    catches=SetKey(Leg.TO_PROVIDER, "output_config", {"format": {"type": "json_schema"}}),
    wires=ANTHROPIC_WIRES,
    dialects=("responses", "chat"),
)
async def check_json_mode(gateway: Gateway) -> None:
    """JSON mode without a schema sends no `output_config.format`."""
    body = (await gateway.ask(QUESTION, json_mode=True)).upstream_request.body

    expect_equal("`output_config.format`", get_path(body, "output_config", "format"), None)


@contract(
    "anthropic.constraints-in-words",
    level=PROFILE,
    why="Anthropic rejects these keywords, but the model still needs the constraints.",
    requirements=["ANTH-8"],
    catches=DropKey(Leg.TO_PROVIDER, "description"),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
)
async def check_described_constraints(gateway: Gateway) -> None:
    """A schema constraint that Anthropic does not support is appended to `description`."""
    property_schema = {"type": "integer", "description": "In Celsius.", "minimum": -89}

    node = as_object(
        get_path(
            await _capture_upstream_schema(gateway, build_object_schema(low=property_schema)),
            "properties",
            "low",
        )
    )

    expect_equal("the keywords", sorted(node), ["description", "type"])
    description = as_string(node["description"])
    is_described = (
        description.startswith("In Celsius.") and "minimum" in description and "-89" in description
    )
    expect(is_described, "the description, then the minimum", description)


@contract(
    "anthropic.schema-subset",
    level=PROFILE,
    why="Anthropic rejects `oneOf` and objects that allow additional properties.",
    requirements=["ANTH-8"],
    catches=DropKey(Leg.TO_PROVIDER, "additionalProperties"),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
)
async def check_schema_subset(gateway: Gateway) -> None:
    """At any depth, `oneOf` becomes `anyOf` and an object gets `additionalProperties: false`."""
    inner_schema, no_extra_properties = (
        build_object_schema(sky={"type": "string"}),
        {"additionalProperties": False},
    )

    actual = await _capture_upstream_schema(
        gateway, build_object_schema(day={"oneOf": [inner_schema, {"type": "null"}]})
    )

    expected = (
        build_object_schema(day={"anyOf": [inner_schema | no_extra_properties, {"type": "null"}]})
        | no_extra_properties
    )
    expect_equal("the schema", actual, expected)


@contract(
    "anthropic.root-reference",
    level=PROFILE,
    why="Pydantic generates this for recursive models, and without `$defs` the `$ref` is dangling.",
    requirements=["ANTH-8"],
    catches=DropKey(Leg.TO_PROVIDER, "$defs"),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
)
async def check_root_reference(gateway: Gateway) -> None:
    """A schema whose root is a `$ref` keeps its `$defs`."""
    schema = {"$ref": "#/$defs/Forecast", "$defs": {"Forecast": FORECAST_SCHEMA}}

    expect_equal("the schema", await _capture_upstream_schema(gateway, schema), schema)


@contract(
    "anthropic.reasoning-delta",
    level=PROFILE,
    why="Some Anthropic-compatible services use this delta type for thinking.",
    requirements=["ANTH-10"],
    catches=drop_steps(Frame),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
)
async def check_reasoning_delta(gateway: Gateway) -> None:
    """Reasoning is also read from `reasoning_delta` events."""
    delta = {"type": "reasoning_delta", "reasoning": "It is winter."}
    reply = Reply(*build_block_events(0, {"type": "reasoning", "reasoning": ""}, delta))

    turn = await gateway.ask(QUESTION, upstream=reply, effort="low")

    expect_equal("the reasoning", turn.reasoning, "It is winter.")


@contract(
    "anthropic.unterminated-stop",
    level=PROFILE,
    why="Some Anthropic-compatible services end the body directly after the last JSON payload.",
    requirements=["ANTH-10"],
    catches=Rewrite(Leg.FROM_PROVIDER, r'"message_stop"\}$', '"message_st'),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
)
async def check_unterminated_stop(gateway: Gateway) -> None:
    """A final `message_stop` without a trailing newline completes the turn."""

    def render_unterminated(upstream_request: UpstreamRequest) -> Canned:
        response = gateway.wire.render_reply(upstream_request, Reply(Text("Cold.")))
        body = response.body
        return replace(response, steps=[body.rstrip()])

    expect_completed(await gateway.ask(QUESTION, upstream=render_unterminated), "Cold.")
