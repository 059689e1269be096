"""The response is independent of chunk boundaries, and of protocol-like content in the text."""

import gzip
from dataclasses import replace

from conformance.contracts._downgrades import exclude_wires
from conformance.harness.assertions import expect_calls, expect_completed, expect_equal
from conformance.harness.contract import MUST, RESPONSES, SHOULD, Downgrade, contract, each
from conformance.harness.fault_injection import (
    Rewrite,
    SetHeader,
    drop_steps,
    replace_reply,
    transform_steps,
)
from conformance.harness.gateway import Gateway, MissingFeature
from conformance.harness.helpers import QUESTION, STREAM_MODES, TOOLS, WEATHER_TOOL
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.legs import Leg
from conformance.model.script import (
    DEFAULT_USAGE,
    Canned,
    Noise,
    Reply,
    Split,
    Step,
    Stop,
    Text,
    ToolCall,
)
from conformance.wires.upstream_request import UpstreamRequest

_MULTIBYTE_TEXT = Text("Blåbær ", "世界 ", "🌧")
_CORRUPTED_CHARACTER_FAULT = Rewrite(Leg.TO_CLIENT, "界", "\ufffd\ufffd")


def _stop_after_first_step(steps: list[Step]) -> list[Step]:
    return [steps[0], Stop.END]


async def _expect_frames_ignored(gateway: Gateway, reply: Reply) -> None:
    turn = await gateway.ask(QUESTION, upstream=reply)
    if not turn.sent.stream:
        raise MissingFeature("the gateway requested a non-streaming response, which has no frames")
    expect_completed(turn, "Cold and clear.")


async def _expect_text_preserved(gateway: Gateway, text: Text, *, stream: bool = True) -> None:
    expect_completed(await gateway.ask(QUESTION, upstream=Reply(text), stream=stream), text.text)


@contract(
    "framing.any-split",
    level=MUST,
    why="Chunk boundaries are arbitrary. A parser that decodes each chunk alone corrupts text.",
    source=(sources.SPLIT_EVENT, sources.SPLIT_CHARACTER),
    requirements=["CORE-8"],
    catches=_CORRUPTED_CHARACTER_FAULT,
)
@each(split=[Split.AWKWARD, Split.ONE_WRITE])
async def check_split_text(gateway: Gateway, split: Split) -> None:
    """The text is the same when writes end inside characters and frames, or contain all frames."""
    turn = await gateway.ask(QUESTION, upstream=Reply(_MULTIBYTE_TEXT, split=split))

    expect_completed(turn, _MULTIBYTE_TEXT.text)


@contract(
    "framing.split-call",
    level=MUST,
    why="A tool would run with corrupted arguments.",
    source=(sources.SPLIT_EVENT, sources.SPLIT_CHARACTER),
    requirements=["CORE-8"],
    dialects=RESPONSES,
    after=["tools.call", "framing.any-split"],
    catches=_CORRUPTED_CHARACTER_FAULT,
)
@each(split=[Split.AWKWARD, Split.EVERY_BYTE])
async def check_split_call(gateway: Gateway, split: Split) -> None:
    """A call is the same when its bytes are split at any offset, down to one byte per chunk."""
    call = ToolCall(WEATHER_TOOL.name, {"city": _MULTIBYTE_TEXT.text})

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(call, split=split))

    expect_calls(turn, [call])


@contract(
    "framing.split-usage",
    level=MUST,
    why="Dropping an event that spans two writes silently loses its token counts.",
    source=sources.SPLIT_EVENT,
    requirements=["CORE-8"],
    needs=Can.USAGE,
    after=["usage.counts"],
    catches=Rewrite(Leg.TO_CLIENT, r'"input_tokens": ?\d+', '"input_tokens":0'),
)
async def check_split_usage(gateway: Gateway) -> None:
    """Usage is the same when the first and last events are split across writes."""
    turn = await gateway.ask(QUESTION, upstream=Reply(_MULTIBYTE_TEXT, split=Split.AWKWARD))

    expect_equal("input tokens", turn.usage and turn.usage.input, DEFAULT_USAGE.input)


