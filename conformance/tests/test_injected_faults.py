"""Every contract fails its own check on the injected fault that it names, and passes without it."""

import asyncio

import pytest
import uvloop

from conformance.harness.environment import start_environment
from conformance.registry.discovery import load_registry
from conformance.report.model import Verdict
from conformance.runner.attempt import run_case
from conformance.runner.run import Options, Run
from conformance.targets.namespace import isolate_network
from tests.reference_contracts import REFERENCE_CONTRACTS

MAX_CONCURRENT_CONTRACTS = 16


def build_interceptor(case, provider_key, client_key):
    return case.contract.catches.bind_keys(provider_key, client_key)


async def diagnose_contract(environment, contract, cases):
    """Return None if one of `cases` detects the fault of `contract`, or else their outcomes."""
    outcomes = []
    for case in cases:
        fault_result = (await run_case(environment, case, build_interceptor)).result
        cause = fault_result.failure and fault_result.failure.cause
        if cause not in (contract.id, *contract.expected_violations):
            outcomes.append(f"{case.id}: {fault_result.verdict} {cause or fault_result.note or ''}")
            continue
        control_result = (await run_case(environment, case)).result
        if control_result.verdict in (Verdict.PASS, Verdict.UNSUPPORTED):
            return None
        reason = control_result.failure or control_result.note
        outcomes.append(f"{case.id} also fails without the fault: {reason}")
    return "\n".join(outcomes[:6]) or f"{contract.id} has no cases"


async def diagnose_contracts(run, contracts):
    """Return the result of `diagnose_contract` for each of `contracts`, keyed by id."""
    cases = {contract: run.list_cases(contract) for contract in contracts}
    semaphore = asyncio.Semaphore(MAX_CONCURRENT_CONTRACTS)
    routes = run.build_route_plans([case for group in cases.values() for case in group])
    async with start_environment(run.target, routes) as environment:

        async def build_entry(contract):
            async with semaphore:
                return contract.id, await diagnose_contract(environment, contract, cases[contract])

        entries = await asyncio.gather(
            *(build_entry(contract) for contract in contracts if not contract.restarts_gateway)
        )
        entries += [
            await build_entry(contract) for contract in contracts if contract.restarts_gateway
        ]
        return dict(entries)


@pytest.fixture(scope="module")
def diagnoses(request):
    items = (item for item in request.session.items if item.path == request.path)
    run = Run(Options(contract_files=[REFERENCE_CONTRACTS]))
    contracts = (run.contracts[item.callspec.params["contract_id"]] for item in items)
    isolate_network()
    return uvloop.run(
        diagnose_contracts(run, [contract for contract in contracts if contract.catches])
    )


@pytest.mark.parametrize("contract_id", load_registry([REFERENCE_CONTRACTS]))
def test_contract_fails_on_injected_fault(diagnoses, contract_id):
    assert contract_id in diagnoses, f"{contract_id} does not set `catches`"
    assert diagnoses[contract_id] is None, diagnoses[contract_id]
