"""Text is read as the standard library reads it, whichever parser does the work."""

import json
import random

import pytest

import crossturn as ct
from crossturn._json import parse, parse_object

ODD = [
    r'"\ud83d"',
    r'"\ude00\ud83d \ud83d\ude00"',
    r'"\u0000\/"',
    *(str(sign * 2**bits + step) for sign in (1, -1) for bits in (53, 63, 64, 200) for step in (-1, 0, 1)),
    *("1" + "9" * digits for digits in range(17, 23)),
    *"NaN -Infinity 1e999 1e-999 -0 -0.0 1.0 1E2 5e-324 0.1000000000000000055511151231257827".split(),
    '{"a": 1, "b": 2, "a": 3}',
]


@pytest.mark.parametrize("value", ODD)
def test_odd_values(value):
    text = f'{{"value": {value}}}'
    for read in (parse(text), parse(text.encode()), parse(bytearray(text.encode())), parse_object(f" {text}\n")):
        assert repr(read) == repr(json.loads(text))


def test_numbers_keep_every_bit():
    rng = random.Random(1)
    floats = [f"{rng.getrandbits(70)}.{rng.getrandbits(70)}e{rng.randint(-330, 280)}" for _ in range(2000)]
    text = f"[{','.join([*floats, *(str(rng.getrandbits(rng.randint(60, 70)) - 2**63) for _ in range(2000))])}]"
    assert repr(parse(text)) == repr(json.loads(text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32-be"])
def test_encodings_and_a_bare_surrogate(encoding):
    text = '["é\ud83d"]'
    assert parse(text) == parse(text.encode(encoding, "surrogatepass")) == ["é\ud83d"]


@pytest.mark.parametrize("text", ['{"a": 1} x', '{"a": 01}', '{"a": "\n"}', '{"a": 1,}', "", f'{{"a": {"9" * 5000}}}'])
def test_what_is_not_json(text):
    assert parse_object(text) is None
    with pytest.raises(ct.InputError, match="not JSON"):
        parse(text)
