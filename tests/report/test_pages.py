"""Both pages in Chromium, through what a reader would do."""

import shutil

import pytest

from dshlite import FakeModel
from tests.report.support import NASTY, ended, note, run, with_model, write_trace
from tests.support import Project, QuickProject

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"
REFERENCE = "Refunds go back to the card that paid, " * 4 + "and never to another."
CASES = [
    {
        "case_id": "refund?",
        "history": [{"role": "user", "content": "I bought a kettle."}, {"role": "assistant", "content": "I see."}],
        "question": "Do I get my money back?",
        "context": "Policy: refunds take 5 days.",
        "answer": "😀 Refunds come with a money back guarantee, and refunds are quick.",
        "expected_keywords": ["refund", "money back guarantee"],
        "forbidden_keywords": ["guarantee"],
        "reference": REFERENCE,
        "tags": ["refunds"],
    },
    {"case_id": "<b>'$(x)", "question": NASTY, "answer": NASTY, "forbidden_keywords": "refund", "tags": ["refunds"]},
    {"case_id": "long", "answer": "Line of filler.\n" * 300 + "We promise." + "w" * 300, "forbidden_keywords": "promise"},
    {"case_id": "退货 1", "answer": "ＡＢＣ商品可在30 天内退货", "expected_keywords": "退货", "tags": ["退货"]},
    {"case_id": "short", "answer": "Tea.", "expected_keywords": "milk", "forbidden_keywords": "promise"},
    *({"case_id": f"faq-{n}", "answer": f"Shop {n} opens at nine.", "expected_keywords": "opens", "tags": ["faq"]} for n in range(245)),
]  # fmt: skip
CHANGED = {
    "faq-1": "Shop 1 is shut at nine.",
    "short": "Tea with milk.",
    "退货 1": "ＡＢＣ商品可在90 天内退货",
}
SUITE = """
    class Agent(Case):
        @tag("tools")
        def test_parcel(self):
            chat = self.llm.conversation(tools=[{"type": "function", "function": {"name": "find"}}])
            self.assertToolCalls(chat.send("Where is my parcel?"), ["find"])
            self.assertContainsAll(chat.send(tool_results={"find": "in the depot"}), ["van"])
        def test_crash(self): {}["x"]
"""
AGENT = """
    class Agent(Case):
        def test_refund(self):
            with capture() as calls:
                chat = self.llm.conversation()
                reply = chat.send("Refund it")
                while reply.tool_calls:
                    reply = chat.send(tool_results=['{"when": "\\\\u660e\\\\u5929"}'])
            self.assertToolCalls(calls, ["find", ("refund", {"amount": 30}), "mail"])
        def test_messages(self):
            call = {"id": "1", "function": {"name": "close", "arguments": "{}"}}
            messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "tool_calls": [call]}]
            messages += [{"role": "tool", "content": "closed"}, {"role": "assistant", "content": "Bye"}]
            self.assertToolCalls(messages, excluding=["close"])
"""
FLAKY_APP = """
answers = iter(["It is 30 days.", "We guarantee 30 days.", "No idea."])
def f(question): return {"answer": next(answers), "context": ["You have 30 days."]}
"""
REPLIES = [FakeModel.Reply(tool_calls=[("find", {"id": "A-1"})]), "It is in the van."]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    quick = QuickProject(tmp_path_factory.mktemp("pages"))
    words = ("eval", quick.cases(*CASES), "--min-pass-rate", "90")
    quick.dshlite(*words, "--trace", "old.jsonl", "--html", "report.html")
    quick.dshlite("baseline", "old.jsonl", "-o", "base.json")
    quick.cases(
        *({**case, "answer": CHANGED.get(case["case_id"], case["answer"])} for case in CASES)
    )
    quick.dshlite(*words, "--trace", "new.jsonl", "--baseline", "base.json", "--html", "new.html")
    words = ("compare", "old.jsonl", "new.jsonl", "--baseline", "base.json")
    quick.dshlite(*words, "--html", "comparison.html")
    project = Project(quick.folder)
    project.suite(SUITE)
    with_model(project, REPLIES, "run", "--html", "tests.html")
    project.suite(AGENT, "agent.py")
    for amount in (30, 300):
        steps = ("find", {}), ("refund", {"amount": amount}), ("mail", {})
        replies = [*(FakeModel.Reply(tool_calls=[step]) for step in steps), "Refunded."]
        words = "run", "agent.py", "--trace", f"{amount}.jsonl", "--html", "agent.html"
        with_model(project, replies, *words)
    quick.dshlite("compare", "30.jsonl", "300.jsonl", "30.jsonl", "--html", "agents.html")
    quick.write("app.py", FLAKY_APP)
    asks = {
        "expected_keywords": "30 days",
        "forbidden_keywords": "guarantee",
        "tags": "Store, store",
    }
    file = quick.cases({"question": "q", "expected_context": "30 days", **asks}, name="flaky.jsonl")
    quick.dshlite("eval", file, "--target", "app:f", "--repeat", 3, "--html", "flaky.html")
    records = [
        note("warning", "no call was seen"),
        {"type": "call", "test": "a", "kind": "chat", "recorded": True, "loose": True},
        {
            "type": "check",
            "test": "a",
            "name": "assertSimilar",
            "passed": True,
            "decided_by": "judge",
        },
        ended("a"),
    ]
    quick.dshlite("report", write_trace(quick, run(*records)), "--html", "remarks.html")
    return quick.folder


