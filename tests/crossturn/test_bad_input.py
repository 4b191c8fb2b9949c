import io
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import crossturn as ct
from crossturn._files.source import sources
from tests import mutation, samples
from tests.mutation.backend import backend
from tests.source_samples import SOURCES
from tests.support import DATA, FORMATS, MODELS, call, encode, loop


@pytest.mark.parametrize("case", mutation.SHARES)
def test_damaged_input_gives_a_result_or_an_error_that_explains_it(case):
    outcomes = {mutation.run(case, seed) for seed in range(15 * mutation.SHARES[case])}
    assert "result" in outcomes
    assert "refusal" in outcomes or case is mutation.residue_case  # whose damage is rarely one that can be told


@pytest.mark.parametrize("words", ["ours", "Python's"])
def test_a_bug_that_is_dressed_as_bad_input_fails_the_run(words):
    def case(*_):
        reason = None
        try:
            len(reason)
        except TypeError as error:
            if words == "ours":
                raise ct.InputError("bad input") from None
            reason = str(error)
        raise ct.InputError(reason)

    with pytest.raises(AssertionError, match=r"passed off|Python's"):
        mutation.run(case, 0)


def test_every_source_has_a_sample_that_is_its_own():
    assert SOURCES.keys() == sources().keys()
    for name, make in SOURCES.items():
        assert ct.load(make(2)) == ct.load(make(2), provider=name)
        assert len(ct.load(make(2)).messages) > len(ct.load(make(1)).messages)


@pytest.mark.parametrize("value", ["!!int x", "!!int ''", "!!bool x", "0x_", ":".join("1" * 200)])
def test_a_yaml_value_that_is_no_number_stays_text(value):
    request = f"{{uri: 'https://api.openai.com/v1/responses', parsed_body: {{model: m, input: {value} }} }}"
    (message,) = ct.load(io.BytesIO(f"interactions:\n- request: {request}".encode())).messages
    assert message.text == value.split()[-1].strip("'")


def test_a_boolean_is_no_number():
    with pytest.raises(ct.InputError, match=r"\$.max_tokens: expected an integer, got a boolean"):
        ct.decode_request({"messages": [], "max_tokens": True}, "anthropic")


@pytest.mark.parametrize("data", [["a"], [256], 10**12])
def test_a_buffer_holds_bytes(data):
    image = {"format": "png", "source": {"bytes": {"type": "Buffer", "data": data}}}
    with pytest.raises(ct.InputError, match=r"source\.bytes: expected base64 or bytes"):
        ct.decode_request({"messages": [{"role": "user", "content": [{"image": image}]}]}, "bedrock")


def test_null_is_called_null():
    with pytest.raises(ct.InputError, match="got null"):
        ct.decode_request("null", "anthropic")


@pytest.mark.parametrize("answer", [(200, b'{"output": "text"}'), (400, b'{"code": []}')])
def test_a_reply_that_boto3_cannot_parse_is_the_providers_fault(answer):
    bedrock = backend("bedrock", False)
    bedrock.answer = lambda _: answer
    with pytest.raises(ct.ProviderError, match="the reply cannot be read"):
        bedrock.connection.send([ct.user("Hi")])


def test_a_cited_text_that_stays_empty_can_be_streamed():
    text = ct.Text("", citations=(ct.Citation("Pears", "https://example.com/pears", start=0, end=0),))
    events = [ct.BlockStart(0, ct.Text("")), ct.BlockEnd(0, text), ct.Finish(ct.assistant(text))]
    assert ct.decode_stream(ct.encode_stream(events, "openai-chat"), "openai-chat").stop_reason == "stop"


@pytest.mark.parametrize("mark", ["aside", "quotes_message"])
def test_a_stored_mark_on_the_wrong_value_does_nothing(mark):
    stored = json.loads(ct.dumps([ct.user(ct.File(url="https://example.com/a.pdf"))]))
    plain = encode(ct.load(stored).messages, "openai-responses").body
    stored["messages"][0]["residue"] = {"issuer": "openai-responses", "marks": {mark: True}, "basis": "0"}
    assert encode(ct.load(stored).messages, "openai-responses").body == plain


