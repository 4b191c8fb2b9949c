"""crossturn beside itself at a tenth of the size."""

import contextlib
import gzip
import io
import json
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
import zipfile
from functools import partial
from pathlib import Path

import yaml

import crossturn as ct
from crossturn._cli.main import main
from crossturn.testing import Cassette, FakeProvider
from tests import limits
from tests.benchmarks import workloads
from tests.benchmarks.timing import race, table
from tests.source_samples import SOURCES, as_text
from tests.support import call, connection


def _quietly(*arguments):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        assert main([str(each) for each in arguments]) == 0


def _work(folder, scale, seed):
    body = workloads.body(workloads.conversation(200 * scale, seed), "anthropic")
    (document := folder / f"{scale}.json").write_text(json.dumps(body))
    line = json.dumps(workloads.body(workloads.conversation(20, seed), "openai-chat")) + "\n"
    (lines := folder / f"{scale}.jsonl").write_text(line * 50 * scale)
    questions, tape = [[ct.user(f"Question {number}")] for number in range(20 * scale)], folder / f"{scale}.cassette"
    recorder, player = connection("anthropic"), connection("openai-chat")
    with Cassette(tape, record=FakeProvider(*["Yes."] * len(questions))):
        list(map(recorder.send, questions))

    def play():
        with Cassette(tape):
            list(map(player.send, questions))

    events = workloads.stream("anthropic", 10_000 * scale, seed)
    blanks = {"messages": [{"role": "user", "content": [{"type": "text", "text": " "}] * 200 * scale}]}
    return {
        "load, a body of 200 messages": lambda: ct.load(document),
        "check, 200 messages": lambda: ct.check(body, "anthropic"),
        "check, 200 problems": lambda: ct.check(blanks, "anthropic"),
        "show, 200 messages": lambda: _quietly("show", document),
        "a cassette of 20 exchanges, through another SDK": play,
        "translate, 50 lines of JSONL": lambda: _quietly("translate", lines, "--to", "gemini", "-o", folder / "out"),
        "fold 10,000 deltas": lambda: ct.decode_stream(events, "anthropic"),
        **_editing(scale, seed),
        **_replaying(folder, scale),
        **_sources(folder, scale),
        **_toward_the_limits(folder, scale),
    }


def _editing(scale, seed):
    request = ct.decode_request(workloads.body(workloads.conversation(200 * scale, seed), "anthropic"), "anthropic")
    half = ct.estimate_tokens(request) // 2
    return {
        "redact, 200 messages": lambda: ct.redact(request, lambda text: text.replace("e", "*")),
        "trim, 200 messages to half": lambda: ct.trim(request, max_tokens=half),
    }


def _replaying(folder, scale):
    def turn(number, model):
        recorded = ct.assistant(f"Looking for item {number}. " * 20, call(name=f"tool_{number % 9}", item=number))
        replayed = ct.assistant(f"Looking up item {number}. " * 20, call(name=f"tool_{number % 6}", item=number))
        prompt = (ct.user(f"Question {number}"),)
        return ct.ReplayedTurn(number, recorded, replayed, number=number, model=model, prompt=prompt, seconds=1.0)

    replay = ct.Replay(turn(number, model) for number in range(50 * scale) for model in "ab")
    return {
        "replay's summary, 50 turns of 2 models": lambda: replay.summaries,
        "replay's report, the same": lambda: replay.write_report(folder / "report.html"),
    }


def _sources(folder, scale):
    work = {}
    for name, make in SOURCES.items():
        (path := folder / f"{scale}.{name}").write_text(as_text(make(200 * scale)))
        work[f"load, 200 rounds of {name}"] = partial(ct.load, path)
    return work


def _toward_the_limits(folder, scale):
    request = limits.long_request(5 * scale)
    (gzipped := folder / f"{scale}.gz").write_bytes(gzip.compress(request))
    with zipfile.ZipFile(zipped := folder / f"{scale}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("request.json", request)
    (cassette := folder / f"{scale}.yaml").write_text(yaml.safe_dump(SOURCES["vcr"](50 * scale)))
    return {
        "load, 5 MiB in a gzip": lambda: ct.load(gzipped),
        "load, 5 MiB in a zip": lambda: ct.load(zipped),
        "load, 50 exchanges in YAML": lambda: ct.load(cassette),
        "fold one event of 6 MiB": lambda: limits.long_event(6 * scale),
        "a body of 6 MiB through a bridge": lambda: limits.long_bridge_body(6 * scale),
    }


def _peak(run):
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def scaling(seed):
    with tempfile.TemporaryDirectory() as folder:
        small, large = (_work(Path(folder), scale, seed) for scale in (1, 10))
        rows = []
        for name in small:
            few, many = race({1: small[name], 10: large[name]}).values()
            rows.append([name, few, many, f"{many / few:.1f}", f"{_peak(large[name]) / _peak(small[name]):.1f}"])
    table("ten times the input", ["Work", "ms", "ms at 10x", "Ratio", "Ratio of peak memory"], rows)


def big_files(seed):
    lines = "".join(
        json.dumps(workloads.body(workloads.conversation(20, seed + each), "openai-chat")) + "\n" for each in range(50)
    )
    # A child's peak starts from its parent's, so a small process stands between this one and the command.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for megabytes, jobs in ((10, 1), (100, 1), (1000, 1), (1000, 2)):
            with open(path := Path(folder) / "big.jsonl", "w") as file:
                file.writelines([lines] * (megabytes * 10**6 // len(lines)))
            command = [
                sys.executable,
                "-m",
                "crossturn",
                "translate",
                path,
                "--to",
                "anthropic",
                "-o",
                os.devnull,
                "--jobs",
                str(jobs),
            ]
            start = time.perf_counter()
            peak = int(
                subprocess.run([sys.executable, "-c", measure, *command], check=True, capture_output=True).stdout
            )
            rows.append([f"{megabytes:,} MB", jobs, time.perf_counter() - start, peak / 1024])
    table("translating a JSONL file", ["Size", "Jobs", "Seconds", "Peak MiB of a process"], rows)
