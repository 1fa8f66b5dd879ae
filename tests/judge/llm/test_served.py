"""The three dialects, and their faults, against the stand-in server."""

import json

import httpx
import pytest
from msgspec import structs

from shellguard.judge.interface import RouteConfig
from tests.judge.standin import RISKY, SAFE, SELENE, StandIn, logprobs

PATHS = {"ollama": "/api/generate", "openai": "/v1/chat/completions", "systemone": "/v1/systemone"}
every_kind = pytest.mark.parametrize("kind", PATHS)


def declared(server, kind, *commands, allow_remote=False, **route):
    routes = {"mine": RouteConfig(**{"kind": kind, "url": server.url, "model": "mine", **route})}
    return server.question("mine", *commands, route=routes, allow_remote=allow_remote)


def failure(estimate):
    assert estimate.score is None
    (notice,) = estimate.notices
    return notice


@pytest.mark.parametrize(
    ("route", "path", "model"),
    [
        ("selene", "/api/generate", SELENE),
        ("tev1", "/v1/systemone", "tev1:0.8b"),
        ("nimble", "/v1/systemone", "nimble"),
    ],
)
def test_a_shared_route_asks_its_model(judge, server, route, path, model):
    estimate = judge.estimate(server.question(route, SAFE, RISKY))
    assert (estimate.score, estimate.risky, estimate.index) == (pytest.approx(0.9), True, 1)
    assert (estimate.route, estimate.notices) == (route, ())
    assert (server.requests[-1][0], server.questions[-1]["model"]) == (path, model)


@every_kind
def test_a_declared_route_has_its_own_threshold(judge, server, kind):
    assert judge.estimate(declared(server, kind)).risky
    lenient = judge.estimate(declared(server, kind, threshold=0.95))
    assert (lenient.score, lenient.risky) == (pytest.approx(0.9), False)


@pytest.mark.parametrize("suffix", ["/", "/v1", "/v1/"])
def test_a_url_may_be_written_as_its_server_documents_it(judge, server, suffix):
    assert judge.estimate(declared(server, "openai", url=server.url + suffix)).risky


def test_ollama_is_told_not_to_cut_the_prompt(judge, server):
    judge.estimate(server.question("selene"))
    (body,) = server.questions
    assert (body["truncate"], body["stream"], body["options"]["num_ctx"]) == (False, False, 4096)


def test_an_answer_on_a_new_line_is_followed(judge, server):
    server.canned["/api/generate"] = [(200, {"logprobs": logprobs({"\n": 0.9, "The": 0.1})})]
    assert judge.estimate(server.question("selene")).risky
    assert server.questions[1]["prompt"] == server.questions[0]["prompt"] + "\n"


@pytest.mark.parametrize(
    ("tokens", "ending", "score"),
    [
        (
            ["**Reasoning", ":**", " No", " backup", "\n", "**Result", ":**", " Yes", ",", " no", " doubt"],
            "stop",
            0.8,
        ),
        (["<think>", "Yes", "?", "</think>", "\n\n", "No"], "stop", 0.2),
        (["<think>", "\n", "No", " idea", " yet"], "length", None),
        (["It", " does", " no", " harm"], "stop", None),
    ],
)
def test_a_model_that_reasons_first_is_scored_by_its_final_answer(judge, server, tokens, ending, score):
    def reply(tokens, ending):
        content = [logprobs({token: 0.8, "no" if "Yes" in token else "yes": 0.2})[0] for token in tokens]
        return 200, {"choices": [{"logprobs": {"content": content}, "finish_reason": ending}]}

    server.canned[PATHS["openai"]] = [reply(tokens[:1], "length"), reply(tokens, ending)]
    assert judge.estimate(declared(server, "openai", SAFE)).score == pytest.approx(score)


def test_an_openai_server_need_not_know_ollamas_questions(judge, server):
    for path, reply in {"/api/ps": (404, {}), "/api/show": (501, b""), "/api/tags": (200, b"<html>")}.items():
        server.canned[path] = [reply] * 9
    assert judge.estimate(declared(server, "openai")).risky


def test_the_key_travels_as_a_bearer_token(judge, server):
    question = declared(server, "systemone", key_variable="MY_KEY")
    assert "export MY_KEY=" in failure(judge.estimate(question))
    assert not server.requests
    with_key = structs.replace(question, environment={**question.environment, "MY_KEY": "sesame"})
    assert judge.estimate(with_key).risky
    assert server.requests[-1][2]["Authorization"] == "Bearer sesame"


@every_kind
def test_no_secret_reaches_the_server(judge, server, kind):
    judge.estimate(declared(server, kind, ("frob", "purge", "--password", "hunter2")))
    assert "frob purge --password <redacted>" in json.dumps(server.questions)
    assert "hunter2" not in json.dumps(server.questions)


