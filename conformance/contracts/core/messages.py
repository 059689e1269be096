"""The history reaches the model complete, once, in order, and with the correct roles."""

from conformance.harness.assertions import downgrade_if, expect, expect_completed, expect_in_order
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract, each
from conformance.harness.fault_injection import DropKey, Rewrite, override_prompt, transform_items
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import NON_RESPONSES_WIRES, QUESTION, UPSTREAM_LABEL
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import RawItem, assistant, developer, system, user
from conformance.model.json_data import get_path
from conformance.model.legs import Leg
from conformance.model.script import Reply, Text
from conformance.wires import include_envelopes

_DROPPED_MESSAGE_FAULT = transform_items(lambda items: [items[0], *items[2:]])


@contract(
    "messages.instructions",
    level=MUST,
    why="The agent's rules, including its safety rules, would not apply to the model.",
    source=sources.RESPONSES_REQUEST,
    requirements=["CHAT-2", "GOOG-3"],
    catches=override_prompt(instructions=None),
)
async def check_instructions(gateway: Gateway) -> None:
    """The instructions reach the provider once, ahead of the user's text."""
    turn = await gateway.ask(QUESTION, instructions="Answer in one word.")

    expect_in_order(UPSTREAM_LABEL, turn.sent.all_text, "Answer in one word.", QUESTION)


@contract(
    "messages.system-role",
    level=MUST,
    why="Rules that are sent as user text can be overridden by the user, or by a web page.",
    source=sources.RESPONSES_INPUT_MESSAGE,
    requirements=["CHAT-2", "GOOG-3"],
    needs=Can.SYSTEM_ROLE,
    after=["messages.instructions"],
    catches=Rewrite(Leg.TO_PROVIDER, r'"role": ?"system"', '"role":"user"'),
)
async def check_system_role(gateway: Gateway) -> None:
    """The instructions arrive as system text, and the user's text does not."""
    turn = await gateway.ask(QUESTION, instructions="Answer in one word.")

    system_text = turn.sent.said_by("system", "developer")
    is_separate = "Answer in one word." in system_text and QUESTION not in system_text
    expect(is_separate, "the instructions, and only they, as system text", system_text)


@contract(
    "messages.several-system",
    level=MUST,
    why="If each system message overwrites the last, the model receives only one, with status 200.",
    source=sources.OVERWRITTEN_SYSTEM_MESSAGES,
    requirements=["CHAT-2", "GOOG-3"],
    after=["messages.instructions"],
    catches=_DROPPED_MESSAGE_FAULT,
)
async def check_multiple_system_messages(gateway: Gateway) -> None:
    """Instructions and several system and developer messages all arrive, in order."""
    rules = [system("Rule two."), system("Rule three."), developer("Rule four.")]

    turn = await gateway.ask(*rules, QUESTION, instructions="Rule one.")

    markers = ("Rule one.", "Rule two.", "Rule three.", "Rule four.")
    expect_in_order(UPSTREAM_LABEL, turn.sent.all_text, *markers)


@contract(
    "messages.late-developer",
    level=MUST,
    why="Codex sends changes of sandbox and permissions this way, in mid-conversation.",
    source=(sources.CHAT_DEVELOPER_MESSAGE, sources.RESPONSES_INPUT_MESSAGE),
    dialects=["responses", "chat"],
    after=["messages.turns"],
    catches=Rewrite(Leg.TO_GATEWAY, "Writes are now forbidden.", "Go on."),
)
async def check_late_developer_message(gateway: Gateway) -> None:
    """A developer message in the middle of the history reaches the provider."""
    history = [user("Hello."), assistant("Hi there."), developer("Writes are now forbidden.")]

    turn = await gateway.ask(*history, QUESTION)

    expect_in_order(UPSTREAM_LABEL, turn.sent.all_text, "Writes are now forbidden.")


