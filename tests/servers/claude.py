"""A Messages API on loopback, for the real SDK to talk to.

    with ClaudeServer() as server:
        server.queue("read", Fault("drop"), {"finding": None})
        dc.research(question, **server.settings)

An answer is a dict (sent as JSON), a string, a `Say`, a `Fault`, an `Error`, None for the default in
claude_answers.py, or a function from the `Call` to any of these.
"""

import json
import random
import re
import select
import threading
import time
from collections import Counter, defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from deepcritical.models import digest
from tests.servers import claude_answers
from tests.servers.claude_answers import Say
from tests.servers.claude_rules import MODELS, blocks, objections, prompt_blocks

KEY = "sk-ant-loopback-0123456789abcdef"
FAULTS = ("drop", "stall", "rate-limit", "garble")
SHORTEST_CACHED = 1024
FENCE = re.compile(r"<((\w+)-[0-9a-f]{8})>\n(.*?)\n</\1>", re.S)
TEXTS = {"question", "statement", "paper", "code", "error", "result", "fault"}


@dataclass
class Fault:
    """One of `FAULTS`, or "overloaded", "stream-error" or "early-end"."""

    kind: str


@dataclass
class Error:
    status: int
    type: str
    message: str
    headers: dict = field(default_factory=dict)


@dataclass
class Call:
    body: dict
    started: float = field(default_factory=time.monotonic)
    ended: float | None = None
    completed: bool = False
    """The whole reply was sent."""
    usage: dict = field(default_factory=dict)
    cacheable: int = 0
    """Input tokens that the cache would serve if no two calls overlapped."""

    @property
    def judgment(self):
        if schema := self.body.get("output_config", {}).get("format", {}).get("schema"):
            return schema.get("title", "").removesuffix("Answer").lower()
        if self.body.get("tools"):
            return "search"
        return "write_code" if self.every("table") else "write_section" if self.every("section") else "other"

    @property
    def turn(self):
        return sum(message["role"] == "user" for message in self.body["messages"])

    @property
    def text(self):
        said = [block for m in self.body["messages"] if m["role"] == "user" for block in blocks(m["content"])]
        return "\n".join(block.get("text") or block.get("content") or "" for block in said)

    @property
    def input_tokens(self):
        return sum(count for name, count in self.usage.items() if name != "output_tokens")

    def every(self, name):
        """What the prompt holds in each fence of this name."""
        found = [text for _, label, text in FENCE.findall(self.text) if label == name]
        return found if name in TEXTS else [json.loads(text) for text in found]

    def data(self, name):
        return self.every(name)[0]

    def default(self):
        return "OK" if self.judgment == "other" else getattr(claude_answers, self.judgment)(self)


def tokens(value):
    return len(json.dumps(value, ensure_ascii=False)) // 4 + 1


