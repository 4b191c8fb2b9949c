import json
import sys
import warnings
from typing import Annotated, Literal

import pytest
from anthropic import transform_schema
from jsonschema import Draft7Validator, Draft202012Validator
from openai.lib._pydantic import to_strict_json_schema
from pydantic import BaseModel, Field

import crossturn as ct
from crossturn._prepare.schemas.schema_pass import arguments_restorer, arguments_sender
from crossturn._wire.registry import get_provider
from tests import samples
from tests.support import LOOK, MODELS, codes, encode

HI = [ct.user("Hi")]
TEXT, WHOLE, NULL = {"type": "string"}, {"type": "integer"}, {"type": "null"}


def closed(**properties):
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def sent(provider, schema, strict=False):
    """The tool as the provider gets it, and the codes of the changes."""
    body, changes = encode(HI, provider, tools=[ct.Tool("look", None, schema, strict)])
    assert ct.check(body, provider, model=MODELS.get(provider, "some-model")) == []
    return ct.decode_request(body, provider).tools[0], codes(changes)


def sent_value(provider, schema, strict=False):
    tool, changes = sent(provider, closed(value=schema), strict)
    assert tool.strict == strict
    return tool.parameters["properties"]["value"], changes


@pytest.mark.parametrize("provider", ["anthropic", "openai-chat", "gemini"])
def test_old_names_are_respelled_in_a_list_of_types_too(provider):
    value, changes = sent_value(provider, {"type": ["string", "int", "NULL"]})
    assert (value, changes) == ({"type": ["string", "integer", "null"]}, ["schema-rewritten"])


def test_gemini_gets_json_schema_untouched():
    schema = {"type": "object", "properties": {"a": {"$ref": "#/$defs/a"}}, "$defs": {"a": {"const": {"type": "X"}}}}
    declared = encode(HI, "gemini", tools=[ct.Tool("look", None, schema)]).body["tools"][0]["functionDeclarations"]
    assert declared == [{"name": "look", "parametersJsonSchema": schema}]


def test_geminis_older_schemas_become_json_schema_and_leave_names_and_data_alone():
    old = {
        "type": "OBJECT",
        "properties": {"max_items": {"type": "ARRAY", "max_items": "2", "nullable": True, "default": {"type": "KEEP"}}},
    }
    request = ct.decode_request(
        {"contents": [], "tools": [{"functionDeclarations": [{"name": "f", "parameters": old}]}]}, "gemini"
    )
    assert request.tools[0].parameters == {
        "type": "object",
        "properties": {"max_items": {"type": ["array", "null"], "maxItems": 2, "default": {"type": "KEEP"}}},
    }
    edited = request.replace(tools=(request.tools[0].replace(parameters=LOOK.parameters),))
    assert ct.encode_request(edited, "gemini").body["tools"][0]["functionDeclarations"] == [
        {"name": "f", "parametersJsonSchema": LOOK.parameters}
    ]


def test_geminis_older_references_nulls_and_numbered_enums_keep_their_meaning():
    floor = {"type": "INTEGER", "format": "enum", "enum": ["1", "2"], "nullable": True}
    old = {
        "type": "OBJECT",
        "nullable": False,
        "properties": {"floor": {"ref": "#/defs/floor"}, "ref": {"any_of": [{"type": "STRING"}], "nullable": True}},
        "defs": {"floor": floor},
    }
    body = {"contents": [], "tools": [{"functionDeclarations": [{"name": "f", "parameters": old}]}]}
    assert ct.decode_request(body, "gemini").tools[0].parameters == {
        "type": "object",
        "properties": {"floor": {"$ref": "#/$defs/floor"}, "ref": {"anyOf": [TEXT, NULL]}},
        "$defs": {"floor": {"type": ["integer", "null"], "enum": [1, 2, None]}},
    }
    assert ct.translate(body, "gemini", "gemini").body["tools"] == body["tools"]


