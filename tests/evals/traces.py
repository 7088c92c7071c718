"""Traces of a small evaluation, to compare and to make baselines of."""

GOOD, FAIR, BAD = "a hot sweet cup of milk tea", "a hot cup of milk tea", "some cold black coffee"
ERROR = {"not": "an answer"}


def trace_of(quick, name, answers, *options, file="cases.jsonl"):
    """`answers` is a list, or a dict by ID. FAIR scores 80. An ID's first letter is its tag."""
    by_id = answers if isinstance(answers, dict) else dict(enumerate(answers))
    rows = [
        {
            "case_id": case_id,
            "question": f"What is in {file}?",
            "answer": answer,
            "expected_keywords": "tea, milk, cup, hot, sweet",
            "tags": str(case_id)[0],
        }
        for case_id, answer in by_id.items()
    ]
    quick.dshlite("eval", quick.cases(*rows, name=file), "--trace", name, *options)
    return name
