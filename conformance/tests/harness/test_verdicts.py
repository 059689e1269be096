"""Run-level verdicts: the grammar audit, prerequisites, premises and unverified selections."""

import re
from dataclasses import replace

import pytest

from conformance.harness.fault_injection import SetKey, drop_steps
from conformance.model.legs import Leg
from conformance.model.script import Text
from conformance.report import junit, summary
from conformance.runner.run import Options, Run
from conformance.targets.target import BUILT_IN_DIRECTORY
from conformance.upstream.interceptor import Interceptor

REPEATED_NUMBER_FAULT = SetKey(Leg.TO_CLIENT, "sequence_number", 1)
GRAMMAR_CASE = "grammar.sequence[openai-responses]"


def run_contracts(*contract_ids, faults=None, wire="openai-responses", **options):
    """Run `contract_ids` on the reference, with `faults` injected by contract id."""
    run = Run(Options(**{"wires": [wire], "dialects": ["responses"]} | options))
    cases = [case for name in contract_ids for case in run.list_cases(run.contracts[name])]
    return run.execute_cases(
        cases,
        interceptor_factory=lambda case, *_: (faults or {}).get(case.contract.id, Interceptor()),
    )


def get_verdicts(report):
    return {case.contract: case.verdict for case in report.cases}


def write_target(directory, *extra_lines, model=None):
    """Write a copy of the reference's target file with `extra_lines` and another `model`."""
    text = (BUILT_IN_DIRECTORY / "reference.toml").read_text()
    text = text.replace("reference.json.j2", str(BUILT_IN_DIRECTORY / "reference.json.j2"))
    if model:
        text = text.replace("{{ route.name }}/{{ route.model }}", model)
    path = directory / "target.toml"
    path.write_text("\n".join([*extra_lines, text]))
    return str(path)


def test_violation_in_other_streams_fails_only_grammar_case():
    faults = dict.fromkeys(["stop.length", "deltas.text"], REPEATED_NUMBER_FAULT)

    report = run_contracts("grammar.sequence", *faults, faults=faults)

    (failed_case,) = (case for case in report.cases if case.verdict != "pass")
    assert (failed_case.id, failed_case.verdict) == (GRAMMAR_CASE, "fail")
    assert failed_case.observed_in.partition("[")[0] in faults
    assert failed_case.observed_in in summary.build_repeat_command(report, failed_case)
    assert failed_case.transcript[-1].marked is not None


@pytest.mark.parametrize(
    ("other_contract", "verdict"), [("stop.length", "known"), ("tools.call", "pass")]
)
def test_grammar_baseline_entry_stays_valid_in_partial_run(tmp_path, other_contract, verdict):
    baseline = tmp_path / "known.txt"
    baseline.write_text(GRAMMAR_CASE)
    faults = {"stop.length": REPEATED_NUMBER_FAULT}

    report = run_contracts("grammar.sequence", other_contract, faults=faults, baseline=baseline)

    assert (get_verdicts(report)["grammar.sequence"], report.exit_code) == (verdict, 0)


class UngrammaticalRelay(Interceptor):
    """An interceptor that repeats sequence numbers upstream and in the client's stream."""

    def intercept_provider_response(self, response):
        body = re.sub(rb'"sequence_number":\d+', b'"sequence_number":1', response.body)
        return replace(response, steps=[body])

    def intercept_client_response(self, response):
        return REPEATED_NUMBER_FAULT.intercept_client_response(response)


def test_relayed_ungrammatical_stream_is_not_attributed_to_gateway():
    faults = {"basics.one-request": UngrammaticalRelay()}

    report = run_contracts("grammar.sequence", *faults, faults=faults)

    assert set(get_verdicts(report).values()) == {"pass"}


def test_wire_with_baselined_root_does_not_conform(tmp_path):
    baseline = tmp_path / "known.txt"
    baseline.write_text("basics.text[openai-responses]")

    report = run_contracts(
        "basics.text", "tools.call", faults={"basics.text": drop_steps(Text)}, baseline=baseline
    )

    assert get_verdicts(report) == {"basics.text": "known", "tools.call": "blocked"}
    assert (report.exit_code, report.unverified) == (2, ["openai-responses via responses"])
    assert "No case passed on" in junit.render_junit(report)


def test_dependent_of_unsupported_case_is_unsupported_only_if_rejected(tmp_path):
    contract_file = tmp_path / "house.py"
    contract_file.write_text(
        """
from conformance.api import SHOULD, contract

async def request_choices(gateway, **fields):
    await gateway.ask("Hi.", extra={"n": 2}, stream=False, **fields)

@contract("house.feature", level=SHOULD, why="Harm.")
async def check_feature(gateway):
    await request_choices(gateway, may_reject=True)

@contract("house.detail", level=SHOULD, why="Harm.", after=["house.feature"])
async def check_detail(gateway):
    await request_choices(gateway)

@contract("house.other", level=SHOULD, why="Harm.", after=["house.feature"])
async def check_other(gateway):
    await gateway.ask("Hi.")
"""
    )
    expected = {
        "house.feature": "unsupported",
        "house.detail": "unsupported",
        "house.other": "pass",
    }

    report = run_contracts(
        *expected, wire="anthropic", dialects=["chat"], contract_files=[contract_file], strict=True
    )

    assert (get_verdicts(report), report.exit_code) == (expected, 0)


def test_key_secrecy_cases_are_skipped_if_client_supplies_provider_key(tmp_path):
    target = write_target(tmp_path, 'client_key = "{{ route.key }}"')
    expected = {
        "keys.provider-key-sent": "pass",
        "keys.client-key-stays": "skip",
        "keys.not-in-response-headers": "skip",
        "keys.not-in-relayed-headers": "skip",
        "keys.not-in-errors": "skip",
    }

    assert get_verdicts(run_contracts(*expected, wire="openai-chat", target=target)) == expected


def test_model_switch_is_skipped_if_model_name_is_fixed(tmp_path):
    target = write_target(tmp_path, model="wp-anthropic/claude-sonnet-4-5")
    contract_file = tmp_path / "house.py"
    contract_file.write_text(
        """
from conformance.api import SHOULD, contract

@contract("house.switch", level=SHOULD, why="Harm.", second_wire="google")
async def check_switch(gateway):
    gateway.switch_wire("google")
    await gateway.ask("Hi.")
"""
    )

    report = run_contracts(
        "house.switch", wire="anthropic", target=target, contract_files=[contract_file]
    )

    assert get_verdicts(report) == {"house.switch": "skip"}