def test_root_branches_fold_into_one_object_and_nested_ones_stay():
    text, either = {"type": "string"}, {"anyOf": [{"type": "string"}, {"type": "null"}]}
    branches = [
        {"properties": {"a": text, "b": either}, "required": ["a", "b"]},
        {"properties": {"a": {"type": "integer"}}, "required": ["a"]},
    ]
    body, changes = encode(HI, "anthropic", tools=[ct.Tool("look", None, {"oneOf": branches})])
    assert body["tools"][0]["input_schema"] == {
        "type": "object",
        "properties": {"a": {"anyOf": [text, {"type": "integer"}]}, "b": either},
        "required": ["a"],
        "description": '{oneOf: [{"required":["a","b"]},{"required":["a"]}]}',
    }
    assert codes(changes) == ["schema-root"]


def test_openai_gets_the_keywords_that_it_demands():
    tools = [ct.Tool("a", None, {"type": "object"}), ct.Tool("b", None, {"properties": {"items": {"type": "array"}}})]
    assert [each["parameters"] for each in encode(HI, "openai-responses", tools=tools).body["tools"]] == [
        {"type": "object", "properties": {}},
        {"type": "object", "properties": {"items": {"type": "array", "items": {}}}},
    ]


def test_strict_is_always_said_to_responses_and_only_asked_where_the_schema_allows():
    a_map = closed(stock={"type": "object", "additionalProperties": WHOLE})
    tools = [LOOK, ct.Tool("count", None, a_map, strict=True), ct.Tool("find", None, samples.SCHEMA, strict=True)]
    body, changes = encode(HI, "openai-responses", tools=tools)
    assert ([each["strict"] for each in body["tools"]], codes(changes)) == ([False, False, True], ["strict"])
    assert body["tools"][1]["parameters"] == a_map


class Pear(BaseModel):
    kind: Literal["pear"]
    grams: int = Field(ge=1, description="Its weight")


class Plum(BaseModel):
    kind: Literal["plum"]
    picked: str = Field(json_schema_extra={"format": "date"})


class Basket(BaseModel):
    best: Pear = Field(description="The one on top")
    rest: list[Annotated[Pear | Plum, Field(discriminator="kind")]] = Field(max_length=2)
    note: str | None = None


PEAR, PLUM = {"kind": "pear", "grams": 90}, {"kind": "plum", "picked": "2026-09-01"}
BASKET = {"best": PEAR, "rest": [PEAR, PLUM], "note": None}
BASKETS = [
    BASKET,
    BASKET | {"note": "Ripe"},
    BASKET | {"note": 3},
    BASKET | {"best": PLUM},
    BASKET | {"best": PEAR | {"grams": 0}},
    BASKET | {"best": PEAR | {"colour": "green"}},
    BASKET | {"rest": [PEAR] * 3},
    BASKET | {"rest": [PEAR | {"kind": "plum"}]},
    {"best": PEAR, "rest": []},
]


@pytest.mark.parametrize(
    ("provider", "helper", "losses"),
    [("anthropic", transform_schema, ["schema-loosened"]), ("openai-responses", to_strict_json_schema, [])],
)
def test_a_strict_model_allows_what_the_providers_own_helper_allows(provider, helper, losses):
    tool = ct.Tool("pack", None, Basket.model_json_schema(), strict=True)
    body, changes = encode(HI, provider, tools=[tool])
    (ours,) = ct.decode_request(body, provider).tools
    verdicts = [
        [Draft202012Validator(each).is_valid(value) for value in BASKETS] for each in (ours.parameters, helper(Basket))
    ]
    assert ours.strict
    assert verdicts[0] == verdicts[1]
    assert '"oneOf"' not in json.dumps(ours.parameters)
    assert [change.code for change in changes if change.is_loss] == losses


def test_a_bound_is_described_as_anthropics_helper_describes_it():
    stars = {"type": "integer", "description": "Stars", "minimum": 1, "maximum": 5}
    assert sent_value("anthropic", stars, strict=True) == (transform_schema(stars), ["schema-loosened"])


