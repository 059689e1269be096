"""The client's stream conforms to its dialect's grammar. Only these contracts judge the rules."""

from conformance.clients.base import Grammar
from conformance.clients.gemini.grammar import find_part_defect
from conformance.clients.responses.answer import TERMINAL_STATUSES, find_item_defect
from conformance.harness.assertions import expect, expect_equal
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract, each
from conformance.harness.fault_injection import (
    DropKey,
    Rewrite,
    SetHeader,
    SetKey,
    drop_event,
    duplicate_event,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    TOOLS,
    build_clock_call,
    build_partial_text,
    build_weather_call,
)
from conformance.harness.turn import Turn
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.json_data import as_objects, as_string, get_path
from conformance.model.legs import Leg
from conformance.model.script import Reply, Stop, StreamError, Text, Thinking

_DOCUMENT_TYPES = {
    "responses": ("object", "response"),
    "chat": ("object", "chat.completion"),
    "messages": ("type", "message"),
}
_REQUIREMENTS = ["CORE-3"]
_PREREQUISITES = ["tools.call"]


def _expect_rules(turn: Turn, *rules: Grammar) -> None:
    for violation in turn.violations:
        is_satisfied = violation.rule not in rules
        expected = f"a stream that satisfies the {violation.rule} rule"
        expect(is_satisfied, expected, violation.message, evidence=violation.evidence)


async def _expect_rule_holds(gateway: Gateway, rule: Grammar) -> None:
    """Check `rule` on a turn that has reasoning, text and two calls."""
    has_reasoning = Can.REASONING in gateway.wire.capabilities
    reasoning_steps = [Thinking("Two things ", "to look up.")] if has_reasoning else []
    reply = Reply(
        *reasoning_steps, Text("Let me ", "look."), build_weather_call(), build_clock_call()
    )

    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=reply, effort="low" if has_reasoning else None
    )

    expect(turn.events, "a stream", turn.outcome)
    _expect_rules(turn, rule)


@contract(
    "grammar.framing",
    level=MUST,
    why="Clients dispatch on an event's name or type, and ignore an event with the wrong one.",
    source=(sources.SSE_SPECIFICATION, sources.OPENAI_STREAM_DECODER),
    requirements=_REQUIREMENTS,
    after=_PREREQUISITES,
    catches=Rewrite(Leg.TO_CLIENT, "event: response.in_progress", "event: response.queued"),
)
async def check_framing(gateway: Gateway) -> None:
    """Every event is a JSON object of the dialect, under its own name."""
    await _expect_rule_holds(gateway, Grammar.FRAMING)


@contract(
    "grammar.opening",
    level=MUST,
    why="SDK accumulators raise an exception on any event that precedes the opening event.",
    source=(sources.RESPONSES_ACCUMULATOR, sources.CHAT_ACCUMULATOR, sources.MESSAGES_ACCUMULATOR),
    requirements=_REQUIREMENTS,
    after=_PREREQUISITES,
    catches=drop_event("response.created"),
)
async def check_opening_event(gateway: Gateway) -> None:
    """The stream starts with the dialect's opening event, and has only one."""
    await _expect_rule_holds(gateway, Grammar.OPENING)


@contract(
    "grammar.terminal",
    level=MUST,
    why="Without one valid terminal event, clients retry a finished turn or count it twice.",
    source=(sources.CODEX_STREAM_PARSER, sources.RESPONSES_ACCUMULATOR),
    requirements=_REQUIREMENTS,
    after=_PREREQUISITES,
    catches=duplicate_event("response.completed"),
)
async def check_terminal_event(gateway: Gateway) -> None:
    """The stream has exactly one terminal event, with a known status, and nothing follows it."""
    await _expect_rule_holds(gateway, Grammar.TERMINAL)


@contract(
    "grammar.lifecycle",
    level=MUST,
    why="A delta outside its item is lost or raises, and Codex drops an item that is never done.",
    source=(sources.RESPONSES_ACCUMULATOR, sources.CHAT_ACCUMULATOR, sources.MESSAGES_ACCUMULATOR),
    requirements=_REQUIREMENTS,
    after=_PREREQUISITES,
    catches=drop_event("response.output_item.added"),
)
async def check_item_lifecycle(gateway: Gateway) -> None:
    """Each item or block opens once, receives only its own delta type, and closes once."""
    await _expect_rule_holds(gateway, Grammar.LIFECYCLE)


