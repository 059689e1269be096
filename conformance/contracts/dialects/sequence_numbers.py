"""The presence of sequence numbers, which the grammar does not require of older recordings."""

from conformance.harness.assertions import expect
from conformance.harness.contract import RESPONSES, SHOULD, contract
from conformance.harness.fault_injection import DropKey
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION
from conformance.model import sources
from conformance.model.json_data import as_string
from conformance.model.legs import Leg


@contract(
    "grammar.sequence-present",
    level=SHOULD,
    source=(sources.RESPONSES_TEXT_DELTA, "https://github.com/ggml-org/llama.cpp/pull/24957"),
    why="The field is required, so a client that validates events rejects the stream.",
    dialects=RESPONSES,
    catches=DropKey(Leg.TO_CLIENT, "sequence_number"),
)
async def check_sequence_number_presence(gateway: Gateway) -> None:
    """Every `response.*` event has an integer `sequence_number`."""
    turn = await gateway.ask(QUESTION)

    expect(turn.events, "a stream", turn.outcome)
    for event in turn.events:
        # A gateway's own keep-alive event is not part of the numbered sequence.
        if as_string(event.type).startswith("response.") and event.type != "response.heartbeat":
            has_number = isinstance(event.body.get("sequence_number"), int)
            actual = f"{event.type} without one"
            expect(has_number, "a sequence number on every event", actual, evidence=event.data)
