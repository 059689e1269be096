"""A table row for response parsing: the provider's output, and the expected client result."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from conformance.harness.assertions import expect, expect_equal
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, TOOLS, expect_fields, expect_usage
from conformance.harness.turn import Turn
from conformance.model.answer import Usage
from conformance.model.conversation import Call, Item, Message, ReasoningBlock
from conformance.model.json_data import Json, as_object, parse_json
from conformance.model.script import Canned, Reply, Split, Step, Text, Thinking, ToolCall

OutputStep = Text | Thinking | ToolCall


@dataclass(frozen=True)
class ResponseExpectation:
    """The provider's `output`, and the result that is expected of a turn with `prompt_fields`.

    `items` are the expected items in order, `fields` are paths into the last event, and
    `error_text` is a substring of the error message.
    """

    output: Sequence[Step] | Canned
    items: Sequence[OutputStep] | None = None
    status: str = "completed"
    error_text: str = ""
    usage: Usage | None = None
    fields: Json = field(default_factory=dict)
    prompt_fields: Json = field(default_factory=dict)

    async def check_response(self, gateway: Gateway) -> Turn:
        """Run the turn through `gateway`, assert the expected result, and return the turn."""
        if isinstance(self.output, Canned):
            reply: Reply | Canned = self.output
        else:
            reply = Reply(*self.output, usage=None, split=Split.ONE_WRITE)
        turn = await gateway.ask(QUESTION, upstream=reply, **{"tools": TOOLS, **self.prompt_fields})
        expect(turn.status == self.status, f"the status {self.status}", turn.outcome)
        message = turn.error.message if turn.error else ""
        expect(
            self.error_text in message, f"an error that contains {self.error_text!r}", turn.outcome
        )
        if self.items is not None:
            actual, expected = (
                [_summarise_item(item) for item in items] for items in (turn.items, self.items)
            )
            expect_equal("the items", actual, expected)
        if self.usage:
            expect_usage(turn, self.usage)
        expect_fields(as_object(parse_json(turn.last_event or turn.response.body)), self.fields)
        return turn


def build_failure_expectation(*output: Step, **expected: Any) -> ResponseExpectation:
    """Return a row in which the steps `output` fail the turn; `expected` sets other fields."""
    return ResponseExpectation(output, status="failed", **expected)


def _summarise_item(item: Item | OutputStep) -> object:
    if isinstance(item, Call | ToolCall):
        return item.name, item.arguments
    if isinstance(item, ReasoningBlock | Thinking):
        return "reasoning", item.text
    return item.text if isinstance(item, Message | Text) else item
