"""A gateway that forwards requests and responses within one protocol fails no `must` case."""

import json
import sys
from pathlib import Path

import pytest

from conformance.tests.reports.samples import run_wireproof

GATEWAY_PATH = Path(__file__).with_name("forwarding_gateway.py")


@pytest.mark.parametrize(
    ("wire", "dialect"),
    [
        ("openai-chat", "chat"),
        ("openai-responses", "responses"),
        ("anthropic", "messages"),
        ("google", "gemini"),
    ],
)
def test_forwarding_gateway_fails_no_must_case(tmp_path, wire, dialect):
    target_path, report_path = tmp_path / "target.toml", tmp_path / "report.json"
    arguments = ["{{ port }}", "{{ route.url }}", "{{ route.key }}"]
    target = {
        "name": "forwarding",
        "command": [sys.executable, str(GATEWAY_PATH), *arguments],
        "url": "http://127.0.0.1:{{ port }}/v1",
        "model": "{{ route.model }}",
        "wires": [wire],
        "dialects": [dialect],
    }
    target_path.write_text(
        "".join(f"{key} = {json.dumps(value)}\n" for key, value in target.items())
    )

    run_wireproof("run", target_path, "--json", report_path)

    report = json.loads(report_path.read_text())
    assert [cell for cell in report["readiness"] if cell["status"] == "blocked"] == []
    cases = [case for case in report["cases"] if case["level"] == "must"]
    assert {case["id"]: case["failure"] for case in cases if "failure" in case} == {}
    assert sum(case["verdict"] == "pass" for case in cases) > 100
