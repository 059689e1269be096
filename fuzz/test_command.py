"""End-to-end tests of `wireproof fuzz` and `wireproof run --finding`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given

from conformance.clients import DIALECTS
from conformance.fuzzing.search import Search, SearchLimits
from conformance.fuzzing.strategies import generate_scenarios
from conformance.model.errors import SetupError
from conformance.scenarios.finding import (
    FORMAT_VERSION,
    SHIPPED_DIRECTORY,
    Finding,
    load_labelled_findings,
    read_finding,
)
from conformance.scenarios.scenario import Round, Scenario, TextStep
from conformance.scenarios.validation import validate_scenario
from conformance.targets.target import load_target
from conformance.wires import WIRE_NAMES
from fuzz.inputs import scale_examples

PAIRS = [(wire, dialect) for wire in WIRE_NAMES for dialect in DIALECTS]
SINGLE_ROUTE_ARGS = ("--wire", "openai-chat", "--dialect", "responses", "--seed", "1")
MINIMAL_SCENARIO = Scenario(
    wire="anthropic", dialect="chat", rounds=[Round(user=[""], reply=[TextStep(["a"])])]
)

# The reference, with a fault injected into its handling of text deltas.
FAULTY_GATEWAY_SOURCE = """
import os
from reference import cli
from reference.pipeline import bridge

extend = bridge.Bridge._append_text
bridge.Bridge._append_text = lambda self, kind, text, phase: extend(self, kind, {}, phase)
cli.main()
"""


def run_wireproof(directory, *arguments):
    command = [sys.executable, "-m", "conformance", *arguments]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, timeout=300)
    return result.returncode, result.stdout + result.stderr


def write_faulty_target(directory, expression):
    reference = load_target("reference")
    (directory / "config.json.j2").write_text(reference.read_config_template())
    target = {
        "name": "faulty",
        "command": [
            sys.executable,
            "-c",
            FAULTY_GATEWAY_SOURCE.format(expression),
            *reference.command[3:],
        ],
        "config": "config.json.j2",
        "directory": reference.directory,
        "url": reference.url,
        "model": reference.model,
        "wires": ["openai-chat"],
    }
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in target.items())
    (directory / "faulty.toml").write_text("".join(lines))
    return "faulty.toml"


def test_injected_fault_is_found_shrunk_saved_and_replayed(tmp_path):
    target = write_faulty_target(
        tmp_path, "text.replace('界', '') if kind.name == 'TEXT' else text"
    )

    status, output = run_wireproof(tmp_path, "fuzz", target, *SINGLE_ROUTE_ARGS, "--examples", "30")

    (path,) = (tmp_path / "findings").iterdir()
    minimal_round = Round(user=[""], reply=[TextStep(["界"])])
    assert read_finding(path).plot == Scenario(
        wire="openai-chat", dialect="responses", rounds=[minimal_round]
    )
    assert status == 1
    assert f"wireproof run faulty.toml --finding findings/{path.name}" in output
    assert "1 finding in 30 conversations" in output
    replay_args = ("--finding", str(path), "-k", path.stem)
    assert run_wireproof(tmp_path, "run", target, *replay_args)[0] == 1
    assert run_wireproof(tmp_path, "run", "reference", *replay_args)[0] == 0


def test_scenario_that_crashes_gateway_is_saved(tmp_path):
    target = write_faulty_target(tmp_path, "os._exit(7) if '界' in text else text")

    status, output = run_wireproof(tmp_path, "fuzz", target, *SINGLE_ROUTE_ARGS, "--examples", "30")

    (path,) = (tmp_path / "findings").iterdir()
    assert status == 2
    assert "exited with status 7" in output
    assert "界" in path.read_text()


def test_conforming_gateway_writes_no_finding(tmp_path):
    status, output = run_wireproof(tmp_path, "fuzz", *SINGLE_ROUTE_ARGS, "--examples", "10")

    assert (status, list(tmp_path.iterdir())) == (0, [])
    assert "0 findings in 10 conversations" in output


def test_search_finds_multiple_failures_and_is_reproducible():
    def run_scenario(scenario):
        last_round = scenario.rounds[-1]
        faults = {"with-tools": scenario.tools, "non-streaming": not last_round.stream}
        return {check: "" for check, is_present in faults.items() if is_present}

    def run_search():
        return list(
            Search(run_scenario, PAIRS[:1], 5, SearchLimits(max_examples=40)).generate_findings()
        )

    findings = run_search()

    assert sorted(finding.check for finding in findings) == ["non-streaming", "with-tools"]
    assert findings == run_search()


def test_flaky_failure_is_not_reported_as_finding():
    outcomes = iter([{"text": "the text 'a'"}])
    search = Search(lambda scenario: next(outcomes, {}), PAIRS[:1], 5, SearchLimits(max_examples=3))

    assert not list(search.generate_findings())
    assert list(search.flaky_failures.values()) == ["the text 'a'"]


@scale_examples(0.5)
@given(scenario=generate_scenarios(PAIRS))
def test_generated_scenario_is_valid_and_round_trips(tmp_path, scenario):
    finding = Finding(FORMAT_VERSION, "text", scenario)
    path = tmp_path / "finding.json"
    path.write_text(finding.serialize(), encoding="utf-8-sig", newline="\r\n")

    assert not list(validate_scenario(scenario))
    assert read_finding(path) == finding


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected_message"),
    [
        ('"format_version": 1', '"format_version": 2', "newer finding format 2"),
        ('"anthropic"', '"antropic"', "antropic"),
        ('"user"', '"usr"', "unknown field `usr`"),
        ('"a"', '" "', "a text is blank"),
        ("}", "", "is not a finding"),
    ],
)
def test_invalid_finding_error_names_cause(tmp_path, old_text, new_text, expected_message):
    path = tmp_path / "finding.json"
    path.write_text(
        Finding(FORMAT_VERSION, "text", MINIMAL_SCENARIO).serialize().replace(old_text, new_text)
    )

    with pytest.raises(SetupError, match=expected_message):
        read_finding(path)


def test_directory_findings_extend_shipped_findings(tmp_path):
    (tmp_path / "my case.json").write_text(
        Finding(FORMAT_VERSION, "text", MINIMAL_SCENARIO).serialize()
    )

    shipped_labels = {Path(name).stem for name in SHIPPED_DIRECTORY.iterdir()}
    assert load_labelled_findings((tmp_path,)).keys() == shipped_labels | {"my_case"}
