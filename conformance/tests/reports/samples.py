"""Sample reports, and helpers that run the command."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from click.testing import CliRunner

from conformance.cli import main
from conformance.model.legs import Leg, TranscriptEntry
from conformance.model.levels import Level
from conformance.report.model import CaseResult, ContractInfo, Failure, Report, Verdict

CHECKOUT = Path(__file__).parents[3]
INJECTION_TEXT = (
    "\x1b]0;title\x07\x1b[2J\x9b31m\r\x00\u202e[bold red]x[/] ``` </script></details>]]>"
    "<img src=x onerror=\"document.title='run'\"> {{ 7 * 7 }} | [link](x)"
)
SINGLE_CASE_ARGS = ("-k", "basics.text[anthropic]")
# The reference passes the first and fails the second.
USER_CONTRACTS = '''
from conformance.api import *

@contract("house.holds", level=MUST, why="It must.", wires=["anthropic"], dialects=["responses"])
async def check_completion(gateway):
    """The turn completes."""
    expect_completed(await gateway.ask("Hi."))

@contract("house.breaks", level=MUST, why="Harm.", wires=["anthropic"], dialects=["responses"])
async def check_failure(gateway):
    """The turn never completes."""
    expect_no_success(await gateway.ask("Hi."))
'''


def build_case(
    case_id, verdict="fail", level="must", *, text="a completed turn", cause=None, **fields
):
    """Return a result for `case_id`. A failed result has a transcript that contains `text`."""
    contract, _, labels = case_id[:-1].partition("[")
    if verdict in ("fail", "known", "unstable"):
        fields["failure"] = Failure(cause or contract, "a failed turn", text, "Codex would stop.")
        events = [*(f"event {index}" for index in range(20)), f"offender {text}", "the end"]
        fields["transcript"] = [
            *(TranscriptEntry(leg, text, {"x-name": text}, [text]) for leg in list(Leg)[:3]),
            TranscriptEntry(Leg.TO_CLIENT, "HTTP 200", {}, events, marked=20),
        ]
    return CaseResult(
        id=case_id,
        contract=contract,
        wire=labels.partition("-")[0],
        dialect="responses",
        level=Level(level),
        verdict=Verdict(verdict),
        requirements=["CORE-7"],
        **fields,
    )


def build_report(*cases, **fields):
    """Return a report of `cases`, with `fields` overriding the defaults."""
    contracts = {
        case.contract: ContractInfo(f"Rule of {case.contract}.", "It harms.") for case in cases
    }
    defaults = {
        "wireproof_version": "1.0",
        "target": "sample",
        "command": "wireproof run sample.toml",
        "started": "2030-01-01T00:00:00+00:00",
        "seconds": 1.0,
        "strict": False,
        "isolated": True,
    }
    return Report(**defaults | fields, contracts=contracts, cases=list(cases))


def build_injection_report():
    """Return a report with markup and control characters in every gateway-supplied field."""
    return build_report(
        build_case("a.one[anthropic]", text=INJECTION_TEXT),
        build_case("a.one[google]", text=INJECTION_TEXT),
        build_case("a.two[google]", "error", note=INJECTION_TEXT),
        build_case("a.three[google]", "blocked", note=INJECTION_TEXT),
        target_version=INJECTION_TEXT,
        problem=INJECTION_TEXT,
        notices=[INJECTION_TEXT],
        stray_calls={INJECTION_TEXT: 1},
    )


def invoke_cli(*args):
    """Run `wireproof` with `args` in this process, for commands that start no gateway."""
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def build_environment(*directories, **variables):
    """Return the environment with `directories` first on PATH, and with `variables`."""
    path = os.pathsep.join(
        [*map(str, directories), sysconfig.get_path("scripts"), os.environ["PATH"]]
    )
    return os.environ | {"PATH": path} | variables


def run_module(*args, cwd=None):
    """Run `python -m` with `args` in `cwd`, merging standard error into the output."""
    return subprocess.run(
        [sys.executable, "-m", *map(str, args)],
        cwd=cwd,
        env=build_environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def run_wireproof(*args):
    """Run `wireproof` with `args` in a subprocess, since a run permanently enters a namespace."""
    return run_module("conformance", *args)
