"""Parser from Ollama's NDJSON records to neutral events."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from reference.framing.ndjson import NdjsonDecoder
from reference.model.commands import Output
from reference.model.errors import classify_provider_error
from reference.model.events import (
    CallDelta,
    CallStart,
    Finish,
    ReasoningDelta,
    Stop,
    TextDelta,
    TokenLogprob,
    Usage,
)
from reference.model.json_codec import FrameDecoder, encode_text
from reference.model.limits import Budget
from reference.model.request import Json

# Early versions send no `done_reason`.
_STOP_REASONS = {None: Stop.END, "stop": Stop.END, "length": Stop.LENGTH}


class _Function(Struct):
    name: str
    arguments: Json | None = None


class _Call(Struct):
    function: _Function
    id: str | None = None


class _Message(Struct, gc=False):
    content: str | None = None
    thinking: str | None = None
    tool_calls: list[_Call] | None = None


class _Record(Struct, gc=False):
    message: _Message | None = None
    logprobs: list[TokenLogprob] | None = None
    done: bool = False
    done_reason: str | None = None
    prompt_eval_count: int = 0
    prompt_eval_cached_count: int = 0
    eval_count: int = 0
    error: Any = None


class OllamaParser:
    """Parses one `/api/chat` response."""

    def __init__(self, budget: Budget) -> None:
        self._decoder = NdjsonDecoder(budget.limits.event_bytes)
        self._decode = FrameDecoder(_Record).decode
        self._call_count = 0

    def feed(self, data: bytes) -> Iterator[Output]:
        return self._parse_records(self._decoder.feed(data))

    def close(self) -> Iterator[Output]:
        return self._parse_records(self._decoder.close())

    def _parse_records(self, lines: list[bytes]) -> Iterator[Output]:
        for line in lines:
            record = self._decode(line)
            if record.error:
                raise classify_provider_error(record.error)
            if message := record.message:
                if message.thinking:
                    yield ReasoningDelta(message.thinking)
                if message.content:
                    yield TextDelta(message.content)
                    yield from record.logprobs or ()
                # Some versions give every call the index 0. No `CallEnd`: only `done` confirms one.
                for call in message.tool_calls or ():
                    self._call_count += 1
                    yield CallStart(self._call_count, call.function.name, call.id or "")
                    yield CallDelta(self._call_count, encode_text(call.function.arguments or {}))
            if record.done:
                yield _build_finish(record)


def _build_finish(record: _Record) -> Finish:
    usage = Usage(record.prompt_eval_count, record.eval_count, record.prompt_eval_cached_count)
    if stop := _STOP_REASONS.get(record.done_reason or None):
        return Finish(stop, usage)
    return Finish(Stop.INCOMPLETE, usage, record.done_reason)
