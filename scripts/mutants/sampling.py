"""The sites where cosmic-ray's operators apply, and random sampling of mutants."""

import ast
import difflib
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

SOURCE_PATTERNS = ("reference/adapters/**/*.py", "reference/pipeline/bridge.py")
EXCLUDED_PATTERNS = ("*_pb2.py", "login.py")
OPERATORS = {name: get_operator(name)() for name in operator_names() if "Variable" not in name}
# No operator applies to these node types, which make up most of a parse tree.
_SKIPPED_NODE_TYPES = {
    "name",
    "string",
    "newline",
    "trailer",
    "atom_expr",
    "simple_stmt",
    *"()[]{},.:=",
}


@dataclass(frozen=True)
class MutationSite:
    """A mutation site. `lines` spans its statement, or is None if its result outlives a request."""

    path: str
    line: int
    text: str
    lines: range | None
    # Each entry is an operator name and the index of its occurrence in the file.
    changes: list[tuple[str, int]]


Sample = tuple[MutationSite, tuple[str, int]]


@dataclass(frozen=True)
class Mutant:
    """The source of a file with one mutation applied at `site`."""

    site: MutationSite
    source: str
    diff: str

    def __str__(self) -> str:
        return f"{self.site.path}:{self.site.line}\n{self.diff}"


def find_sites(root: Path, path_prefixes: tuple[str, ...]) -> list[MutationSite]:
    """Return the mutation sites under `root` in files whose paths start with `path_prefixes`."""
    paths = sorted(path for pattern in SOURCE_PATTERNS for path in root.glob(pattern))
    names = (
        str(source_path.relative_to(root))
        for source_path in paths
        if not any(map(source_path.match, EXCLUDED_PATTERNS))
    )
    selected_names = (name for name in names if name.startswith(path_prefixes))
    return [
        site
        for name in selected_names
        for site in _find_file_sites(name, (root / name).read_text())
    ]


def sample_sites(sites: list[MutationSite], seed: int) -> list[Sample]:
    """Return `sites` in a random order determined by `seed`, with one mutation for each.

    Sampling is uniform over sites; otherwise the many trivially killed replacements of each `+`
    would dominate. A site's rank and mutation depend on its text, so unrelated edits do not change
    them.
    """
    key_counts: Counter[str] = Counter()
    samples_by_rank = {}
    for site in sites:
        key_counts[key := f"{seed} {site.path} {site.text}"] += 1
        generator = random.Random(f"{key} {key_counts[key]}")
        samples_by_rank[generator.random()] = site, generator.choice(site.changes)
    return [samples_by_rank[rank] for rank in sorted(samples_by_rank)]


def generate_mutants(root: Path, samples: Iterable[Sample]) -> Iterator[Mutant]:
    """Apply each of `samples` to its file under `root`, skipping results that do not parse."""
    for site, (name, occurrence) in samples:
        original_source = (root / site.path).read_text()
        source = mutate_code(original_source, OPERATORS[name], occurrence)
        try:
            ast.parse(source)
        except SyntaxError:
            continue
        diff = difflib.unified_diff(original_source.splitlines(), source.splitlines(), n=0)
        lines = (f"  {line[0]} {line[1:].strip()}" for line in list(diff)[3:])
        yield Mutant(site, source, "\n".join(lines))


def _find_file_sites(path: str, source: str) -> Iterator[MutationSite]:
    tree = ast.parse(source)
    source_lines = source.splitlines()
    hints = list(_find_hint_ranges(tree))
    statements = _map_statement_lines(tree)
    occurrences: Counter[str] = Counter()
    changes = defaultdict(list)
    for node in ast_nodes(get_ast(source)):
        if node.type in _SKIPPED_NODE_TYPES or getattr(node, "value", None) in _SKIPPED_NODE_TYPES:
            continue
        for name, operator in OPERATORS.items():
            for start, _ in operator.mutation_positions(node):
                changes[start].append((name, occurrences[name]))
                occurrences[name] += 1
    for start, site_mutations in changes.items():
        if not any(hint_start <= start < hint_end for hint_start, hint_end in hints):
            line = start[0]
            yield MutationSite(
                path, line, source_lines[line - 1].strip(), statements.get(line), site_mutations
            )


def _find_hint_ranges(tree: ast.AST) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Yield the source ranges of the annotations and `gc=` arguments in `tree`."""
    for node in ast.walk(tree):
        is_gc = isinstance(node, ast.keyword) and node.arg == "gc"
        hint = getattr(node, "annotation", None) or getattr(node, "returns", None)
        if hint := node if is_gc else hint:
            yield (hint.lineno, hint.col_offset), (hint.end_lineno, hint.end_col_offset)


def _map_statement_lines(tree: ast.AST) -> dict[int, range]:
    """Map each line in an uncached function body of `tree` to the lines of its statement."""
    statement_lines = {}
    for function in ast.walk(tree):
        is_function = isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef)
        if is_function and not any(
            "cache" in ast.unparse(decorator) for decorator in function.decorator_list
        ):
            # The walk is breadth-first, so the innermost statement overwrites outer ones.
            for node in (node for statement in function.body for node in ast.walk(statement)):
                if isinstance(node, ast.stmt | ast.ExceptHandler):
                    lines = range(node.lineno, node.end_lineno + 1)
                    statement_lines |= dict.fromkeys(lines, lines)
    return statement_lines
