"""Rendering of a Gemini stream or document.

Clients omit thought parts from their history, so reasoning is also placed in the
`thoughtSignature` of the next text or call. Reasoning after the last call is placed in that call's.
"""

from reference.dialects.gemini.errors import build_error_document
from reference.dialects.gemini.framing import HEARTBEAT, encode_stream_error
from reference.dialects.gemini.grounding import build_grounding
from reference.model.answer import Item, ItemType, Writer
from reference.model.errors import ProxyError
from reference.model.events import Finish, Stop, TokenLogprob, Usage
from reference.model.json_codec import encode
from reference.model.names import generate_id
from reference.model.request import Json, Reasoning
from reference.model.thought_signature import SignedReasoning, encode_signature

_FINISH_REASONS = {
    Stop.END: "STOP",
    Stop.LENGTH: "MAX_TOKENS",
    Stop.FILTER: "SAFETY",
    Stop.INCOMPLETE: "OTHER",
}
_MESSAGE_TYPES = (ItemType.TEXT, ItemType.REFUSAL)
_CHUNK_TEMPLATE = (
    b'data: {"candidates":[{"content":{"role":"model","parts":[%b]},"index":0}],%b\n\n'
)


class GeminiWriter(Writer):
    """A writer for `generateContent`. A call is written only when it is complete."""

    def __init__(self, model: str, *, hide_reasoning: bool) -> None:
        super().__init__()
        self._hide_reasoning = hide_reasoning
        self._common_fields = {"modelVersion": model, "responseId": generate_id("resp")}
        self._chunk_suffix = encode(self._common_fields)[1:]
        self._pending_reasoning: list[Reasoning] = []
        self._pending_call: tuple[Item, list[Reasoning]] | None = None

    def write_start(self) -> None:
        pass

    def open_item(self, item: Item) -> None:
        if item.type is ItemType.CALL:
            self._flush_call()

    def write_delta(self, item: Item, text: str) -> None:
        if item.type in _MESSAGE_TYPES:
            self._flush_call()
            self._write_part(_sign_part({"text": text}, self._take_reasoning()))
        elif item.is_hosted_output:
            self._flush_call()
            self._write_part(_build_result_part(text))
        elif item.type is ItemType.REASONING and not self._hide_reasoning:
            self._flush_call()
            self._write_part({"text": text, "thought": True})

    def close_item(self, item: Item) -> None:
        if item.type is ItemType.REASONING and not item.is_hosted_output:
            self._pending_reasoning.append(item.reasoning)
        elif item.type is ItemType.CALL:
            self._pending_call = item, self._take_reasoning()

    def write_heartbeat(self) -> None:
        self.chunks.append(HEARTBEAT)

    def write_finish(self, items: list[Item], finish: Finish) -> None:
        if self._pending_call is None:
            part = _sign_part({"text": ""}, self._take_reasoning())
        else:
            call, preceding = self._pending_call
            part = _sign_part(_build_call_part(call), preceding, self._take_reasoning())
        # In a stream, offsets refer to the concatenated text.
        positions, offset_bytes = [], 0
        for item in items if any(item.citations for item in items) else ():
            if item.type in _MESSAGE_TYPES:
                positions.append((item, 0, offset_bytes))
                offset_bytes += len(item.text.encode())
        grounding = build_grounding(items, positions)
        self.chunks.append(b"data: %b\n\n" % self._render_final([part], grounding, items, finish))

    def write_failure(self, error: ProxyError) -> None:
        self._flush_call()
        self.chunks.append(encode_stream_error(encode(build_error_document(error))))

    def render_document(self, items: list[Item], finish: Finish) -> bytes:
        parts: list[Json] = []
        positions = []
        signatures: dict[int, SignedReasoning] = {}  # by part index, for texts and calls
        for item in items:
            if item.is_hosted_output:
                parts.append(_build_result_part(item.text))
            elif item.type is ItemType.REASONING:
                self._pending_reasoning.append(item.reasoning)
                if item.text and not self._hide_reasoning:
                    parts.append({"text": item.text, "thought": True})
            elif item.type is not ItemType.SEARCH:
                is_call = item.type is ItemType.CALL
                follows_text = parts and parts[-1].keys() == {"text"}
                if is_call or self._pending_reasoning or not follows_text:
                    signatures[len(parts)] = SignedReasoning(self._take_reasoning())
                    parts.append(_build_call_part(item) if is_call else {"text": ""})
                if item.citations:
                    positions.append((item, len(parts) - 1, len(parts[-1]["text"].encode())))
                if not is_call:
                    parts[-1]["text"] += item.text
        if not signatures:
            signatures[len(parts)] = SignedReasoning()
            parts.append({"text": ""})
        signatures[max(signatures)].following = self._take_reasoning()
        for index, reasoning in signatures.items():
            _sign_part(parts[index], reasoning.preceding, reasoning.following)
        return self._render_final(parts, build_grounding(items, positions), items, finish)

    def _render_final(
        self, parts: list[Json], grounding: Json, items: list[Item], finish: Finish
    ) -> bytes:
        is_refusal = finish.stop is Stop.END and any(
            item.type is ItemType.REFUSAL for item in items
        )
        candidate: Json = {
            "content": {"role": "model", "parts": parts},
            "finishReason": _FINISH_REASONS[Stop.FILTER if is_refusal else finish.stop],
            "index": 0,
        }
        if finish.stop is Stop.INCOMPLETE:
            candidate["finishMessage"] = finish.message or finish.cause
        if grounding:
            candidate["groundingMetadata"] = grounding
        if logprobs := [entry for item in items for entry in item.logprobs or ()]:
            candidate["logprobsResult"] = {
                "chosenCandidates": _build_tokens(logprobs),
                "topCandidates": [
                    {"candidates": _build_tokens(entry.top_logprobs or [])} for entry in logprobs
                ],
            }
        document = {"candidates": [candidate], "usageMetadata": _build_usage(finish.usage)}
        return encode(document | self._common_fields)

    def _take_reasoning(self) -> list[Reasoning]:
        reasoning, self._pending_reasoning = self._pending_reasoning, []
        return reasoning

    def _flush_call(self) -> None:
        if self._pending_call is not None:
            (call, preceding), self._pending_call = self._pending_call, None
            self._write_part(_sign_part(_build_call_part(call), preceding))

    def _write_part(self, part: Json) -> None:
        self.chunks.append(_CHUNK_TEMPLATE % (encode(part), self._chunk_suffix))


