"""Profile contracts for the Responses passthrough."""

from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_requests
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import (
    DropKey,
    DuplicateRequests,
    RewriteUrl,
    SetHeader,
    replace_reply,
    transform_items,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, RESPONSES_WIRES, TOOLS
from conformance.harness.turn import Turn
from conformance.model.conversation import Call, Item, Message, RawItem, Result, developer, result
from conformance.model.json_data import Json, as_objects, get_path
from conformance.model.legs import Leg
from conformance.model.script import Reply, Text, Thinking, build_json_response
from conformance.wires.base import Setup
from conformance.wires.openai_responses.items import (
    build_message_item,
    build_reasoning_item,
    build_text_part,
)
from conformance.wires.openai_responses.reply import build_event, build_message_events

OPENAI_WIRES = ["openai-responses"]
_FORWARD_SETTINGS = {"authMode": "forward", "headers": {"x-tenant": "north"}}
FORWARD_SETUP = Setup("forward", _FORWARD_SETTINGS, "{provider}/backend/")
CODEX_BACKEND_SETUP = Setup(
    "chatgpt", {"authMode": "forward"}, "https://chatgpt.com/backend-api/codex", rules="codex"
)
_ADJACENCY_SETTINGS = {"requiresAdjacentResponsesToolResults": True}
DEEPSEEK_SETUP = Setup("adjacent", _ADJACENCY_SETTINGS, rules="deepseek")
# This provider rejects nothing, so an invalid history is observable as the gateway sent it.
LENIENT_SETUP = Setup("adjacent-lenient", _ADJACENCY_SETTINGS, rules="lenient")
_ALLOWED_HEADERS = {
    "authorization": "Bearer chatgpt-token-of-the-caller",
    "chatgpt-account-id": "account-1",
    "openai-beta": "responses=experimental",
    "originator": "codex_exec",
    "session_id": "session-1",
}
_PRIVATE_HEADERS = {"cookie": "sid=1", "x-private": "mine"}
_DECRYPTION_ERROR = build_json_response(
    {
        "error": {
            "message": "The encrypted content could not be verified.",
            "type": "invalid_request_error",
            "param": None,
            "code": "invalid_encrypted_content",
        }
    },
    400,
)


def build_encrypted_history() -> list[Item | str]:
    """Build a history that contains encrypted reasoning."""
    past_items = (
        build_reasoning_item(Thinking("It is autumn.")),
        build_message_item(build_text_part("Mild.")),
    )
    return [QUESTION, *map(RawItem, past_items), "And now?"]


def get_item_labels(turn: Turn) -> list[str]:
    """Return the history of `turn` as labels such as "call a", "output a" and "note"."""
    labels = []
    for item in turn.sent.items:
        if isinstance(item, Call):
            labels.append(f"call {item.id[-1]}")
        elif isinstance(item, Result):
            labels.append(f"output {item.call_id[-1]}")
        elif isinstance(item, Message) and item.text == "note":
            labels.append(item.text)
    return labels


def build_history(*labels: str) -> list[Item]:
    """Build the items for which `get_item_labels` returns `labels`."""
    calls = {letter: Call("get_weather", {"city": letter}) for letter in "ab"}
    calls = {
        letter: Call(call.name, call.arguments, call.id + letter) for letter, call in calls.items()
    }
    items: dict[str, Item] = {"note": developer("note")}
    for letter, call in calls.items():
        items |= {f"call {letter}": call, f"output {letter}": result(call, "Frost.")}
    return [items[label] for label in labels]


@contract(
    "responses.request-passes",
    level=PROFILE,
    why="The API changes faster than any gateway, and a dropped field fails silently.",
    requirements=["RESP-1", "AZURE-1"],
    catches=DropKey(Leg.TO_PROVIDER, "aroma"),
    wires=RESPONSES_WIRES,
    dialects=RESPONSES,
)
async def check_request_passthrough(gateway: Gateway) -> None:
    """Unknown fields, input items and tools reach the provider unchanged."""
    item = {"type": "aroma_note", "aroma": "pine"}
    tool = {"type": "aroma_meter", "range": [1, 5]}
    extra = {"aroma": {"note": "citrus"}, "truncation": "auto", "top_logprobs": 2, "tools": [tool]}

    body = (await gateway.ask(QUESTION, RawItem(item), extra=extra)).upstream_request.body

    expect_equal("the fields", {name: body.get(name) for name in extra}, extra)
    expect(item in as_objects(body.get("input")), "the unknown item", body.get("input"))


@contract(
    "responses.stream-passes",
    level=PROFILE,
    why="Citations, hosted tools and future features use such events and fields.",
    requirements=["RESP-1", "AZURE-1"],
    catches=DropKey(Leg.TO_CLIENT, "aroma"),
    wires=RESPONSES_WIRES,
    dialects=RESPONSES,
)
async def check_stream_passthrough(gateway: Gateway) -> None:
    """Unknown events, and unknown fields of an item, reach the client unchanged."""
    item = build_message_item(build_text_part("Cold."), aroma="pine")
    reply = Reply(build_event("response.aroma.added", aroma="citrus"), *build_message_events(item))

    turn = await gateway.ask(QUESTION, upstream=reply)

    bodies_by_type = {str(client_event.type): client_event.body for client_event in turn.events}
    expect_equal(
        "the unknown event", get_path(bodies_by_type, "response.aroma.added", "aroma"), "citrus"
    )
    expect_equal(
        "the done item", get_path(bodies_by_type, "response.output_item.done", "item"), item
    )


@contract(
    "responses.url",
    level=PROFILE,
    why="Providers mount the API under different paths.",
    requirements=["RESP-2"],
    catches=RewriteUrl("/responses", "/v1/responses"),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
)
@each(
    setup=[
        FORWARD_SETUP,
        Setup("bare-url", url="{provider}/api"),
        Setup("custom-path", {"responsesPath": "/v3/responses"}, "{provider}/api/"),
    ]
)
async def check_url(gateway: Gateway, setup: Setup) -> None:
    """`authMode: "forward"` appends `/responses` to the base URL.

    Key mode appends `responsesPath`, by default `/v1/responses`.
    """
    paths = {"forward": "/backend", "bare-url": "/api/v1", "custom-path": "/api/v3"}

    turn = await gateway.ask(QUESTION)

    expect_equal("the path", turn.upstream_request.request.path, f"{paths[setup.name]}/responses")


@contract(
    "responses.forward-allowlist",
    level=PROFILE,
    why="The Codex backend needs the client's login, and must not receive its other headers.",
    requirements=["RESP-3"],
    catches=SetHeader(Leg.TO_PROVIDER, "cookie", "sid=1"),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=CODEX_BACKEND_SETUP,
)
async def check_forward_allowlist(gateway: Gateway) -> None:
    """In forward mode, OpenAI's host gets only the client's login and session headers."""
    headers = _ALLOWED_HEADERS | _PRIVATE_HEADERS | {"x-api-key": gateway.client_key}

    upstream_headers = (
        await gateway.ask(QUESTION, headers=headers)
    ).upstream_request.request.headers

    expect_equal(
        "the headers",
        {name: upstream_headers[name] for name in headers if name in upstream_headers},
        _ALLOWED_HEADERS,
    )


@contract(
    "responses.forward-elsewhere",
    level=PROFILE,
    why="The client's ChatGPT login would leak to a third party.",
    requirements=["RESP-4"],
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", _ALLOWED_HEADERS["authorization"]),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=FORWARD_SETUP,
)
async def check_forward_to_third_party(gateway: Gateway) -> None:
    """With `authMode: "forward"`, a host other than OpenAI's gets no client credentials.

    It gets the configured `headers`.
    """
    headers = _ALLOWED_HEADERS | {"x-api-key": gateway.client_key}

    upstream_headers = (
        await gateway.ask(QUESTION, headers=headers)
    ).upstream_request.request.headers

    names = ("x-tenant", "authorization", "chatgpt-account-id", "x-api-key")
    expect_equal(
        "the headers",
        {name: upstream_headers[name] for name in names if name in upstream_headers},
        _FORWARD_SETTINGS["headers"],
    )


@contract(
    "responses.adjacent-outputs",
    level=PROFILE,
    why="Codex's hooks insert messages there, and DeepSeek then finds no output for the call.",
    requirements=["RESP-5"],
    catches=transform_items(lambda items: [item for item in items if item != developer("note")]),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    expected_violations=["DS6"],
    setup=DEEPSEEK_SETUP,
)
@each(index={"among-calls": 1, "before-outputs": 2, "among-outputs": 3})
async def check_adjacent_outputs(gateway: Gateway, index: int) -> None:
    """A message among parallel calls and outputs moves after them.

    The provider sets `requiresAdjacentResponsesToolResults`.
    """
    batch = ["call a", "call b", "output a", "output b"]
    history = build_history(*batch[:index], "note", *batch[index:])

    turn = await gateway.ask(QUESTION, *history, tools=TOOLS)

    expect_equal("the order", get_item_labels(turn), [*batch, "note"])


@contract(
    "responses.order-is-kept",
    level=PROFILE,
    why="Other providers match outputs by id, and reordering would miss their prompt cache.",
    requirements=["RESP-5"],
    catches=transform_items(
        lambda items: sorted(items, key=lambda item: item == developer("note"))
    ),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
)
async def check_order_preservation(gateway: Gateway) -> None:
    """By default, a message between a call and its output is not moved."""
    labels = ["call a", "note", "output a"]

    turn = await gateway.ask(QUESTION, *build_history(*labels), tools=TOOLS)

    expect_equal("the order", get_item_labels(turn), labels)


@contract(
    "responses.no-guessed-order",
    level=PROFILE,
    why="Reordering could silently attach an output to the wrong call.",
    requirements=["RESP-5"],
    catches=transform_items(
        lambda items: sorted(items, key=lambda item: item == developer("note"))
    ),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=LENIENT_SETUP,
)
@each(
    labels={
        "duplicated": ["call a", "note", "call a", "output a"],
        "missing": ["call a", "note", "call b", "output b"],
        "reversed": ["call a", "call b", "note", "output b", "output a"],
        "output-first": ["output a", "note", "call a"],
    }
)
async def check_ambiguous_order(gateway: Gateway, labels: list[str]) -> None:
    """Even with `requiresAdjacentResponsesToolResults`, nothing moves if call ids are duplicated,
    missing or out of order.
    """
    turn = await gateway.ask(QUESTION, *build_history(*labels), tools=TOOLS)

    expect_equal("the order", get_item_labels(turn), labels)


@contract(
    "responses.unreadable-reasoning",
    level=PROFILE,
    why="After an account change, old reasoning cannot be decrypted, and every turn would fail.",
    requirements=["RESP-7", "AZURE-2"],
    catches=replace_reply(_DECRYPTION_ERROR),
    wires=RESPONSES_WIRES,
    dialects=RESPONSES,
    own_route=True,
)
async def check_undecryptable_reasoning(gateway: Gateway) -> None:
    """After `invalid_encrypted_content`, the request is retried without `encrypted_content` and
    reasoning item ids.
    """
    turn = await gateway.ask(
        *build_encrypted_history(), upstream=[_DECRYPTION_ERROR, Reply(Text("Cold."))]
    )

    expect_completed(turn, "Cold.")
    items: list[Json] = as_objects(turn.upstream_request.body.get("input"))
    reasoning_items = [
        item
        for item in items
        if item.get("encrypted_content") or str(item.get("id")).startswith("rs_")
    ]
    expect_equal("encrypted reasoning", reasoning_items, [])
    expect_equal("the remaining history", turn.sent.all_text, turn.upstream[0].prompt.all_text)


@contract(
    "responses.one-recovery",
    level=PROFILE,
    why="A request with nothing left to remove would be retried indefinitely.",
    requirements=["RESP-7", "AZURE-2"],
    catches=DuplicateRequests(),
    wires=RESPONSES_WIRES,
    dialects=RESPONSES,
    own_route=True,
)
@each(has_encrypted_reasoning={"lasting": True, "nothing-to-drop": False})
async def check_one_recovery(gateway: Gateway, has_encrypted_reasoning: bool) -> None:
    """`invalid_encrypted_content` is retried once, and only if the request had encrypted reasoning.

    The 400 is then returned.
    """
    turn = await gateway.ask(
        *(build_encrypted_history() if has_encrypted_reasoning else [QUESTION]),
        upstream=_DECRYPTION_ERROR,
    )

    expect_requests(turn, 2 if has_encrypted_reasoning else 1)
    expect_equal("the status", turn.response.status, 400)
