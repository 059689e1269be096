"""Contracts, and their expansion into cases over wires, dialects and parameters."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import product
from pathlib import Path
from typing import Any

from conformance.clients import DIALECTS
from conformance.clients.base import Dialect
from conformance.harness.fault_injection import InjectedFault
from conformance.model.capabilities import Can
from conformance.model.levels import Level
from conformance.model.links import Source
from conformance.wires.base import Setup, Wire

MUST, SHOULD, PROFILE = Level.MUST, Level.SHOULD, Level.PROFILE
# The prerequisite of every other contract: it verifies that a basic request on the route succeeds.
ROOT = "basics.text"
RESPONSES = ("responses",)

ContractFunction = Callable[..., Awaitable[None]]


@dataclass(frozen=True)
class Scope:
    """The inputs of a computed parameter: the wire, and the files passed to the run."""

    wire: Wire
    cassettes: Sequence[Path] = ()
    findings: Sequence[Path] = ()


Values = Iterable[Any] | Mapping[str, Any]
type CaseSelector = Callable[[Case], bool]


@dataclass(frozen=True)
class Downgrade:
    """The cases of a `MUST` contract that are only `SHOULD`, and the reason."""

    reason: str
    selector: CaseSelector


@dataclass(frozen=True, kw_only=True, eq=False)
class Contract:
    """One rule, with the function that checks it and the conditions under which it applies."""

    id: str
    function: ContractFunction
    level: Level
    why: str
    # The URLs of the specification, SDK type or public report that supports the rule.
    source: Source = ()
    # The cases for which `source` is not sufficient evidence of a `MUST`.
    downgrade: Downgrade | None = None
    # The injected fault with which the project's tests verify that this contract can fail.
    catches: InjectedFault | None = None
    requirements: Sequence[str] = ()
    needs: Can = Can.NOTHING
    # Capabilities that the wire must lack, for rules about unsupported features.
    lacks: Can = Can.NOTHING
    wires: Sequence[str] | None = None
    # The wire passed to `Gateway.switch_wire`, which the target must also support.
    second_wire: str | None = None
    dialects: Sequence[str] = tuple(DIALECTS)
    # If set, only the pairs of dialect and wire that have (or do not have) the same protocol.
    passthrough: bool | None = None
    # Contracts that must pass first, on the same wire and dialect.
    after: Sequence[str] = ()
    # Provider rules whose violation is attributed to this contract.
    expected_violations: Sequence[str] = ()
    setup: Setup | None = None
    # Triggers state that a gateway may retain per route, such as a cooldown or cookies.
    own_route: bool = False
    # Mostly waits, so it starts first and does not count towards the concurrency limit.
    is_mostly_idle: bool = False
    # Reads the gateway's log or home directory, which an attached gateway does not expose.
    needs_launch: bool = False
    # Assumes that the client does not have the provider's key.
    needs_gateway_key: bool = False
    # Transfers enough data to delay other cases, so it runs after them.
    is_resource_intensive: bool = False
    restarts_gateway: bool = False

    @property
    def rule(self) -> str:
        return " ".join((inspect.getdoc(self.function) or self.id).split())

    @property
    def topic(self) -> str:
        return self.id.partition(".")[0]

    @property
    def prerequisites(self) -> Sequence[str]:
        return () if self.id == ROOT else (ROOT, *self.after)

    def expand_cases(self, scope: Scope) -> Iterator[Case]:
        """Yield one case for each applicable dialect and parameter combination in `scope`."""
        wire = scope.wire
        is_selected = self.wires is None or wire.name in self.wires
        if not is_selected or self.needs not in wire.capabilities or self.lacks & wire.capabilities:
            return
        axes = getattr(self.function, "axes", {})
        choices = [_label_values(values, scope) for values in axes.values()]
        dialects = [
            DIALECTS[name]
            for name in self.dialects
            if self.passthrough in (None, wire.is_passthrough(name))
        ]
        for dialect, *choice in product(dialects, *choices):
            if not (self.needs | self.lacks) & dialect.missing_capabilities:
                labels = [wire.name, *(label for label, _ in choice if label)]
                labels += [] if dialect.name in RESPONSES else ["via", dialect.name]
                arguments = dict(zip(axes, (value for _, value in choice), strict=True))
                yield Case(f"{self.id}[{'-'.join(labels)}]", self, wire, dialect, arguments)


@dataclass(frozen=True, eq=False)
class Case:
    """A contract bound to one wire, dialect and set of arguments."""

    id: str
    contract: Contract
    wire: Wire
    dialect: Dialect
    arguments: Mapping[str, Any] = field(default_factory=dict)

    @property
    def level(self) -> Level:
        """The contract's level, or `SHOULD` if its downgrade selects this case."""
        downgrade = self.contract.downgrade
        return SHOULD if downgrade and downgrade.selector(self) else self.contract.level

    def get_failure_level(self, cause: str) -> Level:
        """Return the level of a failure by `cause`: `SHOULD` for a provider rule with no source."""
        return SHOULD if self.level is MUST and self.wire.is_unsourced_rule(cause) else self.level

    @property
    def setup(self) -> Setup | None:
        """The first `Setup` among the arguments, or else the contract's setup."""
        setups = (value for value in self.arguments.values() if isinstance(value, Setup))
        return next(setups, self.contract.setup)


def contract(id_: str, **fields: Any) -> Callable[[ContractFunction], Contract]:
    """Declare a contract with `id_` and the `Contract` `fields`. Its docstring is the rule."""
    return lambda function: Contract(id=id_, function=function, **fields)


def each(
    **axes: Values | Callable[[Scope], Values],
) -> Callable[[ContractFunction], ContractFunction]:
    """Run the contract for each combination of `axes`. The keys of a mapping are case labels."""

    def attach_axes(function: ContractFunction) -> ContractFunction:
        vars(function)["axes"] = axes
        return function

    return attach_axes


def _label_values(
    values: Values | Callable[[Scope], Values], scope: Scope
) -> list[tuple[str, Any]]:
    if not isinstance(values, Iterable):
        values = values(scope)
    if isinstance(values, Mapping):
        return list(values.items())
    return [(_format_label(value), value) for value in values]


def _format_label(value: Any) -> str:
    name = value.name if isinstance(value, Enum | Setup) else str(value)
    return name.lower().replace("_", "-")
