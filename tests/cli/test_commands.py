import pytest

from dshlite import FakeModel, __version__
from tests.support import ROOT

COMMANDS = ["run", "eval", "exec", "report", "baseline", "compare", "calibrate", "config"]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_listed_and_has_help(project, command):
    assert command in project.dshlite("--help").text
    done = project.dshlite(command, "--help")
    assert (done.code, done.text.startswith(f"usage: dshlite {command}")) == (0, True)


def test_exec_does_not_list_the_options_that_it_refuses(quick):
    text = quick.dshlite("exec", "--help").text
    assert ("--record" in text, "--prune" in text, "--no-capture" in text) == (True, False, False)
    assert quick.dshlite("exec", "--prune", "--", "true").code == 2


def test_an_unknown_option_of_exec_is_misuse(project):
    done = project.dshlite("exec", "--ofline", "rec", "--", "true")
    assert (done.code, "unrecognized arguments: --ofline" in done.text) == (2, True)


def test_no_command_or_an_unknown_one_is_misuse(project):
    assert project.dshlite().code == project.dshlite("rnu").code == 2
    assert project.dshlite("--version").text == f"dshlite {__version__}\n"


def test_config_shows_no_key_and_calls_only_when_asked(project):
    with FakeModel(["OK", {"status": 401, "content": "bad key sk-secret-1234"}]) as fake:
        settings = {"DSH_BASE_URL": fake.url, "DSH_MODEL": "m", "DSH_API_KEY": "sk-secret-1234"}
        shown = project.dshlite("config", **settings)
        assert (fake.url in shown.text, fake.requests) == (True, [])
        good, bad = (project.dshlite("config", "--check", **settings) for _ in range(2))
    assert [done.code for done in (shown, good, bad)] == [0, 0, 1]
    assert "sk-secret" not in shown.text + good.text + bad.text
    assert project.dshlite("config", "--check").code == 2


@pytest.mark.parametrize("words", ["-m dshlite run", "-m dshlite run -j 4", "-m unittest discover"])
def test_the_examples_pass_with_no_settings_and_say_so(project, words):
    done = project.python(*words.split(), ROOT / "examples")
    assert (done.code, "using FakeModel" in done.text) == (0, True), done


@pytest.mark.parametrize("name", ["cases_en.jsonl", "cases_zh.csv"])
def test_the_example_cases_pass(project, name):
    done = project.reported("eval", ROOT / "examples" / name)
    assert (done.code, done.report["avg_score"]) == (0, 100), done
