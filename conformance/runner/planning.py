"""Selection of the cases that a target can run, with their routes and prerequisites."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from conformance.harness.contract import PROFILE, Case, Contract, Scope
from conformance.model.errors import SetupError
from conformance.model.suggestions import check_names
from conformance.targets.routes import RoutePlan
from conformance.targets.target import Target

OPENCODEX_PROFILE, REFERENCE_PROFILE = "opencodex", "reference"


def _list_profile_labels(contract: Contract) -> list[str]:
    """Return the values of a target's `profile` that claim `contract`."""
    profiles = [REFERENCE_PROFILE, OPENCODEX_PROFILE]
    return [*profiles, contract.id, contract.topic, *contract.requirements]


def check_profile(target: Target, contracts: Iterable[Contract]) -> None:
    """Raise `SetupError` if an entry of `target.profile` matches none of `contracts`."""
    policies = (contract for contract in contracts if contract.level is PROFILE)
    labels = {label for contract in policies for label in _list_profile_labels(contract)}
    check_names(f"{target.source}: the profile", target.profile, sorted(labels))


def check_order(contracts: Mapping[str, Contract]) -> None:
    """Raise `SetupError` if the prerequisites of `contracts` cannot be scheduled."""
    for contract in contracts.values():
        for name in contract.prerequisites:
            if name not in contracts:
                raise SetupError(f"{contract.id} has the unknown contract {name} in `after`.")
            if contracts[name].restarts_gateway:
                raise SetupError(f"{contract.id} has {name} in `after`, which always runs last.")
    graph = {name: contract.prerequisites for name, contract in contracts.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        raise SetupError(f"`after` has a cycle: {', '.join(error.args[1])}.") from None


def get_skip_reason(case: Case, target: Target, *, isolated: bool) -> str | None:
    """Return why `target` cannot run `case`, or None if it can.

    `isolated` is true if the run has a loopback-only network namespace.
    """
    contract, setup = case.contract, case.setup
    if case.wire.name not in target.wires:
        return "the target does not have this wire"
    if contract.second_wire and contract.second_wire not in target.wires:
        return f"the case also needs the {contract.second_wire} wire"
    if case.dialect.name not in target.dialects:
        return "the target does not have this dialect"
    wire_names = filter(None, (case.wire.name, contract.second_wire))
    if not all(target.has_pair(name, case.dialect.name) for name in wire_names):
        return "the target does not have this dialect on this wire"
    if contract.level is PROFILE and set(target.profile).isdisjoint(_list_profile_labels(contract)):
        return "the target does not claim this policy"
    if setup and not target.has_many_routes:
        return "the case needs a dedicated route, and the target has no config template"
    uses_vendor_url = setup is not None and (setup.url or "").startswith("https:")
    if (
        contract.needs_launch or contract.restarts_gateway or uses_vendor_url
    ) and not target.command:
        return "the case needs a gateway that the suite launches"
    route_kind = build_route_plan(case, target).kind
    if route_kind.startswith(tuple(target.cannot_configure)):
        return "the target's config cannot express this setup"
    if not isolated and route_kind.startswith(tuple(target.namespace_only)):
        return "the gateway would connect to the vendor, and no network namespace is available"
    return None


def build_route_plan(case: Case, target: Target) -> RoutePlan:
    """Return the route that `case` needs on `target`."""
    is_dedicated = case.contract.own_route and target.has_many_routes
    return RoutePlan(case.wire, case.setup, case.id if is_dedicated else None)


def _list_prerequisites(case: Case, contracts: Mapping[str, Contract], scope: Scope) -> list[Case]:
    """Return the cases that must pass before `case`, on the same wire and dialect."""
    return [
        prerequisite
        for contract_id in case.contract.prerequisites
        for prerequisite in contracts[contract_id].expand_cases(replace(scope, wire=case.wire))
        if prerequisite.dialect is case.dialect
    ]


def resolve_prerequisites(
    cases: Sequence[Case], contracts: Mapping[str, Contract], scope: Scope
) -> dict[Case, list[Case]]:
    """Map each of `cases`, and each transitive prerequisite, to its direct prerequisites."""
    cases_by_id = {case.id: case for case in cases}
    prerequisite_cache: dict[tuple[str, ...], list[Case]] = {}
    plan: dict[Case, list[Case]] = {}
    queue = list(cases)
    for case in queue:
        cache_key = (case.wire.name, case.dialect.name, *case.contract.prerequisites)
        if cache_key not in prerequisite_cache:
            prerequisites = _list_prerequisites(case, contracts, scope)
            queue += (entry for entry in prerequisites if entry.id not in cases_by_id)
            prerequisite_cache[cache_key] = [
                cases_by_id.setdefault(entry.id, entry) for entry in prerequisites
            ]
        plan[case] = prerequisite_cache[cache_key]
    return plan
