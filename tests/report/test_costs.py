"""--prices: each dialect's tokens at their price, and nothing unknown counted as free."""

import json
import re

import pytest

from tests.report.support import ended, run, write_trace

PRICE = {"input_cost_per_token": 0.001, "output_cost_per_token": 0.01}
PRICES = {
    "sample_spec": {"input_cost_per_token": "prose"},
    "big": {**PRICE, "cache_read_input_token_cost": 0.0001},
    "vectors": {"input_cost_per_token": 0.002},
    "local": {"input_cost_per_token": 0, "output_cost_per_token": 0},
}
USAGE = {"prompt_tokens": 100, "completion_tokens": 10}


def call(usage=USAGE, model="big", kind="chat", **fields):
    return {"type": "call", "test": "a", "kind": kind, "model": model, "usage": usage, **fields}


def priced(quick, *calls):
    trace = write_trace(quick, run(*calls, ended("a")))
    return quick.reported("report", trace, "--prices", quick.write("p.json", json.dumps(PRICES)))


@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        (USAGE, 0.2),
        ({**USAGE, "total_tokens": 120}, 0.3),  # reasoning that only the total shows
        ({**USAGE, "prompt_tokens_details": {"cached_tokens": 50}}, 0.155),
        ({**USAGE, "prompt_cache_hit_tokens": 50}, 0.155),
        ({"input_tokens": 100, "output_tokens": 10, "input_tokens_details": {"cached_tokens": 50}}, 0.155),
        ({"input_tokens": 30, "output_tokens": 10, "cache_read_input_tokens": 50, "cache_creation_input_tokens": 20}, 0.155),
        ({"promptTokenCount": 100, "candidatesTokenCount": 4, "thoughtsTokenCount": 6}, 0.2),
        ({"prompt_eval_count": 100, "eval_count": 10}, 0.2),
        ({"inputTokens": 50, "outputTokens": 10, "cacheReadInputTokens": 50, "totalTokens": 110}, 0.155),
    ],
)  # fmt: skip
def test_each_dialect_s_tokens_have_their_price(quick, usage, cost):
    assert priced(quick, call(usage)).report["cost"] == pytest.approx(cost)


def test_the_judge_stands_apart_and_a_tool_or_a_failed_call_costs_nothing(quick):
    vectors = call({"total_tokens": 50}, "vectors", "embeddings")
    free = call({}, None, "http"), call({}, error="HTTP 429"), call(model="local")
    done = priced(quick, call(), vectors, *free, call(kind="judge"))
    assert "Cost: $0.300; the judge's: $0.200" in done.text


@pytest.mark.parametrize(
    ("calls", "why"),
    [
        ([call(), call(model="small")], "no price for small"),
        ([call(model="vectors")], "no price for vectors"),
        ([call(), call({})], "some calls to big report no usage"),
        ([], "no model call"),
    ],
)
def test_what_is_unknown_is_never_free(quick, calls, why):
    done = priced(quick, *calls)
    assert (done.report["cost"], "Cost: unknown" in done.text, why in done.text) == (
        None,
        True,
        True,
    )


def test_compare_shows_each_run_s_model_and_cost(quick):
    for model in ("big", "small", "local"):
        calls = call(model=model, latency=0.5), call(kind="judge", latency=9)
        write_trace(quick, run(*calls, ended("a")), name=f"{model}.jsonl")
    prices = quick.write("p.json", json.dumps(PRICES))
    text = quick.dshlite(
        "compare", "big.jsonl", "small.jsonl", "local.jsonl", "--prices", prices
    ).text
    rows = re.findall(r"^\w+.jsonl +(\w+) +1/1 .* 0.50 s +110 +(\S+) +\$0.200$", text, re.M)
    assert rows == [("big", "$0.200"), ("small", "unknown"), ("local", "$0.00")]


@pytest.mark.parametrize(
    "content", ["{", "[]", '{"big": 3}', '{"big": {"input": 3}}', b"\xff", None]
)
def test_a_faulty_table_is_refused(quick, content):
    name = "p.json" if content is None else quick.write("p.json", content)
    done = quick.dshlite("report", write_trace(quick, run(ended("a"))), "--prices", name)
    assert (done.code, "p.json" in done.text) == (2, True)


def test_the_first_format_names_its_model_in_the_request(quick):
    assert priced(quick, call(model=None, request={"model": "big"})).report[
        "cost"
    ] == pytest.approx(0.2)