@pytest.fixture(scope="module")
def tab():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=QUIET.split())
        yield browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
        browser.close()


@pytest.fixture
def visit(tab, folder):
    """Open a page. It must raise no error, and ask for nothing but itself."""
    troubles = []
    listeners = {
        "pageerror": lambda error: troubles.append(error),
        "console": lambda message: troubles.append(message.text),
        "request": lambda request: request.is_navigation_request() or troubles.append(request.url),
    }

    def visit(name, address="", width=1200):
        tab.goto("about:blank")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto((folder / name).as_uri() + address)
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not troubles


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def test_the_heading_names_the_rule_and_failures_come_first(visit):
    page = visit("report.html")
    assert texts(page, "h1") == ["Passed · cases with 4 failures, as the pass rate needed is 90%"]
    assert texts(page, ".id")[:5] == ["refund?", "<b>'$(x)", "long", "short", "退货 1"]


def test_a_link_opens_a_case_with_all_that_is_needed_to_judge_it(visit):
    page = visit("report.html", "#refund?")
    assert texts(page, ".message .text")[:3] == [
        "I bought a kettle.",
        "I see.",
        "Do I get my money back?",
    ]
    assert "Policy: refunds take 5 days." in texts(page, ".text")
    assert REFERENCE in texts(page, ".text")
    assert sorted(texts(page, ".check .badge")) == ["failed", "failed", "passed"]
    assert texts(page, "mark.good") == ["Refunds", "money back ", "refunds"]
    assert texts(page, "mark.bad") == ["guarantee"]


def test_text_stays_text(visit):
    page = visit("report.html", "#<b>'$(x)")
    assert (page.title(), page.locator("img").count()) == ("cases · dshlite", 0)
    assert '"document.title=1">]]>&amp;\\u0000\\u001b[31m' in texts(page, ".message .text")[0]


def test_a_long_answer_opens_at_its_first_mark(visit):
    expect(visit("report.html", "#long").locator("mark")).to_be_in_viewport()


def test_counts_follow_the_tag_and_the_search(visit):
    page = visit("report.html")
    page.get_by_label("Tag or class").select_option("refunds")
    assert texts(page, "#filters button") == ["all 2", "failed 2", "passed 0"]
    assert texts(page, "#figures dd")[:2] == ["0%", "0 of 2"]
    page.get_by_label("Tag or class").select_option("")
    page.get_by_label("Search").fill("30天　abc")
    assert texts(page, "#filters button") == ["all 1", "failed 0", "passed 1"]
    assert texts(page, ".id") == ["退货 1"]


def test_the_address_holds_the_filters_and_the_case_and_back_undoes_each_step(visit):
    page = visit("report.html")
    page.get_by_role("button", name="passed").click()
    page.get_by_label("Search").press_sequentially("商品")
    page.get_by_text("退货 1").click()
    page.reload()
    assert (texts(page, ".id"), texts(page, "mark")) == (["退货 1"], ["退货"])
    page.go_back()
    expect(page.locator("mark")).to_have_count(0)
    page.go_back()
    expect(page.locator("#count")).to_have_text("100 of 246 shown")
    expect(page.get_by_label("Search")).to_have_value("")


def test_a_link_reaches_a_case_far_down_or_says_that_there_is_none(visit):
    expect(visit("report.html", "#faq-240").get_by_text("Shop 240")).to_be_in_viewport()
    expect(visit("report.html", "#gone").get_by_text('no case "gone"')).to_be_visible()


