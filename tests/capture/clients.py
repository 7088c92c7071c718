"""One way to post for each HTTP library. Each returns the reply's status and its whole body."""

import asyncio
import json
import urllib.error
import urllib.request

import pytest
import requests
import urllib3


def chat(word, **fields):
    return json.dumps(
        {"model": "m", "messages": [{"role": "user", "content": f"<<{word}>>"}], **fields}
    ).encode()


def with_requests(url, body, headers=None):
    reply = requests.post(url, data=body, headers=headers)
    return reply.status_code, reply.content


def with_urllib3(url, body, headers=None):
    with urllib3.PoolManager() as pool:
        reply = pool.request("POST", url, body=body, headers=headers, retries=False)
    return reply.status, reply.data


def with_urllib(url, body, headers=None):
    try:
        reply = urllib.request.urlopen(urllib.request.Request(url, body, headers or {}))
    except urllib.error.HTTPError as error:
        reply = error
    with reply:
        return reply.status, reply.read()


def with_httpx(url, body, headers=None):
    reply = pytest.importorskip("httpx").post(url, content=body, headers=headers, verify=False)
    return reply.status_code, reply.content


async def slowly(body):
    for piece in body:
        yield piece


def for_async(body):
    return body if isinstance(body, bytes) else slowly(body)


def with_httpx2_async(url, body, headers=None):
    async def post():
        async with pytest.importorskip("httpx2").AsyncClient(verify=False) as client:
            reply = await client.post(url, content=for_async(body), headers=headers)
        return reply.status_code, reply.content

    return asyncio.run(post())


def with_aiohttp(url, body, headers=None):
    async def post():
        session = pytest.importorskip("aiohttp").ClientSession()
        async with session, session.post(url, data=for_async(body), headers=headers) as reply:
            return reply.status, await reply.read()

    return asyncio.run(post())


CLIENTS = [with_requests, with_urllib3, with_urllib, with_httpx, with_httpx2_async, with_aiohttp]
each_client = pytest.mark.parametrize("post", CLIENTS, ids=lambda post: post.__name__)


def ask(service, word):
    """An app: it returns the reply's text."""
    _, body = with_urllib(service.chat_url, chat(word))
    return json.loads(body)["choices"][0]["message"]["content"]
