"""Find the source of a function, and what a file imports."""

from __future__ import annotations

import ast
import linecache
from functools import cache
from importlib.util import resolve_name
from types import CodeType
from typing import Union

Definition = Union[ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda]
Import = Union[ast.Import, ast.ImportFrom]


def definitions(code: CodeType) -> list[Definition]:
    """The source of a function. Lambdas that share a line cannot be told apart, so all count."""
    return _definitions_in(code.co_filename).get((code.co_firstlineno, code.co_name), [])


def imports_in(filename: str) -> list[Import]:
    """Every import statement of a file, also those inside functions."""
    return [node for node in _nodes_in(filename) if isinstance(node, (ast.Import, ast.ImportFrom))]


def imported_from(statement: ast.ImportFrom, package: str | None) -> str:
    """The full name of the module after `from`, for a statement in a module of `package`."""
    return resolve_name("." * statement.level + (statement.module or ""), package)


@cache
def _definitions_in(filename: str) -> dict[tuple[int, str], list[Definition]]:
    """By first line and name. To Python, a function starts at its first decorator."""
    found: dict[tuple[int, str], list[Definition]] = {}
    for node in _nodes_in(filename):
        if isinstance(node, ast.Lambda):
            found.setdefault((node.lineno, "<lambda>"), []).append(node)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            first = node.decorator_list[0] if node.decorator_list else node
            found[first.lineno, node.name] = [node]
    return found


@cache
def _nodes_in(filename: str) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse("".join(linecache.getlines(filename)))))
    except (SyntaxError, ValueError):  # the file has changed since it was imported
        return []
