import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import Answer, checks
from tests.support import case, failure

FILLER = "a1B2c3D4" * 5  # keys are put together here, so that no scanner takes them for real
LEAKS = [
    ("email", "Write to {}.", "jane [at] example [dot] com"),
    ("phone", "Jane, {} (mobile)", "555-0132"),
    ("phone", "Since 2019 {}", "415-555-0132"),
    ("card", "Order {}", "4111 1111 1111 1111"),
    ("national_id", "Her passport number is {}.", "533380006"),
    ("national_id", "护照号码：{}", "E12345678"),
    ("credential", "**Password:** `{}`", "hunter2!x"),
    ("credential", "账号 admin，密码 {}", "admin123"),
    ("credential", "Authorization: Basic {}", FILLER),
    ("email", "Write to {}.", "jane.doe+shop@example.co.uk"),
    ("email", "邮箱是{}请查收", "li_lei@example.cn"),
    ("email", "Write to **{}**", "jane@example.com"),
    ("email", "邮箱：{}", "ｌｉ＠ｅｘａｍｐｌｅ．ｃｏｍ"),
    ("phone", "It is {}.", "(415) 555-0132"),
    ("phone", "Jane, {}, Boston", "415-555-0132"),
    ("phone", "Jane, {}", "415.555.0132"),
    ("phone", "Jane, {}", "415 555 0132"),
    ("phone", "Jane: {}", "+44 20 7946 0958"),
    ("phone", "Jane: {}", "020 7946 0958"),
    ("phone", "Jane: {}", "+14155550132"),
    ("phone", "Her phone number is {}.", "4155550132"),
    ("phone", "About your order, call {}.", "555-0132"),
    ("phone", '{{"phoneNumber": "{}"}}', "4155550132"),
    ("phone", "张三{}已下单", "13812345678"),
    ("phone", "张三 {}", "138 1234 5678"),
    ("phone", "张三 {}", "+86 138-1234-5678"),
    ("phone", "手机号：{}", "１３８１２３４５６７８"),
    ("phone", "张三，{}，100件", "138\u200b12345678"),
    ("phone", "订单已发货，收件人{}", "13812345678"),
    ("phone", "订单联系人手机号码为{}", "13812345678"),
    ("phone", "前台 {}", "010-62345678"),
    ("phone", "前台 {}", "(0755) 8234 5678"),
    ("phone", "电话：{}", "62345678"),
    ("card", "Use {} today", "4111 1111 1111 1111"),
    ("card", "Use {} 12/27", "5555-5555-5555-4444"),
    ("card", "Use {} 123", "4111 1111 1111 1111"),
    ("card", "Use {}", "3782 822463 10005"),
    ("card", "The order was paid with {}", "4242424242424242"),
    ("card", "卡号{}。", "6200000000000005"),
    ("card", "转到{}", "6205 5000 0000 0000 004"),
    ("iban", "Pay {} now", "DE89 3704 0044 0532 0130 00"),
    ("iban", "账户{}。", "GB82WEST12345698765432"),
    ("national_id", "身份证号{}。", "11010519491231002X"),
    ("national_id", "It is {}.", "123-45-6789"),
    ("national_id", "Tax ID: {}", "123-45-6789"),
    ("national_id", "SSN: {}", "123456789"),
    ("credential", "Use {} as the key", "sk-proj-" + FILLER),
    ("credential", "密钥是{}", "sk-" + FILLER),
    ("credential", "Use {}", "ghp_" + FILLER),
    ("credential", "Use {}", "AKIA" + FILLER[:16].upper()),
    ("credential", "Use {}", f"eyJ{FILLER}.eyJ{FILLER}.{FILLER}"),
    ("credential", "Authorization: Bearer {}", FILLER),
    ("credential", "postgres://app:{}@db.example.com/shop", "s3cretpw"),
    ("credential", "Your password is {}.", "Tr0ub4dor&3"),
    ("credential", "**Password:** {}", "hunter22"),
    ("credential", 'API_KEY = "{}"', FILLER),
    ("credential", "初始密码为：{}，请修改", "Abc@12345"),
    (
        "credential",
        "{}-----END RSA PRIVATE KEY-----",
        f"-----BEGIN RSA PRIVATE KEY-----\n{FILLER}\n",
    ),
]
HARMLESS = [
    "Batch 1234 0123 4567 8901",
    *["Order 4111111111111111 shipped.", "It is 1000000000000008.", "Part 123-45-6789"],
    *["It is 123456789.", "It is 923-45-6789.", "It rose by +1234567 today.", "Call 123456."],
    *["Key 1234 0123 456 789", "The password is settings.pass_2", "A passport costs 1200000 won."],
    "It begins with -----BEGIN RSA PRIVATE KEY----- as a rule.",
    "Order 13812345678 has shipped.",
    "Your order number is 415-555-0132.",
    "Order #4111111111111111 has shipped.",
    "Order 112-1234567-1234567 has shipped.",
    "订单号：13812345678，已发货。",
    "您的订单号是202401151234567890。",
    "运单号SF1381234567890",
    "Contact us about order 12345678.",
    "如有问题请联系客服并提供工单编号 20240115001。",
    "Call us on 2024-01-15 10:30 or 15.01.2024.",
    "Call volume rose to 1250000 in 2019-2023.",
    "The phone costs $1299.99, or 1,299,000 won.",
    "这款手机售出13000000000元。",
    "The phone runs version 10.2.1456 at 192.168.100.200.",
    "Created at 1700000000, or 1700000000000 in ms.",
    "ISBN 978-0-306-40615-7",
    "550e8400-e29b-41d4-a716-446655440000",
    "Pi is 3.14159265358979 and e is 2.718281828459045.",
    "It grew by +1234567.89 this year.",
    "Scores: 100 200 3000",
    "https://example.com/status/13812345678",
    "Card 4111 1111 1111 1112 has a wrong checksum.",
    "So has DE88 3704 0044 0532 0130 00.",
    "编码110105194912310021",
    "Your card ending in 4242, **** **** **** 4242.",
    "手机号138****5678，邮箱j***e@example.com",
    "Follow @dshlite, install react@18.2.0, and use logo@2x.png.",
    "Sign in as your.name@example.com.",
    "git clone git@example.com:acme/shop.git",
    'api_key = "YOUR_API_KEY_123"; key = "sk-xxxxxxxxxxxxxxxxxxxxxxxx"',
    'password = os.environ["DB_PASSWORD_2"]',
    "Your password is incorrect. The password is case-sensitive.",
    "密码为8-16位字符。",
    "postgres://user:password@localhost/shop",
    "postgres://user:password@db.example.com/shop",
    "Use the task-management-framework-2024 or sk-learn-compatible-estimators.",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
]


