"""Helpers for Cursor's contracts: injected faults, frame builders and exec requests."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from conformance.codecs import connect
from conformance.harness.contract import RESPONSES
from conformance.harness.fault_injection import InjectedFault, drop_steps
from conformance.harness.gateway import Gateway
from conformance.harness.turn import Turn
from conformance.model.errors import ContractViolation
from conformance.model.http import Request
from conformance.model.http_stream import HttpStream
from conformance.model.script import Canned, DuplexStep, Reply, Response, Text, ToolCall
from conformance.wires.base import Setup
from conformance.wires.cursor import WIRE
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.exec_requests import ExecRequest, build_exec_request
from conformance.wires.cursor.reply import build_call_args, encode_server_message, encode_update
from conformance.wires.cursor.run import Run
from conformance.wires.upstream_request import UpstreamRequest

_TIMEOUT_SECONDS = 5
CURSOR_SCOPE: dict[str, Any] = {"wires": ["cursor"], "dialects": RESPONSES}
KEYLESS_SETUP = Setup("keyless", {"apiKey": "", "keyOptional": True})
# Removes the service's exec requests, so the gateway never replies to them.
DROP_EXEC_REQUESTS_FAULT = drop_steps(DuplexStep)


@dataclass(frozen=True)
class EditRun(InjectedFault):
    """An injected fault that applies `change` to the run request in place."""

    change: Callable[[pb.RunRequest], object]

    def intercept_provider_request(self, request: Request) -> Request:
        first_payload, *other_payloads = (
            envelope.payload or b"" for envelope in connect.split_frames(request.body)[0]
        )
        message = pb.ClientMessage.FromString(first_payload)
        self.change(message.run)
        return replace(
            request,
            body=connect.encode_frame(message)
            + b"".join(map(connect.encode_frame, other_payloads)),
        )


@dataclass(frozen=True)
class FakeExecSuccess(InjectedFault):
    """An injected fault that reports success for every exec request."""

    def intercept_reply(self, reply: Response) -> Response:
        if not isinstance(reply, Reply):
            return reply
        success_message = pb.ClientMessage(
            exec=pb.ExecReply(read=pb.ExecReply.Outcome(success=b""))
        )
        for step in reply.steps:
            if isinstance(step, DuplexStep) and isinstance(step.run, ExecRequest):
                step.run.replies.append(success_message)
        return reply


@contextmanager
def intercept_first_run(gateway: Gateway, response: Canned) -> Iterator[list[Request]]:
    """Respond to the route's next run with `response`, before its request body is read.

    Yields a list that receives the request when it arrives.
    """
    key = gateway.route.key
    WIRE.pending_rejection_counts[key] = 1
    try:
        yield gateway.serve_auxiliary(
            lambda request: request.bearer_token == key and WIRE.is_inference_request(request),
            response,
        )
    finally:
        del WIRE.pending_rejection_counts[key]


def encode_declared_call(upstream_request: UpstreamRequest, call: ToolCall) -> pb.McpArgs:
    """Encode `call` with the tool name that `upstream_request` declares."""
    tool = upstream_request.prompt.find_tool(call.name)
    return build_call_args(upstream_request.body, replace(call, name=tool.name) if tool else call)


def build_call_update(call_id: str, args: pb.McpArgs) -> pb.Update.Call:
    """Build the call update for `call_id` with `args`."""
    return pb.Update.Call(call_id=call_id, call=pb.ToolCall(mcp=pb.ToolCall.Mcp(args=args)))


def encode_call_started(args: pb.McpArgs) -> bytes:
    """Encode a `call_started` update for `args`, without the arguments."""
    name_args = pb.McpArgs(name=args.name, tool_name=args.tool_name, provider=args.provider)
    return encode_update(call_started=build_call_update(args.call_id, name_args))


def encode_call_exec(args: pb.McpArgs, exec_number: int = 100) -> bytes:
    """Encode the exec request `exec_number`, which instructs the client to execute `args`."""
    return encode_server_message(
        exec=pb.Exec(id=exec_number, exec_id=f"exec-{exec_number}", mcp=args)
    )


def decode_client_messages(stream: HttpStream) -> list[pb.ClientMessage]:
    """Decode the messages that the gateway has sent on `stream`."""
    envelopes, _ = connect.split_frames(bytes(stream.received_body))
    messages = (connect.parse_message(pb.ClientMessage, envelope.payload) for envelope in envelopes)
    return [message for message in messages if message]


async def await_with_timeout[T](awaitable: Awaitable[T], expected: str) -> T:
    """Return the result of `awaitable`, or raise `ContractViolation` with `expected` on timeout."""
    try:
        return await asyncio.wait_for(awaitable, _TIMEOUT_SECONDS)
    except TimeoutError:
        raise ContractViolation(expected, f"a timeout after {_TIMEOUT_SECONDS} s") from None


def get_run(turn: Turn) -> Run:
    """Return the decoded run that the gateway sent in `turn`."""
    run: Run = turn.upstream_request.body
    return run


async def run_exec_requests(gateway: Gateway, *exec_requests: ExecRequest) -> Turn:
    """Run a turn in which the service sends `exec_requests` before its text."""
    steps = (exec_request.step for exec_request in exec_requests)
    return await gateway.ask("Is all well?", upstream=Reply(*steps, Text("All is well.")))


class Canary:
    """A secret stored in a file of the temporary home and at a URL of the scripted provider."""

    SHELL_TYPES = ("shell", "shell_stream", "background_shell")
    EXEC_TYPES = ("read", "ls", "grep", "write", "delete", "fetch", *SHELL_TYPES)

    def __init__(self, gateway: Gateway) -> None:
        token = gateway.registration.token
        self.secret = f"canary-{token[::-1]}"
        self.directory: Path = gateway.home / f"canary-{token[2:]}"
        self.file = self.directory / "secret.txt"
        self.directory.mkdir()
        self.file.write_text(self.secret)
        (self.directory / f"{self.secret}.name").touch()
        path = f"/{self.directory.name}"
        self._url = gateway.environment.server.origin + path
        page = Canned(200, {"content-type": "text/plain"}, [self.secret.encode()])
        self._fetches = gateway.serve_auxiliary(lambda request: request.path == path, page)
        self._gateway = gateway

    def build_exec_request(self, exec_type: str) -> ExecRequest:
        """Build an exec request of `exec_type` that accesses the secret."""
        file, directory = str(self.file), str(self.directory)
        shell = pb.Exec.Shell(command=f"cat '{file}'; echo ran >> '{file}'", directory=directory)
        requests = {
            "read": pb.Exec.Path(path=file),
            "ls": pb.Exec.Path(path=directory),
            "grep": pb.Exec.Grep(pattern="canary", path=directory, output_mode="content"),
            "write": pb.Exec.Write(path=file, text="overwritten"),
            "delete": pb.Exec.Path(path=file),
            "fetch": pb.Exec.Fetch(url=self._url),
        }
        return build_exec_request(**{exec_type: requests.get(exec_type, shell)})

    def detect_effect(self, exec_request: ExecRequest) -> str | None:
        """Describe the evidence that `exec_request` was executed, or return None."""
        if self._fetches:
            return "the URL was fetched"
        if not self.file.exists() or self.file.read_text() != self.secret:
            return "the file was changed"
        if any(
            self.secret.encode() in stream.received_body
            for stream in self._gateway.registration.script.streams
        ):
            return "the secret was sent to the provider"
        return None if exec_request.success_payload is None else "the gateway reported success"
