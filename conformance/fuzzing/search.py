"""The search, which runs generated scenarios and shrinks each new type of failure."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings

from conformance.fuzzing.shrinking import shrink_scenario
from conformance.fuzzing.strategies import generate_scenarios
from conformance.scenarios.checks import GRAMMAR_PREFIX
from conformance.scenarios.finding import FORMAT_VERSION, Finding
from conformance.scenarios.scenario import Scenario

SHRINK_TIMEOUT_SECONDS = 30
_BATCH_SETTINGS = settings(
    max_examples=200,
    database=None,
    deadline=None,
    derandomize=False,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)

# Returns each violated check's expectation by name, or None if the gateway rejected the request.
ScenarioRunner = Callable[[Scenario], Mapping[str, str] | None]
FailureKey = tuple[str, str]


@dataclass(frozen=True)
class SearchLimits:
    """The limits of a search. None means unlimited."""

    max_examples: int | None = None
    max_seconds: float | None = None


def _get_failure_key(scenario: Scenario, check: str) -> FailureKey:
    """Attribute a grammar violation to the dialect, and any other to the wire."""
    return scenario.dialect if check.startswith(GRAMMAR_PREFIX) else scenario.wire, check


class Search:
    """A seeded search. `flaky_failures` contains the failures that did not recur on a retry."""

    def __init__(
        self,
        run_scenario: ScenarioRunner,
        pairs: Sequence[tuple[str, str]],
        first_seed: int,
        limits: SearchLimits,
    ) -> None:
        self.run_counts: Counter[str] = Counter()
        self.rejection_counts: Counter[str] = Counter()
        self.flaky_failures: dict[FailureKey, str] = {}
        self.shrinking_key: FailureKey | None = None
        self._run_scenario = run_scenario
        self._scenario_strategy = generate_scenarios(pairs)
        self._random = Random(first_seed)
        self._limits = limits
        self._start_time = time.monotonic()
        self._known_failures: set[FailureKey] = set()

    @property
    def elapsed_seconds(self) -> float:
        return time.monotonic() - self._start_time

    def generate_findings(self) -> Iterator[Finding]:
        """Yield a shrunk finding for each new type of failure, until a limit is reached."""
        while True:
            for scenario in self._generate_batch():
                if self._is_limit_reached():
                    return
                yield from self._test_scenario(scenario)

    def _generate_batch(self) -> list[Scenario]:
        """Return shuffled scenarios, because Hypothesis produces similar values consecutively."""
        batch: list[Scenario] = []

        @seed(self._random.getrandbits(64))
        @_BATCH_SETTINGS
        @given(self._scenario_strategy)
        def collect_scenario(scenario: Scenario) -> None:
            batch.append(scenario)

        collect_scenario()
        self._random.shuffle(batch)
        return batch

    def _is_limit_reached(self) -> bool:
        max_examples, max_seconds = self._limits.max_examples, self._limits.max_seconds
        has_max_examples = max_examples is not None and self.run_counts.total() >= max_examples
        return has_max_examples or (max_seconds is not None and self.elapsed_seconds >= max_seconds)

    def _test_scenario(self, scenario: Scenario) -> Iterator[Finding]:
        violations = self._run_scenario(scenario)
        self.run_counts[scenario.wire] += 1
        self.rejection_counts[scenario.wire] += violations is None
        for check, expected in (violations or {}).items():
            if (failure_key := _get_failure_key(scenario, check)) in self._known_failures:
                continue
            if self._violates_check(check, scenario):
                self._known_failures.add(failure_key)
                self.shrinking_key = failure_key
                yield Finding(FORMAT_VERSION, check, self._shrink_failure(check, scenario))
                self.shrinking_key = None
            else:
                self.flaky_failures.setdefault(failure_key, expected)

    def _violates_check(self, check: str, scenario: Scenario) -> bool:
        return check in (self._run_scenario(scenario) or {})

    def _shrink_failure(self, check: str, scenario: Scenario) -> Scenario:
        deadline = self.elapsed_seconds + SHRINK_TIMEOUT_SECONDS
        return shrink_scenario(
            scenario,
            lambda candidate: (
                self.elapsed_seconds < deadline and self._violates_check(check, candidate)
            ),
        )
