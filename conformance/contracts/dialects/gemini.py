"""Forms that only the Gemini dialect has, as Google's SDKs and Gemini CLI use them."""

import base64
from urllib.parse import quote

from conformance.clients.gemini.answer import parse_chunks
from conformance.clients.gemini.framing import RAW_TEXT
from conformance.harness.assertions import expect, expect_completed, expect_equal
from conformance.harness.contract import MUST, SHOULD, contract, each
from conformance.harness.fault_injection import DropKey, Rewrite, SetKey, SetStatus
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import (
    QUESTION,
    RED_IMAGE,
    STREAM_MODES,
    TOOLS,
    build_partial_text,
    build_results,
    build_weather_call,
)
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import Media, Prompt, RawItem, user
from conformance.model.http import Response
from conformance.model.json_data import Json, as_objects, encode_json, get_path, parse_json
from conformance.model.legs import Leg
from conformance.model.script import Reply, StreamError, Text, Thinking
from conformance.upstream.provider import Script

_GEMINI_DIALECTS = ("gemini",)
_API_REFERENCE = "https://ai.google.dev/api/generate-content"
_PROTO_JSON_URL = "https://protobuf.dev/programming-guides/json/"
_CLI_SOURCE = "https://github.com/google-gemini/gemini-cli/blob/main/packages/core/src"
_JAVASCRIPT_CLIENT = "https://github.com/googleapis/js-genai/blob/main/src/_api_client.ts"
_CLI_SAMPLING = {"temperature": 1, "topP": 0.95, "topK": 64}


async def _post_question(gateway: Gateway, method: str, headers: Json | None = None) -> Response:
    """Post a question to the model's `method`, which may have a query, with `headers`."""
    model = gateway.render_model_name(gateway.route)
    path = gateway.dialect.build_path(model, stream=False).lstrip("/").rpartition(":")[0]
    prompt = Prompt([user(f"{QUESTION} (ref {gateway.registration.token})")])
    gateway.registration.script = Script([DEFAULT_REPLY])
    body = encode_json(gateway.dialect.build_body(prompt))
    return await gateway.send_request("POST", f"{path}:{method}", body, headers)


def _build_turn(role: str, *parts: Json) -> RawItem:
    return RawItem({"role": role, "parts": list(parts)})


@contract(
    "gemini.cli-defaults",
    level=SHOULD,
    why="Gemini CLI sends these settings to every model, so a rejection blocks its first request.",
    source=f"{_CLI_SOURCE}/config/defaultModelConfigs.ts",
    needs=Can.SAMPLING,
    dialects=_GEMINI_DIALECTS,
    catches=SetStatus(400),
)
@each(
    thinking={"": {}, "budget": {"thinkingBudget": 8192}, "level": {"thinkingLevel": "HIGH"}},
)
async def check_cli_defaults(gateway: Gateway, thinking: Json) -> None:
    """A request with Gemini CLI's default sampling and thinking settings completes."""
    config = _CLI_SAMPLING | {"thinkingConfig": {"includeThoughts": True, **thinking}}

    expect_completed(await gateway.ask(QUESTION, tools=TOOLS, extra={"generationConfig": config}))


@contract(
    "gemini.json-array",
    level=SHOULD,
    why="Google's REST client libraries omit `alt=sse`, and cannot parse an event stream.",
    source=_API_REFERENCE,
    dialects=_GEMINI_DIALECTS,
    catches=Rewrite(Leg.TO_CLIENT, r"^\[", "data: ["),
)
async def check_json_array(gateway: Gateway) -> None:
    """Without `alt=sse`, `streamGenerateContent` returns its chunks as one JSON array."""
    response = await _post_question(gateway, "streamGenerateContent")

    chunks = as_objects(parse_json(response.body))
    expect(chunks, "a JSON array of chunks", f"HTTP {response.status}: {response.body!r}")
    answer = parse_chunks(chunks, is_stream=True)
    expect_equal("the answer", (answer.status, answer.text), ("completed", "It is a fine day."))


