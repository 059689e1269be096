"""Starts a copy of the reference from a fork server that has already imported its libraries."""

import asyncio
import json
import multiprocessing
import os
import resource
import sys
import tempfile
import threading
from collections import defaultdict
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path

import aiohttp
import psutil
from fastapi import FastAPI

CASE_HEADER = "x-mutation-case"
TRACE_FILE = "trace.jsonl"
_LIBRARIES = ["click", "h2.connection", "msgspec", "uvicorn", "uvloop"]
_FORK_CONTEXT = multiprocessing.get_context("forkserver")
_FORK_CONTEXT.set_forkserver_preload([__name__, "google.protobuf.internal.builder", *_LIBRARIES])
# A mutant may loop or allocate without bound.
_MUTANT_LIMITS = {resource.RLIMIT_CPU: 30, resource.RLIMIT_DATA: 2 << 30}


class ForkedProcess:
    """A replacement for the suite's `Process`. `command[0]` is the directory of the copy to run."""

    def __init__(self, command, env, directory, log_file):
        self._arguments = (command, env, directory, log_file)
        self._log_file = log_file
        self._child = None

    async def start(self):
        self._log_file.touch()
        self._child = _FORK_CONTEXT.Process(target=_run_gateway, args=self._arguments, daemon=True)
        self._child.start()
        self.exited = asyncio.create_task(self._wait_for_exit())

    async def _wait_for_exit(self):
        loop, exit_event = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(self._child.sentinel, exit_event.set)
        await exit_event.wait()
        loop.remove_reader(self._child.sentinel)
        return self._child.exitcode

    async def stop(self):
        descendants = []
        with suppress(psutil.NoSuchProcess):
            descendants = psutil.Process(self._child.pid).children(recursive=True)
        self._child.terminate()
        await asyncio.wait([self.exited], timeout=10)
        for process in (self._child, *descendants):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        await self.exited

    @property
    def has_exited(self):
        return self.exited.done()

    def read_log(self):
        return self._log_file.read_text(errors="replace")

    read_log_tail = read_log


def _run_gateway(command, env, directory, log_file):
    copy_directory, *arguments = command
    with log_file.open("ab") as log:
        for descriptor in (1, 2):
            os.dup2(log.fileno(), descriptor)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(directory)
    tempfile.tempdir = None
    # aiohttp loaded its CA certificates at import, before this run's CA was generated.
    aiohttp.connector._SSL_CONTEXT_VERIFIED.set_default_verify_paths()
    sys.path.insert(0, copy_directory)
    trace_file = Path(copy_directory, TRACE_FILE)
    if trace_file.exists():
        coverage = _start_tracing(f"{copy_directory}/")
    else:
        for resource_type, limit in _MUTANT_LIMITS.items():
            resource.setrlimit(resource_type, (limit, limit))
    from reference.cli import main

    main(arguments, standalone_mode=False)
    if trace_file.exists():
        rows = [
            (path.removeprefix(f"{copy_directory}/"), line_number, [*cases])
            for (path, line_number), cases in coverage.items()
        ]
        with trace_file.open("a") as file:
            print(json.dumps(rows), file=file)


def _is_in_callback():
    """Return whether a protocol callback is running.

    Callbacks of a shared connection serve every case, but have the context of the case that
    connected.
    """
    try:
        return asyncio.current_task() is None
    except RuntimeError:  # a worker thread, which serves one case
        return False


def _start_tracing(copy_directory):
    """Start tracing `copy_directory`, and return a live map of (file, line) to case indexes.

    The index None matches any case.
    """
    case_index = ContextVar("case", default=None)
    coverage = defaultdict(set)
    traced_prefixes = (
        f"{copy_directory}reference/adapters/",
        f"{copy_directory}reference/pipeline/bridge.py",
    )

    def trace_line(frame, event, argument):
        coverage[frame.f_code.co_filename, frame.f_lineno].add(
            None if _is_in_callback() else case_index.get()
        )
        return trace_line

    def trace_call(frame, event, argument):
        return trace_line if frame.f_code.co_filename.startswith(traced_prefixes) else None

    original_call = FastAPI.__call__

    async def call_with_case_index(app, scope, receive, send):
        label = dict(scope.get("headers", ())).get(CASE_HEADER.encode())
        case_index.set(label and int(label))
        await original_call(app, scope, receive, send)

    FastAPI.__call__ = call_with_case_index
    threading.settrace(trace_call)
    sys.settrace(trace_call)
    return coverage
