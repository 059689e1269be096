"""Syntax tree transformations that move one definition into a script's single namespace."""

import ast
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

GlobalResolver = Callable[[dict[str, Any], str], str | ModuleType | None]


def prune_class(definition: ast.ClassDef, attribute_names: Container[str]) -> None:
    """Remove the methods and class variables of `definition` that are not in `attribute_names`."""
    body: list[ast.stmt] = []
    for statement in definition.body:
        # A dataclass could not recognize `ClassVar` in an unevaluated annotation.
        if isinstance(statement, ast.AnnAssign) and "ClassVar" in ast.unparse(statement.annotation):
            if not statement.value:
                continue
            statement = ast.Assign([statement.target], statement.value, lineno=statement.lineno)
        match statement:
            case (
                ast.FunctionDef(name=name)
                | ast.AsyncFunctionDef(name=name)
                | ast.Assign(targets=[ast.Name(id=name)])
            ) if name not in attribute_names and not name.startswith("__"):
                continue
        body.append(statement)
    definition.body = body or [ast.Pass()]


class ReferenceRewriter(ast.NodeTransformer):
    """Renames the globals of `namespace` as `resolve_global` specifies, and lists them.

    Annotations are not visited, because a script never evaluates them.
    """

    def __init__(self, namespace: dict[str, Any], resolve_global: GlobalResolver) -> None:
        self.all_names: list[str] = []
        # The globals that are read, and those that are called, outside any function body.
        self.eager_names: list[str] = []
        self.called_names: list[str] = []
        self.attribute_names: set[str] = set()
        self._namespace = namespace
        self._resolve_global = resolve_global
        self._local_names: set[str] = set()
        self._is_eager = True

    @contextmanager
    def _enter_scope(self, node: ast.AST, *, is_eager: bool) -> Iterator[None]:
        outer_state = self._local_names, self._is_eager
        self._local_names = self._local_names | set(_iterate_bound_names(node))
        self._is_eager = is_eager
        yield
        self._local_names, self._is_eager = outer_state

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        node.type_params = []
        node.decorator_list = [self.visit(decorator) for decorator in node.decorator_list]
        node.args = self.visit(node.args)
        with self._enter_scope(node, is_eager=False):
            node.body = [self.visit(statement) for statement in node.body]
        return node

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        return self.visit_FunctionDef(node)

    def _visit_expression_scope(self, node: ast.AST) -> ast.AST:
        with self._enter_scope(node, is_eager=self._is_eager and not isinstance(node, ast.Lambda)):
            return self.generic_visit(node)

    visit_Lambda = visit_GeneratorExp = _visit_expression_scope  # noqa: N815
    visit_ListComp = visit_SetComp = visit_DictComp = _visit_expression_scope  # noqa: N815

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.value = node.value and self.visit(node.value)
        return node

    def visit_MatchClass(self, node: ast.MatchClass) -> ast.AST:
        self.attribute_names.update(node.kwd_attrs)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if self._is_eager and isinstance(node.func, ast.Name):
            self.called_names.append(node.func.id)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and isinstance(
            module := self._resolve_name(node.value), ModuleType
        ):
            return self._build_reference(self._resolve_global(vars(module), node.attr), node)
        self.attribute_names.add(node.attr)
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if self._is_eager:
            # In a class body, a name can refer to an earlier member.
            self.attribute_names.add(node.id)
        return self._build_reference(self._resolve_name(node), node)

    def _resolve_name(self, node: ast.Name) -> str | ModuleType | None:
        is_global = isinstance(node.ctx, ast.Load) and node.id not in self._local_names
        if is_global and not node.id.startswith("__"):
            return self._resolve_global(self._namespace, node.id)
        return None

    def _build_reference(self, name: str | ModuleType | None, node: ast.AST) -> ast.AST:
        if not isinstance(name, str):
            return node
        self.all_names.append(name)
        if self._is_eager:
            self.eager_names.append(name)
        return ast.Name(name, ast.Load())


def _iterate_bound_names(scope: ast.AST) -> Iterator[str]:
    """Yield the names that `scope` or any scope within it binds."""
    for node in ast.walk(scope):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                yield name
            case (
                ast.FunctionDef(name=name)
                | ast.AsyncFunctionDef(name=name)
                | ast.ExceptHandler(name=str(name))
                | ast.MatchAs(name=str(name))
                | ast.MatchStar(name=str(name))
            ) if node is not scope:
                yield name
