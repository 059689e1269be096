"""Runs without a target file, and targets whose requests select the route."""

import json
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from conformance.model.errors import SetupError
from conformance.targets.overrides import TargetOverrides, resolve_target
from conformance.targets.rendered import RenderedTarget, find_free_port
from conformance.targets.routes import RoutePlan
from conformance.tests.reports.samples import build_environment, run_wireproof
from conformance.wires import get_wire

FORWARDING_GATEWAY = [sys.executable, str(Path(__file__).with_name("forwarding_gateway.py"))]
HEADER_GATEWAY = [sys.executable, str(Path(__file__).with_name("header_gateway.py"))]
LAUNCH_ARGUMENTS = ["--", *FORWARDING_GATEWAY, "{{ port }}", "{{ route.url }}", "{{ route.key }}"]
URL = "http://127.0.0.1:1/v1"


def read_verdicts(report_path):
    return {case["id"]: case["verdict"] for case in json.loads(report_path.read_text())["cases"]}


@contextmanager
def start_process(*args):
    with subprocess.Popen(
        list(map(str, args)),
        env=build_environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def render_target(wires=("openai-chat",), **overrides):
    target = resolve_target(None, TargetOverrides(**overrides), wires, ())
    plans = [RoutePlan(get_wire(wire)) for wire in wires]
    return RenderedTarget(target, plans, Path.cwd(), "http://127.0.0.1:2")


def test_launched_command_skips_unserved_dialects(tmp_path):
    report_path = tmp_path / "report.json"
    options = ["--wire", "openai-chat", "-k", "basics.text", "--json", report_path]

    process = run_wireproof("run", *options, *LAUNCH_ARGUMENTS)

    assert process.returncode == 0, process.stdout
    verdicts = read_verdicts(report_path)
    assert verdicts["basics.text[openai-chat-via-chat]"] == "pass"
    assert verdicts["basics.text[openai-chat]"] == "skip"
    assert "The responses dialect is skipped" in process.stdout
    repeat_arguments = shlex.split(json.loads(report_path.read_text())["command"])[1:]
    assert run_wireproof(*repeat_arguments, "-k", "basics.text").returncode == 0


def test_forwarded_fixed_model_skips_model_name_case(tmp_path):
    report_path = tmp_path / "report.json"
    options = ["--wire", "openai-chat", "--model", "my-model", "-k", "basics"]

    run_wireproof("run", *options, "--json", report_path, *LAUNCH_ARGUMENTS)

    assert read_verdicts(report_path)["basics.model-name[openai-chat-via-chat]"] == "skip"


def test_attach_prints_settings_and_waits_for_gateway():
    port = find_free_port()
    arguments = ["--wire=anthropic", f"--url=http://127.0.0.1:{port}/v1", "-kbasics.text"]
    arguments.append(f"--provider-port={find_free_port()}")
    with start_process(sys.executable, "-m", "conformance", "run", *arguments) as wireproof:
        _, url, key = (wireproof.stdout.readline().split()[-1] for _ in range(3))
        with start_process(*FORWARDING_GATEWAY, port, url, key):
            output = wireproof.stdout.read()

        assert wireproof.wait() == 0, output


def test_attach_timeout_exits_with_2():
    url = f"http://127.0.0.1:{find_free_port()}/v1"
    options = [f"--provider-port={find_free_port()}", "--start-timeout=0.1", "-kbasics.text"]

    process = run_wireproof("run", "--wire=anthropic", f"--url={url}", *options)

    assert process.returncode == 2
    assert "The gateway sent no response" in process.stdout


def test_request_templates_use_route_of_case(tmp_path):
    target_path, report_path = tmp_path / "target.toml", tmp_path / "report.json"
    target_path.write_text(f"""
        name = "header-gateway"
        command = {json.dumps([*HEADER_GATEWAY, "{{ port }}"])}
        url = "http://127.0.0.1:{{{{ port }}}}/{{{{ route.name }}}}"
        model = "{{{{ route.model }}}}"
        client_key = "key-of-{{{{ route.name }}}}"
        wires = ["openai-chat"]
        dialects = ["chat"]
        request_fields = {{ route_name = "{{{{ route.name }}}}", model = "overridden" }}
        [headers]
        x-provider-url = "{{{{ route.url }}}}"
        x-provider-key = "{{{{ route.key }}}}"
    """)

    run_wireproof("run", target_path, "-k", "model-name or keys.", "--json", report_path)

    verdicts = read_verdicts(report_path)
    assert verdicts["basics.model-name[openai-chat-via-chat]"] == "pass"
    assert not {"fail", "error"} & set(verdicts.values())


def test_each_route_has_distinct_endpoint():
    rendered_target = render_target(
        ["openai-chat", "anthropic"],
        url="http://127.0.0.1:1/{{ route.wire }}",
        client_key="key-{{ route.wire }}",
        headers=["X-Wire: {{ route.wire }}"],
    )

    endpoint = rendered_target.endpoints["wp-anthropic"]

    assert endpoint.url == "http://127.0.0.1:1/anthropic"
    assert endpoint.client_key == "key-anthropic"
    assert endpoint.headers == {"x-wire": "anthropic"}


def test_secrets_are_redacted_from_text_and_repeat_command(monkeypatch):
    monkeypatch.setenv("TENANT", "from-environment")
    headers = ["x-api-key: Bearer literal-secret", 'x-config: {"id": "{{ environ.TENANT }}"}']
    overrides = {"url": URL, "headers": headers, "client_key": "client-secret"}

    text = render_target(**overrides).redact_secrets("literal-secret from-environment")

    assert text == "[secret] [secret]"
    assert "-secret" not in shlex.join(TargetOverrides(**overrides).format_arguments())


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"wires": ()}, "--wire must name"),
        ({"url": "localhost:4000"}, "is not like http"),
        ({"command": ""}, "command is empty"),
        ({"command": "'gateway"}, "not quoted"),
        ({"headers": ["x-name"]}, "no colon"),
        ({"headers": ["x name: 1"]}, "Write it like this: headers"),
        ({"headers": ["x-name: a\nb"]}, "headers.x-name has a character"),
        ({"provider_host": "::"}, "Also set provider_url"),
        ({"provider_url": "wireproof:9900"}, "not an HTTP origin"),
        ({"provider_url": "http://wireproof:9900/v1"}, "not an HTTP origin"),
        (
            {"wires": ["anthropic", "google"], "url": "http://{{ route.wire }}.invalid"},
            "Only its path may depend",
        ),
    ],
)
def test_invalid_option_raises_setup_error(overrides, message):
    with pytest.raises(SetupError, match=message):
        render_target(**{"url": URL} | overrides)
