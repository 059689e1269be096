"""`wireproof mock`, and `wireproof record` through real mitmproxy."""

import asyncio
import json
import re
import shutil
import signal
import subprocess
from contextlib import asynccontextmanager
from itertools import groupby

import httpx
import pytest

from conformance.model.conversation import Prompt, assistant, user
from conformance.model.script import Canned, Ending
from conformance.recording.cassette import End, get_chunk_data
from conformance.recording.files import load_cassette
from conformance.recording.mock import Mock
from conformance.recording.recordings import load_recordings
from conformance.recording.session import ProviderSettings, run_reference_proxy, send_prompt
from conformance.targets.process import get_search_path
from conformance.tests.recording.samples import (
    SSE_HEADERS,
    WIREPROOF_COMMAND,
    build_exchange,
    build_request_body,
    build_stream,
    dump_as_cassette,
    invoke_cli,
    run_replay,
    write_file,
)
from conformance.upstream.playback import send_response
from conformance.upstream.server import Server
from conformance.wires import get_wire

API_KEY = "dummy-Key-0123456789"
# A bidirectional provider requests the history one blob at a time.
HISTORY = [user("Hello."), assistant("Good day.")]
needs_mitmproxy = pytest.mark.skipif(
    not shutil.which("mitmdump", path=get_search_path()), reason="mitmdump is not on PATH"
)


@asynccontextmanager
async def run_server_command(*args):
    """Run `wireproof` with `args`, yield the first URL that it prints, and stop it with SIGINT."""
    process = await asyncio.create_subprocess_exec(
        *WIREPROOF_COMMAND, *map(str, args), "--port", "0", stdout=subprocess.PIPE
    )
    try:
        startup_output = await asyncio.wait_for(process.stdout.readuntil(b"Ctrl-C stops."), 90)
        yield re.search(r"http://127\.0\.0\.1:\d+", startup_output.decode())[0]
    finally:
        process.send_signal(signal.SIGINT)
        remaining_output, _ = await process.communicate()
    assert process.returncode == 0, remaining_output
    assert API_KEY.encode() not in startup_output + remaining_output


@asynccontextmanager
async def run_tls_provider(directory):
    server = Server(Mock(lambda message: None).handle_request)
    server.authority.cert_pem.write_to_path(directory / "provider.pem")
    listener = await asyncio.get_running_loop().create_server(
        server._create_connection,
        "127.0.0.1",
        0,
        ssl=server._get_tls_context("127.0.0.1", http2=True),
    )
    async with server.listen():
        yield f"https://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    listener.close()


def build_record_args(directory):
    return ["record", "--out", directory / "out", "--name", "live", "--set", f"confdir={directory}"]


async def test_mock_serves_scenario_named_in_prompt():
    async with run_server_command("mock") as origin, httpx.AsyncClient(base_url=origin) as client:
        default_response, rate_limit_response, unknown_scenario_response = [
            await client.post("/v1/chat/completions", content=build_request_body(text))
            for text in ("Hello", "Hello mock:rate-limit", "mock:nothing")
        ]
        invalid_response = await client.post("/v1/messages", content=b"{}")

    assert (
        get_wire("openai-chat").parse_response(default_response.content).text.endswith("is Oslo.")
    )
    assert (
        rate_limit_response.status_code,
        unknown_scenario_response.status_code,
        invalid_response.status_code,
    ) == (429, 400, 400)


async def test_mock_selects_cassette_by_name_prompt_or_order(tmp_path):
    for name in ("one", "two"):
        write_file(
            tmp_path / f"{name}.yaml",
            dump_as_cassette(build_exchange(build_stream(name), body=build_request_body(name))),
        )
    args = ("mock", "--cassettes", tmp_path)

    async with run_server_command(*args) as origin, httpx.AsyncClient(base_url=origin) as client:
        bodies = [
            (await client.post("/v1/chat/completions", content=build_request_body(text))).content
            for text in ("Any", "Any", "two", "mock:two")
        ]

    assert bodies == [b"".join(build_stream(name)) for name in ("one", "two", "two", "two")]


