"""An OpenAI-compatible server on loopback, with the faults that real ones have."""

import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def first_sentences(prompt):
    document = re.search(r"<document-\w+>\n(.*?)\n</", prompt, re.DOTALL)
    return "\n".join(re.findall(r"[^ ].*?\.", document[1])[:4]) if document else ""


class ChatServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer = first_sentences  # a text, or a function of the prompt
        self.finish_reason = "stop"
        self.models = [{"id": "small"}]
        self.context = 10**6  # in tokens of three characters
        self.drops_the_start = False
        self.failures = []  # statuses to answer with first
        self.asked = []  # the prompts that were answered in full, and whether each was cut
        self.keys = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, {"data": self.server.models})

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.keys.append(self.headers["Authorization"])
        if self.path != "/v1/chat/completions" or server.failures:
            return self.reply(server.failures.pop(0) if server.failures else 404, {"error": "no"})
        prompt = "\n".join(message["content"] for message in body["messages"])
        seen = prompt[-3 * server.context :]
        if seen != prompt and not server.drops_the_start:
            return self.reply(400, {"error": {"type": "exceed_context_size_error"}})
        if body["max_tokens"] > 1:
            server.asked.append((prompt, seen != prompt))
        text = server.answer(seen) if callable(server.answer) else server.answer
        choice = {"message": {"content": text}, "finish_reason": server.finish_reason}
        return self.reply(200, {"choices": [choice], "usage": {"prompt_tokens": len(seen) // 3}})

    def reply(self, status, value):
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass
