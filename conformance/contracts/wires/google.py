"""Gemini's wire: its endpoint, and the form of its `contents`."""

from uuid import uuid4

from conformance.clients import DIALECTS
from conformance.contracts._downgrades import (
    NO_CALL_SIGNATURE_FIELD,
)
from conformance.harness.assertions import expect, expect_calls, expect_equal
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract, each
from conformance.harness.fault_injection import DropKey, Rewrite, RewriteUrl, SetKey
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    RED_IMAGE,
    TOOLS,
    WEATHER_TOOL,
    build_clock_call,
    build_history_call,
    build_weather_call,
    expect_images,
)
from conformance.model import sources
from conformance.model.conversation import assistant, result, user
from conformance.model.json_data import get_path, walk_objects
from conformance.model.legs import Leg
from conformance.model.script import Reply, Text
from conformance.model.signing import sign_text
from conformance.wires.google.reply import build_chunk

GOOGLE_WIRES = ["google"]


def build_thread_headers() -> dict[str, str]:
    """Return Codex's thread headers, by which a gateway may key its stored signatures."""
    return DIALECTS["responses"].generate_conversation_headers()


@contract(
    "google.endpoint",
    level=MUST,
    why="AI Studio serves nothing at any other path, and nothing without its key.",
    source=sources.GEMINI_CLIENT,
    requirements=["GOOG-1"],
    catches=RewriteUrl("/v1beta/", "/v2/"),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
)
async def check_endpoint(gateway: Gateway) -> None:
    """A stream is requested at `/v1beta/models/{model}:streamGenerateContent`, with the API key."""
    upstream_request = (await gateway.ask(QUESTION)).upstream_request

    path = f"/v1beta/models/{gateway.route.model}:streamGenerateContent"
    expect_equal("the path", upstream_request.request.path, path)
    key = upstream_request.request.headers.get("x-goog-api-key") or get_path(
        upstream_request.request.query, "key", 0
    )
    expect(key == gateway.route.key, "the key in x-goog-api-key or in ?key=", "neither")


@contract(
    "google.request-form",
    level=MUST,
    why="Gemini rejects or ignores content in any other field.",
    source=sources.GEMINI_TYPES,
    requirements=["GOOG-3", "IMG-1"],
    catches=DropKey(Leg.TO_PROVIDER, "systemInstruction"),
    wires=GOOGLE_WIRES,
)
async def check_request_fields(gateway: Gateway) -> None:
    """Instructions, earlier responses, tools and images are each in Gemini's field for them."""
    history = (user("Hello."), assistant("Good morning."), user("What is this?", RED_IMAGE))

    prompt = (await gateway.ask(*history, instructions="Speak plainly.", tools=[WEATHER_TOOL])).sent

    system_text = prompt.said_by("system")
    expect("Speak plainly." in system_text, "the instructions in systemInstruction", system_text)
    expect_equal("the text of the model's contents", prompt.said_by("assistant"), "Good morning.")
    expect(
        prompt.find_tool(WEATHER_TOOL.name), "the tool in functionDeclarations", prompt.functions
    )
    expect_images(prompt.media, RED_IMAGE)


@contract(
    "google.minted-ids",
    level=MUST,
    why="A client pairs each result with its call by id, and merges calls that share one.",
    source=sources.DUPLICATE_CALL_IDS,
    after=["tools.distinct-ids"],
    requirements=["GOOG-4"],
    catches=SetKey(Leg.TO_CLIENT, "call_id", "call_0"),
    wires=GOOGLE_WIRES,
)
async def check_generated_call_ids(gateway: Gateway) -> None:
    """Calls that come without ids get ids that differ, even for the same call made again later."""
    calls = [build_weather_call(), build_weather_call(), build_weather_call("Bergen")]
    first_turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(*calls))
    expect_calls(first_turn, calls)

    results = (result(call, "Cold.") for call in first_turn.executable_calls)
    second_turn = await gateway.follow_up(
        first_turn, *results, upstream=Reply(build_weather_call())
    )

    call_ids = [call.id for call in (*first_turn.executable_calls, *second_turn.executable_calls)]
    expect(all(call_ids) and len(set(call_ids)) == 4, "four different call ids", call_ids)


