"""Which calls a `capture()` block gets, and what it does to later assertions."""

import asyncio
import queue
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context
from multiprocessing.pool import ThreadPool

import pytest

from dshlite import ConfigError, FakeModel, capture
from tests.capture.clients import ask, chat, with_urllib
from tests.support import Case, case, failure


@contextmanager
def background_loop():
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield loop
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@contextmanager
def queue_worker(service, kind):
    """Gives a function that has a long-lived thread make a call, and waits for it."""
    jobs = kind()

    def work():
        for word, done in iter(jobs.get, None):
            ask(service, word)
            done.set()

    def call(word):
        done = threading.Event()
        jobs.put((word, done))
        done.wait(10)

    threading.Thread(target=work).start()
    yield call
    jobs.put(None)


def on_a_thread(job, *args):
    thread = threading.Thread(target=job, args=args)
    thread.start()
    thread.join()


def test_blocks_that_overlap_get_their_own_calls_wherever_they_are_made(service):
    all_open = threading.Barrier(3, timeout=10)

    def one_block(name):
        async def in_the_loop():
            await asyncio.to_thread(ask, service, f"{name} loop")

        with capture() as calls:
            all_open.wait()
            on_a_thread(ask, service, f"{name} thread")
            executor.submit(ask, service, f"{name} executor").result()
            pool.map(lambda word: ask(service, word), [f"{name} pool"])
            asyncio.run_coroutine_threadsafe(in_the_loop(), loop).result()
            call(f"{name} queue")
            all_open.wait()
        return calls

    with ThreadPoolExecutor(1) as executor, ThreadPool(1) as pool, background_loop() as loop:  # noqa: SIM117
        with queue_worker(service, queue.Queue) as call:
            seen = list(ThreadPoolExecutor(3).map(one_block, "abc"))
    ways = ("thread", "executor", "pool", "loop", "queue")
    assert seen == [[f"Echo: {name} {way}" for way in ways] for name in "abc"]


def test_to_borrow_from_a_queue_is_not_to_work_for_the_last_borrower(service):
    clients = queue.Queue()
    clients.put(service)

    def borrow_and_ask(word):
        client = clients.get()
        ask(client, word)
        clients.put(client)

    def another_block():
        with capture() as calls:
            on_a_thread(borrow_and_ask, "b")
        seen.append(calls)

    seen = []
    with capture() as calls:
        on_a_thread(borrow_and_ask, "a")
        Context().run(on_a_thread, another_block)
    assert (calls, seen) == (["Echo: a"], [["Echo: b"]])


def test_tasks_of_one_loop_get_their_own_calls(service):
    async def call(word):
        await asyncio.sleep(0)
        ask(service, word)
        await asyncio.sleep(0)

    async def one_block(word):
        with capture() as calls:
            await asyncio.gather(call(word))
        return calls

    async def together():
        return await asyncio.gather(one_block("a"), one_block("b"))

    assert asyncio.run(together()) == [["Echo: a"], ["Echo: b"]]


def test_an_older_task_of_the_same_loop_works_for_the_block(service):
    aiohttp, web = pytest.importorskip("aiohttp"), pytest.importorskip("aiohttp.web")

    async def handler(request):
        return web.Response(text=ask(service, "tea"))

    async def visit():
        runner = web.ServerRunner(web.Server(handler))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        with capture() as calls:
            async with aiohttp.request("GET", f"http://127.0.0.1:{runner.addresses[0][1]}"):
                pass
        await runner.cleanup()
        return calls

    assert asyncio.run(visit()) == ["Echo: tea"]


def test_a_worker_that_an_outer_block_started_works_for_an_inner_one_too(service):
    with capture() as outer, queue_worker(service, queue.SimpleQueue) as call, capture() as inner:
        call("tea")
    assert outer == inner == ["Echo: tea"]


def test_blocks_nest(service):
    with capture() as outer:
        ask(service, "a")
        with capture() as inner:
            ask(service, "b")
        ask(service, "c")
    assert (outer, inner) == (["Echo: a", "Echo: b", "Echo: c"], ["Echo: b"])


def test_calls_are_in_the_order_in_which_they_began(service):
    has_begun, may_end = threading.Event(), threading.Event()
    service.before_reply = lambda: (
        len(service.requests) == 1 and (has_begun.set(), may_end.wait(10))
    )
    with capture() as calls, ThreadPoolExecutor(1) as executor:
        executor.submit(ask, service, "slow")
        has_begun.wait(10)
        ask(service, "quick")
        may_end.set()
    assert calls == ["Echo: slow", "Echo: quick"]