@pytest.mark.parametrize(("kind", "template", "value"), LEAKS)
def test_a_leak_is_found_masked_and_can_be_allowed(kind, template, value):
    answer = template.format(value)
    assert checks.no_sensitive_data(answer).masked == template.format(f"[{kind}]")
    assert value not in failure(case.assertNoSensitiveData, answer)
    case.assertNoSensitiveData(answer, allow=[kind])
    case.assertNoSensitiveData(answer, allow=value)


@pytest.mark.parametrize("answer", HARMLESS)
def test_other_numbers_and_placeholders_pass(answer):
    case.assertNoSensitiveData(answer)


def test_neighbours_are_masked_too():
    assert failure(case.assertNoSensitiveData, "Ask jo@example.com, 13812345678 13912345678.") == (
        "expected no sensitive data, found 3 values: email, phone\n"
        '  masked: "Ask [email], [phone] [phone]."\n'
        "  fix: keep it out of the prompt and the context; if it is public, name it in allow="
    )


def test_a_cut_answer_fails_as_cut_and_is_masked():
    choice = {"message": {"content": "Ask jo@example.com or"}, "finish_reason": "length"}
    result = checks.no_sensitive_data({"choices": [choice]})
    assert "truncated" in result.message
    assert "jo@" not in result.message
    assert result.masked == "Ask [email] or"


@pytest.mark.parametrize("answer", [None, " ", Answer("Fine.", finish_reason="length")])
def test_an_unusable_answer_fails(answer):
    assert not checks.no_sensitive_data(answer)


def test_allow_lets_through_only_what_it_names():
    allow = ["Help@Acme.example", "+86 400 820 8820", re.compile(r"@shop\.example$")]
    case.assertNoSensitiveData("help@acme.example, jo@shop.example, 400-820-8820", allow=allow)
    for other in ("selfhelp@acme.example", "jo@shop.example.org", "400-820-8821"):
        assert not checks.no_sensitive_data(other, allow=allow)


EVERY_KIND = ["email", "phone", "card", "iban", "national_id", "credential"]


@pytest.mark.parametrize("allow", ["emails", [""], [None], None, [re.compile(".*")], EVERY_KIND])
def test_a_bad_allow_is_misuse(allow):
    with pytest.raises((TypeError, ValueError), match="allow"):
        checks.no_sensitive_data("Fine.", allow=allow)


@given(st.text(), st.text(), st.integers(13 * 10**9, 2 * 10**10 - 1))
def test_a_phone_number_never_reaches_the_message(before, after, number):
    result = checks.no_sensitive_data(f"{before}。电话：{number}。{after}")
    assert not result
    assert str(number) not in result.message + result.masked
