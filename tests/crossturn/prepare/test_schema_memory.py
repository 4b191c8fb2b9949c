"""A schema's repair is remembered, and nobody can tell."""

import pytest

import crossturn as ct
from crossturn._prepare.schemas import memory, repair
from tests.support import FORMATS, encode

HI = [ct.user("Hi")]


def schema(description="An item."):
    return {"type": "object", "properties": {"item": {"type": "str", "description": description}}}


def item_in(body, provider):
    return ct.decode_request(body, provider).tools[0].parameters["properties"]["item"]


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("provider", FORMATS)
def test_an_edit_in_place_shows(provider, strict):
    tool = ct.Tool("look", None, schema(), strict)
    encode(HI, provider, tools=[tool])
    tool.parameters["properties"]["item"]["description"] = "A pear."
    assert item_in(encode(HI, provider, tools=[tool]).body, provider)["description"] == "A pear."


def test_an_edit_to_a_result_does_not_reach_the_next():
    tool = ct.Tool("look", None, schema())
    encode(HI, "anthropic", tools=[tool]).body["tools"][0]["input_schema"]["properties"].clear()
    assert item_in(encode(HI, "anthropic", tools=[tool]).body, "anthropic")["type"] == "string"


def test_a_schema_in_geminis_older_dialect_is_each_readers_own():
    declared = {"name": "look", "parameters": {"type": "OBJECT", "properties": {"item": {"type": "STRING"}}}}
    body = {"contents": [{"parts": [{"text": "Hi"}]}], "tools": [{"functionDeclarations": [declared]}]}
    item_in(body, "gemini")["type"] = "integer"
    assert item_in(body, "gemini") == {"type": "string"}
    declared["parameters"]["properties"]["item"]["type"] = "NUMBER"
    assert item_in(body, "gemini") == {"type": "number"}


def test_a_large_schema_is_repaired_once(monkeypatch):
    repaired = []
    monkeypatch.setattr(repair, "weigh", repaired.append)
    tool = ct.Tool("look", None, schema("Long. " * 20_000), strict=True)
    for _ in range(3):
        encode(HI, "openai-chat", tools=[tool])
    assert len(repaired) == 1


def test_a_full_memory_starts_afresh():
    seen = []
    work = memory.remembered(lambda text: seen.append(text[:1]))
    for letter in b"ababca":
        work(bytes([letter]) * (memory.MOST_BYTES // 3))
    assert seen == [b"a", b"b", b"c", b"a"]
