"""Cases as pytest items. The selected cases run concurrently, then each item reports its result."""

from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import pytest

from conformance.harness.contract import Case
from conformance.registry.discovery import is_contract_file, load_contracts
from conformance.report.model import CaseResult, Report, Verdict
from conformance.runner.run import Run

CaseRunner = Callable[[Sequence[Case]], Report]
Outcome = Literal["passed", "failed", "skipped"]


class CaseItem(pytest.Item):
    """The pytest item of one case."""

    def __init__(self, *, case: Case, **fields: Any) -> None:
        super().__init__(**fields)
        self.case = case
        self.extra_keyword_matches.update(case.contract.requirements)

    def runtest(self) -> None:
        raise NotImplementedError("Cases run together in pytest_runtestloop, not in runtest.")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.case.contract.function.__code__.co_firstlineno - 1, self.name


class ContractFile(pytest.File):
    """The pytest collector of one contract file."""

    def __init__(self, *, run: Run, **fields: Any) -> None:
        super().__init__(**fields)
        self._run = run

    def collect(self) -> Iterator[CaseItem]:
        for contract in load_contracts(self.path.resolve()):
            for case in self._run.list_cases(contract):
                yield CaseItem.from_parent(self, name=case.id, case=case)


class Collection:
    """The pytest plugin. `get_run` is not called until a contract file is collected."""

    def __init__(
        self,
        get_run: Callable[[], Run],
        run_cases: CaseRunner,
        format_failure: Callable[[Report, CaseResult], str],
    ) -> None:
        self.report: Report | None = None
        self._get_run = get_run
        self._run_cases = run_cases
        self._format_failure = format_failure
        self._results: dict[str, CaseResult] = {}

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> ContractFile | None:
        path = file_path.resolve()
        roots = (root.resolve() for root in self._get_contract_paths(parent.config))
        if is_contract_file(path) or any(is_contract_file(path, root) for root in roots):
            return ContractFile.from_parent(parent, path=file_path, run=self._get_run())
        return None

    def _get_contract_paths(self, config: pytest.Config) -> Sequence[Path]:
        return self._get_run().options.contract_files

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        # Cases bypass pytest's setup and teardown, so they must not interleave with other tests.
        items.sort(key=lambda item: not isinstance(item, CaseItem))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        cases = [item.case for item in session.items if isinstance(item, CaseItem)]
        if cases and not session.config.option.collectonly and not session.testsfailed:
            self.report = self._run_cases(cases)
            self._results = {result.id: result for result in self.report.cases}
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool | None:
        if not isinstance(item, CaseItem):
            return None
        if self.report and (result := self._results.get(item.name)):
            outcome = _get_outcome(self.report, result)
            location = (str(item.path), item.reportinfo()[1], item.name)
            details: Any = None
            if outcome == "failed":
                details = self._format_failure(self.report, result)
            elif outcome == "skipped":
                details = (*location[:2], f"{result.verdict}: {result.note or result.level}")
            report = pytest.TestReport(
                item.nodeid, location, {}, outcome, details, "call", duration=result.seconds
            )
            item.config.hook.pytest_runtest_logstart(nodeid=item.nodeid, location=location)
            item.config.hook.pytest_runtest_logreport(report=report)
            item.config.hook.pytest_runtest_logfinish(nodeid=item.nodeid, location=location)
        return True


def _get_outcome(report: Report, result: CaseResult) -> Outcome:
    is_stale = result.id in report.stale_baseline
    if report.is_run_failure(result) or result.verdict is Verdict.ERROR or is_stale:
        return "failed"
    return "passed" if result.verdict is Verdict.PASS else "skipped"
