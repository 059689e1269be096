"""The contracts' traffic, with edits.

The contracts contain every known rare input of clients and providers, so edits to their traffic
reach branches that no generator reaches.
"""

from contextlib import suppress
from functools import cache, partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conformance.harness.contract import Scope
from conformance.registry.discovery import load_registry
from conformance.wires import WIRE_NAMES, get_wire
from fuzz.frames import apply_frame_edits, generate_frame_edits
from fuzz.in_memory_harness import run_on_reference
from fuzz.inputs import generate_json_edits, scale_examples
from fuzz.interceptors import RequestEditor, ResponseTransformer
from tests.reference_contracts import REFERENCE_CONTRACTS

parametrize_wires = pytest.mark.parametrize("wire", WIRE_NAMES)
# Their setups let the provider run local commands, or make a library fetch credentials.
_DEFAULT_ROUTE_ONLY_WIRES = ("cursor", "google")


@cache
def generate_cases(wire):
    groups = (
        [
            case
            for case in contract.expand_cases(Scope(get_wire(wire)))
            if is_runnable_in_memory(case)
        ]
        for contract in load_registry([REFERENCE_CONTRACTS]).values()
        if not (
            contract.needs_launch
            or contract.restarts_gateway
            or contract.is_resource_intensive
            or contract.second_wire
        )
    )
    return st.sampled_from([group for group in groups if group]).flatmap(st.sampled_from)


def is_runnable_in_memory(case):
    return not (case.setup and case.wire.name in _DEFAULT_ROUTE_ONLY_WIRES)


def run_edited_case(case, interceptor):
    """Run `case` with `interceptor`, ignoring its verdict. Only a crash of the reference fails."""

    async def run_script(gateway):
        with suppress(Exception):
            await case.contract.function(gateway, **case.arguments)
        gateway.registration.internal_error = None
        return gateway.last_turn

    return run_on_reference(case.wire.name, case.dialect.name, run_script, interceptor, case)


@scale_examples(0.3)
@parametrize_wires
@given(data=st.data())
def test_edited_request_does_not_crash_reference(wire, data):
    case = data.draw(generate_cases(wire))
    edits = data.draw(generate_json_edits(f"reference.dialects.{case.dialect.name}"))

    turn = run_edited_case(case, RequestEditor(edits, []))

    assert not (turn and turn.response.status == 500 and not turn.upstream)


@scale_examples(0.3)
@parametrize_wires
@given(data=st.data())
def test_edited_response_terminates_validly(wire, data):
    case, edits = data.draw(generate_cases(wire)), data.draw(generate_frame_edits(wire))

    turn = run_edited_case(
        case, ResponseTransformer(partial(apply_frame_edits, wire=wire, edits=edits))
    )

    is_relayed = case.wire.is_passthrough(case.dialect.name)
    if turn and turn.events and not turn.response.transport_error:
        assert turn.status != "cut"
        assert is_relayed or not turn.violations
