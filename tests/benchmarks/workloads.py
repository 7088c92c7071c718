"""Seeded answers and cases for the speed benchmarks, and a way to time a whole process."""

import json
import os
import random
import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple

from tests.support import ROOT

WORDS = {
    "en": [
        "the",
        "order",
        "parcel",
        "refund",
        "invoice",
        "customer",
        "delivery",
        "will",
        "arrive",
        "within",
        "days",
        "after",
        "we",
        "receive",
        "your",
        "request",
        "please",
        "check",
        "account",
        "details",
        "payment",
        "was",
        "sent",
        "to",
        "warehouse",
        "and",
        "support",
        "team",
        "can",
        "help",
        "with",
        "label",
        "address",
        "courier",
        "tracking",
        "number",
        "for",
        "this",
        "item",
        "is",
        "on",
        "its",
        "way",
    ],
    "zh": [
        "订单",
        "包裹",
        "退款",
        "发票",
        "客户",
        "配送",
        "将在",
        "三天",
        "之内",
        "到达",
        "我们",
        "收到",
        "您的",
        "申请",
        "请",
        "查看",
        "账户",
        "详情",
        "付款",
        "已经",
        "发往",
        "仓库",
        "客服",
        "团队",
        "可以",
        "协助",
        "地址",
        "快递",
        "单号",
        "这件",
        "商品",
        "正在",
        "路上",
    ],
}
FORBIDDEN = {"en": ["guarantee", "lawsuit"], "zh": ["保证", "起诉"]}


def answer(dice, language, words):
    space, stop = (" ", ". ") if language == "en" else ("", "。")
    comma = ", " if language == "en" else "，"
    clauses = [space.join(dice.choices(WORDS[language], k=5)) for _ in range(words // 5)]
    sentences = map(comma.join, zip(clauses[::2], clauses[1::2]))
    return "".join(sentence.capitalize() + stop for sentence in sentences).strip()


def stored_cases(count, language="en"):
    """Answers of 50 words with three checks. One in ten fails, and one keyword is the case's own."""
    dice = random.Random(count)
    for number in range(count):
        order, topic = f"ORD-{number:05}", WORDS[language][3]
        yield {
            "case_id": f"case-{number}",
            "question": f"{order}?",
            "answer": f"{order if number % 10 else 'ORD'} {topic}: {answer(dice, language, 50)}",
            "expected_keywords": [order, topic],
            "forbidden_keywords": FORBIDDEN[language],
            "required_format": "paragraph",
        }


def write_cases(path, count, language="en"):
    path.write_text(json.dumps(list(stored_cases(count, language)), ensure_ascii=False), "utf-8")


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


# A child's peak memory starts from its parent's, so a small process does the measuring.
_MEASURE = """
import os, sys, time
began = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
_, status, usage = os.wait4(os.posix_spawn(sys.executable, sys.argv[1:], os.environ, file_actions=quiet), 0)
print(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, time.perf_counter() - began,
      usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


def costs(folder, commands, rounds, exits=(0,), **settings):
    """The median cost of each Python command. They take turns, after one round that warms caches."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("DSH_")}
    env.update(settings, PYTHONPATH=str(ROOT), PYTHONDONTWRITEBYTECODE="")
    measured = {command: [] for command in commands}
    for _ in range(rounds + 1):
        for command, results in measured.items():
            words = [sys.executable, "-S", "-c", _MEASURE, sys.executable, *command.split()]
            code, *figures = subprocess.check_output(words, cwd=folder, env=env).split()
            if int(code) not in exits:
                raise SystemExit(f"`python {command}` exited with {int(code)}")
            results.append([*map(float, figures)])
    return [Cost(*map(median, zip(*results[1:]))) for results in measured.values()]


def microseconds_each(function, inputs):
    began = time.process_time()
    for arguments in inputs:
        function(*arguments)
    return (time.process_time() - began) / len(inputs) * 1e6
