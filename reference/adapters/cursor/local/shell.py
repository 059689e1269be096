"""The built-in executor's shells."""

import time
from asyncio.subprocess import Process

from reference.adapters.cursor.local import local_pb2 as pb
from reference.adapters.cursor.local.jobs import Job
from reference.adapters.cursor.local.processes import Processes

_DEFAULT_TIMEOUT_MS = 120_000


class Shells:
    """The handlers of shell exec requests, and the background shells of one turn."""

    def __init__(self, processes: Processes) -> None:
        self._processes = processes
        self._background_processes: dict[int, Process] = {}
        self.handlers: dict[str, Job] = {
            "shell": self._run_shell,
            "shell_stream": self._stream_shell,
            "background_shell": self._spawn_shell,
            "shell_stdin": self._write_stdin,
        }

    async def _run_shell(self, request: pb.Shell) -> list[pb.Result]:
        return [pb.Result(shell=_build_result(await self._execute_command(request)))]

    async def _stream_shell(self, request: pb.Shell) -> list[pb.Result]:
        """Run `request`. Only the model reads the events, so they are sent after it exits."""
        outcome = await self._execute_command(request)
        events = [
            pb.ShellEvent(start=pb.Nothing()),
            pb.ShellEvent(stdout=pb.ShellEvent.Output(text=outcome.stdout)),
            pb.ShellEvent(stderr=pb.ShellEvent.Output(text=outcome.stderr)),
            pb.ShellEvent(
                exit=pb.ShellEvent.Exit(code=outcome.exit_code, directory=request.directory)
            ),
        ]
        return [
            *(pb.Result(shell_stream=event) for event in events),
            pb.Result(shell=_build_result(outcome)),
        ]

    async def _execute_command(self, request: pb.Shell) -> pb.ShellResult.Outcome:
        started_at = time.monotonic()
        timeout_ms = request.timeout_ms if request.timeout_ms > 0 else _DEFAULT_TIMEOUT_MS
        process_result = await self._processes.run_command(
            request.command, request.directory, timeout_ms
        )
        return pb.ShellResult.Outcome(
            command=request.command,
            directory=request.directory,
            exit_code=process_result.exit_code,
            stdout=process_result.stdout,
            stderr=process_result.stderr,
            milliseconds=int((time.monotonic() - started_at) * 1000),
        )

    async def _spawn_shell(self, request: pb.Shell) -> list[pb.Result]:
        process = await self._processes.start_process(request.command, request.directory)
        shell_id = len(self._background_processes) + 1
        self._background_processes[shell_id] = process
        success = pb.SpawnResult.Success(
            shell_id=shell_id, command=request.command, directory=request.directory, pid=process.pid
        )
        return [pb.Result(background_shell=pb.SpawnResult(success=success))]

    async def _write_stdin(self, request: pb.Stdin) -> list[pb.Result]:
        process = self._background_processes.get(request.shell_id)
        if process is None or process.stdin is None or process.stdin.is_closing():
            raise ValueError(f"No shell {request.shell_id} is running.")
        process.stdin.write(request.text.encode())
        await process.stdin.drain()
        success = pb.StdinResult.Success(shell_id=request.shell_id)
        return [pb.Result(shell_stdin=pb.StdinResult(success=success))]


def _build_result(outcome: pb.ShellResult.Outcome) -> pb.ShellResult:
    return pb.ShellResult(failure=outcome) if outcome.exit_code else pb.ShellResult(success=outcome)