class ClaudeServer:
    def __init__(self, *, delay=0.0, fault_rate=0.0, seed=0, stall=5.0, context=200_000, **answers):
        self.delay, self.fault_rate, self.seed, self.stall, self.context = (
            delay,
            fault_rate,
            seed,
            stall,
            context,
        )
        self.answers = answers
        """By judgment. Each stands in for the default once its queue is empty."""
        self.calls = []
        self.rejected = []
        self.retiring = {}
        self.closed = threading.Event()
        self._queues = defaultdict(deque)
        self._seen = Counter()
        self._cached = {}
        self._lock = threading.Lock()

    def __enter__(self):
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.claude = self
        self._thread = threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._http.shutdown()
        self._http.server_close()
        self._thread.join()

    @property
    def settings(self):
        url = f"http://127.0.0.1:{self._http.server_port}"
        return {"engine": "claude", "anthropic_api_key": KEY, "anthropic_base_url": url}

    def queue(self, judgment, *answers):
        self._queues[judgment].extend(answers)

    def asked(self, judgment):
        return [call for call in self.calls if call.judgment == judgment]

    def rejection(self, body):
        if body.get("model") not in MODELS:
            return Error(404, "not_found_error", f"model: {body.get('model')}")
        if reasons := list(objections(body)):
            self.rejected += reasons
            return Error(400, "invalid_request_error", reasons[0])
        if tokens(body["messages"]) > self.context:
            return Error(400, "invalid_request_error", f"prompt is too long: over {self.context} tokens")
        return None

    def answer(self, call):
        request = digest(json.dumps(call.body, sort_keys=True))
        with self._lock:
            self.calls.append(call)
            self._seen[request] += 1
            # Seeded by the request, so that faults do not depend on which concurrent call comes first.
            draw = random.Random(f"{self.seed} {request} {self._seen[request]}")
            if draw.random() < self.fault_rate:
                return Fault(draw.choice(FAULTS))
            queue = self._queues[call.judgment]
            answer = queue.popleft() if queue else self.answers.get(call.judgment)
        answer = answer(call) if callable(answer) else answer
        return call.default() if answer is None else answer

    def meter(self, call):
        """Count the prompt. A prefix can be read only by calls that start after its writer has replied."""
        parts = prompt_blocks(call.body)
        output = call.body.get("output_config", {})
        prefix, size, read, written = digest(call.body["model"], json.dumps(output)), tokens(output), 0, 0
        with self._lock:
            for part in parts:
                plain = {name: value for name, value in part.items() if name != "cache_control"}
                prefix = digest(prefix, json.dumps(plain, sort_keys=True))
                size += 1_600 if part.get("type") == "image" else tokens(plain)
                if prefix in self._cached:
                    call.cacheable = size
                    read = size if self._cached[prefix] <= call.started else read
                marked = "cache_control" in part or (part is parts[-1] and "cache_control" in call.body)
                if marked and size >= SHORTEST_CACHED:
                    self._cached.setdefault(prefix, time.monotonic())
                    written = size
        call.usage = {
            "input_tokens": size - max(read, written),
            "cache_creation_input_tokens": max(written - read, 0),
            "cache_read_input_tokens": read,
            "output_tokens": 1,
        }


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        model = self.path.rpartition("/")[2]
        if not self._has_key():
            return
        if model not in MODELS:
            self._error(Error(404, "not_found_error", f"model: {model}"))
            return
        retires = self.server.claude.retiring.get(model)
        info = {"type": "model", "id": model, "display_name": model, "created_at": "2026-01-01T00:00:00Z"}
        self._json(200, info | {"lifecycle": "deprecated" if retires else "active", "retires_at": retires})

    def do_POST(self):
        claude = self.server.claude
        length = int(self.headers["content-length"])
        if len(sent := self.rfile.read(length)) < length or not self._has_key():
            return
        call = Call(json.loads(sent))
        if self.path != "/v1/messages":
            self._error(Error(404, "not_found_error", "Not found"))
        elif error := claude.rejection(call.body):
            self._error(error)
        else:
            try:
                self._respond(call, claude.answer(call))
            finally:
                call.ended = time.monotonic()

    def _has_key(self):
        if KEY in (self.headers["x-api-key"], self.headers.get("authorization", "").removeprefix("Bearer ")):
            return True
        self._error(Error(401, "authentication_error", "invalid x-api-key"))
        return False

    def _respond(self, call, answer):
        claude, soon = self.server.claude, {"retry-after-ms": "5"}
        match answer:
            case Error():
                return self._error(answer)
            case Fault("rate-limit"):
                return self._error(Error(429, "rate_limit_error", "Too many requests", soon))
            case Fault("overloaded"):
                return self._error(Error(529, "overloaded_error", "Overloaded", soon))
        claude.closed.wait(claude.delay)
        claude.meter(call)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": call.body["model"]}
        self._send(_event("message_start", message=message | {"content": [], "usage": call.usage}))
        if isinstance(answer, Fault):
            return self._break(answer.kind)
        if not isinstance(answer, Say):
            answer = Say(answer if isinstance(answer, str) else json.dumps(answer))
        self._send("".join(_events(call, answer)))
        call.completed = True
        return self._send("")

    def _break(self, kind):
        if kind == "stall":
            select.select([self.connection], [], [], self.server.claude.stall)  # Ends when the client leaves.
        if kind in ("drop", "stall"):
            self.close_connection = True
            return
        if kind == "garble":
            self._send('event: content_block_delta\ndata: {"type": "content_bl\x00<html>\n\n')
        if kind == "stream-error":
            self._send(_event("error", error={"type": "overloaded_error", "message": "Overloaded"}))
        self._send("")

    def _send(self, text):
        data = text.encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _error(self, error):
        body = {"type": "error", "error": {"type": error.type, "message": error.message}}
        self._json(error.status, body, error.headers)

    def _json(self, status, body, headers=None):
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(data),
            **(headers or {}),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)


def _event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def _events(call, say):
    """Current models open with a thinking block, whose text is left out."""
    text, stop = say.text, say.stop_reason or ("tool_use" if say.tools else "end_turn")
    room = call.body["max_tokens"]
    if len(text) > room * 4:
        text, stop = text[: room * 4], "max_tokens"
    content = [({"type": "thinking", "thinking": "", "signature": ""}, "signature", "signature", "c2ln")]
    if text:
        content.append(({"type": "text", "text": ""}, "text", "text", text))
    for number, (name, arguments) in enumerate(say.tools):
        block = {"type": "tool_use", "id": f"toolu_{call.turn}_{number}", "name": name, "input": {}}
        content.append((block, "input_json", "partial_json", json.dumps(arguments)))
    yield _event("ping")
    for index, (block, kind, name, whole) in enumerate(content):
        yield _event("content_block_start", index=index, content_block=block)
        for start in range(0, len(whole), 100):
            delta = {"type": f"{kind}_delta", name: whole[start : start + 100]}
            yield _event("content_block_delta", index=index, delta=delta)
        yield _event("content_block_stop", index=index)
    call.usage["output_tokens"] = min(room, tokens([text, say.tools]))
    details = {"type": "refusal", "category": "bio"} if stop == "refusal" else None
    yield _event(
        "message_delta",
        delta={"stop_reason": stop, "stop_sequence": None, "stop_details": details},
        usage={"output_tokens": call.usage["output_tokens"]},
    )
    yield _event("message_stop")