@contract(
    "messages.turns",
    level=MUST,
    why="The model would lose the conversation, or attribute its own output to the user.",
    source=(sources.CHAT_REQUEST, sources.MESSAGES_REQUEST),
    requirements=["CHAT-2", "GOOG-3", "ANTH-3", "KIRO-2", "CURSOR-3"],
    catches=_DROPPED_MESSAGE_FAULT,
)
async def check_earlier_turns(gateway: Gateway) -> None:
    """Earlier turns arrive once each, in order, and under their own roles."""
    history = [user("Ask A."), assistant("Reply B."), user("Ask C."), assistant("Reply D.")]

    prompt = (await gateway.ask(*history, "Ask E.")).sent

    expect_in_order(
        UPSTREAM_LABEL, prompt.all_text, "Ask A.", "Reply B.", "Ask C.", "Reply D.", "Ask E."
    )
    expect_in_order("the assistant's turns", prompt.said_by("assistant"), "Reply B.", "Reply D.")
    expect_in_order("the user's turns", prompt.said_by("user"), "Ask A.", "Ask C.", "Ask E.")


@contract(
    "messages.own-answer-replayed",
    level=MUST,
    why="A gateway that cannot parse its own output fails every conversation at the second turn.",
    source=sources.RESPONSES_INPUT_ITEM,
    after=["messages.turns"],
    catches=_DROPPED_MESSAGE_FAULT,
)
async def check_replayed_response(gateway: Gateway) -> None:
    """The response, replayed as the client stored it, reaches the provider as assistant text."""
    first_turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold and clear.")))

    second_turn = await gateway.follow_up(first_turn, "And tomorrow?")

    expect_in_order(
        UPSTREAM_LABEL, second_turn.sent.all_text, QUESTION, "Cold and clear.", "And tomorrow?"
    )
    expect_in_order(
        "the assistant's turns", second_turn.sent.said_by("assistant"), "Cold and clear."
    )


@contract(
    "messages.parts",
    level=MUST,
    why="Clients put a file and the question about it in separate parts.",
    source=(sources.CHAT_REQUEST, sources.MESSAGES_REQUEST),
    requirements=["CHAT-2", "ANTH-3"],
    catches=Rewrite(Leg.TO_GATEWAY, "Part two.", "."),
)
async def check_text_parts(gateway: Gateway) -> None:
    """Every text part of a message arrives, in order, as text and not as a serialised list."""
    history = [user("Part one.", "Part two."), assistant("Part three.", "Part four.")]

    text = (await gateway.ask(*history, QUESTION)).sent.all_text

    expect_in_order(UPSTREAM_LABEL, text, "Part one.", "Part two.", "Part three.", "Part four.")
    expect('"text"' not in text and "'text'" not in text, "plain text", text)


@contract(
    "messages.same-role-twice",
    level=MUST,
    why="Codex starts every request with two user messages. Some providers require them merged.",
    source=sources.MESSAGES_REQUEST,
    requirements=["KIRO-2"],
    catches=_DROPPED_MESSAGE_FAULT,
)
async def check_consecutive_roles(gateway: Gateway) -> None:
    """Two user messages in a row, and two assistant messages in a row, all arrive."""
    history = [user("Ask A."), user("Ask B."), assistant("Reply C."), assistant("Reply D.")]

    text = (await gateway.ask(*history, "Ask E.")).sent.all_text

    expect_in_order(UPSTREAM_LABEL, text, "Ask A.", "Ask B.", "Reply C.", "Reply D.", "Ask E.")


@contract(
    "messages.repeats",
    level=MUST,
    why="Users do send the same message twice, and each is a separate instruction.",
    source=(sources.CHAT_REQUEST, sources.MESSAGES_REQUEST),
    dialects=RESPONSES,
    after=["messages.turns"],
    catches=transform_items(lambda items: list(dict.fromkeys(items))),
)
async def check_repeated_messages(gateway: Gateway) -> None:
    """A message that repeats an earlier one is not removed."""
    history = [user("Count."), assistant("Ready."), user("Add one."), assistant("Ready.")]

    text = (await gateway.ask(*history, "Add one.")).sent.all_text

    expect(text.count("Add one.") == text.count("Ready.") == 2, "each message twice", text)