@contract(
    "gemini.query-key",
    level=SHOULD,
    why="Google documents the key as a URL parameter. Forwarded, it would reach providers' logs.",
    source="https://ai.google.dev/gemini-api/docs/api-key",
    dialects=_GEMINI_DIALECTS,
    needs_gateway_key=True,
    catches=SetStatus(401),
)
async def check_query_key(gateway: Gateway) -> None:
    """The client key is accepted as the `key` parameter, and does not reach the provider."""
    method = f"generateContent?key={quote(gateway.client_key, safe='')}"

    response = await _post_question(gateway, method, {"content-type": "application/json"})

    expect_equal("the status", response.status, 200)
    for upstream_request in gateway.registration.script.requests:
        has_key = upstream_request.request.contains_text(gateway.client_key)
        expect(not has_key, "a request without the client key", "the key in the request")


@contract(
    "gemini.model-list",
    level=SHOULD,
    why="Clients fill their model picker from this list, and read only Google's format.",
    source="https://ai.google.dev/api/models",
    wires=["openai-chat"],
    dialects=_GEMINI_DIALECTS,
    catches=DropKey(Leg.TO_CLIENT, "models"),
)
async def check_model_list(gateway: Gateway) -> None:
    """`GET /v1beta/models` returns `models`, each with a `name`."""
    response = await gateway.send_request("GET", "models")

    models = get_path(parse_json(response.body), "models")
    is_valid = isinstance(models, list) and all(get_path(model, "name") for model in models)
    expect(is_valid, "a list of named models", f"HTTP {response.status}: {response.body[:300]!r}")


@contract(
    "gemini.snake-case",
    level=SHOULD,
    why="Google accepts camel case and snake case, and its REST examples use snake case.",
    source=_PROTO_JSON_URL,
    needs=Can.TOKEN_LIMIT,
    dialects=_GEMINI_DIALECTS,
    after=["tools.call"],
    catches=DropKey(Leg.TO_GATEWAY, "system_instruction"),
)
async def check_snake_case(gateway: Gateway) -> None:
    """Fields in snake case have their effect, and a schema property's name is unchanged."""
    schema = {"type": "object", "properties": {"city_name": {"type": "string"}}}
    declaration = {"name": "lookup", "description": "Looks up.", "parameters_json_schema": schema}
    fields = {
        "system_instruction": {"parts": [{"text": "Answer in Norwegian."}]},
        "tools": [{"function_declarations": [declaration]}],
        "generation_config": {"max_output_tokens": 4321},
    }

    prompt = (await gateway.ask(QUESTION, extra=fields)).sent

    expect("in Norwegian" in prompt.all_text, "the system instruction", prompt.all_text)
    expect_equal("the output limit", prompt.max_tokens, 4321)
    names = [list(tool.schema.get("properties", ())) for tool in prompt.functions]
    expect_equal("the tool's properties", names, [["city_name"]])


@contract(
    "gemini.openapi-schema",
    level=MUST,
    why="Other providers reject upper-case types, and the SDKs generate them from every function.",
    source=sources.GEMINI_TYPES,
    needs=Can.FULL_SCHEMAS,
    dialects=_GEMINI_DIALECTS,
    after=["tools.call"],
    catches=DropKey(Leg.TO_GATEWAY, "items"),
)
async def check_openapi_schema(gateway: Gateway) -> None:
    """A tool's `parameters`, in Google's `Schema`, reaches the provider as JSON Schema."""
    properties = {"days": {"type": "ARRAY", "items": {"type": "INTEGER"}}}
    parameters = {"type": "OBJECT", "properties": properties, "required": ["days"]}
    declaration = {"name": "lookup", "description": "Looks up.", "parameters": parameters}

    turn = await gateway.ask(QUESTION, tools=[RawItem({"functionDeclarations": [declaration]})])

    schemas = [get_path(tool.schema, "properties", "days") for tool in turn.sent.functions]
    types = [(get_path(schema, "type"), get_path(schema, "items", "type")) for schema in schemas]
    expect_equal("the types of `days` and its items", types, [("array", "integer")])


