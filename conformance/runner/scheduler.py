"""Runs cases concurrently, each after its prerequisites, and retries every failure."""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Container, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext
from graphlib import TopologicalSorter

from conformance.harness.contract import ROOT, Case
from conformance.harness.environment import Environment
from conformance.report.model import CaseResult, Verdict
from conformance.runner.attempt import InterceptorFactory, build_result, run_case
from conformance.runner.grammar_audit import GrammarAudit, GrammarFailures

# A failure slower than this was waiting on a timeout. Such cases are retried concurrently,
# because serial retries would take minutes.
_SLOW_FAILURE_THRESHOLD_SECONDS = 1.0
_SATISFIED_VERDICTS = (Verdict.PASS, Verdict.UNSUPPORTED)
_NON_BLOCKING_VERDICTS = (*_SATISFIED_VERDICTS, Verdict.UNSTABLE, Verdict.SKIP)


class Scheduler:
    """Runs the cases of `plan`. `problem` is set if the gateway stops responding."""

    def __init__(
        self,
        environment: Environment,
        plan: Mapping[Case, Sequence[Case]],
        on_result: Callable[[CaseResult], None] = lambda result: None,
        *,
        serial: bool = False,
        stop_at_failure: bool = False,
        interceptor_factory: InterceptorFactory | None = None,
        known_failures: Container[str] = (),
    ) -> None:
        self.results: dict[Case, CaseResult] = {}
        self.problem: str | None = None
        self._environment = environment
        self._plan = plan
        self._on_result = on_result
        self._serial = serial or stop_at_failure
        self._stop_at_failure = stop_at_failure
        self._interceptor_factory = interceptor_factory
        self._known_failures = known_failures
        self._semaphore = asyncio.Semaphore(environment.target.concurrency)
        self._waiting_semaphore = asyncio.Semaphore(2 * environment.target.concurrency)
        self._sorter = TopologicalSorter(
            {
                case: prerequisites
                for case, prerequisites in plan.items()
                if not case.contract.restarts_gateway
            }
        )
        self._prerequisites = {
            prerequisite for prerequisites in plan.values() for prerequisite in prerequisites
        }
        self._queue: deque[Case] = deque()
        self._resource_intensive_queue: deque[Case] = deque()
        self._free_worker_count = 1 if self._serial else environment.target.concurrency
        self._task_group: asyncio.TaskGroup | None = None
        self._unconfirmed_results: dict[Case, CaseResult] = {}
        self._grammar_audit = GrammarAudit(plan)
        self._pending_grammar_cases: list[Case] = []
        self._is_stopped = False
        self._control_case: Case | None = None
        self._health_check_task: asyncio.Task[None] | None = None
        self._shared_restart = _SharedRestart(environment.restart)

    async def run_cases(self) -> None:
        """Run all ready cases. Whenever none is in flight, retry the unconfirmed results."""
        self._sorter.prepare()
        while self._sorter.is_active():
            async with asyncio.TaskGroup() as self._task_group:
                self._start_ready_cases()
            self._task_group = None
            while self._resource_intensive_queue:
                await self._run_first_attempt(self._resource_intensive_queue.popleft())
            await self._retry_unconfirmed_cases()
        await asyncio.gather(
            *(
                self._run_first_attempt(case)
                for case in self._plan
                if case.contract.restarts_gateway
            )
        )
        await self._retry_unconfirmed_cases()
        for case in self._pending_grammar_cases:
            if not (self.problem or self._is_stopped):
                self.results[case] = await self._grammar_audit.finalize_result(
                    case, self.results, self._collect_grammar_failures
                )
            self._report_result(self.results[case])

    async def _collect_grammar_failures(self, case: Case) -> GrammarFailures:
        attempt = await run_case(self._environment, case, self._interceptor_factory)
        return attempt.grammar_failures

    def _start_ready_cases(self) -> None:
        if self._task_group is None:
            return
        for case in self._sorter.get_ready():
            if case.contract.is_mostly_idle and not self._serial:
                self._task_group.create_task(self._run_first_attempt(case))
            elif case.contract.is_resource_intensive:
                self._resource_intensive_queue.append(case)
            elif case in self._prerequisites:
                # Run prerequisites first, so that their slow dependents start early.
                self._queue.appendleft(case)
            else:
                self._queue.append(case)
        for _ in range(min(len(self._queue), self._free_worker_count)):
            self._free_worker_count -= 1
            self._task_group.create_task(self._run_worker())

    async def _run_worker(self) -> None:
        while self._queue:
            await self._run_first_attempt(self._queue.popleft())
            if self._serial:
                await self._retry_unconfirmed_cases()
        self._free_worker_count += 1

    async def _run_first_attempt(self, case: Case) -> None:
        if self._is_stopped:
            self._release_dependents(case)
            return
        result = self._get_blocked_result(case) or await self._run_attempt(case)
        # A known failure that passes fails the run as stale, so it also needs confirmation.
        is_stale = result.verdict is Verdict.PASS and case.id in self._known_failures
        if result.verdict is Verdict.FAIL or is_stale:
            self._unconfirmed_results[case] = result
        else:
            self._record_result(case, result)

    async def _retry_unconfirmed_cases(self) -> None:
        async def retry_case(case: Case) -> None:
            self._record_result(
                case,
                _merge_attempts(self._unconfirmed_results.pop(case), await self._run_attempt(case)),
            )

        groups: dict[Case | None, list[Case]] = defaultdict(list)
        for case, result in self._unconfirmed_results.items():
            groups[None if result.seconds > _SLOW_FAILURE_THRESHOLD_SECONDS else case].append(case)
        for group in groups.values():
            await asyncio.gather(*map(retry_case, group))

    def _get_blocked_result(self, case: Case) -> CaseResult | None:
        for prerequisite in self._plan[case]:
            result = self.results.get(prerequisite)
            if result and result.verdict not in _NON_BLOCKING_VERDICTS:
                is_blocked = result.verdict is Verdict.BLOCKED
                note = result.note if is_blocked else f"{prerequisite.id} did not pass."
                return build_result(case, Verdict.BLOCKED, note)
        return None

    def _has_unsupported_prerequisite(self, case: Case) -> bool:
        """Return whether the gateway rejected a feature that `case` depends on."""
        results = (self.results.get(prerequisite) for prerequisite in self._plan[case])
        return any(result and result.verdict is Verdict.UNSUPPORTED for result in results)

    async def _run_attempt(self, case: Case) -> CaseResult:
        is_waiting = case.contract.is_mostly_idle or case.contract.restarts_gateway
        semaphore = self._waiting_semaphore if is_waiting else self._semaphore
        restart_context = (
            self._shared_restart.join_group() if case.contract.restarts_gateway else nullcontext()
        )
        async with semaphore, restart_context as restart:
            outcome = None
            if not self.problem:
                outcome = await run_case(
                    self._environment,
                    case,
                    self._interceptor_factory,
                    restart,
                    may_reject=self._has_unsupported_prerequisite(case),
                )
            if outcome and outcome.is_unanswered:
                await self._check_gateway()
        if outcome is None or (self.problem and outcome.result.verdict not in _SATISFIED_VERDICTS):
            result = build_result(case, Verdict.ERROR, "The gateway stopped answering.")
            if outcome:
                result.transcript = outcome.result.transcript
                result.gateway_log = outcome.result.gateway_log
            return result
        self._grammar_audit.record_failures(case, outcome.grammar_failures)
        return outcome.result

    async def _check_gateway(self) -> None:
        if self._health_check_task is None or self._health_check_task.done():
            self._health_check_task = asyncio.create_task(self._probe_gateway())
        await self._health_check_task

    async def _probe_gateway(self) -> None:
        """Distinguish a gateway that is down from one that hangs on a single case."""
        is_down = (
            self._control_case
            and (await run_case(self._environment, self._control_case)).is_unanswered
        )
        if is_down or self._environment.describe_exit():
            self.problem = await self._environment.diagnose_unresponsiveness()

    def _record_result(self, case: Case, result: CaseResult) -> None:
        if case.contract.id == ROOT and result.verdict is Verdict.PASS:
            self._control_case = self._control_case or case
        self.results[case] = result
        if self._grammar_audit.is_pending(case, result):
            self._pending_grammar_cases.append(case)
        else:
            self._report_result(result)
        self._release_dependents(case)

    def _report_result(self, result: CaseResult) -> None:
        self._on_result(result)
        self._is_stopped |= self._stop_at_failure and result.verdict is Verdict.FAIL

    def _release_dependents(self, case: Case) -> None:
        if not case.contract.restarts_gateway:
            self._sorter.done(case)
            self._start_ready_cases()


