"""Valid replies, and a provider that serves them to the vendors' SDKs."""

from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from conformance.harness.helpers import build_clock_call, build_weather_call
from conformance.model.answer import Usage
from conformance.model.capabilities import Can
from conformance.model.script import (
    Interleaved,
    Noise,
    Redacted,
    Reply,
    Split,
    Stop,
    Text,
    Thinking,
    ToolCall,
)
from conformance.upstream.provider import Provider, Registration, Script
from conformance.upstream.server import Server
from conformance.wires import get_wire

MULTIBYTE_TEXT = Text("Snø ❄️ ", "雪 ", '"𝄞"\n')
# Each reply, with the capabilities that it requires.
REPLIES = {
    "text": (Reply(Text("Cold", " and clear.")), Can.NOTHING),
    "multibyte-text-in-single-bytes": (Reply(MULTIBYTE_TEXT, split=Split.EVERY_BYTE), Can.NOTHING),
    "crlf": (Reply(Text("Cold", " and clear."), crlf=True), Can.TEXT_FRAMING),
    "keep-alive": (Reply(Text("Cold"), Noise.KEEP_ALIVE, Text(" and clear.")), Can.KEEP_ALIVE),
    "reasoning": (Reply(Thinking("It is ", "winter."), Text("Cold.")), Can.REASONING),
    "redacted": (Reply(Redacted(), Text("Cold.")), Can.REDACTED_REASONING),
    "call": (Reply(build_weather_call()), Can.NOTHING),
    "no-arguments": (Reply(ToolCall("get_time")), Can.NOTHING),
    "text-and-calls": (
        Reply(Text("One moment."), build_weather_call(), build_clock_call()),
        Can.NOTHING,
    ),
    "interleaved": (
        Reply(Interleaved((build_weather_call(), build_clock_call()))),
        Can.INTERLEAVED_CALLS,
    ),
    "length": (Reply(Text("Cold and"), Stop.LENGTH), Can.LENGTH_STOP),
    "filter": (Reply(Text("Cold and"), Stop.FILTER), Can.FILTER_STOP),
    "cached": (Reply(Text("Cold."), usage=Usage(200, 9, cached=150)), Can.CACHE_USAGE),
}


@dataclass(frozen=True)
class SdkResult:
    """A response as parsed by an SDK. `calls` contains (name, arguments) pairs."""

    text: str = ""
    reasoning: str = ""
    calls: list = field(default_factory=list)
    stop: Stop = Stop.END
    usage: Usage | None = None


def build_expected_result(reply):
    """Return the `SdkResult` that an SDK must produce for `reply`."""
    return SdkResult(
        text="".join(step.text for step in reply.steps if isinstance(step, Text)),
        reasoning="".join(step.text for step in reply.steps if isinstance(step, Thinking)),
        calls=[(call.name, call.arguments) for call in reply.calls],
        stop=reply.steps[-1],
        usage=reply.usage,
    )


def get_supported_replies(wire_name):
    capabilities = get_wire(wire_name).capabilities
    return {name: reply for name, (reply, needs) in REPLIES.items() if needs in capabilities}


@asynccontextmanager
async def serve_reply(wire_name, reply):
    """Serve `reply` on `wire_name`, and yield the base URL and a prompt that is routed to it."""
    wire = get_wire(wire_name)
    registration, provider = Registration(wire, script=Script([reply])), Provider([wire])
    server = Server(provider.handle_request)
    async with server.listen():
        with provider.register_case(registration):
            yield wire.url.replace("{provider}", server.origin), f"Weather? {registration.token}"
