"""The contract listing, for the terminal and for docs/contracts.md."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from conformance.harness.contract import Contract
from conformance.model.links import list_urls
from conformance.model.text import format_count
from conformance.registry.requirements import PROOFS, load_requirements
from conformance.report import markdown, terminal
from conformance.report.explanation import format_downgrade, format_wires, list_contract_cases

_INTRODUCTION = """\
# Contracts

`wireproof list --markdown` generates this page. `wireproof explain ID` shows a contract's script,
and [Judging your gateway](targets.md#levels-and-verdicts) defines the levels."""


def format_contracts(contracts: Sequence[Contract], case_counts: Sequence[int]) -> Iterator[str]:
    """Yield a table of `contracts` with their `case_counts`."""
    rows = [
        [contract.id, contract.level, str(case_count), contract.rule]
        for contract, case_count in zip(contracts, case_counts, strict=True)
    ]
    yield from terminal.format_table(
        [["Contract", "level", "cases", "rule"], *rows], numeric_columns=[2]
    )
    yield f"{format_count(len(contracts), 'contract')}, {format_count(sum(case_counts), 'case')}."


def format_requirements(contracts: Sequence[Contract]) -> Iterator[str]:
    """Yield a table of the requirements, with the number of `contracts` that cite each."""
    rows = [
        [
            name,
            requirement.proof,
            str(sum(name in contract.requirements for contract in contracts)),
            requirement.text,
        ]
        for name, requirement in load_requirements().items()
    ]
    yield from terminal.format_table(
        [["Requirement", "proof", "contracts", "text"], *rows], numeric_columns=[2]
    )
    yield from (f"{letter}: {description}." for letter, description in PROOFS.items())


def render_contracts_page(contracts: Sequence[Contract]) -> str:
    """Render `contracts` and the requirements as a Markdown page."""
    blocks = [_INTRODUCTION]
    for topic, group in groupby(contracts, lambda contract: contract.topic):
        heading = ["Contract", "Level", "Rule", "Why", "Source", "Wires", "Requirements"]
        blocks += [f"## {topic}", markdown.format_table([heading, *map(_build_row, group)])]
    rows = [
        [name, requirement.proof, _escape_cell(requirement.text)]
        for name, requirement in load_requirements().items()
    ]
    blocks += [
        "## Requirements",
        "The behaviour is that of the adapter layer of opencodex. Each is proved by:",
        "\n".join(f"- **{letter}**: {description}." for letter, description in PROOFS.items()),
        markdown.format_table([["Id", "Proof", "Requirement"], *rows]),
    ]
    return markdown.join_blocks(blocks)


def _build_row(contract: Contract) -> list[str]:
    rationale = f"{contract.why} {format_downgrade(contract)}".strip()
    description_cells = _escape_cell(contract.rule), _escape_cell(rationale)
    source_cell = markdown.format_links(list_urls(contract.source))
    scope_cells = format_wires(list_contract_cases(contract)), ", ".join(contract.requirements)
    return [f"`{contract.id}`", contract.level, *description_cells, source_cell, *scope_cells]


def _escape_cell(text: str) -> str:
    """Escape pipes, and tags outside code spans. `text` is otherwise valid Markdown."""
    segments = text.replace("|", "\\|").split("`")
    return "`".join(
        segment if index % 2 else segment.replace("<", "\\<")
        for index, segment in enumerate(segments)
    )
