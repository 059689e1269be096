"""Responses: request repairs, efforts and translated fields."""

from conformance.contracts.profile.openai.responses import OPENAI_WIRES, build_encrypted_history
from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_requests
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, DuplicateRequests, SetKey
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    RED_IMAGE,
    TOOLS,
    WEATHER_TOOL,
    Translation,
    build_results,
    build_weather_call,
    expect_fields,
)
from conformance.model.conversation import Call, RawItem, result
from conformance.model.json_data import Json
from conformance.model.legs import Leg
from conformance.model.script import (
    Canned,
    Fault,
    Redacted,
    Refusal,
    Reply,
    Response,
    Text,
    Thinking,
    build_json_response,
)
from conformance.wires.base import Setup
from tests.reference_contracts.openai.responses import REPAIR_SETUP
from tests.reference_contracts.openai.vendor_fields import build_attachment_options

_UNRELATED_ITEMS: list[Json] = [
    {"type": "compaction", "id": "cmp_1", "encrypted_content": "gAAA"},
    {"type": "web_search_call", "id": "ws_1"},
]
_HOSTED_FILE = "https://files.example/a.pdf"
_PDF = "data:application/pdf;base64,JVBERi0="


def _build_reasoning_row(*, is_stored: bool, expected: Json, **fields: object) -> Translation:
    """Build a row that expects `expected` for a reasoning item, with other items unchanged."""
    items = map(RawItem, [{"type": "reasoning", **fields}, *_UNRELATED_ITEMS])
    options = {"items": [QUESTION, *items], "extra": {"store": is_stored}}
    unrelated_fields = {f"input.{index}": item for index, item in enumerate(_UNRELATED_ITEMS, 2)}
    return Translation(
        "any",
        options,
        {"input.1": {"type": "reasoning", "summary": [], **expected}, **unrelated_fields},
    )


def _build_decryption_error(status: int) -> Canned:
    message = "Encrypted content of item rs_1:\nit could not be decrypted."
    return build_json_response({"error": {"message": message}}, status)


@contract(
    "responses.passthrough-repairs",
    level=PROFILE,
    why="One unsupported item or effort makes the provider reject the entire request.",
    catches=DropKey(Leg.TO_PROVIDER, "id"),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=REPAIR_SETUP,
)
@each(
    row={
        "unstored-id": _build_reasoning_row(is_stored=False, id="rs_1", summary=[], expected={}),
        "stored-id": _build_reasoning_row(is_stored=True, id="rs_1", expected={"id": "rs_1"}),
        "foreign-id": _build_reasoning_row(
            is_stored=False, id="item_1", summary=[], expected={"id": "item_1"}
        ),
        "no-summary": _build_reasoning_row(
            is_stored=False,
            id="rs_1",
            summary=None,
            encrypted_content="gAAA",
            expected={"id": "rs_1", "encrypted_content": "gAAA"},
        ),
        "clamped": Translation("narrow", {"effort": "xhigh"}, {"reasoning.effort": "high"}),
        "unclamped": Translation("any", {"effort": "minimal"}, {"reasoning.effort": "minimal"}),
        "omitted": Translation("mapped", {"effort": "low"}, {"reasoning": {"summary": "auto"}}),
        "no-effort": Translation(
            "narrow",
            {"extra": {"reasoning": None, "tools": None, "background": True}},
            {"reasoning": None, "background": True},
        ),
        "cannot-reason": Translation("plain", {"effort": "low"}, {"reasoning": None}),
        "background": Translation(
            "any", {"stream": False, "extra": {"background": True}}, "background"
        ),
    }
)
async def check_passthrough_repairs(gateway: Gateway, row: Translation) -> None:
    """Reasoning items and efforts are repaired only where the provider would reject them."""
    await row.check_translation(gateway)


@contract(
    "responses.long-call-id",
    level=PROFILE,
    why="The id came from another provider, and this one rejects more than 64 characters.",
    catches=SetKey(Leg.TO_PROVIDER, "call_id", "call_1"),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=REPAIR_SETUP,
)
@each(length=[64, 65, 300])
async def check_long_call_id(gateway: Gateway, length: int) -> None:
    """A 64-character call id is unchanged.

    A longer one is shortened in both the call and its result.
    """
    call = Call(WEATHER_TOOL.name, {"city": "Oslo"}, "call.".ljust(length, "x"))
    # A valid id is unchanged even if another item needs repair.
    invalid_items = [RawItem({"type": "reasoning"})] if length == 64 else []

    prompt = (
        await gateway.ask(QUESTION, *invalid_items, call, result(call, "Frost."), tools=TOOLS)
    ).sent

    ids = {item.id for item in prompt.calls} | {item.call_id for item in prompt.results}
    is_valid = [len(id_) for id_ in ids] == [64] and (ids == {call.id}) == (length == 64)
    expect(is_valid, "one id of 64 characters, unchanged if it fitted", ids)


