"""Chat Completions vendors, each served at its real host name with its validation rules."""

from dataclasses import replace

from conformance.contracts.wires.chat import CHAT_WIRES
from conformance.contracts.wires.chat_calls import build_call_chunk, build_fragment
from conformance.harness.assertions import expect, expect_completed, expect_equal
from conformance.harness.contract import PROFILE, contract, each
from conformance.harness.fault_injection import DropKey, Rewrite, SetKey
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    RED_IMAGE,
    TOOLS,
    WEATHER_TOOL,
    build_history_call,
    build_object_schema,
    build_results,
    build_weather_call,
    expect_fields,
    get_client_model_name,
)
from conformance.model.conversation import Named, developer, result
from conformance.model.json_data import Json, walk_objects
from conformance.model.legs import Leg
from conformance.model.script import Ending, Frame, Reply, Text, Thinking
from conformance.wires.base import Setup
from conformance.wires.openai_chat.reply import build_chunk
from conformance.wires.openai_chat.vendors import PROFILES


def _build_host_setup(name: str, url: str, model: str) -> Setup:
    return Setup(f"own-{name}", url=url, model=model, rules=name)


OPENAI_SETUP = _build_host_setup("openai", "https://api.openai.com/v1", "gpt-5-mini")
DEEPSEEK_SETUP = _build_host_setup("deepseek", "https://api.deepseek.com/v1", "deepseek-reasoner")
KIMI_SETUP = _build_host_setup("kimi", "https://api.moonshot.ai/v1", "kimi-k2.6")
GROQ_SETUP = _build_host_setup("groq", "https://api.groq.com/openai/v1", "openai/gpt-oss-120b")
MISTRAL_SETUP = _build_host_setup("mistral", "https://api.mistral.ai/v1", "mistral-large-latest")
VENDORS = {
    setup.rules: setup
    for setup in (OPENAI_SETUP, DEEPSEEK_SETUP, KIMI_SETUP, GROQ_SETUP, MISTRAL_SETUP)
}
_VENDOR_RULE_IDS = sorted(
    {rule.id for rules in PROFILES.values() for rule in rules if rule not in PROFILES["default"]}
)


@contract(
    "vendors.tool-loop",
    level=PROFILE,
    why="DeepSeek and Kimi require `reasoning_content` on replay, and Groq and Mistral reject it.",
    catches=SetKey(Leg.TO_PROVIDER, "reasoning_content", None),
    wires=CHAT_WIRES,
    expected_violations=_VENDOR_RULE_IDS,
)
@each(vendor=VENDORS)
async def check_tool_loop(gateway: Gateway, vendor: Setup) -> None:
    """A tool loop with reasoning, a developer message and a token limit is accepted."""
    reply = Reply(Thinking("A tool will know."), build_weather_call())
    fields: Json = {"tools": TOOLS, "effort": "low", "max_tokens": 4000}
    first_turn = await gateway.ask(developer("Be brief."), QUESTION, upstream=reply, **fields)

    second_turn = await gateway.follow_up(
        first_turn, *(result(call, "Frost.") for call in first_turn.calls)
    )

    expect_completed(second_turn)
    expect_equal(
        "the results", [tool_result.text for tool_result in second_turn.sent.results], ["Frost."]
    )


@contract(
    "vendors.foreign-history",
    level=PROFILE,
    why="After a model switch, the history has another provider's calls without reasoning.",
    catches=DropKey(Leg.TO_PROVIDER, "reasoning_content"),
    wires=CHAT_WIRES,
    dialects=("responses", "messages"),
    expected_violations=_VENDOR_RULE_IDS,
)
@each(vendor=VENDORS)
async def check_foreign_history(gateway: Gateway, vendor: Setup) -> None:
    """A history with a long call id, an image result and a following user message is accepted."""
    call = build_history_call()
    call = replace(call, id=call.id.ljust(60, "x"))

    turn = await gateway.ask(
        QUESTION, call, result(call, "Frost.", RED_IMAGE), "Go on.", tools=TOOLS
    )

    expect_completed(turn)
    expect("Go on." in turn.sent.said_by("user"), "the last message", turn.sent.all_text)


@contract(
    "vendors.forced-tool",
    level=PROFILE,
    why="DeepSeek and Kimi reject a forced tool while thinking is enabled, which is the default.",
    catches=DropKey(Leg.TO_PROVIDER, "thinking"),
    wires=CHAT_WIRES,
    expected_violations=["DS4", "KI9"],
)
@each(vendor={"": DEEPSEEK_SETUP, "kimi": KIMI_SETUP})
async def check_forced_tool(gateway: Gateway, vendor: Setup) -> None:
    """For these vendors, a named `tool_choice` is sent with thinking disabled, or else rejected."""
    tool_choice, reply = Named(WEATHER_TOOL.name), Reply(build_weather_call())

    turn = await gateway.ask(
        QUESTION, upstream=reply, tools=TOOLS, tool_choice=tool_choice, may_reject=True
    )

    expect(isinstance(turn.sent.tool_choice, Named), "a forced tool", turn.sent.tool_choice)


