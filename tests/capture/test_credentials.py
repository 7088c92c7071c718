"""No credential in a body is stored or printed, and none counts in the match."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import redaction
from tests.capture.test_offline import behind_a_proxy, one_test, stored  # noqa: F401
from tests.capture.test_transports import raw

ASKED = [{"role": "user", "content": "<<tea>>"}]
SIGNED = [
    "https://b.s3.amazonaws.com/a.png?X-Amz-Credential=AKIA{0}%2F2027&X-Amz-Date=2027{0}&X-Amz-Signature={0}",
    "https://a.blob.core.windows.net/a.png?se=2027-{0}&sp=r&sig={0}%3D",
    "https://b.oss-cn-hangzhou.aliyuncs.com/a.png?Expires={0}&OSSAccessKeyId={0}&Signature={0}",
    "https://storage.test/a.png?alt=media&token={0}-0123456789abcdef",
]
MCP = {"type": "mcp", "server_url": "https://mcp.test/sse?api_key={0}", "authorization": "a-{0}"}
AZURE = {"index_name": "faq", "authentication": {"type": "api_key", "key": "{0}"}}
BODIES = {
    "/v1/responses": {"input": "<<tea>>", "tools": [{**MCP, "headers": {"X-Custom": "h-{0}"}}]},
    "/v1/messages": {
        "messages": ASKED,
        "mcp_servers": [{"name": "a", "authorization_token": "{0}"}],
    },
    "/v1/chat/completions": {"messages": ASKED, "data_sources": [{"parameters": AZURE}]},
    "/signed/chat/completions": {
        "messages": [{"role": "user", "content": "<<tea>> " + " ".join(SIGNED)}]
    },
    "/v1/responses/input_tokens": {
        "input": "tea",
        "tools": [{**MCP, "headers": {"X-Custom": "h-{0}"}}],
    },
    "/v1/scrape": {
        "query": "tea",
        "url": "https://jo:{0}@a.test/?access_token={0}-0123456789abcdef",
    },
    "/v2/rerank": {"query": "tea", "store": {"api_key": "{0}", "password": "p-{0}"}},
}


def everything_written(project, *runs):
    files = [
        path for path in project.folder.rglob("*") if path.suffix in (".json", ".jsonl", ".html")
    ]
    return "".join([*(done.text for done in runs), *(path.read_text("utf-8") for path in files)])


@pytest.mark.parametrize("path", BODIES)
def test_a_credential_is_masked_and_kept_out_of_the_match(project, service, path):
    body = json.dumps({"model": "m", **BODIES[path]})
    one_test(
        project,
        f"body = {body!r}.replace('{{0}}', os.environ['VALUE']).replace('tea', os.environ['WORD'])",
        f"app.send('http://model.test{path}', body.encode())",
    )
    runs = [
        project.dshlite("run", "--record", "rec", VALUE="hush-hush-one", WORD="tea"),
        project.dshlite("run", "--offline", "rec", VALUE="hush-hush-two", WORD="tea"),
        project.dshlite(
            "run", "--offline", "rec", "--html", "a.html", VALUE="hush-hush-3", WORD="milk"
        ),
    ]
    assert [done.code for done in runs] == [0, 0, 1], runs
    assert b"hush-hush-one" in service.requests[0].data
    assert "hush" not in everything_written(project, *runs)


def test_a_run_that_has_no_credential_still_matches(project):
    one_test(
        project,
        "tool = {'type': 'mcp', **app.json.loads(os.environ['FIELDS'])}",
        "app.send('http://model.test/v1/responses', {'model': 'm', 'input': '<<a>>', 'tools': [tool]})",
    )
    full = '{"authorization": "hush-hush", "headers": {"X-Key": "hush-hush"}}'
    assert project.dshlite("run", "--record", "rec", FIELDS=full).code == 0
    for fields in ("{}", '{"authorization": null, "headers": {}}'):
        assert project.dshlite("run", "--offline", "rec", FIELDS=fields).code == 0


@pytest.mark.parametrize(
    "fields",
    [
        {
            "messages": [
                {
                    "role": "assistant",
                    "content": [{"type": "tool_use", "input": {"issue_key": "WORD"}}],
                },
                *ASKED,
            ]
        },
        {"tools": [{"parameters": {"properties": {}, "default": {"api_key": "WORD"}}}]},
        {"tools": [{"filters": {"type": "eq", "key": "WORD", "value": "a"}}]},
        {"prompt": {"id": "p", "variables": {"issue_key": "WORD"}}},
        {"messages": [{"role": "user", "content": "<<a>> https://a.test/x?id=WORD&sig=abcdefgh"}]},
    ],
)
def test_data_under_such_a_name_is_kept_and_counts(project, fields):
    body = json.dumps({"model": "m", "messages": ASKED, **fields})
    one_test(
        project,
        f"app.send('http://model.test/v1/messages', {body!r}.replace('WORD', os.environ['WORD']).encode())",
    )
    assert project.dshlite("run", "--record", "rec", WORD="SHOP-10421").code == 0
    assert "SHOP-10421" in stored(project)
    assert project.dshlite("run", "--offline", "rec", WORD="SHOP-10422").code == 1


def test_a_recorded_hosts_forms_and_replies_are_masked_and_a_login_is_left_out(project, service):
    service.raw_replies = [
        raw(b'{"token_type": "bearer", "access_token": "hush-hush-1"}'),
        raw(b'{"user": {"access_token": "hush-hush-2", "issue_key": "SHOP-10421"}}'),
        raw(b'data: {"client_secret": "hush-hush-3"}'),
    ]
    one_test(
        project,
        "app.send('http://api.test/token', b'grant_type=client_credentials&assertion=hush-hush-4')",
        "self.assertIn('SHOP-10421', app.send('http://api.test/me', b'user=jo&password=hush-hush-5'))",
        "app.send('http://jo:hush-hush-6@api.test/s?key=hush-hush-hush-7&issue_key=SHOP-10422')",
    )
    recording = project.dshlite("run", "--record", "rec", "--record-host", "api.test")
    offline = project.dshlite("run", "--offline", "rec")
    assert (recording.code, offline.code, len(service.requests)) == (0, 0, 3), (recording, offline)
    assert "a login is never recorded" in recording.text
    assert "hush" not in everything_written(project, recording, offline)
    assert "SHOP-10422" in stored(project) and "/token" not in stored(project)


def test_recording_again_takes_a_credential_out_of_an_earlier_file(project, service):
    one_test(
        project,
        f"app.send('http://model.test/v1/messages', {{'model': 'm', **{BODIES['/v1/messages']}}})",
    )
    project.dshlite("run", "--record", "rec")
    (file,) = (project.folder / "rec").iterdir()
    file.write_text(
        file.read_text().replace("[redacted]", "hush-hush").replace('"version": 3', '"version": 2')
    )
    assert project.dshlite("run", "--offline", "rec").code == 0
    assert project.dshlite("run", "--record", "rec", "--missing-only").code == 0
    assert ("hush" in stored(project), len(service.requests)) == (False, 1)


def test_each_of_many_secrets_is_masked_whole_or_cut(project):
    script = """
        from dshlite.redaction import keep_secret, redact
        secrets = [f"{number:05}-token-of-one-request-{number:05}" for number in range(500)]
        for secret in secrets: keep_secret(secret)
        for secret in secrets[::50]:
            print(redact(f"a {secret}, {secret[:12]}… …{secret[-9:]} z"))
    """
    lines = project.python(project.write("it.py", script)).text.splitlines()
    assert set(lines) == {"a [redacted], [redacted]… …[redacted] z"}


@given(
    st.lists(
        st.sampled_from(
            ["qz-secret", "qz-secret-longer", "longer-qz-x", " ", "qz", "?sig=qz-sign-0"]
        )
    )
)
def test_masking_leaves_no_secret_and_changes_nothing_a_second_time(parts):
    secrets = ["qz-secret", "qz-secret-longer", "longer-qz-x"]
    for secret in secrets:
        redaction.keep_secret(secret)
    masked = redaction.redact("".join(parts))
    assert not any(secret in masked for secret in [*secrets, "qz-sign-0"])
    assert redaction.redact(masked) == masked


def test_a_presigned_download_and_a_bare_token_are_not_stored(project, service):
    service.raw_replies = [raw(b"page"), raw(b"eyJhush.hush-hush.hush-hush")]
    url = SIGNED[0].replace("https", "http").replace("amazonaws.com", "test")
    one_test(
        project,
        f"app.send({url!r}.format(os.environ['VALUE']))",
        "app.send('http://b.s3.test/issue', b'.')",
    )
    recording = project.dshlite(
        "run", "--record", "rec", "--record-host", "b.s3.test", VALUE="hush-one"
    )
    assert project.dshlite("run", "--offline", "rec", VALUE="hush-two").code == 0
    assert "hush" not in everything_written(project, recording)


def test_a_tools_key_from_a_variable_is_masked_in_its_path_and_under_any_name(project, service):
    service.raw_replies = [raw(b"{}")] * 3
    one_test(
        project,
        "app.send(f'http://api.test/bot{os.environ[\"BOT_TOKEN\"]}/send', b'.')",
        "app.send(os.environ['CHAT_WEBHOOK_URL'], b'.')",
        "app.send('http://api.test/search', {'key': os.environ['SEARCH_KEY']})",
    )

    def keys(word):
        return {
            "BOT_TOKEN": f"12345678:hush-{word}-hush",
            "CHAT_WEBHOOK_URL": f"http://api.test/hook/hush-hush-{word}-hush",
            "SEARCH_KEY": f"{word}-hush-hush-hush",
        }

    recording = project.dshlite(
        "run", "--record", "rec", "--record-host", "api.test", **keys("one")
    )
    offline = project.dshlite("run", "--offline", "rec", **keys("two"))
    assert (recording.code, offline.code, len(service.requests)) == (0, 0, 3), (recording, offline)
    assert "hush" not in everything_written(project, recording, offline)


def test_a_tools_data_is_not_taken_for_a_credential(project, service):
    service.raw_replies = [raw(b'{"prior_authorization": "approved", "password": "expired"}')]
    one_test(
        project,
        "self.assertIn('approved', app.send('http://api.test/?key=' + os.environ['FILE']))",
        "self.assertIn('Echo: expired', app.ask('expired'))",
    )
    assert (
        project.dshlite(
            "run", "--record", "rec", "--record-host", "api.test", FILE="reports/2026/a.pdf"
        ).code
        == 0
    )
    codes = [
        project.dshlite("run", "--offline", "rec", FILE=f"reports/2026/{name}.pdf").code
        for name in "ab"
    ]
    assert codes == [0, 1]
