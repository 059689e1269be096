"""One benchmark: all targets keep running, and are measured in alternating short slices."""

import gc
import resource
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version

import uvloop

from conformance.bench import resource_usage
from conformance.bench.loads import LOADS, TENFOLD_SUFFIX, Load, Method, resolve_loads
from conformance.bench.methods import PROCEDURES, warm_up
from conformance.bench.model import Benchmark, Result, Sample, compute_ratios, summarize_samples
from conformance.bench.replayer import Replayer
from conformance.bench.traffic import Traffic
from conformance.clients import DIALECTS
from conformance.clients.base import Dialect
from conformance.harness.environment import Environment, start_environment
from conformance.model.errors import SetupError
from conformance.model.suggestions import check_names
from conformance.runner.run import get_target_version
from conformance.targets.namespace import isolate_network
from conformance.targets.routes import RoutePlan
from conformance.targets.target import Target, load_target
from conformance.wires import WIRE_NAMES, get_wire
from conformance.wires.base import Wire

ALL = "all"
DEFAULT_WIRES = ("openai-chat", "anthropic")
# A JIT compiler needs thousands of requests. Each entry is (load, max requests, max slices).
_WARMUP_LOADS = (("small", 3000, 30), ("agent", 1000, 20))
# Later wires and dialects share most code with the first, so they need a shorter warmup.
_LATER_WARMUP_FRACTION = 0.2
_MIN_DESCRIPTOR_LIMIT = 8192


@dataclass(frozen=True)
class Row:
    """One load on one wire and dialect."""

    load: Load
    wire: Wire
    dialect: Dialect


def _get_load_order(load: Load) -> int:
    """Order startup first, before state exists on disk, and other restarting loads last."""
    return 0 if load.method is Method.START else 2 if PROCEDURES[load.method].restarts else 1


def _resolve_names(subject: str, names: Sequence[str], known_names: Sequence[str]) -> list[str]:
    check_names(subject, names, [*known_names, ALL])
    return [name for name in known_names if name in names or ALL in names]


def _check_targets(targets: Sequence[Target]) -> None:
    names = [target.name for target in targets]
    for target in targets:
        if not target.command:
            raise SetupError(f"{target.path} has no `command`, so there is no process to measure.")
        if names.count(target.name) > 1:
            raise SetupError(f"Two targets are named {target.name}. Set a unique `name` in each.")
    if len({target.isolate for target in targets}) > 1:
        raise SetupError(f"The targets {names} share one network, so they must agree on `isolate`.")


