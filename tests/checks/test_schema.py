import datetime
import json
from types import SimpleNamespace

import jsonschema
import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import checks
from tests.benchmarks.accuracy_schema import outcomes
from tests.checks.test_format_json import VALUES
from tests.support import case, failure, needs_shared

ORDER = {
    "type": "object",
    "required": ["id", "items"],
    "additionalProperties": False,
    "properties": {
        "id": {"type": "string"},
        "状态": {"enum": ["已发货", "已取消"]},
        "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        "items": {"items": {"properties": {"count": {"type": "integer", "minimum": 1}}}},
    },
}


def fits(value, schema):
    return checks.format(json.dumps(value), "json", schema=schema).passed


@needs_shared
def test_the_conformance_suite_has_no_wrong_verdict():
    results = list(outcomes())
    assert sum(not special and outcome == "right" for _, special, outcome in results) == 1009
    assert [name for name, _, outcome in results if outcome == "wrong"] == []


def test_each_fault_is_named_with_its_path():
    answer = '{"状态": "未知", "note": 3, "items": [{"count": 1}, {"count": true}], "x y": 0}'
    assert failure(case.assertFormat, answer, "json", schema=ORDER) == (
        "expected JSON that fits the schema, found 5 faults\n"
        "  $: expected the key 'id', found only '状态', 'note', 'items', 'x y'\n"
        '  $.状态: expected one of "已发货", "已取消", found "未知"\n'
        "  $.note: expected string or null, found 3\n"
        "  $.items[1].count: expected integer, found true\n"
        "  $['x y']: expected no such key or item, found 0\n"
        "  fix: give the model the schema, or correct the schema"
    )


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"const": 1}, 1.0, True),
        ({"uniqueItems": True}, [0, False], [{"a": 1, "b": 2}, {"b": 2, "a": 1.0}]),
        ({"multipleOf": 0.01}, 19.99, 19.991),
        ({"pattern": "^a$"}, "a", "a\n"),
        ({"pattern": r"^\d\w$"}, "1a", "１a"),
        ({"pattern": r"^\w$"}, "a", "茶"),
        ({"pattern": r"^\s[\s]$"}, "\u3000\ufeff", "\x1c "),
        ({"pattern": r"^[^\S]$"}, "\xa0", "a"),
        ({"pattern": r"^[$.[]\$.$"}, "[$x", "[$\r"),
        ({"pattern": r"^(?<c>[^])\1$"}, "\n\n", "ab"),
        ({"format": "date"}, "2024-02-29", "2023-02-29"),
        ({"format": "date-time"}, "2024-05-01T08:30:00+08:00", "2024-05-01T08:30:00"),
        ({"format": "date"}, "2024-05-01", "20240501"),
        ({"format": "date-time"}, "2024-05-01t08:30:00Z", "2024-05-01 08:30:00Z"),
        ({"format": "date-time"}, "2024-02-29T08:30:00Z", "2023-02-29T08:30:00Z"),
        ({"format": "ipv6"}, "fe80::1", "fe80::1%eth0"),
        ({"type": "string"}, "1.0", 1.0),
        ({"format": "time"}, "08:30:00.5Z", "24:00:00Z"),
        ({"format": "duration"}, "P1DT2H", "P1DT"),
        ({"format": "email"}, "a.b+c@example.com", "a..b@example.com"),
        ({"format": "hostname"}, "a-b.example", "-a.example"),
        ({"format": "ipv4"}, "10.0.0.1", "10.0.0.256"),
        ({"format": "ipv6"}, "::1", "1:::1"),
        ({"format": "uri"}, "https://example.com/a%20b?c", "example.com/a"),
        ({"format": "uuid"}, "0" * 8 + "-000A" * 3 + "-" + "0" * 12, "0" * 32),
        (
            {
                "$schema": "https://json-schema.org/draft/2020-12/schema",
                "type": "string",
                "format": "date",
            },
            "2024-01-01",
            "soon",
        ),
        ({"$ref": "#/definitions/n", "definitions": {"n": {"type": "null"}}, "x-by": 1}, None, 0),
    ],
)
def test_keywords_are_enforced(schema, good, bad):
    assert fits(good, schema)
    assert not fits(bad, schema)


