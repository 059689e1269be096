"""One coverage run: probes every selected field, and builds the report."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from fnmatch import fnmatchcase

import uvloop

from conformance.clients import DIALECTS
from conformance.coverage.model import CoverageReport, FieldResult
from conformance.harness.environment import Environment, start_environment
from conformance.harness.gateway import Gateway, open_gateway
from conformance.harness.helpers import QUESTION
from conformance.inventory.entries import PROTOCOLS, Entry, load_entries, load_inventory
from conformance.inventory.evidence import Mode, Observation, Outcome
from conformance.inventory.probes import list_modes, list_probed_entries, probe_entry
from conformance.model.errors import ContractViolation, SetupError
from conformance.model.legs import Leg
from conformance.model.suggestions import suggest_name
from conformance.runner.run import Run, get_target_version
from conformance.targets.routes import RoutePlan
from conformance.wires import get_wire
from conformance.wires.base import Wire

ProgressCallback = Callable[[int, int], None]


@dataclass(frozen=True)
class Pair:
    """A client dialect and a wire, with the entries to probe between them."""

    dialect: str
    wire: Wire
    entries: Sequence[Entry]
    modes: Sequence[str]


def select_pairs(run: Run, patterns: Sequence[str], modes: Sequence[str]) -> list[Pair]:
    """Return the pairs that `run` selects, with the entries that match one of the `patterns`.

    The ancestors of a matching entry are included. Empty `patterns` or `modes` select everything.
    Raises `SetupError` if nothing is selected.
    """
    options, target = run.options, run.target
    pairs = []
    for dialect in (name for name in target.dialects if name in (options.dialects or DIALECTS)):
        for wire in (
            get_wire(name) for name in target.wires if name in (options.wires or target.wires)
        ):
            if not target.has_pair(wire.name, dialect):
                continue
            entries = list_probed_entries(dialect, wire)
            names = set()
            for entry in reversed(entries):
                if entry.name in names or any(
                    fnmatchcase(entry.name, pattern) for pattern in patterns or "*"
                ):
                    names |= {entry.name, (entry.parent or entry).name}
            if names:
                entries = [entry for entry in entries if entry.name in names]
                pairs.append(Pair(dialect, wire, entries, modes or list(Mode)))
    if not pairs:
        known_names = [name for protocol in PROTOCOLS for name in load_entries(protocol)]
        hint = suggest_name(patterns[0], known_names) if patterns else ""
        raise SetupError(
            f"No field of {target.name} matches --wire {list(options.wires)}, "
            f"--dialect {list(options.dialects)} and --field {list(patterns)}.{hint}"
        )
    return pairs


def measure_coverage(
    run: Run, pairs: Sequence[Pair], on_progress: ProgressCallback
) -> CoverageReport:
    """Probe `pairs` on the target of `run`. `on_progress` receives completed and total counts."""
    start_time, run_report = time.monotonic(), run.start_report()
    inventories = map(load_inventory, PROTOCOLS)
    report = CoverageReport(
        wireproof_version=run_report.wireproof_version,
        target=run_report.target,
        started=run_report.started,
        strict=run_report.strict,
        notices=run_report.notices,
        sdks={inventory.sdk: inventory.version for inventory in inventories},
        fields=[],
        unprobed={
            f"{protocol}:{name}": rule.reason
            for protocol in PROTOCOLS
            for name, entry in load_entries(protocol).items()
            if (rule := entry.get_rule()).kind == "unprobed"
        },
    )

    async def probe_pairs() -> None:
        async with start_environment(run.target, run.build_route_plans([])) as environment:
            await _CoverageSession(environment, report, on_progress).probe_pairs(pairs)
            try:
                report.target_version = await get_target_version(environment)
            except SetupError as error:
                report.notices.append(f"The gateway's version is unknown. {error}")

    uvloop.run(probe_pairs())
    report.seconds = round(time.monotonic() - start_time, 2)
    return report


def _is_inherited(parent: FieldResult) -> bool:
    """Return whether the options of `parent` share its outcome, so that they need no probe."""
    # An option can make a rejected hint acceptable, as with Codex's offline web search.
    is_final_rejection = parent.outcome is Outcome.REJECTED and parent.kind != "hint"
    return is_final_rejection or parent.outcome is Outcome.DROPPED


class _CoverageSession:
    def __init__(
        self, environment: Environment, report: CoverageReport, on_progress: ProgressCallback
    ) -> None:
        self._environment = environment
        self._report = report
        self._on_progress = on_progress
        self._semaphore = asyncio.Semaphore(environment.target.concurrency)
        self._completed_count = 0
        self._total_count = 0

    async def probe_pairs(self, pairs: Sequence[Pair]) -> None:
        self._total_count = sum(len(pair.entries) for pair in pairs)
        for results in await asyncio.gather(*map(self._probe_pair, pairs)):
            self._report.fields += filter(None, results)
        if exit_description := self._environment.describe_exit():
            self._report.errors[:] = [exit_description]

    async def _probe_pair(self, pair: Pair) -> list[FieldResult | None]:
        try:
            async with self._semaphore:
                with self._open_gateway(pair) as gateway:
                    turn = await gateway.ask(QUESTION)
            if turn.status != "completed":
                raise ContractViolation("a completed response", turn.outcome)
        except ContractViolation as violation:
            self._add_error(f"A minimal {pair.dialect} request on {pair.wire.name}", violation)
            return []
        tasks: dict[str, asyncio.Task[FieldResult | None]] = {}
        async with asyncio.TaskGroup() as task_group:
            for entry in pair.entries:
                parent_task = tasks.get(entry.parent.name) if entry.parent else None
                tasks[entry.name] = task_group.create_task(
                    self._evaluate_entry(pair, entry, parent_task)
                )
        return [task.result() for task in tasks.values()]

    def _open_gateway(self, pair: Pair) -> AbstractContextManager[Gateway]:
        route = self._environment.rendered_target.routes[RoutePlan(pair.wire).name]
        return open_gateway(self._environment, route, DIALECTS[pair.dialect])

    def _add_error(self, subject: str, violation: ContractViolation) -> None:
        text = f"{subject}: expected {violation.expected}, got {violation.actual}"
        self._report.errors.append(self._environment.rendered_target.redact_secrets(text))

    async def _evaluate_entry(
        self, pair: Pair, entry: Entry, parent_task: asyncio.Task[FieldResult | None] | None
    ) -> FieldResult | None:
        rule = entry.get_rule(pair.wire.capabilities, pair.dialect)
        result = FieldResult(
            pair.dialect, pair.wire.name, entry.name, Outcome.PRESERVED, entry.protocol, rule.kind
        )
        parent_result = await parent_task if parent_task else None
        try:
            if parent_result and _is_inherited(parent_result):
                result.outcome = parent_result.outcome
                result.parent = parent_result.parent or parent_result.field
                return result
            async with self._semaphore:
                for mode in list_modes(entry):
                    if mode in pair.modes and result.outcome is not Outcome.DROPPED:
                        await self._probe_mode(pair, entry, mode, result)
        except ContractViolation as violation:
            self._add_error(result.id, violation)
            return None
        finally:
            self._completed_count += 1
            self._on_progress(self._completed_count, self._total_count)
        if result.outcome is Outcome.DROPPED:
            result.reason, result.source = rule.reason, rule.source
            result.level = None if rule.kind == "hint" else rule.level
        return result if result.modes else None

    async def _probe_mode(self, pair: Pair, entry: Entry, mode: Mode, result: FieldResult) -> None:
        """Probe `entry` in `mode`, and merge the observation into `result`."""
        observation: Observation | None = None
        is_required = result.kind != "hint"
        # As with a failed case, a finding must repeat.
        for _ in range(2 if is_required else 1):
            with self._open_gateway(pair) as gateway:
                observation = await probe_entry(gateway, entry, mode)
            if gateway.registration.internal_error:
                raise gateway.registration.internal_error
            if observation is None or observation.outcome is not Outcome.DROPPED:
                break
        if observation is None:
            return
        result.modes[mode] = observation.outcome
        if list(Outcome).index(observation.outcome) > list(Outcome).index(result.outcome):
            redact_secrets = self._environment.rendered_target.redact_secrets
            result.outcome, result.detail = observation.outcome, redact_secrets(observation.detail)
            if is_required and observation.outcome is Outcome.DROPPED:
                leg = Leg.TO_CLIENT if entry.is_response else Leg.TO_PROVIDER
                result.transcript = gateway.registration.transcript.build_entries(
                    leg, redact_secrets
                )
