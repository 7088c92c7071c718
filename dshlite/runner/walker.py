"""Walk one function's syntax tree, and report what it does to a `Footprint`."""

from __future__ import annotations

import ast
import builtins
import os
import sys
from collections.abc import Mapping, Sequence
from importlib.util import find_spec, resolve_name
from types import FunctionType, ModuleType
from typing import Any, Protocol

from .footprint import Footprint
from .hazards import ADDING_METHODS
from .references import UNKNOWN, Definition, Ref, closure_of, imported, is_a, is_library, shared

_ITEM_GETTERS = ("get", "values", "items", "setdefault")


class Follower(Protocol):
    def call(
        self,
        callee: Ref,
        footprint: Footprint,
        arguments: Sequence[Ref] = ...,
        keywords: Mapping[str, Ref] = ...,
    ) -> Ref | None: ...

    def get(self, attribute: Ref, footprint: Footprint) -> Ref: ...


class Walker(ast.NodeVisitor):
    """Visiting an expression gives its `Ref`. A nested function counts as run where it stands."""

    def __init__(
        self, function: FunctionType, follower: Follower, footprint: Footprint, in_test_module: bool
    ) -> None:
        self._function = function
        self._follower = follower
        self._footprint = footprint
        self._in_test_module = in_test_module
        self._closure = closure_of(function)
        code = function.__code__
        self._locals = {name: Ref() for name in (*code.co_varnames, *code.co_cellvars)}
        self._outer_names: set[str] = set()  # declared global or nonlocal
        self._unset: list[str] = []  # what the enclosing `if`s found to be missing
        self._result = self._first = Ref()
        self._where = ""

    def walk(self, node: Definition, arguments: list[Ref], keywords: Mapping[str, Ref]) -> Ref:
        names = [argument.arg for argument in (*node.args.posonlyargs, *node.args.args)]
        defaults = map(shared, reversed(self._function.__defaults__ or ()))
        self._locals.update(zip(reversed(names), defaults))
        if node.args.vararg:  # *args stands for its first item, which is enough to pass on `self`
            names.append(node.args.vararg.arg)
        self._locals.update(zip(names, arguments))
        self._locals.update({name: ref for name, ref in keywords.items() if name in self._locals})
        self._first = arguments[0] if arguments else Ref()
        if isinstance(node, ast.Lambda):
            return self.visit(node.body)
        for statement in node.body:
            self.visit(statement)
        return self._result

    def visit(self, node: ast.AST) -> Ref:
        if hasattr(node, "lineno"):
            self._where = f"{os.path.basename(self._function.__code__.co_filename)}:{node.lineno}"
        return super().visit(node) or Ref()

    # Names

    def visit_Name(self, node: ast.Name | ast.Attribute | ast.Subscript) -> Ref:
        if not isinstance(node.ctx, ast.Load):
            self._assign(node, Ref())
            return Ref()
        ref = self._resolve(node)
        self._footprint.mention(ref, self._where)
        self._footprint.read(ref, self._where)
        if is_a(ref.value, FunctionType):  # handed on, as to addCleanup, to be called later
            self._follower.call(ref, self._footprint)
        return ref

    visit_Attribute = visit_Subscript = visit_Name

    def _resolve(self, node: ast.expr) -> Ref:
        if isinstance(node, ast.Name):
            return self._look_up(node.id)
        if isinstance(node, ast.Subscript):
            self.visit(node.slice)
            return self.visit(node.value).part("[]")
        if not isinstance(node, ast.Attribute):
            return self.visit(node)
        if isinstance(node.value, ast.Call) and ast.unparse(node.value.func) == "super":
            return self._first.attribute(node.attr, after=self._closure.get("__class__", object))
        owner = self._resolve(node.value)
        if owner.shared and not is_a(owner.value, (ModuleType, FunctionType)):
            self._footprint.mention(owner, self._where)
        if node.attr not in ADDING_METHODS:
            self._footprint.read(owner, self._where)
        return self._follower.get(owner.attribute(node.attr), self._footprint)

    def _look_up(self, name: str) -> Ref:
        if name in self._locals:
            return self._locals[name]
        for names in (self._closure, self._function.__globals__, vars(builtins)):
            if name in names:
                return shared(names[name])
        return Ref(shared=name in self._outer_names)

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> None:
        self._outer_names.update(name for name in node.names if name not in self._locals)

    visit_Nonlocal = visit_Global

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self._import(alias.name)
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            self._locals[alias.asname or name] = imported(name)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        package = self._function.__globals__.get("__package__")
        module = self._import(resolve_name("." * node.level + (node.module or ""), package))
        for alias in node.names:
            member = self._locals[alias.asname or alias.name] = module.attribute(alias.name)
            if member.value is UNKNOWN and is_a(module.value, ModuleType):
                self._import(f"{module.value.__name__}.{alias.name}")

    def _import(self, name: str) -> Ref:
        if self._in_test_module and name not in sys.modules:
            top = find_spec(name.partition(".")[0])
            if top and not is_library(
                top.origin or next(iter(top.submodule_search_locations or ""))
            ):
                self._footprint.flag(f"it imports {name}, which is not yet loaded", self._where)
        return imported(name)

    # Assignments

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign | ast.NamedExpr) -> Ref:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        if isinstance(node.value, ast.Tuple) and isinstance(targets[0], ast.Tuple):
            for target, part in zip(targets[0].elts, [*map(self.visit, node.value.elts)]):
                self._assign(target, part)
            return Ref()
        value = self.visit(node.value) if node.value else Ref()
        for target in targets:
            self._assign(target, value)
        return value

    visit_AnnAssign = visit_NamedExpr = visit_Assign

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.visit(node.value)
        current = self._resolve(node.target)
        if current.shared and is_a(current.value, (list, set, dict)):  # changed in place
            self._footprint.assign(ast.unparse(node.target), self._where)
        self._assign(node.target, Ref())

    def _assign(self, target: ast.expr, value: Ref) -> None:
        if isinstance(target, (ast.Tuple, ast.List)):
            for element in target.elts:
                self._assign(element, value.part("[]"))
        elif isinstance(target, ast.Name) and target.id not in self._outer_names:
            self._locals[target.id] = value
        elif isinstance(target, ast.Name):
            self._assign_shared(target)
        elif isinstance(target, (ast.Attribute, ast.Subscript)):
            owner = self.visit(target.value)
            if owner.shared:
                self._assign_shared(target)
            elif owner.kind and isinstance(target, ast.Attribute):
                earlier = owner.attributes.get(target.attr)
                owner.attributes[target.attr] = earlier if earlier and earlier.shared else value

    def _assign_shared(self, target: ast.expr) -> None:
        label = ast.unparse(target)
        if label not in self._unset or "environ" in label:
            self._footprint.assign(label, self._where)

    def visit_If(self, node: ast.If) -> None:
        """Filling what is still missing, as a cache or a lazy client does, harms no other test."""
        self.visit(node.test)
        self._unset.append(_missing_in(node.test))
        for statement in node.body:
            self.visit(statement)
        self._unset.pop()
        for statement in node.orelse:
            self.visit(statement)

    def visit_For(self, node: ast.For | ast.AsyncFor) -> None:
        self._assign(node.target, self.visit(node.iter).part("[]"))
        for statement in (*node.body, *node.orelse):
            self.visit(statement)

    visit_AsyncFor = visit_For

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> None:
        for loop in node.generators:
            self._assign(loop.target, self.visit(loop.iter).part("[]"))
            for condition in loop.ifs:
                self.visit(condition)
        self.visit(node.elt)

    visit_SetComp = visit_GeneratorExp = visit_ListComp

    def visit_withitem(self, node: ast.withitem) -> None:
        manager = self.visit(node.context_expr)
        for name in ("__enter__", "__aenter__"):
            self._follower.call(manager.attribute(name), self._footprint)
        if node.optional_vars:
            self._assign(node.optional_vars, manager)

    def visit_arg(self, node: ast.arg) -> None:
        self._locals[node.arg] = Ref()

    # Values

    def visit_Return(self, node: ast.Return | ast.Yield) -> None:
        value = self.visit(node.value) if node.value else Ref()
        self._result = _most_telling([self._result, value])

    visit_Yield = visit_Return

    def visit_Await(self, node: ast.Await | ast.Starred) -> Ref:
        return self.visit(node.value)

    visit_Starred = visit_Await

    def visit_BoolOp(self, node: ast.BoolOp | ast.IfExp) -> Ref:
        return _most_telling([self.visit(part) for part in ast.iter_child_nodes(node)])

    def visit_IfExp(self, node: ast.IfExp) -> Ref:
        self.visit(node.test)
        return _most_telling([self.visit(node.body), self.visit(node.orelse)])

    def visit_Call(self, node: ast.Call) -> Ref:
        arguments = [self.visit(argument) for argument in node.args]
        keywords = {keyword.arg or "": self.visit(keyword.value) for keyword in node.keywords}
        callee = self._resolve(node.func)
        self._footprint.mention(callee, self._where)
        if not is_a(callee.value, (type, FunctionType)):
            self._footprint.read(callee, self._where)
        if callee.method in ("addCleanup", "addAsyncCleanup") and arguments:  # a call, put off
            callee, *arguments = arguments
            node = ast.Call(node.args[0], node.args[1:], [])
        result = self._follower.call(callee, self._footprint, arguments, keywords)
        return result or self._call_library(node, callee, arguments)

    def _call_library(self, node: ast.Call, callee: Ref, arguments: list[Ref]) -> Ref:
        function: Any = callee.value
        subject = arguments[0] if arguments else Ref()
        if function is type and len(arguments) == 1:
            return subject.type()
        if function is globals or function is vars or function is getattr:
            return Ref(shared=subject.shared or function is globals)
        if (function is setattr or function is delattr) and subject.shared:
            self._footprint.assign(ast.unparse(node.args[0]), self._where)
        if callee.receiver:
            label = ast.unparse(node.func).removesuffix(f".{callee.method}")
            self._footprint.call(callee.receiver, callee.method, label, self._where)
            if callee.method in _ITEM_GETTERS and not callee.receiver.path:
                return callee.receiver.part("[]")
        return Ref()


def _most_telling(refs: list[Ref]) -> Ref:
    return max(refs, key=lambda ref: (ref.shared and ref.value is not None, ref.kind is not None))


def _missing_in(test: ast.expr) -> str:
    """The `x` of `x is None`, or the `cache[key]` of `key not in cache`."""
    if isinstance(test, ast.Compare):
        left, right = ast.unparse(test.left), ast.unparse(test.comparators[0])
        if isinstance(test.ops[0], ast.Is) and right == "None":
            return left
        if isinstance(test.ops[0], ast.NotIn):
            return f"{right}[{left}]"
    return ""