@pytest.mark.parametrize(
    ("schema", "value", "words"),
    [
        ({"const": 1}, 2, "$: expected 1, found 2"),
        ({"contains": {"const": 1}}, [2], "at least 1 item to fit"),
        ({"contains": {"const": 1}, "maxContains": 1}, [1, 1], "at most 1 item to fit"),
        ({"items": False}, [0] * 9, "more than 5 faults"),
        ({"anyOf": [{"type": "null"}, {"items": {"type": "null"}}]}, [1], "$[0]: expected null"),
        ({"anyOf": [{"type": "null"}, {"minItems": 2}]}, [1], "at least 2 items, found 1"),
        ({"anyOf": [{"type": "null", "const": 1}, {"const": 2}]}, 3, "$: expected 2, found 3"),
        ({"items": {"type": "null"}}, [7, 7], "$[1]: expected null"),
    ],
)
def test_the_most_telling_fault_is_shown(schema, value, words):
    assert words in checks.format(json.dumps(value), "json", schema=schema).message


def test_broken_json_fails_though_the_schema_allows_anything():
    assert not checks.format("{", "json", schema=True)


def test_a_schema_given_as_text_is_told_to_be_parsed():
    with pytest.raises(TypeError, match=r"json\.loads"):
        checks.format("1", "json", schema="{}")


def test_false_is_a_schema_not_the_lack_of_one():
    assert not fits(1, False)


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ({"requierd": ["a"]}, "keyword 'requierd'"),
        ({"name": "string"}, "under 'properties'"),
        ({"anyOf": [True, {"minLenght": 1}]}, "#/anyOf/1: cannot enforce"),
        ({"$defs": {"unused": {"type": "str"}}}, "#/\\$defs/unused: type is"),
        ({"required": "id"}, "a list of names"),
        ({"required": [1]}, "a list of names"),
        *(({"type": names}, "one or a list of") for names in ([], 5)),
        *(({"multipleOf": step}, "above 0") for step in (0, "1")),
        *(({"minItems": count}, "a whole number") for count in (-1, 1.5, "1")),
        *(({"anyOf": choices}, "a list of schemas") for choices in ([], {"type": "null"})),
        *(({"properties": fields}, "a dict of schemas") for fields in (["a"], {1: {}})),
        *(({"dependentRequired": needs}, "lists of names") for needs in (["a"], {"a": "b"})),
        ({"minimum": "3"}, "a number"),
        ({"maximum": float("nan")}, "a number"),
        ({"exclusiveMinimum": True}, "a number"),
        ({"enum": [{1}]}, "not JSON serializable"),
        ({"items": [{}]}, "#/items: expected a schema"),
        ({"properties": {"a": "string"}}, "expected a schema"),
        ({"nullable": True}, "keyword 'nullable'"),
        ({"pattern": "("}, "pattern"),
        *(({"pattern": each}, "Unicode") for each in (r"\p{L}", r"[\u{61}]", r"\cJ", r"\k<c>")),
        ({"format": "phone"}, "format 'phone'"),
        ({"type": "string", "contentEncoding": "base64"}, "jsonschema"),
        ({"unevaluatedProperties": False}, "jsonschema"),
        ({"$schema": "https://example.com/mine"}, "dialect"),
        ({"$ref": "https://example.com/order"}, "nothing is fetched"),
        ({"allOf": [{"$ref": "#"}]}, "back to itself"),
        (json.loads('{"not":' * 150 + "{}" + "}" * 150), "100 levels"),
    ],
)
def test_a_schema_that_cannot_be_enforced_is_refused_whatever_the_answer(schema, words):
    with pytest.raises(ValueError, match=words):
        checks.format("not JSON", "json", schema=schema)


def test_a_schema_changed_between_uses_is_read_again():
    schema = {"required": ["a"]}
    assert fits({"a": 1}, schema)
    schema["required"].append("b")
    assert not fits({"a": 1}, schema)
    assert fits({"a": 1}, {"required": ["a"]})
    needs = {"a": []}
    assert fits({"a": 1}, {"dependentRequired": needs})
    needs["a"].append("b")
    assert fits({"a": 1}, {"dependentRequired": {"a": []}})


def test_choices_that_recur_end_at_the_deepest_value():
    branch = {"type": "array", "items": {"allOf": [{"$ref": "#"}]}}
    schema = {"anyOf": [branch, dict(branch)]}
    assert fits(json.loads("[" * 100 + "]" * 100), schema)
    assert not fits(json.loads("[" * 100 + "1" + "]" * 100), schema)


