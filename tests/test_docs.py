"""The manual's code runs, and its links and options exist."""

import re
import shutil

import pytest

from dshlite import FakeModel
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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


def test_the_readme_shows_a_real_failure(project):
    (code,), (message,) = (blocks(PAGES[0], language) for language in ("python", "text"))
    project.write("test_it.py", code.replace("A-1042", "A-1024", 1))
    assert message in project.python("-m", "unittest").text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w ]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_commands_use_real_options(project):
    commands = re.findall(r"^\s*dshlite (\w+)(.*)", "\n".join(map(text_of, PAGES)), re.MULTILINE)
    helps = {name: project.dshlite(name, "--help").text for name, _ in commands if name != "is"}
    used = [(name, flag) for name, rest in commands for flag in re.findall(r" (--?[a-z-]+)", rest)]
    assert len(used) > 20
    assert [(name, flag) for name, flag in used if not re.search(rf"{flag}\b", helps[name])] == []
