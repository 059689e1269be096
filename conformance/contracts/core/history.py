"""Tool calls and their results are replayed to the model, each result paired with its call."""

from dataclasses import replace

from conformance.contracts._call_pairing import expect_paired
from conformance.contracts._downgrades import (
    select_wires,
)
from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_in_order
from conformance.harness.contract import MUST, RESPONSES, SHOULD, Downgrade, contract, each
from conformance.harness.fault_injection import DropKey, Rewrite, transform_items
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    CLOCK_TOOL,
    NON_RESPONSES_WIRES,
    OPENAI_DIALECTS,
    QUESTION,
    TOOLS,
    UPSTREAM_LABEL,
    WEATHER_TOOL,
    build_history_call,
    build_results,
    build_weather_call,
)
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import Call, Item, Prompt, assistant, developer, result
from conformance.model.json_data import canonicalize_json
from conformance.model.legs import Leg
from conformance.model.script import Reply
from conformance.wires import include_envelopes

_PREREQUISITES = ["history.round-trip"]
_SWAPPED_RESULTS_FAULT = Rewrite(Leg.TO_GATEWAY, r"(?s)Snow\.(.*)Rain\.", r"Rain.\1Snow.")


async def _send_history(gateway: Gateway, *items: Item | str, may_reject: bool = False) -> Prompt:
    turn = await gateway.ask(QUESTION, *items, tools=TOOLS, may_reject=may_reject)
    expect_completed(turn)
    return turn.sent


@contract(
    "history.round-trip",
    level=MUST,
    why="A model that never receives the result repeats the call indefinitely.",
    source=sources.LOST_CALL_HISTORY,
    requirements=["CHAT-2", "ANTH-3", "OLLAMA-8", "GOOG-3", "KIRO-2", "CURSOR-3"],
    after=["tools.call"],
    catches=Rewrite(Leg.TO_GATEWAY, r"Snow\.", "done"),
)
async def check_call_round_trip(gateway: Gateway) -> None:
    """The gateway's own call, replayed with its result, reaches the provider as that pair."""
    first_turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=Reply(build_weather_call()))

    second_turn = await gateway.follow_up(first_turn, *build_results(first_turn, "Snow."))

    expect_completed(second_turn)
    expect_paired(gateway, second_turn.sent, (build_history_call(), "Snow."))


@contract(
    "history.parallel",
    level=MUST,
    why="Providers reject a round whose calls or results are spread over several turns.",
    source=sources.SPLIT_PARALLEL_CALLS,
    requirements=["CHAT-2", "ANTH-3", "OLLAMA-8", "GOOG-3", "KIRO-2"],
    after=[*_PREREQUISITES, "tools.parallel"],
    catches=_SWAPPED_RESULTS_FAULT,
)
async def check_parallel_results(gateway: Gateway) -> None:
    """Two calls of one turn, then their two results, are accepted and correctly paired."""
    calls = Reply(build_weather_call(), build_weather_call("Bergen"))
    first_turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=calls)

    second_turn = await gateway.follow_up(first_turn, *build_results(first_turn, "Snow.", "Rain."))

    expect_paired(
        gateway,
        second_turn.sent,
        (build_history_call(), "Snow."),
        (build_history_call("Bergen"), "Rain."),
    )


@contract(
    "history.results-out-of-order",
    level=MUST,
    why="Codex returns results in completion order. Pairing by position matches the wrong call.",
    source=sources.CHAT_TOOL_MESSAGE,
    requirements=["OLLAMA-8", "GOOG-3"],
    needs=Can.CALL_HISTORY,
    after=["history.parallel"],
    catches=_SWAPPED_RESULTS_FAULT,
)
async def check_out_of_order_results(gateway: Gateway) -> None:
    """Results in a different order than their calls are correctly paired."""
    oslo_call, bergen_call = build_history_call(), build_history_call("Bergen")

    prompt = await _send_history(
        gateway, oslo_call, bergen_call, result(bergen_call, "Snow."), result(oslo_call, "Rain.")
    )

    expect_paired(gateway, prompt, (bergen_call, "Snow."), (oslo_call, "Rain."))


