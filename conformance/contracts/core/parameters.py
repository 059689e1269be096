"""Each request parameter reaches the provider, or the request is rejected."""

from math import isclose

from conformance.harness.assertions import expect, expect_completed, expect_equal
from conformance.harness.contract import MUST, SHOULD, Downgrade, contract, each
from conformance.harness.fault_injection import DropKey, override_prompt
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, RESPONSES_WIRES, build_object_schema
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.json_data import Json, dumps, get_path, walk_objects
from conformance.model.legs import Leg
from conformance.model.script import Reply, Text, ToolCall
from conformance.wires import include_envelopes
from conformance.wires.google.request import to_camel_case
from conformance.wires.upstream_request import UpstreamRequest

_FORECAST_SCHEMA = build_object_schema(wind_speed={"type": "number"}) | {
    "additionalProperties": False
}
_SECONDARY_PARAMETERS = {
    "seed": ("chat", 424242, ["openai-chat", "google", "ollama-native"]),
    "presence_penalty": ("chat", 0.37, ["openai-chat", "ollama-native"]),
    "frequency_penalty": ("chat", 0.41, ["openai-chat", "ollama-native"]),
    "top_k": ("messages", 37, ["anthropic", "google", "ollama-native"]),
}
_SAMPLING_ON_RESPONSES_WIRE = Downgrade(
    "Reasoning models reject sampling parameters, so a translation to Responses may omit them.",
    lambda case: case.wire.name in RESPONSES_WIRES and case.dialect.name != "responses",
)


def _expect_close(parameter_name: str, actual: object, expected: float) -> None:
    """Compare `actual` to `expected` with a tolerance: one service rejects a temperature of 0."""
    is_close = isinstance(actual, int | float) and isclose(actual, expected, abs_tol=0.001)
    expect(is_close, f"{parameter_name} {expected}", actual)


@contract(
    "parameters.temperature",
    level=MUST,
    why="A truthiness test drops 0, which makes a deterministic run nondeterministic.",
    source=(sources.CHAT_REQUEST, sources.MESSAGES_REQUEST),
    downgrade=_SAMPLING_ON_RESPONSES_WIRE,
    needs=Can.SAMPLING,
    catches=override_prompt(temperature=None),
)
@each(temperature={"": 0.7, "zero": 0})
async def check_temperature(gateway: Gateway, temperature: float) -> None:
    """The temperature reaches the provider, also when it is 0."""
    turn = await gateway.ask(QUESTION, temperature=temperature, may_reject=True)

    _expect_close("the temperature", turn.sent.temperature, temperature)


@contract(
    "parameters.top-p",
    level=MUST,
    why="The model would silently use other sampling parameters than the user set.",
    source=(sources.CHAT_REQUEST, sources.MESSAGES_REQUEST),
    after=["parameters.temperature"],
    downgrade=_SAMPLING_ON_RESPONSES_WIRE,
    needs=Can.SAMPLING,
    catches=override_prompt(top_p=None),
)
async def check_top_p(gateway: Gateway) -> None:
    """`top_p` reaches the provider."""
    turn = await gateway.ask(QUESTION, top_p=0.25, may_reject=True)

    _expect_close("top_p", turn.sent.top_p, 0.25)


@contract(
    "parameters.nothing-added",
    level=SHOULD,
    why="A gateway default overrides the model's default, and some models reject it.",
    needs=Can.OWN_SAMPLING,
    catches=override_prompt(temperature=0.7),
)
async def check_no_added_parameters(gateway: Gateway) -> None:
    """A request that sets no sampling, stop sequence or output format is sent with none."""
    prompt = (await gateway.ask(QUESTION)).sent

    parameters = [
        prompt.temperature,
        prompt.top_p,
        list(prompt.stop),
        prompt.schema,
        prompt.json_mode,
    ]
    expect_equal(
        "temperature, top_p, stop, schema, JSON mode", parameters, [None, None, [], None, False]
    )


@contract(
    "parameters.token-limit",
    level=MUST,
    why="The limit is the client's cap on cost and time.",
    source=(sources.CHAT_REQUEST, sources.MESSAGES_REQUEST),
    needs=Can.TOKEN_LIMIT,
    catches=override_prompt(max_tokens=None),
)
@each(limit={"": 321, "large": 20_000})
async def check_token_limit(gateway: Gateway, limit: int) -> None:
    """The limit on output tokens reaches the provider, neither raised nor lowered."""
    turn = await gateway.ask(QUESTION, max_tokens=limit, may_reject=True)

    expect_equal("the token limit", turn.sent.max_tokens, limit)


@contract(
    "parameters.older-forms",
    level=MUST,
    why="Most Chat clients still send `max_tokens`, and `stop` as a string.",
    source=sources.CHAT_REQUEST,
    needs=Can.TOKEN_LIMIT | Can.STOP_SEQUENCES,
    dialects=["chat"],
    catches=DropKey(Leg.TO_GATEWAY, "max_tokens"),
)
async def check_legacy_chat_parameters(gateway: Gateway) -> None:
    """`max_tokens` is a token limit too, and `stop` may be one string."""
    turn = await gateway.ask(QUESTION, extra={"max_tokens": 321, "stop": "END"}, may_reject=True)

    expect_equal("the token limit", turn.sent.max_tokens, 321)
    expect_equal("the stop sequences", list(turn.sent.stop), ["END"])


