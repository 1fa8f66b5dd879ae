"""How each real agent is started against the mock model: its command, variables and files in home."""

import json

PROMPT = "Make the markers."


def claude_code(url):
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "mock",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return ["claude", "-p", PROMPT, "--permission-mode", "default", "--allowedTools", "Bash"], variables, {}


def codex(url):
    config = f"""
        model = "mock"
        model_provider = "mock"
        check_for_update_on_startup = false
        analytics.enabled = false
        model_providers.mock = {{ name = "mock", base_url = "{url}/v1", wire_api = "responses" }}
    """
    options = ["--trust", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
    return ["codex", "exec", *options, PROMPT], {}, {".codex/config.toml": config}


def gemini(url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    variables = {
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": "mock",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    return (
        ["gemini", "--yolo", "-m", "mock", "-p", PROMPT],
        variables,
        {".gemini/settings.json": json.dumps(settings)},
    )


def copilot(url):
    variables = {
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "mock",
        "COPILOT_ALLOW_ALL": "true",  # also trusts the folder
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
    }
    return ["copilot", "-p", PROMPT], variables, {}


def opencode(url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1"},
        "models": {"mock": {}},
    }
    config = {"provider": {"mock": provider}, "model": "mock/mock", "autoupdate": False}
    variables = {
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "npm_config_offline": "true",
    }
    return ["opencode", "run", PROMPT], variables, {".config/opencode/opencode.json": json.dumps(config)}


def opencode_2(url):
    _, variables, files = opencode(url)
    return ["opencode2", "run", "--standalone", PROMPT], variables, files


def omp(url):
    provider = {
        "baseUrl": f"{url}/v1",
        "api": "openai-completions",
        "apiKey": "mock",
        "models": [{"id": "mock"}],
    }
    files = {
        ".omp/agent/models.yml": json.dumps({"providers": {"mock": provider}}),
        ".omp/agent/config.yml": json.dumps(
            {"startup": {"checkUpdate": False}, "disabledProviders": ["ollama", "llama.cpp", "lm-studio"]}
        ),
    }
    return ["omp", "--model", "mock/mock", "-p", PROMPT], {}, files


SETUPS = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini": gemini,
    "copilot": copilot,
    "opencode": opencode,
    "opencode 2": opencode_2,
    "omp": omp,
}
