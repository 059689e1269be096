"""Resource usage of a gateway's processes, and a description of the machine."""

import asyncio
import os
import platform
import re
import sys
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from pathlib import Path

import psutil

MIB = 1 << 20
_SAMPLING_INTERVAL_SECONDS = 0.05


def _sum_over_processes(
    processes: Iterable[psutil.Process], read_metric: Callable[[psutil.Process], float]
) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.Error, OSError):  # the process exited after it was listed
            total += read_metric(process)
    return total


def _get_process_cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    process_seconds = times.user + times.system
    if sys.platform == "linux":
        # `cpu_times` has a resolution of 10 ms. This is the clock id of clock_getcpuclockid(3).
        process_seconds = time.clock_gettime((~process.pid << 3) | 2)
    return process_seconds + times.children_user + times.children_system


def get_cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    """Return the total CPU time of `processes` and their terminated children."""
    return _sum_over_processes(processes, _get_process_cpu_seconds)


def get_memory_mib(processes: Iterable[psutil.Process]) -> float:
    """Return the total resident memory of `processes`."""
    return _sum_over_processes(processes, lambda process: process.memory_info().rss) / MIB


def count_descriptors(processes: Iterable[psutil.Process]) -> float:
    """Return the number of file descriptors that `processes` have open."""
    return _sum_over_processes(processes, psutil.Process.num_fds)


async def track_peak_memory[T](
    processes: list[psutil.Process], awaitable: Awaitable[T]
) -> tuple[T, float]:
    """Await `awaitable`, and return its result and the peak memory of `processes` in MiB."""
    task, peak_mib = asyncio.ensure_future(awaitable), 0.0
    while not task.done():
        await asyncio.wait([task], timeout=_SAMPLING_INTERVAL_SECONDS)
        peak_mib = max(peak_mib, get_memory_mib(processes))
    return task.result(), peak_mib


def describe_machine() -> str:
    """Describe the processor, memory, operating system and Python version."""
    processor = platform.machine()
    with suppress(OSError):
        if match := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            processor = match[1]
    memory_gib = psutil.virtual_memory().total >> 30
    system = f"{platform.system()}, Python {platform.python_version()}"
    return f"{os.cpu_count()} cores of {processor}, {memory_gib} GiB, {system}"