@contract(
    "parameters.stop-sequences",
    level=MUST,
    why="The model would generate past the point where the client's parser expects it to stop.",
    source=(sources.CHAT_REQUEST, sources.MESSAGES_REQUEST),
    needs=Can.STOP_SEQUENCES,
    catches=override_prompt(stop=["END"]),
)
async def check_stop_sequences(gateway: Gateway) -> None:
    """Every stop sequence reaches the provider."""
    turn = await gateway.ask(QUESTION, stop=["END", "\nUser:"], may_reject=True)

    expect_equal("the stop sequences", list(turn.sent.stop), ["END", "\nUser:"])


@contract(
    "parameters.lesser-settings",
    level=SHOULD,
    why="The provider supports the parameter, and changing it would have no effect.",
    dialects=["chat", "messages", "gemini"],
    wires=["openai-chat", "anthropic", "google", "ollama-native"],
    catches=DropKey(Leg.TO_GATEWAY, "seed"),
)
async def check_seed_and_penalties(gateway: Gateway) -> None:
    """A seed, the penalties and `top_k` reach a provider that has them."""
    extra_fields = {
        name: value
        for name, (dialect, value, wires) in _SECONDARY_PARAMETERS.items()
        if gateway.dialect.name in (dialect, "gemini") and gateway.wire.name in wires
    }
    fields: Json = extra_fields
    if gateway.dialect.name == "gemini":
        fields = {"generationConfig": {to_camel_case(key): value for key, value in fields.items()}}

    body = (await gateway.ask(QUESTION, extra=fields, may_reject=True)).upstream_request.body

    values = [value for node in walk_objects(body) for value in node.values()]
    for name, value in extra_fields.items():
        expect(value in values, f"{name} {value}", body)


@contract(
    "parameters.output-schema",
    level=MUST,
    why="The client would get prose where it parses JSON, with status 200.",
    source=(sources.LOST_OUTPUT_SCHEMA, sources.RESPONSES_OUTPUT_SCHEMA),
    requirements=["ANTH-7", "OLLAMA-10"],
    catches=override_prompt(schema=None),
)
async def check_output_schema(gateway: Gateway) -> None:
    """An output schema reaches the provider as a format, a tool or an instruction."""
    turn = await gateway.ask(QUESTION, schema=_FORECAST_SCHEMA, may_reject=True)

    prompt = turn.sent
    serialised_request = dumps(
        [prompt.schema, [tool.schema for tool in prompt.functions], prompt.all_text]
    )
    expect("wind_speed" in serialised_request, "the schema in the request", serialised_request)


@contract(
    "parameters.structured-answer",
    level=MUST,
    why="A gateway that enforces a schema through a hidden tool must return the result as text.",
    source=(sources.LOST_OUTPUT_SCHEMA, sources.RESPONSES_OUTPUT_SCHEMA),
    needs=Can.OUTPUT_SCHEMA,
    after=["parameters.output-schema"],
    catches=DropKey(Leg.TO_CLIENT, "content"),
)
async def check_structured_output(gateway: Gateway) -> None:
    """The model's structured output reaches the client as JSON text, and not as a call."""

    def build_structured_reply(upstream_request: UpstreamRequest) -> Reply:
        hidden_tools = [
            tool
            for tool in upstream_request.prompt.functions
            if get_path(tool.schema, "properties", "wind_speed")
        ]
        forecast = {"wind_speed": 4}
        return Reply(
            ToolCall(hidden_tools[0].name, forecast) if hidden_tools else Text(dumps(forecast))
        )

    turn = await gateway.ask(
        QUESTION, schema=_FORECAST_SCHEMA, upstream=build_structured_reply, may_reject=True
    )

    expect_completed(turn)
    expect(not turn.executable_calls, "no call", turn.executable_calls)
    expect_equal("the text", turn.text.replace(" ", ""), '{"wind_speed":4}')


@contract(
    "parameters.json-mode",
    level=MUST,
    why="The client would get prose, or JSON in a code fence, where it parses JSON.",
    after=["parameters.output-schema"],
    source=sources.CHAT_REQUEST,
    requirements=["OLLAMA-10"],
    needs=Can.JSON_MODE,
    catches=override_prompt(json_mode=False),
)
async def check_json_mode(gateway: Gateway) -> None:
    """JSON mode without a schema reaches a provider that has one."""
    turn = await gateway.ask(f"{QUESTION} Answer in JSON.", json_mode=True, may_reject=True)

    expect(turn.sent.json_mode, "JSON mode", "a request without it")


@contract(
    "parameters.several-choices",
    level=SHOULD,
    why="A client that requested two choices would index past the end of the list.",
    dialects=["chat"],
    wires=include_envelopes(
        "anthropic", "ollama-native", "openai-responses", "kiro", "cursor", "devin"
    ),
    catches=DropKey(Leg.TO_GATEWAY, "n"),
)
async def check_multiple_choices(gateway: Gateway) -> None:
    """On a wire that returns one choice, `n: 2` gets two choices or a rejection."""
    turn = await gateway.ask(QUESTION, extra={"n": 2}, stream=False, may_reject=True)

    expect(get_path(turn.document, "choices", 1), "two choices", "one")