@contract(
    "history.rounds",
    level=MUST,
    why="An agent's task has many rounds. Merging or reordering them changes the history.",
    source=(sources.CHAT_REQUEST, sources.MESSAGES_REQUEST),
    after=_PREREQUISITES,
    catches=Rewrite(Leg.TO_GATEWAY, "Checking Bergen.", "."),
)
async def check_round_order(gateway: Gateway) -> None:
    """Two rounds of text, call and result, and a later user message, arrive in order."""
    oslo_call, bergen_call = build_history_call(), build_history_call("Bergen")
    first_round: list[Item] = [assistant("Checking Oslo."), oslo_call, result(oslo_call, "Snow.")]
    second_round: list[Item] = [
        assistant("Checking Bergen."),
        bergen_call,
        result(bergen_call, "Rain."),
    ]

    prompt = await _send_history(gateway, *first_round, *second_round, "Which is better?")

    expect_paired(gateway, prompt, (oslo_call, "Snow."), (bergen_call, "Rain."))
    markers = ("Checking Oslo.", "Snow.", "Checking Bergen.", "Rain.", "Which is better?")
    expect_in_order(UPSTREAM_LABEL, prompt.all_text, *markers)


@contract(
    "history.empty-text-with-call",
    level=MUST,
    why="Clients store an empty string beside a call. As a text block, Anthropic rejects it.",
    source=sources.EMPTY_TEXT_BLOCK,
    requirements=["ANTH-3"],
    dialects=OPENAI_DIALECTS,
    after=_PREREQUISITES,
    expected_violations=["AN6"],
    catches=Rewrite(Leg.TO_PROVIDER, r'\{"type": ?"tool_use"', r'{"type":"text","text":""},\g<0>'),
)
async def check_empty_text_with_call(gateway: Gateway) -> None:
    """An assistant turn with empty text and a call is accepted."""
    call = build_history_call()

    prompt = await _send_history(gateway, assistant(""), call, result(call, "Snow."))

    expect_paired(gateway, prompt, (call, "Snow."))


@contract(
    "history.text-after-call",
    level=MUST,
    why="Models emit text after a call. If its result is reported missing, they repeat the call.",
    source=(sources.MESSAGE_BEFORE_RESULT, sources.RESPONSES_INPUT_ITEM),
    dialects=RESPONSES,
    after=_PREREQUISITES,
    catches=Rewrite(Leg.TO_GATEWAY, "While that runs.", "."),
)
async def check_text_after_call(gateway: Gateway) -> None:
    """Assistant text between a call and its result is accepted and preserved."""
    call = build_history_call()

    prompt = await _send_history(
        gateway, call, assistant("While that runs."), result(call, "Snow.")
    )

    expect_paired(gateway, prompt, (call, "Snow."))
    expect_in_order(UPSTREAM_LABEL, prompt.all_text, "While that runs.")


@contract(
    "history.injected-message",
    level=MUST,
    why="Codex hooks insert a message after a call, and most providers require the result first.",
    source=(sources.MESSAGE_BEFORE_RESULT, sources.RESPONSES_INPUT_ITEM),
    requirements=["RESP-5"],
    dialects=RESPONSES,
    after=[*_PREREQUISITES, "history.text-after-call"],
    catches=Rewrite(Leg.TO_GATEWAY, "A hook ran.", "."),
)
async def check_message_before_result(gateway: Gateway) -> None:
    """A developer message between a call and its result is accepted and preserved."""
    call = build_history_call()

    prompt = await _send_history(gateway, call, developer("A hook ran."), result(call, "Snow."))

    expect_paired(gateway, prompt, (call, "Snow."))
    expect_in_order(UPSTREAM_LABEL, prompt.all_text, "A hook ran.")


