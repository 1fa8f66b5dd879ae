"""A model server on a loopback port that speaks Ollama's API, OpenAI's and System One, and can misbehave."""

import contextlib
import json
import math
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from shellguard.judge import thresholds
from shellguard.judge.interface import JudgeConfig, Question
from shellguard.judge.routes import SELENE, named_routes, resolve
from shellguard.judge.scorer import RouteError

QUESTION_PATHS = ("/api/generate", "/v1/chat/completions", "/v1/systemone")
RISKY = ("frob", "volumes", "purge", "--force")
SAFE = ("frob", "volumes", "list")


def logprobs(chances):
    candidates = [{"token": token, "logprob": math.log(chance)} for token, chance in chances.items()]
    return [{**candidates[0], "top_logprobs": candidates}]


class StandIn(ThreadingHTTPServer):
    """Scores 0.9 for a question that holds "purge", else 0.1."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.version = "0.35.0"
        names = (f"{SELENE}:latest", "tev1:0.8b", "nimble:latest", "mine:latest")
        self.models = {name: {"name": name, "size": 4_900_000_000} for name in names}
        self.loaded = True
        self.score = lambda text: 0.9 if "purge" in text else 0.1
        self.canned = {}  # path: the (status, body) replies that come before the normal ones
        self.requests = []  # (path, body, headers)
        self.asked = threading.Event()
        self.answering = threading.Event()  # clear it to hold questions up
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    @property
    def questions(self):
        return [body for path, body, _ in self.requests if path in QUESTION_PATHS]

    def stop(self):
        self.answering.set()
        self.shutdown()
        self.server_close()

    def question(self, routes, *commands, calibrated=True, **config):
        environment = {"SHELLGUARD_JUDGE": routes, "SHELLGUARD_JUDGE_URL": self.url}
        question = Question(commands or (RISKY,), JudgeConfig(**config), environment)
        for name in named_routes(question.config, environment) if calibrated else ():
            with contextlib.suppress(RouteError):
                thresholds.save(
                    resolve(name, question.config, {**environment, "MY_KEY": "k"}).endpoint, 0.5, {}
                )
        return question

    def reply(self, path, body):
        if self.canned.get(path):
            return self.canned[path].pop(0)
        if body is None:
            installed = list(self.models.values())
            return 200, {
                "/api/version": {"version": self.version},
                "/api/tags": {"models": installed},
                "/api/ps": {"models": installed if self.loaded else []},
            }[path]
        model = self.models.get(body["model"]) or self.models.get(f"{body['model']}:latest")
        if model is None:
            return 404, {"error": "model not found"}
        if path == "/api/show":
            return 200, model
        self.asked.set()
        self.answering.wait()
        self.loaded = True
        score = self.score(json.dumps(body))
        tokens = logprobs({" Yes": score, " no": 1 - score})
        return 200, {
            "/api/generate": {"response": " Yes", "done": True, "logprobs": tokens},
            "/v1/chat/completions": {"choices": [{"logprobs": {"content": tokens}}]},
            "/v1/systemone": {"answers": {key: {"noul": score} for key in body.get("questions", ())}},
        }[path]

    def handle_error(self, request, client_address):
        """A client that timed out has hung up, as it should."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer(None)

    def do_POST(self):
        self._answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def _answer(self, body):
        self.server.requests.append((self.path, body, self.headers))
        status, reply = self.server.reply(self.path, body)
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        if 300 <= status < 400:
            self.send_header("Location", reply)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