@pytest.mark.parametrize(
    ("provider", "strict", "given", "expected", "changes"),
    [
        ("anthropic", False, WHOLE | {"minimum": 0, "exclusiveMinimum": True}, WHOLE | {"exclusiveMinimum": 0}, "r"),
        ("gemini", False, WHOLE | {"maximum": 9, "exclusiveMaximum": False}, WHOLE | {"maximum": 9}, "r"),
        ("mistral", False, {"type": "STRING", "enum": None}, TEXT, "r"),
        (
            "groq",
            False,
            {"type": "object", "properties": {"a": TEXT | {"required": True}}},
            {"type": "object", "properties": {"a": TEXT}, "required": ["a"]},
            "r",
        ),
        ("gemini", False, {"$ref": "#/$defs/gone"}, {"description": '{$ref: "#/$defs/gone"}'}, "l"),
        ("xai", False, True, {}, "r"),
        (
            "kimi",
            False,
            TEXT | {"anyOf": [{"minLength": 2}, {"const": ""}]},
            {"anyOf": [TEXT | {"minLength": 2}, TEXT | {"const": ""}]},
            "r",
        ),
        ("openai-chat", True, {"oneOf": [TEXT, WHOLE]}, {"anyOf": [TEXT, WHOLE]}, "r"),
        ("openai-chat", True, {"oneOf": [WHOLE, {"type": "number"}]}, {"anyOf": [WHOLE, {"type": "number"}]}, "l"),
        ("openai-chat", True, {"anyOf": [{"not": {}}, TEXT]}, {"anyOf": [TEXT]}, "r"),
        ("openai-chat", True, {"allOf": [WHOLE | {"minimum": 1}, {"minimum": 3}]}, WHOLE | {"minimum": 3}, "r"),
        ("openai-chat", True, TEXT | {"format": "uri"}, TEXT | {"description": '{format: "uri"}'}, "l"),
        ("openai-chat", True, TEXT | {"nullable": True}, {"type": ["string", "null"]}, "r"),
        ("anthropic", True, TEXT | {"format": "uri"}, TEXT | {"format": "uri"}, ""),
        ("anthropic", True, WHOLE | {"format": "int32"}, WHOLE, "r"),
        (
            "anthropic",
            True,
            {"type": ["string", "null"], "enum": ["a", None]},
            {"anyOf": [TEXT | {"enum": ["a"]}, NULL]},
            "r",
        ),
        (
            "bedrock",
            True,
            {"type": "array", "prefixItems": [WHOLE, WHOLE], "minItems": 2, "maxItems": 2},
            {"type": "array", "items": WHOLE, "description": "{minItems: 2, maxItems: 2}"},
            "rl",
        ),
    ],
)
def test_each_target_gets_its_dialect(provider, strict, given, expected, changes):
    names = {"r": "schema-rewritten", "l": "schema-loosened"}
    assert sent_value(provider, given, strict) == (expected, [names[letter] for letter in changes])


ZOD = closed(
    span={"type": "array", "items": [TEXT, WHOLE], "additionalItems": False},
    label={"$ref": "#/properties/span/items/0"},
    size={"$ref": "#/definitions/size", "description": "In grams"},
    parent={"anyOf": [{"$ref": "#"}, NULL]},
) | {"definitions": {"size": WHOLE}, "$schema": "http://json-schema.org/draft-07/schema#"}


@pytest.mark.parametrize(("provider", "strict"), [("anthropic", False), ("openai-chat", True)])
def test_zods_draft_7_becomes_a_current_schema_of_the_same_values(provider, strict):
    tool, _ = sent(provider, ZOD, strict)
    Draft202012Validator.check_schema(tool.parameters)
    good = {"span": ["a", 1], "label": "b", "size": 2, "parent": None}
    wrong = [{"span": [1, 1]}, {"span": ["a", 1, 1]}, {"label": 1}, {"size": "c"}, {"parent": good | {"size": None}}]
    values = [good, good | {"parent": good}, *(good | each for each in wrong)]
    for judge in (Draft7Validator(ZOD), Draft202012Validator(tool.parameters)):
        assert [judge.is_valid(value) for value in values] == [True, True, *[False] * 5]
    assert tool.strict == strict


