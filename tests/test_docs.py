"""The manual's code runs, and its links and options exist."""

import re
import shutil
import socket

import pytest

from dshlite import FakeModel, SemanticAssertionsMixin
from tests.support import ROOT, posix_only

README = ROOT / "README.md"
RECIPES = ROOT / "docs" / "recipes.md"
PLUGIN = {"PYTEST_PLUGINS": "dshlite.pytest_plugin"}  # as installing dshlite would do
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_python_runs(project, page):
    code = "\n".join(blocks(page, "python"))
    shutil.copytree(ROOT / "examples", project.folder / "examples")
    project.write("page.py", code + "\nif 'unittest' in dir(): unittest.main()")
    with FakeModel("OK") as fake:
        done = project.python("page.py", DSH_BASE_URL=fake.url, DSH_MODEL="m")
    assert done.code == 0, done


def test_the_readmes_test_passes_offline_and_its_failure_is_real(project):
    pytest.importorskip("openai")
    (code, for_pytest), (message,) = (blocks(README, language) for language in ("py", "text"))
    shutil.copytree(ROOT / "examples" / "support_app", project.folder, dirs_exist_ok=True)
    project.write("tests/test_refund.py", code)
    assert project.dshlite("run", "tests", "--offline", "recordings").code == 0
    wrong_reply = re.search(r'"(.*)"', message)[1]
    project.write("support_app.py", f"def answer(question): return {wrong_reply!r}")
    assert message in project.python("-m", "unittest", "discover", "tests").text
    project.write("test_fixture.py", "import support_app\n" + for_pytest)
    failed = project.python("-m", "pytest", "test_fixture.py", **PLUGIN)
    assert all(line.strip() in failed.text for line in message.splitlines()), failed


def test_the_chinese_guide_shows_a_real_failure(project):
    guide = ROOT / "docs" / "zh.md"
    (code,), (message,) = (blocks(guide, language) for language in ("python", "text"))
    project.write("test_it.py", code.replace("A-1042", "A-1024", 1))
    assert message in project.python("-m", "unittest").text


MY_RAG = """
    import os, requests
    def retrieve(question): return ["Returns are accepted for 30 days."]
    def generate(question, passages):
        messages = [{"role": "user", "content": text} for text in (*passages, question)]
        url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
        reply = requests.post(url, json={"model": "m", "messages": messages})
        return reply.json()["choices"][0]["message"]["content"]
"""
SERVICE = """
    import json, my_rag
    async def app(scope, receive, send):
        if scope["type"] == "http":
            question = json.loads((await receive())["body"])["question"]
            body = json.dumps({"answer": my_rag.generate(question, [])}).encode()
            await send({"type": "http.response.start", "status": 200})
            await send({"type": "http.response.body", "body": body})
"""
REPLIES = {
    "Please refund": {"tool_calls": [("lookup_order", {"order_id": "A-1042"})]},
    "kettle": {"tool_calls": [("issue_refund", {"order_id": "A-1042"})]},
    '"refunded"': "I have refunded order A-1042. It takes 5 business days.",
    "return a lamp": "You have 30 days to send it back.",
    "Who founded": "I don't know.",
}


def set_up_recipe(project, heading):
    """Write each file that the recipe names just above a block, and return its text."""
    recipe = text_of(RECIPES).split(f"\n## {heading}\n")[1].split("\n## ")[0]
    for name, content in re.findall(r"`([\w./-]+)`:\n\n```\w+\n(.*?)```", recipe, re.DOTALL):
        project.write(name, content)
    return recipe


@posix_only
@pytest.mark.parametrize(
    ("heading", "needs", "calls", "last_words"),
    [
        ("An existing unittest suite", "openai", 3, "OK: 1 passed"),
        ("pytest", "openai", 3, "1 passed"),
        ("An agent", "openai", 3, "1 passed"),
        ("A RAG app", "requests", 2, "OK: 2 passed"),
        ("A service in another process", "uvicorn", 1, "1 passed"),
        ("Choosing a model", "requests", 10, "$0.0"),
    ],
)
def test_a_recipe_works_as_it_stands(project, heading, needs, calls, last_words):
    pytest.importorskip(needs)
    shutil.copy(ROOT / "examples" / "support_app" / "support_app.py", project.folder)
    project.write("my_rag.py", MY_RAG)
    project.write("service.py", SERVICE)
    scripts = re.findall(r"```sh\n(.*?)```", set_up_recipe(project, heading), re.DOTALL)
    with socket.create_server(("127.0.0.1", 0)) as free:
        env = {"PORT": str(free.getsockname()[1]), **PLUGIN}
    with FakeModel(REPLIES) as model, FakeModel("PASS because it says so.") as judge:
        service = judge if heading == "A RAG app" else model
        env.update(OPENAI_BASE_URL=model.url, DSH_BASE_URL=service.url, DSH_MODEL="m")
        for command in "".join(scripts).splitlines():
            key = "" if "offline" in command else "sk-only-for-recording"
            done = project.paste(command, OPENAI_API_KEY=key, **env)
            assert done.code == 0, done
    assert last_words in done.text, done
    assert len(model.requests) == calls  # so none was made offline
    assert len(judge.requests) == (service is judge)


@posix_only
def test_the_ci_recipe_writes_a_summary(project):
    pytest.importorskip("openai")
    shutil.copytree(ROOT / "examples" / "support_app", project.folder, dirs_exist_ok=True)
    set_up_recipe(project, "An existing unittest suite")
    recipe = set_up_recipe(project, "CI with a summary on the pull request")
    (command,) = re.findall(r"- run: (dshlite .*)", recipe)
    summary = project.folder / project.write("step summary", "")
    done = project.paste(command, GITHUB_STEP_SUMMARY=str(summary))
    assert done.code == 0, done
    assert "OK: 1 passed" in text_of(summary)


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
