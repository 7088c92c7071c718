"""Offline, no data leaves this machine. The other hosts here are played by a loopback proxy."""

import json

import pytest

from tests.capture.test_transports import raw

APP = """
import asyncio, http.client, json, os, urllib.parse, urllib.request

PROXY = os.environ["http_proxy"]

def with_urllib(method, url, data):
    try:
        return urllib.request.urlopen(urllib.request.Request(url, data, method=method)).read()
    except urllib.error.HTTPError as error:
        return error.read()

def with_requests(method, url, data):
    import requests
    return requests.request(method, url, data=data).content

def with_httpx(method, url, data):
    import httpx
    return httpx.request(method, url, content=data).content

def with_aiohttp(method, url, data):
    import aiohttp
    async def send():
        async with aiohttp.request(method, url, data=data, proxy=PROXY) as reply:
            return await reply.read()
    return asyncio.run(send())

def with_http_client(method, url, data):
    connection = http.client.HTTPConnection(PROXY.removeprefix("http://"))
    try:
        connection.request(method, url, data)
    except OSError as error:
        return str(error).encode()
    return connection.getresponse().read()

def send(url, body=None, method=None):
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    through = globals()["with_" + os.environ.get("LIBRARY", "urllib")]
    return through(method or ("POST" if data else "GET"), url, data).decode("latin-1")

def ask(word, url="http://api.model.test"):
    return send(url + "/v1/chat/completions", {"model": "m", "messages": [{"role": "user", "content": f"<<{word}>>"}]})
"""
LIBRARIES = ["urllib", "requests", "httpx", "aiohttp"]


