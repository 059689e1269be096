"""Pairing of tool results with calls, on wires where call ids are optional."""

from collections.abc import Iterable
from dataclasses import replace

from conformance.model.conversation import Call, Item, Result


def pair_results(items: Iterable[Item]) -> list[Item]:
    """Return `items` with an id on each call, and the matching call's id on each result.

    A result matches the pending call with its id, or else the first pending call with its name.
    """
    paired_items: list[Item] = []
    pending_calls: list[Call] = []
    has_results = False
    for item in items:
        if isinstance(item, Call):
            pending_calls = [] if has_results else pending_calls
            has_results = False
            item = replace(item, id=item.id or f"position-{len(paired_items)}")
            pending_calls.append(item)
        elif isinstance(item, Result):
            has_results = True
            if call := _find_call(item, pending_calls):
                pending_calls.remove(call)
                item = replace(item, call_id=call.id)
        paired_items.append(item)
    return paired_items


def _find_call(result: Result, calls: list[Call]) -> Call | None:
    id_matches = [call for call in calls if call.id == result.call_id]
    name_matches = [call for call in calls if result.name in ("", call.name)]
    return next(iter(id_matches or name_matches), None)
