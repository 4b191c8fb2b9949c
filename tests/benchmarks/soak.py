"""The memory of `crossturn serve` over many requests, of which some fail, break off, stall or are hung up on."""

import asyncio
import json
import random
from collections import Counter
from pathlib import Path

import aiohttp

from tests.benchmarks import servers, workloads
from tests.benchmarks.proxies import HEADERS
from tests.benchmarks.timing import table

REQUESTS, STEPS = 100_000, 10
KINDS = {"call": 55, "say": 20, "fail": 10, "break": 5, "stall": 10}


def soak(seed):
    with servers.started(servers.backend) as backend, servers.started(servers.crossturn, backend.url) as proxy:
        rows = asyncio.run(_rows(proxy, random.Random(seed)))
    table("serve under load", ["Requests", "Resident MB", "Open files", "Statuses"], rows)


async def _rows(proxy, rng):
    rows, statuses = [], Counter()
    async with aiohttp.ClientSession(proxy.url, headers=HEADERS) as session:

        async def client(count):
            for kind in rng.choices(list(KINDS), list(KINDS.values()), k=count):
                said = [{"role": "user", "content": f"{workloads.prose(rng, 500, 2000)} [do:{kind}]"}]
                path, key = rng.choice([("/v1/chat/completions", "messages"), ("/v1/responses", "input")])
                body = json.dumps({"model": "m", key: said, "stream": kind in ("say", "break", "stall")})
                async with session.post(path, data=body) as response:
                    statuses[response.status] += 1
                    await (response.content.readany() if kind == "stall" else response.read())

        for step in range(1, STEPS + 1):
            await asyncio.gather(*(client(REQUESTS // STEPS // 20) for _ in range(20)))
            process = Path("/proc", str(proxy.pid))
            megabytes = int((process / "statm").read_text().split()[1]) * 4096 / 1e6
            rows.append([f"{step * REQUESTS // STEPS:,}", megabytes, len(list(process.glob("fd/*"))), dict(statuses)])
    return rows
