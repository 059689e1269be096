"""Framing, round trips and validation rules of the Kiro and Devin wires."""

import pytest
from botocore.eventstream import EventStreamBuffer

from conformance.codecs import connect, eventstream
from conformance.model.http import Request
from conformance.model.json_data import encode_json
from conformance.model.script import (
    DEFAULT_USAGE,
    Ending,
    Reply,
    StreamError,
    Text,
    Thinking,
    ToolCall,
)
from conformance.model.signing import sign_text
from conformance.tests.validation import find_violated_rules
from conformance.wires import get_wire
from conformance.wires.devin import devin_pb2 as pb
from conformance.wires.kiro.reply import encode_event_frame

parametrize_wires = pytest.mark.parametrize("name", ["kiro", "devin"])


def render_body(name, *steps):
    wire = get_wire(name)
    response = wire.render_reply(wire.parse_request(Request("POST", "/")), Reply(*steps))
    return response.body


def test_botocore_parses_kiro_frames():
    data = render_body(
        "kiro", Thinking("Hm."), Text("Ærlig"), ToolCall("t", {"a": 1}), StreamError("!")
    )
    data += encode_event_frame("aromaEvent", b"{}", eventstream.encode_all_header_types())
    oracle = EventStreamBuffer()
    oracle.add_data(data)

    messages = list(oracle)

    string_headers = (
        {name: value for name, value in message.headers.items() if isinstance(value, str)}
        for message in messages
    )
    payloads = (message.payload for message in messages)
    assert list(zip(string_headers, payloads, strict=True)) == list(eventstream.parse_frames(data))
    assert len(messages[-1].headers) == 13


@parametrize_wires
def test_reply_round_trips(name):
    thinking, call = Thinking("H", "m."), ToolCall("t", {"a": 1})

    answer = get_wire(name).parse_response(render_body(name, thinking, Text("A", "b"), call))

    assert (answer.status, answer.text, answer.usage) == ("completed", "Ab", DEFAULT_USAGE)
    reasoning_blocks = [(block.text, block.signature) for block in answer.reasoning_blocks]
    calls = [(item.id, item.name, item.arguments) for item in answer.calls]
    assert reasoning_blocks == [("Hm.", thinking.signature)]
    assert calls == [(call.id, "t", {"a": 1})]


@parametrize_wires
@pytest.mark.parametrize(
    ("end", "status"), [(Ending.MID_FRAME, "cut"), (StreamError("!"), "failed")]
)
def test_abnormal_ending_round_trips(name, end, status):
    assert get_wire(name).parse_response(render_body(name, Text("A"), end)).status == status


@parametrize_wires
@pytest.mark.parametrize("data", [b"", b"\0" * 40, b"\xff" * 40, b"\n\x7f", b'{"a":[]}', b"[]"])
def test_malformed_input_does_not_raise(name, data):
    wire = get_wire(name)
    assert find_violated_rules(name, data)
    assert not wire.parse_response(data).items
    assert isinstance(wire.format_body(data, from_gateway=False), str)


def build_user_entry(content="Hi", **fields):
    return {"userInputMessage": {"content": content, **fields}}


def build_assistant_entry(content="Hello", **fields):
    return {"assistantResponseMessage": {"content": content, **fields}}


def build_tool_use_entry(use_id="a", **fields):
    return build_assistant_entry(
        "", toolUses=[{"toolUseId": use_id, "name": "t", "input": {}} | fields]
    )


def build_result_entry(use_id="a"):
    result = {"toolUseId": use_id, "content": [{"json": {"ok": True}}]}
    return build_user_entry("", userInputMessageContext={"toolResults": [result]})


def build_tools_entry(**fields):
    tool = {"name": "t", "description": "d", "inputSchema": {"json": {"type": "object"}}} | fields
    return build_user_entry(userInputMessageContext={"tools": [{"toolSpecification": tool}]})


def build_reasoning_history(**reasoning):
    return [
        build_user_entry(),
        build_assistant_entry(reasoningContent=reasoning),
        build_user_entry(),
    ]


@pytest.mark.parametrize(
    ("entries", "rules"),
    [
        ([build_user_entry(), build_tool_use_entry(), build_result_entry()], []),
        ([build_tools_entry()], []),
        (build_reasoning_history(signature="alone"), []),
        (build_reasoning_history(reasoningText={"text": "Hm.", "signature": sign_text("Hm.")}), []),
        ([build_user_entry(), build_assistant_entry()], ["K0"]),
        ([build_user_entry(), build_tool_use_entry(input="{}"), build_result_entry()], ["K0"]),
        ([build_user_entry(), build_user_entry()], ["K1"]),
        ([build_user_entry(), build_assistant_entry(" "), build_user_entry()], ["K2"]),
        ([build_user_entry(), build_tool_use_entry(), build_user_entry()], ["K3"]),
        ([build_result_entry()], ["K3"]),
        ([build_user_entry(), build_tool_use_entry("a.b"), build_result_entry("a.b")], ["K4"]),
        (
            [
                build_user_entry(),
                build_tool_use_entry(),
                build_result_entry(),
                build_tool_use_entry(),
                build_result_entry(),
            ],
            ["K4"],
        ),
        ([build_tools_entry(description="")], ["K5"]),
        ([build_user_entry(images=[{"format": "jpg", "source": {"bytes": "AAAA"}}])], ["K6"]),
        (
            build_reasoning_history(
                reasoningText={"text": "Other.", "signature": sign_text("Hm.")}
            ),
            ["K7"],
        ),
    ],
)
def test_kiro_request_violates_expected_rules(entries, rules):
    state = {"chatTriggerType": "MANUAL", "history": entries[:-1], "currentMessage": entries[-1]}
    assert find_violated_rules("kiro", encode_json({"conversationState": state})) == rules


@pytest.mark.parametrize(
    ("prompt", "rules"),
    [
        ({"source": pb.ASSISTANT, "thinking": "Hm.", "signature": sign_text("Hm.")}, []),
        ({"prompt": "Hi"}, ["D0"]),
        ({"source": pb.ASSISTANT, "signature": sign_text("Hm.")}, ["D1"]),
    ],
)
def test_devin_request_violates_expected_rules(prompt, rules):
    request = pb.ChatRequest(chat_model_uid="m", chat_message_prompts=[prompt])
    assert find_violated_rules("devin", connect.encode_frame(request)) == rules
