"""`wireproof fuzz`: runs a search against a gateway and reports its findings."""

import asyncio
import shlex
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import click
import msgspec
import uvloop
from hypothesis.configuration import set_hypothesis_home_dir

from conformance.clients import DIALECTS
from conformance.contracts.core.findings import REPLAY
from conformance.fuzzing.search import Search, SearchLimits
from conformance.harness.contract import ROOT, Case, Scope
from conformance.harness.environment import Environment, start_environment
from conformance.harness.gateway import PermittedRejection, open_gateway
from conformance.model import files
from conformance.model.errors import SetupError
from conformance.model.links import list_urls
from conformance.model.text import format_count
from conformance.report import summary, terminal
from conformance.report.model import CaseResult, ContractInfo, Report, Verdict
from conformance.runner.planning import get_skip_reason
from conformance.runner.run import Options, Run
from conformance.runner.scheduler import Scheduler
from conformance.scenarios.execution import UNANSWERED, run_scenario
from conformance.scenarios.finding import FORMAT_VERSION, Finding, build_label
from conformance.scenarios.scenario import Scenario
from conformance.targets.routes import RoutePlan
from conformance.wires import get_wire

_SUITE_ERROR = "suite-fault"


@dataclass(frozen=True)
class FuzzSettings:
    """The seed, limits and output directory of a search."""

    seed: int
    limits: SearchLimits
    output_directory: Path


class _GatewayDownError(Exception):
    def __init__(self, problem: str, scenario: Scenario) -> None:
        self.problem = problem
        self.scenario = scenario


def run_fuzzer(options: Options, settings: FuzzSettings) -> Report:
    """Search the target of `options` with `settings`, printing each finding and then the totals."""
    run = Run(replace(options, uses_baseline=False))
    target, start_time = run.target, time.monotonic()
    _check_output_directory(settings.output_directory)
    report = run.start_report()
    report.contracts = {
        contract.id: ContractInfo(contract.rule, contract.why, list_urls(contract.source))
        for contract in (run.contracts[ROOT], REPLAY)
    }
    cases = run.list_cases(run.contracts[ROOT])
    control_cases = [
        case for case in cases if not get_skip_reason(case, target, isolated=report.isolated)
    ]
    if not control_cases:
        raise SetupError(
            f"{target.name} supports no combination of --wire {list(options.wires)} "
            f"and --dialect {list(options.dialects)}."
        )
    with closing(terminal.Progress()) as progress:
        progress.draw_line("Starting the gateway")
        with _start_environment(run) as (environment, runner):
            session = _FuzzSession(environment, runner, report, settings, progress.draw_line)
            search = session.run_search(control_cases)
    report.seconds = round(time.monotonic() - start_time, 2)
    terminal.print_lines(
        _format_totals(report, search, settings) if search else terminal.format_report(report)
    )
    return report


def _check_output_directory(directory: Path) -> None:
    """Check that `directory` is writable without creating it, because it may stay empty."""
    existing_parent = next(
        path for path in (directory, *directory.absolute().parents) if path.exists()
    )
    try:
        tempfile.TemporaryFile(dir=existing_parent).close()
    except OSError as error:
        raise SetupError(f"Cannot write to {directory}: {error.strerror}.") from None


@contextmanager
def _start_environment(run: Run) -> Iterator[tuple[Environment, asyncio.Runner]]:
    """Start the environment of `run`, and yield it with the runner of its event loop.

    Hypothesis is synchronous, so the event loop runs only during a scenario.
    """
    stack = AsyncExitStack()
    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        try:
            environment = runner.run(
                stack.enter_async_context(start_environment(run.target, run.build_route_plans([])))
            )
            set_hypothesis_home_dir(environment.rendered_target.home / "wireproof-hypothesis")
            yield environment, runner
        finally:
            set_hypothesis_home_dir(None)
            runner.run(stack.aclose())


