"""A model on loopback that asks for each of its steps in turn, in the four APIs that agents speak.

A step is a line for the agent's shell tool, or the name of a tool and its arguments.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SHELL_TOOLS = {
    "Bash": lambda line: {"command": line},
    "bash": lambda line: {"command": line, "description": "Make a marker"},
    "shell": lambda line: {"command": line, "description": "Make a marker"},
    "exec_command": lambda line: {"cmd": line},
    "run_shell_command": lambda line: {"command": line},
}
USAGE = {"input_tokens": 1, "output_tokens": 1}


def anthropic(call):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": call["id"], "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": call["arguments"]}
    message = {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": "mock",
        "content": [],
        "usage": USAGE,
    }
    return [
        {"type": "message_start", "message": message | {"id": call["id"] if call else "last"}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if call else "end_turn"},
            "usage": USAGE,
        },
        {"type": "message_stop"},
    ]


def responses(call):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call:
        item = {"type": "function_call", "call_id": call["id"], **call}
        if isinstance(text := json.loads(call["arguments"]), str):
            item = {"type": "custom_tool_call", "call_id": call["id"], "name": call["name"], "input": text}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r", "usage": USAGE | {"total_tokens": 2}}},
    ]


def chat(call):
    delta = {"role": "assistant", "content": "Done."}
    if call:
        function = {"name": call["name"], "arguments": call["arguments"]}
        delta = {
            "role": "assistant",
            "tool_calls": [{"index": 0, "id": call["id"], "type": "function", "function": function}],
        }
    choices = [
        {"delta": delta, "finish_reason": None},
        {"delta": {}, "finish_reason": "tool_calls" if call else "stop"},
    ]
    chunk = {"id": "c", "object": "chat.completion.chunk", "created": 0, "model": "mock"}
    return [chunk | {"choices": [{"index": 0, **choice}]} for choice in choices]


def gemini(call):
    part = (
        {"functionCall": {"name": call["name"], "args": json.loads(call["arguments"])}}
        if call
        else {"text": "Done."}
    )
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


APIS = {
    "/messages": anthropic,
    "/responses": responses,
    "/completions": chat,
    ":streamGenerateContent": gemini,
}


class MockModel(ThreadingHTTPServer):
    def __init__(self, steps):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps = list(steps)
        self.heard = ""  # the newest request that offered a shell tool
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request):
        """Agents also ask for titles and summaries, and offer no shell tool then."""
        offered = json.dumps(request.get("tools"))
        tool = next((name for name in SHELL_TOOLS if f'"name": "{name}"' in offered), None)
        if tool:
            self.heard = json.dumps(request)
        if not (tool and self.steps):
            return None
        step = self.steps.pop(0)
        name, arguments = (tool, SHELL_TOOLS[tool](step)) if isinstance(step, str) else step
        return {"id": f"call_{len(self.steps)}", "name": name, "arguments": json.dumps(arguments)}

    def close(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        api = next(
            (api for ending, api in APIS.items() if self.path.partition("?")[0].endswith(ending)), None
        )
        if api is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(self.server.next_call(json.loads(body))):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        return self.wfile.write(b"data: [DONE]\n\n" if api is chat else b"")

    def log_message(self, *arguments):
        pass
