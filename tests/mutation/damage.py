"""Ways to damage a valid input."""

import copy
import json

from crossturn._json import parse_object
from crossturn._paths import walk

_NUMBERS = [True, 0, -1, 1.5, 2**70, 10**400, float("nan"), float("inf")]
_STRINGS = ["", " ", "text", "\ud83d", "user", "assistant", "data:,", "[", "{}", "a@b/c", "²"]
_CONTAINERS = [[], [None], [[]], ["a"], [{}], {}, {"type": "text"}, {"type": []}, {"a": 1}]
ODD_VALUES = [None, *_NUMBERS, *_STRINGS, *_CONTAINERS]


def mutated(rng, value):
    """A copy with a few values removed, replaced or repeated, perhaps inside a string that is itself JSON."""
    value = json.loads(json.dumps(value))
    for _ in range(rng.choice((1, 1, 2, 3))):
        places = list(walk(value))[1:]
        if not places:
            break
        ((*way, key), old), (donor_path, donor) = rng.choice(places), rng.choice(places)
        holder = value
        for step in way:
            holder = holder[step]
        roll = rng.random()
        if roll < 0.7 and isinstance(old, str) and (inside := parse_object(f'{{"it": {old}}}')):
            holder[key] = json.dumps(mutated(rng, inside["it"]))
        elif roll < 0.2:
            del holder[key]
        elif roll < 0.3 and isinstance(holder, list):
            holder.insert(rng.randrange(len(holder)), copy.deepcopy(old))
        else:
            key = str(donor_path[-1]) if roll < 0.3 else key
            holder[key] = copy.deepcopy(donor if 0.25 < roll < 0.45 else rng.choice(ODD_VALUES))
    return value


def as_bytes(rng, content):
    """Now and then cut short, or with one wrong byte."""
    raw = content if isinstance(content, bytes) else content.encode(errors="backslashreplace")
    roll, at = rng.random(), rng.randrange(len(raw) + 1)
    if roll < 0.1:
        return raw[:at]
    return raw[:at] + rng.randbytes(1) + raw[at + 1 :] if roll < 0.15 else raw
