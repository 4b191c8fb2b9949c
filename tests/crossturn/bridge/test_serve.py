"""The ASGI app, and the real command on a real socket."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import openai
import pytest

import crossturn as ct
from crossturn._cli.main import main
from tests.crossturn.bridge.backend import BACKEND_KEY, Backend, up_to
from tests.crossturn.bridge.programs import CLIENT_KEY, CLIENTS, program, sdk
from tests.crossturn.bridge.test_errors import HI, refusing
from tests.crossturn.bridge.test_loops import CALLS
from tests.crossturn.bridge.test_streaming import pausing, stalling
from tests.support import MODELS, connection

PATH, SIGNED = "/v1/chat/completions", {"authorization": f"Bearer {CLIENT_KEY}"}


@contextmanager
def serving(to, model, base_url, *flags, key=CLIENT_KEY):
    command = [sys.executable, "-m", "crossturn", "serve", "--to", to, "--model", model, "--base-url", base_url]
    keys = {f"{name}_API_KEY": BACKEND_KEY for name in ("ANTHROPIC", "OPENAI", "OPENROUTER", "GEMINI")}
    keys["CROSSTURN_SERVE_KEY"] = key
    with subprocess.Popen(
        [*command, "--port", "0", *flags], env=os.environ | keys, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            process.url = process.stderr.readline().split()[-1]
            yield process
        finally:
            process.kill()


def on(backend, *flags, **options):
    return serving(backend.provider, MODELS[backend.provider], backend.url, *flags, **options)


def log_of(process):
    process.terminate()
    assert process.wait(20) == 0
    return process.stderr.read()


def raw(url, request):
    """The status that a request gets, without its having to end."""
    with socket.create_connection(("127.0.0.1", httpx2.URL(url).port), timeout=20) as connected:
        connected.sendall(request.replace("\n", "\r\n").encode())
        return int(connected.recv(1000).split()[1])


def test_every_sdk_runs_through_it_and_the_log_holds_no_content_or_key():
    with Backend("anthropic", *[CALLS, "Seven."] * 5, refusing(400, "Secret words")) as backend, on(backend) as serve:
        assert serve.url.startswith("http://127.0.0.1:")
        for number, source in enumerate(CLIENTS):
            assert program(source, url=serve.url, streamed=number % 2 == 0).ask("Secret words") == "Seven."
            assert backend.came_back() == [2 * number]
        with pytest.raises(openai.BadRequestError):
            sdk("openai-chat", url=serve.url).chat.completions.create(
                model="m", messages=HI, seed=1, presence_penalty=1
            )
        log = log_of(serve)
    lines = re.findall(r"(?m)^\d\d:\d\d:\d\d (.*), [\d.]+ s(.*)$", log)
    assert (len(lines), lines[0]) == (11, ("anthropic 200, 11 in, 7 out", ""))
    assert lines[-1] == ("openai-chat 400 invalid_request", "; lost: option")
    assert not re.search(f"Secret|Seven|pears|{CLIENT_KEY}|{BACKEND_KEY}", log)
    assert CLIENT_KEY not in str(backend.headers)


def test_it_makes_a_key_and_guards_the_door():
    with Backend("anthropic") as backend, on(backend, "--strict", key="") as serve:
        key = next(line for line in serve.stderr if "KEY=" in line).partition("=")[2].strip()
        body = {"model": "m", "messages": HI}
        for wrong in ({}, SIGNED, {"authorization": "Bearer"}, {"x-api-key": key[:-1]}, {"api-key": "ä".encode()}):
            assert httpx2.post(serve.url + PATH, json=body, headers=wrong).status_code == 401
        assert httpx2.get(f"{serve.url}/v1beta/models").json()["error"]["status"] == "UNAUTHENTICATED"
        assert httpx2.get(f"{serve.url}/v1beta/models", params={"key": key}).status_code == 200
        assert httpx2.post(serve.url + PATH, json=body | {"seed": 1}, headers={"api-key": key}).status_code == 400
        head = f"POST {PATH} HTTP/1.1\nHost: h\nx-api-key: {key}\n"
        assert raw(serve.url, f"{head}Content-Length: 9000000000\n\n") == 413
        assert raw(serve.url, f"{head}Content-Encoding: zstd\nContent-Length: 9\n\n") == 415
        upgrade = "Connection: Upgrade\nUpgrade: websocket\nSec-WebSocket-Version: 13\nSec-WebSocket-Key: " + "A" * 22
        assert raw(serve.url, f"GET /v1/responses HTTP/1.1\nHost: h\n{upgrade}==\n\n") == 426
        assert not backend.bodies
        # Java's client offers HTTP/2 in this way.
        text = json.dumps(body)
        assert raw(serve.url, f"{head}Connection: Upgrade\nUpgrade: h2c\nContent-Length: {len(text)}\n\n{text}") == 200
        log = log_of(serve)
    assert key not in log
    assert "ERROR" not in log


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_leaving_ends_a_request_and_stopping_lets_one_finish(number):
    with Backend("anthropic", stalling, pausing) as backend, on(backend) as serve:
        create = sdk("openai-chat", url=serve.url).chat.completions.create
        create(model="m", messages=HI, stream=True).close()
        assert backend.hung_up.wait(20)
        chunks = create(model="m", messages=HI, stream=True)
        serve.send_signal(number)
        with pytest.raises(subprocess.TimeoutExpired):
            serve.wait(0.5)
        backend.go_on.set()
        assert list(chunks)[-1].choices[0].finish_reason == "stop"
        assert serve.wait(20) == 0
        assert "openai-chat 200 stopped" in serve.stderr.read()


def test_a_port_that_is_taken_is_one_line(capsys):
    with Backend("anthropic") as backend:
        flags = ["--to", "anthropic", "--model", "m", "--base-url", backend.url, "--port", str(backend.server_port)]
        assert main(["serve", *flags]) == 2
    assert "cannot listen on 127.0.0.1" in capsys.readouterr().err


def test_it_does_not_become_its_own_backend(capsys, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("ANTHROPIC_API_KEY", CLIENT_KEY)
    assert main(["serve", "--to", "anthropic", "--model", "m", "--port", port]) == 2
    assert "this server's own" in capsys.readouterr().err


@pytest.mark.parametrize("target", ["anthropic", "openai-chat", "openai-responses", "gemini", "gemini-interactions"])
def test_the_command_reaches_each_kind_of_backend_and_passes_on_its_failures(target):
    lines = CALLS, "Seven.", refusing(429, f"Slow down, {BACKEND_KEY}.", retry_after=3), cut_off
    to = "openrouter" if target == "openai-chat" else target
    with Backend(target, *lines) as backend, serving(to, MODELS[target], backend.url) as serve:
        running = program("openai-chat", url=serve.url, streamed=True)
        assert (running.ask("How many?"), backend.came_back()) == ("Seven.", [0])
        with pytest.raises(openai.RateLimitError) as refusal:
            running.ask("Again?")
        with pytest.raises(openai.APIError) as failure:
            running.ask("Again?")
        log = log_of(serve)
    assert (refusal.value.response.headers["retry-after"], BACKEND_KEY in str(refusal.value)) == ("3", False)
    assert failure.value.code == "server_error"
    assert all(BACKEND_KEY in headers for headers in backend.headers)
    assert re.fullmatch(r"(?s).*200 connection, [\d.]+ s\n", log), log


def cut_off(handler):
    handler.stream(up_to(handler.frames("Half"), "Half")[0])
    handler.close_connection = True


def post(app, **options):
    async def send():
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://bridge") as client:
            return await client.post(options.pop("path", PATH), headers=SIGNED, **options)

    return asyncio.run(send())


def test_the_app_takes_no_key_from_the_environment(monkeypatch):
    monkeypatch.setenv("CROSSTURN_SERVE_KEY", CLIENT_KEY)
    answer = post(ct.Bridge(connection("anthropic")).app, json={"messages": HI})
    assert (answer.status_code, "key=" in answer.text) == (401, True)


def test_an_endless_body_is_not_read_to_its_end():
    async def endless():
        while True:
            yield b" " * 1000

    assert (
        post(ct.Bridge(connection("anthropic"), key=CLIENT_KEY, max_body_bytes=9999).app, content=endless()).status_code
        == 413
    )


def test_the_app_can_be_mounted():
    from fastapi import FastAPI

    with Backend("gemini", "Hello.") as backend:
        (app := FastAPI()).mount("/llm", ct.Bridge(backend.connect(), key=CLIENT_KEY).app)
        assert (
            post(app, path=f"/llm{PATH}", json={"messages": HI}).json()["choices"][0]["message"]["content"] == "Hello."
        )
