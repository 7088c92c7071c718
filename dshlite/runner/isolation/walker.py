"""Read a function and all of the user's code that it calls, and note what it does in a `Footprint`.

`CallGraph` decides what a call leads to, and `_Walker` follows values through one function's body.
"""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import (
    Hashable,
    Iterator,
    MutableMapping,
    MutableSequence,
    MutableSet,
    Sequence,
)
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from types import FunctionType, ModuleType
from typing import Any

from .hazards import ADDING_METHODS, SHARED_RESULTS, Footprint
from .libraries import (
    Definition,
    definitions,
    imported_from,
    is_a,
    is_library,
    package_of,
    places_of,
)
from .values import (
    ITEM,
    NO_ARGUMENTS,
    UNSEEN,
    Arguments,
    Value,
    Values,
    container,
    either,
    items_of,
    outline_of,
    pack,
    shared,
    unpack,
)

Names = dict[str, Values]  # what each of a function's own may be

_OF_A_MANAGER = ("__enter__", "__aenter__", "__exit__", "__aexit__")
_ON_A_NEW_OBJECT = ("__init__", "__post_init__", *_OF_A_MANAGER)
_TRUSTED_PACKAGES = ("unittest", "dshlite", "contextlib")
_GENERATED = "<string>"  # the file of a named tuple's `__new__`
# Calls that give a container's items, and inside how many new containers.
_ITEM_GETTERS = {
    **dict.fromkeys(("get", "setdefault", "pop", "next"), 0),
    **dict.fromkeys(("values", "copy", "dict", "list", "tuple", "sorted", "reversed", "iter"), 1),
    **dict.fromkeys(("items", "enumerate", "zip"), 2),
}


