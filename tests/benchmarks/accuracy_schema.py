"""The built-in validator against the JSON Schema Test Suite (draft 2020-12)."""

import json

from tests.benchmarks.datasets import Figure, passes, share
from tests.support import SHARED, case


def outcomes():
    """Each case's name, whether it needs something special, and "right", "wrong" or "refused"."""
    data = SHARED / "data"
    needs = json.loads((data / "json_schema_needs.json").read_text(encoding="utf-8"))
    for path in sorted((data / "json_schema").glob("*.json")):
        for index, group in enumerate(json.loads(path.read_text(encoding="utf-8"))):
            name = f"{path.name}#{index}"
            for test in group["tests"]:
                yield f"{name} {test['description']}", name in needs, _outcome(group, test)


def figures(part):
    """A conformance suite has nothing to hold out, so it is reported whole for either part."""
    every = [(special, outcome) for _, special, outcome in outcomes()]
    plain = [outcome == "right" for special, outcome in every if not special]
    others = [outcome != "wrong" for special, outcome in every if special]
    check, data = "schema=", "json_schema"
    yield Figure(check, data, f"right, of {len(plain):,} plain cases", share(plain), low=1)
    yield Figure(check, data, f"right or refused, of {len(others):,} others", share(others), low=1)


def _outcome(group, test):
    try:
        passed = passes(case.assertFormat, json.dumps(test["data"]), "json", schema=group["schema"])
    except ValueError:
        return "refused"
    return "right" if passed == test["valid"] else "wrong"
