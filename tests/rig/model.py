"""A scripted model on loopback, speaking both of DSH's protocols."""

import contextlib
import json
import threading
import time
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def tool(name, /, **arguments):
    return {"name": name, "input": arguments}


def bash(command, **arguments):
    return tool("bash", description="Run a command", command=command, **arguments)


def write(path, content="written\n"):
    return tool("write", file_path=str(path), content=content)


@dataclass
class Script:
    """Each step is a tool call, a text, or a function that gives one when its time comes."""

    prompt: str
    steps: list
    requests: list = field(default_factory=list)
    arrivals: list = field(default_factory=list)
    asked: threading.Event = field(default_factory=threading.Event)
    call_ids: list = field(default_factory=list)

    @property
    def results(self):
        """What the model was told of each of its tool calls."""
        blocks = [block for message in self.requests[-1]["messages"] for block in _blocks(message)]
        answers = {block.get("tool_use_id"): block for block in blocks}
        return ["\n".join(part["text"] for part in _blocks(answers[id])) for id in self.call_ids]

    @property
    def tools(self):
        return {tool["name"] for tool in self.requests[0].get("tools", [])}

    def system(self, number=0):
        """The system prompt in force: the last one, for a model that takes updates as messages."""
        request = self.requests[number]
        updates = _texts(message for message in request["messages"] if message["role"] == "system")
        return updates[-1] if updates else request["system"]

    def told(self, number=0):
        """All text in one request's messages."""
        return "\n".join(_texts(self.requests[number]["messages"]))

    def answer(self, request):
        self.arrivals.append(time.perf_counter())
        self.requests.append(request)
        self.asked.set()
        step = self.steps.pop(0) if self.steps else "Done."
        step = step() if callable(step) else step
        if isinstance(step, str):
            return step
        self.call_ids.append(f"call_{uuid.uuid4().hex}")
        return {"id": self.call_ids[-1], **step}


def _blocks(message):
    content = message.get("content") or []
    return [{"text": content}] if isinstance(content, str) else content


def _texts(messages):
    return [block["text"] for message in messages for block in _blocks(message) if "text" in block]


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._scripts = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def script(self, *steps, prompt=None):
        """Played to whichever conversation or subagent last got this prompt."""
        script = Script(prompt or f"Task {uuid.uuid4().hex[:8]}", list(steps))
        self._scripts[script.prompt] = script
        return script

    def reply(self, request):
        said = "\n".join(_texts(message for message in request["messages"] if message["role"] == "user"))
        prompt = max(
            (prompt for prompt in list(self._scripts) if prompt in said), key=said.rfind, default=None
        )
        if not request.get("tools"):
            return prompt or "A title"
        return self._scripts[prompt].answer(request) if prompt else "Done."


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        reply = self.server.reply(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        frames = _openai(reply) if self.path.endswith("/chat/completions") else _anthropic(reply)
        # A stopped turn hangs up on us.
        with contextlib.suppress(ConnectionError):
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            self.wfile.write("".join(f"{frame}\n\n" for frame in frames).encode())

    def log_message(self, *_):
        pass


def _anthropic(reply):
    if isinstance(reply, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    else:
        block = {"type": "tool_use", **reply, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply["input"])}
    events = {
        "message_start": {"message": {"usage": {}}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": "end_turn" if isinstance(reply, str) else "tool_use"}},
        "message_stop": {},
    }
    return [f"event: {name}\ndata: {json.dumps({'type': name, **data})}" for name, data in events.items()]


def _openai(text):
    choice = {"index": 0, "delta": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return [f"data: {json.dumps({'choices': [choice]})}", "data: [DONE]"]
