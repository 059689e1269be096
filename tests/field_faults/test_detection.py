"""The general contracts detect every field fault, and pass through the same relay without it."""

from dataclasses import dataclass, replace
from pathlib import Path

import pytest
import uvloop

from conformance.harness.environment import start_environment
from conformance.model.levels import Level
from conformance.report.model import Verdict
from conformance.runner.attempt import run_case
from conformance.runner.run import Options, Run
from conformance.targets.namespace import isolate_network
from conformance.upstream.interceptor import Interceptor
from tests.field_faults.catalog import FAULTS

TARGET = Path(__file__).with_name("target.toml")
# A contract that detects each fault, in the fault's dialect and on its first wire.
DETECTING_CONTRACTS = {
    "leave-reasoning-item-incomplete": "reasoning.arrives",
    "use-chat-id-for-message-item": "grammar.identity",
    "omit-incomplete-details": "stop.length",
    "complete-truncated-response": "stop.length",
    "drop-non-streaming-function-calls": "tools.whole-answer",
    "omit-sequence-numbers": "grammar.sequence-present",
    "convert-custom-call-to-function-call": "codex.custom-tool",
    "omit-cached-tokens": "usage.cache-reads",
    "drop-text-format": "parameters.output-schema",
    "omit-delta-role": "grammar.opening",
    "index-calls-by-content-block": "grammar.indexes",
    "regenerate-chunk-ids": "grammar.identity",
    "stream-empty-arguments": "tools.no-arguments",
    "leave-tool-use-untranslated": "tools.whole-answer",
    "fail-on-truncated-reasoning": "stop.length-before-text",
    "miscount-prompt-tokens": "usage.cache-reads",
    "drop-reasoning-content": "reasoning.arrives",
    "drop-zero-temperature": "parameters.temperature",
    "ignore-max-completion-tokens": "parameters.token-limit",
    "skip-block-index": "grammar.indexes",
    "report-stop-sequence-as-end-turn": "stop.sequence-from-chat",
    "end-turn-after-text-and-tool-use": "stop.tool-calls-after-text",
    "report-truncated-call-as-tool-use": "completion.limit-inside-call",
    "zero-streamed-input-tokens": "usage.counts",
    "drop-whitespace-deltas": "deltas.text",
    "replace-error-with-empty-message": "errors.envelope",
    "drop-string-system-prompt": "messages.short-forms",
    "drop-text-beside-tool-result": "history.rounds",
    "drop-text-beside-tool-use": "history.rounds",
    "drop-image-blocks": "images.from-user",
}


@dataclass
class FaultSelector(Interceptor):
    """An interceptor that adds the relay's path prefix for `fault_name` to each client request."""

    fault_name: str

    def intercept_client_request(self, request):
        return replace(request, target=f"/fault/{self.fault_name}{request.target}")


def list_detecting_cases(run, fault):
    contract = run.contracts[DETECTING_CONTRACTS[fault.name]]
    assert contract.level is not Level.PROFILE
    wire = next(iter(fault.wires), "openai-chat")
    cases = run.list_cases(contract)
    return [case for case in cases if (case.wire.name, case.dialect.name) == (wire, fault.dialect)]


async def run_case_pair(environment, case, fault_name):
    """Return the verdicts of `case` without and with the fault `fault_name`."""
    control_attempt = await run_case(environment, case)
    fault_attempt = await run_case(environment, case, lambda *_: FaultSelector(fault_name))
    return control_attempt.result.verdict, fault_attempt.result.verdict


async def collect_verdict_pairs(run):
    cases_by_fault = {name: list_detecting_cases(run, fault) for name, fault in FAULTS.items()}
    routes = run.build_route_plans([case for cases in cases_by_fault.values() for case in cases])
    async with start_environment(run.target, routes) as environment:
        return {
            name: [await run_case_pair(environment, case, name) for case in cases]
            for name, cases in cases_by_fault.items()
        }


@pytest.fixture(scope="module")
def verdict_pairs():
    isolate_network()
    return uvloop.run(collect_verdict_pairs(Run(Options(target=str(TARGET)))))


@pytest.mark.parametrize("fault_name", FAULTS)
def test_general_contract_detects_fault(verdict_pairs, fault_name):
    assert (Verdict.PASS, Verdict.FAIL) in verdict_pairs[fault_name]
