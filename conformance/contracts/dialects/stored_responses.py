"""Stateful Responses: `store`, `previous_response_id`, `item_reference`, retrieval and deletion."""

from urllib.parse import quote

from conformance.harness.assertions import expect, expect_equal, expect_in_order
from conformance.harness.contract import RESPONSES, SHOULD, contract, each
from conformance.harness.fault_injection import DropKey, SetKey, SetStatus, transform_items
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    NON_RESPONSES_WIRES,
    QUESTION,
    STREAM_MODES,
    TOOLS,
    UPSTREAM_LABEL,
    build_results,
    build_weather_call,
)
from conformance.harness.optional_endpoints import request_optional_endpoint
from conformance.harness.turn import Turn
from conformance.model import sources
from conformance.model.conversation import RawItem
from conformance.model.json_data import (
    as_object,
    as_objects,
    as_string,
    dumps,
    get_path,
    parse_json,
)
from conformance.model.legs import Leg
from conformance.model.script import Reply, Text

_RESPONSE_TEXT = "Cold and clear."
_REPLY = Reply(Text(_RESPONSE_TEXT))
_STORE_FIELDS = {"store": True}
_UNKNOWN_ID = "resp_0123456789abcdef0123456789abcdef"


def _get_response_id(turn: Turn) -> str:
    response = get_path(turn.events[0].body, "response") if turn.events else turn.document
    return as_string(get_path(response, "id"))


@contract(
    "stored.chain",
    level=SHOULD,
    why="Agent frameworks send only the new items and the id of the previous response.",
    source=sources.RESPONSES_REQUEST,
    wires=NON_RESPONSES_WIRES,
    dialects=RESPONSES,
    catches=DropKey(Leg.TO_GATEWAY, "previous_response_id"),
)
@each(stream=STREAM_MODES)
async def check_response_chain(gateway: Gateway, stream: bool) -> None:
    """`previous_response_id` restores every earlier turn, but not their `instructions`."""
    call_reply = Reply(build_weather_call())
    first_turn = await gateway.ask(
        QUESTION,
        upstream=call_reply,
        tools=TOOLS,
        stream=stream,
        extra=_STORE_FIELDS,
        instructions="Ahoy",
    )
    second_turn = await gateway.ask(
        *build_results(first_turn, f"-3 degrees ({gateway.registration.token})"),
        upstream=_REPLY,
        tools=TOOLS,
        stream=stream,
        extra=_STORE_FIELDS | {"previous_response_id": _get_response_id(first_turn)},
    )

    extra = {"previous_response_id": _get_response_id(second_turn)}
    third_turn = await gateway.ask("And tomorrow?", tools=TOOLS, extra=extra)

    text = third_turn.sent.all_text
    expect_in_order(UPSTREAM_LABEL, text, QUESTION, "-3 degrees", _RESPONSE_TEXT, "And tomorrow?")
    expect("Ahoy" not in text, "no instructions from an earlier turn", text)


@contract(
    "stored.item-reference",
    level=SHOULD,
    why="The Vercel AI SDK replays each answer as an `item_reference` by default.",
    source="https://github.com/neondatabase/neon-pkgs/pull/367",
    wires=NON_RESPONSES_WIRES,
    dialects=RESPONSES,
    catches=transform_items(lambda items: [item for item in items if type(item) is not RawItem]),
)
@each(stream=STREAM_MODES)
async def check_item_reference(gateway: Gateway, stream: bool) -> None:
    """An `item_reference` restores an output item of a response that did not set `store`."""
    first_turn = await gateway.ask(QUESTION, upstream=_REPLY, stream=stream, store=None)
    references = [
        RawItem({"type": "item_reference", "id": item.get("id")})
        for item in first_turn.replay_items
    ]

    second_turn = await gateway.ask(QUESTION, *references, "And tomorrow?", store=None)

    expect_in_order(
        UPSTREAM_LABEL, second_turn.sent.all_text, QUESTION, _RESPONSE_TEXT, "And tomorrow?"
    )


