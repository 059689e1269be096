"""One run, from the selected cases to the report."""

import asyncio
import gc
import re
import shlex
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path

import uvloop

from conformance.client_profiles.profiles import CLIENT_NAMES
from conformance.clients import DIALECTS
from conformance.harness.contract import Case, Contract, Scope
from conformance.harness.environment import Environment, start_environment
from conformance.harness.stream_grammar import GRAMMAR_CONTRACT_IDS
from conformance.model.errors import SetupError
from conformance.model.levels import Level
from conformance.model.links import list_urls
from conformance.model.suggestions import check_names, suggest_name
from conformance.registry.discovery import load_contracts, load_registry
from conformance.report.baseline import Baseline
from conformance.report.model import CaseResult, ContractInfo, Report, Verdict, create_report
from conformance.report.summary import format_rule_name, get_root_cause
from conformance.runner.attempt import InterceptorFactory, build_result
from conformance.runner.detection import detect_unserved_pairs, format_attach_instructions
from conformance.runner.diagnosis import find_template_omissions
from conformance.runner.planning import (
    build_route_plan,
    check_order,
    check_profile,
    get_skip_reason,
    resolve_prerequisites,
)
from conformance.runner.readiness import assess_readiness, is_needed
from conformance.runner.scheduler import Scheduler
from conformance.runner.unverified import list_unverified
from conformance.targets.namespace import isolate_network
from conformance.targets.overrides import TargetOverrides, resolve_target
from conformance.targets.routes import RoutePlan
from conformance.wires import WIRE_NAMES, get_wire
from conformance.wires.rules import Rule

ResultCallback = Callable[[CaseResult], None]
_NOT_ISOLATED_NOTICE = (
    "This system provides no network namespace: only proxy settings kept the gateway offline."
)
_EXPOSED_PROVIDER_NOTICE = (
    "provider_host is not a loopback address, so the gateway ran without a network namespace."
)


@dataclass(frozen=True, kw_only=True)
class Options:
    """The command-line options of a run. If `target` is None, `overrides` defines the target."""

    target: str | None = "reference"
    overrides: TargetOverrides = field(default_factory=TargetOverrides)
    wires: Sequence[str] = ()
    dialects: Sequence[str] = ()
    clients: Sequence[str] = ()
    strict: bool = False
    serial: bool = False
    stop_at_failure: bool = False
    cassettes: Sequence[Path] = ()
    findings: Sequence[Path] = ()
    contract_files: Sequence[Path] = ()
    baseline: Path | None = None
    update_baseline: bool = False
    uses_baseline: bool = True

    @property
    def command(self) -> str:
        """The command that repeats the run, without its selection options."""
        target_args = [self.target] if self.target else [f"--wire={wire}" for wire in self.wires]
        args = ["wireproof", "run", *target_args, *self.overrides.format_arguments()]
        args += ["--strict"] if self.strict else []
        files = {
            "--cassettes": self.cassettes,
            "--finding": self.findings,
            "--contracts": self.contract_files,
        }
        args += (
            argument
            for flag, paths in files.items()
            for path in paths
            for argument in (flag, str(path))
        )
        return shlex.join(args)

    def format_selection(self, expression: str) -> str:
        """Return the options that select cases, including `-k expression`."""
        args = [f"--wire {wire}" for wire in self.wires]
        args += (f"--dialect {dialect}" for dialect in self.dialects)
        args += (f"--client {client}" for client in self.clients)
        return " ".join([*args, *([f"-k {shlex.quote(expression)}"] if expression else [])])


def load_validated_contracts(contract_files: Sequence[Path]) -> dict[str, Contract]:
    """Load the shipped contracts and those in `contract_files`. Raise `SetupError` if invalid.

    An unknown wire name would leave a contract without cases, so that it could never fail.
    """
    for path in contract_files:
        if not (file_contracts := load_contracts(path.resolve())):
            raise SetupError(f"{path} declares no contract. Each needs the @contract decorator.")
        for contract in file_contracts:
            prefix = f"{path}: in {contract.id}, the"
            check_names(f"{prefix} wire", contract.wires or (), WIRE_NAMES)
            check_names(f"{prefix} dialect", contract.dialects, DIALECTS)
            if not isinstance(contract.level, Level):
                raise SetupError(f"{prefix} level is none of MUST, SHOULD and PROFILE.")
    contracts = load_registry(path.resolve() for path in contract_files)
    check_order(contracts)
    return contracts


