import json
import os
import pty
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from conformance.cli import main
from conformance.tests.reports.samples import (
    CHECKOUT,
    SINGLE_CASE_ARGS,
    USER_CONTRACTS,
    build_environment,
    invoke_cli,
    run_wireproof,
)
from conformance.wires import get_wire


def test_piped_run_is_uncolored_and_repeat_command_runs_case():
    Path("own.py").write_text(USER_CONTRACTS)
    outputs = ("--json", "new/r.json", "--junit", "r.xml", "--markdown", "r.md", "--html", "r.html")

    result = run_wireproof("run", "--contracts", "own.py", "-k", "house", *outputs)
    repeat_command = re.search(r"Repeat +(.*)", result.stdout)[1]
    repeated_result = subprocess.run(
        repeat_command, shell=True, env=build_environment(), capture_output=True, text=True
    )

    assert result.returncode == repeated_result.returncode == 1
    assert "\x1b" not in result.stdout
    assert re.search(r">> .*response\.completed", result.stdout)
    assert "does not conform: 1 fail in" in repeated_result.stdout.splitlines()[-1]
    cases = json.loads(Path("new/r.json").read_text())["cases"]
    assert {case["contract"]: case["verdict"] for case in cases} == {
        "house.holds": "pass",
        "house.breaks": "fail",
    }
    assert all("house.breaks[anthropic]" in Path(name).read_text() for name in outputs[1::2])


@pytest.mark.parametrize("no_color", ["", "1"])
def test_terminal_shows_progress_and_respects_no_color(no_color):
    master_fd, slave_fd = pty.openpty()
    command = [sys.executable, "-m", "conformance", "run", *SINGLE_CASE_ARGS]
    env, output = build_environment(NO_COLOR=no_color, TERM="xterm"), b""

    with subprocess.Popen(command, stdout=slave_fd, stderr=slave_fd, env=env):
        os.close(slave_fd)
        with suppress(OSError), os.fdopen(master_fd, "rb", buffering=0) as terminal_file:
            while data := terminal_file.read(4096):
                output += data

    assert b"1/1, 0 failed" in output
    assert b"conforms in the selected cases: 1 pass" in output
    assert bool(re.search(rb"\x1b\[\d+m", output)) == (not no_color)


def test_starter_target_passes_with_command_set():
    invoke_cli("init", "gateway")
    target = Path("gateway/wireproof.toml")
    target.write_text(
        target.read_text().replace('"my-gateway", "--c', '"wireproof-proxy", "serve", "--c')
    )

    result = run_wireproof("run", target, "-k", "basics")

    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("name", ["wireproof.toml", "wireproof-config.json.j2"])
def test_init_writes_nothing_if_file_exists(name):
    Path(name).write_text("mine")

    assert invoke_cli("init").exit_code == 2
    assert {path.name: path.read_text() for path in Path().iterdir()} == {name: "mine"}


@pytest.mark.parametrize(
    ("name", "expected_text"),
    [
        ("basics.text", "async def check_"),
        ("basics.text[anthropic-via-chat]", "Dialect chat"),
        ("core-3", "basics.text (must)"),
        ("basics.txet", "Did you mean basics.text?"),
        ("basics.text[antropic]", "Did you mean basics.text[anthropic]?"),
    ],
)
def test_explain_describes_id_or_suggests_correction(name, expected_text):
    result = invoke_cli("explain", name)

    assert expected_text in " ".join(result.output.split())
    assert result.exit_code == (2 if "Did you mean" in expected_text else 0)


def test_explain_accepts_provider_rule_display_name():
    rule = get_wire("anthropic").rules["default"][0]

    assert f"def {rule.check.__name__}" in invoke_cli("explain", f"anthropic rule {rule.id}").output


def test_list_applies_filters():
    should_output = invoke_cli("list", "basics", "--level", "should").output
    cases = invoke_cli("list", "basics.text", "--cases", "--wire", "google").output

    assert "basics.live-text" in should_output
    assert "basics.text" not in should_output
    assert cases.split()[:2] == ["basics.text[google]", "basics.text[google-via-chat]"]


@pytest.mark.parametrize(
    ("args", "prefix", "expected"),
    [
        ([], "exp", "explain"),
        (["run"], "lite", "litellm"),
        (["run", "--wire"], "anth", "anthropic"),
        (["run", "-k"], "basics.t", "basics.text"),
        (["explain"], "CORE-7", "CORE-7"),
    ],
)
def test_completion_offers_matching_value(args, prefix, expected):
    completions = ShellComplete(main, {}, "wireproof", "").get_completions(args, prefix)

    assert expected in [item.value for item in completions]


def test_help_imports_no_slow_modules():
    command = [sys.executable, "-X", "importtime", "-m", "conformance", "--help"]

    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert not {"pytest", "httpx", "jinja2", "asyncio", "rich"} & set(imports.split())


@pytest.mark.skipif(not shutil.which("codex-relay"), reason="codex-relay is not on PATH")
def test_example_target_reaches_gateway():
    result = run_wireproof("run", CHECKOUT / "examples/codex-relay.toml", "-k", "basics.text")

    assert result.returncode == 0, result.stdout


def test_cursor_append_requests_are_matched_to_case():
    result = run_wireproof(
        "run", "-k", "cursor.http1-pair", "--dialect=responses", "--json", "r.json"
    )

    assert result.returncode == 0, result.stdout
    assert "BidiAppend" not in str(json.loads(Path("r.json").read_text())["stray_calls"])
