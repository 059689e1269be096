"""Runs a program, and terminates it and its descendants when standard input closes.

The suite holds the other end of that pipe, so no process outlives it, even after a crash. The first
input line is JSON with the command, environment and directory. The program's pid is printed.
"""

import ctypes
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress

lazy import psutil

_SET_CHILD_SUBREAPER = 36
_GRACE_PERIOD_SECONDS = 2


def main() -> None:
    """Start the program, and terminate its process tree at the end of standard input."""
    if sys.platform == "linux":
        # Orphans are reparented to this process, so a daemonized program is still found.
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1)
    launch_spec = json.loads(sys.stdin.readline())
    try:
        program = subprocess.Popen(**launch_spec, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    except OSError as error:
        sys.exit(f"{launch_spec['args'][0]}: {error.strerror}")
    print(program.pid, flush=True)
    threading.Thread(target=_report_exit, args=(program,), daemon=True).start()
    sys.stdin.read()
    _terminate_descendants()


def _report_exit(program: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        os.write(sys.stdout.fileno(), f"{program.wait()}\n".encode())


def _terminate_descendants() -> None:

    for send_signal in (psutil.Process.terminate, psutil.Process.kill, psutil.Process.kill):
        descendants = psutil.Process().children(recursive=True)
        for process in descendants:
            with suppress(psutil.NoSuchProcess):
                send_signal(process)
        psutil.wait_procs(descendants, timeout=_GRACE_PERIOD_SECONDS)


if __name__ == "__main__":
    main()
