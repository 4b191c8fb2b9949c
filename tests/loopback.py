"""Real servers on this machine, for tests of what is recorded."""

import json
import ssl
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import crossturn as ct
from crossturn._bridge.model_request import ModelRequest, routed

PATIENCE = 20
"""Seconds. Only a test that is about to fail waits for so long."""


class Visit(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def serve(self):
        self.close_connection, self.body = True, b"".join(self._chunks())
        self.server.visits.append(self)
        with suppress(OSError):  # the client has left
            self.server.answer(self)

    do_GET = do_POST = do_PUT = do_HEAD = do_DELETE = do_CONNECT = serve

    def _chunks(self):
        yield self.rfile.read(int(self.headers.get("content-length", 0)))
        while self.headers.get("transfer-encoding") and (size := int(self.rfile.readline(), 16)):
            yield self.rfile.read(size + 2)[:-2]

    def begin(self, status=200, headers=()):
        self.send_response(status)
        for name, value in {"connection": "close", **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()

    def say(self, body, status=200, headers=()):
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"content-type": "application/json", **dict(headers)}
        body = body.encode() if isinstance(body, str) else body
        self.begin(status, {"content-length": len(body), **dict(headers)})
        self.wfile.write(body)

    def begin_chunks(self, content_type):
        self.begin(200, {"content-type": content_type, "transfer-encoding": "chunked"})

    def chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    @property
    def asked(self):
        path = self.path.partition("?")[0]
        return ModelRequest.read(path, *routed(path), self.body, self.path.partition("?")[2].encode())

    def reply(self, *blocks, headers=()):
        answer = self.asked.reply(ct.assistant(*blocks).replace(model=self.asked.model))
        self.say(answer.body, headers=answer.headers | dict(headers))

    def log_message(self, *_):
        pass


@contextmanager
def serving(answer, certificate=None):
    """`answer` is given each Visit."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Visit) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.answer, server.visits = answer, []
        server.url = f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
