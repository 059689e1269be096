"""Log probabilities across the protocols that have them."""

from dataclasses import replace

from conformance.harness.assertions import expect, expect_completed
from conformance.harness.contract import SHOULD, contract, each
from conformance.harness.fault_injection import DropKey
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, STREAM_MODES, expect_fields
from conformance.model import sources
from conformance.model.json_data import Json, encode_json, walk_objects
from conformance.model.legs import Leg
from conformance.model.script import Canned, Reply, Text
from conformance.wires.upstream_request import UpstreamRequest

_RESPONSE_TEXT = "Cold"
_LOG_PROBABILITIES = {_RESPONSE_TEXT: -0.125, "Warm": -2.5}
_OPENAI_TOKENS = [
    {"token": token, "logprob": logprob, "bytes": list(token.encode())}
    for token, logprob in _LOG_PROBABILITIES.items()
]
_OPENAI_LOGPROBS_JSON = encode_json([_OPENAI_TOKENS[0] | {"top_logprobs": _OPENAI_TOKENS}])
_GEMINI_TOKENS = [
    {"token": token, "logProbability": value} for token, value in _LOG_PROBABILITIES.items()
]
_GEMINI_LOGPROBS_JSON = encode_json(
    {"chosenCandidates": _GEMINI_TOKENS[:1], "topCandidates": [{"candidates": _GEMINI_TOKENS}]}
)
# For each wire: the request's field for the count, and the byte replacement that adds `logprobs`.
_WIRE_FORMATS = {
    "openai-chat": (
        "top_logprobs",
        b'"content":"Cold"}',
        b'"content":"Cold"},"logprobs":{"content":%b}' % _OPENAI_LOGPROBS_JSON,
    ),
    "openai-responses": (
        "top_logprobs",
        b'"logprobs":[]',
        b'"logprobs":%b' % _OPENAI_LOGPROBS_JSON,
    ),
    "google": (
        "generationConfig.logprobs",
        b'"finishReason"',
        b'"logprobsResult":%b,"finishReason"' % _GEMINI_LOGPROBS_JSON,
    ),
    "ollama-native": (
        "top_logprobs",
        b'"content":"Cold"}',
        b'"content":"Cold"},"logprobs":%b' % _OPENAI_LOGPROBS_JSON,
    ),
}
_REQUEST_FIELDS: dict[str, Json] = {
    "chat": {"logprobs": True, "top_logprobs": 2},
    "responses": {"include": ["message.output_text.logprobs"], "top_logprobs": 2},
    "gemini": {"generationConfig": {"responseLogprobs": True, "logprobs": 2}},
}


@contract(
    "fields.log-probabilities",
    level=SHOULD,
    why="Evaluations and classifiers read the probabilities of the answer and its alternatives.",
    source=(
        sources.CHAT_REQUEST,
        sources.RESPONSES_REQUEST,
        sources.GEMINI_TYPES,
        sources.OLLAMA_TYPES,
    ),
    wires=tuple(_WIRE_FORMATS),
    dialects=tuple(_REQUEST_FIELDS),
    catches=DropKey(Leg.TO_CLIENT, "token"),
)
@each(stream=STREAM_MODES)
async def check_log_probabilities(gateway: Gateway, stream: bool) -> None:
    """A request for log probabilities reaches the provider, and its alternatives return."""
    count_field, old_bytes, new_bytes = _WIRE_FORMATS[gateway.wire.name]

    def render_response(upstream_request: UpstreamRequest) -> Canned:
        response = gateway.wire.render_reply(upstream_request, Reply(Text(_RESPONSE_TEXT)))
        steps = [
            step.replace(old_bytes, new_bytes) if isinstance(step, bytes) else step
            for step in response.steps
        ]
        return replace(response, steps=steps)

    extra = _REQUEST_FIELDS[gateway.dialect.name]
    turn = await gateway.ask(
        QUESTION, extra=extra, stream=stream, upstream=render_response, may_reject=True
    )

    expect_completed(turn, _RESPONSE_TEXT)
    expect_fields(turn.upstream_request.body, {count_field: 2})
    nodes = walk_objects([event.body for event in turn.events] or turn.document)
    probabilities = {
        str(node["token"]): node.get("logprob", node.get("logProbability"))
        for node in nodes
        if "token" in node
    }
    expect(
        probabilities == _LOG_PROBABILITIES,
        f"the log probabilities {_LOG_PROBABILITIES}",
        probabilities,
    )
