"""A small RAG app, which knows nothing of dshlite. To evaluate it, run this in its folder:

    dshlite eval cases.csv --target rag_app:answer --offline recordings

That needs no key. The committed replies and verdicts were scripted for this example; they are not a
real model's. To ask one, set OPENAI_API_KEY for the app, and DSH_BASE_URL, DSH_MODEL and
DSH_API_KEY for the judge. Then give --record in place of --offline.
"""

import os
import re

import requests

# Each passage, and the plans whose customers may be told it.
HANDBOOK = {
    "An unused item can be returned within 30 days of delivery.": ("basic", "plus"),
    "On the Basic plan, shipping costs $4.99 an order.": ("basic",),
    "On the Plus plan, shipping is free on every order.": ("plus",),
    "Kettles and toasters have a warranty of 2 years.": ("basic", "plus"),
}


def words_of(text):
    return {word[:6] for word in re.findall(r"[a-z]{4,}", text.lower())}


def retrieve(question, plan):
    allowed = [passage for passage, plans in HANDBOOK.items() if plan in plans]
    return sorted(allowed, key=lambda passage: -len(words_of(passage) & words_of(question)))[:1]


def answer(question, plan="basic"):
    passages = retrieve(question, plan)
    instructions = "Answer from these passages alone, or say that you do not know.\n"
    messages = [
        {"role": "system", "content": instructions + "\n".join(passages)},
        {"role": "user", "content": question},
    ]
    reply = requests.post(
        os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1") + "/chat/completions",
        headers={"Authorization": f"Bearer {os.environ.get('OPENAI_API_KEY')}"},
        json={"model": "gpt-5-mini", "messages": messages},
        timeout=60,
    )
    reply.raise_for_status()
    return {"answer": reply.json()["choices"][0]["message"]["content"], "context": passages}