@pytest.mark.parametrize(
    ("pattern", "openai_takes", "strict_claude_takes"),
    [
        (r"^[a-z]+$", True, True),
        (r"^\p{L}+$", False, False),
        (r"(?<year>\d+)", False, False),
        (r"^(?!\.).+", False, False),
        (r"\bpear\b", True, False),
        (r"(a)\1", True, False),
        (r"[(?!\b]\\p\(?=", True, True),
        (r"[[a&&b]", True, True),
    ],
)
def test_a_pattern_goes_only_where_it_compiles(pattern, openai_takes, strict_claude_takes):
    given, described = TEXT | {"pattern": pattern}, TEXT | {"description": f"{{pattern: {json.dumps(pattern)}}}"}
    with warnings.catch_warnings(action="error"):
        assert sent_value("openai-chat", given)[0] == (given if openai_takes else described)
        assert sent_value("anthropic", given, strict=True)[0] == (given if strict_claude_takes else described)
        assert sent_value("anthropic", given) == (given, [])


def test_property_names_and_data_are_not_taken_for_keywords():
    schema = closed(minimum=WHOLE, oneOf=TEXT, pattern=closed(items=TEXT) | {"default": {"$ref": "x", "items": []}})
    for provider in ("anthropic", "openai-chat"):
        assert sent(provider, schema, strict=True) == (ct.Tool("look", None, schema, True), [])


def test_a_loop_is_cut_only_where_the_target_refuses_it():
    link = {"$ref": "#/$defs/node"}
    node = closed(next={"anyOf": [link, NULL]}, children={"type": "array", "items": link})
    schema = closed(top=link) | {"$defs": {"node": node}}
    kept = {
        provider: json.dumps(sent(provider, schema)[0].parameters["$defs"]).count('"$ref"')
        for provider in ("openai-chat", "gemini", "xai")
    }
    assert kept == {"openai-chat": 2, "gemini": 1, "xai": 0}
    assert sent("anthropic", schema, strict=True) == (ct.Tool("look", None, schema), ["strict"])


def test_a_scalar_root_becomes_a_property():
    tool, changes = sent("anthropic", TEXT)
    assert tool.parameters == {"type": "object", "properties": {"value": TEXT}, "required": ["value"]}
    assert changes == ["schema-wrapped"]


def test_a_strict_tool_without_a_schema_gets_a_closed_one():
    tool, _ = sent("openai-chat", None, strict=True)
    assert (tool.strict, tool.parameters) == (True, {"type": "object", "properties": {}, "additionalProperties": False})


def test_a_refused_name_is_renamed_both_ways():
    tool = ct.Tool("look", None, closed(**{"page[size]": WHOLE, "page(size)": WHOLE, "q": TEXT}))
    declared, changes = sent("anthropic", tool.parameters)
    names = list(declared.parameters["properties"])
    assert (names, changes) == (["page_size_45190b68", "page_size_b93c21ca", "q"], ["property-name"])
    assert declared.parameters["required"] == names
    profile = get_provider("anthropic").profile
    ours, theirs = {"page[size]": 1, "page(size)": 2, "q": "a"}, dict(zip(names, (1, 2, "a"), strict=True))
    assert arguments_sender(tool, profile)(ours) == theirs
    assert arguments_restorer(tool, profile)(theirs) == ours
    assert arguments_restorer(LOOK, profile) is arguments_sender(tool, get_provider("gemini").profile) is None


def test_only_the_nulls_that_strictness_added_are_taken_out():
    pear = closed(kind={"const": "pear"}, note=TEXT) | {"required": ["kind"]}
    plum = closed(kind={"const": "plum"}, note={"type": ["string", "null"]})
    tool = ct.Tool("pack", None, closed(all={"type": "array", "items": {"oneOf": [pear, plum]}}), strict=True)
    profile = get_provider("openai-chat").profile
    ours = {"all": [{"kind": "pear"}, {"kind": "plum", "note": None}]}
    theirs = {"all": [{"kind": "pear", "note": None}, {"kind": "plum", "note": None}]}
    assert arguments_sender(tool, profile)(ours) == theirs
    assert arguments_restorer(tool, profile)(theirs) == ours


def unions(count):
    return closed(**{f"p{n}": {"type": ["string", "null"]} for n in range(count)})


def optionals(count):
    return closed(**{f"p{n}": TEXT for n in range(count)}) | {"required": []}


def nested(levels):
    return closed(inner=nested(levels - 1) if levels else TEXT)