@contract(
    "grammar.parts",
    level=SHOULD,
    why="The OpenAI SDK's accumulator adds a delta to a part that it must already have.",
    requirements=_REQUIREMENTS,
    dialects=RESPONSES,
    after=_PREREQUISITES,
    catches=drop_event("response.content_part.added"),
)
async def check_part_lifecycle(gateway: Gateway) -> None:
    """A content or summary part is announced before its first delta."""
    await _expect_rule_holds(gateway, Grammar.PARTS)


@contract(
    "grammar.indexes",
    level=MUST,
    why="SDKs assign each delta by its index. A wrong index merges two calls, or raises.",
    source=(sources.RESPONSES_ACCUMULATOR, sources.CHAT_ACCUMULATOR, sources.MESSAGES_ACCUMULATOR),
    requirements=_REQUIREMENTS,
    after=_PREREQUISITES,
    catches=SetKey(Leg.TO_CLIENT, "output_index", 0),
)
async def check_indexes(gateway: Gateway) -> None:
    """Items, blocks and calls are numbered 0, 1, 2, and their events carry those numbers."""
    await _expect_rule_holds(gateway, Grammar.INDEXES)


@contract(
    "grammar.identity",
    level=SHOULD,
    why="Clients that track items by id show one twice, or merge two.",
    requirements=_REQUIREMENTS,
    after=_PREREQUISITES,
    catches=SetKey(Leg.TO_CLIENT, "item_id", "msg_other"),
)
async def check_stable_ids(gateway: Gateway) -> None:
    """The response and each item keep one id from first event to last, and share it with none."""
    await _expect_rule_holds(gateway, Grammar.IDENTITY)


@contract(
    "grammar.sequence",
    level=SHOULD,
    why="Clients that resume or reorder a stream depend on these numbers.",
    requirements=_REQUIREMENTS,
    dialects=RESPONSES,
    after=_PREREQUISITES,
    catches=SetKey(Leg.TO_CLIENT, "sequence_number", 1),
)
async def check_sequence_numbers(gateway: Gateway) -> None:
    """Sequence numbers, where they are sent, are strictly increasing."""
    await _expect_rule_holds(gateway, Grammar.SEQUENCE)


@contract(
    "grammar.shape",
    level=MUST,
    why="Codex silently drops a malformed item, and exits 0.",
    source=(sources.CODEX_STREAM_PARSER, sources.RESPONSES_OUTPUT_ITEM, sources.CHAT_CHUNK),
    requirements=_REQUIREMENTS,
    after=_PREREQUISITES,
    catches=DropKey(Leg.TO_CLIENT, "summary"),
)
async def check_item_fields(gateway: Gateway) -> None:
    """Each item, block or chunk has the fields that its clients need, with the right types."""
    await _expect_rule_holds(gateway, Grammar.SHAPE)


@contract(
    "grammar.deltas",
    level=MUST,
    why="The deltas that the user sees would differ from the final value that the agent uses.",
    source=(sources.RESPONSES_TEXT_DONE, sources.DUPLICATED_ARGUMENTS),
    requirements=_REQUIREMENTS,
    dialects=RESPONSES,
    after=_PREREQUISITES,
    catches=duplicate_event("response.function_call_arguments.delta"),
)
async def check_delta_concatenation(gateway: Gateway) -> None:
    """The deltas of each text, reasoning and argument string concatenate to its done value."""
    await _expect_rule_holds(gateway, Grammar.DELTAS)


@contract(
    "grammar.streamed",
    level=SHOULD,
    why="Many clients show text from the deltas, and run a call on `arguments.done`.",
    requirements=_REQUIREMENTS,
    dialects=RESPONSES,
    after=_PREREQUISITES,
    catches=drop_event("response.function_call_arguments.done"),
)
async def check_streamed_values(gateway: Gateway) -> None:
    """A message's text and a call's arguments come as deltas, and then in a `.done` event."""
    await _expect_rule_holds(gateway, Grammar.STREAMED)


@contract(
    "grammar.final-output",
    level=MUST,
    why="Codex reads the done items and SDKs read the final output. They would disagree.",
    source=(sources.CODEX_STREAM_PARSER, sources.RESPONSES_ACCUMULATOR),
    requirements=_REQUIREMENTS,
    dialects=RESPONSES,
    after=_PREREQUISITES,
    catches=SetKey(Leg.TO_CLIENT, "output", []),
)
async def check_final_output(gateway: Gateway) -> None:
    """The output in `response.completed` is the done items, in order."""
    await _expect_rule_holds(gateway, Grammar.FINAL)


