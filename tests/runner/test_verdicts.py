"""`dshlite run` gives stock unittest's verdicts."""

import importlib.util
import json

import pytest

from tests.support import SHARED, needs_shared, posix_only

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


@needs_shared
@posix_only
def test_the_hazards_keep_their_verdicts(project):
    project.write("test_hazards.py", (SHARED / "hazards" / "test_hazards.py").read_bytes())
    seam = (SHARED / "hazards" / "hazard_base.py").read_text()
    project.write("hazard_base.py", seam + "\nfrom dshlite import SemanticAssertionsMixin as Mixin")
    stock = stock_verdicts(project, "test_hazards")
    assert len(stock) == 74
    assert our_verdicts(project) == stock
    threaded = our_verdicts(project, "-j", "8")
    assert list(threaded) == list(our_verdicts(project, "-b"))
    assert {name for name in stock if threaded[name] != stock[name] and "S04" not in name} == set()


@pytest.mark.parametrize("module", ["test_tempfile", "test_configparser", "test_csv"])
def test_cpythons_own_tests_keep_their_verdicts(project, module):
    if not (importlib.util.find_spec("test") and importlib.util.find_spec(f"test.{module}")):
        pytest.skip("this Python has no test package")
    stock = stock_verdicts(project, f"test.{module}")
    assert len(stock) > 50
    assert our_verdicts(project, f"test.{module}") == stock
    assert our_verdicts(project, f"test.{module}", "-j", "4") == stock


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


@pytest.mark.parametrize("flags", [[], ["-b"], ["-f"], ["-b", "-f"], ["-k", "_sub"]], ids=str)
@pytest.mark.parametrize("threads", [[], ["-j", "1"]], ids=str)
def test_unittests_protocol_is_kept(project, flags, threads):
    project.suite(PROTOCOL)
    stock = stock_verdicts(project, "test_it", *flags)
    assert our_verdicts(project, "test_it", *flags, *threads) == stock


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
    done = project.dshlite("run")
    assert done.code == 2
    assert "DSH_TRACE=trace.jsonl python manage.py test" in done.text
    assert not (project.folder / "ran").exists()
