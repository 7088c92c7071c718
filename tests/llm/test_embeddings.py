from concurrent.futures import ThreadPoolExecutor

import pytest

from dshlite import ConfigError, Embeddings, FakeModel, ModelError
from tests.server import Wire, error, http
from tests.support import case


def rows(*pairs):
    return http(200, {"data": [{"index": index, "embedding": vector} for index, vector in pairs]})


def test_texts_go_in_batches_and_each_only_once():
    texts = [str(number) for number in range(70)]
    with FakeModel(embed=lambda text: [float(text)]) as fake:
        assert fake.client().embed(["5", *texts]) == [[5], *([number] for number in range(70))]
        assert fake.client().embed(["69", "70"]) == [[69], [70]]
        assert fake.client().embed([]) == []
        fake.client().embed(["70"], dimensions=1)
    assert [len(request["input"]) for request in fake.requests] == [32, 32, 6, 1, 1]


def test_a_service_that_takes_only_ten_texts_gets_ten():
    def at_most_ten(request):
        texts = request.body["input"]
        return error(400) if len(texts) > 10 else rows(*enumerate([int(text)] for text in texts))

    with Wire(respond=at_most_ten) as wire:
        vectors = Embeddings(wire.url, "e").embed(map(str, range(45)))
    assert vectors == [[number] for number in range(45)] and len(wire.requests) == 6


def test_threads_do_not_fetch_the_same_text_twice():
    with FakeModel() as fake, ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: fake.client().embed([f"own {n}", "shared"]), range(16)))
    fetched = [text for request in fake.requests for text in request["input"]]
    assert len(fetched) == len(set(fetched)) == 17


def test_vectors_are_matched_by_index_and_an_error_is_not_kept():
    with Wire(error(400), rows((1, [2]), (0, [1]))) as wire:
        with pytest.raises(ModelError):
            wire.client().embed(["a", "b"])
        assert wire.client().embed(["a", "b"]) == [[1], [2]]


@pytest.mark.parametrize(
    "reply",
    [
        error(503),
        rows((0, [1])),
        rows((0, [1]), (0, [1])),
        rows((0, [1]), (1, [1, 2])),
        rows((0, [1]), (1, [float("nan")])),
        rows((0, [1]), (1, None)),
        rows((0, [1]), (1, [0])),
    ],
    ids=range(7),
)
def test_a_bad_reply_is_an_error_and_never_a_score(reply):
    with Wire(reply) as wire, pytest.raises(ModelError):
        case.assertSimilar("one", "two", scorer=Embeddings(wire.url, "e", max_retries=0))


def test_the_score_is_the_cosine_unless_the_texts_conflict():
    vectors = {"east": [1, 0], "north-east": [3, 4], "west": [-1, 0]}
    with FakeModel(embed=lambda text: vectors.get(text, [1, 1])) as fake:
        score = Embeddings(fake.url, "e")
        assert (score("east", "north-east"), score("east", "west")) == (0.6, 0)
        assert (score("It ships today.", "It ships today."), score("!", "!")) == (1, 0)
        assert score("It ships in 3 days.", "It ships in 5 days.") < 0.75


def test_the_repr_shows_no_key():
    scorer = Embeddings("https://me:url-password@host/v1", "e", "sk-embedding-key")
    assert repr(scorer) == "Embeddings(base_url='https://[redacted]@host/v1', model='e')"


def test_misuse(monkeypatch):
    with pytest.raises(TypeError, match=r"pass \[text\]"):
        Embeddings().embed("text")
    with pytest.raises(ValueError, match=r"texts\[1\] is blank"):
        Embeddings().embed(["text", " "])
    with pytest.raises(ConfigError, match="set DSH_EMBED_BASE_URL"):
        Embeddings()("a", "b")
    with FakeModel() as fake, pytest.raises(ConfigError, match="set DSH_EMBED_MODEL"):
        monkeypatch.setenv("DSH_BASE_URL", fake.url)
        monkeypatch.setenv("DSH_MODEL", "a-chat-model")
        Embeddings()("a", "b")


def test_options_reach_the_connection_or_the_request():
    with Wire(rows((0, [1]))) as wire:
        options = {"headers": {"X-Team": "shop"}, "dimensions": 1, "extra_body": {"task": "match"}}
        Embeddings(wire.url, "e", timeout=None, **options).embed(["tea"])
    (request,) = wire.requests
    assert request.headers["X-Team"] == "shop"
    assert request.body == {"model": "e", "input": ["tea"], "dimensions": 1, "task": "match"}
    with pytest.raises(TypeError, match="did you mean 'max_retries'"):
        Embeddings(max_retrys=1)
