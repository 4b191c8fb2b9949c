"""A backend on loopback that signs every reply, in any of the six formats, and keeps what it is sent."""

import json
import secrets
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import crossturn as ct
from tests.oracle.refusals import refusals
from tests.support import MODELS, client

THOUGHT = "I should look."
BACKEND_KEY = "dummy-key-of-the-backend"


def wire_reply(provider, text, calls, signature):
    """`calls` are ids with arguments. No code of the product's has a part in this."""
    serial = secrets.token_hex(8)
    if provider == "anthropic":
        content = [{"type": "thinking", "thinking": THOUGHT, "signature": signature}, {"type": "text", "text": text}]
        content += [{"type": "tool_use", "id": id, "name": "look", "input": given} for id, given in calls]
        head = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": MODELS[provider]}
        usage = {"input_tokens": 11, "output_tokens": 7}
        return head | {"content": content, "stop_reason": "tool_use" if calls else "end_turn", "usage": usage}
    if provider == "openai-chat":
        detail = {"type": "reasoning.text", "text": THOUGHT, "signature": signature}
        message = {"role": "assistant", "content": text, "reasoning": THOUGHT, "reasoning_details": [detail]}
        for id, given in calls:
            function = {"name": "look", "arguments": json.dumps(given)}
            message.setdefault("tool_calls", []).append({"id": id, "type": "function", "function": function})
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
        return {"id": serial, "choices": [choice], "usage": {"prompt_tokens": 11, "completion_tokens": 7}}
    if provider == "openai-responses":
        summary, said = {"type": "summary_text", "text": THOUGHT}, {"type": "output_text", "text": text}
        output = [
            {"type": "reasoning", "id": f"rs_{serial}", "summary": [summary], "encrypted_content": signature},
            {"type": "message", "id": f"msg_{serial}", "role": "assistant", "content": [said | {"annotations": []}]},
        ]
        for id, given in calls:
            call = {"call_id": id, "name": "look", "arguments": json.dumps(given)}
            output.append({"type": "function_call", "id": f"fc_{id}", **call})
        usage = {"input_tokens": 11, "output_tokens": 7}
        return {"id": f"resp_{serial}", "object": "response", "status": "completed", "output": output, "usage": usage}
    if provider == "gemini":
        parts = [{"text": THOUGHT, "thought": True}, {"text": text}]
        parts += [{"functionCall": {"name": "look", "args": given}} for _, given in calls]
        parts[2 if calls else 1]["thoughtSignature"] = signature
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 11, "candidatesTokenCount": 7}
        return {"responseId": serial, "candidates": [candidate], "usageMetadata": usage}
    if provider == "gemini-interactions":
        steps = [
            {"type": "thought", "signature": signature, "summary": [{"type": "text", "text": THOUGHT}]},
            {"type": "model_output", "content": [{"type": "text", "text": text}]},
            *({"type": "function_call", "id": id, "name": "look", "arguments": given} for id, given in calls),
        ]
        usage = {"total_input_tokens": 11, "total_output_tokens": 7}
        return {"id": serial, "status": "requires_action" if calls else "completed", "steps": steps, "usage": usage}
    content = [{"reasoningContent": {"reasoningText": {"text": THOUGHT, "signature": signature}}}, {"text": text}]
    content += [{"toolUse": {"toolUseId": id, "name": "look", "input": given}} for id, given in calls]
    return {
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": "tool_use" if calls else "end_turn",
        "usage": {"inputTokens": 11, "outputTokens": 7, "totalTokens": 18},
    }


class Backend(ThreadingHTTPServer):
    """A line of the script is a text, a list of calls, or a function that answers by itself. Then it says "Done."."""

    daemon_threads = True
    request_queue_size = 512

    def __init__(self, provider, *script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.provider, self.script, self.url = provider, list(script), f"http://127.0.0.1:{self.server_port}"
        self.bodies, self.headers, self.signatures = [], [], []
        self.go_on, self.hung_up = threading.Event(), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.go_on.set()
        self.shutdown()
        self.server_close()
        for body in self.bodies:
            assert not refusals(body, self.provider, MODELS[self.provider])

    def connect(self, asynchronous=False, **options):
        if self.provider == "bedrock":
            options = {"endpoint_url": self.url}
        elif "gemini" in self.provider:
            options = {"http_options": {"base_url": self.url}, "api_key": BACKEND_KEY}
        else:
            options |= {"base_url": self.url, "api_key": BACKEND_KEY}
        name = "openrouter" if self.provider == "openai-chat" else self.provider  # a Chat server that signs
        return ct.connect(client(self.provider, asynchronous, **options), model=MODELS[self.provider], provider=name)

    def came_back(self, request=-1):
        """The signatures in a request, in its order, each as the number of the reply that had it."""
        text = json.dumps(self.bodies[request])
        places = {text.find(each): number for number, each in enumerate(self.signatures) if each in text}
        return [places[place] for place in sorted(places)]

    def handle_error(self, *_):
        pass


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        backend = self.server
        self.body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        backend.bodies.append(self.body)
        backend.headers.append(f"{self.path}\n{self.headers}")
        line = backend.script.pop(0) if backend.script else "Done."
        if callable(line):
            line(self)
        else:
            self.reply(line)

    def reply(self, line, signature=None):
        if self.body.get("stream") or "stream" in self.path:
            self.stream(self.frames(line, signature))
            self.stream([b""])
        else:
            self.whole(200, self.signed(line, signature))

    def signed(self, line, signature=None):
        self.server.signatures.append(signature := signature or b64encode(secrets.token_bytes(24)).decode())
        text, calls = (line, []) if isinstance(line, str) else ("Looking.", line)
        return wire_reply(self.server.provider, text, calls, signature)

    def frames(self, line, signature=None):
        provider = self.server.provider
        return list(ct.encode_stream(ct.decode_response(self.signed(line, signature), provider), provider))

    def whole(self, status, body, **headers):
        data = json.dumps(body).encode()
        self.begin(status, content_type="application/json", content_length=len(data), **headers)
        self.wfile.write(data)

    def stream(self, frames):
        if not getattr(self, "is_streaming", False):
            self.begin(200, content_type="text/event-stream", transfer_encoding="chunked")
        self.is_streaming = frames != [b""]
        self.wfile.write(b"".join(b"%x\r\n%s\r\n" % (len(frame), frame) for frame in frames))

    def begin(self, status, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def wait_for_hang_up(self):
        self.close_connection = True
        if not self.rfile.read(1):
            self.server.hung_up.set()

    def log_message(self, *_):
        pass


def up_to(frames, word):
    """The frames up to the one that has this word, and those after it."""
    at = next(index for index, frame in enumerate(frames) if word.encode() in frame) + 1
    return frames[:at], frames[at:]
