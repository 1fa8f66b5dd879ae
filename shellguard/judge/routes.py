"""Which routes are named, and what each name stands for."""

import os
import shlex
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from shellguard import locations
from shellguard.judge.interface import DEFAULT_WINDOW, JudgeConfig, ServerKind
from shellguard.judge.scorer import RouteError

BUILTIN = "builtin"
GGUF = "gguf"
OFF = "off"
ORDER_VARIABLE = "SHELLGUARD_JUDGE"
DEFAULT_URL = "http://localhost:11434"
SELENE_REPOSITORY = "AtlaAI/Selene-1-Mini-Llama-3.1-8B-Q4_K_M-GGUF"
SELENE = f"hf.co/{SELENE_REPOSITORY}"

# The routes to the Ollama server at SHELLGUARD_JUDGE_URL: kind, model and window.
_SHARED: dict[str, tuple[ServerKind, str, int]] = {
    "selene": ("ollama", SELENE, DEFAULT_WINDOW),
    "tev1": ("systemone", "tev1:0.8b", 2048),
    "nimble": ("systemone", "nimble", 2048),
}


class Endpoint(Struct, frozen=True):
    """A model and the way to it. Routes with equal endpoints share one loaded model and one cache."""

    kind: Literal["builtin", "gguf"] | ServerKind
    model: str  # a name on the server, or a path: the GGUF file, or where a taught model would be
    url: str = ""
    window: int = DEFAULT_WINDOW
    key: str = ""
    allow_remote: bool = False


class Route(Struct, frozen=True):
    name: str
    endpoint: Endpoint
    threshold: float | None  # from the config
    timeout: float


def split_names(text: str, config: JudgeConfig) -> tuple[str, ...]:
    """The failover order that "selene,builtin" or "off" spells. Built-in names may be in any case."""
    words = text.replace(",", " ").split()
    names = tuple(dict.fromkeys(word if word in config.route else word.lower() for word in words))
    return () if names == (OFF,) else names


def named_routes(config: JudgeConfig, environment: Mapping[str, str]) -> tuple[str, ...]:
    """The failover order in force: the calling shell's, else the config's."""
    return split_names(environment.get(ORDER_VARIABLE, "").strip() or ",".join(config.use), config)


def known_routes(config: JudgeConfig) -> tuple[str, ...]:
    return tuple(dict.fromkeys((BUILTIN, *_SHARED, GGUF, *config.route)))


def key_variables(config: JudgeConfig, environment: Mapping[str, str]) -> frozenset[str]:
    """The variables that hold the named routes' keys."""
    declared = (config.route[name] for name in named_routes(config, environment) if name in config.route)
    return frozenset(route.key_variable for route in declared if route.key_variable)


def resolve(name: str, config: JudgeConfig, environment: Mapping[str, str]) -> Route:
    """A declared route takes the place of a built-in one of the same name."""
    if declared := config.route.get(name):
        key = _key(declared.key_variable, environment)
        endpoint = Endpoint(
            declared.kind, declared.model, declared.url, declared.window, key, config.allow_remote
        )
        return Route(name, endpoint, config.thresholds.get(name, declared.threshold), config.timeout)
    return Route(name, _endpoint(name, config, environment), config.thresholds.get(name), config.timeout)


def taught_model_path(environment: Mapping[str, str]) -> str:
    return f"{locations.data_folder(environment)}/taught.model"


def _endpoint(name: str, config: JudgeConfig, environment: Mapping[str, str]) -> Endpoint:
    if name == BUILTIN:
        return Endpoint("builtin", taught_model_path(environment))
    if name == GGUF:
        return Endpoint("gguf", _gguf_path(environment))
    if name in _SHARED:
        kind, model, window = _SHARED[name]
        url = environment.get("SHELLGUARD_JUDGE_URL") or DEFAULT_URL
        return Endpoint(kind, model, url, window, allow_remote=config.allow_remote)
    raise RouteError(f"no route has that name; the routes are {', '.join(known_routes(config))}")


def _key(variable: str | None, environment: Mapping[str, str]) -> str:
    if not variable:
        return ""
    key = environment.get(variable, "").strip()
    if not key:
        raise RouteError(f"its key is not set in ${variable}", fix=f"export {variable}=KEY")
    if not (key.isascii() and key.isprintable()):
        raise RouteError(f"${variable} holds characters that a key cannot have")
    return key


def _gguf_path(environment: Mapping[str, str]) -> str:
    if chosen := environment.get("SHELLGUARD_GGUF"):
        if chosen.startswith("~/"):
            return os.path.join(locations.home(environment), chosen[2:])
        if not os.path.isabs(chosen):  # one daemon serves shells in many folders
            raise RouteError(f"SHELLGUARD_GGUF must be an absolute path, not {chosen}")
        return chosen
    folder = f"{locations.data_folder(environment)}/models"
    names = os.listdir(folder) if os.path.isdir(folder) else []
    found = [name for name in names if name.lower().endswith(".gguf")]
    if not found:
        raise RouteError(
            f"there is no .gguf file in {folder}",
            fix=f"hf download {SELENE_REPOSITORY} --local-dir {shlex.quote(folder)}",
        )
    if len(found) > 1:
        raise RouteError(f"{folder} holds several .gguf files", fix="export SHELLGUARD_GGUF=FILE")
    return os.path.join(folder, found[0])
