"""docs/formats.md describes each field that a run writes."""

from dshlite import FakeModel
from tests.support import ROOT, read_jsonl

PAGE = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")


def undescribed_fields(trace):
    return {name for record in trace for name in record if f"`{name}`" not in PAGE}


def test_what_a_run_writes_is_described(project):
    project.suite("""
        class T(Case):
            @tag("a")
            @repeat(2)
            def test(self): self.assertNoSensitiveData(self.llm.complete("hi", stream=True))
    """)
    cases = project.cases({"question": "hi", "context": "c", "grounded": 0.75, "owner": "Mei"})
    with FakeModel("Ask lee@corp.org.") as fake:
        for words in (("run", "--record", "recordings"), ("eval", cases)):
            project.dshlite(*words, "--trace", "t.jsonl", DSH_BASE_URL=fake.url, DSH_MODEL="m")
    trace = read_jsonl(project.folder / "t.jsonl")
    assert [record["outcome"] for record in trace if record["type"] == "test"] == ["failed"] * 2
    assert undescribed_fields(trace) == set()
