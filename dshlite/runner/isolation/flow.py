"""Follow values through one function: its names, literals, branches and loops."""

from __future__ import annotations

import ast
import builtins
import os
from collections.abc import Mapping, Sequence
from types import FunctionType

from .references import Definition, Ref, closure_of, most_telling, shared


class Flow(ast.NodeVisitor):
    """Visiting an expression gives its `Ref`. Of several possible, the shared one counts."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self.closure = closure_of(function)
        code = function.__code__
        self.locals = {name: Ref() for name in (*code.co_varnames, *code.co_cellvars)}
        self.outer_names: set[str] = set()  # declared global or nonlocal
        self.unset: list[str] = []  # what the enclosing `if`s found to be missing
        self.where = ""
        self._result = Ref()
        self._entered: set[ast.AST] = set()

    def assign_outside(self, target: ast.expr, value: Ref) -> None:
        """Assign to an attribute, an item, or a name that is not the function's own."""
        raise NotImplementedError

    def run(
        self,
        node: Definition,
        arguments: Sequence[Ref],
        keywords: Mapping[str, Ref],
        defaults: Mapping[str, Ref] = {},
    ) -> Ref:
        """Walk a function, or one nested in it, as if called; return what it gives."""
        if node in self._entered:
            return Ref()
        positional = [argument.arg for argument in (*node.args.posonlyargs, *node.args.args)]
        names = [*positional, *(argument.arg for argument in node.args.kwonlyargs)]
        outer = {name: self.locals[name] for name in names if name in self.locals}
        given = {**defaults, **dict(zip(positional, arguments)), **keywords}
        self.locals.update({name: given.get(name) or Ref() for name in names})
        if node.args.vararg:
            self.locals[node.args.vararg.arg] = Ref(items=arguments[len(positional) :])
        if node.args.kwarg:
            rest = self.locals[node.args.kwarg.arg] = Ref(items=list(keywords.values()))
            rest.attributes = {name: ref for name, ref in keywords.items() if name not in names}
        self._entered.add(node)
        earlier, self._result = self._result, Ref()
        self._visit_all([ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body)
        result, self._result = self._result, earlier
        self._entered.remove(node)
        self.locals.update(outer)
        return result

    def visit(self, node: ast.AST) -> Ref:
        if hasattr(node, "lineno"):
            self.where = f"{os.path.basename(self.function.__code__.co_filename)}:{node.lineno}"
        return super().visit(node) or Ref()

    def _visit_all(self, nodes: Sequence[ast.AST]) -> list[Ref]:
        return [self.visit(node) for node in nodes]

    def look_up(self, name: str) -> Ref:
        if name in self.locals:
            return self.locals[name]
        for names in (self.closure, self.function.__globals__, vars(builtins)):
            if name in names:
                return shared(names[name])
        return Ref(shared=name in self.outer_names)

    def assign(self, target: ast.expr, value: Ref) -> None:
        if isinstance(target, (ast.Tuple, ast.List)):
            parts = value.items if len(value.items) == len(target.elts) else None
            for at, element in enumerate(target.elts):
                self.assign(element, parts[at] if parts else value.item())
        elif isinstance(target, ast.Name) and target.id not in self.outer_names:
            self.locals[target.id] = value
        elif not isinstance(target, ast.Starred):
            self.assign_outside(target, value)

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> None:
        self.outer_names.update(name for name in node.names if name not in self.locals)

    visit_Nonlocal = visit_Global

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign | ast.NamedExpr) -> Ref:
        value = self.visit(node.value) if node.value else Ref()
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            self.assign(target, value)
        return value

    visit_AnnAssign = visit_NamedExpr = visit_Assign

    def visit_FunctionDef(self, node: Definition) -> Ref:
        """A nested function counts as run where it stands, and again wherever it is called."""
        self._visit_all(getattr(node, "decorator_list", ()))
        defaults = self._visit_all(node.args.defaults)
        bound = dict(zip([argument.arg for argument in reversed(node.args.args)], defaults[::-1]))
        nested = Ref()
        nested.when_called = lambda arguments, keywords: self.run(node, arguments, keywords, bound)
        if not isinstance(node, ast.Lambda):
            self.locals[node.name] = nested
        self.run(node, (), {}, bound)
        return nested

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef

    def visit_If(self, node: ast.If) -> None:
        self.visit(node.test)
        before = dict(self.locals)
        self.unset.append(_missing_in(node))
        self._visit_all(node.body)
        self.unset.pop()
        taken, self.locals = self.locals, before
        self._visit_all(node.orelse)
        self._merge(taken)

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> None:
        before = dict(self.locals)
        self._visit_all(node.body)
        self._merge(before)

    def _merge(self, other: dict[str, Ref]) -> None:
        for name, ref in other.items():
            if self.locals.setdefault(name, ref) is not ref:
                self.locals[name] = most_telling([self.locals[name], ref])

    def visit_For(self, node: ast.For | ast.AsyncFor) -> None:
        self.assign(node.target, self.visit(node.iter).item())
        self._visit_all([*node.body, *node.orelse])

    visit_AsyncFor = visit_For

    def visit_ListComp(
        self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
    ) -> Ref:
        for loop in node.generators:
            self.assign(loop.target, self.visit(loop.iter).item())
            self._visit_all(loop.ifs)
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        return Ref(items=self._visit_all(parts))

    visit_SetComp = visit_GeneratorExp = visit_DictComp = visit_ListComp

    def visit_List(self, node: ast.List | ast.Tuple | ast.Set) -> Ref:
        return Ref(items=self._visit_all(node.elts))

    visit_Tuple = visit_Set = visit_List

    def visit_Dict(self, node: ast.Dict) -> Ref:
        self._visit_all([key for key in node.keys if key])
        values = self._visit_all(node.values)
        return Ref(items=[ref if key else ref.item() for key, ref in zip(node.keys, values)])

    def visit_Return(self, node: ast.Return | ast.Yield) -> None:
        value = self.visit(node.value) if node.value else Ref()
        self._result = most_telling([self._result, value])

    visit_Yield = visit_Return

    def visit_Await(self, node: ast.Await) -> Ref:
        return self.visit(node.value)

    def visit_BoolOp(self, node: ast.BoolOp) -> Ref:
        return most_telling(self._visit_all(node.values))

    def visit_IfExp(self, node: ast.IfExp) -> Ref:
        return most_telling(self._visit_all([node.test, node.body, node.orelse])[1:])


def _missing_in(node: ast.If) -> str:
    """The `x` of `x is None` or of `if not x: x = make()`; the `a[k]` of `k not in a`."""
    test, last = node.test, node.body[-1]
    if isinstance(test, ast.UnaryOp) and isinstance(getattr(last, "value", None), ast.Call):
        return ast.unparse(test.operand)
    if isinstance(test, ast.Compare):
        left, right = ast.unparse(test.left), ast.unparse(test.comparators[0])
        if isinstance(test.ops[0], ast.Is) and right == "None":
            return left
        if isinstance(test.ops[0], ast.NotIn):
            return f"{right}[{left}]"
    return ""
