"""An invalid setup produces one clear message and exit status 2, and no verdict."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from conformance.runner.diagnosis import find_template_omissions
from conformance.targets.target import BUILT_IN_DIRECTORY, load_target
from conformance.tests.reports.samples import (
    CHECKOUT,
    SINGLE_CASE_ARGS,
    invoke_cli,
    run_module,
    run_wireproof,
)

REFERENCE_COMMAND = [sys.executable, "-m", "reference", "serve", "--config"]
TARGET_FIELDS = {
    "name": "mine",
    "command": [*REFERENCE_COMMAND, "{{ config }}", "--port", "{{ port }}"],
    "config": "config.json.j2",
    "url": "http://127.0.0.1:{{ port }}/v1",
    "model": "{{ route.name }}/{{ route.model }}",
    "wires": ["openai-chat", "anthropic"],
}


def write_target(extra_toml="", template=lambda text: text, **changes):
    lines = [
        f"{key} = {json.dumps(value)}"
        for key, value in (TARGET_FIELDS | changes).items()
        if value is not None
    ]
    Path("t.toml").write_text("\n".join([*lines, extra_toml]))
    Path("config.json.j2").write_text(
        template((BUILT_IN_DIRECTORY / "reference.json.j2").read_text())
    )


def assert_setup_error(exit_code, output, expected_message):
    assert exit_code == 2, output
    assert " ".join(output.split()).count(expected_message) == 1, output
    assert "Traceback" not in output
    assert "FAIL" not in output


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [
        ({"extra_toml": "wires = ["}, "is not valid TOML"),
        ({"comand": ["x"]}, "Did you mean command?"),
        ({"wires": None}, "missing required field `wires`"),
        ({"command": "my-gateway --port 1"}, 'like this: command = ["my-gateway"'),
        ({"wires": ["antropic"]}, "Did you mean anthropic?"),
        ({"version": []}, "$.version"),
        ({"ready": "healthz"}, 'like this: ready = "/healthz"'),
        ({"extra_toml": '[env]\nready = "/up"'}, "`ready` is inside the [env] table"),
        ({"config": "gone.j2"}, "gone.j2: No such file"),
        ({"template": lambda text: "\n{% for %}"}, "config.json.j2, line 2"),
        ({"template": lambda text: "{{ route.token }}"}, "route has no attribute 'token'"),
        ({"client_key": "{{ environ.NO_SUCH_KEY }}"}, "environ has no attribute 'NO_SUCH_KEY'"),
        ({"client_key": "sk-1\n2"}, "client_key has a character"),
        ({"client_key": ""}, "client_key is empty"),
        ({"model": "{{ 1 / 0 }}"}, "in model: division by zero"),
        ({"url": "127.0.0.1:{{ port }}"}, "is not like http://"),
        ({"directory": "gone"}, "gone does not exist"),
        ({"command": None}, "the gateway's own port"),
        ({"profile": ["opencodx"]}, "Did you mean opencodex?"),
    ],
)
def test_invalid_target_file_reports_cause(changes, expected_message):
    write_target(**changes)

    result = invoke_cli("config", "t.toml")

    assert_setup_error(result.exit_code, result.output, expected_message)


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [
        ({"command": ["no-such-gateway"]}, "no-such-gateway was not found"),
        ({"command": ["sh", "-c", r"printf 'bad \033[2J flag'; exit 3"]}, r"bad \x1b[2J flag"),
        ({"command": ["sleep", "60"], "start_timeout": 0.2}, "was not ready"),
        ({"url": "http://127.0.0.1:{{ port }}/api"}, "Check `url`"),
        ({"model": "nobody/{{ route.model }}"}, "Check `model`"),
        ({"template": lambda text: text.replace("client_key", "'sk-other'")}, "Set `client_key`"),
        ({"template": lambda text: text.replace("route.wire", "'google'")}, "Its config must send"),
    ],
)
def test_unreachable_gateway_or_provider_reports_cause(changes, expected_message):
    write_target(**changes)

    result = run_wireproof("run", "t.toml", "-k", "basics")

    assert_setup_error(result.returncode, result.stdout, expected_message)


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        (["--json", "t.toml/report.json"], "Cannot write t.toml/report.json"),
        (["--html", "."], "is a directory"),
        (["--json", "t.toml"], "already uses that file"),
        (["--json", "r", "--html", "r"], "already uses that file"),
        (["--baseline", "gone.txt"], "--update-baseline writes it"),
        (["--update-baseline"], "needs --baseline FILE"),
        (["--wire", "gemini"], "The wire 'gemini' is unknown"),
        (["--dialect", "caht"], "Did you mean chat?"),
        (["-k", "basics.txet"], "Did you mean basics.text?"),
        (["-k", "basics and"], "Wrong expression"),
    ],
)
def test_invalid_options_are_rejected_before_launch(options, expected_message):
    write_target(command=["touch", "started"])

    result = run_wireproof("run", "t.toml", "--wire", "anthropic", *options)

    assert_setup_error(result.returncode, result.stdout, expected_message)
    assert not Path("started").exists()


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [
        ({"template": lambda text: text.replace("route.key", "'sk-1'")}, "{{ route.key }}"),
        ({"config": None, "command": ["x", "{{ route.key }}"]}, "Try {{ route.model }}"),
        ({"config": None, "command": ["x", "{{ route.key }}"]}, "Loop over `routes`"),
    ],
)
def test_template_omissions_are_reported(changes, expected_message):
    write_target()
    assert not list(find_template_omissions(load_target("t.toml")))

    write_target(**changes)

    assert expected_message in " ".join(find_template_omissions(load_target("t.toml")))


def test_pytest_fails_when_prerequisite_blocks_all_cases(tmp_path):
    write_target(model="nobody/{{ route.model }}")
    selection = ("conformance/contracts/core/basics.py", "-k", "basics.one-request[anthropic]")

    result = run_module("pytest", *selection, "--target", tmp_path / "t.toml", cwd=CHECKOUT)

    assert_setup_error(result.returncode, result.stdout, "Check `model`")


def reserve_port():
    """Return a bound socket that is not listening."""
    bound_socket = socket.socket()
    bound_socket.bind(("127.0.0.1", 0))
    return bound_socket


def write_attach_target(gateway, provider):
    url = f"http://127.0.0.1:{gateway.getsockname()[1]}/v1"
    write_target(command=None, url=url, provider_port=provider.getsockname()[1])


@pytest.mark.parametrize(
    ("is_port_in_use", "expected_message"),
    [(True, "the port is in use"), (False, "Cannot connect to")],
)
def test_attach_reports_port_conflict_or_missing_gateway(is_port_in_use, expected_message):
    with reserve_port() as gateway, reserve_port() as provider:
        write_attach_target(gateway, provider)
        provider.listen() if is_port_in_use else provider.close()

        result = run_wireproof("run", "t.toml", *SINGLE_CASE_ARGS)

    assert_setup_error(result.returncode, result.stdout, expected_message)


def test_attach_works_with_printed_config(tmp_path):
    with reserve_port() as gateway, reserve_port() as provider:
        write_attach_target(gateway, provider)
        port = gateway.getsockname()[1]
    Path("config.json").write_text(invoke_cli("config", "t.toml").output)
    command = [*REFERENCE_COMMAND, "config.json", "--port", str(port)]

    with subprocess.Popen(command, env={"HOME": str(tmp_path)}) as process:
        try:
            while process.poll() is None and not is_port_open(port):
                time.sleep(0.05)
            result = run_wireproof("run", "t.toml", "-k", "basics")
        finally:
            process.terminate()

    assert result.returncode == 0, result.stdout


def is_port_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