@contract(
    "history.empty-result",
    level=MUST,
    why="Many commands print nothing. Dropping that result leaves a call that is rejected.",
    source=sources.CALL_WITHOUT_RESULT,
    requirements=["KIRO-2"],
    needs=Can.CALL_HISTORY,
    after=_PREREQUISITES,
    expected_violations=["OC2"],
    catches=Rewrite(Leg.TO_PROVIDER, r'"role": ?"tool"', '"role":"user"'),
)
async def check_empty_result(gateway: Gateway) -> None:
    """A result with no text is accepted, and is paired with its call."""
    call = build_history_call()

    expect_paired(gateway, await _send_history(gateway, call, result(call, "")), (call, ""))


@contract(
    "history.result-text",
    level=MUST,
    why="Parsing a result as JSON, or trimming it, changes the tool's output.",
    source=sources.CHAT_TOOL_MESSAGE,
    requirements=["GOOG-3"],
    dialects=RESPONSES,
    after=_PREREQUISITES,
    catches=Rewrite(Leg.TO_GATEWAY, "4711", "47"),
)
@each(
    output={
        "number": "4711",
        "list": "[4711]",
        "code": 'if x:\r\n\tsay("4711 世界\\n")\n\nend',
        "large": "".join(f"line {index}\n" for index in range(6000)) + "end",
    }
)
async def check_result_text(gateway: Gateway, output: str) -> None:
    """A result arrives complete and unchanged, whether it resembles JSON, is code, or is 60 KB."""
    call = build_history_call()

    prompt = await _send_history(gateway, call, result(call, output))

    expect_paired(gateway, prompt, (call, output))


@contract(
    "history.result-parts",
    level=MUST,
    why="MCP tools return a list of parts, and only the first would reach the model.",
    source=sources.CHAT_TOOL_MESSAGE,
    after=_PREREQUISITES,
    catches=Rewrite(Leg.TO_GATEWAY, "Part two.", "."),
)
async def check_result_parts(gateway: Gateway) -> None:
    """Each text part of a result arrives, in order."""
    call = build_history_call()

    prompt = await _send_history(gateway, call, result(call, "Part one.", "Part two."))

    expect_in_order(UPSTREAM_LABEL, prompt.all_text, "Part one.", "Part two.")


@contract(
    "history.error-result",
    level=SHOULD,
    why="The model would treat an error message as the tool's output.",
    needs=Can.ERROR_RESULTS,
    after=_PREREQUISITES,
    catches=DropKey(Leg.TO_GATEWAY, "is_error"),
)
async def check_error_result(gateway: Gateway) -> None:
    """A result that is flagged as an error keeps the flag."""
    call = build_history_call()

    prompt = await _send_history(gateway, call, result(call, "No such city.", is_error=True))

    expect_equal(
        "the error flags", [tool_result.is_error for tool_result in prompt.results], [True]
    )


@contract(
    "history.argument-values",
    level=MUST,
    why="The model would see a call that it did not make, and imitate it.",
    source=sources.CHAT_TOOL_CALL,
    requirements=["OLLAMA-8", "ANTH-3"],
    needs=Can.CALL_HISTORY,
    after=_PREREQUISITES,
    catches=Rewrite(Leg.TO_GATEWAY, "false", "null"),
)
async def check_replayed_arguments(gateway: Gateway) -> None:
    """The arguments of an earlier call arrive as an object, with every value unchanged."""
    arguments = {"city": 'Tr"om\\sø\n', "days": [1, {"hourly": False}], "unit": None, "note": ""}
    call = Call(WEATHER_TOOL.name, arguments)

    prompt = await _send_history(gateway, call, result(call, "Snow."))

    actual = [canonicalize_json(replayed_call.arguments) for replayed_call in prompt.calls]
    expect_equal("the arguments", actual, [canonicalize_json(arguments)])


@contract(
    "history.broken-arguments",
    level=SHOULD,
    why="One malformed call stays in the history, and every later turn then fails.",
    dialects=OPENAI_DIALECTS,
    after=_PREREQUISITES,
    catches=Rewrite(Leg.TO_GATEWAY, "Bad JSON.", "."),
)
async def check_malformed_replayed_arguments(gateway: Gateway) -> None:
    """A history with arguments that are not JSON, and the resulting error, is accepted."""
    call = Call(WEATHER_TOOL.name, '{"city": "Os')

    prompt = await _send_history(gateway, call, result(call, "Bad JSON."))

    expect_in_order(UPSTREAM_LABEL, prompt.all_text, "Bad JSON.")


