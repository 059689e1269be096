"""A program run under the supervisor, with a minimal environment and a temporary home."""

import asyncio
import json
import os
import shutil
import site
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

from conformance.model.errors import SetupError

_SUPERVISOR_PATH = Path(__file__).with_name("supervisor.py")
_LOG_TAIL_LINES = 25


def get_search_path() -> str:
    """Return PATH plus wireproof's scripts directory, even if its virtualenv is not active."""
    return os.pathsep.join([os.environ.get("PATH", os.defpath), sysconfig.get_path("scripts")])


def build_safe_environment(home: Path, proxy: str, ca_file: Path) -> dict[str, str]:
    """Build an environment that inherits only PATH, uses `proxy` and trusts `ca_file`."""
    proxy_variables = {"https_proxy": proxy, "http_proxy": proxy, "no_proxy": "127.0.0.1,localhost"}
    ca_variables = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
    return {
        "PATH": get_search_path(),
        "HOME": str(home),
        "TMPDIR": str(home),
        "LANG": "C.UTF-8",
        # Programs from `pip install --user` would look for their code in the new home.
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONUNBUFFERED": "1",
        "DO_NOT_TRACK": "1",
        "NO_GCE_CHECK": "true",
        # A credentials path, even a missing one, stops Google's libraries querying the metadata
        # server.
        "GOOGLE_APPLICATION_CREDENTIALS": str(home / "google-credentials.json"),
        "AWS_EC2_METADATA_DISABLED": "true",
        **proxy_variables,
        **{name.upper(): value for name, value in proxy_variables.items()},
        **dict.fromkeys(ca_variables, str(ca_file)),
    }


class Process:
    """A supervised program. `exited` resolves to its exit status."""

    exited: asyncio.Task[int]
    pid: int

    def __init__(
        self, command: Sequence[str], env: Mapping[str, str], directory: Path, log_file: Path
    ) -> None:
        program = str(directory / command[0]) if os.sep in command[0] else command[0]
        executable = shutil.which(program, path=env["PATH"])
        if not executable:
            raise SetupError(f"The program {command[0]} was not found. Install it, or fix PATH.")
        args = [os.path.abspath(executable), *command[1:]]  # noqa: PTH100 - keep symlinks
        self._launch_spec = json.dumps({"args": args, "env": dict(env), "cwd": str(directory)})
        self._log_file = log_file
        self._supervisor: asyncio.subprocess.Process | None = None

    async def start(self) -> None:
        """Start the program under a new supervisor."""
        pipe = asyncio.subprocess.PIPE
        with self._log_file.open("ab") as log:
            # A separate session keeps Ctrl-C from killing the supervisor before its cleanup.
            supervisor = self._supervisor = await asyncio.create_subprocess_exec(
                sys.executable, "-P", _SUPERVISOR_PATH, stdin=pipe, stdout=pipe, stderr=log,
                start_new_session=True,
            )  # fmt: skip
        assert supervisor.stdin and supervisor.stdout
        supervisor.stdin.write(f"{self._launch_spec}\n".encode())
        self.pid = await _read_integer(supervisor.stdout)
        self.exited = asyncio.create_task(_read_integer(supervisor.stdout))

    async def stop(self) -> None:
        """Terminate the program and its descendants, and wait for the supervisor to exit."""
        if self._supervisor and self._supervisor.stdin:
            self._supervisor.stdin.close()
            await self._supervisor.wait()

    @property
    def has_exited(self) -> bool:
        """Whether the program has exited. Exit status 0 with a live daemon does not count."""
        if not self._supervisor or not self.exited.done():
            return False
        return self.exited.result() != 0 or not self.list_processes()

    def list_processes(self) -> list[psutil.Process]:
        """Return the program's process and all of its descendants."""
        return (
            psutil.Process(self._supervisor.pid).children(recursive=True)
            if self._supervisor
            else []
        )

    def get_log_size(self) -> int:
        """Return the size of the program's output so far, in bytes."""
        return self._log_file.stat().st_size

    def read_log(self, start_offset: int = 0) -> str:
        """Return the program's output so far, from the byte `start_offset`."""
        with self._log_file.open("rb") as log:
            log.seek(start_offset)
            return log.read().decode(errors="replace")

    def read_log_tail(self) -> str:
        """Return the last lines of the program's output, formatted for an error message."""
        lines = [f"  {line[:400]}" for line in self.read_log().splitlines()[-_LOG_TAIL_LINES:]]
        return "\n".join(["The end of its log:", *lines]) if lines else "Its log is empty."


async def _read_integer(stream: asyncio.StreamReader) -> int:
    return int(await stream.readline() or -1)
