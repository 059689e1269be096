"""Kiro: token usage estimates."""

from conformance.contracts.wires.kiro import KIRO_WIRES
from conformance.harness.assertions import expect
from conformance.harness.contract import PROFILE, RESPONSES, contract
from conformance.harness.fault_injection import SetKey
from conformance.harness.gateway import Gateway
from conformance.model.legs import Leg
from conformance.model.script import Reply, Text


@contract(
    "kiro-usage.estimate",
    level=PROFILE,
    why="Kiro often omits token counts, and a client that reads 0 never compacts its history.",
    requirements=["KIRO-4"],
    catches=SetKey(Leg.TO_CLIENT, "input_tokens", 0),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
async def check_estimate(gateway: Gateway) -> None:
    """Without `tokenUsage`, input and output tokens are estimated from the text."""
    reply = Reply(Text("It is cold. " * 100), usage=None)

    usage = (await gateway.ask("Is it cold? " * 400, upstream=reply)).usage

    expect(usage and 600 <= usage.input <= 4800, "about 1,600 input tokens", usage)
    expect(usage and 150 <= usage.output <= 1200, "about 400 output tokens", usage)
