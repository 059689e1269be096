"""`wireproof repro` on a gateway that only forwards bytes, and the scripts that it writes."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest

from conformance.codecs import sse
from conformance.model.script import Canned, Ending, Reply, Text, Until
from conformance.repro.literals import format_literal
from conformance.repro.standalone import substitutes
from conformance.tests.reports.samples import INJECTION_TEXT, run_wireproof

GATEWAY = Path(__file__).parents[1] / "harness/forwarding_gateway.py"
CLIENT_KEY = "private-client-key-0123456789"
CONTRACTS = '''
from conformance.api import *

@contract("house.second-turn", level=MUST, why="Harm.", wires=["anthropic"], dialects=["messages"])
async def check_second_turn(gateway):
    """An error in the second turn does not quote the provider's key."""
    call = ToolCall("f", {"city": "Oslo"})
    turn = await gateway.ask("Hi.", tools=[Tool("f")], upstream=Reply(call))
    expect_calls(turn, [call])
    error = Refusal(Fault.INVALID, gateway.route.key)
    turn = await gateway.follow_up(turn, result(turn.calls[0], "Snow."), upstream=error)
    expect(turn.sent.calls[0].id == turn.sent.results[0].call_id, "paired ids", turn.sent)
    expect(not turn.response.contains_text(gateway.route.key), "no key", "the key")

@contract("house.impossible", level=MUST, why="Harm.", wires=["anthropic"], dialects=["messages"])
async def check_impossible_rule(gateway):
    """The turn never completes."""
    expect_no_success(await gateway.ask("Hi."))
'''


def run_repro(directory, contract_id):
    target = {
        "name": "forwarding",
        "command": [
            sys.executable,
            str(GATEWAY),
            "{{ port }}",
            "{{ route.url }}",
            "{{ route.key }}",
        ],
        "url": "http://127.0.0.1:{{ port }}/v1",
        "model": "{{ route.model }}",
        "wires": ["anthropic"],
        "dialects": ["messages"],
        "client_key": CLIENT_KEY,
    }
    target_path, contracts_path = directory / "target.toml", directory / "house.py"
    target_path.write_text("".join(f"{key} = {json.dumps(target[key])}\n" for key in target))
    contracts_path.write_text(CONTRACTS)
    case_id = f"{contract_id}[anthropic-via-messages]"
    return run_wireproof(
        "repro", case_id, target_path, "--contracts", contracts_path, "--out", directory / "out"
    )


def test_two_turn_script_is_validated_and_standalone(tmp_path):
    process = run_repro(tmp_path, "house.second-turn")

    assert process.returncode == 0, process.stdout
    script_path, report_path = tmp_path / "out/repro.py", tmp_path / "out/report.md"
    assert CLIENT_KEY not in script_path.read_text() + report_path.read_text()
    assert "does not quote the provider's key" in report_path.read_text()
    script_process = subprocess.run(
        [sys.executable, "-I", "-S", script_path], capture_output=True, text=True
    )
    assert script_process.returncode == 2
    assert "Base URL           http://127.0.0.1:8719" in script_process.stdout


def test_check_that_reference_fails_is_not_portable(tmp_path):
    process = run_repro(tmp_path, "house.impossible")

    assert process.returncode == 1
    assert "did not pass on the reference" in process.stdout
    assert "no portable check" in (tmp_path / "out/report.md").read_text()


def test_passing_case_writes_no_files(tmp_path):
    process = run_repro(tmp_path, "basics.text")

    assert process.returncode == 2
    assert "no fault to reproduce" in process.stdout
    assert not list((tmp_path / "out").iterdir())


def test_text_remains_literal():
    value = {INJECTION_TEXT: ['"""\nimport os\n' * 20, b"\xff'\n", (1,), {2.5}, None]}

    assert ast.literal_eval(format_literal(value, str)) == value


def test_objects_round_trip():
    value = [Canned(200, steps=[b"data", Until("a"), Ending.RESET]), Text("a", "b")]
    namespace = {}

    def register_name(definition):
        namespace[definition.__name__] = definition
        return definition.__name__

    assert eval(format_literal(value, register_name), namespace) == value
    with pytest.raises(substitutes.NotPortableError):
        format_literal(Reply(object()), register_name)


@pytest.mark.parametrize(
    "body",
    [
        b"event: a\r\ndata: {}\r\n\r\n: idle\n\ndata:1\ndata: 2\n\ndata: 3\n",
        b"data: \xe2\x80\xa8\n\n",
    ],
)
def test_substitute_event_parser_matches_original(body):
    assert substitutes.parse_events(body) == sse.parse_events(body)
