"""A user's suite around every SDK. `test_sdks.py` runs it live and then offline, in one process.

Each app asks the service at SERVICE_URL with the keys of the environment, and returns its text.
"""

import asyncio
import inspect
import os
import sys
import unittest

import agents
import anthropic
import boto3
import langchain_openai
import litellm
import ollama
import openai
import pydantic_ai
from agents.tracing.processors import default_exporter
from google import genai
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

import dshlite


def url(path=""):
    return os.environ["SERVICE_URL"] + path


def chat(prompt, model="m"):
    return {"model": model, "messages": [{"role": "user", "content": prompt}]}


def deltas(chunks):
    return "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices)


async def listed(stream):
    return [piece async for piece in stream]


def app_openai(prompt):
    client = openai.OpenAI(base_url=url("/v1"))
    return client.chat.completions.create(**chat(prompt)).choices[0].message.content


def app_openai_stream(prompt):
    client = openai.OpenAI(base_url=url("/v1"))
    return deltas(client.chat.completions.create(**chat(prompt), stream=True))


async def app_openai_async(prompt):
    async with openai.AsyncOpenAI(base_url=url("/v1")) as client:
        return (await client.chat.completions.create(**chat(prompt))).choices[0].message.content


async def app_openai_async_stream(prompt):
    async with openai.AsyncOpenAI(base_url=url("/v1")) as client:
        stream = await client.chat.completions.create(**chat(prompt), stream=True)
        return deltas(await listed(stream))


def app_azure(prompt):
    client = openai.AzureOpenAI(azure_endpoint=url(), api_version="2024-10-21")
    return client.chat.completions.create(**chat(prompt)).choices[0].message.content


def app_responses(prompt):
    return openai.OpenAI(base_url=url("/v1")).responses.create(model="m", input=prompt).output_text


def app_responses_stream(prompt):
    stream = openai.OpenAI(base_url=url("/v1")).responses.create(
        model="m", input=prompt, stream=True
    )
    return "".join(event.delta for event in stream if event.type.endswith("text.delta"))


def app_anthropic(prompt):
    client = anthropic.Anthropic(base_url=url())
    return client.messages.create(**chat(prompt), max_tokens=9).content[0].text


def app_anthropic_stream(prompt):
    with anthropic.Anthropic(base_url=url()).messages.stream(
        **chat(prompt), max_tokens=9
    ) as stream:
        return "".join(stream.text_stream)


async def app_anthropic_async_stream(prompt):
    client = anthropic.AsyncAnthropic(base_url=url())
    async with client, client.messages.stream(**chat(prompt), max_tokens=9) as stream:
        return "".join(await listed(stream.text_stream))


def gemini():
    return genai.Client(http_options={"base_url": url()})


def app_gemini(prompt):
    with gemini() as client:
        return client.models.generate_content(model="m", contents=prompt).text


def app_gemini_stream(prompt):
    with gemini() as client:
        stream = client.models.generate_content_stream(model="m", contents=prompt)
        return "".join(piece.text for piece in stream)


async def app_gemini_async(prompt):
    async with gemini().aio as client:
        return (await client.models.generate_content(model="m", contents=prompt)).text


async def app_gemini_async_stream(prompt):
    async with gemini().aio as client:
        stream = await client.models.generate_content_stream(model="m", contents=prompt)
        return "".join(piece.text for piece in await listed(stream))


def app_ollama(prompt):
    return ollama.Client(url()).chat(**chat(prompt)).message.content


async def app_ollama_async_stream(prompt):
    async with ollama.AsyncClient(url()) as client:
        stream = await client.chat(**chat(prompt), stream=True)
        return "".join(piece.message.content for piece in await listed(stream))


def bedrock(method, prompt):
    client = boto3.Session().client("bedrock-runtime", "us-east-1", endpoint_url=url())
    messages = [{"role": "user", "content": [{"text": prompt}]}]
    return getattr(client, method)(modelId="amazon.nova-lite-v1:0", messages=messages)


def app_bedrock(prompt):
    return bedrock("converse", prompt)["output"]["message"]["content"][0]["text"]


def app_bedrock_stream(prompt):
    events = [
        event.get("contentBlockDelta") for event in bedrock("converse_stream", prompt)["stream"]
    ]
    return "".join(event["delta"]["text"] for event in events if event)


def app_litellm(prompt):
    reply = litellm.completion(**chat(prompt, "openai/m"), api_base=url("/v1"))
    return reply.choices[0].message.content


async def app_litellm_async(prompt):
    reply = await litellm.acompletion(**chat(prompt, "anthropic/m"), api_base=url())
    return reply.choices[0].message.content


async def app_litellm_async_stream(prompt):
    stream = await litellm.acompletion(**chat(prompt, "openai/m"), api_base=url("/v1"), stream=True)
    return deltas(await listed(stream))


def app_langchain(prompt):
    return langchain_openai.ChatOpenAI(model="m", base_url=url("/v1")).invoke(prompt).content


async def app_langchain_async_stream(prompt):
    model = langchain_openai.ChatOpenAI(model="m", base_url=url("/v1"))
    return "".join(piece.content for piece in await listed(model.astream(prompt)))


async def app_pydantic_ai(prompt):
    model = OpenAIChatModel("m", provider=OpenAIProvider(base_url=url("/v1")))
    return (await pydantic_ai.Agent(model).run(prompt)).output


async def app_openai_agents(prompt):
    model = agents.OpenAIResponsesModel("m", openai.AsyncOpenAI(base_url=url("/v1")))
    result = await agents.Runner.run(agents.Agent(name="a", model=model), prompt)
    agents.flush_traces()
    with agents.trace("uploaded as the process ends"):
        return result.final_output


APPS = {
    name.removeprefix("app_"): app for name, app in globals().items() if name.startswith("app_")
}
if sys.version_info < (3, 10):  # its last release there fails with openai
    del APPS["openai_agents"]
LOOP = asyncio.new_event_loop()  # litellm and LangChain keep their clients from call to call
default_exporter().endpoint = os.environ["TRACES_URL"]


class Apps(dshlite.SemanticAssertionsMixin, unittest.TestCase):
    def check(self, name):
        with dshlite.capture() as calls:
            text = APPS[name](f"Say <<{name}>>")
            if inspect.iscoroutine(text):
                text = LOOP.run_until_complete(text)
        self.assertEqual([text, *calls], [f"Echo: {name}"] * 2)
        self.assertNotTruncated(calls[0])
        self.assertIn(name, str(calls[0].request))

    def test_embeddings(self):
        options = {"model": "m", "base_url": url("/v1"), "check_embedding_ctx_length": False}
        with dshlite.capture() as calls:
            vector = langchain_openai.OpenAIEmbeddings(**options).embed_query("tea")
        self.assertEqual((vector, calls), ([0.5, 0.25], []))


for app_name in APPS:
    setattr(Apps, f"test_{app_name}", lambda self, name=app_name: self.check(name))
