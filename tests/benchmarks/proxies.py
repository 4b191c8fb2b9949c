"""`crossturn serve` beside other proxies: a Chat client, and a Messages backend on loopback."""

import asyncio
import json
import os
import random
import statistics
import time
from contextlib import ExitStack

import aiohttp

from tests.benchmarks import servers, workloads
from tests.benchmarks.timing import table

ROUNDS = 7
HEADERS = {"authorization": f"Bearer {servers.KEY}", "content-type": "application/json"}


def serve(seed):
    proxies = {"crossturn": servers.crossturn, "llm-rosetta": servers.rosetta}
    proxies |= {"litellm": servers.litellm} if os.environ.get("LITELLM_PROXY") else {}
    with ExitStack() as stack:
        backend = stack.enter_context(servers.started(servers.backend)).url
        urls = {name: stack.enter_context(servers.started(each, backend)).url for name, each in proxies.items()}
        rows = asyncio.run(_rows({name: f"{url}/v1/chat/completions" for name, url in urls.items()}, backend, seed))
    table("serve", ["Work", *proxies, "Speed-up"], rows)


async def _rows(urls, backend, seed):
    few, many = (
        workloads.body(workloads.conversation(2, seed).replace(tools=tools), "openai-chat")["tools"]
        for tools in (workloads.TOOLS, workloads.agent_tools(seed))
    )
    works = {
        "ms added a turn, over 60 turns": lambda post: _conversation(post, few, seed),
        "the same, with 40 large tools": lambda post: _conversation(post, many, seed),
        "ms added to a reply of 1,000 deltas": _long_reply,
    }
    rows = []
    async with aiohttp.ClientSession(headers=HEADERS) as session:
        for label, work in works.items():
            rounds = [
                {name: await _added(work, session, url, backend) for name, url in urls.items()} for _ in range(ROUNDS)
            ]
            ours, *others = (statistics.median(each[name] for each in rounds) for name in urls)
            rows.append([label, ours, *others, f"{min(others) / ours:.1f}x"])
        rounds = [{name: await _rate(session, url) for name, url in urls.items()} for _ in range(ROUNDS)]
        ours, *others = (statistics.median(each[name] for each in rounds) for name in urls)
    return [*rows, ["small requests a second, 16 at once", ours, *others, f"{ours / max(others):.1f}x"]]


async def _timed(session, url, data):
    start = time.perf_counter()
    async with session.post(url, data=data) as response:
        content = await response.read()
    assert response.status == 200, content
    return time.perf_counter() - start, content


async def _added(work, session, url, backend):
    """The mean time of a request through the proxy, less that of the same bytes straight to the backend."""
    times = []

    async def post(body):
        data = json.dumps({"model": servers.MODEL, "max_tokens": 1024} | body).encode()
        through, content = await _timed(session, url, data)
        times.append(through - (await _timed(session, f"{backend}/v1/messages", data))[0])
        return content

    await work(post)
    return statistics.mean(times) * 1000


async def _conversation(post, tools, seed):
    """Two turns in three call a tool. The client keeps only text and calls."""
    rng = random.Random(seed)
    messages = [{"role": "system", "content": f"{workloads.prose(rng, 300, 400)} {time.time()}"}]
    calls = []
    for turn in range(60):
        said = f"{workloads.prose(rng, 10, 200)} [do:{'call' if turn % 3 < 2 else 'say'}]"
        messages += [{"role": "tool", "tool_call_id": call["id"], "content": said} for call in calls] or [
            {"role": "user", "content": said}
        ]
        reply = json.loads(await post({"tools": tools, "messages": messages}))["choices"][0]["message"]
        calls = [{key: call[key] for key in ("id", "type", "function")} for call in reply.get("tool_calls") or []]
        assert len(calls) == (turn % 3 < 2)
        messages.append({"role": "assistant", "content": reply["content"]} | ({"tool_calls": calls} if calls else {}))


async def _long_reply(post):
    for _ in range(3):
        content = await post({"messages": [{"role": "user", "content": "[do:long]"}], "stream": True})
        assert content.count(b"data:") > 1000


async def _rate(session, url):
    data = json.dumps({"model": servers.MODEL, "max_tokens": 64, "messages": [{"role": "user", "content": "Hi"}]})
    start, done = time.perf_counter(), []

    async def client():
        while time.perf_counter() - start < 1:
            done.append(await _timed(session, url, data))

    await asyncio.gather(*(client() for _ in range(16)))
    return len(done) / (time.perf_counter() - start)
