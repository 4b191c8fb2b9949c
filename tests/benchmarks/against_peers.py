"""crossturn beside other libraries, on the same input in the same run."""

import json
import os
import subprocess
import sys
import tracemalloc
from itertools import permutations

import crossturn as ct
from tests.benchmarks import workloads
from tests.benchmarks.timing import figure, race, table
from tests.support import FORMATS, MODELS

MAIN = FORMATS[:4]
SIZES = {
    "6 messages": (6, 0),
    "200 messages": (200, 0),
    "2,000 messages": (2000, 0),
    "20 MB of images": (70, 20_000_000),
}


def translate(seed):
    """Returns each direction's speed-ups, for the chart."""
    from tests.benchmarks import peers

    speedups, rows = {}, {}
    for length, image_bytes in SIZES.values():
        # Small conversations differ much from one another, so a call is the mean of several.
        requests = [
            workloads.conversation(length, seed + each, image_bytes)
            for each in range(8 if length < 100 and not image_bytes else 1)
        ]
        for source, target in permutations(MAIN, 2):
            ways = {
                "ours": lambda body, source=source, target=target: ct.translate(
                    body, source, target, model=MODELS[target]
                ),
                "rosetta": peers.rosetta(source, target),
                "litellm": peers.litellm_translate(source, target),
            }
            bodies = {
                name: [workloads.body(each, source) for each in requests] for name in ways
            }  # a peer may alter its own
            times = race(
                {name: lambda way=way, given=bodies[name]: list(map(way, given)) for name, way in ways.items()}
            )
            ours, peer = times.pop("ours"), min(times, key=times.get)
            speedups.setdefault(f"{source} → {target}", []).append(times[peer] / ours)
            rows.setdefault(f"{source} → {target}", []).append(
                f"{figure(ours / len(requests))} ms, {times[peer] / ours:.1f}x {peer[0].upper()}"
            )
    table("translate", ["Direction", *SIZES], [[name, *cells] for name, cells in rows.items()])
    return speedups


def memory(seed):
    request, rows = workloads.conversation(70, seed, 20_000_000), []
    size = sum(
        len(block.data) for message in request.messages for block in message.content if isinstance(block, ct.Image)
    )
    for source in MAIN:
        body, peaks = workloads.body(request, source), []
        for target in MAIN:
            tracemalloc.start()
            ct.translate(body, source, target, model=MODELS[target])
            peaks.append(f"{tracemalloc.get_traced_memory()[1] / size:.2f}")
            tracemalloc.stop()
        rows.append([source, *peaks])
    table("copies of the base64 at the peak", ["From, to", *MAIN], rows)


def streams(seed):
    from tests.benchmarks import peers

    chunks, rows = peers.litellm_chunks(workloads.stream("openai-chat", 1000, seed)), []
    for provider in MAIN:
        events, fold = workloads.stream(provider, 1000, seed), peers.sdk_fold(provider)
        raw = b"".join(map(ct.get_provider(provider).framing().frame, events))
        times = race(
            {
                "ours": lambda events=events, provider=provider: ct.decode_stream(events, provider),
                "bytes": lambda raw=raw, provider=provider: ct.decode_stream(raw, provider),
                "sdk": lambda events=events, fold=fold: fold(events),
                "litellm": lambda: peers.litellm_fold(chunks),
            }
        )
        rows.append([provider, *times.values(), f"{min(times['sdk'], times['litellm']) / times['ours']:.1f}x"])
    table(
        "folding 1,000 deltas (ms)",
        ["Format", "crossturn", "crossturn, from bytes", "SDK", "litellm", "Speed-up"],
        rows,
    )


def converse(seed):
    from tests.benchmarks import conversations

    rows = []
    for provider in MAIN:
        for label, tools in (("", workloads.TOOLS), (", 40 large tools", workloads.agent_tools(seed))):
            ours, *others = race(conversations.runners(provider, tools, seed), rounds=5).values()
            turns = conversations.TURNS
            rows.append([provider + label, *(ms / turns for ms in (ours, *others)), f"{min(others) / ours:.1f}x"])
    table("100 turns (ms a turn)", ["Format", "crossturn", "litellm", "pydantic-ai", "LangChain", "Speed-up"], rows)


def storage(seed):
    rows = []
    for name, (length, image_bytes) in SIZES.items():
        request = ct.decode_request(
            workloads.body(workloads.conversation(length, seed, image_bytes), "anthropic"), "anthropic"
        )
        text = ct.dumps(request)
        value = json.loads(text)
        times = race(
            {
                "dumps": lambda request=request: ct.dumps(request),
                "json.dumps": lambda value=value: json.dumps(value),
                "loads": lambda text=text: ct.loads(text),
                "json.loads": lambda text=text: json.loads(text),
            }
        )
        rows.append(
            [
                name,
                *(
                    f"{figure(times[each])} ms, {times[each] / times[f'json.{each}']:.1f}x"
                    for each in ("dumps", "loads")
                ),
            ]
        )
    table("storage, as a multiple of the json module's time", ["History", "dumps", "loads"], rows)


def cold_start(seed):
    body = workloads.body(workloads.conversation(6, seed), "openai-chat")
    cached = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    programs = {
        "Python alone": "pass",
        "crossturn": f"import crossturn; crossturn.translate({body!a}, 'openai-chat', 'anthropic')",
        "llm-rosetta": "from llm_rosetta.pipeline import ConversionPipeline\n"
        f"ConversionPipeline('openai_chat', 'anthropic').convert_request({body!a})",
    }
    times = race(
        {
            name: lambda code=code: subprocess.run([sys.executable, "-c", code], check=True, env=cached)
            for name, code in programs.items()
        }
    )
    table("a new process: import and first translation", ["Library", "ms"], times.items())