@contract(
    "gemini.calls-without-ids",
    level=MUST,
    why="Ids are optional, so the model would receive a result for the wrong call, or for none.",
    source=sources.GEMINI_TYPES,
    needs=Can.CALL_HISTORY,
    dialects=_GEMINI_DIALECTS,
    after=["history.round-trip"],
    catches=Rewrite(Leg.TO_GATEWAY, "Cold in Oslo", "Cold in Bergen"),
)
async def check_calls_without_ids(gateway: Gateway) -> None:
    """Parallel calls of one function, without ids, are paired with their responses in order."""
    name, cities = TOOLS[0].name, ["Oslo", "Bergen"]
    calls = [{"functionCall": {"name": name, "args": {"city": city}}} for city in cities]
    responses = [
        {"functionResponse": {"name": name, "response": {"output": f"Cold in {city}."}}}
        for city in cities
    ]

    turn = await gateway.ask(
        QUESTION, _build_turn("model", *calls), _build_turn("user", *responses), tools=TOOLS
    )

    expect_equal("the call count", len(turn.sent.calls), len(cities))
    for index, (call, city) in enumerate(zip(turn.sent.calls, cities, strict=True)):
        results = turn.sent.results
        has_id = call.id and Can.CALL_IDS in gateway.wire.capabilities
        matches = [entry for entry in results if entry.call_id == call.id]
        texts = [entry.text for entry in (matches if has_id else results[index : index + 1])]
        expect(len(texts) == 1 and city in texts[0], f"one result for {city}", texts)


@contract(
    "gemini.thoughts-omitted",
    level=SHOULD,
    why="Gemini CLI omits thought parts from its history, and a signature in one is lost with it.",
    source=f"{_CLI_SOURCE}/core/geminiChat.ts",
    needs=Can.SIGNED_REASONING,
    dialects=_GEMINI_DIALECTS,
    after=["signatures.thinking"],
    catches=DropKey(Leg.TO_CLIENT, "thoughtSignature"),
)
@each(stream=STREAM_MODES)
async def check_signature_outside_thoughts(gateway: Gateway, stream: bool) -> None:
    """Signed reasoning returns to the provider although the client replays no thought part."""
    reasoning = Thinking("I need ", "the forecast.")
    reply = Reply(reasoning, Text("Let me ", "look."), build_weather_call())
    fields: Json = {"tools": TOOLS, "effort": "low", "stream": stream}
    turn = await gateway.ask(QUESTION, upstream=reply, **fields)
    parts = [part for item in turn.replay_items for part in item["parts"]]
    replay = _build_turn("model", *(part for part in parts if not part.get("thought")))

    next_turn = await gateway.ask(QUESTION, replay, *build_results(turn, "Cold."), **fields)

    signatures = [
        thought.signature for thought in next_turn.sent.reasoning_blocks if thought.signature
    ]
    expect_equal("the signatures", signatures, [reasoning.signature])


@contract(
    "gemini.url-safe-base64",
    level=SHOULD,
    why="Google's Python SDK encodes bytes in this alphabet, which other providers reject.",
    source=(_PROTO_JSON_URL, sources.GEMINI_TYPES),
    needs=Can.IMAGES,
    passthrough=False,
    dialects=_GEMINI_DIALECTS,
    catches=SetKey(Leg.TO_GATEWAY, "data", RED_IMAGE.data),
)
async def check_url_safe_base64(gateway: Gateway) -> None:
    """Inline data in the URL-safe alphabet reaches the provider in the standard one."""
    # Decoders ignore bytes after the end of a PNG. These encode as `+` and `/` at any alignment.
    image_bytes = base64.b64decode(RED_IMAGE.data) + b"\xfb\xef\xbe\xff" * 3
    image = Media(RED_IMAGE.media_type, base64.urlsafe_b64encode(image_bytes).decode())

    turn = await gateway.ask(user(QUESTION, image))

    images = [media.data for media in turn.sent.media]
    expect_equal("the images", images, [base64.b64encode(image_bytes).decode()])


@contract(
    "gemini.stream-failure",
    level=SHOULD,
    why="Google's JavaScript SDK yields an error event as an empty chunk, and raises nothing.",
    source=(_JAVASCRIPT_CLIENT, sources.GEMINI_CLIENT),
    dialects=_GEMINI_DIALECTS,
    passthrough=False,
    after=["completion.stream-error"],
    own_route=True,
    catches=Rewrite(Leg.TO_CLIENT, r'\{"error".*', r"data: \g<0>\n"),
)
async def check_stream_failure(gateway: Gateway) -> None:
    """A failure after the first chunk is bare JSON or a connection error, as Google's is."""
    turn = await gateway.ask(QUESTION, upstream=Reply(*build_partial_text(), StreamError("Crash.")))

    is_raised = turn.response.status != 200 or turn.response.transport_error
    has_bare_error = any(event.name == RAW_TEXT for event in turn.events[-1:])
    expect(is_raised or has_bare_error, "an error outside a data event", turn.last_event)
