"""Cursor: the history encoding for each model, and its size limits."""

import base64
import hashlib
from dataclasses import dataclass, replace

from conformance.codecs import connect
from conformance.contracts.profile.cursor.cursor_checkpoints import (
    FIRST_ANSWER,
    FIRST_QUESTION,
    NO_CHECKPOINT_FAULT,
    REUSE_CONTRACT_ID,
    SECOND_QUESTION,
    build_thread_headers,
    get_checkpoint_marks,
)
from conformance.contracts.wires._cursor import CURSOR_SCOPE, get_run
from conformance.harness.assertions import (
    expect,
    expect_equal,
    expect_in_order,
    expect_refused,
    expect_requests,
)
from conformance.harness.contract import PROFILE, contract, each
from conformance.harness.fault_injection import SetStatus, transform_items
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    RED_IMAGE,
    TOOLS,
    build_history_call,
    expect_status,
    get_client_model_name,
)
from conformance.model.conversation import Content, Item, RawItem, Result, assistant, result, user
from conformance.model.json_data import encode_json
from conformance.model.script import Ending, Reply, Text
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.reply import encode_server_message
from conformance.wires.cursor.request import parse_roots, parse_turns
from tests.reference_contracts.cursor._cursor import DEFAULT_SETUP

_THIRD_PARTY_MODEL = "claude-4.5-sonnet"
_MAX_ROOT_BYTES = 512 << 10


@dataclass(frozen=True)
class ModelTraits:
    """The parts of a run that a model reads, and whether it supports the `resume` action."""

    model: str
    reads_turns: bool
    resumes: bool
    results_in_roots: bool


def _summarize_item(item: Item) -> str:
    """Return the first line of a message `item` without the case token, or else its type name."""
    if isinstance(item, Result):
        return f"result {len(item.parts)}"
    if isinstance(item, Content):
        return item.text.partition("\n")[0].partition(" (ref")[0]
    return type(item).__name__


@contract(
    "cursor.history-by-model",
    level=PROFILE,
    why=(
        "Each model family reads a different part of the run, and some stop without a prompt to "
        "continue."
    ),
    setup=DEFAULT_SETUP,
    catches=transform_items(
        lambda items: [item for item in items if item != assistant("Looking.")]
    ),
    **CURSOR_SCOPE,
)
@each(
    traits={
        "router": ModelTraits("auto", reads_turns=True, resumes=True, results_in_roots=True),
        "composer": ModelTraits(
            "composer-2", reads_turns=True, resumes=True, results_in_roots=False
        ),
        "composer-2.5": ModelTraits(
            "composer-2.5", reads_turns=True, resumes=False, results_in_roots=True
        ),
        "claude": ModelTraits(
            _THIRD_PARTY_MODEL, reads_turns=False, resumes=False, results_in_roots=True
        ),
        "gpt": ModelTraits("gpt-5", reads_turns=False, resumes=False, results_in_roots=True),
    }
)
async def check_history_by_model(gateway: Gateway, traits: ModelTraits) -> None:
    """Calls are structured steps for Cursor's models and text for others.

    Only some models get `resume`.
    """
    first_call, second_call = build_history_call(), build_history_call("Bergen")
    summary = [{"type": "summary_text", "text": "Hm."}]
    history: list[str | Item] = [assistant("Hello."), "One.", assistant("Yes."), "Two."]
    history += [
        RawItem({"type": "reasoning", "summary": summary}),
        assistant("Looking."),
        first_call,
    ]
    history += [second_call, result(first_call), result(second_call, "A map.", RED_IMAGE)]

    turn = await gateway.ask(
        *history, tools=TOOLS, model=get_client_model_name(gateway, traits.model)
    )

    run = get_run(turn)
    structured_steps = ["ReasoningBlock", "Looking.", "Call", "result 1", "Call", "result 2"]
    final_steps = (
        structured_steps if traits.reads_turns else ["Looking.", "[Tool Result]", "[Tool Result]"]
    )
    steps = list(parse_turns(run))
    expect_equal(
        "the turns",
        list(map(_summarize_item, steps)),
        ["Hello.", "One.", "Yes.", "Two.", *final_steps],
    )
    if not traits.reads_turns:
        step_text = "".join(step.text for step in steps if isinstance(step, Content))
        expect_in_order("the steps", step_text, '"Oslo"', '"Bergen"', "A map.")
    roots = "".join(root.text for root in parse_roots(run))
    presence_flags = [text in roots for text in ("Hm.", '"Bergen"', "A map.")]
    expect_equal(
        "in the roots:", presence_flags, [False, traits.results_in_roots, traits.results_in_roots]
    )
    action = run.request.action
    expect_equal("that it resumes:", action.HasField("resume"), traits.resumes)
    expect_equal("the images", turn.sent.media, [RED_IMAGE])
    expect(traits.resumes or action.send_message.message.mode == 1, "the agent's mode", action)


