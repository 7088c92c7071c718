"""--markdown: short enough for a comment, and with nothing of a model's alive in it."""

import pytest
from markdown_it import MarkdownIt

from tests.report.support import text_of

LIVE = "![x](http://e.test/x.png) [a](http://e.test) @octocat #12 <img src=x> www.e.test | `` ` ```"
HOSTILE = f"{LIVE}\n```\n````\n~~~\n# @octocat\r```\r<img src=x>\u2028```\n{LIVE}"


def outside_code(markdown):
    """The kinds of element, and the text that GitHub would look for mentions and links in."""
    blocks = MarkdownIt("commonmark").enable("table").parse(markdown)
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
    return {token.type for token in tokens}, " ".join(t.content for t in tokens if t.type == "text")


def traces(quick, count):
    for name, answer in (("@octocat.jsonl", "fine"), ("new.jsonl", HOSTILE + "汉" * 3000)):
        row = {"question": HOSTILE, "answer": answer, "expected_keywords": "fine", LIVE: "x"}
        rows = [{**row, "id": f"{n} {LIVE}", "tags": [LIVE, "b"]} for n in range(count)]
        file = quick.cases(*rows, name="@octocat `cases`.jsonl")
        quick.dshlite("eval", file, "--trace", name, "--markdown", "eval.md")


@pytest.mark.parametrize("count", [1, 300])
def test_a_model_s_text_stays_text_and_the_whole_fits_a_comment(quick, count):
    traces(quick, count)
    quick.dshlite("report", "new.jsonl", "--markdown", "report.md")
    quick.dshlite("compare", "@octocat.jsonl", *["new.jsonl"] * 4, "--markdown", "compare.md")
    for name in ("eval.md", "report.md", "compare.md"):
        markdown = text_of(quick, name)
        kinds, prose = outside_code(markdown)
        assert len(markdown.encode()) < 65_536
        assert kinds.isdisjoint({"image", "link_open", "html_inline", "html_block"})
        assert [live for live in ("@", "e.test", "#12", "img") if live in prose] == []
        assert "table_open" in kinds and "keyword missing" in markdown
    assert text_of(quick, "eval.md").startswith(f"## dshlite: FAILED: 0 passed, {count} failed")
    assert ("and 290 more" in text_of(quick, "eval.md")) == (count == 300)


def test_it_replaces_only_a_summary_and_adds_to_that_of_a_step(quick):
    file = quick.cases({"answer": "a", "allowed": "a"})
    words = "eval", file, "--markdown", quick.write("notes.md", "# Mine\n")
    assert quick.dshlite(*words).code == 2
    for _ in range(2):
        assert quick.dshlite(*words, GITHUB_STEP_SUMMARY=str(quick.folder / "notes.md")).code == 0
    written = text_of(quick, "notes.md")
    assert (written.startswith("# Mine\n"), written.count("## dshlite: OK: 1 passed")) == (True, 2)


@pytest.mark.parametrize(
    "words",
    [("dshlite", "run", "--markdown"), ("pytest", "-p", "dshlite.pytest_plugin", "--dsh-markdown")],
)
def test_a_test_run_writes_it_without_a_key_or_the_path_of_python(project, words):
    key = "sk-markdown-0123456789abcdef"
    project.suite(f"class T(Case):\n def test(self): self.assertEnum({key!r}, ['a'])")
    project.python("-m", *words[:-1], f"{words[-1]}=s.md", DSH_API_KEY=key)
    written = text_of(project, "s.md")
    assert ("FAILED: 0 passed, 1 failed" in written, key in written) == (True, False)
    assert "replay: python -m " in written
