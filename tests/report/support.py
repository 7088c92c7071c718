"""Traces written by hand, as docs/formats.md describes them."""

import itertools
import json

from dshlite import FakeModel

NASTY = '</script><img src=x onerror="document.title=1">]]>&amp;\x00\x1b[31m\ufffe\n::error::refund'
EVERY_REPORT = ("--json", "r.json", "--junit", "r.xml", "--html", "r.html")
_runs = itertools.count(1)


def run(*records, **header):
    """One run's records. Each run starts after the one that was made before it."""
    number = next(_runs)
    planned = sum(record["type"] == "test" for record in records)
    first = {"type": "run", "format_version": 2, "started": 100 * number, "command": "run"}
    first = {**first, "name": "suite", "folder": "/app", "planned": planned, **header}
    return [{**record, "run": f"run-{number}"} for record in (first, *records)]


def ended(id, outcome="passed", **fields):
    return {
        "type": "test",
        "id": id,
        "outcome": outcome,
        "duration": 1,
        "index": 0,
        "at": 1,
        **fields,
    }


def note(level, text):
    return {"type": "note", "test": None, "level": level, "text": text}


def write_trace(project, *runs, name="t.jsonl"):
    return project.cases(*itertools.chain(*runs), name=name)


def with_model(project, replies, *words):
    with FakeModel(replies) as fake:
        return project.dshlite(*words, DSH_BASE_URL=fake.url, DSH_MODEL="m")


def text_of(project, name):
    return (project.folder / name).read_text("utf-8")


def details_in(project, name="r.json"):
    details = json.loads(text_of(project, name))["details"]
    return {detail["case_id"].rpartition(".")[2]: detail for detail in details}
