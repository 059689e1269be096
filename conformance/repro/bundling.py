"""Copies the definitions that a function needs into one module, with no third-party imports.

A script thus decides with the source of the contract, parsers and assertions that gave the verdict.
"""

import ast
import copy
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from conformance.repro.literals import format_literal
from conformance.repro.rewriting import ReferenceRewriter, prune_class
from conformance.repro.standalone.substitutes import NotPortableError, Unavailable

Namespace = dict[str, Any]
_DEFINITION_TYPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass
class _Definition:
    source: str = ""
    # The names that are read, and those that are called, while the definition executes.
    eager_names: list[str] = field(default_factory=list)
    called_names: list[str] = field(default_factory=list)
    all_names: list[str] = field(default_factory=list)


class Bundler:
    """A tree shaker. A class member is included only if included code uses its name.

    `substitutes` pairs functions and constants with their replacements. `excluded_members` are
    never included.
    """

    def __init__(
        self, substitutes: Iterable[tuple[Any, Any]], excluded_members: Collection[str] = ()
    ) -> None:
        self._substitutes = {id(original): value for original, value in substitutes}
        self._excluded_members = set(excluded_members)
        self._attribute_names: set[str] = set()
        self._namespaces: dict[str, Namespace] = {}
        self._names: dict[tuple[str, ...], str] = {}
        self._imports: dict[str, str] = {}
        self._definitions: dict[str, _Definition] = {}

    def build_module(self, function: Callable[[Any], int], argument: Any) -> str:
        """Return a program that exits with `function(argument)`.

        Raise `NotPortableError` if `argument` has no literal form.
        """
        attribute_count = -1
        while attribute_count < len(self._attribute_names):
            attribute_count = len(self._attribute_names)
            self._definitions = {}
            argument_source = format_literal(argument, self._include_object)
            function_name = self._include_object(function)
        imports = sorted(self._imports.values(), key=lambda line: (line[0] == "f", line))
        blocks = [
            "\n".join(["from __future__ import annotations\n", *imports]),
            *self._sort_definitions(),
            f"REPRODUCTION = {argument_source}",
            f'if __name__ == "__main__":\n    raise SystemExit({function_name}(REPRODUCTION))',
        ]
        return "\n\n\n".join(blocks) + "\n"

    def _sort_definitions(self) -> Iterator[str]:
        visited_names: set[str] = set()

        def visit_definition(name: str) -> Iterator[str]:
            if name in self._definitions and name not in visited_names:
                visited_names.add(name)
                definition = self._definitions[name]
                for dependency in (*definition.eager_names, *self._list_callees(definition)):
                    yield from visit_definition(dependency)
                yield definition.source

        for name in self._definitions:
            yield from visit_definition(name)

    def _list_callees(self, definition: _Definition) -> list[str]:
        """Return the transitive dependencies of the functions that `definition` calls eagerly."""
        names = list(definition.called_names)
        for name in names:
            dependencies = self._definitions.get(name, _Definition()).all_names
            names += [entry for entry in dict.fromkeys(dependencies) if entry not in names]
        return names

    def _allocate_name(self, name: str, *origin: str) -> str:
        """Return the script's unique name for the global `name` that is defined at `origin`."""
        if (name, *origin) not in self._names:
            candidate, suffix = name, 1
            while candidate in self._names.values():
                suffix += 1
                candidate = f"{name}_{suffix}"
            self._names[name, *origin] = candidate
        return self._names[name, *origin]

    def _include_import(self, module_name: str, member_name: str | None, alias: str) -> str:
        name = self._allocate_name(alias, "import", module_name, member_name or "")
        package_name = module_name.partition(".")[0]
        if package_name in sys.stdlib_module_names:
            prefix = f"from {module_name} import " if member_name else "import "
            imported_name = member_name or module_name
            suffix = "" if name == imported_name else f" as {name}"
            self._imports[name] = prefix + imported_name + suffix
        else:
            class_name = self._include_object(Unavailable)
            source = f"{name} = {class_name}({f'the third-party package {package_name}'!r})"
            self._definitions[name] = _Definition(source, [class_name])
        return name

    def _include_object(self, value: Any) -> str:
        """Include the module-level function or class `value`, and return its name."""
        value = self._substitutes.get(id(value), value)
        module_name, name = value.__module__, value.__qualname__
        if not name.isidentifier():
            raise NotPortableError(f"The function {name} is not defined at module level.")
        # A user's contract file is not in `sys.modules`.
        if module_name.startswith("<") and hasattr(value, "__globals__"):
            self._namespaces[module_name] = value.__globals__
        if not (namespace := self._find_namespace(module_name)):
            return self._include_import(module_name, name, name)
        statement = _index_statements(namespace["__file__"]).get(name)
        if not isinstance(statement, _DEFINITION_TYPES):
            raise NotPortableError(f"The source of {name} was not found in {module_name}.")
        # A decorator such as `contract` binds the name to another object.
        is_unwrapped = namespace[name] is not value
        script_name = self._allocate_name(name, module_name)
        if script_name not in self._definitions:
            statement = copy.deepcopy(statement)
            statement.name = script_name
            if is_unwrapped:
                statement.decorator_list = []
            if isinstance(statement, ast.ClassDef) and not issubclass(value, Enum):
                prune_class(statement, self._attribute_names - self._excluded_members)
            self._define_statement(script_name, statement, namespace)
        return script_name

    def _find_namespace(self, module_name: str) -> Namespace | None:
        """Return the globals of `module_name`, or None if its source is not copied."""
        if module_name.startswith("conformance.") and not module_name.endswith("_pb2"):
            return vars(import_module(module_name))
        return self._namespaces.get(module_name)

    def _include_global(self, namespace: Namespace, name: str) -> str | ModuleType | None:
        """Include the global `name` of `namespace`, and return its name in the script.

        Return the module if `name` is one of the suite's modules, and None if it is a builtin.
        """
        if name not in namespace:
            return None
        module = sys.modules.get(namespace["__name__"])
        # `getattr` resolves a lazy import.
        value = getattr(module, name) if module else namespace[name]
        if isinstance(value, ModuleType):
            if self._find_namespace(value.__name__):
                return value
            return self._include_import(
                value.__name__.replace("conformance", "protobuf"), None, name
            )
        statement = _index_statements(namespace["__file__"]).get(name)
        if isinstance(statement, _DEFINITION_TYPES) and hasattr(value, "__qualname__"):
            return self._include_object(value)
        if isinstance(statement, ast.ImportFrom | None):
            return self._include_imported_name(statement, name)
        return self._include_constant(namespace, name, value, statement)

    def _include_imported_name(
        self, statement: ast.ImportFrom | None, name: str
    ) -> str | ModuleType | None:
        # A name without a statement comes from `from conformance.api import *`.
        module_name = (statement and statement.module) or "conformance.api"
        aliases = statement.names if statement else []
        member_name = next((alias.name for alias in aliases if alias.asname == name), name)
        if namespace := self._find_namespace(module_name):
            return self._include_global(namespace, member_name)
        return self._include_import(
            module_name.replace("conformance", "protobuf"), member_name, name
        )

    def _include_constant(
        self, namespace: Namespace, name: str, value: Any, statement: ast.stmt
    ) -> str:
        script_name = self._allocate_name(name, namespace["__name__"], "constant")
        if script_name in self._definitions:
            return script_name
        definition = self._definitions[script_name] = _Definition()

        def include_dependency(dependency: Any) -> str:
            definition.eager_names.append(self._include_object(dependency))
            return definition.eager_names[-1]

        value = self._substitutes.get(id(value), value)
        # The value is preferred to the source, which may generate other random ids.
        try:
            definition.source = f"{script_name} = {format_literal(value, include_dependency)}"
            definition.all_names = definition.eager_names
        except NotPortableError:
            if not isinstance(statement, ast.Assign | ast.AnnAssign) or not statement.value:
                raise
            target = ast.Name(script_name, ast.Store())
            assignment = ast.Assign([target], copy.deepcopy(statement.value), lineno=1)
            self._define_statement(script_name, assignment, namespace)
        return script_name

    def _define_statement(self, name: str, statement: ast.stmt, namespace: Namespace) -> None:
        definition = self._definitions[name] = _Definition()
        rewriter = ReferenceRewriter(namespace, self._include_global)
        definition.source = ast.unparse(rewriter.visit(statement))
        definition.eager_names = rewriter.eager_names
        definition.called_names = rewriter.called_names
        definition.all_names = rewriter.all_names
        self._attribute_names |= rewriter.attribute_names


@cache
def _index_statements(path: str) -> dict[str, ast.stmt]:
    """Map each global of the module at `path` to the statement that binds it."""
    statements: dict[str, ast.stmt] = {}
    for statement in ast.parse(Path(path).read_text(encoding="utf-8-sig")).body:
        match statement:
            case ast.ImportFrom(names=aliases):
                names = [alias.asname or alias.name for alias in aliases]
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                names = [statement.name]
            case _:
                names = [
                    node.id
                    for node in ast.walk(statement)
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
                ]
                names = [name for name in names if name not in statements]
        statements |= dict.fromkeys(names, statement)
    return statements
