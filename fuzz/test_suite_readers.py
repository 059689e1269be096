"""The suite's parsers never raise on any gateway output or recording."""

from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conformance.clients import DIALECTS
from conformance.fuzzing.strategies import generate_scenarios
from conformance.harness.turn import parse_turn
from conformance.model.conversation import Prompt
from conformance.model.http import Response
from conformance.model.json_data import canonicalize_json, encode_json, parse_json
from conformance.model.script import Canned, Fault, Refusal
from conformance.wires import WIRE_NAMES, get_wire
from fuzz.frames import apply_frame_edits, generate_frame_edits, get_body
from fuzz.inputs import (
    apply_byte_edits,
    apply_json_edits,
    byte_edits,
    generate_json_edits,
    scale_examples,
)
from fuzz.samples import build_full_reply, run_sample_turn

parametrize_wires = pytest.mark.parametrize("name", WIRE_NAMES)


@cache
def render_sample_response(name, stream):
    wire = get_wire(name)
    return wire.render_reply(
        run_sample_turn(name, "chat", stream).upstream_request, build_full_reply(wire)
    )


@scale_examples(0.5)
@parametrize_wires
@given(data=st.data(), splices=byte_edits, stream=st.booleans())
def test_arbitrary_request_is_parsed_validated_and_served(name, data, splices, stream):
    wire, request = (
        get_wire(name),
        run_sample_turn(name, "responses", stream).upstream_request.request,
    )
    if document := parse_json(request.body):
        edits = data.draw(generate_json_edits(type(wire).__module__))
        request = replace(request, body=encode_json(apply_json_edits(document, edits)))
    else:
        request = replace(request, body=apply_byte_edits(request.body, splices))

    upstream_request = wire.parse_request(request)

    assert isinstance(upstream_request.prompt.all_text, str)
    assert isinstance(wire.format_body(request.body, from_gateway=True), str)
    for profile in wire.rules:
        assert all(
            violation.rule
            for violation in wire.validate_request(upstream_request, profile, live=True)
        )
    assert get_body(wire.render_rejection(upstream_request, Refusal(Fault.INVALID)))
    assert get_body(wire.render_reply(upstream_request, build_full_reply(wire)))


@scale_examples(0.15)
@parametrize_wires
@given(data=st.data())
def test_wire_parses_its_rendered_response(name, data):
    wire = get_wire(name)
    round_ = data.draw(generate_scenarios([(name, "responses")], faults=False)).rounds[0]
    upstream_request = run_sample_turn(
        name, "chat", round_.stream, has_tools=False
    ).upstream_request

    parsed_response = wire.parse_response(
        get_body(wire.render_reply(upstream_request, round_.build_response()))
    )

    assert (parsed_response.status, parsed_response.text) == ("completed", round_.text)
    calls = [(call.name, canonicalize_json(call.arguments)) for call in parsed_response.calls]
    expected_calls = [
        (call_step.tool, canonicalize_json({"value": call_step.value}))
        for call_step in round_.call_steps
    ]
    assert calls == expected_calls or (
        round_.interleaved and sorted(calls) == sorted(expected_calls)
    )


@scale_examples(0.5)
@parametrize_wires
@given(data=st.data(), stream=st.booleans())
def test_arbitrary_recorded_response_is_parsed(name, data, stream):
    wire = get_wire(name)
    body = get_body(
        apply_frame_edits(
            render_sample_response(name, stream), name, data.draw(generate_frame_edits(name))
        )
    )

    parsed_response = wire.parse_response(body)

    assert isinstance(
        parsed_response.text + parsed_response.reasoning + parsed_response.refusal, str
    )
    assert isinstance(wire.format_body(body, from_gateway=False), str)


@scale_examples(1.5)
@pytest.mark.parametrize(
    ("dialect", "matching_wire"),
    [("responses", "openai-responses"), ("chat", "openai-chat"), ("messages", "anthropic")],
)
@given(data=st.data(), stream=st.booleans(), status=st.sampled_from((200, 200, 200, 429)))
def test_arbitrary_gateway_response_is_parsed_and_validated(
    dialect, matching_wire, data, stream, status
):
    events = run_sample_turn("anthropic", dialect, stream).response.body.split(b"\n\n")
    valid_response = Canned(200, steps=[event + b"\n\n" for event in events])
    body = get_body(
        apply_frame_edits(
            valid_response, matching_wire, data.draw(generate_frame_edits(matching_wire))
        )
    )

    turn = parse_turn(DIALECTS[dialect], Prompt(stream=stream), Response(status, body=body), [])

    assert isinstance(turn.outcome + turn.text + turn.reasoning + (turn.client_action or ""), str)
    assert all(isinstance(violation.message, str) for violation in turn.violations)
    assert all(isinstance(call.id + call.name, str) for call in turn.executable_calls)
    assert encode_json(list(turn.replay_items))
