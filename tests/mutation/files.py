"""Damaged files, of every kind that `load` opens."""

import gzip
import io
import json
import zipfile
from contextlib import suppress
from functools import cache

import yaml

import crossturn as ct
from tests import samples
from tests.mutation.damage import as_bytes, mutated
from tests.mutation.mapping import send_on
from tests.source_samples import SOURCES, as_text
from tests.support import CASSETTES

MORE_SEEDS = []
"""The paths that were given on the command line."""


def load_and_send(rng, content, provider=None):
    for request in ct.load_all(io.BytesIO(content), provider=provider, full_history=rng.random() < 0.5):
        send_on(rng, request)


def saved(rng, document):
    return as_bytes(rng, as_text(document) if rng.random() < 0.7 else json.dumps(document, indent=1))


def source_case(rng, _):
    name = rng.choice(list(SOURCES))
    load_and_send(rng, saved(rng, mutated(rng, SOURCES[name](rng.choice((1, 2))))), rng.choice((name, None)))


def file_case(rng, provider):
    body = samples.REQUESTS[provider]
    cassette = json.loads((CASSETTES / f"tool-loop.{provider}.json").read_bytes())
    batch = [{"custom_id": "1", "body": body}, body]
    document = rng.choice([body, samples.REPLIES[provider], batch, cassette, samples.TRANSCRIPT])
    load_and_send(rng, saved(rng, mutated(rng, document)))


def packed_case(rng, _):
    """Here it is the packing that is damaged: gzip, zip or YAML."""
    packing = rng.choice(("gzip", "zip", "yaml"))
    if packing == "gzip":
        content = gzip.compress(as_text(SOURCES["pi"](1)).encode(), mtime=0)
    elif packing == "zip":
        log = SOURCES["inspect"](1)
        files = {"header.json": {"eval": log["eval"]}, "samples/1.json": mutated(rng, log["samples"][0])}
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, document in files.items():
                archive.writestr(zipfile.ZipInfo(name), json.dumps(document), zipfile.ZIP_DEFLATED)
        content = packed.getvalue()
    else:
        lines = yaml.safe_dump(SOURCES["vcr"](2)).splitlines()
        at = rng.randrange(len(lines))
        lines[at] = f"{lines[at].partition(': ')[0]}: {rng.choice(_YAML_VALUES)}"
        content = "\n".join(lines)
    load_and_send(rng, as_bytes(rng, as_bytes(rng, content)))


_YAML_VALUES = (
    *("!!binary aGk=", "!!binary /w==", "!!set {a}", "!!int x", "!!float x", "!!bool x", "!!omap [a: 1]", "!!int ''"),
    *("&a [*a]", "&a {a: *a}", "*b", "{1: 2}", "{~: 1}", "{[a]: 1}", "{<<: 1}", "2001-01-01", ".nan", "0x_", "="),
)


def given_case(rng, _):
    seed = _seed(rng.choice(MORE_SEEDS))
    load_and_send(rng, as_bytes(rng, seed) if isinstance(seed, bytes) else saved(rng, mutated(rng, seed)))


@cache
def _seed(path):
    content = path.read_bytes()
    with suppress(ValueError):
        return json.loads(content)
    with suppress(ValueError):
        return [json.loads(line) for line in content.splitlines() if line.strip()]
    return content
