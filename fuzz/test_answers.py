"""Each provider's events, through the adapter, the bridge and each dialect."""

from dataclasses import replace
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from conformance.clients import DIALECTS
from conformance.fuzzing.strategies import generate_scenarios, offset_lists
from conformance.harness.helpers import QUESTION
from conformance.model.capabilities import Can
from conformance.model.json_data import canonicalize_json
from conformance.model.script import Ending
from conformance.scenarios.execution import run_scenario
from conformance.scenarios.scenario import (
    CallStep,
    Round,
    Scenario,
    TextStep,
    ThinkingStep,
    ToolSpec,
    add_splits,
)
from conformance.wires import WIRE_NAMES, get_wire
from fuzz.frames import apply_frame_edits, generate_frame_edits, get_body
from fuzz.in_memory_harness import run_on_reference
from fuzz.inputs import positions, scale_examples
from fuzz.interceptors import ResponseTransformer

parametrize_wires = pytest.mark.parametrize("wire", WIRE_NAMES)


def generate_wire_scenarios(wire, **options):
    return generate_scenarios([(wire, dialect) for dialect in DIALECTS], **options)


def run_last_round(scenario, transform, **fields):
    """Run only the last round of `scenario`, with `transform` applied to the response."""
    round_ = structs.replace(scenario.rounds[-1], writes="frames", **fields)

    def send_request(gateway):
        return gateway.ask(
            QUESTION,
            upstream=round_.build_response(),
            tools=[tool_spec.tool for tool_spec in scenario.tools],
            effort="low" if scenario.reasoning else None,
            stream=round_.stream,
        )

    return run_on_reference(
        scenario.wire, scenario.dialect, send_request, ResponseTransformer(transform)
    )


def summarize_turn(turn):
    calls = [(call.name, canonicalize_json(call.arguments)) for call in turn.executable_calls]
    return turn.status, turn.reason, turn.text, turn.reasoning, calls


@scale_examples(0.25)
@parametrize_wires
@given(data=st.data())
def test_reference_preserves_generated_scenario(wire, data):
    scenario = data.draw(generate_wire_scenarios(wire))

    assert not run_on_reference(wire, scenario.dialect, partial(run_scenario, scenario=scenario))


@scale_examples(0.15)
@parametrize_wires
@given(data=st.data(), position=positions, is_clean=st.booleans(), has_terminal=st.booleans())
def test_truncated_stream_is_complete_or_not_successful(
    wire, data, position, is_clean, has_terminal
):
    scenario = data.draw(generate_wire_scenarios(wire, faults=False))
    is_detectable = Can.TERMINAL_RECORD in get_wire(wire).capabilities
    ending = Ending.CLEAN_EOF if is_clean and is_detectable else Ending.EARLY_CLOSE

    def truncate_response(response):
        body = get_body(response)
        return replace(response, steps=[body[: len(body) - position % (len(body) + 1)], ending])

    turn = run_last_round(
        scenario, truncate_response, close="end" if has_terminal else "early-close"
    )

    assert turn.status != "cut"
    if turn.status == "completed":
        assert has_terminal
        assert turn.text == scenario.rounds[-1].text
        assert len(turn.executable_calls) == len(scenario.rounds[-1].call_steps)


@scale_examples(0.3)
@parametrize_wires
@given(data=st.data(), split_offsets=offset_lists)
def test_edited_events_terminate_and_are_split_invariant(wire, data, split_offsets):
    scenario, edits = (
        data.draw(generate_wire_scenarios(wire)),
        data.draw(generate_frame_edits(wire)),
    )
    sent_responses = []

    def corrupt_response(response):
        sent_responses.append(apply_frame_edits(response, wire, edits))
        return sent_responses[-1]

    turn = run_last_round(scenario, corrupt_response)
    split_turn = run_last_round(
        scenario,
        lambda _: add_splits(
            sent_responses.pop(0) if sent_responses[1:] else sent_responses[0], split_offsets
        ),
    )

    assert turn.status != "cut"
    assert summarize_turn(split_turn) == summarize_turn(turn)
    # A pass-through stream retains the provider's grammar violations.
    if turn.events and not get_wire(wire).is_passthrough(scenario.dialect):
        assert not turn.violations
        assert all(isinstance(call.arguments, dict) for call in turn.executable_calls)


def test_retry_without_rejected_signature_passes():
    call_round = Round(user=[""], reply=[ThinkingStep([]), CallStep("get_weather")])
    rejected_round = Round(reply=[ThinkingStep([]), TextStep(["a"])], close="refusal")
    tools = [ToolSpec("get_weather")]
    scenario = Scenario(
        wire="devin",
        dialect="responses",
        tools=tools,
        reasoning=True,
        rounds=[call_round, rejected_round],
    )

    assert not run_on_reference(
        scenario.wire, scenario.dialect, partial(run_scenario, scenario=scenario)
    )