class CallGraph:
    """Reads a function once for each kind of arguments, and remembers what it found."""

    def __init__(self) -> None:
        self.test_class: type = type(None)  # of the test that is being read
        self.footprint = Footprint()  # of the function that is being read
        self._instances: dict[type, Value] = {}
        self._summaries: dict[Hashable, tuple[Footprint, Values]] = {}  # with each call's result

    def footprint_of(self, callees: Values) -> Footprint:
        self.footprint = Footprint()
        for callee in callees:
            self.follow(callee)
        self.footprint.absorb_recursions()
        return self.footprint

    def instance_of(self, kind: type) -> Value:
        """One value stands for all the objects of a class that tests make for themselves."""
        return self._instances.setdefault(kind, Value(kind=kind))

    def follow(self, callee: Value, arguments: Arguments = NO_ARGUMENTS) -> Values | None:
        """Note what a call does. Return its result, or None if the callee is a library's."""
        real = callee.real
        if callee.when_called:
            return callee.when_called(arguments)
        if is_a(real, FunctionType):
            return self._enter(real, arguments.after(callee.receiver))
        if is_a(real, type):
            is_a_librarys = shared(real).path or real.__module__ == "builtins"
            return None if is_a_librarys else self._construct(real, arguments)
        if is_a(real, partial):
            named = {name: [shared(each)] for name, each in real.keywords.items()}
            positional = [*([shared(each)] for each in real.args), *arguments.positional]
            given = Arguments(positional, {**named, **arguments.named}, arguments.unplaced)
            return self.follow(shared(real.func), given)
        if type(real).__name__ == "_lru_cache_wrapper":
            made = self.follow(shared(real.__wrapped__), arguments.after(callee.receiver))
            return [each.as_shared(callee.key, callee.name) for each in made or [Value()]]
        if not (callee.kind or callable(real)):
            return None
        method = callee.member("__call__")
        return self.follow(method, arguments) if is_a(method.real, FunctionType) else None

    def call_library(self, callee: Value, arguments: Arguments) -> None:
        """A library is not read, but may call what it is handed, with the arguments after it."""
        self.footprint.call(callee, arguments.first())
        if callee.receiver and not callee.receiver.is_shared and callee.name in ADDING_METHODS:
            callee.receiver.store(ITEM, either(*arguments.positional))
        positional, named = arguments.positional, arguments.named
        for place, values in enumerate(positional, 1):
            self._hand_on(values, Arguments(positional[place:], named))
        for values in named.values():  # as a `Thread` is given its `target` and `args`
            self._hand_on(values, unpack(named.get("args", ())))

    def _hand_on(self, values: Values, arguments: Arguments) -> None:
        for value in values:
            if not is_a(value.real, type) and self.follow(value, arguments) is None:
                self.footprint.call(value, arguments.first())

    def _construct(self, kind: type, arguments: Arguments) -> Values:
        instance = self.instance_of(kind)
        # The __init__ of a dataclass or a named tuple is generated, and has no source to read.
        fields = getattr(kind, "__dataclass_fields__", None) or getattr(kind, "_fields", ())
        for name, values in (*zip(fields, arguments.positional), *arguments.named.items()):
            if name in fields:
                instance.store(name, values)
        for name in _ON_A_NEW_OBJECT:
            self.follow(instance.member(name), arguments)
        makers = shared(kind).member("__new__").real, shared(type(kind)).member("__call__").real
        files = [maker.__code__.co_filename for maker in makers if is_a(maker, FunctionType)]
        may_be_a_singleton = any(not is_library(file) and file != _GENERATED for file in files)
        return [instance.as_shared(kind, kind.__name__) if may_be_a_singleton else instance]

    def _enter(self, function: FunctionType, arguments: Arguments) -> Values | None:
        """Add a function's summary to its caller's. It is read if it has none for such a call."""
        is_to_be_read = self._is_to_be_read(function, arguments.first())
        if not (is_to_be_read or _is_wrapper(function)):
            return None
        key = function, *map(outline_of, arguments.each()), *arguments.named
        if key not in self._summaries:
            callers, self.footprint = self.footprint, Footprint()
            of_a_recursive_call = Footprint()
            of_a_recursive_call.recursions[self.footprint] = None
            self._summaries[key] = of_a_recursive_call, []
            read = self._read if is_to_be_read else self._unwrap
            self._summaries[key] = self.footprint, read(function, arguments)
            self.footprint = callers
        footprint, result = self._summaries[key]
        self.footprint.absorb(footprint)
        return result if result or is_to_be_read else None

    def _is_to_be_read(self, function: FunctionType, receivers: Values) -> bool:
        """The user's code is, and so is a library's base class of the test: it may do anything."""
        if not is_library(function.__code__.co_filename):
            return True
        if package_of(function.__globals__.get("__name__")) in _TRUSTED_PACKAGES:
            return False
        is_on_the_test = any((each.kind or each.real) is self.test_class for each in receivers)
        return is_on_the_test and not _is_wrapper(function)

    def _read(self, function: FunctionType, arguments: Arguments) -> Values:
        defaults = Arguments(
            [_default(each) for each in function.__defaults__ or ()],
            {name: _default(each) for name, each in (function.__kwdefaults__ or {}).items()},
        )
        code = function.__code__
        names: Names = dict.fromkeys((*code.co_varnames, *code.co_cellvars), ())
        walk = _Walker(self, function, arguments.first()).walk
        return either(*(walk(node, names, defaults, arguments) for node in definitions(code)))

    def _unwrap(self, function: FunctionType, arguments: Arguments) -> Values:
        """A library's decorator holds the user's function, and often a patcher, in its closure."""
        code = getattr(getattr(function, "__wrapped__", None), "__code__", function.__code__)
        self.footprint.place = code.co_filename, code.co_firstlineno
        self.footprint.mention(Value("module", path=function.__globals__.get("__name__", "")))
        results = []
        for held in closure_of(function).values():
            self.footprint.mention(shared(held))
            if is_a(held, FunctionType):
                results.append(self._enter(held, arguments) or ())
        return either(*results)


