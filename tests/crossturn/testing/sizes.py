"""Measures the file and the peak memory for one long conversation. Each figure is from a process of its own.

uv run python -m tests.crossturn.testing.sizes
"""

import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import httpx

from crossturn.testing import Cassette, FakeProvider


def converse(path, exchanges, records):
    answers = [f"{number:4} {'rain ' * 73}" for number in range(exchanges)]
    with Cassette(path, record=records and FakeProvider(*answers)), httpx.Client() as client:
        messages = []
        for number in range(exchanges):
            messages.append({"role": "user", "content": f"{number:4} {'why? ' * 73}"})
            reply = client.post("http://127.0.0.1:9/v1/chat/completions", json={"model": "m", "messages": messages})
            messages.append({"role": "assistant", "content": reply.json()["choices"][0]["message"]["content"]})
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


if __name__ == "__main__":
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        for exchanges in (50, 500):
            path = Path(folder, f"{exchanges}.json")
            peaks = [fresh.submit(converse, path, exchanges, records).result() for records in (True, False)]
            print(f"| {exchanges} exchanges | {path.stat().st_size / 1e6:.2f} MB | {peaks[0]} MB | {peaks[1]} MB |")
