"""Follow values through one function: its names, literals, branches and loops."""

from __future__ import annotations

import ast
import builtins
import os
from collections.abc import Mapping, Sequence
from types import FunctionType

from .references import NO_ARGUMENTS, Arguments, Ref, closure_of, most_telling, shared
from .sources import Definition


class Flow(ast.NodeVisitor):
    """Visiting an expression gives its `Ref`. Of several possible, the shared one counts."""

    def __init__(self, function: FunctionType) -> None:
        code = function.__code__
        self.function = function
        self.closure = closure_of(function)
        self.locals = {name: Ref() for name in (*code.co_varnames, *code.co_cellvars)}
        self.found_unset: list[str] = []  # what the enclosing `if`s found to be missing
        self._outer_names: set[str] = set()  # declared global or nonlocal
        self._file = os.path.basename(code.co_filename)
        self._line = code.co_firstlineno
        self._result = Ref()
        self._entered: set[Definition] = set()

    @property
    def where(self) -> str:
        return f"{self._file}:{self._line}"

    def assign_outside(self, target: ast.expr, value: Ref) -> None:
        """Assign to an attribute, an item, or a name that is not the function's own."""
        raise NotImplementedError

    def run(self, node: Definition, arguments: Arguments, defaults: Mapping[str, Ref]) -> Ref:
        """Walk the function, or one nested in it, as if called; return what it gives."""
        if node in self._entered:  # it calls itself
            return Ref()
        parameters = _bind(node.args, arguments, defaults)
        shadowed = {name: self.locals[name] for name in parameters if name in self.locals}
        outer_result, self._result = self._result, Ref()
        self.locals.update(parameters)
        self._entered.add(node)
        self.visit_all([ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body)
        self._entered.remove(node)
        self.locals.update(shadowed)
        result, self._result = self._result, outer_result
        return result

    def visit(self, node: ast.AST) -> Ref:
        self._line = getattr(node, "lineno", self._line)
        return super().visit(node) or Ref()

    def visit_all(self, nodes: Sequence[ast.AST]) -> list[Ref]:
        return [self.visit(node) for node in nodes]

    # Names

    def look_up(self, name: str) -> Ref:
        if name in self.locals:
            return self.locals[name]
        for names in (self.closure, self.function.__globals__, vars(builtins)):
            if name in names:
                return shared(names[name])
        return Ref(shared=name in self._outer_names)

    def assign(self, target: ast.expr, value: Ref) -> None:
        if isinstance(target, (ast.Tuple, ast.List)):
            pairs_up = len(value.items) == len(target.elts)
            for position, element in enumerate(target.elts):
                self.assign(element, value.items[position] if pairs_up else value.item())
        elif isinstance(target, ast.Name) and target.id not in self._outer_names:
            self.locals[target.id] = value
        elif not isinstance(target, ast.Starred):
            self.assign_outside(target, value)

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> None:
        self._outer_names.update(name for name in node.names if name not in self.locals)

    visit_Nonlocal = visit_Global

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign | ast.NamedExpr) -> Ref:
        value = self.visit(node.value) if node.value else Ref()
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            self.assign(target, value)
        return value

    visit_AnnAssign = visit_NamedExpr = visit_Assign

    def visit_FunctionDef(self, node: Definition) -> Ref:
        """A nested function counts as run where it stands, and again wherever it is called."""
        self.visit_all(getattr(node, "decorator_list", ()))
        defaults = defaults_by_name(node.args, self.visit_all(node.args.defaults))
        nested = Ref()
        nested.when_called = lambda arguments: self.run(node, arguments, defaults)
        if not isinstance(node, ast.Lambda):
            self.locals[node.name] = nested
        nested.when_called(NO_ARGUMENTS)
        return nested

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef

    # Branches and loops

    def visit_If(self, node: ast.If) -> None:
        self.visit(node.test)
        before = dict(self.locals)
        self.found_unset.append(_unset_by(node))
        self.visit_all(node.body)
        self.found_unset.pop()
        if_taken, self.locals = self.locals, before
        self.visit_all(node.orelse)
        self._merge(if_taken)

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> None:
        before = dict(self.locals)
        self.visit_all(node.body)
        self._merge(before)

    def _merge(self, other_branch: dict[str, Ref]) -> None:
        for name, ref in other_branch.items():
            if self.locals.setdefault(name, ref) is not ref:
                self.locals[name] = most_telling([self.locals[name], ref])

    def visit_For(self, node: ast.For | ast.AsyncFor) -> None:
        self.assign(node.target, self.visit(node.iter).item())
        self.visit_all([*node.body, *node.orelse])

    visit_AsyncFor = visit_For

    def visit_BoolOp(self, node: ast.BoolOp) -> Ref:
        return most_telling(self.visit_all(node.values))

    def visit_IfExp(self, node: ast.IfExp) -> Ref:
        self.visit(node.test)
        return most_telling(self.visit_all([node.body, node.orelse]))

    # Values

    def visit_Constant(self, node: ast.Constant) -> Ref:
        return Ref()

    def visit_List(self, node: ast.List | ast.Tuple | ast.Set) -> Ref:
        return Ref(items=self.visit_all(node.elts))

    visit_Tuple = visit_Set = visit_List

    def visit_Dict(self, node: ast.Dict) -> Ref:
        self.visit_all([key for key in node.keys if key])
        values = self.visit_all(node.values)
        # `**other` has no key, and brings in the items of `other`.
        return Ref(items=[ref if key else ref.item() for key, ref in zip(node.keys, values)])

    def visit_ListComp(
        self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
    ) -> Ref:
        for loop in node.generators:
            self.assign(loop.target, self.visit(loop.iter).item())
            self.visit_all(loop.ifs)
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        return Ref(items=self.visit_all(parts))

    visit_SetComp = visit_GeneratorExp = visit_DictComp = visit_ListComp

    def visit_Await(self, node: ast.Await) -> Ref:
        return self.visit(node.value)

    def visit_Return(self, node: ast.Return | ast.Yield) -> None:
        value = self.visit(node.value) if node.value else Ref()
        self._result = most_telling([self._result, value])

    visit_Yield = visit_Return