class _Walker(ast.NodeVisitor):
    """Visiting an expression gives all that it may be."""

    def __init__(self, graph: CallGraph, function: FunctionType, selves: Values) -> None:
        self._graph = graph
        self._function = function
        self._closure = closure_of(function)
        self._selves = selves  # the function's first argument, for `super()`
        self._locals: Names = {}
        self._outer_names: set[str] = set()  # declared global or nonlocal
        self._found_unset: list[str] = []  # what the enclosing `if`s found to be missing
        self._entered: set[Definition] = set()
        self._result: Values = ()

    def walk(self, node: Definition, names: Names, defaults: Arguments, given: Arguments) -> Values:
        """Walk the function, or one nested in it, as if called; return what it gives."""
        if node in self._entered:  # it calls itself
            return ()
        outer_locals, outer_result = self._locals, self._result
        self._locals = {**names, **outer_locals, **_bind(node.args, given, defaults)}
        self._result = ()
        self._entered.add(node)
        self._visit_all([ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body)
        self._entered.remove(node)
        result = self._result
        outer_locals.update(_merged(outer_locals, self._locals))
        self._locals, self._result = outer_locals, outer_result
        return result

    def visit(self, node: ast.AST) -> Values:
        if hasattr(node, "lineno"):
            self._graph.footprint.place = self._function.__code__.co_filename, node.lineno
        return super().visit(node) or ()

    def _visit_all(self, nodes: Sequence[ast.AST | None]) -> list[Values]:
        return [self.visit(node) if node else () for node in nodes]

    # Names

    def visit_Name(self, node: ast.Name | ast.Attribute | ast.Subscript) -> Values:
        if not isinstance(node.ctx, ast.Load):  # as in `del x`
            self._assign(node, ())
            return ()
        values = self._resolve(node)
        for reached in _with_contents(values):
            self._graph.footprint.mention(reached)
            self._graph.footprint.read(reached)
            if is_a(reached.real, FunctionType):  # handed on, to be called later
                self._graph.follow(reached)
        return values

    visit_Attribute = visit_Subscript = visit_Name

    def _resolve(self, node: ast.expr) -> Values:
        """What an expression stands for, without yet counting that as a use of it."""
        if isinstance(node, ast.Name):
            return self._look_up(node.id)
        if isinstance(node, ast.Subscript):
            self.visit(node.slice)
            items = items_of(self.visit(node.value))
            return container(items) if isinstance(node.slice, ast.Slice) else items
        if not isinstance(node, ast.Attribute):
            return self.visit(node)
        if isinstance(node.value, ast.Call) and getattr(node.value.func, "id", "") == "super":
            own_class = self._closure.get("__class__", object)
            return [each.member(node.attr, after=own_class) for each in self._selves]
        return self._attribute(self._resolve(node.value), node.attr)

    def _look_up(self, name: str) -> Values:
        if name in self._locals:
            return self._locals[name]
        for names in (self._closure, self._function.__globals__, vars(builtins)):
            if name in names:
                return either([shared(names[name], name)])
        return [Value(name if name in self._outer_names else None, name)]

    def _attribute(self, owners: Values, name: str) -> Values:
        for reached in _with_contents(owners):
            if not is_a(reached.real, (ModuleType, FunctionType)):  # those are mere namespaces
                self._graph.footprint.mention(reached)
        found = []
        for owner in owners or [Value()]:
            if name not in ADDING_METHODS:
                self._graph.footprint.read(owner)
            found += [self._value_of(attribute) for attribute in owner.attribute(name)]
        return either(*found)

    def _value_of(self, attribute: Value) -> Values:
        """Reading a property runs its code."""
        real, owner = attribute.real, attribute.receiver
        if owner is None or not is_a(real, (property, cached_property)):
            return [attribute]
        getter = shared(real.fget if is_a(real, property) else real.func)
        result = self._graph.follow(getter, Arguments([[owner]]))
        return [owner.unseen_part(attribute.name)] if result is None else result

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self._import(alias.name)
            module = alias.name if alias.asname else package_of(alias.name)
            self._locals[alias.asname or module] = [self._import(module)]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        source = imported_from(node, self._function.__globals__.get("__package__"))
        for alias in node.names:
            member = self._import(source).member(alias.name)
            self._locals[alias.asname or alias.name] = either([member])
            if member.real is UNSEEN:
                self._import(f"{source}.{alias.name}")

    def _import(self, name: str) -> Value:
        if name in sys.modules:
            return shared(sys.modules[name], name)
        if not all(map(is_library, places_of(name))):  # the user's, which cannot be read yet
            self._graph.footprint.flag(f"imports {name}, which is not yet loaded")
        return Value(name, name, path=name)

    # Assignments

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> None:
        self._outer_names.update(name for name in node.names if name not in self._locals)

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign | ast.NamedExpr) -> Values:
        (values,) = self._visit_all([node.value])
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            self._assign(target, values)
        return values

    visit_Nonlocal = visit_Global
    visit_AnnAssign = visit_NamedExpr = visit_Assign

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.visit(node.value)
        values = self._resolve(node.target)
        for value in values:
            if is_a(value.real, (MutableSequence, MutableSet, MutableMapping)):  # changed in place
                self._graph.footprint.flag(f"changes the shared {ast.unparse(node.target)}")
        self._assign(node.target, values)

    def visit_withitem(self, node: ast.withitem) -> None:
        managers = self.visit(node.context_expr)
        for manager in managers:
            for name in _OF_A_MANAGER:
                self._graph.follow(manager.member(name))
        if node.optional_vars:
            self._assign(node.optional_vars, managers)

    def _assign(self, target: ast.expr, values: Values) -> None:
        if isinstance(target, (ast.Tuple, ast.List)):
            in_order = unpack(values).positional
            pairs_up = len(in_order) == len(target.elts)
            for at, element in enumerate(target.elts):
                self._assign(element, in_order[at] if pairs_up else items_of(values))
        elif isinstance(target, (ast.Attribute, ast.Subscript)):
            for owner in self.visit(target.value):
                if owner.is_shared:
                    self._assign_shared(target, is_a_librarys=bool(owner.path))
                else:
                    self._store(owner, getattr(target, "attr", ITEM), values)
        elif isinstance(target, ast.Name) and target.id in self._outer_names:
            self._assign_shared(target, is_a_librarys=False)
            made = [value.as_shared(target.id, target.id) for value in values]
            self._locals[target.id] = either(made, self._look_up(target.id))
        elif isinstance(target, ast.Name):
            self._locals[target.id] = values

    def _store(self, owner: Value, name: str, values: Values) -> None:
        """Setting a property runs its code."""
        attribute = owner.member(name).real
        if is_a(attribute, property) and attribute.fset:
            self._graph.follow(shared(attribute.fset), Arguments([[owner], values]))
        owner.store(name, values)

    def _assign_shared(self, target: ast.expr, is_a_librarys: bool) -> None:
        """Filling what is still missing, as a cache or a lazy client does, harms no other test."""
        label = ast.unparse(target)
        if is_a_librarys or label not in self._found_unset:
            self._graph.footprint.flag(f"changes the shared {label}")

    # Branches and loops

    def visit_If(self, node: ast.If) -> None:
        self.visit(node.test)
        self._found_unset.append(_unset_by(node))
        with self._perhaps():
            self._visit_all(node.body)
        self._found_unset.pop()
        with self._perhaps():
            self._visit_all(node.orelse)

    def visit_While(self, node: ast.AST) -> None:
        with self._perhaps():
            self.generic_visit(node)

    visit_Try = visit_ExceptHandler = visit_match_case = visit_While

    @contextmanager
    def _perhaps(self) -> Iterator[None]:
        """After code that may not run, a name may still be what it was before."""
        before = dict(self._locals)
        yield
        self._locals.update(_merged(before, self._locals))

    def visit_For(self, node: ast.For | ast.AsyncFor) -> None:
        self._assign(node.target, items_of(self.visit(node.iter)))
        with self._perhaps():
            self._visit_all([*node.body, *node.orelse])

    visit_AsyncFor = visit_For

    def visit_BoolOp(self, node: ast.BoolOp) -> Values:
        return either(*self._visit_all(node.values))

    def visit_IfExp(self, node: ast.IfExp) -> Values:
        self.visit(node.test)
        return either(*self._visit_all([node.body, node.orelse]))

    # Values

    def visit_Constant(self, node: ast.Constant) -> Values:
        return ()

    def visit_List(self, node: ast.List | ast.Tuple | ast.Set) -> Values:
        return pack(self._arguments(node.elts))

    visit_Tuple = visit_Set = visit_List

    def visit_Dict(self, node: ast.Dict) -> Values:
        self._visit_all(node.keys)
        pairs = zip(node.keys, self._visit_all(node.values))
        # `**other` has no key, and brings in the items of `other`.
        return container(either(*(values if key else items_of(values) for key, values in pairs)))

    def visit_ListComp(
        self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
    ) -> Values:
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        with self._perhaps():  # its variables only shadow the function's
            for loop in node.generators:
                self._assign(loop.target, items_of(self.visit(loop.iter)))
                self._visit_all(loop.ifs)
            return container(either(*self._visit_all(parts)))

    visit_SetComp = visit_GeneratorExp = visit_DictComp = visit_ListComp

    def visit_Await(self, node: ast.Await) -> Values:
        return self.visit(node.value)

    # Functions and calls

    def visit_FunctionDef(self, node: Definition) -> Values:
        """A nested function counts as run where it stands, and again wherever it is called."""
        self._visit_all(getattr(node, "decorator_list", ()))
        defaults = Arguments(self._visit_all(node.args.defaults))
        nested = Value()
        nested.source, nested.when_called = node, partial(self.walk, node, self._locals, defaults)
        if not isinstance(node, ast.Lambda):
            self._locals[node.name] = [nested]
        nested.when_called(NO_ARGUMENTS)
        return [nested]

    def visit_Return(self, node: ast.Return | ast.Yield) -> None:
        self._result = either(self._result, *self._visit_all([node.value]))

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef
    visit_Yield = visit_Return

    def visit_Call(self, node: ast.Call) -> Values:
        arguments = self._arguments(node.args, node.keywords)
        results = []
        for callee in self._resolve(node.func) or [Value()]:
            self._graph.footprint.mention(callee)
            if not is_a(callee.real, (type, FunctionType)):  # an object, such as a mock
                self._graph.footprint.read(callee)
            result = self._graph.follow(callee, arguments)
            if result is None:
                self._graph.call_library(callee, arguments)
                result = self._library_result(callee, arguments.first(), node.args)
            results.append(result)
        return either(*results)

    def _arguments(self, args: list[ast.expr], keywords: Sequence[ast.keyword] = ()) -> Arguments:
        positional: list[Values] = []
        named: dict[str, Values] = {}
        unplaced: list[Value] = []
        for node in (*args, *keywords):
            if isinstance(node, ast.keyword) and node.arg:
                named[node.arg] = self.visit(node.value)
            elif isinstance(node, (ast.Starred, ast.keyword)):
                spread = unpack(self.visit(node.value))
                positional += spread.positional
                named.update(spread.named)
                unplaced += spread.unplaced
            elif unplaced:  # it follows a spread of unknown length
                unplaced += self.visit(node)
            else:
                positional.append(self.visit(node))
        return Arguments(positional, named, unplaced)

    def _library_result(self, callee: Value, first: Values, args: list[ast.expr]) -> Values:
        """It is the test's own, but for the few calls that are known to give something else."""
        name = callee.name
        constants = (node.value for node in args[:2] if isinstance(node, ast.Constant))
        text = next((each for each in constants if isinstance(each, str)), None)
        if name == "type" and len(args) == 1:
            return [value.its_class() for value in first or [Value()]]
        if name == "getattr":
            return self._attribute(first, text) if text else list(map(self._any_member, first))
        if name == "import_module" and text:
            return [self._import(text)]
        if name == "vars":
            return first
        if name in SHARED_RESULTS:
            return [Value(name, f"result of {name}")]
        if name not in _ITEM_GETTERS:
            return [Value()]
        holders = [callee.receiver] if callee.receiver else first
        result = items_of([holder for holder in holders if not holder.path]) or [Value()]
        for _ in range(_ITEM_GETTERS[name]):
            result = container(result)
        return result

    def _any_member(self, owner: Value) -> Value:
        """A name that is worked out at run time, as an agent picks its tool, may be any."""
        holder = owner.kind or owner.real
        names = dir(holder if is_a(holder, (type, ModuleType)) else type(holder))

        def call_each(arguments: Arguments) -> Values:
            members = [owner.member(name) for name in names if not name.startswith("__")]
            functions = [member for member in members if is_a(member.real, FunctionType)]
            return either(*(self._graph.follow(each, arguments) or () for each in functions))

        member = owner.unseen_part("attribute")
        member.when_called = None if owner.path else call_each
        return member