@contract(
    "stored.retrieve-and-delete",
    level=SHOULD,
    why="SDK users retrieve a response by id, and delete it to remove their data.",
    source=sources.RESPONSES_ENDPOINT,
    wires=NON_RESPONSES_WIRES,
    dialects=RESPONSES,
    catches=SetKey(Leg.TO_GATEWAY, "store", False),
)
async def check_retrieval_and_deletion(gateway: Gateway) -> None:
    """A stored response can be retrieved until it is deleted."""
    turn = await gateway.ask(QUESTION, upstream=_REPLY, extra=_STORE_FIELDS)
    path = f"responses/{_get_response_id(turn)}"

    responses = [await gateway.send_request(method, path) for method in ("GET", "DELETE", "GET")]

    expect_equal("the statuses", [response.status for response in responses], [200, 200, 404])
    document, deletion = (as_object(parse_json(response.body)) for response in responses[:2])
    expect_equal(
        "the retrieved text", gateway.dialect.parse_document(document).text, _RESPONSE_TEXT
    )
    expect_equal("`deleted`", deletion.get("deleted"), True)


@contract(
    "stored.input-items",
    level=SHOULD,
    why="SDK users page through the input of a stored response, with item ids as cursors.",
    source=sources.RESPONSES_ENDPOINT,
    wires=NON_RESPONSES_WIRES,
    dialects=RESPONSES,
    after=["stored.retrieve-and-delete"],
    catches=SetKey(Leg.TO_CLIENT, "has_more", False),
)
async def check_input_items(gateway: Gateway) -> None:
    """`input_items` lists the input of a stored response, and applies `limit` and `after`."""
    turn = await gateway.ask(QUESTION, "And tomorrow?", extra=_STORE_FIELDS)
    path = f"responses/{_get_response_id(turn)}/input_items?order=asc&limit=1"

    first_page = await request_optional_endpoint(gateway, path)
    cursor = quote(as_string(first_page.get("last_id")))
    last_page = await request_optional_endpoint(gateway, f"{path}&after={cursor}")

    pages = first_page, last_page
    expect_equal("`has_more`", [page.get("has_more") for page in pages], [True, False])
    items = [item for page in pages for item in as_objects(page.get("data"))]
    expect_equal("the number of items", len(items), 2)
    expect_in_order("the pages", dumps(items), QUESTION, "And tomorrow?")


@contract(
    "stored.opt-out",
    level=SHOULD,
    why="A client sets `store` to false so that its conversation is not retained.",
    source=sources.RESPONSES_REQUEST,
    wires=NON_RESPONSES_WIRES,
    dialects=RESPONSES,
    after=["stored.retrieve-and-delete"],
    catches=SetKey(Leg.TO_GATEWAY, "store", True),
)
async def check_storage_opt_out(gateway: Gateway) -> None:
    """A response with `store` false cannot be retrieved."""
    turn = await gateway.ask(QUESTION, extra={"store": False})

    response = await gateway.send_request("GET", f"responses/{_get_response_id(turn)}")

    expect_equal("the status", response.status, 404)


@contract(
    "stored.unknown-id",
    level=SHOULD,
    why="Clients resend the whole history when they receive this error code.",
    source=sources.RESPONSES_REQUEST,
    wires=NON_RESPONSES_WIRES,
    dialects=RESPONSES,
    catches=SetStatus(500),
)
async def check_unknown_response_id(gateway: Gateway) -> None:
    """An unknown `previous_response_id` gets a 400 with `previous_response_not_found`."""
    turn = await gateway.attempt(QUESTION, extra={"previous_response_id": _UNKNOWN_ID})

    actual = turn.response.status, turn.error and turn.error.code
    expect_equal("the status and error code", actual, (400, "previous_response_not_found"))