def _build_tokens(logprobs: list[TokenLogprob]) -> list[Json]:
    return [{"token": entry.token, "logProbability": entry.logprob} for entry in logprobs]


def _build_call_part(item: Item) -> Json:
    return {"functionCall": {"id": item.call_id, "name": item.tool.name, "args": item.arguments}}


def _build_result_part(output: str) -> Json:
    return {"codeExecutionResult": {"outcome": "OUTCOME_OK", "output": output}}


def _sign_part(
    part: Json, preceding: list[Reasoning], following: list[Reasoning] | None = None
) -> Json:
    if preceding or following:
        part["thoughtSignature"] = encode_signature(SignedReasoning(preceding, following or []))
    return part


def _build_usage(usage: Usage) -> Json:
    """Return `usageMetadata`. The prompt includes cached tokens; candidates exclude reasoning."""
    reasoning_tokens = min(usage.reasoning, usage.output)
    optional_counts = {
        "cachedContentTokenCount": usage.cached,
        "thoughtsTokenCount": reasoning_tokens,
    }
    return {
        "promptTokenCount": usage.input,
        "candidatesTokenCount": usage.output - reasoning_tokens,
        "totalTokenCount": usage.input + usage.output,
        **{name: count for name, count in optional_counts.items() if count},
        **usage.extra,
    }
