"""Each open-source client runs a tool loop through a gateway, and matches its profile.

`WIREPROOF_CLIENTS_TARGET` selects a built-in target other than the reference. Only the test of the
prediction then applies.
"""

import json
import os

import pytest
import uvloop

from conformance.client_profiles.loop_requests import build_first_body
from conformance.client_profiles.profiles import load_profiles
from conformance.harness.environment import start_environment
from conformance.model.capabilities import Can
from conformance.report.model import ReadinessStatus
from conformance.runner.run import Options, Run
from conformance.targets.target import load_target
from conformance.tests.codex.codex_cli import require_isolation
from conformance.tests.real_clients.client_loop import LAUNCHERS, ROUTE_PLANS, WIRE_NAMES, run_loop
from conformance.tests.real_clients.request_fields import list_request_fields
from conformance.wires import get_wire

TARGET_NAME = os.environ.get("WIREPROOF_CLIENTS_TARGET", "reference")
pytestmark = [
    pytest.mark.skipif(
        "WIREPROOF_CLIENTS" not in os.environ, reason="`tox -e clients` installs the clients"
    ),
    pytest.mark.parametrize("wire_name", WIRE_NAMES),
    pytest.mark.parametrize("client_name", LAUNCHERS),
]
requires_reference = pytest.mark.skipif(TARGET_NAME != "reference", reason="tests the reference")


async def run_loops(pairs, tmp_path_factory):
    async with start_environment(load_target(TARGET_NAME), ROUTE_PLANS.values()) as environment:
        return {
            pair: await run_loop(environment, *pair, tmp_path_factory.mktemp("home"))
            for pair in pairs
        }


@pytest.fixture(scope="module")
def selected_pairs(request):
    require_isolation()
    items = (item for item in request.session.items if item.path == request.path)
    parameters = (item.callspec.params for item in items)
    return sorted({(values["client_name"], values["wire_name"]) for values in parameters})


@pytest.fixture(scope="module")
def loop_results(selected_pairs, tmp_path_factory):
    return uvloop.run(run_loops(selected_pairs, tmp_path_factory))


@pytest.fixture(scope="module")
def readiness_statuses(selected_pairs):
    clients, wires = (sorted(set(names)) for names in zip(*selected_pairs, strict=True))
    run = Run(Options(target=TARGET_NAME, wires=wires, clients=clients))
    report = run.execute_cases(run.list_all_cases())
    return {(cell.client, cell.wire): cell.status for cell in report.readiness}


@pytest.fixture
def loop_result(loop_results, client_name, wire_name):
    return loop_results[client_name, wire_name]


@requires_reference
def test_client_completes_tool_loop(loop_result, wire_name):
    assert loop_result.is_complete, loop_result.output
    first_request, second_request = loop_result.upstream_requests
    assert [*first_request.violations, *second_request.violations] == []
    assert first_request.prompt.stream and second_request.prompt.stream
    reasoning, call, _ = loop_result.first_reply.steps
    capabilities, prompt = get_wire(wire_name).capabilities, second_request.prompt
    if Can.SIGNED_REASONING in capabilities:
        assert [block.signature for block in prompt.reasoning_blocks] == [reasoning.signature]
    if Can.SIGNED_CALLS in capabilities:
        assert [replayed_call.signature for replayed_call in prompt.calls] == [call.signature]


@requires_reference
def test_profile_lists_every_sent_field(loop_result, client_name):
    profile = load_profiles()[client_name]

    sent_fields = {
        name
        for request in loop_result.client_requests
        if request.body
        for name in list_request_fields(profile.dialect, json.loads(request.body), request.headers)
    }

    assert sent_fields
    assert sent_fields - set(profile.sends) == set()


@requires_reference
def test_profile_request_has_same_parameters_as_client(loop_result, client_name):
    profile = load_profiles()[client_name]
    bodies = (json.loads(request.body) for request in loop_result.client_requests if request.body)

    first_body = next(body for body in bodies if body.get("tools"))

    profile_body = build_first_body(profile, first_body.get("model", ""), "Question?", "token")
    assert profile_body.keys() == first_body.keys() - {"model"}


def test_readiness_predicts_loop(readiness_statuses, loop_result, client_name, wire_name):
    expected_statuses = [ReadinessStatus.BLOCKED]
    if loop_result.is_complete:
        expected_statuses = [ReadinessStatus.READY, ReadinessStatus.DEGRADED]

    assert readiness_statuses[client_name, wire_name] in expected_statuses, loop_result.output
