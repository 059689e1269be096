"""The application in this process, with a scripted transport in place of sockets."""

import asyncio
import json

import httpx

from reference.config.client_key import resolve_client_key
from reference.config.loader import build_config
from reference.pipeline.resources import Resources
from reference.server.app import create_app

PROVIDER_KEY = "sk-provider-0123456789"
SHELL_TOOL = {
    "type": "function",
    "name": "shell",
    "parameters": {"type": "object", "properties": {}},
}


def encode_sse(*documents):
    return b"".join(b"data: %b\n\n" % json.dumps(document).encode() for document in documents)


def build_chat_chunk(finish_reason=None, **delta):
    return encode_sse({"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})


def build_call_chunk(arguments, name="shell", call_id="call_0", **call_fields):
    function = {"name": name, "arguments": arguments}
    return build_chat_chunk(
        tool_calls=[{"index": 0, "id": call_id, "function": function, **call_fields}]
    )


def build_chat_stream(text):
    return build_chat_chunk(content=text) + build_chat_chunk("stop") + b"data: [DONE]\n\n"


def build_anthropic_stream(*blocks, stop="end_turn"):
    events = [{"type": "message_start", "message": {"usage": {"input_tokens": 3}}}]
    for index, block in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_stop", "index": index})
    stop_event = {"type": "message_delta", "delta": {"stop_reason": stop}}
    return encode_sse(*events, stop_event, {"type": "message_stop"})


THINKING = {"type": "thinking", "thinking": "Look first.", "signature": "c2lnbmF0dXJl"}
TOOL_USE = {"type": "tool_use", "id": "toolu_1", "name": "shell", "input": {"cmd": "ls"}}
SIGNED_CALL = build_anthropic_stream(THINKING, TOOL_USE, stop="tool_use")


def parse_events(text):
    return [json.loads(line[6:]) for line in text.split("\n") if line.startswith("data: {")]


class ScriptedStream:
    """A scripted upstream response. An `asyncio.Event` in `reads` blocks until it is set."""

    def __init__(self, *reads, status=200, headers=None):
        self.status = status
        self.headers = headers or {}
        self.reads = list(reads)
        self.written = []
        self.closed = None

    async def read(self):
        while self.reads and isinstance(self.reads[0], asyncio.Event):
            await self.reads.pop(0).wait()
        return self.reads.pop(0) if self.reads else b""

    async def write(self, data):
        self.written.append(data)

    def close(self, *, finished):
        self.closed = "finished" if finished else "abandoned"


class Proxy:
    """The application with one provider, `p`. `responses` are streams, bytes or events."""

    def __init__(self, directory, *responses, provider=None, **config_fields):
        table = {
            "adapter": "openai-chat",
            "baseUrl": "http://127.0.0.1:1/v1",
            "apiKey": PROVIDER_KEY,
        }
        document = {
            "providers": {"p": table | (provider or {})},
            "stateDir": "state",
            **config_fields,
        }
        self.config = build_config(document, directory)
        self.responses = list(responses)
        self.requests = []
        self.resources = Resources(self.config, lambda: self)
        transport = httpx.ASGITransport(create_app(self.config, self.resources))
        client_key = resolve_client_key(self.config)
        self.client = httpx.AsyncClient(
            transport=transport,
            base_url="http://127.0.0.1",
            headers={"x-api-key": client_key} if client_key else {},
        )

    async def open(self, request, proxy):
        self.requests.append(request)
        response = self.responses.pop(0)
        if isinstance(response, asyncio.Event):
            await response.wait()
            response = self.responses.pop(0)
        return response if isinstance(response, ScriptedStream) else ScriptedStream(response)

    async def aclose(self):
        pass

    def replace_adapter(self, adapter_type):
        self.config.adapters["p"] = adapter_type("p", self.config.adapters["p"].settings)

    @property
    def last_upstream_body(self):
        return json.loads(self.requests[-1].body)

    async def post_responses(self, headers=None, **fields):
        body = json.dumps({"model": "p/m", "input": "Hi", **fields})
        return await self.client.post("/v1/responses", content=body, headers=headers)

    async def stream_events(self, **fields):
        return parse_events((await self.post_responses(stream=True, **fields)).text)

    async def post_chat(self, *messages, **fields):
        body = {"model": "p/m", "messages": messages, **fields}
        return await self.client.post("/v1/chat/completions", json=body)

    async def post_messages(self, *contents, **fields):
        """Send a Messages request whose `contents` alternate between user and assistant."""
        roles = ("user", "assistant")
        turns = [
            {"role": roles[index % 2], "content": content} for index, content in enumerate(contents)
        ]
        body = {"model": "p/m", "messages": turns, **fields}
        return await self.client.post("/v1/messages", json=body)