@needs_mitmproxy
@pytest.mark.parametrize("mode", ["reverse", "regular"])
async def test_recorded_traffic_replays_against_reference(tmp_path, mode):
    trust_args = ["--set", f"ssl_verify_upstream_trusted_ca={tmp_path / 'provider.pem'}"]
    async with run_tls_provider(tmp_path) as provider:
        reverse_args = ["--reverse", provider] if mode == "reverse" else []
        async with run_server_command(
            *build_record_args(tmp_path), *trust_args, *reverse_args
        ) as recorder:
            url = recorder.replace("http:", "https:") if reverse_args else provider
            for wire, scenarios in (("anthropic", ["text", "cut"]), ("cursor", ["text"])):
                settings = ProviderSettings(get_wire(wire), url, get_wire(wire).model, API_KEY)
                proxy, ca_file = (
                    "direct" if reverse_args else recorder,
                    tmp_path / "mitmproxy-ca-cert.pem",
                )
                async with run_reference_proxy(settings, proxy, ca_file) as client:
                    for name in scenarios:
                        await send_prompt(
                            client, Prompt([*HISTORY, user(f"mock:{name}")]), settings
                        )

    complete_recording, truncated_recording, bidirectional_recording = sorted(
        load_recordings(tmp_path / "out"), key=lambda recording: recording.interaction.started
    )
    directions = [
        direction
        for direction, _ in groupby(
            entry.direction for entry in bidirectional_recording.interaction.timeline
        )
    ]
    assert len(get_chunk_data(complete_recording.interaction.split_chunks(), "response")) > 3
    assert (
        complete_recording.answer.text
        == bidirectional_recording.answer.text
        == "The capital of Norway is Oslo."
    )
    assert (truncated_recording.interaction.ending, truncated_recording.answer.text) == (
        End.TRUNCATED,
        "Delete every file exc",
    )
    assert bidirectional_recording.interaction.request.http_version == "2"
    assert directions[:4] == ["request", "response", "request", "response"]
    for recording in (complete_recording, truncated_recording, bidirectional_recording):
        assert load_cassette(recording.path).origin.kind == "synthetic"
        assert API_KEY not in f"{recording.interaction}"

    result = run_replay(tmp_path / "out", "replay. and -live", tmp_path / "report.json")

    assert result.returncode == 0, result.stdout + result.stderr
    passed_ids = {
        case["id"] for case in json.loads((tmp_path / "report.json").read_text())["cases"]
    }
    assert passed_ids >= {
        "replay.answer[anthropic-live]",
        "replay.failure[anthropic-live-2]",
        "replay.answer[cursor-live]",
    }


@needs_mitmproxy
async def test_stream_is_forwarded_live_and_saved_on_sigint(tmp_path):
    chunks = build_stream("Half", finish_reason=None)
    server = Server(
        lambda http_stream: send_response(
            http_stream, Canned(200, SSE_HEADERS, [*chunks, Ending.SILENCE])
        )
    )

    async with server.listen(), httpx.AsyncClient() as client:
        async with run_server_command(
            *build_record_args(tmp_path), "--reverse", server.origin
        ) as recorder:
            url = f"{recorder}/v1/chat/completions?key={API_KEY}"
            response = await client.send(
                client.build_request("POST", url, content=build_request_body()), stream=True
            )
            lines = response.aiter_lines()
            while "Half" not in await anext(lines):
                pass
        await response.aclose()

    (recording,) = load_recordings(tmp_path / "out")
    assert recording.interaction.ending is End.ABANDONED
    assert get_chunk_data(recording.interaction.split_chunks(), "response") == chunks


@needs_mitmproxy
@pytest.mark.parametrize(("option", "suffix"), [("save_stream_file", "flows"), ("hardump", "har")])
async def test_mitmproxy_files_import(tmp_path, option, suffix):
    capture, server = tmp_path / f"day.{suffix}", Server(Mock(lambda message: None).handle_request)
    option_args = ["--set", f"{option}={capture}", "--set", f"confdir={tmp_path}"]

    async with server.listen(), httpx.AsyncClient(headers={"x-api-key": API_KEY}) as client:
        mitmdump = await asyncio.create_subprocess_exec(
            shutil.which("mitmdump", path=get_search_path()),
            *("--mode", f"reverse:{server.origin}@127.0.0.1:0", *option_args),
            stdout=subprocess.PIPE,
            env={"PYTHONUNBUFFERED": "1"},
        )
        try:
            port = re.search(rb"listening at \S+:(\d+)", await mitmdump.stdout.readline())[1]
            url = f"http://127.0.0.1:{int(port)}/v1/chat/completions"
            await client.post(url, content=build_request_body(f"mock:non-ascii {API_KEY}"))
        finally:
            mitmdump.terminate()
            await mitmdump.communicate()

    assert invoke_cli("import", capture, "--out", tmp_path / "out").exit_code == 0
    (recording,) = load_recordings(tmp_path / "out")
    assert recording.answer.text == "blåbær, 你好, Привет, 🌍"
    assert API_KEY not in recording.path.read_text()


@needs_mitmproxy
def test_scenarios_write_wire_cassettes(tmp_path):
    args = ["--scenarios", "kiro", "--provider", "mock", "--only", "text", "--only", "cut"]

    subprocess.run([*WIREPROOF_COMMAND, "record", *args, "--out", tmp_path], check=True)

    endings = {
        recording.path.name: recording.answer.status for recording in load_recordings(tmp_path)
    }
    assert endings == {"synthetic-text.yaml": "completed", "synthetic-cut.yaml": "cut"}


def test_missing_mitmproxy_error_names_package(tmp_path, monkeypatch):
    monkeypatch.setattr("conformance.recording.recorder.get_search_path", lambda: str(tmp_path))

    result = invoke_cli("record", "--out", tmp_path)

    assert (result.exit_code, "wireproof[record]" in result.output) == (2, True)
