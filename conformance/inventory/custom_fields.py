"""Probes for fields that a user defines."""

from typing import Any

from conformance.harness.gateway import Gateway
from conformance.inventory.entries import HISTORY_GROUPS, Entry, Rule
from conformance.inventory.evidence import Observation, Outcome
from conformance.inventory.probes import list_modes, probe_entry
from conformance.model.suggestions import check_names

_KEYED_GROUPS = ("request", "header")
_ELEMENT_GROUPS = ("tool", "block", "item", "message")


async def probe_field(gateway: Gateway, name: str, value: Any) -> Observation:
    """Send `value` as the field `name` in every mode, and return the worst observation.

    `name` is `request.PATH`, `header.NAME`, or `tool`, `block`, `item` or `message` and a label.
    "{marker}" in `value` becomes a unique string. Raises `SetupError` for any other `name`.
    """
    group, _, path = name.partition(".")
    check_names(f"In the field {name!r}, the prefix", [group], (*_KEYED_GROUPS, *_ELEMENT_GROUPS))
    keys = {"request": tuple(path.split(".")), "header": (path.lower(),)}.get(group, ())
    rule = Rule(name, "content" if group in HISTORY_GROUPS else "constraint", "Defined by a user.")
    entry = Entry(gateway.dialect.name, name, keys, value, rule=rule)
    observations = [await probe_entry(gateway, entry, mode) for mode in list_modes(entry)]
    return max(filter(None, observations), key=lambda result: list(Outcome).index(result.outcome))
