"""SIGINT, SIGTERM and SIGHUP stop the gateway and remove the temporary directory."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from conformance.tests.reports.samples import build_environment

# A gateway that writes its pid and never becomes ready.
TARGET_FIELDS = {
    "name": "stalled",
    "command": ["sh", "-c", 'echo $$ > "$HOME/pid" && exec sleep 60'],
    "url": "http://127.0.0.1:{{ port }}/v1",
    "model": "m",
    "wires": ["openai-chat"],
}


def wait_for_gateway_pid(process, temporary_directory):
    while process.poll() is None:
        for path in temporary_directory.glob("*/pid"):
            if text := path.read_text():
                return int(text)
        time.sleep(0.05)
    pytest.fail(f"wireproof exited with status {process.returncode} before launching the gateway")


@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("args", ["run -k basics.text", "fuzz", "bench"])
def test_signal_stops_gateway_and_removes_temporary_directory(tmp_path, args, signal_name):
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in TARGET_FIELDS.items())
    Path("target.toml").write_text("".join(lines))
    temporary_directory = tmp_path / "tmp"
    temporary_directory.mkdir()
    signal_number = signal.Signals[signal_name]

    with subprocess.Popen(
        [sys.executable, "-m", "conformance", *args.split(), "target.toml"],
        env=build_environment(TMPDIR=str(temporary_directory)),
        # A background shell or nohup passes on an ignored signal.
        preexec_fn=lambda: signal.signal(signal_number, signal.SIG_DFL),
    ) as process:
        gateway_pid = wait_for_gateway_pid(process, temporary_directory)
        process.send_signal(signal_number)

    assert list(temporary_directory.iterdir()) == []
    assert not psutil.pid_exists(gateway_pid)
    assert process.returncode == 128 + signal_number
