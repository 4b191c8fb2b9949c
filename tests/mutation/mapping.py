"""Damaged requests, replies, streams and stored conversations."""

import json

import crossturn as ct
from tests import samples
from tests.agent_samples import AGENT, MARKED
from tests.mutation.damage import as_bytes, mutated
from tests.support import DATA, FORMATS, MODELS


def send_on(rng, request):
    """Whatever decodes can be stored, and gives a sendable body."""
    target = rng.choice([*FORMATS, request.provider or "mistral", rng.choice(ct.providers())])
    try:
        ct.loads(ct.dumps(request))
    except ct.InputError as error:
        raise AssertionError(f"what was read cannot be stored: {error}") from error
    json.dumps(
        ct.encode_request(request, target, model=MODELS.get(target)).body, ensure_ascii=False, allow_nan=False
    ).encode()


def request_sample(rng, provider):
    if rng.random() < 0.7:
        return samples.REQUESTS[provider]
    if provider in ("openai-responses", "openai-chat"):
        return ct.translate(AGENT, "openai-responses", provider).body
    return ct.translate(MARKED, "anthropic", provider, model=MODELS[provider]).body


def request_case(rng, provider):
    body = mutated(rng, request_sample(rng, provider))
    ct.check(body, provider)
    json.dumps(ct.translate(body, provider, rng.choice(FORMATS)).body, ensure_ascii=False, allow_nan=False).encode()
    send_on(rng, ct.decode_request(body, provider))


def reply_case(rng, provider):
    message = ct.decode_response(mutated(rng, samples.REPLIES[provider]), provider)
    ct.encode_response(message, rng.choice([provider, *FORMATS]))
    send_on(rng, ct.Request((ct.user("Hello"), message), provider=provider))


def stream_case(rng, provider):
    events = mutated(
        rng, list(ct.encode_stream(ct.decode_response(samples.REPLIES[provider], provider), provider).events)
    )
    decoder = ct.StreamDecoder(provider)
    for chunk in (
        events if rng.random() < 0.5 else [as_bytes(rng, "".join(f"data: {json.dumps(each)}\n\n" for each in events))]
    ):
        decoder.feed(chunk)
    send_on(rng, ct.Request((ct.user("Hello"), decoder.finish()[-1].message), provider=provider))


def stored_case(rng, provider):
    stored = json.loads(ct.dumps(ct.decode_request(request_sample(rng, provider), provider)))
    if rng.random() < 0.3:
        stored = json.loads(rng.choice(sorted(DATA.glob("v*/*.transcript.json"))).read_bytes())
    send_on(rng, ct.loads(as_bytes(rng, json.dumps(mutated(rng, stored)))))


def residue_case(rng, provider):
    """Every field is of the right type, but some residue is on a value that never has such."""
    stored = json.loads(ct.dumps(ct.decode_request(request_sample(rng, provider), provider)))
    fullest = json.loads((DATA / "v2/everything.json").read_bytes())["residue"]
    holders = [stored, *stored["messages"], *stored.get("tools", ())]
    holders += [block for message in stored["messages"] for block in message.get("content", ())]
    residues = [fullest, *(each["residue"] for each in holders if "residue" in each)]
    for holder in rng.sample(holders, 3):
        marks = dict(rng.sample(sorted(fullest["marks"].items()), 3))
        holder["residue"] = (
            rng.choice(residues) | {"issuer": provider} | ({"marks": marks} if rng.random() < 0.7 else {})
        )
    request = ct.loads(json.dumps(stored))
    ct.redact(request, str.upper)
    send_on(rng, request)