class Session:
    """A benchmark of `targets`, with `slice_count` slices of `slice_seconds` per load."""

    def __init__(
        self,
        targets: Sequence[str],
        wires: Sequence[str],
        dialects: Sequence[str],
        loads: Sequence[str],
        slice_count: int,
        slice_seconds: float,
    ) -> None:
        self.targets = [load_target(name) for name in targets]
        _check_targets(self.targets)
        default_wires = [
            wire_name for wire_name in DEFAULT_WIRES if wire_name in self.targets[0].wires
        ] or self.targets[0].wires[:1]
        self._wires = _resolve_names("The wire", wires or default_wires, WIRE_NAMES)
        self._dialects = _resolve_names(
            "The dialect", dialects or self.targets[0].dialects[:1], list(DIALECTS)
        )
        self._loads = resolve_loads(loads or ["core"])
        self._slice_count = slice_count
        self._slice_seconds = slice_seconds
        self.benchmark = Benchmark(
            wireproof_version=version("wireproof"),
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            machine=resource_usage.describe_machine(),
            slices=slice_count,
            slice_seconds=slice_seconds,
        )
        self._warmed_paths: dict[Environment, set[tuple[str, str]]] = {}

    def run_benchmark(self, on_row: Callable[[int, int, Row], None]) -> None:
        """Fill `benchmark` row by row, calling `on_row` before each. An interrupt loses one row."""
        self.benchmark.isolated = self.targets[0].isolate and isolate_network()
        rows = list(self._list_rows())
        if not rows:
            raise SetupError(
                f"No target supports the wires {self._wires} with the dialects {self._dialects}."
            )
        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (max(soft_limit, _MIN_DESCRIPTOR_LIMIT), hard_limit)
            )
        # A garbage collection pause in this process would be measured as gateway latency.
        gc.freeze()
        gc.set_threshold(200_000)
        uvloop.run(self._measure_rows(rows, on_row))

    def _is_supported(self, target: Target, row: Row) -> bool:
        connects_to_vendor = row.wire.name.startswith(tuple(target.namespace_only))
        return (
            target.has_pair(row.wire.name, row.dialect.name)
            and row.load.needs in row.wire.capabilities & ~row.dialect.missing_capabilities
            and (self.benchmark.isolated or not connects_to_vendor)
        )

    def _list_rows(self) -> Iterator[Row]:
        for load in sorted(self._loads, key=_get_load_order):
            rows = [
                Row(load, get_wire(wire), DIALECTS[dialect])
                for dialect in self._dialects
                for wire in self._wires
            ]
            rows = [
                row
                for row in rows
                if any(self._is_supported(target, row) for target in self.targets)
            ]
            yield from rows[:1] if load.method is Method.START else rows

    async def _measure_rows(
        self, rows: Sequence[Row], on_row: Callable[[int, int, Row], None]
    ) -> None:
        benchmark = self.benchmark
        async with AsyncExitStack() as stack:
            environments = []
            for target in self.targets:
                plans = [RoutePlan(get_wire(name)) for name in target.wires]
                environments.append(
                    await stack.enter_async_context(start_environment(target, plans, Replayer))
                )
                benchmark.targets[target.name] = await get_target_version(environments[-1])
            for index, row in enumerate(rows):
                on_row(index, len(rows), row)
                supported_environments = [
                    environment
                    for environment in environments
                    if self._is_supported(environment.target, row)
                ]
                benchmark.results += await self._measure_row(row, supported_environments)
                _set_ratios(benchmark.results, self.targets[0].name)
        benchmark.complete = True

    async def _warm_up(self, environment: Environment, row: Row) -> None:
        paths, path = (
            self._warmed_paths.setdefault(environment, set()),
            (row.wire.name, row.dialect.name),
        )
        if path not in paths:
            fraction = _LATER_WARMUP_FRACTION if paths else 1
            for name, max_requests, slice_count in _WARMUP_LOADS:
                traffic = Traffic(environment, LOADS[name], row.wire, row.dialect)
                await warm_up(
                    traffic, fraction * max_requests, fraction * slice_count * self._slice_seconds
                )
            paths.add(path)

    async def _measure_row(self, row: Row, environments: Sequence[Environment]) -> list[Result]:
        procedure = PROCEDURES[row.load.method]
        samples: dict[Traffic, list[Sample]] = {}
        for environment in environments:
            if environment.describe_exit():
                await environment.restart()
                self._warmed_paths.pop(environment, None)
            if not procedure.restarts:
                await self._warm_up(environment, row)
            samples[Traffic(environment, row.load, row.wire, row.dialect)] = []
        traffic_order = list(samples)
        slice_count = min(self._slice_count, procedure.max_slices or self._slice_count)
        for _ in range(procedure.warmup_slices + slice_count):
            for traffic in traffic_order:
                if not traffic.failures:
                    samples[traffic].append(await procedure.measure(traffic, self._slice_seconds))
                    gc.collect()
            traffic_order.reverse()  # so that a drift in machine speed favors no target
        return [
            Result(
                traffic.environment.target.name,
                row.load.name,
                row.wire.name,
                row.dialect.name,
                traffic.verified_count,
                dict(traffic.failures.most_common()),
                {}
                if traffic.failures
                else summarize_samples(traffic_samples[procedure.warmup_slices :]),
            )
            for traffic, traffic_samples in samples.items()
        ]


def _set_ratios(results: Sequence[Result], base_target: str) -> None:
    results_by_key = {(result.target, *result.row): result for result in results}
    for result in results:
        if result.target != base_target:
            for figure, ratio in compute_ratios(
                result, results_by_key.get((base_target, *result.row))
            ):
                figure.ratio = ratio
        if result.load.endswith(TENFOLD_SUFFIX):
            unscaled_key = (
                result.target,
                result.load.removesuffix(TENFOLD_SUFFIX),
                result.wire,
                result.dialect,
            )
            for figure, ratio in compute_ratios(result, results_by_key.get(unscaled_key)):
                figure.growth = ratio