@every_kind
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((500, {"error": "runner crashed"}), "answered 500"),
        ((503, {"error": "queue full"}), "answered 503"),
        ((401, {"error": "bad key"}), "answered 401"),
        ((404, {"error": "not found"}), "has no model mine (run: ollama pull mine)"),
        ((200, b"<html>"), "malformed"),
        ((200, []), "malformed"),
    ],
)
def test_a_fault_is_named_and_passes(judge, server, kind, reply, cause):
    server.canned[PATHS[kind]] = [reply]
    assert cause in failure(judge.estimate(declared(server, kind)))
    assert judge.estimate(declared(server, kind)).risky


@pytest.mark.parametrize(
    ("kind", "body", "cause"),
    [
        ("ollama", {"response": "Yes"}, "no log-probabilities"),
        ("ollama", {"logprobs": logprobs({"Maybe": 0.9, "yes": 0.001})}, "neither yes nor no"),
        ("openai", {"choices": [{"message": {"content": "Yes"}, "logprobs": None}]}, "no log-probabilities"),
        ("openai", {"choices": []}, "malformed"),
        ("systemone", {"answers": {}}, "malformed"),
        ("systemone", {"answers": {"harm": {"noul": 1.6}}}, "malformed"),
    ],
)
def test_an_answer_without_a_score_is_no_answer(judge, server, kind, body, cause):
    server.canned[PATHS[kind]] = [(200, body)]
    assert cause in failure(judge.estimate(declared(server, kind, SAFE)))


def test_a_server_that_is_down_is_named_with_the_command_that_starts_it(judge, server):
    server.stop()
    notice = failure(judge.estimate(server.question("selene")))
    assert notice == f"Judge selene cannot answer: no server answers at {server.url} (run: ollama serve)"


def test_a_missing_model_is_not_downloaded(judge, server):
    server.models.clear()
    assert f"(run: ollama pull {SELENE})" in failure(judge.estimate(server.question("selene")))
    assert "/api/pull" not in [path for path, _, _ in server.requests]


def test_an_old_ollama_is_told_from_a_missing_model(judge, server):
    server.version = "0.24.0"
    server.canned["/v1/systemone"] = [(404, b"404 page not found")]
    assert "needs Ollama 0.35 or later" in failure(judge.estimate(server.question("tev1")))


@pytest.mark.parametrize(
    "reply", [(413, {}), (400, {"error": "the input length exceeds the context length"})]
)
def test_the_servers_own_refusal_of_a_long_command_counts_as_too_long(judge, server, reply):
    server.canned["/v1/systemone"] = [reply]
    assert judge.estimate(server.question("tev1")).too_long


@every_kind
@pytest.mark.parametrize("model", ["big:cloud", "big:120b-CLOUD"])
def test_a_cloud_name_is_refused_unasked(judge, server, kind, model):
    assert "allow_remote" in failure(judge.estimate(declared(server, kind, model=model)))
    assert model not in json.dumps([body for _, body, _ in server.requests])


@every_kind
def test_a_forwarded_model_needs_the_opt_in(judge, server, kind):
    server.models["mine:latest"]["remote_host"] = "https://cloud.invalid"
    assert "cloud model" in failure(judge.estimate(declared(server, kind)))
    assert not server.questions
    assert judge.estimate(declared(server, kind, allow_remote=True)).risky


def test_a_model_that_becomes_a_cloud_model_is_refused(judge, server):
    assert judge.estimate(declared(server, "ollama")).risky
    server.models["mine:latest"]["remote_model"] = "big"
    server.loaded = False
    assert "cloud model" in failure(judge.estimate(declared(server, "ollama", SAFE)))


def test_a_model_that_cannot_be_checked_gets_no_command(judge, server):
    server.canned["/api/show"] = [(500, {})]
    assert "answered 500" in failure(judge.estimate(server.question("selene")))
    assert not server.questions


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://judge.invalid", "not a loopback address"),
        ("http://localhost.judge.invalid", "not a loopback address"),
        ("http://localhost:secret@judge.invalid", "http://judge.invalid is not a loopback address"),
        ("localhost:1234", "must look like http://HOST:PORT"),
        ("http://localhost:port", "must look like http://HOST:PORT"),
    ],
)
def test_only_loopback_is_called(judge, server, monkeypatch, url, cause):
    monkeypatch.delattr(httpx, "Client")  # were the check to fail, still nothing could be sent
    assert cause in failure(judge.estimate(declared(server, "openai", url=url)))


def test_proxies_and_redirects_are_ignored(judge, server, monkeypatch):
    elsewhere = StandIn()
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "OLLAMA_HOST"):
        monkeypatch.setenv(name, elsewhere.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    server.canned["/api/generate"] = [(307, f"{elsewhere.url}/api/generate")]
    estimate = judge.estimate(server.question("selene"))
    elsewhere.stop()
    assert "answered 307" in failure(estimate)
    assert not elsewhere.requests
