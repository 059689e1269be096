"""`pytest conformance`: the same run as `wireproof run`, with pytest's output.

pyproject.toml loads this module with `-p`. It is not an entry point, so it does not affect the
pytest runs of other projects.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import click
import pytest

from conformance.harness.contract import Case
from conformance.model.errors import SetupError
from conformance.report.model import Report
from conformance.report.summary import escape_unprintable
from conformance.report.terminal import format_case_text, format_closing_lines, format_report
from conformance.runner.collection import Collection
from conformance.runner.run import Options, Run

_UNIT_TEST_DIRECTORY = Path(__file__).parents[1] / "tests"
_SETUP_ERROR_EXIT_CODE = 2


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("wireproof")
    group.addoption("--target", default="reference", help="the gateway to test")
    group.addoption("--wire", action="append", default=[], help="run only this wire")
    group.addoption(
        "--strict-should", action="store_true", help="treat SHOULD violations as failures"
    )
    group.addoption("--cassettes", action="append", default=[], type=Path, help="extra cassettes")
    group.addoption("--contracts", action="append", default=[], type=Path, help="extra contracts")
    group.addoption("--baseline", type=Path, help="known failures; overrides the target's baseline")
    group.addoption("--serial", action="store_true", help="run one case at a time")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("numprocesses", None):
        raise pytest.UsageError("Cases already run concurrently; with -n each worker runs all.")
    option = config.option

    @cache
    def get_run() -> Run:
        options = Options(
            target=option.target,
            wires=option.wire,
            strict=option.strict_should,
            cassettes=option.cassettes,
            contract_files=option.contracts,
            baseline=option.baseline,
            serial=option.serial or option.usepdb,
            stop_at_failure=option.maxfail == 1,
        )
        try:
            return Run(options)
        except SetupError as error:
            pytest.exit(str(error), _SETUP_ERROR_EXIT_CODE)

    def run_cases(cases: Sequence[Case]) -> Report:
        try:
            return get_run().execute_cases(cases)
        except SetupError as error:
            pytest.exit(escape_unprintable(str(error)), _SETUP_ERROR_EXIT_CODE)

    config.pluginmanager.register(_TerminalCollection(get_run, run_cases, format_case_text))


class _TerminalCollection(Collection):
    """A `Collection` that also reports run-level results, such as a failed prerequisite."""

    def _get_contract_paths(self, config: pytest.Config) -> Sequence[Path]:
        # Building the `Run` imports every contract, which a run of unit tests does not need.
        return list(config.option.contracts)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if report := self.report:
            has_unreported_failure = report.exit_code and not terminalreporter.stats.get("failed")
            for line in (
                format_report(report) if has_unreported_failure else format_closing_lines(report)
            ):
                terminalreporter.write_line(click.unstyle(line))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.report and not session.exitstatus:
            session.exitstatus = self.report.exit_code


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """Skip the suite's unit tests unless they are named on the command line or in `testpaths`."""
    return collection_path == _UNIT_TEST_DIRECTORY or None