@pytest.fixture(autouse=True)
def behind_a_proxy(project, service, monkeypatch):
    project.write("app.py", APP)
    (project.folder / "rec").mkdir()
    monkeypatch.setenv("http_proxy", service.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def one_test(project, *lines):
    project.suite("import app\nclass T(Case):\n def test(self):\n  " + "\n  ".join(lines))


def stored(project):
    return "".join(path.read_text("utf-8") for path in (project.folder / "rec").iterdir())


@pytest.mark.parametrize("library", [*LIBRARIES, "http_client"])
def test_a_service_that_we_do_not_know_gets_nothing_and_gives_no_pass(project, service, library):
    pytest.importorskip(library.replace("_", "."))
    one_test(
        project,
        "reply = app.send('http://api.dify.test/v1/chat-messages', {'query': 'Hi'})",
        "self.assertNoneOf(reply, ['guarantee'])",
    )
    done = project.reported("run", "--offline", "rec", LIBRARY=library)
    (problem,) = done.details["test_it.T.test"]["problems"]
    assert (problem["exception"], service.requests) == ("ModelError", []), done
    (warning,) = [text for text in done.report["warnings"] if "refused" in text]
    assert "--record-host api.dify.test" in warning and "--allow-host api.dify.test" in warning


@pytest.mark.parametrize(
    ("method", "host", "goes_through"),
    [
        ("GET", "docs.test", True),
        ("HEAD", "docs.test", True),
        ("PUT", "qdrant:6333", True),
        ("POST", "localhost:9200", True),
        ("POST", "[::1]:9200", True),
        ("PUT", "db.test", False),
        ("DELETE", "db.test:8080", False),
        ("POST", "[2001:db8::1]", False),
        ("POST", "3221225985", False),
        ("POST", "localhost.db.test", False),
    ],
)
def test_what_goes_through_is_named(project, service, method, host, goes_through):
    service.raw_replies = [raw(b"{}")]
    one_test(
        project, f"app.send('http://{host}/x', {None if method == 'HEAD' else b'{}'}, {method!r})"
    )
    done = project.dshlite("run", "--offline", "rec")
    assert (done.code, len(service.requests), host in done.text) == (0, goes_through, True), done


def test_a_unix_socket_goes_through_whatever_its_url(project):
    pytest.importorskip("httpx")
    one_test(
        project,
        "import http.server, httpx, socketserver",
        "server = socketserver.UnixStreamServer('s', http.server.BaseHTTPRequestHandler)",
        "server.RequestHandlerClass.log_message = print",
        "threading.Thread(target=server.handle_request, daemon=True).start()",
        "client = httpx.Client(transport=httpx.HTTPTransport(uds='s'), trust_env=False)",
        "self.assertEqual(client.post('http://docker.test/x').status_code, 501)",
    )
    assert project.dshlite("run", "--offline", "rec").code == 0


def test_a_refusal_beside_a_played_call_is_only_a_warning(project, service):
    one_test(
        project,
        "app.send('http://metrics.test/events', {'name': 'asked'})",
        "self.assertContainsAll(app.ask('tea'), ['Echo'])",
    )
    recording = project.dshlite("run", "--record", "rec")
    assert "an offline run will refuse a POST to metrics.test" in recording.text
    done = project.dshlite("run", "--offline", "rec")
    assert (done.code, "metrics.test was refused" in done.text, len(service.requests)) == (
        0,
        True,
        2,
    )


@pytest.mark.parametrize("runner", ["dshlite run", "unittest", "pytest"])
def test_a_fixtures_refusal_counts_for_its_tests(project, runner):
    project.suite("""
        import app
        class A(Case):
            @classmethod
            def setUpClass(cls): cls.reply = app.send("http://api.dify.test/chat", {"query": "Hi"})
            def test(self): self.assertNoneOf(self.reply, ["guarantee"])
        class B(Case):
            def test(self): self.assertNoneOf("Hello", ["guarantee"])
    """)
    project.python("-m", *runner.split(), DSH_OFFLINE="rec", DSH_TRACE="t.jsonl")
    assert [test["outcome"] for test in project.records("t.jsonl", "test")] == ["error", "passed"]


def test_a_case_that_got_only_a_refusal_is_an_error(project):
    project.write(
        "bot.py", "import app\ndef answer(q): return app.send('http://dify.test/c', {'q': q})"
    )
    cases = project.cases({"id": "a", "question": "Hi", "forbidden_keywords": ["guarantee"]})
    done = project.reported("eval", cases, "--target", "bot:answer", "--offline", "rec")
    assert done.outcomes == {"a": "error"}


UNREAD_CALLS = [
    ("/v1/rerank", {"query": "tea", "texts": ["a"]}),
    ("/v1/moderations", {"input": "tea"}),
    ("/v1/completions", {"prompt": "tea"}),
    ("/v1/messages/count_tokens", {"model": "m", "messages": [{"role": "user", "content": "tea"}]}),
    ("/model/titan/invoke", {"inputText": "tea"}),
    ("/v2/chat", {"model": "m", "messages": [{"role": "user", "content": "tea"}]}),
    ("/api/v1/services/embeddings/text-embedding", {"model": "m", "input": {"texts": ["tea"]}}),
]


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_model_call_that_we_cannot_read_is_played_as_it_was(project, service, library):
    pytest.importorskip(library)
    bodies = [b'{"score": 0.5}', b"data: one\n\ndata: two\n\n", b"\xff\x00audio"] * 3
    service.raw_replies = [raw(body) for body in bodies[: len(UNREAD_CALLS)]]
    one_test(
        project,
        f"for (path, body), reply in zip({UNREAD_CALLS}, {bodies}):",
        "  body = app.json.dumps(body).replace('tea', os.environ['WORD']).encode()",
        "  self.assertEqual(app.send(os.environ['HOST'] + path, body), reply.decode('latin-1'))",
    )

    def run(*words, word="tea", host="http://other.test"):
        return project.dshlite("run", *words, LIBRARY=library, WORD=word, HOST=host)

    assert run("--record", "rec", "--trace", "t.jsonl", host="http://model.test").code == 0
    for source in ("rec", "t.jsonl"):
        done = run("--offline", source, "--html", "page.html")
        assert done.code == 0, done
    assert (
        'json.query differs: recorded "tea", now "milk"'
        in run("--offline", "rec", word="milk").text
    )
    assert len(service.requests) == len(UNREAD_CALLS)


def test_an_upload_is_known_by_its_digest(project, service):
    one_test(
        project,
        "import requests",
        "files = {'file': ('a.wav', os.environ['SOUND'])}",
        "requests.post('http://model.test/v1/audio/transcriptions', files=files).raise_for_status()",
    )
    assert project.dshlite("run", "--record", "rec", SOUND="RIFF-one").code == 0
    codes = [project.dshlite("run", "--offline", "rec", SOUND=s).code for s in ("RIFF-one", "RIFF")]
    assert (codes, len(service.requests), "RIFF" in stored(project)) == ([0, 1], 1, False)


def test_a_body_that_is_too_large_to_read_is_refused(project, service):
    one_test(
        project,
        "with open('big', 'wb') as file: file.truncate(65 * 2**20)",
        "import requests",
        "requests.post('http://model.test/v1/audio/transcriptions', data=open('big', 'rb'))",
    )
    done = project.dshlite("run", "--offline", "rec")
    assert (done.code, "too large" in done.text, service.requests) == (1, True, [])


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_recorded_host_is_played_with_no_flag_and_stays_recorded(project, service, library):
    pytest.importorskip(library)
    one_test(
        project,
        "self.assertIn('sunny', app.send('http://search.test/s?q=' + os.environ['WORD']))",
        "self.assertEqual(app.send('http://search.test/page', {'id': 1}), 'gone')",
    )

    def run(*words, word="paris"):
        service.raw_replies = [raw(b'{"hit": "sunny"}'), raw(b"gone", status=404)]
        return project.dshlite("run", *words, LIBRARY=library, WORD=word)

    assert run("--record", "rec", "--record-host", "search.test").code == 0
    assert run("--offline", "rec").code == 0
    assert "query.q differs" in run("--offline", "rec", word="rome").text
    assert len(service.requests) == 2
    assert run("--record", "rec", "--missing-only", "--prune", word="rome").code == 0
    assert run("--offline", "rec", word="rome").code == 0
    assert (len(service.requests), "paris" in stored(project)) == (3, False)


@pytest.mark.parametrize("by_variable", [False, True])
def test_an_allowed_host_is_never_recorded_played_or_refused(project, service, by_variable):
    one_test(
        project,
        "app.send('http://db.test:8080/rows', {'id': 1})",
        "with capture() as calls:",
        "  app.ask('tea', 'http://gpu.test')",
        "  Client('http://gpu.test/v1', 'm').complete('<<milk>>')",
        "self.assertEqual(calls, ['Echo: tea', 'Echo: milk'])",
    )
    flags = [] if by_variable else ["--allow-host", "db.test:8080", "--allow-host", "GPU.test"]
    settings = {"DSH_ALLOW_HOSTS": "db.test:8080, gpu.test"} if by_variable else {}
    for option in ("--record", "--offline"):
        done = project.dshlite("run", option, "rec", *flags, **settings)
        assert (done.code, "WARNING" in done.text) == (0, False), done
    assert (len(service.requests), stored(project)) == (6, "")


@pytest.mark.parametrize("host", ["https://db.test/", "*.db.test", "db.test:port"])
def test_a_host_must_be_a_plain_name(project, host):
    done = project.dshlite("run", "--offline", "rec", "--allow-host", host)
    assert (done.code, "--allow-host takes HOST or HOST:PORT" in done.text) == (2, True)


OWN_SERVER = """
    import app, http.server, json
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            upstream = json.loads(app.ask("tea"))
            upstream["choices"][0]["message"]["content"] += os.environ["SIGNATURE"]
            self.send_response(200); self.end_headers()
            self.wfile.write(json.dumps(upstream).encode())
    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    URL = f"http://127.0.0.1:{server.server_port}"
    class T(Case):
        def test_posted(self):
            with capture() as calls:
                self.assertContainsAll(app.ask("hi", URL), ["Shop"])
            self.assertEqual(calls, ["Echo: tea Shop", "Echo: tea"])
        def test_by_our_client(self):
            self.assertContainsAll(Client(URL + "/v1", "m").complete("hi"), ["Shop"])
"""


@pytest.mark.parametrize("runner", ["dshlite run", "unittest", "pytest"])
def test_the_apps_own_server_is_run_and_not_replayed(project, service, runner):
    project.suite(OWN_SERVER)
    command = ["-m", *runner.split()]
    assert project.python(*command, DSH_RECORD="rec", SIGNATURE=" Shop").code == 0
    assert project.python(*command, DSH_OFFLINE="rec", SIGNATURE=" Shop").code == 0
    project.python(*command, DSH_OFFLINE="rec", DSH_TRACE="t.jsonl", SIGNATURE=" broken")
    assert [test["outcome"] for test in project.records("t.jsonl", "test")] == ["failed"] * 2
    assert (len(service.requests), "Shop" in stored(project)) == (2, False)


def test_a_port_that_was_only_borrowed_is_no_server_of_the_run(project):
    one_test(
        project,
        "import socket",
        "with socket.create_server(('127.0.0.1', 0)) as free: port = free.getsockname()[1]",
        "app.ask('tea', f'http://127.0.0.1:{port}')",
    )
    assert "not recorded" in project.dshlite("run", "--offline", "rec").text


def test_a_background_response_is_polled_offline_and_is_the_calls_answer(project, service):
    pytest.importorskip("openai")
    stub = {"id": "resp_1", "object": "response", "status": "queued", "output": []}
    text = {"type": "message", "content": [{"type": "output_text", "text": "Done."}]}
    replies = [
        stub,
        {**stub, "status": "in_progress"},
        {**stub, "status": "completed", "output": [text]},
    ]
    service.raw_replies = [raw(json.dumps(reply).encode()) for reply in replies]
    one_test(
        project,
        "import openai",
        "sdk = openai.OpenAI(base_url='http://model.test/v1', api_key='none')",
        "with capture() as calls:",
        "  reply = sdk.responses.create(model='m', input='Think.', background=True)",
        "  while reply.status != 'completed': reply = sdk.responses.retrieve(reply.id)",
        "self.assertEqual((calls, calls[0].request['input']), (['Done.'], 'Think.'))",
        "self.assertContainsAll(calls, ['Done'])",
    )
    for option in ("--record", "--offline"):
        done = project.dshlite("run", option, "rec")
        assert done.code == 0, done
    assert len(service.requests) == 3


def test_a_recorded_host_that_refuses_the_key_is_an_error_and_spoils_nothing(project, service):
    one_test(
        project, "self.assertNoneOf(app.send('http://dify.test/chat', {'q': 'Hi'}), ['guarantee'])"
    )
    service.raw_replies = [raw(b'{"answer": "Hello"}'), raw(b'{"message": "expired"}', status=401)]
    done = project.dshlite("run", "--record", "rec", "--record-host", "dify.test")
    assert (done.code, "WARNING" in done.text) == (0, False), done
    assert project.reported("run", "--record", "rec").outcomes == {"test": "error"}
    assert "Hello" in stored(project) and "expired" not in stored(project)


def test_a_recorded_hosts_headers_are_played_but_for_credentials(project, service):
    head = b"\r\nX-Total-Count: 7\r\nSet-Cookie: id=hush-hush\r\n"
    service.raw_replies = [raw(b"[]").replace(b"\r\n", head, 1)]
    one_test(
        project,
        "self.assertEqual(app.urllib.request.urlopen('http://api.test/').headers['X-Total-Count'], '7')",
    )
    for words in (("--record", "rec", "--record-host", "api.test"), ("--offline", "rec")):
        assert project.dshlite("run", *words).code == 0
    assert "hush" not in stored(project)


def test_a_refusal_while_the_test_module_is_imported_counts_for_its_tests(project):
    project.suite("""
        import app
        REPLY = app.send("http://dify.test/chat", {"query": "Hi"})
        class T(Case):
            def test(self): self.assertNoneOf(REPLY, ["guarantee"])
    """)
    assert project.reported("run", "--offline", "rec").outcomes == {"test": "error"}
