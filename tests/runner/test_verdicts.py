"""`dshlite run` gives stock unittest's verdicts."""

import importlib.util
import json

import pytest

from tests.support import ROOT, SHARED, Project, needs_shared, posix_only

STOCK = """
import json, sys, unittest
class Result(unittest.TextTestResult):
    def addSuccess(self, test): verdicts[test.id()] = "passed"
verdicts = {}
runner = unittest.TextTestRunner(resultclass=Result, buffer="-b" in sys.argv, failfast="-f" in sys.argv)
result = unittest.main(None, testRunner=runner, exit=False).result
kinds = dict(skipped=result.skipped, expected_failure=result.expectedFailures,
             unexpected_success=[(test, 0) for test in result.unexpectedSuccesses],
             failed=result.failures, error=result.errors)
for kind, tests in kinds.items():
    verdicts.update({getattr(test, "test_case", test).id(): kind for test, _ in tests})
json.dump(verdicts, open("stock.json", "w"))
"""


def stock_verdicts(project, *words):
    project.python(project.write("stock.py", STOCK), *words)
    return json.loads((project.folder / "stock.json").read_text())


def our_verdicts(project, *words):
    return {name: d["outcome"] for name, d in project.reported("run", *words).details.items()}


@posix_only
def test_a_test_that_would_pass_by_anothers_work_still_fails(project):
    project.write("test_hazards.py", (ROOT / "tests" / "runner" / "hazards.py").read_bytes())
    stock = stock_verdicts(project, "test_hazards")
    assert len(stock) > 40
    assert stock == {name: "failed" if name.endswith("fails") else "passed" for name in stock}
    assert our_verdicts(project, "-j", "8") == stock

    passed_on_naive_threads = project.python("test_hazards.py").text.split()
    assert sorted(passed_on_naive_threads) == sorted(
        name.split(".")[1] for name in stock if name.endswith("fails")
    )


@needs_shared
@posix_only
def test_the_shared_hazards_keep_their_verdicts(project):
    project.write("test_hazards.py", (SHARED / "hazards" / "test_hazards.py").read_bytes())
    seam = (SHARED / "hazards" / "hazard_base.py").read_text()
    ours = "\nfrom dshlite import SemanticAssertionsMixin as Mixin\nLATENCY = 0.005"
    project.write("hazard_base.py", seam + ours)
    stock = stock_verdicts(project, "test_hazards")
    assert len(stock) == 74
    threaded = our_verdicts(project, "-j", "8")
    differing = {name.split(".")[1] for name in stock if threaded[name] != stock[name]}
    assert differing <= {"S04FixedFilePath"}  # that one fails the run, as any overwritten file does


def test_cpythons_own_tests_keep_their_verdicts(project):
    modules = ["test.test_csv", "test.test_shlex"]
    if not (importlib.util.find_spec("test") and all(map(importlib.util.find_spec, modules))):
        pytest.skip("this Python has no test package")
    stock = stock_verdicts(project, *modules)
    assert len(stock) > 100
    assert our_verdicts(project, *modules) == stock
    assert our_verdicts(project, *modules, "-j", "4") == stock


PROTOCOL = """
    import doctest
    def double(n):
        '''
        >>> double(2)
        5
        '''
        return 2 * n
    class Wrapping(unittest.TestSuite):
        def run(self, result):
            with mock.patch.dict(os.environ, WRAPPED="1"):
                return super().run(result)
    class Wrapped(Case):
        def check(self): self.assertIn("WRAPPED", os.environ)
    def load_tests(loader, tests, pattern):
        tests.addTests([doctest.DocTestSuite(), Wrapping([Wrapped("check")])])
        return tests
    def tearDownModule(): raise OSError("module")
    class A(Case):
        def test_a_buffered(self): sys.stdout.getvalue()
        def test_b_subtests(self):
            with self.subTest(1): self.fail()
            with self.subTest(2): raise KeyError
        def test_c_skipped_subtest(self):
            with self.subTest(1): self.skipTest("no")
        def test_d(self): self.assertIsInstance(sys.stdout, __import__("io").TextIOBase)
    @unittest.skip("all")
    class B(Case):
        def test_e(self): pass
    class C(Case):
        @classmethod
        def tearDownClass(cls): raise OSError("class")
        def test_f(self): pass
"""


@pytest.mark.parametrize("flags", [[], ["-b"], ["-b", "-f", "-k", "_sub"]], ids=str)
def test_unittests_protocol_is_kept(tmp_path, flags):
    project = Project(tmp_path)  # the streams must be a process's own
    project.suite(PROTOCOL)
    stock = stock_verdicts(project, "test_it", *flags)
    assert our_verdicts(project, "test_it", *flags) == stock
    assert our_verdicts(project, "test_it", *flags, "-j", "1") == stock


def test_djangos_database_tests_are_refused_before_anything_runs(project):
    pytest.importorskip("django")
    project.suite("""
        import django.conf, django.test
        django.conf.settings.configure()
        class A(Case):
            def test_first(self): open("ran", "w").close()
        class B(django.test.TransactionTestCase):
            def test_flushes(self): pass
    """)
    done = project.python("-m", "dshlite", "run")
    assert done.code == 2
    assert "DSH_TRACE=trace.jsonl python manage.py test" in done.text
    assert not (project.folder / "ran").exists()
