"""docs/formats.md agrees with the typed records, and those with what is written."""

import json
import re

from dshlite import FakeModel
from dshlite.trace import records
from tests.support import ROOT, read_jsonl

PAGE = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")
FIELDS = {
    "run": records.RunRecord.__annotations__,
    "call": records.CallRecord.__annotations__,
    "check": records.CheckRecord.__annotations__,
    "note": records.NoteRecord.__annotations__,
    "test": records.TestRecord.__annotations__,
}
ADDED_BY_REPORTS = {"call"}


def untyped_fields(trace):
    return [name for record in trace for name in record if name not in FIELDS[record["type"]]]


def test_the_page_has_a_sample_of_each_record_and_names_every_field():
    samples = map(json.loads, re.findall(r"```json\n(.*?)```", PAGE, re.DOTALL))
    trace = [sample for sample in samples if sample.get("type") in FIELDS]
    assert {record["type"] for record in trace} == set(FIELDS)
    assert untyped_fields(trace) == []
    names = {name for fields in FIELDS.values() for name in fields} - ADDED_BY_REPORTS
    assert [name for name in names if f"`{name}`" not in PAGE] == []


def test_what_a_run_writes_is_typed(project):
    project.suite("""
        class T(Case):
            @tag("a")
            @repeat(2)
            def test(self): self.assertNoSensitiveData(self.llm.complete("hi", stream=True))
    """)
    cases = project.cases({"question": "hi", "context": "c", "grounded": True, "owner": "Mei"})
    with FakeModel("Ask lee@corp.org.") as fake:
        for words in (("run", "--record", "recordings"), ("eval", cases)):
            project.dshlite(*words, "--trace", "t.jsonl", DSH_BASE_URL=fake.url, DSH_MODEL="m")
    trace = read_jsonl(project.folder / "t.jsonl")
    assert [record["outcome"] for record in trace if record["type"] == "test"] == ["failed"] * 2
    assert untyped_fields(trace) == []
