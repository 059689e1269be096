"""Named rules by which a provider rejects a request."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from conformance.model.answer import Violation
from conformance.model.links import Source
from conformance.wires.upstream_request import UpstreamRequest

Check = Callable[[UpstreamRequest], Iterable[str]]


@dataclass(frozen=True)
class Rule:
    """A provider rule. `needs_live` marks a rule that cannot be applied to recorded requests."""

    id: str
    check: Check
    needs_live: bool
    # The URLs of the evidence that the provider enforces the rule.
    source: Source = ()

    @property
    def statement(self) -> str:
        return self.check.__doc__ or ""

    def find_violations(self, upstream_request: UpstreamRequest) -> list[Violation]:
        """Return the violations of this rule by `upstream_request`."""
        return [
            Violation(self.id, f"{self.statement} ({detail})")
            for detail in self.check(upstream_request)
        ]


def define_rule(
    id_: str, *, source: Source = (), needs_live: bool = False
) -> Callable[[Check], Rule]:
    """Declare rule `id_`. The check's docstring states it, and it yields a detail per violation."""
    return lambda check: Rule(id_, check, needs_live, source)
