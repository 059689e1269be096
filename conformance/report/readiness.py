"""The readiness grid and its causes, in the form that all formats share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from conformance.report.model import Readiness, ReadinessStatus

LEGEND = (
    "blocked: the client's ordinary tool loop fails. degraded: it works, but a feature or an edge "
    "case does not. untested: the needed cases have no verdict."
)
_CAUSE_ORDER = [ReadinessStatus.BLOCKED, ReadinessStatus.DEGRADED, ReadinessStatus.UNTESTED]


@dataclass(frozen=True)
class SharedCause:
    """A cause, and the `cells` of the grid that have it."""

    text: str
    cells: Sequence[Readiness]

    @property
    def status(self) -> ReadinessStatus:
        return self.cells[0].status

    @property
    def case_ids(self) -> list[str]:
        case_ids = (name for cell in self.cells for name in cell.cases.get(self.text, ()))
        return list(dict.fromkeys(case_ids))


def list_clients(cells: Iterable[Readiness]) -> list[str]:
    """Return the distinct clients of `cells`, in order."""
    return list(dict.fromkeys(cell.client for cell in cells))


def group_rows(cells: Iterable[Readiness]) -> dict[str, list[Readiness]]:
    """Group `cells` by wire. Each group is in the order of `list_clients`."""
    rows = defaultdict(list)
    for cell in cells:
        rows[cell.wire].append(cell)
    return dict(rows)


def is_untested(cells: Iterable[Readiness]) -> bool:
    """Return whether every one of `cells` is untested."""
    return all(cell.status is ReadinessStatus.UNTESTED for cell in cells)


def list_shared_causes(cells: Iterable[Readiness]) -> list[SharedCause]:
    """Return the distinct causes of `cells`, by severity and then by cell count."""
    groups = defaultdict(list)
    for cell in cells:
        for text in cell.causes:
            groups[cell.status, text].append(cell)
    causes = (SharedCause(text, group) for (_, text), group in groups.items())
    return sorted(causes, key=lambda cause: (_CAUSE_ORDER.index(cause.status), -len(cause.cells)))


def format_scope(cause: SharedCause, cells: Sequence[Readiness]) -> str:
    """Name the clients and wires of `cause` in the grid `cells`, such as "codex on google"."""
    wires_by_client = defaultdict(list)
    for cell in cause.cells:
        wires_by_client[cell.client].append(cell.wire)
    clients_by_wires = defaultdict(list)
    for client, wires in wires_by_client.items():
        clients_by_wires[tuple(wires)].append(client)
    all_clients, all_wires = list_clients(cells), list(group_rows(cells))
    return "; ".join(
        f"{_join_names(clients, all_clients, 'client')} on {_join_names(wires, all_wires, 'wire')}"
        for wires, clients in clients_by_wires.items()
    )


def _join_names(names: Sequence[str], all_names: Sequence[str], noun: str) -> str:
    return f"every {noun}" if len(names) == len(all_names) > 1 else ", ".join(names)
