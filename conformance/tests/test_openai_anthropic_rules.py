"""Each rule of the Chat, Responses and Anthropic wires rejects a minimal invalid request."""

import pytest

from conformance.model.http import Request
from conformance.model.json_data import encode_json
from conformance.model.script import Reply, Thinking
from conformance.model.signing import sign_text
from conformance.tests.validation import find_violated_rules
from conformance.wires import get_wire
from conformance.wires.openai_responses.items import build_reasoning_item

USER_MESSAGE = {"role": "user", "content": "Hello"}
ASSISTANT_MESSAGE = {"role": "assistant", "content": "Hi"}
IMAGE_CONTENT = [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}]
OBJECT_SCHEMA = {"type": "object", "properties": {"a": {"type": "string"}}}


def build_chat_body(*messages, model="m", **fields):
    return {"model": model, "messages": [USER_MESSAGE, *messages], **fields}


def build_call_message(call_id="abcdefghi", **fields):
    call = {"id": call_id, "type": "function", "function": {"name": "t", "arguments": "{}"}}
    return {"role": "assistant", "tool_calls": [call], **fields}


def build_result_message(call_id="abcdefghi"):
    return {"role": "tool", "tool_call_id": call_id, "content": "Done"}


def build_tools(parameters=OBJECT_SCHEMA, name="t", **fields):
    return [{"type": "function", "function": {"name": name, "parameters": parameters, **fields}}]


REF_WITH_DESCRIPTION = {"$ref": "#/$defs/A", "description": "Here."}
CONFLICTING_SCHEMA = OBJECT_SCHEMA | {
    "properties": {"a": REF_WITH_DESCRIPTION},
    "$defs": {"A": {"description": "There."}},
}
INVALID_CHAT_BODIES = {
    "default": {
        "OC0": build_chat_body({"role": "robot", "content": "Hi"}),
        "OC1": build_chat_body(build_result_message()),
        "OC2": build_chat_body(build_call_message()),
        "OC3": build_chat_body(tools=build_tools(name="fs.read")),
        "OC5": build_chat_body(ASSISTANT_MESSAGE | {"tool_calls": []}),
        "OC7": build_chat_body(tool_choice="auto"),
        "OC8": build_chat_body(
            build_call_message(), build_result_message() | {"content": IMAGE_CONTENT}
        ),
    },
    "openai": {
        "OC4": build_chat_body(build_call_message("x" * 41), build_result_message("x" * 41)),
        "OC6": build_chat_body(tools=build_tools() * 129),
        "OC9": build_chat_body(tools=build_tools(strict=True)),
        "OC10": build_chat_body(model="gpt-5", max_tokens=100),
        "OC13": build_chat_body(model="gpt-5.6-terra", tools=build_tools()),
        "OC11": build_chat_body(model="o1", temperature=0.5),
    },
    "vllm": {"OC12": build_chat_body(tools=[])},
    "deepseek": {
        "DS1": build_chat_body(
            build_call_message(), build_result_message(), model="deepseek-reasoner"
        ),
        "DS2": build_chat_body({"role": "developer", "content": "Be brief."}),
        "DS3": build_chat_body({"role": "user", "content": IMAGE_CONTENT}, model="deepseek-v4-pro"),
        "DS4": build_chat_body(
            model="deepseek-reasoner", tools=build_tools(), tool_choice="required"
        ),
        "DS5": build_chat_body(response_format={"type": "json_schema"}),
    },
    "mistral": {
        "MI1": build_chat_body(build_call_message("call_1"), build_result_message("call_1")),
        "MI3": build_chat_body(
            ASSISTANT_MESSAGE, {"role": "system", "content": "Be brief."}, USER_MESSAGE
        ),
        "MI4": build_chat_body(
            build_call_message(), build_result_message(), build_result_message()
        ),
        "MI5": build_chat_body(ASSISTANT_MESSAGE),
        "MI6": build_chat_body(tools=build_tools({"type": "dict"})),
        "MI7": build_chat_body(
            build_call_message(content="Wait."), build_result_message(), model="open-mixtral-8x22b"
        ),
        "MI8": build_chat_body(build_call_message(reasoning_content="Hm."), build_result_message()),
    },
    "groq": {
        "GR1": build_chat_body(USER_MESSAGE | {"name": "ann"}),
        "GR2": build_chat_body(n=2),
        "GR3": build_chat_body(build_call_message(reasoning_content="Hm."), build_result_message()),
        "GR4": build_chat_body(reasoning={"effort": "low"}),
        "GR6": build_chat_body(model="openai/gpt-oss-120b", reasoning_effort="xhigh"),
        "GR5": build_chat_body(
            ASSISTANT_MESSAGE | {"reasoning": ""}, model="llama-3.3-70b-versatile"
        ),
    },
    "kimi": {
        "KI1": build_chat_body(build_call_message(), build_result_message(), model="kimi-k2.6"),
        "KI2": build_chat_body(model="kimi-k2.6", temperature=0.5),
        "KI3": build_chat_body(temperature=0, n=2),
        "KI4": build_chat_body(tools=build_tools({"properties": {}})),
        "KI6": build_chat_body(tools=build_tools(OBJECT_SCHEMA | {"required": ["b"]})),
        "KI7": build_chat_body(tools=build_tools(CONFLICTING_SCHEMA)),
        "KI9": build_chat_body(model="kimi-k2.6", tools=build_tools(), tool_choice="required"),
        "KI8": build_chat_body(tools=build_tools(name="3d")),
    },
}