@contract(
    "google.result-order",
    level=MUST,
    why="Without ids Gemini pairs by order, so it would match a result to the wrong call.",
    source=sources.GEMINI_TYPES,
    after=["history.results-out-of-order"],
    requirements=["GOOG-3"],
    catches=Rewrite(Leg.TO_PROVIDER, r"(Snow)(.*)(Rain)", r"\3\2\1"),
    wires=GOOGLE_WIRES,
)
async def check_result_order(gateway: Gateway) -> None:
    """When the results of two calls to one function are reversed, each stays with its call."""
    oslo_call, bergen_call = (build_history_call(city) for city in ("Oslo", "Bergen"))

    turn = await gateway.ask(
        QUESTION,
        oslo_call,
        bergen_call,
        result(bergen_call, "Rain"),
        result(oslo_call, "Snow"),
        tools=TOOLS,
    )

    cities = {call.id: get_path(call.arguments, "city") for call in turn.sent.calls}
    results_by_city = {
        cities.get(tool_result.call_id): tool_result.text for tool_result in turn.sent.results
    }
    is_paired = "Snow" in results_by_city.get("Oslo", "") and "Rain" in results_by_city.get(
        "Bergen", ""
    )
    expect(is_paired, "snow for Oslo and rain for Bergen", results_by_city)


@contract(
    "google.given-ids",
    level=MUST,
    why="Where a call has an id, Gemini looks for the response that has the same one.",
    source=sources.GEMINI_TYPES,
    requirements=["GOOG-4"],
    catches=Rewrite(Leg.TO_PROVIDER, '"id":"', '"id":"other-', max_count=1),
    wires=GOOGLE_WIRES,
)
async def check_provider_call_ids(gateway: Gateway) -> None:
    """After a call that came with an id, the replayed call and its response agree on the id."""
    call = {"name": WEATHER_TOOL.name, "args": {"city": "Oslo"}, "id": uuid4().hex[:8]}
    reply = Reply(build_chunk({"functionCall": call, "thoughtSignature": sign_text()}))
    first_turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply)
    expect_calls(first_turn, [build_weather_call()])

    second_turn = await gateway.follow_up(
        first_turn, result(first_turn.executable_calls[0], "Snow.")
    )

    nodes = list(walk_objects(second_turn.upstream_request.body["contents"]))
    call_ids, response_ids = (
        [get_path(node, field, "id") for node in nodes if field in node]
        for field in ("functionCall", "functionResponse")
    )
    expect_equal("the id of the response", response_ids, call_ids)


@contract(
    "google.json-result",
    level=MUST,
    why="Gemini rejects a function response that is no object, on this turn and all later ones.",
    source=sources.GEMINI_RESPONSE_OBJECT,
    requirements=["GOOG-3"],
    catches=SetKey(Leg.TO_PROVIDER, "response", [4711]),
    expected_violations=["GE6"],
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
)
@each(output={"list": "[4711]", "number": "4711", "object": '{"total": 4711}'})
async def check_json_result(gateway: Gateway, output: str) -> None:
    """A tool's output that happens to be JSON of any type reaches Gemini inside an object."""
    call = build_history_call()

    turn = await gateway.ask(QUESTION, call, result(call, output), tools=TOOLS)

    texts = [tool_result.text for tool_result in turn.sent.results]
    expect(len(texts) == 1 and "4711" in texts[0], f"one response that contains {output}", texts)


@contract(
    "google.opening-call",
    level=SHOULD,
    why="A client that trims old messages leaves such a history, and Gemini rejects it unchanged.",
    requirements=["GOOG-3"],
    catches=Rewrite(Leg.TO_PROVIDER, r'(?<="contents":\[)\{"role":"user".*?\]\},', ""),
    expected_violations=["GE4"],
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
)
async def check_leading_call(gateway: Gateway) -> None:
    """A history whose first item is a call is made valid for Gemini, and keeps the result."""
    call = build_history_call()

    turn = await gateway.ask(call, result(call, "Sleet."), QUESTION, tools=TOOLS)

    expect("Sleet." in turn.sent.all_text, "the result upstream", turn.sent.all_text)


@contract(
    "google.signature-chain",
    level=MUST,
    why="A signature encodes the preceding reasoning. Google's placeholder only hides its loss.",
    source=(sources.GEMINI_SIGNATURES, sources.LOST_CALL_SIGNATURE),
    downgrade=NO_CALL_SIGNATURE_FIELD,
    after=["signatures.call"],
    requirements=["GOOG-5"],
    catches=SetKey(Leg.TO_PROVIDER, "thoughtSignature", "skip_thought_signature_validator"),
    wires=GOOGLE_WIRES,
)
async def check_signature_chain(gateway: Gateway) -> None:
    """Over two steps that make an identical call, each is replayed with its own signature."""
    calls = [build_weather_call(), build_weather_call()]
    first_reply = Reply(calls[0], build_clock_call())
    turn = await gateway.ask(
        QUESTION, tools=TOOLS, headers=build_thread_headers(), upstream=first_reply
    )
    for reply in (Reply(Text("Once more."), calls[1]), Reply(Text("Cold."))):
        results = (result(call, "No data.") for call in turn.executable_calls)
        turn = await gateway.follow_up(turn, *results, upstream=reply)

    signatures = [
        call.signature for call in turn.sent.calls if call.name.endswith(WEATHER_TOOL.name)
    ]
    expect_equal("the signatures", signatures, [call.signature for call in calls])