@contract(
    "vendors.plain-schemas",
    level=PROFILE,
    why="MCP servers declare such schemas, and one of them makes Kimi reject every request.",
    catches=Rewrite(Leg.TO_PROVIDER, r'"\$ref":', '"description":"Where.","$ref":'),
    wires=CHAT_WIRES,
    expected_violations=["KI2", "KI6", "KI7"],
    setup=KIMI_SETUP,
)
async def check_kimi_schemas(gateway: Gateway) -> None:
    """For Kimi, tuple `items`, a described `$ref` and a `temperature` of 1 are accepted."""
    tuple_schema = {"type": "array", "items": [{"type": "integer"}, {"type": "integer"}]}
    schema = build_object_schema(
        days=tuple_schema, city={"$ref": "#/$defs/City", "description": "Where."}
    )
    schema["$defs"] = {"City": {"type": "string", "description": "A city."}}

    turn = await gateway.ask(QUESTION, tools=[replace(WEATHER_TOOL, schema=schema)], temperature=1)

    property_names = [sorted(tool.schema.get("properties", ())) for tool in turn.sent.functions]
    expect_equal("the properties", property_names, [["city", "days"]])


def build_vendor_setup(vendor: str) -> Setup:
    """Build a setup whose `vendor` setting is `vendor`."""
    return Setup(f"own-like-{vendor}", {"vendor": vendor})


GENERIC_SETUP = build_vendor_setup("generic")


@contract(
    "vendors.reasoning-details",
    level=PROFILE,
    why="OpenRouter verifies the signature against the complete text, which streams in fragments.",
    catches=DropKey(Leg.TO_PROVIDER, "signature"),
    wires=CHAT_WIRES,
    dialects=["responses"],
    setup=GENERIC_SETUP,
)
async def check_reasoning_details(gateway: Gateway) -> None:
    """Streamed `reasoning_details` are replayed as merged entries, each ending at its signature."""
    text = {"type": "reasoning.text", "index": 0}
    encrypted_entry = {"type": "reasoning.encrypted", "index": 0, "data": "sealed"}
    signed_entry = text | {"signature": "signed"}
    later_entry = text | {"text": " Now."}
    summary = {"type": "reasoning.summary", "index": 0, "summary": "So"}
    # Each entry differs from the previous one only in `index` or only in `type`.
    distinct_entries = [
        later_entry,
        later_entry | {"index": 1},
        later_entry,
        summary,
        encrypted_entry,
        encrypted_entry,
    ]
    fragments = [
        summary,
        summary,
        text | {"text": "Ask "},
        text | {"text": "it."},
        signed_entry,
        *distinct_entries,
    ]
    reply = Reply(
        *(build_chunk({"reasoning_details": [detail]}) for detail in fragments),
        build_weather_call(),
    )
    first_turn = await gateway.ask(QUESTION, upstream=reply, tools=TOOLS, effort="low")

    second_turn = await gateway.follow_up(
        first_turn, *(result(call, "Frost.") for call in first_turn.calls)
    )

    expect_equal("the reasoning", first_turn.reasoning, "SoSoAsk it. Now. Now. Now.So")
    expected = [
        summary | {"summary": "SoSo"},
        signed_entry | {"text": "Ask it."},
        *distinct_entries,
    ]
    expect_fields(second_turn.upstream_request.body, {"messages.1.reasoning_details": expected})


@contract(
    "vendors.signature-stays-home",
    level=PROFILE,
    why="Vendors share this wire, and one rejects the field that contains another's signature.",
    catches=SetKey(Leg.TO_PROVIDER, "extra_content", {}),
    wires=CHAT_WIRES,
    second_wire="openai-chat",
    dialects=["responses"],
    setup=GROQ_SETUP,
)
async def check_signature_isolation(gateway: Gateway) -> None:
    """A signature from one host is not sent to another, in either direction."""
    entry = build_fragment(build_weather_call(), index=0, extra_content={"signature": "signed"})
    reply, original_model = (
        Reply(build_call_chunk(entry)),
        get_client_model_name(gateway, gateway.route.model),
    )
    first_turn = await gateway.ask(QUESTION, upstream=reply, tools=TOOLS)
    gateway.switch_wire("openai-chat")

    other_host_turn = await gateway.follow_up(
        first_turn, *build_results(first_turn, "Frost."), upstream=reply
    )
    original_host_turn = await gateway.follow_up(
        other_host_turn, *build_results(other_host_turn, "Frost."), model=original_model
    )

    for turn, expected in ((other_host_turn, []), (original_host_turn, [entry["id"]])):
        signed_ids = [
            node.get("id")
            for node in walk_objects(turn.upstream_request.body)
            if "extra_content" in node
        ]
        expect_equal("the signed calls", signed_ids, expected)


@contract(
    "vendors.cache-counts",
    level=PROFILE,
    why="Cached tokens cost less, and DeepSeek and Kimi report them in different fields.",
    catches=SetKey(Leg.TO_CLIENT, "cached_tokens", 0),
    wires=CHAT_WIRES,
    dialects=["responses"],
    setup=GENERIC_SETUP,
)
@each(field=["prompt_cache_hit_tokens", "cached_tokens"])
async def check_cache_counts(gateway: Gateway, field: str) -> None:
    """Cached tokens are read from `prompt_cache_hit_tokens` or `cached_tokens`.

    The `usage` object may be inside a choice.
    """
    counts = {"prompt_tokens": 40, "completion_tokens": 9, field: 32}
    ending = Frame({"choices": [{"delta": {}, "finish_reason": "stop", "usage": counts}]})

    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold."), ending, Ending.CLEAN_EOF))

    expect_equal("cached tokens", turn.usage and turn.usage.cached, 32)