@contract(
    "responses.foreign-seal",
    level=PROFILE,
    why="The provider cannot decrypt the gateway's `encrypted_content` or resolve its item id.",
    catches=SetKey(Leg.TO_PROVIDER, "summary", []),
    wires=["anthropic"],
    second_wire="openai-responses",
    dialects=RESPONSES,
    setup=Setup("own-seal"),
)
async def check_foreign_encrypted_content(gateway: Gateway) -> None:
    """Reasoning from another wire reaches a Responses provider as a summary.

    The item has no `id` or `encrypted_content`.
    """
    reply = Reply(Thinking("Ask the tool."), build_weather_call())
    first_turn = await gateway.ask(QUESTION, tools=TOOLS, effort="low", upstream=reply)
    gateway.switch_wire("openai-responses")

    second_turn = await gateway.follow_up(first_turn, *build_results(first_turn, "Frost."))

    expected = {"summary.0.text": "Ask the tool.", "id": None, "encrypted_content": None}
    expect_fields(second_turn.upstream_request.body["input"][1], expected)


@contract(
    "responses.translated-fields",
    level=PROFILE,
    why="By default the provider stores the conversation and enforces schemas strictly.",
    catches=DropKey(Leg.TO_PROVIDER, "store"),
    wires=OPENAI_WIRES,
    dialects=["chat"],
    setup=REPAIR_SETUP,
)
@each(
    row={
        "usual": Translation(
            "any",
            {"effort": "low", "extra": {"user": "u" * 64}},
            {
                "store": False,
                "stream": True,
                "include": ["reasoning.encrypted_content"],
                "reasoning": {"effort": "low", "summary": "auto"},
                "user": "u" * 64,
                "text": None,
                "instructions": None,
            },
        ),
        "older-model": Translation("gpt-4o", {}, {"include": None, "reasoning": None}),
        "listed-as-plain": Translation("plain", {"effort": "low"}, {"include": None}),
        "hidden-reasoning": Translation(
            "any",
            {"extra": {"reasoning": {"effort": "low", "exclude": True}}},
            {"reasoning": {"effort": "low"}},
        ),
        "attachments": Translation(
            "any",
            build_attachment_options(
                {"type": "image_url", "image_url": {"url": RED_IMAGE.url}},
                {"type": "file", "file": {"file_data": _HOSTED_FILE}},
                {"type": "file", "file": {"file_data": _PDF}},
                {"type": "file", "file": {"file_data": _PDF, "filename": "a.pdf"}},
            ),
            {
                "input.1.content.0.detail": "auto",
                "input.1.content.1": {"type": "input_file", "file_url": _HOSTED_FILE},
                "input.1.content.2.filename": "document.pdf",
                "input.1.content.3.filename": "a.pdf",
            },
        ),
    }
)
async def check_translated_fields(gateway: Gateway, row: Translation) -> None:
    """A Chat request is sent with `store: false`.

    It requests reasoning only from a reasoning model.
    """
    await row.check_translation(gateway)


@contract(
    "responses.summary-returns",
    level=PROFILE,
    why="An item that is replayed unchanged hits the provider's prompt cache.",
    catches=SetKey(Leg.TO_PROVIDER, "summary", []),
    wires=OPENAI_WIRES,
    dialects=["messages"],
    setup=REPAIR_SETUP,
)
async def check_summary_replay(gateway: Gateway) -> None:
    """Encrypted reasoning is replayed with its original summary, which may be empty."""
    reply = Reply(Thinking("Ask the tool."), Redacted(), build_weather_call())
    first_turn = await gateway.ask(QUESTION, tools=TOOLS, effort="low", upstream=reply)

    second_turn = await gateway.follow_up(first_turn, *build_results(first_turn, "Frost."))

    summary = [{"type": "summary_text", "text": "Ask the tool."}]
    expect_fields(
        second_turn.upstream_request.body, {"input.1.summary": summary, "input.2.summary": []}
    )


@contract(
    "responses.other-refusals-stand",
    level=PROFILE,
    why="A retry would discard the model's reasoning and still fail.",
    catches=DuplicateRequests(),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=REPAIR_SETUP,
)
@each(rejection={"": Refusal(Fault.INVALID), "unauthenticated": _build_decryption_error(401)})
async def check_unrelated_rejections(gateway: Gateway, rejection: Response) -> None:
    """Only a 400 or 502 about encrypted content is retried without that content."""
    turn = await gateway.ask(*build_encrypted_history(), upstream=rejection)

    expect_requests(turn, 1)


@contract(
    "responses.recovery-drops-no-more",
    level=PROFILE,
    why="A compaction item is the only record of earlier history, and relays rewrite the error.",
    catches=DropKey(Leg.TO_PROVIDER, "id"),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=REPAIR_SETUP,
)
async def check_recovery_scope(gateway: Gateway) -> None:
    """A 502 about undecryptable content is retried, and only reasoning items change."""
    history = [*map(RawItem, _UNRELATED_ITEMS), *build_encrypted_history()]

    turn = await gateway.ask(
        *history, upstream=[_build_decryption_error(502), Reply(Text("Cold."))]
    )

    expect_completed(turn, "Cold.")
    expect_equal("the other items", turn.upstream_request.body["input"][:2], _UNRELATED_ITEMS)
