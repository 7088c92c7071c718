"""Find the source of a function, and what a file imports."""

from __future__ import annotations

import ast
import linecache
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from types import CodeType
from typing import Union

Definition = Union[ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda]
Import = Union[ast.Import, ast.ImportFrom]

# The fields of a statement that hold other statements.
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


def definitions(code: CodeType) -> list[Definition]:
    """The source of a function. Lambdas that share a line cannot be told apart, so all count."""
    if code.co_name == "<lambda>":
        return _lambdas_in(code.co_filename).get(code.co_firstlineno, [])
    found = _functions_in(code.co_filename).get((code.co_firstlineno, code.co_name))
    return [found] if found else []


def imports_in(filename: str) -> list[Import]:
    """Every import statement of a file, also those inside functions."""
    statements = _statements_in(filename)
    return [node for node in statements if isinstance(node, (ast.Import, ast.ImportFrom))]


def imported_from(statement: ast.ImportFrom, package: str | None) -> str:
    """The full name of the module after `from`, for a statement in a module of `package`."""
    return resolve_name("." * statement.level + (statement.module or ""), package)


@cache
def _functions_in(filename: str) -> dict[tuple[int, str], Definition]:
    """By first line and name. To Python, a function starts at its first decorator."""
    found: dict[tuple[int, str], Definition] = {}
    for node in _statements_in(filename):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            first = node.decorator_list[0] if node.decorator_list else node
            found[first.lineno, node.name] = node
    return found


@cache
def _lambdas_in(filename: str) -> dict[int, list[Definition]]:
    found: dict[int, list[Definition]] = {}
    for node in ast.walk(_tree_of(filename)):
        if isinstance(node, ast.Lambda):
            found.setdefault(node.lineno, []).append(node)
    return found


@cache
def _statements_in(filename: str) -> list[ast.AST]:
    return list(_statements_under(_tree_of(filename)))


def _statements_under(node: ast.AST) -> Iterator[ast.AST]:
    for block in _BLOCKS:
        for statement in getattr(node, block, ()):
            yield statement
            yield from _statements_under(statement)


@cache
def _tree_of(filename: str) -> ast.Module:
    try:
        return ast.parse("".join(linecache.getlines(filename)))
    except (SyntaxError, ValueError):  # the file has changed since it was imported
        return ast.Module([], [])
