"""Azure OpenAI: the error for an unresolved URL placeholder."""

from conformance.contracts.wires.azure import AZURE_WIRES
from conformance.harness.assertions import expect_refused
from conformance.harness.contract import PROFILE, contract
from conformance.harness.fault_injection import SetStatus
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, expect_status
from conformance.wires.base import Setup


@contract(
    "azure.placeholder-is-named",
    level=PROFILE,
    why="Clients retry a server error, and a retry cannot resolve the placeholder.",
    catches=SetStatus(502),
    wires=AZURE_WIRES,
    dialects=["chat"],
    setup=Setup("own-placeholder", url="https://{resource}.openai.azure.com/openai/v1"),
)
async def check_placeholder_error(gateway: Gateway) -> None:
    """An unresolved URL placeholder returns a 400 that names it, also for a translated request."""
    turn = await gateway.attempt(QUESTION)

    expect_refused(turn, "placeholder")
    expect_status(turn, 400)
