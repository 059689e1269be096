"""The GitHub action: its metadata, and its run step executed as the runner executes it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

CHECKOUT = Path(__file__).parents[1]
STEPS = yaml.safe_load((CHECKOUT / "action.yml").read_text())["runs"]["steps"]
SINGLE_CASE = "-k 'basics.text[anthropic]'"
FAILING_CONTRACT = '''
from conformance.api import MUST, contract, expect_no_success

@contract("house.fails", level=MUST, why="Harm.", wires=["anthropic"], dialects=["responses"])
async def check_failure(gateway):
    """The turn never completes."""
    expect_no_success(await gateway.ask("Hi."))
'''


def run_step(directory, target="reference", baseline="", arguments=SINGLE_CASE):
    """Execute the run step in `directory` with the given inputs."""
    if not (directory / "wireproof-venv").exists():
        (directory / "wireproof-venv").symlink_to(sys.prefix)
    script = next(step["run"] for step in STEPS if step.get("name") == "Run wireproof")
    environment = {
        "PATH": os.environ["PATH"],
        "RUNNER_TEMP": str(directory),
        "GITHUB_ACTION_PATH": str(CHECKOUT),
        "GITHUB_STEP_SUMMARY": str(directory / "summary.md"),
        "INPUT_TARGET": target,
        "INPUT_BASELINE": baseline,
        "INPUT_ARGUMENTS": arguments,
    }
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    return subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)


def test_run_step_writes_summary_and_reports(tmp_path):
    result = run_step(tmp_path)

    assert result.returncode == 0, result
    assert "conforms" in (tmp_path / "summary.md").read_text()
    report_directory = tmp_path / "wireproof-report"
    assert {path.suffix for path in report_directory.iterdir()} == {".json", ".xml", ".html"}
    cases = json.loads((report_directory / "report.json").read_text())["cases"]
    assert [case["id"] for case in cases] == ["basics.text[anthropic]"]


def test_failure_fails_step_unless_in_baseline(tmp_path):
    (tmp_path / "rules.py").write_text(FAILING_CONTRACT)
    (tmp_path / "known failures.txt").write_text("house.fails[anthropic]\n")
    arguments = "--contracts rules.py -k 'house or basics.text[anthropic]'"

    assert run_step(tmp_path, arguments=arguments).returncode == 1
    assert run_step(tmp_path, baseline="known failures.txt", arguments=arguments).returncode == 0


@pytest.mark.parametrize("input_name", ["target", "arguments"])
def test_inputs_are_not_expanded_by_shell(tmp_path, input_name):
    result = run_step(tmp_path, **{input_name: "$(touch marker); touch marker"})

    assert result.returncode == 2
    assert not (tmp_path / "marker").exists()


@pytest.mark.parametrize(
    ("inputs", "message"), [({"target": ""}, "`target`"), ({"arguments": "-k 'x"}, "`arguments`")]
)
def test_invalid_input_is_named(tmp_path, inputs, message):
    result = run_step(tmp_path, **inputs)

    assert (result.returncode, message in result.stderr) == (2, True)


def test_scripts_contain_no_expressions():
    assert [step["run"] for step in STEPS if "${{" in step.get("run", "")] == []


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_accepts_action_and_its_steps(tmp_path):
    """actionlint reads an action only through a workflow, and checks steps only in a workflow."""
    metadata = yaml.safe_load((CHECKOUT / "action.yml").read_text())
    inputs = {name: {"type": "string"} for name in metadata["inputs"]}
    caller_steps = [{"uses": "./", "with": dict.fromkeys(inputs, "value")}]
    jobs = {
        "caller": {"runs-on": "ubuntu-latest", "steps": caller_steps},
        "inlined": {"runs-on": "ubuntu-latest", "steps": STEPS},
    }
    workflow = tmp_path / ".github/workflows/test.yml"
    workflow.parent.mkdir(parents=True)
    workflow.write_text(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": jobs}))
    shutil.copy(CHECKOUT / "action.yml", tmp_path)
    (tmp_path / ".git").mkdir()

    result = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)

    assert result.returncode == 0, result.stdout + result.stderr
