"""One execution of `wireproof repro`: capture, generation and validation."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import uvloop

from conformance.harness.contract import Case
from conformance.harness.environment import Environment, start_environment
from conformance.model import files
from conformance.model.errors import SetupError
from conformance.model.links import list_urls
from conformance.model.suggestions import suggest_name
from conformance.report.model import ContractInfo, Report, Verdict
from conformance.report.summary import PROVIDER_RULE_RATIONALE, get_root_cause
from conformance.repro.bug_report import REPORT_NAME, SCRIPT_NAME, render_bug_report
from conformance.repro.capture import Capture, RecordingProvider, capture_case
from conformance.repro.script import build_reproduction, render_script, run_script
from conformance.repro.standalone.model import EXIT_ABSENT, EXIT_PRESENT, Reproduction
from conformance.repro.standalone.substitutes import NotPortableError
from conformance.runner.planning import get_skip_reason
from conformance.runner.run import Options, Run, get_target_version

_SEED_BITS = 48


@dataclass(frozen=True)
class ReproResult:
    """The files that were written. `limitation` is why the case has no portable check."""

    paths: list[Path]
    limitation: str | None


def write_reproduction(
    case_id: str, target_name: str, output_directory: Path, contract_files: Sequence[Path] = ()
) -> ReproResult:
    """Write the bug report and script for `case_id` on `target_name` to `output_directory`.

    Raise `SetupError` if the case is unknown, cannot run, or does not fail.
    """
    run = Run(Options(target=target_name, contract_files=contract_files, uses_baseline=False))
    case = find_case(run, case_id)
    paths = [output_directory / name for name in (REPORT_NAME, SCRIPT_NAME)]
    files.check_outputs(paths, run.input_files)
    report = run.start_report()
    if skip_reason := get_skip_reason(case, run.target, isolated=report.isolated):
        raise SetupError(f"{case.id} does not run on {run.target.name}: {skip_reason}.")
    return uvloop.run(_run_session(run, case, report, output_directory))


def find_case(run: Run, case_id: str) -> Case:
    """Return the case `case_id` of `run`. Raise `SetupError` if there is none."""
    contract_id = case_id.partition("[")[0]
    if contract_id not in run.contracts:
        hint = suggest_name(contract_id, run.contracts)
        raise SetupError(f"{case_id} is not a case of any contract.{hint}")
    cases = {case.id: case for case in run.list_cases(run.contracts[contract_id])}
    if case_id not in cases:
        hint = suggest_name(case_id, cases) or f" An example is {next(iter(cases), 'missing')}."
        raise SetupError(f"{case_id} is not a case id.{hint}")
    return cases[case_id]


async def _run_session(run: Run, case: Case, report: Report, output_directory: Path) -> ReproResult:
    plans, seed = run.build_route_plans([case]), secrets.randbits(_SEED_BITS)
    async with start_environment(run.target, plans, RecordingProvider) as environment:
        capture = await capture_case(environment, case, seed)
        if (result := capture.result).verdict is not Verdict.FAIL:
            detail = f" {result.note}" if result.note else ""
            raise SetupError(
                f"{case.id} has the verdict {result.verdict} on {run.target.name}, "
                f"so there is no fault to reproduce.{detail}"
            )
        try:
            report.target_version = await get_target_version(environment)
        except SetupError:
            report.target_version = None
        reference_run = Run(replace(run.options, target="reference"))
        reference_plans = reference_run.build_route_plans([case]) + plans
        async with start_environment(reference_run.target, reference_plans) as reference:
            reference_capture = await capture_case(reference, case, seed)
            return await write_files(
                case,
                report,
                output_directory,
                (environment, capture),
                (reference, reference_capture),
            )


async def write_files(
    case: Case,
    report: Report,
    output_directory: Path,
    failing_run: tuple[Environment, Capture],
    reference_run: tuple[Environment, Capture],
) -> ReproResult:
    """Write the files of `case`, validating the script on `failing_run` and `reference_run`."""
    (environment, capture), (reference, reference_capture) = failing_run, reference_run
    script_path, report_path = output_directory / SCRIPT_NAME, output_directory / REPORT_NAME
    limitation: str | None
    reproduction: Reproduction | None
    try:
        reproduction = build_reproduction(environment, case, capture, reference_capture)
        files.write_text(script_path, render_script(reproduction, environment))
    except NotPortableError as error:
        reproduction, limitation = None, f"No script was generated. {error}"
        # A script from an earlier execution would not match the report.
        script_path.unlink(missing_ok=True)
    else:
        limitation = await _validate_script(script_path, case, capture, environment, reference)
        if limitation and reproduction:
            reproduction = replace(reproduction, limitation=limitation)
            files.write_text(script_path, render_script(reproduction, environment))
    report.cases = [capture.result]
    report.contracts = {get_root_cause(capture.result): _describe_cause(case, capture)}
    files.write_text(report_path, render_bug_report(report, case, reproduction, limitation))
    return ReproResult([report_path, *([script_path] if reproduction else [])], limitation)


def _describe_cause(case: Case, capture: Capture) -> ContractInfo:
    assert capture.result.failure
    for rule in case.wire.rules[capture.route.rules]:
        if rule.id == capture.result.failure.cause:
            statement = " ".join(rule.statement.split())
            return ContractInfo(statement, PROVIDER_RULE_RATIONALE, list_urls(rule.source))
    return ContractInfo(case.contract.rule, case.contract.why, list_urls(case.contract.source))


async def _validate_script(
    path: Path, case: Case, capture: Capture, environment: Environment, reference: Environment
) -> str | None:
    """Return why the script at `path` does not distinguish the two gateways, or None."""
    for gateway_environment, expected_status, problem in (
        (environment, EXIT_PRESENT, "did not show the fault on the gateway"),
        (reference, EXIT_ABSENT, "did not pass on the reference proxy"),
    ):
        outcome = await run_script(path, gateway_environment, capture.route, case.dialect.name)
        if outcome.exit_status != expected_status and gateway_environment.process:
            # The capture may have left state in the gateway, such as a cooldown.
            await gateway_environment.restart()
            outcome = await run_script(path, gateway_environment, capture.route, case.dialect.name)
        if outcome.exit_status != expected_status:
            return f"The script {problem}. {outcome.conclusion}"
    return None
