"""No required request field in the vendors' SDK types is dropped with status 200.

This contract sends each field once, in a streaming request. `wireproof coverage` adds the other
modes, the response direction, the hints and the fields at level `should`.
"""

from conformance.harness.assertions import expect
from conformance.harness.contract import MUST, contract
from conformance.harness.fault_injection import DropKey
from conformance.harness.gateway import Gateway, open_gateway
from conformance.harness.helpers import QUESTION
from conformance.inventory.entries import Entry
from conformance.inventory.evidence import Mode, Outcome
from conformance.inventory.probes import list_probed_entries, probe_entry
from conformance.model import sources
from conformance.model.legs import Leg


def _select_entries(gateway: Gateway) -> list[Entry]:
    return [
        entry
        for entry in list_probed_entries(gateway.dialect.name, gateway.wire)
        if not entry.is_response
        and (rule := entry.get_rule(gateway.wire.capabilities)).kind != "hint"
        and rule.level is MUST
    ]


@contract(
    "inventory.required-fields",
    level=MUST,
    why="The model responds without content, a tool or a schema that the client sent.",
    source=(sources.LOST_RESULT_IMAGE, sources.CHAT_REQUEST),
    catches=DropKey(Leg.TO_GATEWAY, "instructions"),
)
async def check_required_fields(gateway: Gateway) -> None:
    """Every request field at level `must` in the inventory reaches the provider or is rejected."""
    await gateway.ask(QUESTION)
    dropped_entries: list[Entry] = []
    for entry in _select_entries(gateway):
        if entry.parent in dropped_entries:
            continue
        # A separate registration keeps the probes that pass out of the case's transcript.
        with open_gateway(
            gateway.environment, gateway.route, gateway.dialect, gateway.registration.interceptor
        ) as probe_gateway:
            observation = await probe_entry(probe_gateway, entry, Mode.STREAMING)
        if probe_gateway.registration.internal_error:
            raise probe_gateway.registration.internal_error
        if observation and observation.outcome is Outcome.DROPPED:
            dropped_entries.append(entry)
    if dropped_entries:
        await probe_entry(gateway, dropped_entries[0], Mode.STREAMING)
    names = ", ".join(entry.name for entry in dropped_entries)
    expect(not dropped_entries, "each field to be forwarded or rejected", f"dropped: {names}")
