"""Case selectors for `Downgrade`, and the downgrades that several contracts share."""

from conformance.harness.contract import CaseSelector, Downgrade


def select_wires(*wire_names: str) -> CaseSelector:
    """Return a selector of the cases on `wire_names`."""
    return lambda case: case.wire.name in wire_names


def exclude_wires(*wire_names: str) -> CaseSelector:
    """Return a selector of the cases that are not on `wire_names`."""
    return lambda case: case.wire.name not in wire_names


def select_dialects(*dialect_names: str) -> CaseSelector:
    """Return a selector of the cases in `dialect_names`."""
    return lambda case: case.dialect.name in dialect_names


def select_labels(*labels: str) -> CaseSelector:
    """Return a selector of the cases whose id has one of `labels` between its brackets."""
    return lambda case: any(label in case.id.partition("[")[2] for label in labels)


def exclude_labels(*labels: str) -> CaseSelector:
    """Return a selector of the cases that `select_labels(*labels)` does not select."""
    has_label = select_labels(*labels)
    return lambda case: not has_label(case)


NO_CALL_SIGNATURE_FIELD = Downgrade(
    "Chat and Messages have no field for a call's signature, and Gemini accepts a placeholder.",
    select_dialects("chat", "messages"),
)