def _merge_attempts(first_result: CaseResult, second_result: CaseResult) -> CaseResult:
    if second_result.verdict not in _SATISFIED_VERDICTS or first_result.verdict is Verdict.PASS:
        return second_result
    first_result.verdict = Verdict.UNSTABLE
    first_result.note = "It failed among other cases, and passed when retried."
    return first_result


class _SharedRestart:
    """One gateway restart, performed once every active case has requested it or finished."""

    def __init__(self, restart: Callable[[], Awaitable[None]]) -> None:
        self._restart = restart
        self._active_count = 0
        self._restart_requests: list[asyncio.Future[asyncio.Future[None]]] = []
        self._restart_task: asyncio.Future[None] | None = None

    @asynccontextmanager
    async def join_group(self) -> AsyncIterator[Callable[[], Awaitable[None]]]:
        """Register a case as active, and yield its restart callback."""
        self._active_count += 1
        try:
            # A case may request a restart immediately, so let concurrent cases join first.
            await asyncio.sleep(0)
            if self._restart_task:
                await asyncio.wait([self._restart_task])
            yield self._request_restart
        finally:
            self._active_count -= 1
            self._restart_if_all_requested()

    async def _request_restart(self) -> None:
        self._restart_requests.append(future := asyncio.get_running_loop().create_future())
        self._restart_if_all_requested()
        await (await future)

    def _restart_if_all_requested(self) -> None:
        if self._restart_requests and len(self._restart_requests) == self._active_count:
            self._restart_task = asyncio.ensure_future(self._restart())
            while self._restart_requests:
                self._restart_requests.pop().set_result(self._restart_task)