class Run:
    """The target, contracts and baseline that `options` select.

    `on_message` receives the instructions and status lines for a gateway that the user starts.
    """

    def __init__(
        self, options: Options, on_message: Callable[[str], None] = lambda message: None
    ) -> None:
        self.options = options
        self._on_message = on_message
        check_names("The wire", options.wires, WIRE_NAMES)
        check_names("The dialect", options.dialects, DIALECTS)
        check_names("The client", options.clients, CLIENT_NAMES)
        self.target = resolve_target(
            options.target, options.overrides, options.wires, options.dialects
        )
        self.contracts = load_validated_contracts(options.contract_files)
        check_profile(self.target, self.contracts.values())
        self._scopes = [
            self._build_scope(name) for name in WIRE_NAMES if name in (options.wires or WIRE_NAMES)
        ]
        default_baseline = (
            self.target.resolve_path(self.target.baseline) if self.target.baseline else None
        )
        path = (options.baseline or default_baseline) if options.uses_baseline else None
        if options.update_baseline and not path:
            raise SetupError("--update-baseline needs --baseline FILE, or the target's `baseline`.")
        self._baseline = Baseline(path, is_update=options.update_baseline) if path else None
        option_paths = (*options.contract_files, *options.cassettes, *options.findings)
        self.input_files = list(filter(None, (*self.target.files, path, *option_paths)))
        self._case_ids = cache(self._list_case_ids)

    def _build_scope(self, wire: str) -> Scope:
        return Scope(get_wire(wire), self.options.cassettes, self.options.findings)

    def _list_case_ids(self, contract: Contract) -> set[str]:
        return {
            case.id
            for wire in WIRE_NAMES
            for case in contract.expand_cases(self._build_scope(wire))
        }

    def _validate_case_id(self, case_id: str) -> str | None:
        name = case_id.partition("[")[0]
        if name not in self.contracts:
            return f"{case_id} is a case of no contract.{suggest_name(name, self.contracts)}"
        known_ids = self._case_ids(self.contracts[name])
        return (
            None
            if case_id in known_ids
            else f"{case_id} is no case.{suggest_name(case_id, known_ids)}"
        )

    def list_cases(self, contract: Contract) -> list[Case]:
        """Return the cases of `contract` for the selected wires, dialects and clients."""
        dialect_names, clients = self.options.dialects, self.options.clients
        return [
            case
            for case in self._expand_cases(contract)
            if (not dialect_names or case.dialect.name in dialect_names)
            and (not clients or is_needed(case, clients))
        ]

    def _expand_cases(self, contract: Contract) -> Iterator[Case]:
        return (case for scope in self._scopes for case in contract.expand_cases(scope))

    def list_all_cases(self) -> list[Case]:
        """Return the cases of every contract on the selected wires and dialects."""
        return [case for contract in self.contracts.values() for case in self.list_cases(contract)]

    def build_route_plans(self, cases: Sequence[Case]) -> list[RoutePlan]:
        """Plan the routes of `cases`. Default routes come first, for a template's `route`."""
        default_plans = [RoutePlan(get_wire(name)) for name in self.target.wires]
        return default_plans + [build_route_plan(case, self.target) for case in cases]

    def start_report(self) -> Report:
        """Isolate this process if the target requires it, and return an empty report."""
        target = self.target
        should_isolate = bool(target.command) and target.isolate
        is_loopback = target.provider_address.is_loopback
        is_isolated = should_isolate and is_loopback and isolate_network()
        report = create_report(
            target.name,
            self.options.command,
            strict=self.options.strict,
            isolated=is_isolated,
            supports_selection=True,
        )
        if should_isolate and not is_isolated:
            report.notices.append(_NOT_ISOLATED_NOTICE if is_loopback else _EXPOSED_PROVIDER_NOTICE)
        return report

    def execute_cases(
        self,
        selected_cases: Sequence[Case],
        on_start: Callable[[int], None] = lambda case_count: None,
        on_result: ResultCallback = lambda result: None,
        interceptor_factory: InterceptorFactory | None = None,
    ) -> Report:
        """Run `selected_cases` and their prerequisites, and return the report.

        `on_start` receives the case count, and `on_result` each result.
        """
        start_time, target, report = time.monotonic(), self.target, self.start_report()
        skip_reasons = {
            case: get_skip_reason(case, target, isolated=report.isolated) for case in selected_cases
        }
        runnable_cases = [case for case, skip_reason in skip_reasons.items() if not skip_reason]
        plan = resolve_prerequisites(runnable_cases, self.contracts, self._scopes[0])
        results = {
            case: build_result(case, Verdict.SKIP, skip_reason)
            for case, skip_reason in skip_reasons.items()
            if skip_reason
        }
        if plan:
            if target.path:
                on_start(len(plan))
            # Thousands of cases allocate many objects but few cycles, so collect less often.
            gc.freeze()
            gc.set_threshold(50_000, 20)
            results |= uvloop.run(
                self._execute_plan(plan, report, on_start, on_result, interceptor_factory)
            )
        # A prerequisite that was not selected is reported only if it explains a blocked case.
        failed_prerequisites = [
            case
            for case in results
            if case not in skip_reasons and results[case].verdict is not Verdict.PASS
        ]
        reported_cases = [
            case for case in (*failed_prerequisites, *selected_cases) if case in results
        ]
        report.cases = [results[case] for case in reported_cases]
        contracts = dict.fromkeys(case.contract for case in reported_cases)
        report.contracts = {
            contract.id: ContractInfo(contract.rule, contract.why, list_urls(contract.source))
            for contract in contracts
        }
        for name, rule in _collect_violated_rules(report).items():
            report.provider_rules[name] = " ".join(rule.statement.split())
            report.provider_rule_sources[name] = list_urls(rule.source)
        if report.has_verdicts and not report.problem:
            report.unverified = list_unverified(
                results.values(), self.options.wires, self.options.dialects
            )
        report.clients = list(dict.fromkeys(self.options.clients))
        report.readiness = assess_readiness(
            report.clients or CLIENT_NAMES,
            list(dict.fromkeys(self.options.wires or target.wires)),
            self.list_all_cases(),
            report.cases,
        )
        if report.exit_code:
            report.notices += find_template_omissions(target)
        if self._baseline:
            self._baseline.reconcile_report(
                report, self._validate_case_id, self._list_partially_audited_ids(results)
            )
        report.seconds = round(time.monotonic() - start_time, 2)
        return report

    def _list_partially_audited_ids(self, results: Collection[Case]) -> set[str]:
        """Return the grammar cases in `results` whose wire and dialect have unselected cases.

        A baseline entry of such a case may be caused by the stream of an unselected case.
        """
        case_ids = {case.id for case in results}
        partial_pairs = {
            (case.wire, case.dialect)
            for contract in self.contracts.values()
            for case in self._expand_cases(contract)
            if case.id not in case_ids
        }
        return {
            case.id
            for case in results
            if case.contract.id in GRAMMAR_CONTRACT_IDS.values()
            and (case.wire, case.dialect) in partial_pairs
        }

    async def _execute_plan(
        self,
        plan: dict[Case, list[Case]],
        report: Report,
        on_start: Callable[[int], None],
        on_result: ResultCallback,
        interceptor_factory: InterceptorFactory | None,
    ) -> dict[Case, CaseResult]:
        def record_result(result: CaseResult) -> None:
            if self._baseline:
                self._baseline.mark_known_failure(result)
            on_result(result)

        async with start_environment(
            self.target, self.build_route_plans(list(plan))
        ) as environment:
            skipped_results = {}
            if not self.target.path:
                skipped_results = await self._skip_unserved_dialects(environment, plan, report)
                plan = {case: plan[case] for case in plan if case not in skipped_results}
                on_start(len(plan))
            scheduler = Scheduler(
                environment,
                plan,
                record_result,
                serial=self.options.serial,
                stop_at_failure=self.options.stop_at_failure,
                interceptor_factory=interceptor_factory,
                known_failures=self._baseline.reasons if self._baseline else (),
            )
            await scheduler.run_cases()
            report.problem = environment.describe_exit() or scheduler.problem
            report.gateway_crashed = bool(environment.describe_exit())
            unmatched_counts = environment.provider.unmatched_requests
            report.stray_calls = {
                environment.rendered_target.redact_secrets(request_line): unmatched_counts[
                    request_line
                ]
                for request_line in unmatched_counts
            }
            try:
                report.target_version = await get_target_version(environment)
            except SetupError as error:
                report.notices.append(f"The gateway's version is unknown. {error}")
        return skipped_results | scheduler.results

    async def _skip_unserved_dialects(
        self, environment: Environment, cases: Collection[Case], report: Report
    ) -> dict[Case, CaseResult]:
        """Wait for the gateway, and return a `skip` result for `cases` in unserved dialects."""
        if not self.target.command:
            self._on_message(format_attach_instructions(environment.rendered_target))
        statuses = await detect_unserved_pairs(environment, self._on_message)
        report.notices += (
            f"The {dialect} dialect is skipped on {wire}: its request did not reach the provider "
            f"({f'HTTP {status}' if status else 'no response'})."
            for (wire, dialect), status in statuses.items()
        )
        reason = "the gateway does not serve this dialect on this wire"
        return {
            case: build_result(case, Verdict.SKIP, reason)
            for case in cases
            if (case.wire.name, case.dialect.name) in statuses
        }


def _collect_violated_rules(report: Report) -> dict[str, Rule]:
    root_causes = {get_root_cause(case) for case in report.cases if case.failure}
    return {
        name: rule
        for wire in dict.fromkeys(case.wire for case in report.cases)
        for rule in chain(*get_wire(wire).rules.values())
        if (name := format_rule_name(wire, rule.id)) in root_causes
    }


async def get_target_version(environment: Environment) -> str | None:
    """Return the target's declared version, or run its version command in `environment`."""
    declared_version = environment.target.version
    if not isinstance(declared_version, list):
        return declared_version
    process = environment.prepare_process(declared_version, log_name="wireproof-version.log")
    try:
        await process.start()
        await asyncio.wait([process.exited], timeout=environment.target.start_timeout)
    finally:
        await process.stop()
    match = re.search(r"\d+(\.\d+)+\S*", process.read_log())
    return match[0] if match else None
