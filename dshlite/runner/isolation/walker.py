"""Walk one function, and report what it touches and calls to a `Footprint`."""

from __future__ import annotations

import ast
import sys
from collections.abc import MutableMapping, MutableSequence, MutableSet
from types import FunctionType, ModuleType
from typing import NamedTuple, Protocol

from . import hazards
from .flow import Flow, defaults_by_name
from .footprint import Footprint
from .libraries import is_library, places_of
from .references import NO_ARGUMENTS, UNKNOWN, Arguments, Ref, imported, is_a, most_telling, shared
from .sources import Definition, imported_from

# Calls that give a container's items, and inside how many new containers.
_ITEM_GETTERS = {
    **dict.fromkeys(("get", "setdefault", "next"), 0),
    **dict.fromkeys(("values", "copy", "dict", "list", "tuple", "sorted", "reversed", "iter"), 1),
    **dict.fromkeys(("items", "enumerate", "zip"), 2),
}


class Follower(Protocol):
    """Steps into the user's other functions; see `calls.py`."""

    def call(self, callee: Ref, arguments: Arguments, footprint: Footprint) -> Ref | None: ...

    def get(self, attribute: Ref, footprint: Footprint) -> Ref: ...


class _LibraryCall(NamedTuple):
    """A call that cannot be followed, and so is judged by its name."""

    callee: Ref
    arguments: Arguments
    callee_source: ast.expr
    argument_sources: list[ast.expr]

    @property
    def name(self) -> str:
        source = self.callee_source
        return self.callee.method or getattr(source, "attr", None) or getattr(source, "id", "")

    def first_text(self) -> str | None:
        """The first argument that is written as a string."""
        constants = (node.value for node in self.argument_sources if isinstance(node, ast.Constant))
        return next((value for value in constants if isinstance(value, str)), None)


