"""Every `must` contract has a `source`, and scripts only documented provider behavior."""

import pytest
import uvloop

from conformance.harness.contract import MUST, SHOULD
from conformance.harness.environment import start_environment
from conformance.harness.fault_injection import Rewrite
from conformance.model import sources
from conformance.model.legs import Leg
from conformance.model.links import is_http_url, list_urls
from conformance.registry.discovery import load_registry
from conformance.report.explanation import list_contract_cases
from conformance.report.model import Verdict
from conformance.runner.attempt import run_case
from conformance.runner.run import Options, Run
from conformance.targets.namespace import isolate_network
from conformance.upstream.interceptor import Interceptor
from conformance.wires import list_wires

REGISTRY = load_registry()
RULES = {rule for wire in list_wires() for profile in wire.rules.values() for rule in profile}
# One client checks these before it sends a request, but no rejection by the service is reported.
UNSOURCED_RULE_IDS = {"D1", "K2"}


class ProviderRecorder(Interceptor):
    """An interceptor that stores the provider's request and response bodies."""

    request_body = response_body = b""

    def intercept_provider_request(self, request):
        self.request_body = request.body
        return request

    def intercept_provider_response(self, response):
        self.response_body = response.body
        return response


def get_case(case_id):
    cases = list_contract_cases(REGISTRY[case_id.partition("[")[0]])
    return next(case for case in cases if case.id == case_id)


def run_on_reference(case_id, interceptor):
    run, case = Run(Options()), get_case(case_id)

    async def run_in_environment():
        async with start_environment(run.target, run.build_route_plans([case])) as environment:
            return (await run_case(environment, case, lambda *_: interceptor)).result

    isolate_network()
    return uvloop.run(run_in_environment())


def test_every_must_contract_has_source():
    assert [
        contract.id
        for contract in REGISTRY.values()
        if contract.level is MUST and not contract.source
    ] == []


def test_every_other_provider_rule_has_source():
    assert {rule.id for rule in RULES if not rule.source} == UNSOURCED_RULE_IDS


def test_every_source_is_http_url():
    urls = [url for entry in (*REGISTRY.values(), *RULES) for url in list_urls(entry.source)]

    assert [url for url in urls if not is_http_url(url)] == []


def test_named_sources_are_distinct():
    urls = [url for name, url in vars(sources).items() if name.isupper()]

    assert len(urls) == len(set(urls))


def test_downgrade_selects_some_but_not_all_cases():
    for contract in REGISTRY.values():
        if contract.downgrade:
            levels = {case.level for case in list_contract_cases(contract)}
            assert levels == {MUST, SHOULD}, contract.id


@pytest.mark.parametrize(
    ("fault", "cause", "level"),
    [
        (
            Rewrite(Leg.TO_PROVIDER, '"content":"What[^"]*(wp\\w+)\\)"', r'"content":"","x":"\1"'),
            "K2",
            SHOULD,
        ),
        (Rewrite(Leg.TO_PROVIDER, '"currentMessage"', '"otherMessage"'), "K0", MUST),
    ],
)
def test_provider_rule_fails_must_only_with_source(fault, cause, level):
    result = run_on_reference("basics.text[kiro]", fault)

    assert (result.failure.cause, result.level) == (cause, level)


@pytest.mark.parametrize(
    ("case_id", "level"),
    [
        ("reasoning.with-sampling[anthropic]", SHOULD),
        ("choice.forced-with-reasoning[anthropic]", SHOULD),
        ("history.reused-id[anthropic]", SHOULD),
        ("history.reused-id[google]", MUST),
        # The gateway chooses this budget, so the rejection is caused by its translation.
        ("anthropic.budget-fits[anthropic-small-limit]", MUST),
    ],
)
def test_repair_of_client_request_is_not_must(case_id, level):
    assert get_case(case_id).level is level


def test_key_error_is_must_only_in_wording_of_provider():
    recorder = ProviderRecorder()
    cases = list_contract_cases(REGISTRY["keys.not-in-errors"])

    run_on_reference("keys.not-in-errors[google-refusal]", recorder)

    assert b"Consumer 'api_key:" in recorder.response_body
    assert {case.wire.name for case in cases if case.level is MUST} == {"google"}


@pytest.mark.parametrize("dialect_suffix", ["", "-via-chat", "-via-messages"])
def test_hosted_search_runs_only_if_declared(dialect_suffix):
    recorder = ProviderRecorder()

    run_on_reference(f"anthropic.hosted-tool[anthropic-server-tool-use{dialect_suffix}]", recorder)

    is_declared = b'"web_search_2' in recorder.request_body
    assert (b"server_tool_use" in recorder.response_body) == is_declared


def test_truncated_document_depends_on_document_parsing():
    assert "documents.not-an-answer" in REGISTRY["documents.cut-off"].prerequisites


@pytest.mark.parametrize(
    ("case_id", "reason", "wrong_reason"),
    [
        ("stop.filter[anthropic]", "content_filter", "max_output_tokens"),
        ("stop.filter[google-via-chat]", "content_filter", "length"),
        ("stop.length-in-reasoning[anthropic]", "max_output_tokens", "content_filter"),
        ("stop.every-word[google-safety]", "content_filter", "max_output_tokens"),
        ("stop.plain[google-via-messages]", "end_turn", "stop"),
    ],
)
def test_wrong_stop_reason_fails(case_id, reason, wrong_reason):
    fault = Rewrite(Leg.TO_CLIENT, f'"{reason}"', f'"{wrong_reason}"')

    assert run_on_reference(case_id, fault).verdict is Verdict.FAIL
