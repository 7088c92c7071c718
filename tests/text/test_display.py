from dshlite.text.display import counted, excerpt, listing, visible


def test_only_what_a_terminal_would_hide_or_obey_is_escaped():
    assert visible("茶\x1b[2J\t\n") == "茶\\x1b[2J\\t\\n"
    assert visible("a\x1b\t\n", keep="\t\n") == "a\\x1b\t\n"


def test_an_excerpt_shows_a_short_text_whole_and_a_long_one_around_its_place():
    assert excerpt("a" * 120) == f'"{"a" * 120}"'
    assert excerpt("a" * 99 + "b" * 99, 99) == f'"…{"a" * 40}{"b" * 40}…"'


def test_counts_and_lists_read_as_english():
    assert [counted(1, "call"), counted(2000, "call"), counted(2, "pass")] == [
        "1 call",
        "2,000 calls",
        "2 passes",
    ]
    assert listing(["a", "b", "c"], most=2) == "a, b and 1 more"
