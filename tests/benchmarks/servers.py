"""Starts a backend and the proxies in front of it, each in a process of its own, on loopback and with dummy keys."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support import MODELS

KEY = "sk-dummy-key-for-the-proxies"
MODEL = MODELS["anthropic"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def started(command_for, *arguments):
    """The process, with its `url`, once it listens. Any other address leads to a proxy that is not there."""
    with tempfile.TemporaryDirectory() as home, open(Path(home, "log"), "w+") as log:
        command = command_for(port := free_port(), Path(home), *arguments)
        dead = f"http://127.0.0.1:{free_port()}"
        variables = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
        variables |= {"HOME": home, "HTTP_PROXY": dead, "HTTPS_PROXY": dead, "NO_PROXY": "127.0.0.1"}
        variables |= dict.fromkeys(("CROSSTURN_SERVE_KEY", "ANTHROPIC_API_KEY", "LITELLM_MASTER_KEY"), KEY)
        variables |= dict.fromkeys(("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"), "True")
        with subprocess.Popen(list(map(str, command)), env=variables, stdout=log, stderr=log) as process:
            try:
                while not _listens(port):
                    assert process.poll() is None, Path(log.name).read_text()
                    time.sleep(0.05)
                process.url = f"http://127.0.0.1:{port}"
                yield process
            finally:
                process.kill()


def _listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def backend(port, home):
    return [sys.executable, "-m", "tests.benchmarks.backend", port]


def crossturn(port, home, url):
    return [
        sys.executable,
        "-m",
        "crossturn",
        "serve",
        "--to=anthropic",
        "--model",
        MODEL,
        "--base-url",
        url,
        "--port",
        port,
    ]


def rosetta(port, home, url):
    settings = {
        "providers": {"anthropic": {"api_key": KEY, "base_url": url}},
        "models": {MODEL: "anthropic"},
        "server": {"host": "127.0.0.1", "port": port, "open_on_no_keys": True},
    }
    (home / "config.jsonc").write_text(json.dumps(settings))
    return ["llm-rosetta-gateway", "--config", home / "config.jsonc", "--data-dir", home]


def litellm(port, home, url):
    """Its proxy pins versions of its own, so it lives in another environment."""
    model = {"model_name": MODEL, "litellm_params": {"model": f"anthropic/{MODEL}", "api_base": url, "api_key": KEY}}
    (home / "config.yaml").write_text(json.dumps({"model_list": [model]}))
    return [os.environ["LITELLM_PROXY"], "--config", home / "config.yaml", "--host", "127.0.0.1", "--port", port]