@contract(
    "framing.crlf",
    level=MUST,
    why="The SSE standard allows CRLF, and Gemini and some proxies send it.",
    source=sources.SSE_SPECIFICATION,
    downgrade=Downgrade(
        "Only Gemini and Chat-compatible servers are known to send CRLF.",
        exclude_wires("google", "openai-chat"),
    ),
    requirements=["CORE-8"],
    needs=Can.TEXT_FRAMING,
    catches=drop_steps(Text),
)
@each(split=[Split.FRAMES, Split.AWKWARD])
async def check_crlf_line_endings(gateway: Gateway, split: Split) -> None:
    """Lines may end in CRLF, even when a write ends between the two."""
    turn = await gateway.ask(QUESTION, upstream=Reply(_MULTIBYTE_TEXT, crlf=True, split=split))

    response = gateway.wire.render_reply(turn.upstream_request, Reply(_MULTIBYTE_TEXT))
    if response.headers["content-type"] == "application/json":
        raise MissingFeature("the gateway requested a JSON response, which has no line framing")
    expect_completed(turn, _MULTIBYTE_TEXT.text)


@contract(
    "framing.compressed",
    level=MUST,
    why="A gateway that accepts gzip receives it. Forwarding the header on a decoded body fails.",
    source=sources.HTTP_CONTENT_CODINGS,
    needs=Can.TEXT_FRAMING,
    catches=SetHeader(Leg.FROM_PROVIDER, "content-encoding", "deflate"),
)
async def check_gzip_response(gateway: Gateway) -> None:
    """If the gateway accepts gzip, a gzip-encoded response reaches the client intact."""

    def render_compressed(upstream_request: UpstreamRequest) -> Canned:
        response = gateway.wire.render_reply(upstream_request, Reply(_MULTIBYTE_TEXT))
        if "gzip" not in upstream_request.request.headers.get("accept-encoding", ""):
            return response
        body = gzip.compress(response.body)
        return replace(
            response, headers={**response.headers, "content-encoding": "gzip"}, steps=[body]
        )

    expect_completed(
        await gateway.ask(QUESTION, upstream=render_compressed, stream=False), _MULTIBYTE_TEXT.text
    )


@contract(
    "framing.keep-alive",
    level=MUST,
    why="Providers send keep-alive frames during long reasoning.",
    source=sources.SSE_SPECIFICATION,
    needs=Can.KEEP_ALIVE,
    catches=transform_steps(_stop_after_first_step),
)
async def check_keep_alive_frames(gateway: Gateway) -> None:
    """A keep-alive in the middle of the text neither ends the response nor appears in it."""
    reply = Reply(Text("Cold"), Noise.KEEP_ALIVE, Noise.KEEP_ALIVE, Text(" and clear."))

    await _expect_frames_ignored(gateway, reply)


@contract(
    "framing.unknown-event",
    level=SHOULD,
    why="Providers add events and fields without notice.",
    catches=transform_steps(_stop_after_first_step),
)
async def check_unknown_events(gateway: Gateway) -> None:
    """A well-formed event of an unknown type does not change the response."""
    reply = Reply(Text("Cold"), Noise.UNKNOWN_EVENT, Text(" and clear."))

    await _expect_frames_ignored(gateway, reply)


@contract(
    "text.line-separators",
    level=MUST,
    why="U+2028, U+2029 and U+0085 are legal in JSON strings. Splitting lines on them loses text.",
    source=sources.SSE_SPECIFICATION,
    requirements=["CORE-8"],
    catches=Rewrite(Leg.TO_CLIENT, "\u2028", ""),
)
async def check_unicode_line_separators(gateway: Gateway) -> None:
    """U+2028, U+2029 and U+0085 in the text are not line ends."""
    await _expect_text_preserved(gateway, Text("one\u2028two", "\u2029three\x85", "four"))


