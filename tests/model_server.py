"""A loopback server that speaks both APIs and fails on request, or as a service of `server_profiles` does."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from server_profiles import fields_of

MODEL = "testowy"


def asked_fields(body):
    """Of the schema that is enforced, or else of the one that ends the prompt."""
    asked = body.get("response_format", {})
    if asked.get("type") == "json_object":
        return fields_of(json.loads(body["messages"][-1]["content"].splitlines()[-1]))
    return fields_of(body.get("format") or asked.get("json_schema", {}).get("schema", {}))


def sensible(body):
    """A reply of the right shape for whichever schema was asked for."""
    fields = asked_fields(body)
    if "verdicts" in fields:
        return json.dumps({"verdicts": [{"id": 1, "quote": "", "supported": False}]})
    if "action" in fields:
        return json.dumps(
            {"action": "answer_from_documents", "arguments": {"question": "?"}, "message": None}
        )
    return json.dumps({"answer": "Odpowiedź serwera.", "refused": False})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, {"data": [{"id": name} for name in self.server.listed], "models": [{"model": MODEL}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if body["model"].lower() != self.server.model:
            return self.reply(404, {"error": "model not found"})
        if self.path == "/api/show":
            return self.reply(
                200, {"model_info": self.server.model_info, "details": {"format": self.server.weights}}
            )
        server = self.server
        server.requests.append(body)
        fault = server.fault if len(server.requests) > server.good_replies else {}
        fault = (server.profile and server.profile(body)) or fault
        if "hold" in fault:
            return self.hold(has_begun=fault["hold"])
        if fault.get("hang"):
            return server.closing.wait()
        if "filler" in fault:
            return self.keep_alive(fault["filler"])
        if fault.get("drop"):
            return None
        if "status" in fault or "body" in fault:
            said = {"error": f"zawiodłem; {self.headers.get('Authorization')}"}
            return self.reply(fault.get("status", 200), fault.get("body", said))
        text, finish = fault.get("text", server.answer(body)), fault.get("finish", "stop")
        message = {"role": "assistant", "content": text, "refusal": fault.get("refusal")}
        if body.get("stream"):
            return self.stream(text, finish)
        if self.path == "/api/chat":
            return self.reply(
                200, {"message": message, "done_reason": finish, "prompt_eval_count": 7, "eval_count": 3}
            )
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return self.reply(200, {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3}})

    def hold(self, has_begun):
        """Works on a request until the client hangs up, as a real server does."""
        if has_begun:
            self.send_response(200)
            self.end_headers()
            self.send_piece("{", None)
        self.server.holding.set()
        with suppress(ConnectionError):
            self.rfile.read(1)
        self.server.hung_up.set()

    def keep_alive(self, filler):
        """Ends at last, so that a client that would wait for ever fails its test."""
        self.send_response(200)
        self.end_headers()
        with suppress(OSError):
            for _ in range(200):
                self.wfile.write(filler)
                self.server.closing.wait(0.05)

    def stream(self, text, finish):
        """In pieces. An answer's last pieces wait for the test to open the gate."""
        self.send_response(200)
        self.end_headers()
        for start in range(0, len(text) + 8, 8):
            piece, ending = text[start : start + 8], finish if start >= len(text) else None
            if start + 8 >= len(text) and '"answer":' in text:
                self.server.gate.wait(120)
            self.send_piece(piece, ending)

    def send_piece(self, piece, ending):
        if self.path == "/api/chat":
            part = json.dumps({"message": {"role": "assistant", "content": piece}, "done_reason": ending})
        else:
            part = (
                f"data: {json.dumps({'choices': [{'delta': {'content': piece}, 'finish_reason': ending}]})}\n"
            )
        with suppress(OSError):  # the client has stopped listening
            self.wfile.write(f"{part}\n".encode())

    def reply(self, status, body):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.fault, self.good_replies, self.answer = [], {}, 0, sensible
        self.listed, self.model_info = [MODEL], {}
        self.closing, self.gate = threading.Event(), threading.Event()
        self.model, self.weights, self.profile = MODEL, "gguf", None
        self.holding, self.hung_up = threading.Event(), threading.Event()
        self.gate.set()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def options(self, mode="ollama"):
        return {"mode": mode, "model": MODEL, "host": self.url + ("/v1" if mode == "openai" else "")}

    def stop(self):
        self.closing.set()
        self.gate.set()
        self.shutdown()
        self.server_close()


@pytest.fixture
def server():
    started = ModelServer()
    threading.Thread(target=started.serve_forever, args=(0.01,), daemon=True).start()
    yield started
    started.stop()
