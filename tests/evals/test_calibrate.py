import pytest


def test_calibrate_draws_both_kinds_and_recommends_a_threshold(quick):
    quick.write("mine.py", "def given(answer, expected): return float(answer)")
    same = "".join(f"{score},x,same\n" for score in (0.95, 0.9, 0.7, 0.2))
    different = "".join(f"{score},x,不同\n" for score in (0.5, 0.4, 0.3, 0.1))
    file = quick.write("pairs.csv", "A,B,Label\n" + same + different)
    text = quick.dshlite("calibrate", file, "--scorer", "mine:given").text
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert "0.9-1.0 ############ 2" in lines
    assert "Recommended 0.61 0.0% 25.0%" in lines
    assert "Default 0.75 0.0% 50.0%" in lines


@pytest.mark.parametrize("rows", ["a,b,same", "a,b,maybe", "a,,same"])
def test_calibrate_refuses_pairs_that_say_nothing(quick, rows):
    assert quick.dshlite("calibrate", quick.write("p.csv", f"a,b,label\n{rows}")).code == 2