@contract(
    "history.reused-id",
    level=MUST,
    why="Some providers number calls from zero in each turn, so a global id map mismatches them.",
    source=sources.REUSED_CALL_ID,
    downgrade=Downgrade(
        "These providers reject the client's own duplicate id.",
        select_wires(*include_envelopes("anthropic"), "bedrock-converse", "kiro"),
    ),
    needs=Can.CALL_HISTORY,
    dialects=(*OPENAI_DIALECTS, "gemini"),
    after=["history.rounds"],
    expected_violations=["AN4"],
    catches=_SWAPPED_RESULTS_FAULT,
)
async def check_reused_call_id(gateway: Gateway) -> None:
    """When two rounds use one call id, each result is paired with the preceding call."""
    first_call = build_history_call()
    second_call = Call(CLOCK_TOOL.name, {"zone": "CET"}, first_call.id)

    first_round = first_call, result(first_call, "Snow.")
    second_round = second_call, result(second_call, "Rain.")
    prompt = await _send_history(gateway, *first_round, *second_round, may_reject=True)

    expect_paired(gateway, prompt, (first_call, "Snow."), (second_call, "Rain."))


@contract(
    "history.foreign-ids",
    level=SHOULD,
    why="Ids come from the provider that served the turn, and the next one rejects their format.",
    source=(sources.LONG_CALL_ID, sources.CALL_ID_CHARACTERS),
    needs=Can.CALL_IDS,
    dialects=["chat"],
    after=["history.parallel"],
    expected_violations=["AN3", "OR3"],
    catches=_SWAPPED_RESULTS_FAULT,
)
@each(prefix={"long": "call_" + "x" * 74, "punctuated": "functions.get_weather"})
async def check_foreign_call_ids(gateway: Gateway, prefix: str) -> None:
    """Ids that are long, or that differ only in their punctuation, still pair their results."""
    oslo_call = replace(build_history_call(), id=f"{prefix}:0")
    bergen_call = replace(build_history_call("Bergen"), id=f"{prefix}.0")

    prompt = await _send_history(
        gateway, oslo_call, bergen_call, result(oslo_call, "Snow."), result(bergen_call, "Rain.")
    )

    expect(len({call.id for call in prompt.calls}) == 2, "two different ids", prompt.calls)
    expect_paired(gateway, prompt, (oslo_call, "Snow."), (bergen_call, "Rain."))


@contract(
    "history.tool-no-longer-offered",
    level=MUST,
    why="Codex requests a summary with no tools, and the summary must cover the tool results.",
    source=(sources.KIRO_HISTORY_WITHOUT_TOOLS, sources.RESPONSES_REQUEST),
    dialects=RESPONSES,
    after=_PREREQUISITES,
    catches=transform_items(lambda items: [items[0], items[-1]]),
)
async def check_history_without_tools(gateway: Gateway) -> None:
    """A history with a call and its result is accepted and preserved when no tools are declared."""
    call = build_history_call()

    turn = await gateway.ask(QUESTION, call, result(call, "Snow."), "Sum up.", tool_choice="auto")

    expect_completed(turn)
    expect_in_order(UPSTREAM_LABEL, turn.sent.all_text, "Snow.", "Sum up.")


@contract(
    "history.unanswered-call",
    level=SHOULD,
    why="An interrupted turn leaves a call without a result, and the provider's 400 gives no fix.",
    wires=NON_RESPONSES_WIRES,
    dialects=RESPONSES,
    after=_PREREQUISITES,
    expected_violations=["OC2"],
    catches=Rewrite(Leg.TO_PROVIDER, r'"role": ?"tool"', '"role":"user"'),
)
async def check_call_without_result(gateway: Gateway) -> None:
    """A call with no result gives an accepted upstream request, or a rejection by the gateway."""
    turn = await gateway.ask(
        QUESTION, build_history_call(), "Never mind.", tools=TOOLS, may_reject=True
    )

    expect_in_order(UPSTREAM_LABEL, turn.sent.all_text, "Never mind.")