@pytest.mark.parametrize(
    ("provider", "schemas", "stay_strict"),
    [
        ("anthropic", [closed()] * 21, [True] * 20 + [False]),
        ("anthropic", [unions(16), unions(15), unions(2), unions(1)], [False, True, False, True]),
        ("anthropic", [optionals(24), optionals(12), optionals(12), optionals(1)], [False, True, True, False]),
        ("openai-responses", [nested(10), nested(11)], [True, False]),
        ("openai-responses", [closed(a=WHOLE | {"enum": [*range(n)]}) for n in (1000, 1001)], [True, False]),
    ],
)
def test_strictness_ends_at_a_limit_and_check_knows_it(provider, schemas, stay_strict):
    tools = [ct.Tool(f"t{index}", None, schema, True) for index, schema in enumerate(schemas)]
    body, changes = encode(HI, provider, tools=tools)
    assert [each.get("strict", False) for each in body["tools"]] == stay_strict
    assert codes(changes) == ["strict"] * stay_strict.count(False)
    assert ct.check(body, provider) == []
    body["tools"] = [each | {"strict": True} for each in body["tools"]]
    assert [problem.code for problem in ct.check(body, provider)] == ["schema-refused"] * stay_strict.count(False)


def test_the_response_schema_is_served_before_the_tools():
    body, _ = encode(HI, "anthropic", tools=[ct.Tool("look", None, unions(9), True)], response_schema=unions(9))
    assert body["output_config"]["format"]["schema"] == unions(9)
    assert "strict" not in body["tools"][0]


@pytest.mark.parametrize(
    ("provider", "schema", "strict", "reason"),
    [
        ("anthropic", TEXT, False, "the schema's root is not an object"),
        ("anthropic", {"properties": {}}, False, "the schema's root has no type"),
        ("anthropic", closed(a=WHOLE | {"minimum": 1}), True, "the schema may not have this `minimum`"),
        ("anthropic", closed(a=True), True, "a part of the schema has no type"),
        ("anthropic", closed(a=WHOLE | {"minimum": 1}), False, None),
        ("anthropic", closed(a={"allOf": [TEXT, {"enum": ["b"]}]}), True, None),
        ("anthropic", optionals(2), True, None),
        ("openai-responses", optionals(2), True, "a property in a strict schema is not required"),
        ("openai-responses", {"type": "object"}, True, "an object in a strict schema allows further properties"),
        ("openai-responses", closed(a={"type": "array"}), False, "an array has no `items`"),
        ("openai-responses", closed(a=TEXT | {"pattern": "(?=a)"}), False, None),
        ("openai-responses", {}, False, None),
    ],
)
def test_its_own_schema_is_touched_only_if_it_is_known_to_be_refused(provider, schema, strict, reason):
    body, _ = encode(HI, provider, tools=[ct.Tool("look", None, closed(), strict)])
    key = "input_schema" if provider == "anthropic" else "parameters"
    body["tools"][0][key] = schema
    problems = [(problem.path, problem.reason) for problem in ct.check(body, provider)]
    assert problems == ([(f"$.tools[0].{key}", reason)] if reason else [])
    again, _ = ct.translate(body, provider, provider)
    assert (again == body) == (reason is None)
    assert ct.check(again, provider) == []


ASK = "Answer with JSON only, with no code fence and no other text."


def test_a_schema_that_cannot_be_sent_opens_the_prompt():
    short, long = (
        encode(messages, "deepseek", response_schema=closed(), strict_schema=True)
        for messages in (HI, [*HI, ct.assistant("{}"), ct.user("More JSON")])
    )
    schema = json.dumps(closed(), separators=(",", ":"))
    opening = {"role": "system", "content": f"{ASK} The answer must fit this JSON Schema:\n{schema}"}
    assert short.body["messages"] == long.body["messages"][:2] == [opening, {"role": "user", "content": "Hi"}]
    assert (short.body["response_format"], codes(short.changes)) == ({"type": "json_object"}, ["schema-in-prompt"])