@contract(
    "grammar.usage",
    level=MUST,
    why="Codex cannot parse a terminal event with invalid `usage`, and repeats the turn.",
    source=(sources.CODEX_STREAM_PARSER, sources.RESPONSES_USAGE),
    requirements=_REQUIREMENTS,
    after=_PREREQUISITES,
    catches=DropKey(Leg.TO_CLIENT, "total_tokens"),
)
async def check_usage_fields(gateway: Gateway) -> None:
    """Usage, where it is sent, has every count that the dialect requires."""
    await _expect_rule_holds(gateway, Grammar.USAGE)


@contract(
    "grammar.plain-text",
    level=MUST,
    why="A text-only turn, the most common one, often has a separate code path in a gateway.",
    source=(sources.RESPONSES_ACCUMULATOR, sources.CHAT_ACCUMULATOR, sources.MESSAGES_ACCUMULATOR),
    requirements=_REQUIREMENTS,
    after=[f"grammar.{rule}" for rule in ("opening", "terminal", "lifecycle", "deltas")],
    catches=duplicate_event("response.output_text.delta"),
)
async def check_text_only_stream(gateway: Gateway) -> None:
    """A turn with only text conforms to the opening, lifecycle, delta and terminal rules."""
    turn = await gateway.ask(QUESTION)

    _expect_rules(turn, Grammar.OPENING, Grammar.TERMINAL, Grammar.LIFECYCLE, Grammar.DELTAS)


@contract(
    "grammar.bad-ending",
    level=MUST,
    why="A second terminal event, or the wrong status, turns a failure back into a success.",
    source=(sources.CODEX_STREAM_PARSER, sources.RESPONSES_ACCUMULATOR),
    requirements=_REQUIREMENTS,
    dialects=RESPONSES,
    after=["grammar.terminal", "completion.stream-error", "stop.length"],
    catches=duplicate_event("response.failed"),
)
@each(
    ending=lambda scope: (
        {"error": StreamError("Crashed.")}
        | ({"length": Stop.LENGTH} if Can.LENGTH_STOP in scope.wire.capabilities else {})
    )
)
async def check_unsuccessful_terminal_event(gateway: Gateway, ending: Stop | StreamError) -> None:
    """A failed or incomplete turn has no more than one terminal event, with that status."""
    turn = await gateway.ask(QUESTION, upstream=Reply(*build_partial_text(), ending))

    # Older OpenAI streams end with only an `error` event.
    if any(event.type in TERMINAL_STATUSES for event in turn.events if as_string(event.type)):
        _expect_rules(turn, Grammar.TERMINAL)


@contract(
    "grammar.content-type",
    level=SHOULD,
    why="Browsers, proxies and some SDKs buffer or reject a stream under any other type.",
    catches=SetHeader(Leg.TO_CLIENT, "content-type", "application/json"),
)
async def check_content_type(gateway: Gateway) -> None:
    """A stream has the content type `text/event-stream`."""
    turn = await gateway.ask(QUESTION)

    content_type = turn.response.headers.get("content-type", "")
    expect_equal("the content type", content_type.partition(";")[0], "text/event-stream")


@contract(
    "grammar.document",
    level=MUST,
    why="Typed clients reject a document without these fields.",
    source=(sources.RESPONSES_RESPONSE, sources.CHAT_RESPONSE, sources.MESSAGES_RESPONSE),
    requirements=["CORE-4"],
    after=["basics.whole-answer"],
    catches=DropKey(Leg.TO_CLIENT, "id"),
)
async def check_document_fields(gateway: Gateway) -> None:
    """A non-streaming response has its object type, an id, a model and valid items."""
    document = (await gateway.ask(QUESTION, stream=False)).document

    if gateway.dialect.name == "gemini":  # it has no object type, and its other fields are optional
        parts = as_objects(get_path(document, "candidates", 0, "content", "parts"))
        expect(parts, "a candidate with parts", sorted(document))
        for part in parts:
            expect(not find_part_defect(part), "a valid part", find_part_defect(part))
        return
    field, object_type = _DOCUMENT_TYPES[gateway.dialect.name]
    expect_equal(f"the {field}", document.get(field), object_type)
    for name in ("id", "model"):
        expect(as_string(document.get(name)), f"a document with its {name}", sorted(document))
    for item in as_objects(document.get("output")):
        expect(not find_item_defect(item), "a valid item", find_item_defect(item))
