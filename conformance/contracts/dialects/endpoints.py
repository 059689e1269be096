"""Optional endpoints: the model list and `POST /v1/responses/compact`."""

from conformance.harness.assertions import expect, expect_in_order
from conformance.harness.contract import RESPONSES, SHOULD, contract
from conformance.harness.fault_injection import DropKey, SetKey
from conformance.harness.gateway import Gateway, PermittedRejection
from conformance.harness.helpers import QUESTION, UPSTREAM_LABEL
from conformance.harness.optional_endpoints import request_optional_endpoint
from conformance.model import sources
from conformance.model.conversation import RawItem
from conformance.model.http import Request
from conformance.model.json_data import Json, as_objects, as_string, get_path
from conformance.model.legs import Leg
from conformance.model.script import Canned, Reply, Text, build_json_response

_SUMMARY = "The user plans a trip to Oslo."
_COMPACTION_SOURCES = (
    sources.RESPONSES_ENDPOINT,
    "https://github.com/icebear0828/codex-proxy/pull/747",
)
_COMPACTION_ITEM: Json = {"type": "compaction", "id": "cmp_1", "encrypted_content": "T1BBUVVF"}
_COMPACTED_RESPONSE: Json = {
    "id": "resp_1",
    "object": "response.compaction",
    "created_at": 1,
    "output": [_COMPACTION_ITEM],
    "usage": {
        "input_tokens": 5,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens": 2,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": 7,
    },
}


def _serve_compaction(gateway: Gateway, response: Canned) -> list[Request]:
    """Serve `response` on the provider's compaction endpoint, and return the live request list."""

    def is_compaction_request(request: Request) -> bool:
        path = request.target.partition("?")[0]
        return path.endswith("/compact") and request.contains_text(gateway.registration.token)

    return gateway.serve_auxiliary(is_compaction_request, response)


async def _compact_history(gateway: Gateway) -> list[Json]:
    """Return the output of a compaction of one turn. A generation request receives `_SUMMARY`."""
    # The turn installs the script, which also serves the gateway's request for a summary.
    turn = await gateway.ask(QUESTION, upstream=Reply(Text(_SUMMARY)))
    request_body = gateway.dialect.build_body(turn.prompt)
    body = {name: request_body[name] for name in ("model", "input")}

    document = await request_optional_endpoint(gateway, "responses/compact", body)

    return as_objects(document.get("output"))


@contract(
    "endpoints.compaction-relayed",
    level=SHOULD,
    why="Codex and agent SDKs compact through this endpoint, and only the provider reads its item.",
    source=_COMPACTION_SOURCES,
    passthrough=True,
    dialects=RESPONSES,
    catches=DropKey(Leg.TO_CLIENT, "encrypted_content"),
)
async def check_relayed_compaction(gateway: Gateway) -> None:
    """If the gateway sends `responses/compact` to the provider, its item returns unchanged."""
    requests = _serve_compaction(gateway, build_json_response(_COMPACTED_RESPONSE))

    output = await _compact_history(gateway)

    if not requests:
        raise PermittedRejection("the gateway compacts without the provider's endpoint")
    expect(requests[-1].contains_text(QUESTION), "the history upstream", requests[-1].body)
    expect(_COMPACTION_ITEM in output, f"the item {_COMPACTION_ITEM}", output)


@contract(
    "endpoints.compaction-summary",
    level=SHOULD,
    why="The client replaces its history with the output, so the model needs the summary in it.",
    source=_COMPACTION_SOURCES,
    dialects=RESPONSES,
    catches=SetKey(Leg.TO_CLIENT, "output", []),
)
async def check_compaction_summary(gateway: Gateway) -> None:
    """Without a provider endpoint, the output of `responses/compact` replays as a summary."""
    _serve_compaction(gateway, build_json_response({"error": {"message": "Not found."}}, 404))
    output = await _compact_history(gateway)

    turn = await gateway.ask(*map(RawItem, output), "And tomorrow?")

    expect_in_order(UPSTREAM_LABEL, turn.sent.all_text, _SUMMARY, "And tomorrow?")


@contract(
    "endpoints.models",
    level=SHOULD,
    why="`codex doctor` and the model menus of clients request this list.",
    source="https://github.com/JiuliNuoyi/CodexRosetta/pull/11",
    wires=["openai-chat"],
    dialects=RESPONSES,
    catches=DropKey(Leg.TO_CLIENT, "data"),
)
async def check_model_list(gateway: Gateway) -> None:
    """`GET /v1/models` returns a `data` list, in which each model has an `id`."""
    document = await request_optional_endpoint(gateway, "models")

    models = document.get("data")
    is_valid = isinstance(models, list) and all(
        as_string(get_path(model, "id")) for model in models
    )
    expect(is_valid, "a `data` list of models with ids", document)
