# /// script
# dependencies = ["gguf", "huggingface-hub", "ml-dtypes", "numpy", "safetensors"]
# ///
"""Start llama.cpp's server on loopback with a very small model, run a command against it, and stop it.

    uv run tests/live/llama_server.py uv run pytest tests/live

The server comes from PATH or else from conda-forge, through micromamba. It and the model are kept in `.llama/`.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
HOME = Path(__file__).resolve().parents[2] / ".llama"

# SmolLM2's own template has no place for tool calls, and would leave them out of the prompt.
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content or '' }}"
    "{% for c in m.tool_calls or [] %}<call>{{ c.function.name }} {{ c.function.arguments | tojson }}</call>"
    "{% endfor %}<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def server_program():
    installed = HOME / "conda/bin/llama-server"
    if not shutil.which("llama-server") and not installed.exists():
        create = ["micromamba", "create", "-q", "-y", "-p", str(HOME / "conda"), "-c", "conda-forge"]
        subprocess.run([*create, "llama.cpp=*=cpu*"], check=True)
    return shutil.which("llama-server") or str(installed)


def write_gguf(path):
    import gguf
    import ml_dtypes  # noqa: F401 (teaches numpy the checkpoint's bfloat16)
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    def read(name):
        return json.loads(Path(hf_hub_download(MODEL, name)).read_text())

    config, tokenizer = read("config.json"), read("tokenizer.json")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    out = gguf.GGUFWriter(path, "llama")
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(heads["q_proj"])
    out.add_head_count_kv(heads["k_proj"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])

    vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    out.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_chat_template(TEMPLATE)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in load_file(hf_hub_download(MODEL, "model.safetensors")).items():
        if count := heads.get(name.split(".")[-2]):  # llama.cpp pairs rotary rows side by side, not half a head apart
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = "float32" if weights.ndim == 1 else "float16"
        out.add_tensor(names.get_name(name, try_suffixes=(".weight",)), weights.astype("float32").astype(kind))
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


def wait_for(url, server):
    for _ in range(600):
        if server.poll() is not None:
            break
        try:
            return urllib.request.urlopen(f"{url}/health").close()
        except OSError:
            time.sleep(0.2)
    sys.exit(f"llama-server did not come up; see {HOME / 'server.log'}")


def main(command):
    HOME.mkdir(exist_ok=True)
    weights = HOME / "smollm2-135m.gguf"
    if not weights.exists():
        write_gguf(draft := weights.with_suffix(".part"))
        draft.rename(weights)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    url, options = f"http://127.0.0.1:{port}", ["--host", "127.0.0.1", "--port", port, "--alias", "smollm2-135m"]
    with open(HOME / "server.log", "w") as log:
        server = subprocess.Popen([server_program(), "-m", weights, "--jinja", *options], stdout=log, stderr=log)
    try:
        wait_for(url, server)
        print(f"llama-server is at {url}", flush=True)
        return subprocess.run(command, env=os.environ | {"LLAMA_SERVER": url}).returncode if command else server.wait()
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
