"""Values as pydantic fields, and pydantic types as answers."""

import dataclasses
import json
import pickle
import subprocess
import sys
from typing import Annotated, Any, Generic, Literal, TypeVar

import httpx
import jsonschema
import openai
import pytest
from fastapi import Body, FastAPI
from fastapi.testclient import TestClient
from pydantic import VERSION, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

import crossturn as ct
from crossturn._model.options import with_options

CALL = ct.ToolCall("call_1", "weather", {"city": "Oslo", "days": None})
CHANGE = ct.Change("drop", "option", None, None, "left out")
REPLY = ct.decode_response(
    {
        "id": "chat_1",
        "model": "gpt-5",
        "choices": [
            {
                "index": 0,
                "finish_reason": "stop",
                "message": {"role": "assistant", "content": "The code is 4417"},
                "logprobs": {"content": [{"token": "The code is 4417", "logprob": -0.1}]},
            }
        ],
        "usage": {"prompt_tokens": 3, "completion_tokens": 5},
    },
    "openai-chat",
)
MESSAGES = [
    ct.user("Hi", ct.Image(url="https://example.com/a.png")),
    ct.assistant(CALL),
    ct.tool_result(CALL, "Rain"),
    REPLY,
]
TOOLS = (ct.Tool("weather", parameters={"type": "object"}), ct.ServerTool("web_search", ("example.com",)))
REQUEST = ct.Request(tuple(MESSAGES), TOOLS, ct.Options(stop=("END",), thinking="low", response_schema={}))
STORED = json.loads(ct.dumps(REQUEST))
BLOCKS = [ct.Text("a", citations=(ct.Citation("t", start=0, end=1),)), ct.Reminder("a"), ct.Thinking("a"), CALL]
EVENTS = [ct.BlockStart(0, CALL), ct.TextDelta(0, "a"), ct.ThinkingDelta(0, "a"), ct.ArgumentsDelta(0, "a")]


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        (ct.Request, REQUEST),
        (list[ct.Message], MESSAGES),
        (list[ct.Content], [*BLOCKS, ct.File("aGk=", "text/plain"), ct.Image("aGk=", "image/png")]),
        (list[ct.Event], [*EVENTS, ct.BlockEnd(0, CALL), ct.Finish(REPLY)]),
        (tuple[ct.Tool | ct.ServerTool, ...], TOOLS),
        (list[ct.Message | str | None], [REPLY, "words", None]),
        (ct.Options, REQUEST.options),
        (ct.Usage, REPLY.usage),
        (ct.Change, CHANGE),
        (ct.Problem, ct.Problem("code", "$", "reason", "mend")),
    ],
)
def test_a_value_comes_back_equal_and_fits_its_schema(kind, value):
    adapter = TypeAdapter(kind)
    text = adapter.dump_json(value, warnings="error")
    assert adapter.validate_json(text) == adapter.validate_python(adapter.dump_python(value)) == value
    assert adapter.validate_python(value) == value
    assert TypeAdapter(Any).dump_json(value) == text
    for mode in ("validation", "serialization"):
        schema = adapter.json_schema(mode=mode)
        jsonschema.validate(json.loads(text), schema)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({"stranger": 1}, schema)


def test_the_form_is_what_dumps_writes():
    assert TypeAdapter(ct.Request).dump_python(REQUEST) == STORED
    assert TypeAdapter(ct.Message).dump_python(REPLY.replace(changes=(CHANGE,))) == STORED["messages"][-1]


def test_what_repeats_edited_words_is_not_written():
    adapter = TypeAdapter(ct.Message | ct.Finish)
    edited = REPLY.replace(content=(ct.Text("Hidden"),))
    assert adapter.dump_json(REPLY).count(b"4417") == 2
    assert b"4417" not in adapter.dump_json(edited) + adapter.dump_json(ct.Finish(edited))


def test_a_request_has_a_version():
    adapter = TypeAdapter(ct.Request)
    assert adapter.validate_python({"messages": STORED["messages"]}).messages == REQUEST.messages
    with pytest.raises(ValidationError, match="upgrade crossturn"):
        adapter.validate_python({"crossturn": 99})


def test_an_event_needs_its_type():
    with pytest.raises(ValidationError, match="`type`"):
        TypeAdapter(ct.Event).validate_python({"index": 0, "text": "a"})