def _bind(parameters: ast.arguments, given: Arguments, defaults: Arguments) -> Names:
    """What each parameter stands for in a call."""
    in_order = [parameter.arg for parameter in (*parameters.posonlyargs, *parameters.args)]
    names = [*in_order, *(parameter.arg for parameter in parameters.kwonlyargs)]
    fallbacks = dict(zip(reversed(in_order), reversed(defaults.positional)), **defaults.named)
    placed = dict(zip(in_order, given.positional), **given.named)
    bound = {}
    for name in names:
        unplaced = either(fallbacks.get(name, ()), given.unplaced)
        bound[name] = placed.get(name, unplaced) or [Value()]
    if parameters.vararg:
        rest = given.positional[len(in_order) :]
        bound[parameters.vararg.arg] = pack(Arguments(rest, unplaced=given.unplaced))
    if parameters.kwarg:
        others = {name: values for name, values in given.named.items() if name not in names}
        bound[parameters.kwarg.arg] = pack(Arguments(named=others, unplaced=given.unplaced))
    return bound


def _merged(before: Names, after: Names) -> Names:
    """The names that there were before some code that may not run, or may only shadow them."""
    return {
        name: values if after[name] is values else either(after[name], values)
        for name, values in before.items()
    }


def _default(real: object) -> Values:
    return () if real is None else either([shared(real, "default")])


def _with_contents(values: Values) -> Values:
    return [reached for value in values for reached in (value, *value.contents())]


def _is_wrapper(function: FunctionType) -> bool:
    return "__wrapped__" in vars(function) or "<locals>" in function.__qualname__


def closure_of(function: FunctionType) -> dict[str, Any]:
    held = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with suppress(ValueError):  # not assigned yet
            held[name] = cell.cell_contents
    return held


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
