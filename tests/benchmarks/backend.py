"""A Messages server that does next to nothing: python -m tests.benchmarks.backend PORT

The last words of a request can tell it to fail, to break off, to stall, or to send many deltas.
"""

import asyncio
import json
import secrets
import sys

from aiohttp import web

from tests.benchmarks import workloads
from tests.support import MODELS

LONG = [
    f"event: {each['type']}\ndata: {json.dumps(each)}\n\n".encode() for each in workloads.stream("anthropic", 1000, 1)
]
SHORT = [*LONG[:5], b'event: content_block_stop\ndata: {"type":"content_block_stop","index":0}\n\n', *LONG[-2:]]
ANSWER = "So much for that. " * 12


async def answer(request):
    body = await request.read()
    tail = body.rpartition(b"[do:")[2][:5]
    if b"fail" in tail:
        return web.json_response({"error": {"type": "overloaded_error", "message": "Busy."}}, status=529)
    if b'"stream":true' not in body and b'"stream": true' not in body:
        return web.json_response(reply(calls=b"call" in tail))
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await response.prepare(request)
    for frame in LONG if b"long" in tail else SHORT[: 4 if b"stall" in tail or b"break" in tail else None]:
        await response.write(frame)
    if b"stall" in tail:
        await asyncio.Event().wait()
    return response


def reply(calls):
    thinking = {"type": "thinking", "thinking": "Let me see. " * 20, "signature": secrets.token_urlsafe(450)}
    call = {"type": "tool_use", "id": f"toolu_{secrets.token_hex(12)}", "name": "read_file", "input": {"path": "a.py"}}
    return {
        "id": f"msg_{secrets.token_hex(12)}",
        "type": "message",
        "role": "assistant",
        "model": MODELS["anthropic"],
        "content": [thinking, {"type": "text", "text": ANSWER}, *[call] * calls],
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": 100, "output_tokens": 20},
    }


if __name__ == "__main__":
    (app := web.Application(client_max_size=2**26)).router.add_post("/v1/messages", answer)
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), print=None, access_log=None, handler_cancellation=True)
