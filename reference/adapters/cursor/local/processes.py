"""Shell commands, each in its own process group."""

import asyncio
import os
import signal
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Mapping
from contextlib import suppress

from msgspec import Struct

from reference.model.limits import MIB

MAX_OUTPUT_BYTES = MIB
# Only these are inherited, because the proxy's environment contains providers' keys.
_INHERITED_VARIABLES = (
    "HOME",
    "LANG",
    "LOGNAME",
    "PATH",
    "SHELL",
    "TERM",
    "TMPDIR",
    "USER",
    "DISPLAY",
)


class ProcessResult(Struct, frozen=True):
    """The exit code and output of a finished command."""

    exit_code: int
    stdout: str
    stderr: str


class Processes:
    """The running commands of one turn."""

    def __init__(self) -> None:
        self._processes: set[Process] = set()

    async def start_process(
        self, command: str, cwd: str | None, env: Mapping[str, str] = {}, output: int = DEVNULL
    ) -> Process:
        """Start the shell `command` in `cwd`, with `env` added to the inherited variables."""
        inherited_env = {
            name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ
        }
        process = await asyncio.create_subprocess_shell(
            command,
            cwd=cwd or None,
            env={**inherited_env, **env},
            stdin=PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        self._processes.add(process)
        return process

    async def run_command(
        self,
        command: str,
        cwd: str | None,
        timeout_ms: int,
        *,
        env: Mapping[str, str] = {},
        stdin: bytes = b"",
        max_output_bytes: int = MAX_OUTPUT_BYTES,
    ) -> ProcessResult:
        """Run `command` to completion. Raises `TimeoutError` after `timeout_ms`."""
        process = await self.start_process(command, cwd, env, PIPE)
        assert process.stdin and process.stdout and process.stderr
        try:
            if not process.stdin.is_closing():
                process.stdin.write(stdin)
                process.stdin.close()
            async with asyncio.timeout(timeout_ms / 1000):
                stdout, stderr, exit_code = await asyncio.gather(
                    _drain_pipe(process.stdout, max_output_bytes),
                    _drain_pipe(process.stderr, max_output_bytes),
                    process.wait(),
                )
        except TimeoutError:
            raise TimeoutError(f"The command was stopped after {timeout_ms} ms.") from None
        finally:
            self._kill_process(process)
        return ProcessResult(exit_code if exit_code >= 0 else 128 - exit_code, stdout, stderr)

    def kill_processes(self) -> None:
        """Kill the process group of every running command."""
        for process in list(self._processes):
            self._kill_process(process)

    def _kill_process(self, process: Process) -> None:
        self._processes.discard(process)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


async def _drain_pipe(pipe: asyncio.StreamReader, max_output_bytes: int) -> str:
    buffer = bytearray()
    while data := await pipe.read(64 * 1024):
        buffer += data[: max_output_bytes - len(buffer)]
    return buffer.decode(errors="replace")