def test_a_long_chain_of_references_takes_no_stack():
    chain = {f"n{step}": {"allOf": [{"$ref": f"#/$defs/n{step + 1}"}]} for step in range(600)}
    chain["n600"] = {"type": "array", "items": {"$ref": "#/$defs/n0"}}
    schema = {"$ref": "#/$defs/n0", "$defs": chain}
    assert fits(json.loads("[" * 100 + "]" * 100), schema)
    assert not fits(json.loads("[" * 100 + "1" + "]" * 100), schema)


def nested_choices(levels):
    schema = {"type": "array", "items": {"$ref": "#"}}
    for _ in range(levels):
        schema = {"anyOf": [schema]}
    return schema


def test_choices_nested_past_the_stack_are_an_error_that_says_so():
    deepest = json.loads("[" * 100 + "]" * 100)
    assert fits(deepest, nested_choices(3))
    assert fits([[[]]], nested_choices(90))
    with pytest.raises(ValueError, match="nest too deeply"):
        fits(deepest, nested_choices(90))


class Delivery(pydantic.BaseModel, strict=True):
    day: datetime.date


class Validator:
    def __init__(self, validate):
        self.validate = validate


def raises(error):
    def validate(value):
        if value["day"] == "soon":
            raise error

    return Validator(validate)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Delivery,
        lambda: pydantic.TypeAdapter(Delivery),
        Delivery.model_json_schema,
        lambda: pytest.importorskip("pydantic.v1").create_model("Old", day=(datetime.date, ...)),
        lambda: jsonschema.Draft202012Validator({"properties": {"day": {"minLength": 10}}}),
        lambda: raises(ValueError("bad day")),
        lambda: Validator(lambda value: value["day"] != "soon"),
        lambda: Validator(lambda value: {"day": ["bad"]} if value["day"] == "soon" else {}),
        lambda: Validator(lambda value: (value["day"] != "soon", "checked")),
        lambda: Validator(lambda value: value["day"] != "soon" and value),
    ],
)
def test_other_validators_give_the_verdict(make):
    answer = '{"day": "2024-05-01"}'
    assert case.assertFormat(answer, "json", schema=make()) == json.loads(answer)
    assert "\n  $" in failure(case.assertFormat, '{"day": "soon"}', "json", schema=make())


@pytest.mark.parametrize(
    ("validate", "value", "words"),
    [
        (lambda value: False, 0, "returned False"),
        (raises(ValueError("bad day")).validate, {"day": "soon"}, "$: bad day"),
        (raises(ValueError()).validate, {"day": "soon"}, "$: ValueError"),
        (jsonschema.Draft202012Validator({"const": 1}).validate, 2, "$: 1 was expected\n  fix"),
    ],
)
def test_a_validators_own_reason_is_shown(validate, value, words):
    assert words in checks.format(json.dumps(value), "json", schema=Validator(validate)).message


class Later:
    def __await__(self):
        yield


@pytest.mark.parametrize(
    ("schema", "error"),
    [
        (raises(KeyError("bug")), KeyError),
        (SimpleNamespace(validate_json=int), ValueError),
        (Validator(lambda value: Later()), TypeError),
        ("{}", TypeError),
    ],
)
def test_a_validator_that_gives_no_verdict_is_an_error(schema, error):
    with pytest.raises(error):
        case.assertFormat('{"day": "soon"}', "json", schema=schema)


def compounds(inner):
    several = st.lists(inner, min_size=1, max_size=3)
    shapes = dict.fromkeys(
        ["not", "if", "then", "else", "items", "contains", "additionalProperties"], inner
    )
    shapes.update(dict.fromkeys(["allOf", "anyOf", "oneOf", "prefixItems"], several))
    shapes["properties"] = st.dictionaries(st.sampled_from("ab"), inner)
    entries = st.one_of([st.tuples(st.just(name), shape) for name, shape in shapes.items()])
    return st.lists(entries, min_size=1, max_size=3).map(dict)


LEAVES = [False, {"type": "integer"}, {"type": "array"}, {"required": ["a"]}, {"minLength": 1}]


@given(st.recursive(st.sampled_from(LEAVES), compounds, max_leaves=6), st.lists(VALUES, max_size=5))
def test_verdicts_agree_with_the_jsonschema_package(schema, values):
    for value in [values, *values]:
        assert fits(value, schema) == jsonschema.Draft202012Validator(schema).is_valid(value)