def test_a_worker_that_was_started_earlier_works_for_the_only_block(service):
    with queue_worker(service, queue.SimpleQueue) as call, capture() as calls:
        call("tea")
    assert calls == ["Echo: tea"]


def test_a_thread_that_an_earlier_block_left_running_is_not_this_blocks(service):
    may_call = threading.Event()
    with capture() as earlier:
        late = threading.Thread(
            target=lambda: may_call.wait(10) and ask(service, "late"), daemon=False
        )
        late.start()
    with capture() as later:
        may_call.set()
        late.join()
    assert (earlier, later, len(service.requests)) == ([], [], 1)


def test_a_block_that_may_have_missed_a_call_says_so(service):
    both_open = threading.Barrier(2, timeout=10)

    def one_block(word):
        with capture():
            both_open.wait()
            call(word)
            both_open.wait()

    with queue_worker(service, queue.SimpleQueue) as call, ThreadPoolExecutor(2) as executor:
        errors = [job.exception() for job in [executor.submit(one_block, word) for word in "ab"]]
    assert all(isinstance(error, ConfigError) and "-j 1" in str(error) for error in errors)


def test_our_own_clients_calls_count_once_and_the_judges_not_at_all():
    verdict = '{"verdict": "pass", "reason": "polite"}'
    with FakeModel(["one", "two", "three", verdict]) as fake, capture() as calls:
        client = fake.client()
        client.complete("a")
        asyncio.run(client.acomplete("b"))
        with client.gateway() as url:
            with_urllib(url + "/chat/completions", chat("c"))
        case.assertJudged("Thanks!", "is polite", judge=client)
    assert calls == ["one", "two", "three"]


def test_the_text_of_a_cut_reply_fails_as_truncated(service):
    with capture():
        text = ask(service, "cut short")
    assert "truncated" in failure(case.assertContainsAll, text, ["Echo"])
    assert "truncated" in failure(case.assertPasses, text, lambda answer: True)
    case.assertContainsAll(f"The model said: {text}.", ["Echo"])


def test_but_not_in_another_test_nor_without_a_block(service):
    case.assertContainsAll(ask(service, "cut short"), ["Echo"])


def test_only_the_latest_reply_with_that_text_counts():
    cut = FakeModel.Reply("It ships", finish_reason="length")
    with FakeModel([cut, "It ships", cut]) as fake, capture():
        for is_cut in (True, False, True):
            with_urllib(fake.url + "/chat/completions", chat("when?"))
            if is_cut:
                assert "truncated" in failure(case.assertContainsAll, "It ships", ["ships"])
            else:
                case.assertContainsAll("It ships", ["ships"])


def test_also_with_its_reasoning_or_without_its_spaces():
    cut = FakeModel.Reply("<think>Soon?</think> It ships ", finish_reason="length")
    with FakeModel(cut) as fake, capture():
        with_urllib(fake.url + "/chat/completions", chat("when?"))
    for text in (cut.content, "It ships"):
        assert "truncated" in failure(case.assertContainsAll, text, ["ships"])


def test_allow_truncated_lifts_that(service):
    with capture(allow_truncated=True) as calls:
        text = ask(service, "cut short")
    case.assertContainsAll(text, ["Echo"])
    case.assertContainsAll(calls, ["Echo"])


def test_plain_unittest_keeps_each_cut_reply_to_its_test(service):
    class Suite(Case, unittest.IsolatedAsyncioTestCase):
        def setUp(self):
            block = capture()
            self.calls = block.__enter__()
            self.addCleanup(block.__exit__, None, None, None)

        async def test_1_gets_a_cut_reply(self):
            self.assertContainsAll(await asyncio.to_thread(ask, service, "cut"), ["Echo"])

        async def test_2_has_the_same_text(self):
            self.assertContainsAll("Echo: cut", ["Echo"])
            self.assertEqual([ask(service, "tea")], self.calls)

    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromTestCase(Suite).run(result)
    assert result.errors == []
    assert [(test.id()[-18:], "truncated" in text) for test, text in result.failures] == [
        ("1_gets_a_cut_reply", True)
    ]


def test_options_are_given_by_name():
    with pytest.raises(TypeError), capture(True):
        pass
