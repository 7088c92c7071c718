"""The manual's code runs, and its links and options exist."""

import re
import shutil

import pytest

from dshlite import FakeModel, SemanticAssertionsMixin
from tests.support import ROOT

README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_python_runs(project, page):
    code = "\n".join(blocks(page, "python"))
    if "openai" in code:
        pytest.importorskip("openai")
    shutil.copytree(ROOT / "examples", project.folder / "examples")
    project.write("page.py", code + "\nif 'unittest' in dir(): unittest.main()")
    with FakeModel("OK") as fake:
        done = project.python("page.py", DSH_BASE_URL=fake.url, DSH_MODEL="m")
    assert done.code == 0, done


def test_the_readmes_test_passes_offline_and_its_failure_is_real(project):
    pytest.importorskip("openai")
    (code,), (message,) = (blocks(README, language) for language in ("py", "text"))
    shutil.copytree(ROOT / "examples" / "support_app", project.folder, dirs_exist_ok=True)
    project.write("tests/test_refund.py", code)
    assert project.dshlite("run", "tests", "--offline", "recordings").code == 0
    wrong_reply = re.search(r'"(.*)"', message)[1]
    project.write("support_app.py", f"def answer(question): return {wrong_reply!r}")
    assert message in project.python("-m", "unittest", "discover", "tests").text


def test_the_chinese_guide_shows_a_real_failure(project):
    guide = ROOT / "docs" / "zh.md"
    (code,), (message,) = (blocks(guide, language) for language in ("python", "text"))
    project.write("test_it.py", code.replace("A-1042", "A-1024", 1))
    assert message in project.python("-m", "unittest").text


def test_each_assertion_has_an_example_that_runs():
    code = "\n".join(block for page in PAGES for block in blocks(page, "python"))
    names = [name for name in vars(SemanticAssertionsMixin) if name.startswith("assert")]
    assert [name for name in names if f"self.{name}(" not in code] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w ]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_architecture_names_real_files():
    named = re.findall(r"`([\w/]+(?:\.pyi?|/))`", text_of(ROOT / "docs" / "architecture.md"))
    assert len(named) > 40
    found = [name for name in named if (ROOT / name).exists() or [*ROOT.glob(f"dshlite/**/{name}")]]
    assert found == named


def test_the_commands_use_real_options(project):
    commands = re.findall(r"^\s*dshlite (\w+)(.*)", "\n".join(map(text_of, PAGES)), re.MULTILINE)
    helps = {name: project.dshlite(name, "--help").text for name, _ in commands if name != "is"}
    used = [
        (name, flag)
        for name, rest in commands
        for flag in re.findall(r" (--?[a-z-]+)", rest.split(" -- ")[0])
    ]
    assert len(used) > 20
    assert [(name, flag) for name, flag in used if not re.search(rf"{flag}\b", helps[name])] == []
