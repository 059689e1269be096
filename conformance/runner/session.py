"""Runs pytest for `wireproof run`, ignoring the settings and plugins of the user's project."""

import os
import traceback
from collections.abc import Generator, Sequence

import pytest

from conformance.harness.contract import Case
from conformance.model.errors import SetupError
from conformance.model.suggestions import suggest_name
from conformance.registry.discovery import CONTRACTS_DIRECTORY
from conformance.report.model import Report
from conformance.runner.collection import CaseRunner, Collection
from conformance.runner.run import Run

_UNUSED_PLUGINS = [
    "cacheprovider",
    "capture",
    "faulthandler",
    "logging",
    "python",
    "terminal",
    "threadexception",
    "unraisableexception",
    "warnings",
]


class _ErrorCollector:
    """Collects exceptions that pytest would reduce to an exit status without a message."""

    def __init__(self) -> None:
        self.errors: list[BaseException] = []

    def pytest_exception_interact(self, call: pytest.CallInfo[object]) -> None:
        assert call.excinfo
        error = call.excinfo.value
        trace = "".join(traceback.format_exception(error, limit=-2)).rstrip()
        wrapped_error = SetupError(f"A contract's cases could not be listed:\n{trace}")
        self.errors.append(error if isinstance(error, SetupError) else wrapped_error)

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self) -> Generator[None]:
        try:
            yield
        except pytest.UsageError as error:
            self.errors.append(SetupError(str(error)))
            raise pytest.Session.Failed from None


def run_pytest(run: Run, expression: str, execute_cases: CaseRunner) -> Report:
    """Call `execute_cases` with the cases of `run` that match the pytest `-k` `expression`."""
    collector = _ErrorCollector()

    def execute_and_capture(cases: Sequence[Case]) -> Report:
        try:
            return execute_cases(cases)
        except BaseException as error:
            collector.errors.append(error)
            raise pytest.Session.Failed from None

    collection = Collection(lambda: run, execute_and_capture, lambda report, result: result.id)
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    status = pytest.main(
        [
            *(f"-pno:{name}" for name in _UNUSED_PLUGINS),
            *("--disable-plugin-autoload", "--noconftest", "--assert=plain"),
            *(
                "-c",
                os.devnull,
                f"--rootdir={CONTRACTS_DIRECTORY}",
                f"-k={expression}",
                str(CONTRACTS_DIRECTORY),
            ),
            *(str(path.resolve()) for path in run.options.contract_files),
        ],
        plugins=[collection, collector],
    )
    if collector.errors:
        raise collector.errors[0]
    if collection.report:
        return collection.report
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    hint = suggest_name(expression, run.contracts) or " `wireproof list` shows the contracts."
    raise SetupError(f"No case matches -k {expression!r}.{hint}")
