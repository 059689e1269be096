"""The suite gives no false pass to a defective gateway, and cleans up its processes."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
import pytest

GATEWAY_PATH = Path(__file__).with_name("bad_gateway.py")
RUN_COMMAND = [sys.executable, "-m", "conformance", "run"]
COMMON_TARGET_KEYS = """
name = "bad"
model = "m"
wires = ["openai-chat"]
timeout = 1
"""
REJECTABLE_CONTRACT = """
from conformance.api import MUST, contract, each

@contract("house.refusable", level=MUST, why="Harm.", dialects=["responses"])
@each(number=[1, 2])
async def check_rejectable(gateway, number):
    await gateway.ask("Hi.", may_reject=True)
"""


def write_target(directory, mode, *extra_arguments):
    command = [
        sys.executable,
        str(GATEWAY_PATH),
        mode,
        "{{ port }}",
        "{{ route.url }}",
        *extra_arguments,
    ]
    path = directory / "bad.toml"
    path.write_text(
        f'{COMMON_TARGET_KEYS}url = "http://127.0.0.1:{{{{ port }}}}/v1"\n'
        f"command = {json.dumps(command)}\n"
    )
    return path


def run_suite(target, *arguments):
    report = target.with_suffix(".json")
    process = subprocess.run(
        [*RUN_COMMAND, target, "--wire=openai-chat", "--json", report, *arguments],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert "Traceback" not in process.stderr
    return process.returncode, json.loads(report.read_text())


def count_verdicts(report):
    return Counter(case["verdict"] for case in report["cases"] if case["verdict"] != "skip")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_exited(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("mode", ["errors", "answers-alone", "hangs"])
def test_gateway_without_upstream_requests_is_setup_error(tmp_path, mode):
    status, report = run_suite(write_target(tmp_path, mode))

    assert status == 2
    assert set(count_verdicts(report)) == {"error", "blocked"}
    assert count_verdicts(report)["error"] == 1


@pytest.mark.parametrize("mode", ["hangs-after-upstream", "floods"])
def test_unterminated_turn_fails_once_and_blocks_other_cases(tmp_path, mode):
    status, report = run_suite(write_target(tmp_path, mode))

    assert status == 1
    assert set(count_verdicts(report)) == {"fail", "blocked"}
    assert count_verdicts(report)["fail"] == 1


@pytest.mark.parametrize(
    ("mode", "problem"), [("dies", "out of memory"), ("stalls", "stopped responding")]
)
def test_gateway_outage_aborts_run_without_failures(tmp_path, mode, problem):
    status, report = run_suite(write_target(tmp_path, mode))

    assert status == 2
    assert problem in report["problem"]
    assert "fail" not in count_verdicts(report)


def test_unreproducible_failure_is_unstable(tmp_path):
    _, report = run_suite(write_target(tmp_path, "flaky"), "-k", "basics.text[openai-chat]")

    assert count_verdicts(report) == {"unstable": 1}


def test_client_key_is_redacted_from_errors_and_log(tmp_path):
    key = "sk-users-own-" + "0123456789" * 3
    target, contract_file = write_target(tmp_path, "leaks-key"), tmp_path / "own.py"
    target.write_text(f'{target.read_text()}client_key = "{key}"')
    contract_file.write_text(REJECTABLE_CONTRACT)

    _, report = run_suite(target, "--contracts", contract_file, "-k", "house", "--serial")

    assert "[client key]" in report["cases"][0]["note"]
    assert report["problem"].count("[client key]") == 2
    assert key[:16] not in json.dumps(report)


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_signal_terminates_all_gateway_processes(tmp_path, stop_signal):
    info_file = tmp_path / "facts.json"
    target = write_target(tmp_path, "hangs", str(info_file))
    target.write_text(target.read_text().replace("timeout = 1", "timeout = 50"))
    with subprocess.Popen([*RUN_COMMAND, target], stderr=subprocess.PIPE, text=True) as run:
        wait_until(info_file.exists)
        run.send_signal(stop_signal)
        assert "Traceback" not in run.stderr.read()
    pids = json.loads(info_file.read_text())["pids"]

    assert run.returncode != 0
    if stop_signal is signal.SIGINT:
        assert all(map(has_exited, pids))
    wait_until(lambda: all(map(has_exited, pids)))


def test_launched_gateway_does_not_inherit_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-real")
    info_file = tmp_path / "facts.json"

    run_suite(write_target(tmp_path, "plain", str(info_file)), "-k", "basics.text[openai-chat]")

    env = json.loads(info_file.read_text())["env"]
    assert "OPENAI_API_KEY" not in env
    assert env["HOME"] != os.environ.get("HOME")
    assert not Path(env["HOME"]).exists()
    assert env["HTTPS_PROXY"].startswith("http://127.0.0.1:")


def test_attached_gateway_passes(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as gateway_socket,
        socket.create_server(("127.0.0.1", 0)) as provider_socket,
    ):
        port, provider_port = gateway_socket.getsockname()[1], provider_socket.getsockname()[1]
    target = tmp_path / "attached.toml"
    target.write_text(
        f'{COMMON_TARGET_KEYS}url = "http://127.0.0.1:{port}/v1"\nprovider_port = {provider_port}'
    )
    command = [
        sys.executable,
        GATEWAY_PATH,
        "plain",
        str(port),
        f"http://127.0.0.1:{provider_port}/v1",
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as gateway:
        try:
            wait_until(lambda: psutil.Process(gateway.pid).net_connections())
            status, report = run_suite(target, "-k", "basics.text")
        finally:
            gateway.kill()

    assert (status, count_verdicts(report), report["isolated"]) == (0, {"pass": 1}, False)