def defaults_by_name(parameters: ast.arguments, defaults: Sequence[Ref]) -> dict[str, Ref]:
    """Defaults belong to the last of the positional parameters."""
    return dict(zip(reversed(_positional_names(parameters)), reversed(defaults)))


def _positional_names(parameters: ast.arguments) -> list[str]:
    return [parameter.arg for parameter in (*parameters.posonlyargs, *parameters.args)]


def _bind(
    parameters: ast.arguments, arguments: Arguments, defaults: Mapping[str, Ref]
) -> dict[str, Ref]:
    """What each parameter stands for in a call."""
    positional = _positional_names(parameters)
    names = [*positional, *(parameter.arg for parameter in parameters.kwonlyargs)]
    given = {**defaults, **dict(zip(positional, arguments.positional)), **arguments.named}
    bound = {name: given.get(name) or Ref() for name in names}
    if parameters.vararg:
        bound[parameters.vararg.arg] = Ref(items=arguments.positional[len(positional) :])
    if parameters.kwarg:
        rest = bound[parameters.kwarg.arg] = Ref(items=list(arguments.named.values()))
        rest.attributes = {name: ref for name, ref in arguments.named.items() if name not in names}
    return bound


def _unset_by(node: ast.If) -> str:
    """The `x` of `x is None` or of `if not x: x = make()`; the `a[k]` of `k not in a`."""
    test = node.test
    ends_by_making_something = isinstance(getattr(node.body[-1], "value", None), ast.Call)
    if isinstance(test, ast.UnaryOp) and ends_by_making_something:
        return ast.unparse(test.operand)
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], (ast.Is, ast.NotIn)):
        left, right = ast.unparse(test.left), ast.unparse(test.comparators[0])
        if isinstance(test.ops[0], ast.NotIn):
            return f"{right}[{left}]"
        if right == "None":
            return left
    return ""
