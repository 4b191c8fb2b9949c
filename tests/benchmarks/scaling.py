"""crossturn beside itself at a tenth of the size."""

import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import crossturn as ct
from crossturn._cli.main import main
from crossturn.testing import Cassette, FakeProvider
from tests.benchmarks import workloads
from tests.benchmarks.timing import race, table
from tests.support import connection


def _quietly(*arguments):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        assert main([str(each) for each in arguments]) == 0


def _work(folder, scale, seed):
    body = workloads.body(workloads.conversation(200 * scale, seed), "anthropic")
    (document := folder / f"{scale}.json").write_text(json.dumps(body))
    line = json.dumps(workloads.body(workloads.conversation(20, seed), "openai-chat")) + "\n"
    (lines := folder / f"{scale}.jsonl").write_text(line * 50 * scale)
    records = (
        {
            "type": each["role"],
            "message": each,
            "uuid": str(at),
            "parentUuid": str(at - 1) if at else None,
            "sessionId": "s",
        }
        for at, each in enumerate(body["messages"])
    )
    (transcript := folder / f"{scale}.transcript").write_text("".join(json.dumps(each) + "\n" for each in records))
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
        "load, a transcript of 200 messages": lambda: ct.load(transcript),
        "check, 200 messages": lambda: ct.check(body, "anthropic"),
        "check, 200 problems": lambda: ct.check(blanks, "anthropic"),
        "show, 200 messages": lambda: _quietly("show", document),
        "a cassette of 20 exchanges, through another SDK": play,
        "translate, 50 lines of JSONL": lambda: _quietly("translate", lines, "--to", "gemini", "-o", folder / "out"),
        "fold 10,000 deltas": lambda: ct.decode_stream(events, "anthropic"),
    }


def scaling(seed):
    with tempfile.TemporaryDirectory() as folder:
        small, large = (_work(Path(folder), scale, seed) for scale in (1, 10))
        rows = [[name, *race({1: small[name], 10: large[name]}).values()] for name in small]
    table(
        "ten times the input", ["Work", "ms", "ms at 10x", "Ratio"], [[*row, f"{row[2] / row[1]:.1f}"] for row in rows]
    )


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
