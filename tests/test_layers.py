"""Imports point one way: each part imports only from the parts before it, and none in a circle."""

import ast
from collections import Counter
from graphlib import TopologicalSorter

from tests.support import ROOT

PARTS = [
    "_lazy",
    "redaction",
    "text",
    "answer",
    "errors",
    "settings",
    "dialects",
    "checks",
    "trace",
    "recordings",
    "llm",
    "capture",
    "casefiles",
    "marks",
    "asserting",
    "mixin",
    "runner",
    "report",
    "evals",
    "cli",
    "__main__",
    "pytest_plugin",
]


def name_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


MODULES = {name_of(path): path for path in (ROOT / "dshlite").rglob("*.py")}


def imports_of(module):
    """Every module of ours that `module` imports, inside functions and for typing too."""
    path = MODULES[module]
    package = path.parent.relative_to(ROOT).parts
    found = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = ".".join(
                [*package[: len(package) - node.level + 1], *filter(None, [node.module])]
            )
            names = [f"{source}.{alias.name}" for alias in node.names]
            found.update(name if name in MODULES else source for name in names)
    return found - {"dshlite", module}


IMPORTS = {module: imports_of(module) for module in MODULES if module != "dshlite"}


def test_each_part_imports_only_from_those_before_it():
    def place(module):
        return PARTS.index(module.split(".")[1])

    backwards = [(a, b) for a, imported in IMPORTS.items() for b in imported if place(b) > place(a)]
    assert backwards == []


def test_each_file_and_each_class_has_a_name_of_its_own():
    """So a name in a traceback, a search or a conversation means one thing."""
    files = [path.name for path in MODULES.values() if path.name != "__init__.py"]
    nodes = [node for path in MODULES.values() for node in ast.walk(ast.parse(path.read_bytes()))]
    classes = [node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef)]
    assert [name for name, count in Counter(files + classes).items() if count > 1] == []


def test_no_modules_import_each_other_in_a_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) == set(IMPORTS)