class Walker(Flow):
    def __init__(self, function: FunctionType, follower: Follower, footprint: Footprint) -> None:
        super().__init__(function)
        self._follower = follower
        self._footprint = footprint
        self._receiver = Ref()  # the function's `self`

    def walk(self, node: Definition, arguments: Arguments) -> Ref:
        positional = [shared(value) for value in self.function.__defaults__ or ()]
        defaults = defaults_by_name(node.args, positional)
        for name, value in (self.function.__kwdefaults__ or {}).items():
            defaults[name] = shared(value)
        self._receiver = arguments.first()
        real_defaults = {name: ref for name, ref in defaults.items() if ref.value is not None}
        return self.run(node, arguments, real_defaults)

    def _follow(self, callee: Ref, arguments: Arguments = NO_ARGUMENTS) -> Ref | None:
        return self._follower.call(callee, arguments, self._footprint)

    # Names

    def visit_Name(self, node: ast.Name | ast.Attribute | ast.Subscript) -> Ref:
        if not isinstance(node.ctx, ast.Load):  # as in `del x`
            self.assign(node, Ref())
            return Ref()
        ref = self._resolve(node)
        for reached in ref.with_contents():
            self._footprint.mention(reached, self.where)
            self._footprint.read(reached, self.where)
            if is_a(reached.value, FunctionType):  # handed on, to be called later
                self._follow(reached)
        return ref

    visit_Attribute = visit_Subscript = visit_Name

    def _resolve(self, node: ast.expr) -> Ref:
        """What an expression stands for, without yet counting that as a use of it."""
        if isinstance(node, ast.Name):
            return self.look_up(node.id)
        if isinstance(node, ast.Attribute):
            return self._resolve_attribute(node)
        if isinstance(node, ast.Subscript):
            self.visit(node.slice)
            container = self.visit(node.value)
            is_a_copy = isinstance(node.slice, ast.Slice)
            return Ref() if is_a_copy else container.item()
        return self.visit(node)

    def _resolve_attribute(self, node: ast.Attribute) -> Ref:
        if isinstance(node.value, ast.Call) and getattr(node.value.func, "id", "") == "super":
            return self._receiver.attribute(node.attr, after=self.closure.get("__class__", object))
        owner = self._resolve(node.value)
        for reached in owner.with_contents():
            if not is_a(reached.value, (ModuleType, FunctionType)):  # those are mere namespaces
                self._footprint.mention(reached, self.where)
        if node.attr not in hazards.ADDING_METHODS:
            self._footprint.read(owner, self.where)
        return self._follower.get(owner.attribute(node.attr), self._footprint)

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self._import(alias.name)
            module = alias.name if alias.asname else alias.name.partition(".")[0]
            self.locals[alias.asname or module] = imported(module)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        module = self._import(imported_from(node, self.function.__globals__.get("__package__")))
        for alias in node.names:
            member = self.locals[alias.asname or alias.name] = module.attribute(alias.name)
            if member.value is UNKNOWN and is_a(module.value, ModuleType):
                self._import(f"{module.value.__name__}.{alias.name}")

    def _import(self, name: str) -> Ref:
        """The user's module cannot be read until something has loaded it."""
        if name not in sys.modules and not all(map(is_library, places_of(name.partition(".")[0]))):
            self._footprint.flag(f"it imports {name}, which is not yet loaded", self.where)
        return imported(name)

    # Assignments

    def assign_outside(self, target: ast.expr, value: Ref) -> None:
        if isinstance(target, (ast.Attribute, ast.Subscript)):
            owner = self.visit(target.value)
        else:
            owner = Ref(shared=True)  # the module, or the function that holds a nonlocal name
        if owner.shared:
            label = ast.unparse(target)
            # Filling what is still missing, as a cache or a lazy client does, harms no other test.
            fills_a_gap = label in self.found_unset and not owner.path
            if not fills_a_gap:
                self._footprint.assign(label, self.where)
            elif isinstance(target, ast.Name) and value.kind:  # but then they all share that object
                self.locals[target.id] = Ref(kind=value.kind, key=value.kind, shared=True)
        elif isinstance(target, ast.Attribute):
            owner.set_attribute(target.attr, value)
        else:
            owner.add_item(value)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.visit(node.value)
        current = self._resolve(node.target)
        changes_in_place = is_a(current.value, (MutableSequence, MutableSet, MutableMapping))
        if current.shared and changes_in_place:
            self._footprint.assign(ast.unparse(node.target), self.where)
        self.assign(node.target, Ref())

    def visit_withitem(self, node: ast.withitem) -> None:
        manager = self.visit(node.context_expr)
        for name in ("__enter__", "__aenter__"):
            self._follow(manager.attribute(name))
        if node.optional_vars:
            self.assign(node.optional_vars, manager)

    # Calls

    def visit_Call(self, node: ast.Call) -> Ref:
        arguments = self._arguments_of(node)
        callee = self._resolve(node.func)
        self._footprint.mention(callee, self.where)
        if not is_a(callee.value, (type, FunctionType)):  # an object, such as a mock
            self._footprint.read(callee, self.where)
        result = self._follow(callee, arguments)
        if result is None:
            call = _LibraryCall(callee, arguments, node.func, node.args)
            self._note_effects(call)
            result = self._result_of(call)
        other_results = (self._follow(other, arguments) for other in callee.alternatives())
        return most_telling([result, *filter(None, other_results)])

    def _arguments_of(self, node: ast.Call) -> Arguments:
        positional: list[Ref] = []
        for argument in node.args:
            if isinstance(argument, ast.Starred):
                spread = self.visit(argument.value)
                positional += spread.items or [spread.item()]
            else:
                positional.append(self.visit(argument))
        named: dict[str, Ref] = {}
        for keyword in node.keywords:
            ref = self.visit(keyword.value)
            named.update({keyword.arg: ref} if keyword.arg else ref.attributes)
        return Arguments(positional, named)

    def _note_effects(self, call: _LibraryCall) -> None:
        name, receiver, first = call.name, call.callee.receiver, call.arguments.first()
        sources = call.argument_sources
        if name in hazards.ASSIGNING_FUNCTIONS and first.shared and sources:
            self._footprint.assign(ast.unparse(sources[0]), self.where)
        if receiver and name in hazards.PROCESS_WIDE_METHODS:
            self._footprint.flag(f"it uses {name}", self.where)
        if receiver and receiver.shared:
            label = ast.unparse(call.callee_source).removesuffix(f".{name}")
            self._footprint.call(receiver, name, label, self.where)
        elif receiver and name in hazards.ADDING_METHODS:
            receiver.add_item(first)
        self._follow_what_is_handed_on(call)

    def _follow_what_is_handed_on(self, call: _LibraryCall) -> None:
        """A function that is passed with arguments, as to a thread, will be called with them."""
        named, first = call.arguments.named, call.arguments.first()
        rest, sources = call.arguments.without_first(), call.argument_sources
        if call.name == "Thread" and "target" in named:
            self._follow(named["target"], Arguments(named.get("args", Ref()).items))
        elif is_a(first.value, FunctionType) or first.when_called:
            self._follow(first, rest)
        if call.name in ("addCleanup", "addAsyncCleanup") and sources:
            self._note_effects(_LibraryCall(first, rest, sources[0], sources[1:]))

    def _result_of(self, call: _LibraryCall) -> Ref:
        name, first = call.name, call.arguments.first()
        if name == "type" and len(call.argument_sources) == 1:
            return first.type()
        if name == "getattr" and (attribute := call.first_text()):
            return first.attribute(attribute)
        if name == "import_module" and (module := call.first_text()):
            return self._import(module)
        if name == "getattr":
            return self._any_member_of(first)
        if name == "vars":
            return Ref(shared=first.shared)
        if name in hazards.SHARED_RESULTS:
            return Ref(shared=True)
        container = call.callee.receiver or first
        if name in _ITEM_GETTERS and not container.path:
            result = container.item()
            for _ in range(_ITEM_GETTERS[name]):
                result = Ref(items=[result])
            return result
        return Ref()

    def _any_member_of(self, owner: Ref) -> Ref:
        """A name that is worked out at run time, as an agent picks its tool, may be any."""

        def call_each(arguments: Arguments) -> Ref:
            for function in owner.functions():
                self._follow(function, arguments)
            return Ref()

        member = Ref(shared=owner.shared)
        member.when_called = call_each
        return member
