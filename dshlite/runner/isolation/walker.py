"""Walk one function, and report what it touches and calls to a `Footprint`."""

from __future__ import annotations

import ast
import sys
from collections.abc import Mapping, MutableMapping, MutableSequence, MutableSet, Sequence
from importlib.util import find_spec, resolve_name
from types import FunctionType, ModuleType
from typing import Protocol

from .flow import Flow
from .footprint import Footprint
from .hazards import ADDING_METHODS, ASSIGNING_FUNCTIONS, SHARED_RESULTS
from .references import UNKNOWN, Definition, Ref, imported, is_a, is_library, shared

# Calls that give a container's items, and inside how many new containers.
_ITEM_GETTERS = {"get": 0, "setdefault": 0, "values": 1, "items": 2, "enumerate": 2, "zip": 2}


class Follower(Protocol):
    def call(
        self,
        callee: Ref,
        footprint: Footprint,
        arguments: Sequence[Ref] = ...,
        keywords: Mapping[str, Ref] = ...,
    ) -> Ref | None: ...

    def get(self, attribute: Ref, footprint: Footprint) -> Ref: ...


class Walker(Flow):
    def __init__(self, function: FunctionType, follower: Follower, footprint: Footprint) -> None:
        super().__init__(function)
        self._follower = follower
        self._footprint = footprint
        self._receiver = Ref()

    def walk(self, node: Definition, arguments: list[Ref], keywords: Mapping[str, Ref]) -> Ref:
        names = [argument.arg for argument in (*node.args.posonlyargs, *node.args.args)]
        values = dict(zip(reversed(names), reversed(self.function.__defaults__ or ())))
        values.update(self.function.__kwdefaults__ or {})
        defaults = {name: shared(value) for name, value in values.items() if value is not None}
        self._receiver = arguments[0] if arguments else Ref()
        return self.run(node, arguments, keywords, defaults)

    # Names

    def visit_Name(self, node: ast.Name | ast.Attribute | ast.Subscript) -> Ref:
        if not isinstance(node.ctx, ast.Load):
            self.assign(node, Ref())
            return Ref()
        ref = self._resolve(node)
        for reached in (ref, *ref.contents()):
            self._footprint.mention(reached, self.where)
            self._footprint.read(reached, self.where)
            if is_a(reached.value, FunctionType):  # handed on, to be called later
                self._follower.call(reached, self._footprint)
        return ref

    visit_Attribute = visit_Subscript = visit_Name

    def _resolve(self, node: ast.expr) -> Ref:
        if isinstance(node, ast.Name):
            return self.look_up(node.id)
        if isinstance(node, ast.Subscript):
            self.visit(node.slice)
            whole = self.visit(node.value)
            return Ref() if isinstance(node.slice, ast.Slice) else whole.item()
        if not isinstance(node, ast.Attribute):
            return self.visit(node)
        if isinstance(node.value, ast.Call) and ast.unparse(node.value.func) == "super":
            return self._receiver.attribute(node.attr, after=self.closure.get("__class__", object))
        owner = self._resolve(node.value)
        for reached in (owner, *owner.contents()):
            if not is_a(reached.value, (ModuleType, FunctionType)):
                self._footprint.mention(reached, self.where)
        if node.attr not in ADDING_METHODS:
            self._footprint.read(owner, self.where)
        return self._follower.get(owner.attribute(node.attr), self._footprint)

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self._import(alias.name)
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            self.locals[alias.asname or name] = imported(name)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        package = self.function.__globals__.get("__package__")
        module = self._import(resolve_name("." * node.level + (node.module or ""), package))
        for alias in node.names:
            member = self.locals[alias.asname or alias.name] = module.attribute(alias.name)
            if member.value is UNKNOWN and is_a(module.value, ModuleType):
                self._import(f"{module.value.__name__}.{alias.name}")

    def _import(self, name: str) -> Ref:
        """The user's module cannot be read until something has loaded it."""
        top = None if name in sys.modules else find_spec(name.partition(".")[0])
        if top and not is_library(top.origin or next(iter(top.submodule_search_locations or ""))):
            self._footprint.flag(f"it imports {name}, which is not yet loaded", self.where)
        return imported(name)

    # Assignments

    def assign_outside(self, target: ast.expr, value: Ref) -> None:
        owner = Ref(shared=True)
        if isinstance(target, (ast.Attribute, ast.Subscript)):
            owner = self.visit(target.value)
        label = ast.unparse(target)
        if not owner.shared:
            owner.store(getattr(target, "attr", None), value)
        # Filling what is still missing, as a cache or a lazy client does, harms no other test.
        elif label not in self.unset or owner.path:
            self._footprint.assign(label, self.where)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.visit(node.value)
        current = self._resolve(node.target)
        if current.shared and is_a(current.value, (MutableSequence, MutableSet, MutableMapping)):
            self._footprint.assign(ast.unparse(node.target), self.where)  # changed in place
        self.assign(node.target, Ref())

    def visit_withitem(self, node: ast.withitem) -> None:
        manager = self.visit(node.context_expr)
        for name in ("__enter__", "__aenter__"):
            self._follower.call(manager.attribute(name), self._footprint)
        if node.optional_vars:
            self.assign(node.optional_vars, manager)

    # Calls

    def visit_Call(self, node: ast.Call) -> Ref:
        arguments: list[Ref] = []
        for argument in node.args:
            if isinstance(argument, ast.Starred):
                spread = self.visit(argument.value)
                arguments += spread.items or [spread.item()]
            else:
                arguments.append(self.visit(argument))
        keywords: dict[str, Ref] = {}
        for keyword in node.keywords:
            ref = self.visit(keyword.value)
            keywords.update({keyword.arg: ref} if keyword.arg else ref.attributes)
        callee = self._resolve(node.func)
        self._footprint.mention(callee, self.where)
        if not is_a(callee.value, (type, FunctionType)):
            self._footprint.read(callee, self.where)
        result = self._follower.call(callee, self._footprint, arguments, keywords)
        return result or self._call_library([node.func, *node.args], callee, arguments, keywords)

    def _call_library(
        self, nodes: list[ast.expr], callee: Ref, arguments: list[Ref], keywords: dict[str, Ref]
    ) -> Ref:
        """`nodes` are the function and its arguments as they are written."""
        label = ast.unparse(nodes[0])
        name = callee.method or label.rpartition(".")[2]
        subject = arguments[0] if arguments else Ref()
        if name in ASSIGNING_FUNCTIONS and subject.shared and len(nodes) > 1:
            self._footprint.assign(ast.unparse(nodes[1]), self.where)
        if callee.receiver:
            self._footprint.call(callee.receiver, name, label.removesuffix(f".{name}"), self.where)
            if name in ADDING_METHODS and not callee.receiver.shared:
                callee.receiver.store(None, subject)
        # A function that is handed on with arguments, as to a thread, will be called with them.
        if name == "Thread" and "target" in keywords:
            self._follower.call(
                keywords["target"], self._footprint, keywords.get("args", Ref()).items
            )
        elif is_a(subject.value, FunctionType) or subject.when_called:
            self._follower.call(subject, self._footprint, arguments[1:], keywords)
        if name in ("addCleanup", "addAsyncCleanup") and len(nodes) > 1:
            self._call_library(nodes[1:], subject, arguments[1:], keywords)
        return self._library_result(name, nodes, callee.receiver, subject)

    def _library_result(
        self, name: str, nodes: list[ast.expr], receiver: Ref | None, subject: Ref
    ) -> Ref:
        texts = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
        if name == "type" and len(nodes) == 2:
            return subject.type()
        if name == "getattr" and texts:
            return subject.attribute(texts[0])
        if name == "import_module" and texts:
            return self._import(texts[0])
        if name in ("vars", "getattr") or name in SHARED_RESULTS:
            return Ref(shared=subject.shared or name in SHARED_RESULTS)
        holder = receiver or subject
        if name in _ITEM_GETTERS and not holder.path:
            item = holder.item()
            for _ in range(_ITEM_GETTERS[name]):
                item = Ref(items=[item])
            return item
        return Ref()
