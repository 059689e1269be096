"""The measurement procedure of each load type. One call measures one slice."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

import psutil

from conformance.bench import resource_usage
from conformance.bench.loads import Method
from conformance.bench.model import Measure, Sample
from conformance.bench.replayer import Replayer
from conformance.bench.traffic import Traces, Traffic

# Includes work that a gateway defers until after the response.
_DEFERRED_WORK_DELAY_SECONDS = 0.05
# Allows connections to close.
_IDLE_DURATION_SECONDS = 1.0
_SOAK_BATCH_COUNT = 25
_MIN_FIRST_TOKEN_SAMPLES = 3


async def warm_up(traffic: Traffic, max_requests: float, duration_seconds: float) -> None:
    """Send `traffic` until `max_requests` or `duration_seconds` is reached."""
    deadline = time.monotonic() + duration_seconds
    async with traffic.open_session():
        await traffic.run_workers(
            lambda started_count: started_count < max_requests and time.monotonic() < deadline
        )


async def _measure_cpu(
    traffic: Traffic, should_continue: Callable[[int], bool]
) -> tuple[Traces, Sample]:
    async with traffic.open_session():
        start_cpu_seconds = resource_usage.get_cpu_seconds(traffic.processes)
        traces = await traffic.run_workers(should_continue)
        await asyncio.sleep(_DEFERRED_WORK_DELAY_SECONDS)
        used_cpu_seconds = resource_usage.get_cpu_seconds(traffic.processes) - start_cpu_seconds
    return traces, {Measure.CPU: 1000 * used_cpu_seconds / len(traces)}


async def measure_saturation(traffic: Traffic, duration_seconds: float) -> Sample:
    """Measure CPU time per request while `traffic` runs for `duration_seconds`."""
    deadline = time.monotonic() + duration_seconds
    traces, sample = await _measure_cpu(traffic, lambda started_count: time.monotonic() < deadline)
    traffic.verify_traces(traces)
    return sample


def _compute_delta_latencies(traces: Traces) -> Sample:
    latencies_ms = sorted(
        1000 * (arrival_time - write_time)
        for worker, trace in traces
        for write_time, arrival_time in zip(
            trace.write_times, trace.get_arrival_times(worker.deltas), strict=False
        )
    )
    quantiles = {Measure.LATENCY: 0.5, Measure.P99_LATENCY: 0.99} if latencies_ms else {}
    return {
        measure: latencies_ms[int(quantile * (len(latencies_ms) - 1))]
        for measure, quantile in quantiles.items()
    }


async def measure_paced_streams(traffic: Traffic, duration_seconds: float) -> Sample:
    """Measure CPU time and delta latency with one paced stream per worker of `traffic`."""
    traces, sample = await _measure_cpu(traffic, lambda started_count: False)
    traffic.verify_traces(traces)
    return sample | _compute_delta_latencies(traces)


async def measure_first_token(traffic: Traffic, duration_seconds: float) -> Sample:
    """Measure the first-token latency of `traffic`, minus that of a direct request."""
    (worker,) = traffic.workers
    traces: Traces = []
    direct_latencies: list[float] = []
    deadline = time.monotonic() + duration_seconds
    async with traffic.open_session():
        while len(traces) < _MIN_FIRST_TOKEN_SAMPLES or time.monotonic() < deadline:
            traces.append((worker, await traffic.send_request(worker)))
            direct_trace = await traffic.send_direct_request(worker)
            direct_latencies.append(direct_trace.reads[0][1] - direct_trace.start_time)
    traffic.verify_traces(traces)
    latencies = [
        arrival_time - trace.start_time
        for _, trace in traces
        for arrival_time in trace.get_arrival_times(worker.deltas[:1])
    ]
    if not latencies:
        return {}
    return {
        Measure.FIRST_TOKEN: 1000
        * (statistics.median(latencies) - statistics.median(direct_latencies))
    }


async def measure_startup(traffic: Traffic, duration_seconds: float) -> Sample:
    """Measure the startup of the gateway of `traffic`.

    The server is the largest process. The time before its creation is attributed to a launcher.
    """
    environment = traffic.environment
    await environment.restart()
    processes = traffic.processes
    server = max(processes, key=lambda process: resource_usage.get_memory_mib([process]))
    launcher_seconds = server.create_time() - min(map(psutil.Process.create_time, processes))
    sample = {
        Measure.START: 1000 * environment.startup_duration_seconds,
        Measure.SERVER_START: 1000 * (environment.startup_duration_seconds - launcher_seconds),
        Measure.IDLE_MEMORY: resource_usage.get_memory_mib(processes),
        Measure.SERVER_IDLE_MEMORY: resource_usage.get_memory_mib([server]),
    }
    async with traffic.open_session():
        start_time = time.perf_counter()
        traces = await traffic.run_workers()
        sample[Measure.FIRST_RESPONSE] = 1000 * (time.perf_counter() - start_time)
    traffic.verify_traces(traces)
    return sample | {Measure.USED_MEMORY: resource_usage.get_memory_mib(traffic.processes)}


async def measure_concurrent_streams(traffic: Traffic, duration_seconds: float) -> Sample:
    """Restart the gateway, and measure peak memory and stream count under `traffic`."""
    provider = traffic.environment.provider
    assert isinstance(provider, Replayer)
    await traffic.environment.restart()
    provider.max_stream_count = 0
    sample, peak_mib = await resource_usage.track_peak_memory(
        traffic.processes, measure_paced_streams(traffic, duration_seconds)
    )
    return sample | {Measure.PEAK_MEMORY: peak_mib, Measure.STREAMS: provider.max_stream_count}


async def measure_soak(traffic: Traffic, duration_seconds: float) -> Sample:
    """Measure memory and file descriptors before and after a long run of `traffic`."""
    batch_size = traffic.load.request_count // _SOAK_BATCH_COUNT

    async def measure_after_batches(batch_count: int) -> tuple[float, float]:
        for _ in range(batch_count):
            if not traffic.failures:
                async with traffic.open_session():
                    traffic.verify_traces(
                        await traffic.run_workers(lambda started_count: started_count < batch_size)
                    )
        await asyncio.sleep(_IDLE_DURATION_SECONDS)
        return resource_usage.get_memory_mib(traffic.processes), resource_usage.count_descriptors(
            traffic.processes
        )

    await traffic.environment.restart()
    warm_memory, warm_descriptors = await measure_after_batches(1)
    final_memory, final_descriptors = await measure_after_batches(_SOAK_BATCH_COUNT)
    return {
        Measure.WARM_MEMORY: warm_memory,
        Measure.FINAL_MEMORY: final_memory,
        Measure.WARM_DESCRIPTORS: warm_descriptors,
        Measure.FINAL_DESCRIPTORS: final_descriptors,
    }


@dataclass(frozen=True)
class Procedure:
    """How to measure a load. The first `warmup_slices` are discarded, and `max_slices` is a cap."""

    measure: Callable[[Traffic, float], Awaitable[Sample]]
    warmup_slices: int = 0
    max_slices: int | None = None
    restarts: bool = False


PROCEDURES: Mapping[Method, Procedure] = {
    Method.START: Procedure(measure_startup, restarts=True),
    Method.SATURATION: Procedure(measure_saturation, warmup_slices=2),
    Method.FIRST_TOKEN: Procedure(measure_first_token, warmup_slices=1),
    Method.PACED: Procedure(measure_paced_streams, max_slices=3),
    Method.CONCURRENT_STREAMS: Procedure(measure_concurrent_streams, max_slices=1, restarts=True),
    Method.SOAK: Procedure(measure_soak, max_slices=1, restarts=True),
}