class _FuzzSession:
    def __init__(
        self,
        environment: Environment,
        runner: asyncio.Runner,
        report: Report,
        settings: FuzzSettings,
        show_progress: Callable[[str], None],
    ) -> None:
        self._environment = environment
        self._runner = runner
        self._report = report
        self._settings = settings
        self._show_progress = show_progress
        self._control_cases: dict[tuple[str, str], Case] = {}
        self._search: Search | None = None

    def run_search(self, control_cases: Sequence[Case]) -> Search | None:
        """Search the routes whose `control_cases` pass. Return None if there are none."""
        scheduler = self._run_cases(control_cases)
        self._report.cases += scheduler.results.values()
        self._report.problem = scheduler.problem
        passing_cases = (
            case for case in control_cases if scheduler.results[case].verdict is Verdict.PASS
        )
        self._control_cases = {(case.wire.name, case.dialect.name): case for case in passing_cases}
        if not self._control_cases or scheduler.problem:
            return None
        for result in scheduler.results.values():
            if result.verdict is not Verdict.PASS:
                self._print_result(result, self._report.command)
        seed, limits = self._settings.seed, self._settings.limits
        search = self._search = Search(self._run_scenario, list(self._control_cases), seed, limits)
        try:
            for finding in search.generate_findings():
                self._confirm_finding(finding)
        except _GatewayDownError as error:
            path = self._save_finding(Finding(FORMAT_VERSION, UNANSWERED, error.scenario))
            self._report.problem = f"{error.problem}\nThe last conversation is saved as {path}."
        if (
            not self._report.problem
            and search.run_counts.total() == search.rejection_counts.total()
        ):
            self._report.problem = "No generated conversation was run to completion."
        return search

    def _run_cases(self, cases: Sequence[Case]) -> Scheduler:
        scheduler = Scheduler(self._environment, dict.fromkeys(cases, ()))
        self._runner.run(scheduler.run_cases())
        return scheduler

    def _run_scenario(self, scenario: Scenario) -> Mapping[str, str] | None:
        if search := self._search:
            shrinking_text = (
                f", shrinking {' '.join(search.shrinking_key)}" if search.shrinking_key else ""
            )
            run_count_text = format_count(search.run_counts.total(), "conversation")
            self._show_progress(f"{search.elapsed_seconds:.0f} s, {run_count_text}{shrinking_text}")
        violations = self._runner.run(self._collect_violations(scenario))
        if violations and UNANSWERED in violations:
            control_case = self._control_cases[scenario.wire, scenario.dialect]
            if self._run_cases([control_case]).results[control_case].verdict is not Verdict.PASS:
                raise _GatewayDownError(
                    self._runner.run(self._environment.diagnose_unresponsiveness()), scenario
                )
        return violations

    async def _collect_violations(self, scenario: Scenario) -> Mapping[str, str] | None:
        route = self._environment.rendered_target.routes[RoutePlan(get_wire(scenario.wire)).name]
        with open_gateway(self._environment, route, DIALECTS[scenario.dialect]) as gateway:
            try:
                violations = await run_scenario(gateway, scenario)
            except PermittedRejection:
                return None
            except Exception as error:
                return {_SUITE_ERROR: repr(error)}
        if gateway.registration.internal_error:
            return {_SUITE_ERROR: repr(gateway.registration.internal_error)}
        return {check: error.expected for check, error in violations.items()}

    def _confirm_finding(self, finding: Finding) -> None:
        """Save `finding`, and take its verdict from replaying the file as `wireproof run` does."""
        path, scenario = self._save_finding(finding), finding.plot
        wire = get_wire(scenario.wire)
        (case,) = (
            case
            for case in REPLAY.expand_cases(Scope(wire, findings=[path]))
            if case.arguments["finding"] == finding and build_label(path) in case.id
        )
        result = self._run_cases([case]).results[case]
        if result.verdict is Verdict.PASS:
            result.verdict = Verdict.UNSTABLE
            result.note = "It failed during the search, and passed when retried."
        self._report.cases.append(result)
        self._print_result(result, f"{self._report.command} --finding {shlex.quote(str(path))}")

    def _save_finding(self, finding: Finding) -> Path:
        path = self._settings.output_directory / finding.build_file_name()
        files.check_writable(path)
        files.write_text(path, finding.serialize())
        return path

    def _print_result(self, result: CaseResult, command: str) -> None:
        self._show_progress("")
        single_case_report = msgspec.structs.replace(self._report, command=command, cases=[result])
        for cause in (
            *summary.list_causes(single_case_report, summary.FAILING_VERDICTS),
            *summary.list_errors(single_case_report),
        ):
            terminal.print_lines(
                terminal.format_cause(single_case_report, cause, is_detailed=False)
            )


def _format_totals(report: Report, search: Search, settings: FuzzSettings) -> Iterator[str]:
    finding_cases = [case for case in report.cases if case.contract == REPLAY.id]
    rows = [["Wire", "conversations", "rejected", "findings"]]
    for wire in sorted(search.run_counts):
        counts = (
            search.run_counts[wire],
            search.rejection_counts[wire],
            sum(case.wire == wire for case in finding_cases),
        )
        rows.append([wire, *(f"{count:,}" for count in counts)])
    yield from terminal.format_table(rows, numeric_columns=[1, 2, 3])
    for (location, check), expected in search.flaky_failures.items():
        excerpt = summary.truncate_line(expected, 200)
        yield f"Failed once, not reproduced: {check} on {location}, {excerpt}"
    yield from map(summary.escape_unprintable, [*report.notices, *filter(None, [report.problem])])
    run_count_text = format_count(search.run_counts.total(), "conversation")
    saved_text = f", saved in {settings.output_directory}" if finding_cases else ""
    totals_text = f"{format_count(len(finding_cases), 'finding')} in {run_count_text}{saved_text}"
    line = f"{report.target}: {totals_text}. Seed {settings.seed}, {report.seconds:.1f} s."
    yield click.style(
        summary.escape_unprintable(line), ("green", "red", "magenta")[report.exit_code], bold=True
    )