def build_responses_body(*items, **fields):
    return {"model": "m", "input": [USER_MESSAGE, *items], "store": False, **fields}


CALL_ITEM = {"type": "function_call", "call_id": "c", "name": "t", "arguments": "{}"}
OUTPUT_ITEM = {"type": "function_call_output", "call_id": "c", "output": "Done"}
LONG_ID = {"call_id": "x" * 65}
REASONING_ITEM = build_reasoning_item(Thinking("Hm."))
INVALID_RESPONSES_BODIES = {
    "default": {
        "OR0": build_responses_body(max_tokens=100),
        "OR1": build_responses_body(CALL_ITEM),
        "OR2": build_responses_body(OUTPUT_ITEM),
        "OR3": build_responses_body(CALL_ITEM | LONG_ID, OUTPUT_ITEM | LONG_ID),
        "OR4": build_responses_body(CALL_ITEM | {"id": "call_1"}, OUTPUT_ITEM),
        "OR5": build_responses_body(
            ASSISTANT_MESSAGE | {"content": [{"type": "input_text", "text": "Hi"}]}
        ),
        "OR6": build_responses_body(REASONING_ITEM | {"encrypted_content": None}),
        "OR7": build_responses_body(REASONING_ITEM, ASSISTANT_MESSAGE, store=True),
        "OR8": build_responses_body(REASONING_ITEM | {"id": "rs_other"}),
        "OR9": build_responses_body(max_output_tokens=15),
    },
    "codex": {
        "OR10": build_responses_body(
            REASONING_ITEM | {"content": [{"type": "reasoning_text", "text": "Hm."}]}
        )
    },
    "deepseek": {
        "DS6": build_responses_body(CALL_ITEM, USER_MESSAGE, OUTPUT_ITEM),
        "OR11": build_responses_body(OUTPUT_ITEM | {"call_id": None, "name": "t"}),
    },
}


def build_messages_body(*turns, model="claude-sonnet-4-5", **fields):
    """Build a request from `turns`, lists of blocks whose roles alternate from the assistant."""
    roles = ["assistant", "user"] * len(turns)
    messages = [{"role": role, "content": turn} for role, turn in zip(roles, turns, strict=False)]
    return {"model": model, "max_tokens": 2048, "messages": [USER_MESSAGE, *messages], **fields}


TEXT_BLOCK = {"type": "text", "text": "Hi"}
TOOL_USE_BLOCK = {"type": "tool_use", "id": "c", "name": "t", "input": {}}
RESULT_BLOCK = {"type": "tool_result", "tool_use_id": "c"}
THINKING_CONFIG = {"type": "enabled", "budget_tokens": 1024}
BOUND_THINKING = Thinking("Hm.")
BOUND_BLOCK = {"type": "thinking", "thinking": "Hm.", "signature": BOUND_THINKING.signature}


@pytest.fixture(autouse=True)
def bound_signature():
    """Issue `BOUND_THINKING` in a conversation that has no system prompt."""
    wire, body = get_wire("anthropic"), build_messages_body(model="claude-opus-5-5")
    upstream_request = wire.parse_request(Request("POST", "/", {}, encode_json(body)))
    wire.render_reply(upstream_request, Reply(BOUND_THINKING))


