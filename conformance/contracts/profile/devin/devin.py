"""Profile contracts for Devin's requests."""

from dataclasses import replace

from conformance.contracts.wires.devin import DEVIN_WIRES
from conformance.harness.assertions import expect
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import override_prompt
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, WEATHER_TOOL

_REJECTED_LENGTH = 7000


@contract(
    "devin-policy.long-description",
    level=PROFILE,
    why="The service rejects a 7,000-character description with a misleading error about MCP.",
    requirements=["DEVIN-3"],
    catches=override_prompt(
        tools=[replace(WEATHER_TOOL, description="Reports the weather. " * 50)]
    ),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
)
@each(length=[6900, _REJECTED_LENGTH])
async def check_long_description(gateway: Gateway, length: int) -> None:
    """A tool description is truncated to under 7,000 characters, and a shorter one is unchanged."""
    description = ("Gives the weather; " * 400)[: length - 1] + "."

    turn = await gateway.ask(QUESTION, tools=[replace(WEATHER_TOOL, description=description)])

    actual = next((tool.description for tool in turn.sent.functions), "")
    expect(len(actual) < _REJECTED_LENGTH, "under 7,000 characters", f"{len(actual)} characters")
    expect(
        actual[:6900] == description[:6900],
        "its first 6,900 characters",
        f"{len(actual)}: {actual}",
    )