def test_the_keyboard_opens_a_case_copies_its_command_and_follows_show_more(visit):
    page = visit("report.html")
    page.get_by_label("Search").focus()
    for key in ("Tab", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == texts(page, ".replay")[0]
    assert "eval cases.jsonl" in copied
    page.get_by_role("button", name="Show more").press("Enter")
    assert texts(page, ":focus .id") == texts(page, ".id")[100:101]


def test_a_case_that_passed_has_its_command_too(visit):
    (command,) = texts(visit("report.html", "#faq-7"), ".replay")
    assert command.endswith("eval cases.jsonl --trace old.jsonl --replay faq-7")


def test_a_search_does_not_find_a_case_by_a_word_that_it_only_forbids(visit):
    assert texts(visit("report.html", "#?q=promise"), ".id") == ["long"]


@pytest.mark.parametrize(
    ("name", "address"),
    [("new.html", "#long"), ("tests.html", ""), ("comparison.html", "#faq-1")],
)
def test_on_a_phone_nothing_scrolls_sideways_and_a_row_keeps_its_reason(visit, name, address):
    page = visit(name, address, width=390)
    wider = "[...document.querySelectorAll('html, body *')].filter(e => e.scrollWidth > 390).length"
    assert page.evaluate(wider) == 0
    assert page.locator(".reason").first.bounding_box()["width"] > 300


def test_a_passing_test_shows_every_turn_once_and_its_checks(visit):
    page = visit("tests.html")
    assert texts(page, ".reason") == ["KeyError: 'x'"]
    page.get_by_label("Tag or class").select_option("tools")
    page.get_by_text("test_parcel").click()
    turns = [
        "Where is my parcel?",
        'calls find({"id": "A-1"})',
        "in the depot",
        "It is in the van.",
    ]
    assert texts(page, ".call .text") == turns
    assert texts(page, ".check b") == ["assertToolCalls", "assertContainsAll"]
    assert texts(page, "mark.good") == ["van"]


def test_warnings_loose_matches_and_who_decided_are_shown(visit):
    page = visit("remarks.html", "#a")
    assert texts(page, "header .warning") == ["Warning: no call was seen"]
    assert texts(page, ".call .badge") == ["loose match"]
    expect(page.get_by_text("decided by the judge")).to_be_visible()


@pytest.mark.parametrize("name", ["new.html", "comparison.html"])
def test_a_baselines_flag_is_on_its_row(visit, name):
    row = visit(name).locator("summary", has=visit(name).get_by_text("faq-1", exact=True))
    expect(row).to_contain_text("baseline: failed, after passing")


def test_the_comparison_gives_the_verdict_and_the_cases_with_their_differing_words(visit):
    page = visit("comparison.html")
    assert texts(page, "h1") == ["No worse · cases"]
    assert "95% interval" in texts(page, ".measures tbody tr")[0]
    assert texts(page, "#filters button") == ["all 3", "worse 1", "better 1", "changed 1"]
    page.get_by_text("退货 1").click()
    assert texts(page, "mark.removed") == ["opens", "30"]
    assert texts(page, "mark.added") == ["is shut", "90"]
    old, new = (page.locator(kind).first.bounding_box() for kind in (".removed", ".added"))
    assert (old["y"] == new["y"], old["x"] < 600 < new["x"]) == (True, True)
    page.get_by_role("link", name="faq").click()
    expect(page.locator(".id")).to_have_text(["faq-1"])


def test_each_run_of_a_repeated_case_is_shown_with_its_own_checks(visit):
    page = visit("flaky.html")
    assert texts(page, ".repeat > .line .badge") == ["passed", "failed", "failed"]
    second = page.locator(".repeat").nth(1)
    assert texts(second, "mark.bad") == ["guarantee"]
    assert texts(second, ".check:has(.bad) b") == ["forbidden_keywords"]
    assert texts(second, "section:has(h2:text('Retrieved')) mark") == ["30 days"]
    assert texts(page, ".title .badge, .tag") == ["flaky", "Store"]
    assert "flaky\n1" in texts(page, "#figures div")


def test_the_call_that_holds_the_offending_tool_call_is_marked(visit):
    page = visit("agent.html", "#?q=test_refund")
    page.get_by_text("test_refund").click()
    assert texts(page, ".call:has(mark.bad) .line b") == ["Call 2"]
    assert texts(page, ".call mark.bad") == ['refund({"amount": 300})']
    assert "on call 2" in texts(page, ".check")[0]
    assert '{"when": "明天"}' in texts(page, ".call .text")


def test_a_plain_list_of_messages_shows_its_turns(visit):
    page = visit("agent.html", "#agent.Agent.test_messages")
    assert texts(page, ".check .message .text") == ["Hi", "calls close({})", "closed", "Bye"]
    assert texts(page, "mark.bad") == ["close({})"]


def test_several_runs_are_compared_and_their_tool_calls_stand_side_by_side(visit):
    page = visit("agents.html")
    assert texts(page, "#runs tbody th") == ["30.jsonl", "300.jsonl", "30.jsonl"]
    assert texts(page, "#comparisons h2 .badge") == ["Cannot tell", "No worse"]
    assert (texts(page, "mark.removed"), texts(page, "mark.added")) == (["30"], ["300"])
    old, new = (page.locator(kind).bounding_box() for kind in (".removed", ".added"))
    assert old["y"] == new["y"]


def test_back_returns_to_the_reader_s_place_in_a_long_list(visit):
    page = visit("report.html")
    page.get_by_role("button", name="Show more").click()
    for name in ("faq-150", "faq-152"):
        page.get_by_text(name, exact=True).click()
    page.go_back()
    expect(page.get_by_text("Shop 152")).to_be_hidden()
    expect(page.get_by_text("Shop 150")).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_text("faq-150", exact=True)).to_be_in_viewport()
    expect(page.locator("#count")).to_have_text("200 of 250 shown")
