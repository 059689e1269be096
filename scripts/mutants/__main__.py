"""Run the contracts on a sample of mutants and list the survivors. Run `tox -e mutants`."""

import compileall
import gc
import multiprocessing
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from itertools import groupby, islice
from pathlib import Path
from typing import TextIO

import click
import uvloop

from conformance.runner.run import Options, Run
from conformance.targets.namespace import isolate_network
from conformance.wires import WIRE_NAMES
from scripts.mutants.sampling import (
    Mutant,
    MutationSite,
    Sample,
    find_sites,
    generate_mutants,
    sample_sites,
)
from scripts.mutants.trial import (
    LineCoverage,
    MutantRunner,
    find_covering_cases,
    fork_patch,
    prioritize_cases,
)
from tests.reference_contracts import REFERENCE_CONTRACTS

REFERENCE = Path(__file__).parents[2] / "reference"
# Worker processes inherit these through fork.
RUN = Run(Options(strict=True, contract_files=[REFERENCE_CONTRACTS]))
CASES = {case.id: case for case in RUN.list_all_cases()}


@click.command()
@click.option("--seed", default=1, show_default=True)
@click.option("--size", type=click.IntRange(1), default=100, show_default=True)
@click.option("--jobs", type=click.IntRange(1), default=4, show_default=True)
@click.option("--most-cases", "max_cases", type=click.IntRange(1), help="Maximum cases per mutant.")
@click.option(
    "--only", "path_prefixes", multiple=True, default=[""], metavar="PATH", help="Only these files."
)
@click.option(
    "--contract", "id_prefixes", multiple=True, default=[""], metavar="ID", help="Only these cases."
)
@click.option(
    "--again",
    "previous_output",
    type=click.File(),
    help="Only the survivors in this seed's output.",
)
def main(
    seed: int,
    size: int,
    jobs: int,
    max_cases: int | None,
    path_prefixes: tuple[str, ...],
    id_prefixes: tuple[str, ...],
    previous_output: TextIO | None,
) -> None:
    """Run the contracts on a random sample of mutants of the reference."""
    if not isolate_network():
        raise click.ClickException("A network namespace is required: a mutant may call a vendor.")
    gc.freeze()
    gc.set_threshold(50_000, 20)
    with (
        tempfile.TemporaryDirectory(prefix="wireproof-mutants-") as directory,
        fork_patch,
        ProcessPoolExecutor(jobs, multiprocessing.get_context("fork")) as pool,
    ):
        root = Path(directory)
        shutil.copytree(REFERENCE, root / "reference", ignore=lambda *_: ["tests", "__pycache__"])
        compileall.compile_dir(root, quiet=1)
        coverage_futures = [
            pool.submit(_measure_coverage, root, wire, id_prefixes) for wire in WIRE_NAMES
        ]
        sites = find_sites(root, path_prefixes)
        coverage: LineCoverage = defaultdict(set)
        for future in coverage_futures:
            wire_coverage, failed_ids = future.result()
            for line, case_ids in wire_coverage.items():
                coverage[line] |= case_ids
            for case_id in failed_ids:
                click.echo(f"Excluded, since it fails without a mutation: {case_id}")
        _print_uncovered_sites(sites, coverage)
        click.echo(f"Seed {seed}, on {len(sites)} sites.")
        mutant_futures = {}
        samples = sample_sites(sites, seed)
        candidates = (
            _select_survivors(root, samples, previous_output.read())
            if previous_output
            else generate_mutants(root, samples)
        )
        for number, mutant in enumerate(islice(candidates, size), 1):
            case_ids = find_covering_cases(mutant.site, coverage)
            future = pool.submit(_run_mutant, root, mutant, case_ids, max_cases)
            mutant_futures[future] = number, mutant, len(case_ids)
        for future in as_completed(mutant_futures):
            number, mutant, case_count = mutant_futures[future]
            if killing_case_id := future.result():
                click.echo(
                    f"{number} killed: {mutant.site.path}:{mutant.site.line}, {killing_case_id}"
                )
            else:
                click.echo(f"{number} SURVIVED, reached by {case_count} cases: {mutant}")
        kill_count = sum(bool(future.result()) for future in mutant_futures)
        click.echo(f"{kill_count} of {len(mutant_futures)} mutants were killed.")


def _select_survivors(root: Path, samples: list[Sample], output: str) -> Iterator[Mutant]:
    normalized_output = re.sub(r":\d+\n", "\n", output)
    candidate_samples = (
        sample
        for sample in samples
        if f"{sample[0].path}\n  - {sample[0].text}\n" in normalized_output
    )
    return (
        mutant
        for mutant in generate_mutants(root, candidate_samples)
        if f"{mutant.site.path}\n{mutant.diff}\n" in normalized_output
    )


def _measure_coverage(
    root: Path, wire: str, id_prefixes: tuple[str, ...]
) -> tuple[LineCoverage, list[str]]:
    cases = [
        case
        for case in CASES.values()
        if case.wire.name == wire and case.id.startswith(id_prefixes)
    ]
    return uvloop.run(MutantRunner(RUN, root).measure_coverage(cases)) if cases else ({}, [])


def _run_mutant(
    root: Path, mutant: Mutant, case_ids: list[str], max_cases: int | None
) -> str | None:
    cases = prioritize_cases([CASES[case_id] for case_id in case_ids])[:max_cases]
    return uvloop.run(MutantRunner(RUN, root).find_killing_case(mutant, cases)) if cases else None


def _print_uncovered_sites(sites: list[MutationSite], coverage: LineCoverage) -> None:
    uncovered_sites = [
        candidate
        for candidate in sites
        if candidate.lines
        and not any((candidate.path, line) in coverage for line in candidate.lines)
    ]
    click.echo(f"No case reaches {len(uncovered_sites)} sites:")
    for path, group in groupby(uncovered_sites, lambda site: site.path):
        click.echo(f"  {path}: {' '.join(map(str, sorted({site.line for site in group})))}")


if __name__ == "__main__":
    main()