class Message(BaseModel):
    """An application's own, of the same name as ours."""

    inner: ct.Message = Field(description="Ours")


@pytest.fixture(scope="module")
def client():
    app = FastAPI()

    @app.post("/list")
    def many(messages: list[ct.Message]) -> list[ct.Message]:
        assert messages == MESSAGES
        return messages

    @app.post("/request")
    def one(request: Annotated[ct.Request, Body()]) -> ct.Request:
        return request

    @app.post("/nested")
    def nested(message: Message) -> Message:
        return message

    @app.get("/bare")
    def bare():
        return {"messages": MESSAGES}

    @app.get("/loose")
    def loose() -> dict[str, Any]:
        return {"messages": MESSAGES}

    return TestClient(app)


def test_fastapi_takes_and_returns_values(client):
    assert client.post("/list", json=STORED["messages"]).json() == STORED["messages"]
    assert client.post("/request", json=STORED).json() == STORED
    assert client.get("/bare").json() == client.get("/loose").json() == {"messages": STORED["messages"]}


@pytest.mark.parametrize(
    ("bad", "place"),
    [
        ({"role": "robot"}, ["role"]),
        ({"role": "user", "content": [{"type": "text", "text": 5}]}, ["content", 0, "text"]),
        ({"role": "user", "content": [{"type": "image"}]}, ["content", 0]),
        ({"role": "user", "colour": "red"}, []),
        ("words", []),
    ],
)
def test_an_error_names_its_place(client, bad, place):
    response = client.post("/list", json=[{"role": "user"}, bad])
    assert response.status_code == 422
    assert [error["loc"] for error in response.json()["detail"]] == [["body", 1, *place]]


@pytest.mark.skipif(VERSION.startswith("2.12."), reason="it gives a type one name for input and one for output")
def test_openapi_defines_each_type_once(client):
    document = client.get("/openapi.json").json()
    schemas = document["components"]["schemas"]
    inner = next(
        schema["properties"]["inner"] for schema in schemas.values() if "inner" in schema.get("properties", ())
    )
    assert inner == {"$ref": "#/components/schemas/crossturn__Message", "description": "Ours"}
    assert schemas["Text"]["required"] == ["type", "text"]
    assert schemas["crossturn__Message"]["description"] == ct.Message.__doc__
    assert "changes" not in schemas["crossturn__Message"]["properties"]
    assert not [name for name in schemas if name.endswith(("-Input", "-Output")) and "test_" not in name]
    jsonschema.validate(STORED, {"$ref": "#/components/schemas/Request", "components": document["components"]})


class Review(BaseModel):
    stars: int
    note: str = ""


Item = TypeVar("Item")


class Page(BaseModel, Generic[Item]):
    items: list[Item]


class Tree(BaseModel):
    children: list["Tree"]


@dataclasses.dataclass
class Point:
    x: int


def encoded(kind, provider, model):
    return ct.encode_request(
        ct.Request((ct.user("Hi"),), options=ct.Options(response_schema=kind)), provider, model=model
    )


def test_a_model_becomes_a_named_strict_schema():
    expected = ct.Options(response_schema=Review.model_json_schema(), schema_name="Review", strict_schema=True)
    assert ct.Options(response_schema=Review) == expected == with_options(ct.Options(), {"response_schema": Review})
    assert ct.Options(response_schema=Point).replace(response_schema=Review) == expected
    chosen = ct.Options(response_schema=Review, schema_name="mine", strict_schema=False)
    assert (chosen.schema_name, chosen.strict_schema) == ("mine", False)


@pytest.mark.parametrize(
    ("kind", "name"), [(Review, "Review"), (Page[Review], "Page_Review_"), (Tree, "Tree"), (Point, "Point")]
)
def test_a_type_is_sent_strict_by_its_name(kind, name):
    body, _ = encoded(kind, "openai-chat", "gpt-5")
    sent = body["response_format"]["json_schema"]
    assert (sent["name"], sent["strict"], sent["schema"]["additionalProperties"]) == (name, True, False)
    assert ct.check(body, "openai-chat") == []


@pytest.mark.parametrize(("provider", "model"), [("anthropic", "claude-sonnet-4-5"), ("gemini", "gemini-2.5-pro")])
def test_a_name_is_no_loss_where_there_is_no_key_for_it(provider, model):
    assert [change for change in encoded(Page[Review], provider, model).changes if change.is_loss] == []