def test_a_stored_result_that_is_no_object_is_named():
    stored = json.loads(ct.dumps([ct.user("Hi"), ct.decode_response(samples.BEDROCK_REPLY, "bedrock")]))
    next(block for block in stored["messages"][1]["content"] if "output" in block)["output"]["raw"] = 0
    with pytest.raises(ct.InputError, match="damaged: raw: expected an object"):
        encode(ct.load(stored).messages, "bedrock")


def test_a_browsers_aborted_request_has_status_0():
    har = SOURCES["har"](1)
    har["log"]["entries"][0]["response"] = {"status": 0}
    assert ct.load(har).skipped == ("a request has no reply (status 0): no error message",)


def test_an_empty_cache_marker_of_version_1_is_no_marker():
    stored = json.loads((DATA / "v1/anthropic.transcript.json").read_bytes())
    del stored["messages"][0]["content"][0]["residue"]["unmapped"][0]["theirs"]
    assert "cache_control" not in str(ct.encode_request(ct.load(stored), "anthropic").body["system"])


AWKWARD = {"half": "a\ud83d", "huge": 2**70 + 1, "nan": float("nan"), "separator": "a\u2028b", "nul": "a\0b"}


@pytest.mark.parametrize("provider", FORMATS)
def test_awkward_values_survive_storage_and_give_a_sendable_body(provider):
    messages = loop(call(**AWKWARD), result="a\ud83d\u2028\0")
    stored = ct.loads(ct.dumps(messages).encode())
    assert repr(stored.messages) == repr(tuple(messages))
    sent = json.dumps(encode(stored.messages, provider).body, ensure_ascii=False, allow_nan=False).encode()
    *_, turn, result = ct.decode_request(sent, provider).messages
    assert turn.tool_calls[0].arguments == AWKWARD | {"half": "a\ufffd", "nan": "NaN"}
    assert result.text == "a\ufffd\u2028\0"


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"items": value}
    return value


@pytest.mark.parametrize("provider", FORMATS)
def test_200_levels_fit_and_too_many_are_refused(provider):
    tools = [ct.Tool("look", parameters=nested(200) | {"type": "array"}, strict=True)]
    body = encode(loop(call(**nested(200), gap=None)), provider, tools=tools).body
    assert ct.loads(ct.dumps(ct.decode_request(body, provider))).messages[1].tool_calls[0].arguments == nested(200) | {
        "gap": None
    }
    with pytest.raises(ct.InputError, match="nested too deeply"):
        encode(loop(call(**nested(400_000))), provider)


def test_a_cyclic_body_is_refused():
    body = {"messages": []}
    body["messages"].append(body)
    with pytest.raises(ct.InputError, match="cyclic"):
        ct.decode_request(body, "anthropic")


def test_a_cyclic_reference_ends():
    branch = {"anyOf": [{"$ref": "#/$defs/a"}, {"properties": {"x": {"type": "string"}}}]}
    tool = ct.Tool("look", parameters={"$ref": "#/$defs/a", "$defs": {"a": branch}})
    schema = encode([ct.user("Hi")], "anthropic", tools=[tool]).body["tools"][0]["input_schema"]
    assert schema["properties"] == {"x": {"type": "string"}}


def test_many_threads_get_the_same_results():
    def work(pair):
        source, target = pair
        stored = ct.dumps(ct.load(io.BytesIO(json.dumps(samples.REQUESTS[source]).encode())))
        return ct.encode_request(ct.loads(stored), target, model=MODELS[target])

    pairs = [(source, target) for source in FORMATS for target in FORMATS] * 4
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(work, pairs)) == list(map(work, pairs))
    finally:
        sys.setswitchinterval(interval)