@contract(
    "messages.assistant-first",
    level=MUST,
    why="Chat products start with a greeting, and some providers reject a leading assistant turn.",
    source=sources.RESPONSES_INPUT_ITEM,
    requirements=["KIRO-2", "GOOG-3"],
    dialects=RESPONSES,
    after=["messages.turns"],
    catches=transform_items(lambda items: items[1:]),
)
async def check_leading_assistant_message(gateway: Gateway) -> None:
    """A history that starts with an assistant message is accepted, with that message in it."""
    turn = await gateway.ask(assistant("Welcome aboard."), QUESTION)

    expect_in_order(UPSTREAM_LABEL, turn.sent.all_text, "Welcome aboard.", QUESTION)


@contract(
    "messages.empty-turn",
    level=MUST,
    why="One empty response stays in the history, and the provider then rejects every later turn.",
    source=sources.EMPTY_CONTENT_PROBES,
    requirements=["KIRO-2", "ANTH-3"],
    dialects=["responses", "chat"],
    after=["messages.turns"],
    expected_violations=["AN6"],
    catches=transform_items(lambda items: items[:1]),
)
async def check_empty_assistant_message(gateway: Gateway) -> None:
    """An empty assistant message gives a valid request, or a rejection by the gateway.

    Empty instructions should too.
    """
    turn = await gateway.ask("Ask A.", assistant(""), "Ask B.", may_reject=True)

    expect_completed(turn)
    expect_in_order(UPSTREAM_LABEL, turn.sent.all_text, "Ask A.", "Ask B.")
    # Unlike a stored response, the client can omit empty instructions.
    with downgrade_if(True):
        expect_completed(await gateway.ask("Ask A.", instructions="", may_reject=True))


@contract(
    "messages.exact-text",
    level=MUST,
    why="The model would edit a file that differs from the one on disk.",
    source=(sources.CHAT_REQUEST, sources.MESSAGES_REQUEST),
    catches=Rewrite(Leg.TO_PROVIDER, r"\\r", ""),
)
async def check_exact_user_text(gateway: Gateway) -> None:
    """Multibyte characters, escapes, template syntax and inner whitespace arrive unchanged."""
    text = 'Fix:\r\n\tprint("世界 🌧 e\u0301 \\n")\n\n\n  {{ x }} ${HOME} %s <a&b> \u2028 end'

    turn = await gateway.ask(text)

    expect(text in turn.sent.all_text, repr(text), repr(turn.sent.all_text))


@contract(
    "messages.long-history",
    level=MUST,
    why="A gateway that trims the history silently removes context from the model.",
    source=(sources.CHAT_REQUEST, sources.MESSAGES_REQUEST),
    dialects=RESPONSES,
    after=["messages.turns"],
    catches=transform_items(lambda items: [items[0], *items[-21:]]),
)
async def check_long_history(gateway: Gateway) -> None:
    """All of 60 earlier messages arrive."""
    markers = [f"Note {index}." for index in range(60)]
    history = [(assistant if index % 2 else user)(marker) for index, marker in enumerate(markers)]

    turn = await gateway.ask(*history, QUESTION)

    expect_in_order(UPSTREAM_LABEL, turn.sent.all_text, *markers)


