"""A probe reports `dropped` if and only if an injected fault removes its field."""

import pytest
import uvloop

from conformance.clients import DIALECTS
from conformance.harness.environment import start_environment
from conformance.harness.fault_injection import DropKey, Rewrite, SetKey
from conformance.harness.gateway import open_gateway
from conformance.inventory.entries import load_entries
from conformance.inventory.evidence import Mode
from conformance.inventory.probes import probe_entry
from conformance.model.legs import Leg
from conformance.runner.run import Options, Run
from conformance.targets.namespace import isolate_network
from conformance.targets.routes import RoutePlan
from conformance.wires import get_wire

# "dialect wire protocol field mode": the outcome without a fault, and a fault that drops the field.
SCENARIOS = {
    "chat openai-chat chat request.seed streaming": ("preserved", DropKey(Leg.TO_PROVIDER, "seed")),
    "chat google chat request.top_p non-streaming": (
        "translated",
        DropKey(Leg.TO_PROVIDER, "topP"),
    ),
    # The gateway enforces this field on the response.
    "chat google chat request.parallel_tool_calls streaming": (
        "translated",
        DropKey(Leg.TO_GATEWAY, "parallel_tool_calls"),
    ),
    # Each request on this wire has generated ids, which must not count as an effect.
    "chat kiro chat request.tool_choice.none streaming": (
        "translated",
        DropKey(Leg.TO_GATEWAY, "tool_choice"),
    ),
    "chat anthropic chat request.logit_bias streaming": (
        "rejected",
        DropKey(Leg.TO_GATEWAY, "logit_bias"),
    ),
    "responses cursor responses request.instructions streaming": (
        "translated",
        DropKey(Leg.TO_GATEWAY, "instructions"),
    ),
    "messages openai-chat chat usage.prompt_tokens_details.cached_tokens streaming": (
        "translated",
        DropKey(Leg.FROM_PROVIDER, "cached_tokens"),
    ),
    "chat anthropic messages stop.max_tokens non-streaming": (
        "translated",
        SetKey(Leg.TO_CLIENT, "finish_reason", "stop"),
    ),
    "messages anthropic messages output.container_upload streaming": (
        "preserved",
        DropKey(Leg.TO_CLIENT, "file_id"),
    ),
    "chat anthropic messages output.text replay": (
        "translated",
        Rewrite(Leg.TO_PROVIDER, "mk[0-9a-f]{10}", "removed"),
    ),
}


@pytest.fixture(scope="module")
def outcomes():
    run = Run(Options())

    async def probe_scenario(environment, scenario, fault):
        dialect, wire, protocol, name, mode = scenario.split()
        route = environment.rendered_target.routes[RoutePlan(get_wire(wire)).name]
        with open_gateway(environment, route, DIALECTS[dialect], fault) as gateway:
            return (await probe_entry(gateway, load_entries(protocol)[name], Mode(mode))).outcome

    async def probe_scenarios():
        async with start_environment(run.target, run.build_route_plans([])) as environment:
            return {
                scenario: [
                    await probe_scenario(environment, scenario, interceptor)
                    for interceptor in (None, fault)
                ]
                for scenario, (_, fault) in SCENARIOS.items()
            }

    isolate_network()
    return uvloop.run(probe_scenarios())


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_fault_changes_outcome_to_dropped(outcomes, scenario):
    assert outcomes[scenario] == [SCENARIOS[scenario][0], "dropped"]