@pytest.mark.parametrize("bad", [Review(stars=1), "Review", type("Opaque", (), {})])
def test_what_is_no_schema_is_an_input_error(bad):
    with pytest.raises(ct.InputError):
        with_options(ct.Options(), {"response_schema": bad})


def said(*texts, stop_reason="stop"):
    return ct.Message("assistant", tuple(map(ct.Text, texts)), stop_reason=stop_reason)


@pytest.mark.parametrize(
    "texts",
    [
        ['{"stars": 4, "note": "```"}'],
        ['{"stars": 4,', ' "note": "```"}'],
        ['```json\r\n{"stars": 4, "note": "```"}\r\n```'],
        ['See [1]:\n```\n{"stars": 4, "note": "```"}\n```\nIts schema:\n```json\n{"type": "object"}\n```'],
        ['Here: ```json {"stars": 4, "note": "```"}``` Enjoy.'],
        ["I will search [the web].", '{"stars": 4, "note": "```"}'],
    ],
)
def test_parse_finds_the_answer(texts):
    assert said(*texts).parse(Review) == Review(stars=4, note="```")


def test_parse_takes_other_types():
    class Exact(BaseModel):
        model_config = ConfigDict(strict=True)
        pair: tuple[int, int] = Field(alias="Pair")

    assert said('[{"x": 1}]').parse(list[Point]) == [Point(1)]
    assert said('```json\n"yes"\n```').parse(Literal["yes", "no"]) == "yes"
    assert said("3").parse(TypeAdapter(int)) == 3
    assert said('{"Pair": [1, 2]}').parse(Exact).pair == (1, 2)
    assert ct.Options(response_schema=list[int] | None).response_schema == TypeAdapter(list[int] | None).json_schema()


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        (said("I cannot.", stop_reason="refusal"), "refused", "I cannot."),
        (said(stop_reason="content_filter"), "refused", "content_filter"),
        (said('{"stars": 4}', stop_reason="length"), "cut_short", "length"),
        (said('```json\n{"stars": 4, "no', stop_reason=None), "cut_short", "does not end"),
        (said('{"stars": "many"}'), "not_fitting", "Review: $.stars: "),
        (said('{"inner": {"stars": 4}}'), "not_fitting", "$.stars"),
        (said('[{"stars": 4}'), "not_fitting", "Invalid JSON"),
        (said("Four stars."), "not_fitting", "Invalid JSON"),
        (said("\ud800"), "not_fitting", "Review"),
        (said("[" * 100_000), "not_fitting", "Invalid JSON"),
        (ct.assistant(CALL), "not_fitting", "calls weather"),
    ],
)
def test_parse_says_why_there_is_no_answer(reply, kind, words):
    with pytest.raises(ct.ParseError) as caught:
        reply.parse(Review)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.reply) == (kind, reply)
    assert words in str(error)


def test_a_refusal_on_the_wire_is_one():
    choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": None, "refusal": "No."}}
    with pytest.raises(ct.ParseError, match="refused: No"):
        ct.decode_response({"choices": [choice]}, "openai-chat").parse(Review)


def test_the_core_works_without_pydantic():
    script = """
import inspect, sys
import crossturn as ct
assert not any(name.startswith("pydantic") for name in sys.modules)
sys.modules["pydantic"] = None
inspect.getmembers(ct.user("Hi"))
ct.dumps(ct.Request(options=ct.Options(response_schema={})))
for attempt in (lambda: ct.user("1").parse(int), lambda: ct.Options(response_schema=int)):
    try:
        attempt()
    except ct.CrossturnError as error:
        print(error)
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.count("pip install 'crossturn[pydantic]'") == 2


def test_a_type_is_a_keyword_of_send():
    sent = []

    def answer(request):
        sent.append(json.loads(request.content))
        choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": '{"stars": 4, "note": ""}'}}
        return httpx.Response(200, json={"choices": [choice]})

    client = openai.OpenAI(api_key="dummy", http_client=httpx.Client(transport=httpx.MockTransport(answer)))
    model = ct.connect(client, model="gpt-5", provider="openai-chat")
    assert model.send([ct.user("Hi")], response_schema=Review).parse(Review) == Review(stars=4)
    assert sent[0]["response_format"]["json_schema"]["name"] == "Review"