@contract(
    "messages.short-forms",
    level=MUST,
    why="The first example of every SDK sends `input` or `content` as a string.",
    source=(sources.RESPONSES_INPUT_MESSAGE, sources.MESSAGES_REQUEST),
    dialects=["responses", "messages"],
    catches=Rewrite(Leg.TO_GATEWAY, "Oslo", "town"),
)
@each(is_string={"string-content": False, "string-input": True})
async def check_shorthand_forms(gateway: Gateway, is_string: bool) -> None:
    """Content, `input` and `system` may each be a plain string, and a message needs no type."""
    text = f"{QUESTION} {gateway.registration.token}"
    messages = [{"role": "user", "content": text}]
    if gateway.dialect.name == "responses":
        extra_fields: dict[str, object] = {
            "input": text if is_string else messages,
            "instructions": "Be terse.",
        }
    else:
        extra_fields = {
            "messages": messages,
            "system": "Be terse." if is_string else [_build_text_block("Be terse.")],
        }

    turn = await gateway.ask(extra=extra_fields)

    expect_in_order(UPSTREAM_LABEL, turn.sent.all_text, "Be terse.", QUESTION)


def _build_text_block(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


@contract(
    "messages.previous-response",
    level=MUST,
    why="The model would respond without the conversation, and no error would be reported.",
    source=sources.RESPONSES_REQUEST,
    wires=NON_RESPONSES_WIRES,
    dialects=RESPONSES,
    after=["basics.whole-answer"],
    catches=DropKey(Leg.TO_GATEWAY, "previous_response_id"),
)
async def check_previous_response_id(gateway: Gateway) -> None:
    """`previous_response_id` restores the earlier turn, or the request is rejected."""
    reply = Reply(Text("Cold and clear."))
    first_turn = await gateway.ask(QUESTION, upstream=reply, stream=False, extra={"store": True})

    chain_fields = {"previous_response_id": get_path(first_turn.document, "id"), "store": True}
    second_turn = await gateway.ask("And tomorrow?", extra=chain_fields, may_reject=True)

    expect_in_order(
        UPSTREAM_LABEL, second_turn.sent.all_text, QUESTION, "Cold and clear.", "And tomorrow?"
    )


@contract(
    "messages.item-reference",
    level=SHOULD,
    why="The referenced item would be silently missing from the history.",
    wires=NON_RESPONSES_WIRES,
    dialects=RESPONSES,
    catches=transform_items(
        lambda items: [item for item in items if not isinstance(item, RawItem)]
    ),
)
async def check_unknown_item_reference(gateway: Gateway) -> None:
    """A reference to a stored item that the gateway does not have is rejected."""
    reference = RawItem({"type": "item_reference", "id": "msg_0123456789abcdef"})

    turn = await gateway.attempt("Hello.", reference, QUESTION)

    expect(turn.status == "failed", "a rejection", turn.outcome)


@contract(
    "messages.long-instructions",
    level=MUST,
    why="An agent's instructions are this long, and its newest rules are at the end.",
    source=sources.RESPONSES_REQUEST,
    dialects=RESPONSES,
    after=["messages.instructions"],
    catches=Rewrite(Leg.TO_GATEWAY, "Rule 2000", "Rule"),
)
async def check_long_instructions(gateway: Gateway) -> None:
    """Instructions of 25 KB arrive complete."""
    instructions = " ".join(f"Rule {index}." for index in range(2400))

    text = (await gateway.ask(QUESTION, instructions=instructions)).sent.all_text

    expect(instructions in text, f"all {len(instructions)} characters", f"{len(text)} in all")


@contract(
    "messages.prefill",
    level=MUST,
    why="The client prefills the response to force its format, and appends the model's text.",
    source=sources.MESSAGES_REQUEST,
    wires=include_envelopes("anthropic"),
    dialects=["messages"],
    catches=transform_items(lambda items: items[:-1]),
)
async def check_assistant_prefill(gateway: Gateway) -> None:
    """A final assistant message is the last item of the request to Anthropic."""
    turn = await gateway.ask(QUESTION, assistant('{"sky":'), may_reject=True)

    expect(
        turn.sent.items[-1] == assistant('{"sky":'), "the prefill as the last item", turn.sent.items
    )
