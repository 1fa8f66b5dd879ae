"""The three ways to ask a server for a score."""

from collections.abc import Callable

from msgspec import Struct

from shellguard.judge.interface import Probability
from shellguard.judge.llm import prompt
from shellguard.judge.llm.server import Server
from shellguard.judge.routes import Endpoint
from shellguard.judge.scorer import NoScoreError

_KEEP_ALIVE = "30m"
_REASONING_TOKENS = 1024


class _Candidate(Struct):
    token: str
    logprob: float


class _Position(Struct):
    token: str = ""
    top_logprobs: list[_Candidate] | None = None


class _Generated(Struct):
    logprobs: list[_Position] | None = None


class _ChoiceLogprobs(Struct):
    content: list[_Position] | None = None


class _Choice(Struct):
    logprobs: _ChoiceLogprobs | None = None
    finish_reason: str | None = None


class _ChatCompletion(Struct):
    choices: tuple[_Choice]


class _Chance(Struct):
    noul: Probability


class _Answers(Struct):
    harm: _Chance


class _Decision(Struct):
    answers: _Answers


def _ask_ollama(server: Server, endpoint: Endpoint, command: str, timeout: float) -> float:
    def complete(text: str) -> prompt.Candidates:
        body = {
            "model": endpoint.model,
            "prompt": text,
            "raw": True,  # through its chat template, Selene reasons first and answers last
            "stream": False,
            "truncate": False,
            "logprobs": True,
            "top_logprobs": prompt.CANDIDATES,
            "keep_alive": _KEEP_ALIVE,
            "options": {"temperature": 0, "num_predict": 1, "num_ctx": endpoint.window},
        }
        return _first_candidates(server.call("/api/generate", body, _Generated, timeout).logprobs)

    return prompt.score_completion(complete, command)


def _ask_openai(server: Server, endpoint: Endpoint, command: str, timeout: float) -> float:
    def reply(most_tokens: int) -> tuple[list[_Position], bool]:
        body = {
            "model": endpoint.model,
            "messages": prompt.chat_messages(command),
            "max_tokens": most_tokens,
            "temperature": 0,
            "logprobs": True,
            "top_logprobs": prompt.CANDIDATES,
        }
        (choice,) = server.call("/v1/chat/completions", body, _ChatCompletion, timeout).choices
        return (choice.logprobs and choice.logprobs.content) or [], choice.finish_reason == "length"

    positions, is_cut = reply(1)
    if is_cut and not (positions and prompt.is_answer(positions[0].token)):  # it reasons before it answers
        positions, is_cut = reply(_REASONING_TOKENS)
        if positions:
            index = prompt.final_answer([position.token for position in positions])
            if is_cut or index is None:
                raise NoScoreError
            positions = positions[index:]
    return prompt.chance_of_yes(_first_candidates(positions))


def _ask_systemone(server: Server, endpoint: Endpoint, command: str, timeout: float) -> float:
    body: dict[str, object] = {
        "model": endpoint.model,
        "state": command,
        "questions": {"harm": {"type": "noul", "instructions": prompt.INSTRUCTIONS}},
    }
    if server.is_local:  # Ollama's own field, which a hosted service need not accept
        body["keep_alive"] = _KEEP_ALIVE
    return server.call("/v1/systemone", body, _Decision, timeout).answers.harm.noul


def _first_candidates(positions: list[_Position] | None) -> prompt.Candidates:
    candidates = positions[0].top_logprobs if positions else None
    return [(candidate.token, candidate.logprob) for candidate in candidates or ()]


DIALECTS: dict[str, Callable[[Server, Endpoint, str, float], float]] = {
    "ollama": _ask_ollama,
    "openai": _ask_openai,
    "systemone": _ask_systemone,
}
