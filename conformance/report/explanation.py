"""Descriptions of contracts, cases, requirements and provider rules, looked up by id."""

import inspect
from collections.abc import Iterable, Iterator, Mapping

import click

from conformance.harness.contract import Case, Contract, Scope
from conformance.model.errors import SetupError
from conformance.model.links import list_urls
from conformance.model.suggestions import suggest_name
from conformance.registry.requirements import PROOFS, load_requirements
from conformance.report.summary import PROVIDER_RULE_RATIONALE, format_rule_name
from conformance.report.terminal import format_fields
from conformance.wires import list_wires

LEVEL_DESCRIPTIONS = {
    "must": "a violation fails the run",
    "should": "a violation fails the run only with --strict",
    "profile": "a policy, checked only when the target claims it",
}


def list_contract_cases(contract: Contract) -> list[Case]:
    """Return the cases of `contract` on every wire."""
    return [case for wire in list_wires() for case in contract.expand_cases(Scope(wire))]


def format_wires(cases: Iterable[Case]) -> str:
    """Format the wire names of `cases`, or "all"."""
    names = list(dict.fromkeys(case.wire.name for case in cases))
    return "all" if len(names) == len(list_wires()) else ", ".join(names) or "-"


def format_downgrade(contract: Contract) -> str:
    """Describe the cases of `contract` that are downgraded, or return "" if there are none."""
    return f"Some cases are `should`: {contract.downgrade.reason}" if contract.downgrade else ""


def list_known_ids(contracts: Mapping[str, Contract]) -> list[str]:
    """Return the ids of `contracts`, all requirements and all provider rules."""
    rules = (rule.id for wire in list_wires() for rules in wire.rules.values() for rule in rules)
    return list(dict.fromkeys([*contracts, *load_requirements(), *rules]))


def explain_id(name: str, contracts: Mapping[str, Contract]) -> list[str]:
    """Describe the id `name`. Raise `SetupError` if it is unknown."""
    contract_id = name.partition("[")[0]
    if contract_id in contracts:
        return list(_describe_contract(contracts[contract_id], name))
    if name.upper() in load_requirements():
        return list(_describe_requirement(name.upper(), contracts))
    # Reports name a provider's rule as "anthropic rule A3".
    if lines := list(_describe_provider_rules(name.rpartition(" ")[2].upper())):
        return lines
    hint = (
        suggest_name(contract_id, list_known_ids(contracts))
        or " `wireproof list` shows the contracts."
    )
    raise SetupError(f"{name} is not a contract, case, requirement or provider rule.{hint}")


def _describe_contract(contract: Contract, name: str) -> Iterator[str]:
    cases = list_contract_cases(contract)
    selected_case = next((case for case in cases if case.id == name), None)
    level = selected_case.level if selected_case else contract.level
    fields = {
        "Rule": contract.rule,
        "Why": contract.why,
        "Source": "\n".join(list_urls(contract.source)),
        "Level": f"{level}: {LEVEL_DESCRIPTIONS[level]}",
        "Note": format_downgrade(contract),
        "Requirements": ", ".join(contract.requirements),
        "After": ", ".join(contract.prerequisites),
    }
    if selected_case:
        fields |= _describe_case(selected_case)
    elif name == contract.id:
        fields |= {"Wires": format_wires(cases), "Cases": str(len(cases))}
    else:
        hint = suggest_name(name, (case.id for case in cases))
        raise SetupError(f"{contract.id} has no case {name}.{hint}")
    yield click.style(name, bold=True)
    yield from format_fields({label: text for label, text in fields.items() if text})
    yield from _format_code(contract.function)


def _describe_case(case: Case) -> dict[str, str]:
    arguments = (f"{name} = {value!r}"[:400] for name, value in case.arguments.items())
    return {
        "Wire": case.wire.name,
        "Dialect": case.dialect.name,
        "Arguments": "\n".join(arguments),
    }


def _describe_requirement(name: str, contracts: Mapping[str, Contract]) -> Iterator[str]:
    requirement = load_requirements()[name]
    citations = (
        f"{contract.id} ({contract.level})"
        for contract in contracts.values()
        if name in contract.requirements
    )
    fields = {"Rule": requirement.text, "Proof": "\n".join([PROOFS[requirement.proof], *citations])}
    yield click.style(name, bold=True)
    yield from format_fields(fields)


def _describe_provider_rules(name: str) -> Iterator[str]:
    for wire in list_wires():
        rules = (rule for rules in wire.rules.values() for rule in rules if rule.id.upper() == name)
        for rule in dict.fromkeys(rules):
            profiles = ", ".join(profile for profile in wire.rules if rule in wire.rules[profile])
            yield click.style(format_rule_name(wire.name, rule.id), bold=True)
            yield from format_fields(
                {
                    "Rule": " ".join(rule.statement.split()),
                    "Why": PROVIDER_RULE_RATIONALE,
                    "Source": "\n".join(list_urls(rule.source))
                    or "none, so a violation is `should`",
                    "Profiles": profiles,
                }
            )
            yield from _format_code(rule.check)


def _format_code(function: object) -> Iterator[str]:
    assert inspect.isfunction(function)
    lines, line_number = inspect.getsourcelines(function)
    yield ""
    yield click.style(f"{inspect.getsourcefile(function)}:{line_number}", dim=True)
    yield "".join(lines)
