"""Runs the real Codex CLI against a scripted Responses server, with no gateway in between."""

import json
import os
import shutil
import subprocess
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from conformance.model.http import Response
from conformance.targets.namespace import isolate_network

requires_codex = pytest.mark.skipif(
    not shutil.which("codex"), reason="needs Codex CLI on PATH; `tox -e codex` installs it"
)

CONFIG = """
model = {model}
model_provider = "gateway"
approval_policy = "never"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
model_auto_compact_token_limit = 80000
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"

[features]
plugins = false
remote_plugin = false
apps = false
daemon_auto_start = false
daemon_updates = false
shell_snapshot = false

[model_providers.gateway]
name = "{provider_name}"
base_url = "{url}"
env_key = "GATEWAY_KEY"
wire_api = "responses"
"""
OPTIONS = ("--skip-git-repo-check", "--ephemeral", "-s", "workspace-write", "-o", "last.txt")
SINGLE_RETRY = "request_max_retries = 1\nstream_max_retries = 1\n"
# The server pauses for `PAUSE_DURATION_SECONDS` where a response body contains this marker.
PAUSE_MARKER = b"<pause>"
PAUSE_DURATION_SECONDS = 0.2


@dataclass
class CodexRun:
    """The observed result of one `codex exec`."""

    exit_status: int
    requests: list[dict]
    upgrade_count: int
    events: list[dict]
    directory: Path

    @property
    def final_text(self):
        path = self.directory / "last.txt"
        return path.read_text() if path.exists() else ""

    @property
    def error_message(self):
        failures = (event for event in self.events if event["type"] == "turn.failed")
        return "".join(event["error"]["message"] for event in failures)


class _RequestHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # a WebSocket handshake requires it

    def do_GET(self):
        self.server.upgrade_count += 1
        self.send_error(self.server.upgrade_status)

    def do_POST(self):
        requests, responses = self.server.requests, self.server.responses
        response = responses[min(len(requests), len(responses) - 1)]
        requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        self.send_response(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.send_header("connection", "close")
        self.end_headers()
        first_chunk, *other_chunks = response.body.split(PAUSE_MARKER)
        try:
            self.wfile.write(first_chunk)
            for chunk in other_chunks:
                time.sleep(PAUSE_DURATION_SECONDS)
                self.wfile.write(chunk)
        except ConnectionError:
            self.close_connection = True

    def log_message(self, *_):
        """Disable the access log."""


def require_isolation():
    """Enter a loopback-only network namespace, or skip the test."""
    if not isolate_network():
        pytest.skip("Codex makes outbound connections, and no network namespace is available")


def run_codex(
    home,
    *responses,
    model="gpt-5.5",
    provider_name="gateway",
    config=SINGLE_RETRY,
    upgrade_status=426,
):
    """Run one task in `home`. The server sends `responses` in order, and repeats the last.

    `config` is appended to the provider's table. A WebSocket upgrade receives `upgrade_status`.
    """
    require_isolation()
    directory = home / "work"
    directory.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), _RequestHandler) as server:
        server.requests, server.responses = [], responses
        server.upgrade_count, server.upgrade_status = 0, upgrade_status
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        (home / "config.toml").write_text(
            CONFIG.format(model=json.dumps(model), provider_name=provider_name, url=url) + config
        )
        env = {"PATH": os.environ["PATH"], "GATEWAY_KEY": "dummy"}
        try:
            process = subprocess.run(
                ["codex", "exec", "--json", *OPTIONS, "--", "Do the task."],
                env=env | {"HOME": str(home), "CODEX_HOME": str(home)},
                cwd=directory,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=120,
                check=False,
            )
        finally:
            server.shutdown()
    events = [json.loads(line) for line in process.stdout.splitlines()]
    return CodexRun(process.returncode, server.requests, server.upgrade_count, events, directory)


def encode_events(*events):
    """Encode `events` as SSE. A `bytes` element is copied unchanged."""
    return b"".join(
        event if isinstance(event, bytes) else f"data: {json.dumps(event)}\n\n".encode()
        for event in events
    )


def build_stream(*events):
    """Build a status-200 response that contains `events`."""
    return Response(200, {"content-type": "text/event-stream"}, encode_events(*events))


def build_http_error(status, code=None, headers=None, **fields):
    """Build an OpenAI error response with `status`, `code` and the error `fields`."""
    body = json.dumps({"error": {"message": "Rejected.", "code": code, **fields}}).encode()
    return Response(status, {"content-type": "application/json", **(headers or {})}, body)


def build_done_event(item):
    """Build the `output_item.done` event of `item`."""
    return {"type": "response.output_item.done", "item": item}


def build_message(text="Answer.", **fields):
    """Build an assistant message item with `text`, overridden by `fields`."""
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "content": content} | fields


def build_call(**fields):
    """Build a shell call item that appends a line to `calls.txt`, overridden by `fields`."""
    arguments = json.dumps({"cmd": "echo called >> calls.txt", "login": False})
    call = {"call_id": "call_1", "name": "exec_command", "arguments": arguments}
    return {"type": "function_call", **call} | fields


def build_terminal_event(status="completed", /, **fields):
    """Build the terminal event for `status`, with `fields` in its response."""
    return {"type": f"response.{status}", "response": {"id": "resp_1", **fields}}


def build_failed_event(code):
    """Build a `response.failed` event with the error `code`."""
    return build_terminal_event("failed", error={"code": code, "message": "Rejected."})


def build_completed_stream(*items, **fields):
    """Build a stream of the done `items`, and a completed response with `fields`."""
    return build_stream(*map(build_done_event, items), build_terminal_event(**fields))
