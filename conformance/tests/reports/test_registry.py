"""Consistency of the contract registry, the requirements and docs/contracts.md."""

import re

from conformance.registry.discovery import load_registry
from conformance.registry.requirements import load_requirements
from conformance.tests.reports.samples import CHECKOUT, invoke_cli
from tests.reference_contracts import REFERENCE_CONTRACTS


def collect_cited_requirements():
    contracts = load_registry([REFERENCE_CONTRACTS]).values()
    return {name for contract in contracts for name in contract.requirements}


def collect_marked_requirements():
    roots = (CHECKOUT / name for name in ("conformance/tests", "reference/tests", "fuzz"))
    sources = (path.read_text() for root in roots for path in root.rglob("test_*.py"))
    marks = re.findall(r"pytest\.mark\.requirement\((.*?)\)", "\n".join(sources))
    return set(re.findall(r"[A-Z]+-\d+", " ".join(marks)))


def test_observable_requirements_are_cited_by_contracts():
    observable_ids = {name for name, entry in load_requirements().items() if entry.proof != "R"}

    assert sorted(observable_ids - collect_cited_requirements()) == []


def test_internal_requirements_are_cited_by_marked_tests():
    internal_ids = {name for name, entry in load_requirements().items() if entry.proof == "R"}

    assert sorted(internal_ids - collect_marked_requirements()) == []


def test_cited_requirements_exist():
    cited_ids = collect_cited_requirements() | collect_marked_requirements()

    assert sorted(cited_ids - load_requirements().keys()) == []


def test_case_ids_are_unique_and_valid_in_keyword_expressions():
    ids = invoke_cli("list", "--cases").output.splitlines()

    assert len(ids) == len(set(ids))
    assert [name for name in ids if not re.fullmatch(r"[\w.-]+\[[\w.:+/-]+\]", name)] == []


def test_contracts_page_is_current():
    is_current = (CHECKOUT / "docs/contracts.md").read_text() == invoke_cli(
        "list", "--markdown"
    ).output

    assert is_current, "Run: wireproof list --markdown > docs/contracts.md"
