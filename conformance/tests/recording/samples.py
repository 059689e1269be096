"""Sample exchanges and captures."""

import base64
import json
import subprocess
import sys

from click.testing import CliRunner

from conformance.cli import main
from conformance.codecs import connect, sse
from conformance.model.http import Response
from conformance.model.json_data import encode_json
from conformance.recording import vcr_format
from conformance.recording.cassette import Cassette, Chunk, End, Interaction, build_request

CHAT_URL = "https://api.example.com/v1/chat/completions"
SSE_HEADERS = {"content-type": sse.CONTENT_TYPE}
PROTOBUF_HEADERS = {"content-type": connect.STREAM_TYPE}
DEVIN_URL = "https://devin.example.com/exa.api_server_pb.ApiServerService/GetChatMessage"
WIREPROOF_COMMAND = [sys.executable, "-m", "conformance"]


def build_request_body(text="Hello?", **fields):
    """Return a Chat request body with the user message `text` and extra `fields`."""
    messages = [{"role": "user", "content": text}]
    return encode_json({"model": "m", "stream": True, "messages": messages, **fields})


def build_chunk(delta, finish_reason=None, **fields):
    """Return a Chat stream chunk with `delta`, `finish_reason` and extra `fields`."""
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    envelope = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return sse.encode_event({**envelope, "choices": [choice], **fields})


def build_stream(*deltas, finish_reason="stop"):
    """Return a Chat stream of `deltas`, which is unterminated if `finish_reason` is None."""
    chunks = [
        build_chunk({"role": "assistant"}),
        *(build_chunk({"content": delta}) for delta in deltas),
    ]
    return [*chunks, build_chunk({}, finish_reason), sse.DONE] if finish_reason else chunks


def build_exchange(
    response_chunks=None,
    *,
    url=CHAT_URL,
    body=None,
    request_headers=None,
    response_headers=SSE_HEADERS,
    status=200,
    ending=End.COMPLETE,
    started=None,
):
    """Return an exchange whose response body is `response_chunks`."""
    response_chunks = build_stream("Hi ", "there.") if response_chunks is None else response_chunks
    request = build_request(
        "POST", url, {"content-type": "application/json", **(request_headers or {})}
    )
    interaction = Interaction(
        url, request, Response(status, dict(response_headers)), (), ending, started
    )
    chunks = [
        Chunk("response", (index + 1) / 10, data) for index, data in enumerate(response_chunks)
    ]
    return interaction.replace_chunks(
        [Chunk("request", 0, body or build_request_body()), *chunks], has_timing=True
    )


def dump_as_cassette(*interactions):
    """Serialize `interactions` as a cassette, without scrubbing."""
    return vcr_format.dump_cassette(Cassette(interactions))


def dump_as_har(*interactions):
    """Serialize `interactions` as HAR."""

    def serialize_headers(message):
        return [{"name": name, "value": value} for name, value in message.headers.items()]

    def serialize_content(message):
        return {"text": base64.b64encode(message.body).decode(), "encoding": "base64"}

    entries = [
        {
            "startedDateTime": "2026-03-01T12:00:00.000Z",
            "request": {
                "method": interaction.request.method,
                "url": interaction.url,
                "headers": serialize_headers(interaction.request),
                "postData": serialize_content(interaction.request),
            },
            "response": {
                "status": interaction.response.status,
                "headers": serialize_headers(interaction.response),
                "content": serialize_content(interaction.response),
            },
        }
        for interaction in interactions
    ]
    return json.dumps({"log": {"version": "1.2", "entries": entries}}).encode()


def write_file(path, data):
    """Write `data` to `path`, creating its directory, and return `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def invoke_cli(*args):
    """Run `wireproof` with `args` in this process."""
    return CliRunner().invoke(main, [str(argument) for argument in args], catch_exceptions=False)


def run_replay(directory, expression, report_path):
    """Replay `directory` in a subprocess, because a run permanently enters a network namespace."""
    args = ["run", "--strict", "--cassettes", directory, "-k", expression, "--json", report_path]
    return subprocess.run([*WIREPROOF_COMMAND, *args], capture_output=True, text=True, check=False)
