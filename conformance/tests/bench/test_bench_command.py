"""End-to-end tests of `wireproof bench`. No test asserts on durations."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from conformance.bench.loads import LOADS
from conformance.bench.methods import PROCEDURES
from conformance.bench.model import Measure
from conformance.bench.replayer import Replayer
from conformance.bench.traffic import Traffic
from conformance.clients import DIALECTS
from conformance.harness.environment import start_environment
from conformance.targets.routes import RoutePlan
from conformance.targets.target import BUILT_IN_DIRECTORY, load_target
from conformance.wires import WIRE_NAMES, get_wire

DEFECTIVE_GATEWAY_PATH = Path(__file__).parents[1] / "harness" / "bad_gateway.py"
SHORT_RUN_ARGS = ("--slices=2", "--seconds=0.01")


def run_bench(directory, *arguments):
    command = [sys.executable, "-m", "conformance", "bench", *SHORT_RUN_ARGS, *arguments]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, timeout=240)
    assert "Traceback" not in result.stderr
    return result


def write_target(directory, **fields):
    defaults = {
        "name": "other",
        "model": "m",
        "wires": ["openai-chat"],
        "url": "http://127.0.0.1:9",
    }
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in (defaults | fields).items())
    (directory / "other.toml").write_text("".join(lines))
    return "other.toml"


def read_results(directory):
    return json.loads((directory / "out.json").read_text())["results"]


def test_two_targets_are_compared(tmp_path):
    reference = load_target("reference")
    shared_fields = {key: getattr(reference, key) for key in ("command", "url", "model", "ready")}
    target_file = write_target(
        tmp_path, name="<b>&", config=str(BUILT_IN_DIRECTORY / reference.config), **shared_fields
    )
    loads = (f"--load={name}" for name in ("start", "first-small", "burst", "burst-10x"))

    result = run_bench(
        tmp_path, "reference", target_file, *loads, "--json=out.json", "--chart=out.svg"
    )

    assert result.returncode == 0, result.stdout
    assert json.loads((tmp_path / "out.json").read_text())["format_version"] == 1
    figures = {
        (entry["target"], entry["load"], entry["wire"]): entry["figures"]
        for entry in read_results(tmp_path)
    }
    assert ("reference", "burst", "anthropic") in figures
    assert ("<b>&", "burst", "anthropic") not in figures
    reference_cpu, other_cpu, tenfold_cpu = (
        figures[target, load, "openai-chat"]["cpu_ms"]
        for target, load in [("reference", "burst"), ("<b>&", "burst"), ("<b>&", "burst-10x")]
    )
    assert 0 < reference_cpu["low"] <= reference_cpu["median"] <= reference_cpu["high"]
    assert other_cpu["ratio"] == round(other_cpu["median"] / reference_cpu["median"], 3)
    assert tenfold_cpu["growth"] == round(tenfold_cpu["median"] / other_cpu["median"], 3)
    assert "added_first_token_ms" in figures["reference", "first-small", "anthropic"]
    assert figures["reference", "start", "openai-chat"]["idle_mib"]["median"] > 10
    assert {"<b>&", "burst-10x"} <= set(
        ElementTree.parse(tmp_path / "out.svg").getroot().itertext()
    )
    assert "none failed" in result.stdout


def test_all_wires_and_dialects_are_measurable(tmp_path):
    selection = ("--wire=all", "--dialect=all", "--load=agent", "--slices=1")

    result = run_bench(tmp_path, "reference", *selection, "--json=out.json")

    assert result.returncode == 0, result.stdout
    paths = {
        (entry["wire"], entry["dialect"]) for entry in read_results(tmp_path) if entry["verified"]
    }
    assert len(paths) == len(WIRE_NAMES) * len(DIALECTS)


@pytest.mark.parametrize("mode", ["answers-alone", "errors", "dies"])
def test_incorrect_response_yields_no_figures(tmp_path, mode):
    command = [sys.executable, str(DEFECTIVE_GATEWAY_PATH), mode, "{{ port }}", "{{ route.url }}"]
    target_file = write_target(tmp_path, command=command, url="http://127.0.0.1:{{ port }}/v1")

    result = run_bench(
        tmp_path, target_file, "--load=small", "--load=burst", "--json=out.json", "--chart=out.svg"
    )

    assert result.returncode == 1
    assert [(bool(entry["failures"]), entry["figures"]) for entry in read_results(tmp_path)] == [
        (True, {})
    ] * 2
    assert "other on small, openai-chat, responses: " in result.stdout


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["other.toml"], "has no `command`"),
        (["reference", "reference"], "Two targets are named reference"),
        (["reference", "--wire=antropic"], "Did you mean anthropic?"),
        (["litellm", "--wire=kiro"], "No target supports the wires"),
        (["reference", "--json=a", "--chart=a"], "already uses that file"),
    ],
)
def test_invalid_arguments_report_cause(tmp_path, arguments, expected_message):
    write_target(tmp_path)

    result = run_bench(tmp_path, *arguments)

    assert (result.returncode, expected_message in result.stderr) == (2, True), result.stderr


def test_aborted_run_saves_partial_results(tmp_path):
    reference = load_target("reference")
    single_start_command = [
        "sh",
        "-c",
        'mkdir "$HOME/started" && exec "$@"',
        "sh",
        *reference.command,
    ]
    shared_fields = {key: getattr(reference, key) for key in ("url", "model", "ready")}
    target_file = write_target(
        tmp_path,
        command=single_start_command,
        config=str(BUILT_IN_DIRECTORY / reference.config),
        **shared_fields,
    )

    result = run_bench(tmp_path, target_file, "--load=small", "--load=crowd", "--json=out.json")

    assert (result.returncode, "stopped early" in result.stdout) == (2, True)
    assert [result["load"] for result in read_results(tmp_path)] == ["small"]


async def measure_load(load):
    wire = get_wire("anthropic")
    async with start_environment(
        load_target("reference"), [RoutePlan(wire)], Replayer
    ) as environment:
        traffic = Traffic(environment, load, wire, DIALECTS["responses"])
        sample = await PROCEDURES[load.method].measure(traffic, 0)
    assert not traffic.failures
    return sample, traffic.verified_count


async def test_concurrent_streams_report_latency_and_memory():
    sample, verified_count = await measure_load(
        replace(LOADS["crowd"], worker_count=20, text_delta_count=3)
    )

    assert verified_count == 20
    assert 0 < sample[Measure.STREAMS] <= 20
    assert 0 < sample[Measure.LATENCY] <= sample[Measure.P99_LATENCY]
    assert sample[Measure.PEAK_MEMORY] > 10


async def test_faults_leak_no_descriptors():
    load = replace(LOADS["soak"], request_count=600)

    sample, verified_count = await measure_load(load)

    assert verified_count >= load.request_count
    # The gateway's pool contains a varying number of connections, up to one per worker.
    assert sample[Measure.FINAL_DESCRIPTORS] <= sample[Measure.WARM_DESCRIPTORS] + load.worker_count