@pytest.mark.parametrize(
    ("provider", "schema"),
    [("anthropic", closed(next={"anyOf": [{"$ref": "#"}, NULL]})), ("openai-chat", {"type": "array", "items": TEXT})],
)
def test_an_answer_that_cannot_be_enforced_is_asked_for_in_words(provider, schema):
    body, changes = encode(HI, provider, response_schema=schema)
    request = ct.decode_request(body, provider)
    assert (request.options.response_schema, codes(changes)) == (None, ["schema-in-prompt"])
    assert json.loads(request.messages[0].content[0].text.splitlines()[-1]) == schema


def test_the_word_json_is_added_only_if_the_opening_lacks_it():
    assert codes(encode([ct.user("In JSON, please")], "deepseek", response_schema={}).changes) == []
    body, changes = encode([ct.system("Use JSON"), *HI], "openai-responses", response_schema={})
    assert (codes(changes), ASK in json.dumps(body["input"])) == (["json-word"], True)
    wordless = body | {"instructions": "Be brief", "input": "Hi"}
    assert [problem.code for problem in ct.check(wordless, "openai-responses")] == ["no-json-word"]


def test_editing_a_body_or_a_schema_shows_only_where_it_should():
    schema = closed(a={"type": "array"})
    tools = [ct.Tool("look", None, schema)]
    source, _ = encode(HI, "anthropic", tools=tools)

    def translated():
        return ct.translate(source, "anthropic", "openai-responses", model="gpt-5").body["tools"][0]["parameters"]

    translated()["properties"].clear()
    assert translated() == closed(a={"type": "array", "items": {}})
    source["tools"][0]["input_schema"]["properties"]["a"] = TEXT
    assert translated() == closed(a=TEXT)


def link(number):
    return {"$ref": f"#/$defs/d{number + 1}"}


@pytest.mark.parametrize(("provider", "strict"), [("anthropic", True), ("openai-chat", True), ("kimi", False)])
@pytest.mark.parametrize(
    "doubling",
    [
        lambda n: {"anyOf": [link(n), link(n)]},
        lambda n: closed(a=link(n) | {"description": "A"}, b=link(n) | {"description": "B"}),
        lambda n: closed(a=link(n) | {"type": "object"}, b={"allOf": [link(n), closed(c=TEXT)]}),
        lambda n: closed(a=link(-1) | {"minProperties": 1}, b=link(n) | {"minProperties": 1}),
    ],
)
def test_references_do_not_blow_a_schema_up(provider, strict, doubling):
    schema = link(-1) | {"$defs": {f"d{n}": doubling(n) for n in range(100)} | {"d100": closed()}}
    body, _ = encode(HI, provider, tools=[ct.Tool("look", None, schema, strict)])
    assert len(json.dumps(body)) < 15 * len(json.dumps(schema)) + 30_000


def steps_to_encode(schema):
    steps = 0

    def count(*_):
        nonlocal steps
        steps += 1

    sys.setprofile(count)
    try:
        encode(HI, "openai-chat", tools=[ct.Tool("look", None, schema, True)])
    finally:
        sys.setprofile(None)
    return steps


@pytest.mark.parametrize(
    "make",
    [
        lambda size: {
            "type": "object",
            "properties": {f"p{n}": link(n) for n in range(size)},
            "$defs": {f"d{n}": link(n) for n in range(size)} | {f"d{size}": TEXT},
        },
        lambda size: closed(a={"allOf": [closed(**{f"p{n}": TEXT}) for n in range(size)]}),
        lambda size: closed(a={"oneOf": [closed(kind={"const": n}) for n in range(size)]}),
        lambda size: {"oneOf": [closed(**{f"p{n}": TEXT}) for n in range(size)]},
    ],
)
def test_the_work_grows_in_step_with_the_schema(make):
    steps_to_encode(make(2))  # imports
    assert steps_to_encode(make(200)) < 4.5 * steps_to_encode(make(50))


def test_a_null_that_a_definition_allows_stays_in_the_reply():
    definitions = {"d0": link(0), "d1": {"anyOf": [TEXT, NULL]}, "d2": TEXT}
    tool = ct.Tool("look", None, closed(a=link(-1), b=link(1)) | {"required": [], "$defs": definitions}, True)
    assert arguments_restorer(tool, get_provider("openai-chat").profile)({"a": None, "b": None}) == {"a": None}
