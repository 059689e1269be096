"""Execution of the contracts against copies of the reference."""

import json
import os
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager
from importlib.util import cache_from_source
from pathlib import Path
from unittest.mock import patch

from msgspec.structs import replace

from conformance.harness.contract import Case
from conformance.harness.environment import Environment, start_environment
from conformance.harness.fault_injection import SetHeader
from conformance.model.errors import SetupError
from conformance.model.legs import Leg
from conformance.report.model import Verdict
from conformance.runner.run import Run
from conformance.runner.scheduler import Scheduler
from scripts.mutants.gateway import CASE_HEADER, TRACE_FILE, ForkedProcess
from scripts.mutants.sampling import Mutant, MutationSite

STARTUP_FAILURE = "the gateway does not start"
fork_patch = patch("conformance.harness.environment.Process", ForkedProcess)


# The ids of the cases that execute each (file, line). None means startup or shared work.
LineCoverage = dict[tuple[str, int], set[str | None]]


def find_covering_cases(site: MutationSite, coverage: LineCoverage) -> list[str]:
    """Return the ids of the cases that execute `site`, or its adapter if `site` is shared code."""
    ids = {
        identifier
        for line in site.lines or ()
        for identifier in coverage.get((site.path, line), ())
    }
    if site.lines is None or None in ids:
        adapter = "/".join(site.path.split("/")[:3]).removesuffix("__init__.py")
        ids = set().union(*(ids for (path, _), ids in coverage.items() if path.startswith(adapter)))
    return sorted(ids - {None})


class MutantRunner:
    """Runs cases against mutants of the unmutated copy in `root`."""

    def __init__(self, run: Run, root: Path) -> None:
        self._run = run
        self._root = root

    async def measure_coverage(self, cases: Sequence[Case]) -> tuple[LineCoverage, list[str]]:
        """Return the line coverage of `cases`, and the ids of those that fail unmutated."""
        interceptors = {
            case: SetHeader(Leg.TO_GATEWAY, CASE_HEADER, str(index))
            for index, case in enumerate(cases)
        }
        coverage: LineCoverage = defaultdict(set)
        with self._create_copy() as copy_directory:
            (copy_directory / TRACE_FILE).touch()
            async with self._start_environment(copy_directory, cases) as environment:
                failures = await _find_failures(
                    environment, cases, interceptor_factory=lambda case, *keys: interceptors[case]
                )
            failed_ids = [case.id for case in failures]
            for record in (copy_directory / TRACE_FILE).read_text().splitlines():
                for path, line, case_indexes in json.loads(record):
                    ids = {None if index is None else cases[index].id for index in case_indexes}
                    coverage[path, line] |= ids.difference(failed_ids)
        return coverage, failed_ids

    async def find_killing_case(self, mutant: Mutant, cases: Sequence[Case]) -> str | None:
        """Return the id of the first of `cases` that kills `mutant`, or None.

        The case must pass unmutated and fail again mutated, each alone on a fresh gateway.
        """
        with self._create_copy(mutant) as copy_directory:
            for _ in range(2):
                try:
                    return await self._find_first_killing_case(copy_directory, cases)
                except SetupError:
                    await self._is_passing(self._root, cases[0])  # raises if nothing can start
            return STARTUP_FAILURE

    async def _find_first_killing_case(
        self, copy_directory: Path, cases: Sequence[Case]
    ) -> str | None:
        async with self._start_environment(copy_directory, cases) as environment:
            for batch in _split_batches(cases):
                for case in await _find_failures(environment, batch):
                    if await self._is_passing(self._root, case) and not await self._is_passing(
                        copy_directory, case
                    ):
                        return case.id
        return None

    async def _is_passing(self, copy_directory: Path, case: Case) -> bool:
        async with self._start_environment(copy_directory, [case]) as environment:
            return not await _find_failures(environment, [case])

    def _start_environment(
        self, copy_directory: Path, cases: Sequence[Case]
    ) -> AbstractAsyncContextManager[Environment]:
        target = self._run.target
        arguments = target.command[target.command.index("serve") :]
        return start_environment(
            replace(target, command=[str(copy_directory), *arguments]),
            self._run.build_route_plans(cases),
        )

    @contextmanager
    def _create_copy(self, mutant: Mutant | None = None) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="wireproof-mutant-") as directory:
            copy_directory = Path(directory)
            shutil.copytree(self._root, copy_directory, copy_function=os.link, dirs_exist_ok=True)
            if mutant:
                path = copy_directory / mutant.site.path
                Path(cache_from_source(str(path))).unlink()
                path.unlink()
                path.write_text(mutant.source)
            yield copy_directory


async def _find_failures(environment: Environment, cases: Sequence[Case], **options) -> list[Case]:
    """Return the `cases` that fail.

    Errors are rerun here, since the scheduler reruns only failures.
    """
    verdicts = await _run_cases(environment, cases, options)
    if Verdict.ERROR in verdicts.values():
        retry_cases = [case for case in cases if verdicts[case] in (Verdict.ERROR, Verdict.BLOCKED)]
        verdicts |= await _run_cases(environment, retry_cases, options)
    return [case for case in cases if verdicts[case] in (Verdict.FAIL, Verdict.ERROR)]


async def _run_cases(
    environment: Environment, cases: Sequence[Case], options: dict
) -> dict[Case, Verdict]:
    cases_by_contract = defaultdict(list)
    for case in cases:
        cases_by_contract[case.contract.id].append(case)
    plan = {
        case: [
            prerequisite
            for identifier in case.contract.prerequisites
            for prerequisite in cases_by_contract[identifier]
        ]
        for case in cases
    }
    scheduler = Scheduler(environment, plan, **options)
    await scheduler.run_cases()
    return {case: result.verdict for case, result in scheduler.results.items()}


def prioritize_cases(cases: Sequence[Case]) -> list[Case]:
    """Sort `cases` by how likely they are to kill a mutant quickly.

    Each script runs once before any runs in a second dialect. Within that order, slow cases are
    last and wire-specific ones first.
    """
    script_counts: Counter[str] = Counter()

    def compute_rank(case: Case) -> tuple[int, bool, bool]:
        contract = case.contract
        script = case.id.removesuffix("]").partition("-via-")[0].replace(case.wire.name, "")
        script_counts[script] += 1
        is_slow = (
            contract.is_mostly_idle or contract.is_resource_intensive or contract.restarts_gateway
        )
        return script_counts[script], is_slow, contract.wires is None

    return sorted(cases, key=compute_rank)


def _split_batches(cases: Sequence[Case]) -> Iterator[Sequence[Case]]:
    batch_size = 4
    while cases:
        yield cases[:batch_size]
        cases, batch_size = cases[batch_size:], min(2 * batch_size, 128)