@contract(
    "text.escapes",
    level=MUST,
    why="Quotes and backslashes in source code corrupt an event that is built by concatenation.",
    source=(sources.RESPONSES_TEXT_DELTA, sources.CHAT_CHUNK),
    catches=Rewrite(Leg.TO_CLIENT, "<", "&lt;"),
)
@each(stream=STREAM_MODES)
async def check_special_characters(gateway: Gateway, stream: bool) -> None:
    """Quotes, backslashes, control characters, markup and combining marks arrive unchanged."""
    text = Text(
        'say "hi" \\n C:\\u0041\\', "\t\r\n\x00\x1b[0m", "<b>&amp; %s {0} $1 e\u0301\ufeff."
    )

    await _expect_text_preserved(gateway, text, stream=stream)


@contract(
    "text.whitespace",
    level=MUST,
    why="Indentation and blank lines are part of code, of patches and of Markdown.",
    source=(sources.RESPONSES_TEXT_DELTA, sources.CHAT_CHUNK),
    catches=Rewrite(Leg.TO_CLIENT, "    ", ""),
)
@each(stream=STREAM_MODES)
async def check_whitespace(gateway: Gateway, stream: bool) -> None:
    """Deltas that are only whitespace, and whitespace at either end, arrive unchanged."""
    text = Text("    if cold:", "\n", "        ", "stay()", " ", "\n\n")

    await _expect_text_preserved(gateway, text, stream=stream)


@contract(
    "text.like-the-protocol",
    level=MUST,
    why="A response that explains SSE would terminate its own stream.",
    source=sources.SSE_SPECIFICATION,
    catches=Rewrite(Leg.TO_CLIENT, r"\[DONE\] or", "or"),
)
async def check_protocol_like_text(gateway: Gateway) -> None:
    """Text that looks like a terminator, an event or an error is still text."""
    text = Text(
        "Ends with ", "[DONE]", " or\n\ndata: [DONE]\n\n", "event: error\n", '{"error": "x"}',
        " message_stop", ' "done": true', " response.completed.",
    )  # fmt: skip

    await _expect_text_preserved(gateway, text)


@contract(
    "text.repeats",
    level=MUST,
    why="A gateway that drops what looks like a resent delta changes numbers and code.",
    source=(sources.RESPONSES_TEXT_DELTA, sources.CHAT_CHUNK),
    catches=replace_reply(Reply(Text("10", "ha"))),
)
async def check_repeated_deltas(gateway: Gateway) -> None:
    """A delta that repeats the last one, or starts with all preceding text, is preserved."""
    await _expect_text_preserved(gateway, Text("1", "10", "0", "0", "0", "ha", "ha"))


@contract(
    "text.falsy-deltas",
    level=MUST,
    why="A truthiness test drops a zero, or treats an empty delta as the end of the stream.",
    source=(sources.RESPONSES_TEXT_DELTA, sources.CHAT_CHUNK),
    catches=Rewrite(Leg.TO_CLIENT, "0null", "null"),
)
async def check_falsy_deltas(gateway: Gateway) -> None:
    """An empty delta ends nothing, and "0", "null" and "false" are text like any other."""
    await _expect_text_preserved(gateway, Text("x=", "", "0", "null", "false", "", "{}"))


@contract(
    "text.large-delta",
    level=MUST,
    why="Line readers often have a 64 KiB limit, and providers send entire files in one event.",
    source=(sources.RESPONSES_TEXT_DELTA, sources.CHAT_CHUNK),
    dialects=RESPONSES,
    catches=Rewrite(Leg.TO_CLIENT, r"(?<=line 5000\.)[^\"]*", ""),
)
async def check_large_delta(gateway: Gateway) -> None:
    """One delta of 150 KB arrives complete."""
    await _expect_text_preserved(
        gateway, Text("".join(f"line {index}." for index in range(15_000)))
    )


@contract(
    "text.many-deltas",
    level=MUST,
    why="A full queue drops or reorders deltas only at a high event rate.",
    source=(sources.RESPONSES_TEXT_DELTA, sources.CHAT_CHUNK),
    dialects=RESPONSES,
    catches=Rewrite(Leg.TO_CLIENT, " 150 151", " 151 150"),
)
async def check_delta_burst(gateway: Gateway) -> None:
    """300 deltas sent at once all arrive, in order."""
    await _expect_text_preserved(gateway, Text("0", *(f" {index}" for index in range(1, 300))))