INVALID_MESSAGES_BODIES = {
    "default": {
        "AN0": build_messages_body(max_tokens=None),
        "AN1": build_messages_body([TOOL_USE_BLOCK], [TEXT_BLOCK]),
        "AN2": build_messages_body([TOOL_USE_BLOCK], [TEXT_BLOCK, RESULT_BLOCK]),
        "AN3": build_messages_body(
            [TOOL_USE_BLOCK | {"id": "a.b"}], [RESULT_BLOCK | {"tool_use_id": "a.b"}]
        ),
        "AN4": build_messages_body(
            [TOOL_USE_BLOCK], [RESULT_BLOCK], [TOOL_USE_BLOCK], [RESULT_BLOCK]
        ),
        "AN5": build_messages_body([TOOL_USE_BLOCK | {"input": "{}"}], [RESULT_BLOCK]),
        "AN6": build_messages_body([TEXT_BLOCK | {"text": ""}, TOOL_USE_BLOCK], [RESULT_BLOCK]),
        "AN7": build_messages_body([TEXT_BLOCK], [TEXT_BLOCK | {"text": " "}]),
        "AN8": build_messages_body(thinking=THINKING_CONFIG | {"budget_tokens": 2048}),
        "AN9": build_messages_body(thinking=THINKING_CONFIG, temperature=0.5),
        "AN10": build_messages_body(thinking=THINKING_CONFIG, tool_choice={"type": "any"}),
        "AN11": build_messages_body(
            [{"type": "thinking", "thinking": "Ah.", "signature": sign_text("Hm.")}], [TEXT_BLOCK]
        ),
        "AN14": build_messages_body(model="claude-opus-4-7", thinking=THINKING_CONFIG),
        "AN15": build_messages_body([TEXT_BLOCK], model="claude-opus-4-6"),
        "AN16": build_messages_body(
            tools=[{"name": "t", "input_schema": OBJECT_SCHEMA | {"anyOf": [OBJECT_SCHEMA]}}]
        ),
        "AN17": build_messages_body(
            system=[TEXT_BLOCK | {"cache_control": {"type": "ephemeral"}}] * 5
        ),
        "AN18": build_messages_body([TEXT_BLOCK | {"annotations": []}], [TEXT_BLOCK]),
        "AN20": build_messages_body(
            [BOUND_BLOCK], [TEXT_BLOCK], model="claude-opus-5-5", system="New."
        ),
        "AN19": build_messages_body(
            tool_choice={"type": "none", "disable_parallel_tool_use": True}
        ),
    }
}

INVALID_BODIES = {
    "openai-chat": INVALID_CHAT_BODIES,
    "openai-responses": INVALID_RESPONSES_BODIES,
    "anthropic": INVALID_MESSAGES_BODIES,
}
CASES = [
    pytest.param(wire, profile, rule, body, id=rule)
    for wire, profiles in INVALID_BODIES.items()
    for profile, bodies in profiles.items()
    for rule, body in bodies.items()
]


@pytest.mark.parametrize(("wire", "profile", "rule", "body"), CASES)
def test_invalid_request_violates_only_its_rule(wire, profile, rule, body):
    assert find_violated_rules(wire, body, profile=profile) == [rule]
    if profile != "default":
        assert not find_violated_rules(wire, body)


@pytest.mark.parametrize("wire", INVALID_BODIES)
def test_every_rule_has_invalid_request(wire):
    rule_ids = {rule.id for rules in get_wire(wire).rules.values() for rule in rules}

    assert rule_ids == {rule for bodies in INVALID_BODIES[wire].values() for rule in bodies}


@pytest.mark.parametrize(
    ("wire", "profile", "body"),
    [
        ("anthropic", "default", build_messages_body(max_tokens=0)),
        (
            "anthropic",
            "default",
            build_messages_body([BOUND_BLOCK], [TEXT_BLOCK], model="claude-opus-5-5"),
        ),
        (
            "openai-responses",
            "default",
            build_responses_body(OUTPUT_ITEM | {"call_id": None, "name": "t"}),
        ),
        (
            "openai-chat",
            "mistral",
            build_chat_body(build_call_message(), build_result_message(), USER_MESSAGE),
        ),
        (
            "openai-chat",
            "deepseek",
            build_chat_body(USER_MESSAGE | {"content": IMAGE_CONTENT}, model="deepseek-flash"),
        ),
    ],
    ids=["cache-prewarming", "unchanged-prefix", "standalone-output", "user-after-tool", "image"],
)
def test_documented_request_violates_no_rule(wire, profile, body):
    assert not find_violated_rules(wire, body, profile=profile)


def generate_mutations(node, replacement):
    yield replacement
    members = (
        node.items()
        if isinstance(node, dict)
        else enumerate(node)
        if isinstance(node, list)
        else ()
    )
    for key, member in members:
        for mutation in generate_mutations(member, replacement):
            copy = node.copy()
            copy[key] = mutation
            yield copy


@pytest.mark.parametrize("replacement", [None, 7, "text", [[]], {"a": {}}], ids=repr)
@pytest.mark.parametrize("wire", INVALID_BODIES)
def test_mutated_request_does_not_crash_rules(wire, replacement):
    """A crash would be reported as a harness error, and hide the gateway's failure."""
    for profile, bodies in INVALID_BODIES[wire].items():
        for body in (body for rule, body in bodies.items() if rule != "OC6"):
            for mutation in generate_mutations(body, replacement):
                assert isinstance(find_violated_rules(wire, mutation, profile=profile), list)