@contract(
    "cursor.long-history",
    level=PROFILE,
    why="For third-party models, the service silently drops roots beyond its limit.",
    setup=DEFAULT_SETUP,
    catches=transform_items(lambda items: [items[0], *items[3:]]),
    **CURSOR_SCOPE,
)
async def check_long_history(gateway: Gateway) -> None:
    """Above 191 messages, the oldest are merged into one transcript.

    One root remains for the instructions.
    """
    model, markers = (
        get_client_model_name(gateway, _THIRD_PARTY_MODEL),
        [f"<{index}>" for index in range(194)],
    )
    history = [assistant(marker) if index % 2 else marker for index, marker in enumerate(markers)]

    turn = await gateway.ask(*history, QUESTION, model=model, instructions="Be brief.")

    expect_in_order("the history", turn.sent.all_text, *markers)
    expect_equal("the roots", len(get_run(turn).request.state.roots), 192)
    repeated_history = [assistant("Yes.") if index % 2 else "Go on." for index in range(192)]
    roots_at_limit = parse_roots(
        get_run(await gateway.ask(*repeated_history[:191], QUESTION, model=model))
    )
    expect_equal("the first of 191 roots", _summarize_item(roots_at_limit[0]), "Go on.")
    cursor_model_turn = await gateway.ask(*repeated_history, QUESTION)
    expect_equal(
        "the roots for Cursor's own model", len(get_run(cursor_model_turn).request.state.roots), 192
    )


@contract(
    "cursor.large-history",
    level=PROFILE,
    why="For third-party models, the service silently drops history beyond its size limit.",
    setup=DEFAULT_SETUP,
    catches=SetStatus(418),
    **CURSOR_SCOPE,
)
async def check_large_history(gateway: Gateway) -> None:
    """Over 512 KiB of roots returns `context_length_exceeded` for a third-party model."""
    model = get_client_model_name(gateway, _THIRD_PARTY_MODEL)

    turn = await gateway.attempt("x" * _MAX_ROOT_BYTES, assistant("Yes."), QUESTION, model=model)

    expect_requests(turn, 0)
    expect_status(turn, 400, "context_length_exceeded")


@contract(
    "cursor.checkpoint-must-fit",
    level=PROFILE,
    why="A checkpoint grows with each turn, and only a full replay can merge messages.",
    setup=DEFAULT_SETUP,
    catches=NO_CHECKPOINT_FAULT,
    after=[REUSE_CONTRACT_ID],
    **CURSOR_SCOPE,
)
@each(
    case={
        "most-roots": (192, 100, True),
        "too-many-roots": (193, 100, False),
        "most-bytes": (128, 4096, True),
        "too-many-bytes": (3, (_MAX_ROOT_BYTES + 1) // 3, False),
    }
)
async def check_checkpoint_limits(gateway: Gateway, case: tuple[int, int, bool]) -> None:
    """For third-party models, a checkpoint is used only up to 192 roots and 512 KiB of roots."""
    (root_count, root_bytes, is_within_limit), model = (
        case,
        get_client_model_name(gateway, _THIRD_PARTY_MODEL),
    )
    root = encode_json({"role": "user", "content": f"(ref {gateway.registration.token})"}).ljust(
        root_bytes
    )
    blob = pb.Blob(id=hashlib.sha256(root).digest(), data=root)
    state = pb.State(roots=[blob.id] * root_count, marks=["checkpoint-1"])
    ending = (
        encode_server_message(kv=pb.Kv(set=blob)),
        encode_server_message(checkpoint=state),
        connect.CLEAN_END,
    )
    reply = Reply(Text(FIRST_ANSWER), *ending, Ending.CLEAN_EOF)
    first_turn = await gateway.ask(
        FIRST_QUESTION, upstream=reply, model=model, headers=build_thread_headers(gateway)
    )

    turn = await gateway.follow_up(first_turn, SECOND_QUESTION, model=model)

    expect_equal("that it resumes:", bool(get_checkpoint_marks(turn)), is_within_limit)


@contract(
    "cursor.picture-bytes",
    level=PROFILE,
    why=(
        "This wire has binary images, so the gateway must decode the base64 that other wires "
        "forward."
    ),
    setup=DEFAULT_SETUP,
    catches=transform_items(
        lambda items: [user(item.text) for item in items if isinstance(item, Content)]
    ),
    **CURSOR_SCOPE,
)
async def check_image_decoding(gateway: Gateway) -> None:
    """An image with unpadded base64 is forwarded. One with invalid base64 is rejected."""
    data = base64.b64decode(RED_IMAGE.data)
    images = [
        replace(RED_IMAGE, data=base64.b64encode(data + bytes(index)).decode())
        for index in range(6)
    ]
    unpadded_images = [replace(image, data=image.data.rstrip("=")) for image in images]

    turn = await gateway.ask(user("Look.", *images, *unpadded_images))

    expect_equal("the images", turn.sent.media, images * 2)
    invalid_image = replace(RED_IMAGE, data=f"!!!!{RED_IMAGE.data}")
    expect_refused(await gateway.attempt(user("Look.", invalid_image)), "base64")
